"""The settings of the section [tools]."""

from dataclasses import dataclass

from gpustroke.config.limits import between


@dataclass(frozen=True)
class ToolSettings:
    body_length: float = between(2, 50)
