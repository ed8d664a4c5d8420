"""Runs clang-tidy on C++ sources. Arguments: BUILD FILE...

Most of its time goes to upstream's headers, so the sources of one folder are
checked as one. Where that finds anything, each half is checked again, down to
single files. So two files' static names may clash, at the price of time.
"""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

CONFIG = Path(__file__).resolve().parents[1] / ".clang-tidy"
TIDY = ["clang-tidy-22", "--quiet"]
MOST_FILES = 16

Flags = tuple[str, ...]


def read_flags(build: Path) -> dict[Path, Flags]:
    """Each source's flags, without the compiler and the names of the files."""
    flags = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        flags[Path(entry["file"]).resolve()] = tuple(words[1 : words.index("-o")])
    return flags


def are_clean_together(files: Sequence[Path], flags: Flags) -> bool:
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as joined:
        joined.writelines(f'#include "{file}" // NOLINT\n' for file in files)
        joined.flush()
        options = [f"--config-file={CONFIG}", r"--header-filter=\.(h|cpp)$"]
        command = [*TIDY, *options, joined.name, "--", *flags]
        return subprocess.run(command, capture_output=True).returncode == 0


def find_faults(build: Path, files: Sequence[Path], flags: Flags) -> str:
    if len(files) == 1:
        command = [*TIDY, "-p", str(build), str(files[0])]
        done = subprocess.run(command, capture_output=True, text=True)
        return f"{files[0]}:\n{done.stdout}{done.stderr}" if done.returncode else ""
    if are_clean_together(files, flags):
        return ""
    halves = files[: len(files) // 2], files[len(files) // 2 :]
    return "".join(find_faults(build, half, flags) for half in halves)


def main() -> None:
    build, *files = (Path(argument).resolve() for argument in sys.argv[1:])
    flags_of = read_flags(build)
    groups: dict[tuple[Path, Flags], list[Path]] = defaultdict(list)
    for file in sorted(files):
        # For a file that the build does not have, clang-tidy guesses the flags.
        place = file.parent if file in flags_of else file
        groups[place, flags_of.get(file, ())].append(file)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        jobs = [
            pool.submit(find_faults, build, group[i : i + MOST_FILES], flags)
            for (_, flags), group in groups.items()
            for i in range(0, len(group), MOST_FILES)
        ]
    if faults := "".join(job.result() for job in jobs):
        sys.exit(faults)


if __name__ == "__main__":
    main()
