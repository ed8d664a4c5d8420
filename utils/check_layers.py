"""Checks the includes against the table of layers in docs/architecture.md."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ROW = re.compile(r"^\| `([\w/]+)` \|.*\| (Yes|No)[^|]*\|$", re.MULTILINE)
INCLUDE = re.compile(r'^#include ["<](.*)[">]', re.MULTILINE)
TOSA = ["Conversion/TosaToCrimp", "Conversion/TosaToLayer", "Conversion/CrimpToLLVM"]


def read_layers() -> dict[str, bool]:
    """Whether each layer may use MLIR, from the lowest to the highest."""
    page = (ROOT / "docs" / "architecture.md").read_text()
    section = page.partition("## Layers")[2].partition("\n## ")[0]
    return {name: uses == "Yes" for name, uses in ROW.findall(section)}


def find_faults(path: str, text: str, layers: dict[str, bool]) -> Iterator[str]:
    """`path` counts from lib or include/crimp."""
    order = list(layers)

    def rank(file: str) -> int | None:
        return next((i for i, n in enumerate(order) if file.startswith(n + "/")), None)

    own = rank(path)
    if own is None:
        yield "is in no layer"
        return
    for header in INCLUDE.findall(text):
        other = rank(header.removeprefix("crimp/"))
        if header.startswith("crimp/") and (other is None or other > own):
            yield f"includes {header}, of a higher layer"
        elif header.startswith("mlir/") and not layers[order[own]]:
            yield f"includes {header}, but its layer uses no MLIR"
        elif header.startswith("llvm/") and order[own] == "Runtime":
            yield f"includes {header}, but the runtime is freestanding"
        elif re.match("mlir/Dialect/(Tosa|Linalg)", header) and order[own] not in TOSA:
            yield f"includes {header}, which only {' and '.join(TOSA)} may"


def main() -> None:
    layers = read_layers()
    faults = [
        f"{file.relative_to(ROOT)} {fault}"
        for top in (ROOT / "include" / "crimp", ROOT / "lib")
        for file in sorted(top.rglob("*"))
        if file.suffix in (".cpp", ".h")
        for fault in find_faults(str(file.relative_to(top)), file.read_text(), layers)
    ]
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
