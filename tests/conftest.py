import os
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import settings

# No deadline: the first example of a test may compile a kernel.
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder that holds `data/` and `files/`."""
    folder = os.environ.get("FASTSAL_DATA")
    if not folder:
        pytest.skip("FASTSAL_DATA is not set")
    return Path(folder)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def photo():
    """A real 400×300 photo."""
    from skimage import data

    return cv2.resize(data.coffee(), (400, 300), interpolation=cv2.INTER_AREA)


@pytest.fixture
def scene(rng):
    """A shaded red ellipse, off centre on textured green, and its true mask."""
    y, x = np.mgrid[:300, :400]
    mask = ((x - 240) / 75) ** 2 + ((y - 140) / 60) ** 2 < 1
    texture = cv2.GaussianBlur(rng.normal(0, 30, (300, 400, 3)), (0, 0), 2)
    rgb = np.where(mask[..., None], (200, 50, 40), (70, 120, 80)) + texture + (y[..., None] / 15)
    return rgb.clip(0, 255).astype(np.uint8), mask
