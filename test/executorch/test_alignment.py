"""Every alignment holds as an offset from the start of the file."""

import math

import pytest
from support import ptd, pte, variants

POWERS = [16, 128, 4096, 16384]
each_power = pytest.mark.parametrize("alignment", POWERS)
each_alignment = pytest.mark.parametrize("alignment", [*POWERS, 48, 1000])
BLOBS = [ptd.noise(101 + seed, seed) for seed in range(3)]
ENTRIES = {f"key{i}": ptd.Entry(blob) for i, blob in enumerate(BLOBS)}


def assert_aligned(offsets, alignment):
    assert offsets
    assert not [offset for offset in offsets if offset % alignment]


@each_alignment
@pytest.mark.parametrize("name", ["stateful", "xnnpack"])
def test_segments(crimp, programs, assert_runs_like, name, alignment):
    original = programs[name]
    path = crimp.pack(original.path, f"--segment-alignment={alignment}")
    assert_aligned([pte.header(path)[2], *pte.segment_offsets(path)], alignment)
    assert pte.content(path) == pte.content(original.path)
    assert_runs_like(original, path)
    assert_aligned(pte.segment_offsets(crimp.pack(path)), alignment)


@each_power
def test_constants(crimp, programs, assert_runs_like, alignment):
    original = programs["i8"]
    path = crimp.pack(original.path, f"--constant-alignment={alignment}")
    assert_aligned(pte.constant_offsets(path), alignment)
    assert pte.content(path) == pte.content(original.path)
    assert_runs_like(original, path)
    assert_aligned(pte.constant_offsets(crimp.pack(path)), alignment)


@pytest.mark.parametrize("alignment", [16, 256])
def test_a_c_array_starts_aligned_too(crimp, programs, alignment):
    flag = f"--constant-alignment={alignment}"
    source = crimp.pack(programs["i8"].path, flag, suffix=".c")
    assert f"alignas({alignment}) const" in source.read_text()


@each_power
def test_inline_delegates(crimp, programs, alignment):
    source = crimp.file(variants.with_blobs(programs["dense"].path, BLOBS))
    path = crimp.pack(source, f"--delegate-alignment={alignment}")
    assert pte.delegate_locations(path) == {"INLINE"}
    assert_aligned(pte.inline_blob_offsets(path), alignment)
    assert pte.content(path) == pte.content(source)
    assert_aligned(pte.inline_blob_offsets(crimp.pack(path)), alignment)


def test_an_aligned_inline_delegate_runs(crimp, programs, assert_runs_like):
    original = programs["xnnpack_inline"]
    assert_runs_like(original, crimp.pack(original.path, "--delegate-alignment=4096"))


@each_alignment
def test_data_files(crimp, alignment):
    source = crimp.file(ptd.dump(ENTRIES), ".ptd")
    path = crimp.pack(source, f"--segment-alignment={alignment}", suffix=".ptd")
    assert_aligned(ptd.key_offsets(path).values(), alignment)
    assert ptd.load(path) == ENTRIES
    assert_aligned(ptd.key_offsets(crimp.pack(path, suffix=".ptd")).values(), alignment)


@each_power
@pytest.mark.parametrize("flag", ["--segment-alignment", "--constant-alignment"])
def test_moved_constants(crimp, programs, flag, alignment):
    _, data = crimp.split(programs["dense"].path, f"{flag}={alignment}")
    assert_aligned(ptd.key_offsets(data).values(), alignment)


def test_an_input_without_segments_gets_the_defaults(crimp, programs):
    source = crimp.file(variants.with_inline_constants(programs["i8"].path))
    assert_aligned(pte.segment_offsets(crimp.pack(source)), 128)


def test_constants_get_at_least_the_default(crimp, programs):
    packed = pte.dump(pte.load(programs["i8"].path), constant_tensor_alignment=1)
    assert_aligned(pte.constant_offsets(crimp.pack(crimp.file(packed))), 16)


@pytest.mark.parametrize(("first", "second"), [(16, 4096), (16384, 128), (3, 7)])
def test_keys_may_ask_for_any_alignment(crimp, first, second):
    ir = f"""
        crimp.buffer @before align 1 = dense<[1, 2]> : tensor<2xi8>
        crimp.buffer @shared align 1 = dense<[3, 4, 5]> : tensor<3xi8>
        crimp.named_data "before" = @before align 1
        crimp.named_data "first" = @shared align {first}
        crimp.named_data "second" = @shared align {second}
    """
    path = crimp.from_ir(crimp.file(ir, ".mlir"), ".ptd")
    offsets = ptd.key_offsets(path)
    assert offsets["first"] == offsets["second"]
    assert_aligned([offsets["first"]], math.lcm(first, second, 128))
    assert ptd.load(path)["second"].data == bytes([3, 4, 5])


def test_asking_for_less_removes_padding(crimp):
    source = crimp.file(ptd.dump(ENTRIES, 16384), ".ptd")
    path = crimp.pack(source, "--segment-alignment=16", suffix=".ptd")
    assert path.stat().st_size < 1024


@pytest.mark.parametrize("command", ["pack", "compress", "decompress"])
def test_the_exporters_alignment_is_kept(crimp, programs, command):
    options = {"segment_alignment": 16384, "constant_tensor_alignment": 256}
    source = crimp.file(pte.dump(pte.load(programs["stateful"].path), **options))
    path = crimp.output(command, source)
    assert_aligned(pte.segment_offsets(path), 16384)
    assert_aligned(pte.constant_offsets(path), 256)


def test_one_keys_alignment_is_kept(crimp, programs):
    entries = ENTRIES | {"paged": ptd.Entry(ptd.noise(50, 9), alignment=4096)}
    # Dropping this duplicate moves whatever follows it.
    entries = {"twin": ENTRIES["key0"]} | entries
    data = crimp.file(ptd.dump(entries), ".ptd")
    program = crimp.file(variants.with_named_data(programs["dense"].path, entries))
    for offsets in (
        ptd.key_offsets(data),
        ptd.key_offsets(crimp.pack(data, suffix=".ptd")),
        pte.key_offsets(program),
        pte.key_offsets(crimp.pack(program)),
    ):
        assert_aligned([offsets["paged"]], 4096)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("first", "second", "common"),
    [(16, 4096, 4096), (128, 16384, 16384), (48, 640, 1920)],
)
def test_aliases_get_a_common_multiple(crimp, programs, first, second, common, order):
    sources = [
        crimp.file(
            ptd.dump(
                {
                    f"before{alignment}": ptd.Entry(ptd.noise(10, alignment)),
                    f"alias{alignment}": ptd.Entry(BLOBS[0]),
                },
                alignment,
            ),
            ".ptd",
        )
        for alignment in (first, second)[::order]
    ]
    for offsets in (
        ptd.key_offsets(crimp.pack(*sources, suffix=".ptd")),
        pte.key_offsets(crimp.pack(programs["dense"].path, *sources)),
    ):
        assert offsets[f"alias{first}"] == offsets[f"alias{second}"]
        assert_aligned([offsets[f"alias{first}"]], common)
