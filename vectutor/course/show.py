"""The plotting that lessons keep out of sight. Arguments are arrays, vectors or buffers."""

import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from vectutor.drawing.render.plot import Plot
from vectutor.support.errors import VectutorError
from vectutor.support.given import as_floats
from vectutor.support.type_checks import Positive, type_checked
from vectutor.support.types import Array
from vectutor.widgets.sliders import control

from .spoilers import after_guess, without_guessing

__all__ = [
    "after_guess",
    "bars",
    "control",
    "images",
    "pattern",
    "plot",
    "tail",
    "without_guessing",
]

_COLOURS = "#0072b2", "#e69f00", "#009e73", "#cc79a7"
_EITHER_THEME = "#777777"  # as legible on white as on black


@type_checked
def images(**named: object) -> Plot:
    """Images side by side, under their names. 0 is black and 255 is white."""
    figure = Figure((2.1 * len(named), 2.3), layout="constrained")
    arrays = _arrays("images", named)
    for axes, (name, pixels) in zip(_row(figure, len(named)), arrays.items(), strict=True):
        if pixels.shape[2:] not in ((), (3,), (4,)):
            raise VectutorError(f"An image is rows × columns, or × 3 for colour: {name} is not.")
        shown = np.nan_to_num(np.atleast_2d(pixels)).clip(0, 255).astype(np.uint8)
        axes.imshow(shown, cmap="gray", vmin=0, vmax=255, interpolation="nearest")
        axes.set(xticks=[], yticks=[])
        axes.set_title(name, fontsize=11, color=_EITHER_THEME, parse_math=False)
    return Plot(figure, _summary(arrays), is_diagram=False)


@type_checked
def plot(across: object = None, label: str = "", ylabel: str = "", /, **named: object) -> Plot:
    """A line for each sequence of numbers, against its positions or else the numbers `across`.

    `label` names the horizontal axis, and `ylabel` the vertical one.
    """
    arrays = _arrays("plot", named)
    figure, axes = _chart(arrays, label or ("position" if across is None else "x"), ylabel)
    given = None if across is None else as_floats(across, "plot", "across").ravel()
    for i, (name, numbers) in enumerate(arrays.items()):
        style = ("." if numbers.size <= 64 else "") + ("-", "--", ":", "-.")[i % 4]
        places = np.arange(numbers.size) if given is None else given
        if places.size != numbers.size:
            raise VectutorError(
                f"{name} needs a number for each of {places.size} places across, and has "
                f"{numbers.size}."
            )
        axes.plot(places, numbers.ravel(), style, label=name, color=_COLOURS[i % 4])
    if across is not None:
        axes.xaxis.set_major_locator(MaxNLocator(6))
    _legend(figure)
    return Plot(figure, _summary(arrays))


@type_checked
def bars(label: str = "position", ylabel: str = "", /, **named: object) -> Plot:
    """A bar for each number, with several sequences side by side. The labels are as for `plot`."""
    arrays = _arrays("bars", named)
    figure, axes = _chart(arrays, label, ylabel)
    width = 0.8 / len(arrays)
    for i, (name, numbers) in enumerate(arrays.items()):
        places = np.arange(numbers.size) - 0.4 + width * (i + 0.5)
        style: dict[str, Any] = {
            "color": _COLOURS[i % 4],
            "hatch": ("", "///", "...", "xxx")[i % 4],
        }
        drawn = axes.bar(places, numbers.ravel(), width, label=name, edgecolor="white", **style)
        if numbers.size * len(arrays) <= 32:
            axes.bar_label(drawn, fmt="%.3g", fontsize=8)
    _legend(figure)
    return Plot(figure, _summary(arrays))


@type_checked
def pattern(matrix: object) -> Plot:
    """Where a matrix is not zero. In a small one, each entry shows its value."""
    entries = np.atleast_2d(_arrays("pattern", {"matrix": matrix})["matrix"])
    if entries.ndim > 2:
        raise VectutorError(f"pattern wants rows × columns, and got {entries.shape}.")
    filled = entries != 0
    title = f"{filled.sum()} of {filled.size} entries are not zero"
    figure = Figure((3.4, 3.5), layout="constrained")
    axes = _grid(figure, filled, title, "column", "row")
    if max(entries.shape) <= 16:
        for row, column in np.argwhere(filled):
            axes.text(column, row, f"{entries[row, column]:.3g}", ha="center", va="center")
    return Plot(figure, f"{title}\n{_summary({'matrix': entries})}")


@type_checked
def tail(elements: Positive, lanes: Positive) -> Plot:
    """Which lanes have work, in each trip of a loop over so many elements."""
    trips = -(-elements // lanes)
    busy = (np.arange(trips * lanes) < elements).reshape(trips, lanes)
    title = f"{elements} of {busy.size} lanes are busy: {busy.mean():.0%}"
    figure = Figure((6.4, 2.6), layout="constrained")
    axes = _grid(figure, busy, title, "lane", "trip")
    for element in range(elements):
        axes.text(element % lanes, element // lanes, str(element), ha="center", va="center", size=8)
    return Plot(figure, title)


def _arrays(who: str, named: dict[str, object]) -> dict[str, Array]:
    arrays = {name.replace("_", " "): as_floats(each, who, name) for name, each in named.items()}
    if not arrays:
        raise VectutorError("There is nothing to show. Name each thing, as in before=pixels.")
    if empty := [name for name, array in arrays.items() if not array.size]:
        raise VectutorError(f"There is nothing to show: {empty[0]} has no numbers.")
    return arrays


def _row(figure: Figure, count: int) -> Sequence[Axes]:
    return [figure.add_subplot(1, count, i + 1) for i in range(count)]


def _chart(arrays: dict[str, Array], label: str, ylabel: str) -> tuple[Figure, Axes]:
    figure = Figure((7.2, 2.6), layout="constrained")
    axes = figure.add_subplot()
    axes.set_xlabel(label, parse_math=False)
    axes.set_ylabel(
        ylabel or ("value" if len(arrays) > 1 else next(iter(arrays))), parse_math=False
    )
    axes.spines[["top", "right"]].set_visible(False)
    axes.xaxis.set_major_locator(MaxNLocator(16, integer=True))
    axes.margins(x=0.02, y=0.12)
    return figure, axes


def _legend(figure: Figure) -> None:
    for text in figure.legend(loc="outside right upper", frameon=False).get_texts():
        text.set_parse_math(False)


def _grid(figure: Figure, on: Array, title: str, across: str, down: str) -> Axes:
    axes = figure.add_subplot()
    axes.imshow(np.where(on[..., None], (0.67, 0.82, 0.9), (0.95, 0.95, 0.95)))
    for axis, count in ((axes.yaxis, on.shape[0]), (axes.xaxis, on.shape[1])):
        axis.set_ticks(range(0, count, -(-count // 16)))
        axis.set_ticks(np.arange(count + 1) - 0.5 if count <= 32 else [], minor=True)
    axes.grid(which="minor", color="white", linewidth=2)
    axes.tick_params(which="both", length=0, labelsize=8)
    axes.spines[:].set_visible(False)
    axes.set(xlabel=across, ylabel=down)
    axes.set_title(title, fontsize=11)
    return axes


def _summary(arrays: dict[str, Array]) -> str:
    def describe(array: Array) -> str:
        if array.size <= 16:
            return ", ".join(f"{number:.4g}" for number in array.flat)
        # Rounded, so that the last bit of a sine, which differs between machines, changes nothing.
        checksum = zlib.crc32(" ".join(f"{number + 0:.3f}" for number in array.flat).encode())
        shape = " × ".join(map(str, array.shape))
        return f"{shape} values from {array.min():.4g} to {array.max():.4g} (CRC {checksum:08x})"

    return "\n".join(f"{name}: {describe(array)}" for name, array in arrays.items())
