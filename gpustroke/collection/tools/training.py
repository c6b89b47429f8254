"""Learning tools from labelled pages, and measuring how well that works."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from gpustroke.backend.devices import choose_device
from gpustroke.collection.tools.reading import Labelled, Pages, log, measuring_settings, read_labelled
from gpustroke.errors import UsageError
from gpustroke.io.export.plot_files import write_plot
from gpustroke.io.model_files import check_replaceable, read_model, write_model
from gpustroke.io.names import Location
from gpustroke.io.store.reader import StoreLike, open_store
from gpustroke.tools.evaluation import Evaluation, assign_folds, cross_validate
from gpustroke.tools.model import MOST_ENDINGS, ToolModel
from gpustroke.tools.recipe import Recipe
from gpustroke.tools.summaries import cautions, headline
from gpustroke.version import __version__

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def train(
    store: StoreLike,
    labels: Location,
    output: Location | None = None,
    device: str = "auto",
    *,
    grouping: str = "all",
    pages: Pages = None,
    features: str = "all",
    landmarks: str = "even",
    classifier: str = "svm",
    keep: int | None = None,
    C: float | None = None,
    gamma: float | None = None,
    neighbours: int | None = None,
    balanced: bool = True,
    abstain: float | None = None,
    seed: int = 0,
) -> ToolModel:
    """Learn the tools of the labelled endings.

    Parameters
    ----------
    store : Store, path or URL
    labels : path
        A labels file.
    output : path, optional
        Where to write the model.
    device : {"auto", "cpu", "cuda"}
    grouping : {"all", "dry", "fluid", "dry-fluid", "reed-metal", "six-shapes"}
        Which labels become which classes.
    pages : str or list of str, optional
        Only the pages that these names, folders or globs match.
    features : str
        "all", or some of endings, texture, border, profile and size, with commas between them.
    landmarks : {"even", "mdl"}
    classifier : {"svm", "knn"}
    keep, C, gamma, neighbours : number, optional
        How many features are kept by F-score, and the classifier's parameters. Those left out are searched.
    balanced : bool
        Weigh all classes alike, and not all endings.
    abstain : float, optional
        The share of endings by known tools that may be called unknown, from 0 to 0.5. Else searched.
    seed : int

    Returns
    -------
    ToolModel
    """
    recipe = Recipe(features, landmarks, classifier, keep, C, gamma, neighbours, balanced, abstain, seed)
    store = open_store(store)
    device = choose_device(device).kind
    if output is not None:
        check_replaceable(output)
    labelled = read_labelled(store, labels, recipe, grouping, pages)
    table = labelled.samples.table
    groups = table.groupby("label")["group"].nunique()
    if len(lone := groups.index[groups < 2]):
        log.warning(
            "There is only one group or page of %s, so the model cannot know how sheets differ: its confidence "
            "will be too high, and it will often answer unknown. Add a second sheet.",
            ", ".join(lone),
        )
    if len(table) > MOST_ENDINGS:
        log.info("Training on %d of the %d labelled endings, spread evenly over the classes.", MOST_ENDINGS, len(table))
    model = ToolModel.fit(labelled.samples, recipe, device)
    model.facts = {
        "gpustroke": __version__,
        "method": store.record(table["page"].iloc[0]).method,
        "simulated": labelled.is_simulated,
        "settings": measuring_settings(store),
        "grouping": grouping,
        "labels": Path(labels).name,
        "endings": table.groupby("label").size().to_dict(),
        "width_px": np.quantile(table["width_px"], [0.05, 0.5, 0.95]).round(2).tolist(),
        "pages": table.groupby(["page", "label", "group"]).size().reset_index(name="endings").to_dict("records"),
    }
    if output is not None:
        write_model(output, *model.to_arrays())
    return model


def load_model(path: Location, device: str = "auto") -> ToolModel:
    """Read a model that `train` wrote.

    Parameters
    ----------
    path : path
    device : {"auto", "cpu", "cuda"}

    Returns
    -------
    ToolModel
        Its `classes`, `recipe` and `facts` tell what it knows, how it was made, and from what.
    """
    record, arrays = read_model(path)
    try:
        return ToolModel.from_arrays(record, arrays, device)
    except (KeyError, TypeError):
        raise UsageError(f"{path} is not a model of tools that this version can use. Train it again.") from None


def evaluate(
    store: StoreLike,
    labels: Location,
    device: str = "auto",
    *,
    split: str = "group",
    folds: int | None = None,
    leave_one_out: bool = False,
    shuffle: bool = False,
    grouping: str = "all",
    pages: Pages = None,
    progress: bool = False,
    features: str = "all",
    landmarks: str = "even",
    classifier: str = "svm",
    keep: int | None = None,
    C: float | None = None,
    gamma: float | None = None,
    neighbours: int | None = None,
    balanced: bool = True,
    abstain: float | None = None,
    seed: int = 0,
) -> Evaluation:
    """Cross-validate `train`. A page without a group is a group of its own.

    Parameters
    ----------
    store, labels, device, grouping, pages, features, landmarks, classifier
        As in `train`.
    keep, C, gamma, neighbours, balanced, abstain, seed
        As in `train`.
    split : {"group", "page", "formation", "stroke", "ending"}
        What a fold keeps whole.
    folds : int, optional
        Else one for each of up to ten groups, and five for more.
    leave_one_out : bool
        A fold for each of what `split` names.
    shuffle : bool
        Deal the labels out again among the pages, as a control that should score at chance.
    progress : bool

    Returns
    -------
    Evaluation
        With `figures` (as shares), `cases`, `pages`, `confusion` and `ranking`.
    """
    recipe = Recipe(features, landmarks, classifier, keep, C, gamma, neighbours, balanced, abstain, seed)
    device = choose_device(device).kind
    labelled = read_labelled(open_store(store), labels, recipe, grouping, pages)
    if shuffle:
        labelled = _shuffled(labelled, recipe.seed)
    table = labelled.samples.table
    assigned = assign_folds(table, split, folds, leave_one_out, recipe.seed)
    evaluation = cross_validate(labelled.samples, labelled.pages, assigned, recipe, device, progress)
    leaks = bool(table.assign(fold=assigned).groupby("group")["fold"].nunique().max() > 1)
    context = {"simulated": labelled.is_simulated, "split": split, "leaks": leaks, "shuffled": shuffle}
    return Evaluation(
        context | {"grouping": grouping} | evaluation.figures,
        evaluation.cases.assign(simulated_training=labelled.is_simulated),
        evaluation.pages.assign(simulated_training=labelled.is_simulated),
    )


def _shuffled(labelled: Labelled, seed: int) -> Labelled:
    """Whatever had one label on one page still has one label."""
    table = labelled.samples.table
    units = table.groupby(["page", "label"])
    dealt = np.random.default_rng(seed).permutation(units["label"].first().to_numpy(object))
    table = table.assign(label=dealt[units.ngroup()])
    pages = labelled.pages.assign(truth=labelled.pages["page"].map(table.groupby("page")["label"].first())).dropna()
    return replace(labelled, samples=replace(labelled.samples, table=table), pages=pages)


def confusion_plot(evaluation: Evaluation, output: Location | None = None) -> "Figure":
    """Draw the confusion matrix under its figures and cautions.

    Parameters
    ----------
    evaluation : Evaluation
    output : path, optional
        A .png, .pdf or .svg file.

    Returns
    -------
    Figure
    """
    from gpustroke.pictures.tools import confusion_figure

    figures = evaluation.figures
    title = f"{figures['endings']:,} held-out endings, {figures['folds']} folds by {figures['split']}"
    figure = confusion_figure(evaluation.confusion, [title, headline(figures, "balanced_accuracy"), *cautions(figures)])
    if output is not None:
        write_plot(figure, output)
    return figure
