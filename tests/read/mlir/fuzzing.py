"""Damaged copies of our own programs."""

import random
import re
from functools import cache

import vectutor as vt
from tests.read.mlir.random_programs import random_program
from tests.read.mlir.test_programs import PROGRAMS
from tests.write.test_recipes import unusual_programs
from vectutor.read.mlir import read_module
from vectutor.read.source import Source

_TOKEN = re.compile(r'\s+|[%@^#!]?[\w.]+|"[^"\n]*"|->|.')
_ODDITIES = [
    "0",
    "-1",
    "99999",
    "9" * 30,
    "?",
    "[4]x",
    "i1",
    "f64",
    "index",
    "()",
    "[]",
    "{}",
    "\0",
]


@cache
def _originals():
    texts = [path.read_text() for path in PROGRAMS] * 4
    texts += [program.to_mlir() for program in unusual_programs()]
    texts += [random_program(seed, length=1) for seed in range(30)]
    return [_TOKEN.findall(re.sub(r"(?m)^ *//.*", "", text)) for text in texts]


def mutant(seed):
    dice = random.Random(seed)
    tokens = list(dice.choice(_originals()))
    solid = [at for at, token in enumerate(tokens) if not token.isspace()]
    for at in dice.sample(solid, dice.choice([1, 1, 2, 4])):
        # Most changes keep to the token's own kind, and so get past the parser.
        alike = [each for each in tokens if each and _kind(each) == _kind(tokens[at])]
        digits = re.sub(
            r"\d+", lambda _: dice.choice(["0", "1", "2", "7", "64"]), tokens[at], count=1
        )
        choices = [
            *dice.choices(alike, k=4),
            digits,
            digits,
            "",
            dice.choice(tokens),
            dice.choice(_ODDITIES),
        ]
        tokens[at] = dice.choice(choices)
    return "".join(tokens)


def _kind(token):
    return ("." in token, "word") if token[0].isalpha() else token[0].isdigit() or token[0]


def exercise(text):
    """Read, run and print every function. Gives how many of them got through all three."""
    module, ran = read_module(Source.of(text)), 0
    for name in module.functions:
        try:
            program = module.program(name)
            program.run()
            program.to_mlir()
            ran += 1
        except vt.VectutorError as error:
            assert str(error)
    return ran
