"""Where decodes go: consumers, aliases, control flow, variables, memory plans."""

import numpy as np
import pytest

from .support import layers, networks, tflm
from .support.arena import assert_estimates_hold, assert_really_fits
from .support.builder import Model, table, unpack
from .support.decodes import DECODE
from .support.fields import assert_equal_fields, fields, operator_names
from .support.layers import FLOAT, INT8, add, clustered, operands
from .support.networks import STATE_SHAPE, offsets
from .support.specs import entry, huffman, lut, pruning
from .support.tools import UNLIMITED

OFFLINE_PLAN = "OfflineMemoryAllocation"


def exact(crimp, model, *flags, spec=None):
    result = crimp.compress(model, *flags, spec=spec)
    assert result.decoded
    tflm.assert_same_results(bytes(model), result.data)
    return result


def shared_and_other():
    """Tensor 1 has three readers, with a reader of tensor 2 between them."""
    model = Model()
    g = model.main
    x = g.input(STATE_SHAPE)
    shared, other = offsets(g), offsets(g)
    for constant in (shared, other, shared, shared):
        x = add(g, x, constant)
    g.output(x)
    return model


def test_each_consumer_gets_its_own_decode(crimp):
    result = exact(crimp, shared_and_other(), spec=[entry(1, lut()), entry(2, lut())])
    assert operator_names(result.data) == [DECODE, "ADD"] * 4
    assert len({d.stream_buffer for d in result.decoded}) == 2


def test_decompress_merges_the_copies_of_a_shared_tensor(crimp):
    model = shared_and_other()
    result = exact(crimp, model, "--strip=none", spec=[entry(1, lut())])
    assert_equal_fields(bytes(model), crimp.decompress(result.path))


def test_a_tensor_read_twice_by_one_operator_is_decoded_once(crimp):
    model = Model()
    g = model.main
    x, constant = g.input(STATE_SHAPE), offsets(g)
    options = table("ConcatenationOptions")
    joined = g.tensor([3 * STATE_SHAPE[0], STATE_SHAPE[1]])
    g.output(g.op("CONCATENATION", [constant, x, constant], joined, options))
    assert len(exact(crimp, model, spec=[entry(constant, lut())]).decoded) == 1


def test_returned_constants_get_one_decode_at_the_end(crimp):
    model = Model()
    g = model.main
    x, read, returned, both = g.input(STATE_SHAPE), offsets(g), offsets(g), offsets(g)
    g.output(returned, add(g, add(g, x, both), read), both)
    result = exact(crimp, model, spec=[entry(t, lut()) for t in (read, returned, both)])
    assert operator_names(result.data) == [DECODE, "ADD", DECODE, "ADD", DECODE]
    assert len([d for d in result.decoded if d.operator == 4]) == 2


def test_signatures_follow_a_constant_that_is_read_and_returned(crimp):
    model = Model()
    g = model.main
    x, both = g.input(STATE_SHAPE), offsets(g, "both")
    g.output(add(g, x, both), both)
    model.signature("serving_default", g)
    root = unpack(exact(crimp, model, spec=[entry(both, lut())]).data)
    graph = root.subgraphs[0]
    assert [m.tensorIndex for m in root.signatureDefs[0].outputs] == list(graph.outputs)
    assert graph.tensors[graph.outputs[1]].name == b"both"


def test_constants_in_if_branches(crimp):
    spec = [entry(1, lut(), 1), entry(1, pruning(), 2), entry(3, lut())]
    result = exact(crimp, networks.branches(), spec=spec)
    assert {(d.subgraph, d.tensor) for d in result.decoded} == {(0, 3), (1, 1), (2, 1)}


def test_constants_in_a_while_body(crimp):
    spec = [entry(2, lut(), 2), entry(3, lut(), 2)]
    result = exact(crimp, networks.loop(), spec=spec)
    assert {(d.subgraph, d.tensor) for d in result.decoded} == {(2, 2), (2, 3)}


@pytest.mark.parametrize("strip", ["none", "safe", "all"])
@pytest.mark.parametrize(
    ("name", "subgraphs"),
    [("branches", {0, 1, 2}), ("loop", {2}), ("accumulator", {0, 1})],
)
def test_planner_reaches_into_every_subgraph(crimp, name, subgraphs, strip):
    result = exact(crimp, networks.RUNNABLE[name](), UNLIMITED, f"--strip={strip}")
    assert {d.subgraph for d in result.decoded} == subgraphs


def aliased(numerics=INT8):
    """Two layers whose weights are two tensors on one buffer."""
    model = networks.mlp((64, 64, 64), numerics)
    g = model.main
    first, second = operands(g, 0)[1], operands(g, 1)[1]
    g[second].buffer = g[first].buffer
    return model, first, second


def test_an_alias_of_a_plain_tensor_is_left_alone(crimp):
    model, first, second = aliased()
    result = crimp.compress(model, spec=[entry(first, lut())])
    assert not result.decoded
    names = (model.main[first].name, model.main[second].name)
    assert any(all(name in line for name in names) for line in result.warnings)


def test_aliases_that_encode_alike_share_a_stream(crimp):
    model, first, second = aliased()
    a, b = exact(crimp, model, spec=[entry(first, lut()), entry(second, lut())]).decoded
    assert (a.tensor, b.tensor) == (first, second)
    assert a.stream_buffer == b.stream_buffer


def test_aliases_that_encode_differently_get_their_own_streams(crimp):
    model, first, second = aliased()
    spec = [entry(first, lut()), entry(second, huffman())]
    a, b = exact(crimp, model, spec=spec).decoded
    assert (a.codec, b.codec) == ("lut", "huffman")
    assert a.stream_buffer != b.stream_buffer


def test_planner_stores_aliases_once(crimp):
    model, first, second = aliased(FLOAT)
    decoded = {d.tensor: d for d in exact(crimp, model, UNLIMITED).decoded}
    assert decoded[first].stream_buffer == decoded[second].stream_buffer


def test_planner_spares_a_buffer_that_another_operator_needs_plain(crimp):
    model = Model()
    g = model.main
    x, added = g.input(STATE_SHAPE), offsets(g)
    negated = g.tensor(STATE_SHAPE, buffer=g[added].buffer)
    y = add(g, add(g, x, added), g.op("NEG", [negated], g.tensor(STATE_SHAPE)))
    other = offsets(g)
    g.output(add(g, y, other))
    result = exact(crimp, model, UNLIMITED)
    assert result.decoded_indices == {other}
    assert result.row(added)["skipped"]


def test_a_tensor_that_nothing_reads_is_left_alone(crimp):
    model = shared_and_other()
    unread = offsets(model.main, "unread")
    spec = [entry(2, lut()), entry(unread, lut())]
    result = exact(crimp, model, "--strip=none", spec=spec)
    assert result.decoded_indices == {2}
    assert any("unread" in line for line in result.warnings)


def test_equal_tables_are_stored_once(crimp):
    model = Model()
    main = model.main
    then, otherwise = model.graph("then"), model.graph("else")
    levels = np.arange(16, dtype=np.float32)
    for g in (then, otherwise):
        x = g.input([256])
        for _ in range(2):
            values = np.concatenate([levels, g.rng.permutation(np.repeat(levels, 15))])
            x = add(g, x, g.constant(values))
        g.output(x)
    options = table("IfOptions", thenSubgraphIndex=1, elseSubgraphIndex=2)
    inputs = [main.input([1], "bool"), main.input([256])]
    main.output(main.op("IF", inputs, main.tensor([256]), options))

    spec = [entry(tensor, lut(), graph) for graph in (1, 2) for tensor in (1, 3)]
    decoded = exact(crimp, model, spec=spec).decoded
    assert len({d.stream_buffer for d in decoded}) == 4
    assert len({(d.subgraph, d.ancillary_tensor) for d in decoded}) == 2
    assert len({d.ancillary_buffer for d in decoded}) == 1


def test_the_decoded_tensor_keeps_the_original_record(crimp):
    model = networks.cnn()
    weights = operands(model.main, 0)[1]
    result = exact(crimp, model, "--strip=none", spec=[entry(weights, lut())])
    before, after = (
        fields(data)["subgraphs"][0]["tensors"] for data in (bytes(model), result.data)
    )
    before[weights]["buffer"] = after[weights]["buffer"]
    assert_equal_fields(before, after[: len(before)])
    (decoded,) = result.decoded
    name = before[weights]["name"]
    assert after[decoded.stream_tensor]["name"] == name + b"_encoded"
    assert after[decoded.ancillary_tensor]["name"] == name + b"_ancillary"


def test_absent_operands_stay_absent(crimp):
    model = Model()
    g = model.main
    x = layers.network_input(g, [1, 64], INT8)
    g.output(layers.dense(g, x, 64, INT8, bias=False))
    result = exact(crimp, model, spec=[entry(1, lut())])
    assert list(unpack(result.data).subgraphs[0].operators[1].inputs) == [0, 1, -1]


def test_a_variable_with_initial_data_is_never_decoded(crimp):
    model = shared_and_other()
    model.main[2].isVariable, model.main[2].name = True, "state"
    assert "state" in crimp.refusal(model, spec=[entry(2, lut())])
    assert 2 not in exact(crimp, model, UNLIMITED).decoded_indices


def test_a_graph_input_with_a_default_is_never_decoded(crimp):
    model = Model()
    g = model.main
    x, default = g.input(STATE_SHAPE), offsets(g, "default")
    g.record.inputs.append(default)
    g.output(add(g, x, default))
    assert "default" in crimp.refusal(model, spec=[entry(default, lut())])
    assert not crimp.compress(model, UNLIMITED).decoded


def test_equal_constants_are_stored_once(crimp):
    model = Model()
    g = model.main
    x = g.input(STATE_SHAPE)
    values = clustered(g.rng, STATE_SHAPE, "float32")
    g.output(add(g, add(g, x, g.constant(values)), g.constant(values)))
    result = crimp.compress(model, "--codecs=none", "--strip=none")
    assert result.data.count(values.tobytes()) == 1
    assert_equal_fields(bytes(model), result.data)


def with_offline_plan(gap=512):
    """Alternates the activations between two fixed places in the arena."""
    model = networks.mlp()
    g = model.main
    plan = np.full(len(g.record.tensors), -1)
    values = [*g.record.inputs, *(op.outputs[0] for op in g.record.operators)]
    plan[values] = np.arange(len(values)) % 2 * gap
    model.metadata(OFFLINE_PLAN, np.int32([1, 0, len(plan), *plan]).tobytes())
    return bytes(model), plan.tolist()


@pytest.mark.parametrize("strip", ["none", "safe", "all"])
@pytest.mark.parametrize("slice_channels", [{}, {"slice_channels": 64}])
def test_an_offline_plan_is_extended(crimp, strip, slice_channels):
    model, plan = with_offline_plan()
    spec = [entry(1, huffman(), **slice_channels), entry(4, lut())]
    result = crimp.compress(model, f"--strip={strip}", spec=spec)
    assert result.decoded_indices >= {1, 4}
    for alternate in (0, tflm.AMPLE_ALTERNATE):
        assert tflm.run(result.data, alternate=alternate) == tflm.run(model)

    after = fields(result.data)
    (metadata,) = after["metadata"]
    count = len(after["subgraphs"][0]["tensors"])
    expected = [1, 0, count, *plan, *[-1] * (count - len(plan))]
    assert np.frombuffer(metadata["buffer"], np.int32).tolist() == expected


def test_decompress_restores_an_offline_plan(crimp):
    model, _ = with_offline_plan()
    result = crimp.compress(model, "--strip=none")
    assert result.decoded
    assert_equal_fields(model, crimp.decompress(result.path))


def test_the_arena_estimate_follows_an_offline_plan(crimp):
    result = crimp.compress(with_offline_plan(gap=20000)[0])
    assert result.decoded
    assert_estimates_hold(result)
    assert_really_fits(result, result.report["after"]["arena"]["required"])
