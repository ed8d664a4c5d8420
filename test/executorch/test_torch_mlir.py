"""Networks from torch-mlir, compiled and compared with PyTorch."""

import subprocess

import numpy as np
import pytest
import torch
from torch import nn
from torch_mlir import fx

SAMPLES = 16
# The largest error, as a share of the largest output.
TOLERANCES = {torch.float32: 2e-6, torch.bfloat16: 2**-7}


class Transformer(nn.Module):
    """One block with a causal mask, whose head shares the embedding."""

    def __init__(self):
        super().__init__()
        self.embedding = nn.Embedding(200, 64)
        self.qkv = nn.Sequential(nn.LayerNorm(64), nn.Linear(64, 192))
        self.mix = nn.Sequential(nn.Linear(64, 128), nn.GELU(), nn.Linear(128, 64))
        self.register_buffer("mask", torch.full((8, 8), -torch.inf).triu(1))

    def forward(self, tokens):
        x = self.embedding(tokens)
        q, k, v = self.qkv(x).chunk(3, -1)
        x = x + (q @ k.transpose(1, 2) / 8 + self.mask).softmax(-1) @ v
        return (x + self.mix(x)) @ self.embedding.weight.T


def convolutional():
    network = nn.Sequential(
        *(nn.Conv2d(3, 16, 3, padding=1), nn.BatchNorm2d(16), nn.ReLU()),
        *(nn.MaxPool2d(2), nn.Conv2d(16, 16, 3, groups=16), nn.Conv2d(16, 32, 3)),
        *(nn.ReLU(), nn.Flatten(), nn.Linear(512, 10)),
    )
    return network, torch.randn(SAMPLES, 1, 3, 16, 16)


def transformer():
    return Transformer(), torch.randint(200, (SAMPLES, 1, 8))


def perceptron_bf16():
    network = nn.Sequential(nn.Linear(64, 128), nn.ReLU(), nn.Linear(128, 10))
    return network.bfloat16(), torch.randn(SAMPLES, 1, 64).bfloat16()


def to_numpy(tensor):
    return (tensor.float() if tensor.is_floating_point() else tensor).numpy()


@pytest.mark.parametrize("make", [convolutional, transformer, perceptron_bf16])
def test_agrees_with_pytorch(crimp, make):
    torch.manual_seed(0)
    network, samples = make()
    module = fx.export_and_import(network.eval(), samples[0], output_type="tosa")
    source = crimp.file(module.operation.get_asm(), ".mlir")
    inputs = crimp.path(".npy")
    np.save(inputs, to_numpy(samples))

    def build_and_run(*flags):
        library = crimp.output(source, *flags, suffix=".so", tool="crimp-compile")
        path = crimp.path(".npy")
        crimp.run(library, f"--input={inputs}", f"--output={path}", tool="crimp-run")
        return np.load(path), library.stat().st_size

    actual, size = build_and_run()
    plain, plain_size = build_and_run("--codecs=none")
    assert size < plain_size
    assert actual.tobytes() == plain.tobytes()

    with torch.no_grad():
        expected = torch.stack([network(sample) for sample in samples])
    error = np.abs(actual - to_numpy(expected)).max() / to_numpy(expected.abs()).max()
    assert error <= TOLERANCES[expected.dtype]


MAIN = """
#include "m.h"
#include <stdio.h>
static _Alignas(16) char arena[M_ARENA_BYTES];
int main(void) {
  while (fread(m_input0(arena), M_INPUT0_BYTES, 1, stdin) && m_run(arena, NULL) == 0)
    fwrite(m_output0(arena), M_OUTPUT0_BYTES, 1, stdout);
}
"""


@pytest.mark.parametrize("make", [convolutional, transformer])
def test_generated_c_agrees_with_pytorch(crimp, make):
    torch.manual_seed(0)
    network, samples = make()
    module = fx.export_and_import(network.eval(), samples[0], output_type="tosa")
    source, folder = crimp.file(module.operation.get_asm(), ".mlir"), crimp.path("")
    crimp.run("generate", source, "-o", folder, "--name=m", "--optimize=size")
    sources = [crimp.file(MAIN, ".c"), *folder.glob("*.c")]
    subprocess.run(["cc", "-I", folder, *sources, "-o", folder / "m"], check=True)
    results = subprocess.check_output([folder / "m"], input=to_numpy(samples).tobytes())
    with torch.no_grad():
        expected = to_numpy(torch.stack([network(sample) for sample in samples]))
    error = np.abs(np.frombuffer(results, np.float32) - expected.ravel()).max()
    assert error <= 1e-5 * np.abs(expected).max()
