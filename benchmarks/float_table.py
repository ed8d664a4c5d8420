"""Measures the crimp target on the f32 weights of a checkpoint, beside zstd.

Run it through utils/float-table. Arguments: CRIMP_OPT CHECKPOINT.
"""

import json
import re
import sys
from collections.abc import Sequence
from pathlib import Path

import ml_dtypes
import numpy as np
from bench_common import print_row, run
from numpy.typing import DTypeLike, NDArray

Tensors = Sequence[NDArray[np.generic]]

TYPES: dict[str, DTypeLike] = {
    "f32": np.float32,
    "f16": np.float16,
    "bf16": ml_dtypes.bfloat16,
}
# The type that the weights are rounded to, and the one that they are stored in.
ROWS = [
    ("f32", "f32"),
    ("f16", "f16"),
    ("bf16", "bf16"),
    ("f16", "f32"),
    ("bf16", "f32"),
]
ENCODE = ["--crimp-set-target=name=crimp", "--crimp-plan", "--crimp-encode"]
# A resource's text opens with four bytes that give its alignment.
BLOB = re.compile(r'^ +\w+: "0x\w{8}(\w*)"', re.MULTILINE)


def read_weights(path: Path) -> Tensors:
    data = memoryview(path.read_bytes())
    start = 8 + int.from_bytes(data[:8], "little")
    try:
        header = json.loads(bytes(data[8:start]))
    except ValueError:
        sys.exit(f"{path}: not a safetensors file")
    header.pop("__metadata__", None)
    return [
        np.frombuffer(data[start:][slice(*entry["data_offsets"])], np.float32)
        for entry in header.values()
        if entry["dtype"] == "F32"
    ]


def make_module(tensors: Tensors, element: str) -> str:
    """A function that returns every tensor."""
    types = [f"tensor<{tensor.size}x{element}>" for tensor in tensors]
    buffers, constants, blobs = [], [], []
    for i, (tensor, type_) in enumerate(zip(tensors, types, strict=True)):
        buffers.append(f"crimp.buffer @w{i} align 16 = dense_resource<w{i}> : {type_}")
        constants.append(f"%{i} = crimp.constant @w{i} : {type_}")
        blobs.append(f'w{i}: "0x10000000{tensor.tobytes().hex()}"')
    values = ", ".join(f"%{i}" for i in range(len(tensors)))
    return "\n".join(
        [
            *buffers,
            f"func.func @main() -> ({', '.join(types)}) {{",
            *constants,
            f"return {values} : {', '.join(types)}",
            "}",
            f"{{-# dialect_resources: {{builtin: {{{', '.join(blobs)}}}}} #-}}",
        ]
    )


def run_passes(crimp_opt: str, module: str, passes: Sequence[str]) -> str:
    command = [crimp_opt, *passes, "--crimp-prune-buffers"]
    return run(*command, stdin=module.encode()).decode()


def get_buffers(module: str) -> list[bytes]:
    return [bytes.fromhex(blob) for blob in BLOB.findall(module)]


def measure_crimp(crimp_opt: str, tensors: Tensors, element: str) -> int:
    """The bytes of all streams, tables and tensors left plain."""
    encoded = run_passes(crimp_opt, make_module(tensors, element), ENCODE)
    restored = run_passes(crimp_opt, encoded, ["--crimp-fold-decodes"])
    if set(get_buffers(restored)) != {tensor.tobytes() for tensor in tensors}:
        sys.exit(f"crimp changed the {element} weights")
    return sum(map(len, get_buffers(encoded)))


def measure_zstd(tensors: Tensors) -> int:
    data = b"".join(tensor.tobytes() for tensor in tensors)
    return len(run("zstd", "-c", stdin=data))


def main() -> None:
    crimp_opt, checkpoint = sys.argv[1:]
    weights = read_weights(Path(checkpoint))
    if not weights:
        sys.exit(f"{checkpoint}: no f32 tensors")

    print("| Weights | Raw | crimp | Ratio | zstd | Ratio |")
    print("| --- | ---: | ---: | ---: | ---: | ---: |")
    for rounded, stored in ROWS:
        tensors = [w.astype(TYPES[rounded]).astype(TYPES[stored]) for w in weights]
        raw = sum(tensor.nbytes for tensor in tensors)
        name = stored if stored == rounded else f"{stored}, widened from {rounded}"
        cells = [name, f"{raw:,}"]
        for size in measure_crimp(crimp_opt, tensors, stored), measure_zstd(tensors):
            cells += [f"{size:,}", f"{size / raw:.3f}"]
        print_row(*cells)


if __name__ == "__main__":
    main()
