"""`crimp generate` and `crimp verify MODEL DIR`, as a user meets them."""

import os
import re
import shutil
import subprocess
from html.parser import HTMLParser

import numpy as np
import pytest
from boards import WARNINGS

from .support import digits, layers, networks
from .support.builder import Model, pack, quant, unpack
from .support.compiled import check_output
from .support.paths import BIN, DIGITS, ROOT
from .support.tools import diagnostics

M4 = "--device=cortex-m4"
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


def small_model(seed=0):
    return bytes(networks.mlp((32, 16, 8), seed=seed))


def generate(crimp, model, *flags, folder="c"):
    """Returns the folder and the report."""
    report = crimp.json("generate", crimp.file(model), "-o", folder, *flags)
    return crimp.folder / folder, report


def snapshot(folder):
    """Every name below the folder, with the bytes of each file."""
    paths = sorted(folder.rglob("*"))
    return {str(p.relative_to(folder)): p.is_file() and p.read_bytes() for p in paths}


def refusal(crimp, model, *flags, status=1, folder="c"):
    """The one error of a run that must change nothing."""
    source = crimp.file(model)
    before = snapshot(crimp.folder)
    done = crimp.run("generate", source, "-o", folder, *flags, status=status)
    assert snapshot(crimp.folder) == before
    assert not done.stdout
    (error,) = diagnostics(done.stderr, "error")
    return error


def self_test_source(*names):
    includes = "".join(f'#include "{name}.h"\n' for name in names)
    size = " + ".join(f"{name.upper()}_ARENA_BYTES" for name in names)
    calls = " || ".join(f"{name}_self_test(arena, 0)" for name in names)
    return (
        f"{includes}static char arena[{size}] __attribute__((aligned(16)));\n"
        f"int main(void) {{ return {calls}; }}\n"
    )


def run_self_tests(crimp, folder, *names):
    """Builds as the manual says, and returns the program's status."""
    main, program = crimp.file(self_test_source(*names), ".c"), crimp.path("")
    check_output(
        "cc", *WARNINGS, "-I", folder, *folder.glob("*.c"), main, "-o", program
    )
    return subprocess.run([program], check=False).returncode


def change_weights(source):
    """Overwrites the first line of the first array of weights."""
    text = source.read_text()
    line = re.search(r"_weights\[\d+\] = \{\n(.*)", text)
    changed = re.sub(r"-?\w+", "127", line[1])
    source.write_text(text[: line.start(1)] + changed + text[line.end(1) :])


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


def least(error):
    return int(re.search(r"the least is (\d+) bytes", error)[1])


@pytest.mark.parametrize("goal", ["balanced", "speed"])
@pytest.mark.parametrize("memory", ["flash", "ram"])
def test_a_refused_budget_states_one_that_is_met(crimp, memory, goal):
    flags = M4, f"--optimize={goal}"
    budget = least(refusal(crimp, DIGITS, *flags, f"--max-{memory}=1K"))
    assert least(refusal(crimp, DIGITS, *flags, f"--max-{memory}=0")) == budget
    _, report = generate(crimp, DIGITS, *flags, f"--max-{memory}={budget}")
    assert report[memory]["total"] <= budget


def test_both_budgets_hold_at_once(crimp):
    ram = least(refusal(crimp, DIGITS, M4, "--max-ram=0", "--max-flash=0"))
    error = refusal(crimp, DIGITS, M4, f"--max-ram={ram}", "--max-flash=0")
    assert "within --max-ram" in error
    budgets = f"--max-ram={ram}", f"--max-flash={least(error)}"
    folder, report = generate(crimp, DIGITS, M4, *budgets)
    assert report["ram"]["total"] <= ram and report["flash"]["total"] <= least(error)
    crimp.run("verify", DIGITS, folder)


def test_each_goal_wins_at_its_own_figure(crimp):
    figures = {}
    for goal in ("balanced", "size", "speed", "ram"):
        _, report = generate(crimp, DIGITS, M4, f"--optimize={goal}")
        figures[goal] = {
            "size": report["flash"]["total"],
            "speed": report["instructions"],
            "ram": report["ram"]["total"],
        }
    for goal in ("size", "speed", "ram"):
        # The planner's own figures are only close to the final ones.
        assert figures[goal][goal] <= 1.02 * min(f[goal] for f in figures.values())


def test_a_changed_weight_is_noticed(crimp):
    model = crimp.file(small_model())
    folder, _ = generate(crimp, model, "--name=net", "--self-test", "--optimize=speed")
    assert run_self_tests(crimp, folder, "net") == 0
    assert crimp.json("verify", model, folder) == {
        "equivalent": True,
        "samples": 32,
        "tolerance": 0,
    }

    change_weights(folder / "net.c")
    assert run_self_tests(crimp, folder, "net") != 0
    done = crimp.run("verify", model, folder, "--json", status=1)
    assert re.search(r"c/net.c: differs from .* of output 0, for sample", done.stderr)
    assert '"equivalent": false' in done.stdout


def test_floats_at_both_ends_are_tested_too(crimp):
    model = Model()
    g, shape = model.main, [1, 16]
    x = layers.activation(g, shape, layers.INT8)
    g.op("QUANTIZE", [g.input(shape)], x)
    y = layers.dense(g, x, 5, layers.INT8)
    g.output(g.op("DEQUANTIZE", [y], g.tensor([1, 5])))
    source = crimp.file(model)
    folder, _ = generate(crimp, source, "--name=net", "--self-test")
    assert "float *net_input0(" in (folder / "net.h").read_text()
    assert run_self_tests(crimp, folder, "net") == 0
    crimp.run("verify", source, folder)


def test_verify_knows_another_model(crimp):
    folder, _ = generate(crimp, small_model())

    def error(model):
        return crimp.run("verify", crimp.file(model), folder, status=1).stderr

    assert "generate it again from that model" in error(small_model(seed=1))
    assert "other inputs or outputs" in error(DIGITS)


def test_verify_takes_inputs_and_chooses_by_name(crimp):
    folder, _ = generate(crimp, DIGITS)
    other = crimp.file(small_model())
    generate(crimp, other, "--name=other")
    np.save(crimp.folder / "x.npy", digits.calibration_images(7))
    done = crimp.run("verify", DIGITS, folder, "--inputs=x.npy")
    assert "same bits as TensorFlow Lite Micro, on 7 inputs" in done.stdout
    assert "has digits, other" in crimp.run("verify", other, folder, status=2).stderr
    crimp.run("verify", other, folder, "--name=other")
    crimp.run("verify", other, folder, "--name=other", "--inputs=x.npy", status=1)
    crimp.run("verify", DIGITS, folder, "--inputs=x.npy", "--labels=x.npy", status=2)


def test_verify_says_what_it_lacks(crimp, monkeypatch):
    assert "has no C from" in crimp.run("verify", DIGITS, ".", status=1).stderr
    folder, _ = generate(crimp, DIGITS)
    monkeypatch.setenv("CC", "no-such-compiler")
    assert "CC names" in crimp.run("verify", DIGITS, folder, status=1).stderr


def test_verify_takes_a_compiler_with_flags(crimp, monkeypatch):
    model = crimp.file(small_model())
    folder, _ = generate(crimp, model, folder="my c")
    monkeypatch.setenv("CC", "gcc -std=c99 -fsanitize=address")
    crimp.run("verify", model, folder)


LOSSY = M4, "--lossy", "--max-flash=36000"


def test_lossy_code_equals_the_changed_model(crimp):
    assert "or less with --lossy" in refusal(crimp, DIGITS, M4, LOSSY[-1])
    folder, report = generate(crimp, DIGITS, *LOSSY, "--self-test")
    assert 32000 < report["flash"]["total"] <= 36000 < report["lossy"]["lossless_size"]
    assert report["lossy"]["changed_tensors"] and not report["lossy"]["fidelity"]
    assert run_self_tests(crimp, folder, "digits") == 0
    crimp.run("verify", folder / "digits.lossy.tflite", folder)
    done = crimp.run("verify", DIGITS, folder, status=1)
    assert "verify c/digits.lossy.tflite instead" in done.stderr


def test_lossy_learns_from_inputs(crimp):
    np.save(crimp.folder / "x.npy", digits.calibration_images(60))
    _, report = generate(crimp, DIGITS, *LOSSY, "--calibration=x.npy")
    assert report["flash"]["total"] <= 36000
    assert report["lossy"]["calibration_samples"] == 48
    assert report["lossy"]["fidelity"]["agreement"] > 0.9


def test_lossy_states_the_least_flash_too(crimp):
    model, flags = crimp.file(networks.mlp((128, 64, 8))), (M4, "--lossy")
    budget = least(refusal(crimp, model, *flags, "--max-flash=0"))
    done = crimp.run("generate", model, "-o", "c", *flags, f"--max-flash={budget}")
    assert "The effect on accuracy was not measured." in done.stdout


def test_lossy_keeps_to_an_agreement(crimp):
    model = crimp.file(networks.mlp((128, 64, 8)))
    inputs = np.random.default_rng(0).integers(-128, 128, (200, 128), np.int8)
    np.save(crimp.folder / "x.npy", inputs)
    flags = M4, "--lossy", "--calibration=x.npy"
    _, report = generate(crimp, model, *flags, "--min-agreement=0.3")
    assert report["lossy"]["fidelity"]["agreement"] >= 0.3
    assert report["optimize"] == "size"
    assert report["flash"]["total"] < report["lossy"]["lossless_size"]
    budget = f"--max-flash={report['flash']['total']}"
    error = refusal(crimp, model, *flags, "--min-agreement=1", budget)
    assert "--min-agreement is not met within --max-flash" in error


def test_lossy_changes_no_weight_that_would_be_stored_plain(crimp):
    model = crimp.file(networks.mlp((128, 64, 8)))
    inputs = np.random.default_rng(0).integers(-128, 128, (200, 128), np.int8)
    np.save(crimp.folder / "x.npy", inputs)
    flags = "--lossy", "--calibration=x.npy", "--min-agreement=0.3", "--optimize=speed"
    folder, report = generate(crimp, model, *flags)
    assert report["lossy"]["changed_tensors"] == 0
    crimp.run("verify", model, folder)


def test_lossy_changes_nothing_that_fits(crimp):
    plain, _ = generate(crimp, DIGITS, folder="plain")
    folder, report = generate(crimp, DIGITS, "--lossy", "--max-flash=1M")
    assert report["lossy"]["changed_tensors"] == 0
    assert snapshot(folder) == snapshot(plain)


def test_lossy_replaces_no_model_of_the_users(crimp):
    model = crimp.file(networks.mlp((128, 64, 8)))
    budget = least(refusal(crimp, model, M4, "--max-flash=0")) - 500
    (crimp.folder / "c").mkdir()
    shutil.copy(DIGITS, crimp.folder / "c" / "net.lossy.tflite")
    error = refusal(crimp, model, M4, "--name=net", "--lossy", f"--max-flash={budget}")
    assert "c/net.lossy.tflite: the changed model would replace this" in error


def test_the_reports_agree(crimp):
    _, report = generate(crimp, DIGITS, M4, "--html=c/page.html")
    for memory in (report["flash"], report["ram"]):
        assert 2 * memory["total"] == sum(memory.values())
    rows = report["layers"]
    assert sum(row["weights"] for row in rows) == report["flash"]["weights"]
    assert max(row["ram"] for row in rows) <= report["ram"]["arena"]
    assert rows[-1]["kernel"] == "softmax" and rows[-1]["shape"] == [1, 10]

    text = crimp.run("generate", DIGITS, "-o", "c", M4).stdout
    page = (crimp.folder / "c" / "page.html").read_text()
    figures = report["flash"]["total"], report["instructions"], report["tflm"]["flash"]
    assert all(f"{n:,}" in shown for n in figures for shown in (text, page))
    assert max(map(len, text.splitlines())) <= 80


def test_verbose_lists_every_layer(crimp):
    model = crimp.file(networks.mlp([8] * 16))
    brief, verbose = (
        crimp.run("generate", model, "-o", "c", *flags).stdout
        for flags in ([], ["--verbose"])
    )
    assert "costliest of 15 layers" in brief and "costliest" not in verbose
    assert len(re.findall(r"(?m)^ +\d+  \S+ +dense", verbose)) == 15
    assert generate(crimp, model, "--verbose")[1]["layers"][0]["loops"]


@pytest.mark.parametrize(
    "device, nearest",
    [
        ("generic", "cortex-m4"),
        ("cortex-m0", "cortex-m4"),
        ("cortex-m55", "cortex-m55"),
        ("cortex-m85", "cortex-m55"),
    ],
)
def test_tflm_is_shown_for_the_nearest_device(crimp, device, nearest):
    tflm = generate(crimp, DIGITS, f"--device={device}")[1]["tflm"]
    inspected = crimp.json("inspect", DIGITS, f"--device={nearest}")
    assert tflm["device"] == nearest
    assert tflm["flash"] == tflm["code"] + inspected["size"]
    assert tflm["arena"] == inspected["arena"]["required"]


def test_tflm_is_not_shown_for_a_model_that_it_cannot_load(crimp):
    model = Model()
    g = model.main
    x = layers.network_input(g, [1, 4, 4, 4], layers.INT8_CHANNELS)
    g.output(layers.conv(g, x, 4, layers.INT8_CHANNELS))
    assert generate(crimp, model)[1]["tflm"]
    # TFLM does not read weights that lie after the FlatBuffer.
    root = unpack(bytes(model))
    root.buffers[1].offset, root.buffers[1].size = 4096, len(root.buffers[1].data)
    weights, root.buffers[1].data = root.buffers[1].data.tobytes(), None
    assert generate(crimp, pack(root).ljust(4096, b"\0") + weights)[1]["tflm"] is None


@pytest.mark.parametrize("form", ["small.tflite", "small.cc"])
def test_every_form_of_a_model_gives_the_same_code(crimp, form):
    flags = "--target=tflm-reference", "--max-arena=unlimited", "--strip=none"
    packed = crimp.json("compress", DIGITS, "-o", form, *flags)
    assert "AddDecode()" in packed["new_registrations"]
    plain, expected = generate(crimp, DIGITS, M4, folder="plain")
    folder, report = generate(crimp, crimp.folder / form, M4, "--name=digits")
    assert snapshot(folder) == snapshot(plain)
    for figure in ("flash", "arena", "instructions"):
        assert report["tflm"][figure] == pytest.approx(expected["tflm"][figure], 0.05)
    crimp.run("verify", form, folder)


def test_a_model_may_come_from_a_pipe(crimp):
    command = [BIN / "crimp", "generate", "-", "-o", "c"]
    subprocess.run(command, input=small_model(), cwd=crimp.folder, check=True)
    assert (crimp.folder / "c" / "model.h").exists()


def test_one_error_lists_all_that_is_unsupported(crimp):
    model = Model()
    g = model.main
    x = g.input([4], "int8", quant(1))
    for name in ("CUMSUM", "SIN", "CUMSUM"):
        x = g.op(name, [x], g.tensor([4], "int8", quant(1)))
    real = g.op("DEQUANTIZE", [x], g.tensor([4]))
    g.output(g.op("GELU", [real], g.tensor([4])))
    error = refusal(crimp, model)
    assert re.search(r"for this model: CUMSUM .*2 times.*; SIN .*; GELU ", error)


def test_other_kinds_of_model_are_refused(crimp):
    program = ROOT / "test" / "Golden" / "Inputs" / "compressed.pte"
    assert "C is generated from TFLite and TOSA models" in refusal(crimp, program)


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
