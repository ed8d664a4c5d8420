"""Random operators with weights or a window."""

from dataclasses import dataclass

import numpy as np

from ..builder import quant, table
from .graph import MOST_ELEMENTS

MOST_PRODUCTS = 1_500_000
SAME, VALID = 0, 1


@dataclass
class Weights:
    index: int
    values: np.ndarray
    scales: np.ndarray


def _weight_values(g, shape):
    """Rows of weights, from incompressible to a bit or two each."""
    kind = g.pick(["uniform", "bell", "bell", "peak", "outliers", "levels", "sparse"])
    if kind == "uniform":
        values = g.rng.integers(-128, 128, shape)
    elif kind == "levels":
        values = g.rng.choice(g.rng.integers(-127, 128, g.between(2, 16)), shape)
    elif kind == "peak":
        values = g.rng.laplace(0, g.pick([0.7, 2, 6]), shape)
    else:
        values = g.rng.normal(g.pick([0, 0, 0, 5]), g.pick([1, 2, 4, 10, 30]), shape)
    if kind == "outliers":
        rare = g.rng.random(shape) < 0.01
        values[rare] = g.rng.integers(-128, 128, rare.sum())
    if kind == "sparse":
        values[g.rng.random(shape) < 0.8] = 0
    if g.chance(0.3):
        values[g.rng.random(shape[0]) < g.pick([0.1, 0.3, 0.7])] = 0
    if g.chance(0.2) and shape[-1] > 1:
        values[..., g.rng.random(shape[-1]) < 0.3] = 0
    return np.int8(np.clip(np.rint(values), -128, 127))


def _weights(g, x, shape, is_depthwise=False):
    """`shape` has the output channels first, even for a depthwise layer."""
    key = (shape, is_depthwise)
    shared = [weights for known, weights in g.weights if known == key]
    if shared and g.chance(0.6):
        return g.pick(shared)
    values = _weight_values(g, shape)
    spread = np.sqrt(np.mean(x.real**2) * np.sum(values**2.0) / shape[0]) or 1
    scales = np.array([g.rng.uniform(0.5, 3) / spread])
    if g.chance(0.7):
        scales = scales * g.rng.uniform(0.4, 1.5, shape[0])
        if g.chance(0.25):
            odd = g.rng.random(shape[0]) < 0.3
            scales[odd] *= 2 ** g.rng.uniform(-32, 1, odd.sum())
    if g.chance(0.15):
        scales = 2 ** np.rint(np.log2(scales))
    stored = values.transpose(3, 1, 2, 0) if is_depthwise else values
    index = g.graph.constant(stored, quant(scales, 0, 3 * is_depthwise))
    g.weights.append((key, Weights(index, values, np.float32(scales))))
    return g.weights[-1][1]


def _finish_weighted(g, name, x, weights, sums, kind, **options):
    """Adds a bias and an activation to `sums`, which are of real times integer."""
    inputs, channels = [x, weights.index], sums.shape[-1]
    if g.chance(0.85):
        spread = sums.std() / x.scale + 10
        bias = g.rng.normal(0, spread / 2, channels)
        bias -= sums.reshape(-1, channels).mean(0) / x.scale * g.rng.random()
        sums = sums + bias * x.scale
        if g.chance(0.15):  # These channels are clamped whole.
            bias[g.rng.random(channels) < 0.25] = g.pick([-1, -1, 1]) * 300 * spread
        bias = np.int32(np.clip(bias, -(2**26), 2**26))
        inputs.append(g.graph.constant(bias, quant(weights.scales * x.scale)))
    elif name == "FULLY_CONNECTED":
        inputs.append(-1)
    real, activation = g.activate(sums * weights.scales)
    # A smaller scale could overflow TFLM's left shift.
    least = x.scale * weights.scales.max() / 8
    options = table(kind, **options, **activation)
    return g.emit(name, inputs, real, options, g.fit(real, (least, np.inf)))


class Window:
    """A random window over an image."""

    def __init__(self, g, x, dilates):
        self.padding = g.pick([SAME, SAME, VALID])
        square = g.pick([(1, 1, 1), (3, 1, 1), (3, 1, 1), (3, 2, 1), (2, 2, 1)])
        is_odd, is_whole = g.chance(0.4), g.chance(0.05)
        self.axes = []
        for side in x.shape[1:3]:
            size, stride, dilation = square
            if is_odd:
                size, stride = g.pick([1, 2, 3, 3, 4, 5, 7]), g.pick([1, 1, 1, 2, 2, 3])
                dilation = g.pick([1, 1, 1, 2, 3]) if dilates else 1
            if is_whole:
                size, dilation, self.padding = side, 1, VALID
            if self.padding == VALID or (side == 1 and g.chance(0.8)):
                size = min(size, (side - 1) // dilation + 1)
            self.axes.append((size, stride, dilation))
        self.size = tuple(axis[0] for axis in self.axes)
        (_, down, tall), (_, across, wide) = self.axes
        self.options = {"padding": self.padding, "strideH": down, "strideW": across}
        if dilates:
            self.options |= {"dilationHFactor": tall, "dilationWFactor": wide}

    def taps(self, real, outside):
        """Batch x height x width x rows x columns of the window x channels."""
        places, margins = [], []
        for side, (size, stride, step) in zip(real.shape[1:3], self.axes, strict=True):
            span = (size - 1) * step + 1
            starts = np.arange(0, side - (span - 1) * (self.padding == VALID), stride)
            excess = max(starts[-1] + span - side, 0)
            margins.append((excess // 2, excess - excess // 2))
            places.append(starts[:, None] + np.arange(size) * step)
        padded = np.pad(real, [(0, 0), *margins, (0, 0)], constant_values=outside)
        return padded[:, places[0][:, None, :, None], places[1][None, :, None, :]]


def convolution(g, x, is_depthwise=False):
    if x.rank != 4:
        return None
    window, depth = Window(g, x, dilates=True), x.shape[3]
    if is_depthwise:
        groups, each = depth, g.pick([1, 1, 1, 1, 2, 3, 8 if depth < 3 else 1])
    elif g.chance(0.15):
        groups = g.pick([n for n in range(1, depth + 1) if depth % n == 0])
        each = g.between(1, 5)
    else:
        groups, each = 1, depth if g.chance(0.25) else g.pick(g.channels)
    taps = window.taps(x.real, 0)
    pixels = taps.shape[:3]
    if (
        taps.size * each > MOST_PRODUCTS
        or np.prod(pixels) * groups * each > MOST_ELEMENTS
    ):
        return None
    shape = (groups * each, *window.size, depth // groups)
    weights = _weights(g, x, shape, is_depthwise)
    sums = np.einsum(
        "nyxijgc,goijc->nyxgo",
        taps.reshape(*taps.shape[:5], groups, -1),
        weights.values.reshape(groups, each, *shape[1:]).astype(float),
    ).reshape(*pixels, -1)
    name, kind, options = "CONV_2D", "Conv2DOptions", window.options
    if is_depthwise:
        name, kind = "DEPTHWISE_CONV_2D", "DepthwiseConv2DOptions"
        options["depthMultiplier"] = each
    return _finish_weighted(g, name, x, weights, sums, kind, **options)


def depthwise(g, x):
    return convolution(g, x, is_depthwise=True)


def dense(g, x):
    start = g.pick([0, min(1, x.rank - 1), x.rank - 1])
    depth, channels = int(np.prod(x.shape[start:])), g.pick(g.channels)
    rows = x.real.size // depth
    if max(rows, depth / 2) * channels > MOST_ELEMENTS:
        return None
    keeps = start == x.rank - 1 and g.chance(0.5)
    weights = _weights(g, x, (channels, depth))
    sums = (x.real if keeps else x.real.reshape(rows, depth)) @ weights.values.T
    kind = "FullyConnectedOptions"
    return _finish_weighted(
        g, "FULLY_CONNECTED", x, weights, sums, kind, keepNumDims=keeps
    )


def pool(g, x):
    if x.rank != 4:
        return None
    window = Window(g, x, dilates=False)
    name, reduce = g.pick([("MAX_POOL_2D", np.nanmax), ("AVERAGE_POOL_2D", np.nanmean)])
    real, activation = g.activate(reduce(window.taps(x.real, np.nan), (3, 4)))
    size = {"filterHeight": window.size[0], "filterWidth": window.size[1]}
    options = table("Pool2DOptions", **window.options, **size, **activation)
    return g.move(name, [x], real, options)
