"""Reading and writing a file keeps every field and payload."""

import subprocess
import sys

import pytest
from corpus_files import corpus_files
from support import ptd, pte, variants
from support.paths import ROOT, each_corpus_file
from support.programs import RUNNABLE
from support.runtime import OracleError

ROUTES = {
    "pack": lambda crimp, path: crimp.pack(path, suffix=path.suffix),
    "text": lambda crimp, path: crimp.through_ir(path),
    "bytecode": lambda crimp, path: crimp.through_ir(path, "--emit-bytecode"),
}
each_route = pytest.mark.parametrize("route", ROUTES.values(), ids=ROUTES)


def assert_round_trips(crimp, route, source):
    read = {".pte": pte.content, ".ptd": ptd.load}[source.suffix]
    once = route(crimp, source)
    assert read(once) == read(source)
    assert pte.digest(route(crimp, once).read_bytes()) == pte.digest(once.read_bytes())
    return once


def test_the_corpus_has_both_formats():
    assert {".pte", ".ptd"} <= {p.suffix for p in corpus_files("executorch/*")}


@each_route
@each_corpus_file("*.pt[ed]")
def test_corpus(crimp, route, source):
    assert_round_trips(crimp, route, source)


@each_route
@pytest.mark.parametrize("name", RUNNABLE)
def test_exported_programs(crimp, programs, assert_runs_like, route, name):
    original = programs[name]
    path = assert_round_trips(crimp, route, original.path)
    data = original.data and assert_round_trips(crimp, route, original.data)
    assert pte.delegate_locations(path) == pte.delegate_locations(original.path)
    assert_runs_like(original, path, data)


@each_route
def test_data_files(crimp, route):
    shared = ptd.noise(96)
    entries = {
        "matrix": ptd.Entry(shared, ptd.layout("FLOAT", 4, 6)),
        "transposed": ptd.Entry(shared, ptd.layout("HALF", 6, 8, dim_order=[1, 0])),
        "blob": ptd.Entry(shared),
        "scalar": ptd.Entry(ptd.noise(8, 1), ptd.layout("LONG")),
        "empty": ptd.Entry(b"", ptd.layout("FLOAT", 0, 3)),
        'a "key"/with\\ \N{SNOWMAN}': ptd.Entry(ptd.noise(5, 2)),
    }
    assert_round_trips(crimp, route, crimp.file(ptd.dump(entries), ".ptd"))


@pytest.mark.parametrize("length", [24, 32, 48])
def test_header_lengths(crimp, programs, assert_runs_like, length):
    original = programs["stateful"]
    source = crimp.file(variants.with_header(original.path, length))
    assert pte.header(source)[0] == length
    assert_runs_like(original, source)
    path = crimp.pack(source)
    assert pte.content(path) == pte.content(original.path)
    assert_runs_like(original, path)


def test_the_header_describes_the_file(crimp, programs):
    path = crimp.pack(programs["stateful"].path)
    length, program_size, base = pte.header(path)
    total = int.from_bytes(path.read_bytes()[32:40], "little")
    assert length == 32
    assert program_size <= base
    assert base + total == path.stat().st_size
    assert total == max(s.offset + s.size for s in pte.tables(path).segments)


def test_a_program_without_segments_has_no_header(crimp, programs):
    source = programs["external"].path
    assert pte.header(source) is None
    path = crimp.pack(source)
    assert pte.header(path) is None
    assert pte.tables(path).constant_segment.offsets == [0]


@each_route
def test_inline_constants_move_to_a_segment(crimp, programs, assert_runs_like, route):
    original = programs["dense"]
    source = crimp.file(variants.with_inline_constants(original.path))
    assert pte.header(source) is None
    assert len(pte.tables(source).constant_buffer) == 5
    path = assert_round_trips(crimp, route, source)
    assert not pte.tables(path).constant_buffer
    assert pte.tables(path).constant_segment.offsets[:2] == [0, 0]
    assert_runs_like(original, path)


@pytest.mark.parametrize("command", ["pack", "compress"])
def test_a_legacy_file_loads_again(crimp, programs, assert_runs_like, command):
    original = programs["dense"]
    source = crimp.file(variants.with_inline_constants(original.path))
    with pytest.raises(OracleError, match="constant_buffer"):
        assert_runs_like(original, source)
    assert_runs_like(original, crimp.output(command, source))


@pytest.mark.parametrize(
    ("schema", "tables"),
    [
        ("program", "ProgramTables.fbs"),
        ("flat_tensor", "FlatTensorTables.fbs"),
        ("xnnpack", "XnnpackTables.fbs"),
    ],
)
def test_field_tables_match_the_installed_schema(schema, tables):
    script = ROOT / "utils" / "derive_executorch_tables.py"
    derived = subprocess.check_output([sys.executable, script, schema], text=True)
    assert derived == (ROOT / "lib" / "Format" / "ExecuTorch" / tables).read_text()
