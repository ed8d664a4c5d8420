"""The script that sets crimp's sizes beside those of TFLM's tool and zstd."""

import shutil
import subprocess
import sys

from tool_runner import numbers

from .support import networks, paths


def test_each_model_gets_a_row_with_its_true_sizes(frugal):
    assert shutil.which("zstd"), "the size table needs zstd"
    folder = frugal.folder / "models"
    folder.mkdir()
    models = {"cnn": bytes(networks.cnn()), "hybrid": bytes(networks.hybrid())}
    for name, data in models.items():
        (folder / f"{name}.tflite").write_bytes(data)

    script = paths.ROOT / "benchmarks" / "size_table.py"
    command = [sys.executable, script, paths.BIN / "crimp", folder, "--strip=all"]
    lines = subprocess.check_output(command, text=True).splitlines()
    for name, data in models.items():
        (row,) = (line for line in lines if line.startswith(f"| {name} "))
        ours = frugal.compress(data, "--strip=all").data
        zstd = subprocess.check_output(["zstd", "-19", "-c"], input=data)
        assert numbers(row) >= {len(data), len(ours), len(zstd)}
