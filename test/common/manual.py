"""Reads the manual, and runs its examples. It serves two Python environments."""

import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from tool_runner import ROOT

FENCED = re.compile(r"^( *)```(\S*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
# A line, and those that a backslash or a pipe joins to it.
COMMAND = r"(?:.*[\\|]\n)*.+\n"


@dataclass
class Example:
    """A shell command or a block of Python."""

    text: str
    is_python: bool = False
    shown: str = ""
    """What the page says that the command prints. It may leave lines out."""

    @property
    def needs_pytorch(self) -> bool:
        """Whether it imports PyTorch, or reads the programs that are exported."""
        imports = re.search(r"^(from|import) (execu)?torch", self.text, re.MULTILINE)
        return bool(imports) or "mlp.pte" in self.text


@dataclass
class Page:
    name: str
    """The path from the root."""

    @property
    def text(self) -> str:
        return (ROOT / self.name).read_text()

    @property
    def prose(self) -> str:
        return FENCED.sub("", self.text)

    @property
    def blocks(self) -> list[tuple[str, str]]:
        """The language and the text of each block of code."""
        return [
            (language, re.sub(f"(?m)^{indent}", "", text))
            for indent, language, text in FENCED.findall(self.text)
        ]

    @property
    def examples(self) -> list[Example]:
        found = []
        for language, text in self.blocks:
            if language == "python":
                found.append(Example(text, is_python=True))
            elif language == "sh":
                found += map(Example, re.findall(COMMAND, text))
            elif language == "console":
                assert text.startswith("$ "), f"{self.name} shows output of nothing"
                steps = re.findall(rf"\$ ({COMMAND})((?:(?!\$ ).*\n)*)", text)
                found += (Example(command, shown=shown) for command, shown in steps)
        return found


PAGES = [
    Page(str(path.relative_to(ROOT)))
    for pattern in ("*.md", "docs/**/*.md", "examples/**/*.md")
    for path in sorted(ROOT.glob(pattern))
]


def run_examples(examples: list[Example], tools: Path) -> None:
    """Runs them in order, in the current folder, with `tools` on the PATH."""
    variables: dict[str, object] = {}
    for example in examples:
        if example.is_python:
            exec(example.text, variables)
        else:
            _run_command(example, tools)


def _run_command(example: Example, tools: Path) -> None:
    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", example.text],
        env={**os.environ, "PATH": f"{tools}{os.pathsep}{os.environ['PATH']}"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    transcript = f"$ {example.text}{done.stdout}"
    status = 1 if ": error: " in example.shown else 0
    assert done.returncode == status, f"exit {done.returncode}:\n{transcript}"
    printed = iter(done.stdout.splitlines())
    for line in filter(None, example.shown.splitlines()):
        assert line in printed, f"{line!r} is missing or out of order:\n{transcript}"
