"""Writes the size of each kernel's code and stack to KernelSizes.def.

Run it after any change to kernels/, once utils/bench-boards has run.
"""

import functools
import re
import tempfile
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise, zip_longest
from pathlib import Path

from boards import BOARDS, Board, run

ROOT = Path(__file__).resolve().parents[1]
TABLE = ROOT / "lib" / "Dialect" / "Layer" / "IR" / "KernelSizes.def"
# In the order of DeviceInfo::Isa. The first is the host.
DEVICES = [None, "cortex-m0", "rv32imc", "cortex-m4", "cortex-m55"]
OPENING = """\
//===- KernelSizes.def - The code and stack of each kernel ------*- C++ -*-===//
//
// Written by benchmarks/measure_kernels.py. A row has a file of kernels/, its
// code at -O2, its deepest stack with gcc or clang at -O2 or -Os, and a bit for
// each function of the C library that it calls. The second list has their code.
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
) -> tuple[list[tuple[int, int, int]], list[int]]:
    """Each source's code, stack and calls, and the code behind each bit of those."""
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
    # The library's functions share code, which counts for the most used of them.
    uses = Counter(symbol for symbols in needs.values() for symbol in sorted(symbols))
    order = [symbol for symbol, _ in uses.most_common()]
    sizes = [count_library(board, frozenset(order[:n])) for n in range(len(order) + 1)]
    calls = [sum(1 << order.index(s) for s in own) for own in needs.values()]
    rows = list(zip(code, stacks, calls, strict=True))
    return rows, [after - before for before, after in pairwise(sizes)]


def braced(cells: Sequence[object]) -> str:
    return "{" + ", ".join(map(str, cells)) + "}"


def main() -> None:
    sources = sorted((ROOT / "kernels").glob("*.c"))
    columns, libraries = zip(
        *(measure(BOARDS[device] if device else None, sources) for device in DEVICES),
        strict=True,
    )
    text = OPENING + "#ifdef CRIMP_FILES\n#undef CRIMP_FILES\n"
    for source, *figures in zip(sources, *columns, strict=True):
        name = source.stem.removeprefix("crimp_")
        text += braced([f'"{name}"', *map(braced, zip(*figures, strict=True))]) + ",\n"
    text += "#else\n"
    text += "".join(braced(row) + ",\n" for row in zip_longest(*libraries, fillvalue=0))
    TABLE.write_text(text + "#endif\n// clang-format on\n")


if __name__ == "__main__":
    main()
