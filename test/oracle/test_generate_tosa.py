"""C that is generated from TOSA agrees with the library of crimp-compile."""

import pytest
from corpus_files import needs_corpus

from .support import paths, typed
from .support.compiled import compile_model, convert
from .support.generated import (
    FLOAT_TOLERANCE,
    HostCompiler,
    assert_generated_agrees,
    sample,
)
from .support.random_graphs import random_graph
from .support.tools import diagnostics

TYPES = {"i8": "int8", "ui8": "uint8", "i16": "int16", "i32": "int32", "f32": "float32"}


@pytest.fixture(scope="module")
def compiler(tmp_path_factory):
    return HostCompiler(tmp_path_factory.mktemp("kernels"))


def assert_agrees_with_the_library(crimp, compiler, source, *flags):
    source = crimp.file(source, ".mlir")
    library, runs = compile_model(crimp, source, "--codecs=none"), []
    for turn in range(3):
        types = [port["type"].split("x") for port in library.function()["inputs"]]
        inputs = [
            sample(list(map(int, shape)), TYPES[element], turn, n)
            for n, (*shape, element) in enumerate(types)
        ]
        runs.append((inputs, library.run(*inputs)))
    return assert_generated_agrees(
        crimp, compiler, source, *flags, runs=runs, tolerance=FLOAT_TOLERANCE
    )


# The converter takes these, and between them they reach every pattern.
@pytest.mark.parametrize("seed", [5, 20, 23, 26, 37, 51, 63, 77])
def test_random_int8_graphs(crimp, compiler, seed):
    assert_agrees_with_the_library(crimp, compiler, convert(crimp, random_graph(seed)))


@pytest.mark.parametrize("dtype", ["float32", "int8"])
def test_layers_with_weights(crimp, compiler, dtype):
    parts = [typed.layers_with_weights, typed.transposed_convolution]
    data = typed.typed_model(dtype, 0, parts=parts)
    assert_agrees_with_the_library(crimp, compiler, convert(crimp, data, ".mlirbc"))


@needs_corpus
@pytest.mark.parametrize("name", ["kws", "resnet", "vww"])
def test_it_costs_what_the_tflite_costs(crimp, compiler, name):
    data, flag = paths.corpus_model("bench", name), "--device=cortex-m4"
    ours = assert_agrees_with_the_library(crimp, compiler, convert(crimp, data), flag)
    theirs = crimp.json("generate", crimp.file(data), "-o", "c", flag)
    assert ours["instructions"] <= 1.15 * theirs["instructions"]
    for memory in ("flash", "ram"):
        assert ours[memory]["total"] <= 1.15 * theirs[memory]["total"]


def test_one_error_lists_what_is_left(crimp):
    source = """
    func.func @main(%x: tensor<4xi32>, %y: tensor<4xf16>)
        -> (tensor<4xi32>, tensor<4xf16>) {
      %unused = tosa.bitwise_not %x : (tensor<4xi32>) -> tensor<4xi32>
      %a = tosa.clz %x : (tensor<4xi32>) -> tensor<4xi32>
      %b = tosa.clz %a : (tensor<4xi32>) -> tensor<4xi32>
      %c = tosa.exp %y : (tensor<4xf16>) -> tensor<4xf16>
      return %b, %c : tensor<4xi32>, tensor<4xf16>
    }"""
    done = crimp.run("generate", crimp.file(source, ".mlir"), "-o", "c", status=1)
    (error,) = diagnostics(done.stderr, "error")
    assert "tosa.clz is not supported (2 times" in error and "tosa.exp has" in error
    assert "bitwise_not" not in error and "crimp-compile" in error
