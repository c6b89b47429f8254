"""Versions, devices, and whether a GPU gives what the CPU gives."""

import platform
from dataclasses import dataclass
from importlib.metadata import distributions

import numpy as np

from gpustroke.backend.devices import choose_device
from gpustroke.run.parity import gpu_faults
from gpustroke.run.single import analyze
from gpustroke.synthetic.sheets import hatch_sheet

_LIBRARIES = ("gpustroke", "numpy", "numba", "opencv", "pillow", "dask", "zarr", "pyarrow", "scikit-learn")
_GPU_LIBRARIES = ("cupy", "numba-cuda", "onnx", "cucim", "cuml")


@dataclass(frozen=True)
class Diagnosis:
    """`checks` has what went wrong in each check: nothing, if all is well."""

    versions: dict[str, str]
    device: str
    checks: dict[str, list[str]]

    @property
    def ok(self) -> bool:
        return not any(self.checks.values())

    def __str__(self) -> str:
        lines = [f"{name:24}{version}" for name, version in self.versions.items()] + [f"{'device':24}{self.device}"]
        lines += [f"{name:24}{'; '.join(faults) or 'ok'}" for name, faults in self.checks.items()]
        return "\n".join(lines)


def doctor() -> Diagnosis:
    """Analyze a simulated hatch, whose counts are known, and compare a GPU with the CPU if there is one.

    Returns
    -------
    Diagnosis
        With `ok`, `versions`, `device` and `checks`.
    """
    device, image = choose_device("auto"), hatch_sheet("hatch", np.random.default_rng(0), 60, "wide").image
    on_cpu, expected = analyze(image, device="cpu"), {"knots": 9, "strokes": 24, "endings": 12}
    counts = {table: len(on_cpu.table(table)) for table in expected}
    checks = {"CPU analysis": [f"{counts[t]} {t}, not {n}" for t, n in expected.items() if counts[t] != n]}
    if device.kind == "cuda":
        checks["GPU agrees with CPU"] = gpu_faults()
    return Diagnosis(_versions(), str(device), checks)


def _versions() -> dict[str, str]:
    installed = {item.name.lower(): item.version for item in distributions() if item.name}
    versions = {"python": platform.python_version()}
    for library in _LIBRARIES + _GPU_LIBRARIES:
        # OpenCV and the GPU libraries come under names such as cupy-cuda13x.
        names = [library] if library in installed else [name for name in installed if name.startswith(f"{library}-")]
        versions |= {name: installed[name] for name in names} or {library: "not installed"}
    return versions
