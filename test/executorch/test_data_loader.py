"""examples/data-loader serves a compressed data file to the stock runtime."""

import subprocess
from importlib.metadata import distribution

import numpy as np
import pytest
import torch
from support.paths import BIN, ROOT

EXAMPLE = ROOT / "examples" / "data-loader"


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    folder = tmp_path_factory.mktemp("loader")
    wheel = distribution("executorch").locate_file("executorch")
    install = ["cmake", "--install", BIN.parent, "--prefix", folder / "crimp"]
    options = [
        f"-DCMAKE_PREFIX_PATH={folder / 'crimp'};{wheel}",
        "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
    ]
    for command in (
        [*install, "--component", "Package"],
        [*install, "--component", "Runtime"],
        ["cmake", "-S", EXAMPLE, "-B", folder, "-G", "Ninja", *options],
        ["cmake", "--build", folder],
    ):
        subprocess.run(command, check=True)
    return folder


def run(build, *files):
    command = [build / "run-compressed", *files]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.mark.parametrize(("name", "shape"), [("xnnpack", (4, 64)), ("mlp", (1, 256))])
def test_the_results_are_the_same(crimp, programs, runtime, build, name, shape):
    folder, data = crimp.split(programs[name].path)
    program, small = (
        folder / f"{name}.pte",
        crimp.output("compress", data, suffix=".crimp"),
    )
    assert small.stat().st_size < data.stat().st_size
    [[(_, _, expected)]] = runtime.run(
        program, data, [("forward", [torch.ones(shape)])]
    )
    printed = run(build, program, small).stdout.split()
    # The wheel's C++ libraries and its Python module differ in the last bit.
    found = [float.fromhex(word) for word in printed]
    assert found == pytest.approx(np.frombuffer(expected, np.float32), abs=1e-5)

    damaged = bytearray(small.read_bytes())
    damaged[len(damaged) // 2] ^= 1
    assert run(build, program, crimp.file(bytes(damaged), ".crimp")).returncode == 1


def test_it_passes_clang_tidy(build):
    command = ["clang-tidy-22", "--quiet", "-p", build, EXAMPLE / "main.cpp"]
    subprocess.run(command, check=True)
