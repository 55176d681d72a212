import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.ensemble import RandomForestRegressor

from fastsal import ModelError
from fastsal.stages.forest import LEAF, Forest
from fastsal.stages.regional_features import FEATURES
from fastsal.training.drfi import export_forest

TWO_TREES = {
    "sizes": np.int32([5, 1]),
    "feature": np.uint8([0, LEAF, 1, LEAF, LEAF, LEAF]),
    "number": np.float32([2, 0.1, 7, 0.3, 0.5, 0.9]),
}


@pytest.mark.parametrize("options", [{}, {"max_leaf_nodes": 20}, {"min_samples_leaf": 400}])
def test_predictions_equal_scikit_learn(rng, options):
    samples = rng.normal(size=(400, FEATURES)).astype(np.float32)
    targets = (samples[:, 0] * samples[:, -1] > 0) * rng.random(400)
    regressor = RandomForestRegressor(5, max_features=0.2, random_state=0, **options)
    regressor.fit(samples, targets)
    # Each threshold, and the floats on either side of it, try the rounding.
    thresholds = np.float32(regressor.estimators_[0].tree_.threshold)[:, None].repeat(FEATURES, 1)
    tried = np.vstack([samples, thresholds, *(np.nextafter(thresholds, to) for to in (-9, 9))])
    found = export_forest(regressor).predict(tried)
    np.testing.assert_allclose(found, regressor.predict(tried), atol=1e-6)


def test_a_worked_forest_survives_a_file_and_a_pickle(tmp_path):
    samples = np.zeros((3, FEATURES))
    samples[:, :2] = [[2, 9], [3, 7], [3, 8]]
    Forest(**TWO_TREES).save(tmp_path / "forest.npz")
    forest = pickle.loads(pickle.dumps(Forest.load(tmp_path / "forest.npz")))
    assert forest.predict(samples) == pytest.approx([0.5, 0.6, 0.7])
    assert not forest.feature.flags.writeable
    with pytest.raises(ModelError, match="features"):
        forest.predict(samples[:, :2])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"sizes": np.int32([])}, "no trees"),
        ({"sizes": np.int32([7, -1])}, "empty"),
        ({"sizes": np.int32([5, 2])}, "length"),
        ({"sizes": np.int32([2**31 - 1, 2**31 - 1, 8])}, "length"),
        ({"sizes": np.int32([3, 3])}, "form trees"),
        ({"sizes": np.float32([5, 1])}, "int32"),
        ({"feature": np.uint8([[0, LEAF, 1], [LEAF] * 3])}, "list of uint8"),
        ({"feature": np.uint8([FEATURES, LEAF, 1, LEAF, LEAF, LEAF])}, "unknown features"),
        ({"feature": np.uint8([0, LEAF, LEAF, 1, LEAF, LEAF]), "number": np.zeros(6, "f")}, "form"),
        ({"number": np.float32([2, 0.1, np.nan, 0.3, 0.5, 0.9])}, "finite"),
        ({"number": np.float32([2, 1.1, 7, 0.3, 0.5, 0.9])}, "outside"),
        ({"number": np.float32([2, 0.1])}, "length"),
        ({"number": np.array([None] * 6)}, "damaged"),
        ({"kind": "references"}, "holds a references model"),
        ({"version": Forest.VERSION + 1}, "format"),
    ],
)
def test_a_damaged_or_foreign_file_is_refused(tmp_path, change, message):
    path = tmp_path / "forest.npz"
    np.savez(path, **({"kind": Forest.KIND, "version": Forest.VERSION} | TWO_TREES | change))
    with pytest.raises(ModelError, match=rf"forest\.npz as .*{message}"):
        Forest.load(path)


def is_tree(splits):
    waiting = 1
    for is_split in splits:
        if not waiting:
            return False
        waiting += 1 if is_split else -1
    return not waiting


@settings(max_examples=200)
@given(st.lists(st.lists(st.booleans(), min_size=1, max_size=7), min_size=1, max_size=2))
def test_exactly_the_well_formed_trees_are_accepted(trees):
    feature = np.where(np.concatenate(trees), 0, LEAF).astype(np.uint8)
    arrays = np.int32([len(tree) for tree in trees]), feature, np.full(len(feature), 0.5, "f")
    if all(map(is_tree, trees)):
        assert Forest(*arrays).predict(np.eye(2, FEATURES)).tolist() == [0.5, 0.5]
    else:
        with pytest.raises(ModelError):
            Forest(*arrays)
