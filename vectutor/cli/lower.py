"""Rewrite a function by one rule or several, and print the result as MLIR.

Comments at the top say what each rewrite did, or why a rule left the function alone.

examples:
  vectutor lower transpose.mlir transpose-avx2
  vectutor lower gathers.ll gather-uniform-base gather-avx2 --function test1
  vectutor lower sum.mlir fold-reductions | vectutor compare sum.mlir -
"""

import argparse
import textwrap

from . import files


def configure(parser: argparse.ArgumentParser) -> None:
    files.configure(parser)
    parser.add_argument("rules", metavar="RULE", nargs="+", help="a wrong one lists them all")


def run(args: argparse.Namespace) -> int:
    from vectutor.lowering import lower

    lowering = lower(files.read_program(args), *args.rules)
    text = lowering.program.to_mlir()
    done = [f"{rewrite.rule}: {rewrite.sentence}" for rewrite in lowering.rewrites]
    for sentence in dict.fromkeys([*done, *lowering.reasons]):
        print(textwrap.fill(sentence, 100, initial_indent="// ", subsequent_indent="//   "))
    print(text, end="")
    return 0
