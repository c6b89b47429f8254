// Gradient vector flow, several explicit steps a launch.
//
// A block diffuses one component (blockIdx.y) of one tile. Each thread keeps a patch in registers,
// trades its side columns with its warp by shuffles, and its top and bottom rows through shared memory.
// Each step spoils one more pixel of the tile's rim, so tiles overlap by the number of steps.

constexpr int PATCH_W = 4, PATCH_H = 8, WARPS = 8;
constexpr int TILE_W = 32 * PATCH_W, TILE_H = WARPS * PATCH_H;

// A replicated border equals a mirrored continuation, which keeps border tests out of the steps.
__device__ inline int mirror(int i, int size) {
    while (i < 0 || i >= size) i = i < 0 ? -1 - i : 2 * size - 1 - i;
    return i;
}

extern "C" __global__ void __launch_bounds__(256,2) gvf_steps(
    const float* __restrict__ edges, const float* __restrict__ field_in, float* __restrict__ field_out,
    int height, int width, int tiles_across, float half_scale, float mu, int steps, int is_first)
{
    __shared__ float rims[2][WARPS][2][PATCH_W][32];
    const int lane = threadIdx.x, warp = threadIdx.y, component = blockIdx.y;
    const int left = (blockIdx.x % tiles_across) * (TILE_W - 2 * steps) - steps;
    const int top = (blockIdx.x / tiles_across) * (TILE_H - 2 * steps) - steps;
    const long long plane = (long long)component * height * width;

    float value[PATCH_H][PATCH_W], keep[PATCH_H][PATCH_W], pull[PATCH_H][PATCH_W];
    int columns[PATCH_W];
#pragma unroll
    for (int i = 0; i < PATCH_W; ++i) columns[i] = mirror(left + lane * PATCH_W + i, width);
#pragma unroll
    for (int j = 0; j < PATCH_H; ++j) {
        const int y = mirror(top + warp * PATCH_H + j, height);
        const float* row = edges + (long long)y * width;
        const float* above = y > 0 ? row - width : row;
        const float* below = y < height - 1 ? row + width : row;
#pragma unroll
        for (int i = 0; i < PATCH_W; ++i) {
            const int x = columns[i];
            const float fx = (row[min(x + 1, width - 1)] - row[max(x - 1, 0)]) * half_scale;
            const float fy = (below[x] - above[x]) * half_scale;
            const float weight = fx * fx + fy * fy, slope = component ? fy : fx;
            keep[j][i] = (1.0f - 4.0f * mu) - weight;
            pull[j][i] = weight * slope;
            value[j][i] = is_first ? slope : field_in[plane + (long long)y * width + x];
        }
    }

    for (int step = 0; step < steps; ++step) {
        // Two sets of rims in turn need one barrier a step instead of two.
        auto& rim = rims[step & 1];
#pragma unroll
        for (int i = 0; i < PATCH_W; ++i) {
            rim[warp][0][i][lane] = value[0][i];
            rim[warp][1][i][lane] = value[PATCH_H - 1][i];
        }
        __syncthreads();
        float north[PATCH_W];
#pragma unroll
        for (int i = 0; i < PATCH_W; ++i) north[i] = rim[max(warp - 1, 0)][1][i][lane];
#pragma unroll
        for (int j = 0; j < PATCH_H; ++j) {
            float west = __shfl_up_sync(~0u, value[j][PATCH_W - 1], 1);
            const float beyond = __shfl_down_sync(~0u, value[j][0], 1);
#pragma unroll
            for (int i = 0; i < PATCH_W; ++i) {
                const float here = value[j][i];
                const float east = i + 1 < PATCH_W ? value[j][(i + 1) % PATCH_W] : beyond;
                const float south = j + 1 < PATCH_H ? value[(j + 1) % PATCH_H][i]
                                                    : rim[min(warp + 1, WARPS - 1)][0][i][lane];
                value[j][i] = (keep[j][i] * here + pull[j][i]) + mu * ((west + east) + (north[i] + south));
                west = north[i] = here;
            }
        }
    }

#pragma unroll
    for (int j = 0; j < PATCH_H; ++j) {
        const int tile_y = warp * PATCH_H + j, y = top + tile_y;
        if (tile_y < steps || tile_y >= TILE_H - steps || y >= height) continue;
#pragma unroll
        for (int i = 0; i < PATCH_W; ++i) {
            const int tile_x = lane * PATCH_W + i, x = left + tile_x;
            if (tile_x >= steps && tile_x < TILE_W - steps && x < width)
                field_out[plane + (long long)y * width + x] = value[j][i];
        }
    }
}
