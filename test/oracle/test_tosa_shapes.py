"""Dynamic shapes and unsupported operators."""

import re

import numpy as np
import pytest

from .support.compiled import compile_model, refusal

DOUBLE = """func.func @main(%x: T) -> T {
  %y = tosa.add %x, %x : (T, T) -> T
  return %y : T
}"""

# The body, as the loop's one value `%v` becomes `%next`, runs three times.
LOOP = """func.func @main(%x: T) -> T {
  %three = "tosa.const"() <{values = dense<3> : tensor<i32>}> : () -> tensor<i32>
  %one = "tosa.const"() <{values = dense<1> : tensor<i32>}> : () -> tensor<i32>
  %r:2 = "tosa.while_loop"(%three, %x) ({
  ^bb0(%n: tensor<i32>, %v: T):
    %more = tosa.greater_equal %n, %one : (tensor<i32>, tensor<i32>) -> tensor<i1>
    tosa.yield %more : tensor<i1>
  }, {
  ^bb0(%n: tensor<i32>, %v: T):
    %m = tosa.sub %n, %one : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %next = BODY : (T, T) -> T
    tosa.yield %m, %next : tensor<i32>, T
  }) : (tensor<i32>, T) -> (tensor<i32>, T)
  return %r#1 : T
}"""
DOUBLING = LOOP.replace("BODY", "tosa.add %v, %v")
GROWING = LOOP.replace("BODY", "tosa.concat %v, %v {axis = 0 : i32}")

CUSTOM = DOUBLE.replace(
    "tosa.add %x, %x",
    'tosa.custom %x, %x {operator_name = "f", domain_name = "d", '
    'implementation_attrs = ""}',
)
VARIABLE = "tosa.variable @state : tensor<2xf32>\n" + DOUBLE.replace(
    "tosa.add %x, %x : (T, T) -> T", "tosa.variable_read @state : T"
)
RECURSIVE = DOUBLE.replace("tosa.add %x, %x : (T, T)", "call @main(%x) : (T)")
UNKNOWN = DOUBLE.replace("tosa.add %x, %x", '"tfl.add"(%x, %x)')
IDENTITY = DOUBLE.replace("tosa.add %x, %x : (T, T)", "tosa.identity %x : (T)")

REFUSALS = {
    "batch": (DOUBLE, "?x2xf32", [], "dynamic shape"),
    "second_axis": (DOUBLE, "?x?xf32", ["--batch=2"], "dynamic shape"),
    "unranked": (DOUBLE, "*xf32", ["--batch=2"], "dynamic shape"),
    "loop": (DOUBLING, "?x2xf32", [], "dynamic shape"),
    "growing_loop": (GROWING, "?x2xf32", ["--batch=2"], "dynamic shape"),
    "no_elements": (DOUBLE, "0x2xf32", [], "tosa.add"),
    "custom": (CUSTOM, "2xf32", [], "'tosa.custom' is not supported"),
    "variable": (VARIABLE, "2xf32", [], "'tosa.variable' is not supported"),
    "recursive": (RECURSIVE, "2xf32", [], "recursive"),
    "unknown": (UNKNOWN, "2xf32", [], "'tfl.add' is not supported"),
    "fp8": (IDENTITY, "2xf8E4M3FN", [], "unsupported element type"),
    "i4_port": (IDENTITY, "2xi4", [], "C's types"),
    "i48_port": (IDENTITY, "2xi48", [], "C's types"),
}


def typed(text, tensor):
    return re.sub(r"\bT\b", f"tensor<{tensor}>", text)


@pytest.mark.parametrize("name", REFUSALS)
def test_refusals_have_a_location(crimp, name):
    text, tensor, flags, cause = REFUSALS[name]
    message = refusal(crimp, typed(text, tensor), *flags)
    assert re.search(rf"\.mlir:\d+:\d+: .*{cause}", message)


@pytest.mark.parametrize(
    ("text", "factor"), [(DOUBLE, 2), (DOUBLING, 8)], ids=["plain", "loop"]
)
def test_batch_fixes_the_first_axis(crimp, text, factor):
    library = compile_model(crimp, typed(text, "?x2xf32"), "--batch=3")
    assert library.function()["outputs"][0]["type"] == "3x2xf32"
    x = np.arange(6, dtype=np.float32).reshape(3, 2)
    np.testing.assert_array_equal(library.run(x)[0], factor * x)


def test_unranked_results_are_inferred(crimp):
    text = DOUBLE.replace("-> T", "-> tensor<*xf32>")
    text = text.replace("%y : T", "%y : tensor<*xf32>")
    (y,) = compile_model(crimp, typed(text, "2xf32")).run(np.float32([1, 2]))
    assert y.tolist() == [2, 4]


def test_a_tensor_must_fit_the_address_space(crimp):
    text = typed(DOUBLE, "65536x65536xf32")
    assert "too large" in refusal(crimp, text, "--mtriple=armv7-linux-gnueabihf")
