"""PyTorch modules whose weights have few distinct values."""

import torch
from torch import nn
from torch._higher_order_ops.map import map as map_rows


def palettized(shape, count, seed, dtype=torch.float32):
    """A tensor with exactly `count` distinct values."""
    generator = torch.Generator().manual_seed(seed)
    if dtype.is_floating_point:
        steps = torch.randperm(1024, generator=generator)[:count]
        palette = ((steps - 511.5) / 4096).to(dtype)
    else:
        palette = (torch.randperm(256, generator=generator)[:count] - 128).to(dtype)
    order = torch.randperm(torch.Size(shape).numel(), generator=generator)
    return palette[order % count].reshape(shape)


def weight(shape, count, seed, dtype=torch.float32):
    return nn.Parameter(palettized(shape, count, seed, dtype), requires_grad=False)


def mlp(widths, count=16, seed=0):
    layers = []
    for i in range(len(widths) - 1):
        layer = nn.Linear(widths[i], widths[i + 1])
        layer.weight = weight(layer.weight.shape, count, seed + 2 * i)
        layer.bias = weight(layer.bias.shape, 8, seed + 2 * i + 1)
        layers += [layer, nn.ReLU()]
    return nn.Sequential(*layers[:-1])


class Weighted(nn.Module):
    """Computes `function(self, *inputs)` over the given parameters and buffers."""

    def __init__(self, function, **tensors):
        super().__init__()
        self.function = function
        for name, tensor in tensors.items():
            if isinstance(tensor, nn.Parameter):
                self.register_parameter(name, tensor)
            else:
                self.register_buffer(name, tensor)

    def forward(self, *inputs):
        return self.function(self, *inputs)


def squares(names, seed):
    return {name: weight((64, 64), 16, seed + i) for i, name in enumerate(names)}


def conditional():
    """`a` is used in one branch and after both, so no one decode dominates."""

    def function(m, x):
        y = torch.cond(
            x[0, 0] > 0, lambda x: x @ m.a @ m.b, lambda x: x @ m.c + 1, (x,)
        )
        return y @ m.d @ m.a

    return Weighted(function, **squares("abcd", 10))


def loop():
    def function(m, x):
        def body(row, a, b):
            return ((row.unsqueeze(0) @ a).relu() @ b).squeeze(0)

        return map_rows(body, x @ m.a, m.a, m.b) @ m.c

    return Weighted(function, **squares("abc", 20))


def stateful():
    """Both states and the weight start with the same bytes."""

    def function(m, x):
        m.first.add_(x @ m.w)
        m.second.mul_(0.5).sub_(x)
        return m.first + m.second * m.w

    start = palettized((64, 64), 16, 30)
    return Weighted(
        function, w=weight((64, 64), 16, 30), first=start, second=start.clone()
    )


def constant_output():
    return Weighted(lambda m, x: (x @ m.a @ m.b, m.a), **squares("ab", 40))


def views():
    def function(m, x):
        wide = x.view(8, 32) @ m.a.view(32, 128)
        return wide, x @ m.a @ m.b, m.b.view(-1) * 2

    return Weighted(function, **squares("ab", 50))


def tensor_list():
    """One instruction needs all three weights at once."""
    return Weighted(lambda m, x: torch.cat([m.a, x, m.b, m.c]), **squares("abc", 60))


def channels_last():
    layer = nn.Conv2d(16, 32, 3)
    layer.weight = weight(layer.weight.shape, 4, 70)
    layer.bias = weight(layer.bias.shape, 4, 71)
    return layer.to(memory_format=torch.channels_last)


def exposed(tensors):
    """Copies every weight to an output, so that each decoded bit is compared."""

    def function(m, x):
        return x + 1, *(getattr(m, name).flip(0) for name in tensors)

    return Weighted(function, **tensors)


def special_floats():
    """Values that only a comparison of bits tells apart."""
    bits = [0, -(1 << 31), 0x7FC00000, 0x7FC00001, 0x7F800000, 1, -1, 0x3F800000]
    order = torch.randperm(4096, generator=torch.Generator().manual_seed(80))
    values = torch.tensor(bits, dtype=torch.int32)[order % len(bits)]
    return exposed({"w": values.view(torch.float32)})
