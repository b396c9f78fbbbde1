"""Compiles what needs a figure, has each distinct sequence measured, and spells the table."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Callable

from vectutor.isa.catalogue import INTRINSICS
from vectutor.speed.cost.cpus import CPUS, Cpu, Figure

from . import intrinsics, mca, patterns
from .assembly import Sequence
from .generic import compile_patterns

Recorded = dict[tuple[str, Sequence], dict[Cpu, Figure]]  # by key, and what that compiled to


def record(isa: str, is_wanted: Callable[[str], bool] = bool) -> Recorded:
    cpus = [cpu for cpu in CPUS.values() if cpu.isa == isa]
    takers: dict[tuple[str, Sequence], list[Cpu]] = defaultdict(list)
    for target in dict.fromkeys(cpu.target for cpu in cpus):
        own = [x for x in INTRINSICS.values() if intrinsics.target_of(x) == target]
        compiled = intrinsics.compile_intrinsics([x for x in own if is_wanted(x.name)], target)
        for name, sequence in compiled.items():
            takers[name, sequence] = [x for x in cpus if intrinsics.has(x, INTRINSICS[name])]
    recorded: Recorded = defaultdict(dict)
    for cpu in cpus:
        keys = list(filter(is_wanted, patterns.keys(8 * cpu.register_bytes)))
        for entry in compile_patterns(keys, cpu).items():
            takers[entry].append(cpu)
        entries = [entry for entry in takers if cpu in takers[entry]]
        measured = mca.figures(cpu, [sequence for _, sequence in entries])
        for key, sequence in entries:
            if sequence in measured:
                recorded[key, sequence][cpu] = measured[sequence]
    return recorded


def table(isa: str) -> str:
    cpus = [cpu for cpu in CPUS.values() if cpu.isa == isa]
    groups: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for (key, sequence), figures in record(isa).items():
        groups[" | ".join(str(figures.get(cpu, "-")) for cpu in cpus)][_short(sequence)].append(key)
    lines = ["# Recorded from llvm-mca 22 by `python -m tools.costs`. See cpus.py for the format."]
    lines += map(mca.heading, cpus)
    for figures_text, group in sorted(groups.items(), key=lambda item: (min(item[1]), item[0])):
        lines.append(f"= {figures_text}")
        lines += [f"{name}: {' '.join(sorted(keys))}" for name, keys in sorted(group.items())]
    return "\n".join(lines) + "\n"


def _short(sequence: Sequence) -> str:
    """The mnemonics, for whoever reads the table; of a long sequence, only the first."""
    names = [name for name, _ in itertools.groupby(sequence.mnemonics)]
    return " ".join(names[:2] + ["..."] * (len(names) > 2)) or "nothing"
