"""Tone curves, which bring a file's levels to those of sRGB.

A stroke's edge lies halfway between ink and paper, so the same stroke has another width under another curve.
A curve is 256 bytes: the sRGB level of each level of grey.
"""

import io
from functools import lru_cache
from typing import Any

import numpy as np
from PIL import Image, ImageCms

_LEVELS = np.arange(256, dtype=np.uint8)
_SRGB_GAMMA = 0.45455  # as PNG states it


@lru_cache(maxsize=8)
def profile_curve(profile: bytes | None) -> np.ndarray | None:
    """Of an ICC profile for grey or RGB. None for sRGB, and for any other or damaged one, which viewers ignore too."""
    if not profile:
        return None
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        ramp = Image.fromarray(_LEVELS[None]).convert({"GRAY": "L", "RGB ": "RGB"}[source.profile.xcolor_space])
        # An optimised transform is a coarse table, which is far off among the dark levels.
        options: dict[str, Any] = {
            "renderingIntent": ImageCms.Intent.RELATIVE_COLORIMETRIC,
            "flags": ImageCms.Flags.NOOPTIMIZE,
        }
        transform = ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), ramp.mode, "RGB", **options)
    except (OSError, KeyError, TypeError, ImageCms.PyCMSError):
        return None
    curve = np.asarray(transform.apply(ramp).convert("L"))[0]
    is_srgb = np.abs(curve.astype(int) - _LEVELS).max() <= 1
    return None if is_srgb or curve[0] >= curve[-1] else curve


def gamma_curve(gamma: float | None) -> np.ndarray | None:
    """Of a PNG's gAMA chunk. Writers give 1 / 2.2 for sRGB."""
    if not gamma or abs(gamma - _SRGB_GAMMA) < 0.01:
        return None
    light = (_LEVELS / 255) ** (1 / gamma)
    encoded = np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return np.rint(255 * encoded).astype(np.uint8)
