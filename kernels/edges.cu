// The length of the Sobel gradient, halved: four times the slope in grey levels a pixel, at most 255.
extern "C" __global__ void edge_strength(
    const unsigned char* __restrict__ image, unsigned char* __restrict__ strength, int height, int width)
{
    const int x = blockIdx.y * blockDim.x + threadIdx.x, y = blockIdx.x;
    if (x >= width) return;
    const unsigned char* row = image + (long long)y * width;
    const unsigned char* above = y > 0 ? row - width : row;
    const unsigned char* below = y < height - 1 ? row + width : row;
    const int west = max(x - 1, 0), east = min(x + 1, width - 1);
    const int gx = above[east] - above[west] + 2 * (row[east] - row[west]) + below[east] - below[west];
    const int gy = below[west] - above[west] + 2 * (below[x] - above[x]) + below[east] - above[east];
    strength[(long long)y * width + x] = min((int)(sqrtf((float)(gx * gx + gy * gy)) * 0.5f + 0.5f), 255);
}
