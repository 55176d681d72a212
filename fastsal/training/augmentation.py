"""Endless variations of a training set, so that a model learns subjects and not the centre."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from fastsal.arrays import U8, Size
from fastsal.stages.resizing import resize
from fastsal.stages.scaling import stretch

Example = tuple[U8, U8]
"""A photo, and its mask from 0 to 255."""

_EMPTY_SCENES = 0.03
_PLAIN_BACKDROPS = 0.03
_SECOND_SUBJECTS = 0.08
_GREY_PHOTOS = 0.08


def draw_example(examples: Sequence[Example], index: int, size: Size, rng: Generator) -> Example:
    """A random variation of `examples[index]` at `size`, or at times a scene with no subject."""
    chance = rng.random()
    if chance < _EMPTY_SCENES + _PLAIN_BACKDROPS:
        scene = empty_scene(size, rng), np.zeros(size[::-1], np.uint8)
        if chance < _EMPTY_SCENES:
            return scene
        return paste(scene, examples[index], rng.uniform(0.25, 1.0), rng)
    rgb, mask = reframe(examples[index], size, rng)
    if chance > 1 - _SECOND_SUBJECTS:
        other = examples[int(rng.integers(len(examples)))]
        rgb, mask = paste((rgb, mask), other, rng.uniform(0.3, 0.7), rng)
    return recolour(rgb, rng), mask


def reframe(example: Example, size: Size, rng: Generator) -> Example:
    """Zoom, shift, tilt and mirror. Subjects come out off centre, cut by the border, or small."""
    rgb, mask = example
    height, width = mask.shape
    zoom = math.exp(rng.uniform(-0.25, 0.45))
    extent = np.exp(rng.uniform(-0.15, 0.15, 2)) / zoom  # of the new frame, in old frames
    centre = 0.5 + rng.uniform(-1, 1, 2) * (abs(1 - extent) / 2 + 0.06)
    tilt = rng.normal(0, 0.15) * (rng.random() < 0.5)
    turn = np.array([[math.cos(tilt), -math.sin(tilt)], [math.sin(tilt), math.cos(tilt)]])
    # Warp at the photo's own resolution; `resize` then averages, as it does at detection.
    frame = np.maximum(np.round(extent * (width, height)), size).astype(int)
    linear = turn * (extent * (width, height) / frame * (rng.choice((-1, 1)), 1))
    offset = centre * (width, height) - 0.5 - linear @ (frame - 1) / 2
    warped = cv2.warpAffine(
        cv2.merge([rgb, mask]),
        np.column_stack([linear, offset]),
        frame.tolist(),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REFLECT,
    )
    colours = np.asarray(cv2.cvtColor(warped, cv2.COLOR_RGBA2RGB), np.uint8)
    return resize(colours, size), np.asarray(cv2.resize(cv2.extractChannel(warped, 3), size))


def paste(scene: Example, example: Example, scale: float, rng: Generator) -> Example:
    """Put the subject of `example` anywhere in `scene`, at `scale` times its share of the frame."""
    rgb, mask = scene[0].copy(), scene[1].copy()
    height, width = (round(side * scale) for side in mask.shape)
    top, left = rng.integers(np.subtract(mask.shape, (height, width)) + 1)
    place = np.s_[top : top + height, left : left + width]
    cover = cv2.resize(example[1], (width, height), interpolation=cv2.INTER_AREA)
    alpha = cover[..., None] / np.float32(255)
    rgb[place] = resize(example[0], (width, height)) * alpha + rgb[place] * (1 - alpha) + 0.5
    mask[place] = np.maximum(mask[place], cover)
    return rgb, mask


def recolour(rgb: U8, rng: Generator) -> U8:
    """Change saturation (to grey at times), white balance, contrast and brightness."""
    grey = rng.random() < _GREY_PHOTOS
    saturation = 0 if grey else math.exp(rng.uniform(-0.4, 0.3))
    mix = saturation * np.eye(3) + (1 - saturation) * np.array([0.299, 0.587, 0.114])
    gains = np.exp(rng.uniform(-0.25, 0.2) + rng.normal(0, 0 if grey else 0.05, (3, 1)))
    offset = 110 * (1 - gains.mean()) + rng.uniform(-20, 20)
    return np.asarray(cv2.transform(rgb, np.column_stack([gains * mix, np.full(3, offset)])))


def empty_scene(size: Size, rng: Generator) -> U8:
    """A flat colour or a smooth gradient, bare or under noise of any grain and strength."""
    width, height = size
    y, x = np.meshgrid(np.linspace(-1, 1, height), np.linspace(-1, 1, width), indexing="ij")
    channels = rng.choice((1, 3), p=(0.3, 0.7))
    start, end = rng.uniform(-30, 285, (2, channels)).clip(0, 255)
    angle, middle = rng.uniform(0, 2 * math.pi), rng.normal(0, 0.4, 2)
    ramp = (
        np.zeros_like(x),
        x * math.cos(angle) + y * math.sin(angle),
        (x, y)[rng.integers(2)],
        np.hypot(x - middle[0], y - middle[1]) ** rng.uniform(1, 2),
    )[rng.choice(4, p=(0.4, 0.25, 0.15, 0.2))]
    scene = start + (end - start) * stretch(ramp.astype(np.float32))[..., None]
    if rng.random() < 0.2:  # each channel its own way, as in a colour chart
        scene = cv2.resize(rng.uniform(0, 255, (2, 2, 3)), size)
    if rng.random() < 0.6:
        grain = np.maximum(np.round(np.divide(size, np.exp(rng.uniform(-1, 1.4)).clip(1))), 1)
        noise = rng.normal(0, math.exp(rng.uniform(0, 4.5)), (*grain.astype(int)[::-1], channels))
        scene = scene + np.atleast_3d(cv2.resize(noise, size))
    return (
        np.broadcast_to(scene, (height, width, 3)).clip(0, 255).round().astype(np.uint8, order="C")
    )
