"""Which program a key belongs to, when several meet."""

import shutil

from support import pte


def test_adding_a_program_keeps_the_keys_of_a_shared_file(
    crimp, programs, assert_runs_like
):
    resident, newcomer = programs["external"], programs["rival"]
    folder, data = crimp.split(resident.path, resident.data)
    listed = folder / resident.path.name
    unlisted = shutil.copy(listed, folder / "unlisted.pte")
    inputs = newcomer.path, newcomer.data, listed, data
    crimp.run("pack", *inputs, f"--external-data={data.name}", "-o", folder)
    assert_runs_like(resident, unlisted, data)
    assert_runs_like(newcomer, folder / newcomer.path.name, data)


def test_another_programs_data_file_is_not_borrowed(crimp, programs):
    forgetful, rival = programs["external"], programs["rival"]
    inputs = forgetful.path, rival.path, rival.data
    message = crimp.refusal("pack", *inputs, "--external-data=shared.ptd")
    assert "missing" in message
    assert rival.data.name in message


def test_folding_leaves_out_other_programs_weights(crimp, programs, assert_runs_like):
    small, large = programs["dense"], programs["mlp"]
    folder, data = crimp.split(small.path, large.path)
    folded = crimp.pack(folder / small.path.name, data)
    assert not pte.named_data(folded)
    assert_runs_like(small, folded)


def test_a_decoded_weight_cannot_be_asked_for_by_name(crimp, programs):
    original = programs["external"]
    key = min(key for key in pte.external_keys(original.path) if "weight" in key)
    folded, compressed = crimp.pack(original.path, original.data), crimp.path(".pte")
    assert key.encode() in folded.read_bytes()
    assert key in crimp.run("compress", folded, "-o", compressed).stdout
    assert key.encode() not in compressed.read_bytes()
