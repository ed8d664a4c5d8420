"""Trains a small convolutional network on digits and writes it as int8.

Usage: train_digits.py [OUTPUT]. The default is digits.tflite beside this file.
"""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from sklearn.datasets import load_digits
from tflite_micro import runtime

Array = NDArray[Any]

EPOCHS = 16
BATCH_SIZE = 32
LEARNING_RATE = 3e-3
WEIGHT_DECAY = 0.1
HELD_OUT = 360
# Larger images give the network the proportions of a camera model, whose first
# activations outweigh any one layer's weights.
ZOOM = 3
# Pixels lie between 0 and 1.
INPUT_SCALE, INPUT_ZERO_POINT = 1 / 255, -128


class ModelWriter:
    """Collects a chain of operators, each of which reads the one before."""

    def __init__(self, input_shape: Sequence[int]) -> None:
        self.graph = schema.SubGraphT(name="main", tensors=[], operators=[])
        self.buffers = [AlignedBuffer()]
        self.codes: list[tuple[int, int]] = []
        self.scale, self.zero_point = INPUT_SCALE, INPUT_ZERO_POINT
        self.last = self._add_activation("serving_default_image:0", input_shape)
        self.graph.inputs = [self.last]

    def add_constant(self, name: str, values: Array, scales: Array | None) -> int:
        tensor = schema.TensorT(name=name, shape=values.shape, hasRank=True)
        tensor.type = getattr(schema.TensorType, values.dtype.name.upper())
        tensor.buffer = len(self.buffers)
        self.buffers.append(AlignedBuffer(values.tobytes()))
        if scales is not None:
            tensor.quantization = schema.QuantizationParametersT(
                scale=scales.tolist(), zeroPoint=[0] * len(scales)
            )
        self.graph.tensors.append(tensor)
        return len(self.graph.tensors) - 1

    def fit_range(self, values: Array) -> None:
        """Quantizes the results from here on so that they cover `values`."""
        low, high = min(values.min(), 0), max(values.max(), 0)
        self.scale = float(high - low) / 255
        self.zero_point = round(-128 - low / self.scale)

    def add_operator(
        self,
        kind: str,
        version: int,
        options: Any,
        constants: Sequence[int],
        name: str,
        shape: Sequence[int],
    ) -> None:
        code = (getattr(schema.BuiltinOperator, kind), version)
        if code not in self.codes:
            self.codes.append(code)
        operator = schema.OperatorT(self.codes.index(code), [self.last, *constants])
        self.last = self._add_activation(name, shape)
        operator.outputs = [self.last]
        operator.builtinOptions = options
        table = type(options).__name__.removesuffix("T")
        operator.builtinOptionsType = getattr(schema.BuiltinOptions, table)
        self.graph.operators.append(operator)

    def finish(self) -> bytes:
        self.graph.outputs = [self.last]
        signature = schema.SignatureDefT(
            inputs=[schema.TensorMapT("image", self.graph.inputs[0])],
            outputs=[schema.TensorMapT("probabilities", self.last)],
            signatureKey="serving_default",
        )
        model = schema.ModelT(
            version=3,
            operatorCodes=[
                schema.OperatorCodeT(code, version=version, builtinCode=code)
                for code, version in self.codes
            ],
            subgraphs=[self.graph],
            description="Handwritten digits",
            buffers=self.buffers,
            signatureDefs=[signature],
        )
        builder = flatbuffers.Builder()
        builder.Finish(model.Pack(builder), b"TFL3")
        return bytes(builder.Output())

    def _add_activation(self, name: str, shape: Sequence[int]) -> int:
        """Adds a tensor for one sample out of a batch of the given shape."""
        tensor = schema.TensorT(name=name, shape=[1, *shape[1:]], hasRank=True)
        tensor.type = schema.TensorType.INT8
        tensor.quantization = schema.QuantizationParametersT(
            scale=[self.scale], zeroPoint=[self.zero_point]
        )
        self.graph.tensors.append(tensor)
        return len(self.graph.tensors) - 1


class AlignedBuffer:
    """Stands in for BufferT, which ignores the schema's 16-byte alignment."""

    def __init__(self, data: bytes = b"") -> None:
        self.data = data

    def Pack(self, builder: Any) -> Any:  # noqa: N802
        vector = None
        if self.data:
            builder.Prep(16, len(self.data))
            vector = builder.CreateByteVector(self.data)
        schema.BufferStart(builder)
        if vector:
            schema.BufferAddData(builder, vector)
        return schema.BufferEnd(builder)


class Parameter:
    """An array that AdamW updates."""

    def __init__(self, values: Array) -> None:
        self.values = values
        self.mean = np.zeros_like(values)
        self.variance = np.zeros_like(values)
        self.steps = 0

    def update(self, gradient: Array, rate: float) -> None:
        self.steps += 1
        self.mean += 0.1 * (gradient - self.mean)
        self.variance += 0.001 * (gradient**2 - self.variance)
        mean = self.mean / (1 - 0.9**self.steps)
        deviation = np.sqrt(self.variance / (1 - 0.999**self.steps))
        self.values -= rate * (mean / (deviation + 1e-8) + WEIGHT_DECAY * self.values)


class Dense:
    """Weights have TFLite's layout, with the output channel first."""

    def __init__(
        self,
        name: str,
        shape: Sequence[int],
        rng: np.random.Generator,
        relu: bool = True,
    ) -> None:
        self.name, self.shape, self.relu = name, shape, relu
        fan_in = int(np.prod(shape[1:]))
        self.weights = Parameter(rng.normal(0, fan_in**-0.5, (shape[0], fan_in)))
        self.bias = Parameter(np.zeros(shape[0]))

    def forward(self, x: Array) -> Array:
        self.x = x
        y: Array = x @ self.weights.values.T + self.bias.values
        self.y = np.maximum(y, 0) if self.relu else y
        return self.y

    def backward(self, gradient: Array, rate: float) -> Array:
        if self.relu:
            gradient = gradient * (self.y > 0)
        result: Array = gradient @ self.weights.values
        rows = gradient.reshape(-1, self.shape[0])
        self.weights.update(rows.T @ self.x.reshape(len(rows), -1), rate)
        self.bias.update(rows.sum(axis=0), rate)
        return result

    def write(self, writer: ModelWriter) -> None:
        self._write_as(writer, "FULLY_CONNECTED", 12, schema.FullyConnectedOptionsT())

    def _write_as(
        self, writer: ModelWriter, kind: str, version: int, options: Any
    ) -> None:
        scales = np.abs(self.weights.values).max(axis=1) / 127
        weights = np.rint(self.weights.values / scales[:, None]).astype(np.int8)
        bias_scales = scales * writer.scale
        bias = np.rint(self.bias.values / bias_scales).astype(np.int32)
        scope = f"digits/{self.name}"
        constants = [
            writer.add_constant(f"{scope}/kernel", weights.reshape(self.shape), scales),
            writer.add_constant(f"{scope}/bias", bias, bias_scales),
        ]
        if self.relu:
            options.fusedActivationFunction = schema.ActivationFunctionType.RELU
        writer.fit_range(self.y)
        name = f"{scope}/{'Relu' if self.relu else 'BiasAdd'}"
        writer.add_operator(kind, version, options, constants, name, self.y.shape)


class Conv(Dense):
    """A padded 3x3 convolution, as a dense layer over each pixel's patch."""

    def forward(self, x: Array) -> Array:
        padded = np.pad(x, ((0, 0), (1, 1), (1, 1), (0, 0)))
        patches = np.moveaxis(sliding_window_view(padded, (3, 3), (1, 2)), 3, -1)
        return super().forward(patches.reshape(*x.shape[:3], -1))

    def backward(self, gradient: Array, rate: float) -> Array:
        count, height, width, _ = gradient.shape
        patches = super().backward(gradient, rate)
        patches = patches.reshape(count, height, width, 3, 3, -1)
        padded = np.zeros((count, height + 2, width + 2, self.shape[3]))
        for i, j in np.ndindex(3, 3):
            padded[:, i : i + height, j : j + width] += patches[:, :, :, i, j]
        return padded[:, 1:-1, 1:-1]

    def write(self, writer: ModelWriter) -> None:
        options = schema.Conv2DOptionsT(schema.Padding.SAME, strideW=1, strideH=1)
        self._write_as(writer, "CONV_2D", 3, options)


class MaxPool:
    """The largest of each 2x2 block."""

    def __init__(self, name: str) -> None:
        self.name = name

    def forward(self, x: Array) -> Array:
        count, height, width, channels = x.shape
        blocks = x.reshape(count, height // 2, 2, width // 2, 2, channels)
        self.y = np.asarray(blocks.max(axis=(2, 4)))
        is_largest = blocks == self.y[:, :, None, :, None]
        # Enlarged images make ties common; those share the gradient.
        self.shares = is_largest / is_largest.sum(axis=(2, 4), keepdims=True)
        self.shape = x.shape
        return self.y

    def backward(self, gradient: Array, rate: float) -> Array:
        blocks: Array = self.shares * gradient[:, :, None, :, None]
        return blocks.reshape(self.shape)

    def write(self, writer: ModelWriter) -> None:
        options = schema.Pool2DOptionsT(
            schema.Padding.VALID, strideW=2, strideH=2, filterWidth=2, filterHeight=2
        )
        name = f"digits/{self.name}/MaxPool"
        writer.add_operator("MAX_POOL_2D", 2, options, [], name, self.y.shape)


class Flatten:
    def forward(self, x: Array) -> Array:
        self.shape = x.shape
        return x.reshape(len(x), -1)

    def backward(self, gradient: Array, rate: float) -> Array:
        return gradient.reshape(self.shape)

    def write(self, writer: ModelWriter) -> None:
        shape = [1, int(np.prod(self.shape[1:]))]
        scope = "digits/flatten"
        sizes = writer.add_constant(f"{scope}/Const", np.array(shape, np.int32), None)
        options = schema.ReshapeOptionsT()
        writer.add_operator("RESHAPE", 1, options, [sizes], f"{scope}/Reshape", shape)


Network = Sequence[Dense | MaxPool | Flatten]


def get_logits(network: Network, x: Array) -> Array:
    for layer in network:
        x = layer.forward(x)
    return x


def train(images: Array, labels: Array) -> Network:
    rng = np.random.default_rng(0)
    network: Network = [
        Conv("conv2d", (32, 3, 3, 1), rng),
        MaxPool("max_pooling2d"),
        Conv("conv2d_1", (32, 3, 3, 32), rng),
        MaxPool("max_pooling2d_1"),
        Conv("conv2d_2", (48, 3, 3, 32), rng),
        MaxPool("max_pooling2d_2"),
        Flatten(),
        Dense("dense", (48, 432), rng),
        Dense("dense_1", (10, 48), rng, relu=False),
    ]
    for epoch in range(EPOCHS):
        rate = LEARNING_RATE * (1 - epoch / EPOCHS)
        order = rng.permutation(len(images))
        for batch in np.array_split(order, len(order) // BATCH_SIZE):
            logits = get_logits(network, images[batch])
            odds = np.exp(logits - logits.max(axis=1, keepdims=True))
            errors = odds / odds.sum(axis=1, keepdims=True) - np.eye(10)[labels[batch]]
            gradient = errors / len(batch)
            for layer in reversed(network):
                gradient = layer.backward(gradient, rate)
    return network


def convert(network: Network, calibration: Array) -> bytes:
    # Each layer keeps its last output, whose range sets its quantization.
    logits = get_logits(network, calibration)
    writer = ModelWriter(calibration.shape)
    for layer in network:
        layer.write(writer)
    # The int8 softmax kernel demands exactly this output quantization.
    writer.scale, writer.zero_point = 1 / 256, -128
    options = schema.SoftmaxOptionsT(beta=1.0)
    writer.add_operator("SOFTMAX", 2, options, [], "digits/Softmax", logits.shape)
    return writer.finish()


def classify(model: bytes, images: Array) -> Array:
    interpreter = runtime.Interpreter.from_bytes(model)
    digits = []
    for image in np.rint(images / INPUT_SCALE + INPUT_ZERO_POINT).astype(np.int8):
        interpreter.set_input(image[None], 0)
        interpreter.invoke()
        digits.append(interpreter.get_output(0).argmax())
    return np.array(digits)


def main() -> None:
    default = Path(__file__).with_name("digits.tflite")
    output = Path(sys.argv[1]) if len(sys.argv) > 1 else default
    digits = load_digits()
    images = np.kron(digits.images / 16, np.ones((ZOOM, ZOOM)))[..., None]
    labels = digits.target

    network = train(images[:-HELD_OUT], labels[:-HELD_OUT])
    model = convert(network, images[:-HELD_OUT])
    output.write_bytes(model)

    print(f"{output}: {len(model)} bytes")
    images, labels = images[-HELD_OUT:], labels[-HELD_OUT:]
    for name, answers in (
        ("float, in NumPy", get_logits(network, images).argmax(axis=1)),
        ("int8, on TFLM", classify(model, images)),
    ):
        correct = (answers == labels).sum()
        print(f"{name}: {correct} of {HELD_OUT} held-out digits correct")


if __name__ == "__main__":
    main()
