"""Times `crimp pack` against `cp` on a generated file above 4 GB.

Run it through utils/bench-pack. Arguments: CRIMP FOLDER.
"""

import contextlib
import json
import os
import pty
import random
import re
import shutil
import statistics
import struct
import subprocess
import sys
import tempfile
import termios
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

TENSORS = 288
SHAPE = (2048, 2048)
TENSOR_BYTES = SHAPE[0] * SHAPE[1] * 4
ROUNDS = 5
SAMPLE_SECONDS = 0.005
MAX_RATIO = 2
MAX_ANONYMOUS_BYTES = 256_000_000


@dataclass
class Run:
    seconds: float
    anonymous_bytes: int
    terminal: str

    @property
    def shows_progress(self) -> bool:
        percentages = set(re.findall(r"(\d+)%", self.terminal))
        return "\r" in self.terminal and len(percentages) > 1


def generate(path: Path) -> None:
    """Tensors of one size, all different: sizes rule out no duplicate, and
    every byte has to be written."""
    index = {
        f"layers.{i}.weight": {
            "dtype": "F32",
            "shape": SHAPE,
            "data_offsets": [i * TENSOR_BYTES, (i + 1) * TENSOR_BYTES],
        }
        for i in range(TENSORS)
    }
    header = json.dumps(index).encode()
    header += b" " * (-len(header) % 8)
    noise = memoryview(random.Random(0).randbytes(TENSOR_BYTES + TENSORS))
    with path.open("wb") as file:
        file.write(struct.pack("<Q", len(header)) + header)
        for i in range(TENSORS):
            file.write(noise[i : i + TENSOR_BYTES])


def anonymous_bytes(pid: int) -> int:
    status = Path(f"/proc/{pid}/status").read_text()
    # A process that has exited has no such line.
    match = re.search(r"RssAnon:\s*(\d+) kB", status)
    return int(match[1]) * 1024 if match else 0


def drain(terminal: int, printed: bytearray) -> None:
    # Linux reports the end of a terminal's output as an error.
    with contextlib.suppress(OSError):
        while chunk := os.read(terminal, 4096):
            printed += chunk


def measure(command: Sequence[str | Path]) -> Run:
    """Runs the command with its standard error on a terminal."""
    # Or it would pay for writing back the files of the command before it.
    os.sync()
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    printed, peak = bytearray(), 0
    reader = threading.Thread(target=drain, args=(ours, printed))
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=theirs) as process:
        os.close(theirs)
        reader.start()
        while process.poll() is None:
            peak = max(peak, anonymous_bytes(process.pid))
            time.sleep(SAMPLE_SECONDS)
    seconds = time.perf_counter() - start
    reader.join()
    os.close(ours)
    terminal = printed.decode(errors="replace")
    if process.returncode:
        sys.exit(f"bench-pack: {command[0]} exited {process.returncode}\n{terminal}")
    return Run(seconds, peak, terminal)


def median(runs: Sequence[Run]) -> float:
    return statistics.median(run.seconds for run in runs)


def timing(runs: Sequence[Run]) -> str:
    seconds = [run.seconds for run in runs]
    return f"{median(runs):.2f} s ({min(seconds):.2f} to {max(seconds):.2f})"


def compare(crimp: Path, source: Path, output: Path) -> bool:
    """Prints one row, and leaves the packed file at `output`."""
    copies, packs = [], []
    for _ in range(ROUNDS):
        output.unlink(missing_ok=True)
        copies.append(measure(["cp", "--reflink=never", source, output]))
        output.unlink()
        packs.append(measure([crimp, "pack", source, "-o", output]))
    measure([crimp, "verify", source, output])

    ratio = median(packs) / median(copies)
    peak = max(run.anonymous_bytes for run in packs)
    progress = all(run.shows_progress for run in packs)
    print(
        f"| `{source.suffix}` to `{output.suffix}` | {source.stat().st_size:,} "
        f"| {timing(copies)} | {timing(packs)} | {ratio:.2f} "
        f"| {peak / 1e6:.1f} MB | {'yes' if progress else 'no'} |",
        flush=True,
    )
    return ratio <= MAX_RATIO and peak <= MAX_ANONYMOUS_BYTES and progress


def compress(crimp: Path, source: Path) -> bool:
    """Noise does not shrink, so every block is tried and then written whole."""
    output = source.with_suffix(".crimp")
    run = measure([crimp, "compress", source, "-o", output])
    measure([crimp, "verify", source, output])
    output.unlink()
    print(
        f"\n`compress` takes {run.seconds:.1f} s "
        f"and {run.anonymous_bytes / 1e6:.1f} MB, "
        f"{'with' if run.shows_progress else 'without'} a bar."
    )
    return run.anonymous_bytes <= MAX_ANONYMOUS_BYTES and run.shows_progress


def main(crimp: Path, parent: Path) -> None:
    needed = 2 * (TENSORS + 1) * TENSOR_BYTES
    if shutil.disk_usage(parent).free < needed:
        sys.exit(f"bench-pack: {parent} needs {needed / 1e9:.1f} GB free")

    print("| Conversion | Bytes | `cp` | `pack` | Ratio | Anonymous memory | Bar |")
    print("|---|---:|---:|---:|---:|---:|---|")
    with tempfile.TemporaryDirectory(prefix="bench-pack-", dir=parent) as name:
        folder = Path(name)
        generated, converted = folder / "a.safetensors", folder / "b.ptd"
        generate(generated)
        met = compare(crimp, generated, converted)
        generated.unlink()
        met &= compare(crimp, converted, folder / "c.ptd")
        (folder / "c.ptd").unlink()
        met &= compress(crimp, converted)
    if not met:
        sys.exit(
            f"bench-pack: wanted a ratio of at most {MAX_RATIO}, at most "
            f"{MAX_ANONYMOUS_BYTES / 1e6:.0f} MB and a progress bar"
        )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
