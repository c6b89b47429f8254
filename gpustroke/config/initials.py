"""The settings of the section [initials]."""

from dataclasses import dataclass

from gpustroke.config.limits import between, flag


@dataclass(frozen=True)
class InitialSettings:
    whole_image: bool = flag()
    min_lines: float = between(1.3, 16)
    shapes: int = between(1, 20)
    region_scale: float = between(1, 100_000)
    min_region: float = between(0.0005, 0.5)
