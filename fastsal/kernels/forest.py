"""The mean prediction of a forest of regression trees."""

import numpy as np

from fastsal.arrays import F32, I32, U8
from fastsal.kernels.jit import kernel


@kernel
def predict(samples: F32, roots: I32, feature: U8, number: F32, child: I32) -> F32:
    """Walk (n, features) samples down each tree.

    A split sends a sample to `child`, or to the node after it if `sample[feature] > number`.
    A leaf has `child` 0, and predicts `number`.
    """
    count = len(samples)
    total = np.zeros(count, np.float32)
    node = np.empty(count, np.uint32)
    walking = np.empty(count, np.uint32)
    for root in roots:
        for i in range(count):
            node[i], walking[i] = root, i
        # All samples step down together and without a branch, so their memory reads overlap.
        remaining = np.int64(count if child[root] else 0)
        while remaining:
            kept = np.uint64(0)
            for turn in range(remaining):
                sample = walking[turn]
                at = node[sample]
                at = np.uint32(child[at] + (samples[sample, feature[at]] > number[at]))
                node[sample] = at
                walking[kept] = sample
                kept += np.uint64(child[at] != 0)
            remaining = np.int64(kept)
        for i in range(count):
            total[i] += number[node[i]]
    for i in range(count):
        total[i] /= len(roots)
    return total
