"""What makes the arena smaller: offline plans, and folded constants."""

import numpy as np
import pytest

from .support import layers, networks, tflm
from .support.arena import assert_really_fits
from .support.builder import Model, pack, table, unpack
from .support.fields import operator_names
from .support.layers import FLOAT, INT8


def plans(data):
    return [m for m in unpack(data).metadata or [] if b"Offline" in m.name]


def elementwise(seed):
    """A random graph in which some tensors are read again much later."""
    model = Model(seed)
    g, numerics = model.main, (INT8, FLOAT)[seed % 2]
    tensors = [layers.network_input(g, [1, 4096], numerics)]
    for _ in range(12):
        name = g.rng.choice(["RELU", "RESHAPE", "ADD", "SUB", "MUL", "LEAKY_RELU"])
        x, y = tensors[-1], tensors[g.rng.integers(len(tensors))]
        result = layers.activation(g, [1, 4096], numerics)
        if name == "RESHAPE":
            result = layers.flatten(g, x, numerics)
        elif name in ("ADD", "SUB", "MUL"):
            g.op(name, [x, y], result, table(f"{name.title()}Options"))
        else:
            leak = table("LeakyReluOptions", alpha=0.25) if name != "RELU" else None
            g.op(name, [x], result, leak)
        tensors.append(result)
    g.output(tensors[-1], tensors[g.rng.integers(1, 11)])
    return model


@pytest.mark.parametrize("seed", range(12))
def test_a_plan_meets_what_the_greedy_one_cannot(crimp, seed):
    model = elementwise(seed)
    ample = crimp.compress(model)
    greedy = ample.report["after"]["arena"]["required"]
    assert not plans(ample.data)
    assert not plans(crimp.compress(model, f"--max-arena={greedy}").data)

    tight = crimp.compress(model, f"--max-arena={greedy - 4000}")
    assert len(plans(tight.data)) == 1
    assert_really_fits(tight, greedy - 4000)
    crimp.run("verify", tight.source, tight.path)


def test_a_plan_outlives_slicing_and_restoring(crimp):
    model = Model()
    g = model.main
    x = layers.network_input(g, [64, 128], INT8)
    x = g.op("RELU", [x], layers.activation(g, [64, 128], INT8))
    g.output(layers.dense(g, layers.dense(g, x, 24, INT8), 40, INT8))
    budget = crimp.inspect(model)["arena"]["required"] - 1000
    result = crimp.compress(model, f"--max-arena={budget}")
    assert plans(result.data) and result.decoded
    assert_really_fits(result, budget)
    expected = tflm.run(bytes(model))
    assert tflm.run(crimp.decompress(result.data)) == expected
    assert tflm.run(result.data, alternate=tflm.AMPLE_ALTERNATE) == expected


def test_verify_finds_a_plan_that_overwrites_a_live_tensor(crimp):
    model = networks.mlp(widths=(16, 16, 16))
    original = crimp.file(model)
    count = len(model.main.record.tensors)
    plan = np.int32([1, 0, count] + [0] * count)
    model.metadata("OfflineMemoryAllocation", plan.tobytes())
    assert (
        "overwrite" in crimp.run("verify", original, crimp.file(model), status=1).stderr
    )


def keras_reshape():
    """Keras works out a new shape from the batch size."""
    model = Model()
    g = model.main
    x = layers.network_input(g, [2, 72], INT8)
    shape = g.op("SHAPE", [x], g.tensor([2], "int32"), table("ShapeOptions", outType=2))
    bounds = [g.constant(np.int32([n])) for n in (0, 1, 1)]
    options = table("StridedSliceOptions", shrinkAxisMask=1)
    batch = g.op("STRIDED_SLICE", [shape, *bounds], g.tensor([], "int32"), options)
    sizes = [batch, *(g.constant(np.array(n, np.int32)) for n in (24, 3, 1))]
    new = g.op(
        "PACK", sizes, g.tensor([4], "int32"), table("PackOptions", valuesCount=4)
    )
    image = g.op("RESHAPE", [x, new], layers.activation(g, [2, 24, 3, 1], INT8))
    # Here the folded values themselves reach an output.
    doubled = g.op("ADD", [new, new], g.tensor([4], "int32"), table("AddOptions"))
    g.output(layers.conv(g, image, 8, INT8), doubled)
    return model


def test_strip_all_folds_shape_arithmetic(crimp):
    original = pack(keras_reshape().root)
    assert "SHAPE" in operator_names(crimp.compress(original).data)
    result = crimp.compress(original, "--strip=all", "--codecs=none")
    assert operator_names(result.data) == ["RESHAPE", "ADD", "CONV_2D"]
    assert tflm.run(result.data) == tflm.run(original)
    assert tflm.arena_total(result.data) < tflm.arena_total(original)
    crimp.run("verify", result.source, result.path)
