"""Draw regionnet's maps of photos that it gets wrong.

python -m bench.failures docs/images/regionnet-failures.jpg
"""

import sys

from PIL import Image
from skimage import data

import fastsal
from fastsal import images, sheets

CASES = {
    "thin parts": data.camera,
    "many subjects": data.coins,
    "faint and narrow": data.rocket,
    "a close-up": data.chelsea,
}
HEIGHT = 180


def draw(path):
    photos, maps = [], []
    for label, sample in CASES.items():
        result = fastsal.detect(sample())
        size = HEIGHT * result.size[0] // result.size[1], HEIGHT
        photos.append((label, result.photo.render(size=size)))
        saliency = Image.fromarray(images.to_uint8(result.map)).resize(size)
        maps.append((f"confidence {result.confidence:.2f}", saliency))
    images.save(sheets.lay_out([photos, maps]), path, quality=85, overwrite=True)


if __name__ == "__main__":
    draw(*sys.argv[1:])
