"""An int8 graph under construction, and its random choices.

Each tensor carries one sample of its real values. The sample gives the shapes,
and scales under which most results stay clear of saturation.
"""

from dataclasses import dataclass

import numpy as np

from ..builder import Model, quant

MOST_ELEMENTS = 40_000
# Within these, TFLM accepts every operator.
SCALES = (1e-6, 7.0)
ACTIVATIONS = [(-np.inf, np.inf), (0, np.inf), (-1, 1), (0, 6)]


@dataclass(eq=False)
class Tensor:
    index: int
    real: np.ndarray
    scale: float
    zero: int
    is_read: bool = False

    @property
    def shape(self):
        return self.real.shape

    @property
    def rank(self):
        return self.real.ndim


class RandomGraph:
    """The graph so far, and the choices that its operators share."""

    def __init__(self, seed):
        self.model = Model(seed)
        self.graph, self.rng = self.model.main, self.model.rng
        self.tensors = []
        self.weights = []
        self.channels = [1, 2, 3, 4, 5, 7, 8, 9, 12, 13, 16, 17, 24]

    def chance(self, probability):
        return bool(self.rng.random() < probability)

    def pick(self, choices):
        return choices[self.rng.integers(len(choices))]

    def between(self, low, high):
        return int(self.rng.integers(low, high, endpoint=True))

    def axis(self, rank):
        """An axis, and the same as a model might write it."""
        axis = self.between(0, rank - 1)
        return axis, axis - rank * self.chance(0.3)

    def fit(self, real, scales=SCALES):
        """A scale and zero point that suit `real`, or at times extreme ones."""
        low, high = min(real.min(), 0), max(real.max(), 0)
        scale = (high - low or 1) / 255 * self.rng.uniform(0.8, 1.3)
        if self.chance(0.06):
            scale *= 2 ** self.rng.uniform(-6, 8)
        if self.chance(0.15):
            scale = 2 ** np.ceil(np.log2(scale))  # Makes ties common.
        scale = np.clip(np.clip(scale, *scales), *SCALES)
        zero = int(np.clip(np.rint(-128 - low / scale), -128, 127))
        if self.chance(0.06):
            zero = self.pick([-128, 127, 0, self.between(-128, 127)])
        return float(np.float32(scale)), zero

    def tensor(self, real, scale, zero):
        real = np.asarray(real, float)
        steps = np.clip(np.rint(real / scale), -128 - zero, 127 - zero)
        index = self.graph.tensor(real.shape, "int8", quant(scale, zero))
        self.tensors.append(Tensor(index, np.asarray(steps * scale), scale, zero))
        return self.tensors[-1]

    def noise(self, shape, quantization=None):
        scale, zero = quantization or self.fit(
            np.array([-self.rng.random(), 1]) * 10 ** self.rng.uniform(-1.5, 1.3)
        )
        values = self.rng.integers(-128, 128, shape)
        return self.tensor((values - zero) * scale, scale, zero)

    def input(self, shape, quantization=None):
        x = self.noise(shape, quantization)
        source = x.index
        if self.chance(0.2):
            dtype = self.pick(["float32", "uint8", "int16"])
            source = self.graph.tensor(shape, dtype, self.converted(x, dtype))
            self.graph.op("QUANTIZE", [source], x.index)
        self.graph.record.inputs.append(source)
        return x

    def converted(self, x, dtype):
        """The quantization of `x` in another type."""
        factor = 1 if self.chance(0.5) else self.rng.uniform(0.7, 1.5)
        if dtype == "float32":
            return None
        if dtype == "uint8":
            return quant(x.scale * factor, x.zero + 128)
        return quant(x.scale * factor / 256, self.pick([0, x.zero * 256]))

    def constant(self, shape, quantization=None):
        x = self.noise(shape, quantization)
        values = np.int8(np.rint(x.real / x.scale) + x.zero)
        self.graph[x.index].buffer = self.model.buffer(values.tobytes())
        return self.tensors.pop()

    def integers(self, values, dtype="int32"):
        return self.graph.constant(np.array(values, dtype))

    def op(self, name, inputs, outputs, options=None):
        for x in inputs:
            if isinstance(x, Tensor):
                x.is_read = True
        inputs, outputs = (
            [x.index if isinstance(x, Tensor) else x for x in tensors]
            for tensors in (inputs, outputs)
        )
        self.graph.op(name, inputs, outputs, options)

    def emit(self, name, inputs, real, options=None, quantization=None):
        """Adds an operator whose result is about `real`."""
        result = self.tensor(real, *(quantization or self.fit(np.asarray(real))))
        self.op(name, inputs, [result], options)
        return result

    def move(self, name, inputs, real, options=None):
        """The same, for one that keeps the quantization of its first input."""
        return self.emit(name, inputs, real, options, (inputs[0].scale, inputs[0].zero))

    def activate(self, real):
        code = self.pick([0, 0, 0, 1, 1, 1, 2, 3])
        return np.clip(real, *ACTIVATIONS[code]), {"fusedActivationFunction": code}

    def output(self, x):
        result = x.index
        if self.chance(0.2):
            dtype = self.pick(["float32", "uint8", "int16", "int32"])
            result = self.graph.tensor(x.shape, dtype, self.converted(x, dtype))
            self.op("DEQUANTIZE" if dtype == "float32" else "QUANTIZE", [x], [result])
            if dtype in ("uint8", "int16") and self.chance(0.3):
                real = self.graph.tensor(x.shape)
                result = self.graph.op("DEQUANTIZE", [result], real)
        self.graph.output(result)
