"""The choices that training leaves open."""

from dataclasses import dataclass

import numpy as np

from gpustroke.errors import UsageError
from gpustroke.strokes.features import FEATURES
from gpustroke.tools.body import BORDER, PROFILE, TEXTURE

SIZE = "width_mm"
FAMILIES = {"endings": FEATURES, "texture": TEXTURE, "border": BORDER, "profile": PROFILE, "size": (SIZE,)}


@dataclass(frozen=True)
class Recipe:
    """`features` is `all`, or names from `FAMILIES` with commas between them. `keep` is how many of them to keep.

    `keep`, `C`, `gamma` and `neighbours` are searched where they are None. `abstain` is the share of
    endings by known tools that may be called unknown: None finds it, and 0 never abstains.
    """

    features: str = "all"
    landmarks: str = "even"
    classifier: str = "svm"
    keep: int | None = None
    C: float | None = None
    gamma: float | None = None
    neighbours: int | None = None
    balanced: bool = True
    abstain: float | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if isinstance(value, np.generic):  # which a model file's JSON could not hold
                object.__setattr__(self, name, value.item())
        for name in ("keep", "neighbours"):
            if not isinstance(value := getattr(self, name), int | None):
                raise UsageError(f"`{name}` must be a whole number, not {value!r}.")
        for name, choices in (("landmarks", ("even", "mdl")), ("classifier", ("svm", "knn"))):
            if getattr(self, name) not in choices:
                raise UsageError(f"`{name}` must be {' or '.join(choices)}, not {getattr(self, name)!r}.")
        for name in ("keep", "C", "gamma", "neighbours"):
            if (value := getattr(self, name)) is not None and not 0 < value <= 1e6:
                raise UsageError(f"`{name}` must be above 0 and at most a million, not {value}.")
        if self.abstain is not None and not 0 <= self.abstain <= 0.5:
            raise UsageError(f"`abstain` is a share from 0 to 0.5, not {self.abstain}.")
        for name in ("neighbours",) if self.classifier == "svm" else ("C", "gamma"):
            if getattr(self, name) is not None:
                raise UsageError(f"`{name}` does not apply to the classifier {self.classifier}.")
        if not isinstance(self.features, str) or not self._families <= FAMILIES.keys():
            raise UsageError(f"`features` must be all, or some of {','.join(FAMILIES)}; not {self.features!r}.")

    @property
    def _families(self) -> set[str]:
        return set(FAMILIES) if self.features == "all" else {name.strip() for name in self.features.split(",")}

    @property
    def columns(self) -> list[str]:
        return [name for family, names in FAMILIES.items() if family in self._families for name in names]

    @property
    def needs_outlines(self) -> bool:
        return self.landmarks == "mdl" and "endings" in self._families
