"""The distance between lines of text."""

import cv2
import numpy as np

_STRIP = 24  # px: so narrow that skew and columns do not disturb it
_LEAST_PITCH = 4  # px
_STRONG = 0.6  # of the strongest repeat: a weaker one before it lies within a line


def line_pitch(grey: np.ndarray, is_text: np.ndarray) -> float | None:
    """Px from one level line to the next: the first strong repeat down narrow strips. None where nothing repeats."""
    height, width = grey.shape
    if height < 6 * _LEAST_PITCH or width < 2:
        return None
    size = max(1, width // _STRIP), height
    edges = cv2.absdiff(grey[:, 1:], grey[:, :-1]).astype(np.float32)
    strips = np.sqrt(cv2.resize(edges, size, interpolation=cv2.INTER_AREA) + 1)
    strips -= cv2.blur(strips, (1, height // 8 | 1))
    strips *= cv2.resize(is_text.astype(np.float32), size, interpolation=cv2.INTER_AREA)
    repeats = np.fft.irfft((np.abs(np.fft.rfft(strips, 2 * height, axis=0)) ** 2).sum(axis=1))[: height // 3]
    rises = repeats - np.minimum.accumulate(repeats)
    is_peak = (rises[1:-1] > rises[:-2]) & (rises[1:-1] >= rises[2:])
    peaks = 1 + np.flatnonzero(is_peak & (rises[1:-1] > _STRONG * rises.max()))
    peaks = peaks[peaks >= _LEAST_PITCH]
    return float(peaks[0]) if len(peaks) else None
