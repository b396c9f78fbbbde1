"""Asks llvm-mca for the figures of machine sequences, many in a run."""

from __future__ import annotations

import json
import re
import subprocess
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from vectutor.speed.cost.cpus import Cpu, Figure, Ports

from .assembly import TRIPLES, Sequence, run

_LATE = 120  # the cycles by which an operand is held back, so that all else is done by then
_BATCH = 4000  # regions in one run, whose JSON has to fit in memory
# Arm leaves these to each maker, so LLVM does not assume them.
_OPTIONAL = {"neoverse-n1": "+aes", "neoverse-v2": "+aes,+sha3"}


class _Instruction(NamedTuple):
    uops: int
    latency: int
    uses: Counter[Ports]


def _command(cpu: Cpu) -> list[str]:
    options = [f"-mattr={_OPTIONAL[cpu.name]}"] if cpu.name in _OPTIONAL else []
    return ["llvm-mca-22", f"-mtriple={TRIPLES[cpu.isa]}", f"-mcpu={cpu.name}", *options]


def mca(cpu: Cpu, text: str, *options: str) -> str:
    return run([*_command(cpu), *options], text)


def heading(cpu: Cpu) -> str:
    """The CPU's name, its issue width, and each port that has several units."""
    width = re.findall(r"Dispatch Width: +(\d+)", mca(cpu, "nop"))[0]
    resources = _resources(cpu).values()
    several = [f"{min(ports)}*{units}" for ports, units in resources if len(ports) == 1 < units]
    return " ".join([cpu.name, width, *dict.fromkeys(several)])


@cache
def _resources(cpu: Cpu) -> dict[str, tuple[Ports, int]]:
    """The ports of each of the model's resources, and how many units those have."""
    listing = mca(cpu, "nop", "-instruction-tables=full")
    rows = re.findall(r"(?m)^\[\d+\] +- (\w+):(\d+)(.*)", listing)

    def short(name: str) -> str:
        return re.sub(r"^(SKL|SPR|Zn\d|[NV]\dUnit)(Port0?(?=\d))?", "", name.strip())

    return {
        name: (frozenset(map(short, (members.strip() or name).split(","))), int(units))
        for name, units, members in rows
    }


def _assembled(cpu: Cpu, lines: list[str]) -> list[str]:
    """Without those that need a feature which the CPU lacks."""
    command = ["llvm-mc-22", *(word.replace("mtriple", "triple") for word in _command(cpu)[1:])]
    text = "".join(f"{line}\n\n" for line in lines)  # after an error, a line is skipped
    errors = subprocess.run(command, input=text, capture_output=True, text=True, check=False).stderr
    failures = re.findall(r":(\d+):\d+: error: (.*)", errors)
    assert all(why.startswith("instruction requires") for _, why in failures), failures
    lacked = {int(number) // 2 for number, _ in failures}
    return [line for number, line in enumerate(lines) if number not in lacked]


def _instructions(cpu: Cpu, lines: list[str]) -> dict[str, _Instruction]:
    """Those that the CPU has. Each follows a marker, which shows where one was skipped."""
    lines = _assembled(cpu, lines)
    text = "".join(f"nop\n{line}\n" for line in lines)
    options = "-instruction-tables=full", "-resource-pressure=false"
    listing = mca(cpu, text, *options, "-skip-unsupported-instructions=lack-sched")
    rows = listing.partition(" Instructions:\n")[2].partition("\n\n")[0].splitlines()
    found, number = {}, -1
    for row in rows:
        if row.split()[-1] == "nop":
            number += 1
        else:
            found[lines[number]] = _Instruction(
                int(row.split()[0]), int(row.split()[1]), _uses(cpu, row)
            )
    assert number == len(lines) - 1
    return found


def _uses(cpu: Cpu, row: str) -> Counter[Ports]:
    """The row lists a port's cycles again under each group that has the port."""
    resources = _resources(cpu)
    listed = {
        resources[name][0]: int(cycles or 1)
        for name, cycles in re.findall(r"(\w+)(?:\[(?:\d+,)?(\d+)\])?", row)
        if name in resources
    }
    own: Counter[Ports] = Counter()
    for ports in sorted(listed, key=len):
        own[ports] = max(listed[ports] - sum(n for part, n in own.items() if part < ports), 0)
    return +own


def _never_issued(cpu: Cpu, known: dict[str, _Instruction]) -> set[str]:
    """llvm-mca 22 loops for ever on a few instructions whose port groups partly overlap."""
    alike = defaultdict(list)
    for line, each in known.items():
        if any(a & b and a - b and b - a for a in each.uses for b in each.uses):
            alike[frozenset(each.uses.items())].append(line)
    stuck = set()
    for lines in alike.values():
        command = ["prlimit", "--cpu=1", *_command(cpu), "-iterations=1"]
        text = f"{lines[0]}\n".encode()
        if subprocess.run(command, input=text, capture_output=True, check=False).returncode:
            stuck.update(lines)
    return stuck


def _held_back(register: str) -> str:
    """An instruction that writes the register late."""
    if re.match(r"%[xyz]mm", register):
        whole = f"%x{register[2:]}"
        late = f"vpaddd {whole}, {whole}, {whole}"
    elif register.startswith("%"):
        late = f"{'knotw' if register[1] == 'k' else 'add'} {register}, {register}"
    else:
        whole = f"x{register[1:]}" if register[0] in "wx" else f"v{register[1:]}.4s"
        late = f"add {whole}, {whole}, {whole}"
    return f"# LLVM-MCA-LATENCY {_LATE}\n{late}\n# LLVM-MCA-LATENCY"


def _finishes(cpu: Cpu, regions: list[list[str]]) -> list[list[int]]:
    """For each region, the cycle at which each of its instructions is done."""
    options = "-iterations=1", "-all-views=false", "-timeline", "-timeline-max-cycles=0", "-json"
    found = []
    for start in range(0, len(regions), _BATCH):
        batch = regions[start : start + _BATCH]
        text = "".join(f"{x}\n" for r in batch for x in ("# LLVM-MCA-BEGIN", *r, "# LLVM-MCA-END"))
        for region in json.loads(mca(cpu, text, *options))["CodeRegions"]:
            found.append([each["CycleExecuted"] for each in region["TimelineView"]["TimelineInfo"]])
    return found


def figures(cpu: Cpu, sequences: Iterable[Sequence]) -> dict[Sequence, Figure]:
    """A latency is how long after a late operand the sequence is done.

    A lone instruction is given twice. If it takes its own result sooner, that is forwarding.
    """
    distinct = list(dict.fromkeys(sequences))
    known = _instructions(cpu, sorted({line for each in distinct for line in each.instructions}))
    had = [each for each in distinct if known.keys() >= set(each.instructions)]
    stuck = _never_issued(cpu, known)
    regions = [
        [_held_back(register), *each.instructions * (1 + (len(each.instructions) == 1))]
        for each in had
        if stuck.isdisjoint(each.instructions)
        for register in each.operands
    ]
    finishes, found = iter(_finishes(cpu, regions)), {}
    for each in had:
        parts = [known[line] for line in each.instructions]
        latencies, forwarded = [], []
        for register in each.operands:
            if not stuck.isdisjoint(each.instructions):  # the model's own figures have to do
                latencies.append(sum(part.latency for part in parts))
                forwarded.append(latencies[-1])
                continue
            late, *done = next(finishes)
            latency = max(max(done[: len(each.instructions)], default=0) - late, 0)
            is_chained = len(each.instructions) == 1 and _writes(
                cpu, each.instructions[0], register
            )
            latencies.append(latency)
            forwarded.append(min(latency, done[1] - done[0]) if is_chained else latency)
        uses = tuple(sum((part.uses for part in parts), Counter[Ports]()).items())
        uops = sum(part.uops for part in parts)
        found[each] = Figure(uops, tuple(latencies), tuple(forwarded), uses)
    return found


def _writes(cpu: Cpu, instruction: str, register: str) -> bool:
    """Whether the result takes the place of this operand, and is of its kind."""
    if cpu.isa == "x86":
        return instruction.partition(" {%")[0].endswith(f" {register}")
    kinds = "[wx]" if register[0] in "wx" else "[vqdshb]"
    is_flagless = not re.match(r"st|f?c?cm[pn]|tst|[ct]bn?z", instruction)
    return is_flagless and bool(re.match(rf"\w+ {kinds}{register[1:]}\b", instruction))
