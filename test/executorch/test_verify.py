"""`crimp verify` accepts equivalent files and no others."""

import copy

import pytest
from executorch.exir import schema
from support import ptd, pte, variants
from support.programs import RUNNABLE


def flipped(data):
    return bytes([data[0] ^ 1]) + data[1:]


def first(file, kind):
    (chain,) = file.program.execution_plan[0].chains
    calls = (instruction.instr_args for instruction in chain.instructions)
    return next(call for call in calls if isinstance(call, kind))


def change_constant(file):
    buffer = file.program.constant_buffer[1]
    buffer.storage = flipped(buffer.storage)


def change_state(file):
    file.mutable_data[1].storage = flipped(file.mutable_data[1].storage)


def change_blob(file):
    blob = file.program.backend_delegate_data[0]
    blob.data = flipped(blob.data)


def change_named_data(file):
    file.named_data.buffers[0] = flipped(file.named_data.buffers[0])


def change_jump(file):
    first(file, schema.JumpFalseCall).destination_instruction += 1


def swap_operands(file):
    args = first(file, schema.KernelCall).args
    args[0], args[1] = args[1], args[0]


def change_operator(file):
    file.program.execution_plan[0].operators[0].name = "aten::bmm"


def change_scalar(file):
    values = (value.val for value in file.program.execution_plan[0].values)
    next(value for value in values if isinstance(value, schema.Int)).int_val += 1


def drop_method(file):
    file.program.execution_plan.pop()


@pytest.mark.parametrize("name", RUNNABLE)
def test_equivalent_programs(crimp, programs, name):
    source = programs[name].path
    compressed, _ = crimp.compress(source)
    crimp.run("verify", source, compressed)
    crimp.run("verify", compressed, crimp.pack(source, "--segment-alignment=4096"))


def test_storage_does_not_matter(crimp, programs):
    source = programs["methods"].path
    for variant in (variants.with_inline_constants, variants.with_nothing_shared):
        crimp.run("verify", source, crimp.file(variant(source)))
    source = programs["xnnpack_inline"].path
    crimp.run("verify", source, crimp.pack(source, "--extract-delegate-segments"))


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("dense", change_constant),
        ("dense", change_scalar),
        ("stateful", change_state),
        ("xnnpack", change_blob),
        ("xnnpack", change_named_data),
        ("conditional", change_jump),
        ("methods", swap_operands),
        ("methods", change_operator),
        ("methods", drop_method),
    ],
)
def test_a_change_is_found(crimp, programs, name, change):
    source = programs[name].path
    file = pte.load(source)
    crimp.run("verify", source, crimp.file(pte.dump(file)))
    change(file)
    changed = crimp.file(pte.dump(file))
    crimp.run("verify", source, changed, status=1)
    crimp.run("verify", changed, source, status=1)


def test_an_unread_constant_counts_if_it_has_a_name(crimp, programs):
    def with_constant(data, name):
        file = pte.load(programs["dense"].path)
        tensor = copy.copy(pte.constants(file.program)[0])
        tensor.sizes, tensor.dim_order = [1], [0]
        tensor.data_buffer_idx = len(file.program.constant_buffer)
        tensor.extra_tensor_info = schema.ExtraTensorInfo(fully_qualified_name=name)
        file.program.constant_buffer.append(schema.Buffer(data))
        file.program.execution_plan[0].values.append(schema.EValue(tensor))
        return crimp.file(pte.dump(file))

    for name, status in (None, 0), ("version", 1):
        files = (with_constant(data, name) for data in (b"1234", b"1235"))
        crimp.run("verify", *files, status=status)


def test_a_changed_index_is_found(crimp, programs):
    source = programs["mlp"].path
    file = pte.load(crimp.compress(source)[0])
    packed = max(file.program.constant_buffer, key=lambda buffer: len(buffer.storage))
    packed.storage = flipped(packed.storage)
    crimp.run("verify", source, crimp.file(pte.dump(file)), status=1)


def test_a_jump_past_a_decode_is_found(crimp, programs):
    source = programs["conditional"].path
    file = pte.load(crimp.compress(source)[0])
    first(file, schema.JumpFalseCall).destination_instruction += 2
    crimp.run("verify", source, crimp.file(pte.dump(file)), status=1)


@pytest.mark.parametrize("name", ["dense", "xnnpack", "stateful"])
def test_data_resolves_moved_weights(crimp, programs, name):
    source = programs[name].path
    folder, data = crimp.split(source)
    crimp.run("verify", source, folder / source.name, f"--data={data}")
    crimp.run("verify", folder / source.name, source, f"--data={data}")
    crimp.run("verify", source, folder / source.name, status=1)


def test_data_may_be_spread_over_files(crimp, programs):
    original = programs["external"]
    folded = crimp.pack(original.path, original.data)
    flags = [
        f"--data={crimp.file(ptd.dump({key: entry}), '.ptd')}"
        for key, entry in ptd.load(original.data).items()
    ]
    crimp.run("verify", original.path, folded, *flags)
    crimp.run("verify", original.path, folded, *flags[1:], status=1)
    rival = f"--data={programs['rival'].data}"
    crimp.run("verify", original.path, folded, rival, status=1)


def test_data_files(crimp, programs):
    data = programs["external"].data
    crimp.run(
        "verify", data, crimp.pack(data, "--segment-alignment=4096", suffix=".ptd")
    )
    crimp.run("verify", data, crimp.pack(data, suffix=".safetensors"))
    crimp.run("verify", data, programs["rival"].data, status=1)
