"""Files past the limits of docs/formats.md are refused under a 1 GB memory cap."""

import io
import json
import resource
import struct
import subprocess
import sys
import zipfile

import flatbuffers
import numpy as np
import pytest
from ai_edge_litert.schema_py_generated import BuiltinOperator, BuiltinOptions

from .support import networks
from .support.builder import Model, unpack
from .support.decodes import DECODE
from .support.paths import BIN, DIGITS, ROOT

GOLDEN = ROOT / "test" / "Golden" / "Inputs"
PAST_ALLOWANCE = "MiB, the limit for a file of this size"
TOO_MANY = 1_000_001
# A Huffman code of one symbol, whose four bytes of stream fill any tensor.
ONE_SYMBOL = bytes([1, 1, 0, 0, 1] + 11 * [0] + 2 * [7, 0x80])


def run_capped(crimp, *args, tool="crimp", cap=10**9):
    return subprocess.run(
        [BIN / tool, *args],
        cwd=crimp.folder,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (cap, cap)),
        capture_output=True,
        text=True,
        check=False,
    )


def assert_refused(crimp, content, suffix, *causes, output=None):
    """With `output`, only the conversion to that kind of file is past a limit."""
    source = crimp.file(content, suffix)
    target = crimp.path(output or suffix)
    commands = [["decompress", source, "-o", target]]
    if not output:
        commands += [["inspect", source], ["compress", source, "-o", target]]
    for command in commands:
        done = run_capped(crimp, *command)
        assert done.returncode == 1, done.stderr[:500]
        for text in (source.name, *causes):
            assert text in done.stderr
        assert not target.exists()


class Tables(flatbuffers.Builder):
    """Writes FlatBuffers that share more than a generated writer would."""

    def table(self, offsets=None, numbers=None):
        self.StartObject(16)
        for slot, offset in (offsets or {}).items():
            self.PrependUOffsetTRelativeSlot(slot, offset, 0)
        for slot, number in (numbers or {}).items():
            self.PrependUint64Slot(slot, number, 0)
        return self.EndObject()

    def vector(self, tables):
        # An offset counts from its own place, and the builder from the end.
        self.Prep(4, 0)
        places = self.Offset() + 4 * np.arange(len(tables), 0, -1)
        return self.CreateNumpyVector(np.uint32(places - np.array(tables)))

    def finish(self, root, identifier):
        self.Finish(root, identifier)
        return bytes(self.Output())


def decodes(shapes, readers=1):
    model = Model()
    g = model.main
    for shape in shapes:
        pair = [g.constant(np.frombuffer(b, np.uint8)) for b in (bytes(4), ONE_SYMBOL)]
        for _ in range(readers):
            weights = g.tensor(shape, "int8", name="w")
            g.op("CUSTOM", pair, weights, custom_code=DECODE)
            g.output(g.op("ARG_MAX", [weights], g.tensor([1], "int32")))
    return model


@pytest.mark.parametrize(
    "shapes", [[[1 << 20, 1 << 19]], [[1 << 30]], [[10**8 + n] for n in range(100)]]
)
def test_decoded_size(crimp, shapes):
    assert_refused(crimp, decodes(shapes), ".tflite", '"w"', PAST_ALLOWANCE)


def test_running_out_of_memory_within_the_limit(crimp):
    source = crimp.file(decodes([[250 << 20]]))
    done = run_capped(crimp, "decompress", source, "-o", "out.tflite", cap=250 << 20)
    assert (done.returncode, done.stderr) == (1, "crimp: error: out of memory\n")
    assert list(crimp.folder.iterdir()) == [source]


def test_copies_of_a_decoded_tensor_count_once(crimp):
    crimp.decompress(decodes([[1 << 20]], readers=300))


def test_the_allowance_grows_with_the_file(crimp):
    model = decodes([[300 << 20]])
    crimp.run("inspect", crimp.file(model), status=1)
    model.metadata("ballast", bytes(1 << 20))
    crimp.inspect(model)


@pytest.mark.parametrize(
    ("suffix", "identifier", "slots"),
    [(".tflite", b"TFL3", (0, 2)), (".pte", b"ET12", (2, 1))],
)
def test_shared_tables(crimp, suffix, identifier, slots):
    """Subgraphs or methods are all one table, as are their tensors or values."""
    out = Tables()
    table = out.table()
    for slot in slots:
        table = out.table({slot: out.vector([table] * 10_000)})
    data = out.finish(table, identifier)
    assert_refused(crimp, data, suffix, "tables are shared", PAST_ALLOWANCE)


def test_shared_bytes(crimp):
    out = Tables()
    data = out.CreateByteVector(bytes(1 << 20))
    buffers = [out.table()] + [out.table({0: data}) for _ in range(1000)]
    model = out.finish(out.table({4: out.vector(buffers)}), b"TFL3")
    assert_refused(crimp, model, ".tflite", "tables are shared", PAST_ALLOWANCE)


def test_one_long_string_in_many_fields(crimp):
    text = "x" * 100_000
    model = networks.mlp()
    model.signature(text, model.main)
    model.metadata(text, b"1")
    model.root.signatureDefs[0].inputs[0].name = text
    model.root.description = model.main.record.name = model.main[0].name = text
    result = crimp.compress(model, "--strip=none")
    assert result.data.count(text.encode()) == 1
    root = unpack(result.data)
    graph, signature = root.subgraphs[0], root.signatureDefs[0]
    assert {text.encode()} == {
        *(root.description, root.metadata[0].name, graph.name, graph.tensors[0].name),
        *(signature.signatureKey, signature.inputs[0].name),
    }


def test_overlapping_bytes_after_a_model(crimp):
    out = Tables()
    outside = [out.table(numbers={1: 2 + n, 2: 1 << 20}) for n in range(1000)]
    model = out.finish(out.table({4: out.vector([out.table(), *outside])}), b"TFL3")
    assert_refused(crimp, model + bytes(1 << 20), ".tflite", "overlaps", PAST_ALLOWANCE)


def test_overlapping_constants_of_a_program(crimp):
    out = Tables()
    constants = out.table({1: out.CreateNumpyVector(np.zeros(1000, np.uint64))})
    segments = out.vector([out.table(numbers={1: 1 << 20})])
    root = out.table({4: segments, 5: constants})
    header = struct.pack("<4sIQQ", b"eh00", 24, 1 << 14, 1 << 14)
    out.CreateByteVector(bytes(len(header)))
    program = bytearray(out.finish(root, b"ET12").ljust(1 << 14, b"\0"))
    program[8 : 8 + len(header)] = header
    assert_refused(crimp, program + bytes(1 << 20), ".pte", "overlap", PAST_ALLOWANCE)


def program_ir(crimp):
    flags = ("--import-pte", GOLDEN / "compressed.pte")
    return crimp.run(*flags, tool="crimp-translate").stdout


def export_program(crimp, text):
    path = crimp.path(".pte")
    flags = ("--export-pte", crimp.file(text, ".mlir"), "-o", path)
    crimp.run(*flags, tool="crimp-translate")
    return path


def test_look_ups(crimp):
    """Each of 1,024 indices stands for a row of a mebibyte."""
    row = 1 << 18
    text = program_ir(crimp)
    for old, new in {
        "dense_resource<constant1> : tensor<4xi8>": f"dense<1> : tensor<{4 * row}xi8>",
        "tensor<1x1xf32>": f"tensor<1x{row}xf32>",
        "array<i32: 1, 1>": f"array<i32: 1, {row}>",
        "array<i32: 1024, 1>": f"array<i32: 1024, {row}>",
        "8192 : i64}, dim_order = array<i8: 0>, scalar_type = 6 : i64, sizes = "
        "array<i32: 1024>": "8192 : i64}, dim_order = array<i8: 0>, scalar_type = 6, "
        f"sizes = array<i32: {1024 * row}>",
        "12288": str(1 << 31),
        "array<i64: 0, 16384>": f"array<i64: 0, {1 << 32}>",
    }.items():
        assert old in text
        text = text.replace(old, new)
    program = export_program(crimp, text)
    assert_refused(crimp, program, ".pte", '"forward"', PAST_ALLOWANCE)


def test_encoded_weights(crimp):
    path = ROOT / "test" / "Fuzz" / "Inputs" / "ptd" / "gigabyte.ptd"
    assert_refused(crimp, path, ".ptd", '"w"', PAST_ALLOWANCE, output=".ptd")


def safetensors(header, data=b""):
    text = header.encode()
    return struct.pack("<Q", len(text)) + text + data


def keys(count, shape, size):
    entry = {"dtype": "U8", "shape": shape, "data_offsets": [0, size]}
    header = json.dumps({f"k{n}": entry for n in range(count)})
    return safetensors(header, bytes(size))


@pytest.mark.parametrize("output", [".safetensors", ".params"])
def test_keys_that_share_bytes(crimp, output):
    source = crimp.file(keys(2000, [1 << 20], 1 << 20), ".safetensors")
    assert_refused(crimp, source, "", "copies of", PAST_ALLOWANCE, output=output)
    assert run_capped(crimp, "pack", source, "-o", "shared.ptd").returncode == 0


def test_an_archive_of_zeros(crimp):
    array = io.BytesIO()
    np.save(array, np.zeros(1 << 20, np.int8))
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("x.npy", array.getvalue())
        archive.filelist *= 2000
    inputs = crimp.file(file.getvalue(), ".npz")
    done = run_capped(crimp, "verify", DIGITS, DIGITS, f"--inputs={inputs}")
    assert done.returncode == 1
    assert f'{inputs.name}: with "x"' in done.stderr
    assert PAST_ALLOWANCE in done.stderr


def function(body="", before=""):
    return f"{before}\nfunc.func @main() {{\n{body}\nreturn\n}}"


def splat(size):
    t = f"tensor<{size}xf32>"
    return f'"tosa.const"() <{{values = dense<1.0> : {t}}}> : () -> {t}\n'


def aliases(count, copies):
    lines = ["#a0 = 1"]
    lines += [f"#a{n + 1} = [{', '.join([f'#a{n}'] * copies)}]" for n in range(count)]
    return function(f'"a.b"() {{c = #a{count}}} : () -> ()', "\n".join(lines))


def regions(depth):
    return function('"a.b"() ({' * depth + "}) : () -> ()" * depth)


def attribute(text):
    return function(f'"a.b"() {{c = {text}}} : () -> ()')


DEEP = "nests deeper than 1000 levels"
IR = {
    "splat": (function(splat(10**12)), PAST_ALLOWANCE),
    "splats": (function(splat(16_000) * 10_000), PAST_ALLOWANCE),
    "buffer": (
        function(before=f"crimp.buffer @b align 1 = dense<0> : tensor<{10**11}xi8>"),
        PAST_ALLOWANCE,
    ),
    "decode": (
        (GOLDEN / "tosa-compressed.mlir")
        .read_text()
        .replace("32x1x1x64xi8", "32x1x1x1000000000xi8")
        .replace("?x1x1x64xi8", "?x1x1x1000000000xi8"),
        PAST_ALLOWANCE,
    ),
    "rank": (function(splat("x".join(["1"] * 128))), "rank of 128"),
    "wide aliases": (aliases(60, copies=2), PAST_ALLOWANCE),
    "deep aliases": (aliases(100_000, copies=1), DEEP),
    "arrays": (function(before="#a = " + "[" * 10**5), DEEP),
    "types": (function(before="!a = " + "tuple<() -> " * 10**5), DEEP),
    "signs": (function(before="#a = affine_map<(i) -> (" + "-" * 10**5), DEEP),
    "terms": (function(before="#a = affine_map<(i) -> (" + "i mod " * 10**5), DEEP),
    "regions": (regions(10**5), DEEP),
    "digits": (attribute("9" * 200_000), "line 3: a number has 200000 digits"),
    "hex": (attribute("0x" + "f" * 200_000), "a number has 200000 digits"),
    "fraction": (attribute("0." + "3" * 200_000), "the limit is 1000"),
    "element": (attribute(f"dense<[{'9' * 200_000}]> : tensor<1xi8>"), "200000 digits"),
    "width": (attribute("1 : ui16777215"), "an integer type has 16777215 bits"),
    "elements' width": (attribute("tensor<1xi2049>"), "the limit is 2048"),
    "dimensions": (attribute(f"tensor<?x{'1x' * 200_000}f32>"), "rank of 200001"),
}


@pytest.mark.parametrize("name", IR)
def test_ir(crimp, name):
    text, cause = IR[name]
    assert_refused(crimp, text, ".mlir", cause)


@pytest.mark.parametrize("name", ["digits", "width", "dimensions", "regions"])
@pytest.mark.parametrize(
    "command",
    [
        "crimp-opt",
        "crimp-translate --import-tosa",
        "crimp-translate --export-tflite",
        "crimp-compile -o out.o",
    ],
)
def test_every_tool_checks_the_text(crimp, command, name):
    text, cause = IR[name]
    tool, *flags = command.split()
    assert (
        cause
        in crimp.run(crimp.file(text, ".mlir"), *flags, tool=tool, status=1).stderr
    )


def test_a_wide_integer_in_bytecode(crimp):
    source, bytecode = (
        crimp.file(attribute("1 : i4096"), ".mlir"),
        crimp.path(".mlirbc"),
    )
    flags = ["--allow-unregistered-dialect", "--emit-bytecode"]
    subprocess.run(["mlir-opt-22", source, *flags, "-o", bytecode], check=True)
    assert_refused(crimp, bytecode, ".mlir", "an integer type has 4096 bits")


def test_ir_just_within_the_limits_on_numbers(crimp):
    digits = "9" * 2000
    text = attribute(
        f'[{2**2048 - 1} : ui2048, 0.{digits[:998]}, "{digits}", @x{digits}]'
    )
    crimp.run("compress", crimp.file(f"// {digits}{text}", ".mlir"), "-o", "out.mlir")
    assert str(2**2048 - 1) in (crimp.folder / "out.mlir").read_text()


def test_ir_that_is_exported(crimp):
    source = crimp.file(IR["buffer"][0], ".mlir")
    done = run_capped(crimp, "--export-ptd", source, tool="crimp-translate")
    assert done.returncode == 1
    assert PAST_ALLOWANCE in done.stderr


def test_ir_just_within_the_nesting_limit(crimp):
    quoted = f'// {"(" * 2000}\n#s = "\\"{"[" * 2000}"\n'
    constraints = ", ".join(["i - 1 <= 2", "i + 1 >= 0"] * 1000)
    flat = f"#c = affine_set<(i) : ({constraints})>\n"
    source = crimp.file(quoted + flat + regions(495), ".mlir")
    assert run_capped(crimp, "compress", source, "-o", "out.mlir").returncode == 0


def test_a_long_chain_of_calls(crimp):
    out = Tables()
    subgraphs = []
    for callee in range(1, 50_000):
        options = out.table(numbers={0: callee})
        call = out.table({4: options}, numbers={3: BuiltinOptions.CallOnceOptions})
        subgraphs.append(out.table({3: out.vector([call])}))
    codes = out.vector([out.table(numbers={3: BuiltinOperator.CALL_ONCE})])
    model = out.finish(out.table({1: codes, 2: out.vector(subgraphs)}), b"TFL3")
    assert crimp.inspect(model)["arena"]


def test_much_metadata(crimp):
    header = {"__metadata__": {f"note {n}": str(n) for n in range(20_000)}}
    source = crimp.file(safetensors(json.dumps(header)), ".safetensors")
    crimp.run("pack", source, "-o", "out.safetensors")
    assert json.loads((crimp.folder / "out.safetensors").read_bytes()[8:]) == header


def test_json_nesting(crimp):
    data = safetensors('{"a":' + "[" * 10**5)
    assert_refused(crimp, data, ".safetensors", "nested too deeply")


def test_rank(crimp):
    def model(rank):
        result = Model()
        result.main.output(result.main.input([1] * rank, name="x"))
        return result

    crimp.inspect(model(127))
    assert_refused(crimp, model(128), ".tflite", '"x" has a rank of 128')
    crimp.inspect(crimp.file(keys(1, [1] * 127, 1), ".safetensors"))
    assert_refused(crimp, keys(1, [1] * 128, 1), ".safetensors", "rank of 128")
    sizes = "array<i32: 1024" + ", 1" * 127 + ">"
    text = program_ir(crimp).replace("array<i32: 1024, 1>", sizes)
    assert_refused(crimp, export_program(crimp, text), ".pte", "rank of 128")


def test_tensor_count(crimp):
    cause = "the limit is 1000000"
    for subgraphs, tensors in ((1, TOO_MANY), (2, TOO_MANY // 2 + 1)):
        out = Tables()
        out.CreateByteVector(bytes(4 << 20))  # Pays for the sharing.
        subgraph = out.table({0: out.vector([out.table()] * tensors)})
        model = out.finish(out.table({2: out.vector([subgraph] * subgraphs)}), b"TFL3")
        assert_refused(crimp, model, ".tflite", cause)
    header = "{" + '"k":{},' * TOO_MANY
    assert_refused(crimp, safetensors(header), ".safetensors", cause)
    names = struct.pack("<Q", TOO_MANY) + bytes(8 * TOO_MANY)
    assert_refused(crimp, names, ".const_loader", cause)


def test_randomly_damaged_files():
    script = ROOT / "utils" / "damage_models.py"
    flags = ["--count=30", f"--crimp={BIN / 'crimp'}"]
    subprocess.run([sys.executable, script, GOLDEN, *flags], check=True)
