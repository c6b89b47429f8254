"""The sample sets of hands: as they are, without what tells the scanner, and cluttered as letters in an archive are."""

import cv2
import numpy as np
from PIL import Image

from benchmarks.common import SHARED
from training.hands import images

_SHEET, _PAPER = (1500, 1700), 235


def sample_files(name):
    return sorted(path for path in (SHARED / "data" / "hands" / name).glob("*/*") if path.is_file())


def disguised(path):
    hand = path.parent.name if path.parts[-3] == "medieval" else "/".join(path.parts[-3:-1])
    return np.asarray(images.disguised(Image.open(path).convert("RGB"), images.Source(path, "", hand).random()))


def letter(path, others, is_cluttered):
    """A modern sample, reduced, on a sheet. Clutter is three notes by `others`, two stamps and a shelfmark."""
    random, sheet = np.random.default_rng([*path.name.encode(), *path.parent.name.encode()]), np.ones(_SHEET)
    text = _reduced(path, 0.55)
    _lay(sheet, text, (_SHEET[1] - text.shape[1]) // 2, (_SHEET[0] - text.shape[0]) // 2, 0, 0.85)
    if is_cluttered:
        corners = random.permutation([(60, 60), (950, 130), (80, 1050), (900, 1150), (500, 330)])
        for x, y in corners[:3]:
            note = _reduced(others[random.integers(len(others))], random.uniform(0.4, 0.6))
            _lay(
                sheet, note[: random.integers(70, 160), : random.integers(350, 650)], x, y, random.uniform(-15, 15), 0.7
            )
        for x, y in corners[3:]:
            _lay(sheet, _stamp(random), x, y, random.uniform(-40, 40), 0.6)
    sheet = (sheet * _PAPER).astype(np.uint8)
    if is_cluttered:
        cv2.putText(sheet, f"Ms. {random.integers(9999)} / {random.integers(99)}", (700, 70), 3, 1.3, 50, 2)
    return sheet


def _reduced(path, scale):
    grey = np.asarray(Image.open(path).convert("L"), np.float32) / 255
    return cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def _stamp(random):
    stamp = np.full((220, 380), 255, np.uint8)
    for inset in (0, 14):
        cv2.ellipse(stamp, (190, 110), (180 - inset, 100 - inset), 0, 0, 360, 0, 3)
    for line, word in enumerate(("UNIVERSITY", "LIBRARY", str(random.integers(1850, 1990)))):
        cv2.putText(stamp, word, (80 + 30 * line, 80 + 42 * line), 2, 1.2, 0, 2)
    return stamp / np.float32(255)


def _lay(sheet, piece, x, y, degrees, darkness):
    matrix = cv2.getRotationMatrix2D(np.divide(piece.shape[::-1], 2), degrees, 1)
    matrix[:, 2] += x, y
    sheet *= 1 - darkness * cv2.warpAffine(1 - piece, matrix, sheet.shape[::-1])
