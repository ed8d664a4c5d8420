"""Checks that hold for every report."""

from tool_runner import assert_parts_add_up

SECTIONS = {
    "weights",
    "tables",
    "quantization",
    "names",
    "structure",
    "padding",
    "opaque",
}


def assert_accounts_for(summary, data):
    assert summary["sections"].keys() == SECTIONS
    assert_parts_add_up(summary, len(data))


def loads(summary):
    return {runtime["target"]: runtime["loads"] for runtime in summary["runtimes"]}


def obstacle(crimp, model, target):
    runtimes = crimp.inspect(model)["runtimes"]
    return next(r["obstacle"] for r in runtimes if r["target"] == target)
