"""Naming the tools on the pages of a store."""

import pandas as pd

from gpustroke.collection.tools.reading import Pages, choose_pages, log, measuring_settings, read_batches, read_units
from gpustroke.collection.tools.training import load_model
from gpustroke.errors import UsageError
from gpustroke.io.names import Location
from gpustroke.io.store.page_record import METHOD
from gpustroke.io.store.reader import Store, StoreLike, open_store
from gpustroke.tools.model import ToolModel
from gpustroke.tools.votes import KEYS, ending_labels, vote, with_silent


def predict(
    store: StoreLike, model: ToolModel | Location, device: str = "auto", *, per: str = "ending", pages: Pages = None
) -> pd.DataFrame:
    """Name the tool of each ending, stroke, formation or page.

    Parameters
    ----------
    store : Store, path or URL
    model : ToolModel or path
    device : {"auto", "cpu", "cuda"}
        For a model that is read from a file.
    per : {"ending", "stroke", "formation", "page"}
    pages : str or list of str, optional
        Only the pages that these names, folders or globs match.

    Returns
    -------
    DataFrame
        With `label` and `confidence` (0 to 1). The label is "unknown", and the confidence empty, for what is unlike the
        training data or has no whole ending.
    """
    if per not in KEYS:
        raise UsageError(f"Tools are predicted per {', '.join(KEYS)}; not per {per!r}.")
    store = open_store(store)
    model, parts, coarse = comparable_model(store, model, device), [], []
    chosen = choose_pages(store, pages)
    if pages is None and (missing := set(store.pages()).difference(chosen)):
        log.warning("Pages left out, with no strokes analyzed: %d, such as %s.", len(missing), min(missing))
    for names, samples in read_batches(store, chosen, model.recipe):
        judged = (samples.table, model.classes, *model.judge(samples))
        if per == "ending":
            parts.append(ending_labels(*judged))
        else:
            parts.append(with_silent(vote(*judged, per), read_units(store, names, per)))
        widths = samples.table.groupby("page")["width_px"].median()
        coarse += list(widths.index[widths < model.least_widths.min()])
    if coarse:
        log.warning(
            "On %d pages, such as %s, the strokes have far fewer pixels across than those that the model learned "
            "from, so that many are unknown. Scan finer, or train on sheets of the same resolution.",
            len(coarse),
            coarse[0],
        )
    return pd.concat(parts, ignore_index=True).assign(simulated_training=model.facts["simulated"])


def comparable_model(store: Store, model: ToolModel | Location, device: str) -> ToolModel:
    """The model, read if it is a file, provided that its endings were measured as the store's were."""
    model = model if isinstance(model, ToolModel) else load_model(model, device)
    trained, measured = model.facts["settings"], measuring_settings(store)
    if differing := sorted(key for key in trained if key in measured and trained[key] != measured[key]):
        listed = ", ".join(
            f"{key} is {measured[key]} in the store and {trained[key]} in the model" for key in differing
        )
        raise UsageError(
            f"The store's endings cannot be compared with the model's: {listed}. Analyze the pages and the "
            "reference sheets with the same `config` and `overrides`."
        )
    if "tools.body_length" in measured and trained.keys() != measured.keys():
        raise UsageError(
            f"The store and the model were measured by versions of gpustroke with different settings "
            f"({', '.join(sorted(trained.keys() ^ measured.keys()))}). Analyze both with this one, and train again."
        )
    if is_of_another_method(store, model):
        log.warning(
            "The model learned from ink that another version of the method found. It is surest after both stores "
            "are analyzed with `upgrade=True`, and it is trained again."
        )
    return model


def is_of_another_method(store: Store, model: ToolModel) -> bool:
    return (model.facts.get("method", 1) < METHOD) != store.is_outdated()
