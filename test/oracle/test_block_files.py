"""Data files are compressed without loss, and come back byte for byte."""

import json
import struct

import numpy as np
import pytest

from .support.paths import ROOT

GOLDEN = ROOT / "test" / "Golden" / "Inputs"
DTYPES = {"F32": "<f4", "F16": "<f2", "I8": "i1", "I64": "<i8"}


def safetensors(seed, largest):
    """Odd sizes, an unaligned start, and bytes after the last tensor."""
    random, header, body = np.random.default_rng(seed), {}, b""
    for n in range(12):
        name = str(random.choice(["F32", *DTYPES]))
        count = int(largest ** random.random()) - 1
        data = (random.normal(0, 9, count)).astype(DTYPES[name]).tobytes()
        offsets = [len(body), len(body) + len(data)]
        header[f"t{n}"] = {"dtype": name, "shape": [count], "data_offsets": offsets}
        body += data
    text = json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + body + b"end"[: seed % 4]


@pytest.mark.parametrize("seed", range(8))
def test_round_trip(crimp, seed):
    content = safetensors(seed, 600_000)
    source, small = crimp.file(content, ".safetensors"), crimp.path(".crimp")
    report = crimp.json("compress", source, "-o", small)
    assert report["after"]["size"] == small.stat().st_size < 0.95 * len(content)
    crimp.run("compress", source, "--threads=1")
    assert source.with_suffix(".safetensors.crimp").read_bytes() == small.read_bytes()
    crimp.run("decompress", small, "-o", "back")
    assert (crimp.folder / "back").read_bytes() == content
    crimp.run("verify", source, small)
    other = crimp.file(content + b"!", ".safetensors")
    assert "does not hold" in crimp.run("verify", small, other, status=1).stderr


def test_no_damage_goes_unseen(crimp):
    content = safetensors(1, 9000)
    crimp.run("compress", crimp.file(content, ".safetensors"), "-o", "small")
    small, random = (crimp.folder / "small").read_bytes(), np.random.default_rng(0)
    for place in [*random.integers(len(small), size=40), *range(-120, 0, 3)]:
        damaged = bytearray(small)
        damaged[place] ^= 1 << random.integers(8)
        back = crimp.path()
        done = crimp.run(
            "decompress", crimp.file(bytes(damaged)), "-o", back, status=None
        )
        assert done.returncode in (0, 1)
        assert (
            back.read_bytes() == content if done.returncode == 0 else not back.exists()
        )
    cut = crimp.file(small[:-1])
    assert "cut short" in crimp.run("decompress", cut, "-o", "x", status=1).stderr


def test_a_block_past_the_limit_is_refused(crimp):
    def one_block(size):
        magic = b"crimpBF1"
        record = struct.pack("<QQIIIHH", 0, len(magic), size, size, 0, 0, 0)
        return magic + bytes(size) + record + struct.pack("<QQ", 1, size) + magic

    # Its checksum is wrong, which only a block within the limit lives to show.
    for size, cause in ((2**18, "block 0, at byte 8,"), (2**18 + 1, "than 256 KiB")):
        source = crimp.file(one_block(size), ".crimp")
        assert cause in crimp.run("decompress", source, "-o", "x", status=1).stderr
        assert not (crimp.folder / "x").exists()


def test_verify_finds_one_changed_byte(crimp):
    content = safetensors(2, 600_000)
    crimp.run("compress", crimp.file(content, ".safetensors"), "-o", "small")
    for place in (len(content) // 2, len(content) - 1):
        other = bytearray(content)
        other[place] ^= 1
        done = crimp.run("verify", "small", crimp.file(other, ".safetensors"), status=1)
        assert done.stderr.count("error") == done.stderr.count("does not hold") == 1


def test_it_is_never_taken_for_a_plain_file(crimp):
    source = crimp.file(safetensors(0, 100), ".safetensors")
    done = crimp.run("compress", source, "-o", "x.safetensors", status=2)
    assert "ends in .crimp" in done.stderr
    assert (
        "--data"
        in crimp.run("compress", source, "--lossy", "--max-size=9", status=2).stderr
    )
    crimp.run("compress", source, "-o", "small")
    assert "crimp decompress" in crimp.run("inspect", "small", status=1).stderr


def test_a_stored_file_of_version_1_opens(crimp):
    crimp.run("decompress", GOLDEN / "blocks.safetensors.crimp", "-o", "back")
    expected = (np.arange(1500, dtype="<f4") / 7).tobytes()
    assert (crimp.folder / "back").read_bytes().endswith(expected)


def test_a_bool_from_an_old_tvm(crimp):
    def params(code, bits):
        names = struct.pack("<QQQQ", 0xF7E58D4F05049CB7, 0, 1, 1) + b"m"
        tensor = struct.pack("<QQQIII", 1, 0xDD5E40F096B4A13F, 0, 1, 0, 1)
        return names + tensor + struct.pack("<BBHQQ", code, bits, 1, 3, 3) + b"\1\0\1"

    crimp.run("pack", crimp.file(params(1, 1), ".params"), "-o", "new.params")
    assert (crimp.folder / "new.params").read_bytes() == params(6, 8)
