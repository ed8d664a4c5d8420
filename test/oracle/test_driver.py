"""Exit statuses, output files, and compress, decompress and verify together."""

import numpy as np
import pytest

from .support import networks, paths, tflm
from .support.decodes import find_decoded
from .support.fields import assert_equal_fields, fields
from .support.layers import operands
from .support.tools import UNLIMITED, diagnostics

MODELS = {**networks.RUNNABLE, "digits": paths.DIGITS.read_bytes}
OLD = b"an older output"


def broken(change):
    model = networks.mlp((32, 16))
    change(model)
    return bytes(model)


def set_operand(model, index):
    operands(model.main)[1] = index


BAD_FILES = {
    "empty": lambda: b"",
    "text": lambda: b"This is not a model.\n" * 20,
    "noise": lambda: np.random.default_rng(0).bytes(4096),
    "identifier_only": lambda: b"\x1c\0\0\0TFL3",
    "foreign_identifier": lambda: bytes(networks.mlp()).replace(b"TFL3", b"XYZ1"),
    "half": lambda: bytes(networks.mlp())[:60000],
    "almost_whole": lambda: bytes(networks.mlp())[:-8],
    "tensor_index": lambda: broken(lambda m: set_operand(m, 99)),
    "negative_tensor_index": lambda: broken(lambda m: set_operand(m, -2)),
    "output_index": lambda: broken(lambda m: m.main.output(99)),
    "buffer_index": lambda: broken(lambda m: setattr(m.main[1], "buffer", 99)),
    "opcode_index": lambda: broken(lambda m: m.root.operatorCodes.clear()),
    "short_buffer": lambda: broken(lambda m: setattr(m.main[1], "shape", [16, 3200])),
    "buffer_beyond_file": lambda: broken(
        lambda m: vars(m.root.buffers[1]).update(data=None, offset=1 << 20, size=512)
    ),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_bad_files_exit_1_and_keep_the_old_output(crimp, name):
    bad, good = crimp.file(BAD_FILES[name]()), crimp.file(networks.mlp((32, 16)))
    output = crimp.file(OLD)
    for command in (
        ["compress", bad, "-o", output],
        ["decompress", bad, "-o", output],
        ["inspect", bad],
        ["verify", good, bad],
        ["diff", bad, good],
    ):
        done = crimp.run(*command, status=1)
        assert any(bad.name in line for line in diagnostics(done.stderr, "error"))
        assert not done.stdout
        assert output.read_bytes() == OLD
        assert set(crimp.folder.iterdir()) == {bad, good, output}
    crimp.run("--import-tflite", bad, tool="crimp-translate", status=1)


def test_damaged_files_never_crash(crimp):
    """Flips bytes of a compressed file, whose records make up most of it."""
    result = crimp.compress(networks.mlp((64, 64, 32)), UNLIMITED)
    assert result.decoded
    rng = np.random.default_rng(0)
    statuses = set()
    for _ in range(100):
        data = np.frombuffer(result.data, np.uint8).copy()
        data[rng.integers(0, data.size, 3)] = rng.integers(0, 256, 3)
        path = crimp.file(data.tobytes())
        for command in (["compress", path, "-o", "out.tflite"], ["inspect", path]):
            done = crimp.run(*command, status=None)
            assert done.returncode in (0, 1), f"{command}: {done.stderr[:500]}"
            statuses.add(done.returncode)
    assert statuses == {0, 1}, "the damage is always refused, or never"


def test_a_missing_input_is_named(crimp):
    assert "absent.tflite" in crimp.refusal(crimp.folder / "absent.tflite")


def test_an_unwritable_output_is_named(crimp):
    source = crimp.file(networks.mlp())
    done = crimp.run("compress", source, "-o", "absent/out.tflite", status=1)
    assert "absent/out.tflite" in diagnostics(done.stderr, "error")[0]


@pytest.mark.parametrize(
    "line",
    [
        "",
        "squash IN",
        "compress",
        "compress IN IN -o OUT",
        "compress IN -o OUT --no-such-flag",
        "compress IN -o OUT --target=toaster",
        "compress IN -o OUT --strip=some",
        "compress IN -o OUT --codecs=zip",
        "compress IN -o OUT --max-arena=lots",
        "compress IN -o OUT --max-size=-1",
        "compress IN -o OUT --max-size=12Q",
        "compress IN -o OUT --max-slowdown=fast",
        "compress IN -o OUT --spec OUT",
        "compress IN --html OUT --spec OUT",
        "compress IN --html OUT --emit-spec OUT",
        "decompress",
        "inspect",
        "verify IN",
        "diff IN",
    ],
)
def test_wrong_usage_exits_2(crimp, line):
    files = {"IN": crimp.file(networks.mlp((32, 16))), "OUT": crimp.path()}
    done = crimp.run(*(files.get(word, word) for word in line.split()), status=2)
    assert done.stderr
    assert not files["OUT"].exists()


def test_help_lists_the_commands_and_flags(crimp):
    overview = crimp.run("--help").stdout
    for command in ("compress", "decompress", "inspect", "diff", "verify"):
        assert command in overview
    details = crimp.run("compress", "--help").stdout
    for flag in ("target", "spec", "codecs", "strip", "max-arena", "emit-spec"):
        assert f"--{flag}" in details


def test_a_missed_budget_keeps_the_old_output(crimp):
    output = crimp.file(OLD)
    source = crimp.file(networks.mlp())
    crimp.run("compress", source, "-o", output, "--max-size=100", status=1)
    assert output.read_bytes() == OLD
    assert set(crimp.folder.iterdir()) == {source, output}


@pytest.mark.parametrize("suffix", [".pte", ".ptd", ".MLIR"])
@pytest.mark.parametrize("command", ["compress", "decompress"])
def test_an_output_is_not_named_as_another_format(crimp, command, suffix):
    output = crimp.folder / f"out{suffix}"
    done = crimp.run(command, crimp.file(networks.mlp()), "-o", output, status=1)
    assert "only be written as .tflite" in done.stderr
    assert not output.exists()


def test_the_output_may_be_the_input(crimp):
    result = crimp.compress(networks.mlp())
    restored = crimp.decompress(result.path)
    assert result.decoded
    crimp.run("compress", result.source, "-o", result.source)
    assert result.source.read_bytes() == result.data
    crimp.run("decompress", result.source, "-o", result.source)
    assert result.source.read_bytes() == restored


@pytest.mark.parametrize("name", ["mlp", "cnn", "digits"])
def test_the_same_input_gives_the_same_bytes(crimp, name):
    results = [crimp.compress(MODELS[name](), "--max-arena=30000") for _ in range(4)]
    assert results[0].decoded
    assert len({result.data for result in results}) == 1


@pytest.mark.parametrize("name", MODELS)
def test_default_flags_shrink_and_stay_exact(crimp, name):
    original = bytes(MODELS[name]())
    result = crimp.compress(original)
    assert result.report["target"] == "tflm"
    assert result.report["strip"] == "safe"
    assert len(result.data) < len(original)
    assert result.decoded or name not in ("mlp", "cnn", "cnn_float", "accumulator")
    tflm.assert_same_results(original, result.data)


@pytest.mark.parametrize("flags", [[], [UNLIMITED, "--strip=all"]], ids=str)
@pytest.mark.parametrize("name", ["mlp", "cnn", "accumulator"])
def test_compressing_twice_is_harmless(crimp, name, flags):
    original = bytes(MODELS[name]())
    once = crimp.compress(original, *flags)
    twice = crimp.compress(once.path, *flags)
    assert twice.decoded
    assert len(twice.data) <= len(once.data)
    saved = len(once.data) - len(twice.data)
    assert tflm.arena_total(twice.data) <= tflm.arena_total(once.data) + saved / 3
    tflm.assert_same_results(original, twice.data)


def test_the_input_is_copied_when_nothing_is_gained(crimp):
    noise = np.frombuffer(np.random.default_rng(0).bytes(4096), np.int8)
    lean = crimp.compress(networks.returned_constants([(noise, None)]), "--strip=all")
    result = crimp.compress(lean.path, UNLIMITED)
    assert result.report["unchanged"]
    assert result.data == lean.data
    assert not result.report["new_registrations"]


@pytest.mark.parametrize("count", range(64, 640, 48))
def test_a_decode_is_used_only_if_it_pays_for_its_records(crimp, count):
    values = np.int8(np.arange(count) % 4)
    model = networks.returned_constants([(values, None)])
    plain = crimp.compress(model, "--codecs=none")
    result = crimp.compress(model, UNLIMITED)
    assert len(result.data) <= len(plain.data) <= len(bytes(model))
    assert result.decoded or count < 400


@pytest.mark.parametrize("flags", [[], [UNLIMITED]], ids=str)
@pytest.mark.parametrize("name", MODELS)
def test_decompress_restores_every_field(crimp, name, flags):
    original = bytes(MODELS[name]())
    result = crimp.compress(original, "--strip=none", *flags)
    assert result.decoded or not flags
    assert_equal_fields(original, crimp.decompress(result.path))


@pytest.mark.parametrize("strip", ["safe", "all"])
@pytest.mark.parametrize("name", ["mlp", "cnn"])
def test_a_stripped_file_runs_once_decompressed(crimp, name, strip):
    original = bytes(MODELS[name]())
    result = crimp.compress(original, f"--strip={strip}")
    restored = crimp.decompress(result.path)
    assert result.decoded
    assert not find_decoded(restored)
    tflm.assert_same_results(original, restored)


def test_decompress_leaves_a_plain_model_as_it_is(crimp):
    original = bytes(networks.cnn())
    assert_equal_fields(original, crimp.decompress(original))


def test_no_metadata_is_added_and_the_version_is_carried(crimp):
    result = crimp.compress(networks.mlp())
    assert result.decoded
    after = fields(result.data)
    assert (after["version"], after["metadata"]) == (3, None)


@pytest.mark.parametrize(
    "flags", [[], ["--strip=all", UNLIMITED], ["--max-arena=20000"]], ids=str
)
@pytest.mark.parametrize("bytecode", [[], ["--emit-bytecode"]], ids=str)
def test_crimp_opt_replays_a_run(crimp, flags, bytecode):
    result = crimp.compress(networks.mlp(), *flags)
    assert result.decoded
    pipeline = f"--pass-pipeline={result.report['pipeline']}"
    assert crimp.through_ir(result.source, pipeline, *bytecode) == result.data


@pytest.mark.parametrize(
    "name",
    [
        "it's a",
        'a"b',
        "a}b",
        "{a",
        "{a}",
        "a (1",
        "a b,c=d",
        "a\\\tb\nc",
        " a,b=c ",
        "escaped:%41",
        "caf\udce9",
    ],
    ids=ascii,
)
def test_a_run_replays_whatever_its_spec_is_called(crimp, name):
    (crimp.folder / name).write_text("tensors: [{tensor: 1, compression: huffman}]")
    result = crimp.compress(networks.mlp((64, 64)), f"--spec={name}")
    assert result.decoded_indices == {1}
    pipeline = f"--pass-pipeline={result.report['pipeline']}"
    assert crimp.through_ir(result.source, pipeline) == result.data
