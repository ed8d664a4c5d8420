"""One model as crimp, IREE and LiteRT run it, behind one interface."""

import ctypes
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from host_speed import Runner, open_litert
from numpy.typing import NDArray

Arrays = list[NDArray[Any]]

# Enough for CRIMP_ALIGNMENT. With less, times would vary with the allocator's luck.
CACHE_LINE = 64


class RefusedError(Exception):
    """A tool does not take a model. The text is for the model's row."""


def aligned(size: int) -> NDArray[np.uint8]:
    block = np.zeros(size + CACHE_LINE, np.uint8)
    return block[-block.ctypes.data % CACHE_LINE :][:size]


def allocate_port(port: dict[str, str]) -> NDArray[Any]:
    """For a type such as 1x12xi8."""
    *sizes, element = port["type"].split("x")
    kind, bits = element.rstrip("0123456789"), element.lstrip("bfiu")
    code = {"i": "i", "ui": "u", "f": "f", "bf": "u"}[kind]
    dtype = np.dtype(f"{code}{max(int(bits) // 8, 1)}")
    shape = list(map(int, sizes))
    return aligned(int(np.prod(shape)) * dtype.itemsize).view(dtype).reshape(shape)


def address(array: NDArray[Any]) -> ctypes.c_void_p:
    return ctypes.c_void_p(array.ctypes.data)


def addresses(arrays: Arrays) -> Any:
    return (ctypes.c_void_p * len(arrays))(*map(address, arrays))


class Compiled:
    """A model's function, called through the runtime as an app would call it."""

    def __init__(
        self, runtime: ctypes.CDLL, library: Path, weights: Path, report: Any
    ) -> None:
        self.runtime = runtime
        info = report["functions"][0]
        self.inputs = list(map(allocate_port, info["inputs"]))
        self.outputs = list(map(allocate_port, info["outputs"]))
        self.arena_bytes: int = info["arena_bytes"]
        self.arena = aligned(self.arena_bytes)
        self.weights = aligned(weights.stat().st_size)
        self.weights[:] = np.fromfile(weights, np.uint8)

        def block(array: NDArray[np.uint8]) -> tuple[ctypes.c_void_p, ctypes.c_size_t]:
            return address(array), ctypes.c_size_t(array.size)

        self.state = aligned(runtime.crimpLoaderStateBytes(*block(self.weights)))
        loader, function = ctypes.c_void_p(), ctypes.c_void_p()
        blocks = *block(self.state), *block(self.weights)
        self.check(runtime.crimpLoaderOpen(*blocks, ctypes.byref(loader), None))
        table = ctypes.c_char.in_dll(ctypes.CDLL(str(library)), "crimp_library")
        self.check(runtime.crimpLoaderAddLibrary(loader, ctypes.byref(table), None))
        name = info["name"].encode()
        self.check(
            runtime.crimpLoaderLookUp(loader, name, ctypes.byref(function), None)
        )
        self.invoke = partial(
            runtime.crimpInvoke,
            function,
            *block(self.arena),
            addresses(self.inputs),
            addresses(self.outputs),
        )

    def check(self, status: int) -> None:
        if status:
            message = self.runtime.crimpStatusMessage(status).decode()
            raise RefusedError(f"crimp's runtime says: {message}")

    def compute(self, inputs: Arrays) -> Arrays:
        for port, values in zip(self.inputs, inputs, strict=True):
            port[...] = values.view(port.dtype).reshape(port.shape)
        self.check(self.invoke())
        return [port.copy() for port in self.outputs]


class Iree:
    def __init__(self, module: Path) -> None:
        # The table of arenas needs no IREE.
        from iree import runtime

        self.api: Any = runtime
        # local-sync works on the calling thread. Without the cache, each call
        # would allocate its temporaries anew.
        driver = self.api.get_driver("local-sync")
        self.device = driver.create_default_device(allocators=["caching"])
        self.instance = self.api.VmInstance()
        hal = self.api.create_hal_module(self.instance, self.device)
        code = self.api.VmModule.mmap(self.instance, str(module))
        self.context = self.api.VmContext(self.instance, [hal, code])
        self.function = code.lookup_function("main")

    def __del__(self) -> None:
        # Buffers go back to the device's allocator, so it must be the last to go.
        for name in reversed(list(vars(self))):
            delattr(self, name)

    def compute(self, inputs: Arrays) -> Arrays:
        arrays = [self.api.asdevicearray(self.device, values) for values in inputs]
        self.arguments = self.api.VmVariantList(len(arrays))
        for array in arrays:
            self.arguments.push_ref(array._buffer_view)
        invoker = self.api.FunctionInvoker(self.context, self.device, self.function)
        results = invoker(*arrays)
        results = results if isinstance(results, tuple) else [results]
        return [result.to_host().copy() for result in results]

    def invoke(self) -> None:
        """Skips FunctionInvoker, which converts arguments and results in Python."""
        self.context.invoke(self.function, self.arguments, self.api.VmVariantList(1))


class LiteRt:
    def __init__(self, model: Path) -> None:
        try:
            self.litert = open_litert(model)
        except (RuntimeError, ValueError) as error:
            raise RefusedError("LiteRT refused it") from error
        self.invoke: Runner = self.litert.invoke

    def compute(self, inputs: Arrays) -> Arrays:
        litert = self.litert
        for port, values in zip(litert.get_input_details(), inputs, strict=True):
            litert.set_tensor(port["index"], values)
        litert.invoke()
        return [litert.get_tensor(p["index"]) for p in litert.get_output_details()]


def compute_all(side: Compiled | Iree | LiteRt, samples: list[Arrays]) -> Arrays:
    return [output for inputs in samples for output in side.compute(inputs)]
