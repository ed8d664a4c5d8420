"""`-o model.cc` and `-o model.c` compile to the bytes of the plain file."""

import re
import subprocess

import pytest

from .support import networks
from .support.reports import numbers

COMPILERS = {
    "c": ["clang-22", "-x", "c", "-std=c11"],
    "c++": ["clang-22", "-x", "c++", "-std=c++11"],
}
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
DUMP = """\
#include "HEADER"
#include "HEADER"
#include <stdint.h>
#include <stdio.h>

int main(void) {
  volatile uintptr_t address = (uintptr_t)SYMBOL;
  fwrite(SYMBOL, 1, SYMBOL_len, stdout);
  return address % 16 != 0;
}
"""


def compiled_bytes(source, symbol, language):
    main, program = source.with_name("dump.txt"), source.with_name("dump")
    header = source.with_suffix(".h").name
    main.write_text(DUMP.replace("HEADER", header).replace("SYMBOL", symbol))
    command = [*COMPILERS[language], *WARNINGS, source, main, "-o", program]
    subprocess.run(command, check=True)
    return subprocess.check_output([program])


@pytest.mark.parametrize("language", COMPILERS)
@pytest.mark.parametrize("suffix", [".cc", ".c"])
def test_the_array_holds_the_file(crimp, suffix, language):
    result = crimp.compress(networks.cnn())
    assert result.decoded
    source = crimp.folder / f"model{suffix}"
    text = crimp.run("compress", result.source, "-o", source).stdout
    assert len(result.data) in numbers(text)
    assert source.stat().st_size not in numbers(text)
    assert re.search(r"alignas\(16\) const ", source.read_text())
    assert compiled_bytes(source, "model", language) == result.data


@pytest.mark.parametrize("name", ["2-stage net.v1.cc", "int.c", "class.cc"])
def test_any_file_name_gives_a_valid_symbol(crimp, name):
    result = crimp.compress(networks.mlp((32, 16)))
    (crimp.folder / "gen").mkdir()
    source = crimp.folder / "gen" / name
    report = crimp.json("compress", result.source, "-o", source)
    assert report["after"]["size"] == len(result.data)
    assert compiled_bytes(source, report["array"]["symbol"], "c++") == result.data


def test_a_failure_keeps_the_old_source_and_header(crimp):
    files = [crimp.folder / name for name in ("model.cc", "model.h")]
    for file in files:
        file.write_text("old")
    source = crimp.file(networks.mlp())
    crimp.run("compress", source, "-o", files[0], "--max-size=100", status=1)
    assert [file.read_text() for file in files] == ["old", "old"]
