"""Seeded properties of each codec, through the real DECODE kernel."""

import heapq

import numpy as np
import pytest

from .support import tflm
from .support.builder import quant
from .support.decodes import HEADER_BYTES
from .support.networks import returned_constants
from .support.specs import entry, huffman, lut, pruning
from .support.tools import UNLIMITED

TYPES = ["bool", "int8", "int16", "int32", "int64", "float32"]
# Both zeros, both infinities, a subnormal, and NaNs that differ only in payload.
SPECIAL_FLOATS = np.uint32(
    [0, 1 << 31, 0x7F800000, 0xFF800000, 1, 0x7FC00000, 0x7FC00001, 0xFFC00000]
).view(np.float32)


def palette(rng, dtype, count):
    """Distinct values from the type's whole range; a bool has only two."""
    if dtype == "bool":
        return np.array([False, True])[:count]
    size = np.dtype(dtype).itemsize
    patterns = np.unique(np.frombuffer(rng.bytes(size * 1024), f"u{size}"))
    return rng.choice(patterns, count, replace=False).view(dtype)


def draw(rng, values, count):
    """`count` elements that use as many of `values` as they can."""
    return values[rng.permutation(count) % len(values)]


def random_shape(rng, elements):
    """Three axes of unrelated lengths, so that channels end within a byte."""
    first, last = rng.integers(2, 8, 2)
    return [first, elements + rng.integers(0, 5), last]


def channel_quant(shape, axis, zero_point=0):
    return quant(np.arange(1, shape[axis] + 1), zero_point, axis % len(shape))


def assert_returns(data, constants):
    for alternate in (0, tflm.AMPLE_ALTERNATE):
        outputs = tflm.run(data, alternate=alternate, invocations=2)
        assert len(outputs) == 2 * len(constants)
        for (_, n, _), actual in outputs.items():
            values = constants[n][0]
            assert actual == values.tobytes(), f"{n}: {values.dtype}{values.shape}"


def encode(crimp, constants, method, codec):
    """Checks the kernel and crimp's own decoder; returns each tensor's encoding."""
    methods = method if isinstance(method, list) else [method] * len(constants)
    spec = [entry(n, each) for n, each in enumerate(methods)]
    result = crimp.compress(returned_constants(constants), spec=spec)
    decoded = sorted(result.decoded, key=lambda d: d.tensor)
    assert [(d.tensor, d.codec) for d in decoded] == [
        (n, codec) for n in range(len(constants))
    ]
    assert_returns(result.data, constants)
    assert_returns(crimp.decompress(result.path), constants)
    return decoded


@pytest.mark.parametrize("width", range(1, 8))
def test_lut_per_tensor(crimp, width):
    rng = np.random.default_rng(width)
    constants = [
        (draw(rng, palette(rng, dtype, 2**width), count), quantization)
        for dtype in TYPES
        for count in (1, 7, 8, 9, 31, 64, 65, rng.integers(128, 2000))
        for quantization in (None, quant(0.5))
    ]
    decoded = encode(crimp, constants, lut(width, per_tensor=None), "lut")
    for (values, _), encoding in zip(constants, decoded, strict=True):
        assert encoding.lut_width == width
        assert len(encoding.stream) == -(-values.size * width // 8)


@pytest.mark.parametrize("axis", [0, 2])
@pytest.mark.parametrize("width", range(1, 8))
def test_lut_per_channel(crimp, width, axis):
    rng = np.random.default_rng([width, axis])
    constants = []
    for dtype in TYPES * 3:
        shape = random_shape(rng, 2**width)
        values = np.empty(shape, dtype)
        for n, channel in enumerate(np.moveaxis(values, axis, 0)):
            # The first table is full, and the others need padding.
            count = rng.integers(1, 2**width + 1) if n else 2**width
            channel.flat = draw(rng, palette(rng, dtype, count), channel.size)
        constants.append((values, channel_quant(shape, axis)))
    decoded = encode(crimp, constants, lut(width, per_channel={"axis": axis}), "lut")
    for (values, _), encoding in zip(constants, decoded, strict=True):
        assert encoding.lut_width == width
        assert values.dtype == bool or encoding.lut_stride == 2**width


@pytest.mark.parametrize("axis", [0, 2])
@pytest.mark.parametrize("width", range(1, 8))
def test_lut_with_one_table_for_all_channels(crimp, width, axis):
    rng = np.random.default_rng([width, axis])
    constants = []
    for dtype in TYPES * 2:
        shape = random_shape(rng, 2**width)
        values = draw(rng, palette(rng, dtype, 2**width), np.prod(shape))
        constants.append((values.reshape(shape), channel_quant(shape, axis)))
    decoded = encode(crimp, constants, lut(width, per_tensor=None), "lut")
    for (values, _), encoding in zip(constants, decoded, strict=True):
        assert encoding.lut_stride == 0
        assert len(encoding.ancillary) <= HEADER_BYTES + 2**width * values.itemsize


def fibonacci(count):
    numbers = [1, 1]
    while len(numbers) < count:
        numbers.append(numbers[-1] + numbers[-2])
    return numbers


HISTOGRAMS = {
    "one_symbol": lambda rng: [1000],
    "one_element": lambda rng: [1],
    "one_outlier": lambda rng: [50000, 1],
    "flat": lambda rng: [8] * 200,
    "random": lambda rng: rng.integers(1, 200, rng.integers(2, 200)),
    "long_tail": lambda rng: [40000, *[1] * 199],
    "geometric": lambda rng: 2 ** np.arange(16),
    "deepest_tree": lambda rng: fibonacci(26),
}


def with_histogram(rng, dtype, counts):
    return rng.permutation(np.repeat(palette(rng, dtype, len(counts)), counts))


def optimal_bits(values):
    heap = sorted(np.unique(values, return_counts=True)[1].tolist())
    total = 0
    while len(heap) > 1:
        merged = heapq.heappop(heap) + heapq.heappop(heap)
        heapq.heappush(heap, merged)
        total += merged
    return total


def bits_looked_at(encoding, count):
    """How far the kernel's lookups reach, which it does not check itself."""
    size = 4 if encoding.ancillary[5] & 1 else 2
    entries = np.frombuffer(encoding.ancillary[HEADER_BYTES:], f"<u{size}").tolist()
    value_bits = 8 * size - 5
    bits = "".join(f"{byte:08b}" for byte in encoding.stream) + "0" * 64
    cursor = reach = 0
    for _ in range(count):
        position, width = 0, (encoding.ancillary[5] >> 4) + 1
        while True:
            position += int(bits[cursor : cursor + width], 2)
            reach = max(reach, cursor + width)
            head, value = divmod(entries[position], 1 << value_bits)
            if head >= 16:
                cursor += head - 16
                break
            cursor, position, width = cursor + width, position + value, head + 1
    return reach


@pytest.mark.parametrize("histogram", HISTOGRAMS)
@pytest.mark.parametrize("dtype", ["int8", "int16"])
def test_huffman(crimp, dtype, histogram):
    rng = np.random.default_rng(1)
    constants = [
        (with_histogram(rng, dtype, HISTOGRAMS[histogram](rng)), None) for _ in range(3)
    ]
    decoded = encode(crimp, constants, huffman(), "huffman")
    for (values, _), encoding in zip(constants, decoded, strict=True):
        assert len(encoding.stream) <= optimal_bits(values) / 8 * 1.01 + 8


@pytest.mark.parametrize("dtype", ["int8", "int16"])
def test_huffman_with_every_value_of_the_type(crimp, dtype):
    limits = np.iinfo(dtype)
    values = np.arange(limits.min, limits.max + 1).astype(dtype)
    values = np.concatenate([values, np.zeros(len(values), dtype)])
    constants = [(np.random.default_rng(2).permutation(values), None)]
    encode(crimp, constants, huffman(), "huffman")


@pytest.mark.parametrize("dtype", ["int8", "int16"])
def test_huffman_streams_cover_the_look_ahead(crimp, dtype):
    rng = np.random.default_rng(3)
    constants = [(rng.geometric(0.4, n).astype(dtype), None) for n in range(1, 130)]
    decoded = encode(crimp, constants, huffman(), "huffman")
    for (values, _), encoding in zip(constants, decoded, strict=True):
        words = -(-bits_looked_at(encoding, values.size) // 32)
        assert len(encoding.stream) >= 4 * words


def test_huffman_tables_are_small(crimp):
    values = np.random.default_rng(4).normal(0, 35, 50000).clip(-127, 127)
    (encoding,) = encode(crimp, [(np.int8(values), None)], huffman(), "huffman")
    assert len(encoding.ancillary) <= HEADER_BYTES + 2 * (255 + 45)


@pytest.mark.parametrize("axis", range(3))
def test_huffman_on_any_quantized_axis(crimp, axis):
    values = np.random.default_rng(axis).geometric(0.3, [5, 6, 7])
    constants = [
        (np.int8(values), channel_quant(values.shape, axis)),
        (np.int16(values), channel_quant(values.shape, axis)),
        (np.int8(-values), quant(0.5, 3, axis)),
    ]
    encode(crimp, constants, huffman(), "huffman")


@pytest.mark.parametrize("dtype", ["int8", "int16"])
def test_huffman_tables_shared_by_number(crimp, dtype):
    rng = np.random.default_rng(5)
    constants = [
        (with_histogram(rng, dtype, rng.integers(1, 99, symbols)), None)
        for symbols in (1, 40, 90, 3, 20, 30)
    ]
    methods = [huffman(table=n) for n in (7, 7, 7, 0, 0)] + [huffman()]
    tables = [d.ancillary_tensor for d in encode(crimp, constants, methods, "huffman")]
    assert [tables.index(table) for table in tables] == [0, 0, 0, 3, 3, 5]


@pytest.mark.parametrize("density", [0, 0.02, 0.5, 1])
def test_prune(crimp, density):
    rng = np.random.default_rng(6)
    constants = []
    for dtype in TYPES:
        for count in (1, 7, 8, 9, 33, 1001):
            values = draw(rng, palette(rng, dtype, 50), count)
            values[rng.random(count) >= density] = 0
            constants += [(values, None), (values, quant(0.5))]
    decoded = encode(crimp, constants, pruning(), "prune")
    for (values, _), encoding in zip(constants, decoded, strict=True):
        kept = np.count_nonzero(values.view(f"u{values.itemsize}"))
        assert len(encoding.stream) == -(-values.size // 8)
        assert len(encoding.ancillary) == HEADER_BYTES + kept * values.itemsize


@pytest.mark.parametrize("zero_points", ["distinct", "uniform", "per_tensor"])
@pytest.mark.parametrize("axis", [0, 2])
def test_prune_drops_zero_points(crimp, axis, zero_points):
    rng = np.random.default_rng([7, axis])
    constants, kept = [], []
    for _ in range(12):
        shape = random_shape(rng, 9)
        points = palette(rng, "int8", shape[axis] if zero_points == "distinct" else 1)
        dropped = points.reshape([-1, 1, 1] if axis == 0 else [-1])
        noise = rng.integers(-2, 3, shape, np.int8)
        values = np.where(rng.random(shape) < 0.7, dropped, noise)
        quantization = channel_quant(shape, axis, points)
        if zero_points == "per_tensor":
            quantization = quant(0.5, points)
        constants.append((values, quantization))
        kept.append(np.count_nonzero(values != dropped))
    decoded = encode(crimp, constants, pruning(), "prune")
    assert [len(d.ancillary) - HEADER_BYTES for d in decoded] == kept


@pytest.mark.parametrize("axis", [0, 2])
def test_prune_per_channel_on_every_type(crimp, axis):
    rng = np.random.default_rng([8, axis])
    constants = []
    for dtype in TYPES:
        shape = random_shape(rng, 9)
        values = draw(rng, palette(rng, dtype, 50), np.prod(shape)).reshape(shape)
        values[rng.random(shape) < 0.7] = 0
        constants.append((values, channel_quant(shape, axis)))
    encode(crimp, constants, pruning(), "prune")


@pytest.mark.parametrize(("method", "codec"), [(lut(3), "lut"), (pruning(), "prune")])
def test_floats_keep_their_bits(crimp, method, codec):
    values = draw(np.random.default_rng(9), SPECIAL_FLOATS, 203)
    encode(crimp, [(values, None)], method, codec)


def test_lut_with_one_symbol(crimp):
    constants = [(np.ones(1000, dtype), None) for dtype in TYPES]
    encode(crimp, constants, lut(1), "lut")


def test_scalars(crimp):
    constants = [(np.array(3, dtype), None) for dtype in ("int8", "int16")]
    for method, codec in (
        (lut(1), "lut"),
        (huffman(), "huffman"),
        (pruning(), "prune"),
    ):
        encode(crimp, constants, method, codec)


def planner_cases():
    """Constants for which Huffman, LUT, prune and nothing are clearly the best."""
    rng = np.random.default_rng(10)
    sparse = np.float32(rng.normal(size=8000)) * (rng.random(8000) < 0.1) + np.float32(
        0
    )
    return [
        (np.int8(rng.geometric(0.5, 8000)), None),
        (draw(rng, palette(rng, "float32", 8), 8000), None),
        (sparse, None),
        (np.frombuffer(rng.bytes(8000), np.int8), None),
    ]


def test_planner_takes_the_smallest_codec(crimp):
    constants = planner_cases()
    result = crimp.compress(returned_constants(constants), UNLIMITED)
    codecs = {d.tensor: d.codec for d in result.decoded}
    assert codecs == {0: "huffman", 1: "lut", 2: "prune"}
    assert [result.row(n)["codec"] for n in range(4)] == [*codecs.values(), "none"]
    assert result.row(3)["skipped"]
    assert_returns(result.data, constants)


@pytest.mark.parametrize("codecs", ["lut", "huffman", "prune", "lut,prune", "none"])
def test_codecs_flag_limits_the_planner(crimp, codecs):
    constants = planner_cases()
    model = returned_constants(constants)
    result = crimp.compress(model, UNLIMITED, f"--codecs={codecs}")
    assert {d.codec for d in result.decoded} == set(codecs.split(",")) - {"none"}
    assert len(result.data) > len(crimp.compress(model, UNLIMITED).data)
    assert_returns(result.data, constants)


def test_planner_shares_tables_only_where_that_saves_bytes(crimp):
    rng = np.random.default_rng(11)
    alike = [(np.int8(rng.normal(0, 12, 1500)), None) for _ in range(8)]
    constants = [*alike, (np.int8(100 + rng.geometric(0.7, 40000)), None)]
    model = returned_constants(constants)
    result = crimp.compress(model, UNLIMITED)
    tables = {d.tensor: d.ancillary_tensor for d in result.decoded}
    assert len(tables) == len(constants)
    assert len({tables[n] for n in range(8)}) == 1
    assert tables[8] != tables[0]
    assert result.report["shared_table_bytes"] > 0
    apart = crimp.compress(model, spec=[entry(n, huffman()) for n in tables])
    assert len(result.data) < len(apart.data)
    assert_returns(result.data, constants)
