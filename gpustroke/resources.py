"""Where the CUDA sources, the presets and the sample pages lie."""

from pathlib import Path


def resource_folder(name: str) -> Path:
    """A wheel holds `kernels` and `configs` inside the package, a checkout beside it."""
    package = Path(__file__).parent
    return package / name if (package / name).is_dir() else package.parent / name


def sample_folder() -> Path:
    """Find the two pages of a real manuscript that come with the package.

    Returns
    -------
    Path
        The folder with `86r.webp` and `91r.webp`, an ALTO file for each, and their credit.
    """
    return resource_folder("sample")
