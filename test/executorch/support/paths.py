"""Where the tools and the models are."""

import os
from pathlib import Path

import pytest
from corpus_files import corpus_files, needs_corpus

ROOT = Path(__file__).resolve().parents[3]
BIN = Path(os.environ.get("CRIMP_BIN", ROOT / "build" / "bin")).resolve()


def each_corpus_file(pattern):
    """Runs a test once for each matching file, as its `source`."""
    files = corpus_files(f"executorch/{pattern}")
    each = pytest.mark.parametrize("source", files, ids=lambda path: path.name)
    return lambda test: needs_corpus(each(test))
