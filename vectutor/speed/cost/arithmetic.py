"""Names the generic op that a piece of arithmetic is, as a compiler would see it."""

from __future__ import annotations

from collections.abc import Sequence

from vectutor.core.op import Op
from vectutor.core.primitive import Node
from vectutor.support.types import I1, Element

from .graph import Graph, Rows, Vertex, constant_lanes, lane_of

# The instructions whose recipes spell out, in many primitives, what a CPU does in one. A ± is s or
# u, as the lanes are signed or not.
_ON_INTEGERS = {
    "arith.abs": "abs", "math.absi": "abs", "math.ctpop": "ctpop", "math.ctlz": "ctlz",
    "math.cttz": "cttz", "llvm.bswap": "bswap", "llvm.bitreverse": "bitreverse",
    "llvm.add_sat": "±add_sat", "llvm.sub_sat": "±sub_sat", "llvm.fshl": "fshl",
    "llvm.fshr": "fshl", "vector.reduction": "reduce", "llvm.vector.compress": "compress",
}  # fmt: skip
_ON_FLOATS = {
    "arith.abs": "fabs", "arith.neg": "fneg", "math.copysign": "copysign", "math.round": "round",
    "vector.minnum": "minnum", "vector.maxnum": "minnum", "vector.minimum": "minimum",
    "vector.maximum": "minimum", "vector.reduction": "reduce", "llvm.estimate": "estimate",
    "llvm.vector.compress": "compress",
}  # fmt: skip
_PRIMITIVES = {
    "advance": "add", "fsqrt": "sqrt", "div": "±div", "rem": "±rem", "lt": "±lt",
    **dict.fromkeys(["round_nearest", "round_down", "round_up", "round_zero"], "floor"),
}  # fmt: skip
_PMADDWD = {8: "_mm_madd_epi16", 16: "_mm256_madd_epi16", 32: "_mm512_madd_epi16"}
_FLOAT_REDUCTIONS = {"add": "fadd", "mul": "fmul", "minnumf": "fmin", "maxnumf": "fmin"}
_COMPARISONS = (
    "arith.cmpi",
    "arith.cmpf",
    *(f"arith.{x}" for x in ["eq", "ne", "lt", "le", "gt", "ge"]),
)


def generic_op(op: Op) -> str:
    """The one op that an instruction is; empty if its recipe has to say."""
    name = op.instruction.name
    if name in _COMPARISONS:
        return "compare"
    if not op.operands:
        return ""
    element = op.operands[0].element
    if name == "vector.reduction" and element.is_float:
        kind, *_, order = op.arguments
        is_free = order != "sequential" or any(flag.name == "reassoc" for flag in op.flags)
        return "reduce" if is_free or kind not in ("add", "mul") else ""
    return _signed((_ON_FLOATS if element.is_float else _ON_INTEGERS).get(name, ""), element)


def _signed(op: str, element: Element) -> str:
    return op.replace("±", "f" if element.is_float else "s" if element.signed else "u")


def _uniform(node: Vertex) -> int | None:
    """The number that every lane of a constant has."""
    lanes = set(constant_lanes(node) or ()) - {None}
    return lanes.pop() if len(lanes) == 1 else None


def _is_short_product(node: Vertex) -> bool:
    factors = [(each.op, each.operands[0].lane) for each in node.operands if each.operands]
    return (node.op, node.lane, *factors) == ("mul", "i32", *[("sext", "i16")] * 2)


class Simplifier:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph

    def of_op(self, name: str, op: Op, operands: Sequence[Rows]) -> Rows:
        element, detail = op.operands[0].element, op.instruction
        if name == "reduce":
            return (self._reduced(op.arguments[0], element, *(each[0] for each in operands)),)
        if name == "compare":
            predicate = op.arguments[0] if "cmp" in detail.name else detail.name[-2:]
            sign = predicate[0] if detail.name == "arith.cmpi" else _signed("±", element)
            name = "eq" if predicate[-2:] in ("eq", "ne") else f"{sign}lt"
            pairs = zip(*operands, strict=True)
            return tuple(self._compared(name, pair, predicate) for pair in pairs)
        if name in ("minnum", "minimum") and any(flag.name == "nnan" for flag in op.flags):
            name = "minnum_nnan"
        if name == "compress":
            (row,), (mask,), *_ = operands
            return (self.graph.node(name, row.lane, row.lanes, (self.as_mask(mask, row), row)),)
        return tuple(self._lanewise(name, row, detail) for row in zip(*operands, strict=True))

    def of_primitive(self, node: Node, operands: Sequence[Rows], op: Op) -> Rows:
        name, element = node.primitive.name, node.operands[0].element
        rows = list(zip(*operands, strict=True))
        if name == "convert":
            return tuple(self._converted(row, element, node.type.element) for (row,) in rows)
        if name == "select":
            return tuple(self.selected(*row) for row in rows)
        generic = "ashr" if element.signed else "lshr"
        generic = generic if name == "shr" else _signed(_PRIMITIVES.get(name, name), element)
        if name in ("eq", "lt"):
            return tuple(self._compared(generic, row, name) for row in rows)
        if element is I1 and len(operands) == 2:
            rows = [self._alike(*row) for row in rows]
        is_sum = any(flag.name == "disjoint" for flag in op.flags)
        detail = "disjoint" if is_sum else name if generic == "floor" else None
        return tuple(self._lanewise(generic, row, detail) for row in rows)

    def extreme(self, which: str, element: Element, operands: Sequence[Rows]) -> Rows:
        name = "minimum" if element.is_float else _signed(f"±{which}", element)
        return tuple(self._lanewise(name, row, which) for row in zip(*operands, strict=True))

    def selected(self, mask: Vertex, a: Vertex, b: Vertex) -> Vertex:
        for kept, other in (a, b), (b, a):
            if kept is other or set(constant_lanes(other) or [0]) == {None}:  # it stands for poison
                return kept
        if (on := _uniform(mask)) is not None:
            return a if on else b
        if a.lane != b.lane:  # they are masks too, as in `x < 4 && i < n`
            a, b = self._alike(a, b)
        if mask.op in ("slt", "ult", "flt") and {a, b} == {*mask.operands}:
            name = "lesser" if mask.op == "flt" else f"{mask.op[0]}min"
            return self.graph.like(name, a, b, detail=mask)
        return self.graph.node("select", a.lane, a.lanes, (self.as_mask(mask, a), a, b))

    def as_mask(self, mask: Vertex, data: Vertex) -> Vertex:
        """Without AVX-512, a mask has to be as wide as the lanes that it chooses among."""
        if mask.lanes == 1 or self.graph.cpu.target == "avx512":
            return mask
        return self.resized(mask, f"i{data.lane[1:]}", "sext")

    def resized(self, node: Vertex, lane: str, extend: str) -> Vertex:
        if int(lane[1:]) == int(node.lane[1:]):
            return self.graph.view(node, lane, node.lanes)
        op = extend if int(lane[1:]) > int(node.lane[1:]) else "trunc"
        if node.op == "ones" and node.lanes == 1:
            return self.graph.node("ones", lane, 1, node.operands)
        if op != "trunc" and node.op in ("zext", op):  # two extensions are one
            op, node = node.op, node.operands[0]
        return self.graph.node(op, lane, node.lanes, (node,))

    def _alike(self, a: Vertex, b: Vertex) -> tuple[Vertex, Vertex]:
        a, b = (b, a) if a.op == "constant" else (a, b)
        return a, self.graph.view(self.as_mask(b, a), a.lane, a.lanes)

    def _compared(self, name: str, operands: Sequence[Vertex], predicate: str) -> Vertex:
        first, last = operands
        if first.op == "constant":
            first, last, predicate = last, first, f"swapped {predicate}"
        pair = first, self.graph.view(last, first.lane, first.lanes)
        return self.graph.node(name, f"i{first.lane[1:]}", first.lanes, pair, predicate)

    def _converted(self, node: Vertex, old: Element, new: Element) -> Vertex:
        graph, lane = self.graph, lane_of(new)
        if old.bits == 1:
            whole = graph.new("constant", f"i{lane[1:]}", node.lanes)
            mask = self.as_mask(node, whole)
            is_whole = old.signed and node.lanes > 1 and graph.cpu.target != "avx512"
            node = mask if is_whole else graph.node("ones", whole.lane, node.lanes, (mask,))
            old = Element.integer(8 * new.size, signed=True)
        if "bf16" in (old.name, new.name):
            return graph.node(f"convert {old} to {new}", lane, node.lanes, (node,))
        if old.is_float and new.is_float:
            return graph.node(
                "fpext" if new.bits > old.bits else "fptrunc", lane, node.lanes, (node,)
            )
        if old.is_float or new.is_float:
            name = _signed("fpto±i", new) if old.is_float else _signed("±itofp", old)
            if new.is_float and old.size < new.size and node.lanes > 1:
                node = self.resized(node, f"i{lane[1:]}", "sext" if old.signed else "zext")
            if node.op == "zext":  # it is known not to be negative
                name = "sitofp"
            return graph.node(name, lane, node.lanes, (node,))
        return self.resized(node, lane, "sext" if old.signed else "zext")

    def _lanewise(self, name: str, operands: Sequence[Vertex], detail: object) -> Vertex:
        """With a constant operand, there is often a cheaper way."""
        graph, operands = self.graph, list(operands)
        if name in ("add", "mul", "and", "or", "xor") and operands[0].op == "constant":
            operands.reverse()
        first, last = operands[0], operands[-1]
        number = _uniform(last) if len(operands) > 1 else None
        power = number.bit_length() - 1 if number and number.bit_count() == 1 else None
        if (name, number) in (("add", 0), ("sub", 0), ("mul", 1)):
            return first
        if power is not None and name in ("mul", "udiv"):
            return graph.like("shl_k" if name == "mul" else "lshr_k", first, detail=power)
        if name == "mul" and first.op in ("sext", "zext") and number is not None:
            narrow = first.operands[0]  # NEON widens as it multiplies, if both operands are narrow
            if number < 1 << 8 * narrow.lane_bytes - (first.op == "sext"):
                same = graph.node("constant", narrow.lane, narrow.lanes, (), number)
                operands[1] = self.resized(same, first.lane, first.op)
        if name == "add" and graph.cpu.isa == "x86":  # a sum may regroup its terms for pmaddwd
            for terms, total in (first, last), (last, first):
                madd = _PMADDWD.get(terms.lanes, "")
                if (
                    _is_short_product(terms)
                    and total.op in ("carried", "add")
                    and graph.cpu.figure(madd)
                ):
                    factors = tuple(each.operands[0] for each in terms.operands)
                    operands = [graph.node(madd, "i32", terms.lanes, factors), total]
        if power is not None and name == "urem":
            return graph.like("and", first, last, detail=name)
        if name in ("sdiv", "srem", "udiv", "urem") and number is not None:
            return graph.like(f"{name}_{'' if power is None else 2}k", first, detail=number)
        is_one_count = number is not None or last.op == "splat"
        if name in ("shl", "lshr", "ashr") and is_one_count:
            return graph.like(f"{name}_k", first, *[last] * (number is None), detail=number)
        if name == "fshl" and number is not None:
            pair = dict.fromkeys(operands[:2])
            return graph.like(
                "fshl_k" if len(pair) > 1 else "rotate_k", *pair, detail=(detail, number)
            )
        if name == "xor" and number == (1 << 8 * first.lane_bytes) - 1:
            return graph.like("not", first)
        fraction = {"f32": 23, "f64": 52}.get(first.lane, 10)
        if name == "fdiv" and number and number % (1 << fraction) == 0:  # by a power of two
            return graph.like("fmul", first, last, detail=name)
        return graph.like(name, *operands, detail=detail)

    def _reduced(
        self, kind: str, element: Element, row: Vertex, start: Vertex | None = None
    ) -> Vertex:
        """Registers are combined lane by lane, and then the lanes of the last one."""
        graph = self.graph
        if element is I1:
            total = graph.node("any", "i8", 1, (row,), kind)
            return graph.like("or", total, start) if start else total
        if element.is_float:
            across = _FLOAT_REDUCTIONS.get(kind, "fminimum")
            pairwise = {"fmin": "minnum_nnan", "fminimum": "minimum"}.get(across, across)
        else:
            sign = {"si": "s", "ui": "u"}.get(kind[3:], "±" * (kind in ("min", "max")))
            across = pairwise = _signed(sign + kind[:3], element)
        while row.bytes > graph.cpu.register_bytes and row.lanes % 2 == 0:
            low, high = (
                graph.view(row, row.lane, row.lanes // 2, i * row.bytes // 2) for i in (0, 1)
            )
            row = graph.like(pairwise, low, high, detail=kind)
        total = row if row.lanes == 1 else graph.node(f"reduce_{across}", row.lane, 1, (row,), kind)
        if start is None:
            return total
        return graph.like(pairwise, start, total, detail=kind)
