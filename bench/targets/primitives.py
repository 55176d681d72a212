"""The public building blocks at 400×300, beside their rivals."""

import cv2
import numpy as np

import fastsal
from bench import inputs
from bench.oracles import cut_energy, labelled_surroundedness, pymaxflow_cut
from bench.trial import Row, bounded, versus
from fastsal.datasets import find_pairs, read_mask
from fastsal.images import load
from fastsal.stages.refinement import Refinement
from fastsal.stages.resizing import resize


def achievable_accuracy(labels, mask):
    """The share of pixels that is right if each region takes its commoner true label."""
    area, inside = np.bincount(labels.ravel()), np.bincount(labels.ravel(), mask.ravel())
    return np.maximum(inside, area - inside).sum() / mask.size


def slic_rows(trial):
    from fast_slic.avx2 import SlicAvx2

    def fast_slic(rgb):
        return SlicAvx2(num_components=250, num_threads=1).iterate(rgb)

    ours, theirs = (trial.time(f, trial.full_photos) for f in (fastsal.slic, fast_slic))
    yield versus("slic", ours, "fast-slic", theirs, target=2)
    for name in ("msra1000", "ecssd") if trial.pairs else ():
        scores = []
        for pair in find_pairs(inputs.data_set(name)):
            rgb = resize(load(pair.image).rgb(), inputs.SIZE)
            mask = cv2.resize(read_mask(pair.mask).astype(np.float32), inputs.SIZE) > 0.5
            scores.append([achievable_accuracy(f(rgb), mask) for f in (fastsal.slic, fast_slic)])
        ours, theirs = np.mean(scores, axis=0)
        detail = f"fast-slic {theirs:.4f}; all {len(scores)} photos"
        yield bounded(f"  achievable accuracy, {name}", ours, at_least=0.99, detail=detail)


def surroundedness_rows(trial):
    labs = [inputs.lab_image(rgb) for rgb in trial.full_photos]
    cases = fastsal.surroundedness, labelled_surroundedness
    ours, theirs = (trial.time(f, labs) for f in cases)
    yield versus("surroundedness", ours, "OpenCV labelling", theirs, target=20)
    gap = max(abs(cases[0](lab) - cases[1](lab)).max() for lab in labs)
    yield bounded("  largest difference", gap, at_most=0)


def min_cut_rows(trial):
    cuts = fastsal.min_cut, pymaxflow_cut
    for strength in (1, 5, 50):
        problems = [inputs.cut_problem(rgb, strength) for rgb in trial.full_photos]
        ours, theirs = (trial.time(lambda p, cut=cut: cut(*p), problems) for cut in cuts)
        yield versus(f"min_cut, w × {strength}", ours, "PyMaxflow", theirs, target=2)
        energies = np.array([[cut_energy(cut(*p), *p) for cut in cuts] for p in problems])
        gap = abs(np.diff(energies)).max()
        yield bounded("  largest difference in energy", gap, at_most=1e-3)


def hard_cut_rows(trial):
    for name, problem in inputs.hard_cut_problems().items():
        cuts = fastsal.min_cut, pymaxflow_cut
        ours, theirs = (trial.time(lambda p, cut=cut: cut(*p), [problem]) for cut in cuts)
        yield versus(f"min_cut, {name}", ours, "PyMaxflow", theirs, target=1)


def dense_flow_rows(trial):
    problems = [inputs.flow_problem(rgb) for rgb in trial.full_photos]
    seconds = trial.time(lambda p: fastsal.dense_flow(*p[:2], max_shift=40), problems)
    yield trial.within("dense_flow", seconds, divisor=1)
    errors = [fastsal.dense_flow(a, b, max_shift=40) - truth for a, b, truth in problems]
    yield bounded("  median error in px", np.median(np.linalg.norm(errors, axis=-1)), at_most=1)


def refine_rows(trial):
    jobs = [(rgb, fastsal.detect(rgb, method="rc").map) for rgb in trial.photos]
    seconds = trial.time(lambda job: fastsal.refine(*job).map, jobs)
    yield Row("refine", f"Y/{trial.yardstick / seconds:.1f}", detail=f"{seconds * 1e3:.2f} ms")


def refine_accuracy_rows(trial):
    rough_maps = {
        "rc's map": lambda rgb, mask: fastsal.detect(rgb, method="rc").map,
        "the truth at 40×30": lambda rgb, mask: cv2.resize(
            mask.astype(np.float32), (40, 30), interpolation=cv2.INTER_AREA
        ),
    }
    for name, make in rough_maps.items() if trial.pairs else ():
        errors = []
        for pair in find_pairs(inputs.data_set("val")):
            rgb, mask = load(pair.image).rgb(), read_mask(pair.mask)
            rough = make(rgb, mask)
            choices = Refinement(), Refinement(initial_weight=0.5)
            maps = [rough, *(fastsal.refine(rgb, rough, options=o).map for o in choices)]
            errors.append([fastsal.evaluate([saliency], [mask]).mae for saliency in maps])
        before, default, trusting = np.mean(errors, axis=0)
        detail = f"{before:.3f} before; {trusting:.3f} with initial_weight=0.5"
        yield Row(f"refine, MAE from {name}", f"{default:.3f}", detail=detail)


COMPARISONS = {
    "slic": slic_rows,
    "surroundedness": surroundedness_rows,
    "min_cut": min_cut_rows,
    "hard_cuts": hard_cut_rows,
    "dense_flow": dense_flow_rows,
    "refine": refine_rows,
    "refine_accuracy": refine_accuracy_rows,
}
