#!/usr/bin/env python3
"""Damages copies of the models in a folder at random, and runs crimp on each.

Every run must exit 0 or 1 within five seconds of CPU time and 1 GB of memory. One
that exits 1 must name its input, and leave its output's folder as it was.
"""

import argparse
import os
import random
import resource
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
COMMANDS = {
    ".tflite": ("inspect", "compress", "decompress"),
    ".pte": ("inspect", "compress", "decompress", "pack"),
    ".ptd": ("inspect", "decompress", "pack"),
}
SECONDS = 5
MEMORY = 10**9
OLD_OUTPUT = b"an earlier output"


def damage(data: bytes, rng: random.Random) -> bytes:
    """Favours the ends of a file, since the middle is mostly weights."""
    result = bytearray(data)
    if rng.random() < 0.1:
        return data[: rng.randrange(len(data))]
    for _ in range(rng.choice((1, 1, 2, 4, 16))):
        distance = rng.randrange(min(len(data), rng.choice((512, 8192, len(data)))))
        place = rng.choice((distance, len(data) - 1 - distance))
        extreme = rng.choice((0, 1, 2**16, 2**31 - 1, 2**31, 2**32 - 1))
        place, patch = rng.choice(
            (
                (place, bytes([result[place] ^ 1 << rng.randrange(8)])),
                (place, rng.randbytes(1)),
                (place, rng.randbytes(16)),
                (place - place % 4, extreme.to_bytes(4, "little")),
            )
        )
        result[place : place + len(patch)] = patch
    return bytes(result[: len(data)])


@dataclass
class Outcome:
    status: int
    seconds: float
    fault: str | None


def set_limits() -> None:
    resource.setrlimit(resource.RLIMIT_CPU, (2 * SECONDS, 2 * SECONDS))
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))


def run(crimp: Path, command: str, source: Path) -> Outcome:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "output" + source.suffix)
        output.write_bytes(OLD_OUTPUT)
        flags = [] if command == "inspect" else ["-o", str(output)]
        before = os.times()
        done = subprocess.run(
            [crimp, command, source, *flags],
            capture_output=True,
            preexec_fn=set_limits,
            check=False,
        )
        seconds = sum(os.times()[2:4]) - sum(before[2:4])
        left = {path: path.read_bytes() for path in Path(folder).iterdir()}

    fault = None
    if done.returncode not in (0, 1):
        fault = f"exits {done.returncode}"
    elif seconds > SECONDS:
        fault = f"takes {seconds:.1f} s"
    elif done.returncode == 1 and left != {output: OLD_OUTPUT}:
        fault = "harms the output"
    elif done.returncode == 1 and source.name.encode() not in done.stderr:
        fault = "does not name the file"
    return Outcome(done.returncode, seconds, fault)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--crimp", type=Path, default=ROOT / "build/bin/crimp")
    options = parser.parse_args()
    models = [
        path
        for path in sorted(options.folder.rglob("*"))
        if path.suffix in COMMANDS and path.stat().st_size
    ]
    if not models:
        sys.exit(f"{options.folder} holds no models")

    rng = random.Random(options.seed)
    kept = Path(tempfile.mkdtemp(prefix="crimp-damaged-"))
    outcomes: list[Outcome] = []
    for number in range(options.count):
        model = models[number % len(models)]
        source = kept / f"{number}-{model.name}"
        source.write_bytes(damage(model.read_bytes(), rng))
        runs = {c: run(options.crimp, c, source) for c in COMMANDS[model.suffix]}
        outcomes += runs.values()
        faults = [f"{c} {source} {o.fault}" for c, o in runs.items() if o.fault]
        if faults:
            print(*faults, sep="\n", flush=True)
        else:
            source.unlink()

    statuses = Counter(outcome.status for outcome in outcomes)
    fault_count = sum(outcome.fault is not None for outcome in outcomes)
    print(
        f"{options.count} damaged copies of {len(models)} models: "
        f"{statuses[0]} runs exit 0, {statuses[1]} exit 1, {fault_count} faults; "
        f"the slowest takes {max(o.seconds for o in outcomes):.2f} s of CPU time"
    )
    if fault_count:
        sys.exit(1)
    shutil.rmtree(kept)


if __name__ == "__main__":
    main()
