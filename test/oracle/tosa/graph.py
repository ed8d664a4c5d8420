"""Writes a TOSA function, and keeps the NumPy value of each tensor in it."""

import itertools
import zlib
from dataclasses import dataclass

import ml_dtypes
import numpy as np

DTYPES = {
    "f32": np.float32,
    "f16": np.float16,
    "bf16": ml_dtypes.bfloat16,
    "i1": np.bool_,
    "i4": np.int8,
    "i8": np.int8,
    "i16": np.int16,
    "i32": np.int32,
    "i48": np.int64,
    "i64": np.int64,
    "ui8": np.uint8,
    "ui16": np.uint16,
}
FLOATS = ("f32", "f16", "bf16")
INTEGERS = ("i8", "i16", "i32")
ALL_TYPES = (*FLOATS, *INTEGERS, "i1")
CASES = {}


def case(*axes):
    """Registers a graph for each combination of the values in `axes`."""

    def register(build):
        for values in itertools.product(*axes):
            flat = [w for v in values for w in (v if isinstance(v, tuple) else [v])]
            name = "_".join(map(str, [build.__name__.strip("_"), *flat]))
            name = name.replace("-", "minus")
            graph = CASES[name] = Graph(name)
            graph.returns(build(graph, *flat))
        return build

    return register


def limits(element):
    bits = int(element.lstrip("ui"))
    low = 0 if element[0] == "u" else -(1 << (bits - 1))
    return low, low + (1 << bits) - 1


def dense(*values):
    return f"array<i64: {', '.join(map(str, values))}>"


@dataclass
class Value:
    name: str
    type: str
    element: str = ""
    stored: np.ndarray | None = None

    @property
    def a(self):
        """The elements, in a type so wide that NumPy's arithmetic is exact."""
        if self.element == "i1":
            return self.stored
        return self.stored.astype(np.float64 if self.element in FLOATS else np.int64)


def listed(values, form="{0.name}"):
    return ", ".join(form.format(value) for value in values)


class Graph:
    def __init__(self, name="main"):
        self.name = name
        self.rng = np.random.default_rng(zlib.crc32(name.encode()))
        self.inputs, self.outputs, self.lines = [], [], []
        self.private_functions = ""
        # The error allowed, in units of the last place of the largest output.
        self.ulps = 0
        # A part of the diagnostic, if the graph must be refused.
        self.refusal = None
        # Those of the input and the weights of an int8 product.
        self.zero_points = -9, 3
        self._numbers = itertools.count()

    def random(self, element, *shape, within=None):
        if element == "i1":
            return self.rng.random(shape) < 0.5
        if element in FLOATS:
            return self.rng.uniform(*(within or (-4, 4)), shape)
        low, high = within or limits(element)
        values = self.rng.integers(low, high, shape, endpoint=True)
        if values.size > 4:
            values.flat[self.rng.choice(values.size, 2, replace=False)] = low, high
        return values

    def value(self, element, values):
        with np.errstate(over="ignore"):
            stored = np.asarray(values).astype(DTYPES[element], order="C")
        shape = "".join(f"{size}x" for size in stored.shape)
        name = f"%v{next(self._numbers)}"
        return Value(name, f"tensor<{shape}{element}>", element, stored)

    def given(self, element, values):
        self.inputs.append(self.value(element, values))
        return self.inputs[-1]

    def input(self, element, *shape, within=None):
        return self.given(element, self.random(element, *shape, within=within))

    def const(self, element, values):
        v = self.value(element, values)
        if element in ("i1", "i4", "i48"):
            text = str(v.stored.tolist()).lower()
        else:
            text = f'"0x{v.stored.tobytes().hex()}"'
        self.lines.append(
            f'{v.name} = "tosa.const"() <{{values = dense<{text}> : {v.type}}}>'
            f" : () -> {v.type}"
        )
        return v

    def weights(self, element, *shape):
        """Bell-shaped, so that a few thousand of them are worth compressing."""
        values = self.rng.standard_normal(shape)
        if element in FLOATS:
            return self.const(element, values / 8)
        return self.const(element, np.clip(np.rint(values * 6), *limits(element)))

    def shape(self, *sizes):
        v = Value(f"%v{next(self._numbers)}", f"!tosa.shape<{len(sizes)}>")
        self.lines.append(
            f"{v.name} = tosa.const_shape {{values = dense<{list(sizes) or ''}> : "
            f"tensor<{len(sizes)}xindex>}} : () -> {v.type}"
        )
        return v

    def emit(self, name, operands, results, **attributes):
        stated = ", ".join(f"{key} = {value}" for key, value in attributes.items())
        self.lines.append(
            f"{listed(results)} = tosa.{name} {listed(operands)} {{{stated}}} : "
            f"({listed(operands, '{0.type}')}) -> ({listed(results, '{0.type}')})"
        )
        return results

    def op(self, name, operands, expected, element=None, **attributes):
        """`expected` also gives the result its shape."""
        result = self.value(element or operands[0].element, expected)
        return self.emit(name, operands, [result], **attributes)[0]

    def returns(self, outputs):
        self.outputs = [outputs] if isinstance(outputs, Value) else list(outputs)
        return self

    @property
    def arrays(self):
        return [value.stored for value in self.inputs]

    def __str__(self):
        types = listed(self.outputs, "{0.type}")
        body = "\n  ".join([*self.lines, f"return {listed(self.outputs)} : {types}"])
        arguments = listed(self.inputs, "{0.name}: {0.type}")
        return (
            f"func.func @{self.name}({arguments}) -> ({types}) {{\n  {body}\n}}\n"
            + self.private_functions
        )

    def check(self, library):
        results = library.run(*self.arrays, function=self.name)
        for actual, output in zip(results, self.outputs, strict=True):
            assert actual.shape == output.stored.shape
            if output.element not in FLOATS:
                np.testing.assert_array_equal(actual, output.stored, strict=True)
                continue
            largest = np.abs(output.a[np.isfinite(output.a)]).max(initial=0)
            unit = float(ml_dtypes.finfo(output.stored.dtype).eps) * largest
            np.testing.assert_allclose(
                actual.astype(np.float64), output.a, rtol=0, atol=self.ulps * unit
            )
