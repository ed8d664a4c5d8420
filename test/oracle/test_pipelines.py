"""crimp-compile --stages and crimp-run --pipeline."""

import json
import shutil

import numpy as np
import pytest
from manual import Page

from .support.compiled import assert_same_bits, compile_model, convert, save
from .support.paths import DIGITS

T = "tensor<8xf32>"

# An argument with two readers, one that is read late, one that is never read, a
# long skip, and results that are early, repeated, an argument and a constant.
TANGLE = f"""
func.func @net(%x: {T}, %y: {T}, %unused: {T}) -> ({T}, {T}, {T}, {T}, {T}) {{
  %w = "tosa.const"() {{values = dense<{[i / 4 for i in range(8)]}> : {T}}} : () -> {T}
  %a = tosa.add %x, %w : ({T}, {T}) -> {T}
  %b = tosa.tanh %a : ({T}) -> {T}
  %c = tosa.sub %b, %w : ({T}, {T}) -> {T}
  %d = tosa.maximum %c, %y : ({T}, {T}) -> {T}
  %e = tosa.add %d, %a : ({T}, {T}) -> {T}
  %f = tosa.sub %e, %x : ({T}, {T}) -> {T}
  return %f, %b, %f, %y, %w : {T}, {T}, {T}, {T}, {T}
}}
"""


def binary(operator):
    return f"""
func.func @main(%a: {T}, %b: {T}) -> {T} {{
  %c = tosa.{operator} %a, %b : ({T}, {T}) -> {T}
  return %c : {T}
}}
"""


def run_pipeline(crimp, config, inputs, output_count, *flags):
    paths = [crimp.path(".npy") for _ in range(output_count)]
    crimp.run(
        f"--pipeline={config}",
        *flags,
        *(f"--input={name}={save(crimp, array)}" for name, array in inputs.items()),
        *(f"--output={path}" for path in paths),
        tool="crimp-run",
    )
    return [np.load(path) for path in paths]


def split(crimp, source, count, *flags, status=0):
    source = crimp.file(source, ".mlir")
    return crimp.run(
        source, f"--stages={count}", *flags, tool="crimp-compile", status=status
    )


@pytest.mark.parametrize("count", [1, 2, 3, 6])
def test_stages_equal_the_whole_function(crimp, count):
    values = np.random.default_rng(count).normal(size=(3, 100, 8)).astype(np.float32)
    split(crimp, TANGLE, count, "-o", "stages")
    inputs = {f"arg{i}": array for i, array in enumerate(values)}
    assert_same_bits(
        run_pipeline(crimp, "stages/config", inputs, 5),
        compile_model(crimp, TANGLE).run(*values, function="net"),
    )


def test_the_example_runs_in_stages_after_its_folder_moves(crimp):
    source = convert(crimp, DIGITS)
    split(crimp, source, 3, "-o", "here/net.so", "--weights=here/net.ptd")
    shutil.move(crimp.folder / "here", crimp.folder / "there")
    files = json.loads((crimp.folder / "there" / "load_config").read_text())
    assert [stage["params_name"] for stage in files] == [
        f"net{i}.ptd" for i in range(3)
    ]
    images = np.random.default_rng(0).integers(-128, 128, (40, 24, 24, 1), np.int8)
    assert_same_bits(
        run_pipeline(crimp, "there/config", {"image": images}, 1),
        compile_model(crimp, source).run(images),
    )


def test_the_manuals_json_runs_on_its_stages(crimp):
    source = convert(crimp, DIGITS)
    split(crimp, source, 2, "-o", "stages")
    shown = dict(Page("docs/pipelines.md").blocks)["json"]
    (crimp.folder / "stages" / "pipeline_config").write_text(shown)
    images = np.random.default_rng(0).integers(-128, 128, (4, 24, 24, 1), np.int8)
    assert_same_bits(
        run_pipeline(crimp, "stages", {"image": images}, 1),
        compile_model(crimp, source).run(images),
    )


def test_a_folder_stands_for_its_config(crimp):
    done = crimp.run("--pipeline=.", tool="crimp-run", status=1)
    assert "the folder has no file named config" in done.stderr
    (crimp.folder / "config").write_text("{}")
    done = crimp.run("--pipeline=.", "--output=config", tool="crimp-run", status=2)
    assert "would replace ./config" in done.stderr


def test_too_many_stages_are_refused(crimp):
    done = split(crimp, TANGLE, 7, "-o", "stages", status=1)
    assert "@net cannot be cut into 7 stages, but only into 6" in done.stderr
    assert not (crimp.folder / "stages").exists()


def test_one_of_several_functions_must_be_chosen(crimp):
    both = TANGLE + binary("add")
    assert "--function" in split(crimp, both, 2, "-o", "stages", status=1).stderr
    split(crimp, both, 2, "-o", "stages", "--function=net")


@pytest.fixture
def by_hand(crimp):
    """max(x - offset, mask), from two libraries and three written files."""
    files = {
        "config": {"load_config": "load", "pipeline_config": "links"},
        "load": [
            {
                "mod_idx": i,
                "lib_name": compile_model(crimp, binary(operator)).path.name,
                "dev": "1,2",
            }
            for i, operator in enumerate(["sub", "maximum"])
        ],
        "links": {
            "module_connection": [
                {
                    "mod_idx": i,
                    "output": [{"output_idx": 0, "dependencies": [consumer]}],
                }
                for i, consumer in enumerate(
                    [{"mod_idx": 1, "input_name": "arg0"}, {"global_output_index": 0}]
                )
            ],
            "input_connection": [
                {
                    "global_interface_name": name,
                    "mod_idx": i,
                    "module_interface_name": f"arg{i}",
                }
                for i, name in enumerate(["x", "mask"])
            ],
            "param_connection": [{"global_param_name": "shift", "mod_idx": 0}],
        },
    }
    for name, content in files.items():
        (crimp.folder / name).write_text(json.dumps(content))
    return crimp


def test_a_written_pipeline_takes_parameters(by_hand):
    x, mask = np.random.default_rng(0).normal(size=(2, 300, 8)).astype(np.float32)
    offset = np.arange(8, dtype=np.float32) / 8
    flag = f"--parameter=shift:arg1={save(by_hand, offset)}"
    assert_same_bits(
        run_pipeline(by_hand, "config", {"mask": mask, "x": x}, 1, flag),
        [np.maximum(x - offset, mask)],
    )


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("config", '"load"', '"gone"', "gone: cannot read"),
        ("config", "pipeline_config", "pipeline", 'config: unknown key "pipeline"'),
        (
            "load",
            '"1,2"',
            '"2,1"',
            "load: [0].dev: compiled code runs only on the CPU, not on the device 2,1",
        ),
        ("load", ".so", ".dll", "load: [0]: cannot load"),
        (
            "links",
            "arg0",
            "first",
            "links: module_connection[0].output[0].dependencies[0]: stage 1 has no",
        ),
        ("links", "", "", 'the parameter "arg1" of stage 0 has not been set'),
    ],
)
def test_a_fault_names_its_place(by_hand, file, old, new, message):
    path = by_hand.folder / file
    path.write_text(path.read_text().replace(old, new, 1))
    inputs = [f"--input={save(by_hand, np.zeros(8, np.float32))}"] * 2
    done = by_hand.run("--pipeline=config", *inputs, tool="crimp-run", status=1)
    assert message in done.stderr


def test_no_output_replaces_another_file_of_the_run(crimp):
    done = split(crimp, TANGLE, 2, "-o", "stages", "--weights=stages/lib.so", status=1)
    assert "two outputs" in done.stderr
    library = compile_model(crimp, TANGLE).path
    inputs = [f"--input={save(crimp, np.zeros(8, np.float32))}"] * 3
    crimp.run(library, *inputs, *["--output=a.npy"] * 5, tool="crimp-run", status=1)
    crimp.run(library, *inputs, f"--output={library}", tool="crimp-run", status=2)
    assert not (crimp.folder / "a.npy").exists()
