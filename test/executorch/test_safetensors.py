"""Converting between .safetensors and .ptd."""

import pytest
from support import ptd, pte, safetensors

DTYPES = {
    "U8": ("BYTE", 1),
    "I8": ("CHAR", 1),
    "I16": ("SHORT", 2),
    "I32": ("INT", 4),
    "I64": ("LONG", 8),
    "U16": ("UINT16", 2),
    "U32": ("UINT32", 4),
    "F16": ("HALF", 2),
    "BF16": ("BFLOAT16", 2),
    "F32": ("FLOAT", 4),
    "F64": ("DOUBLE", 8),
    "BOOL": ("BOOL", 1),
}
TENSORS = {
    **{
        f"layer.{dtype}": (dtype, [3, 5], ptd.noise(15 * size, dtype))
        for dtype, (_, size) in DTYPES.items()
    },
    "layer.BOOL": ("BOOL", [3], b"\1\0\1"),
    "scalar": ("F32", [], ptd.noise(4)),
    "empty": ("F32", [0, 4], b""),
    "tied": ("F32", [15], ptd.noise(60, "F32")),
    'a "key"\\\N{SNOWMAN}': ("U8", [2], b"ab"),
}
ENTRIES = {
    key: ptd.Entry(data, ptd.layout(DTYPES[dtype][0], *shape))
    for key, (dtype, shape, data) in TENSORS.items()
}


def test_to_ptd(crimp):
    source = crimp.file(safetensors.dump(TENSORS), ".safetensors")
    path = crimp.pack(source, suffix=".ptd")
    assert ptd.load(path) == ENTRIES
    offsets = ptd.key_offsets(path)
    assert offsets["tied"] == offsets["layer.F32"]
    assert not any(offsets[key] % 128 for key in offsets.keys() - {"empty"})


def test_from_ptd(crimp):
    source = crimp.file(ptd.dump(ENTRIES), ".ptd")
    assert safetensors.load(crimp.pack(source, suffix=".safetensors")) == TENSORS


@pytest.mark.parametrize("flags", [None, [], ["--emit-bytecode"]], ids=str)
def test_round_trip(crimp, flags):
    source = crimp.file(safetensors.dump(TENSORS, {"format": "pt"}), ".safetensors")
    if flags is None:
        path = crimp.pack(source, suffix=".safetensors")
    else:
        path = crimp.through_ir(source, *flags)
    assert safetensors.load(path) == TENSORS
    assert safetensors.metadata(path) == {"format": "pt"}


def test_weights_for_a_program(crimp, programs, assert_runs_like):
    original = programs["external"]
    tensors = {
        key: ("F32", entry.layout.sizes, entry.data)
        for key, entry in ptd.load(original.data).items()
    }
    source = crimp.file(safetensors.dump(tensors), ".safetensors")
    assert_runs_like(original, original.path, crimp.pack(source, suffix=".ptd"))
    folded = crimp.pack(original.path, source)
    assert not pte.external_keys(folded)
    assert_runs_like(original, folded)


def test_a_permuted_layout_is_refused(crimp):
    entry = ptd.Entry(ptd.noise(24), ptd.layout("FLOAT", 2, 3, dim_order=[1, 0]))
    source = crimp.file(ptd.dump({"permuted": entry}), ".ptd")
    assert "permuted" in crimp.refusal("pack", source, suffix=".safetensors")


@pytest.mark.parametrize(
    "fault",
    [
        {"data_offsets": [16, 48], "shape": [8]},
        {"data_offsets": [8, 24]},
        {"data_offsets": [32, 16]},
        {"shape": [5]},
        {"shape": [-4]},
        {"dtype": "F33"},
    ],
    ids=str,
)
def test_a_bad_entry_is_named(crimp, fault):
    sound = {"dtype": "F32", "shape": [4], "data_offsets": [0, 16]}
    index = {"sound": sound, "faulty": sound | {"data_offsets": [16, 32]} | fault}
    source = crimp.file(safetensors.assemble(index, ptd.noise(32)), ".safetensors")
    assert "faulty" in crimp.refusal("pack", source, suffix=".ptd")
