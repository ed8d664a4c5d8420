"""XNNPACK graphs past the limits of docs/formats.md are left alone, and named."""

import struct

from .support.paths import ROOT
from .support.tools import diagnostics

GRAPHS = ROOT / "test" / "Fuzz" / "Inputs" / "xnnpack"
HEADER = struct.Struct("<10sIIIQ")
PAST_LIMIT = "MiB, the limit for a file of this size"
METHOD = """
func.func @forward() attributes {et.fields = {name = "forward", delegates = [%s]}} {
  et.chain {}
  return
}
"""


def program(crimp, blobs, uses=1, more=""):
    """It has `uses` delegates for each blob."""
    text, delegates = more, []
    for n, blob in enumerate(blobs):
        data = f'dense<"0x{blob.hex()}"> : tensor<{len(blob)}xi8>'
        text += f"crimp.buffer @g{n} align 16 = {data}\n"
        delegates += [f'{{id = "XnnpackBackend", processed = {{buffer = @g{n}}}}}']
    text += METHOD % ", ".join(delegates * uses) + "et.program {}\n"
    source, path = crimp.file(text, ".mlir"), crimp.path(".pte")
    crimp.run("--export-pte", source, "-o", path, tool="crimp-translate")
    return path


def padded(blob, size):
    """The same graph, in a blob of `size` that is nearly all FlatBuffer."""
    magic, start, _, data_start, data_size = HEADER.unpack_from(blob)
    end = size - data_size
    header = HEADER.pack(magic, start, end - start, end, data_size)
    graph = (header + blob[HEADER.size : data_start]).ljust(end, b"\0")
    return graph + blob[data_start : data_start + data_size]


def test_graphs_are_read_up_to_their_expanded_size(crimp):
    # Each use counts a little over 16 MiB, of 320.
    blob = padded((GRAPHS / "dense").read_bytes(), 1032 << 10)
    rows = crimp.inspect(program(crimp, [blob], uses=1000))["tensors"]
    causes = [row["skipped"] for row in rows if row["name"] == "XnnpackBackend"]
    assert [PAST_LIMIT in cause for cause in causes] == [False] * 19 + [True] * 981


def test_each_view_of_a_filter_counts(crimp, monkeypatch):
    monkeypatch.setenv("CRIMP_PYTHON", "/bin/false")
    # The graph reads the key "w" as 8x32 floats. These have 240 shapes.
    blob, count = (GRAPHS / "key-in-a-data-file").read_bytes(), 720_720
    dims = struct.Struct("<3i")
    blobs = [
        blob.replace(dims.pack(2, 8, 32), dims.pack(2, rows, count // rows))
        for rows in range(1, count + 1)
        if count % rows == 0
    ]
    weights = (
        f"crimp.buffer @w align 16 = dense<1.5> : tensor<{count}xf32>\n"
        'crimp.named_data "w" = @w align 16\n'
    )
    source = program(crimp, blobs, more=weights)
    done = crimp.run("compress", source, "-o", "x.pte", "--lossy", "--precision=fp16")
    stays = [line for line in diagnostics(done.stderr, "warning") if PAST_LIMIT in line]
    assert len(stays) == 80
    assert 'some filters of delegate 160 of "forward" stay' in stays[0]
