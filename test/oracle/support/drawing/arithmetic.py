"""Random operators that compute without weights."""

import numpy as np

from ..builder import quant, table

# TFLM's softmax shifts by more than 31 if its exponentials sum to 512.
SOFTMAX_DEPTH = 500


def mean(g, x):
    axes = [g.axis(x.rank) for _ in range(g.between(1, 3))]
    if x.rank == 4 and g.chance(0.5):
        axes = [(1, 1), (2, 2)]
    distinct = tuple({axis for axis, _ in axes})
    keeps = g.chance(0.5) or len(distinct) == x.rank
    name, reduce = g.pick([("MEAN", np.mean), ("MEAN", np.mean), ("SUM", np.sum)])
    real = reduce(x.real, distinct, keepdims=keeps)
    inputs = [x, g.integers([written for _, written in axes])]
    same = (x.scale, x.zero) if name == "MEAN" and g.chance(0.3) else None
    quantization = same or g.fit(real, (x.scale / 256, np.inf))
    options = table("ReducerOptions", keepDims=keeps)
    return g.emit(name, inputs, real, options, quantization)


def softmax(g, x):
    if x.shape[-1] > SOFTMAX_DEPTH:
        return None
    shifted = x.real - x.real.max(-1, keepdims=True)
    if g.chance(0.4):
        real = shifted - np.log(np.exp(shifted).sum(-1, keepdims=True))
        return g.emit("LOG_SOFTMAX", [x], real, None, (1 / 16, 127))
    beta = g.pick([1.0, 1.0, g.rng.uniform(0.1, 8)])
    real = np.exp(beta * shifted) / np.exp(beta * shifted).sum(-1, keepdims=True)
    options = table("SoftmaxOptions", beta=beta)
    if g.chance(0.25):
        wide = g.graph.tensor(x.shape, "int16", quant(2.0**-16, -32768))
        g.op("SOFTMAX", [x], [wide], options)
        g.graph.output(wide)
        return x
    return g.emit("SOFTMAX", [x], real, options, (1 / 256, -128))


def broadcasts(a, b):
    pairs = list(zip(a[::-1], b[::-1], strict=False))
    return all(m == n or 1 in (m, n) for m, n in pairs) and (
        np.prod(np.broadcast_shapes(a, b)) <= 2 * max(np.prod(a), np.prod(b))
    )


def _partner(g, x, quantization=None):
    """Something that broadcasts with `x`."""
    known = [t for t in g.tensors if broadcasts(t.shape, x.shape) and t is not x]
    if known and g.chance(0.7):
        return g.pick([t for t in known if t.shape == x.shape] or known)
    if g.chance(0.1):
        return x
    ones = g.pick([0, 0.5, 1])
    shape = [1 if g.chance(ones) else n for n in x.shape[g.between(0, x.rank) :]]
    if shape and g.chance(0.25):
        return g.input(shape, quantization)
    return g.constant(shape, quantization)


def binary(g, x, other=None):
    name = g.pick(["ADD", "ADD", "ADD", "SUB", "MUL", "MUL", "MAXIMUM", "MINIMUM"])
    is_extremum = name in ("MAXIMUM", "MINIMUM")
    a, b = x, other or _partner(g, x, (x.scale, x.zero) if is_extremum else None)
    if g.chance(0.4):
        a, b = b, a
    if is_extremum:  # TFLM compares the bytes.
        choose = np.maximum if name == "MAXIMUM" else np.minimum
        steps = choose(a.real / a.scale + a.zero, b.real / b.scale + b.zero)
        return g.move(name, [a, b], (steps - a.zero) * a.scale)
    combine = {"ADD": np.add, "SUB": np.subtract, "MUL": np.multiply}[name]
    real, activation = g.activate(combine(a.real, b.real))
    least = (a.scale * b.scale if name == "MUL" else max(a.scale, b.scale)) / 1024
    options = table(name.title() + "Options", **activation)
    return g.emit(name, [a, b], real, options, g.fit(real, (least, np.inf)))


def prelu(g, x):
    slope = g.constant(g.pick([x.shape[-1:], x.shape[1:] or (1,), (1,)]))
    real = np.where(x.real >= 0, x.real, x.real * slope.real)
    least = x.scale * max(slope.scale, 1) / 1024
    return g.emit("PRELU", [x, slope], real, None, g.fit(real, (least, np.inf)))


def unary(g, x):
    slope = g.pick([0.1, 0.2, 0.25, 0.0, g.rng.uniform(-1, 2)])
    v, same = x.real, (x.scale, x.zero)
    name, real, quantization = g.pick(
        [
            ("LOGISTIC", (1 + np.tanh(v / 2)) / 2, (1 / 256, -128)),
            ("TANH", np.tanh(v), (1 / 128, 0)),
            ("RELU", np.maximum(v, 0), g.pick([same, None])),
            ("RELU6", np.clip(v, 0, 6), same),
            ("LEAKY_RELU", np.where(v > 0, v, v * slope), None),
            ("HARD_SWISH", v * np.clip(v + 3, 0, 6) / 6, None),
            ("QUANTIZE", v, None),
        ]
    )
    options = table("LeakyReluOptions", alpha=slope) if name == "LEAKY_RELU" else None
    quantization = quantization or g.fit(real, (x.scale / 100, x.scale * 200))
    return g.emit(name, [x], real, options, quantization)


def detour(g, x):
    """Through another type, where elements may move, and back."""
    dtype = g.pick(["float32", "uint8", "int16"])
    quantization, real = g.converted(x, dtype), x.real
    wide = g.graph.tensor(x.shape, dtype, quantization)
    g.op("DEQUANTIZE" if dtype == "float32" else "QUANTIZE", [x], [wide])
    if dtype != "uint8" and g.chance(0.6):
        order = g.rng.permutation(x.rank)
        real = real.transpose(order)
        moved = g.graph.tensor(real.shape, dtype, quantization)
        wide = g.graph.op("TRANSPOSE", [wide, g.integers(order)], moved)
    return g.emit("QUANTIZE", [wide], real)
