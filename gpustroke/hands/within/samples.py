"""Samples of writing, and the sums by which any number of them stand for a hand."""

from dataclasses import dataclass

import numpy as np

from gpustroke.records import Columns

INK = ("ink_depth", "ink_brownness", "ink_redness", "ink_sharpness")
_COUNTS = 4  # the last columns of sums
_USUAL_WRITING, _MOST_WRITING = 150, 300  # letter heights of outline: about 30 letters, and what counts of a line
_ODD = 1.5  # times the usual step from line to line
_PRIOR_LINES = 2


@dataclass(frozen=True)
class Samples:
    """Lines or boxes. A line of usual length has the weight 1, and its style lies about 1 from that of its hand.

    `ink` has the columns `INK`.
    """

    styles: np.ndarray
    ink: np.ndarray
    weights: np.ndarray

    @classmethod
    def of_lines(cls, styles: np.ndarray, ink: np.ndarray, writing: np.ndarray) -> "Samples":
        """Of lines in their order. One that is unlike both its neighbours, as a blot or a flourish is, counts less."""
        weights = np.clip(writing, 1, _MOST_WRITING) / _USUAL_WRITING
        if len(weights) > 2:
            steps = (np.diff(styles, axis=0) ** 2).sum(axis=1) / (1 / weights[1:] + 1 / weights[:-1])
            oddness = np.minimum(np.append(np.inf, steps), np.append(steps, np.inf)) / (_ODD * np.median(steps) + 1e-9)
            weights = weights / np.maximum(oddness, 1) ** 2
        return cls(styles, ink, weights)

    @classmethod
    def of_table(cls, lines: Columns) -> "Samples":
        return cls.of_lines(lines["style"], np.column_stack([lines[name] for name in INK]), lines["writing"])

    def __len__(self) -> int:
        return len(self.weights)

    def __getitem__(self, chosen: np.ndarray | slice) -> "Samples":
        return Samples(self.styles[chosen], self.ink[chosen], self.weights[chosen])

    def summed(self) -> "Sums":
        """As the writing of one hand on one page."""
        weight, styles = self.weights.sum(), self.weights @ self.styles
        scatter = self.weights @ ((self.styles - styles / weight) ** 2).sum(axis=1)
        counts = [weight, weight**2, scatter, len(self) - 1]
        return Sums(np.concatenate([styles, self.weights @ self.ink, counts]))


@dataclass(frozen=True)
class Sums:
    """(..., columns). The sums of one hand's pages add up to those of the hand."""

    columns: np.ndarray

    @classmethod
    def stack(cls, each: "list[Sums]") -> "Sums":
        return cls(np.stack([sums.columns for sums in each]))

    def __getitem__(self, chosen: np.ndarray | slice | int) -> "Sums":
        return Sums(self.columns[chosen])

    def by_group(self, groups: np.ndarray) -> "Sums":
        totals = np.zeros((groups.max() + 1, self.columns.shape[1]))
        np.add.at(totals, groups, self.columns)
        return Sums(totals)

    @property
    def weight(self) -> np.ndarray:
        return self.columns[..., -4]

    @property
    def style(self) -> np.ndarray:
        return self.columns[..., : -len(INK) - _COUNTS] / self.weight[..., None]

    @property
    def ink(self) -> np.ndarray:
        return self.columns[..., -len(INK) - _COUNTS : -_COUNTS] / self.weight[..., None]

    @property
    def page_share(self) -> np.ndarray:
        """1 over the number of pages, were they equally full."""
        return self.columns[..., -3] / self.weight**2

    @property
    def unevenness(self) -> np.ndarray:
        """The squared distance of a usual line from the style of its page."""
        return (self.columns[..., -2] + _PRIOR_LINES) / (self.columns[..., -1] + _PRIOR_LINES)
