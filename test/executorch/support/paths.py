"""Where the tools and the models are."""

import pytest
from corpus_files import corpus_files, needs_corpus
from tool_runner import BIN as BIN
from tool_runner import ROOT as ROOT


def each_corpus_file(pattern):
    """Runs a test once for each matching file, as its `source`."""
    files = corpus_files(f"executorch/{pattern}")
    each = pytest.mark.parametrize("source", files, ids=lambda path: path.name)
    return lambda test: needs_corpus(each(test))
