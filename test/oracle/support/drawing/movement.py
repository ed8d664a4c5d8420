"""Random operators that move elements, and keep their quantization."""

import numpy as np

from ..builder import table
from .graph import MOST_ELEMENTS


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
