"""The rules that have names."""

from typing import NamedTuple

from . import addresses, interleave, legalise, reduction, transpose, x86
from .match import Pattern


class Rule(NamedTuple):
    name: str
    looks_for: str  # ends the sentence "... has no"
    pattern: Pattern
    repeats: bool = False  # it goes on to the ops that it has made, until none changes


_TRANSPOSE, _GATHER = "vector.transpose", "gather or scatter"
RULES = {
    rule.name: rule
    for rule in (
        Rule("transpose-eltwise", _TRANSPOSE, transpose.by_elements),
        Rule("transpose-shuffle", _TRANSPOSE, transpose.by_one_shuffle),
        Rule("transpose-flat", _TRANSPOSE, transpose.by_intrinsic),
        Rule("transpose-avx2", _TRANSPOSE, transpose.for_avx2),
        Rule("transpose-16x16", _TRANSPOSE, transpose.for_avx512),
        Rule("fold-reductions", "vector.reduction", reduction.fold, repeats=True),
        Rule("gather-uniform-base", _GATHER, addresses.uniform_base),
        Rule("gather-widen", _GATHER, legalise.widen),
        Rule("gather-promote", _GATHER, legalise.promote),
        Rule("gather-split", _GATHER, legalise.split),
        Rule("gather-scalarize", _GATHER, legalise.scalarize),
        Rule("gather-avx2", _GATHER, x86.for_avx2, repeats=True),
        Rule("gather-avx512", _GATHER, x86.for_avx512, repeats=True),
        Rule("interleave-neon", "load or store of a whole vector", interleave.for_neon),
    )
}
