"""Files as people save, name and pipe them, and names that are not plain text."""

import json
import os
import re
import shutil

import numpy as np
import pytest

from .support.compiled import check_output
from .support.paths import ROOT
from .support.shell import NETWORK

SAVED = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "utf16le": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode("utf-16-le"),
    "utf16be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
}
PIPELINE = "crimp-run --pipeline=stages/config --input=x.npy"
# Each prints a result that depends on the file.
TEXT_READERS = [
    ("spec.yaml", "crimp compress plain.tflite --spec=spec.yaml -o -"),
    ("net.mlir", "crimp decompress net.mlir -o -"),
    ("net.mlir", "crimp-compile net.mlir -o -"),
    ("net.mlir", "crimp-translate --import-tosa net.mlir"),
    ("plain.mlir", "crimp-translate --export-tflite plain.mlir"),
    ("plain.mlir", "crimp-opt plain.mlir"),
    ("stages/config", PIPELINE),
    ("stages/load_config", PIPELINE),
    ("stages/pipeline_config", PIPELINE),
]
MODELS = [
    "plain.tflite",
    "compressed.pte",
    "weights.ptd",
    "constants.params",
    "constants.const_loader",
    "tosa-plain.mlir",
    "tosa-compressed.mlirbc",
]


@pytest.mark.parametrize(("name", "line"), TEXT_READERS)
def test_text_as_editors_save_it(shell, name, line):
    text = (shell / name).read_text()
    expected, _ = shell.run(line)
    for save in SAVED.values():
        (shell / name).write_bytes(save(text))
        assert shell.run(line)[0] == expected
    (shell / name).write_bytes(text.encode("utf-16-le"))
    _, err = shell.run(line, status=1)
    assert name.encode() in err and b"UTF-16 with a BOM" in err


def test_a_comment_in_json_is_explained(shell):
    config = shell / "stages/config"
    config.write_text(config.read_text().replace("\n", "\n// Mine.\n", 1))
    assert b"line 2 has a comment" in shell.run(PIPELINE, status=1)[1]


@pytest.mark.parametrize("name", [*MODELS, "data.safetensors"])
def test_contents_tell_the_format(shell, name):
    shell.run("crimp pack constants.params -o data.safetensors")
    data, form = (shell / name).read_bytes(), name.split(".")[1]
    for other in ("bare", "WRONG.PTE", "-"):
        (shell / other).write_bytes(data if other != "-" else b"")
        out, _ = shell.run(f"crimp inspect {other} --json", data)
        assert json.loads(out)["format"] == form


@pytest.mark.parametrize(
    ("model", "name", "output"),
    [
        ("plain.tflite", "Été 1.TFLITE", "Été 1.compressed.tflite"),
        ("plain.tflite", "model", "model.compressed.tflite"),
        ("compressed.pte", "MODEL.PTE", "MODEL.compressed.pte"),
        ("compressed.pte", "model.bin", "model.bin.compressed.pte"),
        ("tosa-plain.mlir", "model", "model.compressed.mlir"),
        ("tosa-compressed.mlirbc", "model", "model.compressed.mlirbc"),
    ],
)
def test_the_default_output_suits_the_format(shell, model, name, output):
    shutil.copy(shell / model, shell / name)
    shell.run(f"crimp compress '{name}'")
    assert (shell / output).read_bytes() == shell.run(f"crimp compress {model} -o -")[0]


@pytest.mark.parametrize(
    ("line", "extension"),
    [
        ("crimp compress plain.tflite", "cc"),
        ("crimp compress tosa-plain.mlir", "mlirbc"),
        ("crimp decompress weights.ptd", "safetensors"),
        ("crimp pack constants.params", "const_loader"),
        ("crimp pack compressed.pte --external-data=data.ptd", "pte"),
        ("crimp-compile net.mlir", "so"),
        ("crimp-compile net.mlir --stages=2", "so"),
    ],
)
def test_an_outputs_extension_may_be_in_upper_case(shell, line, extension):
    def write(folder, extension):
        (shell / folder).mkdir()
        shell.run(f"{line} -o {folder}/out.{extension}")
        paths = (shell / folder).iterdir()
        # The JSON of stages holds the names themselves.
        return {p.name.lower(): p.read_bytes() for p in paths if p.suffix}

    assert write("upper", extension.upper()) == write("lower", extension)


def test_paths_with_spaces_and_accents(shell):
    expected, _ = shell.run(PIPELINE)
    shell.run("crimp-compile net.mlir --stages=2 -o 'à b/ç d.so' '--weights=é f.ptd'")
    shutil.copy(shell / "x.npy", shell / "entrée 1")
    out, _ = shell.run("crimp-run '--pipeline=à b/config' '--input=entrée 1'")
    assert out == expected
    _, err = shell.run("crimp-compile net.mlir --stages=2 -o \udce9.so", status=1)
    assert b"UTF-8" in err


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("crimp compress plain.tflite --spec={} -o -", "spec.yaml"),
        ("crimp compress {} -o new --emit-spec=-", "plain.tflite"),
        ("crimp decompress {} -o -", "compressed.pte"),
        ("crimp pack external.pte {} -o -", "external.ptd"),
        ("crimp verify compressed.pte external.pte --data={}", "external.ptd"),
        ("crimp-compile {} -o new.o --header=-", "net.mlir"),
        ("crimp-run net.so --weights={} --input=x.npy", "net.ptd"),
        ("crimp-run net.so --weights=net.ptd --input=arg0={} --output=-", "x.npy"),
        ("crimp-run --pipeline={} --input=x.npy", "config"),
    ],
)
def test_a_dash_reads_standard_input(shell, line, name):
    shutil.copytree(shell / "stages", shell.folder, dirs_exist_ok=True)
    expected, _ = shell.run(line.format(name))
    assert expected
    assert shell.run(line.format("-"), (shell / name).read_bytes())[0] == expected


def test_a_spec_on_standard_input_serves_every_attempt(shell):
    line = "crimp compress plain.tflite -o new --max-size=10 --spec="
    _, expected = shell.run(line + "spec.yaml", status=1)
    _, err = shell.run(line + "-", (shell / "spec.yaml").read_bytes(), status=1)
    assert b"with --strip=all it" in err
    assert err == expected.replace(b"spec.yaml", b"-")


@pytest.mark.parametrize("stream", ["-", "/dev/stdout"])
@pytest.mark.parametrize(
    "line",
    [
        "crimp compress plain.tflite -o ",
        "crimp pack weights.ptd -o ",
        "crimp inspect - --html=",
        "crimp-compile net.mlir -o new.o --weights=",
    ],
)
def test_the_report_makes_way_for_a_file(shell, line, stream):
    model = (shell / "plain.tflite").read_bytes()
    shell.run(line + "new", model)
    out, err = shell.run(f"{line}{stream} --json", model)
    assert out == (shell / "new").read_bytes()
    assert json.loads(err[err.index(b"{") :])


@pytest.mark.parametrize(
    "line",
    [
        "crimp diff - -",
        "crimp pack - - -o new",
        "crimp compress - --spec=- -o new",
        "crimp compress - --html=-",
        "crimp compress plain.tflite -o new --html=- --emit-spec=-",
        "crimp verify - plain.tflite --inputs=-",
        "crimp verify plain.tflite plain.tflite --inputs=- --labels=-",
        "crimp pack compressed.pte --external-data=data.ptd -o -",
        "crimp-compile net.mlir -o - --header=-",
        "crimp-run net.so --weights=- --input=arg0=-",
        "crimp-run net.so --output=- --output=b=-",
        "crimp-run - --input=x.npy",
    ],
)
def test_a_stream_serves_one_file(shell, line):
    out, err = shell.run(line, status=2)
    assert not out and re.search(b"error: .*standard (in|out)put", err)


def test_compiling_another_format_is_refused(shell):
    _, err = shell.run("crimp-compile plain.tflite -o new.o", status=1)
    assert b"this is a .tflite file" in err


# Clears the screen in two ways, reverses the line, and is not UTF-8.
HOSTILE = b"\x1b[2J\xc2\x9b2J\xe2\x80\xae*/\xff"
IN_IR = "".join(f"\\{byte:02X}" for byte in HOSTILE)


def assert_harmless(*texts):
    text = b"".join(texts).decode()
    assert "2J" in text
    assert text.replace("\n", "").isprintable(), text


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("crimp inspect {}", 0),
        ("crimp inspect {} --json", 0),
        ("crimp compress {} --json", 0),
        ("crimp pack {} -o new --json", 0),
        ("crimp diff {0} {0}", 0),
        ("crimp verify {} compressed.pte", 1),
        ("crimp inspect -{}", 2),
        ("crimp-compile net.mlir -o {}.o --json", 0),
        ("crimp-compile {0} -o {0}", 2),
        ("crimp-run {}", 1),
        ("crimp-translate --import-pte {}", 1),
        ("crimp-translate --export-pte {}.mlir", 1),
        ("crimp-translate --export-pte {}.absent", 1),
        ("crimp-translate --export-tflite plain.mlir -o {}/new", 1),
        ("crimp-opt {}.mlir --crimp-apply-spec", 1),
        ("crimp-opt {}", 1),
    ],
)
def test_a_files_name_stays_text(shell, line, status):
    name = os.fsdecode(HOSTILE.replace(b"/", b""))
    shutil.copy(shell / "plain.tflite", shell / name)
    shutil.copy(shell / "plain.mlir", shell / f"{name}.mlir")
    out, err = shell.run(line.format(name), status=status)
    assert_harmless(out, err)
    if "--json" in line:
        assert "\\u202e" in json.dumps(json.loads(out))


def test_keys_and_methods_stay_text(shell):
    program = (shell / "program.mlir").read_text()
    for name in ("note", "forward", "aten::add"):
        program = program.replace(f'"{name}', f'"{name}{IN_IR}')
    shell.run("crimp-translate --export-pte -o odd.pte", program.encode())
    shell.run("crimp pack odd.pte --external-data=odd.ptd -o lean.pte")
    for name in ("odd.pte", "odd.ptd"):
        assert_harmless(*shell.run(f"crimp inspect {name}"))
        assert_harmless(*shell.run(f"crimp inspect {name} --json --html=page"))
        assert "\x1b" not in (shell / "page").read_text()
    assert_harmless(*shell.run("crimp verify odd.pte compressed.pte", status=1))


def test_names_stay_text_in_diagnostics_of_ir(shell):
    model = (shell / "plain.mlir").read_text().replace('"pruned"', f'"{IN_IR}"')
    (shell / "odd.mlir").write_text(model)
    remarks = "--crimp-compress-tflite='strip=none codecs=lut max-arena=1'"
    messages = shell.run(f"crimp-opt odd.mlir {remarks} --remarks-filter=crimp")[1]
    assert b"is not compressed" in messages
    assert_harmless(messages)
    clash = re.sub(r"index = \d+", "index = 0", model).encode()
    clash = re.sub(rb'name = "', lambda _: f'name = "{IN_IR}'.encode(), clash)
    assert_harmless(*shell.run("crimp-translate --export-tflite", clash, status=1))


def test_compiled_names_stay_text(shell):
    port = f'{{tf_saved_model.index_path = ["{IN_IR}"]}}'
    source = NETWORK.replace(
        "@main(%x: tensor<64xf32>", f"@main(%x: tensor<64xf32> {port}"
    )
    source = source.replace("@main", f'@"{IN_IR}"').replace("xf32>", 'xf32, "*/">')
    (shell / "odd.mlir").write_text(source)
    assert_harmless(*shell.run("crimp-compile odd.mlir -o 'é t.so' --header=odd.h"))
    strict = ["-Wall", "-Werror", "-fsyntax-only", "-I", ROOT / "include"]
    check_output("clang-22", "-xc", *strict, "-Wno-unused", shell / "odd.h")
    assert_harmless(*shell.run("crimp-run 'é t.so' --function=other", status=1))
    shell.run("crimp-compile odd.mlir --stages=2 -o odd")
    shell.run("crimp-run --pipeline=odd/config --input=x.npy --output=y.npy")
    x = np.load(shell / "x.npy")
    np.testing.assert_allclose(np.load(shell / "y.npy"), np.exp(abs(x)), rtol=1e-6)
