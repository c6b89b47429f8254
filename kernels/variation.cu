// One projected gradient step of Chambolle's dual problem. `dual` and `next` hold a plane for x and one for y, and
// are 0 in the last column and the last row respectively.
__device__ float residual(const float* dual, const float* image, int y, int x, int height, int width)
{
    const int at = y * width + x;
    const float* down = dual + height * width;
    const float along = dual[at] - (x > 0 ? dual[at - 1] : 0.0f);
    const float across = down[at] - (y > 0 ? down[at - width] : 0.0f);
    return along + across - image[at];
}

extern "C" __global__ void dual_step(
    const float* __restrict__ image, const float* __restrict__ dual, float* __restrict__ next, float step,
    int height, int width)
{
    const int at = blockIdx.x * blockDim.x + threadIdx.x, y = at / width, x = at % width;
    if (y >= height) return;
    const float here = residual(dual, image, y, x, height, width);
    const float east = residual(dual, image, y, min(x + 1, width - 1), height, width);
    const float south = residual(dual, image, min(y + 1, height - 1), x, height, width);
    const float px = dual[at] + step * (east - here), py = dual[height * width + at] + step * (south - here);
    const float shrink = 1.0f / fmaxf(1.0f, sqrtf(px * px + py * py));
    next[at] = px * shrink;
    next[height * width + at] = py * shrink;
}
