"""The scores of a set of maps, and the running sums that make them."""

from array import array
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from fastsal.arrays import F64
from fastsal.errors import DatasetError
from fastsal.evaluation.metrics import Curves, Row, f_measure
from fastsal.kernels.tallies import LEVELS


@dataclass(frozen=True, eq=False)
class Scores:
    """How well saliency maps match their masks. Each figure is a mean over the images.

    Attributes
    ----------
    count, empty_masks, full_masks : int
        The images scored, and those among them whose mask is all background or all foreground.
    mae : float
        Mean absolute error: the one score where lower is better.
    max_f : float
        The best F, over 256 thresholds, of the mean precision and the mean recall.
    max_mean_f, mean_f : float
        The maximum and the mean, over the thresholds, of the images' mean F. `max_mean_f` is the
        max-F of pysodmetrics, and is never above `max_f`.
    adaptive_precision, adaptive_recall, adaptive_f, adaptive_e : float
        At each map's own threshold: twice its mean, and at most 1.
    weighted_precision, weighted_recall, weighted_f, weighted_f_03 : float
        Margolin's weighted measures. F has the β² of `weighted_beta2`, and in the last, 0.3.
    s_measure, max_e, mean_e : float
        Structure measure, and the maximum and the mean of enhanced alignment over the thresholds.
    auc : float
        The area under each image's ROC curve.
    curves : Curves
        Mean `precision`, `recall`, `f`, `e` and `false_positive_rate`, each of shape (256,).
    per_image : dict of str to ndarray of shape (count,)
        The scores that need no common threshold, and `foreground`, each mask's share of its image.
    """

    count: int
    empty_masks: int
    full_masks: int
    mae: float
    max_f: float
    max_mean_f: float
    mean_f: float
    adaptive_precision: float
    adaptive_recall: float
    adaptive_f: float
    weighted_precision: float
    weighted_recall: float
    weighted_f: float
    weighted_f_03: float
    s_measure: float
    max_e: float
    mean_e: float
    adaptive_e: float
    auc: float
    curves: Curves = field(repr=False)
    per_image: dict[str, F64] = field(repr=False)

    def to_dict(self) -> dict[str, float]:
        """The counts and scores by name, without `curves` and `per_image`."""
        return {item.name: getattr(self, item.name) for item in fields(self) if item.repr}


class Tally:
    """Adds up images' results, in memory that grows by one row of numbers an image."""

    def __init__(self, beta2: float) -> None:
        self._beta2 = beta2
        self._rows = array("d")
        self._curves = np.zeros((len(Curves._fields), LEVELS))

    def add(self, row: Row, curves: Curves) -> None:
        self._rows.extend(row)
        self._curves += curves

    def scores(self) -> Scores:
        if not self._rows:
            raise DatasetError("there are no maps to score")
        columns = np.array(self._rows).reshape(-1, len(Row._fields)).T
        per_image = dict(zip(Row._fields, columns, strict=True))
        means: dict[str, Any] = {name: float(column.mean()) for name, column in per_image.items()}
        del means["foreground"]
        foreground = per_image["foreground"]
        curves = Curves(*self._curves / len(foreground))
        return Scores(
            count=len(foreground),
            empty_masks=int((foreground == 0).sum()),
            full_masks=int((foreground == 1).sum()),
            max_f=float(f_measure(curves.precision, curves.recall, self._beta2).max()),
            max_mean_f=float(curves.f.max()),
            mean_f=float(curves.f.mean()),
            max_e=float(curves.e.max()),
            mean_e=float(curves.e.mean()),
            curves=curves,
            per_image=per_image,
            **means,
        )
