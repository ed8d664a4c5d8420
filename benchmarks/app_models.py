"""Exports two pretrained models for XNNPACK, with inputs to judge them on."""

import shutil
from pathlib import Path
from typing import Any

import numpy as np
import timm
import torch
from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner
from executorch.exir import to_edge_transform_and_lower
from huggingface_hub import hf_hub_download
from transformers import AutoModel, AutoTokenizer

HERE = Path(__file__).resolve().parent
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
TOKENS = 64
SAMPLES = 64


def export(network: Any, inputs: tuple[Any, ...], path: Path) -> None:
    program = torch.export.export(network.eval(), inputs)
    lowered = to_edge_transform_and_lower(program, partitioner=[XnnpackPartitioner()])
    path.write_bytes(lowered.to_executorch().buffer)


class MeanPooled(torch.nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.encoder = AutoModel.from_pretrained(MINILM, attn_implementation="eager")

    def forward(self, tokens: Any, mask: Any) -> Any:
        states = self.encoder(input_ids=tokens, attention_mask=mask).last_hidden_state
        weights = mask.unsqueeze(-1).float()
        return (states * weights).sum(1) / weights.sum(1)


def export_minilm(folder: Path) -> None:
    """Its sentences are copies, so that editing the manual moves no figure."""
    tokenizer = AutoTokenizer.from_pretrained(MINILM)
    for name in ("test", "calibration"):
        sentences = (HERE / f"sentences-{name}.txt").read_text("utf-8").splitlines()
        batch = tokenizer(
            sentences, padding="max_length", max_length=TOKENS, truncation=True
        )
        tokens, mask = (
            np.array(batch[key])[:, None] for key in ("input_ids", "attention_mask")
        )
        np.savez(folder / f"minilm_{name}.npz", tokens, mask)
    inputs = torch.tensor(tokens[0]), torch.tensor(mask[0])
    export(MeanPooled(), inputs, folder / "minilm.pte")
    shutil.copy(
        hf_hub_download(MINILM, "model.safetensors"), folder / "minilm.safetensors"
    )


def export_resnet(folder: Path, corpus: Path) -> None:
    """It is judged on CIFAR-10's images, enlarged."""
    pixels = np.load(corpus / "cifar10" / "test_inputs.npy")[:SAMPLES].reshape(
        -1, 32, 32, 3
    )
    images = torch.tensor(
        (pixels / 255 + 0.5 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    )
    images = torch.nn.functional.interpolate(
        images.permute(0, 3, 1, 2).float(), 224, mode="bicubic"
    )
    np.savez(folder / "resnet18_test.npz", images.contiguous().numpy()[:, None])
    network = timm.create_model("resnet18.a1_in1k", pretrained=True)
    export(network, (images[:1].contiguous(),), folder / "resnet18.pte")
