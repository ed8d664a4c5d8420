"""Times the DECODE kernel of the tflite-micro package on its own."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from bench_common import AligningBuilder
from decoder_cases import Record
from tflite_micro import runtime

ARENA_BYTES = 64 << 20
INVOCATIONS = 5


def make_result(record: Record) -> Any:
    length = record.count // record.channels
    zero_points = np.frombuffer(record.zero_points or bytes(record.channels), np.int8)
    shape = [record.channels, length]
    return schema.TensorT(
        shape=shape[::-1] if record.interleaved else shape,
        type=schema.TensorType.INT8,
        quantization=schema.QuantizationParametersT(
            scale=np.ones(record.channels, np.float32),
            zeroPoint=zero_points.astype(np.int64),
            quantizedDimension=int(record.interleaved),
        ),
    )


def load(records: Sequence[Record], keep_results: bool = False) -> Any:
    """A model of nothing but one DECODE for each record. Results that are not
    kept share their memory."""
    graph = schema.SubGraphT(tensors=[], inputs=[], outputs=[], operators=[])
    buffers = [schema.BufferT()]
    for record in records:
        first = len(graph.tensors)
        for data in record.stream, record.ancillary:
            graph.tensors.append(
                schema.TensorT([len(data)], schema.TensorType.UINT8, len(buffers))
            )
            buffers.append(schema.BufferT(np.frombuffer(data, np.uint8)))
        graph.tensors.append(make_result(record))
        graph.operators.append(schema.OperatorT(0, [first, first + 1], [first + 2]))
        if keep_results:
            graph.outputs.append(first + 2)

    custom = schema.BuiltinOperator.CUSTOM
    code = schema.OperatorCodeT(custom, "TFLM_DECODE", builtinCode=custom)
    model = schema.ModelT(3, [code], [graph], buffers=buffers)
    builder = AligningBuilder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return runtime.Interpreter.from_bytes(bytes(builder.Output()), None, ARENA_BYTES)


def time_invocation(interpreter: Any) -> int:
    start = time.thread_time_ns()
    interpreter.invoke()
    return time.thread_time_ns() - start


class StockKernel:
    def __init__(self, records: Sequence[Record]) -> None:
        checked = load(records, keep_results=True)
        checked.invoke()
        for i, record in enumerate(records):
            if checked.get_output(i).tobytes() != record.elements:
                raise SystemExit("the stock kernel decodes a tensor differently")
        self.whole = load(records)
        # One element of each tensor leaves the cost of Python and the interpreter.
        one = [
            replace(r, count=1, channels=1, interleaved=False, zero_points=b"")
            for r in records
        ]
        self.idle = load(one)

    def nanoseconds(self) -> int:
        whole, idle = (
            min(time_invocation(interpreter) for _ in range(INVOCATIONS))
            for interpreter in (self.whole, self.idle)
        )
        return whole - idle
