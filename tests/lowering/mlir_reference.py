"""What mlir-opt makes of the same programs, and what mlir-runner prints for ours.

`python -m tests.lowering.mlir_reference` records both in tests/recorded/lowerings.json.
"""

import itertools
import json
import random
import re
import zlib
from collections import Counter
from pathlib import Path

import vectutor as vt
from tests.lowering import programs
from tests.read.mlir import tools
from vectutor import vector
from vectutor.core.memory import Buffer
from vectutor.ir.builder import Builder
from vectutor.isa.vector.runtime import print_lanes
from vectutor.lowering import RULES

RECORD = Path(__file__).parents[1] / "recorded" / "lowerings.json"
STRATEGIES = {
    "transpose-eltwise": 'lowering_strategy = "eltwise"',
    "transpose-shuffle": 'lowering_strategy = "shuffle_1d"',
    "transpose-avx2": "avx2_lowering_strategy = true",
    "transpose-16x16": 'lowering_strategy = "shuffle_16x16"',
}
_TRANSFORM = """
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %all = transform.structured.match ops{["func.func"]} in %root
      : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %all {
      transform.apply_patterns.vector.lower_transpose STRATEGY
    } : !transform.any_op
    transform.yield
  }
}
"""


def transposes(seed):
    """Shape, permutation and lane type: the special sizes at ranks 2 and 3, and random ones."""
    rng, cases = random.Random(seed), []
    for rows, columns in (4, 8), (8, 4), (8, 8), (16, 16), (2, 3), (4, 1):
        cases += [((rows, columns), (1, 0), element) for element in ("f32", "i32")]
        for shape in (1, rows, columns), (rows, 1, columns), (rows, columns, 1):
            cases += [(shape, order, "f32") for order in itertools.permutations(range(3))]
    for rank in rng.choices([2, 3, 4, 5], k=60):
        shape = tuple(rng.choices([1, 1, 2, 3, 4, 8][: 8 - rank], k=rank))
        element = rng.choice(["f32", "f32", "i8", "f64", "bf16"])
        cases.append((shape, tuple(rng.sample(range(rank), rank)), element))
    return list(dict.fromkeys(cases))


def summary(moves):
    """Counts, and a checksum of each op's kind, mask or position, and operands, in order."""
    counts = Counter(kind for kind, *_ in moves)
    words = [f"{counts[kind]} {kind}" for kind in sorted(counts)]
    return " ".join([*words, f"{zlib.crc32(repr(moves).encode()):08x}"])


def our_moves(program):
    """For each extract, insert and shuffle: kind, numbers, and which of them gave its operands."""
    moves, made = [], {}
    for op in program.ops:
        kind = op.name.removeprefix("vector.")
        if kind in ("extract", "insert", "shuffle"):
            moves.append(_move(kind, op.arguments[-1], [made.get(v) for v in op.operands]))
            made[op.results[0]] = len(made)
        elif op.name == "llvm.intr.matrix.transpose":
            moves.append(("matrix", *op.arguments[1:]))
    return moves


def _their_moves(text):
    moves, made = [], {}
    pattern = r"(%\w+) = (?:vector\.(extract|insert|shuffle) |llvm\.inline_asm )([^:]*):"
    for result, kind, rest in re.findall(pattern, text):
        operands = [made.get(name) for name in re.findall(r"%\w+", rest)]
        if kind:
            numbers = json.loads(re.search(r"\[.*\]", rest)[0])
        else:  # MLIR writes its blends as assembly
            bits = int(re.search(r"vblendps .* (0x\w+)", rest)[1], 16)
            numbers = [lane + 8 * ((bits >> lane) & 1) for lane in range(8)]
        moves.append(_move(kind or "shuffle", numbers, operands))
        made[result] = len(made)
    return moves


def _move(kind, numbers, operands):
    # MLIR folds a shape_cast into the extract after it, which leaves zeros in the position.
    return kind, [n for n in numbers if n or kind != "extract"], operands


def key(rule, case):
    shape, permutation, element = case
    return f"{rule} {'x'.join(map(str, shape))}x{element} {list(permutation)}"


def _function(number, shape, permutation, element):
    before, after = (
        f"vector<{'x'.join(str(shape[k]) for k in order)}x{element}>"
        for order in (range(len(shape)), permutation)
    )
    return (
        f"func.func @f{number}(%m: {before}) -> {after} {{\n"
        f"  %t = vector.transpose %m, {list(permutation)} : {before} to {after}\n"
        f"  return %t : {after}\n}}\n"
    )


def lowered_by_mlir(cases):
    """A summary by rule and case. Where a strategy does not apply, MLIR falls back on another."""
    source, found = "".join(_function(i, *case) for i, case in enumerate(cases)), {}
    for rule, strategy in STRATEGIES.items():
        text = tools.mlir_opt(
            source + _TRANSFORM.replace("STRATEGY", strategy), "-transform-interpreter"
        )
        for case, body in zip(cases, text.split("func.func @")[1:], strict=True):
            found[key(rule, case)] = summary(_their_moves(body))
    text = tools.mlir_opt(source, "-convert-vector-to-llvm=vector-transpose-lowering=llvmintr")
    for case, body in zip(cases, text.split("func.func @")[1:], strict=True):
        sizes = re.search(r"matrix.transpose .*columns = (\d+).*rows = (\d+)", body)
        moves = [("matrix", int(sizes[2]), int(sizes[1]))] if sizes else []
        found[key("transpose-flat", case)] = summary(moves) if moves else "none"
    return found


def chains():
    options = itertools.product([1, 2, 3, 6], ["f32", "i32"], [False, True], [False, True])
    # MLIR drops a float zero even where the sign of the result could show it, and only in a chain.
    return [
        (count, element, acc, zero)
        for count, element, acc, zero in options
        if not (zero and element == "f32" and (acc or count != 2))
    ]


def folded_by_mlir():
    found = {}
    for case in chains():
        source = programs.chain(*case).to_mlir()
        text = tools.mlir_opt(source, "-test-vector-chained-reduction-folding-patterns")
        found[str(case)] = [text.count("vector.reduction"), text.count("arith.add")]
    return found


def runs():
    """A lowered program for every rule, by name."""
    lowerings = {}
    for case in (
        (((2, 3, 4), (2, 0, 1), "i16"), ((3, 5), (1, 0), "f64")),
        (
            ((4, 8), (1, 0), "f32"),
            ((8, 1, 8), (2, 1, 0), "f32"),
            ((16, 16), (1, 0), "f32"),
        ),
    ):
        for each, rule in itertools.product(case, [*STRATEGIES, "transpose-flat"]):
            lowerings[key(rule, each)] = vt.lower(programs.transpose(*each), rule)
    for case in chains():
        lowerings[f"fold-reductions {case}"] = vt.lower(programs.chain(*case), "fold-reductions")
    kinds = [(3, "f32", "i8"), (16, "i64", "i32"), (2, "i32", "u32"), ((2, 3), "i8", "i16")]
    gather_rules = [rule for rule in RULES if rule.startswith("gather")]
    for verb, kind, rule in itertools.product(["gather", "scatter"], kinds, gather_rules):
        address = "pointers" if rule == "gather-uniform-base" else "base"
        lowerings[f"{rule} {verb} {kind}"] = vt.lower(programs.indexed(verb, *kind, address), rule)
    for case in (2, 4, "f32"), (3, 32, "u8"), (4, 4, "i16"):
        lowerings[f"interleave-neon {case}"] = vt.lower(
            programs.rotate_fields(*case), "interleave-neon"
        )
    return {name: lowering.program for name, lowering in lowerings.items() if lowering.rewrites}


def with_main(program):
    """A program that calls this one on its examples, and prints the results and the memory."""
    inputs = list(program.examples.values())
    with Builder("main") as builder:
        operands = [each.pointer if isinstance(each, Buffer) else each for each in inputs]
        results = builder.call(program, operands, program.result_types).results
        memory = [vector.load(each, len(each)) for each in inputs if isinstance(each, Buffer)]
        for value in (*results, *memory):
            print_lanes(value, "newline")
    return builder.finish()


def printed_by_mlir():
    return {
        name: tools.mlir_runner(with_main(program).to_mlir()) for name, program in runs().items()
    }


if __name__ == "__main__":
    record = {
        "tools": f"mlir-opt and mlir-runner, {tools.version()}",
        "transposes": lowered_by_mlir(transposes(seed=0)),
        "reductions": folded_by_mlir(),
        "printed": printed_by_mlir(),
    }
    RECORD.write_text(json.dumps(record, indent=1) + "\n", encoding="utf-8")
