"""A comparison as one self-contained HTML page, with its plots beside it as files."""

import io
from base64 import b64encode
from collections.abc import Iterable
from functools import cache
from html import escape
from importlib.resources import files
from pathlib import Path

import cv2
import numpy as np

from fastsal.arrays import U8
from fastsal.datasets import read_mask
from fastsal.errors import ImageError
from fastsal.evaluation.comparison import Comparison
from fastsal.evaluation.plots import PLOTS
from fastsal.evaluation.tables import COLUMNS, as_bytes, cells, notes
from fastsal.files import write_atomically
from fastsal.images import encode, load, to_uint8

PAGE = "index.html"
PLOT_FORMATS = ("svg", "png")
FILES = (PAGE, *(f"{name}.{kind}" for name in PLOTS for kind in PLOT_FORMATS))

CASES = 6
"""The rows of each gallery."""
THUMBNAIL_SIDE = 240


def write_report(comparison: Comparison, folder: Path, *, title: str) -> None:
    """Write `FILES` into `folder`."""
    plots = []
    for name, draw in PLOTS.items():
        figure = draw(comparison.entries)
        for kind in PLOT_FORMATS:
            file = io.BytesIO()
            figure.savefig(file, format=kind, dpi=150)
            write_atomically(folder / f"{name}.{kind}", file.getvalue())
            if kind == "svg":
                plots.append(_image(file.getvalue(), "svg+xml", figure.axes[0].get_title("left")))
    write_atomically(folder / PAGE, as_bytes(_page(comparison, title, plots)))


def _page(comparison: Comparison, title: str, plots: list[str]) -> str:
    # The S-measure ranks the cases because, unlike F, it is meaningful on an empty mask too.
    quality = np.mean([entry.scores.per_image["s_measure"] for entry in comparison.entries], axis=0)
    order = np.argsort(-quality, kind="stable").tolist()
    half = (len(order) + 1) // 2
    best, worst = order[:half][:CASES], order[half:][::-1][:CASES]
    meanings = (f"<dt>{column.heading}</dt><dd>{column.meaning}</dd>" for column in COLUMNS)
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>Saliency on {escape(title)}</title>
<style>{files(__package__).joinpath("report.css").read_text("utf-8")}</style>
</head>
<body>
<h1>Saliency on {escape(title)}</h1>
{_score_table(comparison)}
{_each("p", notes(comparison))}
<details><summary>What the columns mean</summary><dl>
<dt>ms</dt><dd>median time from the decoded photo to the full-size map</dd>{"".join(meanings)}
</dl></details>
{_left_out(comparison.left_out)}
<h2>Plots</h2>
<div class="plots">{"".join(plots)}</div>
{_gallery(comparison, "Best cases, by mean S-measure", best)}
{_gallery(comparison, "Worst cases, by mean S-measure", worst)}
</body>
</html>
"""


def _score_table(comparison: Comparison) -> str:
    headings, *rows = cells(comparison)
    best = {
        heading: (min if heading in ("ms", "MAE") else max)(figures, key=float)
        for heading, *column in list(zip(headings, *rows, strict=True))[1:]
        if len(figures := [cell for cell in column if cell != "-"]) > 1
    }
    lines = [f"<tr>{_each('th', headings)}</tr>"]
    for label, *figures in rows:
        marked = (
            f'<td class="best">{cell}</td>' if cell == best.get(heading) else f"<td>{cell}</td>"
            for heading, cell in zip(headings[1:], figures, strict=True)
        )
        lines.append(f"<tr><th>{escape(label)}</th>{''.join(marked)}</tr>")
    return _table("scores", lines)


def _left_out(lines: list[str]) -> str:
    if not lines:
        return ""
    return f"<details><summary>What was left out</summary><ul>{_each('li', lines)}</ul></details>"


def _gallery(comparison: Comparison, heading: str, cases: list[int]) -> str:
    if not cases:
        return ""
    labels = ["photo", "truth", *(entry.label for entry in comparison.entries)]
    lines = [f"<tr>{_each('th', labels)}</tr>", *(_case(comparison, index) for index in cases)]
    return f"<h2>{heading}</h2>\n{_table('gallery', lines)}"


def _case(comparison: Comparison, index: int) -> str:
    """One row of a gallery. Its maps are made again, since a comparison keeps none."""
    name, (photos, masks) = comparison.names[index], comparison.dataset
    photo = cache(lambda: load(photos[name]))
    mask = read_mask(masks[name])
    try:
        picture = _thumbnail(photo().rgb((THUMBNAIL_SIDE, THUMBNAIL_SIDE)), "photo")
    except (KeyError, ImageError):  # saved maps are scored without their photos
        picture = "no photo<br>"
    row = [picture + escape(name), _thumbnail(to_uint8(mask), "truth")]
    for entry in comparison.entries:
        levels, _ = entry.contender.make_map(name, photo)
        values = comparison.scoring.values(levels, mask.shape)
        mae, s_measure = (entry.scores.per_image[score][index] for score in ("mae", "s_measure"))
        caption = f"S {s_measure:.2f}<br>MAE {mae:.2f}"
        row.append(_thumbnail(to_uint8(values), entry.label) + caption)
    return f"<tr><td>{'</td><td>'.join(row)}</td></tr>"


def _thumbnail(pixels: U8, description: str) -> str:
    height, width = pixels.shape[:2]
    scale = min(THUMBNAIL_SIDE / max(height, width), 1)
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    small = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
    return _image(encode(small, ".jpg", quality=85), "jpeg", description)


def _image(data: bytes, kind: str, description: str) -> str:
    source = f"data:image/{kind};base64,{b64encode(data).decode()}"
    return f'<img alt="{escape(description)}" src="{source}">'


def _table(kind: str, rows: list[str]) -> str:
    return "\n".join([f'<div class="wide"><table class="{kind}">', *rows, "</table></div>"])


def _each(tag: str, texts: Iterable[str]) -> str:
    return "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts)
