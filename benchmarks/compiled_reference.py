"""Inputs for a compiled model, and the outputs and the arena that TFLM has."""

import sys
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from compiled_sides import Arrays, RefusedError
from numpy.typing import NDArray
from tflite_micro import runtime as tflm

sys.path.append(str(Path(__file__).resolve().parents[1] / "test" / "oracle"))

from support.inputs import random_input
from support.isolation import OracleError, isolated

SAMPLES = 4
AMPLE_ARENA = 64 << 20


def main_graph(model: Path) -> Any:
    return schema.ModelT.InitFromPackedBuf(model.read_bytes()).subgraphs[0]


def is_int8(model: Path) -> bool:
    """By what most operators compute, since many int8 models have float ports."""
    graph = main_graph(model)
    types = Counter(graph.tensors[i].type for op in graph.operators for i in op.outputs)
    return bool(types.most_common(1)[0][0] == schema.TensorType.INT8)


def make_input(graph: Any, sample: int, position: int) -> NDArray[Any]:
    index = graph.inputs[position]
    tensor = graph.tensors[index]
    names = {code: name for name, code in vars(schema.TensorType).items()}
    dtype = np.dtype(names[tensor.type].lower())
    readers = [op for op in graph.operators if index in op.inputs]
    for result in (graph.tensors[op.outputs[0]] for op in readers):
        if dtype.kind == "f" and result.type == schema.TensorType.INT8:
            # Outside this range TFLM clamps, and the converter's TOSA does not.
            scale, zero = result.quantization.scale[0], result.quantization.zeroPoint[0]
            rng = np.random.default_rng([sample, position])
            steps = rng.uniform(-128, 127, tensor.shape)
            return np.asarray((steps - zero) * scale, dtype)
    return np.asarray(random_input(tensor.shape, dtype, sample, position))


def make_samples(model: Path) -> list[Arrays]:
    graph = main_graph(model)
    return [
        [make_input(graph, sample, n) for n in range(len(graph.inputs))]
        for sample in range(SAMPLES)
    ]


def make_noise(port: NDArray[Any]) -> list[Arrays]:
    """For a model that has one input, and is no .tflite."""
    return [[random_input(port.shape, port.dtype, n, 0)] for n in range(SAMPLES)]


def interpret(data: bytes, arena: int, samples: list[Arrays]) -> Arrays:
    interpreter = tflm.Interpreter.from_bytes(data, None, arena)
    count = schema.Model.GetRootAs(data).Subgraphs(0).OutputsLength()
    results: Arrays = []
    for inputs in samples:
        for position, values in enumerate(inputs):
            interpreter.set_input(values, position)
        interpreter.invoke()
        results += [interpreter.get_output(n).copy() for n in range(count)]
    return results


def run_on_tflm(data: bytes, samples: list[Arrays]) -> Arrays:
    try:
        return list(isolated(interpret, data, AMPLE_ARENA, samples)[0])
    except OracleError as error:
        raise RefusedError("TFLM refused it") from error


def least_arena(data: bytes) -> int:
    """Each try is a process of its own, since TFLM may abort in too little."""
    fails, loads = 0, AMPLE_ARENA
    while loads - fails > 1:
        middle = (fails + loads) // 2
        try:
            isolated(interpret, data, middle, [])
            loads = middle
        except OracleError:
            fails = middle
    return loads
