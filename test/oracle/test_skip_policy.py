"""A skip is counted where there is no corpus, and fails where one is named."""

import subprocess
import sys

import pytest

from .support.paths import ROOT

HEAD = "import pytest\nfrom corpus_files import needs_corpus\n"
SKIPS = {
    "mark": "@pytest.mark.skip(reason='a reason')\ndef test(): pass",
    "call": "def test(): pytest.skip('a reason')",
    "module": "pytest.skip('a reason', allow_module_level=True)",
}
each_skip = pytest.mark.parametrize("source", SKIPS.values(), ids=SKIPS)


@pytest.fixture
def run_pytest(tmp_path, monkeypatch):
    monkeypatch.delenv("CRIMP_CORPUS", raising=False)
    monkeypatch.setenv("CRIMP_SKIP_LOG", str(tmp_path / "log"))

    def run(source):
        (tmp_path / "test_passes.py").write_text("def test(): pass")
        (tmp_path / "test_subject.py").write_text(HEAD + source)
        command = [sys.executable, "-m", "pytest", "-c", ROOT / "pyproject.toml"]
        command += [f"--rootdir={tmp_path}", tmp_path]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    return run


@each_skip
def test_a_skip_is_logged(run_pytest, tmp_path, source):
    assert run_pytest(source).returncode == 0
    (line,) = (tmp_path / "log").read_text().splitlines()
    assert line.startswith("test_subject.py")


@each_skip
def test_a_skip_fails_if_a_corpus_is_named(run_pytest, tmp_path, monkeypatch, source):
    monkeypatch.setenv("CRIMP_CORPUS", str(tmp_path))
    done = run_pytest(source)
    assert done.returncode != 0
    assert "no test may skip. Skipped: a reason" in done.stdout


def test_a_named_folder_must_hold_the_corpus(run_pytest, tmp_path, monkeypatch):
    monkeypatch.setenv("CRIMP_CORPUS", str(tmp_path))
    done = run_pytest("@needs_corpus\ndef test(): pass")
    assert done.returncode != 0
    assert "is not the whole corpus" in done.stdout


def test_an_empty_list_of_cases_fails(run_pytest):
    done = run_pytest("@pytest.mark.parametrize('x', [])\ndef test(x): pass")
    assert done.returncode != 0
    assert "Empty parameter set" in done.stdout
