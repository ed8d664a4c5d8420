"""Whatever stops a tool, it leaves the old outputs and nothing new."""

import os
import resource
import select
import signal
import sys
import time

import numpy as np
import pytest

from .support.paths import BIN, DIGITS

RUN = "crimp-run net.so --weights=net.ptd --input=x.npy"
WRITERS = [
    "crimp compress plain.tflite --emit-spec=new.yaml -o old",
    "crimp compress compressed.pte -o old",
    "crimp decompress compressed.tflite -o new.c",
    "crimp pack compressed.pte --external-data=data.ptd -o new/folder",
    "crimp inspect plain.tflite --html=old",
    "crimp-compile net.mlir --header=new.h -o old",
    "crimp-compile net.mlir --stages=2 -o new/folder",
    f"{RUN} --output=old",
    "crimp-translate --import-tflite plain.tflite -o old",
    "crimp-translate --export-tflite plain.mlir -o old",
    "crimp-opt plain.mlir -o old",
]
REPORTERS = [
    "crimp inspect plain.tflite",
    "crimp compress --help",
    "crimp-compile net.mlir -o new.o",
    RUN,
    "crimp-opt --list-passes",
]
STREAMERS = [
    "crimp compress plain.tflite --emit-spec=old -o -",
    "crimp compress plain.tflite -o old --html=-",
    "crimp-compile net.mlir -o old --header=-",
    f"{RUN} --output=-",
    "crimp-translate --import-tflite plain.tflite",
    "crimp-opt plain.mlir",
]
# Each writes `old`, and then waits for a reader of `fifo`.
WAITERS = [
    "crimp compress plain.tflite -o old --html=fifo",
    "crimp pack compressed.pte -o new/folder --external-data=./fifo",
    "crimp-compile net.mlir -o old --header=fifo",
]
INTERRUPTS = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]


@pytest.fixture
def untouched(shell):
    """Also the place of temporary files, which must be as it was in the end."""
    (shell / "old").write_text("old")
    os.mkfifo(shell / "fifo")
    before = shell.snapshot()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TMPDIR", str(shell.folder))
        yield shell
    assert shell.snapshot() == before


def assert_one_error(stderr, cause):
    assert stderr.count(b"error: ") == 1 and cause in stderr, stderr
    assert b"LLVM" not in stderr and b"bug report" not in stderr


def reset_signals():
    """The tests may have been started in the background, or under nohup."""
    for number in INTERRUPTS:
        signal.signal(number, signal.SIG_DFL)


def wait_for_temporary(shell, process):
    while not list(shell.folder.glob(".crimp-*")):
        assert process.poll() is None
        time.sleep(0.005)


@pytest.mark.parametrize("line", WRITERS)
def test_a_full_disk(untouched, line):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300, 300))

    _, err = untouched.run(line, status=1, preexec_fn=limit)
    assert_one_error(err, b"File too large")


@pytest.mark.parametrize("line", WRITERS)
def test_an_unwritable_folder(untouched, line):
    untouched.folder.chmod(0o555)
    # Root may write anywhere, and nobody else may be able to reach the tools.
    with (BIN / line.split()[0]).open("rb") as tool:
        _, err = untouched.run(
            line,
            status=1,
            user=65534 if os.getuid() == 0 else None,
            executable=f"/dev/fd/{tool.fileno()}",
            pass_fds=[tool.fileno()],
        )
    untouched.folder.chmod(0o755)
    assert_one_error(err, b"cannot write: Permission denied")


@pytest.mark.parametrize(
    "line",
    [
        "crimp-opt plain.mlir --pass-pipeline=nonsense -o old",
        "crimp-opt spec.yaml -o old",
        "crimp-translate --export-pte plain.mlir -o old",
    ],
)
def test_bad_input(untouched, line):
    untouched.run(line, status=1)


@pytest.mark.parametrize("line", REPORTERS + STREAMERS)
def test_full_standard_output(shell, line):
    with open("/dev/full", "wb") as full:  # noqa: PTH123
        _, err = shell.run(line, status=1, stdout=full)
    assert_one_error(err, b"No space left")


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.mark.parametrize("line", REPORTERS)
def test_the_reader_of_a_report_may_leave(shell, closed_pipe, line):
    assert shell.run(line, stdout=closed_pipe) == (None, b"")


@pytest.mark.parametrize("line", STREAMERS)
def test_the_reader_of_a_file_may_not(untouched, closed_pipe, line):
    _, err = untouched.run(line, status=1, stdout=closed_pipe)
    assert_one_error(err, b"Broken pipe")


@pytest.mark.parametrize("number", INTERRUPTS)
@pytest.mark.parametrize("line", WAITERS)
def test_an_interrupt_between_outputs(untouched, line, number):
    with untouched.start(line, preexec_fn=reset_signals) as process:
        wait_for_temporary(untouched, process)
        process.send_signal(number)
        assert process.communicate() == (b"", b"")
    assert process.returncode == -number


def test_an_ignored_signal_stays_ignored(shell):
    def nohup():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)

    os.mkfifo(shell / "fifo")
    with shell.start(WAITERS[0], preexec_fn=nohup) as process:
        wait_for_temporary(shell, process)
        process.send_signal(signal.SIGHUP)
        assert b"<html" in (shell / "fifo").read_bytes()
    assert process.returncode == 0
    shell.run("crimp verify plain.tflite old")


@pytest.mark.parametrize(
    ("line", "name", "real"),
    [
        (
            f"crimp compress {DIGITS} -o old --lossy --max-size=36000"
            " --calibration=../images.npy",
            "python",
            sys.executable,
        ),
        ("crimp-compile net.mlir -o new.so", "ld.lld-22", "/usr/bin/ld.lld-22"),
    ],
    ids=["calibration", "link"],
)
def test_an_interrupt_ends_the_child_too(untouched, monkeypatch, line, name, real):
    """The child interrupts its parent, and then does its work."""
    outside = untouched.folder.parent
    images = np.random.default_rng(0).random((80, 24, 24, 1), dtype=np.float32)
    np.save(outside / "images.npy", images)
    (outside / name).write_text(
        f"""#!/bin/sh
kill -TERM $PPID
while kill -0 $PPID; do sleep 0.01; done
'{real}' "$@"
echo $? > ../status
"""
    )
    (outside / name).chmod(0o755)
    monkeypatch.setenv("CRIMP_PYTHON", "python")
    monkeypatch.setenv("PATH", str(outside), prepend=os.pathsep)
    reader, writer = os.pipe()
    untouched.run(
        line, status=-signal.SIGTERM, pass_fds=[writer], preexec_fn=reset_signals
    )
    # The pipe closes once the last process that inherited it is gone.
    os.close(writer)
    assert select.select([reader], [], [], 120)[0]
    os.close(reader)
    # The linker writes only once, and then is done anyway.
    assert int((outside / "status").read_text()) != 0 or name != "python"
