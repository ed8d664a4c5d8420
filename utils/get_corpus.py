"""Gets the public models and images that tests use, and checks their SHA-256.

Files come from GitHub, or from the folder that CRIMP_CORPUS names. Those that are
already right are kept, so a second run finishes what the first could not.
"""

import argparse
import functools
import http.client
import io
import re
import struct
import sys
import tarfile
import tempfile
import urllib.parse
import urllib.request
import zlib
from collections.abc import Callable
from pathlib import Path, PurePosixPath

from corpus_manifest import DOWNLOADS, MANIFEST, Entry, named_folder, read_manifest

TIMEOUT_SECONDS = 60
# What a failed transfer or a damaged source raises.
FAILURES = (
    EOFError,
    OSError,
    ValueError,
    http.client.HTTPException,
    struct.error,
    tarfile.TarError,
    zlib.error,
)

SIDE, CHANNELS = 32, 3
PNG_START = b"\x89PNG\r\n\x1a\n" + struct.pack(
    ">I4sIIBBBBB", 13, b"IHDR", SIDE, SIDE, 8, 2, 0, 0, 0
)


def paeth(left: int, above: int, corner: int) -> int:
    return min(left, above, corner, key=lambda near: abs(left + above - corner - near))


PNG_PREDICTORS: dict[int, Callable[[int, int, int], int]] = {
    0: lambda left, above, corner: 0,
    1: lambda left, above, corner: left,
    2: lambda left, above, corner: above,
    3: lambda left, above, corner: (left + above) // 2,
    4: paeth,
}


def decode_png(png: bytes) -> bytes:
    """The pixels of a PNG file of CIFAR-10's one kind: 32 by 32, in 8-bit RGB."""
    if not png.startswith(PNG_START):
        raise ValueError("an image is not a 32 by 32 RGB PNG file")
    stream, at = b"", 8
    while at < len(png):
        size, kind = struct.unpack_from(">I4s", png, at)
        if kind == b"IDAT":
            stream += png[at + 8 : at + 8 + size]
        at += size + 12

    pixels = bytearray()
    # Each row gets a black pixel on its left, and the first a black row above it.
    above = bytearray((SIDE + 1) * CHANNELS)
    lines = struct.iter_unpack(f"B{SIDE * CHANNELS}s", zlib.decompress(stream))
    for method, residuals in lines:
        if method not in PNG_PREDICTORS:
            raise ValueError(f"an image has the unknown filter {method}")
        predict, row = PNG_PREDICTORS[method], bytearray(CHANNELS)
        for i, residual in enumerate(residuals):
            row.append(
                (residual + predict(row[i], above[i + CHANNELS], above[i])) % 256
            )
        pixels += row[CHANNELS:]
        above = row
    return bytes(pixels)


def npy(dtype: str, shape: tuple[int, ...], data: bytes) -> bytes:
    """What `numpy.save` writes for an array of few dimensions."""
    header = f"{{'descr': {dtype!r}, 'fortran_order': False, 'shape': {shape}, }}"
    return b"\x93NUMPY\x01\x00\x76\x00" + f"{header:117}\n".encode() + data


class Upstream:
    """Makes the files of a manifest from their repositories."""

    def __init__(self, server: str, manifest: Path) -> None:
        self._server = server.rstrip("/")
        self._manifest = manifest
        self._pngs = functools.cache(self._download_pngs)

    def get(self, entry: Entry) -> bytes:
        derivations = {
            "none": self._file,
            "c-array": self._c_array,
            "cifar10-images": self._images,
            "cifar10-labels": self._labels,
        }
        if entry.derivation not in derivations:
            raise ValueError(f"unknown derivation '{entry.derivation}'")
        return derivations[entry.derivation](entry)

    def _download(self, path: str) -> bytes:
        url = f"{self._server}/{urllib.parse.quote(path)}"
        try:
            with urllib.request.urlopen(url, timeout=TIMEOUT_SECONDS) as response:
                return bytes(response.read())
        except (OSError, http.client.HTTPException) as error:
            raise OSError(f"{url}: {error}") from error

    def _file(self, entry: Entry) -> bytes:
        # Unlike raw.githubusercontent.com, this address resolves Git LFS pointers.
        return self._download(f"{entry.repository}/raw/{entry.commit}/{entry.path}")

    def _c_array(self, entry: Entry) -> bytes:
        array = re.search(rb"=\s*\{(.*?)\}", self._file(entry), re.DOTALL)
        if not array:
            raise ValueError(f"{entry.path} has no array")
        return bytes(int(byte, 16) for byte in re.findall(rb"0x\w+", array[1]))

    def _download_pngs(self, repository: str, commit: str) -> dict[str, bytes]:
        """By path. One archive is far quicker than thousands of requests."""
        data = self._download(f"{repository}/archive/{commit}.tar.gz")
        with tarfile.open(fileobj=io.BytesIO(data), mode="r|gz") as archive:
            return {
                member.name.partition("/")[2]: file.read()
                for member in archive
                if member.name.endswith(".png")
                and member.isfile()
                and (file := archive.extractfile(member))
            }

    def _samples(self, entry: Entry) -> list[tuple[bytes, int]]:
        """The chosen images of one split, each with the number of its class."""
        pngs = self._pngs(entry.repository, entry.commit)
        paths = sorted(path for path in pngs if path.startswith(f"{entry.path}/"))
        folders = [PurePosixPath(path).parent.name for path in paths]
        classes = sorted(set(folders))
        choice = self._manifest.with_name(f"corpus-cifar10-{entry.path}.txt")
        chosen = [int(word) for word in re.sub("#.*", "", choice.read_text()).split()]
        if max(chosen) >= len(paths):
            raise ValueError(f"{entry.path} has only {len(paths)} images")
        return [(pngs[paths[i]], classes.index(folders[i])) for i in chosen]

    def _images(self, entry: Entry) -> bytes:
        images = [decode_png(png) for png, _ in self._samples(entry)]
        minus_128 = bytes((value - 128) % 256 for value in range(256))
        shape = (len(images), SIDE, SIDE, CHANNELS)
        return npy("|i1", shape, b"".join(images).translate(minus_128))

    def _labels(self, entry: Entry) -> bytes:
        labels = [label for _, label in self._samples(entry)]
        return npy("<i4", (len(labels),), struct.pack(f"<{len(labels)}i", *labels))


def write_atomically(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    # A temporary file of its own would be readable by its owner alone.
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.write_bytes(data)
        draft.replace(path)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="utils/get-corpus", description=__doc__)
    parser.add_argument(
        "--check",
        action="store_true",
        help="only check the files, in CRIMP_CORPUS if it is set",
    )
    parser.add_argument(
        "--output",
        type=Path,
        default=DOWNLOADS,
        metavar="FOLDER",
        help="where the files go (default: corpus, in the checkout)",
    )
    parser.add_argument(
        "--server",
        default="https://github.com",
        metavar="URL",
        help="a mirror with GitHub's addresses",
    )
    parser.add_argument(
        "--manifest",
        type=Path,
        default=MANIFEST,
        metavar="FILE",
        help="the list of files (default: utils/corpus.tsv)",
    )
    return parser.parse_args()


def main() -> None:
    args = parse_arguments()
    named = named_folder()
    if named and not named.is_dir():
        sys.exit(f"get-corpus: CRIMP_CORPUS names {named}, which is not a folder")
    try:
        entries = read_manifest(args.manifest)
    except (OSError, TypeError) as error:
        sys.exit(f"get-corpus: cannot read {args.manifest}: {error}")
    folder = named if named and args.check else args.output
    upstream = Upstream(args.server, args.manifest)

    def provide(entry: Entry) -> None:
        if entry.is_in(folder):
            return
        if args.check:
            raise ValueError("it is missing, or has the wrong SHA-256")
        print(entry.file, file=sys.stderr)
        data = (named / entry.file).read_bytes() if named else upstream.get(entry)
        if not entry.matches(data):
            raise ValueError(f"{named or entry.repository} gave the wrong SHA-256")
        write_atomically(folder / entry.file, data)

    failed = 0
    for entry in entries:
        try:
            provide(entry)
        except FAILURES as error:
            print(f"get-corpus: {entry.file}: {error}", file=sys.stderr)
            failed += 1
    if failed:
        sys.exit(f"get-corpus: {folder} lacks {failed} of {len(entries)} files")
    print(f"{folder} has all {len(entries)} files", file=sys.stderr)


if __name__ == "__main__":
    main()
