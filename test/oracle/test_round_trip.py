"""Import and export keep everything, or refuse it by name."""

import subprocess
import sys

import pytest
from ai_edge_litert import schema_py_generated as schema
from corpus_files import needs_corpus

from .support import features, litert, networks, paths, tflm
from .support.builder import add_raw_field, table
from .support.decodes import find_decoded
from .support.features import FEATURES, zip_contents, zip_offsets_are_absolute
from .support.fields import (
    assert_equal_fields,
    fields,
    misaligned_buffers,
    operator_names,
    raw_field,
)
from .support.operators import REFERENCE_ONLY
from .support.tools import UNLIMITED

MODELS = {
    **networks.RUNNABLE,
    **FEATURES,
    "lstm": REFERENCE_ONLY["lstm_int8"][0],
    "digits": paths.DIGITS.read_bytes,
}


def assert_same_zip(original, result):
    assert zip_contents(result) == zip_contents(original)
    if zip_contents(original) and zip_offsets_are_absolute(original):
        assert zip_offsets_are_absolute(result)


def assert_round_trips(crimp, original):
    first = crimp.through_ir(original)
    assert_equal_fields(original, first)
    assert_same_zip(original, first)
    assert not misaligned_buffers(first)
    assert crimp.through_ir(first) == first, "the second trip differs"
    assert crimp.through_ir(original, "--emit-bytecode") == first, "bytecode differs"


@pytest.mark.parametrize("name", MODELS)
def test_built_models(crimp, name):
    assert_round_trips(crimp, bytes(MODELS[name]()))


@pytest.mark.parametrize("name", ["mlp", "loop"])
def test_compressed_models(crimp, name):
    result = crimp.compress(MODELS[name](), *[UNLIMITED] * (name == "loop"))
    assert result.decoded
    assert_round_trips(crimp, result.data)


@needs_corpus
@pytest.mark.parametrize(
    "name", sorted({*paths.corpus_names("odd")} - {paths.ODD_REFUSED})
)
def test_odd_corpus(crimp, name):
    assert_round_trips(crimp, paths.corpus_model("odd", name))


@needs_corpus
def test_code_that_an_operator_finds_by_its_offset_is_not_imported(crimp):
    source = crimp.file(paths.corpus_model("odd", paths.ODD_REFUSED))
    done = crimp.run("--import-tflite", source, tool="crimp-translate", status=1)
    assert "DISPATCH_OP may refer to them by a file offset" in done.stderr


def test_tools_work_in_a_pipe(crimp):
    original = data = bytes(networks.cnn())
    for tool, *flags in (
        ["crimp-translate", "--import-tflite"],
        ["crimp-opt"],
        ["crimp-translate", "--export-tflite"],
    ):
        command = [paths.BIN / tool, *flags]
        data = subprocess.check_output(command, input=data)
    assert_equal_fields(original, data)


def test_upstream_passes_neither_merge_nor_delete_operators(crimp):
    model = networks.mlp((16, 16))
    g = model.main
    for _ in range(2):
        g.op("RELU", [0], g.tensor(g[0].shape, "int8", g[0].quantization))
    result = crimp.through_ir(model, "--canonicalize", "--cse", "--symbol-dce")
    assert_equal_fields(bytes(model), result)


def test_retired_fields_are_carried(crimp):
    model = networks.mlp((16, 16))
    options = table("ResizeBilinearOptions")
    add_raw_field(options, 1, 77)
    model.main.op("RESIZE_BILINEAR", [0], model.main.tensor([1]), options)
    root = schema.Model.GetRootAs(crimp.through_ir(model))
    stored = root.Subgraphs(0).Operators(1).BuiltinOptions()
    options = schema.ResizeBilinearOptions()
    options.Init(stored.Bytes, stored.Pos)
    assert raw_field(options, 1) == 77


UNKNOWN_FIELD_HOSTS = {
    "Model": lambda model: model.root,
    "SubGraph": lambda model: model.main.record,
    "Tensor": lambda model: model.main[1],
    "QuantizationParameters": lambda model: model.main[1].quantization,
    "Buffer": lambda model: model.root.buffers[1],
    "OperatorCode": lambda model: model.root.operatorCodes[0],
    "Operator": lambda model: model.main.record.operators[0],
    "Conv2DOptions": lambda model: model.main.record.operators[0].builtinOptions,
    "Metadata": lambda model: model.root.metadata[0],
    "SignatureDef": lambda model: model.root.signatureDefs[0],
}


@pytest.mark.parametrize("host", UNKNOWN_FIELD_HOSTS)
def test_unknown_fields_are_refused_by_name(crimp, host):
    model = networks.cnn()
    add_raw_field(UNKNOWN_FIELD_HOSTS[host](model), 29, 1)
    assert host in crimp.refusal(model)
    command = ("--import-tflite", crimp.file(model))
    assert host in crimp.run(*command, tool="crimp-translate", status=1).stderr


def test_unknown_options_are_refused(crimp):
    model = networks.cnn()
    model.main.record.operators[0].builtinOptionsType = 250
    assert "250" in crimp.refusal(model)


@pytest.mark.parametrize("name", FEATURES)
def test_features_survive_compress_and_decompress(crimp, name):
    original = bytes(FEATURES[name]())
    result = crimp.compress(original, "--strip=none", UNLIMITED)
    assert_same_zip(original, result.data)
    restored = crimp.decompress(result.path)
    assert_same_zip(original, restored)
    before, after = fields(original), fields(restored)
    # An operator code that nothing uses may be pruned.
    assert all(code in before["operatorCodes"] for code in after["operatorCodes"])
    before["operatorCodes"] = after["operatorCodes"]
    assert_equal_fields(before, after)


@pytest.mark.parametrize("name", ["appended_zip", "old_opcodes", "written_twice"])
def test_features_run_on_tflm_once_compressed(crimp, name):
    original = bytes(FEATURES[name]())
    result = crimp.compress(original, UNLIMITED)
    assert find_decoded(result.data)
    assert set(operator_names(result.data)) > set(operator_names(original))
    assert_same_zip(original, result.data)
    tflm.assert_same_results(original, result.data)


@pytest.mark.parametrize("strip", ["safe", "all"])
@pytest.mark.parametrize("name", ["trailing_buffers", "sparse", "blockwise"])
def test_features_run_on_litert_once_stripped(crimp, name, strip):
    original = bytes(FEATURES[name]())
    result = crimp.compress(original, "--target=litert", f"--strip={strip}")
    assert len(result.data) < len(original)
    assert litert.run(result.data, True) == litert.run(original, True)


def test_sparse_weights_are_never_decoded(crimp):
    assert not crimp.compress(features.sparse(), "--target=tflm", UNLIMITED).decoded


def test_field_tables_match_the_installed_schema():
    script = paths.ROOT / "utils" / "derive_tflite_tables.py"
    tables = paths.ROOT / "lib" / "Format" / "TFLite" / "TFLiteTables.fbs"
    derived = subprocess.check_output([sys.executable, script], text=True)
    assert derived.splitlines() == tables.read_text().splitlines()
    assert derived == tables.read_text()
