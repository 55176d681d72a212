"""Making models and reference sets from photos and their masks."""

from fastsal.training.references import build_references
from fastsal.training.trainers import train

__all__ = ["build_references", "train"]
