"""Fits what each loop of each kernel costs, and writes KernelCosts.def.

Arguments: CRIMP DEVICE MODEL... The models should reach every kernel with many shapes,
as the tests' random and typed graphs do. Other devices and kernels keep their costs.
"""

import json
import re
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from boards import BOARDS, Firmware, Toolchain, run
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parents[1]
TABLE = ROOT / "lib" / "Dialect" / "Layer" / "IR" / "KernelCosts.def"
# Places in DeviceInfo::Isa. A host's vector loops are taken to cost as Helium's.
COLUMNS = {"cortex-m0": [1], "rv32imc": [2], "cortex-m4": [3], "cortex-m55": [0, 4]}
PARTS = 8
OPENING = """\
//===- KernelCosts.def - The instructions of each loop ----------*- C++ -*-===//
//
// Written by benchmarks/fit_kernel_costs.py. A kernel has a list for each Isa,
// with a cost for each count in Work.cpp.
//
//===----------------------------------------------------------------------===//

// clang-format off
"""

Layer = dict[str, Any]


def make_noise(folder: Path, firmware: Firmware) -> bytes:
    """An int32 may be an index, so those are 0."""
    types = re.findall(r"(\w+) \*model_input\d+\(", (folder / "model.h").read_text())
    random, noise = np.random.default_rng(0), b""
    for kind, (_, size) in zip(types, firmware.interface.inputs, strict=True):
        if kind == "float":
            noise += random.standard_normal(size // 4, np.float32).tobytes()
        else:
            noise += bytes(size) if kind == "int32_t" else random.bytes(size)
    return noise


def observe(crimp: str, device: str, model: Path) -> list[Layer]:
    """The layers of a few plans, each with the instructions that it took."""
    toolchain = Toolchain(BOARDS[device], ROOT / "build" / "board-objects")
    layers: list[Layer] = []
    seen = []
    for goal in ("speed", "size", "balanced", "ram"):
        with tempfile.TemporaryDirectory() as folder:
            flags = [f"--device={device}", f"--optimize={goal}", "--json", "--verbose"]
            command = [crimp, "generate", str(model)]
            report = json.loads(run(*command, "-o", folder, "--name=model", *flags))
            if (loops := [layer["loops"] for layer in report["layers"]]) in seen:
                continue
            seen.append(loops)
            firmware = toolchain.build(Path(folder), profiled=True)
            counts = firmware.run([make_noise(Path(folder), firmware)]).layers
            layers += report["layers"]
            for layer, count in zip(report["layers"], counts, strict=True):
                layer["measured"] = count
    return layers


def solve(
    counts: NDArray[np.float64], measured: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Least squares with no cost below zero. Larger layers count for a bit more."""
    weighted = counts / measured[:, None] ** 0.8
    scales = np.maximum(np.linalg.norm(weighted, axis=0), 1e-30)
    costs, used = np.zeros(counts.shape[1]), np.asarray(weighted.any(axis=0))
    while True:
        costs[:] = 0
        costs[used] = np.linalg.lstsq(
            (weighted / scales)[:, used], measured**0.2, rcond=1e-6
        )[0]
        if costs.min() >= 0:
            return np.asarray(costs / scales)
        used[costs.argmin()] = False


def fit(layers: list[Layer]) -> dict[str, list[float]]:
    # An embedding's first row is not an average one, and a variable has no loop.
    layers = [x for x in layers if x["loops"] and "embedding" not in x["kernel"]]
    kernels = sorted({loop["kernel"] for layer in layers for loop in layer["loops"]})
    counts = np.zeros((len(layers), len(kernels), PARTS))
    for row, layer in zip(counts, layers, strict=True):
        for loop in layer["loops"]:
            row[kernels.index(loop["kernel"])] += loop["counts"]
    measured = np.array([max(layer["measured"], 1) for layer in layers], float)
    flat = counts.reshape(len(layers), -1)
    costs = solve(flat, measured)
    ratios = defaultdict(list)
    for layer, ratio in zip(layers, flat @ costs / measured, strict=True):
        ratios[layer["kernel"]].append(ratio)
    for kernel, own in sorted(ratios.items()):
        low, high = np.quantile(own, [0.05, 0.95])
        print(f"{kernel}: 90% of {len(own)} are within {low:.2f} to {high:.2f}")
    # With fewer layers than loops, a kernel's costs would be a guess.
    seen, parts = counts.any(axis=2).sum(axis=0), counts.any(axis=0).sum(axis=1)
    rows = zip(kernels, costs.reshape(-1, PARTS).tolist(), seen >= parts, strict=True)
    return {kernel: own for kernel, own, is_known in rows if is_known}


def write(device: str, fitted: dict[str, list[float]]) -> None:
    table: dict[str, list[str]] = defaultdict(lambda: [""] * 5)
    for kernel, lists in re.findall(
        r"\{Kernel::(\w+), \{(.*?\})\}\}", TABLE.read_text(), re.DOTALL
    ):
        table[kernel] = re.findall(r"\{(.*?)\}", lists)
    for kernel, costs in fitted.items():
        text = ", ".join(f"{round(cost, 2):g}" for cost in np.trim_zeros(costs, "b"))
        for column in COLUMNS[device]:
            table["".join(map(str.capitalize, kernel.split("_")))][column] = text
    rows = (
        f"{{Kernel::{kernel}, {{\n"
        + ",\n".join(f"  {{{text}}}" for text in lists)
        + "}},\n"
        for kernel, lists in sorted(table.items())
    )
    TABLE.write_text(OPENING + "".join(rows) + "// clang-format on\n")


def main() -> None:
    crimp, device, *models = sys.argv[1:]
    write(
        device,
        fit(
            [layer for model in models for layer in observe(crimp, device, Path(model))]
        ),
    )


if __name__ == "__main__":
    main()
