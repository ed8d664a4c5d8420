"""Compares the throughput of a model in two stages with that in one.

Run it through utils/bench-pipeline. Arguments: TOOLS MODEL.
"""

import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from bench_common import at_least, run

REQUESTS = 2000
ROUNDS = 5
TARGET = 1.6
DTYPES = {"i8": np.int8, "ui8": np.uint8, "i16": np.int16, "f32": np.float32}


def save_batch(path: Path, tensor_type: str) -> str:
    *shape, element = tensor_type.split("x")
    values = np.random.default_rng(0).integers(-128, 128, (REQUESTS, *map(int, shape)))
    np.save(path, values.astype(DTYPES[element]))
    return f"--input={path}"


def measure(tools: Path, model: Path, folder: Path) -> dict[int, float]:
    """Requests a second, by the number of stages."""
    tosa = folder / "model.mlirbc"
    run(Path(sys.executable).with_name("tosa-converter-for-tflite"), model, "-o", tosa)
    reports = {
        count: run(
            tools / "crimp-compile",
            tosa,
            f"--stages={count}",
            "--json",
            "-o",
            folder / str(count),
        )
        for count in (1, 2)
    }
    whole = json.loads(reports[1])["functions"][0]
    inputs = [
        save_batch(folder / f"in{i}.npy", port["type"])
        for i, port in enumerate(whole["inputs"])
    ]

    seconds: dict[int, list[float]] = {count: [] for count in reports}
    results = set()
    for _ in range(ROUNDS):
        for count, times in seconds.items():
            outputs = [folder / f"out{i}.npy" for i in range(len(whole["outputs"]))]
            start = time.perf_counter()
            run(
                tools / "crimp-run",
                f"--pipeline={folder / str(count) / 'config'}",
                *inputs,
                *(f"--output={path}" for path in outputs),
            )
            times.append(time.perf_counter() - start)
            results.add(tuple(path.read_bytes() for path in outputs))
    if len(results) != 1:
        sys.exit("the pipelines' results differ")
    return {
        count: REQUESTS / statistics.median(times) for count, times in seconds.items()
    }


def main() -> None:
    tools, model = map(Path, sys.argv[1:])
    with tempfile.TemporaryDirectory() as folder:
        rates = measure(tools, model, Path(folder))
    ratio = rates[2] / rates[1]
    print(
        f"{model.stem}: {rates[1]:.0f} requests a second in one stage, "
        f"{rates[2]:.0f} in two: {ratio:.2f} times ({at_least(ratio, TARGET)})"
    )


if __name__ == "__main__":
    main()
