"""crimp as a replacement for TFLM's own compressor."""

import pytest
from tflite_micro.tensorflow.lite.micro.compression.compress import compress
from tflite_micro.tensorflow.lite.micro.compression.spec import parse_yaml

from .support import networks, tflm
from .support.decodes import find_decoded
from .support.isolation import isolated
from .support.layers import operands
from .support.specs import entry, lut, spec_text
from .support.tools import diagnostics


def their_compress(model, text):
    return bytes(isolated(compress, model, parse_yaml(text))[0])


def cnn_job():
    model = networks.cnn()
    conv, depthwise, dense = (operands(model.main, n)[1] for n in (2, 1, 5))
    entries = [
        entry(conv, lut(4, per_channel={"axis": 0})),
        entry(depthwise, lut(4, per_channel={"axis": 3})),
        entry(dense, lut(5, per_channel={"axis": 0})),
    ]
    return bytes(model), spec_text(entries)


def per_tensor_job(model, *tensors):
    entries = [entry(t, lut(4, per_tensor=None), graph) for graph, t in tensors]
    return bytes(model), spec_text(entries)


JOBS = {
    "per_channel": cnn_job,
    "per_tensor": lambda: per_tensor_job(networks.mlp(), (0, 1), (0, 2), (0, 4)),
    "loop": lambda: per_tensor_job(networks.loop(), (2, 2), (2, 3)),
}


@pytest.mark.parametrize("job", JOBS)
def test_its_output_is_read(crimp, job):
    original, text = JOBS[job]()
    theirs = their_compress(original, text)
    count = len(find_decoded(theirs))
    assert count == text.count("lut:")

    rows = crimp.inspect(theirs)["tensors"]
    assert [row["codec"] for row in rows].count("lut") == count
    crimp.run("verify", crimp.file(original), crimp.file(theirs))
    restored = crimp.decompress(theirs)
    assert not find_decoded(restored)
    assert tflm.run(restored) == tflm.run(original)

    again = crimp.compress(theirs)
    assert len(again.data) < len(theirs)
    for alternate in (0, tflm.AMPLE_ALTERNATE):
        assert tflm.run(again.data, alternate=alternate) == tflm.run(original)


@pytest.mark.parametrize("job", JOBS)
def test_its_specs_give_a_file_no_larger(crimp, job):
    original, text = JOBS[job]()
    theirs = their_compress(original, text)
    ours = crimp.compress(original, spec=text)
    widths = [sorted(d.lut_width for d in find_decoded(f)) for f in (ours.data, theirs)]
    assert widths[0] == widths[1]
    assert len(ours.data) <= len(theirs)
    tflm.assert_same_results(original, ours.data)


@pytest.mark.parametrize(
    ("flags", "written"),
    [
        (["--input", "net.tflite", "--spec", "s.yaml"], "net.compressed.tflite"),
        (["--input=net.tflite", "--spec=s.yaml", "--output=o.tflite"], "o.tflite"),
        (["--output", "o.bin", "--spec", "s.yaml", "--input", "net.tflite"], "o.bin"),
        (["--input", "a/b.v2.tflite", "--spec", "s.yaml"], "a/b.v2.compressed.tflite"),
        (["--input", "net.bin", "--spec", "s.yaml"], "net.bin.compressed.tflite"),
    ],
    ids=["default", "equals", "output", "folder", "other_suffix"],
)
def test_its_command_line_works(crimp, flags, written):
    original, text = cnn_job()
    (crimp.folder / "a").mkdir()
    for name in ("net.tflite", "net.bin", "a/b.v2.tflite"):
        (crimp.folder / name).write_bytes(original)
    (crimp.folder / "s.yaml").write_text(text)
    before = set(crimp.folder.rglob("*"))
    crimp.run("compress", *flags)
    assert set(crimp.folder.rglob("*")) - before == {crimp.folder / written}
    assert len(find_decoded((crimp.folder / written).read_bytes())) == 3


def test_its_older_format_is_refused_by_name(crimp):
    model = networks.mlp()
    weights = model.root.buffers[model.main[1].buffer]
    # That format leaves packed indices in the tensor's own buffer.
    weights.data = weights.data[: weights.data.size // 2]
    model.metadata("COMPRESSION_METADATA", bytes(64))
    assert "COMPRESSION_METADATA" in crimp.refusal(model)
    done = crimp.run("decompress", crimp.file(model), "-o", crimp.path(), status=1)
    assert "COMPRESSION_METADATA" in diagnostics(done.stderr, "error")[0]
