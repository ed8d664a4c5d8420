"""Only the rows of an embedding table that are read are decoded."""

import pytest
import torch
from executorch.exir import to_edge
from support import pte
from support.networks import Weighted, weight
from support.programs import Program
from torch.nn.functional import embedding

ROWS = 3000
NETWORKS = {
    "once": lambda m, x: embedding(x, m.table),
    "twice": lambda m, x: embedding(x, m.table) @ m.a + embedding(x // 2, m.table),
    "tied": lambda m, x: embedding(x, m.table) @ m.table.T,
}


def export(crimp, name, distinct, dynamic=False):
    tensors = {"table": weight((ROWS, 64), distinct, 1), "a": weight((64, 64), 4, 2)}
    network = Weighted(NETWORKS[name], **tensors)
    lengths = (5, 2, 16) if dynamic else (5, 5, 5)
    inputs = [torch.arange(n)[None] * (91 + k) for k, n in enumerate(lengths)]
    shapes = (({1: torch.export.Dim("length", max=16)},),) if dynamic else None
    graph = torch.export.export(network, (inputs[0],), dynamic_shapes=shapes)
    path = crimp.file(to_edge(graph).to_executorch().buffer)
    return Program(path, None, [("forward", [x]) for x in inputs])


@pytest.mark.parametrize(
    ("name", "distinct", "dynamic"),
    [("once", 2, False), ("once", 200, True), ("twice", 16, False), ("twice", 4, True)],
)
def test_rows_are_looked_up_first(crimp, assert_runs_like, name, distinct, dynamic):
    program = export(crimp, name, distinct, dynamic)
    path, report = crimp.compress(program.path, "--max-arena=80K")
    assert path.stat().st_size < 0.3 * program.path.stat().st_size
    assert (
        max(row["plain_bytes"] for row in report["tensors"] if row["codec"] == "lut")
        == ROWS * 256
    )
    assert_runs_like(program, path)
    plain = crimp.decompress(path)
    assert_runs_like(program, plain)
    assert pte.operators(plain) == pte.operators(program.path)
    assert (
        crimp.compress(path, "--max-arena=80K")[0].stat().st_size <= path.stat().st_size
    )


def test_a_table_that_is_also_a_matrix_is_decoded_whole(crimp, assert_runs_like):
    program = export(crimp, "tied", 16)
    path, report = crimp.compress(program.path)
    assert report["after"]["size"] < 0.2 * report["before"]["size"]
    assert_runs_like(program, path)


def test_a_size_that_only_palettes_reach_leaves_the_arena_small(crimp):
    program = export(crimp, "once", 1000)
    _, report = crimp.compress(program.path, "--lossy", "--max-size=60K")
    assert report["lossy"]["narrowed"] == []
    assert report["after"]["arena"]["total"] < 8000
