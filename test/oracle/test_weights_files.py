"""The commands on the weights files of compiled code."""

from dataclasses import replace

import numpy as np
import pytest

from .support import ptd
from .support.compiled import assert_same_bits, compile_model
from .support.tools import Tools

SIZE = 512
X = np.arange(SIZE, dtype=np.int32)


def values(seed, limit):
    return np.random.default_rng(seed).integers(limit, size=SIZE, dtype=np.int32)


ENCODED = {"a": values(1, 4), "b": values(2, 4)}
SHARED = values(3, 1 << 24)


def compile_sum(crimp, function, own):
    """Every library calls its own constant "w", and has the same second one."""
    t = f"tensor<{SIZE}xi32>"

    def constant(array):
        return f'"tosa.const"() <{{values = dense<{array.tolist()}> : {t}}}>'

    text = f"""func.func @{function}(%x: {t}) -> {t} {{
      %w = {constant(own)} : () -> {t} loc("w")
      %s = {constant(SHARED)} : () -> {t} loc("shared_{function}")
      %0 = tosa.add %x, %w : ({t}, {t}) -> {t}
      %1 = tosa.add %0, %s : ({t}, {t}) -> {t}
      return %1 : {t}
    }}"""
    return compile_model(crimp, text, external=True)


@pytest.fixture(scope="module")
def libraries(tmp_path_factory):
    crimp = Tools(tmp_path_factory.mktemp("libraries"))
    return {name: compile_sum(crimp, name, own) for name, own in ENCODED.items()}


def assert_serves(weights, libraries):
    for name, library in libraries.items():
        result = replace(library, weights=weights).run(X, function=name)
        assert_same_bits(result, [X + ENCODED[name] + SHARED])


def test_one_file_serves_two_libraries(crimp, libraries):
    a, b = (library.weights for library in libraries.values())
    merged = crimp.path(".ptd")
    assert '"w" to "w.1"' in crimp.run("pack", a, b, "-o", merged).stderr
    assert_serves(merged, libraries)
    keys = ptd.entries(merged.read_bytes())
    assert keys["shared_a"] == keys["shared_b"]

    again = crimp.path(".ptd")
    crimp.run("pack", merged, b, a, "-o", again)
    assert ptd.entries(again.read_bytes()).keys() == keys.keys()
    assert_serves(again, libraries)


def test_two_functions_of_one_name(crimp, libraries):
    other = compile_sum(crimp, "a", ENCODED["b"]).weights
    done = crimp.run("pack", libraries["a"].weights, other, "-o", "no.ptd", status=1)
    assert f'{other.name}: an earlier input has a different function "a"' in done.stderr


@pytest.mark.parametrize("alignment", [1, 24])
def test_the_loader_keeps_its_alignment(crimp, libraries, alignment):
    packed = crimp.path(".ptd")
    flag = f"--segment-alignment={alignment}"
    done = crimp.run("pack", libraries["a"].weights, flag, "-o", packed)
    assert "raised to a multiple of 16" in done.stderr
    for place in ptd.entries(packed.read_bytes()).values():
        assert place.start % 16 == place.start % alignment == 0
    assert_serves(packed, {"a": libraries["a"]})


@pytest.mark.parametrize("command", ["pack", "decompress"])
def test_constants_are_decoded(crimp, libraries, command):
    library = libraries["a"]
    assert [row["name"] for row in library.encoded] == ["w"]
    plain = crimp.path(".safetensors")
    assert "are left out" in crimp.run(command, library.weights, "-o", plain).stderr
    assert ENCODED["a"].tobytes() in plain.read_bytes()
    assert b"crimp." not in plain.read_bytes()
    crimp.run("verify", library.weights, plain)


def test_damage_is_not_passed_on(crimp, libraries):
    data = bytearray(libraries["a"].weights.read_bytes())
    data[ptd.entries(data)["w"].start] ^= 1
    source = crimp.file(data, ".ptd")
    cause = 'the constant "w" of the function "a" does not match its checksum'
    for output in ("no.ptd", "no.params"):
        assert cause in crimp.run("pack", source, "-o", output, status=1).stderr
    assert cause in crimp.run("inspect", source).stderr
