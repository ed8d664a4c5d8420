"""The folder that `crimp generate` writes, and the names in it."""

import os
import re
from html.parser import HTMLParser

import pytest
from boards import WARNINGS

from .support import networks
from .support.compiled import check_output
from .support.generating import (
    M4,
    generate,
    refusal,
    run_self_tests,
    self_test_source,
    small_model,
    snapshot,
)
from .support.paths import BIN, DIGITS
from .support.tools import diagnostics

MARK = "Written by crimp generate."
HOSTILE = [
    "*/ #error out /*",
    "ends in \\",
    "trigraph ??/",
    "two\nlines\r",
    '"quoted" {} {0} %s',
    "</td><script>alert(1)</script>",
    "\x1b[2J\u202e\u00e8",
]


def test_the_folder_holds_what_the_model_needs(crimp):
    folder, report = generate(crimp, DIGITS, folder="new/deep")
    files = snapshot(folder)
    assert sorted(files) == sorted(report["files"])
    kernels = {name for name in files if name.startswith("crimp_")}
    assert {*files} - kernels == {"CMakeLists.txt", "digits.c", "digits.h"}
    assert "crimp_softmax.c" in kernels and "crimp_depthwise.c" not in kernels
    assert all(MARK.encode() in text.splitlines()[0] for text in files.values())


@pytest.mark.parametrize(
    "c, cxx, goal", [("gcc", "g++", "size"), ("clang-22", "clang++-22", "ram")]
)
def test_strict_compilers_accept_it(crimp, c, cxx, goal):
    folder, report = generate(crimp, DIGITS, "--self-test", f"--optimize={goal}")
    check_output(c, *WARNINGS, "-O2", "-c", *folder.glob("*.c"), cwd=folder)
    objects = list(folder.glob("*.o"))
    symbols = re.findall(r"(?m) (\w) (\S+)$", check_output("nm", *objects))
    assert not [name for kind, name in symbols if kind in "bBcCdD"]
    needed = {name for kind, name in symbols if kind == "U"}
    assert {name for name in needed if not name.startswith("crimp_")} <= {
        *("memcpy", "memmove", "memset", "_GLOBAL_OFFSET_TABLE_")
    }

    facts = f"""
        static_assert(DIGITS_ARENA_BYTES == {report["ram"]["arena"]}, "");
        static_assert(DIGITS_STATE_BYTES == 0 && DIGITS_INPUT0_BYTES == 576, "");
        static_assert(DIGITS_INPUT0_RANK == 4 && DIGITS_INPUT0_DIM1 == 24, "");
        static_assert(DIGITS_OUTPUT0_SCALE == 1.0f / 256, "");
        static_assert(1 - DIGITS_OUTPUT0_ZERO_POINT == 129, "");
        int8_t *scores = digits_output0(arena);
    """
    main, program = crimp.file(self_test_source("digits") + facts, ".cc"), folder / "a"
    check_output(cxx, *WARNINGS[1:], "-I", folder, main, *objects, "-o", program)
    check_output(program)


def test_a_model_may_have_a_name_that_c_or_cmake_has_taken(crimp):
    names = "printf", "int", "debug", "edit_cache"
    for name in names:
        folder, _ = generate(crimp, small_model(), f"--name={name}", "--self-test")
    assert run_self_tests(crimp, folder, *names) == 0
    build = crimp.folder / "build"
    check_output("cmake", "-S", folder, "-B", build, "-G", "Ninja")
    targets = check_output("ninja", "-C", build, "-t", "targets", "all")
    libraries = set(re.findall(r"(?m)^lib(\w+)\.a:", targets))
    assert libraries == {"printf", "int", "debug_model", "edit_cache_model"}


def test_models_share_a_folder_and_its_cmake_project(crimp):
    generate(crimp, DIGITS, "--self-test", "--optimize=size")
    before = snapshot(crimp.folder / "c")
    folder, _ = generate(crimp, small_model(), "--name=all", "--self-test", M4)
    del before["CMakeLists.txt"]
    assert before.items() <= snapshot(folder).items()
    assert run_self_tests(crimp, folder, "digits", "all") == 0

    (crimp.folder / "main.c").write_text(self_test_source("digits", "all"))
    (crimp.folder / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.13)\nproject(App C)\nadd_subdirectory(c)\n"
        "add_executable(app main.c)\ntarget_link_libraries(app digits all_model)\n"
    )
    check_output("cmake", "-GNinja", "-Bbuild", cwd=crimp.folder)
    check_output("cmake", "--build", "build", cwd=crimp.folder)
    check_output(crimp.folder / "build" / "app")


@pytest.mark.parametrize("name", ["net.c", "net.h", "crimp_kernels.h"])
def test_a_source_of_the_users_is_not_replaced(crimp, name):
    (crimp.folder / "c").mkdir()
    (crimp.folder / "c" / name).write_text("/* Mine. */\n")
    error = refusal(crimp, small_model(), "--name=net")
    assert f"c/{name}: crimp did not write this" in error


def test_other_files_of_the_users_stay(crimp):
    mine = {"CMakeLists.txt": b"# Mine.\n", "main.c": b"", "main.h": b""}
    for name, text in mine.items():
        (crimp.folder / name).write_bytes(text)
    done = crimp.run("generate", DIGITS, "-o", ".")
    (warning,) = diagnostics(done.stderr, "warning")
    assert "add digits.c and crimp_*.c to it" in warning
    assert mine.items() <= snapshot(crimp.folder).items()


def test_its_own_files_are_replaced_even_as_windows_saves_them(crimp):
    folder, _ = generate(crimp, DIGITS)
    fresh = snapshot(folder)
    for name, text in fresh.items():
        (folder / name).write_bytes(b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"))
    generate(crimp, DIGITS)
    assert snapshot(folder) == fresh


class Tags(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.names = set()
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        self.names.add(tag)


def test_names_from_the_model_stay_text(crimp):
    model = networks.mlp([8] * len(HOSTILE))
    graph = model.main.record
    results = [op.outputs[0] for op in graph.operators]
    for tensor, name in zip([*graph.inputs, *results], HOSTILE, strict=True):
        graph.tensors[tensor].name = name
    graph.outputs = results
    source = crimp.folder / '9 "*<i>\u00e8\n.tflite'
    source.write_bytes(bytes(model))

    folder, report = generate(
        crimp, source, "--self-test", "--html=page.html", folder="<b> c"
    )
    assert [layer["name"] for layer in report["layers"]] == HOSTILE[1:]
    assert run_self_tests(crimp, folder, report["name"]) == 0
    assert all(text.isascii() for text in snapshot(folder).values())
    page = (crimp.folder / "page.html").read_text()
    assert not Tags(page).names & {"script", "i", "b"}
    assert "\x1b" not in crimp.run("generate", source, "-o", "\x1b[2J").stdout


@pytest.mark.parametrize(
    "file, name",
    [
        ("My net-v1.2.tflite", "My_net_v1_2"),
        ("kws.compressed.tflite", "kws"),
        ("math.tflite", "model_math"),
        ("crimp_conv.tflite", "model_crimp_conv"),
    ],
)
def test_the_default_name_is_one_that_c_can_have(crimp, file, name):
    (crimp.folder / file).write_bytes(small_model())
    assert generate(crimp, crimp.folder / file)[1]["name"] == name


@pytest.mark.parametrize(
    "flags, message",
    [
        ("--name=", "--name is empty"),
        ("--name=9lives", "it must be a letter"),
        ("--name=../up", "it must be a letter"),
        (f"--name={'a' * 101}", "up to 99"),
        ("--name=Crimp_x", "the kernels' names start with that"),
        ("--name=net_", "two underscores in a row"),
        ("--name=threads", "would hide one of the C library's"),
        ("--name=xmmintrin", "would hide one of the C library's"),
        ("--name=String", "would hide one of the C library's"),
        ("--device=z80", "unknown device 'z80'; expected generic, cortex-m0"),
        ("--optimize=fun", "expected balanced, size, speed or ram"),
        ("--max-ram=lots", "is not a size"),
        ("--lossy", "--lossy needs a goal: --max-flash or"),
        ("--calibration=x.npy", "--calibration and --min-agreement need --lossy"),
    ],
)
def test_wrong_usage(crimp, flags, message):
    assert message in refusal(crimp, DIGITS, flags, status=2)


def test_the_output_must_be_a_folder(crimp):
    file = crimp.file("", ".c")
    assert "takes a folder" in refusal(crimp, DIGITS, folder=file, status=2)
    assert "needs -o" in refusal(crimp, DIGITS, folder="-", status=2)


def test_names_in_one_folder_differ_by_more_than_case(crimp):
    generate(crimp, DIGITS)
    assert "macros would clash" in refusal(crimp, DIGITS, "--name=DIGITS")


def test_a_failed_run_leaves_the_old_code(crimp, monkeypatch):
    generate(crimp, DIGITS)
    other = small_model(), "--name=digits"
    assert "cannot write" in refusal(crimp, *other, "--html=absent/page.html")
    assert "two outputs" in refusal(crimp, *other, "--html=c/digits.c")
    refusal(crimp, DIGITS.read_bytes()[:1000], "--name=digits")
    monkeypatch.setenv("CRIMP_PYTHON", "false")
    refusal(crimp, *other, "--self-test")


def test_the_code_is_the_same_anywhere_and_on_one_core(crimp):
    flags = M4, "--optimize=size", "--name=net"
    folder, _ = generate(crimp, DIGITS, *flags)
    core = min(os.sched_getaffinity(0))
    command = [BIN / "crimp", "generate", crimp.file(DIGITS.read_bytes()), *flags]
    check_output("taskset", "-c", str(core), *command, "-o", crimp.folder / "again")
    assert snapshot(crimp.folder / "again") == snapshot(folder)
