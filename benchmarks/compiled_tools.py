"""Converts a model to TOSA, and compiles that with crimp and with IREE."""

import ctypes
import hashlib
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path

from bench_common import run
from compiled_sides import Compiled, Iree, RefusedError

SCRIPTS = Path(sys.executable).parent
BLOCK = Path("block")

IREE_FLAGS = [
    "--iree-input-type=tosa",
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=host",
    "--iree-opt-level=O3",
    # The default is for worker threads, and too little for the transformer.
    "--iree-llvmcpu-stack-allocation-limit=1048576",
]
IREE_TILING = "--iree-opt-data-tiling"
IREE_EARLY = "--iree-opt-experimental-early-data-tiling"
IREE_IM2COL = "--iree-global-opt-use-im2col-for-convs"
IREE_SERIAL = "--iree-llvmcpu-disable-distribution"
# All are timed. The first stands for IREE, and the fastest for IREE when tuned.
IREE_VARIANTS = {
    "plain": [],
    "data tiling": [IREE_TILING],
    "data tiling, im2col": [IREE_TILING, IREE_IM2COL],
    "early data tiling, im2col": [IREE_EARLY, IREE_IM2COL],
    "early data tiling, im2col, undistributed": [IREE_EARLY, IREE_IM2COL, IREE_SERIAL],
}


def attempt(tool: Path, *arguments: str | Path) -> bytes:
    done = subprocess.run([tool, *arguments], capture_output=True)
    if done.returncode:
        lines = done.stderr.decode(errors="replace").splitlines() or [""]
        reason = next((line for line in lines if "error" in line.lower()), lines[-1])
        note(f"{tool.name}: {reason[:300]}")
        verb = "crashed" if done.returncode < 0 else "refused it"
        raise RefusedError(f"{tool.name} {verb}")
    return done.stdout


def note(text: str) -> None:
    print(text, file=sys.stderr)


@dataclass
class Tools:
    build: Path
    torch_python: Path
    scratch: Path
    cache: Path

    def __post_init__(self) -> None:
        archive = self.build / "lib" / "libCrimpRuntime.a"
        shared = self.scratch / "runtime.so"
        whole = "-Wl,--whole-archive", archive, "-Wl,--no-whole-archive"
        run(
            "clang-22",
            "-shared",
            "-fuse-ld=lld",
            "-Wl,-Bsymbolic",
            *whole,
            "-o",
            shared,
        )
        self.runtime = ctypes.CDLL(str(shared))
        self.runtime.crimpLoaderStateBytes.restype = ctypes.c_size_t
        self.runtime.crimpStatusMessage.restype = ctypes.c_char_p

    def cached(self, source: Path, recipe: str, make: Callable[[Path], object]) -> Path:
        """Only for the work of other projects' tools, and never for crimp's."""
        key = hashlib.sha256(source.read_bytes() + recipe.encode()).hexdigest()
        path = self.cache / key
        if not path.exists():
            make(unfinished := path.with_suffix(".part"))
            unfinished.rename(path)
        return path

    def tosa(self, model: Path) -> Path:
        if model == BLOCK:
            script = Path(__file__).with_name("transformer_block.py")
            return self.cached(script, "", partial(run, self.torch_python, script))
        tool = SCRIPTS / "tosa-converter-for-tflite"
        make = partial(attempt, tool, model, "--text", "-o")
        return self.cached(model, version(tool.name), make)

    def crimp(self, source: Path, *flags: str) -> Compiled:
        # The dynamic loader would answer a path that it knows with the old code.
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        library, weights = folder / "model.so", folder / "model.ptd"
        tool = self.build / "bin" / "crimp-compile"
        flags += ("--mcpu=native", "--json", f"--weights={weights}")
        report = attempt(tool, source, *flags, "-o", library)
        return Compiled(self.runtime, library, weights, json.loads(report))

    def generic_form(self, source: Path) -> Path:
        """IREE's newer MLIR spells TOSA differently. The batch is 1, as in crimp."""
        fixed, generic = self.scratch / "fixed.mlir", self.scratch / "generic.mlir"
        fixed.write_text(re.sub(r"tensor<\?x", "tensor<1x", source.read_text()))
        tool = self.build / "bin" / "crimp-opt"
        attempt(tool, fixed, "--mlir-print-op-generic", "-o", generic)
        return generic

    def iree(self, source: Path, flags: Sequence[str]) -> Iree:
        flags = [*IREE_FLAGS, *flags]
        make = partial(attempt, SCRIPTS / "iree-compile", source, *flags, "-o")
        recipe = " ".join([version("iree-base-compiler"), *flags])
        return Iree(self.cached(source, recipe, make))
