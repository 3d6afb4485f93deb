"""A report's charts, as SVG to put in its page.

Names and legends are left to the page: matplotlib would read `$` as mathematics, and lacks most scripts.
"""

import re
from collections.abc import Callable, Sequence
from functools import wraps
from io import StringIO
from itertools import count
from typing import Any, ParamSpec

import matplotlib.style
from markupsafe import Markup
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from xlal.evaluation.averages import Cost, Line, pooled
from xlal.evaluation.reliability import BINS

Arguments = ParamSpec("Arguments")

# Colours are from the Okabe-Ito palette. The three lengths share no factor, so styles repeat late.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#222222", "#e69f00", "#56b4e9")
_MARKERS = ("o", "s", "^", "D", "v")
_DASHES = ("-", "--", ":", "-.")
_GREY = "#6b7280"
_THEME = {
    "svg.fonttype": "none",
    "svg.hashsalt": "xlal",
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": _GREY,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e8eaed",
    "xtick.color": "#4b5563",
    "ytick.color": "#4b5563",
    "lines.markersize": 5,
}
_COST_LABELS = {"words": "Words labelled", "minutes": "Modelled minutes (an assumption)"}
_ID = re.compile(r'( id="|url\(#|href="#)')


def _svg(draw: Callable[Arguments, Figure]) -> Callable[Arguments, Markup]:
    """Draw in the report's theme, whatever the user's matplotlibrc says, and with no date."""

    @wraps(draw)
    def chart(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Markup:
        file = StringIO()
        metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        with matplotlib.style.context(["default", _THEME]):
            draw(*args, **kwargs).savefig(file, format="svg", transparent=True, metadata=metadata)
        return Markup("<svg" + file.getvalue().partition("<svg")[2])

    return chart


def with_unique_ids(page: str) -> str:
    """Number each chart's ids apart, as matplotlib gives every chart the same ones."""
    numbers = count()
    return re.sub(r"(?s)<svg.*?</svg>", lambda svg: _ID.sub(rf"\1c{next(numbers)}-", svg[0]), page)


@_svg
def learning_curves(lines: Sequence[Line], cost: Cost) -> Figure:
    figure = Figure(figsize=(4.6, 3.3))
    axes = figure.add_axes((0.13, 0.15, 0.83, 0.82), xlabel=_COST_LABELS[cost], ylabel="Test F1")
    for line in lines:
        curve, pen = line.curve(cost), _pen(line.style)
        # Markers tell lines apart, so a few will do.
        every = len(curve.cost) // 8 + 1
        axes.plot(curve.cost, curve.mean, markevery=slice(-1, None, -every), clip_on=False, **pen)
        if curve.deviation is not None:
            band = curve.mean - curve.deviation, curve.mean + curve.deviation
            axes.fill_between(curve.cost, *band, color=pen["color"], alpha=0.15, linewidth=0)
    (_, right), (low, high) = axes.get_xlim(), axes.get_ylim()
    axes.set(xlim=(0, max(right, 1)), ylim=(max(low - 1, 0), min(high + 1, 100)))
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=True))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.yaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10], integer=True))
    return figure


@_svg
def reliability_diagram(line: Line) -> Figure:
    figure = Figure(figsize=(3.3, 3.9))
    axes = figure.add_axes((0.19, 0.33, 0.77, 0.65), xlim=(0, 1), ylim=(0, 1), ylabel="Share right")
    shares = figure.add_axes((0.19, 0.12, 0.77, 0.15), sharex=axes, xlabel="Confidence", ylabel="Words")
    axes.tick_params(labelbottom=False)
    axes.plot([0, 1], [0, 1], color="#b6bcc6", linewidth=1)
    colour = _pen(line.style)["color"]
    for stage, edge, face, dashes, side in (
        ("before", _GREY, "white", "--", -1),
        ("after", colour, colour, "-", 1),
    ):
        results = [getattr(run.calibration, stage) for run in line.runs]
        bins = pooled(results)
        axes.plot(
            [bin.confidence or 0 for bin in bins],
            [bin.accuracy or 0 for bin in bins],
            f"o{dashes}",
            color=edge,
            markerfacecolor=face,
            clip_on=False,
            label=stage.capitalize(),
        )
        words = [sum(result.bins[index].count for result in results) for index in range(BINS)]
        centres = [(index + 0.5 + 0.2 * side) / BINS for index in range(BINS)]
        shares.bar(centres, [100 * n / max(sum(words), 1) for n in words], 0.3 / BINS, fc=face, ec=edge)
    axes.legend(loc="upper left", frameon=False)
    shares.yaxis.set_major_locator(MaxNLocator(2, integer=True))
    shares.yaxis.set_major_formatter("{x:.0f}%")
    return figure


@_svg
def swatch(line: Line) -> Figure:
    figure = Figure(figsize=(0.45, 0.14))
    figure.add_artist(Line2D([0, 0.5, 1], [0.5] * 3, markevery=[1], **_pen(line.style)))
    return figure


def _pen(style: int) -> dict[str, Any]:
    choices = {"color": _COLOURS, "marker": _MARKERS, "linestyle": _DASHES}
    return {name: values[style % len(values)] for name, values in choices.items()}
