"""The models that `crimp generate` takes, and those that it refuses."""

import re
import subprocess

import pytest

from .support.builder import Model, quant
from .support.generating import (
    M4,
    generate,
    refusal,
    small_model,
    snapshot,
)
from .support.paths import BIN, DIGITS, ROOT


@pytest.mark.parametrize("form", ["small.tflite", "small.cc"])
def test_every_form_of_a_model_gives_the_same_code(crimp, form):
    flags = "--target=tflm-reference", "--max-arena=unlimited", "--strip=none"
    packed = crimp.json("compress", DIGITS, "-o", form, *flags)
    assert "AddDecode()" in packed["new_registrations"]
    plain, expected = generate(crimp, DIGITS, M4, folder="plain")
    folder, report = generate(crimp, crimp.folder / form, M4, "--name=digits")
    assert snapshot(folder) == snapshot(plain)
    for figure in ("flash", "arena", "instructions"):
        assert report["tflm"][figure] == pytest.approx(expected["tflm"][figure], 0.05)
    crimp.run("verify", form, folder)


def test_a_model_may_come_from_a_pipe(crimp):
    command = [BIN / "crimp", "generate", "-", "-o", "c"]
    subprocess.run(command, input=small_model(), cwd=crimp.folder, check=True)
    assert (crimp.folder / "c" / "model.h").exists()


def test_one_error_lists_all_that_is_unsupported(crimp):
    model = Model()
    g = model.main
    x = g.input([4], "int8", quant(1))
    for name in ("CUMSUM", "SIN", "CUMSUM"):
        x = g.op(name, [x], g.tensor([4], "int8", quant(1)))
    real = g.op("DEQUANTIZE", [x], g.tensor([4]))
    g.output(g.op("GELU", [real], g.tensor([4])))
    error = refusal(crimp, model)
    assert re.search(r"for this model: CUMSUM .*2 times.*; SIN .*; GELU ", error)


def test_other_kinds_of_model_are_refused(crimp):
    program = ROOT / "test" / "Golden" / "Inputs" / "compressed.pte"
    assert "C is generated from TFLite and TOSA models" in refusal(crimp, program)
