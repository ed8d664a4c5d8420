"""Holds the manual to the tools: its examples, links, flags and C functions."""

import re
import shutil
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from manual import PAGES, Page, run_examples

from .support import digits
from .support.baseline import BASELINE
from .support.compiled import convert
from .support.paths import BIN, DIGITS, ROOT
from .support.tools import Tools

# How each command that is not run starts, and why it is not.
NOT_RUN = {
    "utils/check": "it runs this test",
    "utils/demo": "it installs packages and builds the tools",
    "utils/get-corpus": "it needs the network; test_get_corpus.py runs it on a mock",
    "utils/bench": "it measures time, for minutes",
    "utils/size-table": "it builds the tools; test_size_table.py runs its script",
    "utils/float-table": "it downloads a model; test_float_table.py runs its script",
    "build/venv/bin/python utils/derive_reference.py": "utils/check runs it",
    "build/venv/bin/python examples/train_digits.py": "it trains for a minute",
    "build/venv/bin/pip install": "it needs the network",
    "pip ": "it needs the network, and builds for minutes",
    "cmake --build": "it builds the tools",
    "cmake --install": "it writes to /opt; test/Integration installs elsewhere",
}
RUN_LANGUAGES = {"console", "python", "sh"}
OTHER_LANGUAGES = {"", "c", "c++", "cmake", "cpp", "json", "mlir", "text", "yaml"}


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def examples_to_run(page):
    """test/executorch runs those that need PyTorch."""
    return [
        example
        for example in page.examples
        if not example.needs_pytorch and not example.text.startswith(tuple(NOT_RUN))
    ]


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """What a reader has: a built checkout, and the files that the pages name."""
    folder = tmp_path_factory.mktemp("checkout")
    shutil.copytree(ROOT / "examples", folder / "examples")
    (folder / "build").mkdir()
    links = {
        "include": ROOT / "include",
        "lib": ROOT / "lib",
        "build/bin": BIN,
        "build/lib": BIN.parent / "lib",
        "build/venv": Path(sys.prefix),
    }
    for name, target in links.items():
        (folder / name).symlink_to(target)

    crimp = Tools(folder)
    shutil.copy(DIGITS, folder / "model.tflite")
    shutil.copy(convert(crimp, DIGITS), folder / "digits.mlir")
    shutil.copy(folder / "digits.mlir", folder / "model.mlir")
    (folder / "spec.yaml").write_text(dict(Page("docs/spec.md").blocks)["yaml"])
    program = ROOT / "test" / "Golden" / "Inputs" / "program.mlir"
    crimp.run("--export-pte", program, "-o", "m.pte", tool="crimp-translate")

    images, labels = digits.held_out()
    np.save(folder / "inputs.npy", digits.calibration_images(60))
    np.save(folder / "images.npy", digits.quantize(digits.calibration_images(60)))
    np.save(folder / "test.npy", images)
    np.save(folder / "labels.npy", labels)
    return folder


@each([page for page in PAGES if examples_to_run(page)])
def test_examples_run(page, checkout, tmp_path, monkeypatch):
    shutil.copytree(checkout, tmp_path, symlinks=True, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CRIMP_PYTHON", sys.executable)
    monkeypatch.syspath_prepend(BIN.parent / "python")
    run_examples(examples_to_run(page), BIN)


@each(PAGES)
def test_no_block_escapes_by_its_language(page):
    assert "```" not in page.prose
    assert {language for language, _ in page.blocks} <= RUN_LANGUAGES | OTHER_LANGUAGES
    for language, text in page.blocks:
        looks_like_a_command = re.search(r"(?m)^(\$|crimp(-\w+)?) ", text)
        assert language in RUN_LANGUAGES or not looks_like_a_command, text


@pytest.mark.parametrize("start", NOT_RUN)
def test_each_exception_is_needed(start):
    assert any(e.text.startswith(start) for page in PAGES for e in page.examples)


def test_the_readme_and_its_chart_repeat_the_measured_figures():
    figures = section("docs/generate.md", "Figures")
    rows = [line[2:-2].split(" | ") for line in re.findall(r"(?m)^\| .*", figures)]
    models = {row[0]: row[1:] for row in rows if len(row) == 7 and "." in row[2]}
    means = next(row[2:] for row in rows if row[0] == f"All {len(models)}")
    tflm = next(
        row
        for row in BASELINE
        if (row["model"], row["device"]) == ("bench/kws.tflite", "cortex-m4")
    )

    readme = Page("README.md").prose
    assert re.findall(r"(0\.\d\d) of the", readme) == means
    assert " | ".join(models["kws"][::2]) in readme
    before = (f"{int(tflm[key]):,}" for key in ("flash", "ram", "instructions"))
    assert " | ".join(before) in readme

    chart = ElementTree.parse(ROOT / "docs" / "images" / "boards.svg")
    labels = [label.text for label in chart.findall("{*}text")]
    drawn = [text for name, row in models.items() for text in (name, *row[1::2])]
    assert labels[3:-1] == [*drawn, "Geometric mean", *means]


def anchors(page):
    """As GitHub makes them from headings."""
    found = set()
    for heading in re.findall(r"(?m)^#+ (.*)", page.prose):
        anchor = stem = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
        repeats = 0
        while anchor in found:
            repeats += 1
            anchor = f"{stem}-{repeats}"
        found.add(anchor)
    return found


def links(page):
    """The file and the anchor of each relative link."""
    text = re.sub(r"`[^`\n]*`", "", page.prose)
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", text):
        path, _, anchor = link.partition("#")
        source = ROOT / page.name
        yield (source.parent / path).resolve() if path else source, anchor


@each(PAGES)
def test_links_resolve(page):
    for path, anchor in links(page):
        assert path.exists() and path.is_relative_to(ROOT)
        assert not anchor or anchor in anchors(Page(str(path.relative_to(ROOT))))


def test_the_index_lists_every_page():
    index = "docs/README.md"
    listed = {path for path, _ in links(Page(index))}
    assert set((ROOT / "docs").rglob("*.md")) - {ROOT / index} <= listed


def listed_flags(crimp, tool, *args):
    usage = crimp.run(*args, tool=tool).stdout
    flags = set(re.findall(r"(?m)^ +--?(\w[\w-]*)", usage))
    return {flag for flag in flags if not re.match("help|version", flag)}


def named_flags(text):
    return set(re.findall(r"(?<![\w-])--?([a-zA-Z][\w-]*)", text))


def section(page, title):
    return Page(page).prose.split(f"\n## {title}\n")[1].partition("\n## ")[0]


@pytest.mark.parametrize("tool", ["crimp-compile", "crimp-run"])
def test_the_compile_tools_have_a_row_for_each_flag(crimp, tool):
    rows = re.findall(r"(?m)^\| (.*?) \|", section("docs/tosa.md", f"`{tool}`"))
    assert named_flags(" ".join(rows)) == listed_flags(crimp, tool, "--help")


def test_the_command_reference_has_every_flag_and_no_other(crimp):
    page = Page("docs/commands.md").prose
    named = named_flags(page)
    # It names the translations by a pattern.
    formats = re.findall(r"`([\w-]+)`", page.split("where F is")[1].partition(".")[0])
    for pattern in ("import-F", "export-F"):
        named.remove(pattern)
        named.update(pattern.replace("F", name) for name in formats)

    commands = re.findall(r"(?m)^  (\w+) +- ", crimp.run("--help").stdout)
    assert commands and all(f"`crimp {command} " in page for command in commands)
    usages = [("crimp", command) for command in commands]
    usages += [("crimp-opt",), ("crimp-translate",)]
    for usage in usages:
        assert listed_flags(crimp, *usage, "--help") <= named

    usages += [("crimp-compile",), ("crimp-run",)]
    accepted = (listed_flags(crimp, *usage, "--help-hidden") for usage in usages)
    assert named <= {"help", "help-hidden", "version"}.union(*accepted)


def test_c_functions_are_declared():
    headers = "".join(path.read_text() for path in ROOT.glob("include/**/*.h"))
    manual = "".join(page.text for page in PAGES)
    function = re.compile(r"\bcrimp[A-Z]\w+")
    assert set(function.findall(manual)) <= set(function.findall(headers))
