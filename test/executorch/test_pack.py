"""`crimp pack` on one program: what it shares, drops and keeps."""

from executorch.exir import schema
from support import ptd, pte, variants


def test_methods_share_equal_constants(crimp, programs, assert_runs_like):
    original = programs["methods"]
    source = crimp.file(variants.with_nothing_shared(original.path))
    assert len(pte.constant_offsets(source)) == 4
    path = crimp.pack(source)
    assert len(pte.constant_offsets(path)) == 3
    assert pte.content(path) == pte.content(source)
    assert_runs_like(original, path)


def test_equal_mutable_data_stays_apart(crimp, programs, assert_runs_like):
    original = programs["stateful"]
    source = crimp.file(variants.with_nothing_shared(original.path))
    _, first, second = pte.load(source).mutable_data
    assert first == second
    path = crimp.pack(source)
    assert pte.load(path).mutable_data[1:] == [first, second]
    assert {t.data_buffer_idx for t in pte.states(pte.tables(path))} == {1, 2}
    assert_runs_like(original, path)


def test_unreferenced_payloads_are_dropped(crimp, programs, assert_runs_like):
    original = programs["stateful"]
    constant, state, blob, segment = (ptd.noise(1024, seed) for seed in range(4))
    file = pte.load(original.path)
    file.program.constant_buffer.append(schema.Buffer(constant))
    file.mutable_data.append(schema.Buffer(state))
    file.program.backend_delegate_data.append(schema.BackendDelegateInlineData(blob))
    padded = crimp.file(pte.dump(file))
    tables, payload = pte.tables(padded), pte.segment_bytes(padded)
    tables.segments.append(schema.DataSegment(len(payload), len(segment)))
    source = crimp.file(pte.assemble(tables, payload + segment))
    path = crimp.pack(source)
    for unused in (constant, state, blob, segment):
        assert unused in source.read_bytes()
        assert unused not in path.read_bytes()
    assert_runs_like(original, path)


def test_every_key_survives_and_equal_ones_share(crimp, programs):
    entries = {
        key: ptd.Entry(ptd.noise(500, seed))
        for key, seed in {"a": 0, "b": 1, "c": 0}.items()
    }
    source = crimp.file(variants.with_named_data(programs["dense"].path, entries))
    path = crimp.pack(source)
    offsets = pte.key_offsets(path)
    assert offsets["a"] == offsets["c"] != offsets["b"]
    assert pte.named_data(path) == pte.named_data(source)


def test_extracting_delegates(crimp, programs, assert_runs_like):
    original = programs["xnnpack_inline"]
    assert pte.delegate_locations(original.path) == {"INLINE"}
    path = crimp.pack(original.path, "--extract-delegate-segments")
    assert pte.delegate_locations(path) == {"SEGMENT"}
    assert not pte.tables(path).backend_delegate_data
    assert_runs_like(original, path)


def test_equal_blobs_share_a_segment_and_empty_ones_stay_inline(crimp, programs):
    blob = ptd.noise(700)
    source = crimp.file(variants.with_blobs(programs["dense"].path, [blob, b"", blob]))
    path = crimp.pack(source, "--extract-delegate-segments")
    first, empty, last = pte.tables(path).execution_plan[0].delegates
    assert first.processed == last.processed
    assert first.processed.location == schema.DataLocation.SEGMENT
    assert empty.processed.location == schema.DataLocation.INLINE
    assert pte.content(path) == pte.content(source)


def test_the_output_may_be_the_input(crimp, programs):
    source = programs["methods"].path
    path = crimp.file(variants.with_nothing_shared(source))
    expected = crimp.pack(path).read_bytes()
    crimp.run("pack", path, "-o", path)
    assert path.read_bytes() == expected


def test_an_unknown_extension_keeps_the_format(crimp, programs):
    source = programs["dense"].path
    assert pte.content(crimp.pack(source, suffix=".bin")) == pte.content(source)
