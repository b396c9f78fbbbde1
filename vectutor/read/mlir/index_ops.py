"""The index dialect, which is arith on 64 bits with no types written."""

from vectutor.core.value import Value, constant
from vectutor.isa.vector.signless import CMPI, ON_INTEGERS
from vectutor.support.errors import VectutorError
from vectutor.support.types import I1

from .memref import as_index, as_value
from .statement import Statement, reads
from .syntax import integer, spell
from .types import without_braces

_SIGNLESS = "add sub mul and or xor shl"
_BY_SIGN = "divs divu ceildivs ceildivu floordivs rems remu maxs maxu mins minu shrs shru"
_IN_ARITH = {f"index.{name}": f"arith.{name}i" for name in f"{_SIGNLESS} {_BY_SIGN}".split()}


def _pair(s: Statement, operands: list[Value]) -> list[Value]:
    if len(operands) != 2:
        raise VectutorError(f"{s.name} takes 2 operands, not {len(operands)}.")
    for operand in operands:
        as_index(operand)
    return operands


@reads(*_IN_ARITH)
def _arithmetic(s: Statement) -> Value:
    return ON_INTEGERS[_IN_ARITH[s.name]](*_pair(s, s.values(s.head)))


@reads("index.cmp")
def _compare(s: Statement) -> Value:
    predicate = spell(s.head[:1])
    s.says(predicate)
    return CMPI(predicate, *_pair(s, s.values(s.bracketed("("))))


@reads("index.constant")
def _constant(s: Statement) -> Value:
    number = integer(spell(without_braces(s.head)))
    if number not in range(-(1 << 63), 1 << 64):
        raise VectutorError(f"{number} does not fit an index.")
    return as_value(number)


@reads("index.bool.constant", keywords="true false")
def _truth(s: Statement) -> Value:
    word = spell(without_braces(s.head))
    if word not in ("true", "false"):
        raise VectutorError(f"{s.name} takes true or false, not `{word}`.")
    return constant(word == "true", I1)


@reads("index.sizeof")
def _sizeof(_: Statement) -> Value:
    return as_value(64)  # in bits
