"""The settings of the section [hands]."""

from dataclasses import dataclass

from gpustroke.config.limits import between, flag, one_of


@dataclass(frozen=True)
class HandSettings:
    method: str = one_of("strokes", "zipf")
    offset_x: int = between(-1000, 1000)
    offset_y: int = between(-1000, 1000)
    four_directions: bool = flag()
