"""Layers cut along their output channels stay exact and need less arena."""

import pytest

from .support import layers, networks, tflm
from .support.arena import assert_estimates_hold
from .support.builder import Model, unpack
from .support.decodes import DECODE
from .support.fields import assert_equal_fields, operator_names
from .support.layers import FLOAT, INT8, INT8_CHANNELS, NUMERICS, operands
from .support.networks import RELU
from .support.specs import entry, huffman, lut, pruning

CHANNELS = 50
WEIGHTS = 1
LAYERS = {
    "FULLY_CONNECTED": (layers.dense, [3, 96]),
    "CONV_2D": (layers.conv, [1, 4, 3, 12]),
}


def one_layer(operator, numerics, shape=None, channels=CHANNELS, **options):
    """The layer's result is read by another, so that it is an inner tensor."""
    build, default_shape = LAYERS[operator]
    model = Model()
    g = model.main
    x = layers.network_input(g, shape or default_shape, numerics)
    y = build(g, x, channels, numerics, **options)
    g.output(layers.flatten(g, y, numerics))
    return model


def assert_slices(crimp, model, operator, step, method=None, strip="none"):
    original = bytes(model)
    spec = [entry(WEIGHTS, method or lut(), slice_channels=step)]
    result = crimp.compress(original, f"--strip={strip}", spec=spec)
    channels = model.main[WEIGHTS].shape[0]
    sizes = [min(step, channels - start) for start in range(0, channels, step)]
    if sizes[-1] == 1:
        # A lone channel would run as per-tensor quantized, so it joins its neighbour.
        sizes[-2:] = [sum(sizes[-2:])]

    graph, names = unpack(result.data).subgraphs[0], operator_names(result.data)
    assert [graph.tensors[d.tensor].shape[0] for d in result.decoded] == sizes
    assert result.decoded[0].tensor == WEIGHTS
    assert names.count(operator) == names.count(DECODE) == len(sizes)
    assert result.row(WEIGHTS)["slices"] == len(sizes)
    assert ("AddConcatenation()" in result.report["new_registrations"]) == (
        len(sizes) > 1
    )
    assert all(len(op.inputs) <= 10 for op in graph.operators)
    tflm.assert_same_results(original, result.data)

    crimp.run("verify", result.source, result.path)
    if strip == "none":
        assert_equal_fields(original, crimp.decompress(result.path))


@pytest.mark.parametrize("strip", ["none", "all"])
@pytest.mark.parametrize("bias", [True, False], ids=["bias", "no_bias"])
@pytest.mark.parametrize("numerics", NUMERICS)
@pytest.mark.parametrize("operator", LAYERS)
def test_every_kind_of_layer(crimp, operator, numerics, bias, strip):
    model = one_layer(operator, NUMERICS[numerics], bias=bias)
    assert_slices(crimp, model, operator, 16, strip=strip)


@pytest.mark.parametrize("step", [2, 4, 5, 7, 25, 49, 50, 64])
@pytest.mark.parametrize("operator", LAYERS)
def test_every_number_of_slices(crimp, operator, step):
    """Covers nested concatenations, and a last slice of a single channel."""
    model = one_layer(operator, INT8_CHANNELS, fusedActivationFunction=RELU)
    assert_slices(crimp, model, operator, step, huffman())


def test_more_than_a_hundred_slices(crimp):
    model = one_layer("FULLY_CONNECTED", INT8, channels=222)
    assert_slices(crimp, model, "FULLY_CONNECTED", 2, huffman())


def test_slices_of_one_channel_are_refused(crimp):
    model = one_layer("FULLY_CONNECTED", INT8_CHANNELS)
    spec = [entry(WEIGHTS, lut(), slice_channels=1)]
    assert "slice_channels" in crimp.refusal(model, spec=spec)


@pytest.mark.parametrize(
    "method",
    [pruning(), lut(per_tensor=None), lut(per_channel={"axis": 0})],
    ids=["prune", "one_table", "per_channel"],
)
@pytest.mark.parametrize("strip", ["none", "safe"])
def test_every_codec(crimp, method, strip):
    model = one_layer("CONV_2D", INT8_CHANNELS)
    assert_slices(crimp, model, "CONV_2D", 7, method, strip)


@pytest.mark.parametrize("keep", [False, True])
def test_dense_layers_on_higher_ranks(crimp, keep):
    model = one_layer("FULLY_CONNECTED", INT8, [2, 3, 32], keepNumDims=keep)
    assert_slices(crimp, model, "FULLY_CONNECTED", 16)


def test_a_bias_may_be_compressed_with_its_sliced_weights(crimp):
    model = bytes(one_layer("CONV_2D", INT8_CHANNELS))
    spec = [entry(WEIGHTS, huffman(), slice_channels=25), entry(2, lut())]
    result = crimp.compress(model, spec=spec)
    assert [d.codec for d in result.decoded] == ["huffman", "lut"] * 2
    tflm.assert_same_results(model, result.data)


def test_a_shared_bias_stays_whole_for_its_other_reader(crimp):
    model = networks.mlp((64, 64, 64), FLOAT)
    operands(model.main, 1)[2] = operands(model.main, 0)[2]
    result = crimp.compress(model, spec=[entry(WEIGHTS, lut(), slice_channels=16)])
    assert len(result.decoded) == 4
    tflm.assert_same_results(bytes(model), result.data)


def test_a_layer_in_a_loop_body(crimp):
    model = networks.loop()
    body = model.graphs[2]
    body.record.outputs[1] = layers.dense(body, body.record.outputs[1], 128, FLOAT)
    spec = [entry(operands(body)[1], lut(), body.index, slice_channels=10)]
    result = crimp.compress(model, "--strip=none", spec=spec)
    assert [d.subgraph for d in result.decoded] == [body.index] * 13
    tflm.assert_same_results(bytes(model), result.data)
    assert_estimates_hold(result)
    assert_equal_fields(bytes(model), crimp.decompress(result.path))


def test_a_sliced_layer_may_be_the_graph_output(crimp):
    model = networks.mlp((64, 64))
    model.signature("serving_default", model.main)
    assert_slices(crimp, model, "FULLY_CONNECTED", 16)


def test_slices_share_one_huffman_table(crimp):
    spec = [entry(WEIGHTS, huffman(), slice_channels=32)]
    result = crimp.compress(networks.mlp(), spec=spec)
    assert len(result.decoded) == 8
    assert len({d.ancillary_tensor for d in result.decoded}) == 1


def test_slicing_lowers_the_measured_arena(crimp):
    whole, sliced = (
        crimp.compress(networks.mlp(), spec=[entry(WEIGHTS, huffman(), **slicing)])
        for slicing in ({}, {"slice_channels": 32})
    )
    assert tflm.arena_total(whole.data) > 256 * 256
    assert tflm.arena_total(sliced.data) < 256 * 256 / 4


def test_a_grouped_convolution_is_not_cut(crimp):
    """Each slice would pair its channels with the wrong group of inputs."""
    model = one_layer("CONV_2D", INT8_CHANNELS, groups=2)
    spec = [entry(WEIGHTS, huffman(), slice_channels=10)]
    assert model.main[WEIGHTS].name in crimp.refusal(model, spec=spec)


def test_other_operators_are_not_cut(crimp):
    model = networks.cnn()
    depthwise = operands(model.main, 1)[1]
    spec = [entry(depthwise, huffman(), slice_channels=8)]
    assert model.main[depthwise].name in crimp.refusal(model, spec=spec)
