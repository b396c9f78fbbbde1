"""Alive2's printed IR as LLVM IR, line for line.

No rule matches a line of valid LLVM IR, so there is no need to know which was pasted. What no
rule matches stays as it is, for the LLVM reader to take or to refuse.
"""

from __future__ import annotations

import re
import struct
from collections.abc import Callable

from vectutor.read.source import Source
from vectutor.support.errors import VectutorError

_TYPE = _REGISTER = r"(?:<\d+ x \w+>|\b(?:i\d+|half|bfloat|float|double|fp128|ptr)\b)"
_CONSTANT = _LANE = r"(?:-?\d[\w.+-]*+|-?inf|nan|undef|poison|null|\[padding\]|@[\w.$]+)"
for _ in range(3):  # levels of nesting
    _TYPE = rf"(?:{_REGISTER}|\[\d+ x {_TYPE}\]|\{{(?:{_TYPE}(?:, )?)++\}})"
    _CONSTANT = rf"(?:{_LANE}|\{{ ?(?:{_CONSTANT}(?:, ?)?)++ ?\}})"
_NAME = r"%[-\w$.#%]+"
_WORD = rf"(?:(?!{_REGISTER})[a-z_]+(?:\((?:[^()]|\([^()]*\))*\))? )"  # a flag or an attribute
_LEFT_ALONE = ("!", "declare", "attributes", "uselistorder")
_REFUSED = re.compile(
    r", (rounding=\w+|exceptions=\w+|signaling|use_provenance|offsetonly|exec|padding)\b(?![.(])"
    r"|= (!align) |^define .*\) .*\b(asm) |(\[padding\])"
)
_OF_RESULT = re.compile(
    r" (?:noundef|nonnull|noalias|(?:zero|sign)ext|(?:align|nofpclass|dereferenceable\w*)\(\d+\))"
)
_IN_HEADER = {
    r" noread nowrite ": " readnone ",
    r" noread ": " writeonly ",
    r" nowrite ": " readonly ",
    r" nothrow ": " nounwind ",
    r" NNaN ": " nofpclass(3) ",
    r" byval\((\d+)\)": r" byval([\1 x i8])",
    r" (denormal-fp-math[-\w]*)=(\S+)": r' "\1"="\2"',
}
_IN_BODY: dict[str, str | Callable[[re.Match[str]], str]] = {
    r"^%?([-\w$.#]+):$": lambda m: f'"{m[1]}":' if "#" in m[1] else f"{m[1]}:",
    r"^(@\S+) = (global|constant) (?:(\d+)|\?) bytes": lambda m: (
        f"{m[1]} = external {m[2]} [{m[3] or 0} x i8]"
    ),
    # `dead` says only that there is a start_lifetime, which is how LLVM says it.
    r"= alloca i64 (\d+)(?: x ([^,]+))?(, align \d+)(?:, dead)?$": lambda m: (
        f"= alloca [{m[1]} x i8]{', ' + m[2] if m[2] else ''}{m[3]}"
    ),
    r"(= shufflevector .*?), (\d.*)": lambda m: f"{m[1]}, {_mask(m[2].split(', '))}",
    rf"^(%\S+) = ({_TYPE} .*)": r"\1 = select i1 true, \2, \2",  # a copy
    r"^assume_(welldefined|align|nonnull|dereferenceable\w*) (.*)": lambda m: (
        f'call void @llvm.assume(i1 true) ["{m[1].replace("welldefined", "noundef")}"({m[2]})]'
    ),
}
_SAME_NAME = """
    [su](min|max|cmp)|abs|ctpop|ctlz|cttz|bswap|bitreverse|fsh[lr]|[su](add|sub|shl)_sat
    |[su]mul_fix(_sat)?|fpto[su]i_sat|fma|fmuladd|fabs|sqrt|copysign|canonicalize|ceil|floor|trunc
    |l?rint|nearbyint|l?round|roundeven|is[.]fpclass|is[.]constant|ptrmask|assume|x86_\\w+
"""
_INTRINSICS = {
    re.sub(r"\s", "", _SAME_NAME): r"\g<0>",
    r"reduce_(\w+)": r"vector.reduce.\1",
    r"(\w+)_overflow": r"\1.with.overflow",
    r"f(min|max)": r"\1num",
    r"f((min|max)imum(num)?)": r"\1",
    r"(start|end)_lifetime": r"lifetime.\1",
    r"mem(cpy|move|set)": r"\g<0>",
}
_X86_WIDENING = {"_pmadd": 2, "_psad": 8, "_pack": 0.5}  # how much wider a result's lanes are


def translate(lines: list[str], source: Source) -> list[str]:
    """`lines` are those of `source` that matter, stripped and without comments."""
    result, repeated = [], dict[str, str]()
    for number, line in enumerate(lines, 1):
        with source.blame(number):
            if '"' not in line and not line.startswith(_LEFT_ALONE):
                line = _types(line, source)
                if line.startswith("define"):
                    # Alive2 prints a parameter's attributes again wherever it is used.
                    found = re.findall(rf"(?<= )({_WORD}+)({_NAME})(?=[,)])", line)
                    repeated = {words + name: name for words, name in found}
                line = _line(line, repeated)
        result.append(line)
    if result != lines:
        _finish(result, source)
    return result


def _types(line: str, source: Source) -> str:
    """Older versions print a pointer as `*`. All print the padding after an overflow bit."""
    line = re.sub(r"([(,{] ?|(?<!\S)(?!half|b?float|double|void)[!a-z_]+ )\*", r"\1ptr", line)
    if "{" in line and "_overflow " in source.text:
        line = re.sub(rf"(\{{{_REGISTER}, (?:i1|<\d+ x i1>)), i\d+\}}", r"\1}", line)
        line = line.replace(", [padding] }", " }")
    return line


def _line(line: str, repeated: dict[str, str]) -> str:
    line = line.removesuffix(", exceptions=ignore")  # the default, which older versions print
    if refused := _REFUSED.search(line):
        raise VectutorError(f"Alive2's {refused[refused.lastindex or 0]} is not supported.")
    if line.startswith("define"):
        line = _header(line)
    elif re.search(r"(^| )(call|invoke) ", line):  # an argument's attributes precede its type
        line = re.sub(rf"(\(|, )(?!metadata)({_WORD}+)({_REGISTER} )", r"\1\3\2", line)
    else:
        for written, name in repeated.items():
            line = re.sub(re.escape(written) + r"(?![-\w$.#])", name, line)
    line = _constants(line)
    for pattern, replacement in _IN_BODY.items():
        line = re.sub(pattern, replacement, line)
    if parts := re.fullmatch(rf"(%\S+ = )?(\w*tail )?(!?[\w.]+) ({_WORD}*)(.+)", line):
        result, tail, op, flags, rest = parts.groups("")
        if op in _EXPANSIONS:
            line = _EXPANSIONS[op](result[:-3], flags, _split(rest))
        elif call := _call(op, flags, rest):
            line = result + tail + call
    return re.sub(_NAME, lambda m: f'%"{m[0][1:]}"' if re.search("[#%]", m[0][1:]) else m[0], line)


def _header(line: str) -> str:
    for pattern, replacement in _IN_HEADER.items():
        line = re.sub(pattern, replacement, line)
    if parts := re.fullmatch(r"define( .*?@[^(]*\((?:[^()]|\([^()]*\))*\))(.*)", line):
        moved = "".join(_OF_RESULT.findall(parts[2]))
        return f"define{moved}{parts[1]}{_OF_RESULT.sub('', parts[2])}"
    return line


def _finish(lines: list[str], source: Source) -> None:
    """What depends on other lines, or on knowing that Alive2 printed this one."""
    used = [i for i, line in enumerate(lines) if line]
    constants = {lines[i].split()[0]: i for i in used if " = external constant [" in lines[i]}
    is_init = False
    for i, following in zip(used, [*(lines[i] for i in used[1:]), "}"], strict=True):
        line = lines[i]
        is_init = line in ("init:", '"#init":') or (is_init and not line.startswith("br "))
        if re.match(r"(%\S+ = load|store) (\[\d+ x )*\{", line):
            message = "Alive2's structs are not supported in memory: it does not mark padding."
            raise source.error(message, i + 1)
        if line == "call void @llvm.assume(i1 0)" and following.endswith((":", "}")):
            lines[i] = "unreachable"
        store = re.fullmatch(r"store (.+), ptr (@\S+)(, align \d+)", line)
        if is_init and store and store[2] in constants:  # how a constant gets its contents
            lines[constants[store[2]]], lines[i] = f"{store[2]} = constant {store[1]}{store[3]}", ""


def _split(text: str) -> list[str]:
    """At the commas that are in no brackets."""
    parts, depth = [""], 0
    for character in text:
        depth += (character in "<[{(") - (character in ">]})")
        if character == "," and not depth:
            parts.append("")
        else:
            parts[-1] += character
    return [part.strip() for part in parts]


def _constants(line: str) -> str:
    """A constant has the type that was last written on its line."""
    type = ""

    def replace(match: re.Match[str]) -> str:
        nonlocal type
        type = match[1] or type
        return match[1] or _constant(type, match[0])

    return re.sub(rf"(?<![%@.\-$])({_TYPE})|(?<= ){_CONSTANT}(?![^ ,)])", replace, line)


def _constant(type: str, text: str) -> str:
    if text.startswith("{"):
        members = _split(text[1:-1])
        row = re.fullmatch(r"[<\[]\d+ x (.*)[>\]]", type)
        types = [row[1]] * len(members) if row else _split(type[1:-1])
        if not type.startswith(("<", "[", "{")) or len(types) != len(members):
            raise VectutorError(f"This constant does not have the members of {type}.")
        typed = (f"{t} {_constant(t, member)}" for t, member in zip(types, members, strict=True))
        return type[0] + ", ".join(typed) + type[-1]
    if type not in ("half", "bfloat", "float", "double"):
        return text
    if text == "nan":
        raise VectutorError("nan does not say which NaN it is. Write its bits, as in 0x7fc00000.")
    if type in ("half", "bfloat") and re.fullmatch(r"0x[\da-f]{4}", text):
        return f"0x{'H' if type == 'half' else 'R'}{text[2:]}"
    if type == "float" and text.lstrip("-") == "7.038531e-26":  # rounds wrongly by way of a double
        return text.replace("7.038531", "7.0385307")
    if type == "float" and re.fullmatch(r"0x[\da-f]{8}", text):  # LLVM wants the double's bits
        bits = int(text, 16)
        if bits >> 23 & 255 == 255:  # by hand, since converting would quieten a NaN
            return f"0x{bits >> 31 << 63 | 0x7FF << 52 | bits % (1 << 23) << 29:016X}"
        text = f"{struct.unpack('>f', bits.to_bytes(4))[0]:.17e}"
    if text in ("inf", "-inf"):
        return "0x7FF0000000000000" if text == "inf" else "0xFFF0000000000000"
    return re.sub(r"^(-?\d+)e", r"\1.0e", text)


def _mask(lanes: list[str]) -> str:
    typed = (f"i32 {'poison' if lane == '4294967295' else lane}" for lane in lanes)
    return f"<{len(lanes)} x i32> <{', '.join(typed)}>"


def _with_element(type: str, element: str) -> str:
    """A scalar or a vector type of the same shape."""
    return re.sub(r"\w+(?=>?$)", element, type, count=1)


def _call(op: str, flags: str, rest: str) -> str | None:
    """Alive2 prints an intrinsic as an instruction, and leaves out the types that follow."""
    names = (m.expand(name) for p, name in _INTRINSICS.items() if (m := re.fullmatch(p, op)))
    parts = re.fullmatch(rf"(?:({_REGISTER}) )?(({_REGISTER}) .*?)(?: to (.*))?", rest)
    if not (name := next(names, None)) or not parts or (op == "trunc" and " to " in rest):
        return None
    before, listed, first, after = parts.groups()
    second = "i1" if op in ("abs", "ctlz", "cttz") else first
    operands = [
        each if re.match(_REGISTER, each) else f"{second} {each}" for each in _split(listed)
    ]
    type = before or after or first
    if op.startswith("mem"):
        operands = [re.sub(r"^ptr (.+) (align \d+)$", r"ptr \2 \1", each) for each in operands]
        type, operands = "void", [*operands, "i1 false"]
    elif op == "assume" or op.endswith("_lifetime"):
        type = "void"
    elif op.startswith("reduce_"):
        type = first.split()[-1].removesuffix(">")
    elif op.endswith("_overflow"):
        type = f"{{{first}, {_with_element(first, 'i1')}}}"
    elif op.startswith("is."):
        type = _with_element(first, "i1")
    for word, factor in _X86_WIDENING.items():
        if word in op and (shape := re.fullmatch(r"<(\d{1,4}) x i(\d{1,4})>", first)):
            type = f"<{int(int(shape[1]) / factor)} x i{int(int(shape[2]) * factor)}>"
    return f"call {flags}{type} @llvm.{name.replace('_', '.')}({', '.join(operands)})"


def _gep(result: str, flags: str, operands: list[str]) -> str:
    """Each index comes with its stride in bytes, and takes one getelementptr."""
    base, *indices = operands
    type, steps = base[: base.find(">") + 1] or "ptr", []
    for i, index in enumerate(indices or ["1 x i64 0"], 1):
        if not (parts := re.fullmatch(rf"(\d+) x (({_REGISTER}) .+)", index)):
            raise VectutorError(f"An index of gep is written as in 4 x i64 %i, not as {index}.")
        name = result if i >= len(indices) else f"{result}#index{i}"
        steps.append(f"{name} = getelementptr {flags}[{parts[1]} x i8], {base}, {parts[2]}")
        type = _with_element(parts[3], "ptr") if type == "ptr" else type
        base = f"{type} {name}"
    return " ".join(steps)


def _range(result: str, flags: str, operands: list[str]) -> str:
    """Outside all the ranges, which may wrap, it is poison; with `welldefined`, a fault."""
    v, *bounds = [each for each in operands if each != "welldefined"]
    typed = re.match(_REGISTER, v)
    are_numbers = all(re.fullmatch(r"i\d+ -?\d{1,40}", bound) for bound in bounds)
    if flags or not (typed and bounds and are_numbers) or len(bounds) % 2:
        raise VectutorError("!range takes a value, then pairs of bounds.")
    type, mask = typed[0], _with_element(typed[0], "i1")
    inside, steps = "zeroinitializer", []
    for i, (low, high) in enumerate(zip(bounds[::2], bounds[1::2], strict=True)):
        size = f"{low.split()[0]} {int(high.split()[1]) - int(low.split()[1])}"
        low, size = (f"splat ({n})" if type[0] == "<" else n.split()[1] for n in (low, size))
        steps += [
            f"{result}#offset{i} = sub {v}, {low}",
            f"{result}#in{i} = icmp ult {type} {result}#offset{i}, {size}",
            f"{result}#any{i} = or {mask} {inside}, {result}#in{i}",
        ]
        inside = f"{result}#any{i}"
    if "welldefined" in operands:
        if type[0] == "<":
            raise VectutorError("Alive2's welldefined is not supported on a vector.")
        steps.append(f"call void @llvm.assume(i1 {inside})")
    return " ".join([*steps, f"{result} = select {mask} {inside}, {v}, {type} poison"])


def _nonnull(result: str, flags: str, operands: list[str]) -> str:
    p = flags + ", ".join(operands)
    return f"{result}#set = icmp ne {p}, null {result} = select i1 {result}#set, {p}, ptr poison"


_EXPANSIONS: dict[str, Callable[[str, str, list[str]], str]] = {
    "gep": _gep,
    "!range": _range,
    "!nonnull": _nonnull,
}
