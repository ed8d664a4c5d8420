"""Tiled layers give NumPy's values with each kind of vector, in little memory."""

import re

import pytest

from .support.compiled import check_output, compile_model
from .support.guarded import AARCH64, GuardedProgram
from .tosa.graph import Graph
from .tosa.layers import make_weights, random_layer, requantize
from .tosa.windows import convolve, matmul

# The flags, and the instruction that the int8 products must use.
PROCESSORS = {
    "sse2": ([], "pmaddwd"),
    "avx2": (["--mattr=+avx2"], "vpmaddwd.*ymm"),
    "native": (["--mcpu=native"], "pmaddwd|vpdpbusd"),
    "dotprod": ([AARCH64, "--mattr=+dotprod"], "sdot"),
    "neon": ([AARCH64], "smlal"),
    "scalar": ([AARCH64, "--mattr=-neon"], "madd"),
}
LAYERS = 30


@pytest.mark.parametrize("processor", PROCESSORS)
def test_random_layers(crimp, processor):
    flags, instruction = PROCESSORS[processor]
    first = LAYERS * list(PROCESSORS).index(processor)
    graphs = [random_layer(seed) for seed in range(first, first + LAYERS)]
    program = GuardedProgram(crimp, graphs, *flags)
    for graph in graphs:
        graph.check(program)
    code = check_output("llvm-objdump-22", "-d", program.library.path)
    assert re.search(instruction, code)


@pytest.mark.parametrize(
    ("codec", "element", "source"),
    [
        ("huffman", "i8", "bell"),
        ("lut", "i8", "few"),
        ("lut", "f32", "few"),
        ("prune", "i8", "sparse"),
        ("prune", "f32", "sparse"),
        ("float", "f32", "bell"),
    ],
)
def test_weights_are_decoded_a_tile_at_a_time(crimp, codec, element, source):
    """With these odd sizes, tiles begin inside the codec's granules."""
    g = Graph()
    g.ulps = 16
    x = g.input(element, 2, 3, 125)
    weights = make_weights(g, element, source, 2, 125, 203)
    g.returns(matmul(g, x, weights, "i32" if element == "i8" else element))
    program = GuardedProgram(crimp, [g], f"--codecs={codec}")
    g.check(program)
    assert [constant["codec"] for constant in program.library.encoded] == [codec]
    assert program.library.function()["arena_bytes"] < weights.stored.nbytes / 4


def test_neither_sums_nor_padding_are_held_whole(crimp):
    g = Graph()
    x = g.input("i8", 1, 64, 64, 16)
    geometry = (1, 1, 1, 1), (1, 1), (1, 1)
    for name, shape in ("conv2d", (16, 3, 3, 16)), ("depthwise_conv2d", (3, 3, 16, 1)):
        weights = g.weights("i8", *shape)
        x = requantize(g, convolve(g, name, x, weights, ("i32", "i32"), *geometry))
    library = compile_model(crimp, str(g.returns(x)))
    g.check(library)
    assert library.function()["arena_bytes"] < 1.1 * x.stored.nbytes


def test_weights_that_two_readers_order_differently_are_stored_once(crimp):
    g = Graph()
    g.ulps = 16
    weights = g.weights("f32", 1, 64, 64)
    x = g.input("f32", 1, 64, 64)
    g.returns([matmul(g, x, weights), matmul(g, weights, x)])
    library = compile_model(crimp, str(g))
    g.check(library)
    assert len(library.encoded) == 1
