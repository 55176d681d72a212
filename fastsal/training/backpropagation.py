"""regionnet's table of layers in JAX, and the loss whose gradient trains it."""

import math
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from optax import sigmoid_binary_cross_entropy

from fastsal.kernels.network import AVERAGE_SIMILAR, CONVOLVE, POOL
from fastsal.stages.network import Layer, Logits, Network, weight_shapes
from fastsal.stages.network_inputs import CHANNELS, GRID, SIDE, Inputs

Array = Any
Parameters = dict[str, tuple[Array, Array]]
"""Each convolution's weights, as a matrix with a column an output, and its bias."""


def initial_parameters(rng: np.random.Generator) -> Parameters:
    """He's initialisation, damped where terms are summed, and more for keys and logits."""
    shapes, parameters = weight_shapes(Network.LAYERS), {}
    for layer in Network.LAYERS:
        if layer.name in shapes:
            inputs = math.prod(shapes[layer.name][:3])
            gain = 1.0 if layer.rectified and not layer.other else 0.5
            gain = 0.2 if layer.name.endswith(("logits", "keys", "hints")) else gain
            weights = rng.normal(0, gain * math.sqrt(2 / inputs), (inputs, layer.channels))
            parameters[layer.name] = (
                weights.astype(np.float32),
                np.zeros(layer.channels, np.float32),
            )
    return parameters


def export(parameters: Parameters) -> Network:
    parts = [np.ravel(part) for name in weight_shapes(Network.LAYERS) for part in parameters[name]]
    return Network(np.concatenate(parts).astype(np.float16))


def forward(parameters: Parameters, inputs: Inputs) -> Logits:
    """The twin of `Network.predict`."""
    values: dict[str, Array] = {name: getattr(inputs, name) for name in CHANNELS}
    for layer in Network.LAYERS:
        x, other = values[layer.source], values.get(layer.other)
        nodes = x.reshape(-1, x.shape[2])
        if layer.operation == CONVOLVE:
            result = _plus(_convolve(x, layer, *parameters[layer.name]), other)
        elif layer.operation == AVERAGE_SIMILAR:
            keys = values[layer.other].reshape(len(nodes), -1)
            keys -= keys.mean(axis=0)  # else Adam follows rounding errors along this free direction
            weights = jax.nn.softmax(2 * keys @ keys.T - (keys * keys).sum(axis=1))
            result = (weights @ nodes).reshape(x.shape)
        elif layer.operation == POOL:
            sums = jax.ops.segment_sum(
                nodes, inputs.labels.ravel(), GRID**2, mode="promise_in_bounds"
            )
            result = sums.reshape(GRID, GRID, -1) / jnp.maximum(inputs.area, 1)[..., None]
        else:
            result = _plus(nodes.at[inputs.labels].get(mode="promise_in_bounds"), other)
        values[layer.name] = jax.nn.relu(result) if layer.rectified else result
    pixels, regions, subject = (values[layer.name] for layer in Network.LAYERS[-3:])
    quarters = pixels[..., :4].reshape(SIDE // 2, SIDE // 2, 2, 2).transpose(0, 2, 1, 3)
    return Logits(quarters.reshape(SIDE, SIDE), regions[..., 0], subject[..., 0].mean())


def _convolve(x: Array, layer: Layer, weights: Array, bias: Array) -> Array:
    if layer.size == 1:
        return x @ weights + bias
    result = jax.lax.conv_general_dilated(
        x[None],
        weights.reshape(layer.size, layer.size, -1, layer.channels),
        (layer.stride, layer.stride),
        ((1, 1), (1, 1)),
        dimension_numbers=("NHWC", "HWIO", "NHWC"),
    )
    return result[0] + bias


def _plus(x: Array, other: Array) -> Array:
    if other is None:
        return x
    side, factor = len(other), len(x) // len(other)
    return (x.reshape(side, factor, side, factor, -1) + other[:, None, :, None]).reshape(x.shape)


def loss(logits: Logits, mask: Array) -> Array:
    """Cross-entropy, soft IoU and displacement of the pixels; cross-entropy of the rest."""
    truth, chance = mask / 255, jax.nn.sigmoid(logits.pixels)
    has_subject = (truth.max() > 0.5).astype(np.float32)
    # This has the gradient of the cross-entropy, without the cost of its logarithms.
    pixels = (logits.pixels * (jax.lax.stop_gradient(chance) - truth)).mean()
    overlap = (chance * truth).sum()
    iou = overlap / ((chance + truth).sum() - overlap + 1)
    cells = truth.reshape(GRID, SIDE // GRID, GRID, -1).mean(axis=(1, 3))
    regions = sigmoid_binary_cross_entropy(logits.regions, cells).mean()
    subject = sigmoid_binary_cross_entropy(logits.subject, has_subject)
    shape = 1 - iou + 2 * (_displacement(chance, truth, 0) + _displacement(chance, truth, 1))
    return pixels + has_subject * shape + 0.3 * regions + 0.1 * subject


def _displacement(chance: Array, truth: Array, axis: int) -> Array:
    """The earth mover's distance between their sums along `axis`, by which crops are placed."""
    found, wanted = (jnp.cumsum(x.sum(axis)) / (x.sum() + 1) for x in (chance, truth))
    return abs(found - wanted).mean()
