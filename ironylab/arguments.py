"""Arguments that may be one value or several."""

from collections.abc import Iterable
from pathlib import Path


def as_list[T: str | Path](given: T | Iterable[T]) -> list[T]:
    """Papermill hands over a single name or file as a string, and none as an empty one."""
    if isinstance(given, str | Path):
        return [given] if given else []
    return list(given)
