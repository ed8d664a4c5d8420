"""utils/get-corpus, against a server on the loopback interface."""

import csv
import dataclasses
import hashlib
import io
import re
import struct
import subprocess
import tarfile
import threading
import zlib
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
from corpus_manifest import Entry, read_manifest

from .support.baseline import BASELINE
from .support.paths import ROOT

COMMIT = "c" * 40
MODEL = bytes(range(256))


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server.site
        site.requests.append(self.path)
        if self.path not in site.pages:
            self.send_error(404)
            return
        page = site.pages[self.path]
        self.send_response(200)
        self.send_header("Content-Length", len(page))
        self.end_headers()
        self.wfile.write(page[:-1] if site.cuts_short else page)

    def log_message(self, *args):
        pass


class Site:
    """A mock of GitHub, a manifest of what it holds, and the script run on both."""

    def __init__(self, folder, url):
        self.folder, self.url, self.output = folder, url, folder / "output"
        self.pages, self.requests, self.entries = {}, [], []
        self.cuts_short = False

    def expect(self, file, data, path, derivation="none"):
        digest = hashlib.sha256(data).hexdigest()
        entry = Entry(file, "a/b", COMMIT, path, derivation, digest, "MIT", "")
        self.entries.append(entry)

    def add(self, file, data=MODEL, served=None, derivation="none"):
        self.expect(file, data, f"models/{file}", derivation)
        self.pages[f"/a/b/raw/{COMMIT}/models/{file}"] = served or data

    def run(self, *flags, status=0):
        manifest = self.folder / "manifest.tsv"
        with manifest.open("w", newline="") as file:
            writer = csv.writer(file, delimiter="\t")
            writer.writerow(field.name for field in dataclasses.fields(Entry))
            writer.writerows(map(dataclasses.astuple, self.entries))
        command = [ROOT / "utils" / "get-corpus", f"--server={self.url}", *flags]
        command += [f"--manifest={manifest}", f"--output={self.output}"]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done.stderr

    @property
    def written(self):
        files = (path for path in self.output.rglob("*") if path.is_file())
        return {str(path.relative_to(self.output)): path.read_bytes() for path in files}


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.delenv("CRIMP_CORPUS", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.site = Site(tmp_path, f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server.site
        server.shutdown()


def test_only_what_is_missing_or_damaged_is_downloaded(site):
    names = ["odd/damaged", "odd/intact", "bench/missing"]
    for name in names:
        site.add(name)
    site.run()
    assert site.written == dict.fromkeys(names, MODEL)

    (site.output / "odd/damaged").write_bytes(b"damaged")
    (site.output / "bench/missing").unlink()
    site.requests.clear()
    site.run()
    assert site.written == dict.fromkeys(names, MODEL)
    assert [path.split("/")[-1] for path in site.requests] == ["damaged", "missing"]


def test_a_failure_is_named_and_does_not_stop_the_rest(site):
    site.add("changed", served=b"another model")
    site.expect("gone", MODEL, "gone")
    site.add("no_array", derivation="c-array")
    site.add("unknown", derivation="magic")
    site.add("good")
    message = site.run(status=1)
    assert re.search("changed: .*wrong SHA-256", message)
    assert re.search(f"gone: {site.url}.*404", message)
    assert re.search("no_array: .*has no array", message)
    assert "unknown derivation 'magic'" in message
    assert "lacks 4 of 5 files" in message
    assert site.written == {"good": MODEL}


def test_a_broken_transfer_leaves_the_old_file(site):
    site.add("model")
    site.output.mkdir()
    (site.output / "model").write_bytes(b"old")
    site.cuts_short = True
    assert "IncompleteRead" in site.run(status=1)
    assert site.written == {"model": b"old"}


def test_a_named_folder_replaces_the_server(site, tmp_path, monkeypatch):
    for name in ("good", "changed", "absent"):
        site.add(name)
    named = tmp_path / "named"
    monkeypatch.setenv("CRIMP_CORPUS", str(named))
    assert "is not a folder" in site.run(status=1)

    named.mkdir()
    (named / "good").write_bytes(MODEL)
    (named / "changed").write_bytes(b"another model")
    assert "lacks 2 of 3 files" in site.run(status=1)
    assert site.written == {"good": MODEL}
    assert not site.requests


def test_checking_writes_nothing(site, tmp_path, monkeypatch):
    site.add("model")
    assert "model: it is missing" in site.run("--check", status=1)
    monkeypatch.setenv("CRIMP_CORPUS", str(tmp_path))
    (tmp_path / "model").write_bytes(b"another model")
    site.run("--check", status=1)
    (tmp_path / "model").write_bytes(MODEL)
    site.run("--check")
    assert not site.output.exists()
    assert not site.requests


def test_a_model_is_taken_from_its_c_array(site):
    values = ",\n ".join(f"{byte:#04x}" for byte in MODEL)
    header = f"unsigned char model[] = {{\n {values}}};\nint size = 0x100;\n"
    site.add("model", served=header.encode(), derivation="c-array")
    site.run()
    assert site.written == {"model": MODEL}


def png(image):
    """Rows take the five filters in turn, and the stream spans two chunks."""
    padded = np.pad(image.astype(int), ((1, 0), (1, 0), (0, 0)))
    left, above, corner = padded[1:, :-1], padded[:-1, 1:], padded[:-1, :-1]
    near = np.array([left, above, corner])
    paeth = np.choose(abs(left + above - corner - near).argmin(0), near)
    guesses = [0 * left, left, above, (left + above) // 2, paeth]
    rows = (
        bytes([y % 5]) + (row - guesses[y % 5][y]).astype(np.uint8).tobytes()
        for y, row in enumerate(image)
    )
    stream = zlib.compress(b"".join(rows))
    header = struct.pack(">IIBBBBB", *image.shape[1::-1], 8, 2, 0, 0, 0)
    chunks = [b"IHDR" + header, b"IDAT" + stream[:99], b"IDAT" + stream[99:], b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(f">I{len(c)}sI", len(c) - 4, c, zlib.crc32(c)) for c in chunks
    )


def saved(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def add_images(site, side=32):
    """Returns the files that must come of them."""
    images = np.random.default_rng(0).integers(0, 256, (4, side, side, 3), np.uint8)
    names = ["test/dog/a", "train/bird/a", "test/cat/b", "test/cat/a"]
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        for name, image in zip(names, map(png, images), strict=True):
            member = tarfile.TarInfo(f"b-{COMMIT}/{name}.png")
            member.size = len(image)
            archive.addfile(member, io.BytesIO(image))
    site.pages[f"/a/b/archive/{COMMIT}.tar.gz"] = data.getvalue()
    (site.folder / "corpus-cifar10-test.txt").write_text("# Not 1.\n2 0\n")
    files = {
        "images": saved(np.int8(images[[0, 3]].astype(int) - 128)),
        "labels": saved(np.int32([1, 0])),
    }
    for name, content in files.items():
        site.expect(name, content, "test", f"cifar10-{name}")
    return files


def test_images_and_labels_come_from_one_archive(site):
    files = add_images(site)
    site.run()
    assert site.written == files
    assert len(site.requests) == 1


def test_other_images_are_refused(site):
    add_images(site, side=16)
    assert "not a 32 by 32 RGB PNG" in site.run(status=1)
    assert "images" not in site.written


def test_a_damaged_archive_is_refused(site):
    add_images(site)
    site.pages = {path: page[:5000] for path, page in site.pages.items()}
    assert "lacks 2 of 2 files" in site.run(status=1)
    assert not site.written


def test_the_manifest_pins_and_credits_every_file():
    entries = read_manifest()
    assert len({entry.file for entry in entries}) == len(entries) > 0
    for entry in entries:
        assert re.fullmatch(r"\w+/\w+\.\w+", entry.file)
        assert re.fullmatch("[0-9a-f]{40}", entry.commit), entry.file
        assert re.fullmatch("[0-9a-f]{64}", entry.sha256), entry.file
        assert entry.licence, entry.file


def test_the_baseline_is_of_models_in_the_manifest():
    models = {row["model"] for row in BASELINE}
    assert models and models <= {entry.file for entry in read_manifest()}
