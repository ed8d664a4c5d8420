"""The real weights that utils/bench-decoders decodes, and their file format."""

import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import ml_dtypes
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from float_table import read_weights
from numpy.typing import NDArray

# As in benchmarks/Records.h.
HEADER = struct.Struct("<8I")
ALIGNMENT = 16
LAYERS = {
    schema.BuiltinOperator.CONV_2D,
    schema.BuiltinOperator.DEPTHWISE_CONV_2D,
    schema.BuiltinOperator.FULLY_CONNECTED,
}


@dataclass(frozen=True)
class Record:
    count: int
    element_size: int
    channels: int
    interleaved: bool
    elements: bytes
    zero_points: bytes = b""
    stream: bytes = b""
    ancillary: bytes = b""

    def __bytes__(self) -> bytes:
        layout = self.count, self.element_size, self.channels, self.interleaved
        arrays = self.elements, self.zero_points, self.stream, self.ancillary
        padded = (array + bytes(-len(array) % ALIGNMENT) for array in arrays)
        return HEADER.pack(*layout, *map(len, arrays)) + b"".join(padded)

    def rows(self) -> NDArray[np.int8]:
        """A row of int8 values for each channel."""
        values = np.frombuffer(self.elements, np.int8)
        if self.interleaved:
            return values.reshape(-1, self.channels).T
        return values.reshape(self.channels, -1)

    def with_rows(self, rows: NDArray[np.generic]) -> "Record":
        values = rows.T if self.interleaved else rows
        return replace(self, elements=values.astype(np.int8).tobytes())


def parse(data: bytes) -> Iterator[Record]:
    offset = 0
    while offset < len(data):
        count, size, channels, interleaved, *sizes = HEADER.unpack_from(data, offset)
        offset += HEADER.size
        arrays = []
        for length in sizes:
            arrays.append(data[offset : offset + length])
            offset += length + -length % ALIGNMENT
        yield Record(count, size, channels, bool(interleaved), *arrays)


def read_layers(path: Path) -> Iterator[Record]:
    """The int8 weights of a model's convolutions and fully connected layers."""
    model = schema.ModelT.InitFromPackedBuf(path.read_bytes())
    graph = model.subgraphs[0]
    for op in graph.operators:
        code = model.operatorCodes[op.opcodeIndex]
        if max(code.builtinCode, code.deprecatedBuiltinCode) not in LAYERS:
            continue
        tensor = graph.tensors[op.inputs[1]]
        data = model.buffers[tensor.buffer].data
        if tensor.type == schema.TensorType.INT8 and data is not None:
            channels = len(tensor.quantization.scale)
            last = channels > 1 and tensor.quantization.quantizedDimension != 0
            yield Record(len(data), 1, channels, last, data.tobytes())


def read_bf16(checkpoint: Path) -> list[Record]:
    return [
        Record(tensor.size, 2, 1, False, tensor.astype(ml_dtypes.bfloat16).tobytes())
        for tensor in read_weights(checkpoint)
    ]


def per_tensor(records: Sequence[Record]) -> list[Record]:
    return [replace(record, channels=1, interleaved=False) for record in records]


def binned(record: Record) -> Record:
    """Rounds each channel to 16 evenly spaced values."""
    rows = record.rows().astype(np.float32)
    low = rows.min(axis=1, keepdims=True)
    step = np.maximum((rows.max(axis=1, keepdims=True) - low) / 15, 1)
    return record.with_rows(np.round(low + step * np.round((rows - low) / step)))


def pruned(record: Record) -> Record:
    """Drops the smaller half of each channel. Where there are several channels,
    their zero points differ."""
    rows = record.rows()
    sizes = np.abs(rows.astype(np.int16))
    kept = sizes > np.median(sizes, axis=1, keepdims=True)
    zero_points = (np.arange(record.channels) % 3).astype(np.int8)
    record = record.with_rows(np.where(kept, rows, zero_points[:, np.newaxis]))
    return replace(record, zero_points=zero_points.tobytes() * (record.channels > 1))
