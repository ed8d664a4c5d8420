"""Graphs of several layers, whose weights are worth compressing."""

from itertools import pairwise

from .control import add, layer
from .graph import Graph
from .windows import matmul


def perceptron(name="main", widths=(48, 64, 40)):
    """The name seeds the weights."""
    g = Graph(name)
    x = g.input("f32", 1, 1, widths[0])
    for shape in pairwise(widths):
        x = layer(g, x, g.weights("f32", 1, *shape))
    return g.returns(x)


def of_each_float_type():
    """It calls no library function, so every processor gives the same bits."""
    g = Graph()
    x = g.input("f32", 1, 1, 64)
    for element in ("f32", "f16", "bf16"):
        x = g.op("cast", [x], x.a, element)
        x = matmul(g, x, g.weights(element, 1, 64, 64), "f32")
        x = add(g, x, g.weights("f32", 1, 1, 64))
    return g.returns(x)
