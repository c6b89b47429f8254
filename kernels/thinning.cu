// Parallel thinning on packed rows: bit i of word k is the pixel at x = 32 k + i.

constexpr int TILE_WORDS = 16, TILE_ROWS = 96, ROWS_A_THREAD = 3;
// Sub-iterations a launch. Each reaches one pixel further, so this is also the overlap in rows.
constexpr int PASSES = 16;

// A warp packs 32 words, one ballot each, so that both its reads and its write are coalesced.
extern "C" __global__ void pack(
    const bool* __restrict__ mask, unsigned* __restrict__ packed, int height, int width, int words)
{
    const int lane = threadIdx.x, y = blockIdx.x * blockDim.y + threadIdx.y, first = blockIdx.y * 32;
    if (y >= height) return;
    const bool* row = mask + (long long)y * width;
    unsigned mine = 0;
#pragma unroll
    for (int k = 0; k < 32; ++k) {
        const int x = (first + k) * 32 + lane;
        const unsigned word = __ballot_sync(~0u, x < width && row[x]);
        if (k == lane) mine = word;
    }
    if (first + lane < words) packed[(long long)y * words + first + lane] = mine;
}

extern "C" __global__ void unpack(
    const unsigned* __restrict__ packed, bool* __restrict__ mask, int height, int width, int words)
{
    const int lane = threadIdx.x, y = blockIdx.x * blockDim.y + threadIdx.y, first = blockIdx.y * 32;
    if (y >= height) return;
    const unsigned mine = first + lane < words ? packed[(long long)y * words + first + lane] : 0;
#pragma unroll
    for (int k = 0; k < 32; ++k) {
        const int x = (first + k) * 32 + lane;
        const unsigned word = __shfl_sync(~0u, mine, k);
        if (x < width) mask[(long long)y * width + x] = word >> lane & 1;
    }
}

struct Ring { unsigned e, ne, n, nw, w, sw, s, se; };

__device__ inline Ring posed(Ring r, bool is_upside_down, bool is_mirrored, bool is_transposed) {
    if (is_upside_down) r = {r.e, r.se, r.s, r.sw, r.w, r.nw, r.n, r.ne};
    if (is_mirrored) r = {r.w, r.nw, r.n, r.ne, r.e, r.se, r.s, r.sw};
    if (is_transposed) r = {r.s, r.sw, r.w, r.nw, r.n, r.ne, r.e, r.se};
    return r;
}

__device__ inline unsigned two_or_more(unsigned a, unsigned b, unsigned c, unsigned d) {
    return (a & b) | (c & d) | ((a | b) & (c | d));
}

__device__ inline unsigned guo_hall(Ring r, bool second) {
    const unsigned c0 = ~r.e & (r.ne | r.n), c1 = ~r.n & (r.nw | r.w);
    const unsigned c2 = ~r.w & (r.sw | r.s), c3 = ~r.s & (r.se | r.e);
    const unsigned one_crossing = (c0 | c1 | c2 | c3) & ~two_or_more(c0, c1, c2, c3);
    const unsigned a0 = r.e | r.ne, a1 = r.n | r.nw, a2 = r.w | r.sw, a3 = r.s | r.se;
    const unsigned b0 = r.ne | r.n, b1 = r.nw | r.w, b2 = r.sw | r.s, b3 = r.se | r.e;
    const unsigned two_or_three = two_or_more(a0, a1, a2, a3) & two_or_more(b0, b1, b2, b3)
                                  & ~(a0 & a1 & a2 & a3 & b0 & b1 & b2 & b3);
    const unsigned sheltered = second ? (r.sw | r.s | ~r.nw) & r.w : (r.ne | r.n | ~r.se) & r.e;
    return one_crossing & two_or_three & ~sheltered;
}

__device__ inline unsigned zhang_suen(Ring r, bool second) {
    const unsigned ring[9] = {r.e, r.ne, r.n, r.nw, r.w, r.sw, r.s, r.se, r.e};
    unsigned one_rise = 0, two_rises = 0, ink_pair = 0, paper_pair = 0;
#pragma unroll
    for (int i = 0; i < 8; ++i) {
        const unsigned rise = ~ring[i] & ring[i + 1];
        two_rises |= one_rise & rise;
        one_rise |= rise;
        // With one rise the ink is one arc, so adjacent pairs tell that 2 to 6 neighbours are ink.
        ink_pair |= ring[i] & ring[i + 1];
        paper_pair |= ~(ring[i] | ring[i + 1]);
    }
    const unsigned sheltered = second ? r.n & r.w & (r.e | r.s) : r.e & r.s & (r.n | r.w);
    return ~two_rises & ink_pair & paper_pair & ~sheltered;
}

// Sets *unfinished unless the last full iteration left this block's core as it was.
extern "C" __global__ void thin_passes(
    const unsigned* __restrict__ in, unsigned* __restrict__ out, int* unfinished,
    int height, int words, int is_zhang_suen, int is_upside_down, int is_mirrored, int is_transposed)
{
    __shared__ unsigned tiles[2][TILE_ROWS + 2][TILE_WORDS + 2];
    const int column = threadIdx.x, first_row = threadIdx.y * ROWS_A_THREAD;
    const int word = blockIdx.y * (TILE_WORDS - 2) - 1 + column;
    const int top = blockIdx.x * (TILE_ROWS - 2 * PASSES) - PASSES;
    const bool in_image = word >= 0 && word < words;
    const bool in_core = in_image && column > 0 && column < TILE_WORDS - 1;

    for (int i = threadIdx.y * TILE_WORDS + column; i < 2 * (TILE_ROWS + 2) * (TILE_WORDS + 2);
         i += blockDim.x * blockDim.y) {
        const int row = i / (TILE_WORDS + 2);
        tiles[row / (TILE_ROWS + 2)][row % (TILE_ROWS + 2)][i % (TILE_WORDS + 2)] = 0;
    }
    __syncthreads();
    for (int row = first_row; row < first_row + ROWS_A_THREAD; ++row)
        if (in_image && top + row >= 0 && top + row < height)
            tiles[0][row + 1][column + 1] = in[(long long)(top + row) * words + word];
    __syncthreads();

    bool core_changed = false;
    for (int pass = 0; pass < PASSES; pass += 2) {
        bool changed = false;
        core_changed = false;
#pragma unroll
        for (int second = 0; second < 2; ++second) {
            const auto& tile = tiles[second];
            for (int row = first_row; row < first_row + ROWS_A_THREAD; ++row) {
                const unsigned *north = &tile[row][column], *middle = &tile[row + 1][column];
                const unsigned* south = &tile[row + 2][column];
                unsigned erased = 0;
                if (middle[1]) {
                    Ring ring = {
                        middle[1] >> 1 | middle[2] << 31, north[1] >> 1 | north[2] << 31, north[1],
                        north[1] << 1 | north[0] >> 31, middle[1] << 1 | middle[0] >> 31,
                        south[1] << 1 | south[0] >> 31, south[1], south[1] >> 1 | south[2] << 31};
                    ring = posed(ring, is_upside_down, is_mirrored, is_transposed);
                    erased = middle[1] & (is_zhang_suen ? zhang_suen(ring, second) : guo_hall(ring, second));
                }
                tiles[1 - second][row + 1][column + 1] = middle[1] & ~erased;
                changed |= erased != 0;
                core_changed |= erased && in_core && row >= PASSES && row < TILE_ROWS - PASSES;
            }
            if (!second) __syncthreads();
        }
        if (!__syncthreads_or(changed)) break;
    }

    if (core_changed) atomicOr(unfinished, 1);
    for (int row = first_row; row < first_row + ROWS_A_THREAD; ++row)
        if (in_core && row >= PASSES && row < TILE_ROWS - PASSES && top + row < height)
            out[(long long)(top + row) * words + word] = tiles[0][row + 1][column + 1];
}
