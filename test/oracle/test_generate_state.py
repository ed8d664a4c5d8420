"""Generated C with a state equals TFLM, run after run and after a reset."""

import pytest

from .support import stateful
from .support.builder import pack, unpack
from .support.generated import HostCompiler, assert_generated_agrees
from .support.stateful import stateful_model
from .support.tools import diagnostics

PARTS = [stateful.lstm, stateful.svdf, stateful.streaming]


@pytest.fixture(scope="module")
def compiler(tmp_path_factory):
    return HostCompiler(tmp_path_factory.mktemp("kernels"))


@pytest.mark.parametrize("seed", range(12))
def test_twenty_runs_are_exact(crimp, compiler, seed):
    device = ["generic", "cortex-m4", "cortex-m55"][seed % 3]
    flags = f"--device={device}", f"--optimize={['ram', 'balanced'][seed % 2]}"
    data = stateful_model(seed, *reversed(PARTS), stateful.lstm, stateful.svdf)
    assert_generated_agrees(crimp, compiler, data, *flags, turns=20)


def test_the_state_counts_as_ram(crimp):
    model = crimp.file(stateful_model(0, stateful.streaming, stateful.lstm))
    ram = crimp.json("generate", model, "-o", "c", "--optimize=ram")["ram"]
    assert ram["state"] > 0
    assert ram["total"] == ram["arena"] + ram["state"] + ram["stack"]
    crimp.run("generate", model, "-o", "c", f"--max-ram={ram['total']}")
    crimp.run("generate", model, "-o", "c", f"--max-ram={ram['total'] - 1}", status=1)


def test_verify_carries_the_state(crimp):
    model = crimp.file(stateful_model(1, *reversed(PARTS)))
    crimp.run("generate", model, "-o", "c", "--self-test")
    assert crimp.json("verify", model, "c")["equivalent"]


def share_a_state(graph):
    graph.outputs = [*graph.outputs, graph.operators[0].inputs[19]]


def add_a_peephole(graph):
    inputs = graph.operators[0].inputs = list(graph.operators[0].inputs)
    inputs[9] = inputs[12]


@pytest.mark.parametrize(
    ("change", "cause"),
    [(share_a_state, "no variable tensor of its own"), (add_a_peephole, "peepholes")],
)
def test_other_lstms_are_refused(crimp, change, cause):
    root = unpack(stateful_model(0, stateful.lstm))
    change(root.subgraphs[0])
    done = crimp.run("generate", crimp.file(pack(root)), "-o", "c", status=1)
    (error,) = diagnostics(done.stderr, "error")
    assert cause in error
