"""Crops and thumbnails against libvips and smartcrop.py, and the memory of `locate`."""

import multiprocessing
import re
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from unittest.mock import patch

import numpy as np

import fastsal
from bench import inputs
from bench.crops import ASPECTS, CROPPERS, crop_size, shares_kept, write_camera_jpeg
from bench.trial import Row, bounded, versus
from fastsal import cropping
from fastsal.datasets import find_pairs, read_mask
from fastsal.images import load
from fastsal.sheets import DEMO_PHOTO

BAD_LOSS = 0.10
STATUS = Path("/proc/self/status")


def one_thread_libvips():
    import pyvips

    pyvips.concurrency_set(1)
    pyvips.cache_set_max(0)  # else a repeated operation is only looked up
    return pyvips


def percent_bad(cropper, pairs):
    """How many crops keep over ten points less of the mask than the best of their size."""
    losses = []
    for pair in pairs:
        rgb, mask = load(pair.image).rgb(), read_mask(pair.mask)
        for aspect in ASPECTS:
            size = crop_size(rgb, aspect)
            kept, (x, y) = shares_kept(mask, size), cropper(rgb, size)
            losses.append(kept.max() - kept[y, x])
    return round(100 * np.mean(np.array(losses) > BAD_LOSS), 1)


def bad_crop_rows(trial):
    folder = inputs.data_set("ecssd")
    if not folder:
        yield Row("bad crops, %", "not run", detail="needs FASTSAL_DATA")
        return
    one_thread_libvips()
    pairs = find_pairs(folder)
    bad = {name: percent_bad(cropper, pairs[::10]) for name, cropper in CROPPERS.items()}
    ours, rivals = bad.pop("fastsal"), "; ".join(f"{name} {bad[name]}" for name in bad)
    yield bounded("bad crops, %, every 10th photo", ours, at_most=3, detail=rivals)
    yield bounded("bad crops, %, all photos", percent_bad(CROPPERS["fastsal"], pairs), at_most=3)
    with patch.multiple(cropping, TOP_LOSS=0, HEAD_LOSS=0, _is_portrait=lambda *_: False):
        tenth, every = (percent_bad(CROPPERS["fastsal"], some) for some in (pairs[::10], pairs))
    yield Row("  without the preference for tops", f"{every:g}", detail=f"every 10th: {tenth:g}")


def crop_time_rows(trial):
    one_thread_libvips()
    cases = [(rgb, crop_size(rgb, aspect)) for rgb in trial.photos for aspect in ASPECTS]
    ours, libvips, smartcrop = (
        trial.time(lambda case, name=name: CROPPERS[name](*case), cases)
        for name in ("fastsal", "libvips", "smartcrop.py")
    )
    yield versus("choosing a crop", ours, "libvips", libvips, target=3)
    detail = f"smartcrop.py {smartcrop * 1e3:.2f} ms"
    yield Row("choosing a crop", f"{smartcrop / ours:.1f}×", detail=detail)


def thumbnail_rows(trial):
    thumbnail = one_thread_libvips().Image.thumbnail
    with tempfile.TemporaryDirectory() as folder:
        paths = [f"{folder}/photo.jpg"] * 5
        write_camera_jpeg(paths[0], (4000, 3000))
        ours = trial.time(lambda path: fastsal.detect(path).thumbnail((256, 256)), paths)
        theirs = trial.time(lambda p: thumbnail(p, 256, crop="attention").write_to_memory(), paths)
    yield versus("12 MP JPEG to 256×256", ours, "libvips", theirs, target=1)


def megabytes_to_locate(path):
    """The peak of resident memory, over what the process holds after one small photo."""

    def kilobytes(field):
        return int(re.search(rf"{field}:\s*(\d+)", STATUS.read_text())[1])

    fastsal.detect(DEMO_PHOTO).locate()
    idle = kilobytes("VmRSS")
    fastsal.detect(path).locate()
    return round((kilobytes("VmHWM") - idle) * 1024 / 1e6)


def locate_memory_rows(trial):
    name = "locate on 48 MP, extra MB"
    if not STATUS.exists():
        yield Row(name, "not run", detail="needs Linux")
        return
    fastsal.detect(DEMO_PHOTO).locate()  # so that the measured process compiles nothing
    spawn = multiprocessing.get_context("spawn")
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1, spawn) as fresh:
        path = Path(folder, "photo.jpg")
        write_camera_jpeg(path, (8000, 6000))
        extra, stored = fresh.submit(megabytes_to_locate, path).result(), path.stat().st_size
    yield bounded(name, extra, at_most=60, detail=f"a baseline JPEG of {stored / 1e6:.0f} MB")


COMPARISONS = {
    "bad_crops": bad_crop_rows,
    "crop_time": crop_time_rows,
    "thumbnail": thumbnail_rows,
    "locate_memory": locate_memory_rows,
}
