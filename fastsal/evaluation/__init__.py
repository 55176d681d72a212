"""Scoring saliency maps against true masks."""

from fastsal.evaluation.scores import Scores
from fastsal.evaluation.scoring import evaluate

__all__ = ["Scores", "evaluate"]
