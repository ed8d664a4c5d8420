"""What each strip level drops, on each target."""

from collections import defaultdict

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

from .support import features, layers, litert, networks, paths, tflm
from .support.builder import Model
from .support.fields import assert_equal_fields, fields, vector_position
from .support.layers import operands
from .support.reports import loads
from .support.tools import UNLIMITED

LEVELS = ["none", "safe", "all"]
MODELS = {**networks.RUNNABLE, "digits": paths.DIGITS.read_bytes}


def stripped(crimp, model, level, target="tflm"):
    flags = ("--codecs=none", f"--strip={level}", f"--target={target}")
    return crimp.compress(model, *flags).data


def test_none_keeps_every_field(crimp):
    original = bytes(networks.cnn())
    result = stripped(crimp, original, "none")
    assert len(result) < len(original)
    assert_equal_fields(original, result)


@pytest.mark.parametrize("target", ["tflm", "tflm-reference", "litert"])
def test_safe_drops_only_what_no_application_reads(crimp, target):
    original = bytes(networks.cnn())
    expected = fields(original)
    actual = fields(stripped(crimp, original, "safe", target))
    expected["description"] = None
    graph = expected["subgraphs"][0]
    for index, tensor in enumerate(graph["tensors"]):
        if index not in graph["inputs"] + graph["outputs"]:
            tensor["name"] = None
        if quantization := tensor["quantization"]:
            quantization["min"] = quantization["max"] = None
            if target != "litert":
                del quantization["zeroPoint"][1:]
    if target != "litert":
        # TFLM cannot resize, so inner shape signatures may go or stay.
        for side in (expected, actual):
            for index, tensor in enumerate(side["subgraphs"][0]["tensors"]):
                if index not in graph["inputs"] + graph["outputs"]:
                    tensor["shapeSignature"] = None
    assert_equal_fields(expected, actual)


def test_safe_leaves_new_tensors_unnamed(crimp):
    result = crimp.compress(networks.mlp())
    assert result.decoded
    tensors = fields(result.data)["subgraphs"][0]["tensors"]
    assert [t["name"] for t in tensors if t["name"]] == [b"input", b"logits"]


def test_zero_points_that_differ_are_kept(crimp):
    model = networks.cnn()
    weights = operands(model.main, 0)[1]
    zero_points = model.main[weights].quantization.zeroPoint
    zero_points[-1] = 1
    tensors = fields(stripped(crimp, model, "all"))["subgraphs"][0]["tensors"]
    assert tensors[weights]["quantization"]["zeroPoint"] == zero_points.tolist()


@pytest.mark.parametrize("target", ["tflm", "litert"])
def test_all_drops_what_the_target_does_not_need(crimp, target):
    model = networks.cnn()
    after = fields(stripped(crimp, model, "all", target))
    graph = after["subgraphs"][0]
    assert not any(after[key] for key in ("description", "metadata", "signatureDefs"))
    assert not graph["name"]
    assert not any(tensor["name"] for tensor in graph["tensors"])
    for layer in range(4):
        bias = graph["tensors"][operands(model.main, layer)[2]]
        assert (bias["quantization"] is None) == (target == "tflm")
    if target == "tflm":
        assert not any(tensor["shapeSignature"] for tensor in graph["tensors"])


@pytest.mark.parametrize("name", MODELS)
def test_each_level_is_smaller_and_exact_on_tflm(crimp, name):
    original = bytes(MODELS[name]())
    results = [crimp.compress(original, f"--strip={n}", UNLIMITED) for n in LEVELS]
    sizes = [len(result.data) for result in results]
    assert len(original) > sizes[0] > sizes[1] > sizes[2]
    for result in results:
        assert result.decoded
        tflm.assert_same_results(original, result.data)


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("name", MODELS)
def test_the_litert_target_runs_on_litert(crimp, name, level):
    original = bytes(MODELS[name]())
    result = crimp.compress(original, "--target=litert", f"--strip={level}")
    assert not result.decoded
    assert len(result.data) <= len(original) - (level != "none")
    litert.assert_same_results(original, result.data)
    if level != "all":
        assert litert.signatures(result.data) == litert.signatures(original)


@pytest.mark.parametrize("level", ["none", "safe"])
def test_a_tflm_file_is_made_fit_for_litert(crimp, level):
    original = bytes(networks.cnn())
    compressed = crimp.compress(original, f"--strip={level}")
    assert compressed.decoded
    result = crimp.compress(compressed.path, "--target=litert")
    assert not result.decoded
    litert.assert_same_results(original, result.data)


def test_a_fully_stripped_tflm_file_is_refused_for_litert(crimp):
    stripped = crimp.compress(networks.cnn(), "--strip=all")
    assert "stripped for TFLM" in crimp.refusal(stripped.path, "--target=litert")


@pytest.mark.parametrize(
    "make",
    [
        networks.hybrid,
        networks.legacy_uint8,
        lambda: networks.with_custom_op("FlexErf"),
    ],
    ids=["hybrid", "uint8", "flex"],
)
def test_a_model_that_tflm_cannot_run_gets_litert(crimp, make):
    original = bytes(make())
    result = crimp.compress(original, UNLIMITED)
    assert result.report["target"] == "litert"
    assert not result.decoded
    for runtime in result.report["after"]["runtimes"]:
        if runtime["target"] != "litert":
            assert not runtime["loads"]
            assert runtime["obstacle"]
    if b"Flex" not in original:
        litert.assert_same_results(original, result.data)


def test_tflm_is_not_offered_weights_stored_after_the_flatbuffer(crimp):
    """It ignores their offsets, and would compute on whatever the arena holds."""
    original = features.trailing_buffers()
    result = crimp.compress(original, UNLIMITED)
    assert not loads(result.report["before"])["tflm"]
    assert not loads(result.report["after"])["tflm"]
    assert result.report["target"] == "litert"
    litert.assert_same_results(original, result.data)


def tensor_records(data):
    graph = schema.Model.GetRootAs(data).Subgraphs(0)
    return [graph.Tensors(n) for n in range(graph.TensorsLength())]


@pytest.mark.parametrize("level", LEVELS)
def test_identical_vectors_and_tables_are_stored_once(crimp, level):
    model = networks.mlp((32, 32, 32, 32))
    shapes, tables = defaultdict(list), defaultdict(list)
    for tensor in tensor_records(stripped(crimp, model, level)):
        quantization = tensor.Quantization()
        shapes[tensor.ShapeAsNumpy().tobytes()].append(vector_position(tensor, 0))
        tables[quantization.Scale(0)].append(quantization._tab.Pos)
    for places in (shapes, tables):
        assert max(map(len, places.values())) >= 3
        assert all(len(set(each)) == 1 for each in places.values())


@pytest.mark.parametrize("level", LEVELS)
def test_a_shape_that_reshape_writes_to_is_not_shared(crimp, level):
    model = Model()
    g = model.main
    stretched = []
    for length in (8, 24):
        x = g.input([length])
        stretched.append(g.tensor([-1, 4]))
        g.op("RESHAPE", [x, g.constant(np.int32([-1, 4]))], stretched[-1])
        rows = g.op("NEG", stretched[-1:], g.tensor([length // 4, 4]))
        g.output(layers.add(g, rows, rows))
    result = stripped(crimp, model, level)
    records = tensor_records(result)
    assert len({vector_position(records[n], 0) for n in stretched}) == 2
    assert result != bytes(model)
    assert tflm.run(result) == tflm.run(bytes(model))
