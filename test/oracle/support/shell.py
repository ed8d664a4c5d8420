"""Runs command lines in a folder that holds an input of every kind."""

import os
import shlex
import shutil
import subprocess

import numpy as np
from tool_runner import snapshot

from .paths import BIN, ROOT

GOLDEN = ROOT / "test" / "Golden" / "Inputs"
NETWORK = """// Two layers, so that it can run in stages.
func.func @main(%x: tensor<64xf32>) -> tensor<64xf32> {
  %y = tosa.abs %x : (tensor<64xf32>) -> tensor<64xf32> // A comment.
  %z = tosa.exp %y : (tensor<64xf32>) -> tensor<64xf32>
  return %z : tensor<64xf32>
}
"""


class Shell:
    def __init__(self, folder):
        self.folder = folder

    @classmethod
    def prepare(cls, folder):
        shutil.copytree(GOLDEN, folder, dirs_exist_ok=True)
        (folder / "net.mlir").write_text(NETWORK)
        np.save(folder / "x.npy", np.linspace(-1, 1, 64, dtype=np.float32))
        shell = cls(folder)
        shell.run("crimp-compile net.mlir -o net.so --weights=net.ptd")
        shell.run("crimp-compile net.mlir -o stages --stages=2")
        return shell

    def copy(self, folder):
        return Shell(shutil.copytree(self.folder, folder))

    def __truediv__(self, name):
        return self.folder / name

    def start(self, line, **options):
        tool, *args = shlex.split(line)
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(
            [BIN / tool, *args],
            cwd=self.folder,
            **{"stdin": subprocess.PIPE, **pipes, **options},
        )

    def run(self, line, stdin=b"", status=0, **options):
        """Returns standard output and standard error."""
        process = self.start(line, **options)
        out, err = process.communicate(stdin)
        assert process.returncode == status, f"{line}\n{os.fsdecode(err)[:2000]}"
        return out, err

    def snapshot(self):
        return snapshot(self.folder)
