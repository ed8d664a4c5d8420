"""What `crimp generate` reports."""

import re

import pytest

from .support import layers, networks
from .support.builder import Model, pack, unpack
from .support.generating import (
    M4,
    generate,
)
from .support.paths import DIGITS


def test_the_reports_agree(crimp):
    _, report = generate(crimp, DIGITS, M4, "--html=c/page.html")
    for memory in (report["flash"], report["ram"]):
        assert 2 * memory["total"] == sum(memory.values())
    rows = report["layers"]
    assert sum(row["weights"] for row in rows) == report["flash"]["weights"]
    assert max(row["ram"] for row in rows) <= report["ram"]["arena"]
    assert rows[-1]["kernel"] == "softmax" and rows[-1]["shape"] == [1, 10]

    text = crimp.run("generate", DIGITS, "-o", "c", M4).stdout
    page = (crimp.folder / "c" / "page.html").read_text()
    figures = report["flash"]["total"], report["instructions"], report["tflm"]["flash"]
    assert all(f"{n:,}" in shown for n in figures for shown in (text, page))
    assert max(map(len, text.splitlines())) <= 80


def test_verbose_lists_every_layer(crimp):
    model = crimp.file(networks.mlp([8] * 16))
    brief, verbose = (
        crimp.run("generate", model, "-o", "c", *flags).stdout
        for flags in ([], ["--verbose"])
    )
    assert "costliest of 15 layers" in brief and "costliest" not in verbose
    assert len(re.findall(r"(?m)^ +\d+  \S+ +dense", verbose)) == 15
    assert generate(crimp, model, "--verbose")[1]["layers"][0]["loops"]


@pytest.mark.parametrize(
    "device, nearest",
    [
        ("generic", "cortex-m4"),
        ("cortex-m0", "cortex-m4"),
        ("cortex-m55", "cortex-m55"),
        ("cortex-m85", "cortex-m55"),
    ],
)
def test_tflm_is_shown_for_the_nearest_device(crimp, device, nearest):
    tflm = generate(crimp, DIGITS, f"--device={device}")[1]["tflm"]
    inspected = crimp.json("inspect", DIGITS, f"--device={nearest}")
    assert tflm["device"] == nearest
    assert tflm["flash"] == tflm["code"] + inspected["size"]
    assert tflm["arena"] == inspected["arena"]["required"]


def test_tflm_is_not_shown_for_a_model_that_it_cannot_load(crimp):
    model = Model()
    g = model.main
    x = layers.network_input(g, [1, 4, 4, 4], layers.INT8_CHANNELS)
    g.output(layers.conv(g, x, 4, layers.INT8_CHANNELS))
    assert generate(crimp, model)[1]["tflm"]
    # TFLM does not read weights that lie after the FlatBuffer.
    root = unpack(bytes(model))
    root.buffers[1].offset, root.buffers[1].size = 4096, len(root.buffers[1].data)
    weights, root.buffers[1].data = root.buffers[1].data.tobytes(), None
    assert generate(crimp, pack(root).ljust(4096, b"\0") + weights)[1]["tflm"] is None
