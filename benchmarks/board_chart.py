"""Draws each model's flash, RAM and instructions as shares of TFLM's, in SVG."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import geometric_mean
from xml.etree import ElementTree

TITLES = ["Flash", "RAM", "Instructions"]
# In pixels: the column of names, a bar that equals TFLM, the room after it, a row.
NAMES, FULL, GAP, ROW = 135, 170, 45, 17
BAR_COLOUR, MEAN_COLOUR, TFLM_COLOUR = "#5b9bd5", "#1f4e79", "#e1e4e8"


def draw(shares: Mapping[str, Sequence[float]], caption: str, path: Path) -> None:
    """`shares` has a number for each of TITLES, by model."""
    means = [geometric_mean(column) for column in zip(*shares.values(), strict=True)]
    rows = [(name, row, BAR_COLOUR) for name, row in shares.items()]
    rows.append(("Geometric mean", means, MEAN_COLOUR))
    width, height = NAMES + len(TITLES) * (FULL + GAP), ROW * (len(rows) + 3)
    svg = ElementTree.Element(
        "svg",
        {"xmlns": "http://www.w3.org/2000/svg", "font-family": "sans-serif"}
        | {"font-size": "12", "width": str(width), "height": str(height)},
    )

    def add(tag: str, text: str = "", **attributes: object) -> None:
        named = {key.replace("_", "-"): str(value) for key, value in attributes.items()}
        ElementTree.SubElement(svg, tag, named).text = text

    # Pages may be dark.
    add("rect", width=width, height=height, fill="white")
    for column, title in enumerate(TITLES):
        add("text", title, x=NAMES + column * (FULL + GAP), y=ROW, font_weight="bold")
    for number, (name, row, colour) in enumerate(rows, 2):
        y = number * ROW
        add("text", name, x=NAMES - 8, y=y, text_anchor="end")
        for column, share in enumerate(row):
            x = NAMES + column * (FULL + GAP)
            for length, fill in (FULL, TFLM_COLOUR), (round(share * FULL), colour):
                add("rect", x=x, y=y - 11, width=length, height=ROW - 4, fill=fill)
            add("text", f"{share:.2f}", x=x + round(max(share, 1) * FULL) + 5, y=y)
    add("text", caption, x=NAMES, y=height - ROW // 2, fill="#57606a")
    ElementTree.indent(svg)
    path.write_text(ElementTree.tostring(svg, "unicode") + "\n")
