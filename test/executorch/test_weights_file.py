"""The weights file of compiled code is a .ptd that ExecuTorch can read."""

import struct

from support import ptd
from support.paths import ROOT

GOLDEN = ROOT / "test" / "Golden" / "Inputs" / "weights.ptd"


def test_executorch_reads_the_golden_file():
    entries = ptd.load(GOLDEN)
    bias = struct.pack("<4f", 0.5, 1.5, 2.5, 3.5)
    plain = {key: entry for key, entry in entries.items() if entry.layout}
    assert plain == {
        "bias": ptd.Entry(bias, ptd.layout("FLOAT", 4)),
        "bias.bits": ptd.Entry(bias, ptd.layout("UINT32", 2, 2)),
        "empty": ptd.Entry(b"", ptd.layout("FLOAT", 0)),
        "flag": ptd.Entry(b"\1", ptd.layout("BOOL")),
    }
    streams = {"conv1", "conv2", "palette", "sparse"}
    own = {"crimp.manifest", "crimp.checksums", "crimp.ancillary"}
    assert entries.keys() - plain.keys() == streams | own
    assert all(offset % 16 == 0 for offset in ptd.key_offsets(GOLDEN).values())
