// Work on horizontal runs of pixels, a thread for each run. A run is (row, first column, column past the last).

extern "C" __global__ void summarize_runs(
    const unsigned char* __restrict__ image, const int* __restrict__ runs, int* __restrict__ sums,
    int* __restrict__ peaks, int count, int width)
{
    const int run = blockIdx.x * blockDim.x + threadIdx.x;
    if (run >= count) return;
    const unsigned char* row = image + (long long)runs[3 * run] * width;
    int sum = 0, peak = 0;
    for (int x = runs[3 * run + 1]; x < runs[3 * run + 2]; ++x) sum += row[x], peak = max(peak, (int)row[x]);
    sums[run] = sum;
    peaks[run] = peak;
}

extern "C" __global__ void paint_runs(bool* mask, const int* __restrict__ runs, int count, int width, int value)
{
    const int run = blockIdx.x * blockDim.x + threadIdx.x;
    if (run >= count) return;
    bool* row = mask + (long long)runs[3 * run] * width;
    for (int x = runs[3 * run + 1]; x < runs[3 * run + 2]; ++x) row[x] = value;
}
