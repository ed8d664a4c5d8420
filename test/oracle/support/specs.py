"""Entries of compression specs."""

import yaml


def entry(tensor, method, subgraph=0, **extra):
    return {"subgraph": subgraph, "tensor": tensor, "compression": [method], **extra}


def lut(width=4, **tables):
    return {"lut": {"index_bitwidth": width, **tables}}


def huffman(**parameters):
    return {"huffman": parameters or None}


def pruning():
    return {"pruning": None}


def spec_text(entries):
    return yaml.safe_dump({"tensors": list(entries)}, sort_keys=False)
