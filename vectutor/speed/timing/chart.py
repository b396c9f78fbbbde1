"""A benchmark as two charts against size: the time for an element, and the speed-up."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, FuncFormatter, LogLocator, MaxNLocator, NullLocator

from vectutor.drawing.palette import HUES, THEMES
from vectutor.support.types import Array

_THEME = THEMES["light"]
_MARKERS = "osD^vPX*"  # so that colour is not all that tells the lines apart
_MOST_TICKS = 5
_LINE_INCHES = 0.145
_SPREAD = "A line is the best of nine timings, and its band reaches to the seventh best."


class Curve(NamedTuple):
    """Nanoseconds for an element, at each size."""

    name: str
    best: Array
    slow: Array


def speed_chart(
    sizes: Sequence[int],
    touched: Array,
    curves: Sequence[Curve],
    remarks: Sequence[str],
    cautions: Sequence[str],
) -> Figure:
    """`touched` is the bytes of data at each size."""
    order = np.argsort(sizes)
    across, first = np.array(sizes)[order], curves[0]
    with style.context("default"):
        width = 9.4 if len(curves) > 1 else 6
        caption = textwrap.wrap(" ".join([_SPREAD, *remarks]), round(15 * width))
        doubts = [line for each in cautions for line in textwrap.wrap(each, round(13 * width))]
        height = 3.85 + _LINE_INCHES * len(caption + doubts)
        figure = Figure((width, height), layout="constrained")
        panels = figure.subplots(
            1, min(len(curves), 2), squeeze=False, gridspec_kw={"wspace": 0.06}
        )
        times, *others = panels[0]
        for number, (_, best, slow) in enumerate(curves):
            _line(times, number, across, best[order], slow[order])
            for axes in others:
                _line(axes, number, across, (first.best / best)[order], (first.best / slow)[order])
        _frame(times, "Nanoseconds for an element", across, touched[order])
        times.set_yscale("log")
        times.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        times.yaxis.set_major_formatter(FuncFormatter(lambda y, _: f"{y:g}"))
        times.yaxis.set_minor_locator(NullLocator())
        least, most = min(x.best.min() for x in curves), max(x.slow.max() for x in curves)
        times.set_ylim(least / 1.7, most * 1.7)
        for axes in others:
            _frame(axes, f"Times as fast as {_short(first.name)}", across, touched[order])
            axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
            axes.yaxis.set_major_formatter(FuncFormatter(lambda y, _: f"{y:g}×"))
            ratios = np.array([(first.best / each.best)[order] for each in curves])
            axes.set_ylim(0, 1.15 * ratios.max())
            _label(axes, across, ratios)
        # The legend would leave out a label that starts with an underscore.
        legend = figure.legend(
            times.lines,
            [_short(x.name) for x in curves],
            loc="outside upper left",
            ncols=4,
            frameon=False,
        )
        for text in legend.get_texts():
            text.set_parse_math(False)
        below = "\n".join(caption + [" "] * len(doubts))  # the layout keeps room only for this
        left: dict[str, Any] = {"x": 0.008, "ha": "left", "size": 8.5, "parse_math": False}
        figure.supxlabel(below, color=_THEME.soft, **left)
        figure.text(
            y=0.008, s="\n".join(doubts), va="bottom", color=_THEME.wrong, weight="bold", **left
        )
    return figure


def _short(name: str) -> str:
    """Rivals often differ only in how their names end."""
    return name if len(name) <= 26 else f"{name[:10]}…{name[-15:]}"


def _line(axes: Axes, number: int, across: Array, best: Array, slow: Array) -> None:
    axes.plot(across, best, color=HUES[number], marker=_MARKERS[number], markersize=4.5, lw=1.8)
    axes.fill_between(across, best, slow, color=HUES[number], alpha=0.2, lw=0)
    axes.vlines(across, best, slow, color=HUES[number], alpha=0.5, lw=1)


def _label(axes: Axes, across: Array, ratios: Array) -> None:
    """The speed-ups at the first size and the last, from the fastest down, where there is room."""
    for column in {0, len(across) - 1}:
        above = np.inf
        for number in np.argsort(-ratios[1:, column]) + 1:
            if above - (ratio := ratios[number, column]) > 0.085 * ratios.max():
                above = ratio
                place = across[column], ratio
                axes.annotate(
                    f"{ratio:.1f}×",
                    place,
                    (0, 6),
                    textcoords="offset points",
                    ha="center",
                    size=9,
                    weight="bold",
                    color=HUES[number],
                )


def _frame(axes: Axes, title: str, across: Array, touched: Array) -> None:
    axes.set_title(title, loc="left", size=11, weight="bold", color=_THEME.ink, parse_math=False)
    axes.set_xscale("log")
    axes.margins(x=0.07)
    ticks, gap = [0], np.log(across[-1] / across[0]) / (_MOST_TICKS + 3)
    for i, size in enumerate(across):
        if np.log(size / across[ticks[-1]]) > gap:
            ticks.append(i)
    labels = [f"{_rounded(across[i], '')}\n{_rounded(touched[i], 'B')}" for i in ticks]
    axes.set_xticks(across[ticks], labels)
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xlabel("n, and the size of the data", size=9, color=_THEME.soft)
    axes.tick_params(length=0, labelsize=8.5, labelcolor=_THEME.soft, pad=5)
    axes.grid(color=_THEME.rule, lw=0.6)
    axes.spines[:].set_visible(False)


def _rounded(amount: float, unit: str) -> str:
    return str(EngFormatter(unit, sep=" " if unit else "")(float(f"{amount:.2g}")))
