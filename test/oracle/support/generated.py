"""Builds generated C for the host, under the sanitizers, and runs it."""

import ctypes
import hashlib
import os
import subprocess

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from tflite_micro import runtime

from .isolation import isolated

NAME = "m"
FLAGS = [
    *("-std=c99", "-Wall", "-Wextra", "-Wconversion", "-pedantic", "-Werror"),
    *("-fsanitize=address,undefined", "-fno-sanitize-recover=all"),
]
ARENA = 8 << 20
# Of an output's largest element.
FLOAT_TOLERANCE = 1e-5

# `layout` has the sizes of arena and state, and the ports, so that one object
# serves every model. The arena is exactly as large as the header says.
MAIN = """
#define _POSIX_C_SOURCE 200112L
#include <stdio.h>
#include <stdlib.h>

extern const size_t layout[];
void m_reset(void *state);
int m_run(void *arena, void *state);

static unsigned char *allocate(size_t bytes) {
  void *block = NULL;
  if (posix_memalign(&block, 16, bytes) != 0)
    exit(2);
  return block;
}

int main(void) {
  const size_t *const outputs = layout + 4 + 2 * layout[2];
  unsigned char *arena = allocate(layout[0]), *state = allocate(layout[1]);
  m_reset(state);
  for (int mark; (mark = getchar()) != EOF;) {
    if (mark == 'r')
      m_reset(state);
    for (size_t i = 0; i < layout[0]; ++i)
      arena[i] = (unsigned char)rand();
    for (const size_t *port = layout + 4; port != outputs; port += 2)
      if (fread(arena + port[0], 1, port[1], stdin) != port[1])
        exit(3);
    const int status = m_run(arena, state);
    if (status != 0)
      return fprintf(stderr, "status %d\\n", status), 4;
    for (size_t n = 0; n < layout[3]; ++n)
      fwrite(arena + outputs[2 * n], 1, outputs[2 * n + 1], stdout);
  }
  free(arena);
  free(state);
  return 0;
}
"""


def _check(command, **options):
    done = subprocess.run(command, capture_output=True, check=False, **options)
    assert done.returncode == 0, (
        f"exit {done.returncode}: {' '.join(map(str, command))}\n"
        f"{done.stderr.decode(errors='replace')[:3000]}"
    )
    return done.stdout


class HostCompiler:
    """Compiles each kernel once, since it is the same in every folder."""

    def __init__(self, cache, *flags):
        self.cache = cache
        self.command = [os.environ.get("CC", "cc"), *FLAGS, *flags]
        (cache / "main.c").write_text(MAIN)

    def _headers(self, source, seen):
        for line in source.read_text().splitlines():
            if line.startswith('#include "'):
                header = source.with_name(line.split('"')[1])
                if header not in seen and header.exists():
                    seen.add(header)
                    self._headers(header, seen)
        return seen

    def _object(self, source):
        files = [source, *sorted(self._headers(source, set()))]
        digest = hashlib.sha256(b"".join(file.read_bytes() for file in files))
        path = self.cache / f"{source.stem}-{digest.hexdigest()[:16]}.o"
        if not path.exists():
            _check([*self.command, "-O1", "-c", source, "-o", path])
        return path

    def build(self, folder, inputs, outputs, more=""):
        """A program that reads a byte and the inputs, and writes the outputs.

        If that byte is an "r", it resets the state first. `more` is C to add,
        which may replace m_reset and call the model's as own_reset.
        """
        ports = [f"INPUT{n}" for n in range(inputs)]
        ports += [f"OUTPUT{n}" for n in range(outputs)]
        places = ", ".join(f"M_{port}_OFFSET, M_{port}_BYTES" for port in ports)
        model, program = folder.with_suffix(".c"), folder.with_suffix(".run")
        model.write_text(
            ("#define m_reset own_reset\n" if "own_reset" in more else "")
            + f'#include "{folder.name}/{NAME}.c"\n#include <stddef.h>\n'
            "const size_t layout[] = {M_ARENA_BYTES, M_STATE_BYTES, "
            f"{inputs}, {outputs}, {places}}};\n{more}"
        )
        shared = [path for path in folder.glob("*.c") if path.stem != NAME]
        objects = map(self._object, [*shared, self.cache / "main.c"])
        _check([*self.command, model, *objects, "-o", program])
        return program


def sample(shape, dtype, turn, position, name=b""):
    """Noise; then values close together; then only the type's two limits.

    An input with a name such as "below 9" gets indices.
    """
    rng, dtype = np.random.default_rng([turn, position]), np.dtype(dtype)
    if dtype.kind == "b" or (name or b"").startswith(b"below "):
        return rng.integers(
            2 if dtype.kind == "b" else int(name[6:]), size=shape
        ).astype(dtype)
    if dtype.kind == "f":
        values = rng.standard_normal(shape) * [1, 0.05, 10, 3][turn % 4]
        # Multiples of a power of two make ties.
        return (np.rint(values * 64) / 64 if turn % 2 else values).astype(dtype)
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    if turn % 4 == 2:
        low = rng.integers(low, high - 16)
        high = low + 16
    if turn % 4 == 3:
        return np.asarray(rng.choice([low, high], shape), dtype)
    return rng.integers(low, high, shape, dtype, endpoint=True)


def _make_inputs(graph, details, turn):
    return [
        sample(
            own["shape"], own["dtype"], turn, n, graph.Tensors(graph.Inputs(n)).Name()
        )
        for n, own in enumerate(details)
    ]


def _run_tflm(data, turns):
    # SPACE_TO_BATCH_ND pads with a field of the arena that nothing sets. A firmware's
    # arena starts as zeros, and glibc's M_PERTURB makes this one do so too.
    ctypes.CDLL(None).mallopt(-6, 255)
    interpreter = runtime.Interpreter.from_bytes(data, None, ARENA + 8 * len(data))
    graph = schema.Model.GetRootAs(data).Subgraphs(0)
    details = [interpreter.get_input_details(n) for n in range(graph.InputsLength())]
    runs = []
    for turn in range(turns):
        inputs = _make_inputs(graph, details, turn)
        for n, values in enumerate(inputs):
            interpreter.set_input(values, n)
        interpreter.invoke()
        outputs = [interpreter.get_output(n) for n in range(graph.OutputsLength())]
        runs.append((inputs, outputs))
    return runs


def _run_litert(data, turns):
    resolver = OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    interpreter = Interpreter(
        model_content=data, experimental_op_resolver_type=resolver
    )
    interpreter.allocate_tensors()
    graph = schema.Model.GetRootAs(data).Subgraphs(0)
    runs = []
    for turn in range(turns):
        inputs = _make_inputs(graph, interpreter.get_input_details(), turn)
        for details, values in zip(
            interpreter.get_input_details(), inputs, strict=True
        ):
            interpreter.set_tensor(details["index"], values)
        interpreter.invoke()
        outputs = interpreter.get_output_details()
        runs.append((inputs, [interpreter.get_tensor(own["index"]) for own in outputs]))
    return runs


def reference_runs(data, turns=4, on_litert=False):
    """Seeded inputs, each with TFLM's outputs, or LiteRT's."""
    return isolated(_run_litert if on_litert else _run_tflm, data, turns)[0]


def assert_outputs_agree(results, runs, tolerance=0, label=""):
    """`results` has the bytes of all runs. Without a `tolerance`, bits must match."""
    for turn, (_, outputs) in enumerate(runs):
        for n, expected in enumerate(outputs):
            actual, results = results[: expected.nbytes], results[expected.nbytes :]
            where = f"output {n} of run {turn} {label}"
            if tolerance and expected.dtype.kind == "f":
                largest = np.abs(expected[np.isfinite(expected)]).max(initial=0)
                actual = np.frombuffer(actual, expected.dtype)
                np.testing.assert_allclose(
                    actual, expected.ravel(), 0, tolerance * largest, err_msg=where
                )
            elif actual != expected.tobytes():
                np.testing.assert_array_equal(
                    np.frombuffer(actual, f"i{expected.itemsize}"),
                    expected.ravel().view(f"i{expected.itemsize}"),
                    where,
                )
    assert not results


def feed(program, runs, resets=False):
    """Runs a program of `HostCompiler`; with `resets` twice, with a reset between."""
    fed = b"".join(b"." + b"".join(x.tobytes() for x in run[0]) for run in runs)
    return subprocess.run(
        [program],
        input=fed + b"r" + fed[1:] if resets else fed,
        env={**os.environ, "ASAN_OPTIONS": "detect_leaks=0"},
        capture_output=True,
        timeout=600,
        check=False,
    )


def assert_generated_agrees(
    crimp, compiler, model, *flags, turns=4, runs=None, tolerance=0, more=""
):
    """Generates C, compares each output with TFLM's, and returns the report.

    A model with a state runs it all a second time, after a reset.
    """
    runs = runs or reference_runs(model, turns)
    folder = crimp.path("")
    report = crimp.json(
        "generate", crimp.file(model), "-o", folder, f"--name={NAME}", *flags
    )
    program = compiler.build(folder, *map(len, runs[0]), more)
    has_state = report["ram"]["state"] != 0
    done = feed(program, runs, resets=has_state)
    program.unlink()
    assert done.returncode == 0, done.stderr.decode(errors="replace")[:3000]
    label = f"in {folder}, with {' '.join(flags)}"
    assert_outputs_agree(done.stdout, runs * (1 + has_state), tolerance, label)
    return report
