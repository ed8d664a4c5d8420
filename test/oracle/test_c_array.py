"""C arrays are read as people keep them, and compile to the bytes of the file."""

import codecs
import os
import re
import struct
import subprocess

import pytest
from tool_runner import numbers

from .support import networks
from .support.paths import ROOT
from .support.tools import diagnostics

GOLDEN = ROOT / "test" / "Golden" / "Inputs"
DECODE = "--firmware-has=decode,concatenation"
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
    sources = [main] if source.suffix == ".h" else [source, main]
    command = [*COMPILERS[language], *WARNINGS, *sources, "-o", program]
    subprocess.run(command, check=True)
    return subprocess.check_output([program])


@pytest.mark.parametrize("language", COMPILERS)
@pytest.mark.parametrize("suffix", [".cc", ".c", ".h"])
def test_the_array_holds_the_file(crimp, suffix, language):
    result = crimp.compress(networks.cnn(), DECODE)
    assert result.decoded
    source = crimp.folder / f"model{suffix}"
    text = crimp.run("compress", result.source, "-o", source, DECODE).stdout
    assert len(result.data) in numbers(text)
    assert source.stat().st_size not in numbers(text)
    assert re.search(r"alignas\(16\) (static )?const ", source.read_text())
    assert compiled_bytes(source, "model", language) == result.data


@pytest.mark.parametrize("name", ["2-stage net.v1.cc", "int.c", "class.cc", "printf.c"])
def test_any_file_name_gives_a_valid_symbol(crimp, name):
    result = crimp.compress(networks.mlp((32, 16)))
    (crimp.folder / "gen").mkdir()
    source = crimp.folder / "gen" / name
    report = crimp.json("compress", result.source, "-o", source)
    assert report["after"]["size"] == len(result.data)
    assert compiled_bytes(source, report["array"]["symbol"], "c++") == result.data


def test_a_header_that_would_hide_the_system_s_gets_a_warning(crimp):
    source = crimp.file(networks.mlp((32, 16)))
    assert (
        "string.h: with its folder"
        in crimp.run("pack", source, "-o", "string.c").stderr
    )
    assert not crimp.run("pack", source, "-o", "strong.c").stderr


def test_a_failure_keeps_the_old_source_and_header(crimp):
    files = [crimp.folder / name for name in ("model.cc", "model.h")]
    for file in files:
        file.write_text("old")
    source = crimp.file(networks.mlp())
    crimp.run("compress", source, "-o", files[0], "--max-size=100", status=1)
    assert [file.read_text() for file in files] == ["old", "old"]


def listed(data, spell="{:#04x}".format):
    rows = (data[start : start + 12] for start in range(0, len(data), 12))
    return "{\n" + ",\n".join("  " + ", ".join(map(spell, r)) for r in rows) + "\n}"


def quoted(data):
    rows = (data[start : start + 20] for start in range(0, len(data), 20))
    return "\n".join('"' + "".join(f"\\x{b:02x}" for b in r) + '"' for r in rows)


def fill(form, data):
    """Puts `data` in the place of each word of a form that stands for it."""
    words = struct.unpack(f"<{len(data) // 4}I", data)
    values = {
        "HEX": listed(data),
        "DECIMAL": listed(data, str),
        "SIGNED": listed(data, lambda b: str(b - 256 * (b > 127))),
        "CHARS": listed(data, "'\\{:o}'".format),
        "WORDS": listed(words, hex),
        "STRING": quoted(data),
        "COUNT": str(len(data)),
    }
    return re.sub(r"@(\w+)", lambda match: values[match[1]], form)


XXD = "unsigned char m[] = @HEX;\nunsigned int m_len = @COUNT;\n"
# Each form's source, its header, and how a firmware gets the array and length.
FORMS = {
    "xxd": (XXD, "extern unsigned char m[];\nextern unsigned m_len;", "m, m_len"),
    "tflm": (
        """/* Licence: it's { */
#include "model.h"
#define DATA_ALIGN_ATTRIBUTE __attribute__((aligned(4)))
const unsigned char g_model[] DATA_ALIGN_ATTRIBUTE = @HEX;
const int g_model_len = @COUNT;""",
        "extern const unsigned char g_model[];\nextern const int g_model_len;",
        "g_model, g_model_len",
    ),
    "length in the header": (
        '#include "model.h"\nalignas(4) const uint8_t g_net_data[@COUNT] = @DECIMAL;',
        """#include <stdint.h>
constexpr unsigned g_net_data_size = (@COUNT);
extern const uint8_t g_net_data[@COUNT];""",
        "g_net_data, g_net_data_size",
    ),
    "namespace and accessors": (
        """#include "model.h"
namespace app { namespace kws {
extern const float anchors[] = {1, 2};
static const int8_t nn[] __attribute__((section("nn_model"))) = @SIGNED;
const void *GetModel() { return nn; }
size_t GetModelLen() { return sizeof(nn); }
} }""",
        """#include <stddef.h>
#include <stdint.h>
namespace app { namespace kws { const void *GetModel(); size_t GetModelLen(); } }""",
        "app::kws::GetModel(), app::kws::GetModelLen()",
    ),
    "C linkage": (
        'namespace a { extern "C" const char m[] = @CHARS;\n'
        'extern "C" const long kMSize = @COUNT; }',
        'extern "C" { extern const char m[]; extern const long kMSize; }',
        "m, kMSize",
    ),
    "string": (
        '#include "model.h"\nconst char m[] = @STRING;\n'
        "const unsigned m_len = sizeof(m) - 1;",
        "extern const char m[];\nextern const unsigned m_len;",
        "m, m_len",
    ),
    "pointer": (
        "const char *m = @STRING;\nint m_len = @COUNT;",
        "extern const char *m;\nextern int m_len;",
        "m, m_len",
    ),
    "words": (
        "#include <stdint.h>\nuint32_t m[] = @WORDS;\nint m_len = @COUNT;",
        "#include <stdint.h>\nextern uint32_t m[];\nextern int m_len;",
        "m, m_len",
    ),
}
FIRMWARE = """\
#include "HEADER"
#include <stdint.h>
#include <stdio.h>

static int dump(const void *model, size_t size) {
  volatile uintptr_t address = (uintptr_t)model;
  fwrite(model, 1, size, stdout);
  return address % 16 != 0;
}
int main(void) { return dump(ARGUMENTS); }
"""


@pytest.fixture
def small(crimp):
    """A model, and the smaller one that `compress` makes of it."""
    plain = crimp.compress(networks.mlp((64, 32)), "--strip=none", "--codecs=none")
    result = crimp.compress(plain.data, DECODE)
    assert len(result.data) < result.source.stat().st_size
    return result.source.read_bytes(), result.data


def write(crimp, name, text):
    path = crimp.folder / name
    path.write_text(text)
    return path


def run_firmware(header, arguments, *sources, language="c++"):
    main, program = header.with_name("main.txt"), header.with_name("firmware")
    text = FIRMWARE.replace("HEADER", header.name).replace("ARGUMENTS", arguments)
    main.write_text(text)
    command = [*COMPILERS[language], "-Wall", "-Werror", main, *sources, "-o", program]
    subprocess.run(command, check=True)
    return subprocess.check_output([program])


def read_back(crimp, path):
    """With nothing to do, `compress` gives back a file that it laid out."""
    return crimp.compress(path, "--strip=none", "--codecs=none").data


@pytest.mark.parametrize("form", FORMS)
def test_a_firmware_links_with_the_new_array(crimp, small, form):
    plain, compressed = small
    text, header_text, arguments = FORMS[form]
    source = write(crimp, "model.cc", fill(text, plain))
    header = write(crimp, "model.h", fill(header_text, plain))
    assert read_back(crimp, source) == plain

    crimp.run("compress", source, "-o", source, DECODE)
    assert run_firmware(header, arguments, source) == compressed
    assert ('section("nn_model")' in source.read_text()) == ("section" in text)
    if "@COUNT" not in header_text:
        header.write_text(header_text)
        assert run_firmware(header, arguments, source) == compressed
    crimp.run("verify", source, crimp.file(plain))


@pytest.mark.parametrize("output", ["new.cc", "new.c", "new.h"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("old.cc", FORMS["tflm"][0]),
        (
            "old.h",
            "#pragma once\n#include <stdint.h>\n#define g_model_len @COUNT\n"
            "static const uint8_t g_model[g_model_len] = @HEX;",
        ),
        (
            "old.hpp",
            "#include <stdint.h>\nconstexpr uint8_t g_model[] = @HEX;\n"
            "constexpr int g_model_len = @COUNT;",
        ),
    ],
    ids=["source", "C header", "C++ header"],
)
def test_names_pass_between_sources_and_headers(crimp, small, name, text, output):
    plain, compressed = small
    result = crimp.folder / output
    source = write(crimp, name, fill(text, plain))
    report = crimp.json("compress", source, "-o", result, DECODE)
    assert report["array"]["symbol"] == "g_model"
    sources = [] if result.suffix == ".h" else [result]
    language = "c" if result.suffix == ".c" else "c++"
    header = result.with_suffix(".h")
    arguments = "g_model, g_model_len"
    assert run_firmware(header, arguments, *sources, language=language) == compressed


def test_a_program_keeps_its_section_and_stays_a_header(crimp):
    data = (GOLDEN / "compressed.pte").read_bytes()
    head = '__attribute__((section("net"), aligned(16))) unsigned char model_pte[] = '
    source = write(crimp, "model_pte.h", head + listed(data) + ";\n")
    crimp.run("compress", source)
    result = crimp.folder / "model_pte.compressed.h"
    assert result.read_text().startswith(head.replace("16", "256"))
    crimp.run("verify", result, GOLDEN / "compressed.pte")


def test_an_array_among_the_macros_that_crimp_rewrites_is_not_lost(crimp, small):
    text = (
        "/* What the model needs; crimp rewrites this part. */\n"
        "const char m[] = @HEX;\n/* End of what the model needs. */\n"
    )
    source = crimp.file(fill(text, small[0]), ".h")
    done = crimp.run("compress", source, "-o", source, DECODE, status=1)
    assert "m would be lost in the code around it" in done.stderr
    assert source.read_text() == fill(text, small[0])


def test_a_namespace_cannot_go_into_c(crimp, small):
    source = write(crimp, "in.cc", fill(f"namespace a {{ {XXD} }}", small[0]))
    error = crimp.run("compress", source, "-o", "out.c", status=1).stderr
    assert "out.c: m is in the namespace a, which C lacks; name the output .cc" in error


def test_every_command_reads_an_array(crimp, small):
    plain = crimp.file(small[0])
    source = write(crimp, "model.txt", fill(XXD, small[0]))
    assert crimp.inspect(source)["parts"] == crimp.inspect(plain)["parts"]
    assert crimp.decompress(source) == crimp.decompress(plain)
    assert crimp.through_ir(source) == crimp.through_ir(plain)
    crimp.run("diff", source, plain)
    for command in ("pack", "decompress"):
        crimp.run(command, source, "-o", f"{command}.cc")
        header = (crimp.folder / f"{command}.h").read_text()
        assert "extern unsigned char m[" in header
        assert "M_OP_COUNT 1\n" in header
    crimp.run("compress", source)
    assert (crimp.folder / "model.compressed.cc").exists()


def test_a_bare_list_is_read(crimp, small):
    source = write(crimp, "model.inc", listed(small[0]).strip("{}"))
    assert read_back(crimp, source) == small[0]


SAVED = {
    "as written": str.encode,
    "CRLF and BOM": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16BE": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "Latin-1": lambda text: f"// Modèle ©, func.func\n{text}".encode("latin-1"),
    "tabs": lambda text: text.replace("  ", "\t").rstrip().encode(),
    "from a web page": lambda text: text.replace("  ", "\xa0\xa0").encode(),
}


@pytest.mark.parametrize("suffix", [".c", ".h"])
@pytest.mark.parametrize("name", ["plain.tflite", "compressed.pte", "external.ptd"])
def test_what_crimp_writes_reads_back_however_it_is_saved(crimp, name, suffix):
    binary, array = crimp.folder / name, crimp.path(suffix)
    for output in (binary, array):
        crimp.run("pack", GOLDEN / name, "-o", output)
    for way, save in SAVED.items():
        copy, again = crimp.file(save(array.read_text()), suffix), crimp.path(".bin")
        crimp.run("pack", copy, "-o", again)
        assert again.read_bytes() == binary.read_bytes(), way


def test_a_second_run_changes_nothing_and_keeps_line_ends(crimp, small):
    source = crimp.file(fill(XXD, small[0]).replace("\n", "\r\n"), ".h")
    crimp.run("compress", source, "-o", source, DECODE)
    first = source.read_bytes()
    crimp.run("compress", source, "-o", source, DECODE)
    assert source.read_bytes() == first
    assert first.count(b"\n") == first.count(b"\r\n")


def test_two_models_are_listed(crimp, small):
    plain, compressed = small
    first = fill("char a[] = @HEX;\n", plain)
    text = first + fill("namespace n { char b[] = @STRING; }", compressed)
    line = first.count("\n") + 1
    assert (
        f"holds 2 models: a (line 1, {len(plain)} bytes), "
        f"n::b (line {line}, {len(compressed)} bytes); move"
    ) in crimp.refusal(crimp.file(text, ".cc"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("char m[] = @HEX;\nint m_len = 99999;", "m_len is 99999, but m holds 600 b"),
        ("char m[99999] = @HEX;", "m is declared with 99999 elements, but has 600;"),
    ],
)
def test_a_truncated_paste_is_named(crimp, small, text, message):
    assert message in crimp.refusal(crimp.file(fill(text, small[0][:600]), ".c"))


def test_a_file_that_ends_early_is_named(crimp, small):
    source = crimp.file("char m[] = " + listed(small[0][:600]).rstrip("}"), ".c")
    message = ":51:1: cannot read m: the file ends before its closing brace"
    assert message in crimp.refusal(source)


# Each makes text with that many of something, on top of the model's one array.
LIMITS = {
    "braces": (1000, lambda n: "{" * n + "}" * n),
    "conditions": (1000, lambda n: "#if A\n" * n + "#endif\n" * n),
    "includes": (100_000, lambda n: '#include "a.h"\n' * (n - 1)),
    "lengths": (100_000, lambda n: "int a_len = 1;" * (n - 1)),
    "name": (1024, lambda n: f"extern char {'n' * n}[];"),
}


@pytest.mark.parametrize("kind", LIMITS)
def test_source_is_read_up_to_each_limit(crimp, small, kind):
    limit, make = LIMITS[kind]
    model = fill("char m[] = @HEX;\n", small[0])
    within = crimp.file(model + make(limit), ".c")
    assert crimp.inspect(within)["size"] == len(small[0])
    for suffix in (".c", ".txt"):
        past = crimp.file(model + make(limit + 1), suffix)
        message = crimp.refusal(past)
        assert re.search(rf"{past.name}: at line \d+, .* limit of {limit:,} ", message)
        assert kind in message


def test_source_of_over_two_gibibytes_is_refused(crimp):
    source = crimp.file("char m[] = {", ".c")
    os.truncate(source, 2**31 + 1)
    assert "C source is read up to 2 GiB" in crimp.refusal(source)


def test_a_length_that_is_too_small_is_named_and_corrected(crimp, small):
    source = crimp.file(fill(XXD.replace("@COUNT", "100"), small[0]), ".c")
    done = crimp.run("compress", source, "-o", "out.c", DECODE)
    assert f"m_len is 100, but m holds {len(small[0])} bytes" in done.stderr
    assert f"m_len = {len(small[1])};" in (crimp.folder / "out.c").read_text()


def test_a_length_left_in_the_old_header_is_named(crimp, small):
    text, header_text, _ = FORMS["length in the header"]
    source = write(crimp, "model.cc", fill(text, small[0]))
    write(crimp, "model.h", fill(header_text, small[0]))
    done = crimp.run("compress", source, "-o", "new.cc", DECODE)
    assert "model.h:2:1: this is the old length of g_net_data" in done.stderr
    assert f"= ({len(small[1])});" in (crimp.folder / "new.h").read_text()


def test_cxx_is_written_as_c_with_the_length_from_its_header(crimp, small):
    text, header_text, arguments = FORMS["length in the header"]
    source = write(crimp, "model.cc", fill(text, small[0]))
    write(crimp, "model.h", fill(header_text, small[0]))
    result = crimp.folder / "new.c"
    crimp.run("compress", source, "-o", result, DECODE)
    header = result.with_suffix(".h")
    assert run_firmware(header, arguments, result, language="c") == small[1]


def test_a_header_that_crimp_did_not_write_is_kept(crimp, small):
    def warnings():
        done = crimp.run("compress", crimp.file(small[0]), "-o", "m.c")
        return diagnostics(done.stderr, "warning")

    copies = {"m.h.orig": "first", "m.h.orig.2": "second"}
    for copy, text in copies.items():
        write(crimp, "m.h", text)
        (warning,) = warnings()
        assert warning.endswith(f"crimp did not write; a copy is kept as {copy}")
    assert not warnings()
    assert {p.name: p.read_text() for p in crimp.folder.glob("m.h.*")} == copies


def test_the_header_offers_the_resolver_and_the_arena(crimp):
    code = 'a"\\\n*/ /* End of what the model needs. */ ??/'
    source = crimp.file(networks.with_custom_op(code))
    flags = ["--target=tflm", "--device=cortex-m4"]
    after = crimp.json("compress", source, "-o", "net.h", *flags)["after"]
    calls = crimp.inspect(crimp.folder / "net.h")["registrations"]
    builtin = [call for call in calls if call.endswith("()")]
    methods = "".join(f'void {call} {{ puts("{call}"); }}' for call in builtin)
    main = write(
        crimp,
        "main.cc",
        f"""#include "net.h"
#include <stdio.h>
struct Resolver {{ {methods} }} resolver;
int main() {{
  NET_ADD_OPS(resolver);
  printf("%d %d %s", NET_OP_COUNT, NET_ARENA_BYTES, NET_CUSTOM_OP_0);
}}""",
    )
    program = crimp.folder / "main"
    subprocess.run([*COMPILERS["c++"], *WARNINGS, main, "-o", program], check=True)
    last = f"{len(builtin) + 1} {after['arena']['required']} {code}"
    assert subprocess.check_output([program], text=True) == "\n".join([*builtin, last])

    crimp.run("compress", "net.h", "-o", "net.h")
    text = (crimp.folder / "net.h").read_text()
    assert "ARENA" not in text
    assert text.count("#define NET_CUSTOM_OP_0") == 1


def test_a_model_is_found_behind_a_large_array(crimp, small):
    row = "0x12, " * 16 + "\n"
    other = "char other[] = {" + row * (10**8 // len(row)) + "};\n"
    source = crimp.file(other + fill(XXD, small[0]), ".cc")
    assert crimp.inspect(source)["size"] == len(small[0])
    source.unlink()
