"""Which operands may be decoded, by target, and that each then runs exactly."""

import pytest

from .support import operators, tflm
from .support.layers import INT8_CHANNELS, operands
from .support.operators import DECODABLE, REFERENCE_ONLY, SHAPE_LIKE
from .support.reports import loads
from .support.specs import entry, lut
from .support.tools import UNLIMITED

REFERENCE = "--target=tflm-reference"


def build(case):
    make, positions = case
    model = make()
    return model, [operands(model.main, 0)[n] for n in positions]


def assert_decodes_exactly(crimp, model, tensors, *flags):
    result = crimp.compress(model, *flags, spec=[entry(t, lut()) for t in tensors])
    assert result.decoded_indices == set(tensors)
    assert len({d.operator for d in result.decoded}) == 1
    tflm.assert_same_results(bytes(model), result.data)


@pytest.mark.parametrize("name", DECODABLE)
def test_allowed_operands_run_exactly(crimp, name):
    model, tensors = build(DECODABLE[name])
    assert_decodes_exactly(crimp, model, tensors, "--strip=all")
    if len(tensors) > 1:
        for tensor in tensors:
            assert_decodes_exactly(crimp, model, [tensor])


@pytest.mark.parametrize("strip", ["safe", "all"])
@pytest.mark.parametrize("name", REFERENCE_ONLY)
def test_reference_operands_run_exactly(crimp, name, strip):
    model, tensors = build(REFERENCE_ONLY[name])
    assert_decodes_exactly(crimp, model, tensors, REFERENCE, f"--strip={strip}")


@pytest.mark.parametrize("name", REFERENCE_ONLY)
def test_reference_operands_are_refused_by_default(crimp, name):
    model, tensors = build(REFERENCE_ONLY[name])
    for tensor in tensors:
        message = crimp.refusal(model, spec=[entry(tensor, lut())])
        assert model.main[tensor].name in message


@pytest.mark.parametrize("name", REFERENCE_ONLY)
def test_planner_follows_the_target(crimp, name):
    model, tensors = build(REFERENCE_ONLY[name])
    portable = crimp.compress(model, UNLIMITED)
    assert not portable.decoded_indices & set(tensors)
    assert all(portable.row(tensor)["skipped"] for tensor in tensors)

    reference = crimp.compress(model, UNLIMITED, REFERENCE)
    assert tensors[0] in reference.decoded_indices
    supported = loads(reference.report["after"])
    assert supported == {
        "tflm": False,
        "tflm-reference": True,
        "litert": False,
        "tflm-legacy": False,
    }
    tflm.assert_same_results(bytes(model), reference.data)


def test_the_tflm_target_takes_reference_only_decodes_out(crimp):
    model, tensors = build(REFERENCE_ONLY["lstm_int8"])
    reference = crimp.compress(model, UNLIMITED, REFERENCE)
    assert tensors[0] in reference.decoded_indices
    portable = crimp.compress(reference.path, UNLIMITED, "--target=tflm")
    assert not portable.decoded_indices & set(tensors)
    assert loads(portable.report["after"])["tflm"]


@pytest.mark.parametrize("target", ["tflm", "tflm-reference"])
@pytest.mark.parametrize("name", SHAPE_LIKE)
def test_shape_operands_are_refused(crimp, name, target):
    spec = [entry(1, lut())]
    message = crimp.refusal(SHAPE_LIKE[name](), f"--target={target}", spec=spec)
    assert "geometry" in message


def test_output_shape_of_transpose_conv_is_refused(crimp):
    model = operators.single(operators.transpose_conv, numerics=INT8_CHANNELS)
    shape = operands(model.main)[0]
    assert model.main[shape].name in crimp.refusal(model, spec=[entry(shape, lut())])
