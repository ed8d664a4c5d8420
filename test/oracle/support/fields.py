"""Reads models field by field, and compares them."""

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from .builder import ALIGNMENT, unpack

_OPERATOR_NAMES = {
    code: name for name, code in vars(schema.BuiltinOperator).items() if name.isupper()
}


def operator_name(root, op):
    code = root.operatorCodes[op.opcodeIndex]
    name = _OPERATOR_NAMES[max(code.builtinCode, code.deprecatedBuiltinCode)]
    return code.customCode.decode() if name == "CUSTOM" else name


def operator_names(data, subgraph=0):
    root = unpack(data)
    return [operator_name(root, op) for op in root.subgraphs[subgraph].operators]


def payload(data, buffer):
    """A buffer's bytes wherever the file holds them; None if it has none."""
    if buffer.offset > 1:
        return data[buffer.offset : buffer.offset + buffer.size]
    return None if buffer.data is None else bytes(buffer.data)


def _plain(value):
    if isinstance(value, np.ndarray):
        return [_plain(element) for element in value.tolist()]
    if isinstance(value, list):
        return [_plain(element) for element in value]
    if isinstance(value, float):
        return value.hex()  # Tells -0.0 from 0.0, and makes NaN equal itself.
    if hasattr(value, "Pack"):
        return {key: _plain(field) for key, field in vars(value).items()}
    return value


def fields(data):
    """The model as dicts and lists, with None for each absent field.

    Buffer numbers, opcode numbers and file offsets are only layout, so each is
    replaced by what it refers to.
    """
    root = unpack(data)
    buffers = [payload(data, buffer) for buffer in root.buffers or []]
    root.buffers = None
    model = _plain(root)
    codes = model["operatorCodes"] or []
    model["operatorCodes"] = sorted(codes, key=repr)
    if model["metadataBuffer"]:
        model["metadataBuffer"] = [buffers[n] for n in model["metadataBuffer"]]
    for entry in model["metadata"] or []:
        entry["buffer"] = buffers[entry["buffer"]]
    for graph in model["subgraphs"] or []:
        for tensor in graph["tensors"] or []:
            tensor["buffer"] = buffers[tensor["buffer"]] if buffers else None
        for op in graph["operators"] or []:
            op["opcode"] = codes[op.pop("opcodeIndex")]
            start = op.pop("largeCustomOptionsOffset")
            size = op.pop("largeCustomOptionsSize")
            op["largeCustomOptions"] = data[start : start + size] if start > 1 else None
    return model


def differences(a, b, path="model"):
    """Yields a line for each field in which two results of `fields` differ."""
    if isinstance(a, dict) and isinstance(b, dict) and a.keys() == b.keys():
        for key in a:
            yield from differences(a[key], b[key], f"{path}.{key}")
    elif isinstance(a, list) and isinstance(b, list):
        if len(a) != len(b):
            yield f"{path}: {len(a)} elements became {len(b)}"
        for n, (left, right) in enumerate(zip(a, b, strict=False)):
            yield from differences(left, right, f"{path}[{n}]")
    elif a != b:
        yield f"{path}: {a!r:.80} became {b!r:.80}"


def assert_equal_fields(a, b):
    """Takes files, or (parts of) results of `fields`."""
    a, b = (fields(side) if isinstance(side, bytes) else side for side in (a, b))
    found = list(differences(a, b))
    assert not found, "\n".join(found[:12])


def vector_position(record, slot):
    """Where the elements of a vector start in the file; None if it is absent."""
    offset = record._tab.Offset(4 + 2 * slot)
    return record._tab.Vector(offset) if offset else None


def raw_field(record, slot):
    """An int32 slot that the generated code has no accessor for."""
    offset = record._tab.Offset(4 + 2 * slot)
    start = record._tab.Pos + offset
    return offset and int.from_bytes(record._tab.Bytes[start : start + 4], "little")


def misaligned_buffers(data):
    model = schema.Model.GetRootAs(data)
    found = []
    for index in range(model.BuffersLength()):
        buffer = model.Buffers(index)
        if buffer.DataLength() and vector_position(buffer, 0) % ALIGNMENT:
            found.append(index)
        if buffer.Offset() > 1 and buffer.Offset() % ALIGNMENT:
            found.append(index)
    return found
