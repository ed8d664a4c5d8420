"""Writes small models with every operator to a folder, for `utils/fuzz layers`."""

import copy
import sys
from pathlib import Path

from oracle.support import stateful, typed
from oracle.support.builder import pack, unpack
from oracle.support.random_graphs import random_graph

LARGEST = 6000
STORED = {
    typed.FLOAT: [None, "float16", "bfloat16", "clusters", typed.INT8],
    typed.INT8: [None, "int4"],
}


def only_for(root, output):
    """The model, with no more in its first subgraph than `output` needs."""
    root = copy.deepcopy(root)
    graph, needed, operators = root.subgraphs[0], {output}, []
    for op in reversed(graph.operators):
        if needed & set(op.outputs):
            needed |= {*op.inputs, *op.outputs} - {-1}
            operators.insert(0, op)
    numbers = {old: new for new, old in enumerate(sorted(needed))} | {-1: -1}
    graph.operators, graph.outputs = operators, [output]
    graph.tensors = [graph.tensors[old] for old in sorted(needed)]
    for owner in (graph, *operators):
        owner.inputs = [numbers[old] for old in owner.inputs if old in numbers]
        owner.outputs = [numbers[old] for old in owner.outputs]

    codes, buffers = {}, {0: 0}
    for graph in root.subgraphs:
        for op in graph.operators:
            op.opcodeIndex = codes.setdefault(op.opcodeIndex, len(codes))
        for tensor in graph.tensors:
            tensor.buffer = buffers.setdefault(tensor.buffer, len(buffers))
    root.operatorCodes = [root.operatorCodes[old] for old in codes]
    root.buffers = [root.buffers[old] for old in buffers]
    return pack(root)


def models():
    for build, types in typed.PARTS:
        for dtype in types:
            for seed, weights in enumerate(STORED.get(dtype, [None])):
                name = f"{build.__name__}-{dtype}-{seed}"
                root = unpack(typed.typed_model(dtype, seed, weights, [build]))
                for n, output in enumerate(root.subgraphs[0].outputs):
                    yield f"{name}-{n}", only_for(root, output)
    for seed in range(8):
        for build in (stateful.lstm, stateful.svdf, stateful.streaming):
            yield f"{build.__name__}-{seed}", stateful.stateful_model(seed, build)
    for seed in range(300):
        yield f"random-{seed}", random_graph(seed)


if __name__ == "__main__":
    for name, data in models():
        if len(data) <= LARGEST:
            Path(sys.argv[1], f"{name}.tflite").write_bytes(data)
