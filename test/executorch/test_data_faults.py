"""Data files that are replaced, or that are unusual."""

import json
import struct

import pytest
import torch
from support import ptd, pte, safetensors
from support.networks import Weighted
from support.programs import export


def test_a_replaced_file_still_serves_its_program(crimp, programs, assert_runs_like):
    first, second = programs["dense"], programs["xnnpack"]
    data = crimp.folder / "m.ptd"
    old = crimp.pack(first.path, "--external-data=m.ptd")
    flags = ("pack", second.path, "--external-data=m.ptd", "-o", "new.pte")
    assert "of its keys are kept" in crimp.run(*flags).stderr
    assert_runs_like(first, old, data)
    assert_runs_like(second, crimp.folder / "new.pte", data)

    both = data.read_bytes()
    crimp.run(*flags)
    assert len(data.read_bytes()) == len(both)
    assert crimp.run(*flags, "--replace").stderr == ""
    assert len(data.read_bytes()) < len(both)
    assert (
        "is missing"
        in crimp.run("verify", first.path, old, "--data=m.ptd", status=1).stderr
    )


def test_packing_twice_says_nothing(crimp, programs):
    flags = ("pack", programs["xnnpack"].path, "--external-data=m.ptd", "-o", "m.pte")
    assert crimp.run(*flags).stderr == crimp.run(*flags).stderr == ""


def test_a_damaged_file_is_not_replaced_unasked(crimp, programs):
    data = crimp.folder / "m.ptd"
    crimp.pack(programs["dense"].path, "--external-data=m.ptd")
    data.write_bytes(data.read_bytes()[:-100])
    flags = ("pack", programs["mlp"].path, "--external-data=m.ptd")
    assert "--replace" in crimp.refusal(*flags)


def test_data_that_the_runtime_cannot_load_gets_a_warning(crimp, programs):
    flags = ("--external-data=x.safetensors", "-o", "x.pte")
    assert (
        "only from a .ptd" in crimp.run("pack", programs["dense"].path, *flags).stderr
    )


def test_a_constant_segment_is_never_empty(crimp, assert_runs_like):
    tensors = {"a": torch.randn(64, 8), "none": torch.zeros(0, 8)}
    network = Weighted(lambda m, x: (x @ m.a, m.none), **tensors)
    program = export(crimp.path(), {"forward": (network, (4, 64))})
    folder, data = crimp.split(program.path)
    path = folder / program.path.name
    assert_runs_like(program, path, data)
    root = pte.tables(path)
    assert len(root.constant_segment.offsets) == 2
    assert root.segments[root.constant_segment.segment_index].size > 0


@pytest.mark.parametrize("dtype", ["F8_E4M3FNUZ", "F8_E5M2FNUZ"])
def test_floats_without_a_negative_zero(crimp, dtype):
    content = safetensors.dump({"w": (dtype, [4], b"abcd")})
    data = crimp.pack(crimp.file(content, ".safetensors"), suffix=".ptd")
    assert dtype.encode() in crimp.pack(data, suffix=".safetensors").read_bytes()
    assert ptd.load(data)["w"].data == b"abcd"


def test_a_note_may_have_no_name(crimp):
    header = json.dumps({"__metadata__": {"": "note"}}).encode()
    source = crimp.file(struct.pack("<Q", len(header)) + header, ".safetensors")
    for path in (crimp.pack(source, suffix=".safetensors"), crimp.through_ir(source)):
        assert json.loads(path.read_bytes()[8:]) == json.loads(header)


def test_bytes_after_the_last_tensor_get_a_warning(crimp):
    content = safetensors.dump({"w": ("U8", [4], b"abcd")}) + b"extra"
    done = crimp.run("pack", crimp.file(content, ".safetensors"), "-o", "x.ptd")
    assert "5 bytes follow its last tensor" in done.stderr
