"""Opening a JPEG of any size. From Pillow 13.1, its plugin applies the process-wide pixel limit."""

import io
import struct
from typing import IO, Any

from PIL.JpegImagePlugin import JpegImageFile

from fastsal.arrays import Size

# The second bytes of markers (ITU T.81, table B.1).
_FRAMES = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_WITHOUT_LENGTH = {0x00, 0x01, 0xFF, *range(0xD0, 0xDA)}
_SCAN = 0xDA

_SIDES = struct.Struct(">xHH")  # a frame's precision, height and width


class UnlimitedJpeg(JpegImageFile):
    """Pillow parses a copy of the header that says 1×1, and is then told the true size."""

    def _open(self: Any) -> None:
        file = self.fp
        header, size = _header_of_one_pixel(file)
        self.fp = io.BytesIO(header)
        JpegImageFile._open(self)
        self.fp, self._size = file, size
        self.tile = [tile._replace(extents=tile.extents and (0, 0, *size)) for tile in self.tile]


def _header_of_one_pixel(file: IO[bytes]) -> tuple[bytearray, Size]:
    header, width, height = bytearray(), 0, 0
    previous = b""
    while byte := file.read(1):
        header += byte
        if previous == b"\xff" and byte[0] not in _WITHOUT_LENGTH:
            length = file.read(2)
            segment = bytearray(file.read(max(int.from_bytes(length) - 2, 0)))
            if byte[0] in _FRAMES:
                height, width = _SIDES.unpack_from(segment)
                segment[1:5] = b"\0\1\0\1"
            header += length + segment
            if byte[0] == _SCAN:
                break
        previous = byte
    return header, (width, height)
