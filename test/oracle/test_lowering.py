"""Where decoded weights lie, and for how long."""

import ctypes
import re

import numpy as np
import pytest

from .support.compiled import check_output, compile_model
from .tosa import networks
from .tosa.control import add, branch, layer, repeat
from .tosa.graph import Graph

POINTER = ctypes.c_void_p
FETCH = ctypes.CFUNCTYPE(POINTER, POINTER, ctypes.c_uint32, POINTER)
SIZE = ctypes.c_size_t
FETCH_PART = ctypes.CFUNCTYPE(POINTER, POINTER, ctypes.c_uint32, SIZE, SIZE, POINTER)
CLEAN = ["--canonicalize", "--cse", "--symbol-dce"]
GUARD = 64


def test_a_deep_network_holds_one_layer_at_a_time(crimp):
    graph = networks.perceptron(widths=[64] * 13)
    library = compile_model(crimp, str(graph))
    graph.check(library)
    assert [c["plain_bytes"] for c in library.encoded] == [64 * 64 * 4] * 12
    # The weights, the input and its copy, the output and one block of sums.
    assert library.function()["arena_bytes"] <= (64 * 64 + 4 * 64) * 4


def test_fusion_does_not_gather_weights(crimp):
    g = Graph()
    x = g.input("f32", 4096)
    for _ in range(8):
        x = add(g, x, g.weights("f32", 4096))
    library = compile_model(crimp, str(g.returns(x)))
    g.check(library)
    assert len(library.encoded) == 8
    assert library.function()["arena_bytes"] <= 3 * x.stored.nbytes


def reusing_graph():
    """Two weights, told apart by their types, each with users far apart."""
    g = Graph()
    x = g.input("f32", 1, 2, 48)
    up, down = g.weights("f32", 1, 48, 64), g.weights("f32", 1, 64, 48)

    def block(x):
        return [layer(g, layer(g, x, up), down)]

    (x,) = repeat(g, g.given("i32", 3), block(x), block)
    (x,) = branch(g, g.given("i1", True), [x], block, lambda x: [x])
    return g.returns([*block(x), add(g, up, up)])


def move_decodes(text, merge):
    """To the start of the function, leaving one for each weight if `merge`."""
    lines = text.splitlines()
    start = next(i for i, line in enumerate(lines) if "func.func" in line) + 1
    constants, decodes, rest, names = [], {}, [], {}
    for number, line in enumerate(lines[start:]):
        line = re.sub(r"%\w+", lambda name: names.get(name[0], name[0]), line)
        found = re.match(r"\s*(%\w+) = (.*)", line)
        # Regions reuse names.
        if found and found[1].startswith("%moved"):
            old = re.match(r"\s*(%\w+)", lines[start + number])[1]
            del names[old]
            line = line.replace(found[1], old, 1)
            found = re.match(r"\s*(%\w+) = (.*)", line)
        if not found or not found[2].startswith("crimp."):
            rest.append(line)
            continue
        name = f"%moved{number}"
        if found[2].startswith("crimp.decode"):
            key = re.findall(r"tensor<1x\d+x\d+xf32>", line)[-1] if merge else number
            name = decodes.setdefault(key, (name, f"{name} = {found[2]}"))[0]
        else:
            constants.append(f"{name} = {found[2]}")
        names[found[1]] = name
    moved = [line for _, line in decodes.values()]
    assert len(moved) == 2 if merge else len(moved) > 2
    return "\n".join([*lines[:start], *constants, *moved, *rest])


def decode_constants(crimp, lowered):
    """The elements that a lowered function fetches, which may have been packed."""
    buffers = re.findall(r"(?m)^ *crimp.buffer .*", lowered)
    types = {
        line.split()[1]: line.split()[-1].replace("xi8", "xui8") for line in buffers
    }
    listed = re.search(r"crimp.constants = \[(.*?)\]", lowered)[1]
    functions = []
    for number, entry in enumerate(re.findall(r"\{(.*?)\}", listed)):
        fields = dict(field.split(" = ") for field in entry.split(", "))
        data, tables, result = fields["data"], fields["ancillary"], fields["type"]
        functions.append(f"""func.func @f{number}() -> {result} {{
          %0 = crimp.constant {data} : {types[data]}
          %1 = crimp.constant {tables} : {types[tables]}
          %2 = crimp.decode(%0, %1) : ({types[data]}, {types[tables]}) -> {result}
          return %2 : {result}
        }}""")
    resources = lowered[lowered.index("{-#") :]
    library = compile_model(crimp, "\n".join([*buffers, *functions, resources]))
    return [library.run(function=f"f{n}")[0].ravel() for n in range(len(functions))]


class Call(ctypes.Structure):
    _fields_ = [("fetch", FETCH), ("fetch_part", FETCH_PART)]


class Lowered:
    """Runs the lowering pipelines alone, since crimp-compile places decodes anew."""

    def __init__(self, crimp, text):
        source = crimp.file(text, ".mlir")
        flags = [*CLEAN, "--crimp-lower-to-arena", *CLEAN]
        text = crimp.run(source, *flags, tool="crimp-opt").stdout
        self.arena_bytes = int(re.search(r"crimp.arena_bytes = (\d+)", text)[1])
        self.constants = decode_constants(crimp, text)

        low, ir, path = (crimp.path(suffix) for suffix in (".mlir", ".ll", ".so"))
        source = crimp.file(text, ".mlir")
        crimp.run(source, "--crimp-lower-to-llvm", *CLEAN, "-o", low, tool="crimp-opt")
        check_output("mlir-translate-22", "--mlir-to-llvmir", low, "-o", ir)
        check_output("clang-22", "-O1", "-shared", "-fPIC", ir, "-lm", "-o", path)
        self.library = ctypes.CDLL(str(path))
        self.outputs = []

    def fetch(self, call, index, scratch):
        return self.fetch_part(call, index, 0, self.constants[index].size, scratch)

    def fetch_part(self, _call, index, first, count, scratch):
        part = self.constants[index][first : first + count]
        return ctypes.memmove(scratch, part.ctypes.data, part.nbytes)

    def run(self, *inputs, function):
        arena = np.full(self.arena_bytes + GUARD, 0xFF, np.uint8)
        call = Call(FETCH(self.fetch), FETCH_PART(self.fetch_part))
        buffers = [POINTER(a.ctypes.data) for a in (arena, *inputs, *self.outputs)]
        self.library[function](ctypes.byref(call), *buffers)
        assert (arena[-GUARD:] == 0xFF).all()
        return self.outputs


@pytest.mark.parametrize("placement", ["adjacent", "moved", "merged"])
def test_decodes_need_not_be_beside_one_user(crimp, placement):
    graph = reusing_graph()
    source = crimp.file(str(graph), ".mlir")
    text = crimp.run(source, "--crimp-compress-tosa", tool="crimp-opt").stdout
    if placement != "adjacent":
        text = move_decodes(text, merge=placement == "merged")
    lowered = Lowered(crimp, text)
    lowered.outputs = [np.zeros_like(value.stored) for value in graph.outputs]
    graph.check(lowered)
