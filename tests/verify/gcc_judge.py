"""Verdicts on random C kernels, held against native runs that share no code with `compare`."""

import platform
import random
import re
import shutil
import signal
import subprocess
import tempfile
import traceback
from pathlib import Path
from typing import NamedTuple

import vectutor as vt
from tests.differential.compilers import run
from tests.differential.references import cpu_info
from tests.verify.c_kernels import FLOATS, PAIR, bits_of

SIZES, TRIALS = range(10), 15  # the trials are of each style at each size
LARGE_SIZES = [19, 35, 67]  # clang's vector loops do not start at the small ones
GCC = ["gcc", "-w", "-mavx2", "-ffp-contract=off", "-fsanitize-undefined-trap-on-error"]
# As in the model, a float that no integer holds is undefined, and a signed << wraps.
GCC += ["-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize=shift-base"]
EDGES = "0 -0.0 1 -1 0.5 255 16777216 1e8 -1e8 3e38 1e-45 inf -inf nan"
# A long double holds a value of any type exactly.
PRELUDE = r"""
static sigjmp_buf trapped;
static void trap(int number) { siglongjmp(trapped, 1); }
static long double next(void) { long double x; if (scanf("%Lf", &x) != 1) exit(0); return x; }
static void show(long double x) { if (x != x) printf("nan "); else printf("%.21Lg ", x); }
static void *exactly(size_t size) {
  void *start;
  posix_memalign(&start, 64, size);
  if (!size) ASAN_POISON_MEMORY_REGION(start, 1);  // which it would let a program use
  return start;
}
"""
HEADERS = "fenv math setjmp signal stdint stdio stdlib sys/time sanitizer/asan_interface"


def can_judge():
    on_linux_x86 = (platform.system(), platform.machine()) == ("Linux", "x86_64")
    return on_linux_x86 and bool(shutil.which("gcc")) and "avx2" in cpu_info("flags").split()


def inputs_of(kernel):
    """Each input but n, with its length if it is an array. A plain global is one too."""
    names = [x for name in kernel.parameters for x in {"p": PAIR, "n": []}.get(name, [name])]
    names += ["total"] * (kernel.has_total and kernel.total_start is None)
    return {name: kernel.lengths.get(name) for name in names}


def trial(kernel):
    """A C function that reads one case, and prints a line of all that the kernel leaves."""
    before = [f"{kernel.types['n']} n = next();"]
    before += [f"{kernel.types[name]} {name};" for name in "km"]
    before += ["struct pair p;"] * ("p" in kernel.parameters)
    before += [f"total = {kernel.total_start or 0};"] * kernel.has_total
    shown = {"void": [], "struct pair": ["r.x", "r.y"]}.get(kernel.result, ["r"])
    after = [f"show({name});" for name in shown + ["total"] * kernel.has_total]
    for name, length in inputs_of(kernel).items():
        if length:
            each = f"for (int i = 0; i < {length}; i++)"
            before.append(f"{kernel.types[name]} *{name} = exactly({length} * sizeof *{name});")
            before.append(f"{each} {name}[i] = next();")
            after.append(f"{each} show({name}[i]);")
        else:
            before.append(f"{name} = next();")
    return f"""void trial(void) {{
      {" ".join(before)}
      if (sigsetjmp(trapped, 1)) {{ puts("undefined"); return; }}
      feclearexcept(FE_ALL_EXCEPT);
      {f"{kernel.result} r =" * bool(shown)} kernel({", ".join(kernel.parameters)});
      int rounded = fetestexcept(FE_INEXACT);
      {" ".join(after)}
      puts(rounded ? "| rounded" : "| exact");
    }}"""


def harness(kernel, sources):
    """One program for the kernel and its mutants, since gcc is slow to read the headers."""
    headers = HEADERS.split() + ["immintrin"] * ("_mm" in kernel.source)
    parts = [*(f"#include <{name}.h>" for name in headers), PRELUDE]
    for number, source in enumerate(sources):
        text = source + trial(kernel)
        parts.append(re.sub(r"\b(kernel|trial|table|total|pair)\b", rf"\g<1>{number}", text))
    trials = ", ".join(f"trial{number}" for number in range(len(sources)))
    parts.append(f"""int main(int argc, char **argv) {{
      void (*trials[])(void) = {{{trials}}};
      signal(SIGILL, trap);
      setitimer(ITIMER_VIRTUAL, &(struct itimerval){{.it_value.tv_sec = 1}}, 0);
      for (;;) trials[atoi(argv[1])]();
    }}""")
    return "\n".join(parts)


def number(ctype, style, few, pick):
    style = pick.choice(["small", "edge", "any", "few"]) if style == "mixed" else style
    plain = {"small": pick.randint(-4, 9), "few": pick.choice(few)}
    if ctype in FLOATS:
        wide = pick.uniform(-1, 1) * 10 ** pick.randint(-2, 5)
        return {**plain, "edge": pick.choice(EDGES.split()), "any": wide}[style]
    bits = bits_of(ctype)
    edge = pick.choice([0, 1 << bits - 1, 1 << pick.randrange(bits)]) + pick.randint(-1, 1)
    value = {**plain, "edge": edge, "any": pick.getrandbits(bits)}[style]
    lowest = -(1 << bits - 1) if ctype.startswith("int") else 0
    return (value - lowest) % (1 << bits) + lowest


def cases(kernel, n):
    pick = random.Random(f"{kernel.seed} at {n}")
    written = sorted({0, *map(int, re.findall(r"\b\d+", kernel.source))})
    for style in ["small", "edge", "any", "few", "mixed"] * TRIALS:
        # Two values near the kernel's constants make its equalities hold, as chance would not.
        values, few = [n], [pick.choice(written) + pick.choice([-1, 0, 0, 1]) for _ in "xy"]
        for name, length in inputs_of(kernel).items():
            count = n if length == "n" else int(length or 1)
            values += [number(kernel.types[name], style, few, pick) for _ in range(count)]
        yield " ".join(map(str, values))


def outcomes(program, variant, lines):
    """A line for each case, or None if a mutant makes a bad access or does not end."""
    command, text = [program, str(variant)], "\n".join(lines)
    options = {"ASAN_OPTIONS": "detect_leaks=0:symbolize=0"}
    done = subprocess.run(
        command, input=text, env=options, capture_output=True, text=True, timeout=60, check=False
    )
    stopped = "AddressSanitizer" in done.stderr or done.returncode == -signal.SIGVTALRM
    assert not done.returncode or (variant and stopped), done.stderr
    return None if done.returncode else done.stdout.splitlines()


class Difference(NamedTuple):
    text: str
    is_rounding: bool = False  # or it may be, as far as this run shows


def differences(program, variant, expected):
    """Where a mutant is unlike its kernel, given what that prints for each case."""
    printed = outcomes(program, variant, expected)
    if printed is None:
        yield Difference("the mutant makes a bad access, or does not end")
        return
    for (case, ours), theirs in zip(expected.items(), printed, strict=True):
        values = [line.split("|")[0] for line in (ours, theirs)]
        if values[0] != values[1]:
            # Regrouping may add a zero, and so lose the sign of one.
            only_zeros = values[0].replace("-0 ", "0 ") == values[1].replace("-0 ", "0 ")
            rounding = theirs != "undefined" and (only_zeros or "rounded" in ours + theirs)
            yield Difference(f"{case}\n  kernel: {ours}\n  mutant: {theirs}", rounding)


def told_apart(kernel, mutants, sizes):
    """For each mutant, its plainest Difference or None. None if the kernel never runs clean."""
    with tempfile.TemporaryDirectory() as folder:
        program, text = Path(folder) / "harness", harness(kernel, [kernel.source, *mutants])
        run([*GCC, "-x", "c", "-", "-lm", "-o", program], input=text.encode())
        lines = [case for n in sizes for case in cases(kernel, n)]
        runs = zip(lines, outcomes(program, 0, lines), strict=True)
        clean = {case: printed for case, printed in runs if printed != "undefined"}
        if not clean:
            return None
        found = (differences(program, 1 + i, clean) for i in range(len(mutants)))
        return [min(each, key=lambda one: one.is_rounding, default=None) for each in found]


class Check(NamedTuple):
    subject: str  # "-O2", "told apart" or "not told apart"
    kind: str  # of the verdict, or "refused" or "crashed"
    is_wrong: bool
    report: str


def check(subject, forbidden, kernel, other, options, settings, evidence=""):
    try:
        p, q = vt.read_c(kernel.source), vt.read_c(other, options=options)
        verdict = vt.compare(p, q, **settings)
        kind, text = verdict.kind, str(verdict)
    except vt.VectutorError as error:
        kind, text = "refused", str(error)
    except Exception:
        kind, text = "crashed", traceback.format_exc()
    changed = [line for line in other.splitlines() if line not in kernel.source.splitlines()]
    lines = [f"Kernel {kernel.seed}, {subject}, with {settings}: {kind}", kernel.source]
    lines += [*(f"The mutant has:\n{line}" for line in changed), evidence, text]
    return Check(subject, kind, kind in (*forbidden, "crashed"), "\n".join(filter(None, lines)))


def checks(kernel, swept, mutants=4, seconds=2):
    """Both properties. If not `swept`, `compare` is told the size, and gcc runs only that one."""
    pick, has_size = random.Random(f"size of {kernel.seed}"), "n" in kernel.parameters
    stated = {"n": pick.choice(SIZES[1:])} if has_size and not swept else {}
    sources, settings = kernel.mutants(mutants), {"seconds": seconds, **stated}
    found = told_apart(kernel, sources, stated.values() or SIZES)
    if found is None:
        return
    large = {"n": pick.choice(LARGE_SIZES)} if stated and pick.random() < 0.4 else {}
    yield check("-O2", ["different"], kernel, kernel.source, "-O2", settings | large)
    for source, difference in zip(sources, found, strict=True):
        if difference is None:
            yield check("not told apart", [], kernel, source, "", settings)
        else:
            forbidden = ["proved"] if difference.is_rounding else ["proved", "reordered"]
            evidence = f"With gcc, for {', '.join(['n', *inputs_of(kernel)])}: {difference.text}"
            yield check("told apart", forbidden, kernel, source, "", settings, evidence)
