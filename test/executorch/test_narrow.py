"""--precision and --max-size narrow weights, which the stock kernels then read."""

import sys
import warnings

import numpy as np
import pytest
import torch
from executorch.backends.xnnpack.partition.xnnpack_partitioner import (
    XnnpackPartitioner,
)
from executorch.exir import to_edge_transform_and_lower
from support.programs import Program
from torch import nn

SHARES = {"fp16": 0.56, "int8": 0.33, "int4": 0.33}
ERRORS = {"fp16": 0.002, "int8": 0.03, "int4": 0.25}


def dense():
    return nn.Sequential(nn.Linear(256, 512), nn.ReLU(), nn.Linear(512, 64, bias=False))


def text():
    return nn.Sequential(
        nn.Embedding(2000, 64), nn.Linear(64, 512), nn.GELU(), nn.Linear(512, 64)
    )


def depthwise():
    return nn.Sequential(
        nn.Conv2d(3, 128, 3, stride=2, padding=1),
        nn.ReLU(),
        nn.Conv2d(128, 128, 3, padding=1, groups=128),
        nn.Conv2d(128, 256, 3, dilation=2, padding=2),
        nn.ReLU6(),
        nn.Conv2d(256, 16, 1, groups=2),
        nn.ConvTranspose2d(16, 16, 2, stride=2),
    )


def tokens(length):
    return torch.randint(2000, (1, length))


# Each method has its example first, and then the inputs that it is run on.
NETWORKS = {
    "dense": (dense, lambda: {"forward": [torch.randn(4, 256)] * 2}),
    "text": (text, lambda: {"forward": [tokens(12), tokens(12)]}),
    "depthwise": (depthwise, lambda: {"forward": [torch.randn(2, 3, 16, 16)] * 2}),
    "dynamic": (text, lambda: {"forward": [tokens(8), tokens(3), tokens(32)]}),
    "methods": (text, lambda: {"prefill": [tokens(9)] * 2, "step": [tokens(1)] * 2}),
}


def export(name, path):
    torch.manual_seed(0)
    make, make_inputs = NETWORKS[name]
    network, inputs = make().eval(), make_inputs()
    shapes = ({1: torch.export.Dim("length", max=32)},) if name == "dynamic" else None
    graphs = {
        method: torch.export.export(network, (xs[0],), dynamic_shapes=shapes)
        for method, xs in inputs.items()
    }
    lowered = to_edge_transform_and_lower(graphs, partitioner=[XnnpackPartitioner()])
    path.write_bytes(lowered.to_executorch().buffer)
    calls = [(method, [x]) for method, xs in inputs.items() for x in xs[1:]]
    return Program(path, None, calls)


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("narrow")
    with warnings.catch_warnings(action="ignore"):
        return {name: export(name, folder / f"{name}.pte") for name in NETWORKS}


@pytest.fixture(autouse=True)
def without_runtime(monkeypatch):
    """Starting PyTorch takes seconds, and these tests run the files themselves."""
    monkeypatch.setenv("CRIMP_PYTHON", "/bin/false")


@pytest.fixture
def with_runtime(without_runtime, monkeypatch):
    monkeypatch.setenv("CRIMP_PYTHON", sys.executable)


@pytest.fixture
def measure(runtime):
    """The relative error of the worst call."""

    def error(program, path, data=None):
        def run(*files):
            results = runtime.run(*files, program.calls)
            return [np.frombuffer(result[0][2], np.float32) for result in results]

        pairs = zip(run(program.path, None), run(path, data), strict=True)
        return max(np.linalg.norm(a - b) / np.linalg.norm(a) for a, b in pairs)

    return error


def narrow(crimp, program, *flags):
    return crimp.compress(program.path, "--lossy", *flags)


def precisions(report):
    return {row["precision"] for row in report["lossy"]["narrowed"]}


@pytest.mark.parametrize("precision", SHARES)
@pytest.mark.parametrize("name", NETWORKS)
def test_the_runtime_reads_narrow_weights(crimp, exported, measure, name, precision):
    program = exported[name]
    path, report = narrow(crimp, program, f"--precision={precision}")
    assert path.stat().st_size < SHARES[precision] * program.path.stat().st_size
    assert 0 < measure(program, path) < ERRORS[precision]
    assert report["lossy"]["not_run"] != ""
    if name != "depthwise":
        assert precision in precisions(report)


def test_a_table_is_never_widened_whole(crimp, exported):
    kernels = {"fp16": "_to_copy", "int8": "embedding_byte", "int4": "embedding_4bit"}
    for precision, kernel in kernels.items():
        _, report = narrow(crimp, exported["text"], f"--precision={precision}")
        growth = report["after"]["arena"]["total"] - report["before"]["arena"]["total"]
        assert growth <= 12 * 64 * 2 + 16
        assert [kernel in name for name in report["new_registrations"]] == [True]


def test_a_looser_size_loses_less(crimp, exported, measure):
    program, errors = exported["text"], []
    for budget in (600_000, 260_000, 150_000):
        path, _ = narrow(crimp, program, f"--max-size={budget}")
        assert path.stat().st_size <= budget
        errors.append(measure(program, path))
    assert errors == sorted(errors)
    assert errors[0] < ERRORS["fp16"]


def test_a_size_out_of_reach_names_the_delegates(crimp, exported):
    for flags in ([], ["--lossy"]):
        message = crimp.refusal(
            "compress", exported["dense"].path, "--max-size=9K", *flags
        )
        assert "delegate" in message


def test_inspect_sees_inside_delegates(crimp, exported):
    path, _ = narrow(crimp, exported["dense"], "--precision=int4")
    for file, types in (
        (exported["dense"].path, {"512x256xf32", "512xf32", "64x512xf32"}),
        (path, {"512x256xi4", "4096xbf16", "512xf32", "64x512xi4", "1024xbf16"}),
    ):
        rows = [
            row for row in crimp.json("inspect", file)["tensors"] if row["operator"]
        ]
        assert {row["type"] for row in rows} == types
        readers = {(row["backend"], row["operator"]) for row in rows}
        assert readers == {("XnnpackBackend", "XNNFullyConnected")}


def test_an_unknown_delegate_keeps_its_bytes_and_weights(crimp, exported):
    content = exported["text"].path.read_bytes().replace(b"XN01", b"XN07", 1)
    source, path = crimp.file(content), crimp.path()
    done = crimp.run("compress", source, "-o", path, "--lossy", "--precision=int8")
    assert "is left alone: its graph is not of version XN01" in done.stderr
    start = content.index(b"XH00")
    assert content[start : start + 400] in path.read_bytes()
    rows = crimp.json("inspect", path)["tensors"]
    assert 512 * 64 * 4 in {row["stored_bytes"] for row in rows}


def test_damaged_delegates_never_crash(crimp, exported):
    content = exported["dense"].path.read_bytes()
    start, random = content.index(b"XH00"), np.random.default_rng(0)
    for _ in range(60):
        damaged = bytearray(content)
        for place in random.integers(start, start + 1100, 3):
            damaged[place] = random.choice([0, 1, 2, 255, random.integers(256)])
        flags = ("--lossy", "--precision=int4", "-o", "out.pte")
        done = crimp.run("compress", crimp.file(bytes(damaged)), *flags, status=None)
        assert done.returncode in (0, 1)


def test_weights_in_a_data_file(crimp, exported, measure):
    program = exported["text"]
    folder, data = crimp.split(program.path)
    source, path = folder / program.path.name, crimp.path()
    flags = ("compress", source, "--lossy", "--max-size=260000")
    assert "--data" in crimp.run(*flags[:3], "--precision=int8", status=1).stderr
    report = crimp.json(*flags, f"--data={data}", "-o", path)
    narrowed = path.with_suffix(".ptd")
    total = path.stat().st_size + narrowed.stat().st_size
    assert report["after"]["size"] == total <= 260_000
    assert 0 < measure(program, path, narrowed) < ERRORS["int8"]
    done = crimp.run(*flags, f"--data={data}", "-o", folder / "shared.pte", status=2)
    assert "would replace" in done.stderr


def test_every_method_is_run_before_writing(crimp, exported, with_runtime):
    _, report = narrow(crimp, exported["methods"], "--precision=int8")
    assert report["lossy"]["not_run"] == ""
    assert report["lossy"]["on_noise"]
    assert 0.999 < report["lossy"]["fidelity"]["cosine"] < 1


def test_verify_takes_shorter_inputs(crimp, exported, with_runtime, runtime):
    program, inputs = exported["dynamic"], crimp.path(".npy")
    path, _ = narrow(crimp, program, "--precision=int4")
    calls = [("forward", [tokens(5)]) for _ in range(3)]
    np.save(inputs, np.concatenate([x.numpy() for _, (x,) in calls]))
    report = crimp.json("verify", program.path, path, f"--inputs={inputs}")
    a, b = (
        np.array([np.frombuffer(r[0][2], "f4") for r in runtime.run(file, None, calls)])
        for file in (program.path, path)
    )
    cosines = (a * b).sum(1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)
    assert report["runtime"] == "ExecuTorch"
    assert report["cosine"] == pytest.approx(cosines.mean(), abs=1e-5)
    error = np.linalg.norm(a - b) / np.linalg.norm(a)
    assert report["relative_error"] == pytest.approx(error, rel=1e-3)


def test_calibration_lowers_the_error(crimp, exported, measure, monkeypatch):
    """The inputs span few directions, and errors can hide in the others."""
    basis = torch.randn(16, 256, generator=torch.Generator().manual_seed(1)) / 4
    samples, inputs = torch.randn(201, 4, 16) @ basis, crimp.path(".npy")
    np.save(inputs, samples[1:].numpy())
    program = Program(exported["dense"].path, None, [("forward", [samples[0]])])
    plain, _ = narrow(crimp, program, "--precision=int4")
    monkeypatch.setenv("CRIMP_PYTHON", sys.executable)
    path, report = narrow(crimp, program, "--precision=int4", f"--calibration={inputs}")
    assert report["lossy"]["calibration_samples"] == 160
    assert measure(program, path) < 0.6 * measure(program, plain)
