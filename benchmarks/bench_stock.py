"""Times TFLM's own DECODE kernel on crimp's output, beside crimp's cost model.

Run it through utils/bench. Arguments: CRIMP FOLDER.
"""

import json
import statistics
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from bench_common import (
    Network,
    Weights,
    find_weights,
    print_header,
    print_row,
    run,
    save,
    take_turns,
)
from tflite_micro import runtime

ROUNDS = 7
SAMPLE_SECONDS = 0.01
# Too many for a branch predictor to learn by heart.
WEIGHTS = 1 << 18
ROOT_WIDTHS = (0, 6, 8, 9, 10, 12)
# What the cost model charges for calling an operator.
CALL_NANOSECONDS = 50


@dataclass
class Compressed:
    data: bytes
    slowdown: float


@dataclass
class Point:
    """One way to encode one tensor. Times are nanoseconds for each weight."""

    size: int
    measured: float
    estimated: float


def compress(crimp: Path, path: Path, *flags: str) -> Compressed:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "out.tflite")
        report = json.loads(
            run(crimp, "compress", path, "-o", output, "--json", *flags)
        )
        return Compressed(output.read_bytes(), report["after"].get("slowdown") or 1)


def time_inferences(models: Sequence[bytes]) -> list[float]:
    """The median CPU time of each model's inference. They take turns."""

    def sample(interpreter: Any) -> float:
        count, start = 0, time.thread_time()
        while (seconds := time.thread_time() - start) < SAMPLE_SECONDS:
            interpreter.invoke()
            count += 1
        return seconds / count

    loaded = [runtime.Interpreter.from_bytes(m, arena_size=32 << 20) for m in models]
    return take_turns(sample, loaded, ROUNDS, statistics.median)


def sample_weights(path: Path) -> Weights | None:
    """Draws from the model's largest int8 weights."""
    root = schema.ModelT.InitFromPackedBuf(path.read_bytes())
    buffers = [root.buffers[tensor.buffer].data for *_, tensor in find_weights(root)]
    if not buffers:
        return None
    values = np.asarray(max(buffers, key=len)).view(np.int8)
    return np.random.default_rng(0).choice(values, WEIGHTS)


def encode(crimp: Path, weights: Weights, method: Any) -> Compressed:
    """A model that only decodes `weights`, and returns them."""
    network = Network()
    network.graph.outputs.append(network.add_constant(weights))
    with tempfile.TemporaryDirectory() as folder:
        spec = Path(folder, "spec.yaml")
        entry = {"tensor": 0, "compression": [method]}
        spec.write_text(json.dumps({"tensors": [entry]}))
        path = save(network.root, Path(folder, "model.tflite"))
        return compress(crimp, path, f"--spec={spec}", "--target=tflm")


def measure_codings(crimp: Path, weights: Weights) -> dict[str, Point]:
    models = {
        f"Huffman, root of {width}" if width else "Huffman, smallest": encode(
            crimp, weights, {"huffman": {"root_bitwidth": width}}
        )
        for width in ROOT_WIDTHS
    }
    for width in (3, 4, 6):
        method = {"lut": {"index_bitwidth": width}}
        models[f"LUT, {width} bits"] = encode(crimp, weights >> (8 - width), method)
    kept = np.random.default_rng(0).random(WEIGHTS) < 0.25
    models["Prune, a quarter kept"] = encode(crimp, weights * kept, "prune")

    seconds = time_inferences([model.data for model in models.values()])
    return {
        # With no other operator, the slowdown counts in calls.
        name: Point(
            len(model.data),
            1e9 * duration / WEIGHTS,
            (model.slowdown - 1) * CALL_NANOSECONDS / WEIGHTS,
        )
        for (name, model), duration in zip(models.items(), seconds, strict=True)
    }


def print_codings(tensors: Sequence[dict[str, Point]]) -> None:
    def spread(values: Sequence[float], form: str) -> str:
        figures = (statistics.median(values), min(values), max(values))
        return "{} ({} to {})".format(*map(form.format, figures))

    print_header("Stock kernel", "Added bytes", "ns a weight", "Estimated ns")
    for name in tensors[0]:
        added = [t[name].size - t["Huffman, smallest"].size for t in tensors]
        print_row(
            name,
            spread(added, "{:,.0f}") if "root" in name else "",
            spread([tensor[name].measured for tensor in tensors], "{:.1f}"),
            spread([tensor[name].estimated for tensor in tensors], "{:.1f}"),
        )


def print_slowdowns(crimp: Path, paths: Sequence[Path]) -> None:
    print_header("Slowdown with default flags", "Measured", "Estimated")
    for path in paths:
        result = compress(crimp, path)
        if result.slowdown > 1:
            before, after = time_inferences([path.read_bytes(), result.data])
            print_row(path.stem, f"{after / before:.2f}", f"{result.slowdown:.2f}")


def main(crimp: Path, folder: Path) -> None:
    paths = sorted(folder.glob("*.tflite"))
    samples = [weights for p in paths if (weights := sample_weights(p)) is not None]
    if samples:
        print_codings([measure_codings(crimp, weights) for weights in samples])
    print_slowdowns(crimp, paths)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
