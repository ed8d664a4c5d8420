"""The Python package, over the library of the ordinary build."""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from .support.paths import BIN, DIGITS, ROOT

PACKAGES = BIN.parent / "python"
GOLDEN = ROOT / "test" / "Golden" / "Inputs"
MODEL = DIGITS.read_bytes()
IMAGES = np.random.default_rng(0).random((80, 24, 24, 1), dtype=np.float32)
# Less than any lossless result.
SMALL = 36_000


@pytest.fixture
def api(monkeypatch, tmp_path_factory):
    """The package. It must leave no temporary file, whatever happens."""
    scratch = tmp_path_factory.mktemp("scratch")
    monkeypatch.setenv("TMPDIR", str(scratch))
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    monkeypatch.delenv("CRIMP_PYTHON", raising=False)
    monkeypatch.syspath_prepend(PACKAGES)
    import crimp

    yield crimp
    assert not list(scratch.iterdir())
    assert "CRIMP_PYTHON" not in os.environ


def python(*args, **options):
    return subprocess.run(
        [sys.executable, *map(str, args)],
        env={**os.environ, "PYTHONPATH": str(PACKAGES)},
        capture_output=True,
        check=False,
        **options,
    )


def test_compress_matches_the_tool(api, crimp, frugal):
    flags = "--strip=all", "--codecs=lut,huffman", "--max-arena=30K"
    expected = crimp.compress(DIGITS, *flags)
    result = api.compress(
        MODEL,
        strip="all",
        codecs=["lut", "huffman"],
        max_arena="30K",
        firmware_has=["decode", "concatenation"],
        threads=1,
    )
    assert result.data == expected.data
    assert result.report["tensors"] == expected.report["tensors"]
    assert result.report["before"]["path"] == "model"
    # No flag outlives its call.
    assert api.compress(DIGITS).data == frugal.compress(DIGITS).data != result.data


def test_generate_matches_the_tool(api, crimp, tmp_path):
    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    flags = "--name=model", "--device=cortex-m4", "--optimize=ram", "--max-flash=1M"
    expected = crimp.json("generate", DIGITS, "-o", theirs, *flags, "--self-test")
    outcome = api.generate(
        MODEL, ours, device="cortex-m4", optimize="ram", max_flash="1M", self_test=True
    )
    assert outcome.report == {**expected, "input": "model", "output": str(ours)}
    assert "<table>" in outcome._repr_html_()
    for name in expected["files"]:
        assert (ours / name).read_bytes() == (theirs / name).read_bytes()


def test_verify_takes_a_folder(api, tmp_path):
    for name in ("one", "two"):
        api.generate(DIGITS, tmp_path, name=name)
    assert api.verify(MODEL, tmp_path, name="two", inputs=IMAGES[:3]).report == {
        "equivalent": True,
        "samples": 3,
        "tolerance": 0,
    }
    with pytest.raises(api.UsageError, match="has one, two"):
        api.verify(MODEL, tmp_path)


def test_generate_raises_and_writes_nothing(api, tmp_path):
    with pytest.raises(api.CrimpError, match="--max-flash=1000 is not met"):
        api.generate(MODEL, tmp_path / "c", max_flash=1e3, calibration=[], lossy=False)
    with pytest.raises(api.UsageError, match="cannot optimize for 'fun'"):
        api.generate(MODEL, tmp_path / "c", optimize="fun")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "command", ["generate", "compress", "pack", "inspect", "verify"]
)
def test_every_flag_is_a_keyword(api, crimp, command):
    flags = re.findall(r"^  --([a-z-]+)", crimp.run(command, "--help").stdout, re.M)
    keywords = {flag.replace("-", "_") for flag in flags}
    keywords -= {"help", "help_list", "input", "json", "version"}
    assert keywords and keywords <= set(getattr(api, command).__annotations__)


@pytest.mark.parametrize("name", ["plain.tflite", "tosa-plain.mlir", "compressed.pte"])
def test_round_trip_in_memory(api, name):
    model = (GOLDEN / name).read_bytes()
    small = api.compress(model).data
    plain = api.decompress(small)
    assert api.verify(model, plain.data).report["equivalent"]
    assert api.diff(model, small).report["size_change"] == len(small) - len(model)
    for outcome in plain, api.inspect(small), api.diff(model, small):
        assert "<table>" in outcome._repr_html_()


def test_pack_moves_data_in_and_out(api, tmp_path):
    program, data = GOLDEN / "external.pte", GOLDEN / "external.ptd"
    whole = api.pack([program.read_bytes(), data.read_bytes()])
    api.verify(program, whole.data, data=data)
    split = api.pack(whole.data, tmp_path / "a.pte", external_data="a.ptd")
    assert split.data == (tmp_path / "a.pte").read_bytes()
    assert "a.ptd" in split._repr_html_()
    api.verify(split.data, whole.data, data=[tmp_path / "a.ptd"])


@pytest.mark.parametrize("name", ["-", "--help", "@a", "mod\u00e8le 1"])
def test_a_path_is_only_a_path(api, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    assert api.pack(MODEL, name).data == Path(name).read_bytes()
    api.verify(name, MODEL)


def test_calibration_allows_loss_unless_refused(api):
    result = api.compress(MODEL, max_size=SMALL, calibration=IMAGES)
    assert len(result.data) <= SMALL
    assert result.report["lossy"]["fidelity"]["samples"] > 0
    assert "Top-1 agreement" in result._repr_html_()
    with pytest.raises(api.CrimpError, match="max-size"):
        api.compress(MODEL, max_size=SMALL, calibration=IMAGES, lossy=False)


def test_inputs_may_be_arrays_dictionaries_or_files(api, tmp_path):
    other = api.compress(MODEL, max_size=SMALL, lossy=True).data
    np.save(tmp_path / "x.npy", IMAGES)
    forms = tmp_path / "x.npy", {"serving_default_image:0": np.asfortranarray(IMAGES)}
    a, b = (api.verify(MODEL, other, inputs=x, labels=[1] * 80).report for x in forms)
    assert a == b
    assert a["samples"] == 80 and a["relative_error"] > 0


def test_errors_carry_the_message(api, tmp_path, capfd):
    output = tmp_path / "old"
    output.write_bytes(b"old")
    with pytest.raises(api.CrimpError, match=r"^model: not a TFLite model"):
        api.compress(b"nonsense, at some length", output)
    assert output.read_bytes() == b"old"
    with pytest.raises(api.CrimpError):
        api.verify(MODEL, GOLDEN / "plain.tflite")
    with pytest.raises(api.UsageError, match=r"^--max-size=big is not a size"):
        api.compress(MODEL, max_size="big")
    with pytest.raises(api.UsageError, match="strip level"):
        api.compress(MODEL, strip="most")
    with pytest.raises(TypeError):
        api.inspect(3)
    assert capfd.readouterr() == ("", "")


def test_warnings_are_python_warnings(api, tmp_path):
    with pytest.warns(api.CrimpWarning, match="lists") as caught:
        api.pack(GOLDEN / "constants.const_loader", tmp_path / "a.safetensors")
    assert caught[0].filename == __file__


def test_names_stay_text(api):
    model = MODEL.replace(b"digits/dense/kernel", b"<script>\x1b[2J\xff</td>&")
    report = api.inspect(model).report
    assert "<script>" not in report._repr_html_()
    assert "&lt;script&gt;" in report._repr_html_()
    assert "<script>" in str(report) and "\x1b" not in str(report)


def test_the_runtime_imports_nothing_from_the_folder(api, tmp_path, monkeypatch):
    for name in ("json", "typing", "numpy"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('imported')")
    monkeypatch.chdir(tmp_path)
    assert api.verify(MODEL, MODEL, inputs=IMAGES).report["agreement"] == 1


def test_threads_may_call_at_once(api):
    levels = ["none", "all"] * 2
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda s: api.compress(MODEL, strip=s), levels))
    assert [result.report["strip"] for result in results] == levels


def test_signal_handlers_are_left_alone(api):
    def caught():
        status = Path("/proc/self/status").read_text()
        # Beyond the standard signals lie those of the thread library.
        return int(re.search(r"SigCgt:\s*(\w+)", status)[1], 16) % 2**31

    before = caught()
    api.compress(MODEL)
    assert caught() == before


def test_an_interrupt_stops_the_call(api, tmp_path, monkeypatch):
    class InterruptedEvent(threading.Event):
        """Presses Ctrl-C when the library first asks whether to stop."""

        def is_set(self):
            # The pause lets the main thread settle into its wait.
            if not self.wait(0.2):
                signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
                assert self.wait(60)
            return True

    monkeypatch.setattr(api._library, "Event", InterruptedEvent)
    old = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            api.compress(MODEL, tmp_path / "out.tflite")
    finally:
        signal.signal(signal.SIGINT, old)
    assert not list(tmp_path.iterdir())


def test_a_signal_leaves_no_temporary_file(api, tmp_path, monkeypatch):
    killer = tmp_path / "python"
    killer.write_text("#!/bin/sh\nkill -TERM $PPID\n")
    killer.chmod(0o755)
    monkeypatch.setenv("CRIMP_PYTHON", str(killer))
    script = f"""import crimp, numpy, sys
model = sys.stdin.buffer.read()
crimp.verify(model, model, inputs=numpy.zeros({IMAGES.shape}, "float32"))"""
    assert python("-c", script, input=MODEL).returncode == -signal.SIGTERM
    monkeypatch.delenv("CRIMP_PYTHON")


def test_a_signal_leaves_nothing_of_pack(api, tmp_path):
    script = f"""import crimp, os, signal, sys
crimp._library.run = lambda _: os.kill(os.getpid(), signal.SIGTERM)
crimp.pack(sys.stdin.buffer.read(), {str(tmp_path / "out")!r}, external_data="a.ptd")"""
    program = (GOLDEN / "compressed.pte").read_bytes()
    assert python("-c", script, input=program).returncode == -signal.SIGTERM
    assert not list(tmp_path.iterdir())


def test_programs_in_memory_are_named_in_a_folder(api, tmp_path):
    program = (GOLDEN / "compressed.pte").read_bytes()
    api.pack([program, program], tmp_path / "été", external_data="all.ptd")
    names = sorted(path.name for path in (tmp_path / "été").iterdir())
    assert names == ["all.ptd", "model1", "model2"]


def test_the_command_keeps_streams_and_statuses(crimp, frugal):
    done = python("-m", "crimp", "compress", "-", "--json", input=MODEL)
    assert (done.returncode, done.stdout) == (0, frugal.compress(MODEL).data)
    assert json.loads(done.stderr)["after"]["size"] == len(done.stdout)
    assert python("-m", "crimp", "inspect", "-", input=b"").returncode == 1
    assert python("-m", "crimp", "inspect").returncode == 2
    version = python("-m", "crimp", "--version", text=True).stdout
    assert version == crimp.run("--version").stdout


def test_the_library_needs_no_llvm():
    library = PACKAGES / "crimp" / "libcrimp.so"
    needed = subprocess.check_output(["ldd", library], text=True)
    names = set(re.findall(r"^\s*lib([\w+]+)\S* =>", needed, re.M))
    assert "c" in names and names <= {"c", "dl", "gcc_s", "m", "pthread", "z"}
