"""Weighted layers whose outputs stay clear of saturation."""

from dataclasses import dataclass

import numpy as np

from .builder import quant, table

LEVELS = 15
WEIGHT_SPREAD = 20


@dataclass(frozen=True)
class Numerics:
    activation: str
    weight: str
    bias: str
    per_channel: bool = False

    def activation_quant(self):
        if self.activation == "int16":
            return quant(2.0**-14)
        return quant(2.0**-6, -3) if self.activation == "int8" else None


INT8 = Numerics("int8", "int8", "int32")
INT8_CHANNELS = Numerics("int8", "int8", "int32", per_channel=True)
INT16X8 = Numerics("int16", "int8", "int64", per_channel=True)
FLOAT = Numerics("float32", "float32", "float32")
NUMERICS = {
    "int8": INT8,
    "int8_channels": INT8_CHANNELS,
    "16x8": INT16X8,
    "float": FLOAT,
}


def clustered(rng, shape, dtype, step=None):
    """Bell-shaped values on 15 levels: both a 4-bit LUT and Huffman gain on them."""
    if step is None:
        step = 0.125 if np.dtype(dtype).kind == "f" else 10
    levels = np.clip(np.rint(rng.normal(0, 2, shape)), -(LEVELS // 2), LEVELS // 2)
    return (levels * step + 0.0).astype(dtype)


def activation(g, shape, numerics, name=None):
    return g.tensor(shape, numerics.activation, numerics.activation_quant(), name)


def network_input(g, shape, numerics):
    return g.input(shape, numerics.activation, numerics.activation_quant(), "input")


def parameters(g, shape, numerics, axis=0, bias=True):
    """The weights and the bias of a layer whose output channels lie on `axis`."""
    channels = shape[axis]
    fan_in = np.prod(shape) / channels
    weight_quant = bias_quant = None
    if numerics is not FLOAT:
        spread = g.rng.uniform(0.6, 1, channels if numerics.per_channel else 1)
        scale = np.float32(spread / (WEIGHT_SPREAD * np.sqrt(fan_in)))
        weight_quant = quant(scale, axis=axis if numerics.per_channel else 0)
        bias_quant = quant(scale * numerics.activation_quant().scale)
    number = len(g.record.operators)
    values = clustered(g.rng, shape, numerics.weight)
    weights = g.constant(values, weight_quant, f"{g.record.name}/weights{number}")
    if not bias:
        return weights, -1
    step = None if numerics is FLOAT else int(0.1 / bias_quant.scale[0])
    values = clustered(g.rng, [channels], numerics.bias, step)
    return weights, g.constant(values, bias_quant, f"{g.record.name}/bias{number}")


def apply_dense(g, x, weights, bias, numerics, **options):
    units, depth = g[weights].shape
    shape = [np.prod(g[x].shape) // depth, units]
    if options.get("keepNumDims"):
        shape = [*g[x].shape[:-1], units]
    return g.op(
        "FULLY_CONNECTED",
        [x, weights, bias],
        activation(g, shape, numerics),
        table("FullyConnectedOptions", **options),
    )


def dense(g, x, units, numerics, bias=True, **options):
    weights, bias = parameters(g, [units, g[x].shape[-1]], numerics, bias=bias)
    return apply_dense(g, x, weights, bias, numerics, **options)


def conv(g, x, channels, numerics, bias=True, groups=1, **options):
    shape = [channels, 3, 3, g[x].shape[-1] // groups]
    weights, bias = parameters(g, shape, numerics, bias=bias)
    return g.op(
        "CONV_2D",
        [x, weights] if bias < 0 else [x, weights, bias],
        activation(g, [*g[x].shape[:3], channels], numerics),
        table("Conv2DOptions", strideW=1, strideH=1, **options),
    )


def depthwise(g, x, numerics):
    return g.op(
        "DEPTHWISE_CONV_2D",
        [x, *parameters(g, [1, 3, 3, g[x].shape[-1]], numerics, axis=3)],
        activation(g, g[x].shape, numerics),
        table("DepthwiseConv2DOptions", strideW=1, strideH=1, depthMultiplier=1),
    )


def flatten(g, x, numerics):
    shape = [1, int(np.prod(g[x].shape))]
    operand = g.constant(np.int32(shape), name="flat_shape")
    return g.op("RESHAPE", [x, operand], activation(g, shape, numerics))


def add(g, a, b):
    result = g.tensor(g[a].shape)
    return g.op("ADD", [a, b], result, table("AddOptions"))


def operands(g, operator=-1):
    """The inputs of one of the graph's operators."""
    return g.record.operators[operator].inputs


def handle(g, name):
    """The resource variable called `name`."""
    options = table("VarHandleOptions", container="", sharedName=name)
    return g.op("VAR_HANDLE", [], g.tensor([], "resource"), options)


def lstm_operands(x, weights, biases, states):
    """Leaves out the peepholes, the projection and the normalization."""
    return [x, *weights, *[-1] * 3, *biases, -1, -1, *states, *[-1] * 4]
