"""Narrows and compresses app models. Run it through utils/bench-apps."""

import argparse
import json
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import executorch.kernels.quantized  # noqa: F401
import numpy as np
import torch
from ai_edge_litert.interpreter import Interpreter
from app_models import export_minilm, export_resnet
from bench_common import print_header, print_row, run, take_turns
from executorch.extension.pybindings.portable_lib import _unsafe_reset_threadpool
from executorch.runtime import Runtime
from zipnn import ZipNN

ROOT = Path(__file__).resolve().parents[1]

Runner = Callable[[int], Any]
"""Runs a model on the sample with that number."""


def time_in_turns(*jobs: Callable[[], Any], rounds: int) -> list[float]:
    """The least time of each, in seconds."""

    def measure(job: Callable[[], Any]) -> float:
        start = time.perf_counter()
        job()
        return time.perf_counter() - start

    return take_turns(measure, jobs, rounds, min)


def load(path: Path, samples: list[Any]) -> Runner:
    if path.suffix == ".pte":
        program = Runtime.get().load_program(path)
        method = program.load_method("forward")
        return lambda n: method.execute([torch.tensor(x[n]) for x in samples])[
            0
        ].numpy()
    runtime = Interpreter(str(path), num_threads=1)
    runtime.allocate_tensors()

    def invoke(n: int) -> Any:
        runtime.set_tensor(runtime.get_input_details()[0]["index"], samples[0][n])
        runtime.invoke()
        return runtime.get_tensor(runtime.get_output_details()[0]["index"])

    return invoke


def print_narrowed(
    crimp: Path,
    model: Path,
    small: Path,
    samples: list[Any],
    *flags: str,
    labels: Any = None,
) -> None:
    report = json.loads(
        run(crimp, "compress", model, "-o", small, "--lossy", "--json", *flags)
    )
    assert report["lossy"]["not_run"] == ""
    old, new = load(model, samples), load(small, samples)
    count = len(samples[0])
    a, b = (
        np.array([np.array(f(n)).ravel() for n in range(count)]) for f in (old, new)
    )
    cosines = (a * b).sum(1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)
    lost = ""
    if labels is not None:
        right = [100 * (scores.argmax(1) == labels).mean() for scores in (a, b)]
        lost = f"{right[0] - right[1]:.2f}"
    before, after = time_in_turns(lambda: old(0), lambda: new(0), rounds=40)
    size = small.stat().st_size
    print_row(
        model.name,
        f"`{flags[0]}`" + (", calibrated" if flags[1:] else ""),
        f"{size:,}",
        f"{size / model.stat().st_size:.3f}",
        f"{cosines.mean():.5f}",
        f"{np.linalg.norm(a - b) / np.linalg.norm(a):.4f}",
        lost,
        f"{after / before:.2f}",
    )


def print_lossless(crimp: Path, source: Path, folder: Path) -> None:
    """Both go from file to file on all cores. crimp's times include its start."""
    ours, theirs, back = folder / "small.crimp", folder / "small.znn", folder / "back"

    def peer() -> Any:
        return ZipNN(input_format="byte", bytearray_dtype="float32")

    packing = time_in_turns(
        lambda: run(crimp, "compress", source, "-o", ours),
        lambda: theirs.write_bytes(peer().compress(source.read_bytes())),
        rounds=9,
    )
    unpacking = time_in_turns(
        lambda: run(crimp, "decompress", ours, "-o", back),
        lambda: (folder / "theirs").write_bytes(peer().decompress(theirs.read_bytes())),
        rounds=9,
    )
    assert back.read_bytes() == source.read_bytes()
    print_header(source.name, "crimp", "ZipNN", "Ratio")
    a, b = ours.stat().st_size, theirs.stat().st_size
    print_row("Bytes", f"{a:,}", f"{b:,}", f"{a / b:.3f}")
    for title, (x, y) in (("Compress", packing), ("Decompress", unpacking)):
        print_row(f"{title}, ms", f"{1000 * x:.0f}", f"{1000 * y:.0f}", f"{x / y:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser("utils/bench-apps")
    parser.add_argument("--crimp", type=Path, default=ROOT / "build" / "bin" / "crimp")
    parser.add_argument("--models", type=Path, default=ROOT / "build" / "app-models")
    parser.add_argument("corpus", type=Path)
    flags = parser.parse_args()
    crimp, models, cifar = flags.crimp, flags.models, flags.corpus / "cifar10"
    if not (models / "resnet18.pte").exists():
        models.mkdir(parents=True, exist_ok=True)
        export_minilm(models)
        export_resnet(models, flags.corpus)
    _unsafe_reset_threadpool(1)

    print_header(
        "Model", "Flags", "Bytes", "Size", "Cosine", "Error", "Points lost", "Time"
    )
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        small, minilm = folder / "small.pte", models / "minilm.pte"
        sentences = list(np.load(models / "minilm_test.npz").values())
        for flag in (
            "--precision=fp16",
            "--precision=int8",
            "--max-size=18M",
            "--precision=int4",
        ):
            print_narrowed(crimp, minilm, small, sentences, flag)
        calibration = f"--calibration={models / 'minilm_calibration.npz'}"
        print_narrowed(crimp, minilm, small, sentences, "--precision=int4", calibration)
        images = list(np.load(models / "resnet18_test.npz").values())
        print_narrowed(
            crimp, models / "resnet18.pte", small, images, "--precision=int8"
        )
        pixels = np.load(cifar / "test_inputs.npy").reshape(-1, 1, 32, 32, 3)
        print_narrowed(
            crimp,
            flags.corpus / "field" / "resnet_large_f32.tflite",
            folder / "small.tflite",
            [pixels.astype(np.float32) + 128],
            "--precision=int8",
            labels=np.load(cifar / "test_labels.npy"),
        )
        print()
        print_lossless(crimp, models / "minilm.safetensors", folder)


if __name__ == "__main__":
    main()
