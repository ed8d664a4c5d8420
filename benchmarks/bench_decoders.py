"""Measures the runtime's decoders beside their peers and their targets.

Run it through utils/bench-decoders. Arguments: BIN CHECKPOINT MODEL...
"""

import json
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import decoder_cases as cases
from bench_common import judge, print_header, print_row, run
from decoder_cases import Record
from stock_decode import StockKernel

ROOT = Path(__file__).resolve().parents[1]
BOARD = ROOT / "examples" / "cortex-m"
ROUNDS = 9
SMALL_TENSOR = 4096
MIN_SPEEDUP = {"huffman": 3, "lut4": 5, "prune": 3}
MAX_INSTRUCTIONS = {"huffman": 16, "lut4": 4}
COMPILERS = {
    "clang": ["clang-22", "--target=thumbv7em-none-eabihf"],
    "gcc": ["arm-none-eabi-gcc"],
}
PROCESSOR = ["-mcpu=cortex-m4", "-mfloat-abi=hard"]
ADDRESSES = {"sysTick": 0xE000E010, "output": 0x20020000, "records": 0x21000000}


@dataclass
class Case:
    name: str
    codec: str
    data: bytes
    has_target: bool = True

    @property
    def weights(self) -> int:
        return sum(record.count for record in cases.parse(self.data))


def encode(tools: Path, codec: str, records: Sequence[Record]) -> bytes:
    plain = b"".join(map(bytes, records))
    return run(tools / "crimp-encode-records", codec, stdin=plain)


def make_cases(tools: Path, layers: Sequence[Record]) -> list[Case]:
    layouts = {
        "per tensor": cases.per_tensor(layers),
        "channels first": [r for r in layers if r.channels > 1 and not r.interleaved],
        "channels last": [r for r in layers if r.interleaved],
    }
    small = [r for r in layers if r.count < SMALL_TENSOR]
    coarse = [cases.binned(record) for record in layouts["per tensor"]]
    result = [
        Case("Huffman", "huffman", encode(tools, "huffman", layers)),
        Case("Huffman, 16 values", "huffman", encode(tools, "huffman", coarse)),
        Case("Huffman, small", "huffman", encode(tools, "huffman", small), False),
    ]
    for title, codec, prepare in (
        ("4-bit LUT", "lut4", cases.binned),
        ("Prune", "prune", cases.pruned),
    ):
        for layout, records in layouts.items():
            data = encode(tools, codec, [prepare(record) for record in records])
            result.append(Case(f"{title}, {layout}", codec, data))
    return [case for case in result if case.data]


def time_kernels(tools: Path, data: bytes, names: str) -> dict[str, Any]:
    output = run(
        tools / "crimp-time-decoders",
        f"--benchmark_filter={names}",
        "--benchmark_min_time=0.03",
        "--benchmark_format=json",
        stdin=data,
    )
    return {result["name"]: result for result in json.loads(output)["benchmarks"]}


def count_instructions(folder: Path, compiler: str, data: bytes) -> int:
    """Runs benchmarks/count-instructions.cpp, built as docs/runtime.md says."""
    objects = folder / compiler
    if not objects.exists():
        objects.mkdir()
        flags = [*PROCESSOR, "-Os", "-ffreestanding", "-fno-exceptions", "-c"]
        flags += ["-std=c++17", f"-I{ROOT / 'include'}"]
        sources = (ROOT / "lib" / "Runtime").glob("Decode*.cpp")
        run(*COMPILERS[compiler], *flags, *sources, cwd=objects)

    (folder / "records").write_bytes(data)
    symbols = {**ADDRESSES, "recordsEnd": ADDRESSES["records"] + len(data)}
    run(
        *(*COMPILERS["gcc"], *PROCESSOR, "-Os", "-fno-exceptions", "-nostartfiles"),
        *(f"-I{ROOT / 'include'}", f"-I{BOARD}", f"-T{BOARD / 'mps2-an386.ld'}"),
        ROOT / "benchmarks" / "count-instructions.cpp",
        BOARD / "startup.c",
        *(f"-Wl,--defsym={name}={address}" for name, address in symbols.items()),
        *objects.glob("*.o"),
        *("--specs=nano.specs", f"-o{folder / 'firmware'}"),
    )
    output = run(
        *("qemu-system-arm", "-machine", "mps2-an386", "-nodefaults"),
        *("-display", "none", "-icount", "shift=0,sleep=off", "-kernel", "firmware"),
        *("-chardev", "stdio,id=out", "-semihosting-config", "enable=on,chardev=out"),
        *("-device", f"loader,file=records,addr={ADDRESSES['records']},force-raw=on"),
        cwd=folder,
    )
    return sum(map(int, output.split()))


def compare_with_stock(tools: Path, all_cases: Sequence[Case]) -> None:
    print_header(
        "Host, ns a weight", "Weights", "Stock", "crimp", "Of memcpy", "Ratio", "Target"
    )
    for case in all_cases:
        kernel = StockKernel(list(cases.parse(case.data)))
        rounds = []
        for _ in range(ROUNDS):
            results = time_kernels(tools, case.data, "crimp|memcpy")
            ours, copy = (results[name]["cpu_time"] for name in ("crimp", "memcpy"))
            rounds.append((kernel.nanoseconds(), ours, copy))
        stock, ours, copy = (min(t) / case.weights for t in zip(*rounds, strict=True))
        target = MIN_SPEEDUP[case.codec]
        print_row(
            *(case.name, f"{case.weights:,}", f"{stock:.3f}", f"{ours:.3f}"),
            *(f"{copy / ours:.3f}", f"{stock / ours:.1f}"),
            judge(f"≥ {target}", stock >= target * ours) if case.has_target else "",
        )


def compare_with_zstd(tools: Path, checkpoint: Path) -> None:
    records = cases.read_bf16(checkpoint)
    data = encode(tools, "float", records)
    raw = sum(len(record.elements) for record in records)
    rounds = [time_kernels(tools, data, "all") for _ in range(ROUNDS)]
    ours, zstd, copy = (
        raw / min(results[name]["cpu_time"] for results in rounds)
        for name in ("crimp", "zstd", "memcpy")
    )
    size, zstd_size = (rounds[0][name]["stored"] / raw for name in ("crimp", "zstd"))
    print_header("Float codec, bf16", "zstd", "crimp", "Of memcpy", "Ratio", "Target")
    print_row(
        *("GB/s", f"{zstd:.2f}", f"{ours:.2f}", f"{ours / copy:.3f}"),
        *(f"{ours / zstd:.2f}", judge("≥ 1", ours >= zstd)),
    )
    print_row(
        *("Stored over raw", f"{zstd_size:.3f}", f"{size:.3f}", ""),
        *(f"{size / zstd_size:.2f}", judge("< 1", size < zstd_size)),
    )


def count_on_cortex_m(all_cases: Sequence[Case]) -> None:
    print_header("Cortex-M4, instructions a weight", *COMPILERS, "Target")
    with tempfile.TemporaryDirectory() as folder:
        for case in all_cases:
            counts = [
                count_instructions(Path(folder), compiler, case.data) / case.weights
                for compiler in COMPILERS
            ]
            target = case.has_target and MAX_INSTRUCTIONS.get(case.codec)
            verdict = judge(f"≤ {target}", max(counts) <= target) if target else ""
            print_row(case.name, *(f"{count:.2f}" for count in counts), verdict)


def main() -> None:
    tools, checkpoint, *models = map(Path, sys.argv[1:])
    layers = [record for model in models for record in cases.read_layers(model)]
    print(f"{len(layers)} weight tensors from", *(model.stem for model in models))
    all_cases = make_cases(tools, layers)
    compare_with_stock(tools, all_cases)
    compare_with_zstd(tools, checkpoint)
    count_on_cortex_m(all_cases)


if __name__ == "__main__":
    main()
