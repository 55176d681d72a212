import json
import pickle
import tracemalloc
from dataclasses import dataclass

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from skimage import data

import fastsal
from fastsal import Box, OptionError
from fastsal.images import encode
from fastsal.stages.estimate import Estimate


@dataclass(frozen=True)
class Redness:
    """The red channel as a map, so that each test draws the saliency that it needs."""

    confidence: float | None = None

    def working_size(self, size):
        return min(size[0], 400), min(size[1], 400)

    def __call__(self, rgb):
        size = self.working_size(rgb.shape[1::-1])
        red = cv2.resize(rgb[..., 0], size, interpolation=cv2.INTER_AREA) / np.float32(255)
        return Estimate(red, lambda: {"red": red}, confidence=self.confidence)


def drawing(*boxes, size=(400, 300), red=255):
    rgb = np.full((size[1], size[0], 3), (0, 90, 30), np.uint8)
    for box in boxes:
        rgb[(*box.slices, 0)] = red
    return rgb


def detect(image):
    return fastsal.detect(image, method=Redness())


def found(*boxes, **options):
    return detect(drawing(*boxes, **options))


def test_one_object():
    box = Box(250, 40, 101, 61)
    result = found(box)
    assert result.map.dtype == np.float32
    assert np.array_equal(result.mask(), drawing(box)[..., 0] > 0)
    assert result.box() == box
    assert result.box(margin=0.1) == Box(240, 30, 121, 81)
    assert result.box(margin=1) == Box.from_ltrb(149, 0, 400, 202)
    assert result.focus == (300, 70)
    assert result.focus_fraction == pytest.approx((300.5 / 400, 70.5 / 300))


def test_objects_come_best_first_without_specks():
    small, large, speck = Box(10, 10, 40, 50), Box(200, 100, 120, 50), Box(390, 290, 4, 4)
    result = found(small, large, speck)
    assert [(each.box, each.score) for each in result.objects()] == [(large, 0.75), (small, 0.25)]
    assert result.box() == Box.around(small, large)
    assert large.contains(Box(*result.focus, 1, 1))


def test_focus_lies_on_a_ring():
    rgb = cv2.circle(drawing(), (200, 150), 80, (255, 0, 0), 10)
    x, y = detect(rgb).focus
    assert rgb[y, x, 0] == 255


@pytest.mark.parametrize("red", [0, 20])
def test_no_subject(red):
    result = found(Box(0, 0, 50, 50), red=red)
    assert (result.box(), result.objects(), result.confidence) == (None, [], 0)
    assert (result.focus, result.focus_fraction) == ((200, 150), (0.5, 0.5))
    assert not result.mask().any()
    assert not np.asarray(result.cutout()).any()
    assert result.crop_box(aspect=1) == result.crop_box(1, margin=0.1) == Box(50, 0, 300, 300)
    assert result.crop_box(aspect=2) == Box(0, 50, 400, 200)
    assert result.crop_box() == Box(0, 0, 400, 300)
    assert result.crop_box(1, keep=Box(10, 0, 5, 5)).x == 10


def test_faint_subject_and_confidence():
    box = Box(10, 10, 50, 50)
    result = found(box, red=102)
    assert result.box() == box
    assert result.confidence == pytest.approx(0.4)
    assert not result.mask(threshold=0.5).any()
    assert result.cutout().getpixel((30, 30))[3] == 255
    assert fastsal.detect(drawing(box), method=Redness(0.7)).confidence == 0.7


def test_locate_is_json():
    box = {"x": 100, "y": 30, "width": 41, "height": 21}
    assert json.loads(json.dumps(found(Box(**box)).locate())) == {
        "size": [400, 300],
        "focus": [120, 40],
        "focus_fraction": pytest.approx([120.5 / 400, 0.135], abs=1e-4),
        "box": box,
        "objects": [{"box": box, "score": 1}],
        "confidence": 1,
    }
    assert found().locate()["box"] is None


def test_subject_is_centred_where_there_is_slack():
    assert found(Box(200, 100, 60, 40)).crop_box(aspect=1 / 2) == Box(155, 0, 150, 300)
    assert found(Box(200, 100, 60, 40)).crop_box(aspect=(4, 1)) == Box(0, 70, 400, 100)
    assert found(Box(360, 100, 30, 40)).crop_box(aspect=1) == Box(100, 0, 300, 300)


def test_of_two_far_objects_the_better_is_kept_whole():
    large = Box(300, 100, 80, 80)
    assert found(Box(10, 100, 60, 60), large).crop_box(aspect=1 / 2).contains(large)


def test_a_tall_figure_keeps_its_head():
    head, body = Box(130, 40, 40, 45), Box(115, 85, 70, 290)
    assert found(head, body, size=(300, 400)).crop_box(aspect=16 / 9).contains(head)


@pytest.mark.parametrize(("height", "is_portrait"), [(260, True), (200, False)])
def test_a_portrait_keeps_its_head_but_a_vase_keeps_its_body(height, is_portrait):
    head, neck, body = Box(110, 30, 80, 90), Box(130, 120, 40, 20), Box(40, 140, 220, height)
    crop = found(head, neck, body, size=(300, 400)).crop_box(aspect=16 / 9)
    assert crop.contains(head) == is_portrait


@pytest.mark.parametrize(("sample", "face"), [("astronaut", (180, 70)), ("camera", (190, 100))])
def test_wide_crops_of_real_people_keep_their_faces(sample, face):
    result = fastsal.detect(getattr(data, sample)())
    assert result.crop_box(aspect=16 / 9).contains(Box(*face, 80, 90))


def test_a_tall_even_subject_keeps_its_top():
    crop = found(Box(80, 60, 140, 320), size=(300, 400)).crop_box(aspect=16 / 9)
    assert 45 < crop.y < 60


def test_a_thin_mast_does_not_pull_the_crop_off_the_ship():
    mast, hull = Box(148, 10, 4, 270), Box(30, 280, 240, 90)
    assert found(mast, hull, size=(300, 400)).crop_box(aspect=16 / 9).contains(hull)


def test_tight_crops():
    result = found(Box(150, 100, 100, 50))
    assert result.crop_box() == Box(147, 97, 106, 56)
    assert result.crop_box(1, margin=0.1) == Box(140, 65, 120, 120)
    assert result.crop_box(margin=0, keep=[Box(0, 0, 5, 5)]) == Box(0, 0, 250, 150)
    assert result.crop_box(1 / 10, margin=0) == result.crop_box(1 / 10)


def test_kept_boxes_outrank_the_subject():
    result = found(Box(340, 100, 50, 50))
    assert result.crop_box(1, keep=[Box(60, -9, 20, 20), Box(90, 50, 9, 9)]) == Box(60, 0, 300, 300)
    with pytest.raises(OptionError, match=r"span 390×9.* 300×300"):
        result.crop_box(1, keep=[Box(0, 0, 9, 9), Box(381, 0, 9, 9)])


@st.composite
def boxes_in(draw, size):
    x, y = (draw(st.integers(0, side - 1)) for side in size)
    return Box(x, y, draw(st.integers(1, size[0] - x)), draw(st.integers(1, size[1] - y)))


sizes = st.tuples(*[st.integers(1, 4) | st.integers(1, 700)] * 2)
scenes = sizes.flatmap(lambda size: st.tuples(st.just(size), st.lists(boxes_in(size), max_size=3)))
aspects = st.floats(-5, 5).map(np.exp)
margins = st.floats(0, 2)


def has_shape(box, aspect):
    off = min(abs(box.width - box.height * aspect), abs(box.height - box.width / aspect))
    return off <= 0.5 or 1 in (box.width, box.height)


@given(scenes, aspects)
def test_largest_crop_fits_and_keeps_nearly_the_most(scene, aspect):
    size, boxes = scene
    result = found(*boxes, size=size)
    crop = result.crop_box(aspect)
    assert Box(0, 0, *size).contains(crop)
    assert has_shape(crop, aspect)
    assert crop.width == size[0] or crop.height == size[1]
    if max(size) <= 400 and boxes:
        sums, w, h = cv2.integral(result.mask().view(np.uint8)), crop.width, crop.height
        kept = (sums[h:, w:] - sums[:-h, w:] - sums[h:, :-w] + sums[:-h, :-w]) / sums[-1, -1]
        assert kept[crop.y, crop.x] >= kept.max() - 0.1


@given(scenes, sizes, st.none() | margins)
def test_thumbnail_has_exactly_its_size(scene, size, margin):
    assert found(*scene[1], size=scene[0]).thumbnail(size, margin=margin).size == size


@given(scenes, margins, margins, aspects)
def test_margins_nest(scene, a, b, aspect):
    size, boxes = scene
    result, image = found(*boxes, size=size), Box(0, 0, *size)
    inner, outer = (result.crop_box(margin=margin) for margin in sorted((a, b)))
    assert image.contains(outer)
    assert outer.contains(inner)
    assert inner.contains(result.box() or image)
    shaped = result.crop_box(aspect, margin=min(a, b))
    assert image.contains(shaped)
    assert has_shape(shaped, aspect)
    assert shaped.contains(inner) or shaped == result.crop_box(aspect)


@given(scenes, aspects, st.none() | margins, st.data())
def test_kept_box_is_kept_whenever_it_fits(scene, aspect, margin, data):
    size, boxes = scene
    result = found(*boxes, size=size)
    room = result.crop_box(aspect)
    shape = data.draw(boxes_in((room.width, room.height)))
    x, y = (data.draw(st.integers(0, a - b)) for a, b in zip(size, shape.xywh[2:], strict=True))
    face = Box(x, y, shape.width, shape.height)
    assert result.crop_box(aspect, margin=margin, keep=[face]).contains(face)


def test_crops_hold_the_right_pixels(photo):
    result = detect(photo)
    box = result.crop_box(aspect=1)
    assert np.array_equal(result.crop(box), photo[box.slices])
    assert np.array_equal(result.thumbnail((300, 300)), photo[box.slices])
    expected = Image.fromarray(photo[box.slices]).resize((100, 100), Image.Resampling.LANCZOS)
    assert np.array_equal(result.thumbnail((100, 100)), expected)


def test_cutout_is_smooth_and_erases_the_background():
    rgb = cv2.GaussianBlur(drawing(Box(100, 100, 100, 100)), (0, 0), 4)
    result = detect(rgb)
    cut = np.asarray(result.cutout())
    assert np.array_equal(cut[110:190, 110:190, :3], rgb[110:190, 110:190])
    assert (cut[110:190, 110:190, 3] == 255).all()
    assert not cut[:90].any()
    edge = cut[150, 90:110, 3].astype(int)
    assert 0 <= np.diff(edge).min() <= np.diff(edge).max() < 90
    for background in ("blue", "#00f", (0, 0, 255)):
        flat = result.cutout(background=background)
        assert flat.getpixel((0, 0)) == (0, 0, 255)
        assert flat.getpixel((150, 150)) == (255, 90, 30)


def test_overlay_marks_the_subject():
    overlay = np.asarray(found(Box(100, 100, 100, 100)).overlay())
    assert overlay.shape == (300, 400, 3)
    assert overlay[150, 150, 1] > 90 > overlay[0, 0, 1] > 0


def test_hidden_colours_change_nothing(rng):
    subject = Box(250, 100, 50, 50)
    rgba = np.dstack([drawing(subject), np.full((300, 400), 255, np.uint8)])
    rgba[:, :200, 3] = 0
    other = rgba.copy()
    other[:, :200, :3] = rng.integers(0, 256, (300, 200, 3))
    a, b = detect(rgba), detect(encode(other, ".png"))
    assert a.box() == b.box() == subject
    assert not a.map[:, :200].any()
    assert a.crop_box(1 / 2).contains(subject)
    assert np.array_equal(a.map, b.map)
    assert a.cutout() == b.cutout()
    assert a.thumbnail((40, 30)) == b.thumbnail((40, 30))
    assert a.thumbnail((40, 30)).getpixel((0, 0)) == (0, 0, 0, 0)


def test_result_outlives_its_buffer_and_its_pictures():
    frame = drawing(Box(10, 10, 50, 50))
    result, expected = detect(frame), detect(frame.copy())
    frame[:] = 0
    result.crop(Box(0, 0, 400, 300)).paste("white", (0, 0, 400, 300))
    assert result.cutout() == expected.cutout()


@pytest.mark.parametrize("as_file", [False, True])
def test_result_pickles(as_file):
    rgb = drawing(Box(10, 10, 50, 50))
    result = detect(encode(rgb, ".png") if as_file else rgb)
    cutout, stages = result.cutout(), result.stages
    stored = pickle.dumps(result)
    copy = pickle.loads(stored)
    assert copy.cutout() == cutout
    assert copy.locate() == result.locate()
    assert np.array_equal(copy.stages["red"], stages["red"])
    assert len(stored) < 1.1 * (stages["red"].nbytes + (0 if as_file else rgb.nbytes))


def test_box_and_thumbnail_of_a_large_jpeg_stay_small():
    subject = Box(2400, 800, 800, 1200)
    data = encode(drawing(subject, size=(4000, 3000)), ".jpg")
    detect(data).locate()
    tracemalloc.start()
    result = detect(data)
    box, thumbnail = result.box(), result.thumbnail((200, 200))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 4000 * 3000  # under a byte a pixel
    assert box.ltrb == pytest.approx(subject.ltrb, abs=10)
    assert thumbnail.getpixel((120, 90))[0] > 240


@pytest.mark.parametrize(
    "call",
    [
        lambda s: s.box(margin=3),
        lambda s: s.box(margin=-0.1),
        lambda s: s.mask(threshold=128),
        lambda s: s.crop_box(0),
        lambda s: s.crop_box(float("nan")),
        lambda s: s.crop_box("16:9"),
        lambda s: s.crop_box((16, 0)),
        lambda s: s.crop_box(1, keep=[(0, 0, 9, 9)]),
        lambda s: s.crop_box(1, keep=Box(500, 0, 9, 9)),
        lambda s: s.crop(None),
        lambda s: s.crop(Box(395, 0, 9, 9)),
        lambda s: s.thumbnail(256),
        lambda s: s.thumbnail((0, 9)),
        lambda s: s.thumbnail((9.5, 9)),
        lambda s: s.thumbnail((99999, 99999)),
        lambda s: s.cutout(background="whit"),
        lambda s: s.cutout(background=(1.0, 1.0, 1.0)),
    ],
)
def test_bad_options(call):
    with pytest.raises(OptionError):
        call(found())
