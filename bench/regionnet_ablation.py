"""Print what each part of regionnet is worth, as rows of a Markdown table.

    python -m bench.regionnet_ablation TRAINING_SET TEST_SET [--epochs N] [--only WORDS]...

Each row trains a network from scratch with one thing changed. It needs the extra `train`.
"""

import argparse
from contextlib import ExitStack
from unittest.mock import patch

import cv2
import numpy as np

import fastsal
from fastsal.batch.process import dedicate_process
from fastsal.datasets import find_pairs
from fastsal.images import to_uint8
from fastsal.kernels.lab import rgb_to_lab
from fastsal.stages import network_inputs as inputs
from fastsal.stages.cues import background_cues
from fastsal.stages.network import Network
from fastsal.stages.regions import Regions
from fastsal.stages.resizing import resize

TRAINER = "fastsal.training.regionnet"


def with_background_cues(rgb):
    """The network's inputs, and the transfer paper's other five cues."""
    usual = inputs.network_inputs(rgb)
    lab = rgb_to_lab(resize(rgb, usual.labels.shape))
    cues = background_cues(lab, Regions.from_labels(usual.labels, usual.area.size, lab))
    grid = 3 * cues.T.reshape(*usual.area.shape, -1) - 1.5
    return usual._replace(features=np.dstack([usual.features, grid]))


def unvaried(examples, index, size, rng):
    rgb, mask = examples[index]
    return resize(rgb, size), cv2.resize(mask, size)


def without_graph():
    """Each node gets a message from itself alone."""
    layers = [
        layer._replace(source=layer.source.replace(".similar", ".values"))
        for layer in Network.LAYERS
        if not layer.name.endswith((".hints", ".keys", ".similar"))
    ]
    return patch.object(Network, "LAYERS", tuple(layers))


def variants():
    """The patches that make each row."""
    no_cues = patch.object(
        inputs, "surroundedness_cues", lambda lab: np.zeros((5, *lab.shape[1:]), np.float32)
    )
    no_superpixels = patch.object(inputs, "_COMPACTNESS", 1e6)
    return {
        "all parts": [],
        "without surroundedness": [no_cues],
        "with the boundary and hull cues": [
            patch.dict(inputs.CHANNELS, features=inputs.CHANNELS["features"] + 5),
            patch(f"{TRAINER}.network_inputs", with_background_cues),
            patch("fastsal.methods.regionnet.network_inputs", with_background_cues),
        ],
        "without the fully connected graph": [without_graph()],
        "squares for superpixels": [no_superpixels],
        "neither paper: a plain CNN": [no_cues, without_graph(), no_superpixels],
        "without augmentation": [patch(f"{TRAINER}.draw_example", unvaried)],
    }


def run(label, patches, training_set, test_set, **options):
    from fastsal.training.regionnet import train_regionnet

    pairs = find_pairs(test_set)
    with ExitStack() as stack:
        for change in patches:
            stack.enter_context(change)
        model = train_regionnet(find_pairs(training_set), **options)
        maps = (to_uint8(fastsal.detect(pair.image, model=model).map) for pair in pairs)
        scores = fastsal.evaluate(maps, (pair.mask for pair in pairs))
    print(
        f"| {label} | {scores.max_f:.3f} | {scores.mae:.3f} | {scores.weighted_f:.3f} |", flush=True
    )


def main():
    parser = argparse.ArgumentParser("python -m bench.regionnet_ablation", description=__doc__)
    parser.add_argument("training_set")
    parser.add_argument("test_set")
    parser.add_argument("--epochs", type=int, default=4)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", action="append", metavar="WORDS", help="rows with these words")
    args = parser.parse_args()
    dedicate_process()
    print("| variant | max-F | MAE | wF |\n|---|---|---|---|")
    for label, patches in variants().items():
        if any(words in label for words in args.only or [""]):
            run(
                label, patches, args.training_set, args.test_set, epochs=args.epochs, seed=args.seed
            )


if __name__ == "__main__":
    main()
