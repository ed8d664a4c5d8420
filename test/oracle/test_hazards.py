"""Runtimes that lack something, and models that load but go wrong."""

import numpy as np
import pytest

from .support import features, layers, networks, operators, paths, tflm
from .support.builder import Model, quant, table, unpack
from .support.layers import FLOAT, INT8, INT16X8, Numerics
from .support.reports import obstacle
from .support.tools import UNLIMITED, diagnostics


@pytest.mark.parametrize("strip", ["safe", "all"])
def test_legacy_keeps_what_old_kernels_read(crimp, strip):
    original = bytes(networks.cnn())
    result = crimp.compress(original, "--target=tflm-legacy", f"--strip={strip}")
    assert not result.decoded and len(result.data) < len(original)
    before, after = (unpack(data).subgraphs[0] for data in (original, result.data))
    for old, new in zip(before.tensors, after.tensors, strict=True):
        if old.quantization:
            assert list(new.quantization.scale) == list(old.quantization.scale)
            assert list(new.quantization.zeroPoint) == list(old.quantization.zeroPoint)
    for old, new in zip(before.operators, after.operators, strict=True):
        assert list(old.inputs) == list(new.inputs)
    assert not obstacle(crimp, result.data, "tflm-legacy")
    tflm.assert_same_results(original, result.data)


def test_legacy_restores_a_file_for_newer_runtimes(crimp):
    newer = crimp.compress(networks.cnn(), UNLIMITED)
    assert "DECODE" in obstacle(crimp, newer.data, "tflm-legacy")
    lean = crimp.compress(networks.cnn(), "--codecs=none")
    assert "zero point" in obstacle(crimp, lean.data, "tflm-legacy")
    for source in newer, lean:
        restored = crimp.compress(source.data, "--target=tflm-legacy")
        assert not obstacle(crimp, restored.data, "tflm-legacy")


def test_buffers_after_the_flatbuffer_have_a_cure_that_works(crimp):
    model = features.trailing_buffers()
    assert "--target=tflm" in obstacle(crimp, model, "tflm")
    cured = crimp.compress(model, "--target=tflm")
    assert not obstacle(crimp, cured.data, "tflm")
    assert tflm.run(cured.data) == tflm.run(bytes(features.small()))


def test_a_hybrid_model_has_a_cure(crimp):
    assert "representative dataset" in obstacle(crimp, networks.hybrid(), "tflm")


def test_cmsis_nn_is_not_said_to_load_what_it_refuses(crimp):
    dense = operators.single(operators.dense, numerics=INT16X8)
    product = Model()
    g = product.main
    operands = [g.input([1, 1, 1, 2, 2]) for _ in "ab"]
    options = table("BatchMatMulOptions")
    g.output(g.op("BATCH_MATMUL", operands, g.tensor([1, 1, 1, 2, 2]), options))
    for model in dense, product:
        assert "CMSIS-NN has no" in obstacle(crimp, model, "tflm")
        assert not obstacle(crimp, model, "tflm-reference")


@pytest.mark.parametrize("build", [operators.transpose_conv, operators.depthwise])
def test_a_bias_that_is_read_as_int64_gets_a_warning(crimp, build):
    narrow = Numerics("int16", "int8", "int32", per_channel=True)
    (warning,) = crimp.compress(
        operators.single(build, numerics=narrow), "--codecs=none"
    ).warnings
    assert "as int64" in warning
    assert not crimp.compress(
        operators.single(build, numerics=INT16X8), "--codecs=none"
    ).warnings


@pytest.mark.parametrize("shape", [[1 << 16] * 4, [1 << 30, 1 << 30, 16], [1 << 29]])
def test_a_shape_that_overflows_meets_no_budget(crimp, shape):
    model = Model()
    g = model.main
    g.output(g.op("RELU", [g.input(shape)], g.tensor(shape)))
    assert "2 GiB" in crimp.refusal(model, "--max-arena=4K")
    assert "2 GiB" in obstacle(crimp, model, "tflm")
    assert (
        crimp.compress(model, "--target=tflm").report["after"]["arena"]["total"]
        > 1 << 31
    )


def test_verbose_gives_only_true_reasons(crimp, frugal):
    for tools in crimp, frugal:
        done = tools.run(
            "compress", paths.DIGITS, "-o", tools.path(), "--verbose", "--json"
        )
        remarks = diagnostics(done.stderr, "remark")
        assert len(remarks) == done.stdout.count('"codec": "none"')
        assert "no codec is enabled" not in done.stderr


def test_negative_zeros_are_named_and_cleared_first(crimp):
    model = Model()
    g = model.main
    weights = np.float32(g.rng.normal(size=(128, 256))) * (
        g.rng.random((128, 256)) < 0.1
    )
    x = layers.network_input(g, [1, 256], FLOAT)
    g.output(layers.apply_dense(g, x, g.constant(weights), -1, FLOAT))
    exact = crimp.compress(model, UNLIMITED)
    assert any("-0.0" in line and "--lossy" in line for line in exact.warnings)

    size = f"--max-size={len(exact.data) // 2}"
    cleared = crimp.compress(model, UNLIMITED, "--lossy", size)
    assert cleared.row(1)["codec"] == "prune" and cleared.row(1)["approximate"]
    restored = unpack(crimp.decompress(cleared.data))
    data = restored.buffers[restored.subgraphs[0].tensors[1].buffer].data
    assert bytes(data) == (weights + np.float32(0)).tobytes()


def test_a_layer_that_is_lost_gets_a_warning(crimp):
    model = Model()
    g = model.main
    x = layers.network_input(g, [1, 8, 8, 32], INT8)
    values = np.int8(np.clip(np.rint(g.rng.normal(0, 30, (32, 3, 3, 32))), -127, 127))
    weights = g.constant(values, quant([1e-3] * 32))
    bias = g.constant(np.zeros(32, np.int32), quant([1e-3 / 64] * 32))
    options = table("Conv2DOptions", strideW=1, strideH=1)
    g.output(
        g.op(
            "CONV_2D",
            [x, weights, bias],
            layers.activation(g, [1, 8, 8, 32], INT8),
            options,
        )
    )

    outcomes = set()
    for size in 2600, 2700, 3000, 7000:
        result = crimp.compress(model, UNLIMITED, "--lossy", f"--max-size={size}")
        root = unpack(crimp.decompress(result.data))
        tensor = root.subgraphs[0].tensors[weights]
        stored = np.frombuffer(bytes(root.buffers[tensor.buffer].data), np.int8)
        real = stored.reshape(32, -1) * tensor.quantization.scale[:, None]
        original = values.reshape(32, -1) * 1e-3
        is_lost = np.linalg.norm(real - original) >= np.linalg.norm(original)
        assert any("all zeros" in line for line in result.warnings) == is_lost
        outcomes.add(bool(is_lost))
    assert outcomes == {False, True}
