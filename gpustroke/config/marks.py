"""The settings of the section [marks]."""

from dataclasses import dataclass

from gpustroke.config.limits import between, one_of


@dataclass(frozen=True)
class MarkSettings:
    method: str = one_of("adaptive", "thesis")
    min_contrast: float = between(0.01, 1)
    min_size: float = between(0.5, 100)
