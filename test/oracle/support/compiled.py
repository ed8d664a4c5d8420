"""Converts models to TOSA, compiles them and runs the result."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from ml_dtypes import bfloat16

from .tools import Tools

CONVERTER = Path(sys.executable).with_name("tosa-converter-for-tflite")


def check_output(*command, **options):
    done = subprocess.run(
        list(map(str, command)),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
        **options,
    )
    assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
    return done.stdout


def convert(crimp, model, suffix=".mlir"):
    path = crimp.path(suffix)
    form = "--text" if suffix == ".mlir" else "--bytecode"
    check_output(CONVERTER, crimp.file(model), form, "-o", path)
    return path


def save(crimp, array):
    """bf16 goes as float32, since a .npy file has no name for it."""
    path = crimp.path(".npy")
    np.save(path, array.astype(np.float32) if array.dtype == bfloat16 else array)
    return path


@dataclass
class Library:
    """The outcome of a successful `crimp-compile`."""

    crimp: Tools
    path: Path
    weights: Path | None
    report: dict

    def function(self, name="main"):
        return next(f for f in self.report["functions"] if f["name"] == name)

    @property
    def encoded(self):
        return [c for c in self.report["constants"] if c["codec"] != "none"]

    def run(self, *inputs, function="main"):
        paths = [self.crimp.path(".npy") for _ in self.function(function)["outputs"]]
        flags = [f"--function={function}"]
        flags += [f"--weights={self.weights}"] if self.weights else []
        flags += [f"--input={save(self.crimp, array)}" for array in inputs]
        flags += [f"--output={path}" for path in paths]
        self.crimp.run(self.path, *flags, tool="crimp-run")
        return [np.load(path) for path in paths]


def compile_model(crimp, source, *flags, suffix=".so", external=False):
    """`source` is a path or MLIR text. `external` puts the weights in a .ptd."""
    path = crimp.path(suffix)
    weights = crimp.path(".ptd") if external else None
    flags += (f"--weights={weights}",) if external else ()
    source = crimp.file(source, ".mlir")
    done = crimp.run(source, "-o", path, "--json", *flags, tool="crimp-compile")
    return Library(crimp, path, weights, json.loads(done.stdout))


def refusal(crimp, source, *flags):
    """The message of a `crimp-compile` that must exit 1 and write nothing."""
    source = crimp.file(source, ".mlir")
    before = set(crimp.folder.iterdir())
    done = crimp.run(source, "-o", "no.so", *flags, tool="crimp-compile", status=1)
    assert set(crimp.folder.iterdir()) == before
    return done.stderr


def assert_same_bits(actual, expected):
    for ours, theirs in zip(actual, expected, strict=True):
        assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
        assert ours.tobytes() == theirs.tobytes()
