"""Checks that hold for every report."""

import re

SECTIONS = {
    "weights",
    "tables",
    "quantization",
    "names",
    "structure",
    "padding",
    "opaque",
}


def numbers(text):
    """The integers in a text, with or without thousands separators."""
    return {int(n.replace(",", "")) for n in re.findall(r"\d[\d,]*", text)}


def assert_accounts_for(summary, data):
    assert summary["size"] == len(data)
    assert summary["sections"].keys() == SECTIONS
    assert min(summary["sections"].values()) >= 0
    assert sum(summary["sections"].values()) == len(data)
    assert sum(part["bytes"] for part in summary["parts"]) == len(data)


def loads(summary):
    return {runtime["target"]: runtime["loads"] for runtime in summary["runtimes"]}
