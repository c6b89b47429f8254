"""A fitted estimator as JSON and named arrays, and back, so that no model file needs a pickle."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np


def take_apart(fitted: Any, prefix: str, arrays: dict[str, np.ndarray]) -> dict[str, Any]:
    """Add the attributes that end in an underscore to `arrays`, and return a description of the rest."""
    values = vars(fitted)
    parameters, parts = {name: value for name, value in values.items() if not name.endswith("_")}, {}
    for name in sorted(values.keys() - parameters.keys()):
        if hasattr(values[name], "fit"):
            parts[name] = take_apart(values[name], f"{prefix}{name}/", arrays)
        else:
            arrays[prefix + name] = np.asarray(values[name])
    parameters.pop("device", None)
    names = [name for name in values if prefix + name in arrays]
    return {"kind": type(fitted).__name__, "parameters": parameters, "arrays": names, "parts": parts}


def put_together(
    description: Mapping[str, Any], prefix: str, arrays: Mapping[str, np.ndarray], kinds: Iterable[type], device: str
) -> Any:
    """Only the classes in `kinds` can be made."""
    fitted = {kind.__name__: kind for kind in kinds}[description["kind"]](**description["parameters"])
    if hasattr(fitted, "device"):
        fitted.device = device
    for name in description["arrays"]:
        array = arrays[prefix + name]
        setattr(fitted, name, array if array.ndim else array.item())
    for name, part in description["parts"].items():
        setattr(fitted, name, put_together(part, f"{prefix}{name}/", arrays, kinds, device))
    return fitted
