"""Runs a table of layers in one call, so that threads do not queue for the GIL between them."""

import numpy as np

from fastsal.arrays import F32, I32
from fastsal.kernels.jit import kernel
from fastsal.kernels.layers import average_similar, convolve, paint_regions, pool_regions

CONVOLVE, AVERAGE_SIMILAR, POOL, PAINT = range(4)


@kernel
def run_layers(
    program: I32, parameters: F32, inputs: tuple[F32, ...], labels: I32, area: F32
) -> tuple[F32, F32, F32]:
    """The values of the last three layers.

    A row of `program` is: operation, source, other, channels, size, stride, rectified. Sources
    count the inputs, then the layers; −1 is none. `parameters` holds the weights and then the bias
    of each convolution in turn.
    """
    nothing = np.zeros((1, 1, 128), np.float32)
    values = [nothing] * (len(inputs) + len(program) + 1)
    last_use = np.zeros(len(values), np.int32)
    for i in range(len(inputs)):
        values[i] = inputs[i]
    for i in range(len(program)):
        last_use[program[i, 1]] = last_use[program[i, 2]] = i

    start = 0
    for i in range(len(program)):
        operation, source, other = program[i, 0], program[i, 1], program[i, 2]
        x, extra = values[source], values[other]
        if operation == CONVOLVE:
            channels, size, stride = int(program[i, 3]), int(program[i, 4]), int(program[i, 5])
            end = start + size * size * x.shape[2] * channels
            weights = parameters[start:end].reshape(size, size, x.shape[2], channels)
            start = end + channels
            floor = 0.0 if program[i, 6] else -np.inf
            result = convolve(x, weights, parameters[end:start], stride, extra, floor)
        elif operation == AVERAGE_SIMILAR:
            result = average_similar(extra, x)
        elif operation == POOL:
            result = pool_regions(x, labels, area)
        else:
            result = paint_regions(x, labels, extra)
        values[len(inputs) + i] = result
        for used in (source, other):  # memory that is freed at once is still in the cache for reuse
            if last_use[used] == i:
                values[used] = nothing
    return values[-4], values[-3], values[-2]
