"""Generated C agrees with the runtimes on every operator, in each of its types.

CRIMP_TYPED_GRAPHS is the number of seeds.
"""

import os
import re

import numpy as np
import pytest

from .support import typed
from .support.builder import Model, pack, quant, table, unpack
from .support.fields import operator_name
from .support.generated import (
    FLOAT_TOLERANCE,
    HostCompiler,
    assert_generated_agrees,
    feed,
    reference_runs,
)
from .support.paths import ROOT
from .support.random_graphs import random_graph
from .support.stateful import lstm, stateful_model, streaming
from .support.tools import diagnostics
from .support.typed import BOOL, FLOAT, INT8, INT16, INT32, Typed, typed_model

GOALS = ["size", "ram", "balanced", "speed"]
SEEDS = range(int(os.environ.get("CRIMP_TYPED_GRAPHS", "3")))
WEIGHTED = [typed.layers_with_weights, typed.products, typed.indexing]
# LiteRT rounds the inputs of a hybrid layer to 8 bits, and generated C does not.
HYBRID_TOLERANCE = 0.05


@pytest.fixture(scope="module")
def compiler(tmp_path_factory):
    return HostCompiler(tmp_path_factory.mktemp("kernels"))


def one_operator(build, dtype=FLOAT):
    model = Model()
    build(Typed(model.main, dtype))
    return bytes(model)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("dtype", [FLOAT, INT16, INT8, INT32])
def test_every_operator_agrees_with_tflm(crimp, compiler, dtype, seed):
    flags = (
        f"--optimize={GOALS[seed % 4]}",
        f"--device={['generic', 'cortex-m4'][seed % 2]}",
    )
    tolerance = FLOAT_TOLERANCE * (dtype == FLOAT)
    data = typed_model(dtype, seed)
    assert_generated_agrees(crimp, compiler, data, *flags, turns=8, tolerance=tolerance)


def only_on_litert(t):
    x, mask = t.input([2, 3]), t.g.input([2], BOOL)
    t.show("TILE", [x, t.integers([2, 3])], [4, 9])
    t.show("SELECT", [mask, x, t.input([2, 3])], [2, 3])
    t.show("CAST", [x], [2, 3], dtype=BOOL)
    options = table("ReducerOptions", keepDims=False)
    t.show("REDUCE_ANY", [mask, t.integers([0])], [], options, dtype=BOOL)
    scaling = quant(t.rng.uniform(0.5, 2, 40))
    rows = t.g.constant(t.rng.integers(-99, 99, (40, 8), np.int8), scaling)
    t.show("EMBEDDING_LOOKUP", [t.indices([5], 40), rows], [5, 8])


def test_operators_that_tflm_lacks_agree_with_litert(crimp, compiler):
    data = one_operator(only_on_litert)
    runs = reference_runs(data, on_litert=True)
    assert_generated_agrees(crimp, compiler, data, runs=runs, tolerance=FLOAT_TOLERANCE)


def test_the_models_cover_every_rule():
    rules = (ROOT / "lib/Conversion/TFLiteToLayer/Rules.cpp").read_text()
    missing = set(re.findall(r'\{"(\w+)", lower', rules))
    models = [typed_model(dtype, 0) for dtype in (FLOAT, INT16, INT8)]
    models += [one_operator(only_on_litert), *map(random_graph, range(150))]
    for root in map(
        unpack, [*models, *(stateful_model(n, streaming) for n in range(3))]
    ):
        missing -= {operator_name(root, op) for op in root.subgraphs[0].operators}
    assert not missing


def stored_bytes(data):
    return sum(len(b.data) for b in unpack(data).buffers if b.data is not None)


@pytest.mark.parametrize("goal", ["balanced", "size"])
@pytest.mark.parametrize(
    ("dtype", "weights", "share"),
    [
        (FLOAT, "float16", 1),
        (FLOAT, "bfloat16", 0.55),
        (FLOAT, "clusters", 0.3),
        (FLOAT, INT8, 1),
        (INT8, "int4", 1.2),
    ],
)
def test_narrow_weights_stay_small(crimp, compiler, dtype, weights, share, goal):
    parts = WEIGHTED[: 1 if weights in ("int4", INT8) else None]
    data = typed_model(dtype, 1, weights, parts)
    runs = reference_runs(data, on_litert=weights in ("float16", INT8))
    tolerance = HYBRID_TOLERANCE if weights == INT8 else FLOAT_TOLERANCE
    flag = f"--optimize={goal}"
    report = assert_generated_agrees(
        crimp, compiler, data, flag, runs=runs, tolerance=tolerance
    )
    assert report["flash"]["weights"] <= share * stored_bytes(data) + 2000


def dequantized(data):
    """The same model with its int8 weights as the floats that they stand for."""
    root = unpack(data)
    for tensor in root.subgraphs[0].tensors:
        buffer, scaling = root.buffers[tensor.buffer], tensor.quantization
        if buffer.data is not None and scaling is not None:
            shape = [1] * len(tensor.shape)
            shape[scaling.quantizedDimension] = -1
            levels = buffer.data.view(np.int8).reshape(tensor.shape)
            buffer.data = (levels * scaling.scale.reshape(shape)).ravel().view(np.uint8)
            tensor.type, tensor.quantization = 0, None
    return pack(root)


def test_hybrid_layers_equal_their_floats_on_tflm(crimp, compiler):
    parts = [*WEIGHTED, typed.transposed_convolution, typed.lstm, typed.svdf]
    data = typed_model(FLOAT, 1, INT8, parts)
    runs = reference_runs(dequantized(data))
    assert_generated_agrees(crimp, compiler, data, runs=runs, tolerance=FLOAT_TOLERANCE)


@pytest.mark.parametrize("weights", [None, "float16", INT8])
def test_verify_allows_for_floats_and_still_sees_a_fault(crimp, weights):
    model = crimp.file(typed_model(FLOAT, 0, weights, [typed.layers_with_weights]))
    crimp.run("generate", model, "-o", "c", "--name=m")
    assert crimp.json("verify", model, "c")["tolerance"] > 0
    source = crimp.folder / "c" / "m.c"
    source.write_text(source.read_text().replace("-3.40282347e+38f", "0.0f"))
    assert "differs from" in crimp.run("verify", model, "c", status=1).stderr
    done = crimp.run("generate", model, "-o", "d", "--self-test", status=1)
    assert "computes in floats" in done.stderr


def test_noise_keeps_indices_in_range(crimp):
    model = crimp.file(typed_model(INT8, 0, parts=[typed.indexing]))
    crimp.run("generate", model, "-o", "c", "--self-test")
    assert crimp.json("verify", model, "c")["tolerance"] == 0


def look_up(t):
    t.show("EMBEDDING_LOOKUP", [t.indices([1], 9), t.weights([900, 8])], [1, 8])


def look_up_bytes(t):
    t.move("GATHER", [t.weights([900, 30], 0, False), t.indices([1], 9)], [1, 30])


def divide(t):
    t.show("DIV", [t.integers([7]), t.indices([1], 9)], [1])


@pytest.mark.parametrize("goal", ["speed", "size"])
@pytest.mark.parametrize(
    ("build", "dtype", "good", "bad", "status"),
    [
        (look_up, FLOAT, 899, [900, -1], -1),
        (look_up_bytes, INT8, 899, [900, -(2**31)], -1),
        (divide, INT32, 1, [0], -2),
    ],
)
def test_bad_data_ends_the_run(crimp, compiler, build, dtype, good, bad, status, goal):
    model, folder = crimp.file(one_operator(build, dtype)), crimp.path("")
    crimp.run("generate", model, "-o", folder, "--name=m", f"--optimize={goal}")
    program = compiler.build(folder, 1, 1)
    assert feed(program, [([np.int32(good)],)]).returncode == 0
    for value in bad:
        assert feed(program, [([np.int32(value)],)]).stderr == b"status %d\n" % status


def test_a_clamp_after_an_lstm_leaves_its_state_alone(crimp, compiler):
    def clamped(g):
        lstm(g)
        x = g.record.outputs.pop()
        g.output(g.op("RELU6", [x], g.tensor(g[x].shape, INT8, g[x].quantization)))

    assert_generated_agrees(crimp, compiler, stateful_model(1, clamped), turns=6)


SHIFT = """
int m_custom_Shift_x2FBy(const crimp_tensor *inputs, size_t input_count,
                         const crimp_tensor *outputs, size_t output_count,
                         const uint8_t *options, size_t option_bytes) {
  if (input_count != 2 || output_count != 2 || option_bytes != 1 ||
      inputs[0].type->type != CRIMP_FLOAT || inputs[0].type->shape[1] != 6 ||
      outputs[1].type->scale != 0.25f || outputs[1].type->zero_point != -3)
    return 9;
  const float *x = inputs[0].data, *by = inputs[1].data;
  for (size_t i = 0; i < outputs[0].type->bytes / 4; ++i)
    ((float *)outputs[0].data)[i] = x[i] + by[0];
  *(int8_t *)outputs[1].data = (int8_t)options[0];
  return x[0] > 1000 ? 7 : 0;
}
"""


def custom(t, code="Shift/By"):
    x = t.op("NEG", [t.input([1, 6])], [1, 6])
    results = [t.g.tensor([1, 6]), t.g.tensor([1], INT8, quant(0.25, -3))]
    t.g.op("CUSTOM", [x, t.g.constant(np.float32([2]))], results, custom_code=code)
    t.g.record.operators[-1].customOptions = [42]
    t.g.output(t.op("MUL", [results[0], x], [1, 6]), results[1])


def test_a_custom_operator_calls_the_users_function(crimp, compiler):
    model, x = crimp.file(one_operator(custom)), np.float32([1, 2, 3, 4, 5, 6])
    runs = [([x], [(2 - x) * -x, np.int8([42])])]
    assert_generated_agrees(crimp, compiler, model, runs=runs, more=SHIFT)
    done = crimp.run("generate", model, "-o", "c", "--name=m")
    assert "define m_custom_Shift_x2FBy" in diagnostics(done.stderr, "warning")[0]
    program = compiler.build(crimp.folder / "c", 1, 2, SHIFT)
    assert feed(program, [([x * -2000],)]).stderr == b"status 7\n"


def test_a_loop_that_contains_itself_is_refused(crimp):
    root = unpack(typed_model(FLOAT, 0, parts=[typed.control_flow]))
    main, loop = root.subgraphs[0], root.subgraphs[0].operators[-1]
    body = root.subgraphs[loop.builtinOptions.bodySubgraphIndex]
    body.tensors, body.operators = main.tensors, [loop]
    body.inputs, body.outputs = loop.inputs, loop.outputs
    done = crimp.run("generate", crimp.file(pack(root)), "-o", "c", status=1)
    assert "WHILE nests over 16 deep" in done.stderr
