"""C's printf conversions, as glibc writes them."""

from __future__ import annotations

import math
import re
import struct
from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import NamedTuple

from vectutor.support.encoding import as_signed
from vectutor.support.errors import UndefinedBehaviourError, UnsupportedError, VectutorError

_CONVERSION = re.compile(
    r"%(?P<flags>[-+ #0']*)(?P<width>\*|\d{0,9})(?:\.(?P<precision>\*|\d{0,9}))?"
    r"(?P<length>hh|ll|[hlzjt]?)(?P<letter>.?)",
    re.DOTALL,
)
_BITS = {"hh": 8, "h": 16, "": 32}
_WIDEST_FIELD = 4096

UNDEFINED_TEXT = "undefined"  # in place of a value, where C would print anything


class PrintfArgument(NamedTuple):
    number: int | float
    unknown: int = 0  # its undefined bits
    is_untyped: bool = False  # as in a va_list, where a double is just 64 bits

    def needed(self, what: str, bits: int = 64) -> int:
        """As an address or a size, which has to be defined."""
        if self.unknown % (1 << bits):
            raise UndefinedBehaviourError(f"{what} is undefined.")
        return int(self.number)


def printf_text(
    template: str,
    arguments: Iterable[PrintfArgument],
    read_string: Callable[[int, int | None], str],
) -> str:
    """`read_string(address, most)` fetches the text for %s. A character stands for one byte."""
    remaining = iter(arguments)

    def take(kind: type, conversion: str) -> PrintfArgument:
        argument = next(remaining, None)
        if argument and argument.is_untyped and kind is float:
            (number,) = struct.unpack("d", struct.pack("Q", argument.number))
            argument = argument._replace(number=number)
        if argument is None or not isinstance(argument.number, kind):
            wanted = "a double" if kind is float else "an integer or a pointer"
            found = "nothing is left" if argument is None else "the argument is not one"
            raise VectutorError(f"printf's {conversion} wants {wanted}, and {found}.")
        return argument

    def convert(match: re.Match[str]) -> str:
        letter, flags = match["letter"], match["flags"]
        if letter == "%":
            return "%"
        is_wide = letter in "cs" and match["length"]
        if not letter or letter not in "diuoxXcspfFeEgGaA" or is_wide:
            raise UnsupportedError(f"printf's conversion {match[0]!r} is not supported.")
        width, precision = (
            as_signed(take(int, match[0]).needed(f"A size in {match[0]}", 32) % 2**32, 32)
            if text == "*"
            else int(text or 0)
            for text in (match["width"], "-1" if match["precision"] is None else match["precision"])
        )
        if max(abs(width), precision) > _WIDEST_FIELD:
            raise VectutorError(f"printf's {match[0]} is past the limit of {_WIDEST_FIELD} places.")
        argument = take(float if letter in "fFeEgGaA" else int, match[0])
        number = argument.needed("The string to print") if letter == "s" else argument.number
        bits = 8 if letter == "c" else _BITS.get(match["length"], 64) if letter in "diuoxX" else 64
        if argument.unknown % (1 << bits):
            sign, digits, zero_fill = "", UNDEFINED_TEXT, False
        elif isinstance(number, float):
            sign, digits = _float(number, letter, flags, precision)
            zero_fill = math.isfinite(number)
        elif letter in "csp":
            sign, digits, zero_fill = "", _text(number, letter, precision, read_string), False
        else:
            sign, digits = _integer(number % (1 << bits), bits, letter, flags, precision)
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
    sign = _sign(math.copysign(1, number) < 0, flags)
    if letter in "aA" and math.isfinite(number):
        text = _hexadecimal(abs(number), "#" in flags, precision)
        return (sign + "0x", text) if letter == "a" else (sign + "0X", text.upper())
    letter = {"a": "e", "A": "E"}.get(letter, letter)
    form = f"{'#' if '#' in flags else ''}.{6 if precision < 0 else precision}{letter}"
    return sign, format(abs(number), form)


def _hexadecimal(number: float, has_point: bool, precision: int) -> str:
    digits, _, exponent = number.hex()[2:].partition("p")
    whole, fraction = digits[0], digits[2:].rstrip("0")
    if 0 <= precision < len(fraction):
        kept = round(Fraction(int(whole + fraction, 16), 16 ** (len(fraction) - precision)))
        whole, fraction = (rounded := f"{kept:0{precision + 1}x}")[0], rounded[1:]
    fraction = fraction.ljust(precision, "0")
    return f"{whole}{'.' * bool(fraction or has_point)}{fraction}p{exponent}"


def _text(
    number: int, letter: str, precision: int, read_string: Callable[[int, int | None], str]
) -> str:
    if letter == "c":
        return chr(number % 256)
    if letter == "p":
        return hex(number) if number else "(nil)"
    return read_string(number, None if precision < 0 else precision)
