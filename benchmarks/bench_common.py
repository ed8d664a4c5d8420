"""Timing, verdicts and generated models, for the benchmarks of the compiler."""

import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from numpy.typing import NDArray

T = TypeVar("T")
Command = Sequence[str | Path]
Weights = NDArray[np.int8]

WEIGHT_INPUTS = {
    schema.BuiltinOperator.CONV_2D: [1],
    schema.BuiltinOperator.DEPTHWISE_CONV_2D: [1],
    schema.BuiltinOperator.FULLY_CONNECTED: [1],
    schema.BuiltinOperator.SVDF: [1, 2],
    schema.BuiltinOperator.UNIDIRECTIONAL_SEQUENCE_LSTM: list(range(1, 9)),
}


def run(*command: str | Path, stdin: bytes = b"", cwd: Path | None = None) -> bytes:
    result = subprocess.run(command, input=stdin, capture_output=True, cwd=cwd)
    if result.returncode != 0:
        sys.exit(f"{command[0]} failed\n{result.stderr.decode()}")
    return result.stdout


def cpu_seconds(command: Command) -> float:
    """The user and system time of the whole process, over all its threads."""
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            log.seek(0)
            sys.exit(f"{' '.join(map(str, command))} failed:\n{log.read()}")
    return usage.ru_utime + usage.ru_stime


def take_turns(
    measure: Callable[[T], float],
    jobs: Sequence[T],
    rounds: int,
    summarize: Callable[[Sequence[float]], float],
) -> list[float]:
    """One figure for each job. In turns, a busy spell slows all of them alike."""
    times = [[measure(job) for job in jobs] for _ in range(rounds)]
    return [summarize(column) for column in zip(*times, strict=True)]


def race(commands: Sequence[Command], rounds: int) -> list[float]:
    """The median CPU time of each command."""
    return take_turns(cpu_seconds, commands, rounds, statistics.median)


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*titles: str) -> None:
    print()
    print_row(*titles)
    print("|---|" + "---:|" * (len(titles) - 1))


def judge(target: str, holds: bool) -> str:
    return f"{target}: {'holds' if holds else 'MISSED'}"


def at_least(ratio: float, target: float) -> str:
    return judge(f"≥ {target}", ratio >= target)


def at_most(ratio: float, target: float) -> str:
    return judge(f"≤ {target}", ratio <= target)


class AligningBuilder(flatbuffers.Builder):  # type: ignore[misc]
    """Generated Python ignores the alignment that the schema asks of buffers."""

    def CreateNumpyVector(self, array: NDArray[Any]) -> int:  # noqa: N802
        if array.dtype == np.uint8:
            self.Prep(16, array.size)
        return int(super().CreateNumpyVector(array))


def save(root: Any, path: Path) -> Path:
    size = sum(len(b.data) + 512 for b in root.buffers if b.data is not None)
    builder = AligningBuilder(size + 4096)
    builder.Finish(root.Pack(builder), b"TFL3")
    path.write_bytes(memoryview(builder.Bytes)[builder.Head() :])
    return path


def find_weights(root: Any) -> Iterator[tuple[int, int, Any]]:
    """The subgraph, index and record of each int8 tensor of a layer's weights."""
    for number, graph in enumerate(root.subgraphs):
        indices = set()
        for op in graph.operators or []:
            code = root.operatorCodes[op.opcodeIndex]
            kind = max(code.builtinCode, code.deprecatedBuiltinCode)
            indices |= {int(op.inputs[i]) for i in WEIGHT_INPUTS.get(kind, [])}
        for index in sorted(indices - {-1}):
            tensor = graph.tensors[index]
            is_constant = root.buffers[tensor.buffer].data is not None
            if is_constant and tensor.type == schema.TensorType.INT8:
                yield number, index, tensor


class Network:
    """A quantized model of one subgraph, built a tensor at a time."""

    def __init__(self) -> None:
        self.graph = schema.SubGraphT(tensors=[], inputs=[], outputs=[], operators=[])
        self.root = schema.ModelT(
            version=3, subgraphs=[self.graph], buffers=[schema.BufferT()]
        )

    def add_tensor(self, shape: Sequence[int], dtype: str = "int8") -> int:
        index = len(self.graph.tensors)
        self.graph.tensors.append(
            schema.TensorT(
                shape=list(shape),
                type=getattr(schema.TensorType, dtype.upper()),
                name=f"tensor{index}",
                quantization=schema.QuantizationParametersT(scale=[1], zeroPoint=[0]),
            )
        )
        return index

    def add_constant(self, values: NDArray[Any]) -> int:
        index = self.add_tensor(values.shape, values.dtype.name)
        self.graph.tensors[index].buffer = len(self.root.buffers)
        self.root.buffers.append(schema.BufferT(data=values.ravel().view(np.uint8)))
        return index

    def add_layer(self, source: int, weights: Weights, bias: NDArray[np.int32]) -> int:
        code = schema.BuiltinOperator.FULLY_CONNECTED
        self.root.operatorCodes = [
            schema.OperatorCodeT(builtinCode=code, deprecatedBuiltinCode=code)
        ]
        inputs = [source, self.add_constant(weights), self.add_constant(bias)]
        result = self.add_tensor([1, len(weights)])
        self.graph.operators.append(schema.OperatorT(inputs=inputs, outputs=[result]))
        return result
