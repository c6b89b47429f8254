"""The settings of the section [initials]."""

from dataclasses import dataclass


@dataclass(frozen=True)
class InitialSettings:
    pass
