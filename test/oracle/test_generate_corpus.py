"""Real models as generated C: exact on the host, and on emulated boards.

Each test takes a third of the models, with one goal for each. With
CRIMP_EVERY_GOAL=1 it takes them all, with all four.
"""

import functools
import os
import re

import numpy as np
import pytest
from boards import BOARDS, Toolchain
from corpus_files import needs_corpus

from .support import paths
from .support.builder import pack, unpack
from .support.emulated import assert_board_agrees, assert_report_holds, generate_for
from .support.fields import operator_name
from .support.generated import HostCompiler, assert_generated_agrees, reference_runs
from .support.tools import diagnostics

pytestmark = needs_corpus

GOALS = ["balanced", "size", "speed", "ram"]
# The odd models that are refused, and a word of the error.
REFUSED = {
    "cases/tconv16_int32_bias": "int32 bias",
    "odd/aeq_sdpa_composite": "STABLEHLO_COMPOSITE",
    "odd/coral_mobilenet_v1_025_uint8_zip": "uint8",
    "odd/himax_face_detect_vela": "ethos-u",
    "odd/litert_buffers_outside_flatbuffer": "STABLEHLO_COMPOSITE",
    "odd/litert_int4_blockwise": "scale for each channel",
    "odd/litert_lstm_quantized": "LSTM is not supported",
    "odd/litert_npu_dispatch_qualcomm": "DISPATCH_OP",
    "odd/litert_zero_subgraphs": "first subgraph",
    "odd/mediapipe_face_sparse_fp16": "DENSIFY",
    "odd/support_empty_zip": "SPACE_TO_BATCH_ND",
    "odd/support_flex_sentencepiece": "FlexSentencepieceOp",
}
MODELS = [
    f"{folder}/{name}"
    for folder in ("bench", "field")
    for name in paths.corpus_names(folder)
]
ODD = [
    f"{folder}/{name}"
    for folder in ("cases", "odd")
    for name in paths.corpus_names(folder)
    if f"{folder}/{name}" not in REFUSED
]
WITH_FLOATS = [model for model in MODELS if re.search("f32|lenet", model)]
TAKEN = [model for model in MODELS if model not in WITH_FLOATS]
STATEFUL = [model for model in TAKEN if re.search("lstm|dtln|keyword|wake", model)]
INNER_OUTPUTS = 8


def plans(turn):
    """Pairs of a model and a goal."""
    if os.environ.get("CRIMP_EVERY_GOAL"):
        return [(model, goal) for model in TAKEN for goal in GOALS]
    return [
        (m, GOALS[(n + turn) % len(GOALS)])
        for n, m in enumerate(TAKEN)
        if n % 3 == turn % 3
    ]


def read(model):
    return paths.corpus_model(*model.split("/"))


def changed(data, change):
    """An offline plan would overwrite the new outputs, so metadata is dropped."""
    root = unpack(data)
    root.metadata = root.signatureDefs = None
    change(root, root.subgraphs[0])
    return pack(root)


def cut_softmaxes(root, graph):
    """Saturated probabilities would hide a wrong score."""
    outputs = list(graph.outputs)
    for op in reversed(graph.operators.copy()):
        result = op.outputs[0] if len(op.outputs) else None
        is_read = any(result in other.inputs for other in graph.operators)
        last = {"SOFTMAX", "LOGISTIC", "DEQUANTIZE", "QUANTIZE", "RESHAPE"}
        if operator_name(root, op) in last and result in outputs and not is_read:
            outputs[outputs.index(result)] = op.inputs[0]
            graph.operators.remove(op)
    graph.outputs = outputs


def show_inner_tensors(root, graph):
    """Spread out, so that layers between them still take turns and are pruned."""
    results = [
        op.outputs[0]
        for op in graph.operators
        if len(op.outputs)
        and graph.tensors[op.outputs[0]].quantization is not None
        and graph.tensors[op.outputs[0]].quantization.scale is not None
        and op.outputs[0] not in graph.outputs
    ]
    step = max(len(results) // INNER_OUTPUTS, 2)
    graph.outputs = [*graph.outputs, *results[::-step]]


@pytest.fixture(scope="module")
def compiler(tmp_path_factory):
    return HostCompiler(tmp_path_factory.mktemp("kernels"))


@pytest.fixture(scope="module")
def objects(tmp_path_factory):
    return tmp_path_factory.mktemp("objects")


@pytest.mark.parametrize("model", REFUSED)
def test_refused_for_its_operators(crimp, model):
    done = crimp.run("generate", crimp.file(read(model)), "-o", "c", status=1)
    (error,) = diagnostics(done.stderr, "error")
    assert REFUSED[model] in error
    assert not (crimp.folder / "c").exists()


@pytest.mark.parametrize("model", ODD + WITH_FLOATS)
def test_other_models_agree(crimp, model):
    """`verify` keeps indices in range, and knows which runtime takes the model."""
    source, goal = crimp.file(read(model)), GOALS[len(model) % 2]
    crimp.run("generate", source, "-o", "c", f"--optimize={goal}")
    flags = []
    if model in WITH_FLOATS and source.stat().st_size > 1 << 20:
        # TFLM takes seconds for each run of such a model.
        inputs = [
            np.stack(runs)
            for runs in zip(
                *(x for x, _ in reference_runs(read(model), 2)), strict=True
            )
        ]
        np.savez(crimp.folder / "inputs.npz", *inputs)
        flags = ["--inputs=inputs.npz"]
    tolerance = crimp.json("verify", source, "c", *flags)["tolerance"]
    assert tolerance <= (1e-3 if model in ODD else 1e-5)


@pytest.mark.parametrize(("model", "goal"), plans(0))
def test_exact_on_the_host(crimp, compiler, model, goal):
    assert_generated_agrees(crimp, compiler, read(model), f"--optimize={goal}")


@pytest.mark.parametrize(("model", "goal"), plans(1))
def test_scores_are_exact(crimp, compiler, model, goal):
    data = changed(read(model), cut_softmaxes)
    flags = "--device=cortex-m4", f"--optimize={goal}"
    assert_generated_agrees(crimp, compiler, data, *flags)


@pytest.mark.parametrize("model", STATEFUL)
def test_the_state_lasts(crimp, compiler, model):
    data = changed(read(model), cut_softmaxes)
    assert_generated_agrees(crimp, compiler, data, "--device=cortex-m4", turns=20)


@pytest.mark.parametrize(("model", "goal"), plans(2))
def test_inner_layers_are_exact(crimp, compiler, model, goal):
    data = changed(read(model), show_inner_tensors)
    assert_generated_agrees(crimp, compiler, data, f"--optimize={goal}")


@functools.lru_cache(maxsize=1)
def scores_beside_results(model):
    """The model with the inputs of its last operators as more outputs, and a run."""

    def add_scores(root, graph):
        results, operators = list(graph.outputs), graph.operators.copy()
        cut_softmaxes(root, graph)
        graph.outputs = list(dict.fromkeys([*results, *graph.outputs]))
        graph.operators = operators

    data = changed(read(model), add_scores)
    return data, reference_runs(data, turns=1)


@pytest.mark.parametrize(
    ("model", "goal", "device"),
    sorted(
        [(*plan, "cortex-m4") for plan in plans(2)]
        + [(*plan, "cortex-m0") for plan in plans(3)]
    ),
)
def test_exact_on_a_board(crimp, objects, model, device, goal):
    data, runs = scores_beside_results(model)
    folder, report = generate_for(crimp, data, device, goal)
    measured = assert_board_agrees(Toolchain(BOARDS[device], objects), folder, runs)
    assert_report_holds(report, *measured)
