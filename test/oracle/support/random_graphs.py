"""Seeded int8 graphs over every operator that `crimp generate` takes."""

import numpy as np

from .builder import pack, unpack
from .drawing.arithmetic import binary, broadcasts, detour, mean, prelu, softmax, unary
from .drawing.graph import RandomGraph
from .drawing.layers import convolution, dense, depthwise, pool
from .drawing.movement import (
    join,
    pad,
    plain_slice,
    reshape,
    resize,
    split,
    strided_slice,
    transpose,
)


def residual(g, x):
    """A branch of a few layers that meets `x` again, if their shapes allow."""
    y = x
    for _ in range(g.between(1, 3)):
        y = g.pick([convolution, convolution, depthwise, unary])(g, y) or y
        if y.shape == x.shape and g.chance(0.6):
            break
    return binary(g, x, y) if broadcasts(x.shape, y.shape) else y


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
