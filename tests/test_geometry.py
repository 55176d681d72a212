import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from fastsal import Box, OptionError

boxes = st.builds(Box, st.integers(-9, 20), st.integers(-9, 20), *[st.integers(1, 20)] * 2)


def painted(box):
    y, x = np.mgrid[-10:40, -10:40]
    return (x >= box.x) & (x < box.x + box.width) & (y >= box.y) & (y < box.y + box.height)


def test_each_form_selects_the_same_pixels(photo):
    box = Box(10, 20, 30, 40)
    assert box.xywh == (10, 20, 30, 40)
    assert np.array_equal(photo[box.slices], photo[20:60, 10:40])
    assert np.array_equal(Image.fromarray(photo).crop(box.ltrb), photo[20:60, 10:40])
    with pytest.raises(TypeError):
        Image.fromarray(photo).crop(box)


@given(boxes, boxes)
def test_set_operations(a, b):
    both, shared = painted(a) & painted(b), a.intersection(b)
    assert np.array_equal(painted(shared), both) if shared else not both.any()
    assert a.contains(b) == np.array_equal(both, painted(b))
    rows, columns = np.nonzero(painted(a) | painted(b))
    assert Box.around(a, b).xywh[2:] == (np.ptp(columns) + 1, np.ptp(rows) + 1)
    assert np.ones((40, 40))[a.slices].sum() == painted(a)[10:, 10:].sum()


def test_numbers():
    assert json.dumps(Box(*np.array([1, 2, 3, 4])).xywh) == "[1, 2, 3, 4]"
    assert Box.from_ltrb(1.7, 2.2, 4.1, 5.0) == Box(1, 2, 4, 3)
    for bad in [(0.5, 0, 1, 1), (0, 0, 0, 1), (0, 0, 1, -1)]:
        with pytest.raises(OptionError):
            Box(*bad)
    with pytest.raises(OptionError):
        Box.from_ltrb(0, 0, np.nan, 1)
