"""Seeded models with every operator that generated C takes in a type.

Each operator has inputs of its own, and its result is an output that bears its name.
"""

import numpy as np

from .builder import Model, quant, table
from .layers import lstm_operands

FLOAT, INT16, INT8, INT32, BOOL = "float32", "int16", "int8", "int32", "bool"
SAME, VALID = 0, 1
PARTS = []


def part(*types):
    def add(build):
        PARTS.append((build, types))
        return build

    return add


class Typed:
    """A graph whose tensors are of one type, and span about 4 either way.

    `weights` is how a float layer stores them: as "float32", "float16", "int8",
    "bfloat16" or "clusters". Of an integer layer it may be "int4".
    """

    def __init__(self, graph, dtype, weights=None):
        self.g, self.rng, self.dtype, self.stored = graph, graph.rng, dtype, weights

    def pick(self, *choices):
        return choices[self.rng.integers(len(choices))]

    def sizes(self, *limits):
        return [int(n) for n in self.rng.integers(1, np.array(limits) + 1)]

    def quant(self, reach=4):
        if self.dtype not in (INT8, INT16):
            return None
        scale = reach / np.iinfo(self.dtype).max * self.rng.uniform(0.7, 1.4)
        return quant(scale, self.rng.integers(-40, 40) * (self.dtype == INT8))

    def shape(self, x):
        return self.g[x].shape

    def input(self, shape, quantization=None):
        return self.g.input(shape, self.dtype, quantization or self.quant())

    def indices(self, shape, bound):
        return self.g.input(shape, INT32, name=f"below {bound}")

    def integers(self, values):
        return self.g.constant(np.int32(values))

    def op(self, name, inputs, shape, options=None, quantization=None, dtype=None):
        if not dtype:
            dtype, quantization = self.dtype, quantization or self.quant()
        label = f"{name} {len(self.g.record.operators)}"
        result = self.g.tensor(shape, dtype, quantization, label)
        return self.g.op(name, inputs, result, options)

    def show(self, *arguments, **named):
        self.g.output(self.op(*arguments, **named))

    def move(self, name, inputs, shape, options=None):
        self.show(name, inputs, shape, options, self.g[inputs[0]].quantization)

    def activation(self):
        return {"fusedActivationFunction": self.pick(0, 0, 1, 2, 3)}

    def floats(self, values):
        if self.stored == "float16":
            return self.op(
                "DEQUANTIZE", [self.g.constant(np.float16(values))], values.shape
            )
        if self.stored == "clusters":
            step = np.abs(values).mean() / 3
            values = np.rint(values / step) * step
        values = np.float32(values)
        if self.stored == "bfloat16":
            values = (values.view(np.uint32) >> 16 << 16).view(np.float32)
        return self.g.constant(values)

    def weights(self, shape, axis=0, per_channel=None):
        """Their sums are about as large as an input."""
        spread = (np.prod(shape) / shape[axis]) ** -0.5
        values = self.rng.normal(0, spread, shape)
        if self.dtype == FLOAT and self.stored != INT8:
            return self.floats(values)
        step = spread / (2 if self.stored == "int4" else self.pick(5, 40))
        per_channel = self.pick(False, True) if per_channel is None else per_channel
        scales = step * self.rng.uniform(0.5, 1.5, shape[axis] if per_channel else 1)
        scaling = quant(scales, 0, axis * per_channel)
        levels = np.int8(np.clip(np.rint(values / step), -127, 127))
        if self.stored != "int4":
            return self.g.constant(levels, scaling)
        nibbles = np.append(np.clip(levels, -7, 7), 0)[: (levels.size + 1) & ~1] & 15
        packed = np.uint8(nibbles[::2] | nibbles[1::2] << 4).tobytes()
        return self.g.tensor(shape, "int4", scaling, buffer=self.g.model.buffer(packed))

    def bias(self, x, weights, channels, may_be_narrow=True):
        values = self.rng.normal(0, 0.5, channels)
        if self.dtype == FLOAT:
            return self.floats(values)
        scales = self.g[x].quantization.scale * self.g[weights].quantization.scale
        is_long = self.dtype == INT16 and not (may_be_narrow and self.pick(0, 0, 1))
        levels = np.rint(values / scales).astype("int64" if is_long else INT32)
        return self.g.constant(levels, quant(scales))

    def window(self, x, dilates=True):
        """The sizes of a window and of the result, and the operator's options."""
        padding, sizes, sides, options = self.pick(SAME, VALID), [], [], {}
        for side, letter in zip(self.shape(x)[1:3], "HW", strict=True):
            size, stride = self.pick(1, 2, 3, 3, 5), self.pick(1, 1, 2)
            dilation = self.pick(1, 1, 2) if dilates else 1
            sizes.append(min(size, (side - 1) // dilation + 1))
            starts = side - (sizes[-1] - 1) * dilation * (padding == VALID)
            sides.append(-(-starts // stride))
            options[f"stride{letter}"] = stride
            options |= {f"dilation{letter}Factor": dilation} if dilates else {}
        return sizes, sides, {"padding": padding, **options, **self.activation()}

    def conv(self, x, channels, groups=1):
        batch, *_, depth = self.shape(x)
        sizes, sides, options = self.window(x)
        w = self.weights([channels, *sizes, depth // groups], per_channel=True)
        inputs, shape = [x, w, self.bias(x, w, channels)], [batch, *sides, channels]
        return self.op("CONV_2D", inputs, shape, table("Conv2DOptions", **options))

    def depthwise(self, x, each=1):
        batch, *_, depth = self.shape(x)
        sizes, sides, options = self.window(x)
        w = self.weights([1, *sizes, depth * each], axis=3, per_channel=True)
        inputs = [x, w, self.bias(x, w, depth * each, may_be_narrow=False)]
        options = table("DepthwiseConv2DOptions", depthMultiplier=each, **options)
        shape = [batch, *sides, depth * each]
        return self.op("DEPTHWISE_CONV_2D", inputs, shape, options)

    def dense(self, x, channels):
        rows, depth = self.shape(x)
        w = self.weights([channels, depth], 0, False if self.stored == "int4" else None)
        inputs = [x, w, self.pick(self.bias(x, w, channels), -1)]
        options = table("FullyConnectedOptions", **self.activation())
        return self.op("FULLY_CONNECTED", inputs, [rows, channels], options)

    def pool(self, x, name):
        (height, width), sides, options = self.window(x, dilates=False)
        size = {"filterHeight": height, "filterWidth": width}
        shape = [self.shape(x)[0], *sides, self.shape(x)[3]]
        options = table("Pool2DOptions", **size, **options)
        return self.op(name, [x], shape, options, self.g[x].quantization)

    def pair(self):
        """Two inputs, and the shape that they broadcast to."""
        shape = self.sizes(2, 5, 4, 7)
        shapes = [[self.pick(n, n, 1) for n in shape][self.pick(0, 0, 2) :], shape]
        return [self.input(s) for s in shapes[:: self.pick(1, -1)]], shape


@part(FLOAT, INT16, INT8)
def layers_with_weights(t):
    for channels in (t.pick(1, 3, 6), t.pick(16, 21, 40)):
        t.g.output(t.conv(t.input(t.sizes(2, 9, 14, 19)), channels))
        t.g.output(t.depthwise(t.input([*t.sizes(2, 7, 9), channels]), t.pick(1, 1, 3)))
        t.g.output(t.dense(t.input([t.pick(1, 1, 3), *t.sizes(400)]), channels))
    t.g.output(t.dense(t.input([1, 150]), 37))


@part(FLOAT, INT16)
def chain(t):
    """It swells and shrinks again, which pays to stream."""
    x = t.conv(t.input([1, 40, 9, 2]), 12)
    x = t.op("ADD", [x, t.op("TANH", [x], t.shape(x), None, sigmoid(t))], t.shape(x))
    x = t.depthwise(x)
    x = t.op("RELU", [x], t.shape(x))
    t.g.output(t.pool(t.conv(x, 6, groups=t.pick(1, 2)), "MAX_POOL_2D"))


@part(FLOAT, INT16, INT8)
def transposed_convolution(t):
    for _ in range(2):
        x, (channels, *sizes) = t.input(t.sizes(2, 5, 6, 9)), t.sizes(7, 5, 4)
        (batch, *sides, depth), strides = t.shape(x), t.sizes(3, 3)
        padding = t.pick(SAME, VALID)
        sides = [
            (side - 1) * stride + (size if padding == VALID else t.sizes(stride)[0])
            for side, stride, size in zip(sides, strides, sizes, strict=True)
        ]
        shape = [batch, *sides, channels]
        w = t.weights([channels, *sizes, depth], per_channel=True)
        inputs = [t.integers(shape), w, x, t.bias(x, w, channels, may_be_narrow=False)]
        steps = dict(zip(("strideH", "strideW"), strides, strict=True))
        options = table("TransposeConvOptions", padding=padding, **steps)
        t.show("TRANSPOSE_CONV", inputs[: t.pick(3, 4)], shape, options)


@part(FLOAT, INT16, INT8)
def products(t):
    for is_constant in (False, False, t.dtype != INT16):
        batch, rows, columns, depth = t.sizes(3, 5, 9, 20)
        turns_a, turns_b = t.pick(False, True), t.pick(False, True)
        a = t.input([2, t.pick(1, batch), *[rows, depth][:: -1 if turns_a else 1]])
        shape = [depth, columns][:: -1 if turns_b else 1]
        b = t.weights(shape, 0, False) if is_constant else t.input([batch, *shape])
        outer = t.shape(a)[:2] if is_constant else [2, batch]
        options = table("BatchMatMulOptions", adjX=turns_a, adjY=turns_b)
        t.show("BATCH_MATMUL", [a, b], [*outer, rows, columns], options, t.quant(20))


@part(FLOAT, INT16)
def pools_and_resizes(t):
    names = ["MAX_POOL_2D", "AVERAGE_POOL_2D"] + ["L2_POOL_2D"] * (t.dtype == FLOAT)
    for name in names:
        t.g.output(t.pool(t.input(t.sizes(2, 8, 8, 5)), name))
    for name in ["NearestNeighbor", "Bilinear"][: 1 + (t.dtype == FLOAT)]:
        x, sides = t.input(t.sizes(2, 5, 5, 3)), t.sizes(11, 11)
        mode = t.pick({}, {"alignCorners": True}, {"halfPixelCenters": True})
        shape = [t.shape(x)[0], *sides, t.shape(x)[3]]
        code = "RESIZE_" + name.upper().replace("TN", "T_N")
        options = table(f"Resize{name}Options", **mode)
        t.move(code, [x, t.integers(sides)], shape, options)


@part(FLOAT, INT16, INT32)
def arithmetic(t):
    for name in ("Add", "Sub", "Mul") + ("Div",) * (t.dtype == FLOAT):
        is_plain = name == "Add" and t.dtype == INT32
        options = table(f"{name}Options", **{} if is_plain else t.activation())
        if name != "Sub" or t.dtype != INT32:
            t.show(name.upper(), *t.pair(), options, t.quant(8))
    for name in ("MAXIMUM", "MINIMUM"):
        t.show(name, *t.pair())
    if t.dtype == INT32:
        t.show("DIV", [t.input([4]), t.integers([3, -7, 1, 100])], [4])


@part(FLOAT, INT16, INT8)
def other_pairs(t):
    t.show("SQUARED_DIFFERENCE", *t.pair(), None, t.quant(40))
    slopes = t.weights([1, 1, 5], per_channel=False)
    if t.stored != INT8:
        t.show("PRELU", [t.input([1, 3, 2, 5]), slopes], [1, 3, 2, 5])
    if t.dtype == FLOAT:
        for name in ("FLOOR_DIV", "FLOOR_MOD"):
            t.show(name, [t.input([3, 20]), t.floats(t.rng.normal(0, 1, 20))], [3, 20])
        t.show("ADD_N", [t.input([6]) for _ in range(3)], [6])


def sigmoid(t):
    return quant(1 / 32768) if t.dtype == INT16 else None


@part(FLOAT, INT16, INT8)
def functions(t):
    floats = "CEIL COS ELU EXP FLOOR HARD_SWISH LOG NEG ROUND RSQRT SIN SQRT SQUARE"
    names = {FLOAT: floats, INT16: "", INT8: "ELU"}
    for name in [*names[t.dtype].split(), "ABS", "RELU"]:
        t.show(name, [t.input([90])], [90])
    t.move("RELU6", [t.input([90], t.quant(9))], [90])
    options = table("LeakyReluOptions", alpha=t.pick(0.1, -0.5, 2))
    t.show("LEAKY_RELU", [t.input([90])], [90], options)
    if t.dtype == INT8:
        x = t.input([300], quant(t.rng.uniform(0.001, 0.3), -128))
        t.show("RSQRT", [x], [300], None, quant(0.02, -128))
        return
    for name in ("LOGISTIC", "TANH"):
        steps = t.pick(t.quant(12), sigmoid(t) and quant(2.0 ** t.pick(-12, -11, -9)))
        t.show(name, [t.input([90], steps)], [90], None, sigmoid(t))


@part(FLOAT, INT16, INT8)
def along_axes(t):
    shape = t.sizes(3, 4, 5, 6)
    names = {FLOAT: "MEAN SUM REDUCE_MAX REDUCE_MIN", INT16: "MEAN SUM"}
    for name in names.get(t.dtype, "REDUCE_MAX REDUCE_MIN").split():
        axes = t.pick([1, 2], [-1], [0, 2], [0, 1, 2, 3])
        kept = np.ones(shape).sum(tuple(axes), keepdims=True).shape
        options = table("ReducerOptions", keepDims=True)
        emit = t.move if name.startswith("REDUCE") else t.show
        emit(name, [t.input(shape), t.integers(axes)], kept, options)
    rows = t.sizes(4, 40)
    if t.dtype != INT16:
        for name in ("ArgMax", "ArgMin"):
            axis, options = t.pick(0, 2, 3), table(f"{name}Options", outputType=2)
            inputs, rest = [t.input(shape), t.integers(axis)], np.delete(shape, axis)
            t.show("ARG_" + name[3:].upper(), inputs, rest, options, dtype=INT32)
        unit = quant(1 / 128) if t.dtype == INT8 else None
        t.show("L2_NORMALIZATION", [t.input(rows)], rows, table("L2NormOptions"), unit)
    if t.dtype != INT8:
        options = table("SoftmaxOptions", beta=t.pick(1, 0.3))
        t.show("SOFTMAX", [t.input([40, rows[1]])], [40, rows[1]], options, sigmoid(t))
    if t.dtype == FLOAT:
        t.show("LOG_SOFTMAX", [t.input(rows)], rows)


@part(FLOAT, INT8)
def rearrangements(t):
    batch, height, width, depth, size = t.sizes(2, 3, 4, 3, 3)
    deep = [batch, height, width, depth * size * size]
    spread = [batch, height * size, width * size, depth]
    for name, shapes in (("DepthToSpace", 1), ("SpaceToDepth", -1)):
        source, result = [deep, spread][::shapes]
        options = table(f"{name}Options", blockSize=size)
        t.move(name.upper().replace("TO", "_TO_"), [t.input(source)], result, options)
    margins = t.rng.integers(0, 2, (2, 2)) * (size == 3)
    image = [batch, *(np.array(spread[1:3]) - margins.sum(1)), depth]
    batches = [batch * size * size, height, width, depth]
    rest = [t.integers([size, size]), t.integers(margins)]
    t.move("BATCH_TO_SPACE_ND", [t.input(batches), *rest], image)
    t.move("SPACE_TO_BATCH_ND", [t.input(image), *rest], batches)

    x, margins = (
        t.input([1, 4, 5, 3]),
        t.rng.integers(0, 3, (4, 2)) * [[0], [1], [1], [1]],
    )
    shape = t.shape(x) + margins.sum(1)
    options = table("MirrorPadOptions", mode=t.pick(0, 1))
    t.move("MIRROR_PAD", [x, t.integers(margins)], shape, options)
    t.move("REVERSE_V2", [x, t.integers(t.pick([1], [2, 3]))], t.shape(x))
    t.move("BROADCAST_TO", [t.input([3, 1]), t.integers([2, 3, 4])], [2, 3, 4])
    t.move("ZEROS_LIKE", [x], t.shape(x))
    if t.dtype == FLOAT:
        t.show("FILL", [t.integers([2, 3]), t.input([])], [2, 3])
        t.show("PADV2", [x, t.integers(margins), t.g.constant(np.float32(1.5))], shape)


@part(FLOAT, INT8)
def indexing(t):
    x = t.input([2, 5, 6, 3])
    for axis, shared in ((0, 0), (2, 0), (2, 1)):
        places = t.indices([2, 4], t.shape(x)[axis])
        shape = [*t.shape(x)[:axis], *[2, 4][shared:], *t.shape(x)[axis + 1 :]]
        options = table("GatherOptions", axis=axis, batchDims=shared)
        t.move("GATHER", [x, places], shape, options)
    t.move("GATHER_ND", [x, t.indices([7, 3], 2)], [7, 3])
    for length in (t.pick(1, 5), t.pick(24, 70)):
        rows, places = t.weights([300, length], 0, False), t.indices([9], 300)
        if t.dtype == INT8 or t.stored != INT8:
            t.move("GATHER", [rows, places], [9, length], table("GatherOptions"))
        scaling = t.g[rows].quantization if t.dtype == INT8 else None
        t.show("EMBEDDING_LOOKUP", [places, rows], [9, length], None, scaling)
    inputs = [x, t.input([1, 2, 6, 2], t.g[x].quantization), t.indices([4], 6)]
    t.move("DYNAMIC_UPDATE_SLICE", inputs, t.shape(x))


@part(FLOAT, INT8, INT32)
def decisions(t):
    results = []
    for name in (
        "EQUAL",
        "NOT_EQUAL",
        "LESS",
        "LESS_EQUAL",
        "GREATER",
        "GREATER_EQUAL",
    ):
        x = t.input([3, 20])
        inputs = [x, t.pick(x, t.input([20], t.g[x].quantization), t.input([3, 1]))]
        results.append(t.op(name, inputs, [3, 20], dtype=BOOL))
    for name, count in (("LOGICAL_AND", 2), ("LOGICAL_OR", 2), ("LOGICAL_NOT", 1)):
        results.append(t.op(name, results[2 : 2 + count], [3, 20], dtype=BOOL))
    t.g.output(*results)
    options = table("ReducerOptions", keepDims=False)
    t.show("REDUCE_ALL", [results[3], t.integers([0])], [20], options, dtype=BOOL)
    for dtype in (FLOAT, INT8, INT16, INT32):
        t.show("CAST", [t.input([30])], [30], dtype=dtype)
    t.show("CAST", results[2:3], [3, 20], dtype=t.dtype)
    if t.dtype != INT32:
        x = t.input([3, 20])
        inputs = [results[4], x, t.input([20], t.g[x].quantization)]
        t.show("SELECT_V2", inputs, [3, 20], None, t.g[x].quantization)


@part(FLOAT, INT16)
def lstm(t):
    batches, steps, depth, units = t.sizes(3, 4, 20, 12)
    is_time_major = t.pick(False, True)
    outer = [steps, batches] if is_time_major else [batches, steps]
    x = t.input([*outer, depth])
    weights = [t.weights([units, n], 0, False) for n in [depth] * 4 + [units] * 4]
    biases = [t.bias(x, w, units, may_be_narrow=False) for w in weights[:4]]
    unit = sigmoid(t) and quant(2.0 ** t.pick(-13, -12, -10))
    states = [
        t.g.tensor([batches, units], t.dtype, scaling, isVariable=True)
        for scaling in (sigmoid(t), unit)
    ]
    options = table(
        "UnidirectionalSequenceLSTMOptions",
        fusedActivationFunction=4,
        timeMajor=is_time_major,
        cellClip=t.pick(0, 0.6),
    )
    inputs = lstm_operands(x, weights, biases, states)
    name = "UNIDIRECTIONAL_SEQUENCE_LSTM"
    t.show(name, inputs, [*outer, units], options, sigmoid(t))


@part(FLOAT)
def svdf(t):
    batches, depth, units, rank, length = t.sizes(2, 30, 8, 3, 6)
    x, filters = t.input([batches, depth]), units * rank
    weights = [t.weights([filters, n], 0, False) for n in (depth, length)]
    memory = t.g.tensor([batches, filters * length], isVariable=True)
    inputs = [x, *weights, t.bias(x, None, units), memory]
    options = table("SVDFOptions", rank=rank, fusedActivationFunction=t.pick(0, 1))
    t.show("SVDF", inputs, [batches, units], options)


def _subgraph(t, name, like):
    """A subgraph with inputs of the types of those tensors."""
    inner = Typed(t.g.model.graph(name), t.dtype, t.stored)
    inputs = [inner.g.input([]) for _ in like]
    for own, x in zip(inputs, like, strict=True):
        for field in ("shape", "type", "quantization"):
            setattr(inner.g[own], field, getattr(t.g[x], field))
    return inner, inputs


def _branch(t, x):
    test = t.op("LESS", [t.input([1]), t.input([1])], [1], dtype=BOOL)
    numbers = []
    for name in ("MUL", "SUB"):
        inner, (y,) = _subgraph(t, name, [x])
        inner.g.output(inner.op(name, [inner.dense(y, 12), y], [1, 12]))
        numbers.append(inner.g.index)
    options = dict(
        zip(("thenSubgraphIndex", "elseSubgraphIndex"), numbers, strict=True)
    )
    return t.op("IF", [test, x], [1, 12], table("IfOptions", **options))


@part(FLOAT)
def control_flow(t):
    """A loop that changes two values, swaps two, and hands one on."""
    first = _branch(t, t.input([1, 12]))
    carried = [t.indices([1], 5), first, *(t.input([1, 12]) for _ in range(3))]
    test, (count, *_) = _subgraph(t, "test", carried)
    test.show("GREATER", [count, test.integers([0])], [1], dtype=BOOL)
    body, (count, x, a, b, kept) = _subgraph(t, "body", carried)
    less = body.op("ADD", [count, body.integers([-1])], [1], dtype=INT32)
    mixed = body.op("ADD", [body.dense(x, 12), kept], [1, 12])
    squashed = body.op("TANH", [body.op("MUL", [mixed, a], [1, 12])], [1, 12])
    body.g.output(less, squashed, b, a, kept)
    results = [t.g.tensor([1], INT32)]
    results += [t.g.tensor([1, 12], name=f"WHILE {n}") for n in range(4)]
    numbers = {"condSubgraphIndex": test.g.index, "bodySubgraphIndex": body.g.index}
    t.g.op("WHILE", carried, results, table("WhileOptions", **numbers))
    t.g.output(first, *results)


def typed_model(dtype, seed, weights=None, parts=None):
    """With the `parts` given, or all that there are for `dtype`."""
    model = Model(seed)
    for build in parts or [build for build, types in PARTS if dtype in types]:
        build(Typed(model.main, dtype, weights))
    return bytes(model)
