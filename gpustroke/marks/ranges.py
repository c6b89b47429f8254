"""The ranges of the thesis's table 3.3, and the boxes of its scatter plots."""

import numpy as np

INNER_SHARE = 0.9


def box_holding(values: np.ndarray, share: float) -> tuple[np.ndarray, np.ndarray]:
    """The low and the high corner of the box around this share of (n, d) values, the outermost left out."""
    from scipy.stats import rankdata  # slow to import

    ranks = rankdata(values.T, axis=1)
    depths = np.minimum(ranks, len(values) + 1 - ranks).min(axis=0)
    inner = values[np.argsort(-depths, kind="stable")[: int(np.ceil(share * len(values)))]]
    return inner.min(axis=0), inner.max(axis=0)


def range_row(values: np.ndarray, reference: np.ndarray) -> dict[str, float]:
    """Of one feature in one group, with the shares of its marks that lie outside the reference's ranges."""
    values, reference = values[~np.isnan(values)], reference[~np.isnan(reference)]
    row: dict[str, float] = {"marks": len(values)}
    if len(values):
        row |= dict(
            zip(("minimum", "median", "percentile_90", "maximum"), np.quantile(values, [0, 0.5, 0.9, 1]), strict=True)
        )
    if len(values) and len(reference):
        for name, share in (("outside_90", INNER_SHARE), ("outside_100", 1)):
            low, high = box_holding(reference[:, None], share)
            row[name] = float(np.mean((values < low) | (values > high)))
    return row
