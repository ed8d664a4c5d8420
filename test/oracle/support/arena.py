"""Holds crimp's arena estimates against the runtime's own figures."""

from . import tflm


def assert_estimate_is_close(summary, data):
    estimate, measured = summary["arena"], tflm.arena_total(data)
    if not estimate["unknown_kernels"]:
        assert abs(estimate["total"] - measured) <= max(measured / 10, 2048)


def assert_estimates_hold(result):
    original = result.source.read_bytes()
    before, after = result.report["before"], result.report["after"]
    assert_estimate_is_close(before, original)
    assert_estimate_is_close(after, result.data)
    estimated = after["arena"]["total"] - before["arena"]["total"]
    assert estimated >= tflm.arena_total(result.data) - tflm.arena_total(original)


def assert_default_growth(result):
    original = result.source.read_bytes()
    growth = tflm.arena_total(result.data) - tflm.arena_total(original)
    assert growth <= (len(original) - len(result.data)) / 3


def assert_really_fits(result, arena, alternate=0):
    expected = tflm.run(result.source.read_bytes(), invocations=1)
    assert tflm.run(result.data, arena, alternate, invocations=1) == expected
