"""Runs models on full LiteRT."""

from ai_edge_litert.interpreter import Interpreter, OpResolverType

from .inputs import random_input
from .isolation import isolated


def _run(data, delegate):
    resolver = OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    interpreter = Interpreter(
        model_content=data,
        num_threads=1,
        experimental_op_resolver_type=OpResolverType.AUTO if delegate else resolver,
    )
    interpreter.allocate_tensors()
    results = []
    for turn in range(2):
        for n, tensor in enumerate(interpreter.get_input_details()):
            values = random_input(tensor["shape"], tensor["dtype"], turn, n)
            interpreter.set_tensor(tensor["index"], values)
        interpreter.invoke()
        for tensor in interpreter.get_output_details():
            results.append(interpreter.get_tensor(tensor["index"]).tobytes())
    return results


def run(data, delegate=False):
    """The bytes of every output, over two invocations."""
    return isolated(_run, data, delegate)[0]


def _signatures(data):
    return Interpreter(model_content=data).get_signature_list()


def signatures(data):
    return isolated(_signatures, data)[0]


def assert_same_results(original, result):
    """Compares on the built-in kernels and on XNNPACK, which checks more."""
    for delegate in (False, True):
        expected = run(original, delegate)
        assert expected
        assert run(result, delegate) == expected, f"{delegate=}"
