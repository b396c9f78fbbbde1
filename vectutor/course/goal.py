"""The picture of what an exercise asks for, which does not give away how."""

from collections.abc import Collection
from typing import cast

import numpy as np

from vectutor.core.access import consecutive
from vectutor.core.copies import Copies, owners_of
from vectutor.core.memory import Buffer
from vectutor.core.origin import COMPUTED, UNDEFINED, locate
from vectutor.core.value import Vec, filled
from vectutor.drawing.figures import draw_values
from vectutor.drawing.layout.value_figure import Section
from vectutor.drawing.render.figure import Picture
from vectutor.ir.interpreter import bind_inputs

from .question import Question


def goal_picture(exercise: Question) -> Picture:
    goal = exercise.goals[0]
    count = len(goal.result_types)
    names = [f"result {i}" for i in range(count)] if count > 1 else ["result"] * count
    if exercise.kind == "predict":
        blanks = [filled(type, UNDEFINED) for type in goal.result_types]
        return draw_values([Section("", blanks, names=names)])
    # The run stores to copies, so that the originals can be drawn as they were.
    originals = bind_inputs(goal, (), {}).values()
    owners = {owner: None for each in originals for owner in owners_of(each)}
    copies = Copies({owner: cast(Buffer, _copy(owner, {owner})) for owner in owners})
    trace = goal.run(*map(copies.of, originals))
    read = {access.buffer for step in trace.steps for access in step.accesses if not access.writes}
    shown: dict[Vec | Buffer, None] = {}
    for original, used in zip(originals, trace.inputs.values(), strict=True):
        behind = owners_of(original)
        shown |= {x: None for x in behind if copies[x] in read} if behind else {used: None}
    given = list(shown)
    outcome: list[Vec | Buffer] = [*trace.results, *trace.buffers]
    wanted = [_copy(each, set(given)) for each in outcome]
    return draw_values([Section("Given", given), Section("The goal", wanted, names=names)])


def _copy(thing: Vec | Buffer, sources: Collection[Vec | Buffer]) -> Vec | Buffer:
    """The same lanes with no history, in which only the bytes from `sources` keep their origins."""

    def kept(tag: int) -> int:
        found = locate(tag)
        return tag if tag == UNDEFINED or (found and found[0] in sources) else COMPUTED

    offsets = consecutive(thing.type).ravel()
    data = thing.data if isinstance(thing, Vec) else thing.now.read(offsets, thing.element)
    data = data._replace(origin=np.vectorize(kept, otypes=[np.int64])(data.origin))
    if isinstance(thing, Vec):
        copy: Vec | Buffer = Vec(thing.type, data)
    else:
        copy = Buffer(thing.type, None, thing.name)
        copy.write(offsets, data)
    copy.fields = thing.fields
    return copy
