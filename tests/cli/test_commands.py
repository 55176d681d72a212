"""Each command gives what the library gives."""

import io
import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageCms

import fastsal
from fastsal.batch import job
from fastsal.images import to_uint8
from fastsal.methods import METHODS


@pytest.fixture
def result(make):
    make("a.png", size=(200, 150))
    return fastsal.detect("a.png", method="rank")


def pixels(path):
    with Image.open(path) as image:
        return np.array(image)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("detect", lambda s: to_uint8(s.map)),
        ("mask", lambda s: 255 * s.mask()),
        ("mask --threshold 0.05", lambda s: 255 * s.mask(threshold=0.05)),
        ("cutout", lambda s: s.cutout()),
        ("cutout --background #123456", lambda s: s.cutout(background=(0x12, 0x34, 0x56))),
        ("overlay", lambda s: s.overlay()),
        ("crop --size 30x50", lambda s: s.thumbnail((30, 50))),
        ("crop --size 30x50 --margin 0.1", lambda s: s.thumbnail((30, 50), margin=0.1)),
        ("crop --aspect 9:16", lambda s: s.crop(s.crop_box(9 / 16))),
        ("crop --aspect 2.5", lambda s: s.crop(s.crop_box(2.5))),
        ("crop --subject", lambda s: s.crop(s.box(margin=0.03))),
        ("crop --subject --margin 10%", lambda s: s.crop(s.box(margin=0.1))),
        ("crop --aspect 1:1 --keep 0,0,9,9", lambda s: s.crop(fastsal.Box(0, 0, 150, 150))),
    ],
)
def test_a_picture_equals_the_librarys(cli, result, line, expected):
    assert cli(f"{line} a.png -o out.png").stdout == ""
    np.testing.assert_array_equal(pixels("out.png"), expected(result))


def test_locate_prints_a_line_an_image_in_the_order_given(cli, make, result):
    make("in/z.jpg", "in/deep/é.jpg")
    lines = [json.loads(line) for line in cli("locate in a.png -j 2").stdout.splitlines()]
    assert [line["path"] for line in lines] == ["in/z.jpg", "in/deep/é.jpg", "a.png"]
    assert lines[2] == {"path": "a.png", **result.locate()}


def test_several_crops_come_from_one_detection(cli, make, contents, monkeypatch):
    make("in/a.jpg")
    calls = []
    monkeypatch.setattr(job, "Saliency", lambda *a: calls.append(1) or fastsal.Saliency(*a))
    cli("crop in -o out --size 40x20 --size 10x30 --size 40x20 --aspect 16:9 --subject")
    assert list(contents("out")) == ["a-10x30.jpg", "a-16by9.jpg", "a-40x20.jpg", "a-subject.jpg"]
    assert pixels("out/a-10x30.jpg").shape == (30, 10, 3)
    assert pixels("out/a-16by9.jpg").shape == (54, 96, 3)
    assert calls == [1]


def test_format_and_quality(cli, make, contents):
    make("in/a.webp", "in/b.ppm")
    cli("crop in -o own --size 60x60")
    assert list(contents("own")) == ["a.webp", "b.png"]
    cli("crop in -o low --size 60x60 --format jpg --quality 10")
    cli("crop in -o high --size 60x60 --format .JPG --quality 95")
    low, high = contents("low")["a.jpg"], contents("high")["a.jpg"]
    assert low.startswith(b"\xff\xd8")
    assert len(low) < len(high)


@pytest.mark.parametrize("command", ["crop --size 20x20", "cutout"])
def test_the_profile_stays_and_metadata_only_if_asked(cli, scene, command):
    exif = Image.Exif()
    exif.get_ifd(0x8825)[1] = "N"
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    red = int.from_bytes(profile[profile.index(b"rXYZ") + 4 :][:4])
    profile[red + 10] += 20  # a wider gamut
    Image.fromarray(scene[0]).save("a.jpg", exif=exif, icc_profile=bytes(profile))
    cli(f"{command} a.jpg -o bare.png")
    cli(f"{command} a.jpg -o kept.png --keep-metadata")
    with Image.open("bare.png") as bare, Image.open("kept.png") as kept:
        assert bare.info["icc_profile"] == profile
        assert not bare.getexif()
        assert kept.getexif().get_ifd(0x8825) == {1: "N"}


def test_fuse_with_a_file_or_a_folder(cli, make, scene, contents):
    make("in/deep/a.jpg", "in/lonely.jpg")
    Path("maps/deep").mkdir(parents=True)
    Image.fromarray(scene[1]).save("maps/deep/a.bmp")
    own = fastsal.detect("in/deep/a.jpg", method="rank")
    expected = to_uint8(fastsal.fuse("in/deep/a.jpg", own, "maps/deep/a.bmp").map)
    cli("detect in/deep/a.jpg -o one.png --fuse-with maps/deep/a.bmp")
    assert "lonely.jpg has no map" in cli("detect in -o out --fuse-with maps", code=1).stderr
    np.testing.assert_array_equal(pixels("one.png"), expected)
    assert contents("out") == {"deep/a.png": Path("one.png").read_bytes()}


def test_one_map_does_not_serve_two_images(cli, make):
    make("in/a.jpg", "in/a.png", "maps/a.png", "maps/a.jpg.png")
    result = cli("detect in -o out --fuse-with maps", code=1)
    assert "a.png has no map" in result.stderr
    assert Path("out/a.jpg.png").exists()


@pytest.mark.parametrize("line", ["detect - -o -", "detect -", "detect a.png -o -"])
def test_stdin_to_stdout(cli, result, line):
    written = cli(line, input=Path("a.png").read_bytes()).stdout_bytes
    np.testing.assert_array_equal(pixels(io.BytesIO(written)), to_uint8(result.map))


@pytest.mark.parametrize("method", METHODS)
def test_explain_draws_every_stage(cli, make, method):
    make("a.png", size=(360, 270))
    cli("explain a.png -o sheet.png", method=method)
    sheet, stages = pixels("sheet.png"), fastsal.detect("a.png", method=method).stages
    assert stages
    for stage in stages.values():
        drawn = Image.fromarray(to_uint8(stage)).resize((360, 270), Image.Resampling.BOX)
        assert np.array(drawn.convert("RGB"))[135].tobytes() in sheet.tobytes()


def test_the_demo_may_be_repeated_but_replaces_nothing_else(cli):
    cli("demo", method=None)
    assert pixels("fastsal-demo.png").shape[1] > 1000
    cli("demo", method=None)
    Path("fastsal-demo.png").write_bytes(b"mine")
    assert "--overwrite" in cli("demo", method=None, code=1).stderr
    assert Path("fastsal-demo.png").read_bytes() == b"mine"


@pytest.mark.parametrize(
    ("line", "hint"),
    [
        ("detect -o out", "name a file"),
        ("detect in", "-o OUT"),
        ("detect in -o map.png", "must be a folder"),
        ("detect in -o -", "must be a folder"),
        ("detect - -o out", "has no name"),
        ("detect - in -o out", "the only input"),
        ("detect in/a.jpg -o map.xyz", ".png"),
        ("detect in/a.jpg -o map.png --format jpg", "--format"),
        ("detect in/a.jpg -o map.png --resume", "output folder"),
        ("detect in -o out --format xyz", ".png"),
        ("detect in -o out --jobs 0", "--jobs"),
        ("detect in -o out --model in/a.jpg", "takes no model"),
        ("detect in -o out --fuse-with in/a.jpg", "needs a folder"),
        ("mask in -o out --threshold nan", "threshold"),
        ("cutout in -o out --background blurple", "blurple"),
        ("crop in -o out", "--size"),
        ("crop in -o out --size 300", "300x200"),
        ("crop in -o out --size 0x5", "size"),
        ("crop in -o out --aspect 1:0", "aspect"),
        ("crop in -o out --subject --margin 3", "3%"),
        ("crop in -o out --subject --keep 1,2,3", "40,20,100,120"),
        ("crop in/a.jpg -o - --size 5x5 --subject", "one crop"),
        ("explain in/a.jpg -o in/a.jpg --overwrite", "never replaced"),
    ],
)
def test_wrong_usage_exits_with_2_and_writes_nothing(cli, make, contents, line, hint):
    make("in/a.jpg")
    before = contents(".", hidden=True)
    assert hint in cli(line, code=2).stderr
    assert contents(".", hidden=True) == before
