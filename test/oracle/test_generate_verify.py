"""`crimp verify MODEL DIR`, and the self-test of generated C."""

import re
import signal

import numpy as np

from .support import digits, layers
from .support.builder import Model
from .support.generating import (
    generate,
    run_self_tests,
    small_model,
)
from .support.paths import DIGITS


def change_weights(source):
    """Overwrites the first line of the first array of weights."""
    text = source.read_text()
    line = re.search(r"_weights\[\d+\] = \{\n(.*)", text)
    changed = re.sub(r"-?\w+", "127", line[1])
    source.write_text(text[: line.start(1)] + changed + text[line.end(1) :])


def test_a_changed_weight_is_noticed(crimp):
    model = crimp.file(small_model())
    folder, _ = generate(crimp, model, "--name=net", "--self-test", "--optimize=speed")
    assert run_self_tests(crimp, folder, "net") == 0
    assert crimp.json("verify", model, folder) == {
        "equivalent": True,
        "samples": 32,
        "tolerance": 0,
    }

    change_weights(folder / "net.c")
    assert run_self_tests(crimp, folder, "net") != 0
    done = crimp.run("verify", model, folder, "--json", status=1)
    assert re.search(r"c/net.c: differs from .* of output 0, for sample", done.stderr)
    assert '"equivalent": false' in done.stdout


def test_floats_at_both_ends_are_tested_too(crimp):
    model = Model()
    g, shape = model.main, [1, 16]
    x = layers.activation(g, shape, layers.INT8)
    g.op("QUANTIZE", [g.input(shape)], x)
    y = layers.dense(g, x, 5, layers.INT8)
    g.output(g.op("DEQUANTIZE", [y], g.tensor([1, 5])))
    source = crimp.file(model)
    folder, _ = generate(crimp, source, "--name=net", "--self-test")
    assert "float *net_input0(" in (folder / "net.h").read_text()
    assert run_self_tests(crimp, folder, "net") == 0
    crimp.run("verify", source, folder)


def test_verify_knows_another_model(crimp):
    folder, _ = generate(crimp, small_model())

    def error(model):
        return crimp.run("verify", crimp.file(model), folder, status=1).stderr

    assert "generate it again from that model" in error(small_model(seed=1))
    assert "other inputs or outputs" in error(DIGITS)


def test_verify_takes_inputs_and_chooses_by_name(crimp):
    folder, _ = generate(crimp, DIGITS)
    other = crimp.file(small_model())
    generate(crimp, other, "--name=other")
    np.save(crimp.folder / "x.npy", digits.calibration_images(7))
    done = crimp.run("verify", DIGITS, folder, "--inputs=x.npy")
    assert "same bits as TensorFlow Lite Micro, on 7 inputs" in done.stdout
    assert "has digits, other" in crimp.run("verify", other, folder, status=2).stderr
    crimp.run("verify", other, folder, "--name=other")
    crimp.run("verify", other, folder, "--name=other", "--inputs=x.npy", status=1)
    crimp.run("verify", DIGITS, folder, "--inputs=x.npy", "--labels=x.npy", status=2)


def test_verify_says_what_it_lacks(crimp, monkeypatch):
    assert "has no C from" in crimp.run("verify", DIGITS, ".", status=1).stderr
    folder, _ = generate(crimp, DIGITS)
    monkeypatch.setenv("CC", "no-such-compiler")
    assert "CC names" in crimp.run("verify", DIGITS, folder, status=1).stderr


def test_verify_takes_a_compiler_with_flags(crimp, monkeypatch):
    model = crimp.file(small_model())
    folder, _ = generate(crimp, model, folder="my c")
    monkeypatch.setenv("CC", "gcc -std=c99 -fsanitize=address")
    crimp.run("verify", model, folder)


def test_a_signal_leaves_no_program_of_verify(crimp, monkeypatch):
    source = crimp.file(small_model())
    folder, _ = generate(crimp, source)
    compiler = crimp.file("#!/bin/sh\nkill -TERM $PPID\n", ".sh")
    compiler.chmod(0o755)
    scratch = crimp.path("")
    scratch.mkdir()
    monkeypatch.setenv("CC", str(compiler))
    monkeypatch.setenv("TMPDIR", str(scratch))
    crimp.run("verify", source, folder, status=-signal.SIGTERM)
    assert not list(scratch.iterdir())
