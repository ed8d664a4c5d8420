"""Where the tools and the models are."""

import os
from pathlib import Path

from corpus_files import CORPUS, corpus_files

ROOT = Path(__file__).resolve().parents[3]
BIN = Path(os.environ.get("CRIMP_BIN", ROOT / "build" / "bin")).resolve()
DIGITS = ROOT / "examples" / "digits.tflite"
# The one model of the corpus that crimp does not import.
ODD_REFUSED = "litert_npu_dispatch_qualcomm"


def corpus_names(folder):
    return [path.stem for path in corpus_files(f"{folder}/*.tflite")]


def corpus_model(folder, name):
    return (CORPUS / folder / f"{name}.tflite").read_bytes()
