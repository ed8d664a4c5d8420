"""Generated C in other build systems' layouts, and with its weights apart."""

import os
import re
import xml.etree.ElementTree as ET

import pytest
import yaml

from .support import typed
from .support.compiled import check_output
from .support.generated import (
    HostCompiler,
    assert_generated_agrees,
    feed,
    reference_runs,
)
from .support.paths import DIGITS, ROOT
from .support.stateful import lstm, stateful_model, streaming

PRINTED = re.compile(r"Status 0, first output -?\d+\n")
CHIME = ROOT / "examples" / "streaming" / "chime.tflite"


def make_package(crimp, system):
    """Two models, so that the first must outlive the second's files."""
    for model in (DIGITS, CHIME):
        crimp.run("generate", model, "-o", "My Models", f"--package={system}")
    assert crimp.json("verify", DIGITS, "My Models")["equivalent"]
    return crimp.folder / "My Models"


ARDUINO = """
#include <cstdio>
struct {
  void begin(long) {}
  void print(const char *text) { std::fputs(text, stdout); }
  void print(long number) { std::printf("%ld", number); }
  void println(long number) { std::printf("%ld\\n", number); }
} Serial;
void delay(long) {}
#include SKETCH
int main() { setup(); loop(); }
"""


def test_arduino(crimp):
    folder = make_package(crimp, "arduino")
    lines = (folder / "library.properties").read_text().splitlines()
    fields = dict(line.split("=", 1) for line in lines if not line.startswith("#"))
    required = "name version author maintainer sentence paragraph url architectures"
    assert all(fields[name] for name in required.split())
    assert re.fullmatch(r"[a-zA-Z][\w .-]{0,62}", fields["name"])
    check_output("cc", "-c", *folder.glob("src/*.c"), cwd=crimp.folder)
    for name in ("run_digits", "run_chime"):
        sketch = f'-DSKETCH="{folder}/examples/{name}/{name}.ino"'
        sources = [crimp.file(ARDUINO, ".cpp"), *crimp.folder.glob("*.o")]
        check_output("c++", sketch, "-I", folder / "src", *sources, cwd=crimp.folder)
        assert PRINTED.fullmatch(check_output(crimp.folder / "a.out"))


def run_with_cmake(crimp, example, *flags, **environment):
    options = {"cwd": crimp.folder, "env": os.environ | environment}
    check_output("cmake", "-S", example, "-B", "out", "-G", "Ninja", *flags, **options)
    check_output("ninja", "-C", "out", **options)
    assert PRINTED.fullmatch(check_output(crimp.folder / "out" / "app"))


# What Zephyr's manual says that it does with a module.
ZEPHYR = """
enable_language(C)
add_executable(app)
macro(zephyr_library)
  add_library(module STATIC)
  target_link_libraries(app PRIVATE module)
endmacro()
macro(zephyr_library_sources)
  target_sources(module PRIVATE ${ARGN})
endmacro()
macro(zephyr_include_directories)
  target_include_directories(app PRIVATE ${ARGN})
endmacro()
set(${SWITCH} y)
add_subdirectory(${EXTRA_ZEPHYR_MODULES}/${MODULE_CMAKE} module)
"""


def test_zephyr(crimp):
    folder = make_package(crimp, "zephyr")
    module = yaml.safe_load((folder / "zephyr" / "module.yml").read_text())
    kconfig = (folder / module["build"]["kconfig"]).read_text()
    switch = "CONFIG_" + re.search(r"(?m)^config ([A-Z0-9_]+)\n\tbool ", kconfig)[1]
    sample = folder / module["samples"][0] / "digits"
    assert f"\n{switch}=y\n" in (sample / "prj.conf").read_text()
    (crimp.folder / "ZephyrConfig.cmake").write_text(ZEPHYR)
    flags = f"-DSWITCH={switch}", f"-DMODULE_CMAKE={module['build']['cmake']}"
    run_with_cmake(crimp, sample, *flags, ZEPHYR_BASE=str(crimp.folder))


# The same for ESP-IDF and a component.
ESP_IDF = """
function(idf_component_register)
  cmake_parse_arguments(_ "" "" "SRCS;SRC_DIRS;INCLUDE_DIRS" ${ARGN})
  if(__SRC_DIRS)
    file(GLOB __SRCS ${__SRC_DIRS}/*.c)
  endif()
  target_sources(app PRIVATE ${__SRCS})
  target_include_directories(app PRIVATE ${__INCLUDE_DIRS})
endfunction()
macro(project)
  _project(${ARGV} C)
  add_executable(app ${START})
  add_subdirectory(${EXTRA_COMPONENT_DIRS} component)
  add_subdirectory(main)
endmacro()
"""


def test_esp_idf(crimp):
    folder = make_package(crimp, "esp-idf")
    manifest = yaml.safe_load((folder / "idf_component.yml").read_text())
    assert re.fullmatch(r"\d+\.\d+\.\d+", manifest["version"])
    start = crimp.file("void app_main(void); int main(void) { app_main(); }", ".c")
    script = crimp.folder / "tools" / "cmake" / "project.cmake"
    script.parent.mkdir(parents=True)
    script.write_text(ESP_IDF)
    example = folder / "examples" / "digits"
    run_with_cmake(crimp, example, f"-DSTART={start}", IDF_PATH=str(crimp.folder))


def test_cmsis_pack(crimp):
    folder = make_package(crimp, "cmsis-pack")
    (description,) = folder.glob("*.pdsc")
    pack = ET.parse(description).getroot()
    assert description.stem == f"{pack.findtext('vendor')}.{pack.findtext('name')}"
    assert pack.find("url") is not None and pack.find("releases/release").get("version")
    (component,) = pack.iterfind("components/component")
    assert 3 <= len(component.get("Cgroup")) <= 32
    files = {
        folder / file.get("name"): file.get("category")
        for file in component.iter("file")
    }
    assert set(folder.glob("src/*")) < set(files)
    sources = [path for path, category in files.items() if category == "sourceC"]
    check_output("cc", "-I", folder / "src", *sources, cwd=crimp.folder)
    assert PRINTED.fullmatch(check_output(crimp.folder / "a.out"))


BIND = """
#include <stdio.h>
#undef m_reset
void m_reset(void *state) {
  static char file[1 << 20] __attribute__((aligned(16)));
  static int status = 1;
  if (status == 1)
    status = m_bind(state, file, fread(file, 1, sizeof file, fopen("%s", "rb")));
  own_reset(state);
}
"""


@pytest.fixture(scope="module")
def compiler(tmp_path_factory):
    return HostCompiler(tmp_path_factory.mktemp("kernels"))


@pytest.mark.parametrize(
    "make",
    [
        DIGITS.read_bytes,
        lambda: stateful_model(0, streaming, lstm),
        lambda: typed.typed_model("int8", 0, parts=[typed.indexing]),
    ],
)
def test_weights_in_a_file_are_bound_once_and_checked(crimp, compiler, make):
    data, file = make(), crimp.folder / "w.ptd"
    flags, more = (f"--weights={file}", "--optimize=size"), BIND % file
    report = assert_generated_agrees(crimp, compiler, data, *flags, more=more)
    assert file.stat().st_size > report["flash"]["weights"] > 0
    assert crimp.inspect(file)["tensors"]

    folder, runs = crimp.folder / report["output"], reference_runs(data, 1)
    assert "_weights[" not in (folder / "m.c").read_text()
    program, good = compiler.build(folder, *map(len, runs[0]), more), file.read_bytes()
    for bad in (good[:-1], good + b"\0", good[:-9] + bytes([good[-9] ^ 1]) + good[-8:]):
        file.write_bytes(bad)
        assert feed(program, runs).stderr == b"status -3\n"
    done = crimp.run("verify", crimp.file(data), folder, f"--weights={file}", status=1)
    assert "needs the weights file" in done.stderr


def test_another_models_weights_are_not_replaced(crimp):
    for model, status in ((DIGITS, 0), (DIGITS, 0), (CHIME, 1)):
        crimp.run("generate", model, "-o", "c", "--weights=c/w.ptd", status=status)
    assert crimp.json("verify", DIGITS, "c", "--weights=c/w.ptd")["equivalent"]


def test_weights_go_to_their_section(crimp):
    report = crimp.json("generate", DIGITS, "-o", "c", "--section=.qspi")
    check_output("cc", "-c", "-fdata-sections", "c/digits.c", cwd=crimp.folder)
    sizes = check_output("size", "-A", crimp.folder / "digits.o")
    size = int(re.search(r"(?m)^\.qspi +(\d+)", sizes)[1])
    assert 0 <= size - report["flash"]["weights"] < 500


@pytest.mark.parametrize(
    "flags",
    [
        ["--package=mbed"],
        ['--section=a")))'],
        ["--weights=w.bin"],
        ["--batch=2"],
        ["--weights=w.ptd", "--section=.a"],
    ],
)
def test_wrong_usage(crimp, flags):
    crimp.run("generate", DIGITS, "-o", "c", *flags, status=2)
    assert not list(crimp.folder.iterdir())
