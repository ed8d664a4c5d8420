"""The script that measures the float codec on a checkpoint."""

import json
import subprocess
import sys

import numpy as np

from .support import paths


def test_bell_shaped_weights_shrink_to_near_their_entropy(tmp_path):
    weights = np.random.default_rng(1).normal(0, 0.05, 20_000).astype("<f4")
    entry = {"dtype": "F32", "shape": [20_000], "data_offsets": [0, weights.nbytes]}
    header = json.dumps({"w": entry}).encode()
    checkpoint = tmp_path / "model.safetensors"
    checkpoint.write_bytes(
        len(header).to_bytes(8, "little") + header + weights.tobytes()
    )

    script = paths.ROOT / "benchmarks" / "float_table.py"
    command = [sys.executable, script, paths.BIN / "crimp-opt", checkpoint]
    lines = subprocess.check_output(command, text=True).splitlines()
    rows = [line.split(" | ") for line in lines[2:]]
    ratios = {row[0].removeprefix("| "): float(row[3]) for row in rows}
    # The exponent of a normal variable carries 2.55 bits, which sets the floors.
    assert 0.829 < ratios["f32"] < 0.84
    assert 0.659 < ratios["bf16"] < 0.67
    assert 0.329 < ratios["f32, widened from bf16"] < 0.34
