"""Agreement with pysodmetrics, and each case where fastsal differs from it on purpose."""

import cv2
import numpy as np
import pytest

from fastsal import evaluate

sod = pytest.importorskip("py_sod_metrics")
pytestmark = pytest.mark.filterwarnings("ignore:This class will be removed")


def theirs(maps, masks, normalize=True):
    handlers = {
        "precision": sod.PrecisionHandler(with_dynamic=False, with_adaptive=True),
        "recall": sod.RecallHandler(with_dynamic=False, with_adaptive=True),
        "fpr": sod.FPRHandler(with_dynamic=True, with_adaptive=False),
    }
    metrics = [sod.MAE(), sod.Fmeasure(), sod.Emeasure(), sod.Smeasure(), sod.WeightedFmeasure()]
    metrics += [sod.FmeasureV2(handlers), sod.WeightedFmeasure(0.3)]
    for saliency, mask in zip(maps, masks, strict=True):
        for metric in metrics:
            metric.step(saliency, mask, normalize)
    mae, f, e, s, weighted, parts, weighted_03 = (metric.get_results() for metric in metrics)
    precision, recall = f["pr"]["p"], f["pr"]["r"]
    return {
        "mae": mae["mae"],
        "max_f": (1.3 * precision * recall / (0.3 * precision + recall + 1e-20)).max(),
        "max_mean_f": f["fm"]["curve"].max(),
        "mean_f": f["fm"]["curve"].mean(),
        "adaptive_precision": parts["precision"]["adaptive"],
        "adaptive_recall": parts["recall"]["adaptive"],
        "adaptive_f": f["fm"]["adp"],
        "adaptive_e": e["em"]["adp"],
        "s_measure": s["sm"],
        "weighted_f": weighted["wfm"],
        "weighted_f_03": weighted_03["wfm"],
        # Their curves run from the highest threshold down.
        "curves": np.fliplr(
            [precision, recall, f["fm"]["curve"], e["em"]["curve"], parts["fpr"]["dynamic"]]
        ),
    }


def assert_agreement(maps, masks, normalize=True):
    ours = evaluate(maps, masks, normalize=normalize)
    for name, expected in theirs(maps, masks, normalize).items():
        actual = getattr(ours, name)
        np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-6, err_msg=name)


def square(side=20):
    mask = np.zeros((side, side), np.uint8)
    mask[5:12, 6:14] = 255
    return mask


@pytest.mark.parametrize("method", ["rc", "drfi"])
def test_saved_maps_of_ecssd(shared, method):
    paths = sorted((shared / "data/ecssd/maps" / method).iterdir())
    assert len(paths) == 50
    mask_paths = [shared / f"data/ecssd/masks/{path.stem}.png" for path in paths]
    maps, masks = ([cv2.imread(str(p), 0) for p in each] for each in (paths, mask_paths))
    assert_agreement(maps, masks)
    assert evaluate(paths, mask_paths).to_dict() == pytest.approx(evaluate(maps, masks).to_dict())


@pytest.mark.parametrize("seed", range(40))
def test_random_maps_and_masks(seed):
    rng = np.random.default_rng(seed)
    shape = rng.integers(8, 120, 2)
    field = cv2.GaussianBlur(rng.random(shape), (0, 0), rng.choice([0.1, 1, 6]))
    mask = field > np.quantile(field, rng.uniform(0.3, 0.99))
    mask[3, 3] = True
    levels = rng.integers(rng.integers(100), rng.integers(110, 200), shape) + mask * 50
    assert_agreement([levels.astype(np.uint8)], [mask * np.uint8(255)])
    assert_agreement([rng.random(shape, np.float32)], [mask], normalize=False)


def one_pixel():
    mask = np.zeros((20, 20), np.uint8)
    mask[0, 0] = 255
    return mask


DEGENERATE = {
    "black": np.zeros((20, 20), np.uint8),
    "white": np.full((20, 20), 255, np.uint8),
    "square": square(),
    "inverse": ~square(),
    "one pixel": one_pixel(),
    "all but one": ~one_pixel(),
    "ramp": np.linspace(0, 255, 400).reshape(20, 20).astype(np.uint8),
}


@pytest.mark.parametrize("mask", DEGENERATE)
@pytest.mark.parametrize("saliency", DEGENERATE)
def test_degenerate_maps_and_masks(saliency, mask):
    assert_agreement([DEGENERATE[saliency]], [DEGENERATE[mask]])


def test_a_mask_of_zeros_and_ones_is_not_empty():
    assert theirs([square()], [square() // 255])["max_f"] == 0
    assert evaluate([square()], [square() // 255]).max_f == pytest.approx(1)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_an_empty_quadrant_adds_nothing_to_the_s_measure():
    mask = np.zeros((20, 20), np.uint8)
    mask[5:10, -1] = 255
    assert np.isnan(theirs([mask], [mask])["s_measure"])
    assert evaluate([mask], [mask]).s_measure == pytest.approx(1)


def test_rounding_does_not_decide_whether_a_quadrant_is_flat():
    greys = [np.full((20, 20), level, np.uint8) for level in range(1, 60)]
    their_steps = np.diff([theirs([grey], [one_pixel()])["s_measure"] for grey in greys])
    our_steps = np.diff([evaluate([grey], [one_pixel()]).s_measure for grey in greys])
    assert abs(their_steps).max() > 0.4
    assert abs(our_steps).max() < 0.01


def test_the_e_measure_of_a_single_pixel_is_finite():
    white = np.full((1, 1), 255, np.uint8)
    assert theirs([white], [white])["adaptive_e"] > 1e15
    assert evaluate([white], [white]).adaptive_e == 1
