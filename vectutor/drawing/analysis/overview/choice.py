"""Which values get a row of an overview. The rest fold into its wires and its formulas."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection

from vectutor.core.memory import Buffer
from vectutor.core.moves import LOOKUP
from vectutor.core.trace import Step
from vectutor.drawing.analysis.formulas.recipes import moves_bits, moves_bytes
from vectutor.drawing.analysis.last_stores import places_of

from .dataflow import Dataflow
from .items import Item, is_cast


def ends_of(flow: Dataflow) -> set[Item]:
    """What the run returns, what a trip hands to the next, and a number that a loop starts on."""
    starts = [each.first for each in flow.carried if not each.item.value.shape]
    ends = {*flow.results, *(flow.made.get(each.then) for each in flow.carried)}
    ends.update(each for each in starts if each.role == "made" and not each.is_constant)
    return {each for each in ends if each and each.role != "carried"}


def chosen_items(flow: Dataflow, ends: Collection[Item]) -> list[Item]:
    any_vectors = any(item.value.shape and not item.is_constant for item in flow.items)
    stores = _telling_stores(flow)

    def has_row(item: Item) -> bool:
        step, is_vector = item.step, bool(item.value.shape)
        if item.role in ("stored", "carried") or (item.value.element.pointee and not is_vector):
            return item in stores
        if item in ends:
            return is_vector or item.is_data or not any_vectors
        if item.is_constant:
            return any(_is_table(item, user) for user in item.users)
        if item.role != "made" or step is None:
            return is_vector
        if not any_vectors:
            return not step.quiet
        if not is_vector:
            return step.has_vectors and not moves_bytes(step.recipe)
        return not _folds(item, step)

    return [*filter(has_row, flow.items)]


def _folds(item: Item, step: Step) -> bool:
    """Whether a vector says no more than the wires and the formulas of what it goes into."""
    if not item.users:
        return step.quiet
    if is_cast(step) or item.is_splat:
        return True
    user = item.users[0]
    if (
        user.step is None
        or user.role != "made"
        or user.step.accesses
        or not _only_feeds(item, user)
    ):
        return False
    # As in x + shift(x), or (x >> 4) & 15: all that the user takes comes of one register.
    varying = _varying(user)
    is_worth_it = len(varying) > 1 or (moves_bits(step.recipe) and moves_bits(user.step.recipe))
    roots = {
        root for each in varying for root in (_varying(each) if _only_feeds(each, user) else [each])
    }
    return is_worth_it and len(roots) == 1 and not moves_bytes(user.step.recipe)


def _varying(item: Item) -> set[Item]:
    return {each for each in item.operands if not each.is_constant}


def _only_feeds(item: Item, user: Item) -> bool:
    """Whether it only moves bytes or bits between registers, and only for this user."""
    step = item.step
    if item.role != "made" or step is None or step.accesses or step.instruction.kind == "convert":
        return False
    is_move = moves_bytes(step.recipe) or moves_bits(step.recipe)
    return is_move and all(each.step is user.step for each in item.users)


def _is_table(item: Item, user: Item) -> bool:
    """A constant that data is looked up in, which no formula would spell out."""
    if user.is_constant or user.step is None or user.role != "made" or not item.varies:
        return False
    looks_up = any(node.primitive is LOOKUP for node in user.step.recipe.nodes)
    return looks_up and "data" in user.roles_of(item)


def _telling_stores(flow: Dataflow) -> set[Item]:
    """Not those that are overwritten, nor spills, nor constants that only fill an array."""
    kept, outcome = set(), flow.timeline.trace.buffers
    later: dict[Buffer, set[int]] = defaultdict(set)
    for item in reversed(flow.items):
        if item.role != "stored" or item.step is None:
            continue
        buffer, places = item.write.buffer, set(places_of(item.write).tolist())
        if item.is_constant:
            tells = buffer in outcome and item.step.has_vectors
        else:
            is_local = buffer.storage == "stack" and not item.step.has_vectors
            tells = buffer in outcome or not (item.is_spill or is_local)
        if tells and not places <= later[buffer]:
            kept.add(item)
        later[buffer] |= places
    return kept
