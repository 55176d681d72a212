"""asv: time and memory of scoring maps."""

from itertools import repeat

import fastsal
from bench import inputs
from bench.kernels import peak_bytes
from fastsal.images import to_uint8


def map_and_mask(size):
    saliency = to_uint8(fastsal.detect(inputs.photo(size), method="rank").map)
    return saliency, saliency > 128


class OneMap:
    params = tuple(inputs.SIZES)
    param_names = ("size",)
    timeout = 300

    def setup(self, size):
        self.map, self.mask = map_and_mask(inputs.SIZES[size])
        self.time_evaluate(size)

    def time_evaluate(self, size):
        fastsal.evaluate([self.map], [self.mask])


class ManyMaps:
    params = (100, 3000)
    param_names = ("count",)
    timeout = 300

    def track_peak_memory(self, count):
        saliency, mask = map_and_mask(inputs.SIZE)
        fastsal.evaluate([saliency], [mask])
        return peak_bytes(lambda: fastsal.evaluate(repeat(saliency, count), repeat(mask, count)))

    track_peak_memory.unit = "bytes"
