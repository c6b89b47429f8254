// The exact Euclidean distance to the nearest zero: first within each column, then along the rows.
// Of equally near zeros the leftmost wins, and of those the upper one, as in the CPU twin.

constexpr int BAND = 32;       // rows in a word of zeros
constexpr int SEGMENT = 32;    // columns that share a lower bound
constexpr int NONE = 1 << 30;  // the offset in a column without a zero

extern "C" __global__ void find_zeros(
    const bool* __restrict__ mask, unsigned* __restrict__ zeros, int height, int width)
{
    const int x = blockIdx.y * blockDim.x + threadIdx.x, band = blockIdx.x;
    if (x >= width) return;
    unsigned word = 0;
#pragma unroll
    for (int i = 0; i < BAND; ++i) {
        const int y = band * BAND + i;
        word |= (unsigned)(y < height && !mask[(long long)y * width + x]) << i;
    }
    zeros[(long long)band * width + x] = word;
}

// offsets: from each pixel to the nearest zero of its column. bounds: the least |offset| in each segment.
extern "C" __global__ void column_offsets(
    const unsigned* __restrict__ zeros, int* __restrict__ offsets, int* __restrict__ bounds,
    int height, int width, int segments)
{
    const int x = blockIdx.y * blockDim.x + threadIdx.x, band = blockIdx.x, top = band * BAND;
    if (x / SEGMENT >= segments) return;
    const bool inside = x < width;
    const unsigned word = inside ? zeros[(long long)band * width + x] : 0;
    int above = -1, below = -1;
    for (int b = band - 1; inside && !(word & 1) && b >= 0 && above < 0; --b)
        if (const unsigned other = zeros[(long long)b * width + x]) above = b * BAND + 31 - __clz(other);
    for (int b = band + 1; inside && !(word >> 31) && b < gridDim.x && below < 0; ++b)
        if (const unsigned other = zeros[(long long)b * width + x]) below = b * BAND + __ffs(other) - 1;

    for (int i = 0; i < min(BAND, height - top); ++i) {
        const int y = top + i;
        if (word >> i & 1) above = y;
        const int up = above < 0 ? NONE : y - above;
        const int down = word >> i ? __ffs(word >> i) - 1 : below < 0 ? NONE : below - y;
        if (inside) offsets[(long long)y * width + x] = up <= down ? -up : down;
        int least = min(up, down);
        // On a page nearly every segment holds a zero, which one vote shows.
        if (__ballot_sync(~0u, least == 0)) least = 0;
        else
            for (int stride = 16; stride; stride /= 2) least = min(least, __shfl_xor_sync(~0u, least, stride));
        if (x % SEGMENT == 0) bounds[(long long)y * segments + x / SEGMENT] = least;
    }
}

struct Nearest {
    long long squared;
    int column;

    __device__ void offer(const int* row, int candidate, int x) {
        const long long dx = candidate - x, dy = row[candidate], total = dx * dx + dy * dy;
        if (total < squared || (total == squared && candidate < column)) squared = total, column = candidate;
    }
};

__device__ inline Nearest search_row(const int* row, const int* bounds, int x, int width, int segments) {
    Nearest best = {(long long)row[x] * row[x], x};
    for (int dx = 1; dx <= SEGMENT; ++dx) {
        if (dx * dx > best.squared) return best;
        if (x - dx >= 0) best.offer(row, x - dx, x);
        if (x + dx < width) best.offer(row, x + dx, x);
    }
    // Further out, whole segments are passed over by their bounds.
    const int home = x / SEGMENT;
    for (int away = 1; away <= max(home, segments - 1 - home); ++away) {
        const long long gap = (away - 1) * SEGMENT + 1;
        if (gap * gap > best.squared) break;
        for (int segment = home - away; segment <= home + away; segment += 2 * away) {
            if (segment < 0 || segment >= segments) continue;
            const long long bound = bounds[segment];
            if (gap * gap + bound * bound > best.squared) continue;
            for (int c = segment * SEGMENT; c < min((segment + 1) * SEGMENT, width); ++c) best.offer(row, c, x);
        }
    }
    return best;
}

extern "C" __global__ void row_search(
    const int* __restrict__ offsets, const int* __restrict__ bounds, float* __restrict__ distances,
    int* __restrict__ indices, int height, int width, int segments, int wants_indices)
{
    const int x = blockIdx.y * blockDim.x + threadIdx.x, y = blockIdx.x;
    if (x >= width) return;
    const long long start = (long long)y * width;
    const Nearest best = search_row(offsets + start, bounds + (long long)y * segments, x, width, segments);
    distances[start + x] = sqrtf((float)best.squared);
    if (wants_indices) {
        indices[start + x] = y + offsets[start + best.column];
        indices[(long long)height * width + start + x] = best.column;
    }
}
