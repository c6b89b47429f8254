"""The generic Fourier descriptor of Zhang and Lu (2002)."""

import cv2
import numpy as np

RADIAL, ANGULAR = 4, 9
_RINGS, _RAYS = 96, 256


def fourier_descriptor(picture: np.ndarray) -> np.ndarray:
    """The 4 x 9 lowest magnitudes of the polar spectrum about the centre of the ink, over the first.

    The first value itself is the mean ink in the circle that holds all of it. Turning and scaling change nothing.
    """
    ink, (rows, columns) = picture / np.float32(255), np.nonzero(picture >= max(1, picture.max() // 2))
    moments = cv2.moments(ink)
    x, y = moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]
    radius = float(np.sqrt(((columns - x) ** 2 + (rows - y) ** 2).max())) + 1
    polar = cv2.warpPolar(ink, (_RINGS, _RAYS), (x, y), radius, cv2.INTER_LINEAR | cv2.WARP_FILL_OUTLIERS)
    spectrum = np.abs(np.fft.fft(np.fft.rfft(polar)[:, :RADIAL], axis=0)[:ANGULAR]).T.ravel()
    return np.concatenate([spectrum[:1] / polar.size, spectrum[1:] / max(spectrum[0], 1e-9)]).astype(np.float32)
