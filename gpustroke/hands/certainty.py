"""From log odds to the chance that is stated, which is never one of certainty."""

import numpy as np
from scipy.special import expit

# The manuscripts of the fitting are too few to vouch for more, and no screen rounds these to 0% or 100%.
LEAST_CHANCE, MOST_CHANCE = 0.01, 0.99


def chance(log_odds: np.ndarray | float, share: np.ndarray | float = 1.0) -> np.ndarray:
    """`share` is the chance of whatever the odds take for granted."""
    return np.clip(expit(log_odds, dtype=float) * share, LEAST_CHANCE, MOST_CHANCE)
