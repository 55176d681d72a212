"""Score and time every method, and write docs/accuracy.md and its plot.

FASTSAL_DATA must name the folder that holds data/ecssd, data/msra1000 and data/omron.
"""

import platform
import re
from functools import partial
from pathlib import Path

import click
import cv2

from bench import accuracy_plot, inputs, peers
from bench.accuracy_plot import Point, as_ratio
from bench.methods import full_map
from bench.trial import Trial
from fastsal.cli import options
from fastsal.cli.console import Command, progress, say
from fastsal.datasets import Dataset, find_dataset
from fastsal.evaluation.comparison import compare
from fastsal.evaluation.scoring import Scoring
from fastsal.evaluation.tables import COLUMNS, markdown_table
from fastsal.files import write_atomically
from fastsal.methods import METHODS, get_method

DOCS = Path(__file__).parent.parent / "docs"
PLOT = "images/accuracy-time.png"
SETS = ("ecssd", "msra1000", "omron")
SHOWN = [column for column in COLUMNS if column.score not in ("mean_f", "adaptive_f")]
UNSTRETCHED = "regionnet"
"""The method whose maps do not all span the full range."""
TIMED_PHOTOS = 40

PAGE = """\
# Accuracy

![Accuracy against time, for fastsal's methods and their peers]({plot})

`python -m bench.accuracy` writes this page and its plot from the data sets in `$FASTSAL_DATA/data`.
Maps are rounded to 8 bits and stretched to the full range; [Evaluation](evaluation.md#metrics)
defines the scores. Lower is better for MAE, and higher for the rest. Models were fitted and
parameters tuned on other photos, though some starting values came from prototypes that were scored on
part of ECSSD.

Time runs from an RGB array to the full-size map, on one thread. It is the median over {timed} ECSSD photos
of about 400×300, as a ratio to **Y**, the time of `skimage.segmentation.slic(rgb, n_segments=250,
compactness=20)` on the same photos. In this run Y was {yardstick:.1f} ms (CPU: {cpu}).

Rows marked *quoted* were not run by this command. They were measured separately, with pysodmetrics, on
an AMD EPYC where Y was {peer_yardstick} ms.

## ECSSD

{ecssd_count} of the 1000 photos of Yan et al. 2013.

{ecssd}

About the quoted rows:

{peer_notes}

## MSRA1000

{msra1000_count} of the 1000 photos of Achanta et al. 2009, with MSRA10K's masks.

{msra1000}

## DUT-OMRON

{omron_count} photos from the set of Yang et al. 2013: too few to compare with published figures.

{omron}
{unstretched}
## Overlap with the training data

**MSRA10K overlaps the training data, so do not test on it.** The shipped models of `regionnet`, `drfi`,
`rank+drfi` and `transfer` were made from 800 photos of MSRA10K (Cheng et al. 2015) and 5200 of DUTS-TR
(Wang et al. 2017), and every method was tuned on 300 more photos of those two sets. Near-duplicates of
the test photos above were removed from the training data. MSRA1000 has the same source as MSRA10K,
so its scores still favour the trained methods.

## What was not run

| paper | data sets | baselines |
|---|---|---|
| Two-stage ranking (Qi et al.) | MSRA10K, the rest of DUT-OMRON | PCA, HS, BMS, MC, DSR, HDCT, WCTR |
| Saliency transfer (Li et al.) | SED1, SED2, SOD, iCoSeg, the rest of MSRA1000 | RBD, DSR, MC, HDCT, HS, BSCA, BL, TLLT, AH |

To add one, give [`fastsal eval`](evaluation.md) the data set, or the baseline's maps with `--maps`.
"""  # noqa: E501

UNSTRETCHED_SECTION = """
## Without stretching

`{method}` leaves the map of an image with no clear subject dark. Its MAE, both ways:

{table}
"""


def score(name, methods, every, *, normalize=True):
    """Each method's `Scores` on one set."""
    photos, masks = (
        dict(sorted(files.items())[::every]) for files in find_dataset(inputs.data_set(name))
    )
    comparison = compare(
        Dataset(photos, masks),
        Scoring(normalize=normalize),
        methods={method: get_method(method) for method in methods},
        progress=partial(progress, label=name),
    )
    if comparison.left_out:
        raise click.ClickException(f"{name} is incomplete: {comparison.left_out[0]}")
    return {entry.label: entry.scores for entry in comparison.entries}


def score_table(scores, quoted, times=None):
    rows = [["", "time", *(column.heading for column in SHOWN)]]
    named = [(f"`{name}`", times and times[name], each) for name, each in scores.items()]
    named += [(f"{peer.name}, *quoted*", peer.time, peer) for peer in quoted]
    for name, time, each in named:
        figures = (getattr(each, column.score, None) for column in SHOWN)
        cells = ("" if figure is None else f"{figure:.3f}" for figure in figures)
        rows.append([name, as_ratio(time) if time else "", *cells])
    return markdown_table(rows if times else [[name, *cells] for name, _, *cells in rows])


def unstretched_section(scores, every):
    plain = [score(name, [UNSTRETCHED], every, normalize=False)[UNSTRETCHED] for name in SETS]
    rows = [
        ["MAE", "ECSSD", "MSRA1000", "DUT-OMRON"],
        ["stretched", *(f"{scores[name][UNSTRETCHED].mae:.4f}" for name in SETS)],
        ["not stretched", *(f"{each.mae:.4f}" for each in plain)],
    ]
    return UNSTRETCHED_SECTION.format(method=UNSTRETCHED, table=markdown_table(rows))


def cpu_name():
    info = Path("/proc/cpuinfo")
    found = info.exists() and re.search(r"model name\s*: (.*)", info.read_text())
    return found[1] if found else platform.processor() or platform.machine()


@click.command(cls=Command, help=__doc__)
@click.option(
    "-m", "--method", "methods", type=options.METHOD_NAME, multiple=True, default=list(METHODS)
)
@click.option("--every", type=click.IntRange(min=1), default=1, help="Score every Nth photo only.")
@click.option("--output", type=click.Path(file_okay=False, path_type=Path), default=DOCS)
def main(methods, every, output):
    if not inputs.data_set("ecssd"):
        raise click.UsageError("FASTSAL_DATA is not set")
    cv2.setNumThreads(1)
    trial = Trial(max(TIMED_PHOTOS // every, 1), passes=1)
    times = {
        method: trial.time(partial(full_map, method=method), trial.photos) / trial.yardstick
        for method in methods
    }
    scores = {name: score(name, methods, every) for name in SETS}
    page = PAGE.format(
        plot=PLOT,
        timed=len(trial.photos),
        yardstick=1000 * trial.yardstick,
        cpu=cpu_name(),
        peer_yardstick=peers.YARDSTICK_MS,
        ecssd=score_table(scores["ecssd"], peers.ECSSD, times),
        peer_notes="\n".join(f"- {peer.name}: {peer.note}." for peer in peers.ECSSD),
        msra1000=score_table(scores["msra1000"], peers.MSRA1000),
        omron=score_table(scores["omron"], ()),
        unstretched=unstretched_section(scores, every) if UNSTRETCHED in methods else "",
        **{f"{name}_count": scores[name][methods[0]].count for name in SETS},
    )
    ours = [
        Point(name, times[name], each.mae, each.max_f) for name, each in scores["ecssd"].items()
    ]
    quoted = [
        Point(peer.name, peer.time, peer.mae, peer.max_f) for peer in peers.ECSSD if peer.time
    ]
    write_atomically(output / PLOT, accuracy_plot.draw(ours, quoted))
    write_atomically(output / "accuracy.md", page.encode())
    say(f"Wrote {output / 'accuracy.md'} and {output / PLOT}")


if __name__ == "__main__":
    main()
