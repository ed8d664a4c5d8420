"""Derives lib/Format/TFLite/TFLiteTables.fbs from the ai-edge-litert package.

The package ships its schema only as generated Python, so slots, types and
defaults are read from the accessors there. Prints the tables to stdout.
"""

import inspect
import re
from collections.abc import Iterator

from ai_edge_litert import schema_py_generated as schema

SCALARS = {
    "Bool": "bool",
    "Int8": "byte",
    "Uint8": "ubyte",
    "Int16": "short",
    "Uint16": "ushort",
    "Int32": "int",
    "Uint32": "uint",
    "Int64": "long",
    "Uint64": "ulong",
    "Float32": "float",
    "Float64": "double",
}

# Generated code leaves out retired slots, but older files still fill them.
RETIRED = {
    ("ResizeBilinearOptions", 0): "new_height:int",
    ("ResizeBilinearOptions", 1): "new_width:int",
    ("SignatureDef", 3): "deprecated_tag:string",
}

# Generated Python ignores forced alignment.
ALIGNMENTS = {
    ("Buffer", "data"): 16,
    ("CustomQuantization", "custom"): 16,
    ("Uint16Vector", "values"): 4,
    ("Uint8Vector", "values"): 4,
}

SOURCE = inspect.getsource(schema)


def snake_case(name: str) -> str:
    return re.sub(r"(?<!^)([A-Z])", r"_\1", name).lower()


def members(name: str) -> list[tuple[int, str]]:
    values = vars(getattr(schema, name))
    return sorted((v, k) for k, v in values.items() if isinstance(v, int))


def offset_type(table: str, field: str) -> str:
    """The type of a field that is stored as an offset."""
    accessor = inspect.getsource(getattr(getattr(schema, table), field))
    if "_tab.Union(" in accessor:
        unpacker = inspect.getsource(getattr(schema, table + "T")._UnPack)
        return str(re.findall(rf"(\w+)Creator\(.*\.{field}\(\)\)", unpacker)[0])
    if child := re.search(r"obj = (\w+)\(\)", accessor):
        element = child[1]
    elif "_tab.String(" in accessor:
        element = "string"
    else:
        element = SCALARS[re.findall(r"_tab.Get\(.*?\.(\w+)Flags", accessor)[0]]
    return f"[{element}]" if "_tab.Vector(" in accessor else element


def fields(table: str) -> Iterator[str]:
    declared: dict[int, str] = {}
    adder = rf"def {table}Add(\w+)\(.*\n +builder.Prepend(\w+)Slot\((\d+), .*, (.+)\)"
    for field, kind, slot, default in re.findall(adder, SOURCE):
        name = snake_case(field)
        if kind in SCALARS:
            suffix = f"={default}" if float(default) else ""
            declared[int(slot)] = f"{name}:{SCALARS[kind]}{suffix}"
            continue
        type_name = offset_type(table, field)
        if hasattr(schema, type_name + "Creator"):
            declared[int(slot) - 1] = ""  # flatc adds a union's tag itself.
        alignment = ALIGNMENTS.get((table, name))
        suffix = f"(force_align:{alignment})" if alignment else ""
        declared[int(slot)] = f"{name}:{type_name}{suffix}"

    slots = re.findall(rf"def {table}Start\(.*\n +builder.StartObject\((\d+)", SOURCE)
    for slot in range(int(slots[0])):
        if text := declared[slot] if slot in declared else RETIRED[table, slot]:
            yield text


def main() -> None:
    print("// Written by utils/derive_tflite_tables.py. Do not edit.")
    print('file_identifier "TFL3";')
    for name, storage in (("BuiltinOperator", "int"), ("TensorType", "byte")):
        values = ", ".join(f"{k}={v}" for v, k in members(name))
        print(f"enum {name}:{storage} {{ {values} }}")
    for name in sorted(re.findall(r"^def (\w+)Creator\(", SOURCE, re.MULTILINE)):
        values = ", ".join(f"{k}={v}" for v, k in members(name) if v)
        print(f"union {name} {{ {values} }}")
    for name in sorted(re.findall(r"^def (\w+)Start\(builder\)", SOURCE, re.MULTILINE)):
        print(f"table {name} {{ {''.join(f + '; ' for f in fields(name))}}}")
    print("root_type Model;")


if __name__ == "__main__":
    main()
