"""Compressed programs compute the same on the stock runtime."""

import math

import pytest
from executorch.exir import schema
from support import ptd, pte, variants
from support.paths import each_corpus_file
from support.programs import COMPRESSIBLE, DISTINCT, DTYPES, ODD_SHAPE, RUNNABLE

LOOKUP = "aten::embedding"


def ratio(path, source):
    return path.stat().st_size / source.stat().st_size


def payloads(path):
    """The bytes of each constant in use, with its type."""
    program = pte.load(path).program
    return {
        (
            t.scalar_type,
            tuple(t.sizes),
            tuple(t.dim_order),
            pte.digest(
                program.constant_buffer[t.data_buffer_idx].storage[: pte.byte_size(t)]
            ),
        )
        for t in pte.used_constants(program)
    }


@pytest.mark.parametrize("name", RUNNABLE)
def test_outputs_are_identical(crimp, programs, assert_runs_like, name):
    original = programs[name]
    path, _ = crimp.compress(original.path)
    assert (LOOKUP in pte.operators(path)) == (name in COMPRESSIBLE)
    assert ratio(path, original.path) <= (0.9 if name in COMPRESSIBLE else 1)
    assert_runs_like(original, path, original.data)


@pytest.mark.parametrize("name", COMPRESSIBLE)
def test_decompress_restores_the_program(crimp, programs, assert_runs_like, name):
    original = programs[name]
    path = crimp.decompress(crimp.compress(original.path)[0])
    assert pte.operators(path) == pte.operators(original.path)
    assert payloads(path) == payloads(original.path)
    assert pte.arena(path) == pte.arena(original.path)
    assert_runs_like(original, path)


@pytest.mark.parametrize("name", ["conditional", "loop", "methods"])
def test_compressed_programs_survive_more_trips(
    crimp, programs, assert_runs_like, name
):
    original = programs[name]
    path, _ = crimp.compress(original.path)
    for again in (crimp.pack(path), crimp.through_ir(path), crimp.compress(path)[0]):
        assert ratio(again, path) <= 1
        assert_runs_like(original, again)


def test_an_mlp_with_16_values_per_layer(crimp, programs):
    source = programs["mlp"].path
    path, _ = crimp.compress(source)
    assert ratio(path, source) < 0.15
    added = set(pte.operators(path)) - set(pte.operators(source))
    assert added == {"aten::_to_copy", LOOKUP}
    assert crimp.compress(source)[0].read_bytes() == path.read_bytes()


@pytest.mark.parametrize("dtype", DTYPES)
def test_each_weight_gets_the_narrowest_width(crimp, programs, dtype):
    path, _ = crimp.compress(programs[dtype].path)
    packed = [
        pte.byte_size(tensor)
        for tensor in pte.constants(pte.tables(path))
        if tensor.scalar_type == schema.ScalarType.BYTE
    ]
    # Indices as wide as the values would save nothing.
    widths = [bits for bits in DISTINCT if bits < 8 * DTYPES[dtype].itemsize]
    count = math.prod(ODD_SHAPE)
    assert sorted(packed) == [math.ceil(count * bits / 8) for bits in widths]


@pytest.mark.parametrize("name", ["conditional", "loop", "tensor_list", "views"])
def test_no_weight_is_left_plain(crimp, programs, name):
    path, _ = crimp.compress(programs[name].path)
    assert max(map(pte.byte_size, pte.constants(pte.tables(path)))) < 64 * 64 * 4


def test_methods_share_one_encoding(crimp, programs):
    source = crimp.file(variants.with_nothing_shared(programs["methods"].path))
    path, _ = crimp.compress(source)
    assert pte.operators(path).count(LOOKUP) == 4
    assert len(pte.constant_offsets(path)) == 3 * 2


def test_scratch_is_reused(crimp, programs):
    source = programs["mlp"].path
    path, report = crimp.compress(source)
    assert report["before"]["arena"]["total"] == pte.arena(source)
    assert report["after"]["arena"]["total"] == pte.arena(path)
    # The largest weight, and an i32 for each pair of its values.
    scratch = 256 * 256 * (4 + 2)
    assert 0 < pte.arena(path) - pte.arena(source) <= scratch + 64


@pytest.mark.parametrize("allowance", [0, 120_000, 400_000])
def test_max_arena(crimp, programs, assert_runs_like, allowance):
    original = programs["mlp"]
    limit = pte.arena(original.path) + allowance
    path, _ = crimp.compress(original.path, f"--max-arena={limit}")
    assert pte.arena(path) <= limit
    assert (LOOKUP in pte.operators(path)) == (allowance > 0)
    assert_runs_like(original, path)


@pytest.mark.parametrize("name", ["tensor_list", "stateful_methods", "loop"])
def test_max_arena_is_exact(crimp, programs, name):
    source = programs[name].path
    free, _ = crimp.compress(source)
    needed = pte.arena(free)
    assert ratio(crimp.compress(source, f"--max-arena={needed}")[0], free) == 1
    assert pte.arena(crimp.compress(source, f"--max-arena={needed - 1}")[0]) < needed


def test_budgets_that_cannot_be_met(crimp, programs):
    source = programs["mlp"].path
    assert "arena" in crimp.refusal("compress", source, "--max-arena=1000")
    assert "size" in crimp.refusal("compress", source, "--max-size=10000")
    path, _ = crimp.compress(source, "--max-size=100000")
    assert path.stat().st_size <= 100000


def test_stack_traces_follow_their_instructions(crimp, programs, assert_runs_like):
    original = programs["conditional"]
    file = pte.load(original.path)
    (chain,) = file.program.execution_plan[0].chains
    chain.stacktrace = [
        schema.FrameList([schema.Frame("model.py", line, "forward", "")])
        for line in range(len(chain.instructions))
    ]
    path, _ = crimp.compress(crimp.file(pte.dump(file)))
    (result,) = pte.tables(path).execution_plan[0].chains
    assert len(result.stacktrace) == len(result.instructions) > len(chain.instructions)
    for instruction, frames in zip(chain.instructions, chain.stacktrace, strict=True):
        if isinstance(instruction.instr_args, schema.KernelCall):
            assert result.stacktrace[result.instructions.index(instruction)] == frames
    assert_runs_like(original, path)


def test_a_delegates_scratch_is_left_alone(crimp, programs):
    """It is planned in the arena, though no tensor says so."""
    file = pte.load(crimp.file(variants.with_blobs(programs["mlp"].path, [b"blob"])))
    (plan,) = file.program.execution_plan
    start = plan.non_const_buffer_sizes[1]
    scratch = schema.DelegateScratch(schema.AllocationDetails(1, start, 0), 4096)
    call = schema.Instruction(schema.DelegateCall(0, [], [scratch]))
    plan.chains[0].instructions.append(call)
    plan.non_const_buffer_sizes[1] += scratch.size
    source = crimp.file(pte.dump(file))
    path, _ = crimp.compress(source)
    assert pte.tables(path).execution_plan[0].chains[0].instructions[-1] == call
    assert pte.arena(crimp.decompress(path)) == pte.arena(source) < pte.arena(path)


def test_delegated_weights_are_deduplicated_and_reported(crimp, programs):
    entries = {key: ptd.Entry(ptd.noise(4096)) for key in ("a", "b")}
    source = crimp.file(variants.with_named_data(programs["xnnpack"].path, entries))
    path = crimp.path()
    assert "delegate" in crimp.run("compress", source, "-o", path).stdout
    assert pte.named_data(path) == pte.named_data(source)
    assert len(set(pte.key_offsets(path).values())) == 1


@each_corpus_file("*.pte")
def test_corpus(crimp, source):
    path, _ = crimp.compress(source)
    assert ratio(path, source) <= 1
    restored = crimp.decompress(path)
    assert pte.operators(restored) == pte.operators(source)
    assert payloads(restored) == payloads(source)
