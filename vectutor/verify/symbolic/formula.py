"""Formulas over bits. Equal formulas are one object (hash-consing), so `is` compares them."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any
from weakref import WeakValueDictionary


class Term:
    """`op` applied to `args`, giving `bits` bits. A truth value has one bit."""

    __slots__ = (
        "__weakref__", "args", "bits", "detail", "form", "highest", "op", "rank", "value", "zeros",
    )  # fmt: skip

    def __init__(self, op: str, bits: int, args: tuple[Term, ...], detail: Any) -> None:
        self.op, self.bits, self.args, self.detail = op, bits, args, detail
        self.value: int | None = detail if op == "const" else None
        # These two order the operands of what commutes, in the same way on every run. `form` is
        # blind to which lane of an input a term uses, so that every lane gets the same order.
        own = _checksum(op, detail), bits
        self.form: int = hash((*own, *[arg.form for arg in args if op != "input"]))
        self.rank: int = hash((*own, *[arg.rank for arg in args]))
        self.highest: int = min(_highest(self), ones(bits))  # it is never more than this
        self.zeros: int = min(_zeros(self), bits)  # this many low bits are always 0


_terms: WeakValueDictionary[tuple[Any, ...], Term] = WeakValueDictionary()


def make(op: str, bits: int, args: tuple[Term, ...] = (), detail: Any = None) -> Term:
    """A term exactly as given, with no simplifying."""
    key = (op, bits, detail, *map(id, args))
    term = _terms.get(key)
    if term is None:
        term = _terms[key] = Term(op, bits, args, detail)
    return term


@lru_cache(maxsize=4096)
def _checksum(op: str, detail: Any) -> int:
    return zlib.crc32(f"{op} {detail}".encode())


def _highest(term: Term) -> int:
    highs = [arg.highest for arg in term.args]
    match term.op:
        case "const":
            return int(term.detail)
        case "add":
            return highs[0] + highs[1]
        case "mul":
            return highs[0] * highs[1]
        case "and":
            return min(highs)
        case "or" | "xor":
            return ones(max(highs).bit_length())
        case "rem" | "div" if not term.detail:  # unsigned
            return min(highs[0], highs[1] - 1) if term.op == "rem" and highs[1] else highs[0]
        case "choose":
            return max(highs[1:])
        case "extract":
            return highs[0] >> int(term.detail)
        case "join":
            return (highs[1] << term.args[0].bits) | highs[0]
    return ones(term.bits)


def _zeros(term: Term) -> int:
    zeros = [arg.zeros for arg in term.args]
    match term.op:
        case "const":
            return (term.detail & -term.detail).bit_length() - 1 if term.detail else term.bits
        case "add" | "sub" | "advance":
            return min(zeros)
        case "mul":
            return sum(zeros)
        case "choose":
            return min(zeros[1:])
        case "join":
            return zeros[0] + (zeros[1] if term.args[0].value == 0 else 0)
    return 0


def ones(bits: int) -> int:
    return (1 << bits) - 1


@lru_cache(maxsize=4096)
def const(value: int, bits: int) -> Term:
    return make("const", bits, (), value & ones(bits))


FALSE, TRUE = const(0, 1), const(1, 1)


def walk(roots: Iterable[Term], into: Callable[[Term], bool] = bool) -> Iterator[Term]:
    """Every term under the roots, once, and after the operands of those that it goes into."""
    seen: set[Term] = set()
    stack = [(root, False) for root in reversed(list(roots))]
    while stack:
        term, ready = stack.pop()
        if ready:
            yield term
        elif term not in seen:
            seen.add(term)
            stack.append((term, True))
            stack += [(arg, False) for arg in reversed(term.args)] if into(term) else []


def ordered(*args: Term) -> tuple[Term, ...]:
    """The operands of something that commutes, in a fixed order, with a constant last."""
    return tuple(sorted(args, key=lambda term: (term.value is not None, term.form, term.rank)))
