"""What compress, inspect and diff say, as text, JSON and HTML."""

from html.parser import HTMLParser

import pytest
from tool_runner import numbers

from .support import features, litert, networks, paths
from .support.decodes import HEADER_BYTES
from .support.features import FEATURES
from .support.isolation import OracleError
from .support.reports import SECTIONS, assert_accounts_for, loads
from .support.specs import entry, huffman, lut
from .support.tools import UNLIMITED

MODELS = {**networks.RUNNABLE, **FEATURES, "digits": paths.DIGITS.read_bytes}
MARKUP = "</script></title><img src=x onerror=alert(1)>\"'&amp;<!--marker"


@pytest.mark.parametrize("name", MODELS)
def test_every_byte_is_attributed(crimp, name):
    original = bytes(MODELS[name]())
    result = crimp.compress(original, UNLIMITED)
    for side, data in (("before", original), ("after", result.data)):
        summary = crimp.inspect(data)
        assert_accounts_for(summary, data)
        assert summary["sections"] == result.report[side]["sections"]
        assert summary["arena"] == result.report[side]["arena"]


def growth(crimp, change):
    model = networks.cnn()
    before = crimp.inspect(model)["sections"]
    change(model)
    after = crimp.inspect(model)["sections"]
    return {section: after[section] - before[section] for section in SECTIONS}


@pytest.mark.parametrize(
    ("section", "change"),
    [
        ("names", lambda m: setattr(m.main[1], "name", m.main[1].name + "x" * 4096)),
        ("quantization", lambda m: setattr(m.main[1].quantization, "min", [0] * 1025)),
        ("opaque", lambda m: m.metadata("blob", bytes(4096))),
        ("weights", lambda m: m.main.output(networks.offsets(m.main))),
    ],
)
def test_bytes_land_in_their_section(crimp, section, change):
    grown = growth(crimp, change)
    assert abs(grown.pop(section) - 4096) <= 16
    assert all(abs(size) < 100 for size in grown.values()), grown


def test_trailing_payloads_are_opaque(crimp):
    archive = len(features.appended_zip()) - len(bytes(features.small()))
    assert crimp.inspect(features.appended_zip())["sections"]["opaque"] == archive
    assert crimp.inspect(features.large_custom_options())["sections"]["opaque"] == 5001


def test_tensor_rows_match_the_file(crimp):
    spec = [entry(1, huffman()), entry(4, lut())]
    result = crimp.compress(networks.mlp(), "--strip=none", spec=spec)
    summary = crimp.inspect(result.path)
    rows = {row["index"]: row for row in summary["tensors"]}
    assert rows.keys() == {1, 2, 4, 5, 7, 8, 10, 11}
    assert (rows[1]["name"], rows[1]["type"]) == ("main/weights0", "256x256xi8")
    assert rows[1]["plain_bytes"] == 256 * 256
    assert (rows[7]["codec"], rows[7]["stored_bytes"]) == ("none", 128 * 128)
    for decoded in result.decoded:
        for row in (rows[decoded.tensor], result.row(decoded.tensor)):
            assert row["codec"] == decoded.codec
            assert row["stored_bytes"] == len(decoded.stream) + len(decoded.ancillary)
    tables = sum(len(decoded.ancillary) for decoded in result.decoded)
    assert 0 <= summary["sections"]["tables"] - tables < HEADER_BYTES


def test_compress_rows_add_up_to_the_payloads(crimp):
    result = crimp.compress(networks.mlp())
    assert result.row(1)["slices"] > 1
    sections = result.report["after"]["sections"]
    stored = sum(row["stored_bytes"] for row in result.report["tensors"])
    stored += result.report["shared_table_bytes"]
    assert stored == sections["weights"] + sections["tables"]


def test_registrations(crimp):
    report = crimp.compress(networks.cnn(), UNLIMITED).report
    plain = [
        "AddConv2D()",
        "AddDepthwiseConv2D()",
        "AddFullyConnected()",
        "AddReshape()",
    ]
    assert report["before"]["registrations"] == plain
    assert report["after"]["registrations"] == sorted([*plain, "AddDecode()"])
    assert report["new_registrations"] == ["AddDecode()"]
    sliced = crimp.compress(networks.mlp()).report
    assert sliced["new_registrations"] == ["AddConcatenation()", "AddDecode()"]


@pytest.mark.parametrize(
    ("flags", "runs"),
    [
        ([], False),
        (["--codecs=none"], False),
        (["--codecs=none", "--strip=none"], True),
        (["--target=litert"], True),
    ],
    ids=str,
)
def test_the_report_knows_whether_litert_loads_the_result(crimp, flags, runs):
    result = crimp.compress(networks.cnn(), *flags)
    if runs:
        assert litert.run(result.data)
    else:
        with pytest.raises(OracleError):
            litert.run(result.data)
    assert all(loads(result.report["before"]).values())
    expected = {
        "tflm": True,
        "tflm-reference": True,
        "litert": runs,
        "tflm-legacy": runs,
    }
    assert loads(result.report["after"]) == expected


def test_compress_prints_a_table_totals_and_what_the_firmware_needs(crimp):
    result = crimp.compress(networks.mlp())
    text = crimp.run("compress", result.source, "-o", crimp.path()).stdout
    row = result.row(1)
    (line,) = (line for line in text.splitlines() if row["name"] in line)
    assert row["codec"] in line
    assert {row["plain_bytes"], row["stored_bytes"]} <= numbers(line)
    before, after = result.report["before"], result.report["after"]
    assert numbers(text) >= {
        before["size"],
        after["size"],
        before["arena"]["total"],
        after["arena"]["total"],
        after["arena"]["alternate_memory"],
    }
    for word in ("AddDecode()", "AddConcatenation()", "slowdown", "Lite Micro"):
        assert word.lower() in text.lower()


def test_the_table_stays_short(crimp):
    source = crimp.file(networks.mlp([48] * 100))
    text = crimp.run("compress", source, "-o", crimp.path(), UNLIMITED).stdout
    assert "huffman" in text
    assert len(text.splitlines()) < 50


def test_inspect_prints_the_sections(crimp):
    result = crimp.compress(networks.cnn())
    lines = crimp.run("inspect", result.path).stdout.lower().splitlines()
    for section, size in result.report["after"]["sections"].items():
        assert any(section in line and size in numbers(line) for line in lines)


def test_diff(crimp):
    result = crimp.compress(networks.cnn(), UNLIMITED)
    a, b = crimp.json("inspect", result.source), crimp.json("inspect", result.path)
    diff = crimp.json("diff", result.source, result.path)
    assert (diff["a"], diff["b"]) == (a, b)
    assert diff["size_change"] == b["size"] - a["size"] < 0
    assert diff["sections"] == {
        n: b["sections"][n] - a["sections"][n] for n in SECTIONS
    }
    assert {row["index"] for row in diff["tensors"]} >= result.decoded_indices
    text = crimp.run("diff", result.source, result.path).stdout
    assert numbers(text) >= {a["size"], b["size"], -diff["size_change"]}


def test_diff_of_a_file_with_itself(crimp):
    path = crimp.file(networks.cnn())
    diff = crimp.json("diff", path, path)
    assert diff["size_change"] == 0
    assert not diff["tensors"]


def test_names_cannot_control_the_terminal(crimp):
    model = networks.mlp()
    model.main[1].name = b"evil\x1b[2J\r\xff"
    path = crimp.file(model)
    narrow = crimp.spec_flag([entry(1, lut(1))])
    for command in (
        ["inspect", path],
        ["inspect", path, "--json"],
        ["compress", path, "-o", crimp.path()],
        ["compress", path, "-o", crimp.path(), narrow],
    ):
        done = crimp.run(*command, status=int(narrow in command))
        text = done.stdout + done.stderr
        assert "evil" in text
        assert "\x1b" not in text
        assert "\udcff" not in text


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.text, self.elements, self.links = text, [], []
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, [name for name, _ in attrs]))
        self.links += [value for name, value in attrs if name in ("src", "href")]


def page_with_name(crimp, name):
    model = networks.cnn()
    for tensor in model.main.record.tensors:
        tensor.name = name
    model.metadata(name, bytes(512))
    path = crimp.path(".html")
    crimp.run("inspect", crimp.compress(model, "--strip=none").path, f"--html={path}")
    return Page(path.read_text(encoding="utf-8"))


def test_html_keeps_names_as_text(crimp):
    page = page_with_name(crimp, MARKUP)
    assert "marker" in page.text
    assert "<img" not in page.text
    assert page.elements == page_with_name(crimp, "x" * len(MARKUP)).elements


def test_html_is_self_contained(crimp):
    page = page_with_name(crimp, "plain")
    assert all(link.startswith(("#", "data:")) for link in page.links)
    assert "@import" not in page.text
    for word in ("arena", *SECTIONS):
        assert word in page.text.lower()
