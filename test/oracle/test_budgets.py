"""The planner under --max-arena, --max-slowdown and --max-size."""

import pytest

from .support import networks, paths, tflm
from .support.arena import assert_default_growth, assert_really_fits
from .support.fields import operator_names
from .support.reports import numbers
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
