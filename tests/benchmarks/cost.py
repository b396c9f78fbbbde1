"""vt.cost beside llvm-mca, on the thirty loops of cost_loops.c as clang compiles them for each CPU.

Where x86 folds a load into arithmetic, llvm-mca may add the load's latency to a chain that it is
not on. So each loop is simulated twice: as compiled, and with such loads made instructions of their
own. The faster of the two is the reference, and the error against the first alone is given too.

The estimate was developed on these loops, so it does better on them than on others.
"""

import re
import statistics
import sys
import time
from pathlib import Path

import vectutor as vt
from tools.costs.mca import mca
from vectutor.speed.cost.cpus import CPUS

SOURCE = Path(__file__).with_name("cost_loops.c").read_text()
LOOPS = {name: how for how, name in re.findall(r"(?m)^// (-O2.*|as written)\n\w+ (\w+)\(", SOURCE)}
TRIPS = 200, 400  # the difference leaves out the start
FOLDED = re.compile(
    r"(v(?!p?broadcast|p?gather|p?maskmov|pinsr|insert|mov)\w+ +\w+, \w+, )(\w+ ptr .*?\])"
)


def read(name, how, cpu):
    machine = f"-m{'cpu' if cpu.isa == 'neon' else 'arch'}={cpu.name}"
    return vt.read_c(SOURCE, name, options=f"{machine} {how.replace('as written', '')}")


def main_loop(program):
    """The longest run of instructions from a label to a jump back to it, with no loop inside."""
    lines = [line.text.partition(";")[0].strip() for line in program.assembly]
    labels = {line.removesuffix(":"): i for i, line in enumerate(lines) if line.endswith(":")}
    ends = [(labels.get(line.rpartition(" ")[2], i), i) for i, line in enumerate(lines)]
    loops = [(start, end) for start, end in ends if start < end]
    straight = [
        (a, b)
        for a, b in loops
        if not any(re.match(r"(j\w+|b|b\.\w+|ret)\b", x) for x in lines[a:b])
    ]
    start, end = max(straight, key=lambda loop: loop[1] - loop[0])
    return [line for line in lines[start : end + 1] if line and not line.endswith(":")]


def unfolded(loop):
    used = set(re.findall(r"[xyz]mm(\d+)", " ".join(loop)))
    spare = next((n for n in range(15, -1, -1) if str(n) not in used), None)
    for line in loop:
        match = FOLDED.match(line)
        if not match or spare is None or "{1to" in line:
            yield line
            continue
        size = match[2].split()[0]
        register = f"{size[0] if size.endswith('mmword') else 'x'}mm{spare}"
        move = {"dword": "vmovss", "qword": "vmovsd"}.get(size, "vmovups")
        yield f"{move} {register}, {match[2]}"
        yield line.replace(match[2], register)


def simulated(loop, cpu):
    text = "\n".join([".intel_syntax noprefix"] * (cpu.isa == "x86") + list(loop)) + "\n"
    runs = [mca(cpu, text, f"-iterations={n}", "-all-views=false", "-summary-view") for n in TRIPS]
    first, second = (int(re.search(r"Total Cycles: +(\d+)", each)[1]) for each in runs)
    return (second - first) / (TRIPS[1] - TRIPS[0])


def reference(name, cpu):
    """The cycles of a trip: with the trap avoided, and as compiled."""
    loop = main_loop(read(name, LOOPS[name].replace("as written", "-O2"), cpu))
    raw, split = simulated(loop, cpu), list(unfolded(loop))
    return min(raw, simulated(split, cpu)) if split != loop else raw, raw


def summary(errors):
    within = sum(abs(error) <= 0.2 for error in errors.values())
    worst = max(errors, key=lambda name: abs(errors[name]))
    median, mean = (f(map(abs, errors.values())) for f in (statistics.median, statistics.mean))
    share = f"{within}/{len(errors)} within 20%"
    return f"median {median:.1%}, mean {mean:.1%}, worst {errors[worst]:+.0%} ({worst}), {share}"


def main(names):
    assert len(LOOPS) == 30
    everywhere, everywhere_raw, seconds = {}, {}, []
    for cpu in [CPUS[name] for name in names or CPUS]:
        errors, raw_errors = {}, {}
        for name, how in LOOPS.items():
            program = read(name, how, cpu)
            cycles, raw = reference(name, cpu)
            start = time.process_time()
            cost = vt.cost(program, cpu=cpu.name)
            seconds.append(time.process_time() - start)
            errors[name], raw_errors[name] = cost.cycles / cycles - 1, cost.cycles / raw - 1
            print(
                f"{cpu.name:15}{name:17} estimate {cost.cycles:6.2f}  reference {cycles:6.2f}"
                f"  as compiled {raw:6.2f}  {errors[name]:+5.0%}  {' '.join(cost.missing)}"
            )
        print(f"{cpu.name}: {summary(errors)}\n  as compiled: {summary(raw_errors)}\n")
        everywhere |= {f"{name} on {cpu.name}": error for name, error in errors.items()}
        everywhere_raw |= {f"{name} on {cpu.name}": error for name, error in raw_errors.items()}
    print(f"all: {summary(everywhere)}\n  as compiled: {summary(everywhere_raw)}")
    print(f"an estimate takes {statistics.median(seconds):.3f} s, and at most {max(seconds):.2f} s")


if __name__ == "__main__":
    main(sys.argv[1:])
