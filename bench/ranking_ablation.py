"""Redraw Fig. 6 of the ranking paper, and print the effect of each departure from the papers.

FASTSAL_DATA must name the folder that holds data/ecssd and data/train.
"""

import io
from dataclasses import replace
from functools import partial
from pathlib import Path

import click
import numpy as np

import fastsal
from bench import inputs
from fastsal.cli.console import Command, progress, say
from fastsal.datasets import find_dataset, find_maps, find_pairs
from fastsal.evaluation.comparison import compare
from fastsal.evaluation.scoring import Scoring
from fastsal.evaluation.tables import markdown_table
from fastsal.files import write_atomically
from fastsal.images import read_map
from fastsal.methods.drfi import Drfi
from fastsal.methods.integrated import RankDrfi, RankRc
from fastsal.methods.rank import FEATURE_SCALES, Rank
from fastsal.methods.rc import RegionContrast
from fastsal.stages.regional_features import ADDED_FEATURES
from fastsal.training.progress import silent

FIGURE = Path(__file__).parent.parent / "docs" / "images" / "ranking-fig6.png"
PAPERS_RANKING = {"self_vote": 1, "unit_rows": False, "query_power": 1, "power": 1, "radius": 0}
PANELS = {
    "The first stage": ["stage 1", "stage 1, local graph", "stage 1, colour only"],
    "Stages and integration": ["stage 1", "rank", "drfi", "rank+drfi"],
}


class RankAsPrinted(Rank):
    """Eq. 5 without a minus sign."""

    def describe(self, rgb, regions):
        features = super().describe(rgb, regions)
        features[:, 5] = FEATURE_SCALES[5] ** 2 / features[:, 5]
        return features


def with_fusion(method, **changes):
    return replace(method, fusion=replace(method.fusion, **changes))


def small_forests():
    """Two quick forests that differ only in the features that they may use."""
    from fastsal.training.drfi import fit_forest, sample_regions

    features, targets = sample_regions(find_pairs(inputs.data_set("train"))[::6], 0, silent)
    everything = fit_forest(features, targets, 20, 0, silent)
    features[:, ADDED_FEATURES] = 0
    return everything, fit_forest(features, targets, 20, 0, silent)


def variants():
    first_stage = Rank(soft_query=False)
    everything, plain = small_forests()
    return {
        "rank": Rank(),
        "rank, A's whole diagonal": Rank(self_vote=1),
        "rank, rows not scaled": Rank(unit_rows=False),
        "rank, linear query": Rank(query_power=1),
        "rank, linear result": Rank(power=1),
        "rank, no guided filter": Rank(radius=0),
        "rank, all five as in the paper": Rank(**PAPERS_RANKING),
        "rank, Eq. 5 as printed": RankAsPrinted(),
        "rank, local graph": Rank(full_graph=False),
        "rank, colour only": Rank(rich_features=False),
        "stage 1": first_stage,
        "stage 1, local graph": replace(first_stage, full_graph=False),
        "stage 1, colour only": replace(first_stage, rich_features=False),
        "stage 1, as in the paper": replace(first_stage, **PAPERS_RANKING),
        "rc": RegionContrast(),
        "rc, 400×300": RegionContrast(pixels=120_000, scale=240, radius=12),
        "rc, no border weight": RegionContrast(border_limit=1000),
        "rc, no guided filter": RegionContrast(radius=0),
        "drfi": Drfi(),
        "drfi, one level": Drfi(levels=1),
        "drfi, linear blend": Drfi(sharpness=1),
        "drfi, no guided filter": Drfi(radius=0),
        "drfi, small forest": Drfi(model=everything),
        "drfi, small forest, no added features": Drfi(model=plain),
        "rank+rc": RankRc(),
        "rank+rc, whole likelihood": with_fusion(RankRc(), evidence=1),
        "rank+rc, no likelihood": with_fusion(RankRc(), evidence=0),
        "rank+rc, no guided filter": RankRc(radius=0),
        "rank+drfi": RankDrfi(),
        "rank+drfi, whole likelihood": with_fusion(RankDrfi(), evidence=1),
        "rank+drfi, no likelihood": with_fusion(RankDrfi(), evidence=0),
        "rank+drfi, equal weights": with_fusion(RankDrfi(), weight=0.5),
        "rank+drfi, Eq. 9-12 as in the paper": with_fusion(RankDrfi(), evidence=1, weight=0.5),
        "rank+drfi, no guided filter": RankDrfi(radius=0),
    }


def draw_figure(scores):
    from matplotlib.figure import Figure

    from fastsal.evaluation.plots import add_plot

    figure = Figure((9.6, 4), layout="constrained")
    for number, (title, labels) in enumerate(PANELS.items(), 1):
        axes = add_plot(figure, title, (1, len(PANELS), number))
        for label in labels:
            curves = scores[label].curves
            axes.plot(curves.recall, curves.precision, label=label, linewidth=1.8)
        axes.set(xlabel="recall", ylabel="precision", xlim=(0, 1), ylim=(0.2, 1))
        axes.legend(loc="lower left", frameon=False)
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=90)
    return buffer.getvalue()


def correlation_table(folder, dataset):
    """Pearson's r, image by image, between our maps and those in `folder`/rc and `folder`/drfi."""
    rows = [["our method", "their maps", "photos", "mean r", "median r", "least r"]]
    for ours, theirs in (("rc", "rc"), ("drfi", "drfi"), ("rc", "drfi"), ("drfi", "rc")):
        (maps,) = find_maps(folder / theirs, dataset)[0].values()
        found = []
        for name, path in maps.items():
            saliency = fastsal.detect(dataset.photos[name], method=ours).map
            found.append(np.corrcoef(saliency.ravel(), read_map(path).ravel())[0, 1])
        figures = (f"{summary(found):.2f}" for summary in (np.mean, np.median, np.min))
        rows.append([ours, theirs.upper(), str(len(found)), *figures])
    return markdown_table(rows)


@click.command(cls=Command, help=__doc__)
@click.option("--set", "name", default="ecssd", show_default=True, help="The data set to score.")
@click.option("--figure", type=click.Path(dir_okay=False, path_type=Path), default=FIGURE)
def main(name, figure):
    folder = inputs.data_set(name)
    if not folder:
        raise click.UsageError("FASTSAL_DATA is not set")
    dataset = find_dataset(folder)
    bar = partial(progress, label=name)
    comparison = compare(dataset, Scoring(), methods=variants(), progress=bar)
    if comparison.left_out:
        raise click.ClickException(f"{name} is incomplete: {comparison.left_out[0]}")
    scores = {entry.label: entry.scores for entry in comparison.entries}
    rows = [
        [label, *(f"{figure:.3f}" for figure in (each.max_f, each.mae, each.weighted_f))]
        for label, each in scores.items()
    ]
    click.echo(markdown_table([["variant", "max-F", "MAE", "wF"], *rows]))
    if (folder / "maps").is_dir():
        click.echo("\n" + correlation_table(folder / "maps", dataset))
    write_atomically(figure, draw_figure(scores))
    say(f"Wrote {figure}")


if __name__ == "__main__":
    main()
