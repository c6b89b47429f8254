"""A page's images as OME-NGFF 0.5 on Zarr v3."""

from typing import Any

import numpy as np
import zarr
from zarr.codecs import ZstdCodec

from gpustroke.records import Scan

# Each image's array, below the page's folder.
ARRAYS = {"grey": "0", "ink": "labels/ink/0", "preview": "preview/0"}
CHUNK = 1024
_MICROMETRES_AN_INCH = 25400


def encode_pixels(scan: Scan, ink: np.ndarray, keep_image: bool) -> dict[str, Any]:
    """The files of the page's Zarr hierarchy, by their paths below its folder."""
    files: dict[str, Any] = {}
    memory = zarr.storage.MemoryStore(files)
    groups = {
        "": _multiscales(scan.dpi, 1) if keep_image else None,
        "labels": {"labels": ["ink"]},
        "labels/ink": _multiscales(scan.dpi, 1)
        | {"image-label": {"colors": [{"label-value": 1, "rgba": [213, 60, 0, 255]}]}},
        "preview": _multiscales(scan.dpi, scan.preview_factor, has_channels=True),
    }
    for path, ome in groups.items():
        zarr.create_group(memory, path=path, attributes={"ome": {"version": "0.5", **ome}} if ome else {})
    images = {"ink": ink.view(np.uint8), "preview": np.moveaxis(scan.preview, 2, 0)}
    for name, image in (images | ({"grey": scan.grey} if keep_image else {})).items():
        chunks = tuple(min(side, CHUNK) for side in image.shape)
        zarr.create_array(
            memory,
            name=ARRAYS[name],
            shape=image.shape,
            dtype=np.uint8,
            chunks=chunks,
            shards=tuple(-(-side // chunk) * chunk for side, chunk in zip(image.shape, chunks, strict=True)),
            compressors=ZstdCodec(level=1, checksum=True),
            dimension_names=("c", "y", "x")[-image.ndim :],
            # Even an empty shard is written, so that a missing one always means damage.
            config={"write_empty_chunks": True},
        )[...] = image
    return {path: buffer.as_numpy_array().data for path, buffer in files.items()}


def _multiscales(dpi: float | None, factor: int, has_channels: bool = False) -> dict[str, Any]:
    unit, pixel = ({"unit": "micrometer"}, _MICROMETRES_AN_INCH / dpi) if dpi else ({}, 1.0)
    axes = [{"name": "c", "type": "channel"}] * has_channels + [{"name": n, "type": "space", **unit} for n in "yx"]
    transforms = [
        {"type": "scale", "scale": [1.0] * has_channels + [pixel * factor] * 2},
        {"type": "translation", "translation": [0.0] * has_channels + [pixel * (factor - 1) / 2] * 2},
    ]
    return {"multiscales": [{"axes": axes, "datasets": [{"path": "0", "coordinateTransformations": transforms}]}]}
