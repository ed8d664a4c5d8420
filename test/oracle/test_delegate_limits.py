"""XNNPACK graphs past the limits of docs/formats.md are left alone, and named."""

import struct

from .support.paths import ROOT

DENSE = (ROOT / "test" / "Fuzz" / "Inputs" / "xnnpack" / "dense").read_bytes()
HEADER = struct.Struct("<10sIIIQ")
PAST_LIMIT = "graphs would expand to more than 320 MiB, the limit for a file of this"
PROGRAM = """
crimp.buffer @graph align 16 = dense<"0x{blob}"> : tensor<{size}xi8>
func.func @forward() attributes {{et.fields = {{
    name = "forward", delegates = [{delegates}]}}}} {{
  et.chain {{}}
  return
}}
et.program {{}}
"""


def padded(size):
    """The graph of dense layers, in a blob of `size` that is nearly all FlatBuffer."""
    magic, start, _, data_start, data_size = HEADER.unpack_from(DENSE)
    end = size - data_size
    header = HEADER.pack(magic, start, end - start, end, data_size)
    graph = (header + DENSE[HEADER.size : data_start]).ljust(end, b"\0")
    return graph + DENSE[data_start : data_start + data_size]


def program(crimp, blob, count):
    """Its `count` delegates share `blob`."""
    delegate = '{id = "XnnpackBackend", processed = {buffer = @graph}}'
    delegates = ", ".join([delegate] * count)
    text = PROGRAM.format(blob=blob.hex(), size=len(blob), delegates=delegates)
    source, path = crimp.file(text, ".mlir"), crimp.path(".pte")
    crimp.run("--export-pte", source, "-o", path, tool="crimp-translate")
    return path


def test_graphs_are_read_up_to_their_expanded_size(crimp):
    # Each counts a little over 16 MiB.
    rows = crimp.inspect(program(crimp, padded(1 << 20), 1000))["tensors"]
    causes = [row["skipped"] for row in rows if row["name"] == "XnnpackBackend"]
    assert [PAST_LIMIT in cause for cause in causes] == [False] * 19 + [True] * 981
