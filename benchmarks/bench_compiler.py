"""Times `crimp compress` against TFLM's tool and zstd.

Run it through utils/bench. Arguments: CRIMP FOLDER.
"""

import json
import statistics
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from bench_common import (
    at_least,
    find_weights,
    print_header,
    print_row,
    race,
    save,
)

ROUNDS = 5
INDEX_WIDTH = 4
TFLM_TOOL = "tflite_micro.tensorflow.lite.micro.compression.compress"
# The model that has targets of its own.
LARGE_MODEL = "mobilenet_v2"


def bin_weights(root: Any) -> list[dict[str, Any]]:
    """Rounds each layer's weights to 16 even steps. Returns their spec entries."""
    entries = []
    for subgraph, index, tensor in find_weights(root):
        buffer = root.buffers[tensor.buffer]
        buffer.data = np.asarray(buffer.data) & ((0xFF00 >> INDEX_WIDTH) & 0xFF)
        lut: dict[str, Any] = {"index_bitwidth": INDEX_WIDTH}
        if len(tensor.quantization.scale) > 1:
            lut["per_channel"] = {"axis": tensor.quantization.quantizedDimension}
        else:
            lut["per_tensor"] = None
        entries.append(
            {"subgraph": subgraph, "tensor": index, "compression": [{"lut": lut}]}
        )
    return entries


def race_tflm_tool(crimp: Path, path: Path, folder: Path) -> float | None:
    """Prints a row and returns its ratio, unless there are no int8 weights."""
    root = schema.ModelT.InitFromPackedBuf(path.read_bytes())
    if not (entries := bin_weights(root)):
        return None
    spec = folder / "spec.yaml"
    spec.write_text(json.dumps({"tensors": entries}, indent=1))
    flags = [
        f"--input={save(root, folder / 'binned.tflite')}",
        f"--spec={spec}",
        f"--output={folder / 'out.tflite'}",
    ]
    theirs, ours = race(
        [
            [sys.executable, "-m", TFLM_TOOL, *flags],
            [crimp, "compress", *flags, "--target=tflm-reference"],
        ],
        ROUNDS,
    )
    ratio = theirs / ours
    target = at_least(ratio, 100) if path.stem == LARGE_MODEL else ""
    print_row(path.stem, *milliseconds(theirs, ours), f"{ratio:.1f}", target)
    return ratio


def race_zstd(crimp: Path, path: Path, folder: Path) -> None:
    theirs, ours = race(
        [
            ["zstd", "-19", "-f", path, "-o", folder / "out.zst"],
            [crimp, "compress", path, "-o", folder / "out.tflite"],
        ],
        ROUNDS,
    )
    ratio = theirs / ours
    target = at_least(ratio, 1) if path.stem == LARGE_MODEL else ""
    print_row(path.stem, *milliseconds(theirs, ours), f"{ratio:.2f}", target)


def milliseconds(*seconds: float) -> list[str]:
    return [f"{1000 * value:,.1f} ms" for value in seconds]


def main(crimp: Path, models: Path) -> None:
    if not (paths := sorted(models.glob("*.tflite"))):
        sys.exit(f"{models}: no .tflite files")
    with tempfile.TemporaryDirectory() as name:
        print_header("With a spec", "TFLM's tool", "crimp", "Times as fast", "Target")
        results = [race_tflm_tool(crimp, path, Path(name)) for path in paths]
        if ratios := [ratio for ratio in results if ratio]:
            mean = statistics.geometric_mean(ratios)
            print_row("Geometric mean", "", "", f"{mean:.1f}", at_least(mean, 30))

        print_header("With no spec", "`zstd -19`", "crimp", "Times as fast", "Target")
        race_zstd(crimp, max(paths, key=lambda path: path.stat().st_size), Path(name))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
