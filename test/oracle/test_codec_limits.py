"""Tensors that the kernel would reject, or decode wrongly, are not encoded."""

import numpy as np
import pytest

from .support import tflm
from .support.builder import quant
from .support.networks import returned_constants
from .support.specs import entry, huffman, lut, pruning
from .support.tools import UNLIMITED

SHAPE = [8, 16, 32]
MIDDLE_AXIS = quant(np.arange(1, 17), axis=1)
CASES = {
    "uint8": ("uint8", None, [lut(), huffman(), pruning()]),
    "float16": ("float16", None, [lut(), huffman(), pruning()]),
    "huffman_on_int32": ("int32", None, [huffman()]),
    "huffman_on_bool": ("bool", None, [huffman()]),
    "huffman_on_float": ("float32", None, [huffman()]),
    "middle_axis": ("int8", MIDDLE_AXIS, [lut(), pruning()]),
    "one_scale_off_axis": ("int8", quant(0.5, axis=2), [lut(), pruning()]),
    "axis_beyond_rank": ("int8", quant(np.ones(32), axis=3), [lut(), pruning()]),
    "int16_zero_point": ("int16", quant(0.5, 1), [pruning()]),
}
CODEC_NAMES = {"lut": "lut", "huffman": "huffman", "pruning": "prune"}


def model_of(case):
    dtype, quantization, _ = CASES[case]
    values = (np.random.default_rng(0).random(SHAPE) < 0.1).astype(dtype)
    model = returned_constants([(values, quantization)])
    model.main[0].name = "awkward"
    return model


@pytest.mark.parametrize("case", CASES)
def test_spec_is_refused(crimp, case):
    for method in CASES[case][2]:
        assert "awkward" in crimp.refusal(model_of(case), spec=[entry(0, method)])


@pytest.mark.parametrize("case", CASES)
def test_planner_passes_over_the_codec(crimp, case):
    model = bytes(model_of(case))
    codecs = ",".join(CODEC_NAMES[name] for (name,) in CASES[case][2])
    limited = crimp.compress(model, UNLIMITED, "--target=tflm", f"--codecs={codecs}")
    assert not limited.decoded
    assert limited.row(0)["skipped"]

    free = crimp.compress(model, UNLIMITED, "--target=tflm")
    assert bool(free.decoded) == (len(CASES[case][2]) < 3)
    if free.decoded:
        tflm.assert_same_results(model, free.data)
