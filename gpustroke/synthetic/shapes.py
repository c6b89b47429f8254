"""The outlines of strokes with the ten endings of the thesis's Table 3.1."""

import numpy as np

SHAPES = (
    "angular",
    "rough",
    "elliptic1",
    "elliptic2",
    "pointed1",
    "pointed2",
    "pointed3",
    "pointed4",
    "round",
    "dovetail",
)
_ACROSS = np.sin(np.linspace(-np.pi / 2, np.pi / 2, 41))
_POINT_ANGLES = {"pointed1": 90, "pointed2": 45, "pointed4": 110}


def cap(shape: str, rng: np.random.Generator) -> np.ndarray:
    """How far the ending reaches past the body at each place across it, both in half widths."""
    arch = np.sqrt(1 - _ACROSS**2)
    if shape in _POINT_ANGLES:
        return (1 - np.abs(_ACROSS)) / np.tan(np.radians(_POINT_ANGLES[shape] / 2))
    if shape == "rough":
        return 0.4 * arch + np.interp(_ACROSS, np.linspace(-1, 1, 9), rng.uniform(-0.25, 0.25, 9))
    return {
        "angular": 0 * _ACROSS,
        "elliptic1": 0.5 * arch,
        "elliptic2": 0.8 * arch + 0.55 * (1 + _ACROSS),
        "pointed3": 1 + _ACROSS,
        "round": arch,
        "dovetail": np.abs(_ACROSS),
    }[shape]


def stroke_outline(
    centre: complex,
    angle: float,
    length: float,
    width: float,
    rng: np.random.Generator,
    shape: str = "round",
    bend: float = 0.0,
    roughness: float = 0.0,
) -> tuple[np.ndarray, np.ndarray]:
    """A stroke's polygon, and the middle of each cap, as x, y.

    Its body is an arc of `length` that turns by `bend`; angles are in radians. `roughness` is the
    spread of each border, in widths.
    """
    along = np.linspace(-0.5, 0.5, max(8, int(length / 2)))
    headings = np.exp(1j * (angle + bend * along))
    axis = centre + length * along * np.sinc(bend * along / (2 * np.pi)) * np.exp(1j * (angle + bend * along / 2))
    parts, middles = [], []
    for line, heading in ((axis, headings), (axis[::-1], -headings[::-1])):
        knots = np.linspace(-0.5, 0.5, int(3 * length / width) + 3)
        bumps = np.pad(rng.normal(0, roughness, len(knots) - 2), 1)
        reach = cap(shape, rng)
        parts.append(line - 1j * heading * width * (0.5 + np.interp(along, knots, bumps)))
        parts.append(line[-1] + heading[-1] * (reach + 1j * _ACROSS) * width / 2)
        middles.append(line[-1] + heading[-1] * reach.mean() * width / 2)
    return as_points(np.concatenate(parts)), as_points(np.array(middles))


def as_points(places: np.ndarray) -> np.ndarray:
    return np.column_stack([places.real, places.imag])
