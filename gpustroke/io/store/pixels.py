"""A page's images as OME-NGFF 0.5 on Zarr v3."""

from typing import Any

import numpy as np
import zarr
from zarr.codecs import ZstdCodec

from gpustroke.io.store.page_record import ARRAYS
from gpustroke.records import Scan

CHUNK = 1024
_CHUNKS_A_SHARD = 10  # along each side, for an image that has more pixels than such a shard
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
        _add_array(memory, ARRAYS[name], image)
    return _contents(files)


def encode_array(path: str, image: np.ndarray) -> dict[str, Any]:
    """The files of one more 8-bit array."""
    files: dict[str, Any] = {}
    _add_array(zarr.storage.MemoryStore(files), "", image)
    return {f"{path}/{name}": content for name, content in _contents(files).items()}


def _contents(files: dict[str, Any]) -> dict[str, Any]:
    return {path: buffer.as_numpy_array().data for path, buffer in files.items()}


def _add_array(memory: Any, path: str, image: np.ndarray) -> None:
    chunks = tuple(min(side, CHUNK) for side in image.shape)
    most = _CHUNKS_A_SHARD if image.size > (_CHUNKS_A_SHARD * CHUNK) ** 2 else image.size
    zarr.create_array(
        memory,
        name=path,
        shape=image.shape,
        dtype=np.uint8,
        chunks=chunks,
        shards=tuple(min(-(-side // chunk), most) * chunk for side, chunk in zip(image.shape, chunks, strict=True)),
        compressors=ZstdCodec(level=1, checksum=True),
        dimension_names=("c", "y", "x")[-image.ndim :],
        # Even an empty shard is written, so that a missing one always means damage.
        config={"write_empty_chunks": True},
    )[...] = image


def _multiscales(dpi: float | None, factor: int, has_channels: bool = False) -> dict[str, Any]:
    unit, pixel = ({"unit": "micrometer"}, _MICROMETRES_AN_INCH / dpi) if dpi else ({}, 1.0)
    axes = [{"name": "c", "type": "channel"}] * has_channels + [{"name": n, "type": "space", **unit} for n in "yx"]
    transforms = [
        {"type": "scale", "scale": [1.0] * has_channels + [pixel * factor] * 2},
        {"type": "translation", "translation": [0.0] * has_channels + [pixel * (factor - 1) / 2] * 2},
    ]
    return {"multiscales": [{"axes": axes, "datasets": [{"path": "0", "coordinateTransformations": transforms}]}]}
