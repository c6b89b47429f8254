"""Declares what a setting may hold."""

from dataclasses import field
from typing import Any


def between(low: float, high: float) -> Any:
    return field(metadata={"range": (low, high)})


def one_of(*choices: str) -> Any:
    return field(metadata={"choices": choices})


def flag() -> Any:
    return field()
