"""--precision gives float models that LiteRT runs, with and without XNNPACK."""

import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from .support.builder import Model, table
from .support.paths import ROOT

ERRORS = {"fp16": 0.002, "int8": 0.03, "int4": 0.2}
STRIDES = {"strideH": 1, "strideW": 1}


def weights(graph, *shape):
    values = np.random.default_rng(shape).normal(0, 0.1, shape)
    return graph.constant(values.astype("float32"))


def layer(graph, name, inputs, shape, options=None):
    result = graph.tensor(shape)
    graph.op(name, inputs, [result], options)
    return result


def image(graph):
    x, shape = graph.input([1, 8, 8, 64]), [1, 8, 8, 64]
    options = table("Conv2DOptions", **STRIDES)
    x = layer(
        graph,
        "CONV_2D",
        [x, weights(graph, 64, 3, 3, 64), weights(graph, 64)],
        shape,
        options,
    )
    options = table("DepthwiseConv2DOptions", depthMultiplier=1, **STRIDES)
    x = layer(
        graph,
        "DEPTHWISE_CONV_2D",
        [x, weights(graph, 1, 3, 3, 64), weights(graph, 64)],
        shape,
        options,
    )
    return layer(
        graph,
        "FULLY_CONNECTED",
        [x, weights(graph, 32, 4096), -1],
        [1, 32],
        table("FullyConnectedOptions"),
    )


def shared(graph):
    x, matrix = graph.input([3, 256]), weights(graph, 256, 256)
    for _ in range(2):
        x = layer(
            graph,
            "FULLY_CONNECTED",
            [x, matrix, -1],
            [3, 256],
            table("FullyConnectedOptions"),
        )
    return x


def gather(graph):
    inputs = [weights(graph, 900, 64), graph.input([5], "int32")]
    return layer(graph, "GATHER", inputs, [5, 64], table("GatherOptions"))


def gather_batch(graph):
    inputs = [weights(graph, 900, 64), graph.input([2, 5], "int32")]
    return layer(graph, "GATHER", inputs, [2, 5, 64], table("GatherOptions"))


def lookup(graph):
    inputs = [graph.input([5], "int32"), weights(graph, 900, 64)]
    return layer(graph, "EMBEDDING_LOOKUP", inputs, [5, 64])


def product(graph):
    inputs = [graph.input([2, 4, 128]), weights(graph, 128, 256)]
    return layer(
        graph, "BATCH_MATMUL", inputs, [2, 4, 256], table("BatchMatMulOptions")
    )


def build(make):
    model = Model()
    model.main.output(make(model.main))
    return bytes(model)


def run(content, resolver):
    runtime = Interpreter(model_content=content, experimental_op_resolver_type=resolver)
    runtime.allocate_tensors()
    [details] = runtime.get_input_details()
    values = np.random.default_rng(0).uniform(0, 900, details["shape"])
    runtime.set_tensor(details["index"], values.astype(details["dtype"]))
    runtime.invoke()
    return runtime.get_tensor(runtime.get_output_details()[0]["index"])


def narrow(crimp, content, *flags):
    path = crimp.path()
    report = crimp.json("compress", crimp.file(content), "-o", path, "--lossy", *flags)
    return path.read_bytes(), report["lossy"]


@pytest.mark.parametrize("precision", ERRORS)
@pytest.mark.parametrize("make", [image, shared, gather, gather_batch, lookup, product])
def test_litert_reads_narrow_weights(crimp, make, precision):
    original = build(make)
    narrowed, report = narrow(crimp, original, f"--precision={precision}")
    has_integers = precision != "fp16" and make is not product
    assert len(narrowed) < (0.3 if has_integers else 0.52) * len(original)
    assert report["fidelity"]["runtime"] == "LiteRT"
    for resolver in (
        OpResolverType.AUTO,
        OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
    ):
        a, b = run(original, resolver), run(narrowed, resolver)
        assert a.shape == b.shape
        assert 0 < np.linalg.norm(a - b) < ERRORS[precision] * np.linalg.norm(a)


def test_a_size_and_an_agreement_choose_the_precision(crimp):
    original, inputs = build(image), crimp.path(".npy")
    np.save(inputs, np.random.default_rng(0).normal(size=(100, 8, 8, 64)))
    flags = ("--target=litert", f"--calibration={inputs}")
    narrowed, report = narrow(crimp, original, "--max-size=120000", *flags)
    assert len(narrowed) <= 120_000
    assert report["calibration_samples"] == 80
    assert "int4" in {row["precision"] for row in report["narrowed"]}
    narrowed, report = narrow(crimp, original, "--min-agreement=1", *flags)
    assert report["fidelity"]["agreement"] == 1
    assert len(narrowed) < 0.52 * len(original)


def test_a_weight_that_does_not_fit_stays_wider(crimp):
    def huge(graph):
        matrix = graph.constant(np.arange(4096, dtype="float32").reshape(64, 64) * 100)
        inputs = [graph.input([1, 64]), matrix, -1]
        return layer(
            graph, "FULLY_CONNECTED", inputs, [1, 64], table("FullyConnectedOptions")
        )

    _, report = narrow(crimp, build(huge), "--precision=fp16")
    assert [row["precision"] for row in report["narrowed"]] == ["fp32"]


@pytest.mark.parametrize(
    ("flags", "status", "words"),
    [
        (["--precision=int8"], 2, "need --lossy"),
        (["--lossy", "--precision=int2"], 2, "expected fp16, int8 or int4"),
        (["--lossy", "--precision=int8", "--target=tflm"], 2, "has no kernels"),
        (["--lossy", "--precision=int8"], 1, "no fp32 weights"),
    ],
)
def test_refusals(crimp, flags, status, words):
    command = ("compress", ROOT / "examples" / "digits.tflite", "-o", "out.tflite")
    assert words in crimp.run(*command, *flags, status=status).stderr


def test_nothing_is_lost_for_a_size_that_is_met(crimp):
    _, report = narrow(crimp, build(shared), "--precision=int4", "--max-size=1M")
    assert report["changed_tensors"] == 0


def test_the_report_says_what_was_not_run(crimp):
    model = Model()
    for name, graph in (("a", model.main), ("b", model.graph("other"))):
        graph.output(shared(graph))
        model.signature(name, graph)
    _, report = narrow(crimp, bytes(model), "--precision=int8")
    assert "signature" in report["not_run"]


def test_layers_that_share_an_input_are_calibrated(crimp):
    def twins(graph):
        x, options = graph.input([1, 64]), table("FullyConnectedOptions")
        for rows in (64, 96):
            inputs = [x, weights(graph, rows, 64), -1]
            graph.output(layer(graph, "FULLY_CONNECTED", inputs, [1, rows], options))
        return x

    inputs = crimp.path(".npy")
    random = np.random.default_rng(0)
    np.save(inputs, random.normal(size=(100, 4)) @ random.normal(size=(4, 64)))
    flags = ("--precision=int4", f"--calibration={inputs}")
    _, report = narrow(crimp, build(twins), *flags)
    assert [row["error"] < 0.04 for row in report["narrowed"]] == [True, True]
