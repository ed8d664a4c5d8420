"""Runs compiled functions between guards, on the host or on an emulated AArch64.

Each runs twice, the second time with its weights kept, and must give the same.
"""

import subprocess

import numpy as np

from .compiled import check_output, compile_model
from .paths import BIN, ROOT

AARCH64 = "--mtriple=aarch64-linux-gnu"
INPUTS = ROOT / "test" / "Runtime" / "Inputs"
INDEX_OUT_OF_RANGE = 13


class GuardedProgram:
    def __init__(self, crimp, graphs, *flags):
        self.crimp = crimp
        self.graphs = {graph.name: graph for graph in graphs}
        text = "".join(map(str, graphs))
        self.library = compile_model(crimp, text, "--name=model", *flags, suffix=".o")
        if AARCH64 in flags:
            runtime = [
                *("--target=aarch64-linux-gnu", "-mno-outline-atomics", "-static"),
                *("-ffreestanding", "-fno-exceptions", "-nostdlib", "-fuse-ld=lld"),
                INPUTS / "start-aarch64.c",
                *(ROOT / "lib" / "Runtime").glob("*.cpp"),
            ]
        else:
            runtime = [BIN.parent / "lib" / "libCrimpRuntime.a"]
        program = crimp.path(".elf")
        sources = INPUTS / "run-function.c", self.library.path
        check_output(
            "clang-22", "-O1", "-I", ROOT / "include", *sources, *runtime, "-o", program
        )
        self.command = ["qemu-aarch64", program] if AARCH64 in flags else [program]

    def call(self, *inputs, function):
        data = function.encode().ljust(64, b"\0")
        data += b"".join(array.tobytes() for array in inputs)
        with self.crimp.file(data, ".bin").open("rb") as file:
            return subprocess.run(self.command, stdin=file, capture_output=True)

    def run(self, *inputs, function):
        done = self.call(*inputs, function=function)
        assert done.returncode == 0
        results, offset = [], 0
        for output in self.graphs[function].outputs:
            like = output.stored
            values = np.frombuffer(done.stdout, like.dtype, like.size, offset)
            results.append(values.reshape(like.shape))
            offset += like.nbytes
        return results
