"""Damaged TVM files are refused by name. test/tvm has the tests that need TVM."""

import struct

import pytest

from .support.paths import ROOT

GOLDEN = ROOT / "test" / "Golden" / "Inputs"
each_suffix = pytest.mark.parametrize("suffix", [".const_loader", ".params"])


def number(value):
    return struct.pack("<Q", value)


def strings(*items):
    return number(len(items)) + b"".join(number(len(s)) + s.encode() for s in items)


def tensor(
    magic=0xDD5E40F096B4A13F, device=1, rank=None, dtype=(2, 32, 1), shape=(2,), size=8
):
    rank = len(shape) if rank is None else rank
    header = struct.pack("<QQiiiBBH", magic, 0, device, 0, rank, *dtype)
    return header + struct.pack(f"<{len(shape)}qq", *shape, size) + bytes(8)


def blob(names=("w",), count=None, lists=(("f", "w"),), **faults):
    data = strings(*names) + number(len(names) if count is None else count)
    data += tensor(**faults) * len(names)
    data += strings(*(name for name, *_ in lists)) + number(len(lists))
    return data + b"".join(strings(*keys) for _, *keys in lists)


def refusal(crimp, data, suffix=".const_loader"):
    source = crimp.file(data, suffix)
    output = crimp.path(".ptd")
    message = crimp.run("pack", source, "-o", output, status=1).stderr
    assert source.name in message
    assert not output.exists()
    return message


FAULTS = {
    "names of the tensors run past": number(1 << 62) + blob()[8:],
    "tensors run past": number(1) + number(2**64 - 1) + blob()[16:],
    "1 names for 2 tensors": blob(count=2),
    '"w" lacks the magic': blob(magic=1),
    '"w" is stored for device type 2': blob(device=2),
    '"w" has a rank of 4294967295': blob(rank=-1),
    '"w" has a rank of 1073741824': blob(rank=1 << 30),
    '"w" has 2 lanes': blob(dtype=(2, 32, 2)),
    '"w" has 4-bit elements': blob(dtype=(0, 4, 1)),
    '"w" has DLPack type 5 of 64 bits': blob(dtype=(5, 64, 1)),
    '"w" has a shape that is out of range': blob(shape=(-1, -2)),
    '"w" has 4 bytes, which does not fit': blob(size=4),
    '"w" has 0 bytes, which does not fit': blob(shape=(1 << 16,) * 4, size=0),
    '"w" runs past the end': blob(shape=(1 << 30, 16), size=1 << 36),
    'the key "w" occurs twice': blob(names=("w", "w")),
    'the function "f" occurs twice': blob(lists=[["f"], ["f", "w"]]),
    '"f" needs the key "v", which is missing': blob(lists=[["f", "v"]]),
    'function "f" runs past the end': blob(lists=[["f"]])[:-8] + number(1 << 61),
    "end at byte 123, but more follow": blob() + b"\0",
}


@pytest.mark.parametrize("cause", FAULTS)
def test_each_fault_is_named(crimp, cause):
    assert cause in refusal(crimp, FAULTS[cause])


@pytest.mark.parametrize("name", ["w", "w" * ord("{")], ids=["short", "like-json"])
def test_a_blob_is_known_without_its_extension(crimp, name):
    source = crimp.file(blob(names=[name], lists=[]), ".bin")
    assert crimp.json("inspect", source)["format"] == "const_loader"


@each_suffix
def test_truncation_anywhere(crimp, suffix):
    data = (GOLDEN / f"constants{suffix}").read_bytes()
    for size in range(len(data)):
        refusal(crimp, data[:size], suffix)


@each_suffix
def test_no_damaged_byte_crashes(crimp, suffix):
    data = (GOLDEN / f"constants{suffix}").read_bytes()
    statuses = set()
    for place in range(len(data)):
        damaged = bytearray(data)
        damaged[place] ^= 0x81
        source = crimp.file(damaged, suffix)
        statuses.add(crimp.run("pack", source, "-o", "a.ptd", status=None).returncode)
    assert statuses == {0, 1}
