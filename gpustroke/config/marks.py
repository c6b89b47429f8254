"""The settings of the section [marks]."""

from dataclasses import dataclass


@dataclass(frozen=True)
class MarkSettings:
    pass
