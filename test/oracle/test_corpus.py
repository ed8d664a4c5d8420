"""Real models: exactness, arenas and the size targets."""

import functools
from statistics import geometric_mean

import pytest
from corpus_files import needs_corpus

from .support import litert, paths, tflm
from .support.arena import (
    assert_default_growth,
    assert_estimates_hold,
    assert_really_fits,
)
from .support.features import zip_contents
from .support.fields import assert_equal_fields, fields
from .support.isolation import OracleError
from .support.reports import assert_accounts_for, loads
from .support.tools import UNLIMITED, Tools

pytestmark = needs_corpus

BENCH = paths.corpus_names("bench")
REFERENCE = "--target=tflm-reference"
# Flags, and the geometric mean of the sizes that they must reach.
SETTINGS = {
    "default": ([], 0.78),
    "codecs_only": ([REFERENCE, UNLIMITED, "--strip=none"], 0.88),
    "smallest": ([REFERENCE, UNLIMITED, "--strip=all"], 0.705),
}

# The odd models by where they run as they are. Any that is not listed runs on LiteRT.
ODD_ON_TFLM = [
    "aeq_float_holding_int4_values",
    "coral_lstm_mnist",
    "dtln_fp32",
    "litert_constant_output",
    "litert_while",
    "mww_okay_nabu_v2",
    "silabs_rock_paper_scissors",
]
# They need an NPU, have no graph, and need TensorFlow's own operators.
ODD_ON_NEITHER = [
    "himax_face_detect_vela",
    "litert_zero_subgraphs",
    "support_flex_sentencepiece",
]
ODD_ON_LITERT = sorted(
    {*paths.corpus_names("odd")} - {*ODD_ON_TFLM, *ODD_ON_NEITHER, paths.ODD_REFUSED}
)


@pytest.fixture(scope="module")
def compressed(tmp_path_factory):
    crimp = Tools(tmp_path_factory.mktemp("bench"))

    @functools.cache
    def compress(name, setting):
        return crimp.compress(paths.corpus_model("bench", name), *SETTINGS[setting][0])

    return compress


def assert_exact_on_tflm(result):
    original = result.source.read_bytes()
    # The largest models keep no state, and take a second for each invocation.
    invocations = 1 if len(original) > 500_000 else tflm.INVOCATIONS
    tflm.assert_same_results(original, result.data, invocations)


@pytest.mark.parametrize("setting", SETTINGS)
@pytest.mark.parametrize("name", BENCH)
def test_bench_models_stay_exact(compressed, name, setting):
    result = compressed(name, setting)
    assert len(result.data) < result.source.stat().st_size
    assert_exact_on_tflm(result)


@pytest.mark.parametrize("setting", SETTINGS)
@pytest.mark.parametrize("name", BENCH)
def test_bench_reports_hold(crimp, compressed, name, setting):
    result = compressed(name, setting)
    for path in (result.source, result.path):
        assert_accounts_for(crimp.inspect(path), path.read_bytes())
    assert_estimates_hold(result)
    assert_really_fits(result, result.report["after"]["arena"]["required"])
    if setting == "default":
        assert result.report["target"] == "tflm"
        assert_default_growth(result)


@pytest.mark.parametrize("setting", SETTINGS)
def test_bench_size_targets(compressed, setting):
    results = [compressed(name, setting) for name in BENCH]
    assert len(results) == 13
    # By default, the others would need too much arena for what decoding saves.
    least_decoded = 6 if setting == "default" else 7
    assert sum(bool(result.decoded) for result in results) >= least_decoded
    ratios = [len(result.data) / result.source.stat().st_size for result in results]
    assert geometric_mean(ratios) <= SETTINGS[setting][1]


@pytest.mark.parametrize(
    ("name", "arena", "size"),
    [("ad01", 26_000, 188_000), ("resnet_large", 156_000, 428_000)],
)
def test_tight_arenas(crimp, name, arena, size):
    model = paths.corpus_model("bench", name)
    result = crimp.compress(model, "--strip=all", f"--max-arena={arena}")
    assert len(result.data) <= size
    assert_really_fits(result, arena)
    assert_estimates_hold(result)
    assert_exact_on_tflm(result)


@pytest.mark.parametrize("name", BENCH)
def test_bench_plans_replay(crimp, name):
    plan = crimp.path(".yaml")
    planned = crimp.compress(paths.corpus_model("bench", name), f"--emit-spec={plan}")
    assert crimp.compress(planned.source, f"--spec={plan}").data == planned.data
    crimp.run("verify", planned.source, planned.path)


# LiteRT cannot run the other two as they are.
@pytest.mark.parametrize("name", sorted({*BENCH} - {"keyword_8bit", "person_detect"}))
def test_fully_stripped_bench_models_run_on_litert(crimp, name):
    original = paths.corpus_model("bench", name)
    result = crimp.compress(original, "--target=litert", "--strip=all")
    assert len(result.data) < len(original)
    litert.assert_same_results(original, result.data)


@pytest.mark.parametrize("strip", ["safe", "all"])
@pytest.mark.parametrize("name", ["mww_okay_nabu_v2", "silabs_rock_paper_scissors"])
def test_production_models_shrink_and_stay_exact(crimp, name, strip):
    original = paths.corpus_model("odd", name)
    result = crimp.compress(original, f"--strip={strip}")
    assert result.report["target"] == "tflm"
    assert len(result.data) < len(original)
    tflm.assert_same_results(original, result.data, invocations=8)
    assert_estimates_hold(result)
    assert_default_growth(result)


def compress_odd(crimp, name):
    """Returns the original and the result, after the checks that need no runtime."""
    original = paths.corpus_model("odd", name)
    result = crimp.compress(original)
    assert len(result.data) <= len(original)
    assert zip_contents(result.data) == zip_contents(original)
    for path in (result.source, result.path):
        assert_accounts_for(crimp.inspect(path), path.read_bytes())
    crimp.run("verify", result.source, result.path)
    return original, result


@pytest.mark.parametrize("name", ODD_ON_TFLM)
def test_odd_models_still_run_on_tflm(crimp, name):
    _, result = compress_odd(crimp, name)
    assert result.report["target"] == "tflm"
    assert_exact_on_tflm(result)
    assert_estimates_hold(result)
    assert_default_growth(result)


@pytest.mark.parametrize("name", ODD_ON_LITERT)
def test_odd_models_still_run_on_litert(crimp, name):
    original, result = compress_odd(crimp, name)
    with pytest.raises(OracleError):
        tflm.run(original)
    assert loads(result.report["after"])["litert"]
    litert.assert_same_results(original, result.data)


@pytest.mark.parametrize("name", ODD_ON_NEITHER)
def test_odd_models_that_no_oracle_runs_keep_their_fields(crimp, name):
    original, result = compress_odd(crimp, name)
    for runtime in (tflm, litert):
        with pytest.raises(OracleError):
            runtime.run(original)
    assert not result.decoded
    assert loads(result.report["after"]) == loads(result.report["before"])
    expected = fields(original)
    # Tensors with empty buffers come to share buffer 0, which has no data field.
    for graph in expected["subgraphs"] or []:
        for tensor in graph["tensors"]:
            tensor["buffer"] = tensor["buffer"] or None
    assert_equal_fields(expected, crimp.compress(original, "--strip=none").data)


def test_code_that_an_operator_finds_by_its_offset_is_refused(crimp):
    message = crimp.refusal(paths.corpus_model("odd", paths.ODD_REFUSED))
    assert "DISPATCH_OP may refer to them by a file offset" in message


@pytest.mark.parametrize(
    "name",
    [
        "aeq_kv_cache_two_signatures",
        "aeq_sdpa_composite",
        "coral_lstm_mnist",
        "coral_mobilenet_v1_025_uint8_zip",
        "litert_buffers_outside_flatbuffer",
        "litert_int4_blockwise",
        "litert_lstm_quantized",
        "litert_while",
        "mediapipe_face_sparse_fp16",
        "mww_okay_nabu_v2",
    ],
)
def test_fully_stripped_odd_models_run_on_litert(crimp, name):
    original = paths.corpus_model("odd", name)
    result = crimp.compress(original, "--target=litert", "--strip=all")
    assert len(result.data) < len(original)
    litert.assert_same_results(original, result.data)
