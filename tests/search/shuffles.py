"""Shuffles to find, and how many instructions LLVM takes for them."""

import random
import re
import subprocess
from typing import NamedTuple

import vectutor as vt
from vectutor import vector

LLC_FLAGS = {
    "neon": ["-mtriple=aarch64"],
    "sse4": ["-mtriple=x86_64", "-mcpu=x86-64-v2"],
    "avx2": ["-mtriple=x86_64", "-mcpu=x86-64-v3"],
    "avx512": ["-mtriple=x86_64", "-mcpu=x86-64-v4"],
}
BITS = {"neon": (64, 128), "sse4": (128,), "avx2": (128, 256), "avx512": (128, 256, 512)}
FORMS = [
    (target, element, bits // int(element[1:]))
    for target, widths in BITS.items()
    for bits in widths
    for element in ("i64", "f32", "u16", "u8")
    if bits > int(element[1:])
]
Z, U = "z", "u"  # a lane that is zero, and one that is undefined


class Shuffle(NamedTuple):
    """Each pick is a lane of the inputs laid end to end, or Z or U."""

    element: str
    lanes: int
    inputs: int
    picks: tuple

    def program(self):
        total = self.lanes * self.inputs
        mask = [{Z: total, U: -1}.get(pick, pick) for pick in self.picks]

        def goal(*given):
            both = vector.shuffle(given[0], given[-1], range(total))
            return vector.shuffle(both, vector.broadcast(vt.vec(0, self.element), [total]), mask)

        return vt.program(goal, *self.examples())

    def examples(self):
        rows = [range(k * self.lanes, (k + 1) * self.lanes) for k in range(self.inputs)]
        return [vt.vec(row, self.element, name) for row, name in zip(rows, "ab", strict=False)]

    def llvm(self, name):
        lane = {"f32": "float", "f64": "double"}.get(self.element, f"i{self.element[1:]}")
        given, made = (f"<{count} x {lane}>" for count in (self.lanes, len(self.picks)))

        def mask(picks):
            return f"<{len(picks)} x i32> <{', '.join(f'i32 {pick}' for pick in picks)}>"

        moved = ["poison" if pick in (Z, U) else pick for pick in self.picks]
        kept = [i + len(moved) * (pick == Z) for i, pick in enumerate(self.picks)]
        return f"""define {made} @{name}({given} %a, {given} %b) nounwind {{
            %t = shufflevector {given} %a, {given} %b, {mask(moved)}
            %r = shufflevector {made} %t, {made} zeroinitializer, {mask(kept)}
            ret {made} %r
        }}"""


def random_shuffles(element, lanes, how_many, seed):
    """In turn: of one input and of two, then the same with a quarter of the lanes zero."""
    chance, found = random.Random(f"{element} {lanes} {seed}"), []
    for number in range(how_many):
        inputs, zeros = 1 + number % 2, 0.25 * (number // 2 % 2)
        picks = (
            Z if chance.random() < zeros else chance.randrange(inputs * lanes) for _ in range(lanes)
        )
        found.append(Shuffle(element, lanes, inputs, tuple(picks)))
    return found


def patterned_shuffles(element, lanes, how_many, seed):
    """More like those of real code, for which LLVM has many special cases."""
    chance = random.Random(f"patterned {element} {lanes} {seed}")
    block = min(lanes, 128 // int(element[1:]))

    def pattern(total):
        step, start = chance.choice([1, 1, 2, 2, 3, 4, -1]), chance.randrange(total)
        wide = chance.choice([1, 2, 4])
        starts = [chance.randrange(0, total, min(wide, lanes)) for _ in range(lanes)]
        inner = [chance.randrange(block) + chance.randrange(0, total, lanes) for _ in range(block)]
        return chance.choice(
            [
                lambda i: (start + step * i) % total,
                lambda i: (start + i // 2 + i % 2 * lanes) % total,
                lambda i: starts[i // wide] + i % wide,
                lambda i: inner[i % block] + i // block * block,
                lambda i: i if chance.random() < 0.7 else chance.randrange(total),
                lambda i: i + chance.randrange(0, total, lanes),
            ]
        )

    found = []
    for number in range(how_many):
        inputs = 1 + number % 2
        pick = pattern(inputs * lanes)
        zeros, undefined = chance.choice([0, 0, 0.3]), chance.choice([0, 0, 0.4])
        picks = (
            chance.choices([Z, U, pick(i)], [zeros, undefined, 1 - zeros - undefined])[0]
            for i in range(1, lanes)
        )
        found.append(Shuffle(element, lanes, inputs, (pick(0), *picks)))
    return found


def llc_listings(shuffles, target):
    module = "\n".join(shuffle.llvm(f"f{i}") for i, shuffle in enumerate(shuffles))
    command = ["llc-22", "-O2", *LLC_FLAGS[target], "-o", "-"]
    text = subprocess.run(command, input=module, capture_output=True, text=True, check=True).stdout
    bodies = re.findall(r"(?ms)^f\d+:(.*?)^\tret", text)
    lines = ([re.split(r"\s+(?:# |//)", line)[0] for line in body.split("\n")] for body in bodies)
    return [[each.strip() for each in body if re.match(r"\t\w", each)] for body in lines]


def llc_counts(shuffles, target):
    return [count_of(listing) for listing in llc_listings(shuffles, target)]


# What counts for nothing: a copy of a register, and the steps that lead to a constant's last one.
_FREE = (
    r"v?mov(ap[sd]|dqa\d*)\t%.mm\d+, %.mm\d+$|vzeroupper|f?mov\t([vd]\d+(\.\d+b)?(, |$)){2}$"
    r"|adrp|mov(abs)?[bwlq]\t\$|movk?\t[wx]\d+, #"
)
_LOADS = r"v?mov|vp?broadcast|vpmov[sz]x|pmov[sz]x|ldr"


def count_of(listing):
    """By our rule: a constant counts as one, though an instruction reads it from memory."""
    counted = [line for line in listing if not re.match(_FREE, line)]
    constants = {name for line in counted for name in re.findall(r"\.LCPI\w+", line)}
    loads = [line for line in counted if ".LCPI" in line and re.match(_LOADS, line)]
    return len(counted) - len(loads) + len(constants)
