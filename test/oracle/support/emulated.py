"""Runs generated C on an emulated board, and compares it with TFLM."""

from .generated import assert_outputs_agree


def joined(arrays):
    return b"".join(array.tobytes() for array in arrays)


def generate_for(crimp, model, device, goal, *budgets):
    """Returns a folder that `Toolchain.build` takes, and the report."""
    folder = crimp.path("")
    flags = "--name=model", f"--device={device}", f"--optimize={goal}", *budgets
    return folder, crimp.json("generate", crimp.file(model), "-o", folder, *flags)


def assert_board_agrees(toolchain, folder, runs, tolerance=0):
    """`runs` are from `reference_runs`. Returns the firmware and its figures."""
    firmware = toolchain.build(folder)
    result = firmware.run([joined(inputs) for inputs, _ in runs])
    assert_outputs_agree(b"".join(result.outputs), runs, tolerance, f"in {folder}")
    assert firmware.static_ram == 0
    return firmware, result


def assert_report_holds(report, firmware, result):
    """For the board's own compiler at -O2, which the estimates are made for."""
    assert report["ram"]["arena"] == firmware.interface.arena
    assert result.stack <= report["ram"]["stack"]
    error = report["flash"]["total"] - firmware.flash
    assert abs(error) <= max(0.05 * firmware.flash, 400)
