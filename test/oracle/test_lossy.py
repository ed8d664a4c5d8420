"""--lossy on int8 models, judged on TensorFlow Lite Micro."""

import os
import re

import numpy as np
import pytest
from corpus_files import CORPUS, needs_corpus

from .support import digits, layers, networks, tflm
from .support.builder import Model, quant, table, unpack
from .support.compiled import save
from .support.inputs import random_input
from .support.layers import INT8_CHANNELS
from .support.paths import DIGITS, corpus_model
from .support.tools import UNLIMITED

LOSSY = ("--lossy", "--strip=all", UNLIMITED)


def classify(model, images):
    return np.concatenate(tflm.run_each(model, images[:, None])).argmax(axis=1)


def accuracy(model):
    images, labels = digits.held_out()
    return np.mean(classify(model, digits.quantize(images)) == labels)


def noise(model, count):
    graph = unpack(bytes(model)).subgraphs[0]
    shape = graph.tensors[graph.inputs[0]].shape
    return np.stack([random_input(shape, np.int8, turn, 0) for turn in range(count)])


@pytest.fixture
def calibration(crimp):
    return f"--calibration={save(crimp, digits.calibration_images())}"


def test_the_example_fits_half_its_size_with_no_data(crimp):
    result = crimp.compress(DIGITS, *LOSSY, "--max-size=22000")
    assert 0.98 * 22000 <= len(result.data) <= 22000
    assert accuracy(result.data) >= accuracy(DIGITS.read_bytes()) - 0.015
    assert result.report["lossy"]["fidelity"] is None
    text = crimp.run("compress", DIGITS, "-o", crimp.path(), *LOSSY, "--max-size=22000")
    assert "was not measured" in " ".join(text.stdout.split())


def test_calibration_loses_less_at_the_same_size(crimp, calibration):
    blind = crimp.compress(DIGITS, *LOSSY, "--max-size=14000")
    result = crimp.compress(DIGITS, *LOSSY, "--max-size=14000", calibration)
    assert 0.97 * 14000 <= len(result.data) <= 14000
    assert accuracy(result.data) >= accuracy(DIGITS.read_bytes()) - 0.015
    lossy = result.report["lossy"]
    assert (lossy["calibration_samples"], lossy["fidelity"]["samples"]) == (160, 40)

    inputs = f"--inputs={save(crimp, digits.held_out()[0])}"
    errors = [
        crimp.json("verify", DIGITS, r.path, inputs)["relative_error"]
        for r in (result, blind)
    ]
    assert 0 < errors[0] < errors[1]


def test_the_result_depends_on_neither_threads_nor_the_form_of_the_inputs(
    crimp, calibration
):
    expected = crimp.compress(DIGITS, *LOSSY, "--max-size=16000", calibration).data
    archive = crimp.path(".npz")
    np.savez_compressed(
        archive, image=digits.quantize(digits.calibration_images())[:, None]
    )
    cpus = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cpus)})
    try:
        result = crimp.compress(
            DIGITS, *LOSSY, "--max-size=16000", f"--calibration={archive}"
        )
    finally:
        os.sched_setaffinity(0, cpus)
    assert result.data == expected


def test_nothing_changes_if_lossless_fits(crimp, calibration):
    result = crimp.compress(DIGITS, "--lossy", "--max-size=52000", calibration)
    assert result.data == crimp.compress(DIGITS).data
    assert result.report["lossy"]["changed_tensors"] == 0


def test_nothing_is_lost_without_the_flag(crimp, calibration):
    assert "--lossy" in crimp.refusal(DIGITS, "--max-size=22000")
    for flag in (calibration, "--sweep", "--min-agreement=0.9"):
        assert "need --lossy" in crimp.run("compress", DIGITS, flag, status=2).stderr


def test_an_unmet_budget_names_a_size_that_can_be_met(crimp):
    message = crimp.refusal(DIGITS, *LOSSY, "--max-size=3000")
    smallest = int(re.search(r"smallest size reachable .* is (\d+) bytes", message)[1])
    assert (
        len(crimp.compress(DIGITS, *LOSSY, f"--max-size={smallest}").data) <= smallest
    )


def test_the_arena_holds_and_what_it_leaves_plain_stays_exact(crimp):
    model = networks.mlp()
    limit = tflm.arena_total(bytes(model)) + 12000
    lossless = crimp.compress(model, f"--max-arena={limit}")
    budget = len(lossless.data) * 9 // 10
    result = crimp.compress(
        model, "--lossy", f"--max-arena={limit}", f"--max-size={budget}"
    )
    assert len(result.data) <= budget
    assert tflm.run(result.data, arena=limit)
    changed = [row for row in result.report["tensors"] if row["approximate"]]
    assert changed
    assert all(row["codec"] != "none" for row in changed)


def test_layers_that_it_cannot_treat_stay_exact(crimp):
    model = Model()
    g = model.main
    x = layers.network_input(g, [1, 128], INT8_CHANNELS)
    tied = layers.parameters(g, [128, 128], INT8_CHANNELS)
    for _ in range(2):
        x = layers.apply_dense(g, x, *tied, INT8_CHANNELS)
    g.output(layers.dense(g, x, 256, INT8_CHANNELS, bias=False))
    budget = len(crimp.compress(model, UNLIMITED).data) - 3000
    result = crimp.compress(model, "--lossy", UNLIMITED, f"--max-size={budget}")
    changed = {row["index"] for row in result.report["tensors"] if row["approximate"]}
    assert changed == {layers.operands(g)[1]}
    assert (
        tflm.run(result.data, inner=(x,))["tensor", x, 0]
        == tflm.run(bytes(model), inner=(x,))["tensor", x, 0]
    )


def test_min_agreement_and_the_sweep(crimp, calibration):
    page = crimp.path(".html")
    result = crimp.compress(
        DIGITS, *LOSSY, calibration, "--min-agreement=0.95", "--sweep", f"--html={page}"
    )
    lossy = result.report["lossy"]
    held_back = digits.quantize(digits.calibration_images())[4::5]
    agreement = np.mean(
        classify(result.data, held_back) == classify(DIGITS.read_bytes(), held_back)
    )
    assert agreement >= 0.95
    assert lossy["fidelity"]["agreement"] >= 0.95
    assert len(result.data) < lossy["lossless_size"] / 2

    sizes = [point["size"] for point in lossy["sweep"]]
    errors = [point["fidelity"]["relative_error"] for point in lossy["sweep"]]
    assert len(sizes) >= 8
    assert sizes == sorted(sizes, reverse=True)
    assert errors[0] < 0.01 < errors[-1]
    assert "<svg" in page.read_text()


def test_agreement_covers_every_output(crimp):
    model = Model()
    g = model.main
    x = layers.network_input(g, [1, 64], INT8_CHANNELS)
    g.output(g.op("RELU", [x], _like(g, x)))
    g.output(layers.dense(g, layers.dense(g, x, 256, INT8_CHANNELS), 4, INT8_CHANNELS))
    calibration = f"--calibration={save(crimp, noise(model, 200))}"
    result = crimp.compress(model, *LOSSY, calibration, "--min-agreement=0.95")
    held_back = f"--inputs={save(crimp, noise(model, 200)[4::5])}"
    assert (
        crimp.json("verify", result.source, result.path, held_back)["relative_error"]
        < 0.1
    )


def test_agreement_needs_inputs_of_several_classes(crimp):
    same = f"--calibration={save(crimp, np.zeros((60, 24, 24, 1)))}"
    assert "agreement says nothing" in crimp.refusal(
        DIGITS, *LOSSY, same, "--min-agreement=0.9"
    )


def test_a_ruined_model_gets_a_warning_or_is_refused(crimp):
    model = networks.mlp()
    flags = (*LOSSY, f"--calibration={save(crimp, noise(model, 100))}")
    message = crimp.refusal(model, *flags, "--max-size=1")
    flags += ("--max-size=" + re.search(r"is (\d+) bytes", message)[1],)
    assert any(
        "much is lost" in line for line in crimp.compress(model, *flags).warnings
    )
    assert "--min-agreement is not met" in crimp.refusal(
        model, *flags, "--min-agreement=0.95"
    )


def test_a_remedy_states_what_it_reaches_with_loss(crimp):
    model = networks.mlp()
    limit = tflm.arena_total(bytes(model)) + 12000
    message = crimp.refusal(model, "--lossy", f"--max-arena={limit}", "--max-size=1")
    size = re.search(r"with --max-arena=unlimited it would take (\d+)", message)[1]
    assert f"is {size} bytes" in crimp.refusal(
        model, "--lossy", UNLIMITED, "--max-size=1"
    )


def _like(g, x, shape=None):
    return g.tensor(g[x].shape if shape is None else shape, "int8", g[x].quantization)


def _pool(name):
    options = table(
        "Pool2DOptions", strideW=2, strideH=2, filterWidth=2, filterHeight=2
    )
    return lambda g, x: g.op(name, [x], _like(g, x, [1, 2, 2, 32]), options)


PATHS = {
    "relu": lambda g, x: g.op("RELU", [x], _like(g, x)),
    "average": _pool("AVERAGE_POOL_2D"),
    "max": _pool("MAX_POOL_2D"),
    "mean": lambda g, x: g.op(
        "MEAN",
        [x, g.constant(np.int32([1, 2]))],
        _like(g, x, [1, 1, 1, 32]),
        table("ReducerOptions", keepDims=True),
    ),
    "pad": lambda g, x: g.op(
        "PAD",
        [x, g.constant(np.int32([[0, 0], [1, 0], [0, 1], [0, 0]]))],
        _like(g, x, [1, 5, 5, 32]),
    ),
    "concatenation": lambda g, x: g.op(
        "CONCATENATION",
        [x, x],
        _like(g, x, [1, 4, 4, 64]),
        table("ConcatenationOptions", axis=3),
    ),
    "depthwise": lambda g, x: layers.depthwise(g, x, INT8_CHANNELS),
    "without_a_derivative": lambda g, x: g.op(
        "TRANSPOSE", [x, g.constant(np.int32([0, 2, 1, 3]))], _like(g, x)
    ),
}


@pytest.mark.parametrize("path", PATHS)
def test_bits_go_to_the_branch_that_matters(crimp, path):
    """Two branches are alike, but one is scaled down before they are added."""
    model = Model()
    g = model.main
    source = layers.network_input(g, [1, 4, 4, 32], INT8_CHANNELS)
    weights, ends = [], []
    for gain in (127, 30):
        x = layers.conv(g, source, 32, INT8_CHANNELS)
        weights.append(layers.operands(g)[1])
        values = np.clip(g.rng.normal(0, 20, g[weights[-1]].shape), -127, 127)
        g[weights[-1]].buffer = model.buffer(values.astype(np.int8).tobytes())
        x = PATHS[path](g, x)
        factor = g.constant(np.int8([gain]), quant(1 / 127))
        ends.append(g.op("MUL", [x, factor], _like(g, x), table("MulOptions")))
    g.output(g.op("ADD", ends, _like(g, ends[0]), table("AddOptions")))

    calibration = f"--calibration={save(crimp, noise(model, 100))}"
    result = crimp.compress(model, *LOSSY, calibration, "--max-size=9500")
    strong, weak = (8 * result.row(i)["stored_bytes"] / (32 * 9 * 32) for i in weights)
    # A quarter of the gain is worth two bits.
    assert 1 < strong - weak < 3


def test_with_no_data_bits_go_to_the_branch_of_wider_range(crimp):
    model = Model()
    g = model.main
    source = layers.network_input(g, [1, 4, 4, 32], INT8_CHANNELS)
    weights, ends = [], []
    for scale in (0.4, 0.1):
        ends.append(layers.conv(g, source, 32, INT8_CHANNELS))
        g[ends[-1]].quantization = quant(scale)
        weights.append(layers.operands(g)[1])
        values = np.clip(g.rng.normal(0, 20, g[weights[-1]].shape), -127, 127)
        g[weights[-1]].buffer = model.buffer(values.astype(np.int8).tobytes())
    g.output(g.op("ADD", ends, _like(g, ends[0]), table("AddOptions")))

    result = crimp.compress(model, *LOSSY, "--max-size=9500")
    strong, weak = (8 * result.row(i)["stored_bytes"] / (32 * 9 * 32) for i in weights)
    assert 1 < strong - weak < 3


@needs_corpus
@pytest.mark.parametrize(
    ("name", "budget"),
    [("ad01", 100000), ("kws", 22000), ("str_ww", 36000), ("vww", 70000)],
)
def test_other_models_fit_and_run(crimp, name, budget):
    model = corpus_model("bench", name)
    for flags in ([], [f"--calibration={save(crimp, noise(model, 50))}"]):
        result = crimp.compress(model, *LOSSY, f"--max-size={budget}", *flags)
        assert result.report["lossy"]["changed_tensors"] > 0
        assert 0.97 * budget <= len(result.data) <= budget
        assert tflm.run(result.data, invocations=1)


@needs_corpus
def test_resnet_keeps_its_answers_in_37000_bytes(crimp):
    folder, model = CORPUS / "cifar10", corpus_model("bench", "resnet")
    result = crimp.compress(
        model, *LOSSY, "--max-size=37000", f"--calibration={folder / 'calibration.npy'}"
    )
    images = np.load(folder / "test_inputs.npy")[:200]
    assert np.mean(classify(result.data, images) == classify(model, images)) >= 0.9
