"""Runs crimp's command-line tools. It serves every Python environment."""

import itertools
import json
import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("CRIMP_BIN", ROOT / "build" / "bin")).resolve()


def numbers(text):
    """The integers in a text, with or without thousands separators."""
    return {int(n.replace(",", "")) for n in re.findall(r"\d[\d,]*", text)}


def snapshot(folder):
    """Every name below the folder, with the bytes of each file."""
    paths = sorted(folder.rglob("*"))
    return {str(p.relative_to(folder)): p.is_file() and p.read_bytes() for p in paths}


def assert_parts_add_up(summary, size):
    """Both of the ways in which `inspect` divides a file cover all of it."""
    assert summary["size"] == size
    assert min(summary["sections"].values()) >= 0
    assert sum(summary["sections"].values()) == size
    assert sum(part["bytes"] for part in summary["parts"]) == size


class ToolRunner:
    """Runs the tools in one folder, where new files end in `suffix` by default."""

    def __init__(self, folder, suffix=""):
        self.folder = folder
        self._suffix = suffix
        self._numbers = itertools.count()

    def path(self, suffix=None):
        # Letters, so that a test that seeks a number in a message cannot find it here.
        name = "".join(chr(ord("a") + int(d)) for d in str(next(self._numbers)))
        return self.folder / f"file_{name}{self._suffix if suffix is None else suffix}"

    def file(self, content, suffix=None):
        if isinstance(content, Path):
            return content
        path = self.path(suffix)
        path.write_bytes(
            content.encode() if isinstance(content, str) else bytes(content)
        )
        return path

    def run(self, *args, tool="crimp", status=0):
        """Pass `status=None` to accept any exit status."""
        command = [str(BIN / tool)]
        command += [str(arg).replace(f"{self.folder}/", "") for arg in args]
        done = subprocess.run(
            command,
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            check=False,
        )
        assert status in (None, done.returncode), (
            f"exit {done.returncode}: cd {self.folder}; {' '.join(command)}\n"
            f"{done.stderr[:2000]}"
        )
        return done

    def json(self, *args):
        return json.loads(self.run(*args, "--json").stdout)
