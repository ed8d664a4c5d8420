"""The files that crimp-compile writes, and how crimp-run takes them."""

import dataclasses
import os

import numpy as np
import pytest

from .support import ptd
from .support.compiled import (
    assert_same_bits,
    check_output,
    compile_model,
    refusal,
    save,
)
from .support.paths import DIGITS, ROOT
from .support.tools import Tools
from .tosa import networks
from .tosa.control import add
from .tosa.graph import Graph

GRAPH = networks.perceptron()
(X,) = GRAPH.arrays
TRIPLES = {
    "aarch64-linux-gnu": "elf64-littleaarch64",
    "riscv32-none-elf": "elf32-littleriscv",
    "thumbv6m-none-eabi": "elf32-littlearm",
    "wasm32-unknown-unknown": "wasm",
    "arm64-apple-macos": "mach-o arm64",
    "x86_64-pc-windows-msvc": "coff-x86-64",
}
ODD_NAMES = ["main", "memcpy", "load", "a.b", "a_b", "A_B", "9", "*/ ??/", "é", "int"]


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    crimp = Tools(tmp_path_factory.mktemp("library"))
    return compile_model(crimp, str(GRAPH), external=True)


def failure(crimp, library, *flags, inputs=(X,)):
    """The message of a run that must exit 1, and keep its old output."""
    old = crimp.file("old", ".npy")
    flags += (f"--weights={library.weights}",) if library.weights else ()
    flags += tuple(f"--input={save(crimp, array)}" for array in inputs)
    done = crimp.run(
        library.path, *flags, f"--output={old}", tool="crimp-run", status=1
    )
    assert old.read_text() == "old"
    assert done.stderr.startswith("crimp-run: error: ")
    return done.stderr


def with_weights(crimp, library, data):
    return dataclasses.replace(library, weights=crimp.file(data, ".ptd"))


def test_weights_of_another_model_are_refused(crimp, library):
    retrained = str(networks.perceptron("other")).replace("@other", "@main")
    for source, flags in ((retrained, []), (str(GRAPH), ["--codecs=none"])):
        other = compile_model(crimp, source, *flags, external=True)
        wrong = dataclasses.replace(library, weights=other.weights)
        assert other.weights.name in failure(crimp, wrong)


def test_missing_and_truncated_weights_are_refused(crimp, library):
    assert "not linked in" in failure(crimp, dataclasses.replace(library, weights=None))
    data = library.weights.read_bytes()
    end = max(place.stop for place in ptd.entries(data).values())
    for size in (0, 7, 47, 200, end // 2, end - 1):
        failure(crimp, with_weights(crimp, library, data[:size]))


def test_damage_to_any_entry_is_refused(crimp, library):
    data = library.weights.read_bytes()
    entries = ptd.entries(data)
    assert len(entries) >= 4
    for place in entries.values():
        for index in (place.start, (place.start + place.stop) // 2):
            damaged = bytearray(data)
            damaged[index] ^= 0x10
            failure(crimp, with_weights(crimp, library, damaged))


@pytest.mark.parametrize("cause", ["syntax", "triple", "folder"])
def test_old_outputs_survive_a_failure(crimp, cause):
    code, weights = crimp.file("old", ".so"), crimp.file("old", ".ptd")
    source = crimp.file(str(GRAPH)[: -9 if cause == "syntax" else None], ".mlir")
    flags = {"triple": ["--mtriple=nothing"], "folder": [f"--header={code}/model.h"]}
    before = set(crimp.folder.iterdir())
    command = [source, "-o", code, f"--weights={weights}", *flags.get(cause, [])]
    crimp.run(*command, tool="crimp-compile", status=1)
    assert set(crimp.folder.iterdir()) == before
    assert code.read_text() == weights.read_text() == "old"


@pytest.mark.parametrize("suffix", [".o", ".so"])
def test_output_is_deterministic(crimp, suffix):
    source = "".join(str(networks.perceptron(name)) for name in "abc")

    def build():
        header = crimp.path(".h")
        flags = ["--name=model", f"--header={header}"]
        made = compile_model(crimp, source, *flags, suffix=suffix, external=True)
        return [path.read_bytes() for path in (made.path, made.weights, header)]

    assert build() == build()


def test_functions_share_their_weights(crimp, library):
    other = networks.perceptron("other")
    twin = str(GRAPH).replace("@main", "@twin")
    both = compile_model(crimp, f"{twin}{other}{GRAPH}", external=True)
    assert len(both.encoded) == 2 * len(library.encoded)
    other.check(both)
    assert_same_bits(both.run(X, function="twin"), library.run(X))
    assert "twin" in failure(crimp, both, "--function=absent")


@pytest.mark.parametrize("external", [False, True])
def test_odd_names_give_a_clean_header(crimp, external):
    def port(name):
        return f'tensor<2xf32> {{tf_saved_model.index_path = ["{name}"]}}'

    source = "".join(
        f'func.func @"{name}"(%x: {port(name)}, %y: {port(name)}) -> ({port(name)}) '
        "{ return %y : tensor<2xf32> }\n"
        for name in ODD_NAMES
    )
    source += "func.func @nothing() { return }"
    header = crimp.path(".h")
    flags = ["--name=2 odd-name", f"--header={header}"]
    made = compile_model(crimp, source, *flags, external=external)
    user = crimp.file(f'#include "{header}"\n' * 2, ".c")
    for language in (["-xc", "-std=c99"], ["-xc++", "-std=c++11"]):
        strict = ["-Wall", "-Wextra", "-pedantic", "-Werror", "-fsyntax-only"]
        check_output("clang-22", *language, *strict, "-I", ROOT / "include", user)
    x, y = np.float32([[1, 2], [3, 4]])
    for name in ODD_NAMES:
        assert_same_bits(made.run(x, y, function=name), [y])


@pytest.mark.parametrize("triple", TRIPLES)
def test_objects_for_other_triples(crimp, triple):
    source = str(networks.of_each_float_type())
    made = compile_model(
        crimp, source, f"--mtriple={triple}", "--name=net", suffix=".o"
    )
    listing = check_output("llvm-objdump-22", "--syms", made.path)
    assert f"file format {TRIPLES[triple]}" in listing.lower()
    assert "net_library" in listing
    assert "alloc" not in listing
    assert "bf2" not in listing, "few C libraries have LLVM's helpers for bf16"


def test_zeros_take_no_room(crimp):
    g = Graph()
    x, w = g.input("f32", 1, 1, 1, 1), g.weights("f32", 16_000, 1, 1, 1)
    zeros = [g.const("f32", np.zeros(size)) for size in (16_000, 1, 1)]
    ones = "array<i64: 1, 1>"
    geometry = {"pad": "array<i64: 0, 0, 0, 0>", "stride": ones, "dilation": ones}
    y = x.a * w.a.ravel()
    g.returns(g.op("conv2d", [x, w, *zeros], y, acc_type="f32", **geometry))
    for external in (False, True):
        made = compile_model(crimp, str(g), external=external)
        assert 0 in [constant["stream_bytes"] for constant in made.encoded]
        assert made.report["weights_bytes"] < w.stored.nbytes
        g.check(made)


@pytest.mark.parametrize("shape", [(5, 1, 48), (5, 1, 1, 48)])
def test_a_batch_runs_sample_by_sample(library, shape):
    batch = np.random.default_rng(0).standard_normal(shape, np.float32)
    each = [library.run(sample.reshape(X.shape))[0] for sample in batch]
    assert_same_bits(library.run(batch), [np.reshape(each, (*shape[:-1], -1))])


def test_wrong_inputs_are_refused(crimp, library):
    assert "but got 0" in failure(crimp, library, inputs=[])
    assert "but got 2" in failure(crimp, library, inputs=[X, X])
    for wrong in (X.astype(np.float64), X[..., 1:], X.reshape(1, 48, 1)):
        assert "but the file holds" in failure(crimp, library, inputs=[wrong])
    whole = save(crimp, X).read_bytes()
    for content in (b"", b"text", whole[:20], whole[:-1]):
        path = crimp.file(content, ".npy")
        assert path.name in failure(crimp, library, f"--input={path}", inputs=[])


def test_other_layouts_are_read(crimp, library):
    batch = np.random.default_rng(0).standard_normal((3, 1, 48), np.float32)
    for other in (np.asfortranarray(batch), batch.astype(">f4")):
        assert_same_bits(library.run(other), library.run(batch))


def test_batches_must_agree(crimp):
    g = Graph()
    made = compile_model(
        crimp, str(g.returns(add(g, g.input("f32", 2), g.input("f32", 2))))
    )
    x = np.float32([[1, 2], [3, 4], [5, 6]])
    assert_same_bits(made.run(x, x[0]), [x + x[0]])
    assert "samples" in failure(crimp, made, inputs=[x, x[:2]])


def test_what_is_no_library_is_refused(crimp, library):
    path = crimp.file("text", ".so")
    assert path.name in failure(crimp, dataclasses.replace(library, path=path))


def test_a_tflite_is_sent_to_generate(crimp):
    assert "`crimp generate`" in refusal(crimp, DIGITS)


@pytest.mark.parametrize(
    ("element", "dtype", "values"),
    [
        ("i64", "int64", [5_000_000_003, 2**63 - 1, -(2**63)]),
        ("i32", "int32", [1_000_000_001, -(2**31), -1]),
        ("ui8", "uint8", [0, 128, 255]),
        ("i1", "bool", [0, 1, 1]),
        ("f16", "float16", [0.1, 65504, 6e-8]),
        ("f32", "float32", [0.1, 16777215, -np.inf]),
        ("f64", "float64", [0.1 + 0.2, 1 / 3, 5e-324]),
    ],
)
def test_printed_values_read_back_exactly(crimp, element, dtype, values):
    t, x = f"tensor<3x{element}>", np.array(values, dtype)
    made = compile_model(
        crimp, f"func.func @main(%x: {t}) -> {t} {{ return %x : {t} }}"
    )
    done = crimp.run(made.path, f"--input={save(crimp, x)}", tool="crimp-run")
    read = float if x.dtype.kind == "f" else int
    printed = [read(word) for word in done.stdout.split("=")[1].split()]
    assert_same_bits([np.array(printed, dtype)], [x])


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        # As the dynamic loader does when it is out of memory.
        ("echo failed to map segment >&2; exit 127", "failed to map segment"),
        ("exit 126", "exited with status 126"),
        ("kill -KILL $$", "Killed, as when memory runs out"),
    ],
)
def test_a_failed_link_gives_its_cause(crimp, monkeypatch, script, cause):
    linker = crimp.folder / "ld.lld-22"
    linker.write_text(f"#!/bin/sh\n{script}\n")
    linker.chmod(0o755)
    monkeypatch.setenv("PATH", str(crimp.folder), prepend=os.pathsep)
    assert cause in refusal(crimp, str(GRAPH))
