"""Where the CUDA sources and the presets lie."""

from pathlib import Path


def resource_folder(name: str) -> Path:
    """A wheel holds `kernels` and `configs` inside the package, a checkout beside it."""
    package = Path(__file__).parent
    return package / name if (package / name).is_dir() else package.parent / name
