"""Convolutions, pools, products and resizing."""

import itertools

import numpy as np

from .elementwise import NAN_MODES, rescale
from .graph import FLOATS, case, dense

# The types of the input, the weights, the accumulator and the result.
PRODUCTS = [
    ("f32", "f32", "f32", "f32"),
    ("f16", "f16", "f16", "f16"),
    ("f16", "f16", "f32", "f16"),
    ("bf16", "bf16", "f32", "bf16"),
    ("i8", "i8", "i32", "i32"),
    ("i8", "i4", "i32", "i32"),
    ("i16", "i8", "i48", "i48"),
]


def windows(x, kernel, pad, stride, dilation=None, fill=0):
    """Pairs each place in the kernel with all the inputs that it meets."""
    pads = [(0, 0), *zip(pad[::2], pad[1::2], strict=True), (0, 0)]
    x = np.pad(x, pads, constant_values=fill)
    axes = list(zip(x.shape[1:], kernel, stride, dilation or [1, 1], strict=False))
    for place in itertools.product(*map(range, kernel)):
        slices = [
            slice(i * d, size - (k - 1 - i) * d, s)
            for i, (size, k, s, d) in zip(place, axes, strict=True)
        ]
        yield place, x[:, *slices]


def zero_points(g, *values):
    return [
        g.const(value.element, [zp * (value.element == "i8")])
        for value, zp in zip(values, g.zero_points, strict=True)
    ]


def passable(g, x):
    """No caller can take an i48."""
    return rescale(g, x, "i32", [1 << 14], [15], bits=16) if x.element == "i48" else x


def convolve(g, name, x, w, types, pad, stride, dilation, biases=None):
    accumulator, element = types
    g.ulps = 1 if accumulator != element else 8
    zps = zero_points(g, x, w)
    kernel, total = w.a - zps[1].a, 0
    is_depthwise = name == "depthwise_conv2d"
    extent = kernel.shape[:2] if is_depthwise else kernel.shape[1:-1]
    for place, met in windows(x.a - zps[0].a, extent, pad, stride, dilation):
        if is_depthwise:
            total += (met[..., None] * kernel[place]).reshape(*met.shape[:-1], -1)
        else:
            total += met @ kernel[:, *place].T
    bias = g.weights(element, biases or total.shape[-1])
    geometry = {
        "pad": dense(*pad),
        "stride": dense(*stride),
        "dilation": dense(*dilation),
    }
    y = g.op(
        name,
        [x, w, bias, *zps],
        total + bias.a,
        element,
        acc_type=accumulator,
        **geometry,
    )
    return passable(g, y)


@case(PRODUCTS)
def conv2d(g, element, weight, *types):
    x, w = g.input(element, 2, 6, 7, 24), g.weights(weight, 8, 3, 2, 24)
    return convolve(g, "conv2d", x, w, types, (1, 0, 2, 1), (2, 1), (1, 2))


@case(PRODUCTS)
def conv3d(g, element, weight, *types):
    x, w = g.input(element, 1, 3, 4, 5, 16), g.weights(weight, 3, 2, 3, 2, 16)
    return convolve(g, "conv3d", x, w, types, (1, 0, 0, 1, 1, 1), (1, 2, 1), (1, 1, 2))


@case(PRODUCTS)
def depthwise(g, element, weight, *types):
    x, w = g.input(element, 2, 8, 9, 3), g.weights(weight, 7, 5, 3, 2)
    return convolve(g, "depthwise_conv2d", x, w, types, (1, 0, 2, 1), (2, 1), (1, 2))


@case(("conv2d", "depthwise_conv2d"), (PRODUCTS[0], PRODUCTS[4]))
def one_bias_for(g, name, element, weight, *types):
    x, w = g.input(element, 1, 3, 3, 2), g.input(weight, 2, 2, 2, 2)
    return convolve(g, name, x, w, types, (0, 0, 0, 0), (1, 1), (1, 1), biases=1)


@case(("f32", "i8"), (0, 1))
def pad_before_conv2d(g, element, fill):
    """Only padding with the zero point may be folded into the convolution."""
    x, w = g.input(element, 1, 3, 3, 2), g.weights(element, 2, 2, 2, 2)
    padded = np.pad(x.a, [(0, 0), (1, 1), (0, 1), (0, 0)], constant_values=fill)
    x = g.op(
        "pad", [x, g.shape(0, 0, 1, 1, 0, 1, 0, 0), g.const(element, [fill])], padded
    )
    types = ["i32" if element == "i8" else "f32"] * 2
    return convolve(g, "conv2d", x, w, types, (0, 0, 0, 0), (1, 1), (1, 1))


@case(PRODUCTS, ("plain", "strided"))
def transpose_conv2d(g, element, weight, accumulator, result, form):
    g.ulps = 2 if accumulator != result else 8
    if form == "strided" and element != weight:
        g.refusal = "element type"
    (sy, sx), pad = (
        ((1, 1), (0, 1, -1, 0)) if form == "plain" else ((2, 3), (-1, 0, 1, -1))
    )
    x, w = g.input(element, 1, 3, 4, 5), g.weights(weight, 2, 3, 4, 5)
    bias, zps = g.weights(result, 2), zero_points(g, x, w)
    full = np.zeros((1, 2 * sy + 3, 3 * sx + 4, 2), x.a.dtype)
    for i, j in np.ndindex(3, 4):
        product = (x.a - zps[0].a) @ (w.a - zps[1].a)[:, i, j].T
        full[:, i : i + 2 * sy + 1 : sy, j : j + 3 * sx + 1 : sx] += product
    full = np.pad(full, [(0, 0), (1, 1), (1, 1), (0, 0)])
    full = full[
        :,
        1 - pad[0] : full.shape[1] - 1 + pad[1],
        1 - pad[2] : full.shape[2] - 1 + pad[3],
    ]
    geometry = {"out_pad": dense(*pad), "stride": dense(sy, sx)}
    y = g.op(
        "transpose_conv2d",
        [x, w, bias, *zps],
        full + bias.a,
        result,
        acc_type=accumulator,
        **geometry,
    )
    return passable(g, y)


def matmul(g, x, w, element=None):
    zps = zero_points(g, x, w)
    return g.op("matmul", [x, w, *zps], (x.a - zps[0].a) @ (w.a - zps[1].a), element)


@case(
    [
        ("f32", "f32"),
        ("f16", "f16"),
        ("f16", "f32"),
        ("bf16", "f32"),
        ("bf16", "bf16"),
        ("i8", "i32"),
        ("i16", "i48"),
    ]
)
def product(g, element, result):
    g.ulps = 1 if result == "bf16" else 8
    x, w = g.input(element, 2, 3, 200), g.weights(element, 2, 200, 5)
    return passable(g, matmul(g, x, w, result))


@case()
def product_with_given_zero_point(g):
    g.refusal = "zero points of 'tosa.matmul' must be constants"
    x, zp = g.input("i8", 1, 2, 2), g.given("i8", [0])
    return g.op("matmul", [x, x, zp, zp], x.a @ x.a, "i32")


POOLS = [
    ((3, 2), (1, 1, 1, 0), (2, 1)),
    ((5, 6), (0, 0, 0, 0), (1, 1)),
    ((3, 3), (2, 2, 2, 1), (3, 2)),
    ((1, 1), (0,) * 4, (1, 1)),
]


def pool_geometry(kernel, pad, stride):
    return {"kernel": dense(*kernel), "pad": dense(*pad), "stride": dense(*stride)}


def average(g, x, accumulator, pool):
    zps = zero_points(g, x, x)
    total = sum(met for _, met in windows(x.a - zps[0].a, *pool))
    count = sum(met for _, met in windows(np.ones_like(x.a), *pool))
    if x.element in FLOATS:
        g.ulps, mean = 4, total / count
    else:
        k = np.ceil(np.log2(count)).astype(np.int64)
        multiplier = (((1 << 30) + 1) << k) // count
        mean = ((total * multiplier + (1 << (29 + k))) >> (30 + k)) + zps[1].a
        mean = np.clip(mean, np.iinfo(x.stored.dtype).min, np.iinfo(x.stored.dtype).max)
    return g.op(
        "avg_pool2d", [x, *zps], mean, acc_type=accumulator, **pool_geometry(*pool)
    )


@case(
    [
        ("f32", "f32"),
        ("f16", "f16"),
        ("f16", "f32"),
        ("bf16", "f32"),
        ("i8", "i32"),
        ("i16", "i32"),
    ],
    range(len(POOLS)),
)
def avg_pool2d(g, element, accumulator, pool):
    return average(g, g.input(element, 2, 5, 6, 3), accumulator, POOLS[pool])


@case()
def avg_pool2d_of_one_pixel(g):
    x = g.input("i8", 1, 1, 1, 9)
    return average(g, x, "i32", POOLS[3]), average(
        g, x, "i32", ((3, 3), (1,) * 4, (1, 1))
    )


@case()
def pad_before_avg_pool2d(g):
    """Unlike the pool's own padding, these zeros count."""
    x = g.input("f32", 1, 3, 3, 2)
    padded = np.pad(x.a, [(0, 0), (1, 1), (0, 1), (0, 0)])
    x = g.op("pad", [x, g.shape(0, 0, 1, 1, 0, 1, 0, 0), g.const("f32", [0])], padded)
    return average(g, x, "f32", ((2, 2), (0,) * 4, (1, 1)))


def max_pool(g, x, pool, mode="PROPAGATE"):
    met = [met for _, met in windows(x.a.astype(float), *pool, fill=-np.inf)]
    return g.op(
        "max_pool2d", [x], np.max(met, 0), nan_mode=mode, **pool_geometry(*pool)
    )


@case((*FLOATS, "i8", "i16", "ui8"))
def max_pool2d(g, element):
    x = g.input(element, 2, 5, 6, 3)
    return [max_pool(g, x, pool) for pool in POOLS]


@case(NAN_MODES, ("nan", "inf"), range(2))
def max_pool2d_of_special_values(g, mode, special, padding):
    if mode == "IGNORE":
        g.refusal = "nan_mode = IGNORE"
    values = g.random("f32", 1, 4, 4, 2)
    values[0, :2, :3] = -float(special)
    return max_pool(g, g.given("f32", values), ((2, 2), (padding,) * 4, (2, 2)), mode)


# The input's size, and for each axis the scale's two parts, offset and border.
RESIZES = {
    "double": ((3, 4), (2, 1, 0, 1), (2, 1, 0, 1)),
    "half_pixel": ((3, 4), (4, 2, -1, 1), (6, 2, -2, 2)),
    "corners": ((3, 4), (6, 2, 0, 0), (7, 3, 0, 0)),
    "shrink": ((7, 6), (2, 3, 0, 0), (2, 4, 1, -1)),
    "pixel": ((1, 1), (2, 1, 0, 2), (3, 1, 0, 1)),
    "row": ((1, 4), (4, 2, -1, 1), (2, 1, 0, 0)),
    "same": ((3, 4), (2, 2, 0, 0), (3, 3, 0, 0)),
}


@case(
    [("f32", "f32"), ("f16", "f16"), ("bf16", "bf16"), ("i8", "i32"), ("i16", "i48")],
    ("BILINEAR", "NEAREST_NEIGHBOR"),
    RESIZES,
)
def resize(g, element, wide, mode, form):
    size, *axes = RESIZES[form]
    x = g.input(element, 2, *size, 2)
    y = x.a
    for axis, (n, d, offset, border) in enumerate(axes, 1):
        last = size[axis - 1] - 1
        index, part = np.divmod(np.arange(offset, last * n + border + 1, d), n)
        low, high = (y.take(np.clip(index + i, 0, last), axis) for i in (0, 1))
        part = part.reshape(-1, *[1] * (3 - axis))
        if mode == "NEAREST_NEIGHBOR":
            y = np.where(2 * part >= n, high, low)
        else:
            y = low * (n - part) + high * part
            y, g.ulps = (y / n, 4) if element in FLOATS else (y, 0)
    (*sy, oy, by), (*sx, ox, bx) = axes
    operands = [x, g.shape(*sy, *sx), g.shape(oy, ox), g.shape(by, bx)]
    return passable(
        g,
        g.op("resize", operands, y, wide if mode == "BILINEAR" else element, mode=mode),
    )


@case(("false", "true"))
def fft2d(g, inverse):
    g.ulps = 32
    parts = [g.input("f32", 2, 4, 8) for _ in range(2)]
    z = parts[0].a + 1j * parts[1].a
    z = np.fft.ifft2(z, norm="forward") if inverse == "true" else np.fft.fft2(z)
    results = [g.value("f32", z.real), g.value("f32", z.imag)]
    return g.emit("fft2d", parts, results, inverse=inverse)


@case()
def rfft2d(g):
    g.ulps = 32
    x = g.input("f32", 2, 4, 8)
    z = np.fft.rfft2(x.a)
    return g.emit("rfft2d", [x], [g.value("f32", z.real), g.value("f32", z.imag)])
