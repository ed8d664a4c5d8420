"""Moving weights between programs and .ptd files."""

import pytest
from corpus_files import CORPUS, needs_corpus
from support import ptd, pte, variants
from support.programs import RUNNABLE


def size(*paths):
    return sum(path.stat().st_size for path in paths)


@pytest.mark.parametrize("name", RUNNABLE)
def test_moving_out_and_folding_back(crimp, programs, assert_runs_like, name):
    original = programs[name]
    folder, data = crimp.split(*filter(None, [original.path, original.data]))
    path = folder / original.path.name
    assert set(folder.iterdir()) == {path, data}
    assert not pte.constants(pte.tables(path))
    assert not pte.named_data(path)
    assert_runs_like(original, path, data)

    folded = crimp.pack(path, data)
    assert not pte.external_keys(folded)
    assert pte.named_data(folded) == pte.named_data(original.path)
    assert_runs_like(original, folded)


def test_three_exports_share_one_copy(crimp, programs, assert_runs_like):
    originals = [programs[name] for name in ("mlp", "mlp_batch4", "mlp_batch16")]
    folder, data = crimp.split(*(original.path for original in originals))
    weights = sum(map(pte.byte_size, pte.constants(pte.tables(originals[0].path))))
    graphs = sum(pte.header(original.path)[1] for original in originals)
    assert size(*folder.iterdir()) <= 1.05 * (weights + graphs)
    for original in originals:
        assert_runs_like(original, folder / original.path.name, data)


def test_delegates_share_their_weights(crimp, programs, assert_runs_like):
    originals = [programs["xnnpack"], programs["xnnpack_inline"]]
    folder, data = crimp.split(*(original.path for original in originals))
    assert ptd.load(data).keys() == pte.named_data(originals[0].path).keys()
    assert size(data) < size(originals[0].path)
    for original in originals:
        assert_runs_like(original, folder / original.path.name, data)


def test_unrelated_programs_keep_their_own_weights(crimp, programs, assert_runs_like):
    originals = [programs[name] for name in ("conditional", "loop", "stateful")]
    folder, data = crimp.split(*(original.path for original in originals))
    for original in originals:
        assert_runs_like(original, folder / original.path.name, data)


def test_clashing_tensor_keys_are_renamed(crimp, programs, assert_runs_like):
    originals = [programs["external"], programs["rival"]]
    assert pte.external_keys(originals[0].path) == pte.external_keys(originals[1].path)
    sources = []
    for original in originals:
        # Constants that carry names, as the keys that they would like.
        file = pte.load(crimp.pack(original.path, original.data))
        named = filter(pte.is_external, pte.tensors(pte.tables(original.path)))
        for constant, tensor in zip(pte.constants(file.program), named, strict=True):
            constant.extra_tensor_info = tensor.extra_tensor_info
            constant.extra_tensor_info.location = 0
        sources.append(crimp.file(pte.dump(file)))
    folder, data = crimp.split(*sources)
    first, second = (pte.external_keys(folder / source.name) for source in sources)
    assert first == pte.external_keys(originals[0].path)
    assert not first & second
    for original, source in zip(originals, sources, strict=True):
        assert_runs_like(original, folder / source.name, data)


def test_a_key_that_two_data_files_dispute_is_refused(crimp, programs):
    first, second = programs["external"], programs["rival"]
    message = crimp.refusal("pack", first.path, first.data, second.data)
    assert any(key in message for key in pte.external_keys(first.path))


def test_clashing_delegate_keys_stay_in_their_programs(crimp, programs):
    """A delegate's blob holds its keys, out of a renaming's reach."""
    sources = [
        crimp.file(
            variants.with_named_data(
                programs["dense"].path, {"disputed": ptd.Entry(ptd.noise(64, seed))}
            )
        )
        for seed in range(2)
    ]
    folder, data = crimp.split(*sources)
    # The runtime would prefer the data file's bytes to the program's own.
    assert "disputed" not in ptd.load(data)
    for source in sources:
        assert pte.named_data(folder / source.name) == pte.named_data(source)


def test_the_data_goes_beside_a_single_program(crimp, programs, assert_runs_like):
    original, folder = programs["dense"], crimp.path("")
    folder.mkdir()
    crimp.run("pack", original.path, "--external-data=w.ptd", "-o", folder / "m.pte")
    assert_runs_like(original, folder / "m.pte", folder / "w.ptd")


def test_folding_keeps_other_keys_as_named_data(crimp, programs, assert_runs_like):
    original, blob = programs["external"], ptd.noise(300)
    extra = crimp.file(ptd.dump({"extra": ptd.Entry(blob)}), ".ptd")
    path = crimp.pack(original.path, original.data, extra)
    assert pte.named_data(path) == {"extra": pte.digest(blob)}
    assert_runs_like(original, path)


def test_folding_initial_state(crimp, programs, assert_runs_like):
    original = programs["stateful"]
    program, state = variants.with_external_state(original.path)
    source, data = crimp.file(program), crimp.file(state, ".ptd")
    assert_runs_like(original, source, data)
    assert pte.content(crimp.pack(source)) == pte.content(source)
    path = crimp.pack(source, data)
    assert len({t.data_buffer_idx for t in pte.states(pte.tables(path))}) == 2
    assert_runs_like(original, path)


def test_compressed_weights_can_move_out(crimp, programs, assert_runs_like):
    original = programs["conditional"]
    compressed, _ = crimp.compress(original.path)
    folder, data = crimp.split(compressed)
    assert size(data) < size(compressed)
    assert_runs_like(original, folder / compressed.name, data)


@needs_corpus
def test_folding_the_corpus_pair(crimp):
    source = CORPUS / "executorch" / "external_constants.pte"
    data = source.with_suffix(".ptd")
    program = pte.load(crimp.pack(source, data)).program
    folded = [
        program.constant_buffer[t.data_buffer_idx].storage[: pte.byte_size(t)]
        for t in pte.constants(program)
    ]
    assert sorted(folded) == sorted(entry.data for entry in ptd.load(data).values())


def test_data_files_merge(crimp):
    common, twin = ptd.Entry(ptd.noise(200)), ptd.noise(400, 1)
    first = {"common": common, "a": ptd.Entry(twin, ptd.layout("FLOAT", 10, 10))}
    second = {"common": common, "b": ptd.Entry(twin, ptd.layout("CHAR", 400))}
    sources = [crimp.file(ptd.dump(entries), ".ptd") for entries in (first, second)]
    path = crimp.pack(*sources, suffix=".ptd")
    assert ptd.load(path) == first | second
    tables, _, _ = ptd.disassemble(path)
    assert (len(tables.named_data), len(tables.segments)) == (3, 2)


def test_json_lists_the_files(crimp, programs):
    sources = [programs["mlp"].path, programs["mlp_batch4"].path]
    report = crimp.json("pack", *sources, "--external-data=w.ptd", "-o", "out")
    assert report["inputs"] == [{"path": str(s), "size": size(s)} for s in sources]
    assert {entry["path"]: entry["size"] for entry in report["outputs"]} == {
        f"out/{name}": size(crimp.folder / "out" / name)
        for name in ("mlp.pte", "mlp_batch4.pte", "w.ptd")
    }
