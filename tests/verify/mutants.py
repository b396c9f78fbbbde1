"""Correct lowerings with one thing changed, and a judge that shares no code with `compare`."""

import itertools
import random
from dataclasses import replace

import numpy as np

import vectutor as vt
from tests.lowering import programs
from vectutor.core.indexing import Key
from vectutor.core.memory import Buffer
from vectutor.core.origin import UNDEFINED, Data
from vectutor.core.value import Value, Vec
from vectutor.ir.program import Block, Edge, Jump

TRANSPOSES = ["transpose-eltwise", "transpose-shuffle", "transpose-flat"]
GATHERS = ["widen", "promote", "split", "scalarize", "avx2", "avx512", "uniform-base"]


def lowering(pick):
    """A random program, and a rule for it."""
    kind = pick.choices(["transpose", "x86", "chain", "indexed", "fields"], [8, 1, 2, 6, 1])[0]
    if kind == "transpose":
        shape = [pick.randint(1, 5) for _ in range(pick.choice([2, 2, 3]))]
        order = pick.sample(range(len(shape)), len(shape))
        element = pick.choice(["f32", "u8", "i16", "f64"])
        return programs.transpose(shape, order, element), pick.choice(TRANSPOSES)
    if kind == "x86":
        shape = pick.choices([[4, 8], [8, 8], [16, 16]], [6, 3, 1])[0]
        return programs.transpose(shape, [1, 0]), f"transpose-{'16x16' if 16 in shape else 'avx2'}"
    if kind == "chain":
        element, acc = pick.choice(["i8", "i32", "u16", "f32"]), pick.random() < 0.5
        length = pick.randint(2, 6)
        return programs.chain(pick.randint(2, 4), element, acc, length=length), "fold-reductions"
    if kind == "fields":
        count, element = pick.choice([(8, "u8"), (4, "u16"), (2, "f32"), (4, "f32")])
        return programs.rotate_fields(pick.randint(2, 4), count, element), "interleave-neon"
    rule = pick.choice(GATHERS)
    program = programs.indexed(
        pick.choice(["gather", "scatter"]),
        pick.choice([2, 3, 4, 4, 5, 8]),
        pick.choice(["f32", "i32", "i16", "f64"]),
        pick.choice(["i32", "i16", "i64"]),
        "pointers" if rule == "uniform-base" else pick.choice(["base", "pointers"]),
        seed=pick.randrange(100),
    )
    return program, f"gather-{rule}"


def mutants(seed, per_lowering=6):
    """(original, mutant), without end and without the same change twice to one lowering."""
    pick, seen = random.Random(seed), set()
    while True:
        original, rule = lowering(pick)
        lowered = vt.lower(original, rule).program
        if lowered is original:
            continue
        listing = hash((repr(original), repr(lowered), repr(lowered.examples)))
        for _ in range(per_lowering):
            mutant = copied(lowered)
            change = pick.choice([change_argument] * 5 + [reorder, swap_edges])(mutant, pick)
            if change and (listing, change) not in seen:
                seen.add((listing, change))
                yield original, mutant


def copied(program):
    copies = {block: Block(block.inputs, list(block.ops), block.end) for block in program.blocks}
    for block in copies.values():
        if isinstance(block.end, Jump):
            edges = tuple(Edge(copies[edge.block], edge.operands) for edge in block.end.edges)
            block.end = block.end._replace(edges=edges)
    return replace(program, name="mutant", blocks=list(copies.values()))


def change_argument(program, pick):
    """Another mask entry, index, immediate, constant lane or operand."""
    places = [(b, i) for b, block in enumerate(program.blocks) for i in range(len(block.ops))]
    for b, i in pick.choices(places, k=8) if places else []:
        block, op = program.blocks[b], program.blocks[b].ops[i]
        earlier = [*program.inputs, *block.inputs, *(r for o in block.ops[:i] for r in o.results)]
        arguments = changed(op.arguments, earlier, pick)
        if described(arguments, earlier) == described(op.arguments, earlier):
            continue
        try:
            arguments = op.instruction.bind(arguments, {})
            results = op.instruction.recipe(arguments).results
        except vt.VectutorError:
            continue
        if [value.type for value in results] == [value.type for value in op.results]:
            block.ops[i] = replace(op, arguments=arguments)
            return b, i, described(arguments, earlier)
    return None


def changed(thing, earlier, pick):
    if isinstance(thing, tuple) and thing:
        i = pick.randrange(len(thing))
        return (*thing[:i], changed(thing[i], earlier, pick), *thing[i + 1 :])
    if isinstance(thing, Key):
        return Key(changed(thing.parts, earlier, pick))
    if isinstance(thing, Vec) and not thing.element.pointee:
        bits, origin = thing.data.bits.copy(), thing.data.origin.copy()
        lane = pick.randrange(len(bits))
        bits[lane] ^= 1 << pick.choice([0, 0, pick.randrange(thing.element.bits)])
        origin[lane] = Data.marked(bits).origin[lane]
        return Vec(thing.type, Data(bits, origin))
    if isinstance(thing, Value):
        return pick.choice([value for value in earlier if value.type == thing.type] or [thing])
    if type(thing) is int:
        return pick.choice(
            [thing + 1, thing - 1, thing ^ (1 << pick.randrange(8)), pick.randrange(32)]
        )
    return thing


def described(thing, earlier):
    if isinstance(thing, tuple):
        return tuple(described(part, earlier) for part in thing)
    if isinstance(thing, Vec):
        return thing.data.bits.tobytes()
    if isinstance(thing, Value):
        return "value", next((i for i, value in enumerate(earlier) if value is thing), -1)
    return thing


def reorder(program, pick):
    """Move one store to the end of its block."""
    stores = [
        (b, i)
        for b, block in enumerate(program.blocks)
        for i, op in enumerate(block.ops[:-1])
        if not op.results
    ]
    if not stores:
        return None
    b, i = pick.choice(stores)
    program.blocks[b].ops.append(program.blocks[b].ops.pop(i))
    return "reorder", b, i


def swap_edges(program, pick):
    forks = [b for b, block in enumerate(program.blocks) if len(block.successors) == 2]
    if not forks:
        return None
    block = program.blocks[b := pick.choice(forks)]
    block.end = block.end._replace(edges=block.end.edges[::-1])
    return "branch", b


def told_apart(p, q, runs=40):
    """Whether plain runs find an input on which p is defined and q does something else."""
    numbers = np.random.default_rng(1)
    for _ in range(runs):
        inputs = random_inputs(p, numbers)
        try:
            expected = outcome(p, inputs)
        except vt.VectutorError:
            continue
        try:
            actual = outcome(q, inputs)
        except vt.VectutorError:
            return True
        if any(x is not None and x != y for x, y in zip(expected, actual, strict=True)):
            return True
    return False


def random_inputs(program, numbers):
    """Random bits, but for the indices of lanes that are on: those are near, and collide."""
    inputs = {}
    for name, example in program.examples.items():
        like = example.numpy()
        noise = np.frombuffer(numbers.bytes(like.nbytes), np.uint8)
        inputs[name] = (
            (noise & 1 if like.dtype == bool else noise).view(like.dtype).reshape(like.shape)
        )
    if "indices" in inputs:
        near = numbers.integers(numbers.choice([2, 12]), size=inputs["on"].shape)
        inputs["indices"] = np.where(inputs["on"], near, inputs["indices"]).astype(
            inputs["indices"].dtype
        )
    return inputs


def outcome(program, inputs):
    """Each byte of the results and of memory, with None for an undefined one."""
    trace = program.run(*inputs.values())
    buffers = [each for each in trace.inputs.values() if isinstance(each, Buffer)]
    held = [
        each.now.read(np.arange(len(each)) * each.element.size, each.element) for each in buffers
    ]
    everything = [*(value.data for value in trace.results), *held]
    lists = (
        np.where(d.origin.ravel() == UNDEFINED, None, d.bits.view(np.uint8)) for d in everything
    )
    return list(itertools.chain(*lists))
