"""Makes a Dask worker ready for pages."""

import numpy as np

from gpustroke.backend.devices import choose_device


def use_one_core() -> None:
    """A worker stands for one core, so the libraries must not start threads of their own."""
    import cv2
    import pyarrow
    import threadpoolctl
    import zarr

    cv2.setNumThreads(1)
    pyarrow.set_cpu_count(1)
    threadpoolctl.threadpool_limits(1)
    zarr.config.set({"threading.max_workers": 1})


def describe_device(wanted: str) -> str:
    return str(choose_device(wanted))


def compile_kernels(analyses: tuple[str, ...], device: str) -> None:
    """Analyze a small cross, which leaves the compiled code in its cache for the other workers."""
    from gpustroke.collection.single import analyze

    cross = np.zeros((200, 200), bool)
    cross[98:102, 20:180] = cross[20:180, 98:102] = True
    analyze(cross, analyses=analyses, device=device)
