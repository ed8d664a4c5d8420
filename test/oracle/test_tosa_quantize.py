"""Where TOSA from Arm's converter and TFLM disagree."""

import numpy as np
import pytest

from .support import tflm
from .support.builder import Model, quant, table
from .support.compiled import assert_same_bits, compile_model, convert
from .support.tools import diagnostics

# The converter drops a scale of 1, and for uint8 adds a rescale.
WRAPPING = [
    ("int8", 1 / 255, -128),
    ("int8", 1, 3),
    ("int16", 0.01, 7),
    ("uint8", 0.1, 100),
]
# With no zero point it casts straight to the narrow type, which saturates.
SATURATING = [("int8", 0.1, 0), ("int16", 0.1, 0), ("uint8", 0.1, 128)]
STEPS = np.float32([[0.2, -2.6, 3.4, 130, -135, 300, -300, 4e4, -4e4, 1e9, -1e9]])


def quantizer(dtype, scale, zero_point):
    model = Model()
    g = model.main
    y = g.tensor(STEPS.shape, dtype, quant(scale, zero_point))
    g.output(g.op("QUANTIZE", [g.input(STEPS.shape)], y))
    return bytes(model)


def warnings(crimp, source, *flags):
    return crimp.run(source, "-o", "model.o", *flags, tool="crimp-compile").stderr


@pytest.mark.parametrize(("dtype", "scale", "zero_point"), WRAPPING + SATURATING)
def test_saturating_agrees_with_tflm(crimp, dtype, scale, zero_point):
    data, x = quantizer(dtype, scale, zero_point), STEPS * np.float32(scale)
    source, limits = convert(crimp, data), np.iinfo(dtype)
    if dtype == "uint8":
        # TFLM quantizes floats to signed types only.
        (signed,) = tflm.run_each(quantizer("int8", scale, zero_point - 128), [x])
        expected = np.uint8(np.int16(signed) + 128)
    else:
        (expected,) = tflm.run_each(data, [x])
    library = compile_model(crimp, source, "--saturate-quantize")
    assert_same_bits(library.run(x), [expected])
    assert not warnings(crimp, source, "--saturate-quantize")

    # Past the range of int32, TFLM's own result is undefined.
    huge = np.resize(np.float32([3e9, -3e9, 3e38, -3e38, np.inf, -np.inf]), x.shape)
    ends = np.where(huge > 0, limits.max, limits.min).astype(dtype)
    assert_same_bits(library.run(huge), [ends])

    wraps = (dtype, scale, zero_point) in WRAPPING
    (plain,) = compile_model(crimp, source).run(x)
    assert np.array_equal(plain, expected) != wraps
    assert ("--saturate-quantize" in warnings(crimp, source)) == wraps


def test_generate_warns_until_the_graph_is_clamped(crimp):
    source, clamped = convert(crimp, quantizer(*WRAPPING[0])), crimp.path(".mlir")
    flag = "--crimp-tosa-saturate-quantize"
    crimp.run(source, flag, "-o", clamped, tool="crimp-opt")
    for path, count in ((source, 1), (clamped, 0)):
        done = crimp.run("generate", path, "-o", path.stem)
        assert (
            sum(flag in line for line in diagnostics(done.stderr, "warning")) == count
        )


def test_ties_of_quantize_go_to_even(crimp):
    data, x = (
        quantizer("int8", 1, 0),
        np.resize(np.float32([0.5, 1.5, -2.5]), STEPS.shape),
    )
    assert list(tflm.run_each(data, [x])[0][0, :3]) == [1, 2, -3]
    (ours,) = compile_model(crimp, convert(crimp, data)).run(x)
    assert list(ours[0, :3]) == [0, 2, -2]


# The first scales give exact ties, and the second are the manual's example.
@pytest.mark.parametrize(
    ("scales", "count"), [((1, 1, 256), 0), ((0.023, 0.031, 0.13), 40)]
)
def test_products_differ_only_by_their_multiplier(crimp, scales, count):
    x = np.tile(np.arange(-128, 128, dtype=np.int8), (256, 1))
    first, second, product = map(quant, scales)
    model = Model()
    g = model.main
    inputs = [g.input(x.shape, "int8", first), g.constant(x.T, second)]
    y = g.tensor(x.shape, "int8", product)
    g.output(g.op("MUL", inputs, y, table("MulOptions")))
    (ours,) = compile_model(crimp, convert(crimp, model)).run(x)
    (theirs,) = tflm.run_each(bytes(model), [x])
    differences = np.int16(ours) - theirs
    assert np.count_nonzero(differences) == np.abs(differences).sum() == count
