"""What inspect, diff and the report of compress say."""

import pytest
from support import pte, variants
from support.paths import each_corpus_file
from support.programs import RUNNABLE
from tool_runner import assert_parts_add_up, numbers


def assert_accounts_for(crimp, path):
    summary, size = crimp.json("inspect", path), path.stat().st_size
    assert summary["format"] == path.suffix[1:]
    assert_parts_add_up(summary, size)
    assert size in numbers(crimp.run("inspect", path).stdout)
    return summary


@pytest.mark.parametrize("name", RUNNABLE)
def test_every_byte_is_attributed(crimp, programs, name):
    source = programs[name].path
    path, report = crimp.compress(source)
    for side, file in (("before", source), ("after", path)):
        summary = assert_accounts_for(crimp, file)
        assert summary["sections"] == report[side]["sections"]
        assert summary["arena"]["total"] == pte.arena(file)


@each_corpus_file("*.pt[ed]")
def test_corpus(crimp, source):
    assert_accounts_for(crimp, source)


def test_weights_are_counted_once_in_any_container(crimp, programs):
    original = programs["external"]
    folded = crimp.pack(original.path, original.data)
    weights = sum(map(pte.byte_size, pte.constants(pte.tables(folded))))
    for path in (
        folded,
        crimp.file(variants.with_inline_constants(folded)),
        original.data,
        crimp.pack(original.data, suffix=".safetensors"),
    ):
        assert assert_accounts_for(crimp, path)["sections"]["weights"] == weights
    shared = crimp.json("inspect", programs["methods"].path)
    assert shared["sections"]["weights"] == 3 * 64 * 64 * 4


def test_alignment_shows_as_padding(crimp, programs):
    source = programs["stateful"].path
    path = crimp.pack(source, "--segment-alignment=16384")
    report = crimp.json("diff", source, path)
    assert report["size_change"] == path.stat().st_size - source.stat().st_size
    assert abs(report["sections"]["padding"] - report["size_change"]) < 512
    assert report["sections"]["weights"] == 0
    assert not report["tensors"]


def test_tensor_rows(crimp, programs):
    path, report = crimp.compress(programs["mlp"].path)
    for rows in (report["tensors"], crimp.json("inspect", path)["tensors"]):
        matrices = [row for row in rows if row["type"].endswith("x256xf32")]
        assert sorted(row["plain_bytes"] for row in matrices) == [65536, 262144, 262144]
        for row in matrices:
            assert row["codec"] == "lut"
            assert row["stored_bytes"] == row["plain_bytes"] // 8 + 256 * 2 * 4


def test_lookup_tables_are_told_from_weights(crimp, programs):
    _, report = crimp.compress(programs["tensor_list"].path)
    sections = report["after"]["sections"]
    assert (sections["weights"], sections["tables"]) == (3 * 2048, 3 * 2048)


def test_diff_lists_the_encoded_weights(crimp, programs):
    source = programs["mlp"].path
    path, _ = crimp.compress(source)
    rows = crimp.json("diff", source, path)["tensors"]
    assert {(r["a"]["codec"], r["b"]["codec"]) for r in rows} == {("none", "lut")}
    assert len(rows) == pte.operators(path).count("aten::embedding")
    sizes = {source.stat().st_size, path.stat().st_size}
    assert sizes <= numbers(crimp.run("diff", source, path).stdout)


def test_compress_reports_the_arenas_growth(crimp, programs):
    source, path = programs["mlp"].path, crimp.path()
    text = crimp.run("compress", source, "-o", path).stdout
    assert {pte.arena(source), pte.arena(path)} <= numbers(text)


def test_html(crimp, programs):
    page = crimp.path(".html")
    crimp.run("inspect", programs["external"].data, f"--html={page}")
    assert all(
        key in page.read_text() for key in pte.external_keys(programs["external"].path)
    )
