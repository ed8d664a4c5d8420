"""Writes the TOSA of a float transformer block with seeded random weights."""

import argparse
from pathlib import Path

import torch
from torch import nn
from torch_mlir import fx

TOKENS, WIDTH, HEADS, HIDDEN = 128, 384, 12, 1536


class LayerNorm(nn.Module):  # type: ignore[misc]
    """torch-mlir computes nn.LayerNorm's variance in f64, which IREE refuses."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(1 + 0.1 * torch.randn(width))
        self.bias = nn.Parameter(0.1 * torch.randn(width))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        x = x - x.mean(-1, keepdim=True)
        variance = (x * x).mean(-1, keepdim=True)
        return x * (variance + 1e-5).rsqrt() * self.weight + self.bias


class Block(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.qkv = nn.Sequential(LayerNorm(WIDTH), nn.Linear(WIDTH, 3 * WIDTH))
        self.merge = nn.Linear(WIDTH, WIDTH)
        self.mix = nn.Sequential(
            LayerNorm(WIDTH),
            nn.Linear(WIDTH, HIDDEN),
            nn.GELU(),
            nn.Linear(HIDDEN, WIDTH),
        )

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        q, k, v = (
            part.reshape(1, TOKENS, HEADS, -1).transpose(1, 2)
            for part in self.qkv(x).chunk(3, -1)
        )
        scores = q @ k.transpose(2, 3) * (WIDTH // HEADS) ** -0.5
        heads = scores.softmax(-1) @ v
        x = x + self.merge(heads.transpose(1, 2).reshape(1, TOKENS, WIDTH))
        return x + self.mix(x)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    output = parser.parse_args().output
    torch.manual_seed(0)
    sample = torch.randn(1, TOKENS, WIDTH)
    module = fx.export_and_import(Block().eval(), sample, output_type="tosa")
    output.write_text(module.operation.get_asm())


if __name__ == "__main__":
    main()
