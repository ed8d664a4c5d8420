"""Estimates the cycles of a run on Cortex-M4, from a trace of its blocks.

The timings are those of Arm's Cortex-M4 Technical Reference Manual, for memory
without wait states. A pipeline refill is taken as 2 cycles, and a division as 7.
"""

import re
import subprocess
from collections import Counter
from dataclasses import dataclass

from boards import Firmware, run

REFILL = 2
HARNESS = re.compile(r"(harness|board)_|transfer|open_file|measure_run")


@dataclass
class Instruction:
    function: str
    name: str
    operands: str
    size: int

    @property
    def is_single_load(self) -> bool:
        return self.name.startswith("ldr") and not self.name.startswith("ldrd")

    def cycles(self, follows_load: bool) -> int:
        if self.name.startswith(("ldm", "stm", "push", "pop", "vpush", "vpop")):
            return 2 + self.operands.partition("{")[2].count(",")
        if self.name.startswith(("ldrd", "strd")):
            return 3
        # A load or store overlaps the load before it, and a store is buffered.
        if self.name.startswith("ldr"):
            return 1 if follows_load else 2
        if self.name.startswith("vdiv"):
            return 14
        if self.name.startswith(("sdiv", "udiv")):
            return 7
        return 2 if self.name.startswith(("mla", "mls", "vldr", "vstr")) else 1


@dataclass
class Profile:
    """Both are by function."""

    instructions: Counter[str]
    cycles: Counter[str]


def disassemble(firmware: Firmware) -> dict[int, Instruction]:
    code, function = {}, ""
    listing = run(firmware.board.tool("objdump"), "-d", "-j", ".text", firmware.path)
    for line in listing.splitlines():
        if label := re.fullmatch(r"\w+ <(.+)>:", line):
            function = label[1]
        elif row := re.match(r" *(\w+):\t([0-9a-f ]+)\t(\S+)\t?(.*)", line):
            size = len(row[2].replace(" ", "")) // 2
            code[int(row[1], 16)] = Instruction(function, row[3], row[4], size)
    return code


def trace(firmware: Firmware) -> tuple[dict[int, list[int]], Counter[tuple[int, int]]]:
    """The addresses in each block, and how often one block follows another."""
    command = [*firmware.board.emulator, firmware.path.name]
    command += ["-d", "in_asm,exec,nochain", "-D", "/dev/stdout"]
    blocks: dict[int, list[int]] = {}
    edges: Counter[tuple[bytes, bytes]] = Counter()
    translated: list[int] = []
    last = b"0"
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        cwd=firmware.path.parent,
    ) as emulator:
        for line in emulator.stdout or []:
            if line.startswith(b"Trace"):
                start = line.split(b"/", 2)[1]
                edges[last, start] += 1
                last = start
                if translated:
                    blocks[translated[0]], translated = translated, []
            elif line.startswith(b"0x"):
                translated.append(int(line.partition(b":")[0], 16))
    return blocks, Counter({(int(a, 16), int(b, 16)): n for (a, b), n in edges.items()})


def profile(firmware: Firmware, inputs: bytes) -> Profile:
    firmware.write_job([inputs])
    code = disassemble(firmware)
    blocks, edges = trace(firmware)
    result = Profile(Counter(), Counter())
    for (start, following), count in edges.items():
        if start not in code or HARNESS.match(function := code[start].function):
            continue
        addresses = [address for address in blocks[start] if address in code]
        cycles, follows_load = 0, False
        for address in addresses:
            cycles += code[address].cycles(follows_load)
            follows_load = code[address].is_single_load
        if following != addresses[-1] + code[addresses[-1]].size:
            cycles += REFILL
        result.instructions[function] += count * len(addresses)
        result.cycles[function] += count * cycles
    return result
