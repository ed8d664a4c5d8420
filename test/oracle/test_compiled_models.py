"""Real models through TOSA: their results, weights and arenas."""

import functools

import numpy as np
import pytest
from corpus_files import CORPUS, needs_corpus

from .support import paths, ptd, tflm
from .support.compiled import assert_same_bits, compile_model, convert
from .support.tools import Tools

SAMPLES = 40
MODELS = [
    pytest.param(name, marks=() if name == "digits" else needs_corpus)
    for name in ("digits", "kws", "resnet", "ad01")
]
PIPELINE = (
    "crimp-fold-decodes crimp-tosa-storage-types crimp-tosa-decompose "
    "convert-tosa-to-crimp crimp-dedupe-buffers crimp-tosa-fold-weights "
    "crimp-prune-buffers crimp-tosa-number-weights crimp-set-target=name=crimp "
    "crimp-plan crimp-encode crimp-insert-decodes crimp-prune-buffers"
)


def make_samples(name):
    """Photographs for resnet, strokes for digits, and else noise like features."""
    rng = np.random.default_rng(0)
    if name == "resnet":
        images = np.load(CORPUS / "cifar10" / "test_inputs.npy")
        return images[:SAMPLES].reshape(SAMPLES, 1, 32, 32, 3)
    if name == "digits":
        coarse = rng.random((SAMPLES, 1, 4, 8, 1)).repeat(2, 2) ** 2
        return np.int8(coarse.repeat(3, 2).repeat(3, 3) * 255 - 128)
    shape, mean, spread = {"kws": ((49, 10, 1), 83, 6), "ad01": ((640,), 20, 25)}[name]
    values = rng.normal(mean, spread, (SAMPLES, 1, *shape))
    return np.int8(values.clip(-128, 127))


class Model:
    def __init__(self, crimp, name):
        is_example = name == "digits"
        self.data = (
            paths.DIGITS.read_bytes()
            if is_example
            else paths.corpus_model("bench", name)
        )
        self.text = convert(crimp, self.data)
        self.samples = make_samples(name)
        self.plain = compile_model(crimp, self.text, "--codecs=none", external=True)
        self.compressed = compile_model(crimp, self.text, external=True)
        self.results = self.plain.run(self.samples)

    def assert_same_results(self, library):
        assert library.encoded
        assert_same_bits(library.run(self.samples), self.results)


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    crimp = Tools(tmp_path_factory.mktemp("models"))
    return functools.cache(lambda name: Model(crimp, name))


def stored_int8_weights(library):
    data = library.weights.read_bytes()
    places = ptd.entries(data)
    constants = library.report["constants"]
    return [data[places[c["name"]]] for c in constants if c["type"].endswith("xi8")]


def entropy_bytes(data):
    counts = np.unique(np.frombuffer(data, np.uint8), return_counts=True)[1]
    return -(counts * np.log2(counts / len(data))).sum() / 8


@pytest.mark.parametrize("name", MODELS)
def test_agrees_with_tflm_bit_for_bit(load, name):
    model = load(name)
    expected = np.array(tflm.run_each(model.data, model.samples))
    assert len(np.unique(expected, axis=0)) > SAMPLES // 2
    assert_same_bits(model.results, [expected])


@pytest.mark.parametrize("name", MODELS)
def test_compression_changes_no_bit(load, name):
    model = load(name)
    assert not model.plain.encoded
    model.assert_same_results(model.compressed)


@pytest.mark.parametrize("name", MODELS)
def test_bytecode_with_linked_weights(crimp, load, name):
    model = load(name)
    bytecode = convert(crimp, model.data, ".mlirbc")
    model.assert_same_results(compile_model(crimp, bytecode))


@pytest.mark.parametrize("name", MODELS)
def test_upstream_passes_between_ours_change_no_bit(crimp, load, name):
    model, path = load(name), crimp.path(".mlir")
    clean = ["--canonicalize", "--cse", "--symbol-dce"]
    flags = [flag for step in PIPELINE.split() for flag in (f"--{step}", *clean)]
    crimp.run(model.text, *clean, *flags, "-o", path, tool="crimp-opt")
    assert "crimp.decode" in path.read_text()
    model.assert_same_results(compile_model(crimp, path))


@pytest.mark.parametrize("name", MODELS)
def test_int8_weights_are_near_their_entropy(load, name):
    model = load(name)
    plain, stored = map(stored_int8_weights, (model.plain, model.compressed))
    assert len(stored) == len(plain) > 0
    entropy = sum(map(entropy_bytes, plain))
    assert entropy <= sum(map(len, stored)) <= 1.03 * entropy


@pytest.mark.parametrize("name", MODELS)
def test_the_arena_is_smaller_than_tflms(load, name):
    model = load(name)
    assert model.compressed.function()["arena_bytes"] < tflm.arena_total(model.data)
