"""`crimp verify` accepts what computes the same, and names what does not."""

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

from .support import networks
from .support.layers import operands
from .support.specs import entry, huffman
from .support.tools import UNLIMITED

LAYER = 2


@pytest.mark.parametrize("strip", ["none", "safe", "all"])
@pytest.mark.parametrize("name", ["mlp", "cnn", "loop", "accumulator"])
def test_compressed_files_are_equivalent(crimp, name, strip):
    flags = [f"--strip={strip}", *[UNLIMITED] * (name == "loop")]
    result = crimp.compress(networks.RUNNABLE[name](), *flags)
    assert result.decoded
    crimp.run("verify", result.source, result.path)
    crimp.run("verify", result.path, result.source)


def test_two_plans_for_one_model_are_equivalent(crimp):
    a, b = (
        crimp.compress(networks.mlp(), spec=[entry(1, huffman(), slice_channels=n)])
        for n in (16, 100)
    )
    assert len(a.decoded) > len(b.decoded) > 1
    crimp.run("verify", a.path, b.path)


def change_data(model, position):
    tensor = operands(model.main, LAYER)[position]
    buffer = model.root.buffers[model.main[tensor].buffer]
    buffer.data = buffer.data.copy()
    buffer.data[-1] ^= 1
    return tensor


def change_scale(model):
    weights = operands(model.main, LAYER)[1]
    scale = model.main[weights].quantization.scale
    scale[-1] = np.nextafter(scale[-1], np.float32(1))
    return weights


def change_zero_point(model):
    (result,) = model.main.record.operators[LAYER].outputs
    model.main[result].quantization.zeroPoint += 1
    return result


def change_option(model):
    op = model.main.record.operators[LAYER]
    op.builtinOptions.fusedActivationFunction = schema.ActivationFunctionType.RELU6
    return op.outputs[0]


CHANGES = {
    "weight": lambda model: change_data(model, 1),
    "bias": lambda model: change_data(model, 2),
    "scale": change_scale,
    "zero_point": change_zero_point,
    "option": change_option,
}


@pytest.mark.parametrize("form", ["plain", "compressed", "sliced"])
@pytest.mark.parametrize("change", CHANGES)
def test_a_difference_is_named(crimp, change, form):
    model = networks.cnn()
    original = crimp.file(model)
    tensor = CHANGES[change](model)
    changed = crimp.file(model)
    if form != "plain":
        slicing = {"slice_channels": 16} if form == "sliced" else {}
        spec = [entry(operands(model.main, LAYER)[1], huffman(), **slicing)]
        result = crimp.compress(changed, "--strip=all", spec=spec)
        assert result.decoded
        changed = result.path
    done = crimp.run("verify", original, changed, status=1)
    assert model.main[tensor].name in done.stdout + done.stderr


def swap_operands(model):
    operands(model.main).reverse()


def swap_branches(model):
    options = model.main.record.operators[0].builtinOptions
    options.thenSubgraphIndex, options.elseSubgraphIndex = 2, 1


def change_operator(model):
    model.root.subgraphs[2].operators[0].opcodeIndex = model.opcode("MAXIMUM")


def change_output(model):
    model.main.record.outputs = model.main.record.operators[0].outputs


def swap_inputs(model):
    model.main.record.inputs.reverse()


def make_variable(model):
    model.graphs[1][2].isVariable = True


def change_shape(model):
    model.graphs[1][2].shape.reverse()


def change_branch_constant(model):
    model.graphs[2][1].buffer = model.graphs[1][1].buffer


@pytest.mark.parametrize(
    "change",
    [
        swap_operands,
        swap_branches,
        change_operator,
        change_output,
        swap_inputs,
        make_variable,
        change_shape,
        change_branch_constant,
    ],
)
def test_a_different_graph_is_rejected(crimp, change):
    model = networks.branches()
    original = crimp.file(model)
    change(model)
    done = crimp.run("verify", original, crimp.file(model), status=1)
    assert done.stdout + done.stderr


def test_custom_operators_are_compared_by_code_and_options(crimp):
    original = crimp.file(networks.with_custom_op("Filter"))
    model = networks.with_custom_op("Filter")
    crimp.run("verify", original, crimp.file(model))
    model.main.record.operators[-1].customOptions = [1, 2]
    for other in (model, networks.with_custom_op("Other")):
        done = crimp.run("verify", original, crimp.file(other), status=1)
        assert "Filter" in done.stdout + done.stderr


def test_a_damaged_stream_is_caught(crimp):
    result = crimp.compress(networks.mlp(), spec=[entry(1, huffman())])
    data = bytearray(result.data)
    data[data.index(result.decoded[0].stream) + 100] ^= 0x55
    done = crimp.run("verify", result.source, crimp.file(data), status=1)
    assert "main/weights0" in done.stdout + done.stderr
