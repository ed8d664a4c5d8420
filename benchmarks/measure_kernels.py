"""Writes the size of each kernel's code and stack to KernelSizes.def.

Run it after any change to kernels/, once utils/bench-boards has run.
"""

import functools
import operator
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from boards import BOARDS, Board, run

ROOT = Path(__file__).resolve().parents[1]
TABLE = ROOT / "lib" / "Dialect" / "Layer" / "IR" / "KernelSizes.def"
# In the order of DeviceInfo::Isa. The first is the host.
DEVICES = [None, "cortex-m0", "rv32imc", "cortex-m4", "cortex-m55"]
# The C library does not state its frames. Those of soft floats are the deepest.
LIBRARY_STACK = [256, 64, 48, 16, 16]
OPENING = """\
//===- KernelSizes.def - The code and stack of each kernel ------*- C++ -*-===//
//
// Written by benchmarks/measure_kernels.py. A row has a file of kernels/, its
// code at -O2, its deepest stack with gcc or clang at -O2 or -Os, and whether it
// calls the library.
//
//===----------------------------------------------------------------------===//

// clang-format off
"""


def find_deepest_stack(objects: Path) -> int:
    """Follows every reference between the file's functions as if it were a call."""
    usage = objects.with_suffix(".su")
    rows = (
        [line.split("\t") for line in usage.read_text().splitlines()]
        if usage.exists()
        else []
    )
    frames: dict[str, int] = {}
    for place, size, _ in rows:
        name = place.split(":")[-1].split(".")[0]
        frames[name] = max(frames.get(name, 0), int(size))
    callees: dict[str, set[str]] = {name: set() for name in frames}
    for section in run("llvm-objdump-22", "-r", objects).split("RECORDS FOR [")[1:]:
        if caller := re.match(r"\.text\.(\w+)", section):
            words = set(re.findall(r"\w+", section)) - {caller[1]}
            callees.setdefault(caller[1], set()).update(words & frames.keys())

    @functools.cache
    def depth(name: str) -> int:
        return frames[name] + max(map(depth, callees[name]), default=0)

    return max(map(depth, frames), default=0)


def count_code(objects: Path) -> int:
    sections = re.findall(
        r"^\.(?:text|s?rodata)\S* +(\d+)",
        run("llvm-size-22", "-A", objects),
        re.MULTILINE,
    )
    return sum((int(size) + 3) // 4 * 4 for size in sections)


@functools.cache
def count_library(board: Board | None, symbols: frozenset[str]) -> int:
    if not board or not symbols:
        return 0
    with tempfile.NamedTemporaryFile() as result:
        roots = [f"-Wl,-u,{symbol}" for symbol in symbols]
        run(*board.gcc, "-nostartfiles", "-Wl,--gc-sections", *roots, "-o", result.name)
        return count_code(Path(result.name))


def measure(
    board: Board | None, sources: Sequence[Path]
) -> list[tuple[int, int, bool]]:
    """For each source: code, stack, and whether it needs the last, the library."""
    compilers = [board.gcc, board.clang] if board else [["gcc"], ["clang-22"]]
    if board and board.compiler == "clang":
        compilers.reverse()
    stacks = [0] * len(sources)
    code: list[int] = []
    needs: dict[str, frozenset[str]] = {}
    for compiler, level in [(c, level) for c in compilers for level in ("-O2", "-Os")]:
        with tempfile.TemporaryDirectory() as folder:
            options = [level, "-std=c99", "-ffunction-sections", "-fstack-usage", "-c"]
            run(*compiler, *options, *sources, cwd=Path(folder))
            objects = [Path(folder) / f"{source.stem}.o" for source in sources]
            stacks = list(map(max, stacks, map(find_deepest_stack, objects)))
            if not code:
                code = list(map(count_code, objects))
                for path in objects:
                    symbols = run("llvm-nm-22", "-uj", path).split()
                    needs[path.stem] = frozenset(
                        s for s in symbols if not s.startswith("crimp_")
                    )
    common = needs["crimp_conv"] | needs["crimp_window"]
    shared = count_library(board, common)
    own = [
        count_library(board, common | symbols) - shared for symbols in needs.values()
    ]
    return [
        *zip(
            map(operator.add, code, own),
            stacks,
            (bool(common & symbols) for symbols in needs.values()),
            strict=True,
        ),
        (shared, 0, False),
    ]


def main() -> None:
    sources = sorted((ROOT / "kernels").glob("*.c"))
    columns = [
        measure(BOARDS[device] if device else None, sources) for device in DEVICES
    ]
    names = [source.stem.removeprefix("crimp_") for source in sources] + ["library"]
    text = OPENING
    for name, *figures in zip(names, *columns, strict=True):
        code, stacks, calls = zip(*figures, strict=True)
        lists = [code, LIBRARY_STACK if name == "library" else stacks, calls]
        cells = ("{" + ", ".join(map(str, own)).lower() + "}" for own in lists)
        text += f'{{"{name}", {", ".join(cells)}}},\n'
    TABLE.write_text(text + "// clang-format on\n")


if __name__ == "__main__":
    main()
