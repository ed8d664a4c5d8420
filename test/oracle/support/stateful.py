"""Seeded models that keep a state from one run to the next."""

import numpy as np

from . import layers
from .builder import Model, quant, table
from .layers import handle, lstm_operands


def _weights(g, shape, scale, dtype="int8"):
    limits = np.iinfo(dtype)
    low = limits.min + g.rng.integers(2)
    return g.constant(g.rng.integers(low, limits.max, shape, dtype), quant(scale))


def _bytes(g, scale):
    return "int8", quant(scale * g.rng.uniform(0.7, 1.4), g.rng.integers(-60, 60))


def lstm(g):
    batches, steps, depth, units = g.rng.integers(1, [4, 6, 40, 24])
    is_time_major = bool(g.rng.integers(2))
    outer = [steps, batches] if is_time_major else [batches, steps]
    x = g.input([*outer, depth], *_bytes(g, 0.02))
    kind = _bytes(g, 1 / 128)
    scale = g.rng.choice([0.001, 0.01, 0.3])
    weights = [
        _weights(g, [units, size], scale * g.rng.uniform(0.5, 2))
        for size in [depth] * 4 + [units] * 4
    ]
    biases = [
        g.constant(g.rng.integers(-9999, 9999, units, np.int32)) for _ in range(4)
    ]
    hidden = g.tensor([batches, units], *kind, isVariable=True)
    unit = quant(2.0 ** g.rng.integers(-15, -8))
    cell = g.tensor([batches, units], "int16", unit, isVariable=True)
    options = table(
        "UnidirectionalSequenceLSTMOptions",
        fusedActivationFunction=4,
        timeMajor=is_time_major,
        cellClip=g.rng.choice([0, 0.6, 10]),
    )
    inputs = lstm_operands(x, weights, biases, [hidden, cell])
    result = g.tensor([*outer, units], *kind)
    g.output(g.op("UNIDIRECTIONAL_SEQUENCE_LSTM", inputs, result, options))


def svdf(g):
    batches, depth, units, rank, length = g.rng.integers(1, [3, 50, 12, 4, 9])
    dtype, step = [("int8", 2.0**-4), ("int16", 2.0**-12)][g.rng.integers(2)]
    filters, zero = units * rank, g.rng.choice([0, 9])
    x = g.input([batches, depth], *_bytes(g, 0.02))
    features = _weights(g, [filters, depth], 0.005)
    times = _weights(g, [filters, length], step / 16, dtype)
    bias = g.constant(g.rng.integers(-999, 999, units, np.int32), quant(step**2 / 16))
    memory = g.tensor(
        [batches, filters * length], dtype, quant(step, zero), isVariable=True
    )
    result = g.tensor([batches, units], *_bytes(g, 0.06))
    options = table("SVDFOptions", rank=rank, fusedActivationFunction=1)
    g.output(g.op("SVDF", [x, features, times, bias, memory], result, options))


def streaming(g):
    """Joins the latest rows to the new ones, and keeps the last of those."""
    past, new, channels = g.rng.integers(1, [7, 4, 20])
    kind = layers.INT8_CHANNELS

    def rows(count):
        return layers.activation(g, [1, count, 1, channels], kind)

    if g.rng.integers(3):
        start = g.model.graph("start")
        values = g.rng.integers(
            -9, g.rng.choice([-8, 99]), [1, past, 1, channels], np.int8
        )
        first = start.constant(values, kind.activation_quant())
        start.op("ASSIGN_VARIABLE", [handle(start, "past"), first], [])
        g.op(
            "CALL_ONCE", [], [], table("CallOnceOptions", initSubgraphIndex=start.index)
        )
    x = layers.network_input(g, [1, new, 1, channels], kind)
    variable = handle(g, "past")

    def join(old):
        options = table("ConcatenationOptions", axis=1)
        return g.op("CONCATENATION", [old, x], rows(past + new), options)

    old = g.op("READ_VARIABLE", [variable], rows(past))
    both = join(old)
    bounds = [g.constant(np.int32(v)) for v in ([0, new, 0, 0], [1, past, 1, channels])]
    g.op("ASSIGN_VARIABLE", [variable, g.op("SLICE", [both, *bounds], rows(past))], [])
    g.output(layers.conv(g, layers.depthwise(g, both, kind), 5, kind))
    # The old value must outlive the assignment, and a new read must see that.
    extra = g.rng.integers(4)
    if extra == 1:
        g.output(join(old))
    if extra == 2:
        g.output(old, g.op("READ_VARIABLE", [variable], rows(past)))


def stateful_model(seed, *parts):
    model = Model(seed)
    for part in parts:
        part(model.main)
    return bytes(model)
