"""A page's images as OME-NGFF 0.5 on Zarr v3.

The shards are put together here, by Zarr's specification. The library's event loop and copies would cost a large page
a third more time, and a small one most of its time.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product
from typing import Any

import cv2
import google_crc32c
import imagecodecs
import numpy as np
import zstandard

from gpustroke.io.store.page_record import ARRAYS
from gpustroke.records import Scan

# Paper changes its tone across a page, so smaller chunks compress better: by 4% against 1024 px.
CHUNK = 512
_LARGEST_SHARD = 10_240  # px along each side, for an image that has more pixels than such a shard
_MICROMETRES_AN_INCH = 25400
_ABSENT = 2**64 - 1  # the offset and length of a chunk that lies beyond the image
_PREVIEW_LEVELS = np.rint(np.rint(np.arange(256) * 31 / 255) * 255 / 31).astype(np.uint8)

_CRC = {"name": "crc32c"}
_CRC_BYTES = 4
_ZSTD = {"name": "zstd", "configuration": {"level": 1, "checksum": False}}
# A grey image has few repeats, and looking only for long ones saves a quarter of the time for 3% more space.
_ZSTD_SEARCH = zstandard.ZstdCompressionParameters.from_level(1, source_size=CHUNK**2, hash_log=13, min_match=7)
# Shuffling packs the bits of a mask eight to a byte, which halves what is left of it.
_BLOSC = {
    "name": "blosc",
    "configuration": {"cname": "zstd", "clevel": 1, "shuffle": "bitshuffle", "typesize": 1, "blocksize": CHUNK**2},
}


def encode_pixels(scan: Scan, ink: np.ndarray, keep_image: bool) -> dict[str, bytes]:
    """The files of the page's Zarr hierarchy, by their paths below its folder."""
    groups = {
        "": _multiscales(scan.dpi, 1) if keep_image else None,
        "labels/": {"labels": ["ink"]},
        "labels/ink/": _multiscales(scan.dpi, 1)
        | {"image-label": {"colors": [{"label-value": 1, "rgba": [213, 60, 0, 255]}]}},
        "preview/": _multiscales(scan.dpi, scan.preview_factor, has_channels=True),
    }
    files = {
        f"{path}zarr.json": _node("group", attributes={"ome": {"version": "0.5", **ome}} if ome else {})
        for path, ome in groups.items()
    }
    # A preview that is not reduced is the colour image itself, and stays exact.
    preview = cv2.LUT(scan.preview, _PREVIEW_LEVELS) if scan.preview_factor > 1 else scan.preview
    files |= encode_array(ARRAYS["preview"], np.stack(cv2.split(preview)))
    files |= encode_array(ARRAYS["ink"], ink.view(bool))
    return files | (encode_array(ARRAYS["grey"], scan.grey) if keep_image else {})


def encode_array(path: str, image: np.ndarray) -> dict[str, bytes]:
    """The files of one array: a mask or 8-bit tones, (H, W) or (channels, H, W)."""
    codec, compress = _codec_for(image)
    chunk_shape = [min(side, CHUNK) for side in image.shape]
    most = _LARGEST_SHARD // CHUNK if image.size > _LARGEST_SHARD**2 else image.size
    shard_shape = [min(-(-side // chunk), most) * chunk for side, chunk in zip(image.shape, chunk_shape, strict=True)]
    sharding = {
        "chunk_shape": chunk_shape,
        "codecs": [{"name": "bytes"}, codec, _CRC],
        "index_codecs": [{"name": "bytes", "configuration": {"endian": "little"}}, _CRC],
        "index_location": "end",
    }
    metadata = _node(
        "array",
        shape=image.shape,
        data_type="uint8",
        chunk_grid={"name": "regular", "configuration": {"chunk_shape": shard_shape}},
        chunk_key_encoding={"name": "default", "configuration": {"separator": "/"}},
        fill_value=0,
        codecs=[{"name": "sharding_indexed", "configuration": sharding}],
        dimension_names=("c", "y", "x")[-image.ndim :],
        attributes={},
    )
    files = {f"{path}/zarr.json": metadata}
    # Even an empty shard is written, so that a missing one always means damage.
    for place, window in _blocks(image.shape, shard_shape):
        chunks = (image[window].view(np.uint8)[inner] for _, inner in _blocks(shard_shape, chunk_shape))
        files[f"{path}/c/{'/'.join(map(str, place))}"] = _shard(chunks, chunk_shape, compress)
    return files


def _codec_for(image: np.ndarray) -> tuple[dict[str, Any], Callable[..., Any]]:
    """The codec as a reader is told of it, and the function that applies it."""
    if image.ndim == 3:
        return _ZSTD, zstandard.ZstdCompressor(level=1).compress
    if image.dtype != bool:
        return _ZSTD, zstandard.ZstdCompressor(compression_params=_ZSTD_SEARCH).compress
    options: Any = {"compressor": "zstd", "shuffle": "bitshuffle", "blocksize": CHUNK**2, "numthreads": 1}
    return _BLOSC, partial(imagecodecs.blosc_encode, level=1, **options)


def _crc(content: bytes) -> bytes:
    return google_crc32c.value(content).to_bytes(_CRC_BYTES, "little")


def _node(kind: str, **metadata: Any) -> bytes:
    return json.dumps({"zarr_format": 3, "node_type": kind, **metadata}).encode()


def _blocks(shape: Sequence[int], block: Sequence[int]) -> Iterator[tuple[tuple[int, ...], tuple[slice, ...]]]:
    """The place in the grid and the window of each block, row by row."""
    for place in product(*(range(-(-side // step)) for side, step in zip(shape, block, strict=True))):
        yield place, tuple(slice(n * step, (n + 1) * step) for n, step in zip(place, block, strict=True))


def _shard(chunks: Iterator[np.ndarray], shape: list[int], compress: Callable[[np.ndarray], bytes]) -> bytes:
    """The chunks end to end, each filled up to `shape`, and then the offset and the length of each."""
    whole = np.empty(shape, np.uint8)
    parts, places, offset = [], [], 0
    for chunk in chunks:
        if not chunk.size:
            places.append((_ABSENT, _ABSENT))
            continue
        if chunk.size < whole.size:
            whole.fill(0)
        whole[tuple(map(slice, chunk.shape))] = chunk
        content = compress(whole)
        parts += [content, _crc(content)]
        places.append((offset, len(content) + _CRC_BYTES))
        offset += len(content) + _CRC_BYTES
    index = np.array(places, "<u8").tobytes()
    return b"".join([*parts, index, _crc(index)])


def _multiscales(dpi: float | None, factor: int, has_channels: bool = False) -> dict[str, Any]:
    unit, pixel = ({"unit": "micrometer"}, _MICROMETRES_AN_INCH / dpi) if dpi else ({}, 1.0)
    axes = [{"name": "c", "type": "channel"}] * has_channels + [{"name": n, "type": "space", **unit} for n in "yx"]
    transforms = [
        {"type": "scale", "scale": [1.0] * has_channels + [pixel * factor] * 2},
        {"type": "translation", "translation": [0.0] * has_channels + [pixel * (factor - 1) / 2] * 2},
    ]
    return {"multiscales": [{"axes": axes, "datasets": [{"path": "0", "coordinateTransformations": transforms}]}]}
