"""Labelled pictures side by side: a method's stages, and the demo."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from fastsal.arrays import F32, U8
from fastsal.images import to_uint8
from fastsal.result import Saliency

DEMO_PHOTO = Path(__file__).parent / "data" / "coffee.jpg"
DEMO_CREDIT = "Photo: Rachel Michetti, courtesy of Pikolo Espresso Bar (CC0)"

Panel = tuple[str, Image.Image]

_PANEL_SIDE, _MIN_PANEL_WIDTH, _MAX_COLUMNS = 360, 170, 5
_GAP, _LABEL_HEIGHT, _FONT_SIZE = 16, 28, 16
_PAPER, _FRAME, _INK, _FAINT_INK, _MARK = "#ffffff", "#d0d7de", "#1f2328", "#6e7781", "#00e5ff"
_BACKDROP = "#17414f"
_CHECK_SIDE, _CHECK_GREYS = 10, (255, 224)


def stage_sheet(saliency: Saliency) -> Image.Image:
    """The photo, each of the method's stages and the final map, in reading order."""
    scale = _PANEL_SIDE / max(saliency.size)
    width, height = (max(round(side * scale), 1) for side in saliency.size)

    def shown(stage: F32 | U8) -> Image.Image:
        return Image.fromarray(to_uint8(stage)).resize((width, height), Image.Resampling.BOX)

    panels = [
        ("photo", saliency.photo.render(size=(width, height))),
        *((name, shown(stage)) for name, stage in saliency.stages.items()),
        ("result", shown(saliency.preview())),
    ]
    columns = math.ceil(len(panels) / math.ceil(len(panels) / _MAX_COLUMNS))
    if len(panels) > 4:
        columns = min(columns, math.ceil(math.sqrt(2 * len(panels))))
    return lay_out([panels[start : start + columns] for start in range(0, len(panels), columns)])


def demo_sheet(saliency: Saliency, *, credit: str = "") -> Image.Image:
    """What the commands make of a photo."""
    width, height = size = _PANEL_SIDE, round(_PANEL_SIDE * saliency.size[1] / saliency.size[0])

    def shown(image: Image.Image) -> Image.Image:
        return image.resize(size, Image.Resampling.LANCZOS)

    photo = saliency.photo.render(size=size)
    first = [
        ("photo", photo),
        ("detect", shown(Image.fromarray(to_uint8(saliency.map)))),
        ("cutout", shown(saliency.cutout())),
    ]
    portrait = round(height * 9 / 16)
    wide = 2 * width - height - portrait - _GAP  # fills the row
    on_colour = saliency.cutout(background=_BACKDROP).crop(saliency.crop_box((wide, height)).ltrb)
    second = [
        ("locate", _with_location(photo, saliency)),
        ("crop 1:1", saliency.thumbnail((height, height))),
        ("crop 9:16", saliency.thumbnail((portrait, height))),
        ("cutout on a colour", on_colour.resize((wide, height), Image.Resampling.LANCZOS)),
    ]
    return lay_out([first, second], footnote=credit, min_width=0)


def _with_location(photo: Image.Image, saliency: Saliency) -> Image.Image:
    marked = photo.copy()
    draw, scale = ImageDraw.Draw(marked), photo.width / saliency.size[0]
    if box := saliency.box():
        draw.rounded_rectangle([edge * scale for edge in box.ltrb], 4, outline=_MARK, width=3)
    draw.circle([part * scale for part in saliency.focus], 6, fill=_MARK, outline=_INK)
    return marked


def lay_out(
    rows: Sequence[Sequence[Panel]], *, footnote: str = "", min_width: int = _MIN_PANEL_WIDTH
) -> Image.Image:
    font = ImageFont.load_default(_FONT_SIZE)
    placed, right, y = [], 0, _GAP // 2
    for row in rows:
        x = _GAP
        for label, image in row:
            placed.append((label, image, x, y + _LABEL_HEIGHT))
            x += max(image.width, min_width) + _GAP
        right = max(right, x)
        y += _LABEL_HEIGHT + max(image.height for _, image in row) + _GAP // 2
    sheet = Image.new("RGB", (right, y + (_LABEL_HEIGHT if footnote else _GAP // 2)), _PAPER)
    draw = ImageDraw.Draw(sheet)
    for label, image, x, top in placed:
        draw.text((x, top - _GAP // 2), label, _INK, font, anchor="ls")
        draw.rectangle((x - 1, top - 1, x + image.width, top + image.height), _FRAME)
        sheet.paste(_on_checks(image), (x, top))
    draw.text((right - _GAP, y), footnote, _FAINT_INK, ImageFont.load_default(13), anchor="ra")
    return sheet


def _on_checks(image: Image.Image) -> Image.Image:
    """Show transparency as image editors do."""
    if image.mode != "RGBA":
        return image
    y, x = np.indices((image.height, image.width)) // _CHECK_SIDE
    checks = Image.fromarray(np.array(_CHECK_GREYS, np.uint8)[(x + y) % 2])
    return Image.alpha_composite(checks.convert("RGBA"), image)
