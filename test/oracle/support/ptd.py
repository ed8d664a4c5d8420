"""Finds the entries of a .ptd without crimp's help."""

import struct

from flatbuffers.table import Table


def _scalar(table, slot, form):
    offset = table.Offset(4 + 2 * slot)
    return struct.unpack_from(form, table.Bytes, table.Pos + offset)[0] if offset else 0


def _tables(table, slot):
    offset = table.Offset(4 + 2 * slot)
    places = (table.Vector(offset) + 4 * i for i in range(table.VectorLen(offset)))
    return [Table(table.Bytes, table.Indirect(place)) for place in places]


def entries(data):
    """The slice of `data` that each key names."""
    root = Table(data, struct.unpack_from("<I", data)[0])
    (base,) = struct.unpack_from("<Q", data, 32)
    segments = _tables(root, 1)
    result = {}
    for entry in _tables(root, 2):
        segment = segments[_scalar(entry, 1, "<I")]
        start = base + _scalar(segment, 0, "<Q")
        key = entry.String(entry.Pos + entry.Offset(4)).decode()
        result[key] = slice(start, start + _scalar(segment, 1, "<Q"))
    return result
