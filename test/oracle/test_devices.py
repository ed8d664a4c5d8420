"""What TFLM with CMSIS-NN takes on a device, and where it goes wrong."""

import numpy as np
import pytest
from corpus_files import CORPUS, needs_corpus

from .support import layers, networks, operators, paths, specs
from .support.baseline import BASELINE
from .support.builder import Model, quant, table, unpack
from .support.layers import INT8, INT8_CHANNELS, Numerics, activation, network_input
from .support.reports import obstacle
from .support.tools import UNLIMITED

M4, M55 = DEVICES = ["--device=cortex-m4", "--device=cortex-m55"]


def inspect(crimp, model, *flags):
    return crimp.json("inspect", crimp.file(model), *flags)


def all_weights(model, method):
    """A spec for the second operand of each operator that has a bias."""
    found = unpack(bytes(model)).subgraphs[0].operators
    return [
        specs.entry(int(op.inputs[1]), method) for op in found if len(op.inputs) > 2
    ]


@needs_corpus
@pytest.mark.parametrize("row", BASELINE, ids=lambda r: f"{r['model']}-{r['device']}")
def test_estimates_match_the_baseline(crimp, row):
    summary = inspect(crimp, CORPUS / row["model"], f"--device={row['device']}")
    assert 1 <= summary["arena"]["required"] / int(row["arena"]) <= 1.05
    assert summary["instructions"] == pytest.approx(int(row["instructions"]), rel=0.1)
    assert summary["code"] == pytest.approx(int(row["code"]), rel=0.05)


@needs_corpus
@pytest.mark.parametrize(
    "row",
    [row for row in BASELINE if row["model"] == "bench/ad01.tflite"],
    ids=lambda r: r["device"],
)
def test_slowdown_matches_the_baseline(crimp, row):
    # The baseline's file had the smallest Huffman tables, which a spec gives too.
    model = (CORPUS / row["model"]).read_bytes()
    result = crimp.compress(model, spec=all_weights(model, specs.huffman()))
    summary = inspect(crimp, result.path, f"--device={row['device']}")
    measured = int(row["compressed_instructions"]) / int(row["instructions"])
    assert summary["slowdown"] == pytest.approx(measured, rel=0.2)


def gather(g, rows=4000):
    values = layers.clustered(g.rng, [rows, 32], "int8")
    inputs = [g.constant(values, quant(0.5)), g.input([16], "int32")]
    result = g.tensor([16, 32], "int8", quant(0.5))
    return g.op("GATHER", inputs, result, table("GatherOptions"))


def cut(g, name, rows):
    operands = [[0, 0], [4, 32], *([[1, 1]] if name == "STRIDED_SLICE" else [])]
    x = network_input(g, [rows, 32], INT8)
    inputs = [x, *(g.constant(np.int32(values)) for values in operands)]
    options = table(name.title().replace("_", "") + "Options")
    return g.op(name, inputs, activation(g, [4, 32], INT8), options)


SAMPLES = {
    "cnn": networks.cnn,
    "mlp": networks.mlp,
    "gather": lambda: operators.single(gather),
    **{
        name: lambda name=name: operators.single(
            getattr(operators, name), numerics=INT8
        )
        for name in ("transpose_conv", "svdf", "lstm")
    },
}
# The least arena and the instructions, measured as docs/devices.md describes.
MEASURED = {
    ("cnn", M4): (8576, 2932282),
    ("cnn", M55): (10928, 430962),
    ("mlp", M4): (1424, 244898),
    ("mlp", M55): (3520, 25234),
    ("gather", M4): (928, 904),
    ("gather", M55): (928, 966),
    ("transpose_conv", M4): (1696, 50112),
    ("transpose_conv", M55): (1696, 20494),
    ("svdf", M4): (1216, 8792),
    ("svdf", M55): (1344, 2304),
    ("lstm", M4): (4016, 165644),
    ("lstm", M55): (4016, 44058),
}


@pytest.mark.parametrize(("name", "device"), MEASURED)
def test_estimates_match_small_models(crimp, name, device):
    arena, instructions = MEASURED[name, device]
    summary = inspect(crimp, SAMPLES[name](), device)
    assert 1 <= summary["arena"]["required"] / arena <= 1.05
    assert summary["instructions"] == pytest.approx(instructions, rel=0.2)


CODECS = {"lut": specs.lut(), "huffman": specs.huffman(), "prune": specs.pruning()}
# The same, with every weight tensor in one codec.
MEASURED_DECODING = {
    ("cnn", "lut", M4): (22976, 3055537),
    ("cnn", "lut", M55): (22992, 712864),
    ("cnn", "huffman", M4): (22912, 3902210),
    ("cnn", "huffman", M55): (22928, 1394084),
    ("cnn", "prune", M4): (22992, 3479174),
    ("cnn", "prune", M55): (23008, 947354),
    ("mlp", "lut", M4): (67408, 637017),
    ("mlp", "lut", M55): (68448, 1019641),
    ("mlp", "huffman", M4): (67360, 3735613),
    ("mlp", "huffman", M55): (68400, 3508747),
    ("mlp", "prune", M4): (67424, 2216912),
    ("mlp", "prune", M55): (68464, 1903693),
}


@pytest.mark.parametrize(("name", "codec", "device"), MEASURED_DECODING)
def test_estimates_match_decoding(crimp, name, codec, device):
    arena, instructions = MEASURED_DECODING[name, codec, device]
    model = SAMPLES[name]()
    result = crimp.compress(model, device, spec=all_weights(model, CODECS[codec]))
    summary = result.report["after"]
    assert 1 <= summary["arena"]["required"] / arena <= 1.05
    slowdown = instructions / MEASURED[name, device][1]
    assert summary["slowdown"] == pytest.approx(slowdown, rel=0.2)


def test_the_host_has_no_code_or_instructions(crimp):
    summary = crimp.inspect(networks.cnn())
    assert summary["code"] is None and summary["instructions"] is None


@pytest.mark.parametrize("command", ["compress", "inspect", "diff"])
def test_a_device_without_a_model_of_tflm_is_wrong_usage(crimp, command):
    models = [paths.DIGITS] * (2 if command == "diff" else 1)
    done = crimp.run(command, *models, "--device=cortex-m0", status=2)
    assert "cortex-m4 or cortex-m55" in done.stderr


@pytest.mark.parametrize("device", DEVICES)
def test_budgets_are_the_devices(crimp, device):
    model = crimp.file(networks.mlp((64, 128, 10)))
    plain = inspect(crimp, model, device)
    arena = plain["arena"]["required"] + 5000
    sliced = crimp.compress(model, device, f"--max-arena={arena}")
    summary = inspect(crimp, sliced.path, device)
    assert "AddConcatenation()" in summary["registrations"]
    assert summary["arena"]["required"] <= arena
    # Slices and their joining are delay too.
    ratio = summary["instructions"] / plain["instructions"]
    assert summary["slowdown"] == pytest.approx(ratio, rel=0.001)

    quick = crimp.compress(model, device, UNLIMITED, "--max-slowdown=2")
    assert inspect(crimp, quick.path, device)["instructions"] <= (
        2 * plain["instructions"]
    )


@pytest.mark.parametrize("device", DEVICES)
def test_an_offline_plan_leaves_room_for_scratch(crimp, device):
    model = Model()
    g = model.main
    x = layers.conv(g, network_input(g, [1, 16, 16, 8], INT8), 32, INT8)
    g.output(g.op("RELU", [x], activation(g, g[x].shape, INT8)))
    # The convolution's input and output, and four patches of 72 padded bytes.
    least = 2048 + 8192 + (288 if device == M4 else 320)
    budget = inspect(crimp, model, device)["arena"]["permanent"] + least
    result = crimp.compress(model, device, "--codecs=none", f"--max-arena={budget}")
    arena = result.report["after"]["arena"]
    assert arena["total"] - arena["permanent"] == least


@pytest.mark.parametrize("flags", [[], [M4], [M55]])
def test_a_gather_is_priced_by_what_it_moves(crimp, flags):
    model = operators.single(gather)
    assert crimp.compress(model, UNLIMITED, *flags).report["after"]["slowdown"] > 100
    assert not crimp.compress(model, UNLIMITED, "--max-slowdown=3", *flags).decoded


@pytest.mark.parametrize("name", ["SLICE", "STRIDED_SLICE"])
@pytest.mark.parametrize("flags", [[], [M4]])
def test_a_slice_is_priced_by_what_it_moves(crimp, name, flags):
    def slowdown(rows):
        model = Model()
        g = model.main
        g.output(layers.dense(g, cut(g, name, rows), 64, INT8))
        spec = [specs.entry(layers.operands(g)[1], specs.lut())]
        return crimp.compress(model, *flags, spec=spec).report["after"]["slowdown"]

    assert slowdown(8) == slowdown(8000) > 1


@pytest.mark.parametrize("flags", [[], [M4], [M55]])
def test_a_decoded_matrix_is_transposed_on_every_run(crimp, flags):
    def slowdown(adjoint):
        model = operators.single(operators.batch_matmul, numerics=INT8, adjoint=adjoint)
        spec = [specs.entry(1, specs.lut())]
        return crimp.compress(model, *flags, spec=spec).report["after"]["slowdown"]

    assert slowdown(adjoint=False) > slowdown(adjoint=True) + 0.2


def pair(g, name, first, second=None, dtype="int8", zero_point=0):
    scale = quant(0.5, zero_point)
    inputs = [g.input(shape, dtype, scale) for shape in (first, second or first)]
    options = table("AddOptions") if name == "ADD" else None
    return g.op(name, inputs, g.tensor(first, dtype, scale), options)


def transpose(g, shape, order):
    inputs = [network_input(g, shape, INT8), g.constant(np.int32(order))]
    return g.op("TRANSPOSE", inputs, activation(g, [shape[n] for n in order], INT8))


def pad(g, batches):
    margins = g.constant(np.int32([[0, 0], [0, 0], [1, 1], [0, 0], [0, 0]]))
    x = network_input(g, [batches, 1, 2, 3, 4], INT8)
    return g.op("PAD", [x, margins], activation(g, [batches, 1, 4, 3, 4], INT8))


def offset_dense(g, shape):
    result = layers.dense(g, network_input(g, shape, INT8), 8, INT8, keepNumDims=True)
    g[layers.operands(g)[1]].quantization.zeroPoint[:] = 9
    return result


def narrow_bias(g, bias):
    return operators.dense(g, Numerics("int16", "int8", bias))


def fused_transpose_conv(g, function):
    result = operators.transpose_conv(g, INT8_CHANNELS)
    g.record.operators[-1].builtinOptions.fusedActivationFunction = function
    return result


def row_conv(g, width, taps, stride, same):
    x = network_input(g, [1, 1, width, 4], INT8)
    columns = -(-(width if same else width - taps + 1) // stride)
    options = table("Conv2DOptions", padding=int(not same), strideW=stride, strideH=1)
    inputs = [x, *layers.parameters(g, [3, 1, taps, 4], INT8_CHANNELS)]
    return g.op("CONV_2D", inputs, activation(g, [1, 1, columns, 3], INT8), options)


def fed(g, build, position):
    """Makes one of the operator's weights an input of the model."""
    result = build(g, INT8)
    weights = layers.operands(g)[position]
    g[weights].buffer = 0
    g.record.inputs.append(weights)
    return result


def make(build, *arguments):
    return operators.single(lambda g: build(g, *arguments))


@pytest.mark.parametrize(
    "case",
    [
        (pair, "ADD", [8], None, "int16", 3),
        (pair, "MAXIMUM", [2, 2, 2, 3, 4]),
        (pair, "MINIMUM", [2, 2, 2, 3, 4]),
        (transpose, [2, 3, 2, 3, 4], [1, 0, 2, 4, 3]),
        (fed, operators.lstm, 2),
        (fed, operators.svdf, 1),
    ],
)
def test_what_cmsis_nn_cannot_run_is_not_said_to_load(crimp, case):
    assert "CMSIS-NN has no" in obstacle(crimp, make(*case), "tflm")
    assert not obstacle(crimp, make(*case), "tflm-reference")


def test_what_no_kernel_takes_is_not_said_to_load(crimp):
    mixed = make(operators.batch_matmul, Numerics("int16", "int8", "int64"))
    packed = make(operators.dense, INT8_CHANNELS)
    weights = packed.main[1]
    weights.type = packed.main[packed.main.tensor([1], "int4")].type
    weights.buffer = packed.buffer(bytes(24 * 40 // 2))
    assert "int16 by int8" in obstacle(crimp, mixed, "tflm-reference")
    assert "per-channel int4" in obstacle(crimp, packed, "tflm-reference")


@pytest.mark.parametrize(
    ("build", "wrong", "right"),
    [
        (narrow_bias, ["int32"], ["int64"]),
        (offset_dense, [[1, 2, 16]], [[2, 16]]),
        (fused_transpose_conv, [1], [0]),
        (pad, [2], [1]),
        (transpose, [[3, 4], [0, 1]], [[3, 4], [1, 0]]),
        (pair, ["MAXIMUM", [1, 3, 4, 5], [3, 1, 1]], ["MAXIMUM", [1, 3, 4, 5], [5]]),
        (row_conv, [10, 3, 2, False], [9, 3, 2, False]),
        (row_conv, [12, 7, 2, True], [10, 3, 2, True]),
    ],
)
def test_what_cmsis_nn_gets_wrong_has_a_warning(crimp, build, wrong, right):
    def warnings(arguments, *flags):
        return crimp.compress(make(build, *arguments), "--codecs=none", *flags).warnings

    (warning,) = warnings(wrong)
    assert "wrong results with no error" in warning
    assert not warnings(right)
    assert not warnings(wrong, "--target=tflm-reference")
    assert bool(warnings(wrong, M4)) == (build is not row_conv)
