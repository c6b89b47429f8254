"""The settings of the section [tools]."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ToolSettings:
    pass
