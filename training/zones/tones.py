"""Other scanners, other paper and other ages for an image."""

import cv2
import numpy as np

_LEVELS = np.linspace(0, 1, 256)[:, None]


def retoned(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Of (h, w, 3) bytes. Some come out grey, as microfilm or in black and white."""
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    size = grey.shape[::-1]
    surround = cv2.resize(cv2.resize(grey, None, fx=1 / 16, fy=1 / 16, interpolation=cv2.INTER_AREA), size)

    def cloud(cells: int) -> np.ndarray:
        return cv2.resize(rng.standard_normal((cells, cells), np.float32), size)

    toned = grey.astype(np.float32)
    if rng.random() < 0.15:  # faded ink
        toned += (rng.uniform(0.1, 0.5) + 0.15 * cloud(4)).clip(0, 0.65) * (1.1 * surround - toned).clip(0)
    if rng.random() < 0.5:  # a softer or a sharper lens
        toned += rng.uniform(-0.7, 1.2) * (toned - cv2.blur(toned, (3, 3)))
    if rng.random() < 0.2:  # show-through
        toned *= 1 - rng.uniform(0, 0.4) / 255 * cv2.blur(cv2.subtract(surround, grey)[:, ::-1], (3, 3))
    if rng.random() < 0.2:  # stains and uneven light
        toned *= 1 + 0.05 * cloud(3) - rng.uniform(0, 0.5) * (cloud(8) - 1).clip(0, 0.5)
    if is_film := rng.random() < 0.1:
        contrast = (grey[::4, ::4] - surround[::4, ::4].astype(float)).std() + 3
        toned = 128 + rng.uniform(100, 700) * ((toned - surround) / contrast + rng.uniform(0.3, 1))
    if rng.random() < 0.2:
        toned += rng.uniform(0, 6) * cloud(len(grey))

    is_grey = is_film or rng.random() < 0.15
    saturation = 0 if is_grey else rng.uniform(0.6, 1.4)
    rest = cv2.cvtColor((toned.clip(0, 255) - saturation * grey).astype(np.float32), cv2.COLOR_GRAY2RGB)
    image = cv2.addWeighted(image, saturation, rest, 1, 0, dtype=cv2.CV_8U)
    # Modern hands and sheets are grey, and must be known on yellowed paper too.
    yellowing = rng.uniform(0, 0.12) * (rng.random() < 0.25) * np.arange(3)
    cast = np.ones(3) if is_grey else 1 + rng.uniform(-0.06, 0.06, 3) - yellowing
    levels = _LEVELS ** np.exp(rng.uniform(-0.35, 0.35)) * cast * rng.uniform(0.8, 1.1) + rng.uniform(-0.05, 0.05)
    return cv2.LUT(image, (255 * levels).clip(0, 255).astype(np.uint8)[None])
