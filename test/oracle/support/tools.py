"""Runs crimp's tools on TFLite models."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tool_runner import ToolRunner

from .decodes import assert_insertion_rules, find_decoded
from .fields import misaligned_buffers
from .specs import spec_text

UNLIMITED = "--max-arena=unlimited"
HAS_KERNELS = "--firmware-has=decode,concatenation"


def diagnostics(stderr, severity):
    prefix = f"crimp: {severity}: "
    return [line for line in stderr.splitlines() if line.startswith(prefix)]


@dataclass
class Compressed:
    """The outcome of a successful `crimp compress`."""

    source: Path
    path: Path
    data: bytes
    report: dict
    warnings: list[str]

    @cached_property
    def decoded(self):
        return find_decoded(self.data)

    @property
    def decoded_indices(self):
        """The tensors of the main graph that a DECODE writes."""
        return {d.tensor for d in self.decoded if d.subgraph == 0}

    def row(self, index, subgraph=0):
        rows = {(r["subgraph"], r["index"]): r for r in self.report["tensors"]}
        return rows[subgraph, index]


class Tools(ToolRunner):
    """Runs the tools in one folder. A model is a path, bytes or a `Model`.

    The tests' models are too small to repay the code of DECODE. So `compress` is
    told that the firmware has it, unless `counts_code` is set.
    """

    def __init__(self, folder, counts_code=False):
        super().__init__(folder, ".tflite")
        self._firmware = [] if counts_code else [HAS_KERNELS]

    def run(self, *args, tool="crimp", status=0):
        if tool == "crimp" and args[:1] == ("compress",):
            args = ("compress", *self._firmware, *args[1:])
        return super().run(*args, tool=tool, status=status)

    def spec_flag(self, spec):
        """Takes a list of entries, or the file's content."""
        text = spec_text(spec) if isinstance(spec, list) else spec
        return f"--spec={self.file(text, '.yaml')}"

    def compress(self, model, *flags, spec=None):
        """Also checks the rules that hold for every file that crimp lays out."""
        source, path = self.file(model), self.path()
        if spec is not None:
            flags = (*flags, self.spec_flag(spec))
        done = self.run("compress", source, "-o", path, "--json", *flags)
        report, data = json.loads(done.stdout), path.read_bytes()
        if not report["unchanged"]:
            assert_insertion_rules(data)
            assert not misaligned_buffers(data)
        return Compressed(
            source, path, data, report, diagnostics(done.stderr, "warning")
        )

    def refusal(self, model, *flags, spec=None):
        """The message of a `compress` that must exit 1 and write nothing."""
        source, path = self.file(model), self.path()
        if spec is not None:
            flags = (*flags, self.spec_flag(spec))
        before = set(self.folder.iterdir())
        done = self.run("compress", source, "-o", path, *flags, status=1)
        assert set(self.folder.iterdir()) == before
        assert diagnostics(done.stderr, "error"), done.stderr
        return done.stderr[done.stderr.index("crimp: error: ") :]

    def decompress(self, model):
        path = self.path()
        self.run("decompress", self.file(model), "-o", path)
        return path.read_bytes()

    def inspect(self, model):
        return self.json("inspect", self.file(model))

    def through_ir(self, model, *opt_flags):
        """Imports, runs crimp-opt and exports."""
        imported, optimized, result = self.path(".mlir"), self.path(".ir"), self.path()
        translate = {"tool": "crimp-translate"}
        self.run("--import-tflite", self.file(model), "-o", imported, **translate)
        self.run(imported, *opt_flags, "-o", optimized, tool="crimp-opt")
        self.run("--export-tflite", optimized, "-o", result, **translate)
        return result.read_bytes()
