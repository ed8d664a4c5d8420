"""Reads and writes .pte files with ExecuTorch's own serializer."""

import dataclasses
import hashlib
import math
import struct

from executorch.exir import schema
from executorch.exir._serialize._flatbuffer_program import (
    _flatbuffer_to_program,
    _program_to_flatbuffer,
)
from executorch.exir._serialize._program import (
    deserialize_pte_binary,
    serialize_pte_binary,
)
from executorch.exir.tensor import get_scalar_type

from .framing import frame, segment_base


def digest(data):
    """Stands in for a payload, which keeps a failed comparison readable."""
    return len(data), hashlib.sha256(data).hexdigest()


def load(path):
    """The program with its segments moved inline, ready to edit and `dump`."""
    file = deserialize_pte_binary(path.read_bytes())
    # Without a header the deserializer leaves the empty constant segment listed.
    file.program.segments = []
    return file


def dump(file, **options):
    return bytes(serialize_pte_binary(file, **options))


def tables(path):
    """The FlatBuffer as stored."""
    return _flatbuffer_to_program(path.read_bytes())


def header(path):
    """The header's length, the FlatBuffer's size and the segments' base, or None."""
    magic, *fields = struct.unpack_from("<4sIQQ", path.read_bytes(), 8)
    return tuple(fields) if magic == b"eh00" else None


def assemble(program, segments=b"", header_length=32):
    """Writes tables as they are, where the serializer would normalize them."""
    body = bytes(_program_to_flatbuffer(program).data)
    if not header_length:
        return body
    padded = -(-header_length // 16) * 16
    size = len(body) + padded
    base = segment_base(size)
    fields = struct.pack("<4sIQQQ", b"eh00", header_length, size, base, len(segments))
    return frame(body, fields[:header_length].ljust(padded, b"\0"), segments)


def segment_bytes(path):
    return path.read_bytes()[header(path)[2] :]


def tensors(program):
    return [
        value.val
        for plan in program.execution_plan
        for value in plan.values
        if isinstance(value.val, schema.Tensor)
    ]


def byte_size(tensor):
    return math.prod(tensor.sizes) * get_scalar_type(tensor.scalar_type).itemsize


def is_external(tensor):
    info = tensor.extra_tensor_info
    return bool(info) and info.location == schema.TensorDataLocation.EXTERNAL


def constants(program):
    return [
        tensor
        for tensor in tensors(program)
        if tensor.data_buffer_idx
        and not (tensor.allocation_info or is_external(tensor))
    ]


def used_constants(program):
    """Those that an instruction, a list or a method's outputs refer to."""
    used = set()
    for plan in program.execution_plan:
        indices = list(plan.outputs)
        for chain in plan.chains:
            for call in (instruction.instr_args for instruction in chain.instructions):
                moves = isinstance(call, schema.MoveCall)
                indices += [call.move_from] if moves else getattr(call, "args", [])
        for value in plan.values:
            if isinstance(value.val, schema.TensorList | schema.OptionalTensorList):
                indices += [index for index in value.val.items if index >= 0]
        used |= {id(plan.values[index].val) for index in indices}
    return [tensor for tensor in constants(program) if id(tensor) in used]


def states(program):
    """The planned tensors that start with bytes from the file."""
    return [t for t in tensors(program) if t.data_buffer_idx and t.allocation_info]


def external_keys(path):
    return {
        tensor.extra_tensor_info.fully_qualified_name
        for tensor in tensors(tables(path))
        if is_external(tensor)
    }


def named_data(path):
    store = load(path).named_data
    entries = store.pte_data.items() if store else ()
    return {key: digest(store.buffers[entry.buffer_index]) for key, entry in entries}


def operators(path):
    """The operator of each kernel call, in order."""
    return [
        plan.operators[instruction.instr_args.op_index].name
        for plan in tables(path).execution_plan
        for chain in plan.chains
        for instruction in chain.instructions
        if isinstance(instruction.instr_args, schema.KernelCall)
    ]


def arena(path):
    """The planned bytes of the method that needs most."""
    plans = tables(path).execution_plan
    return max(sum(plan.non_const_buffer_sizes[1:]) for plan in plans)


def content(path):
    """Every field, with payloads in place of the indices that locate them."""
    file = load(path)
    program = file.program
    for group, buffers in (
        (constants(program), program.constant_buffer),
        (states(program), file.mutable_data),
    ):
        for tensor in group:
            stored = buffers[tensor.data_buffer_idx].storage
            tensor.data_buffer_idx = digest(stored[: byte_size(tensor)])
    for plan in program.execution_plan:
        for delegate in plan.delegates:
            blob = program.backend_delegate_data[delegate.processed.index]
            delegate.processed = digest(blob.data)
    return {
        "version": program.version,
        "plans": [dataclasses.asdict(plan) for plan in program.execution_plan],
        "named_data": named_data(path),
    }


def segment_offsets(path):
    """Absolute, like all offsets below. Empty segments have no place to check."""
    return [header(path)[2] + s.offset for s in tables(path).segments if s.size]


def constant_offsets(path):
    program = tables(path)
    where = program.constant_segment
    start = header(path)[2] + program.segments[where.segment_index].offset
    return [start + offset for offset in where.offsets[1:]]


def key_offsets(path):
    program, base = tables(path), header(path)[2]
    return {
        entry.key: base + program.segments[entry.segment_index].offset
        for entry in program.named_data
    }


def inline_blob_offsets(path):
    data = path.read_bytes()
    return [data.index(blob.data) for blob in tables(path).backend_delegate_data]


def delegate_locations(path):
    plans = tables(path).execution_plan
    return {d.processed.location.name for plan in plans for d in plan.delegates}
