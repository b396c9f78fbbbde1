"""C's printf conversions, as glibc writes them."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable

from vectutor.support.encoding import as_signed
from vectutor.support.errors import VectutorError

_CONVERSION = re.compile(
    r"%(?P<flags>[-+ #0]*)(?P<width>\*|\d{0,9})(?:\.(?P<precision>\*|\d{0,9}))?"
    r"(?P<length>hh|ll|[hlzjt]?)(?P<letter>.?)",
    re.DOTALL,
)
_BITS = {"hh": 8, "h": 16, "": 32}
_WIDEST_FIELD = 4096

PrintfArgument = int | float


def printf_text(
    template: str,
    arguments: Iterable[PrintfArgument],
    read_string: Callable[[int, int | None], str],
) -> str:
    """`read_string(address, most)` fetches the text for %s. A character stands for one byte."""
    remaining = iter(arguments)

    def take(kind: type, conversion: str) -> PrintfArgument:
        argument = next(remaining, None)
        if not isinstance(argument, kind):
            wanted = "a double" if kind is float else "an integer or a pointer"
            found = "nothing is left" if argument is None else "the argument is not one"
            raise VectutorError(f"printf's {conversion} wants {wanted}, and {found}.")
        return argument  # type: ignore[return-value]

    def convert(match: re.Match[str]) -> str:
        letter, flags = match["letter"], match["flags"]
        if letter == "%":
            return "%"
        if not letter or letter not in "diuoxXcspfFeEgG":
            raise VectutorError(f"printf's conversion {match[0]!r} is not supported.")
        width, precision = (
            as_signed(int(take(int, match[0])), 32) if text == "*" else int(text or 0)
            for text in (match["width"], "-1" if match["precision"] is None else match["precision"])
        )
        if max(abs(width), precision) > _WIDEST_FIELD:
            raise VectutorError(f"printf's {match[0]} is past the limit of {_WIDEST_FIELD} places.")
        argument = take(float if letter in "fFeEgG" else int, match[0])
        if isinstance(argument, float):
            sign, digits = _float(argument, letter, flags, precision)
            zero_fill = math.isfinite(argument)
        elif letter in "csp":
            sign, digits, zero_fill = "", _text(argument, letter, precision, read_string), False
        else:
            bits = _BITS.get(match["length"], 64)
            sign, digits = _integer(argument % (1 << bits), bits, letter, flags, precision)
            zero_fill = precision < 0
        if "-" in flags or width < 0:
            return (sign + digits).ljust(abs(width))
        if "0" in flags and zero_fill:
            return sign + digits.rjust(width - len(sign), "0")
        return (sign + digits).rjust(width)

    return _CONVERSION.sub(convert, template)


def _sign(negative: bool, flags: str) -> str:
    return "-" if negative else "+" if "+" in flags else " " if " " in flags else ""


def _integer(number: int, bits: int, letter: str, flags: str, precision: int) -> tuple[str, str]:
    prefix = f"0{letter}" if "#" in flags and letter in "xX" and number else ""
    if letter in "di":
        prefix, number = _sign(as_signed(number, bits) < 0, flags), abs(as_signed(number, bits))
    digits = format(number, letter if letter in "oxX" else "d") if number or precision else ""
    digits = digits.rjust(precision, "0")
    if letter == "o" and "#" in flags and not digits.startswith("0"):
        digits = "0" + digits
    return prefix, digits


def _float(number: float, letter: str, flags: str, precision: int) -> tuple[str, str]:
    form = f"{'#' if '#' in flags else ''}.{6 if precision < 0 else precision}{letter}"
    return _sign(math.copysign(1, number) < 0, flags), format(abs(number), form)


def _text(
    number: int, letter: str, precision: int, read_string: Callable[[int, int | None], str]
) -> str:
    if letter == "c":
        return chr(number % 256)
    if letter == "p":
        return hex(number) if number else "(nil)"
    return read_string(number, None if precision < 0 else precision)
