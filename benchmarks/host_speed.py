"""Times generated C on this machine, beside TFLM's and LiteRT's packages."""

import ctypes
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import geometric_mean

import numpy as np
from ai_edge_litert.interpreter import Interpreter
from bench_common import print_header, print_row, take_turns
from boards import Interface, run
from tflite_micro import runtime

ROUNDS = 7
ROUND_SECONDS = 0.02

Runner = Callable[[], object]


def load_generated(
    crimp: str, compiler: str, goal: str, model: Path, folder: Path
) -> Runner:
    run(crimp, "generate", model, "-o", folder, "--name=model", f"--optimize={goal}")
    flags = [
        "-O2",
        "-march=native",
        "-shared",
        "-fPIC",
        "-Wl,-Bsymbolic",
        "-fno-semantic-interposition",
    ]
    run(compiler, *flags, *folder.glob("*.c"), "-o", folder / "model.so")
    function = ctypes.CDLL(str(folder / "model.so")).model_run
    function.argtypes = [ctypes.c_void_p, ctypes.c_void_p]
    # NumPy aligns to 16 bytes.
    arena = np.random.default_rng(0).integers(
        0, 64, Interface.read(folder).arena, np.int8
    )
    pointer = arena.ctypes.data_as(ctypes.c_void_p)
    state = np.zeros(Interface.read(folder).state, np.int8).ctypes.data_as(
        ctypes.c_void_p
    )
    return lambda: function(pointer, state)


def time_once(runner: Runner) -> float:
    start, count = time.process_time(), 0
    while (spent := time.process_time() - start) < ROUND_SECONDS:
        for _ in range(count + 1):
            runner()
        count += count + 1
    return spent / count


def time_fastest(runners: Sequence[Runner], rounds: int) -> list[float]:
    """The least seconds of each. They take turns."""
    return take_turns(time_once, runners, rounds, min)


def open_litert(model: Path) -> Interpreter:
    """XNNPACK is the default delegate."""
    litert = Interpreter(model_path=str(model), num_threads=1)
    litert.allocate_tensors()
    return litert


def load_litert(model: Path) -> Runner | None:
    try:
        litert = open_litert(model)
    except ValueError:
        return None
    return lambda: litert.invoke()


def print_table(crimp: str, compiler: str, goal: str, models: Sequence[Path]) -> None:
    print_header("Host", "Microseconds", "Times as fast as TFLM", "As XNNPACK")
    columns: tuple[list[float], ...] = ([], [])
    for model in models:
        tflm = runtime.Interpreter.from_bytes(model.read_bytes(), None, 64 << 20)
        with tempfile.TemporaryDirectory() as folder:
            generated = load_generated(crimp, compiler, goal, model, Path(folder))
        runners = list(filter(None, [generated, tflm.invoke, load_litert(model)]))
        ours, *peers = time_fastest(runners, ROUNDS)
        cells = ["", "refused"]
        for number, peer in enumerate(peers):
            columns[number].append(peer / ours)
            cells[number] = f"{peer / ours:.2f}"
        print_row(model.stem, f"{1e6 * ours:,.0f}", *cells)
    means = (f"{geometric_mean(ratios):.2f}" if ratios else "" for ratios in columns)
    print_row("Geometric mean", "", *means)
