"""The corpus as tests see it.

Lists of files come from the manifest and not from the folder, so that without the
folder each test is still there, and counts as skipped.
"""

from pathlib import Path

import pytest
from corpus_manifest import DOWNLOADS, named_folder, read_manifest

CORPUS = named_folder() or DOWNLOADS
_ENTRIES = read_manifest()

HAS_CORPUS = all(entry.is_in(CORPUS) for entry in _ENTRIES)
NO_CORPUS = f"{CORPUS} is not the whole corpus; see utils/get-corpus"
needs_corpus = pytest.mark.skipif(not HAS_CORPUS, reason=NO_CORPUS)


def corpus_files(pattern: str) -> list[Path]:
    """Those that match a pattern such as `odd/*.tflite`, present or not."""
    return sorted(CORPUS / e.file for e in _ENTRIES if Path(e.file).match(pattern))
