"""--lossy on float weights, judged on TFLM and on compiled TOSA."""

from itertools import pairwise

import numpy as np
import pytest

from .support import layers, tflm
from .support.builder import Model, unpack
from .support.compiled import compile_model
from .support.tools import UNLIMITED
from .tosa.networks import of_each_float_type

WIDTHS = (192, 160, 128, 96, 10)


def perceptron(sparsity=0):
    """Unlike the other tests' weights, these are all different."""
    model = Model()
    g = model.main
    x = layers.network_input(g, [1, WIDTHS[0]], layers.FLOAT)
    for depth, units in pairwise(WIDTHS):
        values = g.rng.normal(0, depth**-0.5, (units, depth))
        values[g.rng.random(values.shape) < sparsity] = 0
        weights = g.constant(np.float32(values), name=f"weights{units}")
        bias = g.constant(np.float32(g.rng.normal(0, 0.1, units)), name="bias")
        x = layers.apply_dense(g, x, weights, bias, layers.FLOAT)
    g.output(x)
    return bytes(model)


def relative_error(actual, expected):
    difference = np.subtract(actual, expected)
    return np.linalg.norm(difference) / np.linalg.norm(expected)


def error_on_tflm(data, original):
    samples = np.float32(np.random.default_rng(1).normal(size=(16, 1, WIDTHS[0])))
    return relative_error(*(tflm.run_each(d, samples) for d in (data, original)))


def approximate(report):
    return [row for row in report["tensors"] if row["approximate"]]


@pytest.mark.parametrize(("share", "limit"), [(0.5, 0.04), (0.2, 0.12), (0.15, 0.25)])
def test_a_tflite_meets_its_budget(crimp, share, limit):
    model = perceptron()
    budget = int(share * len(model))
    result = crimp.compress(model, "--lossy", f"--max-size={budget}", UNLIMITED)
    assert len(result.data) <= budget
    assert 0 < error_on_tflm(result.data, model) < limit
    changed = approximate(result.report)
    assert len(changed) == result.report["lossy"]["changed_tensors"] > 0
    assert all(r["codec"] == "lut" and r["name"] != "bias" for r in changed)


def test_the_result_is_near_its_budget_and_repeatable(crimp):
    flags = ("--lossy", "--max-size=40000", UNLIMITED)
    data = crimp.compress(perceptron(), *flags).data
    assert 36000 < len(data) <= 40000
    assert crimp.compress(perceptron(), *flags).data == data


def test_a_tflite_meets_its_arena_too(crimp):
    model = perceptron()
    result = crimp.compress(model, "--lossy", "--max-size=60000", "--max-arena=32000")
    assert len(result.data) <= 60000
    assert tflm.run(result.data, arena=32000)
    assert error_on_tflm(result.data, model) < 0.1


def test_pruned_weights_stay_zero(crimp):
    model = perceptron(sparsity=0.3)
    result = crimp.compress(model, "--lossy", "--max-size=30000", UNLIMITED)
    before, after = unpack(model), unpack(crimp.decompress(result.data))
    assert approximate(result.report)
    for row in approximate(result.report):
        old, new = (
            m.buffers[m.subgraphs[0].tensors[row["index"]].buffer].data.view("f4")
            for m in (before, after)
        )
        assert (old == 0).any()
        assert not new[old == 0].any()


def test_a_tflite_changes_only_when_it_must(crimp):
    model = perceptron()
    assert "60000" in crimp.refusal(model, "--max-size=60000").replace(",", "")
    lossless = crimp.compress(model, UNLIMITED)
    tflm.assert_same_results(model, lossless.data)
    budget = f"--max-size={len(lossless.data)}"
    result = crimp.compress(model, "--lossy", budget, UNLIMITED)
    assert result.data == lossless.data
    assert result.report["lossy"]["changed_tensors"] == 0


def compress_tosa(crimp, source, *flags):
    path = crimp.path(".mlirbc")
    return path, crimp.json("compress", source, "-o", path, *flags)


def test_tosa_meets_its_budget_in_each_float_type(crimp):
    graph = of_each_float_type()
    source = crimp.file(str(graph), ".mlir")
    path, report = compress_tosa(crimp, source, "--lossy", "--max-size=12000")
    assert path.stat().st_size <= 12000
    types = {row["type"] for row in approximate(report)}
    assert types == {f"1x64x64x{element}" for element in ("f32", "f16", "bf16")}

    actual, expected = (
        compile_model(crimp, model).run(*graph.arrays) for model in (path, source)
    )
    assert 0 < relative_error(actual, expected) < 0.1


def test_tosa_changes_only_when_it_must(crimp):
    source = crimp.file(str(of_each_float_type()), ".mlir")
    crimp.run("compress", source, "-o", "no.mlirbc", "--max-size=12000", status=1)
    lossless, _ = compress_tosa(crimp, source)
    crimp.run("verify", source, lossless)
    budget = f"--max-size={lossless.stat().st_size}"
    path, report = compress_tosa(crimp, source, "--lossy", budget)
    assert path.read_bytes() == lossless.read_bytes()
    assert not approximate(report)
