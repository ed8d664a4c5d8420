"""Where the tools and the models are."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]
BIN = Path(os.environ.get("CRIMP_BIN", ROOT / "build" / "bin")).resolve()
DIGITS = ROOT / "examples" / "digits.tflite"
CORPUS = ROOT.parent / "shared" / "corpus"

needs_corpus = pytest.mark.skipif(
    not CORPUS.is_dir(), reason="no model corpus beside the checkout"
)


def corpus_names(folder):
    return sorted(path.stem for path in (CORPUS / folder).glob("*.tflite"))


def corpus_model(folder, name):
    return (CORPUS / folder / f"{name}.tflite").read_bytes()
