"""Finds the DECODE operators of a file, and checks where they stand."""

from dataclasses import dataclass

from ai_edge_litert import schema_py_generated as schema

from .builder import unpack
from .fields import operator_name, payload

DECODE = "TFLM_DECODE"
CODECS = ("lut", "huffman", "prune")
HEADER_BYTES = 16


@dataclass(frozen=True)
class Decoded:
    """One result of one DECODE. All but the two payloads are indices."""

    subgraph: int
    operator: int
    tensor: int
    stream_tensor: int
    ancillary_tensor: int
    stream_buffer: int
    ancillary_buffer: int
    stream: bytes
    ancillary: bytes

    @property
    def codec(self):
        return CODECS[self.ancillary[0]]

    @property
    def lut_width(self):
        return self.ancillary[5] & 7

    @property
    def lut_stride(self):
        return self.ancillary[6]


def find_decoded(data):
    root = unpack(data)
    found = []
    for subgraph, graph in enumerate(root.subgraphs or []):
        for position, op in enumerate(graph.operators or []):
            if operator_name(root, op) != DECODE:
                continue
            assert len(op.inputs) == 2 * len(op.outputs)
            for n, tensor in enumerate(op.outputs.tolist()):
                pair = op.inputs[2 * n : 2 * n + 2].tolist()
                buffers = [graph.tensors[t].buffer for t in pair]
                payloads = [payload(data, root.buffers[b]) for b in buffers]
                found.append(
                    Decoded(subgraph, position, tensor, *pair, *buffers, *payloads)
                )
    return found


def assert_insertion_rules(data):
    """A decoded tensor is valid only until the next operator has run."""
    root = unpack(data)
    for decoded in find_decoded(data):
        graph = root.subgraphs[decoded.subgraph]
        where = f"tensor {decoded.subgraph}:{decoded.tensor}"
        for index in (decoded.stream_tensor, decoded.ancillary_tensor):
            assert graph.tensors[index].type == schema.TensorType.UINT8, where
            assert graph.tensors[index].quantization is None, where
        result = graph.tensors[decoded.tensor]
        assert not payload(data, root.buffers[result.buffer]), where

        rest = graph.operators[decoded.operator + 1 :]
        if not rest:
            assert decoded.tensor in graph.outputs, where
            continue
        assert operator_name(root, rest[0]) != DECODE, where
        assert decoded.tensor in rest[0].inputs, where
        for op in rest[1:]:
            if op.outputs is not None and decoded.tensor in op.outputs:
                break
            stale = op.inputs is not None and decoded.tensor in op.inputs
            assert not stale, f"{where} is read when stale"
        else:
            assert decoded.tensor not in graph.outputs, f"{where} is returned stale"
