"""Runs `crimp generate` as a user would, and builds what it wrote."""

import re
import subprocess

from boards import WARNINGS
from tool_runner import snapshot as snapshot

from . import networks
from .compiled import check_output
from .tools import diagnostics

M4 = "--device=cortex-m4"


def small_model(seed=0):
    return bytes(networks.mlp((32, 16, 8), seed=seed))


def generate(crimp, model, *flags, folder="c"):
    """Returns the folder and the report."""
    report = crimp.json("generate", crimp.file(model), "-o", folder, *flags)
    return crimp.folder / folder, report


def refusal(crimp, model, *flags, status=1, folder="c"):
    """The one error of a run that must change nothing."""
    source = crimp.file(model)
    before = snapshot(crimp.folder)
    done = crimp.run("generate", source, "-o", folder, *flags, status=status)
    assert snapshot(crimp.folder) == before
    assert not done.stdout
    (error,) = diagnostics(done.stderr, "error")
    return error


def self_test_source(*names):
    includes = "".join(f'#include "{name}.h"\n' for name in names)
    size = " + ".join(f"{name.upper()}_ARENA_BYTES" for name in names)
    calls = " || ".join(f"{name}_self_test(arena, 0)" for name in names)
    return (
        f"{includes}static char arena[{size}] __attribute__((aligned(16)));\n"
        f"int main(void) {{ return {calls}; }}\n"
    )


def run_self_tests(crimp, folder, *names):
    """Builds as the manual says, and returns the program's status."""
    main, program = crimp.file(self_test_source(*names), ".c"), crimp.path("")
    check_output(
        "cc", *WARNINGS, "-I", folder, *folder.glob("*.c"), main, "-o", program
    )
    return subprocess.run([program], check=False).returncode


def least(error):
    return int(re.search(r"the least is (\d+) bytes", error)[1])
