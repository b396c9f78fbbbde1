"""Seeded random C programs with vector accesses, some in bounds and aligned and some not."""

import random
import re
from typing import NamedTuple

SIZES = {"float": 4, "int": 4, "short": 2, "unsigned char": 1}
# Bytes, the alignment needed, and a load and a store of the register `v` through `p`.
FORMS = [
    (16, 16, "v = _mm_load_si128((const __m128i *)p)", "_mm_store_si128((__m128i *)p, v)"),
    (16, 1, "v = _mm_loadu_si128((const __m128i *)p)", "_mm_storeu_si128((__m128i *)p, v)"),
    (16, 16, "v = *(const __m128i *)p", "*(__m128i *)p = v"),
    (16, 1, "v = *(const __m128i_u *)p", "*(__m128i_u *)p = v"),
    (16, 16, "v = (__m128i)_mm_load_ps((const float *)p)", "_mm_stream_ps((float *)p, (__m128)v)"),
    (16, 1, "memcpy(&v, p, 16)", "memcpy(p, &v, 16)"),
    (32, 32, "v = _mm256_load_si256((const __m256i *)p)", "_mm256_store_si256((__m256i *)p, v)"),
    (32, 1, "v = _mm256_loadu_si256((const __m256i *)p)", "_mm256_storeu_si256((__m256i *)p, v)"),
    (32, 32, "v = (__m256i)*(const __m256 *)p", "*(__m256 *)p = (__m256)v"),
]
PREAMBLE = """\
#include <immintrin.h>
#include <stdio.h>
#include <string.h>
"""


class Variable(NamedTuple):
    name: str  # as an expression
    element: str
    length: int
    promised: int
    place: str


class RandomProgram:
    """`needs_luck` says whether some access wants more alignment than its variable is promised."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.top, self.body, self.needs_luck = [], [], False
        variables = [self.declare(f"x{i}") for i in range(self.random.randint(1, 3))]
        for number in range(self.random.randint(1, 4)):
            self.access(number, self.random.choice(variables))
        for variable in variables:
            self.print_some(variable)
        self.text = "\n".join([PREAMBLE, *self.top, "int main(void) {", *self.body, "}", ""])

    def declare(self, name):
        choice = self.random.choice
        element, place = (
            choice(list(SIZES)),
            choice(["local", "local", "global", "const", "member"]),
        )
        length = choice([12, 16, 24, 32, 32, 48, 64, 64]) // SIZES[element]
        stated = choice([None, None, 16, 32, 32, 64])
        numbers = ", ".join(str(self.random.randrange(100)) for _ in range(length))
        array = f"{f'_Alignas({stated}) ' if stated else ''}{element} {{}}[{length}]"
        # The x86-64 ABI aligns an array of 16 bytes or more, but not one in a struct.
        by_abi = 16 if length * SIZES[element] >= 16 and place != "member" else SIZES[element]
        if place == "member":
            # With no padding behind it, since the sanitizer guards only the end of the struct.
            length = -(-length * SIZES[element] // (stated or 4)) * (stated or 4) // SIZES[element]
            member = f"{f'_Alignas({stated}) ' if stated else ''}{element} lanes[{length}]"
            self.body.append(f"  struct {{ {member}; }} {name} = {{{{{numbers}}}}};")
            name += ".lanes"
        elif place == "local":
            self.body.append(f"  {array.format(name)} = {{{numbers}}};")
        else:
            prefix = "static const " if place == "const" else ""
            self.top.append(f"{prefix}{array.format(name)} = {{{numbers}}};")
        return Variable(name, element, length, stated or by_abi, place)

    def offset(self, variable, size, needed):
        """In elements. The sanitizer has no guard in front of a global."""
        unit = SIZES[variable.element]
        last = variable.length - size // unit
        good = range(0, last + 1, max(needed // unit, 1))
        if good and self.random.random() < 0.8:
            return self.random.choice(good)
        first = -1 if variable.place in ("local", "member") else 0
        return self.random.choice([first, 1, max(last + 1, 0), 16 // unit])

    def access(self, number, variable):
        fitting = [form for form in FORMS if form[0] <= variable.length * SIZES[variable.element]]
        size, needed, load, store = self.random.choice(fitting or FORMS[:6])
        self.needs_luck |= needed > variable.promised
        register, offset = f"__m{8 * size}i", self.offset(variable, size, needed)
        if not 0 <= offset <= variable.length - size // SIZES[variable.element]:
            store = store.replace("stream", "store")  # gcc does not check the bounds of a stream
        stores = self.random.random() < (0.1 if variable.place == "const" else 0.5)
        if stores:
            lanes = ", ".join(f"{self.random.randrange(1 << 30)}LL" for _ in range(size // 8))
            work = f"{register} v = {{{lanes}}}; {store};"
        else:
            shown = self.random.choice(['printf("%llx\\n", v[0] ^ v[1]);', "(void)v;"])
            work = f"{register} v; {load}; {shown}"
        pointer = f"({variable.element} *){variable.name}"
        way = self.random.choice(["direct", "here", "loop", "argument", "inline", "alone"])
        if way == "direct":
            self.body.append("  { " + re.sub(r"\bp\b", f"({pointer} + {offset})", work) + " }")
        elif way == "here" or (way == "alone" and variable.place in ("local", "member")):
            self.body.append(f"  {{ void *p = {pointer} + {offset}; {work} }}")
        elif way == "alone":
            self.top.append(
                f"static void f{number}(void) {{ void *p = {pointer} + {offset}; {work} }}"
            )
            self.body.append(f"  f{number}();")
        elif way == "loop":
            step = max(needed // SIZES[variable.element], 1)
            loop = f"for (int i = {offset}; i >= {min(offset, 0)}; i -= {step})"
            self.body.append(f"  {loop} {{ void *p = {pointer} + i; {work} }}")
        else:
            kind = "static inline" if way == "inline" else "__attribute__((noinline))"
            heading = f"{kind} void f{number}({variable.element} *base, int i)"
            self.top.append(f"{heading} {{ void *p = base + i; {work} }}")
            self.body.append(f"  f{number}({pointer}, {offset});")

    def print_some(self, variable):
        for index in self.random.sample(range(variable.length), 3):
            self.body.append(f'  printf("%g\\n", (double){variable.name}[{index}]);')
