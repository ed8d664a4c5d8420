"""Valid forms of a program that today's exporter does not write."""

import copy

from executorch.exir import schema
from executorch.exir._serialize._named_data_store import NamedDataStoreOutput
from executorch.exir._serialize.data_serializer import DataEntry

from . import ptd, pte


def with_header(path, length):
    return pte.assemble(pte.tables(path), pte.segment_bytes(path), length)


def with_inline_constants(path):
    """The legacy form, which has no header."""
    return pte.assemble(pte.load(path).program, header_length=0)


def with_named_data(path, entries, **options):
    """Gives every key a segment of its own."""
    file = pte.load(path)
    keys = {
        key: DataEntry(index, entry.alignment, None)
        for index, (key, entry) in enumerate(entries.items())
    }
    buffers = [entry.data for entry in entries.values()]
    file.named_data = NamedDataStoreOutput(buffers, keys, {})
    return pte.dump(file, **options)


def _unshare(tensors, buffers):
    copies = [copy.copy(buffers[tensor.data_buffer_idx]) for tensor in tensors]
    for index, tensor in enumerate(tensors, 1):
        tensor.data_buffer_idx = index
    return [buffers[0], *copies]


def with_nothing_shared(path):
    """Gives every constant and every initial state a copy of its bytes."""
    file = pte.load(path)
    program = file.program
    program.constant_buffer = _unshare(pte.constants(program), program.constant_buffer)
    if file.mutable_data:
        file.mutable_data = _unshare(pte.states(program), file.mutable_data)
    return pte.dump(file)


def with_external_state(path):
    """Returns a program, and the data file that holds its initial state."""
    file, entries = pte.load(path), {}
    for number, tensor in enumerate(pte.states(file.program)):
        key = f"state{number}"
        entries[key] = ptd.Entry(
            file.mutable_data[tensor.data_buffer_idx].storage,
            ptd.layout(tensor.scalar_type.name, *tensor.sizes),
        )
        tensor.data_buffer_idx = 0
        tensor.extra_tensor_info = schema.ExtraTensorInfo(
            fully_qualified_name=key, location=schema.TensorDataLocation.EXTERNAL
        )
    file.mutable_data = None
    return pte.dump(file), ptd.dump(entries)


def with_blobs(path, blobs, **options):
    """Appends a delegate that is never called for each blob."""
    file = pte.load(path)
    stored = file.program.backend_delegate_data
    for blob in blobs:
        where = schema.BackendDelegateDataReference(
            schema.DataLocation.INLINE, len(stored)
        )
        stored.append(schema.BackendDelegateInlineData(blob))
        delegate = schema.BackendDelegate("Unused", where, [])
        file.program.execution_plan[0].delegates.append(delegate)
    return pte.dump(file, **options)
