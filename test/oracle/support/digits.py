"""The data that the example model was trained on and held out from."""

import functools
from importlib.metadata import distribution

import numpy as np

from .builder import unpack
from .paths import DIGITS

HELD_OUT = 360


@functools.cache
def _table():
    path = distribution("scikit-learn").locate_file(
        "sklearn/datasets/data/digits.csv.gz"
    )
    return np.loadtxt(str(path), delimiter=",")


def _images(rows):
    small = rows[:, :64].reshape(-1, 8, 8) / 16
    return np.kron(small, np.ones((3, 3)))[..., None].astype(np.float32)


def calibration_images(count=200):
    return _images(_table()[:count])


def held_out():
    """Images as floats, and their labels."""
    rows = _table()[-HELD_OUT:]
    return _images(rows), rows[:, 64].astype(np.int64)


def quantize(images):
    graph = unpack(DIGITS.read_bytes()).subgraphs[0]
    record = graph.tensors[graph.inputs[0]].quantization
    levels = np.floor(images / np.float64(record.scale[0]) + 0.5) + record.zeroPoint[0]
    return np.clip(levels, -128, 127).astype(np.int8)
