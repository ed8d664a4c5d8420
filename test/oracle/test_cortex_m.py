"""The example firmware, under QEMU."""

import os
import re

import numpy as np

from .support.compiled import check_output, compile_model, convert
from .support.paths import BIN, DIGITS, ROOT
from .tosa import networks

EXAMPLE = ROOT / "examples" / "cortex-m"

PRINT_FLOATS = """
#include "board.h"
#include "model.h"

static _Alignas(CRIMP_ALIGNMENT) char state[MODEL_STATE_BYTES];
static _Alignas(CRIMP_ALIGNMENT) char arena[MODEL_ARENA_BYTES];
static const float input[] = {INPUT};
static union { float values[COUNT]; int bits[COUNT]; } output;

int main(void) {
  CrimpLoader *loader;
  if (model_load(state, &loader, NULL) ||
      model_main(loader, arena, input, output.values))
    return 1;
  for (int i = 0; i < COUNT; ++i) {
    printNumber(output.bits[i]);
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


def run_floats(crimp, graph):
    """What the device computes, and what the host does."""
    source = crimp.file(str(graph), ".mlir")
    host = compile_model(crimp, source)
    assert {constant["codec"] for constant in host.encoded} == {"float"}
    (expected,) = host.run(*graph.arrays)
    values = ", ".join(float(value).hex() for value in graph.arrays[0].flat)
    main = PRINT_FLOATS.replace("INPUT", values).replace("COUNT", str(expected.size))
    bits = run_firmware(crimp, source, crimp.file(main, ".c")).split()
    return np.array(bits, np.int32).view(np.float32), expected.ravel()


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


def test_floats_match_the_host_bit_for_bit(crimp):
    device, host = run_floats(crimp, networks.of_each_float_type())
    assert device.tobytes() == host.tobytes()


def test_library_functions_need_no_heap(crimp):
    device, host = run_floats(crimp, networks.perceptron())
    np.testing.assert_allclose(device, host, rtol=0, atol=1e-6)
