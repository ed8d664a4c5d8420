"""The public models and images that tests use: which they are, and where."""

import csv
import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
MANIFEST = ROOT / "utils" / "corpus.tsv"
DOWNLOADS = ROOT / "corpus"


@dataclass(frozen=True)
class Entry:
    """A row of the manifest."""

    file: str
    """The path in the corpus."""
    repository: str
    commit: str
    path: str
    """The path in the repository."""
    derivation: str
    """How get_corpus.py makes the file from what is at `path`."""
    sha256: str
    """Of the file in the corpus, and so after the derivation."""
    licence: str
    note: str

    def matches(self, data: bytes) -> bool:
        return hashlib.sha256(data).hexdigest() == self.sha256

    def is_in(self, folder: Path) -> bool:
        path = folder / self.file
        return path.is_file() and self.matches(path.read_bytes())


def read_manifest(path: Path = MANIFEST) -> list[Entry]:
    with path.open(encoding="utf-8", newline="") as file:
        return [Entry(**row) for row in csv.DictReader(file, delimiter="\t")]


def named_folder() -> Path | None:
    """A copy of the corpus that the user already has."""
    name = os.environ.get("CRIMP_CORPUS")
    return Path(name).resolve() if name else None
