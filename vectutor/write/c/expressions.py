"""C expressions, as a graph in blocks. Which of them become variables is decided afterwards."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any

from .types import VOID, Declarations, TypeName

# How tightly an expression binds.
ANY, CHOICE, UNARY, POSTFIX = 0, 1, 12, 13
_OPERATORS = ["||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %"]
LEVELS = {each: level for level, row in enumerate(_OPERATORS, 2) for each in row.split()}
_WIDEST, _SHORT = 80, 16  # in characters


@dataclass(eq=False, repr=False)
class Expr:
    """`template` has a `{}` for each operand. A parameter or a block's input has no template."""

    type: TypeName
    template: str | None = None
    operands: tuple[Expr, ...] = ()
    _: KW_ONLY
    level: int = POSTFIX
    needs: tuple[int, ...] = ()  # an operand that binds less tightly than this gets brackets
    symbol: str = ""  # of a binary operator
    bits: int | None = None  # of a literal
    bare: Expr | None = None  # what serves as well where C converts it to this type by itself
    name: str | None = None  # what to call it, if it becomes a variable
    is_users: bool = False  # the name is one that the user chose
    is_kept: bool = False  # it becomes a variable even if it is used just once
    is_cheap: bool = False  # it is written out again at each use
    reads: bool = False  # memory, so it cannot move past an effect
    is_effect: bool = False
    is_index: bool = False  # it is unsigned, and the source too indexed with it as it is
    block: CBlock | None = None
    epoch: int = 0  # the effects that come before it in its block
    stage: str = ""

    def __post_init__(self) -> None:
        self.width = self.measure()

    def measure(self) -> int:
        """About how many characters it takes, written out."""
        widths = (len(x.name or "t0") if x.is_variable else x.width for x in self.operands)
        return len(self.template or "") + sum(widths) - 2 * len(self.operands)

    @property
    def is_variable(self) -> bool:
        return self.is_kept or self.template is None

    def definition(self) -> Expr:
        """What a variable is set to."""
        return self.bare or replace(self, is_kept=False)

    @property
    def is_braced(self) -> bool:
        return (self.template or "").endswith("}}")


@dataclass(eq=False)
class Assignment:
    """With no target, the value is there for its effect."""

    target: Expr | None
    value: Expr
    stage: str = ""


@dataclass(eq=False, repr=False)
class CBlock:
    """It goes to `successors[i]` if `tested` is `cases[i]`, and else to the last.

    With no cases, `tested` is a condition for the first of two; with no successors, the result.
    """

    nodes: list[Expr] = field(default_factory=list)
    copies: list[tuple[Expr, Expr]] = field(default_factory=list)  # to inputs, all at once
    statements: list[Assignment] = field(default_factory=list)  # made later, from those two
    tested: Expr | None = None
    cases: list[Expr] = field(default_factory=list)
    successors: list[CBlock] = field(default_factory=list)
    epoch: int = 0


class Body:
    """Makes the expressions of one function."""

    def __init__(self, declarations: Declarations) -> None:
        self.declarations = declarations
        self.block, self.stage = CBlock(), ""
        self.arrays: list[tuple[Expr, int, int]] = []  # with their lengths and alignments
        self._in_op: dict[Any, Expr] = {}

    def begin_op(self, stage: str) -> None:
        self.stage, self._in_op = stage, {}

    def make(self, type: TypeName, template: str, *operands: Expr, **facts: Any) -> Expr:
        """Within an op, the same expression is made only once."""
        key = type, template, operands, self.block, self.block.epoch
        if key in self._in_op:
            return self._in_op[key]
        made = self._in_op[key] = Expr(type, template, operands, **facts)
        made.block, made.epoch, made.stage = self.block, self.block.epoch, self.stage
        self.block.nodes.append(made)
        self.block.epoch += made.is_effect
        _shorten(made)
        return made

    def do(self, template: str, *operands: Expr) -> None:
        self.make(VOID, template, *operands, is_effect=True)

    def call(self, type: TypeName, function: str, operands: Iterable[Expr], **facts: Any) -> Expr:
        given = tuple(operands)
        return self.make(type, f"{function}({blanks(len(given))})", *given, **facts)

    def braces(self, type: TypeName, operands: Iterable[Expr], depth: int = 1) -> Expr:
        given = tuple(operands)
        template = f"({type.spelling}){'{{' * depth}{blanks(len(given))}{'}}' * depth}"
        return self.make(type, template, *given)

    def part(self, type: TypeName, whole: Expr, suffix: str) -> Expr:
        """A lane or a member."""
        return self.make(type, "{}" + suffix, whole, needs=(POSTFIX,), is_cheap=True)

    def unary(self, type: TypeName, symbol: str, a: Expr, **facts: Any) -> Expr:
        needs = POSTFIX if symbol == "-" else UNARY
        return self.make(type, symbol + "{}", a, level=UNARY, needs=(needs,), **facts)

    def cast(self, type: TypeName, a: Expr, **facts: Any) -> Expr:
        return self.unary(type, f"({type.spelling})", a, **facts)

    def binary(self, type: TypeName, a: Expr, symbol: str, b: Expr) -> Expr:
        """With the brackets that -Wall asks for, as well as those that C needs."""
        level = LEVELS[symbol]
        left, right = level, level + 1
        if symbol in ("==", "!=", "<", "<=", ">", ">="):
            left = right = POSTFIX if a.type.spelling == "bool" else LEVELS["+"]
        elif symbol in ("&&", "||"):
            right = LEVELS["=="]
            left = level if a.symbol == symbol else right
        elif level < LEVELS["+"]:
            left, right = level if a.symbol == symbol else UNARY, UNARY
        template = f"{{}} {symbol} {{}}"
        return self.make(type, template, a, b, level=level, needs=(left, right), symbol=symbol)

    def choice(self, type: TypeName, condition: Expr, a: Expr, b: Expr, **facts: Any) -> Expr:
        needs = LEVELS["=="], CHOICE + 1, CHOICE
        return self.make(type, "{} ? {} : {}", condition, a, b, level=CHOICE, needs=needs, **facts)


def blanks(count: int) -> str:
    return ", ".join(["{}"] * count)


def word(type: TypeName, text: str, **facts: Any) -> Expr:
    """A literal, or the name of something outside the function."""
    level = UNARY if text[0] in "-(" else POSTFIX
    return Expr(type, text, is_cheap=True, **{"level": level, **facts})


def _shorten(made: Expr) -> None:
    """A line that would be too long has its longest parts worked out beforehand."""
    while made.width > _WIDEST:
        parts, waiting = [], [each for each in made.operands if not each.is_variable]
        for each in waiting:  # which grows
            if each.is_cheap:
                waiting += [inner for inner in each.operands if not inner.is_variable]
            else:
                parts.append(each)
        longest = max((each.width for each in parts), default=0)
        if longest < (3 * _SHORT if made.is_braced else _SHORT):
            return
        for each in parts:
            each.is_kept |= each.width > longest * 3 // 4
        for each in (*reversed(waiting), made):
            each.width = each.measure()
