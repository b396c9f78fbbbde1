"""The flags of an op, in each way that MLIR spells them."""

from vectutor.core.value import Value
from vectutor.isa.flags import FAST, add_flags
from vectutor.isa.vector.flag_syntax import BARE_FLAGS, LISTS
from vectutor.support.errors import VectutorError

from .statement import Statement


def flags_of(s: Statement) -> list[str]:
    """Only those that this op can have are asked about, so any other is refused."""
    words = [
        word for word, (name, ops) in BARE_FLAGS.items() if s.name in ops and s.says(word, name)
    ]
    for keyword, (attribute, allowed, ops) in LISTS.items():
        for word in s.listed(keyword, attribute) if s.name in ops else ():
            if word not in (*allowed, "none") and (keyword, word) != ("fastmath", "fast"):
                raise VectutorError(f"There is no flag {word} in {keyword}<…>.")
            words += {"fast": FAST, "none": ()}.get(word, [word])
    return words


def flagged(s: Statement, result: Value) -> Value:
    """Give the statement's flags to the op that has just made its result."""
    add_flags(s.function.builder, result, flags_of(s))
    return result
