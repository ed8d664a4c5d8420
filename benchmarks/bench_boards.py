"""Measures generated C on emulated boards, beside TFLM with CMSIS-NN.

Run it through utils/bench-boards.
"""

import argparse
import csv
import json
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import board_chart
import cycles
import host_speed
import numpy as np
from bench_common import print_header, print_row
from boards import BOARDS, BoardError, Firmware, Toolchain, run
from tflite_micro import runtime

ROOT = Path(__file__).resolve().parents[1]
FIGURES = ["flash", "ram", "instructions"]
Rows = Sequence[tuple[str, dict[str, Any]]]


def read_baseline(device: str) -> dict[str, dict[str, str]]:
    with (ROOT / "benchmarks" / "tflm-baseline.tsv").open() as file:
        rows = csv.DictReader(file, delimiter="\t")
        return {Path(row["model"]).stem: row for row in rows if row["device"] == device}


def ask_tflm(model: Path, inputs: int, outputs: int) -> tuple[bytes, bytes]:
    """Seeded inputs, and what TFLM's reference kernels make of them."""
    interpreter = runtime.Interpreter.from_bytes(model.read_bytes(), None, 64 << 20)
    random, given = np.random.default_rng(0), b""
    for number in range(inputs):
        details = interpreter.get_input_details(number)
        values = random.integers(-128, 128, details["shape"])
        is_float = details["dtype"] == np.float32
        values = (values / 128 if is_float else values).astype(details["dtype"])
        interpreter.set_input(values, number)
        given += values.tobytes()
    interpreter.invoke()
    return given, b"".join(interpreter.get_output(n).tobytes() for n in range(outputs))


def print_layers(report: dict[str, Any], firmware: Firmware, inputs: bytes) -> None:
    print_header(
        Path(report["input"]).stem,
        "Result",
        "Stage",
        "Flash",
        "RAM",
        "Instructions",
        "Estimate",
    )
    counts = firmware.run([inputs]).layers
    for layer, count in zip(report["layers"], counts, strict=True):
        print_row(
            *(layer["kernel"], "x".join(map(str, layer["shape"])), layer["stage"]),
            *(f"{layer['weights'] + layer['parameters']:,}", f"{layer['ram']:,}"),
            *(f"{count:,}", f"{layer['instructions'] / count:.2f}"),
        )


def print_functions(name: str, profile: cycles.Profile) -> None:
    print_header(name, "Instructions", "Share")
    for function, count in profile.instructions.most_common(12):
        print_row(function, f"{count:,}", f"{count / profile.instructions.total():.1%}")


def measure(
    model: Path, toolchain: Toolchain, flags: argparse.Namespace
) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        options = [f"--device={flags.device}", f"--optimize={flags.optimize}", "--json"]
        report = json.loads(
            run(flags.crimp, "generate", model, "-o", folder, "--name=model", *options)
        )
        firmware = toolchain.build(folder)
        ports = firmware.interface
        inputs, expected = ask_tflm(model, len(ports.inputs), len(ports.outputs))
        result = firmware.run([inputs])
        if result.outputs != [expected]:
            raise SystemExit(f"{model}: the outputs differ from TFLM's")
        figures = {
            "flash": firmware.flash,
            "ram": ports.arena + ports.state + firmware.static_ram + result.stack,
            "instructions": result.instructions,
            "stack": result.stack,
            "report": report,
        }
        if flags.layers:
            print_layers(report, toolchain.build(folder, profiled=True), inputs)
        if flags.functions or (flags.device == "cortex-m4" and not flags.quick):
            profile = cycles.profile(firmware, inputs)
            if flags.functions:
                print_functions(model.stem, profile)
            if flags.device == "cortex-m4":
                figures["cycles"] = profile.cycles.total()
        return figures


def find_shares(device: str, rows: Rows) -> dict[str, list[float]]:
    """Each of FIGURES over TFLM's, for the models that have a baseline."""
    baseline = read_baseline(device)
    return {
        name: [row[figure] / int(baseline[name][figure]) for figure in FIGURES]
        for name, row in rows
        if name in baseline
    }


def print_table(device: str, rows: Rows) -> None:
    shares = find_shares(device, rows)
    titles = ["Flash", "Of TFLM", "RAM", "Of TFLM", "Instructions", "Of TFLM", "Cycles"]
    print_header(device, *titles, "Estimates: flash", "stack", "instructions")
    for name, row in rows:
        cells = []
        for column, figure in enumerate(FIGURES):
            share = f"{shares[name][column]:.2f}" if name in shares else ""
            cells += [f"{row[figure]:,}", share]
        report = row["report"]
        print_row(
            *(name, *cells, f"{row['cycles']:,}" if "cycles" in row else ""),
            f"{report['flash']['total'] / row['flash']:.2f}",
            f"{report['ram']['stack'] / row['stack']:.2f}",
            f"{report['instructions'] / row['instructions']:.2f}",
        )
    if shares:
        columns = zip(*shares.values(), strict=True)
        means = [f"{geometric_mean(column):.3f}" for column in columns]
        print_row(
            "Geometric mean",
            *(cell for mean in means for cell in ("", mean)),
            *[""] * 4,
        )


def main() -> None:
    parser = argparse.ArgumentParser("utils/bench-boards")
    parser.add_argument("--crimp", default=ROOT / "build" / "bin" / "crimp")
    parser.add_argument("--device", choices=[*BOARDS, "host"], default="cortex-m4")
    parser.add_argument("--optimize", default="balanced")
    parser.add_argument("--compiler", choices=["gcc", "clang"], default="")
    parser.add_argument("--layers", action="store_true", help="break down by layer")
    parser.add_argument(
        "--functions", action="store_true", help="break down by function"
    )
    parser.add_argument("--quick", action="store_true", help="leave out the cycles")
    parser.add_argument("--chart", type=Path, help="draw the shares of TFLM, as SVG")
    parser.add_argument(
        "models", nargs="*", type=Path, default=[ROOT / "examples" / "digits.tflite"]
    )
    flags = parser.parse_args()
    if flags.device == "host":
        compiler = "clang-22" if flags.compiler == "clang" else "gcc"
        host_speed.print_table(flags.crimp, compiler, flags.optimize, flags.models)
        return
    toolchain = Toolchain(
        BOARDS[flags.device], ROOT / "build" / "board-objects", flags.compiler
    )
    rows = []
    for model in flags.models:
        try:
            rows.append((model.stem, measure(model, toolchain, flags)))
        except BoardError as error:
            raise SystemExit(str(error)) from None
    print_table(flags.device, rows)
    if flags.chart:
        shares = find_shares(flags.device, rows)
        if not shares:
            raise SystemExit(f"none of these models has a baseline on {flags.device}")
        caption = (
            f"Generated C on an emulated {flags.device.title()}. "
            "A whole bar is TFLM with CMSIS-NN."
        )
        board_chart.draw(shares, caption, flags.chart)


if __name__ == "__main__":
    main()
