"""Each TOSA operator gives the values that NumPy does, or a located error."""

import re

import pytest

from .support.compiled import compile_model, refusal
from .support.tools import Tools
from .tosa import control, elementwise, movement, windows  # noqa: F401
from .tosa.graph import CASES

ACCEPTED = [name for name, graph in CASES.items() if not graph.refusal]
REFUSED = [name for name, graph in CASES.items() if graph.refusal]


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    crimp = Tools(tmp_path_factory.mktemp("operators"))
    return compile_model(crimp, "".join(str(CASES[name]) for name in ACCEPTED))


def test_weights_of_each_type_are_decoded(library):
    elements = {constant["type"].split("x")[-1] for constant in library.encoded}
    assert elements >= {"f32", "f16", "bf16", "i8", "i16", "i32"}


@pytest.mark.parametrize("name", ACCEPTED)
def test_values(library, name):
    CASES[name].check(library)


@pytest.mark.parametrize("name", REFUSED)
def test_refusals(crimp, name):
    message = refusal(crimp, str(CASES[name]))
    assert re.search(rf"\.mlir:\d+:\d+: .*{CASES[name].refusal}", message)
