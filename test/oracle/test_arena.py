"""The arena model, against what the runtime measures."""

import pytest

from .support import networks, paths, tflm
from .support.arena import (
    assert_default_growth,
    assert_estimate_is_close,
    assert_estimates_hold,
    assert_really_fits,
)
from .support.layers import INT8_CHANNELS, INT16X8, operands
from .support.operators import DECODABLE, REFERENCE_ONLY, SHAPE_LIKE
from .support.specs import entry, huffman, lut, pruning
from .support.tools import UNLIMITED

MODELS = {
    **networks.RUNNABLE,
    "mlp_per_channel": lambda: networks.mlp(numerics=INT8_CHANNELS),
    "mlp_16x8": lambda: networks.mlp(numerics=INT16X8),
    "deep": lambda: networks.mlp([48] * 60),
    "digits": paths.DIGITS.read_bytes,
}
OPERATORS = {
    **DECODABLE,
    **{f"{name}_reference": case for name, case in REFERENCE_ONLY.items()},
}


def assert_sound(result):
    assert_estimates_hold(result)
    arena = result.report["after"]["arena"]
    assert not arena["unknown_kernels"]
    assert arena["permanent"] <= arena["total"] <= arena["required"]
    assert_really_fits(result, arena["required"])
    assert_really_fits(result, tflm.AMPLE_ARENA, arena["alternate_memory"])


@pytest.mark.parametrize("flags", [[], [UNLIMITED, "--strip=all"]], ids=str)
@pytest.mark.parametrize("name", MODELS)
def test_networks(crimp, name, flags):
    result = crimp.compress(MODELS[name](), *flags)
    assert result.decoded or not flags
    assert_sound(result)


@pytest.mark.parametrize("seed", range(12))
def test_random_networks(crimp, seed):
    original = bytes(networks.random_network(seed))
    default = crimp.compress(original)
    assert_sound(default)
    assert_default_growth(default)

    limit = default.report["before"]["arena"]["required"] + 1500 * (seed + 4)
    limited = crimp.compress(original, "--strip=all", f"--max-arena={limit}")
    assert limited.decoded
    assert_estimates_hold(limited)
    assert_really_fits(limited, limit)


@pytest.mark.parametrize("name", OPERATORS)
def test_operators(crimp, name):
    make, positions = OPERATORS[name]
    model = make()
    spec = [entry(operands(model.main, 0)[n], lut()) for n in positions]
    result = crimp.compress(model, "--target=tflm-reference", spec=spec)
    assert result.decoded
    assert_sound(result)


@pytest.mark.parametrize("name", SHAPE_LIKE)
def test_operators_without_weights(crimp, name):
    data = bytes(SHAPE_LIKE[name]())
    summary = crimp.inspect(data)
    assert_estimate_is_close(summary, data)
    assert tflm.run(data, summary["arena"]["required"]) == tflm.run(data)


@pytest.mark.parametrize("step", [2, 17, 128])
@pytest.mark.parametrize("method", [lut(), huffman(), pruning()], ids=min)
def test_sliced_layers(crimp, method, step):
    model = networks.mlp(numerics=INT8_CHANNELS)
    for tensor in (1, 4):
        # Prune keeps a zero point for each channel, unless all are zero.
        model.main[tensor].quantization.zeroPoint[0] = "pruning" in method
    spec = [entry(tensor, method, slice_channels=step) for tensor in (1, 4)]
    result = crimp.compress(model, spec=spec)
    assert len(result.decoded) > 2
    assert_sound(result)


def test_alternate_memory_is_the_largest_decode(crimp):
    spec = [entry(tensor, lut()) for tensor in (1, 2, 4)]
    report = crimp.compress(networks.mlp(), spec=spec).report
    weights_and_bias = 256 * 256 + 256 * 4
    assert report["before"]["arena"]["alternate_memory"] == 0
    assert 0 <= report["after"]["arena"]["alternate_memory"] - weights_and_bias <= 32


def test_an_unknown_kernel_makes_the_figures_an_estimate(crimp):
    model = crimp.file(networks.with_custom_op("VendorFilter"))
    result = crimp.compress(model, "--target=tflm")
    assert "VendorFilter" in str(result.report["after"]["arena"]["unknown_kernels"])
    text = crimp.run("compress", model, "-o", crimp.path(), "--target=tflm").stdout
    assert "VendorFilter" in text
    assert "estimate" in text.lower()
