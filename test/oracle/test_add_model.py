"""crimp_add_model's lossy keywords, which need a runtime to calibrate on."""

import os
import sys

import numpy as np

from .support import paths, tflm
from .support.compiled import check_output

BUDGET = 20000
PROJECT = f"""
cmake_minimum_required(VERSION 3.20)
project(Firmware LANGUAGES C)
find_package(Crimp REQUIRED)
add_executable(firmware main.c)
crimp_add_model(firmware "{paths.DIGITS}"
  LOSSY MAX_SIZE {BUDGET} CALIBRATION "my inputs.npy")
"""
MAIN = """
#include "digits.h"
#include <stdio.h>
int main(void) { return fwrite(digits, digits_len, 1, fopen("linked", "wb")) != 1; }
"""


def test_firmware_links_a_calibrated_model(crimp, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(PROJECT)
    (tmp_path / "main.c").write_text(MAIN)
    inputs, package, build = (tmp_path / n for n in ("my inputs.npy", "package", "b"))
    install = ("cmake", "--install", paths.BIN.parent, "--prefix", package)
    for component in ("Package", "crimp"):
        check_output(*install, "--component", component)
    check_output(
        "cmake",
        "-GNinja",
        "-S",
        tmp_path,
        "-B",
        build,
        f"-DCMAKE_PREFIX_PATH={package}",
    )

    # New inputs alone must give a new model.
    linked = []
    for seed in range(2):
        rng = np.random.default_rng(seed)
        np.save(inputs, rng.integers(-128, 128, (60, 24, 24, 1), np.int8))
        environment = {**os.environ, "CRIMP_PYTHON": sys.executable}
        check_output("cmake", "--build", build, env=environment)
        check_output(build / "firmware", cwd=tmp_path)
        linked.append((tmp_path / "linked").read_bytes())
    assert linked[0] != linked[1]

    flags = ("--lossy", f"--max-size={BUDGET}", f"--calibration={inputs}")
    assert linked[1] == crimp.compress(paths.DIGITS, *flags).data
    assert len(linked[1]) <= BUDGET
    assert tflm.run(linked[1])
