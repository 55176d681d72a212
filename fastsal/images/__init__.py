"""The one loader of photos, maps and masks, and the encoder of results."""

from fastsal.images.colour import parse_colour
from fastsal.images.encoding import OUTPUT_SUFFIXES, check_format, encode, save
from fastsal.images.formats import INPUT_SUFFIXES
from fastsal.images.maps import read_levels, read_map
from fastsal.images.metadata import Metadata
from fastsal.images.photo import Photo, load
from fastsal.images.samples import MAX_PIXELS, to_uint8
from fastsal.images.sources import Source

__all__ = [
    "INPUT_SUFFIXES",
    "MAX_PIXELS",
    "OUTPUT_SUFFIXES",
    "Metadata",
    "Photo",
    "Source",
    "check_format",
    "encode",
    "load",
    "parse_colour",
    "read_levels",
    "read_map",
    "save",
    "to_uint8",
]
