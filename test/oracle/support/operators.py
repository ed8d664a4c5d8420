"""One-operator models for each operand that may, or may not, be decoded."""

from functools import partial

import numpy as np

from . import layers
from .builder import Model, quant, table
from .inputs import INDEX_LIMIT
from .layers import FLOAT, INT8, INT8_CHANNELS, INT16X8, activation, clustered


def single(build, **arguments):
    """A model whose main graph returns what `build` adds to it."""
    model = Model()
    model.main.output(build(model.main, **arguments))
    return model


def _operand(g, constant, shape, numerics=FLOAT):
    if not constant:
        return layers.network_input(g, shape, numerics)
    values = clustered(g.rng, shape, numerics.activation)
    # Keeps divisors away from zero.
    values[values == 0] = 1
    return g.constant(values, numerics.activation_quant())


def conv(g, numerics):
    return layers.conv(g, layers.network_input(g, [1, 5, 5, 8], numerics), 12, numerics)


def depthwise(g, numerics):
    x = layers.network_input(g, [1, 5, 5, 24], numerics)
    return layers.depthwise(g, x, numerics)


def dense(g, numerics):
    return layers.dense(g, layers.network_input(g, [2, 40], numerics), 24, numerics)


def transpose_conv(g, numerics):
    shape = [1, 8, 8, 6]
    x = layers.network_input(g, [1, 4, 4, 8], numerics)
    weights, bias = layers.parameters(g, [6, 3, 3, 8], numerics)
    inputs = [g.constant(np.int32(shape)), weights, x, bias]
    options = table("TransposeConvOptions", strideW=2, strideH=2)
    return g.op("TRANSPOSE_CONV", inputs, activation(g, shape, numerics), options)


def batch_matmul(g, numerics, adjoint=False):
    x = layers.network_input(g, [2, 3, 16], numerics)
    weights, _ = layers.parameters(g, [2, 16, 16], numerics, axis=1, bias=False)
    result = activation(g, [2, 3, 16], numerics)
    options = table("BatchMatMulOptions", adjY=adjoint)
    return g.op("BATCH_MATMUL", [x, weights], result, options)


def svdf(g, numerics):
    filters, memory, depth = 32, 6, 48
    x = layers.network_input(g, [1, depth], numerics)
    feature, _ = layers.parameters(g, [filters, depth], numerics, bias=False)
    if numerics is FLOAT:
        time, bias = layers.parameters(g, [filters, memory], FLOAT)
        state = g.tensor([1, memory * filters], isVariable=True)
    else:
        values = clustered(g.rng, [filters, memory], "int16", 1000)
        time = g.constant(values, quant(2.0**-13))
        bias = g.constant(clustered(g.rng, [filters], "int32", 10**6), quant(2.0**-25))
        state = g.tensor(
            [1, memory * filters], "int16", quant(2.0**-12), isVariable=True
        )
    result = activation(g, [1, filters], numerics)
    options = table("SVDFOptions", rank=1)
    return g.op("SVDF", [x, feature, time, bias, state], result, options)


def lstm(g, numerics):
    units = 48
    x = layers.network_input(g, [1, 3, units], numerics)
    gates = [layers.parameters(g, [units, units], numerics) for _ in range(4)]
    recurrent = [
        layers.parameters(g, [units, units], numerics, bias=False)[0] for _ in range(4)
    ]
    hidden = activation(g, [1, units], numerics)
    cell_type = ["float32"] if numerics is FLOAT else ["int16", quant(2.0**-11)]
    cell = g.tensor([1, units], *cell_type)
    g[hidden].isVariable = g[cell].isVariable = True
    weights, biases = zip(*gates, strict=True)
    result = g.op(
        "UNIDIRECTIONAL_SEQUENCE_LSTM",
        layers.lstm_operands(x, [*weights, *recurrent], biases, [hidden, cell]),
        activation(g, [1, 3, units], numerics),
        table("UnidirectionalSequenceLSTMOptions", fusedActivationFunction=4),
    )
    if numerics is not FLOAT:
        g.record.operators[-1].intermediates = [
            activation(g, [0], numerics) for _ in range(5)
        ]
    return result


def prelu(g, numerics):
    x = _operand(g, False, [1, 4, 4, 16], numerics)
    slopes = _operand(g, True, [1, 1, 16], numerics)
    return g.op("PRELU", [x, slopes], activation(g, g[x].shape, numerics))


def dequantize(g):
    x = _operand(g, False, [4, 16])
    values = g.op("DEQUANTIZE", [_operand(g, True, [4, 16], INT8)], g.tensor([4, 16]))
    return layers.add(g, x, values)


def binary(g, name, position, numerics):
    inputs = [_operand(g, n == position, [4, 16], numerics) for n in range(2)]
    has_options = name in ("ADD", "SUB", "MUL", "DIV")
    options = table(name.title() + "Options") if has_options else None
    return g.op(name, inputs, activation(g, [4, 16], numerics), options)


def lookup(g, name, position):
    table_position = 1 if name == "EMBEDDING_LOOKUP" else 0
    rows = _operand(g, position == table_position, [INDEX_LIMIT, 16])
    shape = [20, 1] if name == "GATHER_ND" else [20]
    if position == table_position:
        indices = g.input(shape, "int32")
    else:
        indices = g.constant(g.rng.integers(0, INDEX_LIMIT, shape, np.int32))
    inputs = [indices, rows] if table_position else [rows, indices]
    options = table("GatherOptions") if name == "GATHER" else None
    return g.op(name, inputs, g.tensor([20, 16]), options)


def concatenation(g, position, numerics):
    inputs = [_operand(g, n == position, [4, 16], numerics) for n in range(3)]
    options = table("ConcatenationOptions", axis=1)
    return g.op("CONCATENATION", inputs, activation(g, [4, 48], numerics), options)


def with_shape_operand(g, name, values, shape, options=None):
    x = g.input([2, 3, 4])
    operand = g.constant(np.int32(values), name="geometry")
    return g.op(name, [x, operand], g.tensor(shape), options and table(options))


def _decodable():
    def case(label, build, positions, **arguments):
        return label, (partial(single, build, **arguments), positions)

    for label, numerics in layers.NUMERICS.items():
        yield case(f"dense_{label}", dense, [1, 2], numerics=numerics)
        yield case(f"conv_{label}", conv, [1, 2], numerics=numerics)
    for label, numerics in (("int8", INT8_CHANNELS), ("16x8", INT16X8), ("f", FLOAT)):
        yield case(f"depthwise_{label}", depthwise, [1, 2], numerics=numerics)
        yield case(f"transpose_conv_{label}", transpose_conv, [1, 3], numerics=numerics)
    yield case("batch_matmul_adjoint", batch_matmul, [1], numerics=INT8, adjoint=True)
    yield case("dequantize", dequantize, [0])
    for label, numerics in (("int8", INT8), ("float", FLOAT)):
        typed = partial(case, numerics=numerics)
        yield typed(f"batch_matmul_{label}", batch_matmul, [1])
        yield typed(f"svdf_{label}", svdf, [2, 3])
        yield typed(f"prelu_{label}", prelu, [1])
        for n in range(3):
            yield typed(f"concatenation{n}_{label}", concatenation, [n], position=n)
        for name in BINARY:
            for n in range(2):
                title = f"{name.lower()}{n}_{label}"
                yield typed(title, binary, [n], name=name, position=n)
    for name in ("GATHER", "GATHER_ND", "EMBEDDING_LOOKUP"):
        for n in range(2):
            yield case(f"{name.lower()}{n}", lookup, [n], name=name, position=n)


BINARY = ("ADD", "SUB", "MUL", "DIV", "MAXIMUM", "MINIMUM", "SQUARED_DIFFERENCE")
LSTM_POSITIONS = [*range(1, 9), *range(12, 16)]

# Each value is a function that makes the model, and positions in its first operator.
DECODABLE = dict(_decodable())
REFERENCE_ONLY = {
    "svdf_int8": (partial(single, svdf, numerics=INT8), [1]),
    "lstm_int8": (partial(single, lstm, numerics=INT8), LSTM_POSITIONS),
    "lstm_float": (partial(single, lstm, numerics=FLOAT), LSTM_POSITIONS),
}
SHAPE_LIKE = {
    name.lower(): partial(single, with_shape_operand, name=name, **arguments)
    for name, arguments in {
        "RESHAPE": {"values": [6, 4], "shape": [6, 4]},
        "TRANSPOSE": {"values": [2, 0, 1], "shape": [4, 2, 3]},
        "PAD": {"values": [[0, 0], [1, 1], [0, 0]], "shape": [2, 5, 4]},
        "MEAN": {"values": [1], "shape": [2, 4], "options": "ReducerOptions"},
        "EXPAND_DIMS": {"values": [0], "shape": [1, 2, 3, 4]},
    }.items()
}
