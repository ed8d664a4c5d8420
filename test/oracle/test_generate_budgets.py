"""The goals of `crimp generate`, and its budgets with and without --lossy."""

import shutil

import numpy as np
import pytest

from .support import digits, networks
from .support.generating import M4, generate, least, refusal, run_self_tests, snapshot
from .support.paths import DIGITS


@pytest.mark.parametrize("goal", ["balanced", "speed"])
@pytest.mark.parametrize("memory", ["flash", "ram"])
def test_a_refused_budget_states_one_that_is_met(crimp, memory, goal):
    flags = M4, f"--optimize={goal}"
    budget = least(refusal(crimp, DIGITS, *flags, f"--max-{memory}=1K"))
    assert least(refusal(crimp, DIGITS, *flags, f"--max-{memory}=0")) == budget
    _, report = generate(crimp, DIGITS, *flags, f"--max-{memory}={budget}")
    assert report[memory]["total"] <= budget


def test_both_budgets_hold_at_once(crimp):
    ram = least(refusal(crimp, DIGITS, M4, "--max-ram=0", "--max-flash=0"))
    error = refusal(crimp, DIGITS, M4, f"--max-ram={ram}", "--max-flash=0")
    assert "within --max-ram" in error
    budgets = f"--max-ram={ram}", f"--max-flash={least(error)}"
    folder, report = generate(crimp, DIGITS, M4, *budgets)
    assert report["ram"]["total"] <= ram and report["flash"]["total"] <= least(error)
    crimp.run("verify", DIGITS, folder)


def test_each_goal_wins_at_its_own_figure(crimp):
    figures = {}
    for goal in ("balanced", "size", "speed", "ram"):
        _, report = generate(crimp, DIGITS, M4, f"--optimize={goal}")
        figures[goal] = {
            "size": report["flash"]["total"],
            "speed": report["instructions"],
            "ram": report["ram"]["total"],
        }
    for goal in ("size", "speed", "ram"):
        # The planner's own figures are only close to the final ones.
        assert figures[goal][goal] <= 1.02 * min(f[goal] for f in figures.values())


LOSSY = M4, "--lossy", "--max-flash=36000"


def test_lossy_code_equals_the_changed_model(crimp):
    assert "or less with --lossy" in refusal(crimp, DIGITS, M4, LOSSY[-1])
    folder, report = generate(crimp, DIGITS, *LOSSY, "--self-test")
    assert 32000 < report["flash"]["total"] <= 36000 < report["lossy"]["lossless_size"]
    assert report["lossy"]["changed_tensors"] and not report["lossy"]["fidelity"]
    assert run_self_tests(crimp, folder, "digits") == 0
    crimp.run("verify", folder / "digits.lossy.tflite", folder)
    done = crimp.run("verify", DIGITS, folder, status=1)
    assert "verify c/digits.lossy.tflite instead" in done.stderr


def test_lossy_learns_from_inputs(crimp):
    np.save(crimp.folder / "x.npy", digits.calibration_images(60))
    _, report = generate(crimp, DIGITS, *LOSSY, "--calibration=x.npy")
    assert report["flash"]["total"] <= 36000
    assert report["lossy"]["calibration_samples"] == 48
    assert report["lossy"]["fidelity"]["agreement"] > 0.9


def test_lossy_states_the_least_flash_too(crimp):
    model, flags = crimp.file(networks.mlp((128, 64, 8))), (M4, "--lossy")
    budget = least(refusal(crimp, model, *flags, "--max-flash=0"))
    done = crimp.run("generate", model, "-o", "c", *flags, f"--max-flash={budget}")
    assert "The effect on accuracy was not measured." in done.stdout


def test_lossy_keeps_to_an_agreement(crimp):
    model = crimp.file(networks.mlp((128, 64, 8)))
    inputs = np.random.default_rng(0).integers(-128, 128, (200, 128), np.int8)
    np.save(crimp.folder / "x.npy", inputs)
    flags = M4, "--lossy", "--calibration=x.npy"
    _, report = generate(crimp, model, *flags, "--min-agreement=0.3")
    assert report["lossy"]["fidelity"]["agreement"] >= 0.3
    assert report["optimize"] == "size"
    assert report["flash"]["total"] < report["lossy"]["lossless_size"]
    budget = f"--max-flash={report['flash']['total']}"
    error = refusal(crimp, model, *flags, "--min-agreement=1", budget)
    assert "--min-agreement is not met within --max-flash" in error


def test_lossy_changes_no_weight_that_would_be_stored_plain(crimp):
    model = crimp.file(networks.mlp((128, 64, 8)))
    inputs = np.random.default_rng(0).integers(-128, 128, (200, 128), np.int8)
    np.save(crimp.folder / "x.npy", inputs)
    flags = "--lossy", "--calibration=x.npy", "--min-agreement=0.3", "--optimize=speed"
    folder, report = generate(crimp, model, *flags)
    assert report["lossy"]["changed_tensors"] == 0
    crimp.run("verify", model, folder)


def test_lossy_changes_nothing_that_fits(crimp):
    plain, _ = generate(crimp, DIGITS, folder="plain")
    folder, report = generate(crimp, DIGITS, "--lossy", "--max-flash=1M")
    assert report["lossy"]["changed_tensors"] == 0
    assert snapshot(folder) == snapshot(plain)


def test_lossy_replaces_no_model_of_the_users(crimp):
    model = crimp.file(networks.mlp((128, 64, 8)))
    budget = least(refusal(crimp, model, M4, "--max-flash=0")) - 500
    (crimp.folder / "c").mkdir()
    shutil.copy(DIGITS, crimp.folder / "c" / "net.lossy.tflite")
    error = refusal(crimp, model, M4, "--name=net", "--lossy", f"--max-flash={budget}")
    assert "c/net.lossy.tflite: the changed model would replace this" in error
