"""`vt.cost`: the cycles of a trip, from its longest chain and its busiest ports."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from vectutor.core.trace import Trace
from vectutor.ir.control_flow import functions, hints_of
from vectutor.ir.program import Program
from vectutor.isa.x86.features import needs_avx512
from vectutor.lowering.result import Lowering, rules_text
from vectutor.support import services
from vectutor.support.errors import VectutorError
from vectutor.support.services import Displayed
from vectutor.support.type_checks import accept
from vectutor.support.words import listed, plural

from .bounds import Bounds
from .cpus import CPUS, Cpu, cpu_named
from .hottest import hottest_trip, site_of
from .wording import ASSUMED, chain_text, cycles_text, number, pressure_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_PROGRAMS, _MOST_QUICK_OPS = 12, 2000
_ARCHITECTURES = {"neon": "Arm", "x86": "x86"}


class Cost(Displayed):
    """The estimate for one trip of a program's hottest loop, or for all of a kernel with none.

    `cycles` is the larger of two bounds: `latency`, of the longest chain, and `throughput`, of the
    busiest ports. A trip runs `instructions` of the program, on `elements` of its arrays. `missing`
    names what has no figure.
    """

    def __init__(
        self, program: Program, cpu: Cpu, name: str = "", trace: Trace | None = None
    ) -> None:
        _check_suits(program, cpu)
        bounded = cache(Bounds)
        trip = hottest_trip(program, cpu, lambda each: bounded(each).cycles, trace)
        self.bounds = bounds = bounded(trip)
        self.name, self.machine, self.cpu = name or program.name, cpu, cpu.name
        self.cycles, self.latency, self.throughput = (
            bounds.cycles,
            bounds.latency,
            bounds.throughput,
        )
        self.is_loop, self.elements = trip.header is not None, trip.elements
        self.instructions, self.missing = trip.walk.instructions, bounds.missing
        self._hints = hints_of(program)
        self._has_branches, site = trip.walk.has_branches, site_of(trip)
        self.where = f" in {trip.program.name}" * (trip.program.name != program.name)
        self.where += f" at line {site.line}" if site and site.pasted else ""

    @property
    def headline(self) -> str:
        """As in `4 cycles a trip of 8 elements`."""
        size = f" of {plural(self.elements, 'element')}" if self.elements else ""
        trip = f" a trip{size}" if self.is_loop else ""
        return f"{'at least ' * bool(self.missing)}{cycles_text(self.cycles)}{trip}"

    @property
    def sentence(self) -> str:
        """Which bound binds."""
        chains = self.bounds.chains
        chain = chain_text(chains[0], self.is_loop) if chains else ""
        ports = pressure_text(self.bounds.pressure) if self.throughput else ""
        latency, throughput = cycles_text(self.latency), cycles_text(self.throughput)
        if not self.cycles:
            verdict = "Nothing needs an instruction."
        elif self.latency == self.throughput:
            verdict = f"Both bounds bind: {chain} and {ports} each need {latency}."
        elif self.latency > self.throughput:
            verdict = f"Latency binds: {chain} needs {latency}, and {ports} only {throughput}."
        else:
            other = f"{chain} only {latency}" if chain else "no chain is carried"
            verdict = f"Throughput binds: {ports} needs {throughput}, and {other}."
        if self.missing:  # it may well cost more than all the rest, so it comes first
            rest = f"Of the rest, {verdict[0].lower()}{verdict[1:]}"
            verdict = f"There is no figure for {listed(self.missing)}. {rest}"
        verdict += f" Each {listed(self._hints)} is left out." if self._hints else ""
        return verdict + " At a branch, the longer way is counted." * self._has_branches

    @property
    def summary(self) -> str:
        loop = f", the loop{self.where}," if self.where else ""
        return f"{self.name}{loop} on {self.cpu}: {self.headline}. {self.sentence}"

    def __repr__(self) -> str:
        return f"{self.summary}\n{ASSUMED}"

    def _draw_(self, *others: Cost | Costs, **options: Any) -> Figure:
        return Costs([self])._draw_(*others, **options)


class Costs(tuple[Cost, ...], Displayed):
    """Several estimates, which draw themselves on one axis of cycles."""

    __slots__ = ()

    @property
    def cycles(self) -> list[float]:
        return [each.cycles for each in self]

    def __repr__(self) -> str:
        return "\n".join([*(each.summary for each in self), ASSUMED])

    def _draw_(self, *others: Cost | Costs, **options: Any) -> Figure:
        more = [x for each in others for x in (each if isinstance(each, Costs) else [each])]
        if not all(isinstance(each, Cost) for each in more):
            raise VectutorError("An estimate can be drawn only with other estimates.")
        return services.draw_costs([*self, *more], **options)


def cost(*programs: Program, cpu: str | None = None, names: Sequence[str] | None = None) -> Any:
    """Estimate the cycles of a trip of the hottest loop, or of the whole of a kernel with none.

    `cpu` is skylake, sapphirerapids, znver3, znver4, neoverse-n1 or neoverse-v2; by default, one
    that has the program's instructions. The result has `.cycles`, its two bounds `.latency` and
    `.throughput`, and `.elements`, which a trip takes. Several programs give a tuple of these,
    drawn on one axis under their `names`. Nothing is compiled or timed.
    """
    chosen = [accept(getattr(x, "program", x), Program, "vt.cost", "a program") for x in programs]
    if not 0 < len(chosen) <= _MOST_PROGRAMS:
        raise VectutorError(f"vt.cost takes from 1 to {_MOST_PROGRAMS} Programs.")
    names = accept(names, Sequence[str] | None, "vt.cost", "names")
    if names is not None and len(names) != len(chosen):
        raise VectutorError(
            f"vt.cost got {plural(len(names), 'name')} for {plural(len(chosen), 'program')}."
        )
    costs = [
        Cost(program, usual_cpu(program, *chosen) if cpu is None else cpu_named(cpu), name)
        for program, name in zip(chosen, names or map(_rules, programs), strict=True)
    ]
    return costs[0] if len(costs) == 1 else Costs(costs)


def _rules(given: object) -> str:
    """Lowerings of one program have its name, so their rules tell them apart."""
    return rules_text(given.rewrites) if isinstance(given, Lowering) else ""


def usual_cpu(program: Program, *beside: Program) -> Cpu:
    """The first that has its instructions, and if it can, those of the programs beside it."""
    own = _target(program)
    targets = [
        x for x in map(_target, beside) if x and (not own or (x == "neon") == (own == "neon"))
    ]
    target = "avx512" if "avx512" in (own, *targets) else own or next(iter(targets), "avx2")
    fitting = [cpu for cpu in CPUS.values() if (cpu.isa == "neon") == (target == "neon")]
    fitting.sort(key=lambda cpu: cpu.target != target)
    return next((cpu for cpu in fitting if not _lacked(program, cpu)), fitting[0])


def _intrinsics(program: Program) -> dict[str, str]:
    """The instruction set of each, by name."""
    used = (op.instruction for function in functions(program) for op in function.ops)
    return {each.name: each.isa for each in used if each.isa in _ARCHITECTURES}


def _target(program: Program) -> str | None:
    used = _intrinsics(program)
    if "neon" in used.values():
        return "neon"
    meant = [op.note for op in program.ops]  # a lowering names the intrinsic that a shuffle is for
    if any(map(needs_avx512, [*used, *meant])):
        return "avx512"
    return program.target or ("avx2" if used else None)


def _lacked(program: Program, cpu: Cpu) -> list[str]:
    """The intrinsics for which some other CPU has a figure, and this one has none."""
    others = list(CPUS.values())
    absent = (name for name in _intrinsics(program) if not cpu.figure(name))
    return [name for name in absent if any(each.figure(name) for each in others)]


def _check_suits(program: Program, cpu: Cpu) -> None:
    for name, isa in _intrinsics(program).items():
        if isa != cpu.isa:
            fitting = listed(each.name for each in CPUS.values() if each.isa == isa)
            raise VectutorError(
                f"{program.name} uses {name}, which is for {_ARCHITECTURES[isa]}, and {cpu.name} "
                f"is an {_ARCHITECTURES[cpu.isa]} CPU. For this code there are {fitting}."
            )
    for name in _lacked(program, cpu):
        having = listed(each.name for each in CPUS.values() if each.figure(name))
        raise VectutorError(
            f"{cpu.name} lacks {name}, which {program.name} uses. It is on {having}."
        )


def if_quick(program: Program, *beside: Program, trace: Trace | None = None) -> Cost | None:
    """For a stepper, which has to open soon, and with or without an estimate."""
    if len(program.ops) > _MOST_QUICK_OPS:
        return None
    try:
        return Cost(program, usual_cpu(program, *beside), trace=trace)
    except VectutorError:
        return None


def in_brief(program: Program, *beside: Program) -> str:
    """As in `24 cycles on skylake`; empty if there is no quick estimate."""
    estimate = if_quick(program, *beside)
    if estimate is None:
        return ""
    can_overlap = not estimate.is_loop and estimate.latency > estimate.throughput
    overlapped = f" ({number(estimate.throughput)} if repeated)" * can_overlap
    return f"{estimate.headline}{overlapped} on {estimate.cpu}"
