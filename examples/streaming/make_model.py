"""Writes chime.tflite, which hears a falling chime in a stream of spectra.

It is built as streaming wake words are: each call joins one new frame to the ones
that a variable remembers. The weights are set by a rule, not trained.
"""

from pathlib import Path
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

FRAMES, BANDS = 8, 8
HIGH_BAND, LOW_BAND = 6, 3

model = schema.ModelT(version=3, operatorCodes=[], buffers=[schema.BufferT()])
graph = schema.SubGraphT(tensors=[], operators=[], name="main")
model.subgraphs = [graph]


def add_tensor(shape: list[int], kind: str, scale: float = 0, zero: int = 0) -> int:
    tensor = schema.TensorT(shape=shape, type=getattr(schema.TensorType, kind.upper()))
    if scale:
        tensor.quantization = schema.QuantizationParametersT(
            scale=[scale], zeroPoint=[zero]
        )
    graph.tensors.append(tensor)
    return len(graph.tensors) - 1


def add_constant(values: Any, scale: float = 0) -> int:
    index = add_tensor(list(values.shape), str(values.dtype), scale)
    graph.tensors[index].buffer = len(model.buffers)
    model.buffers.append(schema.BufferT(data=list(values.tobytes())))
    return index


def add_operator(
    name: str, inputs: list[int], outputs: list[int], options: Any = None
) -> None:
    code = getattr(schema.BuiltinOperator, name)
    operator = schema.OperatorT(len(model.operatorCodes), inputs, outputs)
    if options:
        operator.builtinOptions = options
        operator.builtinOptionsType = getattr(
            schema.BuiltinOptions, type(options).__name__[:-1]
        )
    graph.operators.append(operator)
    model.operatorCodes.append(schema.OperatorCodeT(min(code, 127), builtinCode=code))


def add_frames(count: int) -> int:
    """The loudness of each band, from 0 to 1."""
    return add_tensor([1, count * BANDS], "int8", 1 / 127)


def main() -> None:
    frame, past, window, kept = (
        add_frames(n) for n in (1, FRAMES - 1, FRAMES, FRAMES - 1)
    )
    variable = add_tensor([], "resource")
    add_operator("VAR_HANDLE", [], [variable], schema.VarHandleOptionsT("", "past"))
    add_operator("READ_VARIABLE", [variable], [past])
    add_operator(
        "CONCATENATION", [past, frame], [window], schema.ConcatenationOptionsT(1)
    )
    start, size = (add_constant(np.array(v, np.int32)) for v in ([0, BANDS], [1, -1]))
    add_operator("SLICE", [window, start, size], [kept])
    add_operator("ASSIGN_VARIABLE", [variable, kept], [])

    # A high tone and then a low one count for the chime, and all else against it.
    weights = np.full((FRAMES, BANDS), -18, np.int8)
    weights[: FRAMES // 2, HIGH_BAND] = weights[FRAMES // 2 :, LOW_BAND] = 127
    step = 3 / 127
    bias = np.array([-18.5 * 127 / step], np.int32)
    constants = [
        add_constant(weights.reshape(1, -1), step),
        add_constant(bias, step / 127),
    ]
    score, chance = (
        add_tensor([1, 1], "int8", 1 / 16),
        add_tensor([1, 1], "int8", 1 / 256, -128),
    )
    add_operator(
        "FULLY_CONNECTED",
        [window, *constants],
        [score],
        schema.FullyConnectedOptionsT(),
    )
    add_operator("LOGISTIC", [score], [chance])
    graph.inputs, graph.outputs = [frame], [chance]

    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    Path(__file__).with_name("chime.tflite").write_bytes(builder.Output())


if __name__ == "__main__":
    main()
