"""What JPEG 2000 and JPEG XL files say of themselves, and their decoders do not pass on."""

import struct
from collections.abc import Iterator

_JPEG2000_START, _JPEG2000_DEPTH = b"\xff\x4f\xff\x51", 42  # the SOC and SIZ markers, and from there to Ssiz
_ICC_METHODS = (2, 3)  # of a colour box
_XL_SIDE_BITS = (9, 13, 18, 30)
_XL_RATIOS = ((1, 1), (12, 10), (4, 3), (3, 2), (16, 9), (5, 4), (2, 1))


def jpeg2000_bits(content: bytes) -> int:
    return (content[content.index(_JPEG2000_START) + _JPEG2000_DEPTH] & 0x7F) + 1


def jpeg2000_profile(content: bytes) -> bytes | None:
    header = dict(_boxes(content)).get(b"jp2h", b"")
    return next((bytes(box[3:]) for kind, box in _boxes(header) if kind == b"colr" and box[0] in _ICC_METHODS), None)


def holds_jpeg(content: bytes) -> bool:
    """Whether a JPEG XL is a JPEG that was packed without loss."""
    return b"jbrd" in dict(_boxes(content))


def jpegxl_exif(content: bytes) -> bytes:
    for kind, box in _boxes(content):
        if kind == b"brob" and box[:4] == b"Exif":
            import imagecodecs

            kind, box = b"Exif", memoryview(imagecodecs.brotli_decode(bytes(box[4:])))
        if kind == b"Exif":
            return bytes(box[4 + int.from_bytes(box[:4]) :])
    return b""


def jpegxl_size(content: bytes) -> tuple[int, int]:
    """The width and height in the codestream's SizeHeader (ISO/IEC 18181-1)."""
    parts = (box[4 * (kind == b"jxlp") :] for kind, box in _boxes(content) if kind in (b"jxlc", b"jxlp"))
    bits = int.from_bytes(next(parts, content)[2:12], "little")

    def take(count: int) -> int:
        nonlocal bits
        bits, taken = divmod(bits, 1 << count)
        return taken

    def side() -> int:
        return 8 * (take(5) + 1) if is_small else take(_XL_SIDE_BITS[take(2)]) + 1

    is_small = take(1)
    height = side()
    if not (ratio := take(3)):
        return side(), height
    across, down = _XL_RATIOS[ratio - 1]
    return height * across // down, height


def _boxes(content: bytes | memoryview) -> Iterator[tuple[bytes, memoryview]]:
    """The type and the body of each. A bare codestream has none."""
    rest = memoryview(content)
    while len(rest) >= 8 and rest[0] != 0xFF:
        (length, kind), start = struct.unpack_from(">I4s", rest), 8
        if length == 1:
            length, start = int.from_bytes(rest[8:16]), 16
        yield kind, rest[start : length or None]
        rest = rest[max(length, start) if length else len(rest) :]
