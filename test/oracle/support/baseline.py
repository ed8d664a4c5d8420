"""What TFLM with CMSIS-NN took, for each model and device."""

import csv

from .paths import ROOT

with (ROOT / "benchmarks" / "tflm-baseline.tsv").open(newline="") as file:
    BASELINE = list(csv.DictReader(file, delimiter="\t"))
