"""Seeded layers whose sizes leave every kind of remainder in a tile."""

import numpy as np

from .elementwise import rescale
from .graph import Graph
from .windows import average, convolve, matmul, max_pool

CHANNELS = [1, 3, 8, 17, 32, 43, 80]
KINDS = ["conv2d", "matmul", "conv2d", "depthwise_conv2d", "matmul", "pool"]
WEIGHTS = ["bell", "few", "sparse", "bell", "given"]


def make_weights(g, element, source, *shape):
    """Each source suits another codec, or is packed at run time."""
    if source == "given":
        return g.input(element, *shape)
    if source == "bell":
        return g.weights(element, *shape)
    if source == "few":
        return g.const(element, g.rng.choice(g.random(element, 8), shape))
    return g.const(element, g.random(element, *shape) * (g.rng.random(shape) < 0.05))


def draw_geometry(g, dilates):
    """The input's height and width, and the kernel, pad, stride and dilation."""
    kernel, stride, steps = (g.rng.integers(1, n, 2) for n in (4, 3, 7))
    dilation = g.rng.integers(1, 2 + dilates, 2)
    before = g.rng.integers(0, kernel)
    after = g.rng.integers(0, kernel - before)
    size = (steps - 1) * stride + (kernel - 1) * dilation + 1 - before - after
    return size, kernel, np.c_[before, after].ravel(), stride, dilation


def requantize(g, sums):
    channels = sums.stored.shape[-1] if g.rng.random() < 0.7 else 1
    multipliers = g.random("i32", channels, within=(1 << 30, (1 << 31) - 1))
    # The largest sums saturate, and most do not.
    shift = 24 + int(np.abs(sums.a).max()).bit_length()
    shifts = shift + g.rng.integers(-1, 2, channels)
    mode = g.rng.choice(["SINGLE_ROUND", "DOUBLE_ROUND"])
    return rescale(g, sums, "i8", multipliers, shifts, (0, 5), mode)


def make_layer(g, kind, element, source):
    wide = "i32" if element == "i8" else element
    inner, outer = g.rng.choice(CHANNELS, 2)
    batch = g.rng.integers(1, 3)
    if kind == "matmul":
        inner = 4 * inner + g.rng.integers(4)
        x = g.input(element, batch, g.rng.integers(1, 13), inner)
        return matmul(g, x, make_weights(g, element, source, batch, inner, outer), wide)
    size, kernel, pad, stride, dilation = draw_geometry(g, kind != "pool")
    x = g.input(element, batch, *size, inner)
    if kind == "pool":
        pool = tuple(kernel), tuple(pad), tuple(stride)
        return average(g, x, wide, pool) if source == "bell" else max_pool(g, x, pool)
    shape = (outer, *kernel, inner)
    if kind == "depthwise_conv2d":
        shape = (*kernel, inner, g.rng.choice([1, 1, 3]))
    weights = make_weights(g, element, source, *shape)
    return convolve(g, kind, x, weights, (wide, wide), pad, stride, list(dilation))


def random_layer(seed):
    g = Graph(f"layer{seed}")
    element = "f32" if seed % 7 >= 5 else "i8"
    g.zero_points = g.rng.choice([-128, -9, 0, 127]), 3 if seed % 4 == 0 else 0
    y = make_layer(g, KINDS[seed % len(KINDS)], element, WEIGHTS[seed % len(WEIGHTS)])
    if element == "f32":
        g.ulps = 16
        bounds = {"min_val": "-1.0 : f32", "max_val": "1.0e6 : f32"}
        return g.returns(g.op("clamp", [y], np.maximum(y.a, -1), **bounds))
    return g.returns(requantize(g, y) if y.element == "i32" else y)
