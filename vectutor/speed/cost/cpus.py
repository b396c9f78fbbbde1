"""The CPUs that have figures, and the tables of those that `python -m tools.costs` records.

A table has a line for each CPU, with its issue width and the ports that have several units. Then
come groups. A group starts with `=` and a figure for each CPU, or `-`. Each line under it is a
machine sequence with those figures, and then the intrinsics and generic patterns that give it.

    = 1 4,4 0+1 | 1 4,4 0+1 | 1 3,3 FP0+FP1 | 1 3,3 FP0+FP1
    vmulps: _mm256_mul_ps fmul(f32,f32)x8
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from vectutor.support.errors import VectutorError, did_you_mean
from vectutor.support.words import listed

TABLES = Path(__file__).with_name("tables")
Ports = frozenset[str]  # any one of which will do


class Figure(NamedTuple):
    """What a sequence of machine instructions costs."""

    uops: int
    latencies: tuple[int, ...]  # from each operand to the result
    forwarded: tuple[int, ...]  # the same, where one such instruction hands on to the next
    uses: tuple[tuple[Ports, int], ...]  # and for how many cycles

    @staticmethod
    def parse(text: str) -> Figure:
        uops, latencies, uses = ("" if part == "." else part for part in text.split())
        pairs = [each.split("/") for each in latencies.split(",") if each]
        held = [each.partition("*") for each in uses.split(",") if each]
        return Figure(
            int(uops),
            tuple(int(pair[0]) for pair in pairs),
            tuple(int(pair[-1]) for pair in pairs),
            tuple((frozenset(ports.split("+")), int(cycles or 1)) for ports, _, cycles in held),
        )

    def __str__(self) -> str:
        pairs = zip(self.latencies, self.forwarded, strict=True)
        latencies = ",".join(f"{full}" + f"/{less}" * (less < full) for full, less in pairs)
        uses = sorted("+".join(sorted(ports)) + f"*{n}" * (n > 1) for ports, n in self.uses)
        return f"{self.uops} {latencies or '.'} {','.join(uses) or '.'}"

    def times(self, count: int) -> Figure:
        """For that many copies side by side."""
        uses = tuple((ports, cycles * count) for ports, cycles in self.uses)
        return self._replace(uops=self.uops * count, uses=uses)


@dataclass(frozen=True)
class Cpu:
    name: str  # LLVM's
    target: str  # the widest instruction set that it has

    @property
    def isa(self) -> str:
        return "neon" if self.target == "neon" else "x86"

    @property
    def register_bytes(self) -> int:
        return {"neon": 16, "avx2": 32, "avx512": 64}[self.target]

    @property
    def issue_width(self) -> int:
        return int(_table(self).heading[0])

    def units(self, ports: Ports) -> int:
        """How many micro-ops these ports can take in a cycle."""
        several = dict(each.split("*") for each in _table(self).heading[1:])
        return sum(int(several.get(port, 1)) for port in ports)

    def figure(self, key: str) -> Figure | None:
        """For an intrinsic's name, or a generic pattern."""
        text = _table(self).figures.get(key)
        return Figure.parse(text) if text else None


# The first of each target is the one that is taken when none is named.
CPUS = {
    cpu.name: cpu
    for cpu in (
        Cpu("skylake", "avx2"),
        Cpu("sapphirerapids", "avx512"),
        Cpu("znver3", "avx2"),
        Cpu("znver4", "avx512"),
        Cpu("neoverse-n1", "neon"),
        Cpu("neoverse-v2", "neon"),
    )
}


def cpu_named(name: object) -> Cpu:
    if isinstance(name, str) and name in CPUS:
        return CPUS[name]
    advice = did_you_mean(str(name), CPUS)
    if str(name).startswith("apple"):
        advice = (
            " LLVM 22 models every Apple core as the A7 of 2013, so its figures would mislead."
            " The nearest is neoverse-v2, which also has four vector pipes."
        )
    raise VectutorError(f"There are figures for {listed(CPUS)}, and not for {name!r}.{advice}")


class _Table(NamedTuple):
    heading: list[str]
    figures: dict[str, str]


@cache
def _table(cpu: Cpu) -> _Table:
    head, *groups = (TABLES / f"{cpu.isa}.txt").read_text().split("\n= ")
    headings = [line.split() for line in head.splitlines() if not line.startswith("#")]
    column = [name for name, *_ in headings].index(cpu.name)
    figures: dict[str, str] = {}
    for group in groups:
        first, *lines = group.splitlines()
        if (figure := first.split(" | ")[column]) != "-":
            figures |= {key: figure for line in lines for key in line.partition(":")[2].split()}
    return _Table(headings[column][1:], figures)
