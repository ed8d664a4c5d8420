"""Files that each use one unusual feature of the format."""

import io
import struct
import zipfile

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from . import layers, networks
from .builder import ALIGNMENT, Model, pack, quant, table
from .layers import FLOAT

ZIP_ENTRIES = {"labels.txt": b"ant\nbee\ncat\n", "notes/vocab.bin": bytes(range(256))}


def small():
    return networks.mlp((64, 64, 10))


def _zip_onto(prefix):
    file = io.BytesIO(prefix)
    with zipfile.ZipFile(file, "a") as archive:
        for name, content in ZIP_ENTRIES.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return file.getvalue()


def zip_contents(data):
    """None if the file has no archive."""
    if not zipfile.is_zipfile(io.BytesIO(data)):
        return None
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zip_offsets_are_absolute(data):
    """Python's reader forgives offsets that are off by a constant; others do not."""
    end = data.rindex(b"PK\5\6")
    size, start = struct.unpack_from("<II", data, end + 12)
    return start + size == end


def appended_zip():
    return _zip_onto(bytes(small()))


def concatenated_zip():
    return bytes(small()) + _zip_onto(b"")


def _with_trailing(model, payloads):
    """Lays out each (record, offset field, size field, bytes) after the FlatBuffer."""
    for record, offset, size, content in payloads:
        setattr(record, offset, 1)
        setattr(record, size, len(content))
    start, trailer = len(bytes(model)), b""
    for record, offset, _, content in payloads:
        trailer += bytes(-(start + len(trailer)) % ALIGNMENT)
        setattr(record, offset, start + len(trailer))
        trailer += content
    return bytes(model) + trailer


def trailing_buffers():
    model = small()
    payloads = []
    for buffer in model.root.buffers[1:]:
        payloads.append((buffer, "offset", "size", buffer.data.tobytes()))
        buffer.data = None
    return _with_trailing(model, payloads)


def trailing_buffers_and_zip():
    return _zip_onto(trailing_buffers())


def large_custom_options():
    model = networks.with_custom_op("Tokenizer")
    names = ("largeCustomOptionsOffset", "largeCustomOptionsSize")
    op = model.main.record.operators[-1]
    return _with_trailing(model, [(op, *names, model.rng.bytes(5001))])


def custom_options():
    model = networks.with_custom_op("Tokenizer")
    op = model.main.record.operators[-1]
    op.customOptions = np.frombuffer(model.rng.bytes(301), np.uint8)
    op.mutatingVariableInputs = [True]
    op.debugMetadataIndex = 0
    return model


def sparse():
    def dimension(kind, segments, indices):
        tag = getattr(schema.SparseIndexVector, kind)
        return table(
            "DimensionMetadata",
            format=schema.DimensionType.SPARSE_CSR,
            arraySegmentsType=tag,
            arraySegments=table(kind, values=segments),
            arrayIndicesType=tag,
            arrayIndices=table(kind, values=indices),
        )

    model = Model()
    g = model.main
    for kind in ("Int32Vector", "Uint16Vector", "Uint8Vector"):
        rows = table("DimensionMetadata", denseSize=64)
        columns = dimension(kind, list(range(0, 193, 3)), [1, 5, 9] * 64)
        sparsity = table(
            "SparsityParameters", traversalOrder=[0, 1], dimMetadata=[rows, columns]
        )
        buffer = model.buffer(layers.clustered(g.rng, 192, "float32").tobytes())
        weights = g.tensor([64, 16], buffer=buffer, sparsity=sparsity)
        g.output(layers.apply_dense(g, g.input([1, 16]), weights, -1, FLOAT))
    return model


def blockwise():
    """Its scales are a tensor that only the weights' quantization refers to."""
    model = Model()
    g = model.main
    x = g.input([1, 64])
    scales = g.constant(np.float16(g.rng.uniform(0.1, 1, [8, 2])), name="scales")
    details = table("BlockwiseQuantization", scales=scales, zeroPoints=-1, blockSize=32)
    quantization = table(
        "QuantizationParameters",
        detailsType=schema.QuantizationDetails.BlockwiseQuantization,
        details=details,
    )
    buffer = model.buffer(g.rng.bytes(8 * 64 // 2))
    weights = g.tensor([8, 64], "int4", quantization, buffer=buffer)
    g.output(layers.apply_dense(g, x, weights, -1, FLOAT))
    return model


def old_opcodes():
    model = networks.cnn()
    for version, code in enumerate(model.root.operatorCodes, 1):
        code.builtinCode, code.version = 0, min(version, 3)
    return model


def empty_fields():
    model = small()
    root, g = model.root, model.main
    root.description, root.metadata, root.metadataBuffer = "", [], []
    root.signatureDefs = []
    g.record.name = g[3].name = ""
    g[3].shapeSignature = g[3].variantTensors = []
    g[3].quantization.min = g[3].quantization.max = []
    op = g.record.operators[0]
    op.intermediates, op.customOptions, op.mutatingVariableInputs = [], [], []
    g.tensor([], quantization=table("QuantizationParameters"))
    g.tensor([0], buffer=model.buffer(b""))
    model.graph("empty")
    return model


def absent_fields():
    model = small()
    g = model.main
    g.record.name = g[3].name = None
    g[g.tensor([])].shape = None
    g.op("CUSTOM", [], [], custom_code="Nothing")
    g.record.operators[-1].inputs = g.record.operators[-1].outputs = None
    model.root.subgraphs.append(table("SubGraph"))
    return model


def written_twice():
    model = Model()
    g = model.main
    x = g.input(networks.STATE_SHAPE)
    scratch = layers.add(g, x, networks.offsets(g))
    y = layers.add(g, scratch, networks.offsets(g))
    g.op("NEG", [y], scratch)
    g.output(layers.add(g, scratch, y))
    return model


def awkward_values():
    model = small()
    g = model.main
    g[0].name, g[1].name, g[2].name = b'\xff\0"\\\n', "same \u00e9", "same \u00e9"
    g[3].quantization.min = np.float32([-0.0, np.nan, 1e-45])
    g[3].quantization.max = np.float32([np.inf, 0.1, -np.inf])
    g.tensor([2], "int64", quant([1e-30, 3], [2**62, -(2**63)]), hasRank=True)
    for value in (0.1, np.inf, 1e-45):
        g.op(
            "LEAKY_RELU", [0], g.tensor([1, 64]), table("LeakyReluOptions", alpha=value)
        )
    model.root.version = 2
    model.root.metadataBuffer = [model.buffer(b"older metadata")]
    model.opcode("TANH")
    return model


def every_type():
    model = Model()
    for name in filter(str.isupper, vars(schema.TensorType)):
        model.main.input([2, 4], name)
    strings = struct.pack("<4i", 2, 16, 19, 22) + b"antbee"
    model.main.output(model.main.tensor([2], "string", buffer=model.buffer(strings)))
    return model


def every_options_table():
    """Each scalar of each options table holds something other than its default."""
    model = Model()
    g = model.main
    x = g.input([1])
    model.graph("callee")
    for union in ("BuiltinOptions", "BuiltinOptions2"):
        for kind, tag in vars(getattr(schema, union)).items():
            if not isinstance(tag, int) or not tag:
                continue
            options = table(kind)
            for field, default in vars(options).items():
                if default is not None:
                    setattr(options, field, type(default)(not default))
            x = g.op("CUSTOM", [x], g.tensor([1]), custom_code="Carrier")
            member = "b" + union[1:]
            setattr(g.record.operators[-1], member, options)
            setattr(g.record.operators[-1], member + "Type", tag)
    g.output(x)
    return model


def unaligned():
    return pack(networks.cnn().root, aligned=False)


FEATURES = {
    make.__name__: make
    for make in (
        appended_zip,
        concatenated_zip,
        trailing_buffers,
        trailing_buffers_and_zip,
        large_custom_options,
        custom_options,
        sparse,
        blockwise,
        old_opcodes,
        empty_fields,
        absent_fields,
        written_twice,
        awkward_values,
        every_type,
        every_options_table,
        unaligned,
    )
}
