"""The settings of the section [hands]."""

from dataclasses import dataclass


@dataclass(frozen=True)
class HandSettings:
    pass
