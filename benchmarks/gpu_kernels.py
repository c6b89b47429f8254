"""Each raw kernel against its GPU peers, on a page that is already on the device.

python -m benchmarks.gpu_kernels PAGE
"""

import sys
import time

import cupy
from cucim.skimage import morphology
from cupyx.scipy import ndimage

import gpustroke
from benchmarks.common import best_seconds
from gpustroke.imaging.ink import find_ink
from gpustroke.io.read.reading import read_source

ONE_STEP = cupy.ElementwiseKernel(
    "raw float32 u, raw float32 v, float32 weight, float32 fx, float32 fy, int32 height, int32 width",
    "float32 next_u, float32 next_v",
    """
    const int k = i, x = k % width, y = k / width;
    const int w = k - (x > 0), e = k + (x < width - 1), n = k - width * (y > 0), s = k + width * (y < height - 1);
    next_u = u[k] + 0.2f * (u[w] + u[e] + u[n] + u[s] - 4 * u[k]) - weight * (u[k] - fx);
    next_v = v[k] + 0.2f * (v[w] + v[e] + v[n] + v[s] - 4 * v[k]) - weight * (v[k] - fy);
    """,
)


def expression_step(u, v, weight, fx, fy, *_):
    def laplacian(field):
        p = cupy.pad(field, 1, mode="edge")
        return p[1:-1, :-2] + p[1:-1, 2:] + p[:-2, 1:-1] + p[2:, 1:-1] - 4 * field

    return u + 0.2 * laplacian(u) - weight * (u - fx), v + 0.2 * laplacian(v) - weight * (v - fy)


def peer_gvf(edges, step):
    fy, fx = cupy.gradient(edges / edges.max())
    weight, u, v = fx * fx + fy * fy, fx, fy
    for _ in range(20):
        u, v = step(u, v, weight, fx, fy, *edges.shape)


def device_clock():
    cupy.cuda.Device().synchronize()
    return time.perf_counter()


def seconds(function):
    return best_seconds(function, 10, device_clock)


def main(path):
    ink = find_ink(cupy.asarray(read_source(path).grey), gpustroke.load_settings().ink)
    mask, edges, large = ink.mask, ink.edges.astype("float32"), cupy.ones(1 << 28, "float32")
    spare = cupy.empty_like(large)
    bandwidth = 2 * large.nbytes / seconds(lambda: spare.data.copy_from_device(large.data, large.nbytes))
    name = cupy.cuda.runtime.getDeviceProperties(0)["name"].decode()
    print(f"{name}, {mask.size / 1e6:.1f} MP, copying moves {bandwidth / 1e12:.2f} TB/s")
    gvf_peers = {
        "array expression": lambda: peer_gvf(edges, expression_step),
        "fused single step": lambda: peer_gvf(edges, ONE_STEP),
    }
    # The last figure is the fewest bytes a pixel: each input read once, and each output written once.
    steps = [
        ("GVF, 20 steps", lambda: gpustroke.gvf(edges), gvf_peers, 12),
        ("thinning", lambda: gpustroke.thin(mask), {"cuCIM thin": lambda: morphology.thin(mask)}, 2),
        (
            "distance",
            lambda: gpustroke.distance_transform(mask),
            {"CuPy": lambda: ndimage.distance_transform_edt(mask, float64_distances=False)},
            5,
        ),
    ]
    for step, ours, peers, least_bytes in steps:
        mine = seconds(ours)
        ratios = ", ".join(f"{seconds(run) / mine:.1f}x {peer}" for peer, run in peers.items())
        print(
            f"{step:14}{mine * 1e3:6.3f} ms, {least_bytes * mask.size / mine / bandwidth:4.0%} of bandwidth; {ratios}"
        )


if __name__ == "__main__":
    main(sys.argv[1])
