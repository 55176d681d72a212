"""The table of trainers, and `train`, which runs one and scores its model."""

import inspect
from collections.abc import Callable, Iterator
from importlib import import_module
from typing import Any

import numpy as np

from fastsal.api import detect
from fastsal.arrays import U8
from fastsal.datasets import Pair, find_pairs
from fastsal.errors import ImageError, OptionError, check_range
from fastsal.evaluation import evaluate
from fastsal.files import StrPath
from fastsal.images import to_uint8
from fastsal.methods import DEFAULT_METHOD, Method, get_method
from fastsal.models import StoredModel
from fastsal.training.progress import Progress, silent

TRAINERS = {"regionnet": "regionnet.train_regionnet", "drfi": "drfi.train_drfi"}
"""Each is called as `trainer(pairs, *, seed, validation, progress, **its_own_options)`."""

_HOLD_OUT_EVERY = 20
_MOST_HELD_OUT = 500


def train(
    dataset: StrPath | None = None,
    *,
    method: str = DEFAULT_METHOD,
    images: StrPath | None = None,
    masks: StrPath | None = None,
    validation: StrPath | None = None,
    seed: int = 0,
    progress: Progress = silent,
    **options: Any,
) -> StoredModel:
    """Fit a method's model to photos and their masks. It needs the extra `train`.

    Parameters
    ----------
    dataset : path
        A folder with the folders `images` and `masks`, or with a .png mask beside each .jpg.
    method : {"regionnet", "drfi"}
        A `drfi` model also serves `rank+drfi`.
    images, masks : path, optional
        Name either folder outright.
    validation : path, optional
        A data set to score the model on. By default, one pair in 20 is held out, up to 500.
    seed : int
        The same seed and data give the same model.
    progress : callable, optional
        Called as `progress(task, done, total, note="")`. The last note is the validation score.
    **options
        `epochs` for `regionnet`; `trees` for `drfi`.

    Returns
    -------
    model
        Pass it to `detect` as `model`, or write it to a file with its `save`.

    Raises
    ------
    DatasetError, ImageError, OptionError
    """
    trainer = _trainer(method)
    check_range("seed", seed, 0, 2**32 - 1, whole=True)
    if unknown := options.keys() - (inspect.signature(trainer).parameters.keys() - {"pairs"}):
        raise OptionError(f"training {method} has no option {', '.join(sorted(unknown))}")

    pairs = find_pairs(dataset, images=images, masks=masks)
    if validation is None:
        pairs, held_out = _hold_out(pairs, seed)
    else:
        held_out = find_pairs(validation)
    model = trainer(pairs, seed=seed, validation=held_out, progress=progress, **options)
    _validate(get_method(method, model=model), held_out, progress)
    return model


def _trainer(method: str) -> Callable[..., StoredModel]:
    if not isinstance(method, str) or method not in TRAINERS:
        raise OptionError(f"the methods that train are {' and '.join(TRAINERS)}, not {method!r}")
    module, name = TRAINERS[method].split(".")
    try:
        return getattr(import_module(f"{__package__}.{module}"), name)
    except ModuleNotFoundError as error:
        advice = "pip install 'fastsal[train]'"
        raise OptionError(f"training {method} needs {error.name}: {advice}") from error


def _hold_out(pairs: list[Pair], seed: int) -> tuple[list[Pair], list[Pair]]:
    count = min(len(pairs) // _HOLD_OUT_EVERY, _MOST_HELD_OUT)
    chosen = set(np.random.default_rng(seed).permutation(len(pairs))[:count].tolist())
    kept = [pair for i, pair in enumerate(pairs) if i not in chosen]
    return kept, [pairs[i] for i in sorted(chosen)]


def _validate(method: Method, pairs: list[Pair], progress: Progress) -> None:
    """Report the score. The model is finished, so a bad file here must not cost it."""
    total = len(pairs)

    def maps() -> Iterator[U8]:
        for done, pair in enumerate(pairs):
            progress("validating", done, total)
            yield to_uint8(detect(pair.image, method=method).map)

    note = f"not validated: that needs {_HOLD_OUT_EVERY} pairs, or a validation set"
    if pairs:
        try:
            scores = evaluate(maps(), (pair.mask for pair in pairs))
            photos = "1 photo" if total == 1 else f"{total} photos"
            note = (
                f"validation on {photos}: max-F {scores.max_f:.3f}, MAE {scores.mae:.3f},"
                f" weighted F {scores.weighted_f:.3f}"
            )
        except ImageError as error:
            note = f"not validated: {error}"
    progress("validating", total, total, note)
