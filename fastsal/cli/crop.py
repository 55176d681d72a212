"""`fastsal crop`."""

from collections.abc import Callable
from typing import Any

import click

from fastsal.cli.console import Command
from fastsal.cli.per_image import keep_metadata, write_pictures, writing
from fastsal.errors import OptionError
from fastsal.geometry import Box


class _Form(click.ParamType):
    """A value that `parse` reads, and that looks like `example`."""

    def __init__(self, name: str, example: str, parse: Callable[[str], object]) -> None:
        self.name, self._example, self._parse = name, example, parse

    def convert(self, value: Any, param: Any, ctx: Any) -> object:
        try:
            return self._parse(value)
        except (TypeError, ValueError):
            self.fail(f"expected something like {self._example}, not {value!r}", param, ctx)


def _size(text: str) -> tuple[int, int]:
    width, height = map(int, text.lower().replace("×", "x").split("x"))
    return width, height


def _aspect(text: str) -> tuple[float, float]:
    width, colon, height = text.replace("/", ":").partition(":")
    return float(width), float(height) if colon else 1.0


def _margin(text: str) -> float:
    if text.endswith("%"):
        return float(text[:-1]) / 100
    if float(text) >= 1:  # pixels, per cent or a fraction?
        raise ValueError(text)
    return float(text)


def _box(text: str) -> Box:
    return Box(*map(int, text.split(",")))


@click.command("crop", cls=Command)
@click.option(
    "--size",
    "sizes",
    type=_Form("WxH", "300x200", _size),
    metavar="WxH",
    multiple=True,
    help="A thumbnail of exactly this size, such as 300x200.",
)
@click.option(
    "--aspect",
    "aspects",
    type=_Form("W:H", "16:9", _aspect),
    multiple=True,
    help="The largest crop of this shape, such as 16:9, not resized.",
)
@click.option("--subject", is_flag=True, help="A tight crop around the subject, not resized.")
@click.option(
    "--margin",
    type=_Form("N%", "3% or 0.03", _margin),
    help="Room around the subject. It makes --size and --aspect tight too.  [--subject: 3%]",
)
@click.option(
    "--keep",
    type=_Form("X,Y,W,H", "40,20,100,120", _box),
    multiple=True,
    help="A box, such as a face, that each crop must contain.",
)
@keep_metadata
@writing
def command(sizes: tuple[Any, ...], aspects: tuple[Any, ...], **given: Any) -> None:
    """Write crops that keep the subject.

    IN is a file, a folder, a URL, or - for one image on stdin. Repeat or mix --size, --aspect and
    --subject for several crops from one detection, named like photo-300x200.jpg.
    """
    from fastsal.batch.products import Crops

    if not (sizes or aspects or given["subject"]):
        raise OptionError("say which crop, with --size, --aspect or --subject")
    write_pictures(
        Crops, sizes=tuple(sorted(set(sizes))), aspects=tuple(sorted(set(aspects))), **given
    )
