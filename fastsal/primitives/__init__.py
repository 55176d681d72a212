"""The building blocks that are useful by themselves: each checks its input, then runs a kernel."""

from fastsal.primitives.cut import min_cut
from fastsal.primitives.flow import dense_flow
from fastsal.primitives.superpixels import slic
from fastsal.primitives.surrounded import surroundedness

__all__ = ["dense_flow", "min_cut", "slic", "surroundedness"]
