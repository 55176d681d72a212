"""The one family of errors that fastsal raises, and the check of numeric options."""

from numbers import Integral, Real


class FastsalError(Exception):
    """Base of every error that fastsal raises on purpose."""


class ImageError(FastsalError, ValueError):
    """An image, map or array is missing, unreadable, too large or of the wrong shape."""


class OptionError(FastsalError, ValueError):
    """An option has a value that makes no sense, or needs an extra that is not installed."""


class ModelError(FastsalError):
    """A reference set or model file is missing, damaged or of another kind."""


class DatasetError(FastsalError):
    """Images, masks and maps could not be found or paired."""


class OutputError(FastsalError):
    """A result could not be written, or writing it would lose data."""


def check_range(name: str, value: object, low: float, high: float, *, whole: bool = False) -> None:
    """Raise `OptionError` unless `value` is a number from `low` to `high`, both included."""
    is_number = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
    if not (is_number and low <= value <= high):  # type: ignore[operator]
        kind = "a whole number" if whole else "a number"
        raise OptionError(f"{name} must be {kind} from {low} to {high}, not {value!r}")
