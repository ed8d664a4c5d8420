"""--lossy meets a budget, and the stock runtime computes nearly the same."""

import pytest
import torch
from support.networks import Weighted
from support.programs import export

DTYPES = {"f32": torch.float32, "f16": torch.float16, "bf16": torch.bfloat16}


def network(dtype):
    """Unlike the other tests' weights, these have far too many values for a LUT."""
    generator = torch.Generator().manual_seed(0)
    shapes = {"a": (256, 256), "b": (256, 192), "c": (192, 64), "bias": (256,)}
    tensors = {
        name: (torch.randn(shape, generator=generator) / 16).to(dtype)
        for name, shape in shapes.items()
    }
    return Weighted(
        lambda m, x: ((x.to(dtype) @ m.a + m.bias).relu() @ m.b @ m.c).float(),
        **tensors,
    )


@pytest.fixture(scope="module", params=DTYPES)
def program(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("lossy") / "network.pte"
    return export(path, {"forward": (network(DTYPES[request.param]), (4, 256))})


def outputs(runtime, path, calls):
    data = b"".join(result[0][2] for result in runtime.run(path, None, calls))
    return torch.frombuffer(bytearray(data), dtype=torch.float32)


@pytest.mark.parametrize(("budget", "limit"), [(140_000, 0.03), (80_000, 0.25)])
def test_a_program_meets_its_budget(crimp, runtime, program, budget, limit):
    flags = ("--lossy", f"--max-size={budget}")
    path, report = crimp.compress(program.path, *flags)
    assert path.stat().st_size <= budget
    changed = [row for row in report["tensors"] if row["approximate"]]
    assert [row["codec"] for row in changed] == ["lut"] * 3
    assert report["lossy"]["fidelity"] is None

    expected = outputs(runtime, program.path, program.calls)
    error = (outputs(runtime, path, program.calls) - expected).norm()
    assert 0 < error < limit * expected.norm()
    assert crimp.compress(program.path, *flags)[0].read_bytes() == path.read_bytes()


def test_a_program_changes_only_when_it_must(crimp, program, assert_runs_like):
    crimp.refusal("compress", program.path, "--max-size=140000")
    lossless, _ = crimp.compress(program.path)
    assert_runs_like(program, lossless)
    budget = f"--max-size={lossless.stat().st_size}"
    path, report = crimp.compress(program.path, "--lossy", budget)
    assert path.read_bytes() == lossless.read_bytes()
    assert report["lossy"]["changed_tensors"] == 0


def test_a_weight_behind_a_view_gets_a_palette(crimp, runtime, tmp_path):
    weight = torch.randn((256, 128), generator=torch.Generator().manual_seed(0))
    viewing = Weighted(lambda m, x: x @ m.a.view(128, 256), a=weight)
    program = export(tmp_path / "view.pte", {"forward": (viewing, (4, 128))})
    path, _ = crimp.compress(program.path, "--lossy", "--max-size=50000")
    expected = outputs(runtime, program.path, program.calls)
    error = (outputs(runtime, path, program.calls) - expected).norm()
    assert 0 < error < 0.03 * expected.norm()
