import sys

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import fastsal
from fastsal.cli import main
from fastsal.stages.forest import Forest
from fastsal.training import drfi


def two_squares(rng):
    """A green square and a red one. Only the green one counts, which no shipped model knows."""
    rgb = rng.integers(110, 130, (60, 80, 3), np.uint8)
    mask = np.zeros((60, 80), bool)
    (green, red), top = rng.permutation([10, 48]), rng.integers(8, 30)
    rgb[top : top + 20, red : red + 20] = (230, 20, 20)
    rgb[top : top + 20, green : green + 20] = (60, 160, 60)
    mask[top : top + 20, green : green + 20] = True
    return rgb, mask


def make_dataset(folder, count, seed=0):
    rng = np.random.default_rng(seed)
    for i in range(count):
        for kind, array in zip(("images", "masks"), two_squares(rng), strict=True):
            (folder / kind).mkdir(parents=True, exist_ok=True)
            Image.fromarray(array).save(folder / kind / f"{i}.png")
    return folder


@pytest.fixture
def dataset(tmp_path):
    return make_dataset(tmp_path / "set", 4)


def run(*arguments):
    return CliRunner().invoke(main, ["train", *map(str, arguments)])


def test_the_command_learns_what_the_masks_mean_and_scores_it(tmp_path):
    output = tmp_path / "models" / "green.npz"
    result = run(make_dataset(tmp_path / "set", 20), "-m", "drfi", "--trees", 9, "-o", output)
    assert result.exit_code == 0, result.output
    assert "validation on 1 photo: max-F" in result.stderr
    assert list(output.parent.iterdir()) == [output]
    assert len(Forest.load(output).sizes) == 9
    rgb, mask = two_squares(np.random.default_rng(7))
    found = fastsal.detect(rgb, method="drfi", model=output).map > 0.5
    assert np.sum(found & mask) / np.sum(found | mask) > 0.9


def test_the_seed_decides_the_forest_and_the_cores_do_not(dataset, monkeypatch):
    def train(seed, cores):
        monkeypatch.setattr(drfi, "usable_cores", lambda: cores)
        return fastsal.train(dataset, method="drfi", trees=3, seed=seed)

    assert train(0, 1) == train(0, 2) != train(1, 2)


def test_held_out_pairs_are_not_trained_on(tmp_path, monkeypatch):
    seen = {}

    def trainer(pairs, *, seed, validation, progress):
        seen.update(pairs=set(pairs), validation=set(validation))
        return Forest.resolve(None)

    monkeypatch.setattr(drfi, "train_drfi", trainer)
    fastsal.train(make_dataset(tmp_path, 40), method="drfi")
    assert len(seen["validation"]) == 2
    assert len(seen["pairs"] - seen["validation"]) == len(seen["pairs"]) == 38


def test_a_bad_validation_file_does_not_cost_the_model(dataset, tmp_path):
    other = make_dataset(tmp_path / "other", 2, seed=1)
    arguments = dataset, "-m", "drfi", "--trees", 1, "--validation", other, "-o"
    assert "validation on 2 photos" in run(*arguments, tmp_path / "a.npz").stderr
    (other / "images" / "1.png").write_bytes(b"broken")
    result = run(*arguments, tmp_path / "b.npz")
    assert "not validated" in result.stderr
    assert "1.png" in result.stderr
    assert Forest.load(tmp_path / "b.npz") == Forest.load(tmp_path / "a.npz")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["-m", "rank"], "regionnet and drfi"),
        (["-m", "drfi", "--epochs", 3], "no option epochs"),
        (["-m", "drfi", "--trees", 0], "trees must be"),
        (["-m", "drfi", "--seed", -1], "seed must be"),
    ],
)
def test_wrong_usage(dataset, tmp_path, options, message):
    result = run(dataset, *options, "-o", tmp_path / "model.npz")
    assert result.exit_code == 2
    assert message in result.stderr


def test_an_output_that_cannot_be_written_stops_it_before_training(tmp_path):
    (tmp_path / "taken").write_text("mine")
    assert "--overwrite" in run(tmp_path, "-o", tmp_path / "taken").stderr
    assert "cannot write" in run(tmp_path, "-o", tmp_path / "taken" / "model.npz").stderr
    assert (tmp_path / "taken").read_text() == "mine"


def test_a_missing_extra_is_named(dataset, monkeypatch):
    monkeypatch.delitem(sys.modules, "fastsal.training.drfi")
    monkeypatch.setitem(sys.modules, "sklearn.ensemble", None)
    with pytest.raises(fastsal.OptionError, match=r"fastsal\[train\]"):
        fastsal.train(dataset, method="drfi")


@pytest.mark.parametrize(
    ("size", "level", "message"),
    [((80, 60), 0, "all empty"), ((80, 60), 255, "all full"), ((60, 80), 0, "not the shape")],
)
def test_useless_masks_are_refused(dataset, size, level, message):
    for path in (dataset / "masks").iterdir():
        Image.new("L", size, level).save(path)
    with pytest.raises(fastsal.DatasetError, match=message):
        fastsal.train(dataset, method="drfi")
