"""Runs models on TensorFlow Lite Micro."""

import functools
import re

from ai_edge_litert import schema_py_generated as schema
from tflite_micro import runtime

from .builder import unpack
from .decodes import DECODE
from .fields import operator_name
from .inputs import random_input
from .isolation import isolated

AMPLE_ARENA = 64 << 20
AMPLE_ALTERNATE = 8 << 20
INVOCATIONS = 3


def _load(data, arena, alternate, preserve=False):
    configs = runtime.InterpreterConfig
    config = configs.kPreserveAllTensors if preserve else configs.kAllocationRecording
    return runtime.Interpreter.from_bytes(data, None, arena, config, alternate)


def _run(data, arena, alternate, inner, invocations):
    interpreter = _load(data, arena, alternate, preserve=bool(inner))
    graph = schema.Model.GetRootAs(data).Subgraphs(0)
    results = {}
    for turn in range(invocations):
        for n in range(graph.InputsLength()):
            details = interpreter.get_input_details(n)
            values = random_input(details["shape"], details["dtype"], turn, n)
            interpreter.set_input(values, n)
        interpreter.invoke()
        for n in range(graph.OutputsLength()):
            results["output", n, turn] = interpreter.get_output(n).tobytes()
        for n in inner:
            values = interpreter.GetTensor(n, 0)["tensor_data"]
            results["tensor", n, turn] = values.tobytes()
    return results


@functools.lru_cache(maxsize=8)
def run(data, arena=AMPLE_ARENA, alternate=0, inner=(), invocations=INVOCATIONS):
    """Bytes by ("output", position, invocation) and ("tensor", index, invocation).

    Asking for `inner` tensors of the main graph switches off memory reuse.
    """
    return isolated(_run, data, arena, alternate, inner, invocations)[0]


def _run_each(data, samples):
    interpreter = _load(data, AMPLE_ARENA, 0)
    results = []
    for sample in samples:
        interpreter.set_input(sample, 0)
        interpreter.invoke()
        results.append(interpreter.get_output(0))
    return results


def run_each(data, samples):
    """The first output for each sample of the one input."""
    return isolated(_run_each, data, samples)[0]


def _print_allocations(data):
    _load(data, AMPLE_ARENA, 0).print_allocations()


@functools.lru_cache(maxsize=8)
def arena_total(data):
    """The arena that the runtime reports as used."""
    printed = isolated(_print_allocations, data)[1]
    return int(re.search(r"Arena allocation total (\d+) bytes", printed)[1])


def inner_tensors(data):
    """The values that the main graph's operators compute."""
    root = unpack(data)
    graph = root.subgraphs[0]
    return tuple(
        int(index)
        for op in graph.operators
        if operator_name(root, op) != DECODE and op.outputs is not None
        for index in op.outputs
        if graph.tensors[index].type != schema.TensorType.RESOURCE
    )


def assert_same_results(original, result, invocations=INVOCATIONS):
    """Compares outputs in both memory modes, and then every inner layer."""
    inner = inner_tensors(original)
    expected = run(original, inner=inner, invocations=invocations)
    assert expected
    modes = [{}, {"alternate": AMPLE_ALTERNATE}]
    if inner:
        modes += [{**mode, "inner": inner} for mode in modes]
    for mode in modes:
        actual = run(result, invocations=invocations, **mode)
        wrong = [key for key in actual if actual[key] != expected[key]]
        assert not wrong, f"{wrong[:8]} differ with {sorted(mode) or 'the arena'}"
        assert actual.keys() >= {key for key in expected if key[0] == "output"}
