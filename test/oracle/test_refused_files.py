"""A file that is mistaken for a model is named, with the next step."""

import gzip
import io
import zipfile

import pytest


def zipped(*names):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name in names:
            archive.writestr(name, b"contents")
    return stream.getvalue()


def as_array(data):
    return "char blob[] = {" + ",".join(map(str, data)) + "};"


LFS = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 9\n"
BUNDLED = b"\x1c\0\0\0BP08" + bytes(24)
EON = """TfLiteNode tflNodes[4];
const int8_t tensor_data1[8] = {1, 2, 3, 4, 5, 6, 7, 8};
TfLiteStatus trained_model_invoke() { return kTfLiteOk; }"""
EON_HEADER = """TfLiteStatus net_init( void*(*alloc_fnc)(size_t,size_t) );
TfLiteStatus net_invoke();"""
# The suffix and contents of each, what it is called, and the next step.
FILES = {
    "lfs": (".tflite", LFS, "Git LFS pointer", "git lfs pull"),
    "lfs as source": (".cc", LFS.replace("\n", "\r\n"), "Git LFS", "git lfs pull"),
    "lfs as IR": (".mlir", LFS, "Git LFS pointer", "git lfs pull"),
    "gzip": (".tflite", gzip.compress(b"model"), "gzip", "gunzip"),
    "zip": (".zip", zipped("a.txt", "b/m.tflite"), "zip archive", "crimp b/m.tflite"),
    "empty zip": (".bin", zipped(), "zip archive", "unzip"),
    "task": (
        ".task",
        b"\0\0" + zipped("a.tflite", "b.tflite"),
        "MediaPipe .task",
        "one of a.tflite, b.tflite",
    ),
    "litertlm": (".bin", b"LITERTLM\1\0\0\0", ".litertlm", "litert-lm-peek"),
    "bpte": (".pte", BUNDLED, "bundled program", "the .pte that it was made from"),
    "bpte as array": (".h", as_array(BUNDLED), "in blob, this is an Exec", "the .pte"),
    "onnx": (".bin", b"\x08\x08\x12\x07pytorch:\0", "ONNX", "onnx2tf"),
    "h5": (".h5", b"\x89HDF\r\n\x1a\n" + bytes(8), "Keras", "from_keras_model"),
    "keras": (
        ".bin",
        zipped("metadata.json", "config.json", "model.weights.h5"),
        "Keras model (.keras)",
        "from_keras_model",
    ),
    "tosa": (".tosa", b"\x0c\0\0\0TOSA" + bytes(8), "(.tosa)", "as .mlir or .mlirbc"),
    "eon": (".cpp", EON, "EON Compiler", "TensorFlow Lite in place of EON"),
    "eon header": (".h", EON_HEADER, "EON Compiler", "download the .tflite"),
    "no array": (".c", "int main(void) {}", "holds no model", "give crimp the .tflite"),
    "other array": (".txt", as_array(range(40)), "holds no model", "the .tflite"),
    "placeholder": (".c", as_array(bytes(32)), "holds no model", "the .tflite"),
    "declaration": (
        ".h",
        "extern const unsigned char g_model[];",
        "only declares g_model",
        "the file that defines it",
    ),
    "included list": (
        ".cc",
        'const char m[] = {\n#include "m.inc"\n};',
        '#include "m.inc"',
        "the file that this names",
    ),
    "not text": (".c", "int a;".encode("utf-16-le"), "expected text", "as UTF-8"),
    "unknown": (".bin", bytes(range(64)), "not a TFLite model", "one of these"),
}


@pytest.mark.parametrize("kind", FILES)
def test_the_kind_and_the_next_step_are_named(crimp, kind):
    suffix, contents, name, step = FILES[kind]
    path = crimp.file(contents, suffix)
    message = crimp.refusal(path)
    assert message.startswith(f"crimp: error: {path.name}:")
    assert message.count("\n") == 1
    assert name in message
    assert step in message


@pytest.mark.parametrize(
    ("tool", "command"),
    [
        ("crimp", "inspect FILE"),
        ("crimp", "verify FILE FILE"),
        ("crimp", "pack FILE -o out.pte"),
        ("crimp-translate", "--import-tflite FILE"),
        ("crimp-compile", "FILE -o out.o"),
    ],
)
def test_every_tool_names_it(crimp, tool, command):
    arguments = command.replace("FILE", crimp.file(LFS).name).split()
    assert "git lfs pull" in crimp.run(*arguments, tool=tool, status=1).stderr
