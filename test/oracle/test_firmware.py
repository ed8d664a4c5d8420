"""Flash is the firmware's: the file, and the kernels that it needs."""

import pytest
from corpus_files import CORPUS, needs_corpus

from .support import layers, networks, paths, tflm
from .support.builder import Model, unpack
from .support.fields import operator_names
from .support.layers import INT8
from .support.specs import entry, huffman
from .support.tools import HAS_KERNELS, UNLIMITED

CODE_BYTES = {"TFLM_DECODE": 18676, "CONCATENATION": 3100}


def firmware_bytes(data):
    graphs = range(len(unpack(data).subgraphs))
    names = {name for graph in graphs for name in operator_names(data, graph)}
    return len(data) + sum(CODE_BYTES.get(name, 0) for name in names)


def small():
    """It could save about 5 KB."""
    return networks.mlp(widths=(64, 64, 64, 10))


def grows(result):
    return any("the firmware grows" in line for line in result.warnings)


def test_decode_is_added_only_where_it_repays_its_code(frugal):
    result = frugal.compress(small(), UNLIMITED)
    assert not result.decoded
    assert result.report["added_code"] == 0
    assert "repay" in result.row(1)["skipped"]
    (forgone,) = result.report["forgone"]
    assert forgone["flags"] == HAS_KERNELS

    paid = frugal.compress(small(), UNLIMITED, HAS_KERNELS)
    assert len(paid.data) == forgone["size"]
    assert paid.decoded and paid.report["added_code"] == 0


def test_the_report_counts_the_added_code(frugal):
    result = frugal.compress(networks.mlp())
    change = firmware_bytes(result.data) - firmware_bytes(result.source.read_bytes())
    assert result.report["added_code"] == sum(CODE_BYTES.values())
    assert result.report["flash_change"] == change < 0
    text = frugal.run("compress", result.source, "-o", frugal.path()).stdout
    assert "+21,776" in text and f"{change:,}" in text and "--device" in text

    again = frugal.compress(result.data, "--codecs=none")
    assert again.report["added_code"] == -sum(CODE_BYTES.values())


def test_slices_must_repay_their_code_too(frugal):
    model = networks.mlp(widths=(64, 72, 10))
    budget = f"--max-arena={frugal.inspect(model)['arena']['required'] + 3500}"
    sliced = frugal.compress(model, budget, HAS_KERNELS)
    whole = frugal.compress(model, budget, "--firmware-has=decode")
    assert "CONCATENATION" in operator_names(sliced.data)
    assert "CONCATENATION" not in operator_names(whole.data)


def test_a_stated_request_is_met_with_a_warning(frugal):
    plain = len(frugal.compress(small()).data)
    for flags, spec in [
        ([UNLIMITED, "--codecs=huffman"], None),
        ([UNLIMITED, f"--max-size={plain - 1000}"], None),
        ([], [entry(1, huffman())]),
    ]:
        result = frugal.compress(small(), *flags, spec=spec)
        assert result.decoded and grows(result), flags
    assert not grows(frugal.compress(small(), f"--max-size={plain}"))


def test_stripping_earns_decode_no_arena(crimp):
    model = networks.mlp(widths=(64, 64, 64, 10))
    model.root.description = "x" * 60000
    assert crimp.compress(model).data == crimp.compress(small()).data


def test_a_limit_names_the_flag_that_lifts_it(frugal):
    """One wide row cannot be sliced, so the default leaves it plain."""
    model = Model()
    g = model.main
    g.output(layers.dense(g, layers.network_input(g, [1, 40000], INT8), 2, INT8))
    result = frugal.compress(model)
    (forgone,) = result.report["forgone"]
    assert not result.decoded and forgone["flags"].startswith("--max-arena=")

    looser = frugal.compress(model, forgone["flags"])
    assert len(looser.data) == forgone["size"]
    assert looser.report["after"]["arena"]["required"] == forgone["arena"]
    saved = firmware_bytes(result.data) - firmware_bytes(looser.data)
    assert saved == forgone["flash_saved"]
    tflm.assert_same_results(bytes(model), looser.data)


def test_an_unknown_kernel_or_device_is_wrong_usage(frugal):
    for flag in "--firmware-has=conv", "--device=cortex-m9":
        done = frugal.run("compress", paths.DIGITS, flag, status=2)
        assert flag.partition("=")[2] in done.stderr
    frugal.run(
        "compress", paths.DIGITS, "--device=cortex-m4", "--target=litert", status=2
    )


@needs_corpus
@pytest.mark.parametrize(
    "name", [f"{f}/{n}" for f in ("bench", "field") for n in paths.corpus_names(f)]
)
def test_no_default_output_makes_the_firmware_larger(frugal, name):
    source = CORPUS / f"{name}.tflite"
    size = firmware_bytes(frugal.compress(source).data)
    assert size <= firmware_bytes(frugal.compress(source, "--codecs=none").data)
    assert size <= firmware_bytes(source.read_bytes())
