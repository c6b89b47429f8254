"""Parallel thinning on bit-packed rows (Guo and Hall, 1989; Zhang and Suen, 1984)."""

import numpy as np

from gpustroke.backend import kernels
from gpustroke.backend.arrays import Array, namespace, on_gpu, plane
from gpustroke.backend.jit import jit
from gpustroke.imaging.bits import pack, unpack

_CORE_WORDS, _CORE_ROWS = 14, 64
_ONE, _TOP_BIT = np.uint64(1), np.uint64(63)

# The eight neighbours of 64 pixels, anticlockwise from the east.
Ring = tuple[int, int, int, int, int, int, int, int]
# Whether an image is turned upside down, mirrored from left to right, and then transposed.
Pose = tuple[bool, bool, bool]


def thin(mask: Array, method: str = "guo-hall") -> Array:
    """Thin a mask to lines that are one pixel wide.

    Parameters
    ----------
    mask : (H, W) NumPy or CuPy array
        Non-zero pixels are ink. Beyond the border lies background.
    method : {"guo-hall", "zhang-suen"}
        The first equals `skimage.morphology.thin`. The second is the textbook algorithm, which erases 2 x 2 dots and
        diagonals 2 px wide.

    Returns
    -------
    (H, W) bool array
        The skeleton, on the device of `mask`.
    """
    if method not in ("guo-hall", "zhang-suen"):
        raise ValueError(f"`method` must be 'guo-hall' or 'zhang-suen', not {method!r}")
    mask = plane(mask, np.bool_, "mask")
    if mask.size == 0:
        return mask.copy()
    return unpack(thin_packed(pack(mask), method), mask.shape[1])


def thin_packed(words: Array, method: str, pose: Pose = (False, False, False)) -> Array:
    """The same for a packed mask, as if it were mirrored and transposed before and brought back after."""
    return (_thin_cuda if on_gpu(words) else _thin_cpu)(words, method == "zhang-suen", pose)


def _thin_cuda(given: Array, is_zhang_suen: bool, pose: Pose) -> Array:
    xp = namespace(given)
    packed = given.view(np.uint32).copy()
    spare = xp.empty_like(packed)
    height, words = packed.shape
    grid = (kernels.blocks(height, _CORE_ROWS), kernels.blocks(words, _CORE_WORDS))
    while True:
        # Reading the flag stalls the queue and costs as much as a launch, so launches go in pairs.
        for _ in range(2):
            unfinished = xp.zeros(1, np.int32)
            arguments = (packed, spare, unfinished, height, words, is_zhang_suen, *pose)
            kernels.launch("thinning.thin_passes", grid, (16, 32), *arguments)
            packed, spare = spare, packed
        if not unfinished.item():
            break
    return packed.view(np.int64)


def _thin_cpu(words: np.ndarray, is_zhang_suen: bool, pose: Pose) -> np.ndarray:
    packed = np.pad(words, 1)
    _thin_in_place(packed.view(np.uint64), is_zhang_suen, pose)
    return packed[1:-1, 1:-1].copy()


@jit
def _thin_in_place(packed: np.ndarray, is_zhang_suen: bool, pose: Pose) -> None:
    """Thin in place. A row is passed over once it and its neighbours have rested for a full iteration."""
    rows, words = packed.shape
    last_change = np.zeros(rows, np.int64)
    erased, waiting = np.zeros(words, np.uint64), np.zeros(words, np.uint64)
    down = -1 if pose[0] else 1
    turn = latest = 0
    while turn - latest < 2:
        turn += 1
        is_waiting = False
        for y in range(1, rows):
            found = False
            if y < rows - 1 and max(last_change[y - 1], last_change[y], last_change[y + 1]) >= turn - 2:
                rows_around = packed[y - down], packed[y], packed[y + down]
                found = _mark_row(*rows_around, is_zhang_suen, turn % 2 == 0, pose[1], pose[2], erased)
            # The row above changes only now, since this row had to see it as it was.
            if is_waiting:
                for k in range(words):
                    packed[y - 1, k] &= ~waiting[k]
                last_change[y - 1] = latest = turn
            erased, waiting, is_waiting = waiting, erased, found


@jit
def _mark_row(
    north: Array,
    row: Array,
    south: Array,
    is_zhang_suen: bool,
    second: bool,
    is_mirrored: bool,
    is_transposed: bool,
    erased: Array,
) -> bool:
    any_erased = np.uint64(0)
    # Two loops, because a branch inside one would keep it from being vectorised.
    if is_zhang_suen:
        for k in range(len(row) - 2):
            erased[k + 1] = row[k + 1] & _zhang_suen(
                _posed(_ring(north, row, south, k), is_mirrored, is_transposed), second
            )
    else:
        for k in range(len(row) - 2):
            erased[k + 1] = row[k + 1] & _guo_hall(
                _posed(_ring(north, row, south, k), is_mirrored, is_transposed), second
            )
    for k in range(len(row)):
        any_erased |= erased[k]
    return bool(any_erased)


@jit
def _ring(north: Array, row: Array, south: Array, k: int) -> Ring:
    return (
        row[k + 1] >> _ONE | row[k + 2] << _TOP_BIT,
        north[k + 1] >> _ONE | north[k + 2] << _TOP_BIT,
        north[k + 1],
        north[k + 1] << _ONE | north[k] >> _TOP_BIT,
        row[k + 1] << _ONE | row[k] >> _TOP_BIT,
        south[k + 1] << _ONE | south[k] >> _TOP_BIT,
        south[k + 1],
        south[k + 1] >> _ONE | south[k + 2] << _TOP_BIT,
    )


@jit
def _posed(ring: Ring, is_mirrored: bool, is_transposed: bool) -> Ring:
    e, ne, n, nw, w, sw, s, se = ring
    if is_mirrored:
        e, ne, nw, w, sw, se = w, nw, ne, e, se, sw
    return (s, sw, w, nw, n, ne, e, se) if is_transposed else (e, ne, n, nw, w, sw, s, se)


@jit
def _two_or_more(a: int, b: int, c: int, d: int) -> int:
    return (a & b) | (c & d) | ((a | b) & (c | d))


@jit
def _guo_hall(ring: Ring, second: bool) -> int:
    e, ne, n, nw, w, sw, s, se = ring
    a0, a1, a2, a3 = e | ne, n | nw, w | sw, s | se
    b0, b1, b2, b3 = ne | n, nw | w, sw | s, se | e
    c0, c1, c2, c3 = ~e & b0, ~n & b1, ~w & b2, ~s & b3
    one_crossing = (c0 | c1 | c2 | c3) & ~_two_or_more(c0, c1, c2, c3)
    all_eight = a0 & a1 & a2 & a3 & b0 & b1 & b2 & b3
    two_or_three = _two_or_more(a0, a1, a2, a3) & _two_or_more(b0, b1, b2, b3) & ~all_eight
    sheltered = (b2 | ~nw) & w if second else (b0 | ~se) & e
    return one_crossing & two_or_three & ~sheltered


@jit
def _zhang_suen(ring: Ring, second: bool) -> int:
    e, ne, n, nw, w, sw, s, se = ring
    # Two neighbouring places cannot both hold a rise, so the eight places count as four.
    r0, r1 = (~e & ne) | (~ne & n), (~n & nw) | (~nw & w)
    r2, r3 = (~w & sw) | (~sw & s), (~s & se) | (~se & e)
    # With one rise the ink is one arc, so adjacent pairs tell that 2 to 6 neighbours are ink.
    ink_pair = e & (se | ne) | n & (ne | nw) | w & (nw | sw) | s & (sw | se)
    paper_pair = ~((e | se & ne) & (n | ne & nw) & (w | nw & sw) & (s | sw & se))
    sheltered = n & w & (e | s) if second else e & s & (n | w)
    return ~_two_or_more(r0, r1, r2, r3) & ink_pair & paper_pair & ~sheltered
