"""TVM loads the files that crimp writes, and crimp reads TVM's."""

import re
import struct
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
import tvm
from tool_runner import ROOT, ToolRunner

GOLDEN = ROOT / "test" / "Golden" / "Inputs"

INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
FLOATS = ["float16", "bfloat16", "float32", "float64", "float8_e4m3fn", "float8_e5m2"]
NOT_IN_SAFETENSORS = ["float8_e4m3fnuz", "float8_e5m2fnuz"]
TYPES = ["bool", *INTEGERS, *FLOATS, *NOT_IN_SAFETENSORS]
SHAPES = [(), (1,), (7,), (2, 3, 5), (1, 2, 1, 2, 1, 2), (0,), (0, 3)]


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def crimp(*args, tool="crimp", status=0):
    return ToolRunner(Path.cwd()).run(*args, tool=tool, status=status)


def make_arrays(types=TYPES, shapes=SHAPES):
    """Random bit patterns, so NaNs of every kind are among them."""
    rng = np.random.default_rng(0)
    arrays = {}
    for name in types:
        dtype = np.dtype(getattr(ml_dtypes, name, name))
        for shape in shapes:
            size = int(np.prod(shape)) * dtype.itemsize
            raw = rng.integers(2 if name == "bool" else 256, size=size, dtype=np.uint8)
            arrays[f"{name}/{shape}é"] = np.frombuffer(raw.data, dtype).reshape(shape)
    return arrays


def make_lists(arrays):
    names = list(arrays)
    return {"all": names[::-1], "again": [names[3], names[1], names[3]], "none": []}


def contents(arrays):
    return {str(k): (a.dtype, a.shape, a.tobytes()) for k, a in arrays.items()}


def to_tvm(arrays):
    return {name: tvm.runtime.tensor(array) for name, array in arrays.items()}


def to_numpy(tensors):
    return {str(name): tensor.numpy() for name, tensor in tensors.items()}


def serialize(module):
    """The blob, without the wrapper of a module that has no imports."""
    pack = tvm.get_global_func("runtime.ModulePackImportsToTensor")
    return pack(module).numpy().tobytes()[68:]


def save_blob(path, arrays, lists):
    create = tvm.get_global_func("ffi.Module.create.const_loader")
    Path(path).write_bytes(serialize(create(to_tvm(arrays), lists)))


def parse_lists(blob):
    place = 0

    def take(size):
        nonlocal place
        place += size
        return blob[place - size : place]

    def number():
        return struct.unpack("<Q", take(8))[0]

    def strings():
        return [take(number()).decode() for _ in range(number())]

    strings()
    for _ in range(number()):
        (rank,) = struct.unpack("<24xi4x", take(32))
        take(8 * rank)
        take(number())
    symbols = strings()
    assert number() == len(symbols)
    return {symbol: strings() for symbol in symbols}


def load_blob(path):
    """TVM has no accessor for the lists, so they come from what it saves again."""
    load = tvm.get_global_func("ffi.Module.load_from_bytes.const_loader")
    module = load(Path(path).read_bytes())
    return to_numpy(module["get_const_var_tensor"]()), parse_lists(serialize(module))


def load_params(path):
    return to_numpy(tvm.runtime.load_param_dict_from_file(str(path)))


@pytest.mark.parametrize("middle", ["b.const_loader", "b.ptd", "b.mlir", "b.mlirbc"])
def test_a_blob_comes_back_equal(middle):
    arrays = make_arrays(shapes=[s for s in SHAPES if "mlir" not in middle or all(s)])
    lists = make_lists(arrays)
    save_blob("a.const_loader", arrays, lists)
    for step in [("a.const_loader", "-o", middle), (middle, "-o", "c.const_loader")]:
        assert not crimp("pack", *step, "--keep-names").stderr
    loaded, loaded_lists = load_blob("c.const_loader")
    assert contents(loaded) == contents(arrays)
    assert loaded_lists == lists


@pytest.mark.parametrize("suffix", ["params", "const_loader", "ptd", "safetensors"])
def test_params_come_back_equal(suffix):
    lacking = NOT_IN_SAFETENSORS if suffix == "safetensors" else []
    arrays = make_arrays([name for name in TYPES if name not in lacking])
    tvm.runtime.save_param_dict_to_file(to_tvm(arrays), "a.params")
    crimp("pack", "a.params", "-o", f"b.{suffix}")
    crimp("pack", f"b.{suffix}", "-o", "c.params")
    assert contents(load_params("c.params")) == contents(arrays)


def test_crimp_sees_the_types_that_tvm_means():
    """A round trip alone would hide two types that were swapped."""
    tvm.runtime.save_param_dict_to_file(to_tvm(make_arrays(shapes=[(7,)])), "a.params")
    crimp("pack", "a.params", "-o", "a.mlir")
    text = Path("a.mlir").read_text()
    results = re.search(r"@constants\(\) -> \((.*)\)", text)[1]
    crimp("pack", "a.mlir", "-o", "a.const_loader")
    arrays, lists = load_blob("a.const_loader")
    spelled = [
        arrays[name]
        .dtype.name.replace("bool", "i1")
        .replace("float", "f")
        .replace("int", "i")
        .replace("_", "")
        for name in lists["constants"]
    ]
    assert re.findall(r"<7x(\w+)>", results.lower()) == spelled


def test_through_ir():
    arrays = make_arrays()
    lists = make_lists(arrays)
    save_blob("a", arrays, lists)
    crimp("--import-const-loader", "a", "-o", "ir", tool="crimp-translate")
    crimp("--export-const-loader", "ir", "-o", "b", tool="crimp-translate")
    crimp("--export-params", "ir", "-o", "c", tool="crimp-translate")
    loaded, loaded_lists = load_blob("b")
    assert (contents(loaded), loaded_lists) == (contents(arrays), lists)
    assert contents(load_params("c")) == contents(arrays)


def test_initializers_get_the_same_values_after_deduplication():
    ones = np.ones(4, np.float32)
    arrays = {"a": ones, "b": ones, "square": ones.reshape(2, 2), "x": ones, "y": ones}
    save_blob("a.const_loader", arrays, {"f": ["b", "square"], "g": ["a", "b"]})
    warning = crimp("pack", "a.const_loader", "-o", "b.const_loader").stderr
    assert '"a" for "x", "b" for "x"' in warning
    loaded, lists = load_blob("b.const_loader")
    assert contents(loaded) == contents({k: arrays[k] for k in ("square", "x", "y")})
    assert lists == {"f": ["x", "square"], "g": ["x", "x"]}


def test_an_empty_tensor_that_tvm_saves_but_cannot_load():
    tvm.runtime.save_param_dict_to_file({"w": np.zeros((3, 0), np.int8)}, "a.params")
    with pytest.raises(tvm.error.InternalError):
        load_params("a.params")
    assert "will not load" in crimp("pack", "a.params", "-o", "b.params").stderr
    assert Path("a.params").read_bytes() == Path("b.params").read_bytes()


def test_files_with_nothing_in_them():
    save_blob("a", {}, {"f": []})
    crimp("pack", "a", "-o", "b.const_loader")
    crimp("pack", "a", "-o", "b.params")
    assert load_blob("b.const_loader") == ({}, {"f": []})
    assert load_params("b.params") == {}


@pytest.mark.parametrize("source", ["tosa-plain.mlir", "tosa-compressed.mlirbc"])
def test_the_weights_of_tosa(source):
    crimp("pack", GOLDEN / source, "-o", "a.const_loader")
    arrays, lists = load_blob("a.const_loader")
    assert lists == {"main": ["conv/kernel", "main.1", "projection"]}
    assert arrays["main.1"][:3].tolist() == [-334, -794, 106]
    assert arrays["conv/kernel"].ravel()[:5].tolist() == [3, 3, 0, -2, -2]


def test_a_weights_file_is_decoded():
    crimp("pack", GOLDEN / "weights.ptd", "-o", "a.params")
    assert load_params("a.params")["sparse"].sum() == 67.5


def test_the_golden_files():
    arrays, lists = load_blob(GOLDEN / "constants.const_loader")
    assert lists == {"f": ["w", "flag", "w"], "g": []}
    assert arrays["w"].tolist() == [1, 2]
    assert contents(load_params(GOLDEN / "constants.params")) == contents(arrays)


@pytest.mark.parametrize(
    ("dtype", "cause"),
    [
        ("float4_e2m1fn", "4-bit elements"),
        ("float8_e8m0fnu", "DLPack type 14"),
        ("float32x4", "4 lanes"),
    ],
)
def test_other_types_are_refused(dtype, cause):
    tvm.runtime.save_param_dict_to_file({"w": tvm.runtime.empty((0,), dtype)}, "a")
    assert f'"w" has {cause}' in crimp("inspect", "a", status=1).stderr
