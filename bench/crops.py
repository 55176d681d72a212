"""Four ways to choose a crop, and a picture of their choices.

python -m bench.crops docs/images/crops.jpg
"""

import sys

import cv2
import numpy as np
from PIL import Image
from skimage import data

import fastsal
from bench import inputs
from fastsal import Box, images, sheets
from fastsal.cropping import largest_crop

ASPECTS = (1, 9 / 16, 16 / 9)


def by_fastsal(rgb, size):
    return fastsal.detect(rgb).crop_box(aspect=size).xywh[:2]


def by_libvips(rgb, size):
    import pyvips

    image = pyvips.Image.new_from_memory(rgb.data, *rgb.shape[1::-1], 3, "uchar")
    cropped = image.smartcrop(*size, interesting="attention")
    return -cropped.xoffset, -cropped.yoffset


def by_smartcrop(rgb, size):
    import smartcrop

    best = smartcrop.SmartCrop().crop(Image.fromarray(rgb), *size, min_scale=1)["top_crop"]
    return best["x"], best["y"]


def by_centre(rgb, size):
    return (rgb.shape[1] - size[0]) // 2, (rgb.shape[0] - size[1]) // 2


CROPPERS = {
    "fastsal": by_fastsal,
    "libvips": by_libvips,
    "smartcrop.py": by_smartcrop,
    "centre": by_centre,
}
"""Each takes a photo and a crop's size, and gives the crop's top left corner."""


def crop_size(rgb, aspect):
    return largest_crop(None, rgb.shape[1::-1], aspect, None).xywh[2:]


def shares_kept(mask, size):
    """The share of the mask inside a crop of `size`, for every top left corner."""
    sums, (w, h) = cv2.integral(mask.view(np.uint8)), size
    return (sums[h:, w:] - sums[:-h, w:] - sums[h:, :-w] + sums[:-h, :-w]) / max(sums[-1, -1], 1)


def write_camera_jpeg(path, size):
    """An enlarged sample, with grain that brings the file to a camera's bits per pixel."""
    grain = np.random.default_rng(0).integers(0, 16, (*size[::-1], 3), np.uint8)
    images.save(cv2.add(inputs.photo(size), grain), path, quality=95, overwrite=True)


def draw_comparison(path):
    rows = []
    for rgb, aspect in [
        (data.astronaut(), 16 / 9),
        (images.load(data.camera()).rgb(), 16 / 9),
        (data.coffee(), 9 / 16),
        (data.chelsea(), 9 / 16),
    ]:
        photo, size = Image.fromarray(rgb), crop_size(rgb, aspect)
        row = [("photo", photo)]
        for name, cropper in CROPPERS.items():
            row.append((name, photo.crop(Box(*cropper(rgb, size), *size).ltrb)))
        for _, panel in row:
            panel.thumbnail((180, 180))
        rows.append(row)
    images.save(sheets.lay_out(rows, min_width=180), path, quality=85, overwrite=True)


class CameraPhoto:
    """From a JPEG file to a result, for asv."""

    params = ("12 MP", "48 MP")
    param_names = ("size",)

    def setup_cache(self):
        for name, size in zip(self.params, ((4000, 3000), (8000, 6000)), strict=True):
            write_camera_jpeg(f"{name}.jpg", size)

    def setup(self, _):
        fastsal.detect(sheets.DEMO_PHOTO).locate()

    def time_thumbnail(self, name):
        fastsal.detect(f"{name}.jpg").thumbnail((256, 256))

    def time_cutout(self, name):
        fastsal.detect(f"{name}.jpg").cutout()

    def peakmem_locate(self, name):
        fastsal.detect(f"{name}.jpg").locate()


if __name__ == "__main__":
    draw_comparison(*sys.argv[1:])
