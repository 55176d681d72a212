"""`detect_many`, and the library under threads, `fork` and `spawn`."""

import io
import itertools
import multiprocessing
import pickle
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from PIL import Image, ImageSequence

import fastsal
from fastsal import ImageError, OptionError, detect
from fastsal.images import encode
from fastsal.methods import METHODS, get_method

detect_many = partial(fastsal.detect_many, method="rank", jobs=3)


@pytest.fixture
def frames(scene):
    return [np.roll(scene[0][::3, ::3], -9 * shift, axis=1) for shift in range(7)]


def assert_maps_of(results, images, method="rank"):
    for result, image in zip(results, images, strict=True):
        np.testing.assert_array_equal(result.map, detect(image, method=method).map)


def test_every_kind_of_source_in_order(frames, tmp_path):
    path = tmp_path / "a.png"
    path.write_bytes(encode(frames[0], ".png"))
    data = [encode(frame, ".png") for frame in frames[1:3]]
    sources = [path, data[0], io.BytesIO(data[1]), Image.fromarray(frames[3]), frames[4]]
    assert_maps_of(detect_many(sources), frames[:5])
    assert_maps_of(detect_many(np.stack(frames)), frames)


def test_an_endless_source_may_reuse_its_buffer(frames):
    taken = []

    def camera():
        buffer = np.empty_like(frames[0])
        for frame in itertools.cycle(frames):
            taken.append(np.copyto(buffer, frame))
            yield buffer

    results = detect_many(camera())
    assert not taken
    assert_maps_of(list(itertools.islice(results, 7)), frames)
    assert len(taken) <= 7 + 2 * 3


def test_the_frames_of_one_pillow_image(frames):
    file = io.BytesIO()
    first, *rest = map(Image.fromarray, frames)
    first.save(file, "TIFF", save_all=True, append_images=rest)
    assert_maps_of(list(detect_many(ImageSequence.Iterator(Image.open(file)))), frames)


@pytest.mark.parametrize("bad", ["missing.jpg", b"no image", None])
@pytest.mark.parametrize("jobs", [1, 3])
def test_an_error_is_raised_or_returned_in_its_turn(frames, bad, jobs):
    images = [frames[0], bad, frames[1]]
    first, error, last = detect_many(images, errors="return", jobs=jobs)
    assert isinstance(error, ImageError)
    assert_maps_of([first, last], frames[:2])
    results = detect_many(images, jobs=jobs)
    assert_maps_of([next(results)], frames[:1])
    with pytest.raises(ImageError):
        next(results)


@pytest.mark.parametrize(
    ("images", "options"),
    [
        ("photos", {}),
        (np.zeros((9, 9, 3), np.uint8), {}),
        (io.BytesIO(), {}),
        (Image.new("L", (9, 9)), {}),
        ([], {"errors": "ignore"}),
        ([], {"method": "best"}),
        ([], {"jobs": 0}),
    ],
)
def test_mistakes_are_refused_at_the_call(images, options):
    with pytest.raises(OptionError):
        detect_many(images, **options)


@pytest.mark.parametrize("name", METHODS)
def test_a_method_pickles_and_is_safe_from_many_threads(frames, name):
    method = pickle.loads(pickle.dumps(get_method(name)))
    assert repr(method) == repr(get_method(name))
    with ThreadPoolExecutor(7) as threads:
        results = list(threads.map(partial(detect, method=method), frames))
    assert_maps_of(results, frames, name)


@pytest.mark.parametrize("name", METHODS)
def test_a_result_does_not_depend_on_where_arrays_lie_in_memory(frames, rng, name):
    """A compiler may choose between a scalar and a vector sum by comparing addresses."""
    maps, clutter = set(), []
    for _ in range(25):
        clutter = clutter[-rng.integers(1, 30) :] + list(map(np.ones, 2 ** rng.integers(5, 16, 5)))
        maps.add(detect(frames[0], method=name).map.tobytes())
    assert len(maps) == 1


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("start", ["fork", "spawn"] if sys.platform == "linux" else ["spawn"])
def test_in_processes_after_use_in_their_parent(frames, start):
    list(fastsal.detect_many(frames, jobs=2))
    with ProcessPoolExecutor(2, multiprocessing.get_context(start)) as processes:
        *results, error = fastsal.detect_many([*frames, "no"], executor=processes, errors="return")
    assert_maps_of(results, frames, "regionnet")
    assert isinstance(error, ImageError)


@pytest.mark.skipif(sys.platform != "linux", reason="loaders fork on Linux")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_in_the_workers_of_a_pytorch_style_loader(frames):
    """Forked daemons that inherit a method which their parent has used, and start threads."""
    method, context = get_method("regionnet"), multiprocessing.get_context("fork")
    expected = [detect(frame, method=method).map for frame in frames]
    queue = context.Queue()

    def load():
        queue.put([result.map for result in detect_many(frames, method=method)])

    workers = [context.Process(target=load, daemon=True) for _ in range(2)]
    for worker in workers:
        worker.start()
    for _ in workers:
        np.testing.assert_array_equal(queue.get(timeout=300), expected)
    for worker in workers:
        worker.join()
