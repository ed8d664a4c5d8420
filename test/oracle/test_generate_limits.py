"""`crimp generate` refuses a model past the limits of docs/formats.md."""

import numpy as np
import pytest

from .support.builder import Model, table
from .support.generating import generate, refusal


def sum_of(count):
    """One operator with `count` inputs, of a type that is refused at once."""
    model = Model()
    g = model.main
    g.output(g.op("ADD_N", [g.input([1], "int32")] * count, g.tensor([1], "int32")))
    return model


def test_inputs_and_outputs_of_operators(crimp):
    assert "ADD_N has int32 tensors" in refusal(crimp, sum_of(199_999))
    assert "over 200,000 inputs and outputs" in refusal(crimp, sum_of(200_000))


def test_tensors_that_are_needed_together(crimp):
    model = Model()
    g = model.main
    parts = [g.tensor([2]) for _ in range(3200)]
    options = table("UnpackOptions", num=len(parts))
    g.output(*g.op("UNPACK", [g.input([len(parts), 2])], parts, options))
    error = refusal(crimp, model)
    assert f"{3201 * 3200 // 2:,} pairs of its tensors" in error
    assert "the limit is 5,000,000" in error


def test_each_use_of_weights_counts(crimp):
    model = Model()
    g = model.main
    x, weights = g.input([1, 512]), g.constant(np.ones((512, 512), np.float32))
    for _ in range(1000):
        x = g.op("FULLY_CONNECTED", [x, weights], g.tensor([1, 512]))
    g.output(x)
    assert "uses constants that come to more than 320 MiB" in refusal(crimp, model)


def upsampling(stride):
    model = Model()
    g = model.main
    shape = [1, stride, stride, 1]
    weights = g.constant(np.ones((1, 1, 1, 4), np.float32))
    inputs = [g.constant(np.int32(shape)), weights, g.input([1, 1, 1, 4])]
    options = table("TransposeConvOptions", strideH=stride, strideW=stride)
    g.output(g.op("TRANSPOSE_CONV", inputs, g.tensor(shape), options))
    return model


def test_strides_far_beyond_the_filter(crimp):
    generate(crimp, upsampling(16))
    assert "over 256 times as large" in refusal(crimp, upsampling(17))


def branches(depth, uses):
    """Each subgraph has an IF whose first `uses` branches are the next one."""
    model = Model()
    graphs = [model.main, *(model.graph(f"level{n}") for n in range(depth))]
    for g, inner in zip(graphs, [*graphs[1:], None], strict=True):
        condition, x = g.input([1], "bool"), g.input([1])
        if inner is None:
            g.output(g.op("NEG", [x], g.tensor([1])))
            continue
        other = inner if uses == 2 else graphs[-1]
        options = table(
            "IfOptions", thenSubgraphIndex=inner.index, elseSubgraphIndex=other.index
        )
        g.output(g.op("IF", [condition, condition, x], g.tensor([1]), options))
    return model


@pytest.mark.parametrize(("within", "past", "uses"), [(16, 17, 1), (4, 15, 2)])
def test_nesting(crimp, within, past, uses):
    generate(crimp, branches(within, uses))
    error = refusal(crimp, branches(past, uses))
    assert "IF nests over 16 deep, or over 20,000 operators" in error
