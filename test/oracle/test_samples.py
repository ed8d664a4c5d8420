"""Files of inputs, and crimp verify --inputs."""

import numpy as np
import pytest

from .support import digits, layers, tflm
from .support.builder import Model, table
from .support.compiled import save
from .support.layers import INT8
from .support.paths import DIGITS
from .support.tools import UNLIMITED


def two_inputs():
    model = Model()
    g = model.main
    left, right = (
        g.input([1, 64], "int8", INT8.activation_quant(), name)
        for name in ("left", "right")
    )
    both = g.op(
        "SUB", [left, right], layers.activation(g, [1, 64], INT8), table("SubOptions")
    )
    g.output(layers.dense(g, both, 64, INT8))
    model.signature("serving_default", g)
    return model


def archive(crimp, **arrays):
    path = crimp.path(".npz")
    np.savez(path, **arrays)
    return path


def test_verify_gives_the_figures_of_the_real_runtime(crimp):
    lossy = crimp.compress(DIGITS, "--lossy", UNLIMITED, "--max-size=14000")
    images, labels = (array[:100] for array in digits.held_out())
    flags = (f"--inputs={save(crimp, images)}", f"--labels={save(crimp, labels)}")
    report = crimp.json("verify", DIGITS, lossy.path, *flags)

    a, b = (
        (np.concatenate(tflm.run_each(model, digits.quantize(images)[:, None])) + 128.0)
        / 256
        for model in (DIGITS.read_bytes(), lossy.data)
    )
    assert report["runtime"] == "TensorFlow Lite Micro"
    assert report["agreement"] == pytest.approx(np.mean(a.argmax(1) == b.argmax(1)))
    assert report["relative_error"] == pytest.approx(
        np.linalg.norm(a - b) / np.linalg.norm(a)
    )
    assert report["largest_error"] == pytest.approx(np.abs(a - b).max())
    assert report["accuracy"] == pytest.approx(
        {"a": np.mean(a.argmax(1) == labels), "b": np.mean(b.argmax(1) == labels)}
    )
    assert report["agreement"] < 1
    crimp.run("verify", DIGITS, lossy.path, *flags, "--min-agreement=1", status=1)
    crimp.run("verify", DIGITS, lossy.path, status=1)


@pytest.mark.parametrize(
    ("shape", "count"),
    [
        ((24, 24, 1), 1),
        ((1, 24, 24, 1), 1),
        ((3, 24, 24, 1), 3),
        ((3, 1, 24, 24, 1), 3),
    ],
)
def test_samples_come_with_or_without_a_batch_axis(crimp, shape, count):
    report = crimp.json(
        "verify", DIGITS, DIGITS, f"--inputs={save(crimp, np.zeros(shape))}"
    )
    assert (report["samples"], report["relative_error"]) == (count, 0)


def test_several_inputs_go_by_name(crimp):
    left, right = np.random.default_rng(0).integers(-60, 60, (2, 60, 64), np.int8)
    model = crimp.file(two_inputs())
    budget = f"--max-size={len(crimp.compress(model, UNLIMITED).data) - 300}"

    def compress(**arrays):
        calibration = f"--calibration={archive(crimp, **arrays)}"
        return crimp.compress(model, "--lossy", UNLIMITED, budget, calibration).data

    expected = compress(left=left, right=right)
    assert compress(right=right, left=left) == expected
    assert compress(arr_1=right, arr_0=left) == expected
    assert compress(arr_0=right, left=left, right=right) == expected
    assert compress(left=right, right=left) != expected
    for arrays, cause in [
        ({"left": left}, '"right"'),
        ({"left": left, "right": right[:9]}, "9 samples"),
    ]:
        path = archive(crimp, **arrays)
        assert cause in crimp.refusal(
            model, "--lossy", "--max-size=2900", f"--calibration={path}"
        )


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (
            np.zeros((60, 28, 28, 1), np.int8),
            "is int8[1, 24, 24, 1], or floats to quantize, "
            "but the file holds int8[60, 28, 28, 1]",
        ),
        (
            np.zeros((60, 24, 24, 1), np.uint8),
            "but the file holds uint8[60, 24, 24, 1]",
        ),
        (np.full((60, 24, 24, 1), np.nan), "NaN"),
        (np.zeros((0, 24, 24, 1), np.int8), "no samples"),
    ],
)
def test_wrong_samples_are_refused(crimp, array, cause):
    path = save(crimp, array)
    message = crimp.refusal(DIGITS, "--lossy", "--max-size=1M", f"--calibration={path}")
    assert path.name in message
    assert cause in message


def test_few_and_badly_scaled_samples_get_warnings(crimp):
    path = save(crimp, 255 * digits.calibration_images(10))
    warnings = crimp.compress(
        DIGITS, "--lossy", "--max-size=1M", f"--calibration={path}"
    ).warnings
    assert "beyond the range" in warnings[0]
    assert "10 samples are few" in warnings[1]


def test_a_damaged_archive_is_refused(crimp):
    whole = archive(crimp, image=digits.calibration_images(2)).read_bytes()
    for damaged in (whole[:-10], whole[:500] + b"\xff" + whole[501:]):
        done = crimp.run(
            "verify",
            DIGITS,
            DIGITS,
            f"--inputs={crimp.file(damaged, '.npz')}",
            status=1,
        )
        assert ".npz: " in done.stderr


def test_a_missing_runtime_says_what_to_install(crimp, monkeypatch):
    bare = crimp.file('#!/bin/sh\nexec /usr/bin/python3 -I -S "$@"\n', ".sh")
    bare.chmod(0o755)
    monkeypatch.setenv("CRIMP_PYTHON", str(bare))
    path = save(crimp, digits.calibration_images(1))
    done = crimp.run("verify", DIGITS, DIGITS, f"--inputs={path}", status=1)
    assert "install ai-edge-litert and tflite-micro" in done.stderr


def test_both_models_run_on_one_runtime(crimp):
    """LiteRT loads only the first, and rounds otherwise than TFLM."""
    stripped = crimp.compress(DIGITS, "--codecs=none").path
    path = save(crimp, digits.held_out()[0][:30])
    report = crimp.json("verify", DIGITS, stripped, f"--inputs={path}")
    assert (report["runtime"], report["largest_error"]) == ("TensorFlow Lite Micro", 0)


def test_the_samples_are_never_overwritten(crimp):
    path = archive(crimp, x=digits.calibration_images(3), y=np.arange(3))
    flags = ("--lossy", "--max-size=1M", f"--calibration={path}")
    crimp.compress(DIGITS, *flags)
    crimp.run("compress", DIGITS, *flags, "-o", path, status=2)
