"""The example firmware, under QEMU."""

import os
import re

import numpy as np

from .support.compiled import check_output, compile_model, convert
from .support.paths import BIN, DIGITS, ROOT
from .tosa import networks

EXAMPLE = ROOT / "examples" / "cortex-m"

PRINT_OUTPUT = """
#include "board.h"
#include "model.h"

static _Alignas(CRIMP_ALIGNMENT) char state[MODEL_STATE_BYTES];
static _Alignas(CRIMP_ALIGNMENT) char arena[MODEL_ARENA_BYTES];
static _Alignas(CRIMP_ALIGNMENT) const uint8_t input[] = {INPUT};
static _Alignas(CRIMP_ALIGNMENT) uint8_t output[COUNT];

int main(void) {
  CrimpLoader *loader;
  if (model_load(state, &loader, NULL) ||
      model_main(loader, arena, (const void *)input, (void *)output))
    return 1;
  for (int i = 0; i < COUNT; ++i) {
    printNumber(output[i]);
    print(" ");
  }
  return 0;
}
"""


def run_firmware(crimp, source, *main):
    environment = os.environ | {"PATH": f"{BIN}:{os.environ['PATH']}"}
    printed = check_output(
        EXAMPLE / "run", source, crimp.folder, *main, env=environment, timeout=300
    )
    symbols = check_output("arm-none-eabi-nm", crimp.folder / "firmware.elf")
    assert "crimpInvoke" in symbols
    assert not re.findall(r"\w*(?:[mc]alloc|realloc|sbrk|_Zn[wa])\w*", symbols)
    return printed


def run_on_both(crimp, source, sample, codec):
    """What the device computes, and what the host does."""
    source = crimp.file(source, ".mlir")
    host = compile_model(crimp, source)
    assert {constant["codec"] for constant in host.encoded} == {codec}
    (expected,) = host.run(sample)
    main = PRINT_OUTPUT.replace("INPUT", ", ".join(map(str, sample.tobytes())))
    main = main.replace("COUNT", str(expected.nbytes))
    printed = run_firmware(crimp, source, crimp.file(main, ".c"))
    return np.array(printed.split(), np.uint8).view(expected.dtype), expected.ravel()


def run_floats(crimp, graph):
    return run_on_both(crimp, str(graph), *graph.arrays, "float")


def test_example_matches_the_host(crimp):
    source = convert(crimp, DIGITS)
    rows = re.findall(r'"([.#]{8})"', (EXAMPLE / "main.c").read_text())
    image = np.int8([[127 if c == "#" else -128 for c in row] for row in rows])
    host = compile_model(crimp, source)
    assert host.encoded
    (scores,) = host.run(image.repeat(3, 0).repeat(3, 1).reshape(1, 24, 24, 1))
    assert run_firmware(crimp, source).splitlines() == [
        f"scores: {' '.join(map(str, scores.flat))}",
        "digit: 3",
    ]


def test_unsaturated_scores_match_the_host(crimp):
    noise = np.random.default_rng(0).integers(-128, 0, (1, 24, 24, 1), np.int8)
    device, host = run_on_both(crimp, convert(crimp, DIGITS), noise, "huffman")
    assert len(set(host)) > 4
    assert device.tolist() == host.tolist()


def test_floats_match_the_host_bit_for_bit(crimp):
    device, host = run_floats(crimp, networks.of_each_float_type())
    assert device.tobytes() == host.tobytes()


def test_library_functions_need_no_heap(crimp):
    device, host = run_floats(crimp, networks.perceptron())
    np.testing.assert_allclose(device, host, rtol=0, atol=1e-6)
