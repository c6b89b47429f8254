"""A few of many, for what the application and the report show of a large store."""

from collections.abc import Sequence
from typing import TypeVar

Item = TypeVar("Item")


def spread(items: Sequence[Item], most: int) -> list[Item]:
    """At most `most`, at even steps."""
    count = min(most, len(items))
    return [items[n * len(items) // count] for n in range(count)]
