"""Exports the programs that the tests run."""

import warnings
from dataclasses import dataclass
from pathlib import Path

import torch
from executorch.backends.xnnpack.partition.xnnpack_partitioner import (
    XnnpackPartitioner,
)
from executorch.exir import (
    EdgeCompileConfig,
    ExecutorchBackendConfig,
    to_edge_transform_and_lower,
)
from executorch.exir.passes.init_mutable_pass import InitializedMutableBufferPass

from . import networks
from .networks import Weighted, mlp, squares, weight

RUNS = 4
SMALL = (64, 96, 64)
LARGE = (256, 256, 256, 64)
# Odd, so that the last packed byte is partly filled at every width below 8, and
# large enough to pay for the table of any width.
ODD_SHAPE = (255, 257)
DISTINCT = {1: 2, 2: 3, 4: 16, 8: 200}
DTYPES = {"f32": torch.float32, "f16": torch.float16, "i8": torch.int8}


@dataclass
class Program:
    path: Path
    data: Path | None
    calls: list
    """Pairs of a method's name and its inputs, to be run in order."""


def sample(shape, run):
    """Alternates the first element's sign, which `conditional` branches on."""
    x = torch.randn(shape, generator=torch.Generator().manual_seed(run))
    x.view(-1)[0] = (-1) ** run
    if len(shape) == 4:
        return x.contiguous(memory_format=torch.channels_last)
    return x


def export(path, methods, partitioner=None, **config):
    """`methods` maps each name to a module and the shape of its input."""
    graphs = {
        name: torch.export.export(module.eval(), (sample(shape, 0),))
        for name, (module, shape) in methods.items()
    }
    lowered = to_edge_transform_and_lower(
        graphs,
        partitioner=[partitioner] if partitioner else None,
        compile_config=EdgeCompileConfig(_check_ir_validity=False),
    ).to_executorch(ExecutorchBackendConfig(**config))
    path.write_bytes(lowered.buffer)
    data = None
    for content in lowered._tensor_data.values():
        data = path.with_suffix(".ptd")
        data.write_bytes(bytes(content))
    calls = [
        (name, [sample(shape, run)])
        for run in range(RUNS)
        for name, (_, shape) in methods.items()
    ]
    return Program(path, data, calls)


def single(make, shape=(4, 64), **config):
    return lambda path: export(path, {"forward": (make(), shape)}, **config)


def methods(path):
    shared = squares("abc", 90)
    encode = Weighted(lambda m, x: x @ m.a @ m.b, **shared)
    decode = Weighted(lambda m, x: x @ m.c @ m.a, **shared)
    return export(path, {"encode": (encode, (4, 64)), "decode": (decode, (9, 64))})


def stateful_methods(path):
    """The smaller method's scratch must not land on the larger one's state."""
    peek = Weighted(lambda m, x: x @ m.a, **squares("a", 95))
    return export(
        path,
        {"step": (networks.stateful(), (64, 64)), "peek": (peek, (1, 64))},
        passes=[InitializedMutableBufferPass(["first", "second"])],
    )


def widths(dtype):
    return networks.exposed(
        {
            f"w{bits}": weight(ODD_SHAPE, count, bits, dtype)
            for bits, count in DISTINCT.items()
        }
    )


def stateful(**config):
    passes = [InitializedMutableBufferPass(["first", "second"])]
    return single(networks.stateful, (64, 64), passes=passes, **config)


def xnnpack(shape=(4, 64), **config):
    return single(lambda: mlp(SMALL), shape, partitioner=XnnpackPartitioner(), **config)


# Each has weights that `compress` must shrink.
COMPRESSIBLE = {
    "mlp": single(lambda: mlp(LARGE), (1, 256)),
    "methods": methods,
    "conditional": single(networks.conditional),
    "loop": single(networks.loop),
    "stateful": stateful(),
    "stateful_methods": stateful_methods,
    "constant_output": single(networks.constant_output),
    "views": single(networks.views),
    "tensor_list": single(networks.tensor_list),
    "channels_last": single(networks.channels_last, (1, 16, 6, 6)),
    "special_floats": single(networks.special_floats),
    **{name: single(lambda d=d: widths(d)) for name, d in DTYPES.items()},
}
RUNNABLE = {
    **COMPRESSIBLE,
    "xnnpack": xnnpack(),
    "xnnpack_inline": xnnpack((2, 64), extract_delegate_segments=False),
    "external": single(lambda: mlp(SMALL), external_constants=True),
    "dense": single(lambda: mlp(SMALL, 1000)),
}
RECIPES = {
    **RUNNABLE,
    "mlp_batch4": single(lambda: mlp(LARGE), (4, 256)),
    "mlp_batch16": single(lambda: mlp(LARGE), (16, 256)),
    # The keys of `external`, with other values.
    "rival": single(lambda: mlp(SMALL, seed=100), external_constants=True),
}


class Programs:
    """Exports each program when it is first asked for."""

    def __init__(self, folder):
        self.folder = folder
        self._exported = {}

    def __getitem__(self, name):
        if name not in self._exported:
            # The exporter's warnings say nothing about crimp.
            with warnings.catch_warnings(action="ignore"):
                self._exported[name] = RECIPES[name](self.folder / f"{name}.pte")
        return self._exported[name]
