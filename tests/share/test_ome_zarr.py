"""The store's pixels, as the OME project's own reader and an independent validator see them."""

from importlib.util import find_spec

import numpy as np
import pytest
import zarr

from gpustroke.io.names import page_folder
from tests.conftest import require
from tests.drawing import bars, save


@pytest.mark.parametrize(("keep_image", "dpi"), [(True, 254), (True, None), (False, 254)])
def test_images_and_masks_open_in_a_public_reader(run, tmp_path, keep_image, dpi):
    require(find_spec("ome_zarr") and find_spec("ome_zarr_models"), "needs ome-zarr and ome-zarr-models")
    from ome_zarr.io import parse_url
    from ome_zarr.reader import Reader
    from ome_zarr_models.v05.image import Image
    from ome_zarr_models.v05.image_label import ImageLabel

    grey = np.tile(bars(2), (1, 7))  # wider than a chunk
    store = run(save(tmp_path / "a.png", grey), dpi=dpi, overrides={"store.keep_image": keep_image}).store
    folder, page = store.folder.path(page_folder("a.png")), store.page("a.png")
    images = {"/labels/ink": (page.ink, ImageLabel), "/preview": (np.moveaxis(page.scan.preview, 2, 0), Image)}
    for path, (pixels, model) in (images | ({"": (grey, Image)} if keep_image else {})).items():
        model.from_zarr(zarr.open_group(folder + path, mode="r"))
        np.testing.assert_array_equal(next(Reader(parse_url(folder + path))()).data[0], pixels)
    mask = next(Reader(parse_url(f"{folder}/labels/ink"))())
    assert mask.metadata["coordinateTransformations"][0][0]["scale"] == pytest.approx([100 if dpi else 1] * 2)
    if keep_image:
        assert [node.zarr.basename() for node in Reader(parse_url(folder))()][1:] == ["labels", "ink"]
