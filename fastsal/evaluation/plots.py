"""The papers' plots of a comparison: curves over the thresholds, and bars."""

from collections.abc import Sequence

import numpy as np

from fastsal.errors import OptionError
from fastsal.evaluation.comparison import Entry
from fastsal.evaluation.tables import as_bytes

try:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
except ImportError as error:
    raise OptionError("plots need matplotlib: pip install 'fastsal[plot]'") from error

_DASHES = ("-", "--", ":", "-.")  # the colours repeat after ten
_BAR_COLOURS = ("#9ecae1", "#4292c6", "#08306b")


def new_plot(title: str, size: tuple[float, float] = (6.4, 4.2)) -> tuple[Figure, Axes]:
    """An empty plot in the project's style, which leaves pyplot's global state alone."""
    figure = Figure(size, layout="constrained")
    return figure, add_plot(figure, title)


def add_plot(figure: Figure, title: str, place: tuple[int, int, int] = (1, 1, 1)) -> Axes:
    """The same as one of several in a figure, at `place`: (rows, columns, number)."""
    axes = figure.add_subplot(*place, axisbelow=True)
    axes.set_title(title, loc="left", fontweight="bold")
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="0.92")
    return axes


def precision_recall(entries: Sequence[Entry]) -> Figure:
    figure, axes = new_plot("Precision and recall over 256 thresholds")
    axes.set(xlabel="recall", ylabel="precision", xlim=(0, 1))
    points = [(entry.scores.curves.recall, entry.scores.curves.precision) for entry in entries]
    _draw_curves(axes, entries, points)
    return figure


def f_by_threshold(entries: Sequence[Entry]) -> Figure:
    figure, axes = new_plot("Mean F at each threshold")
    axes.set(xlabel="threshold", ylabel="F", xlim=(0, 255))
    _draw_curves(axes, entries, [(np.arange(256), entry.scores.curves.f) for entry in entries])
    return figure


def roc(entries: Sequence[Entry]) -> Figure:
    figure, axes = new_plot("ROC")
    axes.set(xlabel="false positive rate", ylabel="recall", xlim=(0, 1))
    curves = [entry.scores.curves for entry in entries]
    _draw_curves(axes, entries, [(curve.false_positive_rate, curve.recall) for curve in curves])
    return figure


def adaptive_bars(entries: Sequence[Entry]) -> Figure:
    bars = {"precision": "adaptive_precision", "recall": "adaptive_recall", "F": "adaptive_f"}
    return _bars("At the adaptive threshold", entries, bars)


def weighted_bars(entries: Sequence[Entry]) -> Figure:
    bars = {"precision": "weighted_precision", "recall": "weighted_recall", "wF.3": "weighted_f_03"}
    return _bars("Weighted precision, recall and F", entries, bars)


def mae_bars(entries: Sequence[Entry]) -> Figure:
    return _bars("Mean absolute error (lower is better)", entries, {"MAE": "mae"})


PLOTS = {
    "precision-recall": precision_recall,
    "f-measure": f_by_threshold,
    "adaptive": adaptive_bars,
    "weighted": weighted_bars,
    "mae": mae_bars,
    "roc": roc,
}


def _draw_curves(axes: Axes, entries: Sequence[Entry], points: Sequence[tuple]) -> None:
    for index, (x, y) in enumerate(points):
        axes.plot(x, y, _DASHES[index // 10 % len(_DASHES)], linewidth=1.8)
    axes.set_ylim(0, 1.005)
    labels = [as_bytes(entry.label).decode() for entry in entries]
    legend = axes.figure.legend(axes.lines, labels, loc="outside right center", frameon=False)
    for text in legend.get_texts():
        text.set_parse_math(False)


def _bars(title: str, entries: Sequence[Entry], bars: dict[str, str]) -> Figure:
    figure, axes = new_plot(title)
    width = 0.8 / len(bars)
    places = np.arange(len(entries))
    for index, (label, score) in enumerate(bars.items()):
        heights = [getattr(entry.scores, score) for entry in entries]
        offset = (index - (len(bars) - 1) / 2) * width
        colour = _BAR_COLOURS[index - len(bars)]
        drawn = axes.bar(places + offset, heights, width, label=label, color=colour)
    axes.bar_label(drawn, fmt="%.3f", fontsize=8, padding=3, rotation=90 * (len(bars) > 1))
    labels = [as_bytes(entry.label).decode() for entry in entries]
    axes.set_xticks(places, labels, rotation=30, ha="right", parse_math=False)
    axes.grid(False, axis="x")
    axes.margins(y=0.1)
    if len(bars) > 1:
        axes.set_ylim(0, 1.1)
        figure.legend(loc="outside right center", frameon=False)
    return figure
