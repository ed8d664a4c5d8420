"""Runs a runtime in a child process, since a bad model can abort it."""

import faulthandler
import multiprocessing
import os
import tempfile


class OracleError(Exception):
    """The runtime refused the model or crashed on it."""


def _child(pipe, log, function, args):
    faulthandler.disable()
    os.dup2(log.fileno(), 1)
    os.dup2(log.fileno(), 2)
    try:
        pipe.send((function(*args), None))
    except (RuntimeError, ValueError) as error:
        pipe.send((None, repr(error)))


def isolated(function, *args):
    """Returns the function's result and all that it printed."""
    context = multiprocessing.get_context("fork")
    reader, writer = context.Pipe(duplex=False)
    with tempfile.TemporaryFile() as log, reader:
        child = context.Process(target=_child, args=(writer, log, function, args))
        child.start()
        writer.close()
        try:
            result, error = reader.recv()
        except EOFError:
            result, error = None, "crashed"
        child.join()
        log.seek(0)
        printed = log.read().decode(errors="replace")
    if error:
        raise OracleError(f"{error}, exit code {child.exitcode}\n{printed[-2000:]}")
    return result, printed
