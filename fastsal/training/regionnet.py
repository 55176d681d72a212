"""Training regionnet with JAX, on the CPU."""

import math
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from typing import Any

import cv2
import jax
import numpy as np
import optax

from fastsal.arrays import U8
from fastsal.batch.parallel import ordered_map, usable_cores
from fastsal.datasets import Pair
from fastsal.errors import DatasetError, check_range
from fastsal.stages.network import Network
from fastsal.stages.network_inputs import SIDE, Inputs, network_inputs
from fastsal.stages.resizing import fit, resize
from fastsal.training.augmentation import Example, draw_example
from fastsal.training.backpropagation import Parameters, export, forward, initial_parameters, loss
from fastsal.training.examples import read_pair
from fastsal.training.progress import Progress, silent

BATCH = 16
_CHUNK = 2
"""Examples in one task of a thread: few enough that their activations stay in its cache."""
_KEPT_PIXELS = 3 * SIDE**2
"""Photos are held in memory at this size, which leaves room to zoom in."""
_REPORTS = 10


def train_regionnet(
    pairs: Sequence[Pair],
    *,
    seed: int = 0,
    validation: Sequence[Pair] = (),
    progress: Progress = silent,
    epochs: int = 40,
) -> Network:
    """Train from random weights. The error on `validation` is reported, but chooses nothing."""
    check_range("epochs", epochs, 1, 100_000, whole=True)
    examples = _read(pairs, "reading photos", progress)
    if not any(mask.any() for _, mask in examples):
        raise DatasetError("nothing to learn: the masks are all empty")
    held_out = _read(validation, "reading the validation set", progress)

    rng = np.random.default_rng(seed)
    parameters = initial_parameters(rng)
    steps = math.ceil(epochs * len(examples) / BATCH)
    optimiser = _optimiser(steps)
    state = optimiser.init(parameters)

    @jax.jit
    def gradient(parameters: Parameters, inputs: Inputs, masks: U8) -> Parameters:
        def total(parameters: Parameters) -> Any:
            logits = jax.vmap(partial(forward, parameters))(inputs)
            return jax.vmap(loss)(logits, masks).sum() / BATCH

        return jax.grad(total)(parameters)

    @jax.jit
    def descend(parameters: Parameters, state: Any, gradients: list[Parameters]) -> Any:
        summed = jax.tree.map(lambda *parts: sum(parts), *gradients)
        updates, state = optimiser.update(summed, state, parameters)
        return optax.apply_updates(parameters, updates), state

    def chunk_gradient(chunk: tuple[Inputs, U8]) -> Parameters:
        return jax.block_until_ready(gradient(parameters, *chunk))

    with ThreadPoolExecutor(usable_cores()) as pool:
        batches = _batches(examples, rng, pool)
        for step in range(1, steps + 1):
            gradients = list(pool.map(chunk_gradient, next(batches)))
            parameters, state = descend(parameters, state, gradients)
            note = ""
            if held_out and step % math.ceil(steps / _REPORTS) == 0:
                error = _mean_error(export(parameters), held_out)
                note = f"step {step} of {steps}: validation MAE {error:.3f} at working size"
            progress("training", step, steps, note)
    return export(parameters)


def _optimiser(steps: int) -> optax.GradientTransformation:
    """Muon for weight matrices and Adam for the rest, with a short warm-up and a linear decay."""
    warm_up = min(60, steps // 4)
    caution = min((1500 / steps) ** 0.35, 1)  # a long run is limited by noise, not by distance

    def schedule(peak: float) -> optax.Schedule:
        rise = optax.linear_schedule(0, peak, warm_up)
        fall = optax.linear_schedule(peak, peak / 100, steps - warm_up)
        return optax.join_schedules([rise, fall], [warm_up])

    def choose(array: Any) -> str:
        return "muon" if array.ndim == 2 and len(array) >= 16 else "adam"

    rules = {
        "muon": optax.contrib.muon(schedule(0.015 * caution), beta=0.9, weight_decay=0.02),
        "adam": optax.adam(schedule(0.004 * caution)),
    }
    return optax.chain(
        optax.clip_by_global_norm(1), optax.multi_transform(rules, partial(jax.tree.map, choose))
    )


def _batches(
    examples: list[Example], rng: np.random.Generator, pool: Executor
) -> Iterator[list[tuple[Inputs, U8]]]:
    """Endless batches, in chunks. Each has its own seed, so threads do not change the result."""

    def chunk(indices: np.ndarray, rng: np.random.Generator) -> tuple[Inputs, U8]:
        drawn = [draw_example(examples, index, (SIDE, SIDE), rng) for index in indices]
        fields = zip(*(network_inputs(rgb) for rgb, _ in drawn), strict=True)
        return Inputs(*map(np.stack, fields)), np.stack([mask for _, mask in drawn])

    waiting = np.zeros(0, int)
    while True:
        while len(waiting) < BATCH:
            waiting = np.append(waiting, rng.permutation(len(examples)))
        batch, waiting = waiting[:BATCH].reshape(-1, _CHUNK), waiting[BATCH:]
        yield list(pool.map(chunk, batch, rng.spawn(len(batch))))


def _read(pairs: Sequence[Pair], task: str, progress: Progress) -> list[Example]:
    def read(pair: Pair) -> Example:
        photo, mask = read_pair(pair)
        size = fit(photo.size, min(photo.pixel_count, _KEPT_PIXELS))
        cover = cv2.resize(mask * np.uint8(255), size, interpolation=cv2.INTER_AREA)
        return resize(photo.rgb(size), size), np.asarray(cover)

    examples = []
    for example in ordered_map(read, pairs):
        examples.append(example)
        progress(task, len(examples), len(pairs))
    return examples


def _mean_error(network: Network, examples: list[Example]) -> float:
    errors = []
    for rgb, mask in examples:
        found = network.predict(network_inputs(resize(rgb, (SIDE, SIDE)))).pixels > 0
        errors.append(np.mean(found != (cv2.resize(mask, (SIDE, SIDE)) > 128)))
    return float(np.mean(errors))
