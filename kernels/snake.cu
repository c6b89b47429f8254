// One explicit step of all snakes, a thread for each point. A link is (previous point, next point).

template <class Pixel>
__device__ inline float blend(const Pixel* image, long long corner, int right, int down, float tx, float ty) {
    const float upper = image[corner] + tx * (image[corner + right] - image[corner]);
    const float lower = image[corner + down] + tx * (image[corner + down + right] - image[corner + down]);
    return upper + ty * (lower - upper);
}

extern "C" __global__ void snake_step(
    const float* __restrict__ old, float* __restrict__ next, const float* __restrict__ origins,
    const int* __restrict__ links, const float* __restrict__ gains, const float* __restrict__ u,
    const float* __restrict__ v, const unsigned char* __restrict__ tones, int count, int height, int width,
    float pressure, float tension, float rigidity, float reach)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    const int a = links[2 * i], b = links[2 * i + 1], aa = links[2 * a], bb = links[2 * b + 1];
    const float x = old[2 * i], y = old[2 * i + 1];

    const float sx = min(max(x, 0.0f), (float)(width - 1)), sy = min(max(y, 0.0f), (float)(height - 1));
    const int column = (int)sx, row = (int)sy, right = column < width - 1, down = row < height - 1 ? width : 0;
    const long long corner = (long long)row * width + column;
    const float fx = blend(u, corner, right, down, sx - column, sy - row);
    const float fy = blend(v, corner, right, down, sx - column, sy - row);
    const float nx = old[2 * aa + 1] - old[2 * bb + 1], ny = old[2 * bb] - old[2 * aa];
    const float tone = blend(tones, corner, right, down, sx - column, sy - row);
    const float inverse = 1.0f / sqrtf(nx * nx + ny * ny + 1e-6f);
    const float push = (gains[i] * (fx * nx + fy * ny) * inverse + pressure * (tone - 127.5f)) * inverse;

    float moved[2];
#pragma unroll
    for (int k = 0; k < 2; ++k) {
        const float here = old[2 * i + k];
        const float near = (old[2 * a + k] - here) + (old[2 * b + k] - here);
        const float far = (old[2 * aa + k] - here) + (old[2 * bb + k] - here);
        const float inner = tension * near + rigidity * (4.0f * near - far);
        moved[k] = (here - origins[2 * i + k]) + (push * (k ? ny : nx) + inner);
    }
    const float squared = moved[0] * moved[0] + moved[1] * moved[1];
    const float allowed = squared > reach * reach ? reach / sqrtf(squared) : 1.0f;
    next[2 * i] = origins[2 * i] + moved[0] * allowed;
    next[2 * i + 1] = origins[2 * i + 1] + moved[1] * allowed;
}
