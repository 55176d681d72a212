"""MAE, F, E, S and weighted F together, against pysodmetrics. Needs the extra `sodmetrics`."""

import warnings

import cv2
import numpy as np

import fastsal
from bench.trial import bounded, versus
from fastsal.datasets import read_mask
from fastsal.images import to_uint8


def by_fastsal(case):
    scores = fastsal.evaluate([case[0]], [case[1]])
    return scores.mae, scores.max_mean_f, scores.max_e, scores.s_measure, scores.weighted_f


def by_pysodmetrics(case):
    import py_sod_metrics as sod

    with warnings.catch_warnings(action="ignore"):  # Fmeasure announces its successor
        metrics = sod.MAE(), sod.Fmeasure(), sod.Emeasure(), sod.Smeasure(), sod.WeightedFmeasure()
    found = {}
    for metric in metrics:
        metric.step(*case)
        found |= metric.get_results()
    f, e = (found[name]["curve"].max() for name in ("fm", "em"))
    return found["mae"], f, e, found["sm"], found["wfm"]


def metric_rows(trial):
    results = [fastsal.detect(rgb, method="rank") for rgb in trial.full_photos]
    masks = [read_mask(pair.mask) for pair in trial.pairs] or [each.mask() for each in results]
    cases = [
        (to_uint8(result.map), to_uint8(cv2.resize(to_uint8(mask), result.size) > 128))
        for result, mask in zip(results, masks, strict=True)
    ]
    ours, theirs = trial.time(by_fastsal, cases), trial.time(by_pysodmetrics, cases)
    yield versus("five metrics", ours, "pysodmetrics", theirs, target=5)
    gap = max(abs(np.subtract(by_fastsal(case), by_pysodmetrics(case))).max() for case in cases)
    yield bounded("  largest difference", gap, at_most=1e-4)


COMPARISONS = {"metrics": metric_rows}
