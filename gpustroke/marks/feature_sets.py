"""The kinds of marks, and the features by which they are compared."""

from collections.abc import Sequence

import numpy as np

from gpustroke.errors import UsageError
from gpustroke.tables.marks import MARKS

KINDS = tuple(MARKS.kinds)
FEATURE_SETS = {
    # The movement of the hand, which outlasts a pencil, a book and a camera.
    "shape": ("bend", "bow", "tick", "bracket", "waviness", "lean"),
    "tool": ("darkness", "width", "softness", "grain", "side_balance"),
    "thesis": ("intensity", "thinning_rounds", "blurriness", "curvature_px", "angle"),
    "comparable": ("darkness", "width", "softness", "bend", "lean", "tick", "waviness"),
}
# Smaller differences come from the paper and the pixels. Scaling by a smaller spread would magnify them.
_NOISE = {"bend": 0.01, "bow": 0.01, "tick": 8.0, "bracket": 8.0, "waviness": 0.003, "curvature_px": 2.0}
_LEAST_SPREADS = {**dict.fromkeys(_NOISE, 0.4), "lean": 1.5}


def evened(values: np.ndarray, features: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """(marks, features) values on the scales on which they are compared, and the least spread of each feature.

    A large bend varies more than a small one, so sizes go through asinh, which is a logarithm above the noise.
    """
    noise = np.array([_NOISE.get(name, np.nan) for name in features])
    least_spreads = np.array([_LEAST_SPREADS.get(name, 0.0) for name in features])
    return np.where(np.isnan(noise), values, np.arcsinh(values / noise)), least_spreads


def expand_features(names: str | Sequence[str]) -> list[str]:
    """From the names of sets and of columns, as a list or with commas between them."""
    wanted = [name.strip() for name in (names.split(",") if isinstance(names, str) else names)]
    return list(dict.fromkeys(feature for name in wanted for feature in FEATURE_SETS.get(name, (name,))))


def choose_features(names: str | Sequence[str], columns: Sequence[str]) -> list[str]:
    features = expand_features(names)
    if unknown := [feature for feature in features or [""] if feature not in columns]:
        raise UsageError(
            f"There is no feature {unknown[0]!r}. "
            f"Name sets ({', '.join(FEATURE_SETS)}) or any of: {', '.join(columns)}."
        )
    return features
