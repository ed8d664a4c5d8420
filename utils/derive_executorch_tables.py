"""Derives the field tables in lib/Format/ExecuTorch from the executorch package.

Usage: derive_executorch_tables.py program|flat_tensor|xnnpack

Reduces the package's schema to its slots, storage types and defaults, and
prints them to stdout.
"""

import importlib.metadata
import re
import sys

SCHEMAS = {
    "program": "executorch/exir/_serialize/program.fbs",
    "flat_tensor": "executorch/extension/flat_tensor/serialize/flat_tensor.fbs",
    "xnnpack": "executorch/backends/xnnpack/serialization/runtime_schema.fbs",
}


def read(path: str) -> str:
    """A schema and those that it includes, without comments or namespaces."""
    file = importlib.metadata.distribution("executorch").locate_file(path)
    text = re.sub(r"//.*", "", file.read_text())
    for included in re.findall(r'include "(.+)";', text):
        text += read(f"{path.rpartition('/')[0]}/{included}")
    return re.sub(r"\w+_flatbuffer\.", "", text)


def main() -> None:
    text = read(SCHEMAS[sys.argv[1]])
    storage = dict(re.findall(r"enum (\w+)\s*:\s*(\w+)", text))
    numbers = dict(re.findall(r"(\w+)\s*=\s*(\d+)\s*,", text))

    def reduce(field: str) -> str:
        name, rest = "".join(field.split()).split(":", 1)
        rest = re.sub(
            r"\w+", lambda m: storage.get(m[0], numbers.get(m[0], m[0])), rest
        )
        return f"{name}:{rest.removesuffix('=0').removesuffix('(deprecated)')}; "

    print("// Written by utils/derive_executorch_tables.py. Do not edit.")
    print(re.findall(r'file_identifier ".+";', text)[0])
    for name, body in sorted(re.findall(r"union (\w+)\s*{(.*?)}", text, re.DOTALL)):
        members = enumerate(re.findall(r"[\w:]+", body.replace(": ", ":")), 1)
        print(f"union {name} {{ {', '.join(f'{m}={i}' for i, m in members)} }}")
    for name, body in sorted(re.findall(r"table (\w+)\s*{(.*?)}", text, re.DOTALL)):
        print(f"table {name} {{ {''.join(map(reduce, body.split(';')[:-1]))}}}")
    print(re.findall(r"root_type \w+;", text)[0])


if __name__ == "__main__":
    main()
