"""The images and problems that the benchmarks run on."""

import os
from pathlib import Path

import cv2
import numpy as np
from skimage import data

import fastsal
from fastsal.images import load
from fastsal.kernels.contrast import contrast_weights
from fastsal.kernels.lab import rgb_to_lab
from fastsal.stages.cues import saliency_features
from fastsal.stages.regions import superpixels
from fastsal.stages.resizing import resize

SIZE = (400, 300)
SIZES = {
    "64x64": (64, 64),
    "400x300": SIZE,
    "2MP": (1632, 1224),
    "12MP": (4000, 3000),
    "48MP": (8000, 6000),
}
HARD_IMAGES = ("noise", "flat", "stripes", "spiral", "screenshot", "grey")


def data_set(name):
    """The folder of a labelled set under `$FASTSAL_DATA/data`, or None without that variable."""
    root = os.environ.get("FASTSAL_DATA")
    return Path(root, "data", name) if root else None


def photo(size=SIZE):
    """One real photo."""
    return resize(data.coffee(), size)


def bundled_photos():
    """scikit-image's colour photos, 400 px wide."""
    photos = data.coffee(), data.chelsea(), data.rocket(), data.stereo_motorcycle()[0]
    photos += (data.astronaut()[:384],)
    return [resize(rgb.copy(), (400, 400 * rgb.shape[0] // rgb.shape[1])) for rgb in photos]


def hard_image(kind, size=SIZE):
    """One of `HARD_IMAGES`: inputs on which iterative algorithms may be slow."""
    y, x = np.indices(size[::-1], np.float32)
    dx, dy = x - size[0] / 2, y - size[1] / 2
    pixels = {
        "noise": lambda: np.random.default_rng(0).integers(0, 256, (*x.shape, 3), np.uint8),
        "flat": lambda: np.full(x.shape, 128),
        "stripes": lambda: x // 2 % 2 * 255,
        "spiral": lambda: 255 * (np.sin(np.hypot(dx, dy) * 200 / size[0] + np.arctan2(dy, dx)) > 0),
        "screenshot": lambda: _screenshot(size),
        "grey": lambda: cv2.resize(data.camera(), size),
    }[kind]()
    return load(pixels.astype(np.uint8)).rgb()


def _screenshot(size):
    """A window of flat panels and sharp text."""
    screen = np.full((1080, 1440, 3), 250, np.uint8)
    screen[:70], screen[70:, :300], screen[880:960, 1100:1380] = (36, 41, 47), 228, (9, 105, 218)
    for line in range(26):
        for x, text in ((20, f"folder {line}"), (330, f"{line**7:x} The quick brown fox. " * 2)):
            cv2.putText(screen, text, (x, 120 + 36 * line), cv2.FONT_HERSHEY_SIMPLEX, 0.8, (0,) * 3)
    return resize(screen, size)


def lab_image(rgb):
    return np.dstack(rgb_to_lab(rgb))


def cut_problem(rgb, strength):
    """Eq. 7 for the photo's soft region-contrast map, with the weights times `strength`."""
    right, down = contrast_weights(rgb_to_lab(rgb), 10.0)
    return 1 - 2 * fastsal.detect(rgb, method="rc").map, strength * right, strength * down


def hard_cut_problems():
    """Cuts whose flow takes long or winding paths, by name."""
    rng = np.random.default_rng(0)
    noise = rng.uniform(-1, 1, SIZE[::-1]).astype(np.float32)
    seeds = np.zeros_like(noise)
    seeds[:, 0], seeds[:, -1] = -1e6, 1e6
    right, down = contrast_weights(rgb_to_lab(hard_image("spiral")), 10.0)
    return {
        "noise": (noise, np.ones_like(right), np.ones_like(down)),
        "spiral": (noise, 50 * right, 50 * down),
        "seeds": (seeds, *(rng.random(edges.shape, np.float32) for edges in (right, down))),
    }


def flow_problem(rgb):
    """The photo's SF image under a smooth warp of up to 40 px, that image, and the true flow."""
    lab = rgb_to_lab(rgb)
    features = np.dstack(saliency_features(lab, superpixels(lab, 250)))
    height, width = rgb.shape[:2]
    y, x = np.indices((height, width), np.float32)
    bulge = np.sin(x * np.pi / width) * np.sin(y * np.pi / height)
    u, v = 40 * bulge, -25 * bulge * np.cos(x * np.pi / width)
    layers = [cv2.remap(layer, x + u, y + v, cv2.INTER_LINEAR) for layer in cv2.split(features)]
    return np.dstack(layers), features, np.dstack([u, v])
