"""Cuts the pictures of letters from the stored pages, all of one label at one scale."""

from dataclasses import dataclass

import cv2
import numpy as np
import pandas as pd

from gpustroke.imaging.negatives import is_negative
from gpustroke.io.store.reader import Store, has_image
from gpustroke.letters.boxing import GRID
from gpustroke.letters.forms import ALL, OWN, SIDE
from gpustroke.letters.tones import darkness_of, resized, stretched
from gpustroke.pictures.overlay import enlarged
from gpustroke.records import CORNERS

MOST_PAGES, MOST_INSTANCES = 20, 200  # of a group; of a letter in a group
_ROOM = 1.25  # of a picture's side, against the longer side of a large instance
_LEAST_FOR_SIZE = 30  # letters of a page
_LARGEST_SCRIPT = 60  # px: a page with larger letters is reduced before they are cut
_PALE = 0.2  # of the other ink, where it is shown


@dataclass(frozen=True)
class Instances:
    """For each row of `table`, a picture as `forms` takes it.

    The column `is_whole` says whether the picture holds all of the box.
    """

    table: pd.DataFrame
    pictures: np.ndarray

    def shown(self, row: int) -> np.ndarray:
        """Black on white, with the neighbours pale."""
        own, everything = self.pictures[row, ..., OWN], self.pictures[row, ..., ALL]
        return 255 - cv2.addWeighted(own, 1 - _PALE, everything, _PALE, 0)


def sampled(letters: pd.DataFrame) -> pd.DataFrame:
    """Evenly through one group. Its first pages with each label come too, so that no rare letter is lost."""
    pages = letters["page"].unique()
    chosen = letters[letters["page"].isin(pages[_evenly(len(pages), MOST_PAGES)])]
    lacking = letters[~letters["label"].isin(chosen["label"])]
    chosen = pd.concat([chosen, lacking[lacking["page"].isin(lacking["page"].unique()[:MOST_PAGES])]])
    return pd.concat([own.iloc[_evenly(len(own), MOST_INSTANCES)] for _, own in chosen.groupby("label")])


def cut_instances(store: Store, letters: pd.DataFrame) -> Instances:
    letters = letters.reset_index(drop=True)
    longer = np.maximum(letters["x1"] - letters["x0"], letters["y1"] - letters["y0"]) + 1
    sizes = _script_sizes(letters)
    reach = (longer / sizes).groupby(letters["label"]).transform("quantile", 0.9).clip(lower=0.9)
    steps = (_ROOM * reach * sizes / SIDE).to_numpy()
    pictures = np.zeros((len(letters), SIDE, SIDE, 2), np.uint8)
    for page, own in letters.groupby("page", sort=False):
        tones = _PageTones(store, str(page), own[CORNERS].to_numpy(float), own["size"].iloc[0])
        for row, box, cells in zip(own.index, tones.boxes, own["own_cells"], strict=True):
            pictures[row] = tones.cut(box, cells, steps[row])
    return Instances(letters.assign(is_whole=longer <= steps * SIDE), pictures)


def _script_sizes(letters: pd.DataFrame) -> pd.Series:
    """Of each letter's page. Its `size` depends on which letters the page has, so like is compared with like."""
    sides = np.sqrt((letters["x1"] - letters["x0"] + 1) * (letters["y1"] - letters["y0"] + 1))
    usual = (sides / letters["size"]).groupby(letters["label"]).transform("median")
    sizes = (sides / usual).groupby(letters["page"])
    return sizes.transform("median").where(sizes.transform("size") >= _LEAST_FOR_SIZE, letters["size"])


def _evenly(count: int, most: int) -> np.ndarray:
    return np.unique(np.linspace(0, count - 1, min(count, most)).round().astype(int))


class _PageTones:
    """Of the part of a page that holds these boxes, which `boxes` has in that part's own pixels."""

    def __init__(self, store: Store, page: str, boxes: np.ndarray, size: float) -> None:
        record = store.record(page)
        shape = np.array([record.height, record.width])
        top, left = (boxes[:, 1::-1].min(axis=0) - 3 * size).clip(0, shape - 1).astype(int)
        bottom, right = np.maximum(boxes[:, :1:-1].max(axis=0) + 3 * size, (top + 1, left + 1)).astype(int)
        preview = store.read_image(page, "preview")
        whole = (
            store.array(record, "grey")
            if has_image(record, "grey")
            else enlarged(preview, record.preview_factor, tuple(shape))
        )
        grey = whole[top:bottom, left:right]
        if is_negative(cv2.cvtColor(preview, cv2.COLOR_RGB2GRAY)):
            grey = cv2.bitwise_not(grey)
        self._scale = 0.5 ** max(np.ceil(np.log2(size / _LARGEST_SCRIPT)), 0)
        darkness = darkness_of(resized(np.ascontiguousarray(grey), self._scale), size * self._scale)
        self.boxes = (boxes - (left, top, left, top) + (0, 0, 1, 1)) * self._scale
        inside = [darkness[y0:y1, x0:x1].ravel() for x0, y0, x1, y1 in self.boxes[:200].clip(0).astype(int)]
        self._tones = stretched(darkness, np.concatenate(inside))
        placing = store.columns(page, "search_maps", ["placing"])["placing"] if "search_maps" in record.rows else None
        self._turns = 0 if placing is None else int(placing[0, 3])

    def cut(self, box: np.ndarray, own_cells: bytes, step: float) -> np.ndarray:
        """`step` is in px of the page."""
        step *= self._scale
        left, top = (box[:2] + box[2:]) / 2 - 0.5 - step * (SIDE - 1) / 2
        matrix = np.array([[step, 0, left], [0, step, top]])
        picture = cv2.warpAffine(self._tones, matrix, (SIDE, SIDE), flags=cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP)
        cells = np.unpackbits(np.frombuffer(own_cells, np.uint8)).reshape(GRID, GRID).astype(np.float32)
        across, down = (box[2:] - box[:2]) / step / GRID
        middle = (SIDE - 1) / 2
        matrix = np.array([[across, 0, middle - across * (GRID - 1) / 2], [0, down, middle - down * (GRID - 1) / 2]])
        inside = picture * cv2.GaussianBlur(cv2.warpAffine(cells, matrix, (SIDE, SIDE)), (5, 5), 1)
        return np.rot90(np.dstack([inside.astype(np.uint8), picture]), -self._turns)
