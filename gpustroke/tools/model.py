"""A trained recogniser of tools: endings in, labels out."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd

from gpustroke.errors import UsageError
from gpustroke.learning.f_scores import f_scores
from gpustroke.learning.fitted_arrays import put_together, take_apart
from gpustroke.learning.group_folds import even_sample
from gpustroke.learning.knn import ScaledKnn
from gpustroke.learning.novelty import Novelty
from gpustroke.learning.recogniser import Recogniser
from gpustroke.learning.svm import DagSvm
from gpustroke.strokes.features import FEATURES, shape_features
from gpustroke.tools.mdl import MdlLandmarks
from gpustroke.tools.recipe import SIZE, Recipe

UNKNOWN = "unknown"
MOST_ENDINGS = 20_000
_KINDS = (MdlLandmarks, Recogniser, DagSvm, ScaledKnn, Novelty)
_WELL_RESOLVED = 12  # px across, from which the features hardly depend on the resolution
_ENOUGH = 20  # endings of a class
# Amounts that vary by factors, and the least of them that is more than noise.
_LOGARITHMIC = {
    *("texture_along", "texture_across", "texture_coarse", "texture_spread"),
    *("border_fine", "border_coarse", "border_unevenness", "profile_width_spread", "profile_dark_spread"),
    *("bending", "bending_smooth", "hull_excess", SIZE),
}
_LEAST_AMOUNT = 0.002


@dataclass(frozen=True)
class Samples:
    """Rows of the table `endings`, and their even landmarks if the recipe needs them.

    For training, the table also has `label` and `group`.
    """

    table: pd.DataFrame
    points: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, rows: np.ndarray) -> "Samples":
        return Samples(self.table.iloc[rows], None if self.points is None else self.points[rows])


@dataclass
class ToolModel:
    """A trained recogniser of tools, as `tools.train` and `tools.load_model` return it.

    Attributes
    ----------
    classes : list of str
        The tools that it knows.
    facts : dict
        What it was trained on.
    recipe : Recipe
        The choices of its training.
    stages : list
        Recognisers with the columns that each needs, the best informed first. An ending goes to the first for which it
        has every value, so that nothing is filled in for a page of unknown resolution, or for a stroke too short to
        have a texture.
    least_widths : (classes,) array
        The width in px below which a stroke is too coarse to compare.
    aligner : MdlLandmarks or None
        Places the landmarks, if the recipe asks for that.
    """

    recipe: Recipe
    stages: list[tuple[list[str], Recogniser]]
    least_widths: np.ndarray
    aligner: MdlLandmarks | None = None
    facts: dict[str, Any] = field(default_factory=dict)

    @property
    def classes(self) -> list[str]:
        return self.stages[0][1].classes_.tolist()

    @classmethod
    def fit(cls, samples: Samples, recipe: Recipe, device: str = "auto", needed_for: Samples | None = None) -> Self:
        """With `needed_for`, stages that those endings would not reach are left out."""
        samples = samples[even_sample(samples.table["label"].to_numpy(str), MOST_ENDINGS, recipe.seed)]
        thin = samples.table.groupby("label")["width_px"].quantile(0.05).to_numpy()
        least_widths = np.minimum(thin / 2, _WELL_RESOLVED)
        model = cls(recipe, [], least_widths, None if samples.points is None else MdlLandmarks().fit(samples.points))
        values, labels = model._values(samples), samples.table["label"].to_numpy(str)
        for columns in _stage_columns(values, labels, recipe):
            rows = _is_complete(values, columns)
            choices = (recipe.classifier, recipe.keep, recipe.C, recipe.gamma, recipe.neighbours)
            recogniser = Recogniser(*choices, recipe.balanced, recipe.abstain, recipe.seed, device)
            recogniser.fit(values[columns].to_numpy()[rows], labels[rows], _inner_groups(samples.table[rows]))
            model.stages.append((columns, recogniser))
            if needed_for is not None and _is_complete(needed_for.table, columns).all():
                break
        if not model.stages:
            raise UsageError(
                f"Too few endings have the features {recipe.features}: size needs the resolution, and texture, "
                "border and profile need strokes at least two widths long. Add endings to `features`."
            )
        return model

    def judge(self, samples: Samples) -> tuple[np.ndarray, np.ndarray]:
        """The probabilities (endings, classes) and the novelty. Both are NaN for an ending that cannot be judged."""
        probabilities, novelty = np.full((len(samples), len(self.classes)), np.nan), np.full(len(samples), np.nan)
        values, is_waiting = self._values(samples), ~samples.table["at_edge"].to_numpy(bool)
        for columns, recogniser in self.stages:
            if (rows := is_waiting & _is_complete(values, columns)).any():
                features = values[columns].to_numpy()[rows]
                probabilities[rows] = found = recogniser.predict_proba(features)
                novelty[rows] = recogniser.novelty(features, recogniser.classes_[found.argmax(axis=1)])
                is_waiting &= ~rows
        if self.recipe.abstain != 0:
            coarseness = self.least_widths[probabilities.argmax(axis=1)] / samples.table["width_px"].to_numpy()
            novelty = np.where(coarseness > 1, np.maximum(novelty, coarseness), novelty)
        return probabilities, novelty

    def ranking(self) -> pd.DataFrame:
        """The features of the first stage, by falling F-score.

        Returns
        -------
        DataFrame
            The columns `feature`, `f_score` and `used`.
        """
        columns, recogniser = self.stages[0]
        is_used = np.isin(np.arange(len(columns)), recogniser.selected_)
        table = pd.DataFrame({"feature": columns, "f_score": recogniser.f_scores_, "used": is_used})
        return table.sort_values("f_score", ascending=False, ignore_index=True)

    def parameters(self) -> dict[str, Any]:
        """What the search chose for the first stage."""
        recogniser = self.stages[0][1]
        chosen = {k: v for k, v in vars(recogniser.machine_).items() if k in ("C", "gamma", "neighbours")}
        return {"features": len(recogniser.selected_), **chosen}

    def to_arrays(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """JSON and arrays, for a model file."""
        arrays = {"least_widths": self.least_widths}
        stages = [
            {"columns": columns, "recogniser": take_apart(recogniser, f"stage{number}/", arrays)}
            for number, (columns, recogniser) in enumerate(self.stages)
        ]
        aligner = self.aligner and take_apart(self.aligner, "aligner/", arrays)
        parts = {"recipe": asdict(self.recipe), "stages": stages, "aligner": aligner}
        return {"classes": self.classes, "facts": self.facts, **parts}, arrays

    @classmethod
    def from_arrays(cls, record: Mapping[str, Any], arrays: Mapping[str, np.ndarray], device: str = "auto") -> Self:
        stages = [
            (stage["columns"], put_together(stage["recogniser"], f"stage{number}/", arrays, _KINDS, device))
            for number, stage in enumerate(record["stages"])
        ]
        aligner = record["aligner"] and put_together(record["aligner"], "aligner/", arrays, _KINDS, device)
        return cls(Recipe(**record["recipe"]), stages, arrays["least_widths"], aligner, record["facts"])

    def _values(self, samples: Samples) -> pd.DataFrame:
        columns = {name: samples.table[name].to_numpy(float) for name in self.recipe.columns}
        if self.aligner and samples.points is not None and len(samples):
            columns |= shape_features(self.aligner.transform(samples.points))
        for name in _LOGARITHMIC & columns.keys():
            columns[name] = np.log(np.maximum(columns[name], 0) + _LEAST_AMOUNT)
        return pd.DataFrame(columns, dtype=float)


def _is_complete(values: pd.DataFrame, columns: list[str]) -> np.ndarray:
    return np.isfinite(values[columns].to_numpy()).all(axis=1)


def _stage_columns(values: pd.DataFrame, labels: np.ndarray, recipe: Recipe) -> list[list[str]]:
    """With size, without it, and shape alone: each if every class has enough endings with those values."""
    sizeless, stages = [name for name in recipe.columns if name != SIZE], []
    for columns in (recipe.columns, sizeless, [name for name in sizeless if name in FEATURES]):
        rows = _is_complete(values, columns)
        counts = pd.Series(rows).groupby(labels).agg(["sum", "size"])
        if not columns or columns in stages or (counts["sum"] < np.minimum(counts["size"] / 2, _ENOUGH)).any():
            continue
        # A size that says little would only make thicker or thinner strokes by the same tool look strange.
        scores = f_scores(values[columns].to_numpy()[rows], labels[rows])
        if recipe.features != "all" or SIZE not in columns or scores[columns.index(SIZE)] >= np.median(scores):
            stages.append(columns)
    return stages


def _inner_groups(table: pd.DataFrame) -> np.ndarray:
    """The user's groups. A class that has only one is split by page, or failing that by formation or ending."""
    groups = table.groupby("group").ngroup()
    for finer in (["page"], ["page", "formation"], ["page", "ending"]):
        is_lone = groups.groupby(table["label"]).transform("nunique") < 2
        groups = groups.mask(is_lone, groups.max() + 1 + table.groupby(finer).ngroup())
    return groups.to_numpy()
