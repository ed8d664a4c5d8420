"""Holds crimp-compile's arena against TFLM, and its speed against IREE and LiteRT."""

import argparse
import sys
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import numpy as np
from bench_common import print_header, print_row
from compiled_reference import (
    is_int8,
    least_arena,
    make_noise,
    make_samples,
    run_on_tflm,
)
from compiled_sides import Arrays, Iree, LiteRt, RefusedError, compute_all
from compiled_tools import BLOCK, IREE_VARIANTS, Tools, note
from host_speed import Runner, time_fastest

SPEED_MODELS = ["kws", "resnet", "vww"]
ARENA_MODELS = [*SPEED_MODELS, "ad01"]

# How far a peer's floats may be from crimp's, as a share of the largest.
FLOAT_SHARE = 1e-4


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
            expected = run_on_tflm(data, samples)
            actual = compute_all(ours, samples)
        except RefusedError as error:
            print_row(model.stem, error, *[""] * (len(titles) - 1))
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
    samples = make_noise(ours.inputs[0]) if model == BLOCK else make_samples(model)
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

    times = time_fastest(list(runners.values()), rounds)
    seconds = dict(zip(runners, times, strict=True))
    note(
        f"{model.stem}: " + "; ".join(f"{n} {1e3 * t:.3f}" for n, t in seconds.items())
    )
    return seconds


def print_speeds(tools: Tools, models: Sequence[Path], rounds: int) -> None:
    # Rows wait until the end, since the peers print while they load.
    rows, complete = [], []
    for model in models:
        try:
            seconds = time_model(tools, model, rounds)
        except RefusedError as error:
            rows.append([model.stem, str(error)])
            continue
        ours, xnnpack = seconds["crimp"], seconds.get("XNNPACK", np.nan)
        iree = seconds.get("plain", np.nan)
        tuned = min((seconds[n] for n in IREE_VARIANTS if n in seconds), default=np.nan)
        ratios = [iree / ours, tuned / ours, ours / xnnpack]
        if np.isfinite(ratios).all():
            complete.append(ratios)
        cells = [
            f"{1e3 * t:.3f}" for t in (ours, seconds["none"], iree, tuned, xnnpack)
        ]
        cells += [f"{ratio:.2f}" for ratio in ratios]
        rows.append([model.stem, *("-" if cell == "nan" else cell for cell in cells)])
    if complete:
        title = f"Geometric mean of {len(complete)}"
        rows.append([title, *[""] * 5, *mean_cells(complete)])
    titles = (
        *("crimp", "`--codecs=none`", "IREE", "IREE, tuned", "XNNPACK"),
        *("IREE / crimp", "Tuned / crimp", "crimp / XNNPACK"),
    )
    print_header("One thread, ms", *titles)
    for row in rows:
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
