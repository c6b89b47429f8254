"""The sample sets of hands, as they are and with what identifies the scanner taken away."""

import io

import numpy as np
from PIL import Image

from benchmarks.common import SHARED


def sample_files(name):
    return sorted(path for path in (SHARED / "data" / "hands" / name).glob("*/*") if path.is_file())


def disguised(path, seed):
    """A JPEG file of the page: grey, cropped by up to 8% a side, rescaled, with another gamma and quality."""
    random = np.random.default_rng([seed, *path.name.encode(), *path.parent.name.encode()])
    image = Image.open(path).convert("L")
    cuts, scale = random.uniform(0, 0.08, 4) * (image.size * 2), random.uniform(0.6, 1)
    image = image.crop((cuts[0], cuts[1], image.width - cuts[2], image.height - cuts[3]))
    image = image.resize((round(image.width * scale), round(image.height * scale)), Image.LANCZOS)
    image = image.point(np.rint(255 * np.linspace(0, 1, 256) ** np.exp(random.uniform(-0.4, 0.4))).astype(int).tolist())
    file = io.BytesIO()
    image.save(file, "JPEG", quality=int(random.integers(40, 96)))
    return file.getvalue()
