"""The plot of accuracy against time."""

import io
from typing import NamedTuple

OURS, PEERS = "#0b5cad", "#6e7781"
PANELS = {"max_f": "max-F on ECSSD (higher is better)", "mae": "MAE on ECSSD (lower is better)"}
# Where a label may go, best first: its offset in points, and its alignment.
PLACES = [
    (dx * reach, dy * reach, ("center", "left", "right")[dx], ("center", "bottom", "top")[dy])
    for reach in (6, 14)
    for dx, dy in ((1, 0), (0, 1), (0, -1), (-1, 0), (1, 1), (1, -1), (-1, 1), (-1, -1))
]


class Point(NamedTuple):
    name: str
    time: float
    mae: float
    max_f: float


def as_ratio(time):
    """A multiple of Y as text."""
    return f"Y/{1 / time:.3g}" if time < 1 else f"{time:.3g} Y"


def draw(ours, peers):
    """A PNG of two lists of `Point`."""
    from matplotlib.figure import Figure

    from fastsal.evaluation.plots import add_plot

    figure = Figure((11, 4.8), dpi=110, layout="constrained")
    panels = {
        score: add_plot(figure, title, (1, 2, index))
        for index, (score, title) in enumerate(PANELS.items(), 1)
    }
    for score, axes in panels.items():
        axes.set(xscale="log", xlabel="time on one thread (Y: scikit-image's SLIC)")
        axes.xaxis.set_major_formatter(lambda time, _: as_ratio(time))
        axes.margins(0.12, 0.1)
        for points, label, style in (
            (ours, "fastsal", {"color": OURS}),
            (peers, "peers (quoted)", {"edgecolor": PEERS, "facecolor": "white", "marker": "s"}),
        ):
            heights = [getattr(point, score) for point in points]
            axes.scatter([point.time for point in points], heights, label=label, **style)
    figure.legend(handles=axes.collections, loc="outside lower center", ncols=2, frameon=False)
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    for score, axes in panels.items():
        groups = ((ours, OURS), (peers, PEERS))
        _label(axes, [(p.name, (p.time, getattr(p, score)), c) for ps, c in groups for p in ps])
    file = io.BytesIO()
    figure.savefig(file, format="png")
    return file.getvalue()


def _label(axes, labels):
    """Give each point's label the place where it covers the fewest points and labels."""
    from matplotlib.transforms import Bbox

    taken = [Bbox([axes.transData.transform(xy)] * 2).padded(6) for _, xy, _ in labels]

    def write(name, xy, colour, place):
        dx, dy, ha, va = place
        style = {"textcoords": "offset points", "ha": ha, "va": va, "color": colour, "size": 9}
        return axes.annotate(name, xy, (dx, dy), **style)

    for label in labels:
        tries = [write(*label, place) for place in PLACES]
        best = min(tries, key=lambda text: text.get_window_extent().count_overlaps(taken))
        for text in tries:
            if text is not best:
                text.remove()
        taken.append(best.get_window_extent().padded(1))
