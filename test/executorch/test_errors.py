"""Bad input exits 1 with the cause, and wrong usage exits 2."""

import re

import pytest
from support import ptd, pte, variants
from support.tools import ERROR

ENTRIES = {key: ptd.Entry(ptd.noise(256, key)) for key in ("first", "second")}
PAST_THE_END = "past the end|truncated|beyond"


def overlap(tables):
    tables.segments[-1].offset = tables.segments[-2].offset + 16


def overrun(tables):
    tables.segments[-1].size += 1


def wrap_around(tables):
    tables.segments[-1].offset = (1 << 64) - 128


def dangle(tables):
    tables.named_data[0].segment_index = 77


each_fault = pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (overlap, "overlap"),
        (overrun, PAST_THE_END),
        (wrap_around, PAST_THE_END),
        (dangle, "77"),
    ],
)


def assert_refused(crimp, source, cause):
    message = crimp.refusal("pack", source, suffix=source.suffix)
    assert source.name in message
    assert re.search(cause, message)
    assert ERROR in crimp.run("inspect", source, status=1).stderr


@each_fault
def test_bad_segments_in_a_program(crimp, programs, fault, cause):
    sound = crimp.file(variants.with_named_data(programs["dense"].path, ENTRIES))
    tables = pte.tables(sound)
    fault(tables)
    source = crimp.file(pte.assemble(tables, pte.segment_bytes(sound)))
    assert_refused(crimp, source, cause)


@each_fault
def test_bad_segments_in_a_data_file(crimp, fault, cause):
    tables, _, segments = ptd.disassemble(crimp.file(ptd.dump(ENTRIES), ".ptd"))
    fault(tables)
    assert_refused(crimp, crimp.file(ptd.assemble(tables, segments), ".ptd"), cause)


@pytest.mark.parametrize("length", [24, 32])
def test_a_truncated_segment(crimp, programs, length):
    data = variants.with_header(programs["dense"].path, length)
    assert_refused(crimp, crimp.file(data[:-1]), PAST_THE_END)


@pytest.mark.parametrize("suffix", [".pte", ".ptd", ".safetensors"])
def test_truncation_anywhere(crimp, programs, suffix):
    original = programs["external"]
    inputs = [original.path] * (suffix == ".pte") + [original.data]
    data = crimp.pack(*inputs, suffix=suffix).read_bytes()
    for size in (0, 4, 8, 12, 20, 39, 47, 64, 200, 1000, len(data) - 1):
        source = crimp.file(data[:size], suffix)
        assert source.name in crimp.refusal("pack", source, suffix=suffix)


def test_a_constant_outside_its_segment(crimp, programs):
    sound = programs["stateful"].path
    tables = pte.tables(sound)
    tables.constant_segment.offsets[-1] += 16
    source = crimp.file(pte.assemble(tables, pte.segment_bytes(sound)))
    assert_refused(crimp, source, "segment")


def test_a_constant_index_out_of_range(crimp, programs):
    file = pte.load(programs["dense"].path)
    pte.constants(file.program)[0].data_buffer_idx = 77
    assert_refused(crimp, crimp.file(pte.dump(file)), "77")


def test_constants_both_inline_and_in_a_segment(crimp, programs):
    sound = programs["dense"].path
    tables = pte.tables(sound)
    tables.constant_buffer = pte.load(sound).program.constant_buffer
    source = crimp.file(pte.assemble(tables, pte.segment_bytes(sound)))
    assert_refused(crimp, source, "constant")


@pytest.mark.parametrize("fault", ["missing", "shape", "dtype", "short"])
def test_data_that_does_not_fit_the_program(crimp, programs, fault):
    original, key = programs["external"], "0.weight"
    entries = ptd.load(original.data)
    entry = entries.pop(key)
    entries |= {
        "missing": {},
        "shape": {key: ptd.Entry(entry.data, ptd.layout("FLOAT", 64, 96))},
        "dtype": {key: ptd.Entry(entry.data, ptd.layout("INT", 96, 64))},
        "short": {key: ptd.Entry(entry.data[:-4], entry.layout)},
    }[fault]
    data = crimp.file(ptd.dump(entries), ".ptd")
    assert key in crimp.refusal("pack", original.path, data)


def test_moving_out_needs_every_key(crimp, programs):
    source = programs["external"].path
    message = crimp.refusal("pack", source, "--external-data=w.ptd", suffix="")
    assert any(key in message for key in pte.external_keys(source))


def test_merging_unequal_bytes_under_one_key(crimp):
    other = {"second": ENTRIES["first"]}
    sources = [crimp.file(ptd.dump(entries), ".ptd") for entries in (ENTRIES, other)]
    assert "second" in crimp.refusal("pack", *sources, suffix=".ptd")


def test_a_failure_keeps_the_old_output(crimp, programs):
    source = crimp.file(programs["dense"].path.read_bytes()[:-1])
    path = crimp.file(b"old")
    crimp.run("pack", source, "-o", path, status=1)
    assert path.read_bytes() == b"old"


@pytest.mark.parametrize(
    "flag",
    [
        "--constant-alignment=48",
        "--constant-alignment=0",
        "--delegate-alignment=24",
        "--delegate-alignment=0",
        "--segment-alignment=0",
        "--segment-alignment=-16",
        "--segment-alignment=page",
    ],
)
def test_a_bad_alignment(crimp, programs, flag):
    message = crimp.refusal("pack", programs["dense"].path, flag, status=2)
    assert flag.split("=")[0] in message


def test_wrong_usage(crimp, programs):
    assert ERROR in crimp.run("pack", programs["dense"].path, status=2).stderr
    crimp.refusal("pack", status=2)


def test_several_programs_need_a_data_file(crimp, programs):
    first, second = programs["dense"].path, programs["mlp"].path
    assert "--external-data" in crimp.refusal("pack", first, second)


def test_programs_with_one_name_cannot_share_a_folder(crimp, programs):
    source = programs["dense"].path
    namesake = crimp.folder / source.name
    namesake.write_bytes(programs["mlp"].path.read_bytes())
    flag = "--external-data=w.ptd"
    message = crimp.refusal("pack", source, namesake, flag, suffix="")
    assert source.name in message
