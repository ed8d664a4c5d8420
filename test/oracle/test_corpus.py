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


def runs_on(runtime, data):
    try:
        return bool(runtime.run(data))
    except OracleError:
        return False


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
    assert sum(bool(result.decoded) for result in results) > len(results) / 2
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


@pytest.mark.parametrize("name", paths.corpus_names("odd"))
def test_odd_models_still_run_where_they_ran(crimp, name):
    original = paths.corpus_model("odd", name)
    if b"DISPATCH_OP" in original:
        command = ("compress", crimp.file(original), "-o", crimp.path())
        done = crimp.run(*command, status=None)
        if done.returncode:
            assert (done.returncode, "DISPATCH_OP" in done.stderr) == (1, True)
            return
    result = crimp.compress(original)
    assert len(result.data) <= len(original)
    assert zip_contents(result.data) == zip_contents(original)
    for path in (result.source, result.path):
        assert_accounts_for(crimp.inspect(path), path.read_bytes())
    crimp.run("verify", result.source, result.path)

    if runs_on(tflm, original):
        assert result.report["target"] == "tflm"
        assert_exact_on_tflm(result)
        assert_estimates_hold(result)
        assert_default_growth(result)
    elif runs_on(litert, original):
        assert loads(result.report["after"])["litert"]
        litert.assert_same_results(original, result.data)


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
