"""The examples of the manual that test/oracle cannot run."""

import shutil

import pytest
from manual import PAGES, run_examples
from support.paths import BIN

EXAMPLES = {
    page.name: examples
    for page in PAGES
    if (examples := [example for example in page.examples if example.needs_pytorch])
}


@pytest.mark.parametrize("page", EXAMPLES)
def test_examples_run(page, programs, tmp_path, monkeypatch):
    for name in ("mlp", "mlp_batch4", "mlp_batch16"):
        shutil.copy(programs[name].path, tmp_path)
    shutil.copy(programs["xnnpack"].path, tmp_path / "xnnpack_mlp.pte")
    monkeypatch.chdir(tmp_path)
    run_examples(EXAMPLES[page], BIN)
