"""What the commands return, and how it shows in a terminal or a notebook."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from html import escape
from typing import Any


class Report(Mapping[str, Any]):
    """The fields of the tool's JSON report. It prints as the text report."""

    def __init__(self, fields: Mapping[str, Any], text: str, html: str = "") -> None:
        self._fields = fields
        self._text = text.rstrip()
        self._html = html or f"<pre>{escape(self._text)}</pre>"

    def __getitem__(self, key: str) -> Any:
        return self._fields[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        return self._html


@dataclass(frozen=True, repr=False)
class Outcome:
    """Of a command that succeeded. It shows as its report."""

    report: Report

    def __repr__(self) -> str:
        return repr(self.report)

    def _repr_html_(self) -> str:
        return self.report._repr_html_()


@dataclass(frozen=True, repr=False)
class Result(Outcome):
    """Of a command that made a file, whose bytes are `data`."""

    data: bytes
