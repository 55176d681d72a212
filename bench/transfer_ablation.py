"""Print what each departure from the transfer paper is worth, as a Markdown table.

    python -m bench.transfer_ablation TRAINING_SET TEST_SET [--only WORDS]...

Each row names what it changes from the defaults. References are built from the training set.
"""

import argparse
from dataclasses import replace
from functools import cache, partial

import fastsal
from fastsal.datasets import find_dataset
from fastsal.evaluation.comparison import compare
from fastsal.evaluation.scoring import Scoring
from fastsal.evaluation.tables import markdown_table
from fastsal.methods.transfer import Transfer

PAPER_FLOW = {"shift_cost": 0.0005, "smoothness": 1, "jump_limit": 40}
PAPER_WEIGHTS = {"smoothness": 1, "mask_smoothness": 1}


def variants(training_set):
    """A function that makes each variant, so that only the wanted references get built."""
    build = cache(partial(fastsal.build_references, training_set))

    def optimised(**changes):
        return replace(Transfer().optimisation, **changes)

    return {
        "defaults": Transfer,
        "the paper's references": lambda: Transfer(model=build(selection="paper")),
        "64 cluster means": lambda: Transfer(model=build(count=64)),
        "one neighbour": lambda: Transfer(neighbours=1),
        "the paper's references, one neighbour": lambda: Transfer(
            model=build(selection="paper"), neighbours=1
        ),
        "an 80×60 grid": lambda: Transfer(
            model=build(grid_width=80), max_shift=14, shift_cost=0.0025
        ),
        "equal layer weights": lambda: Transfer(surroundedness_share=0.5),
        "the paper's α, λ and d": lambda: Transfer(**PAPER_FLOW),
        "the best 20 proposals": lambda: Transfer(proposals=20),
        "the paper's weights w": lambda: Transfer(optimisation=optimised(**PAPER_WEIGHTS)),
        "16 levels": lambda: Transfer(optimisation=optimised(levels=16)),
        "no band": lambda: Transfer(optimisation=optimised(band=None)),
        "the paper's form": lambda: Transfer(
            model=build(selection="paper"),
            neighbours=1,
            **PAPER_FLOW,
            surroundedness_share=0.5,
            proposals=20,
            optimisation=optimised(**PAPER_WEIGHTS, band=None),
        ),
        "without flow": lambda: Transfer(max_shift=0),
        "without objectness": lambda: Transfer(proposals=0),
        "without coarse layers": lambda: Transfer(optimisation=optimised(cells=(1,))),
        "without fine layers": lambda: Transfer(optimisation=optimised(cells=(10,))),
    }


def main():
    parser = argparse.ArgumentParser("python -m bench.transfer_ablation", description=__doc__)
    parser.add_argument("training_set")
    parser.add_argument("test_set")
    parser.add_argument("--only", action="append", metavar="WORDS", help="rows with these words")
    args = parser.parse_args()
    methods = {
        label: make()
        for label, make in variants(args.training_set).items()
        if any(words in label for words in args.only or [""])
    }
    if not methods:
        parser.error("--only matches no row")
    entries = compare(find_dataset(args.test_set), Scoring(), methods=methods, jobs=1).entries
    rows = [
        (
            entry.label,
            f"{entry.scores.mae:.3f}",
            f"{entry.scores.weighted_f_03:.3f}",
            f"{entry.milliseconds / entries[0].milliseconds:.1f}×",
        )
        for entry in entries
    ]
    print(markdown_table([("variant", "MAE", "wF.3", "time"), *rows]))


if __name__ == "__main__":
    main()
