"""A report as tables for a notebook."""

from collections.abc import Iterator, Mapping, Sequence
from html import escape
from typing import Any, TypeAlias

Fields: TypeAlias = Mapping[str, Any]
# The first row is the heading.
Table: TypeAlias = Sequence[Sequence[object]]

_MOST_TENSORS = 20


def _costs(models: Mapping[str, Fields]) -> Table:
    rows: list[list[object]] = [
        ["", "Bytes", "Arena (estimate)", "Slowdown (estimate)"]
    ]
    for title, model in models.items():
        arena = model["arena"] and model["arena"]["total"]
        slowdown = model["slowdown"] and f"{model['slowdown']:.2f}x"
        rows.append([title, model["size"], arena, slowdown])
    return rows


def _tensors(tensors: Sequence[Fields]) -> Table:
    rows: list[list[object]] = [["Tensor", "Type", "Codec", "Plain", "Stored"]]
    for tensor in sorted(tensors, key=lambda t: -t["plain_bytes"])[:_MOST_TENSORS]:
        name = tensor["name"] or f"#{tensor['index']}"
        codec = tensor["codec"] + (", approximate" if tensor["approximate"] else "")
        sizes = tensor["plain_bytes"], tensor["stored_bytes"]
        rows.append([name, tensor["type"], codec, *sizes])
    if len(tensors) > _MOST_TENSORS:
        rows.append([f"and {len(tensors) - _MOST_TENSORS:,} more"])
    return rows


def _fidelity(fields: Fields) -> Table:
    # Rounding must not hide a disagreement.
    agreement = 1 if fields["agreement"] == 1 else min(fields["agreement"], 0.999)
    return [
        ["Runtime", "Samples", "Top-1 agreement"],
        [fields["runtime"], fields["samples"], f"{agreement:.1%}"],
    ]


def _tables(fields: Fields) -> Iterator[Table]:
    if "before" in fields:
        yield _costs({"Before": fields["before"], "After": fields["after"]})
        if fields["lossy"] and fields["lossy"]["fidelity"]:
            yield _fidelity(fields["lossy"]["fidelity"])
        yield _tensors(fields["tensors"])
    elif "size_change" in fields:
        yield _costs({"A": fields["a"], "B": fields["b"]})
    elif "parts" in fields:
        yield _costs({fields["path"]: fields})
        yield [["Kind", "Bytes"], *fields["sections"].items()]
        yield _tensors(fields["tensors"])
    elif "outputs" in fields:
        for side in "inputs", "outputs":
            files = ([file["path"], file["size"]] for file in fields[side])
            yield [[side.title(), "Bytes"], *files]
    elif "agreement" in fields:
        yield _fidelity(fields)
    else:
        yield [[name.title() for name in fields], list(fields.values())]


def _cell(tag: str, value: object) -> str:
    text = f"{value:,}" if type(value) is int else "" if value is None else str(value)
    return f"<{tag}>{escape(text)}</{tag}>"


def _table(table: Table) -> str:
    rows = (
        "".join(_cell("td" if number else "th", value) for value in row)
        for number, row in enumerate(table)
    )
    return "<table>" + "".join(f"<tr>{row}</tr>" for row in rows) + "</table>"


def render(fields: Fields, text: str) -> str:
    # The classes keep MathJax from reading a name as a formula.
    return (
        '<div class="tex2jax_ignore mathjax_ignore">'
        + "".join(map(_table, _tables(fields)))
        + "<details><summary>The whole report</summary>"
        + f"<pre>{escape(text)}</pre></details></div>"
    )
