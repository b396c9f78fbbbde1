"""The intrinsics of each target, and their moves.

Probing them all takes a minute, so `tools/moves.py` records what it finds. An intrinsic that the
record lacks is probed when it is needed.
"""

import gzip
import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from vectutor.isa.family import InstructionSet, Intrinsic
from vectutor.isa.neon import NEON
from vectutor.isa.x86 import X86
from vectutor.isa.x86.features import AVX512, needed
from vectutor.support.errors import VectutorError, did_you_mean

from .moves import ZERO, Move, Pattern, RegisterKind
from .probing import derive

RECORD = Path(__file__).with_name("moves.json.gz")
_XZR = Pattern.of(RegisterKind(8, is_scalar=True), (), ZERO)


class Target(NamedTuple):
    name: str
    isa: InstructionSet
    sizes: tuple[int, ...]  # of its registers, in bytes
    widens: bool  # whether a cast makes a register the low part of a wider one, under zeros
    has: Callable[[Intrinsic], bool]
    literals: tuple[Pattern, ...] = ()  # scalars that are always at hand


def _is_armv8(intrinsic: Intrinsic) -> bool:
    """With neither SHA-3 nor bfloat16, which many cores lack."""
    return "bf16" not in intrinsic.name and intrinsic.machine not in ("eor3", "bcax", "rax1", "xar")


def _is_sse(intrinsic: Intrinsic) -> bool:
    return not needed(intrinsic.name) and intrinsic.width == 128 and intrinsic.machine[0] != "v"


TARGETS = {
    each.name: each
    for each in (
        Target("neon", NEON, (8, 16), False, _is_armv8, (_XZR,)),
        Target("sse4", X86, (16,), True, _is_sse),
        Target("avx2", X86, (16, 32), True, lambda each: not needed(each.name)),
        Target("avx512", X86, (16, 32, 64), True, lambda each: needed(each.name) <= AVX512),
    )
}


def target_named(name: object) -> Target:
    if not isinstance(name, str) or name not in TARGETS:
        names, advice = ", ".join(map(repr, TARGETS)), did_you_mean(str(name).lower(), TARGETS)
        raise VectutorError(f"vt.find wants one of {names} for target, and got {name!r}.{advice}")
    return TARGETS[name]


def candidates(target: Target) -> list[Intrinsic]:
    """Those of its instruction set that might move bytes between registers, at a price."""
    every = target.isa.intrinsics.values()
    return [each for each in every if each.family.kind not in ("cast", "set")]


def moves_of(target: Target) -> dict[Move, list[Intrinsic]]:
    """Each move of a target, with the intrinsics that make it."""
    return _moves_of(target, next(reversed(target.isa.intrinsics.values())))


@cache
def _moves_of(target: Target, _: Intrinsic) -> dict[Move, list[Intrinsic]]:
    """Remembered until another intrinsic is the newest."""
    found: dict[Move, list[Intrinsic]] = {}
    for intrinsic in candidates(target):
        numbers = _record()["names"].get(intrinsic.name)
        if numbers != [] and target.has(intrinsic):
            moves = map(_recorded, numbers) if numbers else map(Move.from_data, derive(intrinsic))
            for move in moves:
                found.setdefault(move, []).append(intrinsic)
    return found


@cache
def _record() -> dict[str, Any]:
    record: dict[str, Any] = json.loads(gzip.decompress(RECORD.read_bytes()))
    return record


@cache
def _recorded(number: int) -> Move:
    return Move.from_data(_record()["moves"][number])
