"""asv: time, memory and accuracy of each method."""

import fastsal
from bench import inputs
from bench.kernels import peak_bytes
from fastsal.datasets import find_pairs
from fastsal.images import to_uint8
from fastsal.methods import METHODS

SCORES = ("mae", "max_f", "weighted_f")


def full_map(rgb, method):
    return fastsal.detect(rgb, method=method).map


class Photo:
    params = (list(METHODS), list(inputs.SIZES))
    param_names = ("method", "size")
    timeout = 300

    def setup(self, method, size):
        self.rgb = inputs.photo(inputs.SIZES[size])
        full_map(self.rgb, method)

    def time_map(self, method, size):
        full_map(self.rgb, method)

    def time_box(self, method, size):
        fastsal.detect(self.rgb, method=method).box()

    def track_peak_memory(self, method, size):
        return peak_bytes(lambda: full_map(self.rgb, method))

    track_peak_memory.unit = "bytes"

    def peakmem_process(self, method, size):
        full_map(self.rgb, method)


class HardImage:
    params = (list(METHODS), list(inputs.HARD_IMAGES))
    param_names = ("method", "image")
    timeout = 300

    def setup(self, method, kind):
        self.rgb = inputs.hard_image(kind)
        full_map(self.rgb, method)

    def time_map(self, method, kind):
        full_map(self.rgb, method)


class Accuracy:
    """On the validation set, so that watching it does not tune anything to the test sets."""

    params = (list(METHODS), list(SCORES))
    param_names = ("method", "score")
    timeout = 900

    def setup_cache(self):
        folder = inputs.data_set("val")
        pairs = find_pairs(folder) if folder else []
        scores = {}
        for method in METHODS if pairs else ():
            maps = (to_uint8(full_map(pair.image, method)) for pair in pairs)
            result = fastsal.evaluate(maps, [pair.mask for pair in pairs])
            scores[method] = {name: getattr(result, name) for name in SCORES}
        return scores

    def setup(self, scores, method, name):
        if not scores:
            raise NotImplementedError("FASTSAL_DATA is not set")

    def track_score(self, scores, method, name):
        return scores[method][name]

    track_score.unit = "score"
