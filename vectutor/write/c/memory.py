"""The primitives that touch memory."""

from __future__ import annotations

from vectutor.core.primitive import Node
from vectutor.core.value import Value
from vectutor.isa.llvm import memory as llvm
from vectutor.support.c_layout import padded, row_lanes
from vectutor.support.types import I32, I64, U8, U64, Element, Type

from .addresses import CAddresses, Indexed, Offset
from .casts import bare
from .expressions import POSTFIX, Expr
from .lanes import Held, Pick
from .literals import literal
from .masked import masked_load, masked_store
from .names import identifier
from .types import VOID, TypeName, scalar

_ALIGNED_ALLOC = "void *aligned_alloc(__SIZE_TYPE__, __SIZE_TYPE__);"


class CMemory(CAddresses):
    def results(self) -> list[Held]:
        if self.op.instruction is llvm.memcpy or self.op.instruction is llvm.memset:
            self._copy_or_fill()
            return []
        return super().results()

    def _copy_or_fill(self) -> None:
        body, (element, lanes) = self.body, self.op.arguments[2:4]
        target, source, *length = (body.rows(self.get(each))[0] for each in self.recipe.inputs)
        target, size = body.viewed(target, scalar(target.type.element)), lanes * element.size
        name = "memmove" if self.op.instruction is llvm.memcpy else "memset"
        if size > 1 and any(array is target and count == size for array, count, _ in body.arrays):
            target = body.make(target.type, "&{}[0]", target)  # or gcc suspects a missing sizeof
        if length:  # all of it, as `with_whole_copies` has arranged
            name, count = str(self.op.label), body.viewed(length[0], scalar(U64), is_assigned=True)
        else:
            count = literal(I32, size)
        if count.bits != 0:  # of which compilers warn
            body.call(VOID, f"__builtin_{name}", [target, bare(source), count], is_effect=True)

    def _runs(self, node: Node) -> list[tuple[range, Indexed]]:
        """The lanes that are not known to be off, in groups that each take one load or store."""
        base, offsets, mask, lanes = node.operands
        type, known = lanes.type, self.get(mask).known
        on = [True] * type.lanes if known is None else known.data.bits.tolist()
        places = [self._offset(offsets, lane) for lane in range(type.lanes)]
        size, most = type.element.size, row_lanes(type)
        if base.shape or not type.element.fills_bytes or (type.element.pointee and known is None):
            most = 1
        elif known is None:  # it will take a helper
            most = min(most, self.body.declarations.widest // size)
        runs, lane = [], 0
        while lane < type.lanes:
            first, count = places[lane], 1
            while count < most and (lane + count) % row_lanes(type) and on[lane + count]:
                after = places[lane + count]
                if after.key != first.key or after.constant != first.constant + count * size:
                    break
                count += 1
            count = padded(count + 1) // 2 if on[lane] else 1
            if on[lane]:
                runs.append((range(lane, lane + count), self._start(base, lane, first)))
            lane += count
        return runs

    def _start(self, base: Value, lane: int, offset: Offset) -> Indexed:
        pointer = self._lane(base, lane)
        if pointer.bits == 0 and offset.terms:  # from null, each offset is a whole address
            index = self._place(self.body.cast(scalar(U8.pointer), pointer), offset).steps
            assert index
            return Indexed(
                self.body.viewed(self.body.converted(index, U64), scalar(U8.pointer)), None
            )
        return self._place(pointer, offset)

    def _unit(self, element: Element, count: int) -> TypeName:
        return self.body.declarations.vector(element, count) if count > 1 else scalar(element)

    def _part(self, held: Held, lanes: range) -> Expr:
        if len(lanes) == 1:
            return self.body.scalar_of(self.body.picks(held)[lanes[0]], held.type.element)
        return self.body.row(self.body.picks(held)[lanes.start : lanes.stop], held.type.element)

    def write_gather(self, node: Node, _: Held, __: Held, mask: Held, fallback: Held) -> Held:
        body, element = self.body, node.type.element
        mask, fallback = (
            Held(x.type, picks=body.picks(x), known=x.known) for x in (mask, fallback)
        )
        picks = list(body.picks(fallback))
        for lanes, place in self._runs(node):
            type = self._unit(element, len(lanes))
            if mask.known is not None:
                loaded = self._lvalue(place, type, False)
                loaded = loaded if loaded.type.spelling != "void *" else body.viewed(loaded, type)
            elif type.lanes:
                on, other = self._part(mask, lanes), self._part(fallback, lanes)
                loaded = masked_load(body, on, self._address(place), other)
            else:
                on, other = self._part(mask, lanes), self._part(fallback, lanes)
                type = other.type if element.pointee else type
                loaded = body.viewed(self._lvalue(place, type, False, is_sure=False), type)
                loaded = body.choice(type, bare(on), loaded, other, reads=True)
            for index, lane in enumerate(lanes):
                picks[lane] = Pick(loaded, index if type.lanes else None)
        return Held(node.type, picks=picks)

    def write_scatter(self, node: Node, _: Held, __: Held, mask: Held, value: Held) -> None:
        body, element = self.body, value.type.element
        mask, value = (Held(x.type, picks=body.picks(x), known=x.known) for x in (mask, value))
        for lanes, place in self._runs(node):
            type, stored = self._unit(element, len(lanes)), self._part(value, lanes)
            if mask.known is None and type.lanes:
                masked_store(body, self._part(mask, lanes), self._address(place), stored)
                continue
            target = self._lvalue(place, type, True)
            stored = body.viewed(stored, target.type, is_assigned=True)
            if mask.known is None:
                body.do("if ({}) {} = {}", bare(self._part(mask, lanes)), target, stored)
            else:
                body.do("{} = {}", target, stored)

    def write_allocate(self, node: Node, count: Held) -> Held:
        how, body = node.attribute, self.body
        size = body.apply(body.rows(count)[0], "*", literal(I64, how.element.size))
        if how.storage == "stack" and count.splat is not None and not self.setting.is_in_loop:
            array = Expr(scalar(how.element.pointer), name=identifier(how.name) or "array")
            body.arrays.append((array, max(count.splat, 1), how.alignment or 64))
            return Held(node.type, [array])
        alignment = literal(I32, how.alignment or 64)
        return self._block(node.type, how.storage == "stack", size, alignment)

    def write_malloc(self, node: Node, size: Held, alignment: Held) -> Held:
        kind, (bytes,), (aligned,) = node.attribute, *map(self.body.rows, (size, alignment))
        block = self._block(node.type, kind.allocator == "alloca", bytes, aligned)
        if kind.is_zeroed:
            self.body.do("__builtin_memset({}, 0, {})", *self.body.rows(block), bare(bytes))
        return block

    def _block(self, type: Type, is_on_stack: bool, size: Expr, alignment: Expr) -> Held:
        body, template, operands = self.body, "__builtin_malloc({})", [size]
        if is_on_stack or alignment.bits is None or alignment.bits > 16:
            size, alignment = (body.converted(each, U64) for each in (size, alignment))
            room = body.apply(size, "+", body.apply(alignment, "-", literal(U64, 1)))
            start = "(uintptr_t)__builtin_alloca({}) + {} - 1"
            template, operands = f"(void *)(({start}) & -{{}})", [room, alignment, alignment]
            if not is_on_stack:
                body.declarations.declare("aligned_alloc", _ALIGNED_ALLOC)
                template, operands = "aligned_alloc({}, {} & -{})", [alignment, room, alignment]
        needs = (POSTFIX,) * len(operands) * (len(operands) > 1)
        made = body.make(scalar(type.element), template, *operands, needs=needs, is_effect=True)
        return Held(type, [made])

    def write_release(self, node: Node, pointer: Held) -> None:
        if not node.attribute:  # which is the end of a scope
            self.write_free(node, pointer)

    def write_free(self, _: Node, pointer: Held) -> None:
        (row,) = self.body.rows(pointer)
        row = self.body.viewed(row, scalar(row.type.element))
        self.body.call(VOID, "__builtin_free", [row], is_effect=True)
