"""Compares crimp with TFLM's own compressor and zstd on a folder of models.

Run it through utils/size-table. Arguments: CRIMP FOLDER [CRIMP_FLAG...].
"""

import math
import multiprocessing
import os
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from bench_common import print_row
from tflite_micro import compression, runtime
from tflite_micro.tensorflow.lite.micro.compression import (
    constant_inputs,
    model_editor,
    spec,
)

T = TypeVar("T")

ARENA_SIZE = 256 << 20
INVOCATIONS = 3
MAX_INDEX_WIDTH = 7
# The ancillary header, two tensor records, a buffer, an operator and padding.
DECODE_OVERHEAD = 200
ELEMENT_SIZES = {
    schema.TensorType.BOOL: 1,
    schema.TensorType.INT8: 1,
    schema.TensorType.INT16: 2,
    schema.TensorType.INT32: 4,
    schema.TensorType.FLOAT32: 4,
    schema.TensorType.INT64: 8,
}


@dataclass
class Run:
    """What a model did on TFLM."""

    arena: int
    outputs: list[bytes]


@dataclass
class Result:
    """One tool's output for one model. No size means that the tool failed."""

    size: int | None = None
    arena: int | None = None
    fault: str = ""


@dataclass
class Row:
    name: str
    size: int
    arena: int | None
    crimp: Result
    tflm_tool: Result
    zstd: Result


def isolated(function: Callable[[bytes], T], model: bytes) -> tuple[T | None, str]:
    """Returns the result, or None on failure, and what the function printed.

    TFLM aborts on some models and prints from C++, hence the child process.
    """
    context = multiprocessing.get_context("fork")
    with (
        tempfile.TemporaryFile() as log,
        ProcessPoolExecutor(1, context, redirect_output, (log.fileno(),)) as pool,
    ):
        future = pool.submit(function, model)
        result = None if future.exception() else future.result()
        log.seek(0)
        return result, log.read().decode(errors="replace")


def redirect_output(descriptor: int) -> None:
    os.dup2(descriptor, 1)
    os.dup2(descriptor, 2)


def invoke(model: bytes) -> list[bytes]:
    """Returns the outputs for seeded inputs, and prints the allocations."""
    interpreter = runtime.Interpreter.from_bytes(model, arena_size=ARENA_SIZE)
    graph = schema.Model.GetRootAs(model).Subgraphs(0)
    rng = np.random.default_rng(0)
    outputs = []
    for _ in range(INVOCATIONS):
        for index in range(graph.InputsLength()):
            details = interpreter.get_input_details(index)
            dtype = np.dtype(details["dtype"])
            if dtype.kind == "f":
                values = rng.standard_normal(details["shape"])
            else:
                # Wide integers are usually indices, so they stay small.
                limit = 2 if dtype.itemsize > 2 else 256**dtype.itemsize
                values = rng.integers(0, limit, details["shape"])
            interpreter.set_input(values.astype(dtype), index)
        interpreter.invoke()
        for index in range(graph.OutputsLength()):
            outputs.append(interpreter.get_output(index).tobytes())
    interpreter.print_allocations()
    return outputs


def run_on_tflm(model: bytes) -> Run | None:
    outputs, log = isolated(invoke, model)
    arena = re.search(r"Arena allocation total (\d+)", log)
    return Run(int(arena[1]), outputs) if arena and outputs is not None else None


def judge(model: bytes | None, original: Run | None) -> Result:
    """Runs a compressed model, where there is an original to compare with."""
    if model is None:
        return Result()
    if original is None:
        return Result(len(model))
    run = run_on_tflm(model)
    if run is None:
        return Result(len(model), fault="does not run")
    fault = "" if run.outputs == original.outputs else "differs"
    return Result(len(model), run.arena, fault)


def choose_lut(tensor: Any, data: bytes) -> Any | None:
    """The narrowest lossless LUT for a constant, if it saves bytes."""
    if not data or tensor.isVariable or tensor.sparsity:
        return None
    if (element_size := ELEMENT_SIZES.get(tensor.type)) is None:
        return None
    values = np.frombuffer(data, f"u{element_size}")

    # The kernel wants one table for each scale, along the first or last axis.
    mode, channels = spec.PerTensor(), values[None]
    if (quantization := tensor.quantization) and quantization.scale is not None:
        axis, count = quantization.quantizedDimension, len(quantization.scale)
        if axis != 0 and (count == 1 or axis != len(tensor.shape) - 1):
            return None
        if count > 1:
            mode = spec.PerChannel(axis)
            channels = np.moveaxis(values.reshape(tensor.shape), axis, 0)

    stride = max(len(np.unique(channel)) for channel in channels)
    width = max(1, (stride - 1).bit_length())
    size = math.ceil(values.size * width / 8) + len(channels) * stride * element_size
    if width > MAX_INDEX_WIDTH or size + DECODE_OVERHEAD >= len(data):
        return None
    return spec.LookUpTableCompression(width, mode)


def make_spec(model: bytes) -> Iterator[Any]:
    root = schema.ModelT.InitFromPackedBuf(model)
    editable = model_editor.read(model)
    for number, graph in enumerate(root.subgraphs or []):
        subgraph = editable.subgraphs[number]
        for index, tensor in enumerate(graph.tensors):
            data = root.buffers[tensor.buffer].data
            lut = choose_lut(tensor, b"" if data is None else bytes(data))
            if lut and not constant_inputs.find_uses(subgraph, subgraph.tensors[index]):
                yield spec.Tensor(number, index, [lut])


def compress_with_tflm_tool(model: bytes) -> bytes:
    """Keeps the input where the tool has nothing to gain."""
    entries = list(make_spec(model))
    result = bytes(compression.compress(model, entries)) if entries else model
    return min(model, result, key=len)


def compress_with_crimp(crimp: str, path: Path, flags: Sequence[str]) -> bytes | None:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "model.tflite")
        command = [crimp, "compress", str(path), "-o", str(output), *flags]
        status = subprocess.run(command, stdout=subprocess.DEVNULL).returncode
        if status == 2:  # Wrong flags are wrong for every model.
            sys.exit(status)
        return output.read_bytes() if status == 0 else None


def measure(crimp: str, path: Path, flags: Sequence[str]) -> Row:
    model = path.read_bytes()
    original = run_on_tflm(model)
    return Row(
        path.stem,
        len(model),
        original.arena if original else None,
        judge(compress_with_crimp(crimp, path, flags), original),
        judge(isolated(compress_with_tflm_tool, model)[0], original),
        Result(len(subprocess.check_output(["zstd", "-19", "-c"], input=model))),
    )


def format_bytes(count: int | None) -> str:
    return "-" if count is None else f"{count:,}"


def get_ratio(row: Row, result: Result) -> float:
    """A user whose tool fails keeps the original."""
    return result.size / row.size if result.size and row.size else 1


def format_result(row: Row, result: Result) -> list[str]:
    if result.size is None:
        return ["failed", "-"]
    fault = f" ({result.fault})" if result.fault else ""
    return [format_bytes(result.size) + fault, f"{get_ratio(row, result):.3f}"]


def format_table(rows: Sequence[Row]) -> Iterator[list[str]]:
    def mean(select: Callable[[Row], Result]) -> str:
        ratios = [get_ratio(row, select(row)) for row in rows]
        return f"**{statistics.geometric_mean(ratios):.3f}**"

    yield [
        *("Model", "Original", "crimp", "Ratio", "Arena before", "Arena after"),
        *("TFLM's tool", "Ratio", "zstd -19", "Ratio"),
    ]
    yield ["---", *["---:"] * 9]
    for row in rows:
        yield [
            *(row.name.replace("|", r"\|"), format_bytes(row.size)),
            *format_result(row, row.crimp),
            *(format_bytes(row.arena), format_bytes(row.crimp.arena)),
            *format_result(row, row.tflm_tool),
            *format_result(row, row.zstd),
        ]
    yield [
        *("**Geometric mean**", "", "", mean(lambda row: row.crimp), "", ""),
        *("", mean(lambda row: row.tflm_tool), "", mean(lambda row: row.zstd)),
    ]


def main() -> None:
    crimp, folder, *flags = sys.argv[1:]
    paths = sorted(Path(folder).glob("*.tflite"))
    if not paths:
        sys.exit(f"{folder}: no .tflite files")
    rows = [measure(crimp, path, flags) for path in paths]
    for cells in format_table(rows):
        print_row(*cells)

    if any(row.arena is None for row in rows):
        print("\nModels with no arena do not run on TFLM, so no outputs were compared.")
    if any(None in (row.crimp.size, row.tflm_tool.size) for row in rows):
        print("\nIn the means, a failure counts as a ratio of 1.")
    if any(row.crimp.fault for row in rows):
        sys.exit("crimp broke a model")


if __name__ == "__main__":
    main()
