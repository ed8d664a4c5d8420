"""Builds generated C for an emulated board, runs it there and measures it."""

import hashlib
import re
import struct
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

HARNESS = Path(__file__).resolve().parent / "board"
WARNINGS = ["-std=c99", "-Wall", "-Wextra", "-Wconversion", "-pedantic", "-Werror"]
# board/harness.c has these.
MOST_PORTS, MOST_LAYERS, SPINS = 256, 1024, 500_000
STATUSES = {
    1: "cannot read its inputs",
    2: "returned an error",
    3: "faulted",
    4: "wrote outside its arena",
}


@dataclass(frozen=True)
class Board:
    triple: str
    flags: tuple[str, ...]
    machine: tuple[str, ...]
    addresses: tuple[int, int, int]
    """Of the first instruction or the vectors, of the code, and of the RAM."""
    counter: int = 0
    compiler: str = "gcc"
    """The one that it is tuned and measured with."""

    @property
    def is_arm(self) -> bool:
        return self.triple.startswith("thumb")

    def tool(self, name: str) -> str:
        return ("arm-none-eabi-" if self.is_arm else "riscv64-unknown-elf-") + name

    @property
    def gcc(self) -> list[str]:
        library = "nano" if self.is_arm else "picolibc"
        return [self.tool("gcc"), *self.flags, f"--specs={library}.specs"]

    @property
    def clang(self) -> list[str]:
        library = "arm-none-eabi" if self.is_arm else "picolibc/riscv64-unknown-elf"
        headers = f"-isystem/usr/lib/{library}/include"
        return ["clang-22", f"--target={self.triple}", *self.flags, headers]

    @property
    def emulator(self) -> list[str]:
        system = "arm" if self.is_arm else "riscv32"
        options = ["-nodefaults", "-display", "none", "-semihosting", "-kernel"]
        return [f"qemu-system-{system}", "-machine", *self.machine, *options]


_LARGE_MICROBIT = (
    *("microbit", "-global", "nrf51-soc.flash-size=0x800000"),
    *("-global", "nrf51-soc.sram-size=0x800000"),
)
BOARDS = {
    "cortex-m0": Board(
        "thumbv6m-none-eabi",
        ("-mcpu=cortex-m0",),
        _LARGE_MICROBIT,
        (0, 0, 0x20000000),
        counter=0x40008540,
    ),
    "cortex-m4": Board(
        "thumbv7em-none-eabihf",
        ("-mcpu=cortex-m4", "-mfloat-abi=hard"),
        ("mps2-an386",),
        (0, 0, 0x21000000),
        counter=0x40028018,
    ),
    "cortex-m55": Board(
        "thumbv8.1m.main-none-eabihf",
        ("-mcpu=cortex-m55", "-mfloat-abi=hard"),
        ("mps3-an547",),
        (0, 0x60000000, 0x61000000),
        counter=0x49302018,
        compiler="clang",
    ),
    "rv32imc": Board(
        "riscv32-unknown-elf",
        ("-march=rv32imc", "-mabi=ilp32"),
        ("virt", "-bios", "none"),
        (0x80000000, 0x80000000, 0x81000000),
    ),
}


class BoardError(Exception):
    pass


def run(*command: str | Path, cwd: Path | None = None) -> str:
    result = subprocess.run(command, capture_output=True, text=True, cwd=cwd)
    if result.returncode != 0:
        raise BoardError(f"{' '.join(map(str, command))} failed\n{result.stderr}")
    return result.stdout


@dataclass
class Interface:
    """What model.h says. A port is an offset and a size."""

    arena: int
    state: int
    inputs: list[tuple[int, int]]
    outputs: list[tuple[int, int]]

    @staticmethod
    def read(folder: Path) -> "Interface":
        text = (folder / "model.h").read_text()
        facts = {k: int(v) for k, v in re.findall(r"#define MODEL_(\w+) (\d+)\n", text)}

        def ports(side: str) -> list[tuple[int, int]]:
            names = (f"{side}{number}" for number in range(facts[f"{side}_COUNT"]))
            return [(facts[f"{n}_OFFSET"], facts[f"{n}_BYTES"]) for n in names]

        arena, state = facts["ARENA_BYTES"], facts["STATE_BYTES"]
        return Interface(arena, state, ports("INPUT"), ports("OUTPUT"))


@dataclass
class Measurement:
    outputs: list[bytes]
    """For each run, all outputs one after another."""
    instructions: int
    """Of the last run."""
    stack: int
    layers: list[int]
    """The mean instructions of each layer, if the firmware is profiled."""


@dataclass
class Firmware:
    board: Board
    path: Path
    interface: Interface
    flash: int
    """Text and data, less those of a firmware without the model."""
    static_ram: int

    def write_job(self, runs: Sequence[bytes]) -> None:
        model = self.interface
        ports = [number for port in model.inputs + model.outputs for number in port]
        ports += [0] * (2 * MOST_PORTS - len(ports))
        counts = [len(model.inputs), len(model.outputs)]
        words = [len(runs), model.arena, model.state, *counts, *ports]
        job = struct.pack(f"<{len(words)}I", *words) + b"".join(runs)
        (self.path.parent / "job").write_bytes(job)

    def run(self, runs: Sequence[bytes]) -> Measurement:
        """Each of `runs` has all inputs one after another."""
        self.write_job(runs)
        # Each instruction then takes 64 ns, about one tick of a board's counter.
        command = [*self.board.emulator, self.path.name, "-icount", "shift=6,sleep=off"]
        ended = subprocess.run(command, capture_output=True, cwd=self.path.parent)
        if ended.returncode != 0:
            cause = STATUSES.get(ended.returncode, "failed")
            raise BoardError(f"{self.path} {cause}\n{ended.stderr.decode()}")

        result = (self.path.parent / "result").read_bytes()
        size = sum(size for _, size in self.interface.outputs)
        outputs = [result[n * size : (n + 1) * size] for n in range(len(runs))]
        words = struct.iter_unpack("<I", result[len(runs) * size :])
        spin, ticks, stack, *layers = (word for (word,) in words)
        rate = 2 * SPINS / spin
        # About this much of each visit is the harness's own.
        overhead = 14
        profile = [
            round((ticks * rate - visits * overhead) / len(runs))
            for ticks, visits in zip(layers[:-2:2], layers[1:-2:2], strict=True)
            if visits
        ]
        return Measurement(outputs, round(ticks * rate), stack, profile)


@dataclass
class Toolchain:
    board: Board
    cache: Path
    """Kernels are the same in every folder, so each is compiled once."""
    compiler: str = ""
    level: str = "-O2"

    @property
    def command(self) -> list[str]:
        is_gcc = (self.compiler or self.board.compiler) == "gcc"
        sections = ["-ffunction-sections", "-fdata-sections"]
        return [
            *(self.board.gcc if is_gcc else self.board.clang),
            self.level,
            *sections,
        ]

    def compile(self, source: Path, command: Sequence[str]) -> Path:
        key = hashlib.sha256(" ".join(command).encode())
        pending = [source]
        while pending:
            text = pending.pop().read_text()
            key.update(text.encode())
            headers = re.findall(r'^#include "(.+)"', text, re.MULTILINE)
            pending += [source.parent / header for header in headers]
        result = self.cache / f"{key.hexdigest()}.o"
        if not result.exists():
            self.cache.mkdir(parents=True, exist_ok=True)
            run(*command, "-c", source, "-o", result)
        return result

    def link(self, objects: Sequence[Path], path: Path) -> tuple[int, int]:
        """Gives the bytes of flash and of static RAM."""
        board = self.board
        own = [*board.gcc, "-O2", "-ffreestanding", f"-DCOUNTER={board.counter}U"]
        sources = ["harness.c", "cortex_m.c" if board.is_arm else "riscv.c"]
        names = ["start_address", "code_address", "ram_address"]
        run(
            *(*board.gcc, "-nostartfiles", "-Wl,--gc-sections,-z,noexecstack"),
            *(
                f"-Wl,--defsym={n}={a}"
                for n, a in zip(names, board.addresses, strict=True)
            ),
            *(self.compile(HARNESS / name, own) for name in sources),
            *objects,
            *(f"-T{HARNESS / 'board.ld'}", "-o", str(path)),
        )
        text, data, bss = map(int, run(board.tool("size"), path).split()[6:9])
        return text + data, data + bss

    def build(self, folder: Path, profiled: bool = False) -> Firmware:
        """`folder` must hold one model, generated with --name=model."""
        work = folder / "firmware"
        work.mkdir(exist_ok=True)
        command = [*self.command, *WARNINGS]
        model = folder / "model.c"
        if profiled:
            text = re.sub(
                r" /\* Layer (\d+): \w.*", r" harness_enter(\1);", model.read_text()
            )
            model = work / "profiled.c"
            model.write_text("void harness_enter(unsigned layer);\n" + text)
        run(*command, f"-I{folder}", "-c", model, "-o", work / "model.o")
        kernels = [self.compile(path, command) for path in folder.glob("crimp_*.c")]
        path = work / ("profiled.elf" if profiled else "model.elf")
        flash, ram = self.link([work / "model.o", *sorted(kernels)], path)
        stub = self.compile(HARNESS / "no_model.c", command)
        empty_flash, empty_ram = self.link([stub], work / "empty.elf")
        interface = Interface.read(folder)
        return Firmware(
            self.board, path, interface, flash - empty_flash, ram - empty_ram
        )
