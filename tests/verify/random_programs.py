"""Random programs with branches, loops, calls and memory, rich in what the simplifier looks for."""

import operator
import random

import vectutor as vt
from vectutor import vector
from vectutor.core.value import constant
from vectutor.ir.builder import Builder
from vectutor.ir.program import Edge
from vectutor.support.types import Type

LANES = Type.of("u8", 4)
WIDTHS = ["u8", "i8", "u16", "i16", "u32", "i32"]
BINARY = [
    *(operator.add, operator.sub, operator.mul, operator.and_, operator.or_, operator.xor),
    *(operator.add, operator.sub, vector.minimum, vector.maximum),
]
TESTS = [operator.eq, operator.ne, operator.lt, operator.ge]


class Maker:
    def __init__(self, seed, depth=0):
        self.random, self.depth = random.Random(seed), depth

    def program(self):
        with Builder("random") as self.builder:
            self.memory = self.builder.input("memory", vt.buffer(range(6), "u16"))
            pool = [self.builder.input(name, vt.vec([3, 1, 200, 7], "u8")) for name in "ab"]
            self.statements(pool, 7, self.depth)
            return self.builder.finish(*pool[-3:][::-1][:2])

    def statements(self, pool, count, depth):
        kinds = [self.arithmetic] * 3 + [self.recut, self.select, self.load, self.store]
        kinds += [self.diamond, self.loop, self.call] if depth < 2 else []
        for _ in range(count):
            pool.append(self.random.choice(kinds)(pool, depth + 1))

    def operand(self, pool):
        if self.random.random() < 0.25:
            return constant(self.random.choice([0, 1, 2, 127, 128, 255]), "u8", (4,))
        return self.random.choice(pool[-3:])

    def mask(self, pool):
        element = self.random.choice(["u8", "i8"])
        return self.random.choice(TESTS)(*(self.operand(pool).view(element) for _ in range(2)))

    def arithmetic(self, pool, _):
        """In a wider type, and then narrowed."""
        pick = self.random.choice
        wide = pick(WIDTHS)
        a, b, c = (vector.convert(self.operand(pool).view(pick(["u8", "i8"])), wide) for _ in "abc")
        wider = pick(WIDTHS)
        total = pick(BINARY)(*(vector.convert(x, wider) for x in (pick(BINARY)(a, b), c)))
        shift = pick([operator.lshift, operator.rshift, operator.rshift])
        return vector.convert(shift(total, pick([0, 0, 1, 7, 7, 8])), "u8")

    def recut(self, pool, _):
        whole = self.operand(pool).view(self.random.choice(WIDTHS))
        return (whole[::-1] >> self.random.randrange(8)).view("u8")

    def select(self, pool, _):
        mask = self.mask(pool)
        ones = vector.select(mask, constant(255, "u8", (4,)), 0)
        chosen = vector.select(mask, self.operand(pool), self.operand(pool))
        return self.random.choice([chosen, ones & chosen, ones, chosen + pool[-1]])

    def place(self, pool):
        indices = self.operand(pool) % self.random.choice([4, 8, 12, 12, 13])
        return self.memory.view("u8"), indices, self.mask(pool)

    def load(self, pool, _):
        if self.random.random() < 0.5:
            return vector.load(self.memory + self.random.randrange(5), 2).view("u8")
        return vector.gather(*self.place(pool), self.operand(pool))

    def store(self, pool, _):
        if self.random.random() < 0.5:
            vector.store(pool[-1].view("u16"), self.memory + self.random.randrange(5))
        else:
            vector.scatter(*self.place(pool), pool[-1])
        return pool[-1]

    def diamond(self, pool, depth):
        builder = self.builder
        arms, after = [builder.new_block(), builder.new_block()], builder.new_block(LANES)
        builder.branch(self.mask(pool)[0], *map(Edge, arms))
        for arm in arms:
            builder.block, own = arm, list(pool)
            self.statements(own, self.random.randrange(3), depth)
            if arm is arms[0] and self.random.random() < 0.2:
                builder.finish(own[-1], own[0])
            else:
                builder.jump(after, own[-1])
        builder.block = after
        return after.inputs[0]

    def loop(self, pool, depth):
        """Up to three trips, with a way out that the data controls."""
        builder = self.builder
        body, latch = builder.new_block(Type.of("i32"), LANES), builder.new_block()
        after = builder.new_block(LANES)
        builder.jump(body, constant(0, "i32"), pool[-1])
        builder.block, own = body, [*pool, body.inputs[1]]
        self.statements(own, 2, depth)
        builder.branch(self.mask(own)[1], Edge(after, (own[-2],)), Edge(latch))
        builder.block = latch
        trip = body.inputs[0] + 1
        builder.branch(trip < 3, Edge(body, (trip, own[-1])), Edge(after, (own[-1],)))
        builder.block = after
        return after.inputs[0]

    def call(self, pool, depth):
        callee = Maker(self.random.random(), depth + 1 * (self.random.random() < 0.7)).program()
        operands = [self.memory, self.operand(pool), self.operand(pool)]
        return self.builder.call(callee, operands, [LANES, LANES]).results[0]
