import numpy as np
import pytest
from PIL import Image

import fastsal
from fastsal.stages.network import Network
from fastsal.stages.network_inputs import SIDE, network_inputs
from fastsal.stages.resizing import resize
from tests.training.test_train import make_dataset, run, two_squares

pytest.importorskip("optax")

from fastsal.training import backpropagation, regionnet


def test_the_kernels_compute_what_training_differentiates(photo, rng):
    parameters = {
        name: tuple(
            (part + rng.normal(0, 0.02, part.shape)).astype(np.float16).astype(np.float32)
            for part in parts
        )
        for name, parts in backpropagation.initial_parameters(rng).items()
    }
    inputs = network_inputs(resize(photo, (SIDE, SIDE)))
    found = backpropagation.export(parameters).predict(inputs)
    expected = backpropagation.forward(parameters, inputs)
    assert expected.pixels.std() > 0.1
    for ours, theirs in zip(found, expected, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=2e-3)


def test_the_command_learns_what_the_masks_mean_and_scores_it(tmp_path):
    output = tmp_path / "green.npz"
    result = run(make_dataset(tmp_path / "set", 20), "--epochs", 60, "-o", output)
    assert result.exit_code == 0, result.output
    assert "validation on 1 photo: max-F" in result.stderr
    assert Network.load(output) != Network.resolve(None)
    rgb, mask = two_squares(np.random.default_rng(7))
    found = fastsal.detect(rgb, model=output).mask()
    assert np.sum(found & mask) / np.sum(found | mask) > 0.8


def test_the_seed_decides_the_weights_and_the_threads_do_not(tmp_path, monkeypatch):
    dataset = make_dataset(tmp_path, 4)

    def train(seed, threads):
        monkeypatch.setattr(regionnet, "usable_cores", lambda: threads)
        return fastsal.train(dataset, epochs=8, seed=seed)

    assert train(0, 1) == train(0, 2) != train(1, 2)


def test_empty_masks_are_refused(tmp_path):
    for path in (make_dataset(tmp_path, 2) / "masks").iterdir():
        Image.new("L", (80, 60)).save(path)
    with pytest.raises(fastsal.DatasetError, match="all empty"):
        fastsal.train(tmp_path)
