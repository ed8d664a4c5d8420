"""The commands. Each keyword is the tool's flag of that name."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, get_args

from ._call import Array, Model, Samples, Size, StrPath, as_path, new_call
from ._library import UsageError
from ._report import Outcome, Report, Result

Strip = Literal["none", "safe", "all"]
Goal = Literal["balanced", "size", "speed", "ram"]


def _number(value: float | None) -> float | None:
    return None if value is None else float(value)


def _size(size: Size | None) -> str | None:
    """Takes a product such as `0.6 * len(model)`, too."""
    if size is None or isinstance(size, str):
        return size
    return str(int(size))


def _list(words: str | Sequence[str] | None, empty: str = "") -> str | None:
    if words is None or isinstance(words, str):
        return words
    return ",".join(words) or empty


def generate(
    model: Model,
    output: StrPath,
    *,
    name: str | None = None,
    device: str | None = None,
    optimize: Goal | None = None,
    max_flash: Size | None = None,
    max_ram: Size | None = None,
    self_test: bool = False,
    weights: StrPath | None = None,
    section: str | None = None,
    package: str | None = None,
    batch: int | None = None,
    lossy: bool | None = None,
    calibration: Samples | None = None,
    min_agreement: float | None = None,
    html: StrPath | None = None,
    verbose: bool = False,
) -> Outcome:
    """Writes a model as plain C into the folder `output`.

    A model that is given as bytes is called "model" unless it has a `name`.
    `lossy` and `calibration` work as for `compress`, towards `max_flash`.
    """
    if name is None and isinstance(model, bytes | bytearray | memoryview):
        name = "model"
    if lossy is None:
        lossy = calibration is not None
    with new_call() as call:
        report = call.run(
            "generate",
            call.model(model),
            output=as_path(output),
            name=name,
            device=device,
            optimize=optimize,
            max_flash=_size(max_flash),
            max_ram=_size(max_ram),
            self_test=bool(self_test),
            weights=as_path(weights),
            section=section,
            package=package,
            batch=batch,
            lossy=bool(lossy),
            calibration=call.samples(calibration, "calibration") if lossy else None,
            min_agreement=_number(min_agreement),
            html=as_path(html),
            verbose=bool(verbose),
        )
        return Outcome(report)


def compress(
    model: Model,
    output: StrPath | None = None,
    *,
    target: str | None = None,
    device: str | None = None,
    firmware_has: str | Sequence[str] | None = None,
    strip: Strip | None = None,
    codecs: str | Sequence[str] | None = None,
    spec: StrPath | None = None,
    emit_spec: StrPath | None = None,
    max_size: Size | None = None,
    max_arena: Size | None = None,
    max_slowdown: float | None = None,
    lossy: bool | None = None,
    calibration: Samples | None = None,
    min_agreement: float | None = None,
    sweep: bool = False,
    precision: str | None = None,
    data: StrPath | Sequence[StrPath] = (),
    html: StrPath | None = None,
    threads: int | None = None,
    verbose: bool = False,
) -> Result:
    """Makes a model smaller, and writes it to `output` if that is given.

    Results stay exact unless `lossy` is true, or `calibration` or `precision` is
    given. Weights then change as far as `precision`, `max_size` or
    `min_agreement` needs. With `lossy=False`, `calibration` is not used.

    `data` names a program's data files. The result then has one too, so it needs
    `output`.
    """
    if strip is not None and strip not in get_args(Strip):
        raise UsageError(f"unknown strip level {strip!r}; expected none, safe or all")
    if threads is not None and not 0 <= threads < 2**32:
        raise UsageError(f"threads={threads} is not a count")
    if data and output is None:
        raise UsageError("data makes two files, so it needs output")
    if lossy is None:
        lossy = calibration is not None or precision is not None
    with new_call() as call:
        path = call.output(output)
        report = call.run(
            "compress",
            call.model(model),
            *(f"--data={path}" for path in call.models(data, "data")),
            precision=precision,
            output=path,
            target=target,
            device=device,
            firmware_has=_list(firmware_has) or None,
            strip=strip,
            codecs=_list(codecs, empty="none"),
            spec=as_path(spec),
            emit_spec=as_path(emit_spec),
            max_size=_size(max_size),
            max_arena=_size(max_arena),
            max_slowdown=_number(max_slowdown),
            lossy=bool(lossy),
            calibration=call.samples(calibration, "calibration") if lossy else None,
            min_agreement=_number(min_agreement),
            sweep=bool(sweep),
            html=as_path(html),
            threads=None if threads is None else int(threads),
            verbose=bool(verbose),
        )
        return Result(report, Path(path).read_bytes())


def decompress(model: Model, output: StrPath | None = None) -> Result:
    """Turns a model back into plain constants."""
    with new_call() as call:
        path = call.output(output)
        call.run("decompress", call.model(model), output=path)
        data = Path(path).read_bytes()
    text = f"{len(data):,} bytes"
    html = f"<table><tr><td>{text}</td></tr></table>"
    return Result(Report({"size": len(data)}, text, html), data)


def pack(
    models: Model | Sequence[Model],
    output: StrPath | None = None,
    *,
    external_data: StrPath | None = None,
    segment_alignment: Size | None = None,
    constant_alignment: Size | None = None,
    delegate_alignment: Size | None = None,
    extract_delegate_segments: bool = False,
    keep_names: bool = False,
    replace: bool = False,
) -> Result:
    """Deduplicates, prunes and aligns, and moves data between files.

    `external_data` makes several files, so it needs `output`. The result's
    `data` is then the first program.
    """
    if external_data is not None and output is None:
        raise UsageError("external_data makes several files, so it needs output")
    with new_call() as call:
        path = call.output(output)
        report = call.run(
            "pack",
            *call.models(models, "model"),
            output=path,
            external_data=external_data and os.fspath(external_data),
            segment_alignment=_size(segment_alignment),
            constant_alignment=_size(constant_alignment),
            delegate_alignment=_size(delegate_alignment),
            extract_delegate_segments=bool(extract_delegate_segments),
            keep_names=bool(keep_names),
            replace=bool(replace),
        )
        if external_data is not None:
            path = report["outputs"][0]["path"]
        return Result(report, Path(path).read_bytes())


def inspect(
    model: Model, *, device: str | None = None, html: StrPath | None = None
) -> Outcome:
    """Shows where a model's bytes and arena go."""
    with new_call() as call:
        return Outcome(
            call.run("inspect", call.model(model), device=device, html=as_path(html))
        )


def diff(a: Model, b: Model, *, device: str | None = None) -> Outcome:
    """Compares the sizes of two models."""
    with new_call() as call:
        return Outcome(
            call.run("diff", call.model(a, "a"), call.model(b, "b"), device=device)
        )


def verify(
    a: Model,
    b: Model,
    *,
    name: str | None = None,
    weights: StrPath | None = None,
    data: Model | Sequence[Model] = (),
    inputs: Samples | None = None,
    labels: StrPath | Array | None = None,
    min_agreement: float | None = None,
) -> Outcome:
    """Raises `CrimpError` unless two models compute the same.

    With `inputs`, it runs both and reports their agreement instead, and raises
    only if that is under `min_agreement`.

    If `b` is a folder from `generate`, it raises unless the C there gives the
    same bits as `a` on TFLM. `name` chooses among several models in the folder,
    and `weights` is the file that `generate` was given, if any.
    """
    with new_call() as call:
        report = call.run(
            "verify",
            call.model(a, "a"),
            call.model(b, "b"),
            *(f"--data={path}" for path in call.models(data, "data")),
            name=name,
            weights=as_path(weights),
            inputs=call.samples(inputs, "inputs"),
            labels=call.samples(labels, "labels"),
            min_agreement=_number(min_agreement),
        )
        return Outcome(report)
