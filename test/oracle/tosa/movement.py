"""Reductions, and operators that only move elements."""

import numpy as np

from .elementwise import NAN_MODES, operand
from .graph import ALL_TYPES, FLOATS, INTEGERS, case

SOURCES = ("input", "const")


def reduce(g, name, x, function, axis, **attributes):
    expected = function.reduce(x.a, axis, keepdims=True)
    return g.op(f"reduce_{name}", [x], expected, axis=f"{axis} : i32", **attributes)


@case((*FLOATS, *INTEGERS), SOURCES)
def extremes(g, element, source):
    x = operand(g, source, element, 3, 5, 1)
    for axis in range(3):
        yield reduce(g, "max", x, np.maximum, axis)
        yield reduce(g, "min", x, np.minimum, axis)
        yield g.op("argmax", [x], x.a.argmax(axis), "i32", axis=f"{axis} : i32")


@case(FLOATS, NAN_MODES, ("max", "min", "argmax"), ("nan", "inf"))
def extremes_of_special_values(g, element, mode, name, special):
    s = float(special)
    x = g.given(element, [[1, s, 2], [s, s, s], [-s, -s, -s], [s, 3, s], [-s, -s, 0]])
    ignores = mode == "IGNORE"
    if name == "argmax":
        index = (np.nan_to_num(x.a, nan=-np.inf) if ignores else x.a).argmax(1)
        return g.op(name, [x], index, "i32", axis="1 : i32", nan_mode=mode)
    function = getattr(np, f"f{name}" if ignores else f"{name}imum")
    return reduce(g, name, x, function, 1, nan_mode=mode)


@case((*FLOATS, "i32"))
def total(g, element):
    # Only bf16 is summed in a wider type.
    g.ulps = 1 if element == "bf16" else 16
    return reduce(g, "sum", g.input(element, 2, 1000, within=(1, 9)), np.add, 1)


@case(FLOATS)
def reduce_product(g, element):
    g.ulps = 4
    return reduce(g, "product", g.input(element, 5, 3), np.multiply, 0)


@case()
def all_and_any(g):
    x = g.input("i1", 20, 2)
    return reduce(g, "all", x, np.logical_and, 1), reduce(g, "any", x, np.logical_or, 1)


def crop(g, x, start, size):
    kept = tuple(slice(a, a + n) for a, n in zip(start, size, strict=True))
    return g.op("slice", [x, g.shape(*start), g.shape(*size)], x.a[kept])


def transpose(g, x, *order):
    perms = f"array<i32: {', '.join(map(str, order))}>"
    return g.op("transpose", [x], x.a.transpose(order), perms=perms)


@case(ALL_TYPES, SOURCES)
def concat_and_pad(g, element, source):
    x = operand(g, source, element, 4, 5, 6)
    y, fill = g.input(element, 4, 2, 6), g.const(element, [1])
    joined = g.op("concat", [x, y, x], np.hstack([x.a, y.a, x.a]), axis="1 : i32")
    padded = np.pad(x.a, [(0, 1), (2, 0), (1, 1)], constant_values=1)
    padded = g.op("pad", [x, g.shape(0, 1, 2, 0, 1, 1), fill], padded)
    return joined, padded, *(crop(g, joined, (0, n, 1), (4, 2, 3)) for n in (4, 5))


@case((*ALL_TYPES, "ui8"), SOURCES)
def layout(g, element, source):
    x = operand(g, source, element, 4, 5, 6)
    part = x if element == "ui8" else crop(g, x, (1, 2, 3), (2, 3, 2))
    return (
        g.op("reshape", [part, g.shape(part.a.size // 4, 4)], part.a.reshape(-1, 4)),
        g.op("reverse", [x], x.a[:, ::-1], axis="1 : i32"),
        g.op("tile", [part, g.shape(2, 1, 3)], np.tile(part.a, (2, 1, 3))),
        transpose(g, transpose(g, x, 2, 0, 1), 0, 2, 1),
        g.op("identity", [x], x.a),
    )


@case(range(4))
def slice_of_padding(g, start):
    x, fill = g.input("f32", 2, 3), g.given("f32", [7])
    padded = np.pad(x.a, [(0, 0), (2, 3)], constant_values=7)
    padded = g.op("pad", [x, g.shape(0, 0, 2, 3), fill], padded)
    return crop(g, padded, (0, 2 * start), (2, 2))


@case((*FLOATS, *INTEGERS))
def gather_and_scatter(g, element):
    table, rows = g.weights(element, 2, 100, 8), g.input(element, 2, 3, 8)
    index = g.given("i32", [[99, 0, 7], [1, 50, 2]])
    place = (np.c_[[0, 1]], index.a)
    yield g.op("gather", [table, index], table.a[place])
    for target in (table, g.input(element, 2, 100, 8)):
        written = target.a
        written[place] = rows.a
        yield g.op("scatter", [target, index, rows], written)
        yield target


@case()
def scalars(g):
    x = g.input("f32")
    y = g.op("reshape", [g.op("add", [x, x], 2 * x.a), g.shape(1, 1)], [[2 * x.a]])
    return y, g.op("reshape", [y, g.shape()], 2 * x.a)
