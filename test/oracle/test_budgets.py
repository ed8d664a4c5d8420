"""The planner under --max-arena, --max-slowdown and --max-size."""

import numpy as np
import pytest
from tool_runner import numbers

from .support import layers, networks, paths, tflm
from .support.arena import assert_default_growth, assert_really_fits
from .support.builder import Model, quant
from .support.fields import operator_names
from .support.specs import entry, huffman
from .support.tools import UNLIMITED

MODELS = {**networks.RUNNABLE, "digits": paths.DIGITS.read_bytes}


@pytest.mark.parametrize("name", MODELS)
def test_by_default_the_arena_grows_by_a_third_of_the_saving(crimp, name):
    assert_default_growth(crimp.compress(MODELS[name]()))


def test_the_default_limit_is_met_by_slicing_not_by_giving_up(crimp):
    result = crimp.compress(networks.mlp())
    free = crimp.compress(networks.mlp(), UNLIMITED)
    assert "CONCATENATION" in operator_names(result.data)
    assert "CONCATENATION" not in operator_names(free.data)
    assert len(free.data) < len(result.data) < 1.1 * len(free.data)


def test_the_slice_size_is_chosen_per_layer(crimp):
    result = crimp.compress(networks.mlp(), "--max-arena=26000")
    slices = [result.row(tensor)["slices"] for tensor in (1, 4, 7)]
    assert slices[0] > slices[1] > slices[2] == 1


def test_hundreds_of_constants_in_one_decode_fill_the_budget(crimp):
    model = Model()
    g = model.main
    size, budget = 4096, 1_000_000
    g.output(g.input([size], "int8", quant(1)))
    for _ in range(400):
        g.output(g.constant(model.rng.integers(0, 4, size, np.int8), quant(1)))
    result = crimp.compress(model, f"--max-arena={budget}")
    assert 0.97 * budget < result.report["after"]["arena"]["required"] <= budget
    assert_really_fits(result, budget)


@pytest.mark.parametrize("name", ["mlp", "cnn", "cnn_float", "accumulator"])
def test_max_arena_really_fits_and_more_never_hurts(crimp, name):
    original = bytes(MODELS[name]())
    least = crimp.inspect(original)["arena"]["required"]
    sizes = []
    for extra in (0, 1000, 3000, 6000, 12000, 25000, 50000, 100000):
        result = crimp.compress(original, f"--max-arena={least + extra}")
        assert tflm.arena_total(result.data) <= least + extra
        assert_really_fits(result, least + extra)
        sizes.append(len(result.data))
    assert result.decoded
    tflm.assert_same_results(original, result.data)
    assert sizes == sorted(sizes, reverse=True)
    assert sizes[-1] == len(crimp.compress(original, UNLIMITED).data)


@pytest.mark.parametrize("seed", range(8))
def test_a_looser_arena_is_never_worse(crimp, seed):
    model = crimp.file(networks.random_network(seed))
    free = crimp.compress(model, UNLIMITED)
    low, high = (free.report[side]["arena"]["required"] for side in ("before", "after"))
    budgets = sorted(np.random.default_rng(seed).integers(low, high + 1, 7))
    results = [crimp.compress(model, f"--max-arena={n}") for n in budgets] + [free]
    sizes = [len(result.data) for result in results]
    assert sizes == sorted(sizes, reverse=True)

    # The arena that a report states is enough for the same file again.
    for result in results[3], free:
        required = result.report["after"]["arena"]["required"]
        again = crimp.compress(model, f"--max-arena={required}")
        assert len(again.data) == len(result.data)


@pytest.mark.parametrize(("values", "codec"), [(2, "lut"), (40, "huffman")])
def test_slices_are_cut_for_size_where_their_values_differ(crimp, values, codec):
    model = Model()
    g = model.main
    shares = 0.7 ** np.arange(values) if codec == "huffman" else np.ones(values)
    steps = g.rng.choice(values, (4, 16, 1024), p=shares / shares.sum())
    rows = np.int8(steps + 50 * np.arange(-2, 2)[:, None, None]).reshape(64, 1024)
    x = layers.network_input(g, [1, 1024], layers.INT8)
    weights = g.constant(rows, quant(1e-5))
    g.output(layers.apply_dense(g, x, weights, -1, layers.INT8))

    spec = crimp.path(".yaml")
    result = crimp.compress(model, UNLIMITED, f"--emit-spec={spec}")
    assert (result.row(weights)["codec"], result.row(weights)["slices"]) == (codec, 4)
    tflm.assert_same_results(bytes(model), result.data)
    assert crimp.compress(model, f"--spec={spec}").data == result.data


def test_a_wider_root_is_taken_where_it_is_nearly_free(crimp):
    model = Model()
    g = model.main
    rows = np.int8(np.clip(np.rint(g.rng.laplace(0, 12, (256, 1024))), -127, 127))
    x = layers.network_input(g, [1, 1024], layers.INT8)
    g.output(layers.apply_dense(g, x, g.constant(rows, quant(1e-5)), -1, layers.INT8))
    smallest = crimp.compress(model, spec=[entry(1, huffman())])
    chosen = crimp.compress(model, UNLIMITED)
    assert len(chosen.data) <= 1.003 * len(smallest.data)
    assert (
        chosen.report["after"]["slowdown"] < 0.9 * smallest.report["after"]["slowdown"]
    )


def test_an_arena_that_the_plain_model_exceeds_is_an_error(crimp):
    assert "--max-arena" in crimp.refusal(networks.cnn(), "--max-arena=1000")


def test_max_slowdown_is_met_and_more_never_hurts(crimp):
    model, sizes = networks.cnn(), []
    for limit in (1, 1.05, 1.2, 1.5, 2, 5, 100):
        result = crimp.compress(model, UNLIMITED, f"--max-slowdown={limit}")
        assert 1 <= result.report["after"]["slowdown"] <= limit
        assert bool(result.decoded) == (result.report["after"]["slowdown"] > 1)
        assert not result.warnings
        sizes.append(len(result.data))
    assert sizes == sorted(sizes, reverse=True)
    assert len(set(sizes)) > 2


def test_a_large_slowdown_warns_and_names_the_flag(crimp):
    result = crimp.compress(networks.mlp())
    assert result.report["before"]["slowdown"] == 1
    assert result.report["after"]["slowdown"] > 2
    assert any("--max-slowdown" in line for line in result.warnings)
    assert not crimp.compress(networks.mlp(), "--max-slowdown=1000").warnings


def test_convolutions_slow_down_little(crimp):
    model = networks.cnn()
    spec = [entry(model.main.record.operators[2].inputs[1], huffman())]
    result = crimp.compress(model, spec=spec)
    assert 1 < result.report["after"]["slowdown"] < 2
    assert not result.warnings


def test_max_size_is_met_to_the_byte_or_the_smallest_size_is_given(crimp):
    flags = (UNLIMITED, "--strip=all")
    smallest = crimp.compress(networks.cnn(), *flags)
    size = len(smallest.data)
    assert (
        len(crimp.compress(smallest.source, *flags, f"--max-size={size}").data) == size
    )
    message = crimp.refusal(smallest.source, *flags, f"--max-size={size - 1}")
    assert size in numbers(message)


@pytest.mark.parametrize(
    ("flags", "help_"),
    [
        (["--strip=none", UNLIMITED], "--strip"),
        (["--strip=all", "--max-arena=5000"], "--max-arena"),
        (["--strip=all", UNLIMITED, "--max-slowdown=1.5"], "--max-slowdown"),
    ],
)
def test_a_missed_size_says_what_would_help(crimp, flags, help_):
    size = len(crimp.compress(networks.mlp(), *flags).data)
    message = crimp.refusal(networks.mlp(), *flags, f"--max-size={size - 1}")
    assert size in numbers(message)
    assert help_ in message


def test_all_three_budgets_at_once(crimp):
    flags = ("--max-arena=20000", "--max-slowdown=8", "--max-size=110000")
    result = crimp.compress(networks.mlp(), *flags)
    assert len(result.data) <= 110000
    assert result.report["after"]["slowdown"] <= 8
    assert_really_fits(result, 20000)


@pytest.mark.parametrize(
    ("text", "size"), [("30K", 30720), ("30KiB", 30720), ("0.03125M", 32768)]
)
def test_sizes_take_suffixes(crimp, text, size):
    message = crimp.refusal(networks.mlp(), f"--max-size={text}")
    assert size in numbers(message)


def test_a_spec_switches_off_the_default_limit_and_slicing(crimp):
    result = crimp.compress(networks.mlp(), spec=[entry(1, huffman())])
    assert len(result.decoded) == 1
    assert tflm.arena_total(result.data) > 256 * 256


@pytest.mark.parametrize(
    ("flag", "tight", "ample"),
    [
        ("--max-arena", 30000, "1M"),
        ("--max-size", 50000, "1M"),
        ("--max-slowdown", 2, 99),
    ],
)
def test_explicit_budgets_are_checked_with_a_spec(crimp, flag, tight, ample):
    model, spec = networks.mlp(), [entry(1, huffman())]
    assert flag in crimp.refusal(model, f"{flag}={tight}", spec=spec)
    assert len(crimp.compress(model, f"{flag}={ample}", spec=spec).decoded) == 1
