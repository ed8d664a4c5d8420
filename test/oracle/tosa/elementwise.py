"""Elementwise operators, casts and rescaling."""

import math

import numpy as np

from .graph import ALL_TYPES, FLOATS, INTEGERS, case, limits

NAN_MODES = ("PROPAGATE", "IGNORE")
# Splat constants are folded by other code than that which lowers operators.
SOURCES = ("input", "splat")
SPECIAL = [np.nan, np.inf, -np.inf, 0.0, 1.5, -2.5]

FUNCTIONS = {
    "abs": np.abs,
    "ceil": np.ceil,
    "cos": np.cos,
    "erf": np.vectorize(math.erf),
    "exp": np.exp,
    "floor": np.floor,
    "log": np.log,
    "reciprocal": np.reciprocal,
    "rsqrt": lambda x: x**-0.5,
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "sin": np.sin,
    "tanh": np.tanh,
}
ARITHMETIC = {"add": np.add, "sub": np.subtract}
EXTREMES = {"maximum": (np.maximum, np.fmax), "minimum": (np.minimum, np.fmin)}
COMPARISONS = {
    "equal": np.equal,
    "greater": np.greater,
    "greater_equal": np.greater_equal,
}


def operand(g, source, element, *shape, within=None):
    if source == "input":
        return g.input(element, *shape, within=within)
    if source == "const":
        return g.const(element, g.random(element, *shape, within=within))
    return g.const(element, np.full(shape, g.random(element, within=within)))


def pair(g, source, element, within=None):
    """Each operand is broadcast along another axis."""
    return [
        operand(g, source, element, *s, within=within) for s in ((3, 1, 9), (1, 2, 9))
    ]


def apply_scale(values, multiplier, shift, double_round=False):
    values = values.astype(object)
    half = 1 << (shift - 1)
    if double_round:
        half = half + np.where(shift > 31, np.where(values >= 0, 1, -1) << 30, 0)
    return ((values * multiplier + half) >> shift).astype(np.int64)


def rescale(g, x, element, multiplier, shift, zps=(0, 0), mode="SINGLE_ROUND", bits=32):
    m, s = g.const(f"i{bits}", multiplier), g.const("i8", shift)
    scaled = apply_scale(x.a - zps[0], m.a, s.a, mode == "DOUBLE_ROUND")
    return g.op(
        "rescale",
        [x, m, s, g.const(x.element, [zps[0]]), g.const(element, [zps[1]])],
        np.clip(scaled + zps[1], *limits(element)),
        element,
        scale32=str(bits == 32).lower(),
        rounding_mode=mode,
        per_channel=str(len(shift) > 1).lower(),
        input_unsigned=str(x.element[0] == "u").lower(),
        output_unsigned=str(element[0] == "u").lower(),
    )


@case(FLOATS, SOURCES)
def functions(g, element, source):
    g.ulps = 2
    x = operand(g, source, element, 19)
    positive = operand(g, source, element, 19, within=(0.1, 4))
    for name, function in FUNCTIONS.items():
        argument = positive if name in ("log", "rsqrt") else x
        yield g.op(name, [argument], function(argument.a))
    yield g.op("pow", [positive, x], positive.a**x.a)


@case(FLOATS)
def functions_of_special_values(g, element):
    g.ulps = 2
    x = g.given(element, SPECIAL)
    with np.errstate(all="ignore"):
        results = [
            g.op(name, [x], f(x.a)) for name, f in FUNCTIONS.items() if name != "rsqrt"
        ]
        zero = g.const(element, [0])
        return [
            *results,
            g.op("mul", [x, zero, g.const("i8", [0])], x.a * 0),
            g.op("mul", [x, g.const(element, [0] * 6), g.const("i8", [0])], x.a * 0),
        ]


@case(FLOATS)
def inverse_functions(g, element):
    """Neither cancels the other outside its domain."""
    g.ulps = 4
    x = g.given(element, [-1, 0, 2, 200])
    with np.errstate(all="ignore"):
        log, exp = g.op("log", [x], np.log(x.a)), g.op("exp", [x], np.exp(x.a))
        return g.op("exp", [log], np.exp(log.a)), g.op("log", [exp], np.log(exp.a))


@case((*FLOATS, "i32"), SOURCES)
def arithmetic(g, element, source):
    x, y = pair(g, source, element, (-30000, 30000) if element == "i32" else None)
    for name, function in ARITHMETIC.items():
        yield g.op(name, [x, y], function(x.a, y.a))
    for name, (function, _) in EXTREMES.items():
        yield g.op(name, [x, y], function(x.a, y.a))
    for name, function in COMPARISONS.items():
        yield g.op(name, [x, y], function(x.a, y.a), "i1")
    yield g.op("mul", [x, y, g.const("i8", [0])], x.a * y.a)


@case(FLOATS, NAN_MODES)
def special_values(g, element, mode):
    x, y = g.given(element, np.c_[SPECIAL]), g.given(element, [SPECIAL])
    for name, functions in EXTREMES.items():
        yield g.op(name, [x, y], functions[mode == "IGNORE"](x.a, y.a), nan_mode=mode)
    for name, function in COMPARISONS.items():
        yield g.op(name, [x, y], function(x.a, y.a), "i1")
        yield g.op(name, [x, x], function(x.a, x.a), "i1")
    maximum = EXTREMES["maximum"][mode == "IGNORE"]
    for low, high in ((-1.0, 1.0), (-np.inf, np.inf)):
        bounds = {
            key: f"0x{g.value(element, v).stored.tobytes()[::-1].hex()} : {element}"
            for key, v in (("min_val", low), ("max_val", high))
        }
        clamped = np.minimum(maximum(x.a, low), high)
        yield g.op("clamp", [x], clamped, nan_mode=mode, **bounds)


@case(("i8", "i16"))
def clamp(g, element):
    def between(x, low, high):
        bounds = {"min_val": f"{low} : {element}", "max_val": f"{high} : {element}"}
        return g.op("clamp", [x], np.clip(x.a, low, high), **bounds)

    x = g.input(element, 40)
    top = limits(element)[1]
    return (
        between(x, 5, top - 9),
        between(between(x, 5, top - 9), 0, 50),
        between(between(x, 0, 20), 30, 50),
    )


@case(INTEGERS, SOURCES)
def bits(g, element, source):
    x, y = pair(g, source, element)
    width = int(element[1:])
    n = operand(g, source, element, 1, 2, 9, within=(0, width - 1))
    for name in ("bitwise_and", "bitwise_or", "bitwise_xor"):
        yield g.op(name, [x, y], getattr(np, name)(x.a, y.a))
    yield g.op("bitwise_not", [x], ~x.a)
    yield g.op("logical_left_shift", [x, n], x.a << n.a)
    yield g.op("logical_right_shift", [x, n], (x.a % (1 << width)) >> n.a)
    yield g.op("arithmetic_right_shift", [x, n], x.a >> n.a, round="false")
    rounded = (x.a + ((1 << n.a) >> 1)) >> n.a
    yield g.op("arithmetic_right_shift", [x, n], rounded, round="true")


@case(SOURCES)
def only_for_i32(g, source):
    x = operand(g, source, "i32", 30, within=(-(1 << 30), 1 << 30))
    divisor = operand(g, source, "i32", 30, within=(-99, -1))
    yield g.op("abs", [x], np.abs(x.a))
    yield g.op("intdiv", [x, divisor], np.trunc(x.a / divisor.a))
    z = g.given("i32", [0, 1, -1, 255, 1 << 30])
    yield g.op("clz", [z], [32, 31, 0, 24, 1])


@case([("i8", 0), ("i16", 0), ("i32", 0), ("i32", 31), ("i32", 40)], SOURCES)
def multiply(g, element, shift, source):
    within = (-(1 << 30), 1 << 30) if element == "i32" else None
    x, y = pair(g, source, element, within)
    product = (x.a * y.a + ((1 << shift) >> 1)) >> shift
    return g.op("mul", [x, y, g.const("i8", [shift])], product, "i32")


@case(("i8", "i32"), (0, 1))
def multiply_by_constant(g, element, factor):
    x, y = g.input(element, 9), g.const(element, [factor] * 9)
    return g.op("mul", [x, y, g.const("i8", [0])], x.a * y.a, "i32")


@case()
def multiply_with_given_shift(g):
    x, y = pair(g, "input", "i32", (-30000, 30000))
    return g.op("mul", [x, y, g.given("i8", [3])], (x.a * y.a + 4) >> 3)


@case([(t, 0, 0) for t in (*FLOATS, *INTEGERS)] + [("i8", -128, 127), ("i8", 9, -70)])
def negate(g, element, before, after):
    x = g.input(element, 30, within=(-99999, 99999) if element == "i32" else None)
    zps = [g.const(element, [before]), g.const(element, [after])]
    for _ in range(2):
        y = before - x.a + after
        x = g.op(
            "negate",
            [x, *zps],
            y if element in FLOATS else np.clip(y, *limits(element)),
        )
    return x


@case(SOURCES)
def logic(g, source):
    x, y = pair(g, source, "i1")
    for name in ("logical_and", "logical_or", "logical_xor"):
        yield g.op(name, [x, y], getattr(np, name)(x.a, y.a))
    yield g.op("logical_not", [x], ~x.a)


@case(ALL_TYPES)
def select(g, element):
    x, y = pair(g, "input", element)
    for mask in (
        g.input("i1", 3, 2, 1),
        g.const("i1", g.random("i1", 3, 2, 9)),
        g.const("i1", [[[True]]]),
    ):
        yield g.op("select", [mask, x, y], np.where(mask.a, x.a, y.a), element)


@case()
def table_i8(g):
    x = g.given("i8", np.arange(-128, 128))
    for table in (g.const("i8", g.random("i8", 256)), g.input("i8", 256)):
        yield g.op("table", [x, table], table.a[x.a + 128])


@case()
def table_i16(g):
    x = g.input("i16", 200)
    table = g.const("i16", g.random("i16", 513, within=(-16000, 16000)))
    base, after = (table.a[(x.a >> 7) + 256 + n] for n in (0, 1))
    return g.op("table", [x, table], (base << 7) + (after - base) * (x.a & 127), "i32")


def cast(g, x, element):
    values = x.a
    if x.element in FLOATS and element not in (*FLOATS, "i1"):
        values = np.clip(np.rint(values), *limits(element)).astype(np.int64)
    return g.op("cast", [x], values, element)


def cast_source(g, element, source):
    if element not in FLOATS:
        return operand(g, source, element, 30)
    if source == "splat":
        return g.const(element, [201.5] * 3)
    ties = [0, 0.5, 1.5, -0.5, -2.5, 127.5, -128.5, 200, 32767.5, -40000]
    return g.given(element, [*ties, 2.0**31, -3e9, np.inf, -np.inf])


@case((*ALL_TYPES, "i64", "ui8"), (*ALL_TYPES, "ui8"), SOURCES)
def casts(g, before, after, source):
    if {before, after} == {"f16", "bf16"}:
        g.refusal = "must go through f32"
    if "ui8" in (before, after) and after not in FLOATS:
        g.refusal = "unsigned"
    return cast(g, cast_source(g, before, source), after)


@case(
    [
        ("i32", "i8", "i32"),
        ("f32", "bf16", "f32"),
        ("f32", "f16", "f32"),
        ("f32", "i8", "f32"),
        ("i8", "i1", "i8"),
    ]
)
def cast_there_and_back(g, first, second, third):
    return cast(g, cast(g, g.input(first, 30), second), third)


@case(
    INTEGERS,
    INTEGERS,
    [("SINGLE_ROUND", 32), ("DOUBLE_ROUND", 32), ("SINGLE_ROUND", 16)],
)
def rescales(g, before, after, mode, width):
    x = g.input(
        before, 50, 3, within=(-(1 << 19), 1 << 19) if before == "i32" else None
    )
    zps = (-7 * (before == "i8"), 11 * (after == "i8"))
    multipliers = g.random("i32", 3, within=(1 << (width - 2), (1 << (width - 1)) - 1))
    shifts = np.array([1, -2, 9]) + width
    yield rescale(g, x, after, multipliers, shifts, zps, mode, width)
    yield rescale(g, x, after, multipliers[:1], shifts[:1], zps, mode, width)


@case(
    [
        ("ui8", "i8", 128, 0),
        ("ui8", "i16", 200, 0),
        ("i8", "ui8", -128, 0),
        ("i8", "ui8", 0, 200),
        ("i16", "ui8", 0, 130),
        ("ui16", "i16", 32768, 0),
        ("i16", "ui16", 0, 32768),
    ],
    ("typed", "signless"),
)
def rescale_unsigned(g, before, after, input_zp, output_zp, spelling):
    y = rescale(g, g.input(before, 40), after, [1 << 30], [30], (input_zp, output_zp))
    if spelling == "signless":
        g.lines = [line.replace("xui", "xi") for line in g.lines]
        for v in (*g.inputs, y):
            v.type = v.type.replace("xui", "xi")
            v.stored = v.stored.view(f"i{v.stored.itemsize}")
    return y


@case()
def rescale_inexact(g):
    return rescale(g, g.input("i16", 9), "i8", [1 << 30], [38], mode="INEXACT_ROUND")


@case(range(1, 5))
def rescale_with_given_parameter(g, position):
    y = rescale(g, g.input("i8", 20, 2), "i8", [1 << 30, 3 << 29], [31, 32], (-9, 5))
    g.refusal = "of 'tosa.rescale' must be constants"
    g.lines.pop(position - 1)
    element, values = [
        ("i32", [1 << 30, 3 << 29]),
        ("i8", [31, 32]),
        ("i8", [-9]),
        ("i8", [5]),
    ][position - 1]
    g.given(element, values).name = f"%v{position}"
    return y


@case(("maximum", "clamp", "arithmetic_right_shift"))
def unsigned(g, name):
    g.refusal = f"'tosa.{name}' is not supported on these unsigned tensors"
    x = g.input("ui8", 3)
    if name == "clamp":
        return g.op(name, [x], x.a, min_val="5 : ui8", max_val="200 : ui8")
    return g.op(name, [x, x], x.a, **({} if name == "maximum" else {"round": "false"}))
