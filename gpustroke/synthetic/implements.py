"""The nine drawing tools of the thesis's chapter 2, as the simulator sees them.

The values are chosen to match the thesis's descriptions. None was measured on a real tool.
"""

from dataclasses import dataclass, fields, replace

import numpy as np


@dataclass(frozen=True)
class Implement:
    """Lengths are in pixels at 600 dpi; all else runs from 0 to about 1."""

    width: float
    darkness: float
    thickness: float = 1.0  # of the nib, against its width
    squareness: float = 2.0  # the exponent of the nib's superellipse: 2 is round
    give: float = 0.1  # how far the width follows the pressure
    attack: float = 0.5  # widths over which the pressure builds up and fades
    roughness: float = 0.2  # px by which the border wanders
    grain: float = 2.0  # px, the size of the paper's tooth or fibres as this tool meets them
    # Fluid media
    drain: float = 0.0  # how much of the ink is gone at the end of a stroke
    bristles: float = 0.0  # the depth of the streaks
    slit: float = 0.0  # how much paler the track of the nib's slit is
    rim: float = 0.0  # pigment that dries at the border
    pool: float = 0.0  # the drop that is left where the tool rests
    # Dry media
    tooth: float = 0.0  # how much of the paper's relief stays bare
    falloff: float = 0.0  # the share of the half width over which the deposit thins out
    dust: float = 0.0  # loose pigment around the stroke

    def specimen(self, rng: np.random.Generator) -> "Implement":
        """One such tool on one day: no two are cut, filled or worn alike."""
        varied = {item.name: getattr(self, item.name) * rng.lognormal(0, 0.07) for item in fields(self)}
        return replace(self, **varied | {"darkness": min(varied["darkness"], 0.95)})


IMPLEMENTS = {
    "black-chalk": Implement(24, 0.8, 0.8, 2.6, 0.25, 0.8, 1.0, 2.6, tooth=0.5, falloff=0.35, dust=0.03),
    "brush": Implement(30, 0.85, 1.0, 2.0, 0.9, 2.5, 0.15, 4.0, drain=0.3, bristles=0.3, rim=0.03),
    "charcoal": Implement(32, 0.88, 0.7, 2.2, 0.35, 1.0, 1.8, 5.5, tooth=0.55, falloff=0.6, dust=0.16),
    "graphite": Implement(16, 0.55, 0.9, 2.0, 0.3, 1.8, 0.5, 2.0, bristles=0.15, tooth=0.38, falloff=0.6, dust=0.02),
    "juniper": Implement(26, 0.75, 0.6, 2.3, 0.12, 0.5, 0.9, 4.5, drain=0.45, bristles=0.1, pool=0.2),
    "metal-nib": Implement(26, 0.88, 0.22, 8.0, 0.02, 0.3, 0.1, 2.0, drain=0.05, slit=0.04, rim=0.02),
    "quill": Implement(20, 0.7, 0.35, 4.0, 0.45, 1.2, 0.2, 2.5, drain=0.15, rim=0.3, pool=0.25),
    "reed": Implement(34, 0.75, 0.35, 4.0, 0.08, 0.4, 0.45, 3.0, drain=0.3, bristles=0.05, slit=0.3, rim=0.08),
    "silverpoint": Implement(9, 0.33, 1.0, 2.0, 0.08, 0.8, 0.15, 1.5, tooth=0.15, falloff=0.4),
}
