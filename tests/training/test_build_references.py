import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import fastsal
from fastsal.cli import main
from fastsal.stages.references import References
from fastsal.training.references import build_references


def two_discs(shift=0):
    """A large red disc and a smaller yellow one, and the mask of each."""
    y, x = np.mgrid[:90, :120]
    large, small = np.hypot(x - 38 - shift, y - 45) < 22, np.hypot(x - 92, y - 45 - shift) < 14
    rgb = np.full((90, 120, 3), (60, 110, 160), np.uint8)
    rgb[large], rgb[small] = (220, 40, 30), (230, 220, 40)
    return rgb, large, small


@pytest.fixture
def dataset(tmp_path):
    """Seven photos whose owner cares only for the small disc."""
    for folder in ("images", "masks"):
        (tmp_path / folder).mkdir()
    for shift in range(-3, 4):
        rgb, _, small = two_discs(2 * shift)
        Image.fromarray(rgb).save(tmp_path / f"images/{shift}.png")
        Image.fromarray(small).save(tmp_path / f"masks/{shift}.png")
    return tmp_path


@pytest.mark.parametrize(
    "options", [{"count": 2}, {"selection": "paper", "count": 4}, {"grid_width": 60}]
)
def test_own_references_decide_what_is_salient(dataset, options):
    rgb, large, small = two_discs(1)
    own = fastsal.detect(rgb, method="transfer", model=build_references(dataset, **options)).map
    assert own[small].mean() > 0.9
    assert own[large].mean() < 0.1
    assert fastsal.detect(rgb, method="transfer").map[large].mean() > 0.9


def test_one_cluster_is_the_mean_of_all(dataset):
    each, mean = build_references(dataset, count=7), build_references(dataset, count=1)
    assert (each.members.tolist(), mean.members.tolist()) == ([1] * 7, [7])
    for name in ("features", "masks", "descriptors"):
        np.testing.assert_allclose(getattr(mean, name)[0], getattr(each, name).mean(0), atol=1)


def test_the_papers_way_keeps_single_distinct_photos(dataset):
    chosen = build_references(dataset, selection="paper", count=4)
    photos = {mask.tobytes() for mask in build_references(dataset, count=7).masks}
    assert len({mask.tobytes() for mask in chosen.masks} & photos) == len(chosen) == 4


def test_the_command_writes_what_the_library_builds(dataset):
    output = dataset / "own.npz"
    arguments = ["references", str(dataset), "-o", str(output), "--count", "3", "--seed", "5"]
    assert CliRunner().invoke(main, [*arguments, "-j", "2"]).exit_code == 0
    assert References.load(output) == fastsal.build_references(dataset, count=3, seed=5, jobs=1)
    again = CliRunner().invoke(main, arguments)
    assert (again.exit_code, "--overwrite" in again.stderr) == (1, True)


def test_a_mask_of_another_shape_is_named(dataset):
    Image.new("L", (90, 120)).save(dataset / "masks/2.png")
    with pytest.raises(fastsal.DatasetError, match=r"2\.png is 90×120"):
        build_references(dataset)


def test_an_unreadable_photo_is_named(dataset):
    (dataset / "images/2.png").write_text("no picture")
    with pytest.raises(fastsal.ImageError, match=r"2\.png"):
        build_references(dataset)


def test_empty_masks_are_refused(dataset):
    for path in (dataset / "masks").iterdir():
        Image.new("L", (120, 90)).save(path)
    with pytest.raises(fastsal.DatasetError, match="empty"):
        build_references(dataset)


@pytest.mark.parametrize(
    "option", [{"selection": "best"}, {"count": 0}, {"grid_width": 42}, {"seed": -1}]
)
def test_bad_options_are_refused(dataset, option):
    with pytest.raises(fastsal.OptionError, match=next(iter(option))):
        build_references(dataset, **option)
