"""The C API of crimp/CAPI/Crimp.h."""

import ctypes
import os
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from threading import Event, Lock
from typing import NamedTuple


class CrimpError(Exception):
    """Bad input, a budget that is not met, or models that differ."""


class UsageError(CrimpError, ValueError):
    """Arguments that are wrong, or do not fit together."""


class CrimpWarning(UserWarning):
    """A warning from the tool."""


class Transcript(NamedTuple):
    status: int
    json: str
    text: str
    html: str
    messages: str


class _Outcome(ctypes.Structure):
    _fields_ = (
        ("status", ctypes.c_int),
        ("json", ctypes.c_char_p),
        ("text", ctypes.c_char_p),
        ("messages", ctypes.c_char_p),
    )


_Argv = ctypes.POINTER(ctypes.c_char_p)
_ShouldStop = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p)

_c = ctypes.CDLL(str(Path(__file__).with_name("libcrimp.so")))
_c.crimpRun.argtypes = (ctypes.c_int, _Argv, _ShouldStop, ctypes.c_void_p)
_c.crimpRun.restype = _Outcome
_c.crimpGetHtml.argtypes = (_Outcome,)
_c.crimpGetHtml.restype = ctypes.c_char_p
_c.crimpFreeOutcome.argtypes = (_Outcome,)
_c.crimpFreeOutcome.restype = None
_c.crimpMain.argtypes = (ctypes.c_int, _Argv)
_c.crimpVersion.restype = ctypes.c_char_p

_turn = Lock()


def version() -> str:
    return str(_c.crimpVersion().decode())


def _argc_argv(args: Sequence[str]) -> tuple[int, object]:
    words = [os.fsencode(word) for word in ("crimp", *args)]
    if any(b"\0" in word for word in words):
        raise UsageError("an argument holds a null character")
    return len(words), (ctypes.c_char_p * (len(words) + 1))(*words, None)


@contextmanager
def _own_python() -> Iterator[None]:
    """Has models run by this Python, unless the user has named another."""
    if os.environ.get("CRIMP_PYTHON") or not sys.executable:
        yield
        return
    os.environ["CRIMP_PYTHON"] = sys.executable
    try:
        yield
    finally:
        del os.environ["CRIMP_PYTHON"]


def run_as_main(args: Sequence[str]) -> int:
    with _own_python():
        return int(_c.crimpMain(*_argc_argv(args)))


def _run(args: Sequence[str], stop: Event) -> Transcript:
    should_stop = _ShouldStop(lambda _: stop.is_set())
    with _turn, _own_python():
        outcome = _c.crimpRun(*_argc_argv(args), should_stop, None)
    try:
        strings = outcome.json, outcome.text, _c.crimpGetHtml(outcome), outcome.messages
        return Transcript(
            outcome.status, *(s.decode(errors="replace") for s in strings)
        )
    finally:
        _c.crimpFreeOutcome(outcome)


def run(args: Sequence[str]) -> Transcript:
    # Python hears Ctrl-C only in its main thread, and not during a C call.
    stop = Event()
    with ThreadPoolExecutor(max_workers=1) as worker:
        try:
            return worker.submit(_run, args, stop).result()
        finally:
            stop.set()
