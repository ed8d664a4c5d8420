"""Runs a model on samples, for lib/Host/ModelRunner.cpp.

Standard input holds a line of JSON, the model, and then each sample's inputs.
Standard output gets the runtime's name on a line, then each sample's tensors.
ExecuTorch's tensors follow a line with their types.
"""

# ruff: noqa: E402
import sys

# Python looks in the working folder first, and that is the user's.
sys.path = [folder for folder in sys.path if folder]

import json
import os
from collections.abc import Callable
from typing import Any

Runner = Callable[[Callable[[Any], Any]], list[Any]]
"""Takes a function from an input's details to its value."""


def load_litert(model: bytes, request: dict[str, Any]) -> Runner:
    from ai_edge_litert.interpreter import Interpreter, OpResolverType

    tensors = request["tensors"]
    runtime = Interpreter(
        model_content=model,
        num_threads=1,
        experimental_op_resolver_type=OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
        experimental_preserve_all_tensors=bool(tensors),
    )
    runtime.allocate_tensors()
    inputs = runtime.get_input_details()
    wanted = tensors or [output["index"] for output in runtime.get_output_details()]

    def run(read: Callable[[Any], Any]) -> list[Any]:
        for details in inputs:
            runtime.set_tensor(details["index"], read(details))
        runtime.invoke()
        return [runtime.get_tensor(index) for index in wanted]

    return run


def load_tflm(model: bytes, request: dict[str, Any]) -> Runner:
    from tflite_micro import runtime as tflm

    tensors = request["tensors"]
    configs = tflm.InterpreterConfig
    config = configs.kPreserveAllTensors if tensors else configs.kAllocationRecording
    runtime = tflm.Interpreter.from_bytes(model, None, request["arena_bytes"], config)

    def run(read: Callable[[Any], Any]) -> list[Any]:
        for n in range(request["inputs"]):
            runtime.set_input(read(runtime.get_input_details(n)), n)
        runtime.invoke()
        if tensors:
            return [runtime.GetTensor(index, 0)["tensor_data"] for index in tensors]
        return [runtime.get_output(n) for n in range(request["outputs"])]

    return run


def load_executorch(model: bytes, request: dict[str, Any]) -> Runner:
    # Importing the quantized kernels registers them.
    import executorch.kernels.quantized  # noqa: F401
    import torch
    from executorch.runtime import Runtime

    program = Runtime.get().load_program(model)
    method = program.load_method(request["method"])

    def arrange(values: Any, order: list[int]) -> Any:
        back = [order.index(axis) for axis in range(len(order))]
        return torch.tensor(values).permute(order).contiguous().permute(back)

    def run(read: Callable[[Any], Any]) -> list[Any]:
        types = iter(request["input_types"])
        inputs = [
            arrange(read(next(types)), given) if isinstance(given, list) else given
            for given in request["arguments"]
        ]
        outputs = [torch.as_tensor(x) for x in method.execute(inputs) if x is not None]
        return [(x.float() if x.is_floating_point() else x).numpy() for x in outputs]

    return run


RUNTIMES = {
    "LiteRT": (load_litert, "ai-edge-litert and tflite-micro"),
    "TensorFlow Lite Micro": (load_tflm, "ai-edge-litert and tflite-micro"),
    "ExecuTorch": (load_executorch, "executorch"),
}


def describe(tensor: Any) -> str:
    return " ".join(map(str, (tensor.dtype.kind, tensor.itemsize, *tensor.shape)))


def read_input(details: Any) -> Any:
    import numpy as np

    values = np.empty(details["shape"], details["dtype"])
    data = sys.stdin.buffer.read(values.nbytes)
    return np.frombuffer(data, values.dtype).reshape(values.shape)


def main() -> None:
    # No log may join the results.
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)

    request = json.loads(sys.stdin.buffer.readline())
    model = sys.stdin.buffer.read(request["model_bytes"])
    causes = []
    remedy = []
    for name in request["runtimes"]:
        load, packages = RUNTIMES[name]
        try:
            run = load(model, request)
            break
        except ImportError as error:
            causes.append(f"{name} is not installed for {sys.executable} ({error})")
            remedy = [f"install {packages}, or name another Python in CRIMP_PYTHON"]
        except (RuntimeError, ValueError) as error:
            causes.append(f"{name} cannot load it ({' '.join(str(error).split())})")
    else:
        sys.exit("; ".join(causes + remedy))

    with results:
        results.write(f"{name}\n".encode())
        for sample in range(request["samples"]):
            tensors = run(read_input)
            if name == "ExecuTorch" and sample == 0:
                results.write(f"{','.join(map(describe, tensors))}\n".encode())
            for tensor in tensors:
                results.write(tensor.tobytes())
            results.flush()


main()
