import numpy as np

import gpustroke
from gpustroke.hands.atlas import build_atlas
from gpustroke.hands.grouping import segment_pages
from gpustroke.learning.retrieval import nearest


def test_real_writers_are_told_apart_across_two_alphabets(data):
    files = sorted((data / "hands" / "icdar2013").glob("*/*.tif"))[:48]
    writers = np.array([file.parent.name for file in files])
    atlas = build_atlas(48, lambda number: gpustroke.analyze(files[number], analyses="hands").tables["hands"])
    assert np.sum(writers[nearest(atlas.vectors, atlas.vectors, 1, own=np.arange(48))[0][:, 0]] != writers) <= 1
    changes = np.diff(segment_pages(atlas.profiles, atlas.near, atlas.judge, 0)[0].groups) != 0
    assert np.sum(changes != (writers[1:] != writers[:-1])) <= 2
