"""Runs programs on the stock runtime, in a worker that a bad one may abort."""

import multiprocessing
import os
import pickle


class OracleError(Exception):
    """The runtime refused the program or crashed on it."""


def _execute(path, data, calls):
    import executorch.kernels.quantized  # noqa: F401
    import torch
    from executorch.runtime import Runtime

    def bits(tensor):
        flat = tensor.contiguous().reshape(-1).view(torch.uint8)
        return str(tensor.dtype), tuple(tensor.shape), flat.numpy().tobytes()

    program = Runtime.get().load_program(path, data_path=data)
    methods = {name: program.load_method(name) for name in dict(calls)}
    return [[bits(t) for t in methods[name].execute(inputs)] for name, inputs in calls]


def _serve(pipe, log):
    with log.open("ab") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    while True:
        request = pickle.loads(pipe.recv_bytes())
        try:
            pipe.send((_execute(*request), None))
        except RuntimeError as error:
            pipe.send((None, repr(error)))


class Worker:
    """One process serves many runs, since importing PyTorch takes seconds."""

    def __init__(self, log):
        self._log = log
        self._process = None

    def _start(self):
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs, self._log))
        self._process.start()
        theirs.close()

    def stop(self):
        if self._process:
            self._process.kill()
            self._process.join()
            self._pipe.close()
            self._process = None

    def run(self, path, data, calls):
        """The dtype, shape and bytes of each output of each call."""
        if not self._process:
            self._start()
        self._log.write_bytes(b"")
        # Plain pickle, since `send` would move the tensors to shared memory.
        self._pipe.send_bytes(pickle.dumps((path, data, calls)))
        try:
            outputs, error = self._pipe.recv()
        except EOFError:
            outputs, error = None, "crashed"
            self.stop()
        if error:
            printed = self._log.read_text(errors="replace")
            raise OracleError(f"{path}: {error}\n{printed[-2000:]}")
        return outputs
