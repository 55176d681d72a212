import io
import struct

import numpy as np
import pytest
from PIL import Image


@pytest.fixture
def saved():
    """Encodes an image or an array with Pillow alone."""

    def save(image, kind, **options):
        file = io.BytesIO()
        (image if isinstance(image, Image.Image) else Image.fromarray(image)).save(
            file, kind, **options
        )
        return file.getvalue()

    return save


@pytest.fixture
def difference():
    """The mean absolute difference of two pictures of one shape."""

    def mean_difference(a, b):
        a, b = np.asarray(a, float), np.asarray(b, float)
        assert a.shape == b.shape
        return np.abs(a - b).mean()

    return mean_difference


def _fixed(*values):
    return struct.pack(f">{len(values)}i", *(round(value * 65536) for value in values))


def _profile(space, tags):
    white = _fixed(0.9642, 1.0, 0.8249)
    tags = {b"wtpt": b"XYZ \0\0\0\0" + white} | tags
    table, body, start = struct.pack(">I", len(tags)), b"", 132 + 12 * len(tags)
    for name, content in tags.items():
        table += name + struct.pack(">II", start + len(body), len(content))
        body += content
    header = struct.pack(">I4xI", start + len(body), 0x02100000) + b"mntr" + space + b"XYZ "
    return (
        ((header + bytes(12) + b"acsp").ljust(68, b"\0") + white).ljust(128, b"\0") + table + body
    )


_LINEAR = b"curv" + bytes(8)


@pytest.fixture
def linear_rgb_profile():
    """sRGB's primaries with no gamma: a stored 128 shows as 188."""
    primaries = {
        b"rXYZ": (0.4361, 0.2225, 0.0139),
        b"gXYZ": (0.3851, 0.7169, 0.0971),
        b"bXYZ": (0.1431, 0.0606, 0.7141),
    }
    tags = {name: b"XYZ \0\0\0\0" + _fixed(*xyz) for name, xyz in primaries.items()}
    return _profile(b"RGB ", tags | dict.fromkeys((b"rTRC", b"gTRC", b"bTRC"), _LINEAR))


@pytest.fixture
def linear_grey_profile():
    return _profile(b"GRAY", {b"kTRC": _LINEAR})
