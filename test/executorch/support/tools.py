"""Runs crimp's tools on ExecuTorch's files."""

from tool_runner import ToolRunner

ERROR = "crimp: error: "


class Tools(ToolRunner):
    def __init__(self, folder):
        super().__init__(folder, ".pte")

    def output(self, *args, suffix=".pte", tool="crimp"):
        path = self.path(suffix)
        self.run(*args, "-o", path, tool=tool)
        return path

    def pack(self, *args, suffix=".pte"):
        return self.output("pack", *args, suffix=suffix)

    def split(self, *args):
        """Returns the folder of the programs, and the data file that they share."""
        folder = self.pack(*args, "--external-data=shared.ptd", suffix="")
        return folder, folder / "shared.ptd"

    def compress(self, source, *flags):
        """Returns the output and the report."""
        path = self.path()
        return path, self.json("compress", source, "-o", path, *flags)

    def decompress(self, source):
        return self.output("decompress", source)

    def refusal(self, *args, suffix=".pte", status=1):
        """The message of a command that must fail and write nothing."""
        before = set(self.folder.rglob("*"))
        done = self.run(*args, "-o", self.path(suffix), status=status)
        assert set(self.folder.rglob("*")) == before
        assert ERROR in done.stderr
        return done.stderr[done.stderr.index(ERROR) :]

    def to_ir(self, source):
        flag = f"--import-{source.suffix[1:]}"
        return self.output(flag, source, suffix=".mlir", tool="crimp-translate")

    def from_ir(self, ir, suffix):
        flag = f"--export-{suffix[1:]}"
        return self.output(flag, ir, suffix=suffix, tool="crimp-translate")

    def through_ir(self, source, *opt_flags):
        """Imports, runs crimp-opt and exports."""
        ir = self.output(self.to_ir(source), *opt_flags, suffix=".ir", tool="crimp-opt")
        return self.from_ir(ir, source.suffix)
