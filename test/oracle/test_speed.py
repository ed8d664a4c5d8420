"""What crimp does for speed must not change results. Nothing here is timed."""

import subprocess
import sys

import pytest
import yaml

from .support import networks, paths, tflm
from .support.specs import entry, huffman
from .support.tools import UNLIMITED


@pytest.mark.parametrize("flags", [[], [UNLIMITED, "--max-slowdown=2"]])
@pytest.mark.parametrize("network", [networks.cnn, networks.mlp])
def test_any_number_of_threads_gives_the_same_file(crimp, network, flags):
    source = crimp.file(network())
    results = [crimp.compress(source, *flags, f"--threads={n}") for n in (1, 2, 7)]
    assert results[0].decoded or flags
    assert len({result.data for result in results}) == 1


def test_a_wider_root_is_larger_and_faster_and_runs_on_tflm(crimp):
    model, results = networks.mlp(), []
    for width in (0, 6, 15):
        spec = [entry(1, huffman(root_bitwidth=width))]
        results.append(crimp.compress(model, spec=spec))
        tflm.assert_same_results(bytes(model), results[-1].data)
    narrow, middle, wide = results
    assert len(narrow.data) < len(middle.data) < len(wide.data)
    slowdowns = [r.report["after"]["slowdown"] for r in results]
    assert slowdowns[0] > slowdowns[1] > slowdowns[2]


@pytest.mark.parametrize("width", [-1, 16])
def test_a_root_width_out_of_range_is_refused(crimp, width):
    spec = [entry(1, huffman(root_bitwidth=width))]
    assert f"root_bitwidth {width}" in crimp.refusal(networks.mlp(), spec=spec)


@pytest.mark.parametrize("flags", [[], [UNLIMITED]])
def test_roots_widen_when_time_binds_and_the_spec_replays_them(crimp, flags):
    model, plan = networks.mlp(), crimp.path(".yaml")
    flags = [*flags, "--codecs=huffman", f"--emit-spec={plan}"]

    def root_widths():
        entries = yaml.safe_load(plan.read_text())["tensors"]
        options = [entry["compression"][0]["huffman"] or {} for entry in entries]
        return {option.get("root_bitwidth", 0) for option in options}

    free = crimp.compress(model, *flags, "--max-slowdown=1000")
    if UNLIMITED not in flags:
        # Here a wider root is nearly free, and goes only if the size needs that.
        assert root_widths() == {6}
        free = crimp.compress(model, *flags, f"--max-size={len(free.data) - 1}")
    assert root_widths() == {0}

    limit = 0.85 * free.report["after"]["slowdown"]
    bound = crimp.compress(model, *flags, f"--max-slowdown={limit}")
    assert min(root_widths()) > 0
    assert bound.report["after"]["slowdown"] <= limit
    assert len(free.data) < len(bound.data) < 1.02 * len(free.data)
    assert crimp.compress(model, f"--spec={plan}").data == bound.data
    tflm.assert_same_results(bytes(model), bound.data)


@pytest.mark.parametrize(
    ("script", "arguments", "row"),
    [
        ("bench_compiler.py", [paths.DIGITS.parent], "| Geometric mean |"),
        ("bench_scaling.py", ["300", "1000000"], "| 300 tensors: memory |"),
        ("bench_stock.py", [paths.DIGITS.parent], "| Huffman, root of 8 |"),
    ],
)
def test_the_benchmarks_run(script, arguments, row):
    command = [sys.executable, paths.ROOT / "benchmarks" / script, paths.BIN / "crimp"]
    assert row in subprocess.check_output([*command, *arguments], text=True)
