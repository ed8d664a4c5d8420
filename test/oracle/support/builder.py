"""Builds and serializes small TFLite models."""

from unittest import mock

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

ALIGNMENT = 16


def quant(scale, zero_point=0, axis=0):
    """Quantization with one channel for each element of `scale`."""
    result = schema.QuantizationParametersT()
    result.scale = np.atleast_1d(np.float32(scale))
    result.zeroPoint = np.broadcast_to(np.int64(zero_point), result.scale.shape).copy()
    result.quantizedDimension = axis
    return result


def table(kind, **fields):
    """A schema table, such as `table("AddOptions", potScaleInt16=False)`."""
    return getattr(schema, kind + "T")(**fields)


def kind_of(record):
    return type(record).__name__.removesuffix("T")


def add_raw_field(record, slot, value):
    """Makes `record` fill an int32 slot that the generated code does not know."""
    pack_known = record.Pack

    def end(builder):
        builder.current_vtable += [0] * (slot + 1 - len(builder.current_vtable))
        builder.PrependInt32Slot(slot, value, 0)
        return builder.EndObject()

    def pack_all(builder):
        with mock.patch.object(schema, kind_of(record) + "End", end):
            return pack_known(builder)

    record.Pack = pack_all


class _AligningBuilder(flatbuffers.Builder):
    """Generated Python ignores the schema's forced alignment of byte vectors."""

    def CreateNumpyVector(self, array):  # noqa: N802
        if array.dtype == np.uint8:
            self.Prep(ALIGNMENT, array.size)
        return super().CreateNumpyVector(array)


def pack(root, aligned=True):
    builder = _AligningBuilder() if aligned else flatbuffers.Builder()
    builder.Finish(root.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def unpack(data):
    return schema.ModelT.InitFromPackedBuf(data)


class Graph:
    """A subgraph under construction. Tensors are passed around by index."""

    def __init__(self, model, name):
        self.model = model
        self.rng = model.rng
        self.index = len(model.root.subgraphs)
        self.record = table(
            "SubGraph", name=name, tensors=[], inputs=[], outputs=[], operators=[]
        )
        model.root.subgraphs.append(self.record)
        model.graphs.append(self)

    def __getitem__(self, index):
        return self.record.tensors[index]

    def tensor(self, shape, dtype="float32", quantization=None, name=None, **fields):
        index = len(self.record.tensors)
        record = table(
            "Tensor",
            shape=[int(n) for n in shape],
            type=getattr(schema.TensorType, str(dtype).upper()),
            name=name or f"{self.record.name}/t{index}",
            quantization=quantization,
            **fields,
        )
        self.record.tensors.append(record)
        return index

    def input(self, *args, **kwargs):
        self.record.inputs.append(self.tensor(*args, **kwargs))
        return self.record.inputs[-1]

    def constant(self, values, quantization=None, name=None, **fields):
        if "buffer" not in fields:
            fields["buffer"] = self.model.buffer(values.tobytes())
        return self.tensor(values.shape, values.dtype, quantization, name, **fields)

    def output(self, *tensors):
        self.record.outputs += tensors

    def op(self, name, inputs, outputs, options=None, custom_code=None):
        """Appends an operator and returns `outputs`, one index or a list."""
        record = table(
            "Operator",
            opcodeIndex=self.model.opcode(name, custom_code),
            inputs=list(inputs),
            outputs=outputs if isinstance(outputs, list) else [outputs],
        )
        if options is not None:
            record.builtinOptions = options
            record.builtinOptionsType = getattr(schema.BuiltinOptions, kind_of(options))
        self.record.operators.append(record)
        return outputs


class Model:
    """A model under construction; `bytes(model)` is its file."""

    def __init__(self, seed=0):
        self.rng = np.random.default_rng(seed)
        self.root = table(
            "Model", version=3, operatorCodes=[], subgraphs=[], buffers=[]
        )
        self.root.buffers.append(table("Buffer"))
        self.graphs = []
        self.main = Graph(self, "main")

    def __bytes__(self):
        return pack(self.root)

    def graph(self, name):
        return Graph(self, name)

    def buffer(self, data):
        self.root.buffers.append(table("Buffer", data=np.frombuffer(data, np.uint8)))
        return len(self.root.buffers) - 1

    def opcode(self, name, custom_code=None):
        code = getattr(schema.BuiltinOperator, name)
        codes = self.root.operatorCodes
        for index, known in enumerate(codes):
            if (known.builtinCode, known.customCode) == (code, custom_code):
                return index
        codes.append(
            table(
                "OperatorCode",
                builtinCode=code,
                deprecatedBuiltinCode=min(code, 127),
                customCode=custom_code,
            )
        )
        return len(codes) - 1

    def metadata(self, name, data):
        entry = table("Metadata", name=name, buffer=self.buffer(data))
        self.root.metadata = [*(self.root.metadata or []), entry]

    def signature(self, key, graph):
        def maps(prefix, tensors):
            return [
                table("TensorMap", name=f"{prefix}{n}", tensorIndex=tensor)
                for n, tensor in enumerate(tensors)
            ]

        entry = table(
            "SignatureDef",
            signatureKey=key,
            subgraphIndex=graph.index,
            inputs=maps("in", graph.record.inputs),
            outputs=maps("out", graph.record.outputs),
        )
        self.root.signatureDefs = [*(self.root.signatureDefs or []), entry]
