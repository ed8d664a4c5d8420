"""Reading specs, their errors and warnings, and writing them."""

import json
import re

import pytest
import yaml

from .support import networks, paths, tflm
from .support.layers import operands
from .support.specs import entry, huffman, lut, pruning, spec_text
from .support.tools import UNLIMITED

# In `networks.mlp`, tensors 1, 4 and 7 are weights, 2 a bias and 3 an activation.
BLOCK = """\
tensors:
  - subgraph: 0
    tensor: 1
    compression:
      - lut:
          index_bitwidth: 4
          per_tensor:
  - subgraph: 0
    tensor: 4
    compression:
      - huffman:
  - subgraph: 0
    tensor: 7
    compression:
      - pruning:
"""
FLOW = """\
{tensors: [
  {subgraph: 0, tensor: 1, compression: [{lut: {index_bitwidth: 4, per_tensor: ~}}]},
  {compression: [{huffman: {}}], tensor: 4, subgraph: 0},
  {subgraph: 0, tensor: 7, compression: [pruning: null]}]}
"""
SPELLINGS = {
    "bom": "\ufeff" + BLOCK,
    "crlf": BLOCK.replace("\n", "\r\n"),
    "bom_crlf_comments": "\ufeff# plan\r\n" + BLOCK.replace("\n", "  # why\r\n\r\n"),
    "markers": f"%YAML 1.1\n---\n{BLOCK}...\n",
    "no_final_newline": BLOCK.rstrip(),
    "flow": FLOW,
    "json": yaml.safe_dump(yaml.safe_load(BLOCK), default_flow_style=True),
    "one_line": json.dumps(yaml.safe_load(BLOCK)),
    "json_with_tabs": json.dumps(yaml.safe_load(BLOCK), indent="\t"),
    "quoted_numbers": re.sub(r"(\d)\n", r'"\1"\n', BLOCK),
    "dumped": yaml.safe_dump(yaml.safe_load(BLOCK)),
    "anchors": BLOCK.replace("subgraph: 0", "subgraph: &main 0", 1).replace(
        "subgraph: 0", "subgraph: *main"
    ),
    "no_table_mode": BLOCK.replace("          per_tensor:\n", ""),
    "name_key": BLOCK.replace("tensor: 4", "name: main/weights1"),
    "name_as_tensor": BLOCK.replace("tensor: 4", 'tensor: "main/weights1"'),
    "name_alone": BLOCK.replace("subgraph: 0\n    tensor: 4", "name: main/weights1"),
}


def mentions(message, number):
    """Looks past the "FILE:LINE:" that opens a message."""
    text = re.sub(r"\.yaml:\d+", "", message)
    return re.search(rf"(?<![\d-]){number}(?!\d)", text)


def test_exactly_the_listed_tensors_are_compressed(crimp):
    model = bytes(networks.mlp())
    result = crimp.compress(model, spec=BLOCK)
    codecs = [(d.tensor, d.codec) for d in result.decoded]
    assert codecs == [(1, "lut"), (4, "huffman"), (7, "prune")]
    assert result.report["target"] == "tflm"
    tflm.assert_same_results(model, result.data)


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_spellings_mean_the_same(crimp, spelling):
    expected = crimp.compress(networks.mlp(), spec=BLOCK)
    assert expected.decoded
    result = crimp.compress(expected.source, spec=SPELLINGS[spelling])
    assert result.data == expected.data


def test_a_number_in_quotes_is_a_name_before_it_is_an_index(crimp):
    model = networks.mlp()
    model.main[4].name = "1"
    assert crimp.compress(model, spec=[entry("1", huffman())]).decoded_indices == {4}
    assert crimp.compress(model, spec=[entry(1, huffman())]).decoded_indices == {1}


@pytest.mark.parametrize(
    ("bad", "number", "name"),
    [
        pytest.param(entry(99, lut()), 99, "", id="tensor_out_of_range"),
        pytest.param(entry(-2, lut()), -2, "", id="negative_tensor"),
        pytest.param(entry(2**32 + 1, lut()), 2**32 + 1, "", id="huge_tensor"),
        pytest.param(entry(1, lut(), 5), 5, "", id="subgraph_out_of_range"),
        pytest.param(entry(1, lut(), -1), -1, "", id="negative_subgraph"),
        pytest.param(entry(3, lut()), 3, "main/t3", id="not_constant"),
        pytest.param(entry(7, lut(3)), 7, "main/weights2", id="too_narrow"),
        pytest.param(entry(7, lut(0)), 0, "", id="width_0"),
        pytest.param(entry(7, lut(8)), 8, "", id="width_8"),
        pytest.param(entry(5, huffman()), 5, "main/bias1", id="wrong_type"),
        pytest.param(entry(4, pruning()), 4, "", id="listed_twice"),
        pytest.param(
            entry(7, lut(3, per_channel={"axis": 0})),
            7,
            "not quantized per channel",
            id="no_channels",
        ),
        pytest.param(
            entry(7, lut(), name="main/bias0"), 7, "main/bias0", id="name_disagrees"
        ),
        pytest.param(
            entry(5, lut(), slice_channels=8), 5, "main/bias1", id="slicing_a_bias"
        ),
        pytest.param(entry(7, lut(), slice_channels=-8), -8, "", id="negative_slices"),
    ],
)
def test_a_bad_entry_is_identified(crimp, bad, number, name):
    message = crimp.refusal(networks.mlp(), spec=[entry(4, lut()), bad])
    assert mentions(message, number), message
    assert name in message


@pytest.mark.parametrize("axis", [1, 3, 4])
def test_per_channel_must_agree_with_the_quantization(crimp, axis):
    model = networks.cnn()
    weights = operands(model.main, 2)[1]
    spec = [entry(weights, lut(per_channel={"axis": axis}))]
    assert model.main[weights].name in crimp.refusal(model, spec=spec)


def test_per_channel_on_a_single_scale_takes_one_table_if_that_fits(crimp):
    model = networks.mlp()
    result = crimp.compress(model, spec=[entry(7, lut(per_channel={"axis": 0}))])
    assert [t["index"] for t in result.report["tensors"] if t["codec"] == "lut"] == [7]
    tflm.assert_same_results(result.source.read_bytes(), result.data)


def test_unknown_and_ambiguous_names_are_refused(crimp):
    model = networks.mlp()
    model.main[1].name = model.main[4].name = "twin"
    for name in ("nobody", "twin"):
        assert name in crimp.refusal(model, spec=[entry(name, lut())])


@pytest.mark.parametrize(
    "text",
    [
        pytest.param("", id="empty"),
        pytest.param("tensors: [", id="unclosed"),
        pytest.param("- 1\n- 2\n", id="list"),
        pytest.param("tensors: 4\n", id="scalar"),
        pytest.param(BLOCK.replace("huffman", "zip"), id="unknown_method"),
        pytest.param(BLOCK.replace("index_bitwidth: 4", ""), id="no_width"),
        pytest.param(BLOCK.replace("width: 4", "width: four"), id="width_in_words"),
        pytest.param(BLOCK.replace("    tensor: 4\n", ""), id="no_tensor"),
        pytest.param(BLOCK.replace("      - huffman:\n", ""), id="no_method"),
        pytest.param(BLOCK + "      - huffman:\n", id="two_methods"),
        pytest.param(
            spec_text([entry(1, lut(per_tensor=None, per_channel={"axis": 0}))]),
            id="both_table_modes",
        ),
    ],
)
def test_a_malformed_spec_is_located(crimp, text):
    assert re.search(r"\.yaml:\d+", crimp.refusal(networks.mlp(), spec=text))


def test_a_missing_spec_is_named(crimp):
    assert "absent.yaml" in crimp.refusal(networks.mlp(), "--spec=absent.yaml")


def test_a_spec_cannot_put_decodes_in_a_litert_file(crimp):
    message = crimp.refusal(networks.mlp(), "--target=litert", spec=BLOCK)
    assert "no codec is enabled for the target litert" in message


def test_an_entry_that_grows_its_tensor_warns(crimp):
    result = crimp.compress(networks.mlp((8, 2)), spec=[entry(1, huffman())])
    assert result.decoded_indices == {1}
    assert any("main/weights0" in line for line in result.warnings)


def test_a_width_larger_than_needed_warns(crimp):
    result = crimp.compress(networks.mlp(), spec=[entry(1, lut(6)), entry(4, lut(4))])
    assert [d.lut_width for d in result.decoded] == [6, 4]
    assert any("main/weights0" in line for line in result.warnings)
    assert not any("main/weights1" in line for line in result.warnings)


@pytest.mark.parametrize(
    "flags",
    [[], [UNLIMITED, "--strip=all"], ["--codecs=lut", "--strip=none"]],
    ids=str,
)
@pytest.mark.parametrize("name", ["mlp", "cnn", "cnn_float", "accumulator", "digits"])
def test_an_emitted_spec_replays_to_the_same_bytes(crimp, name, flags):
    model = paths.DIGITS if name == "digits" else networks.RUNNABLE[name]()
    plan = crimp.path(".yaml")
    planned = crimp.compress(model, *flags, f"--emit-spec={plan}")
    assert planned.decoded or name == "digits"
    strip = f"--strip={planned.report['strip']}"
    assert crimp.compress(model, strip, f"--spec={plan}").data == planned.data


def test_an_emitted_spec_can_be_edited(crimp):
    model, plan = networks.mlp(), crimp.path(".yaml")
    # The name must not break out of the comment that holds it.
    model.main[1].name = "w\n- tensor: [#"
    planned = crimp.compress(model, UNLIMITED, f"--emit-spec={plan}")
    removed, *kept = yaml.safe_load(plan.read_text())["tensors"]
    assert kept
    edited = crimp.compress(model, spec=kept)
    assert edited.decoded_indices == planned.decoded_indices - {removed["tensor"]}
    tflm.assert_same_results(bytes(model), edited.data)
