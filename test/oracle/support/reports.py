"""Checks that hold for every report."""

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
    assert summary["size"] == len(data)
    assert summary["sections"].keys() == SECTIONS
    assert min(summary["sections"].values()) >= 0
    assert sum(summary["sections"].values()) == len(data)
    assert sum(part["bytes"] for part in summary["parts"]) == len(data)


def loads(summary):
    return {runtime["target"]: runtime["loads"] for runtime in summary["runtimes"]}


def obstacle(crimp, model, target):
    runtimes = crimp.inspect(model)["runtimes"]
    return next(r["obstacle"] for r in runtimes if r["target"] == target)
