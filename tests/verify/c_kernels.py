"""Seeded random C kernels, and mutants of them that differ in one place.

A kernel is written once, with «<¦<=» wherever a mutant may differ. The first option is its own.
It stays in bounds, but may overflow or divide by zero on some inputs, as real code does.
"""

import random
import re

INTEGERS = [f"{sign}int{bits}_t" for bits in (8, 16, 32, 64) for sign in ("", "u")]
FLOATS = ["float", "double"]
PAIR = ["p.x", "p.y"]
SITE = re.compile("«(.*?)»")
MACROS = "#define MIN(x, y) ((x) < (y) ? (x) : (y))\n#define MAX(x, y) ((x) > (y) ? (x) : (y))"
# For each type of lane, its suffix and the intrinsics that take two registers.
INTRINSICS = {
    "uint8_t": ("epi8", "add_epi8 sub_epi8 adds_epu8 subs_epu8 avg_epu8 min_epu8 min_epi8"),
    "int16_t": ("epi16", "add_epi16 adds_epi16 subs_epi16 mullo_epi16 mulhi_epi16 max_epi16"),
    "int32_t": ("epi32", "add_epi32 sub_epi32 mullo_epi32 min_epi32 min_epu32 cmpgt_epi32"),
    "uint64_t": ("epi64", "add_epi64 sub_epi64 mul_epu32 mul_epi32 cmpeq_epi64 unpacklo_epi64"),
    "float": ("ps", "add_ps sub_ps mul_ps div_ps min_ps max_ps hadd_ps"),
    "double": ("pd", "add_pd sub_pd mul_pd min_pd max_pd unpackhi_pd"),
}


def bits_of(ctype):
    return {"float": 32, "double": 64, "_Bool": 1}.get(ctype) or int(re.sub(r"\D", "", ctype))


class Kernel:
    """`source` defines `kernel`. A harness needs `types`, `parameters`, `lengths` and `result`."""

    def __init__(self, seed):
        self.seed, self.random = seed, random.Random(seed)
        self.choice, self.chance = self.random.choice, lambda odds: self.random.random() < odds
        # Most code keeps to one type, or to one family.
        usual = self.choice([*INTEGERS, "int32_t", *FLOATS, "float"])
        others = self.choice([[usual], FLOATS if usual in FLOATS else INTEGERS, INTEGERS + FLOATS])
        names = ["out", "a", "b", "lut", "k", "m", *PAIR, "acc", "table", "total"]
        self.types = {name: usual if self.chance(0.5) else self.choice(others) for name in names}
        self.types |= {"flags": "_Bool", "n": self.choice(["int", "int", "size_t", "unsigned"])}
        self.size = "n" if self.chance(0.85) else self.choice(["4", "8", "11"])
        self.result, self.total_start = "void", self.choice([None, None, 0, 3])
        shapes = [self.map, self.map, self.reduce, self.reduce, self.search, self.stencil]
        shapes += [self.filter, self.histogram, self.bit_loop, self.scalar, self.pair]
        shape = self.choice([*shapes, self.tally, self.simd_map, self.simd_map, self.simd_sum])
        self.template = self.declared("\n  ".join(shape()))
        self.source = self.written()

    def written(self, site=None, option=None):
        return SITE.sub(
            lambda each: option if each.start() == site else each[1].split("¦")[0], self.template
        )

    def mutants(self, count):
        sites = list(SITE.finditer(self.template))
        pick = random.Random(f"mutants of {self.seed}")
        chosen = pick.sample(sites, min(count, len(sites)))
        return [self.written(each.start(), pick.choice(each[1].split("¦")[1:])) for each in chosen]

    def declared(self, body):
        """The whole text, which declares only what the body uses."""
        types, words = self.types, set(re.findall(r"\w+", body))
        arrays = dict.fromkeys(["out", "a", "b", "flags"], self.size) | {"lut": "8"}
        self.lengths = {name: length for name, length in arrays.items() if name in words}
        self.parameters = [name for name in [*arrays, "p", "k", "m", "n"] if name in words]
        self.has_total, top = "total" in words, [MACROS] if "MIN" in words else []
        if "pair" in words or "p" in words:
            top.append(f"struct pair {{ {types['p.x']} x; {types['p.y']} y; }};")
        if "table" in words:
            limit = self.choice([1, 2, 100, 100])
            entries = [str(self.random.randrange(limit)) for _ in range(8)]
            entries[self.random.randrange(8)] = self.any(["0", "1", "127"])
            storage = self.choice(["static const ", "const ", "static ", ""])
            top.append(f"{storage}{types['table']} table[8] = {{{', '.join(entries)}}};")
        if self.has_total:
            start = "" if self.total_start is None else f" = {self.total_start}"
            top.append(f"{'static ' * (self.total_start == 0)}{types['total']} total{start};")
        star = self.choice(["*", "*", "*restrict "])
        spelled = {x: f"{'const ' * (x in 'ab')}{types[x]} {star}" for x in arrays}
        spelled = {x: f"{ctype} " for x, ctype in types.items()} | spelled | {"p": "struct pair "}
        heading = ", ".join(spelled[name] + name for name in self.parameters) or "void"
        return "\n".join([*top, f"{self.result} kernel({heading}) {{", f"  {body}", "}", ""])

    def any(self, options):
        """A site, at which the kernel has any one of these."""
        options = options.split() if isinstance(options, str) else options
        return f"«{'¦'.join(self.random.sample(options, len(options)))}»"

    def is_float(self, name):
        return self.types[re.sub(r"\[.*", "", name)] in FLOATS

    def leaf(self, names, floating):
        name = self.choice(names)
        if self.is_float(name) == floating or (floating and self.chance(0.3)):
            return name
        return f"({self.any(FLOATS if floating else INTEGERS)}){name}"

    def constant(self, floating):
        if floating:
            return self.any("0.0f 1.0f -1.0f 0.5f 2.0f 0.1f 0.1 255.0f")
        number = self.choice([1, 2, 3, 7, 8, 16, 100, 127, 128, 255, 1000, 32767, 65535])
        return f"«{number}¦{number + 1}¦{number - 1}¦{number}u»"

    def condition(self, names):
        floating = self.is_float(name := self.choice(names))
        if self.chance(0.15) and "a[i]" in names:
            return f"{self.any(['', '!'])}flags[i]"
        others = [other for other in names if other != name]
        other = self.choice(others) if others and self.chance(0.5) else self.constant(floating)
        test = f"{name} {self.any('< <= > >= == !=')} {other}"
        return f"{test} {self.any('&& ||')} {self.condition(names)}" if self.chance(0.15) else test

    def value(self, names, floating, depth=2):
        if depth == 0:
            return self.leaf(names, floating)
        x, y = (self.value(names, floating, self.random.randrange(depth)) for _ in "xy")
        y = self.constant(floating) if x == y or self.chance(0.3) else y
        forms = [
            f"({self.condition(names)} ? {x} : {y})",
            f"{self.any('MIN MAX')}({x}, {y})",
            f"({self.any(FLOATS if floating else INTEGERS)}){x}",
            f"{self.choice(['table', 'table', 'lut'])}[{self.leaf(names, False)} & «7¦3¦6¦15»]",
        ]
        if self.is_float(forms[-1]) and not floating:
            forms.pop()
        if floating:
            forms += 4 * [f"({x} {self.any('+ - * /')} {y})"]
            forms += [f"{self.any('fminf fmaxf')}({x}, {y})"]
            forms += [f"{self.any('fabsf sqrtf floorf truncf -')}({x})"]
        else:
            forms += 3 * [f"({x} {self.any('+ - *')} {y})"]
            forms += [f"({x} {self.any(signs)} {y})" for signs in ("& | ^", "/ %")]
            count = self.choice([self.any("1 2 4 7 8 15 31"), f"({y} & «7¦15¦31¦63»)"])
            forms += [f"({x} {self.any('<< >>')} {count})", f"{self.any('abs llabs - ~')}({x})"]
        return self.choice(forms)

    def like(self, target, names, depth=2):
        return self.value(names, self.is_float(target), depth)

    def loop(self):
        index, size = self.types["n"], self.size
        if self.chance(0.15):
            return f"for (int i = (int){size} - «1¦0¦2»; i «>=¦>» 0; i--)"
        return f"for ({index} i = «0¦1»; i «<¦<=¦!=¦+ 1 <» {size}; «i++¦i += 2»)"

    def elements(self):
        return ["a[i]", *self.random.sample(["a[i]", "b[i]", "b[i]", "k"], 2)]

    def update(self, target, names):
        value = self.like(target, names, self.choice([0, 1, 1]))
        if self.chance(0.3):
            extreme = self.choice(["MIN MAX", "fminf fmaxf"][: 1 + self.is_float(target)])
            return f"{target} = {self.any(extreme)}({target}, {value});"
        signs = self.choice(["+= -=", "+= -= *=", "^= |= &= +="][: 3 - self.is_float(target)])
        guard = f"if ({self.condition(names)}) " if self.chance(0.3) else ""
        return f"{guard}{target} {self.any(signs)} {value};"

    def accumulator(self):
        self.result = self.types["acc"]
        return f"{self.result} acc = {self.choice(['«0¦1¦-1»', '«0¦1»', '«1¦0¦2»'])};"

    def map(self):
        names = self.elements()
        plain = f"out[«i¦0¦i + 1»] = {self.like('out', names)};"
        guarded = f"if ({self.condition(names)}) {plain}"
        marking = f"flags[i] = {self.condition(names)};"
        statement = self.choice([plain, plain, guarded, marking, self.update("out[i]", names)])
        return [self.loop(), f"  {statement}"]

    def reduce(self):
        update = self.update("acc", self.elements())
        prefix = " out[i] = acc;" if self.chance(0.2) else ""
        return [self.accumulator(), f"{self.loop()} {{", f"  {update}{prefix}", "}", "return acc;"]

    def search(self):
        names = self.elements()
        leave = self.choice(["return «i¦i + 1»", "«break¦continue»"])
        body = [f"  if ({self.condition(names)}) {leave};", f"  {self.update('acc', names)}"]
        return [self.accumulator(), f"{self.loop()} {{", *body, "}", "return acc;"]

    def stencil(self):
        names = ["a[i «-¦+» 1]", "a[i]", "a[i + «1¦0¦2»]", self.choice(["b[i]", "out[i - «1¦0»]"])]
        loop = f"for ({self.types['n']} i = «1¦0¦2»; i + 1 «<¦<=» {self.size}; i++)"
        return [loop, f"  out[i] = {self.choice(names[::2])} + {self.like('out', names, 1)};"]

    def filter(self):
        self.result, names = "int", self.elements()
        keep = f"  if ({self.condition(names)}) out[«j++¦++j¦j»] = {self.like('out', names, 1)};"
        return ["int j = «0¦1»;", self.loop(), keep, "return j;"]

    def histogram(self):
        place = f"lut[{self.value(['a[i]'], False, self.choice([0, 1]))} & «7¦3¦15»]"
        return [self.loop(), f"  {place} {self.any('+= -=')} {self.choice(['«1¦2»', 'b[i]'])};"]

    def bit_loop(self):
        self.types["x"], name = self.choice(INTEGERS[1::2]), self.choice(["a[i]", "k"])
        self.types[name.removesuffix("[i]")] = self.choice(INTEGERS)
        step = self.choice(["x >>= «1¦2»", "x &= x - «1¦2»", "x /= «10¦9¦16»", "x «<<=¦>>=» 4"])
        count = self.choice(["acc += «1¦2»;", "acc += x & «1¦3»;", self.update("acc", ["x"])])
        inner = f"{self.types['x']} x = {name}; while («x¦x > 1¦x > 0») {{ {count} {step}; }}"
        work = inner if name == "k" else f"{self.loop()} {{ {inner} }}"
        return [self.accumulator(), work, "return acc;"]

    def scalar(self):
        self.result, names = self.types["acc"], self.choice([["k", "m"], ["k", *PAIR]])
        early = f"if ({self.condition(names)}) return {self.like('acc', names, 1)};"
        return [early] * self.chance(0.4) + [f"return {self.like('acc', names, 3)};"]

    def pair(self):
        self.result, looped = "struct pair", self.chance(0.5)
        updates = " ".join(self.update(x, self.elements() if looped else ["k", "m"]) for x in PAIR)
        return [f"{self.loop()} {{ {updates} }}" if looped else updates, "return p;"]

    def tally(self):
        names = self.elements()
        store = f" out[i] = {self.like('out', ['total', 'a[i]'], 1)};" * self.chance(0.5)
        return [f"{self.loop()} {{", f"  {self.update('total', names)}{store}", "}"]

    def registers(self, lane):
        """The intrinsics' prefix, the register, its suffix and width, and the vector loop."""
        self.types |= dict.fromkeys(["out", "a", "b", "acc"], lane)
        bits = self.choice([128, 128, 256])
        register = f"__m{bits}" + {"float": "", "double": "d"}.get(lane, "i")
        width, whole = bits // bits_of(lane), INTRINSICS[lane][0] if lane in FLOATS else f"si{bits}"
        step = f"«{width}¦{width // 2}¦{width + 1}»"
        loop = f"for (; i + «{width}¦{width - 1}» «<=¦<» {self.size}; i += {step})"
        return "_mm" if bits == 128 else "_mm256", register, whole, width, loop

    def simd_map(self):
        lane = self.choice([*INTRINSICS, "int32_t", "float"])
        (mm, register, whole, _, loop), (suffix, names) = self.registers(lane), INTRINSICS[lane]
        cast = "" if lane in FLOATS else f"({register} *)"
        x, y = (f"{mm}_«loadu¦load»_{whole}({cast}({name} + «i¦i + 1¦0»))" for name in "ab")
        value = f"{mm}_{self.any(names)}(x, y)"
        if suffix in ("epi16", "epi32") and self.chance(0.5):
            value = f"{mm}_{self.any('srai srli slli')}_{suffix}({value}, {self.any('1 4 15')})"
        return [
            f"{self.types['n']} i = 0;",
            f"{loop} {{",
            f"  {register} x = {x}, y = {y};",
            f"  {mm}_storeu_{whole}({cast}(out + i), {value});",
            "}",
            f"for (; i «<¦<=¦+ 1 <» {self.size}; i++) out[i] = a[i] {self.any('+ - *')} b[i];",
        ]

    def simd_sum(self):
        lane = self.choice(["int32_t", "uint64_t", "float", "double"])
        (mm, register, whole, width, loop), suffix = self.registers(lane), INTRINSICS[lane][0]
        cast = "" if lane in FLOATS else f"({register} *)"
        return [
            f"{self.accumulator()} {lane} lanes[{width}]; {self.types['n']} i = 0;",
            f"{register} v = {mm}_setzero_{whole}();",
            f"{loop} v = {mm}_«add¦sub»_{suffix}(v, {mm}_loadu_{whole}({cast}(a + i)));",
            f"{mm}_storeu_{whole}({cast}lanes, v);",
            f"for (int j = 0; j < «{width}¦{width - 1}»; j++) acc += lanes[«j¦j ^ 1¦0»];",
            f"for (; i «<¦<=» {self.size}; i++) acc «+=¦-=» a[i];",
            "return acc;",
        ]
