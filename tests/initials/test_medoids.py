import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from gpustroke.learning.medoids import k_medoids, validity


@given(st.integers(0, 2**32 - 1), st.integers(1, 20))
def test_no_exchange_improves_the_medoids(seed, count):
    points = np.random.default_rng(seed).integers(6, size=(20, 2))
    distances = cdist(points, points).astype(np.float32)
    medoids = k_medoids(distances, count)
    exchanged = [np.append(np.delete(medoids, place), item) for place in range(count) for item in range(20)]
    costs = [distances[choice].min(axis=0).sum() for choice in (medoids, *exchanged)]
    assert len(set(medoids)) == count
    assert costs[0] <= min(costs) + 1e-4


def test_indices_by_hand():
    """Within: 1 and 4. Between: 2, 3, 6 and 7. Of the eight comparisons, the 4 loses two."""
    points = np.array([[0], [1], [3], [7]])
    assert validity(cdist(points, points), np.array([0, 0, 1, 1])) == {"dunn": 2 / 4, "goodman_kruskal": 4 / 8}
    assert validity(cdist(points, points), np.zeros(4)) == {"dunn": None, "goodman_kruskal": None}
