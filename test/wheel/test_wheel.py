"""What pip installs works far from the checkout, and writes the build's bytes.

It installs the wheel that utils/wheel made, or else what CRIMP_REQUIREMENT names.
"""

import os
import shutil
import subprocess
import sys

import pytest
from changelog import VERSION
from manual import Page
from tool_runner import BIN, ROOT, snapshot

GOLDEN = ROOT / "test" / "Golden" / "Inputs"


def built_wheel():
    (wheel,) = (ROOT / "build" / "dist").glob("*.whl")
    return wheel


def run(*command, folder=None, **variables):
    """With none of the variables that could lead back to the checkout."""
    return subprocess.check_output(
        command, cwd=folder, env={"PATH": os.defpath, **variables}, text=True
    )


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The programs of a fresh virtual environment."""
    venv = tmp_path_factory.mktemp("venv")
    assert not venv.is_relative_to(ROOT)
    run(sys.executable, "-m", "venv", venv)
    requirement = os.environ.get("CRIMP_REQUIREMENT") or built_wheel()
    pip = [venv / "bin" / "pip", "--disable-pip-version-check"]
    subprocess.run([*pip, "install", requirement], check=True)
    return venv / "bin"


@pytest.fixture
def folders(tmp_path):
    """One for the installed crimp and one for the build's, with the same models."""
    pair = tmp_path / "installed", tmp_path / "built"
    for folder in pair:
        folder.mkdir()
        shutil.copy(ROOT / "examples" / "digits.tflite", folder)
        shutil.copy(GOLDEN / "compressed.pte", folder)
    return pair


@pytest.mark.parametrize(
    "command",
    [
        "compress digits.tflite -o out.tflite --firmware-has=decode",
        "compress digits.tflite -o out.tflite --lossy --max-size=36K",
        "compress compressed.pte -o out.pte",
        "generate digits.tflite -o out --device=cortex-m4",
        "generate digits.tflite -o out --optimize=size --package=arduino",
        "inspect digits.tflite --html=out.html",
    ],
)
def test_the_command_matches_the_build(installed, folders, command):
    ours, theirs = folders
    inputs = snapshot(ours)
    report = run(installed / "crimp", *command.split(), folder=ours)
    assert report == run(BIN / "crimp", *command.split(), folder=theirs)
    assert snapshot(ours) == snapshot(theirs) != inputs


def test_the_api_matches_the_build(installed, folders):
    ours, theirs = folders
    script = """import crimp
crimp.compress("digits.tflite", "out.tflite", firmware_has=["decode"])
crimp.generate("digits.tflite", "out")"""
    run(installed / "python", "-c", script, folder=ours)
    for command in (
        "compress digits.tflite -o out.tflite --firmware-has=decode",
        "generate digits.tflite -o out",
    ):
        run(BIN / "crimp", *command.split(), folder=theirs)
    assert snapshot(ours) == snapshot(theirs)


def test_generated_code_builds_and_equals_tflm(installed, folders):
    crimp, folder = installed / "crimp", folders[0]
    run(crimp, "generate", "digits.tflite", "-o", "out", folder=folder)
    # This Python stands in for the extra `calibration`, which is a large download.
    verify = crimp, "verify", "digits.tflite", "out"
    assert "the same bits" in run(*verify, folder=folder, CRIMP_PYTHON=sys.executable)


def test_the_version_is_the_changelogs(installed):
    script = """import crimp, importlib.metadata
print(crimp.__version__, importlib.metadata.version("crimp"))"""
    assert run(installed / "python", "-Ic", script).split() == [VERSION, VERSION]
    assert run(installed / "crimp", "--version") == f"crimp {VERSION}\n"


def test_the_package_is_the_sources_and_one_library(installed):
    (package,) = installed.parent.glob("lib/python*/site-packages/crimp")
    sources = {path.name for path in (ROOT / "python" / "crimp").iterdir()}
    names = {path.name for path in package.iterdir()}
    assert names == sources | {"__pycache__", "libcrimp.so"}
    # Where auditwheel would put any library that other distributions lack.
    assert not package.with_suffix(".libs").exists()
    assert "LLVM" not in run("ldd", package / "libcrimp.so")


def test_the_manual_states_the_wheels_platform():
    platform = built_wheel().stem.split("-")[-1]
    assert f"`{platform}`" in Page("docs/python.md").prose
