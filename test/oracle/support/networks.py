"""Whole models: ordinary networks, and graphs with control flow and state."""

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from . import layers
from .builder import Model, quant, table
from .layers import FLOAT, INT8, INT8_CHANNELS, clustered

RELU = 1
STATE_SHAPE = [8, 128]


def mlp(widths=(256, 256, 128, 128, 10), numerics=INT8, seed=0):
    """Large weights and tiny activations: decoding costs it the most."""
    model = Model(seed)
    g = model.main
    x = layers.network_input(g, [1, widths[0]], numerics)
    for units in widths[1:]:
        x = layers.dense(g, x, units, numerics)
    g[x].name = "logits"
    g.output(x)
    return model


def cnn(numerics=INT8_CHANNELS):
    """Has every kind of record that a converter writes and stripping drops."""
    model = Model()
    g = model.main
    x = layers.network_input(g, [1, 8, 8, 3], numerics)
    x = layers.conv(g, x, 32, numerics, fusedActivationFunction=RELU)
    x = layers.depthwise(g, x, numerics)
    x = layers.conv(g, x, 48, numerics)
    x = layers.conv(g, x, 16, numerics, fusedActivationFunction=RELU)
    x = layers.dense(g, layers.flatten(g, x, numerics), 10, numerics)
    g[x].name = "logits"
    g.output(x)
    for tensor in g.record.tensors:
        if not tensor.buffer:
            tensor.shapeSignature = [-1, *tensor.shape[1:]]
        if tensor.quantization:
            tensor.quantization.min, tensor.quantization.max = [-2.0], [2.0]
    model.root.description = "a small convolutional network"
    model.signature("serving_default", g)
    model.metadata("min_runtime_version", b"1.14.0".ljust(16, b"\0"))
    model.metadata("labels", b"ant bee cat dog eel fox gnu hen ibis jay")
    return model


def random_network(seed):
    """Layers of random sizes, some of whose results live on until the end."""
    model = Model(seed)
    g, rng = model.main, model.rng
    numerics = list(layers.NUMERICS.values())[seed % len(layers.NUMERICS)]
    side = rng.integers(1, 7)
    x = layers.network_input(g, [1, side, side, rng.integers(4, 40)], numerics)
    for _ in range(rng.integers(2, 7)):
        if rng.random() < 0.3:
            g.output(x := layers.depthwise(g, x, numerics))
        y = layers.conv(g, x, rng.integers(8, 64), numerics)
        if rng.random() < 0.4:
            branch = layers.conv(g, x, g[y].shape[-1], numerics)
            total = layers.activation(g, g[y].shape, numerics)
            y = g.op("ADD", [y, branch], total, table("AddOptions"))
        x = y
    x = layers.flatten(g, x, numerics)
    g.output(layers.dense(g, x, rng.integers(2, 90), numerics))
    return model


def returned_constants(constants):
    """A model that only returns constants, given as (values, quantization)."""
    model = Model()
    for values, quantization in constants:
        model.main.output(model.main.constant(values, quantization))
    return model


def offsets(g, name=None):
    return g.constant(clustered(g.rng, STATE_SHAPE, "float32"), name=name)


def branches():
    """An IF whose branches each add a constant, which is their tensor 1."""
    model = Model()
    for name in ("then", "else"):
        g = model.graph(name)
        x = g.input(STATE_SHAPE)
        g.output(layers.add(g, x, offsets(g)))
    g = model.main
    inputs = [g.input([1], "bool"), g.input(STATE_SHAPE)]
    options = table("IfOptions", thenSubgraphIndex=1, elseSubgraphIndex=2)
    chosen = g.op("IF", inputs, g.tensor(STATE_SHAPE), options)
    g.output(layers.add(g, chosen, offsets(g)))
    return model


def loop():
    """A WHILE whose body, subgraph 2, adds its tensor 2 and returns its tensor 3."""
    model = Model()
    cond, body = model.graph("cond"), model.graph("body")

    count = cond.input([1], "int32")
    cond.input(STATE_SHAPE)
    cond.input(STATE_SHAPE)
    limit = cond.constant(np.int32([6]))
    cond.output(cond.op("LESS", [count, limit], cond.tensor([1], "bool")))

    count, x = body.input([1], "int32"), body.input(STATE_SHAPE)
    step, returned = offsets(body), offsets(body)
    total = layers.add(body, layers.add(body, x, step), body.input(STATE_SHAPE))
    inputs = [count, body.constant(np.int32([1]))]
    following = body.op("ADD", inputs, body.tensor([1], "int32"), table("AddOptions"))
    body.output(following, total, returned)

    g = model.main
    inputs = [g.input([1], "int32"), g.input(STATE_SHAPE), g.input(STATE_SHAPE)]
    outputs = [g.tensor([1], "int32"), g.tensor(STATE_SHAPE), g.tensor(STATE_SHAPE)]
    options = table("WhileOptions", condSubgraphIndex=1, bodySubgraphIndex=2)
    g.output(*g.op("WHILE", inputs, outputs, options))
    return model


def accumulator():
    """Keeps a resource variable, which CALL_ONCE fills, across invocations."""
    model = Model()
    init = model.graph("init")
    init.op(
        "ASSIGN_VARIABLE", [layers.handle(init, "total"), offsets(init, "initial")], []
    )

    g = model.main
    x = g.input(STATE_SHAPE)
    g.op("CALL_ONCE", [], [], table("CallOnceOptions", initSubgraphIndex=init.index))
    variable = layers.handle(g, "total")
    total = g.op("READ_VARIABLE", [variable], g.tensor(STATE_SHAPE))
    total = layers.add(g, layers.add(g, total, x), offsets(g, "step"))
    g.op("ASSIGN_VARIABLE", [variable, total], [])
    g.output(layers.dense(g, total, 32, FLOAT))
    return model


def hybrid():
    """Float activations with int8 weights, which only full LiteRT runs."""
    model = mlp((128, 64, 10), FLOAT)
    g = model.main
    for op in g.record.operators:
        weights = g[op.inputs[1]]
        values = clustered(g.rng, weights.shape, "int8")
        weights.type = schema.TensorType.INT8
        weights.quantization = quant(0.01)
        model.root.buffers[weights.buffer].data = values.view(np.uint8).ravel()
    return model


def legacy_uint8():
    """Asymmetric uint8 kernels, which only full LiteRT runs."""
    model = Model()
    g = model.main
    x = g.input([1, 128], "uint8", quant(2.0**-6, 128), "input")
    values = (clustered(g.rng, [64, 128], "int16") + 128).astype(np.uint8)
    weights = g.constant(values, quant(2.0**-8, 128))
    bias = g.constant(clustered(g.rng, [64], "int32"), quant(2.0**-14))
    result = g.tensor([1, 64], "uint8", quant(2.0**-6, 128), "logits")
    options = table("FullyConnectedOptions")
    g.output(g.op("FULLY_CONNECTED", [x, weights, bias], result, options))
    return model


def with_custom_op(code):
    model = mlp((128, 64, 10), FLOAT)
    g = model.main
    result = g.op("CUSTOM", g.record.outputs, g.tensor([1, 10]), custom_code=code)
    g.record.outputs = [result]
    return model


RUNNABLE = {
    "mlp": mlp,
    "cnn": cnn,
    "cnn_16x8": lambda: cnn(layers.INT16X8),
    "cnn_float": lambda: cnn(FLOAT),
    "branches": branches,
    "loop": loop,
    "accumulator": accumulator,
}
