import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import fastsal
from fastsal.kernels.lab import rgb_to_lab
from fastsal.methods import get_method
from fastsal.methods.drfi import Drfi
from fastsal.methods.integrated import RankDrfi
from fastsal.stages.appearance import Appearance
from fastsal.stages.forest import LEAF, Forest
from fastsal.stages.regional_features import FEATURES, LEVELS, Hierarchy
from fastsal.stages.regions import Regions
from fastsal.stages.resizing import resize
from fastsal.stages.segments import coarser_levels, graph_segments


def test_merged_appearance_equals_that_measured_from_pixels(photo):
    rgb = resize(photo, (160, 120))
    lab = rgb_to_lab(rgb)
    pieces = graph_segments(lab, 20, 24)
    (groups,) = coarser_levels(pieces, [7])
    merged = Regions.from_labels(groups[pieces.labels], 7, lab)
    shares = (groups == np.arange(7)[:, None]) * pieces.area / merged.area[:, None]
    found = Appearance.of(rgb, lab, pieces).merged(shares)
    for part, expected in zip(found, Appearance.of(rgb, lab, merged), strict=True):
        np.testing.assert_allclose(part, expected, rtol=1e-4, atol=1e-4)


def test_levels_nest_and_cover_the_image(photo):
    hierarchy = Hierarchy.of(resize(photo, (179, 134)))
    assert hierarchy.features.shape == (sum(LEVELS), FEATURES)
    assert np.isfinite(hierarchy.features).all()
    area = hierarchy.totals(hierarchy.pieces.area)
    for level, count in enumerate(LEVELS):
        assert area[np.unique(hierarchy.holders[level])].sum() == 179 * 134
        assert len(set(zip(*hierarchy.holders[level:], strict=True))) == count


def test_the_first_features_are_contrasts_of_lightness():
    rgb = np.zeros((100, 100, 3), np.uint8)
    rgb[30:70, 30:70] = 255
    backdrop, square = Hierarchy.of(rgb).features[:2, :3]  # to near regions, neighbours, the border
    assert backdrop == pytest.approx([100, 100, 0], abs=0.1)
    assert square == pytest.approx([100, 100, 100], abs=0.1)


@pytest.mark.parametrize("name", ["drfi", "rank+drfi"])
def test_a_users_forest_is_read_once_and_used(tmp_path, scene, name):
    path = tmp_path / "constant.npz"
    Forest(np.int32([1]), np.uint8([LEAF]), np.float32([0.5])).save(path)
    method = get_method(name, model=path)
    path.unlink()
    stages = method(scene[0]).stages()
    assert not stages["blend" if name == "drfi" else "partner"].any()


@pytest.mark.parametrize("kind", [Drfi, RankDrfi])
def test_a_file_that_is_no_forest_is_refused_at_once(tmp_path, kind):
    (tmp_path / "notes.npz").write_text("not a model")
    with pytest.raises(fastsal.ModelError, match=r"notes\.npz"):
        kind(model=tmp_path / "notes.npz")


def test_the_shipped_forest_is_small_and_runs_without_scikit_learn():
    package = Path(fastsal.__file__).parent
    assert (package / "data" / "drfi.npz").stat().st_size <= 3_000_000
    code = (
        "import sys; sys.modules['sklearn'] = None; import fastsal;"
        "assert fastsal.detect('fastsal/data/coffee.jpg', method='drfi').map.max() > 0.5"
    )
    subprocess.run([sys.executable, "-c", code], check=True, cwd=package.parent)
