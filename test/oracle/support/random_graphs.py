"""Seeded int8 graphs over every operator that `crimp generate` takes.

Each tensor carries one sample of its real values. The sample gives the shapes,
and scales under which most results stay clear of saturation.
"""

from dataclasses import dataclass

import numpy as np

from .builder import Model, pack, quant, table, unpack

MOST_ELEMENTS = 40_000
MOST_PRODUCTS = 1_500_000
# Within these, TFLM accepts every operator.
SCALES = (1e-6, 7.0)
# TFLM's softmax shifts by more than 31 if its exponentials sum to 512.
SOFTMAX_DEPTH = 500
ACTIVATIONS = [(-np.inf, np.inf), (0, np.inf), (-1, 1), (0, 6)]
SAME, VALID = 0, 1


@dataclass(eq=False)
class Tensor:
    index: int
    real: np.ndarray
    scale: float
    zero: int
    is_read: bool = False

    @property
    def shape(self):
        return self.real.shape

    @property
    def rank(self):
        return self.real.ndim


@dataclass
class Weights:
    index: int
    values: np.ndarray
    scales: np.ndarray


class RandomGraph:
    """The graph so far, and the choices that its operators share."""

    def __init__(self, seed):
        self.model = Model(seed)
        self.graph, self.rng = self.model.main, self.model.rng
        self.tensors = []
        self.weights = []
        self.channels = [1, 2, 3, 4, 5, 7, 8, 9, 12, 13, 16, 17, 24]

    def chance(self, probability):
        return bool(self.rng.random() < probability)

    def pick(self, choices):
        return choices[self.rng.integers(len(choices))]

    def between(self, low, high):
        return int(self.rng.integers(low, high, endpoint=True))

    def axis(self, rank):
        """An axis, and the same as a model might write it."""
        axis = self.between(0, rank - 1)
        return axis, axis - rank * self.chance(0.3)

    def fit(self, real, scales=SCALES):
        """A scale and zero point that suit `real`, or at times extreme ones."""
        low, high = min(real.min(), 0), max(real.max(), 0)
        scale = (high - low or 1) / 255 * self.rng.uniform(0.8, 1.3)
        if self.chance(0.06):
            scale *= 2 ** self.rng.uniform(-6, 8)
        if self.chance(0.15):
            scale = 2 ** np.ceil(np.log2(scale))  # Makes ties common.
        scale = np.clip(np.clip(scale, *scales), *SCALES)
        zero = int(np.clip(np.rint(-128 - low / scale), -128, 127))
        if self.chance(0.06):
            zero = self.pick([-128, 127, 0, self.between(-128, 127)])
        return float(np.float32(scale)), zero

    def tensor(self, real, scale, zero):
        real = np.asarray(real, float)
        steps = np.clip(np.rint(real / scale), -128 - zero, 127 - zero)
        index = self.graph.tensor(real.shape, "int8", quant(scale, zero))
        self.tensors.append(Tensor(index, np.asarray(steps * scale), scale, zero))
        return self.tensors[-1]

    def noise(self, shape, quantization=None):
        scale, zero = quantization or self.fit(
            np.array([-self.rng.random(), 1]) * 10 ** self.rng.uniform(-1.5, 1.3)
        )
        values = self.rng.integers(-128, 128, shape)
        return self.tensor((values - zero) * scale, scale, zero)

    def input(self, shape, quantization=None):
        x = self.noise(shape, quantization)
        source = x.index
        if self.chance(0.2):
            dtype = self.pick(["float32", "uint8", "int16"])
            source = self.graph.tensor(shape, dtype, self.converted(x, dtype))
            self.graph.op("QUANTIZE", [source], x.index)
        self.graph.record.inputs.append(source)
        return x

    def converted(self, x, dtype):
        """The quantization of `x` in another type."""
        factor = 1 if self.chance(0.5) else self.rng.uniform(0.7, 1.5)
        if dtype == "float32":
            return None
        if dtype == "uint8":
            return quant(x.scale * factor, x.zero + 128)
        return quant(x.scale * factor / 256, self.pick([0, x.zero * 256]))

    def constant(self, shape, quantization=None):
        x = self.noise(shape, quantization)
        values = np.int8(np.rint(x.real / x.scale) + x.zero)
        self.graph[x.index].buffer = self.model.buffer(values.tobytes())
        return self.tensors.pop()

    def integers(self, values, dtype="int32"):
        return self.graph.constant(np.array(values, dtype))

    def op(self, name, inputs, outputs, options=None):
        for x in inputs:
            if isinstance(x, Tensor):
                x.is_read = True
        inputs, outputs = (
            [x.index if isinstance(x, Tensor) else x for x in tensors]
            for tensors in (inputs, outputs)
        )
        self.graph.op(name, inputs, outputs, options)

    def emit(self, name, inputs, real, options=None, quantization=None):
        """Adds an operator whose result is about `real`."""
        result = self.tensor(real, *(quantization or self.fit(np.asarray(real))))
        self.op(name, inputs, [result], options)
        return result

    def move(self, name, inputs, real, options=None):
        """The same, for one that keeps the quantization of its first input."""
        return self.emit(name, inputs, real, options, (inputs[0].scale, inputs[0].zero))

    def activate(self, real):
        code = self.pick([0, 0, 0, 1, 1, 1, 2, 3])
        return np.clip(real, *ACTIVATIONS[code]), {"fusedActivationFunction": code}

    def output(self, x):
        result = x.index
        if self.chance(0.2):
            dtype = self.pick(["float32", "uint8", "int16", "int32"])
            result = self.graph.tensor(x.shape, dtype, self.converted(x, dtype))
            self.op("DEQUANTIZE" if dtype == "float32" else "QUANTIZE", [x], [result])
            if dtype in ("uint8", "int16") and self.chance(0.3):
                real = self.graph.tensor(x.shape)
                result = self.graph.op("DEQUANTIZE", [result], real)
        self.graph.output(result)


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


# Each of these adds an operator that reads `x`. It returns None, and adds
# nothing, if `x` does not suit it.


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


def resize(g, x):
    if x.rank != 4 or x.real.size * 6 > MOST_ELEMENTS:
        return None
    # Beyond 45 times, TFLM's bilinear step can drift out of a side of 1.
    size = [g.pick([2 * n, g.between(1, 2 * n + 3)]) for n in x.shape[1:3]]
    if any(new * new > 1000 * old for new, old in zip(size, x.shape[1:], strict=False)):
        return None
    real = x.real
    for axis, new in enumerate(size, 1):
        real = real.take(np.arange(new) * x.shape[axis] // new, axis)
    corners, centres = g.chance(0.4), g.chance(0.5)
    name, kind = "RESIZE_NEAREST_NEIGHBOR", "ResizeNearestNeighborOptions"
    if g.chance(0.5):
        name, kind = "RESIZE_BILINEAR", "ResizeBilinearOptions"
        centres = centres and not corners
    options = table(kind, alignCorners=corners, halfPixelCenters=centres)
    return g.move(name, [x, g.integers(size)], real, options)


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


def _broadcasts(a, b):
    pairs = list(zip(a[::-1], b[::-1], strict=False))
    return all(m == n or 1 in (m, n) for m, n in pairs) and (
        np.prod(np.broadcast_shapes(a, b)) <= 2 * max(np.prod(a), np.prod(b))
    )


def _partner(g, x, quantization=None):
    """Something that broadcasts with `x`."""
    known = [t for t in g.tensors if _broadcasts(t.shape, x.shape) and t is not x]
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


def pad(g, x):
    margins = g.rng.integers(0, 3, (x.rank, 2))
    if x.rank == 4 and g.chance(0.75):
        margins[[0, 3]] = 0
    if np.prod(x.shape + margins.sum(1)) > MOST_ELEMENTS:
        return None
    inputs = [x, g.integers(margins)]
    if g.chance(0.7):
        return g.move("PAD", inputs, np.pad(x.real, margins))
    value = g.constant((), (x.scale, x.zero))
    real = np.pad(x.real, margins, constant_values=value.real)
    return g.move("PADV2", [*inputs, value], real)


def join(g, x):
    is_pack = x.rank < 4 and g.chance(0.4)
    axis, written = g.axis(x.rank + is_pack)
    count, same = g.between(1, 3), (x.scale, x.zero)
    if x.real.size * (count + 1) > MOST_ELEMENTS:
        return None

    def rest(shape):
        return shape if is_pack else (shape[:axis], shape[axis + 1 :], len(shape))

    known = [t for t in g.tensors if rest(t.shape) == rest(x.shape)]
    parts = [x]
    for _ in range(count):
        part = g.constant(x.shape, same) if g.chance(0.2) else g.pick(known)
        if (part.scale, part.zero) != same:
            part = g.emit("QUANTIZE", [part], part.real, None, same)
        parts.insert(g.between(0, len(parts)), part)
    reals = [part.real for part in parts]
    if is_pack:
        options = table("PackOptions", valuesCount=len(parts), axis=written)
        return g.move("PACK", parts, np.stack(reals, axis), options)
    options = table("ConcatenationOptions", axis=written)
    return g.move("CONCATENATION", parts, np.concatenate(reals, axis), options)


def split(g, x):
    axis, written = g.axis(x.rank)
    size = x.shape[axis]
    if size <= 4 and x.rank > 1 and g.chance(0.5):
        name, inputs, reals = "UNPACK", [x], list(np.moveaxis(x.real, axis, 0))
        options = table("UnpackOptions", num=size, axis=written)
    elif size > 1 and g.chance(0.5):
        reals = np.split(x.real, sorted(set(g.rng.integers(1, size, 2))), axis)
        sizes = g.integers([real.shape[axis] for real in reals])
        name, inputs = "SPLIT_V", [x, sizes, g.integers(written)]
        options = table("SplitVOptions", numSplits=len(reals))
    else:
        count = max(n for n in range(1, 5) if size % n == 0)
        name, inputs = "SPLIT", [g.integers(written), x]
        reals = np.split(x.real, count, axis)
        options = table("SplitOptions", numSplits=count)
    parts = [g.tensor(real, x.scale, x.zero) for real in reals]
    g.op(name, inputs, parts, options)
    return g.pick(parts)


def plain_slice(g, x):
    begins = [g.between(0, n // 2) * g.chance(0.5) for n in x.shape]
    rests = np.subtract(x.shape, begins)
    sizes = [g.pick([-1, n, g.between((n + 1) // 2, n)]) for n in rests]
    real = x.real[
        tuple(
            slice(begin, None if size < 0 else begin + size)
            for begin, size in zip(begins, sizes, strict=True)
        )
    ]
    dtype = g.pick(["int32", "int64"])
    inputs = [x, g.integers(begins, dtype), g.integers(sizes, dtype)]
    return g.move("SLICE", inputs, real)


def strided_slice(g, x):
    masks = {"beginMask": 0, "endMask": 0, "shrinkAxisMask": 0}
    rows, index = [], []
    for axis, size in enumerate(x.shape):
        step = g.pick([1, 1, 1, 2, 3, -1, -2])
        begin, end = (g.between(-size - 1, size + 1) for _ in range(2))
        has_begin, has_end = g.chance(0.4), g.chance(0.4)
        index.append(
            slice(begin if has_begin else None, end if has_end else None, step)
        )
        if g.chance(0.1):
            begin, step, has_begin = g.between(-size, size - 1), 1, True
            index[-1] = begin
            masks["shrinkAxisMask"] |= 1 << axis
        masks["beginMask"] |= (not has_begin) << axis
        masks["endMask"] |= (not has_end) << axis
        rows.append((begin, end, step))
    real = x.real[tuple(index)]
    if real.size == 0 or real.ndim == 0:
        return None
    inputs = [x, *map(g.integers, zip(*rows, strict=True))]
    return g.move("STRIDED_SLICE", inputs, real, table("StridedSliceOptions", **masks))


def transpose(g, x):
    order = g.rng.permutation(x.rank)
    return g.move("TRANSPOSE", [x, g.integers(order)], x.real.transpose(order))


def reshape(g, x):
    if x.rank < 4 and g.chance(0.4):
        axis, written = g.axis(x.rank + 1)
        real = np.expand_dims(x.real, axis)
        return g.move("EXPAND_DIMS", [x, g.integers(written)], real)
    if 1 in x.shape and x.rank > 1 and g.chance(0.3):
        axis = x.shape.index(1)
        options = table("SqueezeOptions", squeezeDims=[axis])
        return g.move("SQUEEZE", [x], x.real.squeeze(axis), options)
    shape, rest = [], x.real.size
    for _ in range(g.pick([0, 1, 1, 2, 3, 3, 3])):
        factors = [n for n in range(1, 33) if rest % n == 0]
        shape.append(1 if not shape and g.chance(0.7) else g.pick(factors))
        rest //= shape[-1]
    return g.move("RESHAPE", [x, g.integers([*shape, -1])], x.real.reshape(*shape, -1))


def residual(g, x):
    """A branch of a few layers that meets `x` again, if their shapes allow."""
    y = x
    for _ in range(g.between(1, 3)):
        y = g.pick([convolution, convolution, depthwise, unary])(g, y) or y
        if y.shape == x.shape and g.chance(0.6):
            break
    return binary(g, x, y) if _broadcasts(x.shape, y.shape) else y


def padded_window(g, x):
    if x.rank != 4:
        return None
    y = pad(g, x)
    return y and (g.pick([convolution, depthwise, pool])(g, y) or y)


LAYERS = [convolution] * 4 + [depthwise] * 3 + [pool, residual, residual]
LAYERS += [padded_window, unary, binary]
OTHERS = [dense, dense, resize, mean, softmax, binary, binary, prelu, unary, unary]
OTHERS += [detour, pad, join, split, plain_slice, strided_slice, transpose, reshape]


def _start(g):
    """The first input's shape, and the operators to draw from."""
    family = g.pick(["image", "image", "tall", "line", "wide", "wide", "dense", "any"])
    batch = g.pick([1, 1, 1, 1, 2, 3])
    if family == "image":
        sides = [g.between(1, 12), g.between(1, 12)]
        return [batch, *sides, g.pick(g.channels)], LAYERS + OTHERS
    if family == "tall":  # Streaming pays.
        sides = [g.between(20, 64), g.between(4, 20)]
        return [g.pick([1, batch]), *sides, g.between(1, 4)], LAYERS * 6 + OTHERS
    if family == "line":
        sides = g.rng.permutation([1, g.between(8, 120)])
        return [batch, *sides, g.pick(g.channels)], LAYERS * 3 + OTHERS
    if family == "any":
        return [g.between(1, 9) for _ in range(g.between(1, 4))], OTHERS
    g.channels = [31, 32, 40, 48, 61, 64, 96, 130]  # The codecs pay.
    if family == "wide":
        sides = [g.between(3, 12), g.between(3, 10)]
        return [1, *sides, g.pick(g.channels[:5])], [*LAYERS, convolution, dense, mean]
    return [batch, g.between(40, 700)], [dense] * 5 + [unary, binary, softmax]


def _add_chain(g):
    """A tall image that swells and shrinks again, which pays to stream."""
    g.channels = [g.pick([6, 8, 11, 16])] * 3 + [5, 12]
    x = g.input([1, g.between(16, 70), g.pick([1, 3, 6, 9]), g.between(1, 3)])
    steps = [convolution]
    steps += [g.pick([*LAYERS, join, prelu, detour]) for _ in range(g.between(1, 5))]
    for step in steps:
        x = step(g, x) or x
    g.channels = [1, 2, 3]
    g.output(g.pick([convolution, convolution, pool])(g, x) or x)


def _add_mesh(g):
    shape, operators = _start(g)
    x, left = g.input(shape), g.between(2, 9)
    while left:
        source = g.pick(g.tensors) if g.chance(0.12) else x
        result = g.pick(operators if source.rank == len(shape) else OTHERS)(g, source)
        if result:
            x, left = result, left - 1
    shows_inner = g.chance(0.3)
    for tensor in g.tensors:
        # An unread tensor that is no output leaves its operator dead.
        wanted = 0.5 * shows_inner if tensor.is_read else 0.9
        if tensor is x or g.chance(wanted):
            g.output(tensor)


def random_graph(seed):
    """The bytes of a model that TFLM runs."""
    g = RandomGraph(seed)
    (_add_chain if g.chance(0.25) else _add_mesh)(g)
    return bytes(g.model)


def damaged_graph(seed):
    """A random graph with a fault at one operator, as a converter might leave."""
    g, root = RandomGraph([seed, 1]), unpack(random_graph(seed))
    graph = root.subgraphs[0]
    op = g.pick(graph.operators)
    tensor = graph.tensors[g.pick([n for n in [*op.inputs, *op.outputs] if n >= 0])]
    number = g.pick([-1, 0, 1, 2, 3, 5, 127])
    shape, data = list(tensor.shape), root.buffers[tensor.buffer].data
    fault = g.pick(["option", "scale", "zero", "data", "type", "operand", "shape"])
    if fault == "option" and op.builtinOptions:
        fields = [k for k, v in vars(op.builtinOptions).items() if np.isscalar(v)]
        for field in g.rng.permutation(fields)[:1]:
            kind = type(getattr(op.builtinOptions, field))
            setattr(op.builtinOptions, field, kind(number))
    elif fault == "scale" and tensor.quantization:
        factor = g.pick([0, -1, np.nan, np.inf, 1e-30, 1e-7, 1e-3, 1e3, 1e7, 1e30])
        tensor.quantization.scale = tensor.quantization.scale * np.float32(factor)
    elif fault == "zero" and tensor.quantization:
        tensor.quantization.zeroPoint = [g.pick([-129, -128, 5, 128, 2**31])]
    elif fault == "data" and data is not None and data.size % 4 == 0:
        words = data.copy().view(np.int32)
        words[g.between(0, words.size - 1)] = g.pick([number, 2**31 - 1, -(2**31)])
        root.buffers[tensor.buffer].data = words.view(np.uint8)
    elif fault == "type":
        tensor.type = g.between(0, 17)
    elif fault == "operand":
        inputs, place = list(op.inputs), g.between(0, len(op.inputs))
        inputs[place : place + 1] = g.pick([[], [-1], [g.between(0, op.outputs[0])]])
        op.inputs = inputs
    else:
        place = g.between(0, len(shape))
        shape[place : place + g.between(0, 1)] = g.pick([[], [number], [1]])
        tensor.shape = shape
    return pack(root)
