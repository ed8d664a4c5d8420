"""Holds crimp-compile's arena against TFLM, and its speed against IREE and LiteRT."""

import argparse
import ctypes
import hashlib
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from bench_common import print_header, print_row, run
from host_speed import Runner, open_litert, time_once
from numpy.typing import NDArray
from tflite_micro import runtime as tflm

sys.path.append(str(Path(__file__).resolve().parents[1] / "test" / "oracle"))

from support.inputs import random_input
from support.isolation import OracleError, isolated

Arrays = list[NDArray[Any]]

SCRIPTS = Path(sys.executable).parent
BLOCK = Path("block")
SPEED_MODELS = ["kws", "resnet", "vww"]
ARENA_MODELS = [*SPEED_MODELS, "ad01"]
SAMPLES = 4
AMPLE_ARENA = 64 << 20
# Enough for CRIMP_ALIGNMENT. With less, times would vary with the allocator's luck.
CACHE_LINE = 64

# How far a peer's floats may be from crimp's, as a share of the largest.
FLOAT_SHARE = 1e-4

IREE_FLAGS = [
    "--iree-input-type=tosa",
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=host",
    "--iree-opt-level=O3",
    # The default is for worker threads, and too little for the transformer.
    "--iree-llvmcpu-stack-allocation-limit=1048576",
]
IREE_TILING = "--iree-opt-data-tiling"
IREE_EARLY = "--iree-opt-experimental-early-data-tiling"
IREE_IM2COL = "--iree-global-opt-use-im2col-for-convs"
IREE_SERIAL = "--iree-llvmcpu-disable-distribution"
# All are timed, and the fastest stands for IREE.
IREE_VARIANTS = {
    "plain": [],
    "data tiling": [IREE_TILING],
    "data tiling, im2col": [IREE_TILING, IREE_IM2COL],
    "early data tiling, im2col": [IREE_EARLY, IREE_IM2COL],
    "early data tiling, im2col, undistributed": [IREE_EARLY, IREE_IM2COL, IREE_SERIAL],
}


class RefusedError(Exception):
    """A tool does not take a model. The text is for the model's row."""


def attempt(tool: Path, *arguments: str | Path) -> bytes:
    done = subprocess.run([tool, *arguments], capture_output=True)
    if done.returncode:
        lines = done.stderr.decode(errors="replace").splitlines() or [""]
        reason = next((line for line in lines if "error" in line.lower()), lines[-1])
        note(f"{tool.name}: {reason[:300]}")
        verb = "crashed" if done.returncode < 0 else "refused it"
        raise RefusedError(f"{tool.name} {verb}")
    return done.stdout


def note(text: str) -> None:
    print(text, file=sys.stderr)


def aligned(size: int) -> NDArray[np.uint8]:
    block = np.zeros(size + CACHE_LINE, np.uint8)
    return block[-block.ctypes.data % CACHE_LINE :][:size]


def allocate_port(port: dict[str, str]) -> NDArray[Any]:
    """For a type such as 1x12xi8."""
    *sizes, element = port["type"].split("x")
    kind, bits = element.rstrip("0123456789"), element.lstrip("bfiu")
    code = {"i": "i", "ui": "u", "f": "f", "bf": "u"}[kind]
    dtype = np.dtype(f"{code}{max(int(bits) // 8, 1)}")
    shape = list(map(int, sizes))
    return aligned(int(np.prod(shape)) * dtype.itemsize).view(dtype).reshape(shape)


def address(array: NDArray[Any]) -> ctypes.c_void_p:
    return ctypes.c_void_p(array.ctypes.data)


def addresses(arrays: Arrays) -> Any:
    return (ctypes.c_void_p * len(arrays))(*map(address, arrays))


class Compiled:
    """A model's function, called through the runtime as an app would call it."""

    def __init__(
        self, runtime: ctypes.CDLL, library: Path, weights: Path, report: Any
    ) -> None:
        self.runtime = runtime
        info = report["functions"][0]
        self.inputs = list(map(allocate_port, info["inputs"]))
        self.outputs = list(map(allocate_port, info["outputs"]))
        self.arena_bytes: int = info["arena_bytes"]
        self.arena = aligned(self.arena_bytes)
        self.weights = aligned(weights.stat().st_size)
        self.weights[:] = np.fromfile(weights, np.uint8)

        def block(array: NDArray[np.uint8]) -> tuple[ctypes.c_void_p, ctypes.c_size_t]:
            return address(array), ctypes.c_size_t(array.size)

        self.state = aligned(runtime.crimpLoaderStateBytes(*block(self.weights)))
        loader, function = ctypes.c_void_p(), ctypes.c_void_p()
        blocks = *block(self.state), *block(self.weights)
        self.check(runtime.crimpLoaderOpen(*blocks, ctypes.byref(loader), None))
        table = ctypes.c_char.in_dll(ctypes.CDLL(str(library)), "crimp_library")
        self.check(runtime.crimpLoaderAddLibrary(loader, ctypes.byref(table), None))
        name = info["name"].encode()
        self.check(
            runtime.crimpLoaderLookUp(loader, name, ctypes.byref(function), None)
        )
        self.invoke = partial(
            runtime.crimpInvoke,
            function,
            *block(self.arena),
            addresses(self.inputs),
            addresses(self.outputs),
        )

    def check(self, status: int) -> None:
        if status:
            message = self.runtime.crimpStatusMessage(status).decode()
            raise RefusedError(f"crimp's runtime says: {message}")

    def compute(self, inputs: Arrays) -> Arrays:
        for port, values in zip(self.inputs, inputs, strict=True):
            port[...] = values.view(port.dtype).reshape(port.shape)
        self.check(self.invoke())
        return [port.copy() for port in self.outputs]


class Iree:
    def __init__(self, module: Path) -> None:
        # The table of arenas needs no IREE.
        from iree import runtime

        self.api: Any = runtime
        # local-sync works on the calling thread. Without the cache, each call
        # would allocate its temporaries anew.
        driver = self.api.get_driver("local-sync")
        self.device = driver.create_default_device(allocators=["caching"])
        self.instance = self.api.VmInstance()
        hal = self.api.create_hal_module(self.instance, self.device)
        code = self.api.VmModule.mmap(self.instance, str(module))
        self.context = self.api.VmContext(self.instance, [hal, code])
        self.function = code.lookup_function("main")

    def __del__(self) -> None:
        # Buffers go back to the device's allocator, so it must be the last to go.
        for name in reversed(list(vars(self))):
            delattr(self, name)

    def compute(self, inputs: Arrays) -> Arrays:
        arrays = [self.api.asdevicearray(self.device, values) for values in inputs]
        self.arguments = self.api.VmVariantList(len(arrays))
        for array in arrays:
            self.arguments.push_ref(array._buffer_view)
        invoker = self.api.FunctionInvoker(self.context, self.device, self.function)
        results = invoker(*arrays)
        results = results if isinstance(results, tuple) else [results]
        return [result.to_host().copy() for result in results]

    def invoke(self) -> None:
        """Skips FunctionInvoker, which converts arguments and results in Python."""
        self.context.invoke(self.function, self.arguments, self.api.VmVariantList(1))


class LiteRt:
    def __init__(self, model: Path) -> None:
        try:
            self.litert = open_litert(model)
        except (RuntimeError, ValueError) as error:
            raise RefusedError("LiteRT refused it") from error
        self.invoke: Runner = self.litert.invoke

    def compute(self, inputs: Arrays) -> Arrays:
        litert = self.litert
        for port, values in zip(litert.get_input_details(), inputs, strict=True):
            litert.set_tensor(port["index"], values)
        litert.invoke()
        return [litert.get_tensor(p["index"]) for p in litert.get_output_details()]


@dataclass
class Tools:
    build: Path
    torch_python: Path
    scratch: Path
    cache: Path

    def __post_init__(self) -> None:
        archive = self.build / "lib" / "libCrimpRuntime.a"
        shared = self.scratch / "runtime.so"
        whole = "-Wl,--whole-archive", archive, "-Wl,--no-whole-archive"
        run(
            "clang-22",
            "-shared",
            "-fuse-ld=lld",
            "-Wl,-Bsymbolic",
            *whole,
            "-o",
            shared,
        )
        self.runtime = ctypes.CDLL(str(shared))
        self.runtime.crimpLoaderStateBytes.restype = ctypes.c_size_t
        self.runtime.crimpStatusMessage.restype = ctypes.c_char_p

    def cached(self, source: Path, recipe: str, make: Callable[[Path], object]) -> Path:
        """Only for the work of other projects' tools, and never for crimp's."""
        key = hashlib.sha256(source.read_bytes() + recipe.encode()).hexdigest()
        path = self.cache / key
        if not path.exists():
            make(unfinished := path.with_suffix(".part"))
            unfinished.rename(path)
        return path

    def tosa(self, model: Path) -> Path:
        if model == BLOCK:
            script = Path(__file__).with_name("transformer_block.py")
            return self.cached(script, "", partial(run, self.torch_python, script))
        tool = SCRIPTS / "tosa-converter-for-tflite"
        make = partial(attempt, tool, model, "--text", "-o")
        return self.cached(model, version(tool.name), make)

    def crimp(self, source: Path, *flags: str) -> Compiled:
        # The dynamic loader would answer a path that it knows with the old code.
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        library, weights = folder / "model.so", folder / "model.ptd"
        tool = self.build / "bin" / "crimp-compile"
        flags += ("--mcpu=native", "--json", f"--weights={weights}")
        report = attempt(tool, source, *flags, "-o", library)
        return Compiled(self.runtime, library, weights, json.loads(report))

    def generic_form(self, source: Path) -> Path:
        """IREE's newer MLIR spells TOSA differently. The batch is 1, as in crimp."""
        fixed, generic = self.scratch / "fixed.mlir", self.scratch / "generic.mlir"
        fixed.write_text(re.sub(r"tensor<\?x", "tensor<1x", source.read_text()))
        tool = self.build / "bin" / "crimp-opt"
        attempt(tool, fixed, "--mlir-print-op-generic", "-o", generic)
        return generic

    def iree(self, source: Path, flags: Sequence[str]) -> Iree:
        flags = [*IREE_FLAGS, *flags]
        make = partial(attempt, SCRIPTS / "iree-compile", source, *flags, "-o")
        recipe = " ".join([version("iree-base-compiler"), *flags])
        return Iree(self.cached(source, recipe, make))


def main_graph(model: Path) -> Any:
    return schema.ModelT.InitFromPackedBuf(model.read_bytes()).subgraphs[0]


def is_int8(model: Path) -> bool:
    """By what most operators compute, since many int8 models have float ports."""
    graph = main_graph(model)
    types = Counter(graph.tensors[i].type for op in graph.operators for i in op.outputs)
    return bool(types.most_common(1)[0][0] == schema.TensorType.INT8)


def make_input(graph: Any, sample: int, position: int) -> NDArray[Any]:
    index = graph.inputs[position]
    tensor = graph.tensors[index]
    names = {code: name for name, code in vars(schema.TensorType).items()}
    dtype = np.dtype(names[tensor.type].lower())
    readers = [op for op in graph.operators if index in op.inputs]
    for result in (graph.tensors[op.outputs[0]] for op in readers):
        if dtype.kind == "f" and result.type == schema.TensorType.INT8:
            # Outside this range TFLM clamps, and the converter's TOSA does not.
            scale, zero = result.quantization.scale[0], result.quantization.zeroPoint[0]
            rng = np.random.default_rng([sample, position])
            steps = rng.uniform(-128, 127, tensor.shape)
            return np.asarray((steps - zero) * scale, dtype)
    return np.asarray(random_input(tensor.shape, dtype, sample, position))


def make_samples(model: Path) -> list[Arrays]:
    graph = main_graph(model)
    return [
        [make_input(graph, sample, n) for n in range(len(graph.inputs))]
        for sample in range(SAMPLES)
    ]


def compute_all(side: Compiled | Iree | LiteRt, samples: list[Arrays]) -> Arrays:
    return [output for inputs in samples for output in side.compute(inputs)]


def run_tflm(data: bytes, arena: int, samples: list[Arrays]) -> Arrays:
    interpreter = tflm.Interpreter.from_bytes(data, None, arena)
    count = schema.Model.GetRootAs(data).Subgraphs(0).OutputsLength()
    results: Arrays = []
    for inputs in samples:
        for position, values in enumerate(inputs):
            interpreter.set_input(values, position)
        interpreter.invoke()
        results += [interpreter.get_output(n).copy() for n in range(count)]
    return results


def least_arena(data: bytes) -> int:
    """Each try is a process of its own, since TFLM may abort in too little."""
    fails, loads = 0, AMPLE_ARENA
    while loads - fails > 1:
        middle = (fails + loads) // 2
        try:
            isolated(run_tflm, data, middle, [])
            loads = middle
        except OracleError:
            fails = middle
    return loads


def compare_bits(actual: Arrays, expected: Arrays) -> str:
    errors = [
        np.abs(ours.view(theirs.dtype).ravel().astype(float) - theirs.ravel()).max()
        for ours, theirs in zip(actual, expected, strict=True)
        if ours.tobytes() != theirs.tobytes()
    ]
    return f"NO, by up to {np.max(errors):.2g}" if errors else "yes"


def mean_cells(ratios: Sequence[Sequence[float]]) -> list[str]:
    return [f"{geometric_mean(column):.2f}" for column in zip(*ratios, strict=True)]


def print_arenas(tools: Tools, models: Sequence[Path]) -> None:
    titles = "crimp", "TFLM", "Ratio", "crimp with ports", "Ratio", "Bit-equal"
    print_header("Arena, bytes", *titles)
    ratios = []
    for model in models:
        data = model.read_bytes()
        try:
            ours = tools.crimp(tools.tosa(model))
            samples = make_samples(model)
            expected = isolated(run_tflm, data, AMPLE_ARENA, samples)[0]
            actual = compute_all(ours, samples)
        except (RefusedError, OracleError) as error:
            reason = "TFLM refused it" if isinstance(error, OracleError) else error
            print_row(model.stem, reason, *[""] * (len(titles) - 1))
            continue
        arena, theirs = ours.arena_bytes, least_arena(data)
        whole = arena + sum(port.nbytes for port in ours.inputs + ours.outputs)
        # An arena of no bytes would leave no geometric mean.
        ratios.append((max(arena, 1) / theirs, whole / theirs))
        print_row(
            model.stem,
            *(f"{arena:,}", f"{theirs:,}", f"{arena / theirs:.2f}"),
            *(f"{whole:,}", f"{whole / theirs:.2f}"),
            compare_bits(actual, expected),
        )
    if ratios:
        bare, with_ports = mean_cells(ratios)
        print_row(f"Geometric mean of {len(ratios)}", "", "", bare, "", with_ports, "")


def agrees(label: str, actual: Arrays, expected: Arrays, own_rounding: bool) -> bool:
    """Integers must be equal, or with `own_rounding` name the same class.

    XNNPACK does not round as the reference kernels do, and a softmax turns a few
    steps of a logit into dozens.
    """
    worst, good = 0.0, True
    for theirs, ours in zip(actual, expected, strict=True):
        error = np.abs(theirs.ravel().astype(float) - ours.ravel()).max()
        worst = max(worst, error)
        if ours.dtype.kind == "f":
            good &= error <= FLOAT_SHARE * np.abs(ours).max()
        else:
            good &= theirs.argmax() == ours.argmax() if own_rounding else error == 0
    if worst or not good:
        verdict = "" if good else ", and is left out"
        note(f"{label} differs from crimp by up to {worst:.2g}{verdict}")
    return bool(good)


def time_model(tools: Tools, model: Path, rounds: int) -> dict[str, float]:
    """The seconds of each side that takes the model and agrees with crimp."""
    source = tools.tosa(model)
    ours, plain = tools.crimp(source), tools.crimp(source, "--codecs=none")
    if model == BLOCK:
        port = ours.inputs[0]
        samples = [[random_input(port.shape, port.dtype, n, 0)] for n in range(SAMPLES)]
    else:
        samples = make_samples(model)
    expected = compute_all(ours, samples)
    if compare_bits(compute_all(plain, samples), expected) != "yes":
        raise RefusedError("compression changes crimp's results")

    generic = tools.generic_form(source)
    peers: dict[str, Callable[[], Iree | LiteRt]] = {
        name: partial(tools.iree, generic, flags)
        for name, flags in IREE_VARIANTS.items()
    }
    if model != BLOCK:
        peers["XNNPACK"] = partial(LiteRt, model)
    runners: dict[str, Runner] = {"crimp": ours.invoke, "none": plain.invoke}
    for name, load in peers.items():
        label = f"{model.stem}: {name if name == 'XNNPACK' else f'IREE, {name},'}"
        try:
            peer = load()
        except RefusedError as error:
            note(f"{label} is left out: {error}")
            continue
        actual = compute_all(peer, samples)
        if agrees(label, actual, expected, own_rounding=name == "XNNPACK"):
            runners[name] = peer.invoke

    times = [list(map(time_once, runners.values())) for _ in range(rounds)]
    seconds = dict(zip(runners, map(min, zip(*times, strict=True)), strict=True))
    note(
        f"{model.stem}: " + "; ".join(f"{n} {1e3 * t:.3f}" for n, t in seconds.items())
    )
    return seconds


def print_speeds(tools: Tools, models: Sequence[Path], rounds: int) -> None:
    titles = (
        *("crimp", "`--codecs=none`", "IREE", "XNNPACK"),
        *("IREE / crimp", "IREE / none", "crimp / XNNPACK", "none / XNNPACK"),
        "IREE's fastest",
    )
    # Keyed by whether it is the transformer, which comes after the mean. Rows wait
    # until the end, since the peers print while they load.
    rows: dict[bool, list[list[str]]] = {False: [], True: []}
    complete = []
    for model in models:
        try:
            seconds = time_model(tools, model, rounds)
        except RefusedError as error:
            rows[model == BLOCK].append([model.stem, str(error)])
            continue
        variants = [name for name in IREE_VARIANTS if name in seconds]
        best = min(variants, key=seconds.__getitem__, default="")
        ours = seconds["crimp"], seconds["none"]
        iree, xnnpack = seconds.get(best, np.nan), seconds.get("XNNPACK", np.nan)
        ratios = [iree / t for t in ours] + [t / xnnpack for t in ours]
        if np.isfinite(ratios).all():
            complete.append(ratios)
        cells = [f"{1e3 * t:.3f}" for t in (*ours, iree, xnnpack)]
        cells += [f"{ratio:.2f}" for ratio in ratios]
        cells = ["-" if cell == "nan" else cell for cell in cells]
        rows[model == BLOCK].append([model.stem, *cells, best])
    if complete:
        title = f"Geometric mean of {len(complete)}"
        rows[False].append([title, *[""] * 4, *mean_cells(complete)])
    print_header("One thread, ms", *titles)
    for row in rows[False] + rows[True]:
        print_row(*row, *[""] * (len(titles) + 1 - len(row)))


def find_model(name: str, corpus: Path) -> Path:
    if name == BLOCK.name:
        return BLOCK
    paths = [Path(name), *(corpus / f / f"{name}.tflite" for f in ("bench", "field"))]
    return next(filter(Path.is_file, paths), None) or sys.exit(f"no model {name}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="holds crimp's bin and lib")
    parser.add_argument("corpus", type=Path, help="filled by utils/get-corpus")
    parser.add_argument("--table", choices=["arena", "speed"], help="only this one")
    parser.add_argument(
        "--models",
        nargs="+",
        help=".tflite files, names from the corpus, or 'block' for the transformer",
    )
    parser.add_argument("--rounds", type=int, default=15, help="the fastest counts")
    parser.add_argument(
        "--torch-python",
        type=Path,
        help="a Python with torch-mlir (default: the build's venv-executorch)",
    )
    parser.add_argument(
        "--cache",
        type=Path,
        help="keep TOSA and IREE's modules here, for later runs on the same machine",
    )
    flags = parser.parse_args()
    if flags.rounds < 1:
        parser.error("--rounds must be at least 1")

    def choose(defaults: Sequence[str]) -> list[Path]:
        return [find_model(name, flags.corpus) for name in flags.models or defaults]

    python = flags.torch_python or flags.build / "venv-executorch" / "bin" / "python"
    with tempfile.TemporaryDirectory() as scratch:
        cache = flags.cache or Path(scratch)
        cache.mkdir(parents=True, exist_ok=True)
        tools = Tools(flags.build, python, Path(scratch), cache)
        if flags.table != "speed":
            field = filter(is_int8, sorted(flags.corpus.glob("field/*.tflite")))
            models = choose([*ARENA_MODELS, *map(str, field)])
            print_arenas(tools, [model for model in models if model != BLOCK])
        if flags.table != "arena":
            print_speeds(tools, choose([*SPEED_MODELS, BLOCK.name]), flags.rounds)


if __name__ == "__main__":
    main()
