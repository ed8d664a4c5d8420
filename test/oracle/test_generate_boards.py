"""Generated C equals TFLM on emulated boards, however it is compiled."""

import functools
import os
import re

import numpy as np
import pytest
from boards import BOARDS, Toolchain

from .support import layers, stateful, typed
from .support.builder import Model, quant, table
from .support.emulated import assert_board_agrees, assert_report_holds, generate_for
from .support.generated import (
    FLOAT_TOLERANCE,
    HostCompiler,
    assert_generated_agrees,
    reference_runs,
)
from .support.paths import DIGITS, ROOT
from .support.random_graphs import random_graph
from .support.tools import Tools

# Each with its goal and budgets. The numbers are seeds of random graphs.
CASES = {
    "digits": ["ram"],
    # Plain weights do not fit, and packed ones are faster than a Huffman code.
    "narrow": ["speed", "--max-flash=22K"],
    "small_zoo": ["size"],
    "fast_zoo": ["speed"],
    "stateful": ["balanced"],
    "floats": ["size"],
    "fast_floats": ["speed"],
    "int16": ["size"],
    "others": ["size"],
    0: ["balanced"],
    1: ["ram"],
}
# These call every tuned kernel between them, and so serve for the other levels.
ESSENTIAL = ["digits", "narrow", "small_zoo", "stateful", "int16"]
# A kernel that only some processors have a use for.
SPECIAL = {"depthwise_3x3"}
# Other tests have the models for these: one is for TOSA, and one ends a run.
ELSEWHERE = {"erf", "forbid"}


def narrow_weights():
    """A dense layer whose rows take from 2 to 5 bits, with a few exceptions."""
    model = Model()
    g, shape = model.main, (96, 301)
    reach = 2 ** g.rng.integers(1, 5, (shape[0], 1))
    values = g.rng.integers(-reach, reach, shape)
    values[g.rng.random(shape) < 0.003] = 100
    x = layers.network_input(g, [1, shape[1]], layers.INT8)
    weights = g.constant(np.int8(values), quant(0.004))
    g.output(layers.apply_dense(g, x, weights, -1, layers.INT8))
    return bytes(model)


def zoo():
    """A layer for each other kernel, with every result among the outputs."""
    model, kind, shape = Model(), layers.INT8_CHANNELS, [1, 7, 9, 18]
    g, usual = model.main, kind.activation_quant()

    def emit(name, inputs, options=None, shape=shape, dtype="int8", scale=usual):
        g.output(g.op(name, inputs, g.tensor(shape, dtype, scale), options))

    a = layers.network_input(g, shape, kind)
    b = g.op("QUANTIZE", [g.input(shape)], layers.activation(g, shape, kind))
    wide = layers.conv(g, a, 35, kind)
    g.output(wide, layers.dense(g, layers.flatten(g, wide, kind), 7, kind))
    g.output(layers.depthwise(g, a, kind), layers.conv(g, a, 4, kind, groups=2))
    g.output(layers.depthwise(g, layers.conv(g, a, 20, kind), kind))
    steps = {"strideW": 1, "strideH": 1}
    filters = layers.parameters(g, [1, 5, 2, 18], kind, axis=3)
    options = table("DepthwiseConv2DOptions", depthMultiplier=1, **steps)
    emit("DEPTHWISE_CONV_2D", [a, *filters], options)
    for name in ("MAX_POOL_2D", "AVERAGE_POOL_2D"):
        emit(name, [a], table("Pool2DOptions", filterWidth=3, filterHeight=2, **steps))

    # The second sum reaches too far beyond 8 bits for the linear form.
    for scale in (usual, quant(0.007)):
        emit("ADD", [a, b], table("AddOptions"), scale=scale)
    emit("MUL", [a, b], table("MulOptions"))
    for name in ("PRELU", "MAXIMUM", "MINIMUM"):
        emit(name, [a, b])
    emit("TANH", [a], scale=quant(1 / 128))
    emit("SOFTMAX", [a], table("SoftmaxOptions", beta=1), scale=quant(1 / 256, -128))
    emit("LOG_SOFTMAX", [a], scale=quant(1 / 16, 127))
    emit("DEQUANTIZE", [a], dtype="float32", scale=None)
    emit("QUANTIZE", [a], dtype="int16", scale=quant(1e-4))

    emit("MEAN", [a, g.constant(np.int32([1, 2]))], table("ReducerOptions"), [1, 18])
    margins = g.constant(np.int32([[0, 0], [1, 0], [0, 2], [0, 1]]))
    emit("PAD", [a, margins], shape=[1, 8, 11, 19])
    for name in ("Bilinear", "NearestNeighbor"):
        code = "RESIZE" + re.sub("(?=[A-Z])", "_", name).upper()
        options = table(f"Resize{name}Options")
        emit(code, [a, g.constant(np.int32([9, 5]))], options, [1, 9, 5, 18])
    return bytes(model)


@functools.cache
def model_and_runs(case):
    named = {"digits": DIGITS.read_bytes, "narrow": narrow_weights}
    named |= {"small_zoo": zoo, "fast_zoo": zoo}
    parts = stateful.streaming, stateful.lstm, stateful.svdf, stateful.svdf
    named["stateful"] = lambda: stateful.stateful_model(0, *parts)
    named |= {
        "floats": lambda: typed.typed_model("float32", 0),
        "fast_floats": lambda: typed.typed_model(
            "float32", 1, parts=[typed.layers_with_weights]
        ),
        "int16": lambda: typed.typed_model("int16", 0),
        "others": lambda: typed.typed_model("int8", 0),
    }
    data = named[case]() if case in named else random_graph(case)
    return data, reference_runs(data, turns=1 if case == "digits" else 4)


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    crimp = Tools(tmp_path_factory.mktemp("generated"))

    @functools.cache
    def generate(case, device):
        return generate_for(crimp, model_and_runs(case)[0], device, *CASES[case])

    return generate


@pytest.fixture(scope="module")
def objects(tmp_path_factory):
    return tmp_path_factory.mktemp("objects")


@pytest.fixture(scope="module")
def measured(generated, objects):
    @functools.cache
    def measure(case, device, compiler, level):
        toolchain = Toolchain(BOARDS[device], objects, compiler, level)
        folder, _ = generated(case, device)
        tolerance = FLOAT_TOLERANCE * ("floats" in str(case))
        return assert_board_agrees(
            toolchain, folder, model_and_runs(case)[1], tolerance
        )

    return measure


@pytest.mark.parametrize("level", ["-O0", "-Os", "-O2"])
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("device", BOARDS)
def test_outputs_are_exact(measured, device, compiler, level):
    for case in CASES if level == "-O2" else ESSENTIAL:
        measured(case, device, compiler, level)


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("device", BOARDS)
def test_the_report_holds(generated, measured, device, case):
    report = generated(case, device)[1]
    assert_report_holds(report, *measured(case, device, BOARDS[device].compiler, "-O2"))
    for compiler in ("gcc", "clang"):
        _, result = measured(case, device, compiler, "-O2")
        assert result.stack <= report["ram"]["stack"], compiler


@pytest.mark.parametrize("meant_for", ["generic", "cortex-m4", "cortex-m55"])
@pytest.mark.parametrize("device", BOARDS)
def test_code_for_another_device_is_exact(generated, objects, device, meant_for):
    folder, _ = generated("fast_zoo", meant_for)
    runs = model_and_runs("fast_zoo")[1]
    assert_board_agrees(Toolchain(BOARDS[device], objects), folder, runs)


@pytest.mark.parametrize("flag", ["-march=native", "-DCRIMP_PORTABLE"])
def test_other_paths_of_the_host_are_exact(crimp, tmp_path_factory, flag):
    compiler = HostCompiler(tmp_path_factory.mktemp("kernels"), flag)
    for case in ("digits", "fast_zoo"):
        for device in ("generic", "cortex-m4"):
            data = model_and_runs(case)[0]
            assert_generated_agrees(crimp, compiler, data, f"--device={device}")


@pytest.mark.parametrize(
    "seed", range(2, 2 + int(os.environ.get("CRIMP_BOARD_GRAPHS", "20")))
)
def test_random_graph(crimp, objects, seed):
    """Most go to the boards that have assembly."""
    device = [
        "cortex-m4",
        "cortex-m55",
        "cortex-m0",
        "cortex-m55",
        "cortex-m4",
        "rv32imc",
        "cortex-m4",
    ][seed % 7]
    goal = ["balanced", "size", "speed", "ram"][seed % 4]
    data, runs = model_and_runs(seed)
    folder, _ = generate_for(crimp, data, device, goal)
    assert_board_agrees(Toolchain(BOARDS[device], objects), folder, runs)


def test_the_cases_call_every_kernel(generated):
    path = ROOT / "include/crimp/Dialect/Layer/Internal/Kernels.def"
    of_layers = path.read_text().partition("// No layer")[0]
    kernels = {
        "due",
        *re.findall(r'(?m)^CRIMP_KERNEL\(\w+, "(\w+)"', of_layers),
    } - ELSEWHERE
    unused = []
    for device in BOARDS:
        sources = (generated(case, device)[0] / "model.c" for case in CASES)
        text = "".join(source.read_text() for source in sources)
        unused.append(kernels - set(re.findall(r"crimp_(\w+)[(,]", text)))
        assert unused[-1] <= SPECIAL, device
    assert not set.intersection(*unused)
