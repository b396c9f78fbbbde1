"""A puzzle's name, such as practice-neon-3-ada, holds its target, its length and its seed.

One that is set for marks starts with "secret" instead, and so is another puzzle.
"""

import re
import unicodedata
from typing import NamedTuple

from vectutor.support.errors import VectutorError, did_you_mean
from vectutor.support.words import listed

from .toolboxes import TOOLBOXES

LESSON = "practice"
LONGEST = 4
_LONGEST_SEED = 200
SECRET = "secret"
OPENING = rf"(?:{LESSON}|{SECRET})-"
_NAME = re.compile(rf"{OPENING}(\w+)-([0-9]{{1,9}})-(.*)", re.S)
# In an f-string of an assignment, for a puzzle whose seed is each student's own id.
PER_STUDENT = rf"{OPENING}\w+-[0-9]+-[\w-]*\{{\w+\}}"


class PuzzleName(NamedTuple):
    target: str
    length: int
    seed: str
    is_secret: bool

    def __str__(self) -> str:
        return f"{SECRET if self.is_secret else LESSON}-{self.target}-{self.length}-{self.seed}"


def name_of(target: str, length: int, seed: int | str, is_secret: bool) -> PuzzleName:
    if target not in TOOLBOXES:
        advice = did_you_mean(target, TOOLBOXES)
        raise VectutorError(f"There are puzzles for {listed(TOOLBOXES)}, not {target!r}.{advice}")
    if not 1 <= length <= LONGEST:
        raise VectutorError(f"A puzzle's length is from 1 to {LONGEST} instructions, not {length}.")
    if isinstance(seed, int) and seed.bit_length() > 4 * _LONGEST_SEED:
        seed = "9" * (_LONGEST_SEED + 1)  # Python refuses to print a huge number
    if not str(seed).strip():
        raise VectutorError("A puzzle's seed is blank. Give a number, or text such as your id.")
    if len(spelt := _spelt(str(seed))) > _LONGEST_SEED:
        raise VectutorError(f"A puzzle's seed may take {_LONGEST_SEED} characters of its name.")
    return PuzzleName(target, length, spelt, is_secret)


def parsed(name: str) -> PuzzleName | None:
    """None if it is not meant for a puzzle. Its seed may be any text, as from an f-string."""
    if not (found := _NAME.fullmatch(name)):
        return None
    if is_per_student(name):
        raise VectutorError(f'To fill in the braces, put an f before the quote: f"{name}".')
    return name_of(found[1], int(found[2]), found[3], name.startswith(SECRET))


def is_one(name: str) -> bool:
    try:
        return parsed(name) is not None
    except VectutorError:
        return False


def is_per_student(written: str) -> bool:
    return re.fullmatch(PER_STUDENT, written) is not None


def for_student(written: str, student: str) -> str:
    """The name that an assignment means for this student."""
    return written.partition("{")[0] + _spelt(student) if is_per_student(written) else written


def _spelt(seed: str) -> str:
    """In the letters that a name may have. To spell it again changes nothing."""
    composed = unicodedata.normalize("NFC", seed)  # macOS may part a letter from its accent
    data = composed.encode(errors="surrogatepass")
    return re.sub(rb"[^\w-]", lambda byte: b"_%02x" % ord(byte[0]), data).decode()
