"""Process-wide settings, for the command line and its Dask workers. The library never sets them."""

import ctypes
import sys
from contextlib import suppress

import cv2
from PIL import Image

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h


def dedicate_process() -> None:
    """Tune a process that works for fastsal alone."""
    cv2.setNumThreads(1)  # our threads work across images
    Image.MAX_IMAGE_PIXELS = None  # the loader's own limit holds in every format
    if sys.platform == "linux":
        # Else glibc returns each image's buffers, and page faults take a quarter of the time.
        with suppress(AttributeError):
            mallopt = ctypes.CDLL(None).mallopt
            mallopt(_M_MMAP_THRESHOLD, 32 << 20)
            mallopt(_M_TRIM_THRESHOLD, 256 << 20)
