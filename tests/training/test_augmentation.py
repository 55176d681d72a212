import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from fastsal.training.augmentation import draw_example, empty_scene, paste, reframe


def white_block(height, width):
    mask = np.zeros((height, width), np.uint8)
    mask[height // 4 : height // 2 + 1, width // 3 : width // 2 + 1] = 255
    return np.dstack([mask] * 3), mask


@given(st.integers(1, 250), st.integers(1, 250), st.integers(0, 1000))
def test_masks_move_with_their_photos(height, width, seed):
    rng, example = np.random.default_rng(seed), white_block(height, width)
    rgb, mask = paste(reframe(example, (128, 128), rng), example, 0.5, rng)
    assert np.mean(abs(rgb[..., 0] / 255 - mask / 255) > 0.5) < 0.01


def test_variations_cover_the_frame_and_include_empty_scenes(rng):
    examples = [white_block(150, 200)]
    masks = np.array([draw_example(examples, 0, (32, 32), rng)[1] > 128 for _ in range(600)])
    assert 0.01 < np.mean(~masks.any(axis=(1, 2))) < 0.08
    assert masks.any(axis=0).mean() > 0.8
    assert not examples[0][0][0, 0].any()


@given(st.integers(0, 1000))
def test_empty_scenes_are_plain_arrays(seed):
    scene = empty_scene((40, 30), np.random.default_rng(seed))
    assert (scene.shape, scene.dtype, scene.flags.c_contiguous) == ((30, 40, 3), np.uint8, True)
