"""crimp_add_model's keywords that need a runtime, to calibrate or to get answers."""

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

SELF_TEST = """
#include "digits.h"
static _Alignas(16) char arena[DIGITS_ARENA_BYTES];
int main(void) { return digits_self_test(arena, 0); }
"""


def configure(tmp_path, project, main):
    """Returns the build folder."""
    (tmp_path / "CMakeLists.txt").write_text(project)
    (tmp_path / "main.c").write_text(main)
    package, build = tmp_path / "package", tmp_path / "b"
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
    return build


def test_firmware_links_generated_code_that_tests_itself(tmp_path):
    keywords = PROJECT[PROJECT.index("LOSSY") : PROJECT.rindex(")")]
    project = PROJECT.replace(keywords, "GENERATE SELF_TEST")
    build = configure(tmp_path, project, SELF_TEST)
    environment = {**os.environ, "CRIMP_PYTHON": sys.executable}
    check_output("cmake", "--build", build, env=environment)
    check_output(build / "firmware")


def test_firmware_links_a_calibrated_model(crimp, tmp_path):
    build, inputs = configure(tmp_path, PROJECT, MAIN), tmp_path / "my inputs.npy"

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
