"""`detect_many`: the library's loop over images."""

import os
from collections.abc import Generator, Iterable
from concurrent.futures import Executor
from functools import partial
from typing import Literal, overload

from fastsal.api import detect
from fastsal.batch.parallel import ordered_map
from fastsal.errors import FastsalError, OptionError
from fastsal.files import StrPath
from fastsal.images import Photo, Source, load
from fastsal.methods import DEFAULT_METHOD, Method, get_method
from fastsal.models import StoredModel
from fastsal.result import Saliency


@overload
def detect_many(
    images: Iterable[Source],
    *,
    method: str | Method = ...,
    model: StrPath | StoredModel | None = ...,
    jobs: int | None = ...,
    errors: Literal["raise"] = ...,
    executor: Executor | None = ...,
) -> Generator[Saliency, None, None]: ...


@overload
def detect_many(
    images: Iterable[Source],
    *,
    method: str | Method = ...,
    model: StrPath | StoredModel | None = ...,
    jobs: int | None = ...,
    errors: Literal["return"],
    executor: Executor | None = ...,
) -> Generator[Saliency | FastsalError, None, None]: ...


def detect_many(
    images: Iterable[Source],
    *,
    method: str | Method = DEFAULT_METHOD,
    model: StrPath | StoredModel | None = None,
    jobs: int | None = None,
    errors: Literal["raise", "return"] = "raise",
    executor: Executor | None = None,
) -> Generator[Saliency | FastsalError, None, None]:
    """Run `detect` on many images at once, and yield the results lazily, in order.

    Parameters
    ----------
    images : iterable of paths, bytes, open files, PIL images or arrays
        It may be endless: at most two images a job are read ahead. Each is copied as it is taken,
        so a source may reuse its frame buffer or close its file.
    method, model
        As for `detect`.
    jobs : int, optional
        How many images to work on at once. The default is one for each usable core.
    errors : {"raise", "return"}
        Whether a bad image raises its `FastsalError` in its turn, or yields it as its result.
    executor : concurrent.futures.Executor, optional
        Runs the work in place of our threads, and is left open. Give its size as `jobs`.

    Examples
    --------
    >>> boxes = [s.box() for s in detect_many(Path("photos").glob("*.jpg"))]  # doctest: +SKIP
    """
    if errors not in ("raise", "return"):
        raise OptionError(f'errors must be "raise" or "return", not {errors!r}')
    if _is_one_image(images):
        raise OptionError("images must be many images, such as a list or Path(folder).glob('*')")
    configured = get_method(method, model=model)
    # A name spares other processes a copy of the shipped model with every image.
    work = partial(_detect, method if executor and model is None else configured, errors)
    return ordered_map(work, map(_take, images), jobs=jobs, executor=executor, ahead=2)


def _is_one_image(images: object) -> bool:
    shape: tuple[int, ...] = getattr(images, "shape", ())
    is_picture = len(shape) == 2 or (len(shape) == 3 and shape[2] <= 4)
    is_file = isinstance(images, str | bytes) or hasattr(images, "readline")
    return (
        is_picture or is_file or not (hasattr(images, "__iter__") or hasattr(images, "__getitem__"))
    )


def _take(image: Source) -> StrPath | Photo | FastsalError:
    """The image in a form that the caller can no longer change. Workers read paths themselves."""
    if isinstance(image, str | os.PathLike):
        return image
    try:
        return load(image)
    except FastsalError as error:
        return error


def _detect(
    method: str | Method, errors: str, image: StrPath | Photo | FastsalError
) -> Saliency | FastsalError:
    try:
        if isinstance(image, FastsalError):
            raise image
        return detect(image, method=method)
    except FastsalError as error:
        if errors == "raise":
            raise
        return error
