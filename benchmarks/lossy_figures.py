"""Reproduces the lossy figures on CIFAR-10. Run it through utils/bench-lossy."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from bench_common import print_header, print_row
from boards import BOARDS, Toolchain, run
from tflite_micro import runtime

ROOT = Path(__file__).resolve().parents[1]
FIRMWARE_BYTES = 42_000
FILE_BYTES = 128_000


def measure_accuracy(model: Path, data: Path) -> float:
    """In percent, on TFLM's reference kernels."""
    interpreter = runtime.Interpreter.from_bytes(model.read_bytes(), None, 16 << 20)
    hits, labels = 0, np.load(data / "test_labels.npy")
    for image, label in zip(np.load(data / "test_inputs.npy"), labels, strict=True):
        interpreter.set_input(image.reshape(1, 32, 32, 3), 0)
        interpreter.invoke()
        hits += int(interpreter.get_output(0).argmax() == label)
    return 100 * hits / len(labels)


def print_figures(title: str, size: int, before: Path, after: Path, data: Path) -> None:
    old, new = (measure_accuracy(model, data) for model in (before, after))
    print_row(title, f"{size:,}", f"{old:.2f}%", f"{new:.2f}%", f"{old - new:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser("utils/bench-lossy")
    parser.add_argument("--crimp", default=ROOT / "build" / "bin" / "crimp")
    parser.add_argument("corpus", type=Path)
    flags = parser.parse_args()
    data = flags.corpus / "cifar10"
    lossy = ["--lossy", f"--calibration={data / 'calibration.npy'}"]
    print_header("Model", "Bytes", "Before", "After", "Points lost")
    with tempfile.TemporaryDirectory() as name:
        folder, model = Path(name), flags.corpus / "bench" / "resnet.tflite"
        options = [
            "--name=model",
            "--device=cortex-m4",
            f"--max-flash={FIRMWARE_BYTES}",
        ]
        run(flags.crimp, "generate", model, "-o", folder, *options, *lossy)
        changed = folder / "model.lossy.tflite"
        run(flags.crimp, "verify", changed, folder)
        toolchain = Toolchain(BOARDS["cortex-m4"], ROOT / "build" / "board-objects")
        size = toolchain.build(folder).flash
        print_figures("resnet, firmware", size, model, changed, data)

        model = flags.corpus / "bench" / "resnet_large.tflite"
        options = ["--strip=all", "--max-arena=unlimited", f"--max-size={FILE_BYTES}"]
        run(flags.crimp, "compress", model, "-o", changed, *options, *lossy)
        print_figures(
            "resnet_large, file", changed.stat().st_size, model, changed, data
        )


if __name__ == "__main__":
    main()
