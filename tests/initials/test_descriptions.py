import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage import graph, measure
from skimage.restoration import denoise_tv_chambolle
from sklearn.cluster import KMeans

from gpustroke.backend.arrays import to_device, to_host
from gpustroke.config import load_settings
from gpustroke.initials import graphs, zipf
from gpustroke.initials.decomposition import Projector, decompose, small_wavelets
from gpustroke.initials.fourier import fourier_descriptor
from gpustroke.initials.picture import standard_picture
from gpustroke.initials.texture import texture_counts
from gpustroke.synthetic.initials import cut_block

seeds = st.integers(0, 2**32 - 1)


def block_picture(seed, style="vines"):
    return (255 * cut_block(np.random.default_rng(seed), style)).astype(np.uint8)


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (9, 1), (17, 23)])
def test_projection_leaves_the_total_variation_denoising(put, shape):
    image = np.random.default_rng(0).uniform(0, 255, shape).astype(np.float32)
    projected = to_host(Projector(put(image), 20)(put(image), 600))
    assert image - projected == pytest.approx(denoise_tv_chambolle(image, 20, eps=1e-12, max_num_iter=5000), abs=0.5)


def test_decomposition_parts_a_square_from_stripes_and_noise(device):
    square, noise = np.pad(np.full((40, 41), 150.0), 20), np.random.default_rng(0).normal(0, 3, (80, 81))
    stripes = 30 * np.sin(np.arange(81) * 1.3) * np.ones((80, 1))
    image = square + stripes + noise
    layers = [to_host(layer) for layer in decompose(to_device(image, device))]
    assert np.corrcoef(layers[0].ravel(), square.ravel())[0, 1] > 0.99
    assert np.corrcoef(layers[1].ravel(), stripes.ravel())[0, 1] > 0.85
    assert layers[2].std() < 6
    assert np.abs(sum(layers) - image).mean() < 3
    assert np.array(layers) == pytest.approx(np.array(decompose(image)), abs=0.01)


def test_wavelet_shrinkage_without_a_limit_takes_all_but_the_block_means():
    image = np.random.default_rng(0).random((8, 12))
    means = image.reshape(2, 4, 3, 4).mean(axis=(1, 3)).repeat(4, 0).repeat(4, 1)
    assert small_wavelets(image, np.inf) == pytest.approx(image - means)


@given(seeds)
def test_three_means_is_no_worse_than_scikit_learn(seed):
    image = (255 * np.random.default_rng(seed).beta(0.6, 0.9, (12, 12))).astype(np.uint8)
    classes = zipf.three_means(image)
    spread = sum(image[classes == number].var() * (classes == number).sum() for number in range(3))
    assert spread <= KMeans(3, random_state=0).fit(image.reshape(-1, 1).astype(float)).inertia_ + 1e-6


def test_patterns_are_numbers_in_base_three():
    classes = np.random.default_rng(0).integers(3, size=(9, 9), dtype=np.uint8)
    windows = np.lib.stride_tricks.sliding_window_view(classes, (3, 3)).reshape(7, 7, 9)
    assert (zipf.patterns(classes)[1:-1, 1:-1] == windows @ 3 ** np.arange(9)).all()


def test_three_lines_are_recovered():
    x = np.log(np.arange(1, 1001))
    fit = zipf.fit_three_lines(np.exp(14 - 0.3 * x - 0.9 * (x - np.log(10)).clip(0) - (x - np.log(120)).clip(0)))
    assert fit.starts == pytest.approx([0, 10, 120], rel=0.12)
    assert fit.slopes == pytest.approx([-0.3, -1.2, -2.2], abs=0.02)


def test_shapes_become_a_complete_graph_without_the_paper():
    image = np.zeros((200, 200), np.uint8)
    cv2.circle(image, (50, 50), 30, 255, -1)
    cv2.ellipse(image, (150, 150), (40, 15), 0, 0, 360, 128, -1)
    nodes, edges = graphs.complete_graph(graphs.select_shapes(zipf.frequent_shapes(image)[0], 6))
    assert nodes[:, :2] == pytest.approx(np.array([[0.25, 0.25], [0.75, 0.75]]), abs=0.005)
    assert nodes[:, 2] == pytest.approx(np.pi * np.array([900, 600]) / 200**2, rel=0.15)
    assert nodes[:, 3] == pytest.approx([0, np.sqrt(1 - (15 / 40) ** 2)], abs=0.02)
    assert edges == pytest.approx(np.array([[0, 1, np.sqrt(0.5), np.pi / 4]]), abs=0.01)


def test_region_graph_equals_scikit_image():
    labels = graphs.segment_regions(standard_picture(block_picture(0)), load_settings().initials)
    nodes, edges = graphs.region_graph(labels)
    regions = measure.regionprops(labels + 1)
    assert set(map(tuple, edges.astype(int))) == {tuple(sorted(edge)) for edge in graph.RAG(labels, 1).edges}
    assert nodes[:, 2] * labels.size == pytest.approx([region.area for region in regions])
    assert nodes[:, 1] * len(labels) - 0.5 == pytest.approx([region.centroid[0] for region in regions], abs=1e-3)
    assert graphs.region_graph(np.pad(np.ones((2, 3), int), 1)).nodes[1, 3] == pytest.approx(10 / 18)


def test_fourier_descriptor_ignores_turn_and_size_and_counts_spokes():
    picture = block_picture(0)
    own, changed = fourier_descriptor(picture), cv2.resize(np.rot90(picture), None, fx=0.7, fy=0.7)
    assert fourier_descriptor(changed) == pytest.approx(own, abs=0.02)
    y, x = np.mgrid[-60:61, -60:61]
    spokes = fourier_descriptor(((np.cos(5 * np.arctan2(y, x)) > 0) & (abs(np.hypot(x, y) - 35) < 20)) * np.uint8(255))
    assert spokes[1:].argmax() + 1 == 5
    assert spokes[5] == pytest.approx(2 / np.pi, abs=0.03)


def test_standard_picture_ignores_exposure_and_size():
    grey = cv2.GaussianBlur(255 - block_picture(0), (0, 0), 1)
    other = standard_picture(cv2.resize(grey, None, fx=2, fy=2) // 2 + 60)
    assert np.abs(other.astype(int) - standard_picture(grey)).mean() < 4


def test_texture_counts_each_pixel_once_in_each_histogram():
    picture = standard_picture(block_picture(0)[:, :250])
    assert texture_counts(picture).sum() == 10 * picture.size
