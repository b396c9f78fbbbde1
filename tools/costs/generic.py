"""The machine sequence of each generic pattern: it is written as LLVM IR, and given to llc."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from vectutor.speed.cost.cpus import Cpu

from .assembly import OPERANDS, RESULTS, TRIPLES, Sequence, run, sequences

_LANES = {"f16": "half", "f32": "float", "f64": "double", "p": "ptr"}
_CASTS = "sext zext trunc fpext fptrunc sitofp uitofp fptosi fptoui bitcast"
_BINARY = "add sub mul and or xor shl lshr ashr sdiv udiv srem urem fadd fsub fmul fdiv"
_CALLED = (
    "smin smax umin umax ctpop bswap bitreverse sadd_sat uadd_sat ssub_sat usub_sat fshl fma sqrt"
    " fabs copysign floor round minnum minimum"
)
# {0} is an operand with its type, and {0.name} without. R is the result's type; @ the last value.
_SPELLINGS = {
    **{op: f"{op} {{0}} to {{R}}" for op in _CASTS.split()},
    **{op: f"{op} {{0}}, {{1.name}}" for op in _BINARY.split()},
    **{op: f"call {{R}} @llvm.{op.replace('_', '.')}({{all}})" for op in _CALLED.split()},
    **{op: f"call {{R}} @llvm.{op}({{0}}, i1 false)" for op in ("abs", "ctlz", "cttz")},
    **{f"{op}_k": f"{op} {{0}}, {{k[3]}}" for op in ("shl", "lshr", "ashr")},
    **{f"{op}_k": f"{op} {{0}}, {{k[10]}}" for op in ("sdiv", "udiv", "srem", "urem")},
    **{f"{op}_2k": f"{op} {{0}}, {{k[8]}}" for op in ("sdiv", "srem")},
    **{op: f"icmp {op} {{0}}, {{1.name}}" for op in ("eq", "slt", "ult")},
    "feq": "fcmp oeq {0}, {1.name}",
    "flt": "fcmp olt {0}, {1.name}",
    "not": "xor {0}, {k[-1]}",
    "fneg": "fneg {0}",
    "fshl_k": "call {R} @llvm.fshl({0}, {1}, {R} {k[3]})",
    "rotate_k": "call {R} @llvm.fshl({0}, {0}, {R} {k[3]})",
    "minnum_nnan": "call nnan nsz {R} @llvm.minnum({all})",
    "lesser": "fcmp olt {0}, {1.name}; select {M} @, {0}, {1}",
    "select": "select {all}",
    "ones": "zext {0} to {R}",
    "load": "load {R}, {0}, align 1",
    "store": "store {1}, {0}, align 1",
    "splat": "insertelement {R} poison, {0}, i32 0; shufflevector {R} @, {R} poison, {Z}",
    "move_in": "insertelement {R} poison, {0}, i32 0",
    "first": "extractelement {0}, i32 0",
    "extract": "extractelement {0}, i32 {last}",
    "insert": "insertelement {0}, {1}, i32 1",
    "maskedload": "call {R} @llvm.masked.load({all})",
    "maskedstore": "call void @llvm.masked.store({2}, {0}, {1})",
    "gather": "{address}; call {R} @llvm.masked.gather({P} @, {M} splat (i1 true), {R} poison)",
    "maskedgather": "{address}; call {R} @llvm.masked.gather({P} @, {2}, {3})",
    "scatter": "{address}; call void @llvm.masked.scatter({2}, {P} @, {M} splat (i1 true))",
    "maskedscatter": "{address}; call void @llvm.masked.scatter({3}, {P} @, {2})",
    "compress": "call {R} @llvm.experimental.vector.compress({1}, {0}, {R} poison)",
    "to_bits": "bitcast {0} to i{lanes}; zext i{lanes} @ to i128; trunc i128 @ to i64",
    "from_bits": "zext {0} to i128; trunc i128 @ to i{lanes}; bitcast i{lanes} @ to {R}",
    "any": "call i1 @llvm.vector.reduce.or({0})",
    **{
        f"reduce_{op}": f"call {{R}} @llvm.vector.reduce.{op}({{0}})"
        for op in ("add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax", "fminimum")
    },
    "reduce_fmin": "call nnan {R} @llvm.vector.reduce.fmin({0})",
    "reduce_fadd": "call reassoc nsz {R} @llvm.vector.reduce.fadd({R} -0.0, {0})",
    "reduce_fmul": "call reassoc {R} @llvm.vector.reduce.fmul({R} 1.0, {0})",
}
_VECTOR_REGISTERS = {"neon": "w", "avx2": "x", "avx512": "v"}
_SCALAR_OPERAND = {"splat": 0, "move_in": 0, "insert": 1, "from_bits": 0}
_GIVES_SCALAR = re.compile(r"first|extract|reduce_\w+|to_bits|any")


class _Value(NamedTuple):
    lane: str
    lanes: int
    name: str = "poison"

    @property
    def element(self) -> str:
        return "i1" if self.lane[0] == "m" else _LANES.get(self.lane, self.lane)

    @property
    def type(self) -> str:
        return f"<{self.lanes} x {self.element}>" if self.lanes > 1 else self.element

    @property
    def bits(self) -> int:
        return int(self.lane[1:] or 64)

    def __str__(self) -> str:
        return f"{self.type} {self.name}"


class _Function:
    """The IR of one pattern."""

    def __init__(self, key: str, cpu: Cpu) -> None:
        pattern, _, lanes = key.rpartition("x")
        self.cpu, self.lanes = cpu, int(lanes)
        self.tokens = iter(re.findall(r"[\w.]+\(?|\)", pattern))
        self.lines: list[str] = []
        self.registers: list[_Value] = []
        self.mask_lanes: dict[_Value, _Value] = {}  # for a mask that is an operand
        self.firsts: list[int] = []  # the first register of each operand
        made = self.evaluate(next(self.tokens), self.lanes)
        self.results = [register for value in made for register in self.give(value)]

    def text(self, number: int) -> str:
        types = ", ".join(each.type for each in self.registers)
        types = f"{{{types}}}" if len(self.registers) > 1 else types
        taken = [f"{r.name} = extractvalue {types} %all, {i}" for i, r in enumerate(self.registers)]
        if len(self.registers) == 1:
            taken = [f"{self.registers[0].name} = bitcast {types} %all to {types}"]
        names = " ".join(f"${first}" for first in self.firsts)
        outs = "".join(f"={self.constraint(each)}," for each in self.registers)
        ins = "".join(f"{self.constraint(each)}," for each in self.results)
        lines = [
            f"define void @f{number}() nounwind {{ br label %trip trip:",
            f'%all = call {types} asm sideeffect "/* {OPERANDS} {names} */", "{outs}~{{memory}}"()',
            *taken,
            'callbr void asm sideeffect "", ""() to label %op [] op:',
            *self.lines,
            'callbr void asm sideeffect "", ""() to label %done [] done:',
            f'call void asm sideeffect "/* {RESULTS} */", "{ins}~{{memory}}"',
            f"({', '.join(map(str, self.results))}) br label %trip }}",
        ]
        return "\n".join(lines)

    def constraint(self, register: _Value) -> str:
        if register.lanes == 1 and register.lane[0] != "f":
            return "r"
        return "^Yk" if register.lane[0] == "m" else _VECTOR_REGISTERS[self.cpu.target]

    def emit(self, lane: str, lanes: int, spelling: str) -> _Value:
        name = ""
        for step in spelling.split("; "):
            step, name = re.sub("@(?!llvm)", name, step), f"%v{len(self.lines)}"
            self.lines.append(
                step if step.startswith(("store", "call void")) else f"{name} = {step}"
            )
        return _Value(lane, lanes, name)

    def shuffle(self, a: _Value, b: _Value | None, order: Iterable[int]) -> _Value:
        chosen = [f"i32 {i if i >= 0 else 'poison'}" for i in order]
        mask = f"<{len(chosen)} x i32> <{', '.join(chosen)}>"
        return self.emit(a.lane, len(chosen), f"shufflevector {a}, {b or _Value(*a[:2])}, {mask}")

    def joined(self, parts: list[_Value]) -> _Value:
        while len(parts) > 1:
            pairs = zip(parts[::2], [*parts[1::2], None], strict=False)
            parts = [self.shuffle(a, b, range(2 * a.lanes)) for a, b in pairs]
        return parts[0]

    def register_lanes(self, value: _Value) -> int:
        least, most = 64 if self.cpu.isa == "neon" else 128, 8 * self.cpu.register_bytes
        return min(max(value.lanes * value.bits, least), most) // value.bits

    def is_in_lanes(self, value: _Value) -> bool:
        """Whether it is a mask that is kept as whole lanes of ones."""
        return value.lane[0] == "m" and (self.cpu.target != "avx512" or value.lanes == 1)

    def register(self, lane: str, lanes: int) -> _Value:
        wanted = _Value(lane, lanes, f"%a{len(self.registers)}")
        self.registers.append(held := self.as_held(wanted))
        return (
            wanted if held == wanted else self.emit(lane, lanes, f"bitcast {held} to {wanted.type}")
        )

    def as_held(self, value: _Value) -> _Value:
        """x86's inline assembly takes halves only on some CPUs."""
        return (
            value._replace(lane="i16") if value.lane == "f16" and self.cpu.isa == "x86" else value
        )

    def take(self, wanted: _Value) -> _Value:
        lane, lanes, _ = wanted
        if self.is_in_lanes(wanted):
            whole = self.take(_Value(f"i{lane[1:]}", lanes))
            mask = self.emit(lane, lanes, f"icmp slt {whole}, zeroinitializer")
            self.mask_lanes[mask] = whole
            return mask
        self.firsts.append(len(self.registers))
        if lanes == 1:
            return self.register(lane, 1)
        each = max(lanes, 8) if lane[0] == "m" else self.register_lanes(wanted)
        parts = [self.register(lane, each) for _ in range(0, lanes, each)]
        return self.shuffle(self.joined(parts), None, range(lanes))

    def give(self, value: _Value) -> list[_Value]:
        if (held := self.as_held(value)) != value:
            value = self.emit(*held[:2], f"bitcast {value} to {held.type}")
        if self.is_in_lanes(value):
            whole = _Value(f"i{value.bits}", value.lanes)
            extend = "sext" if value.lanes > 1 else "zext"
            value = self.emit(*whole[:2], f"{extend} {value} to {whole.type}")
        if value.lanes == 1:
            return [value]
        each = max(value.lanes, 8) if value.lane[0] == "m" else self.register_lanes(value)
        lanes = [*range(value.lanes), *[-1] * each]
        return [self.shuffle(value, None, lanes[i : i + each]) for i in range(0, value.lanes, each)]

    def evaluate(self, token: str, lanes: int) -> list[_Value]:
        if not token.endswith("("):
            return [self.take(_Value(token, 1 if token == "p" else lanes))]
        op, _, lane = token[:-1].partition(".")
        operands: list[_Value] = []
        while (inner := next(self.tokens)) != ")":
            is_scalar = _SCALAR_OPERAND.get(op) == len(operands)
            ratio = int(op[-1]) if op.startswith("partial") and operands else 1
            operands += self.evaluate(inner, 1 if is_scalar else lanes // ratio)
        return self.apply(op, lane or operands[-1].lane, lanes, operands)

    def apply(self, op: str, lane: str, lanes: int, operands: list[_Value]) -> list[_Value]:
        first = operands[0]
        if op == "branch":
            self.lines.append(f"br {first}, label %then, label %join")
            self.lines.append('then: call void asm sideeffect "", ""() br label %join join:')
            return []
        if op[:-1] in ("load", "store") and op[-1].isdigit():
            return self.interleaved(int(op[-1]), _Value(lane, lanes), *operands)
        if op.startswith("partial"):
            return [self.partial_sum(*operands)]
        if op == "lookup":
            return [self.looked_up(*operands)]
        if op == "select" and self.cpu.isa == "neon" and lanes > 1 and first in self.mask_lanes:
            return [self.selected_by_bits(self.mask_lanes[first], *operands[1:])]
        op = "feq" if op == "eq" and lane[0] == "f" else op
        data = _Value(lane, lanes)
        lane = f"m{data.bits}" if op in ("eq", "slt", "ult", "feq", "flt") else lane
        result = _Value("i64" if op == "to_bits" else lane, 1 if _GIVES_SCALAR.match(op) else lanes)
        spelling = _SPELLINGS[op].format(
            *operands,
            all=", ".join(map(str, operands)),
            R=result.type,
            M=_Value("m8", lanes).type,
            P=_Value("p", lanes).type,
            Z=f"<{lanes} x i32> zeroinitializer",
            address=f"getelementptr {data.element}, {', '.join(map(str, operands[:2]))}",
            k={n: f"splat ({data.element} {n})" if lanes > 1 else n for n in (3, 8, 10, "-1")},
            lanes=lanes,
            last=lanes - 1,
        )
        made = self.emit(*result[:2], spelling)
        return [] if "store" in op or "scatter" in op else [made]

    def interleaved(self, count: int, row: _Value, pointer: _Value, *rows: _Value) -> list[_Value]:
        total = count * row.lanes
        if not rows:
            (whole,) = self.apply("load", row.lane, total, [pointer])
            return [self.shuffle(whole, None, range(i, total, count)) for i in range(count)]
        order = [i % count * row.lanes + i // count for i in range(total)]
        half = (count + 1) // 2
        whole = self.shuffle(
            self.joined([*rows[:half]]), self.joined([*rows, row][half : 2 * half]), order
        )
        return self.apply("store", row.lane, total, [pointer, whole])

    def selected_by_bits(self, mask: _Value, *choices: _Value) -> _Value:
        """NEON has no select by the sign alone, and llc cannot know that the lanes are whole."""
        a, b = (self.emit(*mask[:2], f"bitcast {each} to {mask.type}") for each in choices)
        on = self.emit(*mask[:2], f"and {mask}, {a.name}")
        return self.emit(
            *mask[:2], f"xor {mask}, splat ({mask.element} -1); and {b}, @; or {on}, @"
        )

    def partial_sum(self, terms: _Value, total: _Value) -> _Value:
        """llc finds x86's pmaddwd only in a sum of neighbours."""
        if self.cpu.isa == "neon":
            call = f"call {total.type} @llvm.vector.partial.reduce.add({total}, {terms})"
            return self.emit(*total[:2], call)
        ratio = terms.lanes // total.lanes
        part, *rest = (
            self.shuffle(terms, None, range(i, terms.lanes, ratio)) for i in range(ratio)
        )
        for each in (*rest, total):
            part = self.emit(*total[:2], f"add {part}, {each.name}")
        return part

    def looked_up(self, table: _Value, indices: _Value) -> _Value:
        """llc finds a table instruction in this."""
        result = _Value(*table[:2])
        for i in range(table.lanes):
            picked = (
                f"extractelement {indices}, i32 {i}; extractelement {table}, {indices.element} @"
            )
            inserted = f"insertelement {result}, {table.element} @, i32 {i}"
            result = self.emit(*table[:2], f"{picked}; {inserted}")
        return result


def compile_patterns(keys: list[str], cpu: Cpu) -> dict[str, Sequence]:
    module = "\n".join(_Function(key, cpu).text(number) for number, key in enumerate(keys))
    machine = [f"-mtriple={TRIPLES[cpu.isa]}", f"-mcpu={cpu.name}", "-disable-block-placement"]
    machine += ["-mattr=-sve,-sve2"] if cpu.isa == "neon" else []  # as for pasted C
    return {keys[i]: each for i, each in sequences(run(["llc-22", *machine], module)).items()}
