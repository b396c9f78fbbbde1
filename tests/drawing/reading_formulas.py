"""Works a formula out from its text, as a student with the inputs and a calculator would."""

import math
import re
import struct
from functools import partial

import numpy as np

_FORMATS = {"f16": "<e", "f32": "<f", "f64": "<d"}


def _sign(x):
    return (x > 0) - (x < 0)


def _carryless(x, y):
    return (x if y & 1 else 0) ^ _carryless(x << 1, y >> 1) if y else 0


def _fixed_estimate(x, root):
    """Nine bits of 1/x or 1/√x, at the middle of the interval that x is in."""
    if x < 2**32 >> root:
        return 2**32 - 1
    step = 2**24 if root == 2 and x >= 2**31 else 2**23
    middle = (x // step + 0.5) * step / 2**32
    return round(256 / middle ** (1 / root)) << 23


def _function(name, width):
    """What a name in a formula means. `width` is that of the lane that the formula is in."""
    if found := re.fullmatch(r"(sat_)?([iu])(\d+)", name):
        size = 1 << int(found[3])
        low = -size // 2 if found[2] == "i" else 0
        if found[1]:
            return lambda x: min(max(x, low), low + size - 1)
        return lambda x: (x - low) % size + low
    if (format := _FORMATS.get(name.removesuffix("_bits"))) is not None:
        return lambda x: int.from_bytes(struct.pack(format, x), "little")
    if (format := _FORMATS.get(name.removeprefix("as_"))) is not None:
        size = struct.calcsize(format)
        return lambda x: struct.unpack(format, (x % 256**size).to_bytes(size, "little"))[0]
    if found := re.fullmatch(r"(rotl|clz|cls|clmulh?)(\d+)", name):
        name, width = found[1], int(found[2])
    ones = (1 << width) - 1
    return {
        "bits": lambda x, high, low: (getattr(x, "pattern", x) >> low) % (2 << (high - low)),
        "rotl": lambda x, n: (x << n | x >> (width - n)) & ones,
        "rshr": lambda x, n: (x + (1 << n >> 1)) >> n,
        "psign": lambda x, y: x * _sign(y),
        "popcount": lambda x: x.bit_count(),
        "clz": lambda x: width - (x & ones).bit_length(),
        "cls": lambda x: width - 1 - min(x & ones, ~x & ones).bit_length(),
        "clmul": lambda x, y: _carryless(x & ones, y & ones) & ones,
        "clmulh": lambda x, y: _carryless(x & ones, y & ones) >> width,
        "urecpe": lambda x: _fixed_estimate(x, 1),
        "ursqrte": lambda x: _fixed_estimate(x, 2),
        "recpx": lambda x: math.copysign(2.0 ** (2 - math.frexp(x)[1]), x),
        "round_away": lambda x: _sign(x) * math.floor(abs(x) + 0.5),
        "scalef": lambda x, y: x * 2.0 ** math.floor(y),
        "getexp": lambda x: math.frexp(x)[1] - 1,
        "pext": lambda x, y: sum((x >> at & 1) << i for i, at in enumerate(_set_bits(y))),
        "pdep": lambda x, y: sum((x >> i & 1) << at for i, at in enumerate(_set_bits(y))),
        **{f"crc32_u{bits}": partial(_crc32c, bits) for bits in (8, 16, 32, 64)},
        "quot": lambda x, y: _sign(x * y) * (abs(x) // abs(y)),
        "mod": lambda x, y: x % y,
        "rcp": lambda x: 1 / x,
        "rsqrt": lambda x: 1 / math.sqrt(x),
        "flip": lambda x: 1 - x,
        "sqrt": math.sqrt,
        "floor": math.floor,
        "ceil": math.ceil,
        "trunc": math.trunc,
        "round": round,
        "int": int,
        "abs": abs,
        "max": max,
        "min": min,
    }[name]


def _set_bits(x):
    return [at for at in range(64) if x >> at & 1]


def _crc32c(bits, crc, data):
    crc = crc % 2**32 ^ data
    for _ in range(bits):
        crc = crc >> 1 ^ (0x82F63B78 if crc & 1 else 0)
    return crc


def _start_of_operand(text, end):
    depth = 0
    for at in range(end - 1, -1, -1):
        depth += (text[at] in ")]") - (text[at] in "([")
        if depth < 0 or (not depth and not re.match(r"[\w(\[\]]", text[at])):
            return at + 1
    return 0


def _written_out(text):
    """With each ellipsis filled in, from the one or two terms before it and the one after."""
    while found := re.search(r"([+·|^&,])…\1", text):
        sign = found[1]
        before = _operands(text[: found.start()][::-1], sign, ")]", "([")
        first, second = (each[::-1] for each in [*before, ""][:2][::-1])
        last = _operands(text[found.end() :], sign, "([", ")]")[0]
        shape, (a, b, z) = re.sub(r"\d+", "{}", last), map(_numbers_in, (first, second, last))
        has_step = re.sub(r"\d+", "{}", first) == shape
        step = b - a if has_step else np.sign(z - b)
        count = int(max(abs(z - b)) // max(abs(step)))
        assert (b + count * step == z).all(), text
        middle = "".join(shape.format(*(b + i * step)) + sign for i in range(1, count))
        text = text[: found.start()] + sign + middle + text[found.end() :]
    return text


def _numbers_in(text):
    return np.array([*map(int, re.findall(r"\d+", text))])


def _operands(text, sign, opening, closing):
    """Those at the start of the text, up to where its bracket closes."""
    operands, depth = [""], 0
    for character in text:
        depth += (character in opening) - (character in closing)
        if depth < 0 or (not depth and character != sign and character in "+−,=<>≤≥≠"):
            break
        if character == sign and not depth:
            operands.append("")
        else:
            operands[-1] += character
    return operands


def _in_python(text):
    text = _written_out(text)
    while found := re.search(r"\[(\d+)(?::(\d+))?\]", text):
        start = _start_of_operand(text, found.start())
        call = f"bits({text[start : found.start()]},{found[1]},{found[2] or found[1]})"
        text = text[:start] + call + text[found.end() :]
    text = re.sub(r"√([\w.]+)", r"√(\1)", text).replace("=", "==").replace("!", "flip")
    for old, new in zip("·−≤≥≠√", ["*", "-", "<=", ">=", "!=", "sqrt"], strict=True):
        text = text.replace(old, new)
    return text


def worked_out(text, inputs, width):
    """`inputs` has a number for each label, such as a3, and a list for each table."""

    class Names(dict):
        def __missing__(self, name):
            return _function(name, width)

    return eval(_in_python(text), {"__builtins__": {}}, Names(inputs))


class _Float(float):
    """A float input, whose bits a formula may name."""

    pattern = 0


def _numbers(thing):
    lanes = thing.numpy().ravel()
    if not thing.element.is_float:
        return lanes.tolist()
    floats = [*map(_Float, lanes.tolist())]
    for each, pattern in zip(floats, lanes.view(f"u{lanes.itemsize}").tolist(), strict=True):
        each.pattern = pattern
    return floats


def labelled(*things):
    """The lanes of some values and buffers, by label, and whole by name."""
    numbers = {thing.name: _numbers(thing) for thing in things}
    lanes = {f"{name}{i}": x for name, each in numbers.items() for i, x in enumerate(each)}
    return lanes | {name: each if len(each) > 1 else each[0] for name, each in numbers.items()}
