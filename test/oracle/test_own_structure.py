"""Models whose own structure resembles what crimp adds, and files to protect."""

import numpy as np
import pytest

from .support import networks, tflm
from .support.builder import Model, pack, table, unpack
from .support.layers import INT8, activation, dense, network_input
from .support.specs import entry, huffman, lut
from .support.tools import UNLIMITED


def two_branches(named, output_offset=None):
    """Concatenates two layers into a tensor that is numbered before theirs."""
    model = Model()
    g = model.main
    x = network_input(g, (1, 256), INT8)
    y = activation(g, (1, 128), INT8)
    parts = [dense(g, x, 64, INT8) for _ in range(2)]
    for part in parts:
        g[part].quantization = g[y].quantization
        g[part].name = g[part].name if named else None
    g.op("CONCATENATION", parts, y, table("ConcatenationOptions", axis=1))
    g.output(y)
    if output_offset is not None:
        plan = np.full(len(g.record.tensors), -1)
        plan[[x, y]] = 0, output_offset
        words = np.int32([1, 0, len(plan), *plan])
        model.metadata("OfflineMemoryAllocation", words.tobytes())
    return bytes(model)


def count_operators(data):
    return len(unpack(data).subgraphs[0].operators)


@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize("output_offset", [None, 0])
def test_a_models_own_concatenation_is_never_merged(crimp, named, output_offset):
    model = two_branches(named, output_offset)
    result = crimp.compress(model, UNLIMITED)
    assert result.decoded
    assert tflm.run(result.data) == tflm.run(model)
    assert count_operators(crimp.decompress(result.path)) == 3


def test_slices_are_told_from_the_concatenation_around_them(crimp):
    model = two_branches(named=False)
    weights = int(unpack(model).subgraphs[0].operators[0].inputs[1])
    result = crimp.compress(model, spec=[entry(weights, huffman(), slice_channels=16)])
    assert count_operators(result.data) == 11
    assert tflm.run(result.data) == tflm.run(model)
    assert count_operators(crimp.decompress(result.path)) == 3


def test_verify_compares_offline_plans(crimp):
    a, b = (crimp.file(two_branches(True, offset)) for offset in (0, 512))
    assert "offline" in crimp.run("verify", a, b, status=1).stderr


def test_two_decodes_in_a_row_are_repaired(crimp):
    model = networks.mlp()
    spec = [entry(1, lut()), entry(4, lut())]
    root = unpack(crimp.compress(model, spec=spec).data)
    operators = root.subgraphs[0].operators
    operators.insert(1, operators.pop(2))
    hoisted = crimp.file(pack(root))
    assert "next operator" in crimp.run("verify", hoisted, hoisted, status=1).stderr
    tflm.assert_same_results(bytes(model), crimp.compress(hoisted, spec=spec).data)


def test_an_empty_spec_leaves_the_choice_of_target(crimp):
    assert crimp.compress(networks.hybrid(), spec=[]).report["target"] == "litert"


@pytest.mark.parametrize("command", ["compress", "inspect"])
def test_no_side_file_replaces_the_model_under_another_spelling(crimp, command):
    source = crimp.file(networks.mlp())
    before = source.read_bytes()
    flag = {"compress": "--emit-spec", "inspect": "--html"}[command]
    crimp.run(command, source, f"{flag}={source.parent}/./{source.name}", status=2)
    assert source.read_bytes() == before
