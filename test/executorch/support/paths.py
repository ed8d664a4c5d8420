"""Where the tools and the models are."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]
BIN = Path(os.environ.get("CRIMP_BIN", ROOT / "build" / "bin")).resolve()
CORPUS = ROOT.parent / "shared" / "corpus"

needs_corpus = pytest.mark.skipif(
    not CORPUS.is_dir(), reason="no model corpus beside the checkout"
)


def each_corpus_file(pattern):
    """Runs a test once for each matching file, as its `source`."""
    files = sorted((CORPUS / "executorch").glob(pattern))
    each = pytest.mark.parametrize("source", files, ids=lambda path: path.name)
    return lambda test: needs_corpus(each(test))
