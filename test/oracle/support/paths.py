"""Where the tools and the models are."""

from corpus_files import CORPUS, corpus_files
from tool_runner import BIN as BIN
from tool_runner import ROOT as ROOT

DIGITS = ROOT / "examples" / "digits.tflite"
# The one model of the corpus that crimp does not import.
ODD_REFUSED = "litert_npu_dispatch_qualcomm"


def corpus_names(folder):
    return [path.stem for path in corpus_files(f"{folder}/*.tflite")]


def corpus_model(folder, name):
    return (CORPUS / folder / f"{name}.tflite").read_bytes()
