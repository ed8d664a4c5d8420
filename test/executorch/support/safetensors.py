"""The safetensors format. A tensor is its dtype, its shape and its bytes."""

import json
import struct


def assemble(index, payload):
    text = json.dumps(index).encode()
    text += b" " * (-len(text) % 8)
    return struct.pack("<Q", len(text)) + text + payload


def dump(tensors, metadata=None):
    index, payload = {"__metadata__": metadata} if metadata else {}, b""
    for key, (dtype, shape, data) in tensors.items():
        offsets = [len(payload), len(payload) + len(data)]
        index[key] = {"dtype": dtype, "shape": shape, "data_offsets": offsets}
        payload += data
    return assemble(index, payload)


def _parse(path):
    data = path.read_bytes()
    start = 8 + struct.unpack_from("<Q", data)[0]
    return json.loads(data[8:start]), data[start:]


def metadata(path):
    return _parse(path)[0].get("__metadata__")


def load(path):
    """Also checks that the tensors tile the payload, as the format demands."""
    index, payload = _parse(path)
    index.pop("__metadata__", None)
    position = 0
    for begin, end in sorted(entry["data_offsets"] for entry in index.values()):
        assert begin == position
        position = end
    assert position == len(payload)
    return {
        key: (entry["dtype"], entry["shape"], payload[slice(*entry["data_offsets"])])
        for key, entry in index.items()
    }
