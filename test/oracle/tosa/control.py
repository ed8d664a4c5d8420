"""Branches, loops and calls."""

import numpy as np

from .graph import case, listed
from .movement import transpose
from .windows import matmul

WIDTH = 48
TYPED = "{0.name}: {0.type}"


def add(g, x, y):
    return g.op("add", [x, y], x.a + y.a)


def layer(g, x, weights=None):
    g.ulps = 32
    y = matmul(g, x, weights or g.weights("f32", 1, WIDTH, WIDTH))
    return g.op("tanh", [y], np.tanh(y.a))


def region(g, build, values):
    """The text of a region that is called on `values`, and what it yields."""
    outer, g.lines = g.lines, []
    arguments = [g.value(v.element, v.stored) for v in values]
    results = list(build(*arguments))
    lines, g.lines = g.lines, outer
    head = f"^bb0({listed(arguments, TYPED)}):"
    tail = f"tosa.yield {listed(results)} : {listed(results, '{0.type}')}"
    return "\n  ".join(["{", head, *lines, tail, "}"]), results


def with_regions(g, name, operands, regions, yielded):
    results = [g.value(v.element, v.stored) for v in yielded]
    g.lines.append(
        f'{listed(results)} = "tosa.{name}"({listed(operands)}) ({", ".join(regions)})'
        f" : ({listed(operands, '{0.type}')}) -> ({listed(results, '{0.type}')})"
    )
    return results


def branch(g, condition, values, then, otherwise):
    texts, results = zip(
        *(region(g, b, values) for b in (then, otherwise)), strict=True
    )
    taken = results[0 if condition.a.item() else 1]
    return with_regions(g, "cond_if", [condition, *values], texts, taken)


def repeat(g, count, values, body):
    """Runs `body` as often as the tensor `count` says."""

    def goes_on(n, *_):
        return [g.op("greater", [n, g.const("i32", 0 * n.a)], n.a > 0, "i1")]

    def step(n, *carried):
        return [add(g, n, g.const("i32", np.full_like(n.a, -1))), *body(*carried)]

    start = state = [count, *values]
    # Each trace must draw the same weights.
    seed = g.rng.bit_generator.state
    for _ in range(count.a.item()):
        state = region(g, step, state)[1]
        g.rng.bit_generator.state = seed
    texts = [region(g, build, start)[0] for build in (goes_on, step)]
    return with_regions(g, "while_loop", start, texts, state)[1:]


def rows(g, count):
    return [g.input("f32", 1, 2, WIDTH) for _ in range(count)]


@case((False, True))
def cond_if(g, taken):
    condition, w = g.given("i1", taken), g.weights("f32", 1, WIDTH, WIDTH)
    return branch(
        g,
        condition,
        [*rows(g, 2), w],
        lambda x, y, w: [layer(g, x), x, y, w],
        lambda x, y, w: [y, *[layer(g, layer(g, x), w)] * 2, transpose(g, w, 0, 2, 1)],
    )


@case((False, True))
def cond_if_of_rank_one(g, taken):
    condition = g.given("i1", [taken])
    return branch(g, condition, rows(g, 1), lambda x: [add(g, x, x)], lambda x: [x])


@case((0, 1, 4))
def rotating_values(g, count):
    return repeat(g, g.given("i32", count), rows(g, 3), lambda x, y, z: [y, z, x])


@case((0, 5))
def fibonacci(g, count):
    x, y = rows(g, 2)
    return *repeat(g, g.given("i32", count), [x, y], lambda a, b: [add(g, a, b), a]), x


@case()
def one_value_carried_twice(g):
    x = layer(g, *rows(g, 1))
    results = repeat(g, g.given("i32", 3), [x, x], lambda a, b: [add(g, a, b)] * 2)
    return *results, add(g, x, x)


@case()
def transposed_in_place(g):
    x = g.input("i32", 5, 5)
    return repeat(g, g.given("i32", [3]), [x], lambda a: [transpose(g, a, 1, 0)])


@case()
def weights_in_loop(g):
    captured, carried = (g.weights("f32", 1, WIDTH, WIDTH) for _ in range(2))

    def body(x, w):
        return layer(g, layer(g, layer(g, x, captured), w)), transpose(g, w, 0, 2, 1)

    return repeat(g, g.given("i32", 3), [*rows(g, 1), carried], body)


@case()
def nested(g):
    def inner(flag, x, y):
        x, y = branch(
            g,
            flag,
            [x, y],
            lambda a, b: [b, layer(g, a)],
            lambda a, b: [add(g, a, b), a],
        )
        return g.op("logical_not", [flag], ~flag.a), x, y

    def outer(flag, x, y):
        flag, a, b = repeat(g, g.const("i32", 3), [flag, y, x], inner)
        return flag, add(g, a, x), b

    return repeat(g, g.given("i32", 2), [g.given("i1", True), *rows(g, 2)], outer)


@case()
def equal_outputs(g):
    (x,), w = rows(g, 1), g.weights("f32", 1, WIDTH, WIDTH)
    g.input("i8", 3)
    y = layer(g, x, w)
    return x, y, y, x, w, w, add(g, y, y)


@case()
def calls(g):
    (x,), w = rows(g, 1), g.weights("f32", 1, WIDTH, WIDTH)
    parameter, own = g.value("f32", x.a), g.lines
    y = layer(g, parameter, w)
    signature, g.lines = f"({x.type}) -> {x.type}", []
    g.private_functions = "\n".join(
        [
            f"func.func private @layer({parameter.name}: {x.type}) -> {x.type} {{",
            *own,
            f"return {y.name} : {y.type}\n}}\n",
        ]
    )

    def call(argument):
        result = g.value("f32", np.tanh(argument.a @ w.a))
        g.lines.append(
            f"{result.name} = func.call @layer({argument.name}) : {signature}"
        )
        return [result]

    return repeat(g, g.given("i32", 2), call(x), call)
