"""An index that is out of range gives a status, and touches nothing."""

import numpy as np
import pytest

from .support.compiled import compile_model, refusal, save
from .support.guarded import INDEX_OUT_OF_RANGE, GuardedProgram
from .support.tools import Tools
from .tosa.control import repeat
from .tosa.graph import Graph

ROWS = 100
LAST = np.int32([[0, ROWS - 1]])


def make_graph(name):
    g = Graph(name)
    index = g.given("i32", LAST)
    table = g.weights("f32", 1, ROWS, 8)

    def gather(_=None):
        return [g.op("gather", [table, index], table.a[:, LAST[0]])]

    if name == "gather":
        return g.returns(gather())
    if name == "gather_in_loop":
        rows = g.input("f32", 1, 2, 8)
        return g.returns(repeat(g, g.given("i32", 2), [rows], gather))
    rows, written = g.input("f32", 1, 2, 8), table.a
    if name == "scatter":
        written[:, LAST[0]] = rows.a
        return g.returns(g.op("scatter", [table, index, rows], written))

    # Front ends also mix in the tensor dialect.
    result = g.value("f32", table.a[:, -1:])
    g.lines += [
        "%c0 = arith.constant 0 : index",
        "%c1 = arith.constant 1 : index",
        f"%i = tensor.extract {index.name}[%c0, %c1] : {index.type}",
        "%row = arith.index_cast %i : i32 to index",
        f"{result.name} = tensor.extract_slice {table.name}[0, %row, 0] [1, 1, 8]"
        f" [1, 1, 1] : {table.type} to {result.type}",
    ]
    return g.returns(result)


GRAPHS = {
    name: make_graph(name) for name in ("gather", "gather_in_loop", "scatter", "slice")
}


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return GuardedProgram(Tools(tmp_path_factory.mktemp("indices")), GRAPHS.values())


@pytest.mark.parametrize("name", GRAPHS)
def test_the_last_row_is_inside(program, name):
    GRAPHS[name].check(program)


@pytest.mark.parametrize("index", [ROWS, -1, 2**31 - 1, -(2**31)])
@pytest.mark.parametrize("name", GRAPHS)
def test_an_index_outside_gives_a_status(program, name, index):
    done = program.call(np.int32([0, index]), *GRAPHS[name].arrays[1:], function=name)
    assert done.returncode == INDEX_OUT_OF_RANGE


def test_crimp_run_says_so_and_writes_nothing(crimp):
    library = compile_model(crimp, str(GRAPHS["gather"]))
    tokens, output = save(crimp, np.int32([[3, ROWS]])), crimp.path(".npy")
    flags = f"--input={tokens}", f"--output={output}"
    done = crimp.run(library.path, *flags, tool="crimp-run", status=1)
    assert "index out of range" in done.stderr
    assert not output.exists()


@pytest.mark.parametrize(("element", "entries"), [("i8", 255), ("i16", 512)])
def test_a_short_table_is_refused(crimp, element, entries):
    g = Graph()
    x, table = g.input(element, 4), g.input(element, entries)
    g.returns(g.op("table", [x, table], x.a, "i8" if element == "i8" else "i32"))
    assert f"needs {entries + 1} entries" in refusal(crimp, str(g))
