"""Reads and writes .ptd files with ExecuTorch's own serializer."""

import random
import struct
from dataclasses import dataclass

from executorch.exir._serialize._cord import Cord
from executorch.exir._serialize.data_serializer import DataEntry, DataPayload
from executorch.exir.scalar_type import ScalarType
from executorch.exir.tensor_layout import TensorLayout
from executorch.extension.flat_tensor.serialize.serialize import (
    FlatTensorConfig,
    FlatTensorSerializer,
    _deserialize_to_flat_tensor,
    _serialize_to_flatbuffer,
)

from .framing import frame, segment_base

HEADER = struct.Struct("<4sIQQQQ")
PADDED_HEADER = 48


@dataclass
class Entry:
    data: bytes
    layout: TensorLayout | None = None
    alignment: int = 1


def noise(size, seed=0):
    return random.Random(seed).randbytes(size)


def layout(scalar_type, *sizes, dim_order=None):
    order = dim_order or list(range(len(sizes)))
    return TensorLayout(ScalarType[scalar_type], list(sizes), order)


def dump(entries, segment_alignment=128):
    """Gives every key a segment of its own, even where bytes are equal."""
    payload = DataPayload(
        [entry.data for entry in entries.values()],
        {
            key: DataEntry(index, entry.alignment, entry.layout)
            for index, (key, entry) in enumerate(entries.items())
        },
    )
    config = FlatTensorConfig(segment_alignment=segment_alignment)
    return bytes(FlatTensorSerializer(config).serialize(payload))


def load(path):
    payload = FlatTensorSerializer().deserialize(Cord(path.read_bytes()))
    return {
        key: Entry(payload.buffers[entry.buffer_index], entry.tensor_layout)
        for key, entry in payload.named_data.items()
    }


def disassemble(path):
    """The FlatBuffer as stored, and the offset and bytes of the segments."""
    data = path.read_bytes()
    _, _, offset, size, base, total = HEADER.unpack_from(data, 8)
    assert base + total == len(data)
    return _deserialize_to_flat_tensor(data[: offset + size]), base, data[base:]


def assemble(tables, segments):
    """Writes tables as they are, so that they can be wrong."""
    body = bytes(_serialize_to_flatbuffer(tables))
    base = segment_base(len(body) + PADDED_HEADER)
    fields = HEADER.pack(
        b"FH01", HEADER.size, PADDED_HEADER, len(body), base, len(segments)
    )
    return frame(body, fields.ljust(PADDED_HEADER, b"\0"), segments)


def key_offsets(path):
    """From the start of the file."""
    tables, base, _ = disassemble(path)
    return {
        entry.key: base + tables.segments[entry.segment_index].offset
        for entry in tables.named_data
    }
