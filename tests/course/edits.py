"""Plausible answers, made by one slip in a model solution."""

import inspect
import linecache

import vectutor as vt


def edited(name, old, new):
    """The solution of the exercise `name`, with each `old` in its code replaced by `new`."""
    solution = vt.exercises[name].solution
    source = inspect.getsource(solution)
    source = source[source.index(f"def {solution.__name__}(") :]
    assert old in source.rpartition('"""')[2], f"{name} has no {old!r}"
    return defined(source.replace(old, new), solution.__name__, solution.__globals__)


def slips(**edits):
    """`reverse_4=[(old, new), function]` as {"reverse-4": [function, function]}."""
    named = {key.replace("_", "-"): answers for key, answers in edits.items()}
    return {
        name: [each if callable(each) else edited(name, *each) for each in answers]
        for name, answers in named.items()
    }


def defined(source, name, known):
    """Run `source` as a notebook would, with its text on record, and give the function `name`."""
    file, names = f"<cell {hash(source)}>", {**known, "__name__": "__main__"}
    linecache.cache[file] = len(source), None, source.splitlines(keepends=True), file
    exec(compile(source, file, "exec"), names)
    return names[name]
