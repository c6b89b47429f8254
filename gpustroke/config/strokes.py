"""The settings of the chain from ink to endings."""

from dataclasses import dataclass

from gpustroke.config.limits import between, flag, one_of


@dataclass(frozen=True)
class InkSettings:
    method: str = one_of("adaptive", "otsu")
    find_page: bool = flag()
    min_contrast: float = between(0, 1)
    faintest: float = between(0, 1)
    min_area: float = between(0, 100)
    min_hole: float = between(0, 100)


@dataclass(frozen=True)
class SnakeSettings:
    mu: float = between(0, 0.2)
    gvf_iterations: int = between(0, 500)
    iterations: int = between(0, 500)
    pressure: float = between(0, 2)
    tension: float = between(0, 0.1)
    rigidity: float = between(0, 0.06)
    reach: float = between(0, 20)


@dataclass(frozen=True)
class SkeletonSettings:
    thinning: str = one_of("guo-hall", "zhang-suen")
    beautify: str = one_of("none", "principal-curve", "triple-circle")
    restructuring: str = one_of("continuity", "kegl")
    epsilon: float = between(0, 10)
    spur: float = between(0, 10)
    smoothing: float = between(0, 10)


@dataclass(frozen=True)
class EndingSettings:
    tolerance: float = between(0, 0.5)
    min_length: float = between(0, 10)
    max_length: float = between(0.5, 100)
