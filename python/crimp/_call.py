"""Turns Python values into a command line, and its transcript back."""

import json
import os
import re
import tempfile
import warnings
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, Protocol, TypeAlias

from . import _library
from ._library import CrimpError, CrimpWarning, UsageError
from ._report import Report


class SupportsArray(Protocol):
    def __array__(self) -> Any: ...


StrPath: TypeAlias = str | os.PathLike[str]
Model: TypeAlias = StrPath | bytes | bytearray | memoryview
Array: TypeAlias = SupportsArray | Sequence[Any]
Samples: TypeAlias = StrPath | Array | Mapping[str, Array]
Size: TypeAlias = int | str

_MESSAGE = re.compile(r"(?:crimp: )?(?:(error|warning|remark|note): )?(.*)")


def as_path(path: StrPath | None) -> str | None:
    """Spells a path so that the tool takes it for no flag or stream."""
    if path is None:
        return None
    name = os.fspath(path)
    return f"./{name}" if name.startswith(("-", "@")) else name


def _write_array(file: IO[bytes], array: Array) -> None:
    import numpy as np  # Only those who pass arrays need it.

    np.save(file, np.ascontiguousarray(array), allow_pickle=False)


def _spell_flag(name: str, value: object) -> str:
    flag = "--" + name.replace("_", "-")
    return flag if value is True else f"{flag}={value}"


def _sort_messages(text: str) -> dict[str, list[str]]:
    """Groups by severity. A note joins the message before it."""
    groups: dict[str, list[str]] = {"error": [], "warning": [], "remark": []}
    group = groups["error"]
    for severity, message in _MESSAGE.findall(text):
        if severity == "note" and group:
            group[-1] += f"\nnote: {message}"
        elif message:
            group = groups.get(severity, groups["error"])
            group.append(message)
    return groups


class Call:
    """One run of the tool. What is in memory goes through temporary files."""

    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack
        self._names: dict[str, str] = {}

    def _create(self, name: str) -> Path:
        file = self._stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        path = Path(f"/dev/fd/{file.fileno()}")
        self._names[str(path)] = name
        return path

    def _restore_names(self, text: str) -> str:
        """The temporary files will be gone, so their paths would only distract."""
        for path, name in self._names.items():
            text = re.sub(rf"{path}(/{name})?\b", name, text)
        return text

    def model(self, model: Model, name: str = "model") -> str:
        if isinstance(model, bytes | bytearray | memoryview):
            path = self._create(name)
            path.write_bytes(model)
            # The tool reads the descriptor, and `pack` names an output after it.
            return str(path / name)
        if not isinstance(model, str | os.PathLike):
            raise TypeError(f"{name} is {type(model).__name__}, not bytes or a path")
        return str(as_path(model))

    def models(self, models: Model | Sequence[Model], name: str) -> list[str]:
        if isinstance(models, str | os.PathLike | bytes | bytearray | memoryview):
            return [self.model(models, name)]
        return [self.model(model, f"{name}{i}") for i, model in enumerate(models, 1)]

    def samples(self, samples: Samples | None, name: str) -> str | None:
        if samples is None or isinstance(samples, str | os.PathLike):
            return as_path(samples)
        path = self._create(name)
        if isinstance(samples, Mapping):
            with zipfile.ZipFile(path, "w") as archive:
                for key, array in samples.items():
                    with archive.open(f"{key}.npy", "w", force_zip64=True) as member:
                        _write_array(member, array)
        else:
            with path.open("wb") as file:
                _write_array(file, samples)
        return str(path)

    def output(self, output: StrPath | None) -> str:
        return str(as_path(self._create("output") if output is None else output))

    def run(self, command: str, *args: str, **flags: object) -> Report:
        """Flags that are None or False are left out."""
        spelt = [
            _spell_flag(name, value)
            for name, value in flags.items()
            if value is not None and value is not False
        ]
        status, *strings = _library.run([command, *args, *spelt])
        fields, text, html, messages = map(self._restore_names, strings)
        groups = _sort_messages(messages)
        for message in groups["warning"]:
            warnings.warn(message, CrimpWarning, stacklevel=3)
        if status != 0:
            kind = UsageError if status == 2 else CrimpError
            raise kind("\n".join(groups["error"]))
        remarks = "".join(f"{remark}\n" for remark in groups["remark"])
        return Report(json.loads(fields or "{}"), remarks + text, html)


@contextmanager
def new_call() -> Iterator[Call]:
    """Files without names are gone even if a signal ends the process."""
    with ExitStack() as stack:
        yield Call(stack)
