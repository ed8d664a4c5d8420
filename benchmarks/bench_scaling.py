"""Measures how `crimp compress` grows with ten times the tensors or the bytes.

Run it through utils/bench. Arguments: CRIMP TENSORS BYTES, of the larger models.
"""

import math
import statistics
import sys
import tempfile
from pathlib import Path

import numpy as np
from bench_common import Network, at_most, print_header, print_row, race, save

ROUNDS = 5
FACTOR = 10
TARGET = 12
# The width of the many layers, and the number of the large ones.
NARROW = 64
FEW = 64


def generate(path: Path, layers: int, width: int) -> Path:
    """A chain of dense layers. Their bell-shaped weights differ in spread."""
    rng = np.random.default_rng(0)
    network = Network()
    tensor = network.add_tensor([1, width])
    network.graph.inputs.append(tensor)
    for _ in range(layers):
        spread = rng.integers(4, 40)
        weights = rng.integers(0, spread, (width, width), np.int8)
        weights -= rng.integers(0, spread, (width, width), np.int8)
        bias = rng.integers(-1000, 1000, width, np.int32)
        tensor = network.add_layer(tensor, weights, bias)
    network.graph.outputs.append(tensor)
    return save(network.root, path)


def compare(crimp: Path, title: str, small: Path, large: Path) -> None:
    # A child of this process would inherit its peak memory; one of `time` does not.
    logs = [model.with_suffix(".memory") for model in (small, large)]
    output = small.with_name("out.tflite")
    seconds = race(
        [
            ["time", "-f%M", "-ao", log, crimp, "compress", model, "-o", output]
            for log, model in zip(logs, (small, large), strict=True)
        ],
        ROUNDS,
    )
    megabytes = [
        statistics.median(map(int, log.read_text().split())) * 1024 / 1e6
        for log in logs
    ]
    for what, (before, after), form in (
        ("time", seconds, "{:.2f} s"),
        ("memory", megabytes, "{:,.0f} MB"),
    ):
        ratio = after / before
        print_row(
            f"{title}: {what}",
            *(form.format(before), form.format(after)),
            *(f"{ratio:.1f}", at_most(ratio, TARGET)),
        )


def main() -> None:
    crimp, tensors, size = Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
    print_header("Scaling", "A tenth", "Whole", "Ratio", "Target")
    for title, shapes in (
        (f"{tensors:,} tensors", [(tensors // 3 // n, NARROW) for n in (FACTOR, 1)]),
        (
            f"{size / 1e6:,.0f} MB",
            [(FEW, math.isqrt(size // FEW // n)) for n in (FACTOR, 1)],
        ),
    ):
        with tempfile.TemporaryDirectory() as folder:
            small, large = (
                generate(Path(folder, f"{name}.tflite"), *shape)
                for name, shape in zip(("small", "large"), shapes, strict=True)
            )
            compare(crimp, title, small, large)


if __name__ == "__main__":
    main()
