"""How an exercise, a result and a solution look in a notebook. None of them needs a widget."""

import ast
import inspect
import re
import textwrap

from IPython.core.interactiveshell import InteractiveShell
from IPython.display import display

from vectutor.support.markup import BLUE, code, failure, folded, inline, panel, paragraphs
from vectutor.support.services import MimeBundle

from .question import KINDS, Question
from .reasons import in_words
from .result import Result
from .status import COLOURS, heading
from .tracing import Function

_MOST_OPS_IN_C = 200


def show_exercise(exercise: Question) -> None:
    for bundle in exercise.card or card_of(exercise):
        _show(bundle)


def card_of(exercise: Question) -> list[MimeBundle]:
    from .goal import goal_picture  # matplotlib is slow to import, and a passing answer needs none

    title = f"<p><b>{KINDS[exercise.kind]}</b> · <code>{exercise.name}</code></p>"
    # Shown as a notebook's cell would be, which ends on its value.
    is_prediction = exercise.kind == "predict"
    question = re.sub("(?m)^return ", "", body_of(exercise.solution)) if is_prediction else ""
    terms = _terms(exercise)
    parts = [title, paragraphs(exercise.statement), question and code(question)]
    if exercise.kind == "rule":
        parts.append(folded("The programs", code("\n\n".join(map(repr, exercise.goals)))))
    parts.append(f"<p>{'<br>'.join(map(inline, terms))}</p>")
    text = "\n".join(filter(None, [repr(exercise), exercise.statement, question, *terms]))
    card = [_bundle(text.replace("`", ""), panel(BLUE, "".join(parts)))]
    card.append(goal_picture(exercise)._repr_mimebundle_())
    if hints := _hints(exercise):
        card.append(_bundle(f"Hints: {len(exercise.hints)}", panel(BLUE, hints)))
    return card


def note(text: str) -> MimeBundle:
    return _bundle(text, panel(BLUE, paragraphs(text)))


def _terms(exercise: Question) -> list[str]:
    """What an answer takes and returns, what it may use, and par."""
    goal = exercise.goals[0]
    returns = in_words(goal.result_types)
    if exercise.kind == "predict":
        order = ", lane 0 first" if any(type.shape for type in goal.result_types) else ""
        return [f"It gives {returns}. Answer with plain numbers{order}."]
    takes = [
        f"`{name}` ({'a buffer of ' if value.element.pointee else ''}{example.type})"
        for value, (name, example) in zip(goal.inputs, goal.examples.items(), strict=True)
    ]
    signature = f"Takes {', '.join(takes)}. Returns {returns}."
    allowed = ", ".join(f"`{pattern}`" for pattern in exercise.allowed) or "any instruction"
    rules = f"Allowed: {allowed}. Par: {exercise.par}."
    return [rules] if exercise.kind == "rule" else [signature, rules]


def _hints(exercise: Question) -> str:
    """Each hint is folded inside the one before, so that they open one at a time."""
    html = ""
    if exercise.reason:
        how = f'Run `vt.exercises["{exercise.name}"].reveal()` in a new cell for the solution.'
        html = folded("Still stuck?", paragraphs(how))
    for number, hint in reversed(list(enumerate(exercise.hints, 1))):
        html = folded(f"Hint {number} of {len(exercise.hints)}", paragraphs(hint) + html)
    return html


def show_result(result: Result, function: str = "your_function") -> None:
    exercise = result.exercise
    html = f"<p><b>{heading(result.status)}</b> {inline(result.reason)}</p>"
    if result.passed and (result.count or 0) > exercise.par and exercise.has_next_instruction:
        call = f'vt.exercises["{exercise.name}"].hint({function})'
        html += paragraphs(f"For the next instruction on a way to par, run `{call}` in a new cell.")
    if result.passed and exercise.is_kernel:
        html += folded("Your answer in C", _as_c(result, function))
    if result.passed and exercise.reason:
        title = "Why" if exercise.kind == "predict" else "Compare with our solution"
        html += folded(title, _solution(exercise)[1])
    if result.verdict and exercise.is_kernel:
        call = f'vt.exercises["{exercise.name}"].steps({function})'
        html += paragraphs(f"To watch it go wrong, run `{call}` in a new cell.")
    _show(_bundle(repr(result), panel(COLOURS[result.status], html)))
    if result.verdict and InteractiveShell.initialized():
        display(result.verdict)


def _as_c(result: Result, function: str) -> str:
    if result.traced and len(result.traced.programs[0].ops) > _MOST_OPS_IN_C:
        call = f'print(vt.exercises["{result.exercise.name}"].check({function}).to_c())'
        return paragraphs(f"It is long. Run `{call}` in a new cell.")
    try:
        return code(result.to_c())
    except Exception as error:  # the pass stands, whatever becomes of its C
        return failure(error)


def show_solution(exercise: Question) -> None:
    text, html = _solution(exercise)
    _show(_bundle(text, panel(BLUE, html)))


def _solution(exercise: Question) -> tuple[str, str]:
    """As text, and as HTML."""
    if not exercise.reason:
        text = f"{exercise.name} comes with no solution."
        return text, paragraphs(text)
    if exercise.kind == "predict":
        answer = "\n".join(map(repr, exercise.goals[0].run().results))
    else:
        answer = exercise.source or body_of(exercise.solution)
    return f"{answer}\n\n{exercise.reason}", code(answer) + paragraphs(exercise.reason)


def body_of(function: Function) -> str:
    """The source of a function, after its docstring."""
    try:
        source = textwrap.dedent(inspect.getsource(function))
    except OSError:  # it was typed at a prompt that keeps no source
        return ""
    [definition] = ast.parse(source).body
    first = getattr(definition, "body", [definition])[0]
    start = first.end_lineno if function.__doc__ else first.lineno - 1
    return textwrap.dedent("\n".join(source.splitlines()[start:])).strip("\n")


def _bundle(text: str, html: str) -> MimeBundle:
    return {"text/plain": text, "text/html": html}, {}


def _show(bundle: MimeBundle) -> None:
    data, metadata = bundle
    if InteractiveShell.initialized():
        display(data, metadata=metadata, raw=True)
    elif "text/html" in data:
        print(data["text/plain"])
