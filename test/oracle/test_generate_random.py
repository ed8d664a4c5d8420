"""Generated C equals TFLM on random graphs.

CRIMP_RANDOM_GRAPHS is a count, or a count and the first seed, as in `2000@100`.
"""

import os

import numpy as np
import pytest

from .support.builder import unpack
from .support.fields import operator_name
from .support.generated import HostCompiler, assert_generated_agrees, reference_runs
from .support.random_graphs import damaged_graph, random_graph

DEVICES = ["generic", "cortex-m0", "cortex-m4", "cortex-m55", "rv32imc"]
GOALS = ["balanced", "size", "speed", "ram"]
OPERATORS = """
    ADD AVERAGE_POOL_2D CONCATENATION CONV_2D DEPTHWISE_CONV_2D DEQUANTIZE
    EXPAND_DIMS FULLY_CONNECTED HARD_SWISH LEAKY_RELU LOGISTIC LOG_SOFTMAX MAXIMUM
    MAX_POOL_2D MEAN MINIMUM MUL PACK PAD PADV2 PRELU QUANTIZE RELU RELU6 RESHAPE
    RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR SLICE SOFTMAX SPLIT SPLIT_V SQUEEZE
    STRIDED_SLICE SUB SUM TANH TRANSPOSE UNPACK
"""


def seeds():
    count, _, first = os.environ.get("CRIMP_RANDOM_GRAPHS", "40").partition("@")
    return range(int(first or 0), int(first or 0) + int(count))


@pytest.fixture(scope="session")
def compiler(tmp_path_factory):
    return HostCompiler(tmp_path_factory.mktemp("kernels"))


@pytest.mark.parametrize("seed", seeds())
def test_random_graph(crimp, compiler, seed):
    # The two lengths share no factor, so 20 seeds make every pair.
    device, goal = DEVICES[seed % len(DEVICES)], GOALS[seed % len(GOALS)]
    flags = f"--device={device}", f"--optimize={goal}"
    assert_generated_agrees(crimp, compiler, random_graph(seed), *flags)


@pytest.mark.parametrize("seed", seeds())
def test_damaged_graph_is_refused_or_converted(crimp, seed):
    model, folder = crimp.file(damaged_graph(seed)), crimp.path("")
    done = crimp.run("generate", model, "-o", folder, status=None)
    assert done.returncode in (0, 1), done.stderr
    assert folder.exists() == (done.returncode == 0)
    # The front end must catch it, since a verifier's words mean nothing to a user.
    assert "'layer." not in done.stderr


def test_graphs_cover_every_operator():
    missing = set(OPERATORS.split())
    for seed in range(500):
        root = unpack(random_graph(seed))
        missing -= {operator_name(root, op) for op in root.subgraphs[0].operators}
        if not missing:
            break
    assert not missing


def test_most_outputs_are_not_saturated():
    shares = [
        np.mean(~np.isin(output, (-128, 127)))
        for seed in range(20)
        for output in reference_runs(random_graph(seed), turns=1)[0][1]
        if output.dtype == np.int8
    ]
    assert np.mean(shares) > 0.6
