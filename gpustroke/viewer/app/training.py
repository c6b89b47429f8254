"""Training on the saved labels. The last model and its evaluation are kept below `edits/training/`."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import numpy as np

from gpustroke.errors import StoreError, UsageError
from gpustroke.io.names import digest
from gpustroke.io.stored_labels import REJECTIONS
from gpustroke.records import Columns
from gpustroke.viewer.app import items
from gpustroke.viewer.app.jobs import Job
from gpustroke.viewer.app.pages import StoredPage
from gpustroke.viewer.app.workspace import Workspace, plain
from gpustroke.viewer.sampling import spread

if TYPE_CHECKING:
    import pandas as pd

    from gpustroke.tools.model import Samples, ToolModel

FORMAT_VERSION = 1
_FOLDER = "edits/training"
_MODEL = f"{_FOLDER}/tools.model"
_CASES, _CASES_A_PAGE, _PAGES_SEARCHED = 48, 6, 40
_CASE_COLUMNS = ["page", "ending", "x", "y", "label", "confidence", "nearest"]


def start(space: Workspace, question: str) -> None:
    learn = {"tool": _learn_tools, "hand": _learn_hands}[question]
    if not space.labels.labels(question).by_page:
        raise UsageError(f"There are no labels for the {question} yet. Select pages in the collection and name it.")

    def work(job: Job) -> None:
        head = {"format_version": FORMAT_VERSION, "made_from": _inputs(space, question)}
        with _scratch("labels.csv") as labels:
            space.labels.export(question, labels)
            try:
                result = learn(space, labels, job)
            except UsageError as error:
                raise UsageError(str(error).replace(str(labels), "The labelling")) from None
        space.store.folder.write_json(f"{_FOLDER}/{question}.json", plain(head | result | {"notes": job.notes}))

    space.jobs.start(question, work)


def state(space: Workspace, question: str) -> dict[str, Any]:
    """The job that is going on or has failed, and the last result."""
    job = space.jobs.latest.get(question)
    # First the job: one that has ended has saved its result.
    found: dict[str, Any] = {"job": job and asdict(job), "result": None}
    if result := saved(space, question):
        result.pop("hands", None)
        for name in result.keys() & {"unlabelled", "held_out"}:
            result[name] = [case for case in result[name] if _is_open(space, question, case)]
        found["result"] = result | {"stale": result["made_from"] != _inputs(space, question)}
    return found


def _is_open(space: Workspace, question: str, case: dict[str, Any]) -> bool:
    """A doubtful case leaves its list once it has been named anew, or rejected."""
    if question == "hand":
        return not space.labels.labels("hand").of_page(case["page"])
    place = case["page"], np.array([case["x"]]), np.array([case["y"]])
    label, rejection = (space.labels.labels(name).at(*place)[0][0] for name in ("tool", REJECTIONS["endings"]))
    return label == case.get("truth", "") and not rejection


def saved(space: Workspace, question: str) -> dict[str, Any] | None:
    result = space.store.folder.read_json(f"{_FOLDER}/{question}.json")
    if result and result["format_version"] > FORMAT_VERSION:
        raise StoreError("The last training was done by a newer gpustroke. Upgrade to read it.")
    return result


def _inputs(space: Workspace, question: str) -> str:
    return digest(repr((space.store.attributes.get("revision"), space.labels.rows(question))))


@contextmanager
def _scratch(name: str) -> Iterator[Path]:
    with TemporaryDirectory(prefix="gpustroke-") as folder:
        yield Path(folder) / name


def records(table: "pd.DataFrame") -> list[dict[str, Any]]:
    return json.loads(table.to_json(orient="records"))


def _learn_tools(space: Workspace, labels: Path, job: Job) -> dict[str, Any]:
    from gpustroke.collection import tools
    from gpustroke.pictures.tools import tool_colours
    from gpustroke.tools.summaries import SIMULATED_NOTE

    job.step, path = "Learning from the labelled endings", labels.with_name("tools.model")
    model = tools.train(space.store, labels, path, space.device)
    job.notes += [SIMULATED_NOTE] * model.facts["simulated"]
    result: dict[str, Any] = {"learned": model.facts["endings"], "colours": tool_colours(model.classes)}
    job.step = "Testing on pages that are held out"
    try:
        evaluation = tools.evaluate(space.store, labels, space.device)
        hardest = _least_certain(evaluation.cases)[[*_CASE_COLUMNS, "truth"]]
        result |= {"figures": evaluation.figures, "held_out": records(hardest)}
    except UsageError as error:
        result["untested"] = str(error)
    job.step = "Looking for the least certain endings"
    result["unlabelled"] = _unlabelled_cases(space, model)
    space.store.folder.write(_MODEL, content := path.read_bytes())
    return result | {"model": digest(content.hex())}


def _least_certain(cases: "pd.DataFrame") -> "pd.DataFrame":
    """Doubts between known tools come before the endings that are like none. No page fills the list."""
    judged = cases.dropna(subset="nearest").sort_values(["confidence", "novelty"], ascending=[True, False])
    share = max(_CASES_A_PAGE, -(-_CASES // max(1, judged["page"].nunique())))
    judged = judged.groupby("page").head(share)
    unknown = judged.index[judged["confidence"].isna()][: _CASES // 4]
    return judged.loc[[*judged.index[judged["confidence"].notna()][: _CASES - len(unknown)], *unknown]]


def _unlabelled_cases(space: Workspace, model: "ToolModel") -> list[dict[str, Any]]:
    import pandas as pd

    from gpustroke.tools.votes import ending_labels

    labels, cases = space.labels.labels("tool"), []
    entries = [e for e in space.catalogue.entries() if e.rows.get("endings") and not labels.of_page(e.page)]
    for page in (space.page(entry.page) for entry in spread(entries, _PAGES_SEARCHED)):
        samples, said = _samples(page, model), items.verdicts(page, "endings", page.table("endings"), space.labels)
        samples = samples[(said["label"] == "") & ~said["rejected"]]
        cases.append(_least_certain(ending_labels(samples.table, model.classes, *model.judge(samples))))
    return records(_least_certain(pd.concat(cases, ignore_index=True))[_CASE_COLUMNS]) if cases else []


def _samples(page: StoredPage, model: "ToolModel") -> "Samples":
    from gpustroke.collection.tools.reading import read_batches

    return next(read_batches(page.store, [page.name], model.recipe))[1]


def model_file(space: Workspace) -> bytes:
    _model(space, _tool_result(space)["model"])
    return space.store.folder.read(_MODEL)


def _tool_result(space: Workspace) -> dict[str, Any]:
    if result := saved(space, "tool"):
        return result
    raise UsageError("No tools have been learned yet. Label some pages, then train.")


@lru_cache(2)
def _model(space: Workspace, version: str) -> "ToolModel":
    from gpustroke.collection.tools import load_model

    with _scratch("tools.model") as path:
        path.write_bytes(space.store.folder.read(_MODEL))
        return load_model(path, space.device)


@lru_cache(8)
def _judged(page: StoredPage, space: Workspace, version: str) -> tuple["pd.DataFrame", np.ndarray, np.ndarray]:
    model = _model(space, version)
    samples = _samples(page, model)
    return samples.table, *model.judge(samples)


def predict_tools(space: Workspace, page: StoredPage) -> Columns:
    """For each ending, each stroke that has one, and the page. Rejected endings have no vote."""
    from gpustroke.tools.summaries import SIMULATED_NOTE
    from gpustroke.tools.votes import ending_labels, vote

    result, rejected = (
        _tool_result(space),
        items.verdicts(page, "endings", page.table("endings"), space.labels)["rejected"],
    )
    classes, (table, probabilities, novelty) = (
        _model(space, result["model"]).classes,
        _judged(page, space, result["model"]),
    )
    endings = ending_labels(table, classes, probabilities, novelty)
    kept = table[~rejected], classes, probabilities[~rejected], novelty[~rejected]
    strokes = vote(*kept, "stroke")
    return {
        "colours": result["colours"],
        "label": endings["label"].to_numpy(object),
        "confidence": endings["confidence"].to_numpy().round(3),
        "counts": endings["label"][~rejected].value_counts().to_dict(),
        "strokes": dict(zip(strokes["stroke"].tolist(), strokes["label"].tolist(), strict=True)),
        "page": next(iter(records(vote(*kept, "page"))), None),
        "notes": [note for note in result["notes"] if note == SIMULATED_NOTE],
    }


def _learn_hands(space: Workspace, labels: Path, job: Job) -> dict[str, Any]:
    from gpustroke.collection import hands

    job.step = "Comparing every page with the labelled ones"
    table = hands.identify(space.store, labels, device=space.device)
    result: dict[str, Any] = {"learned": table["label"][table["given"]].value_counts().to_dict()}
    job.step = "Testing whether the labelled pages find each other"
    try:
        result["figures"] = hands.evaluate(space.store, labels, device=space.device)
    except UsageError as error:
        result["untested"] = str(error)
    asked = table[~table["given"]].dropna(subset="nearest_page")
    least_certain = asked.loc[(asked["confidence"] - 0.5).abs().sort_values().index[:_CASES]]
    named = {row.pop("page"): row for row in records(asked[["page", "label", "confidence"]])}
    return result | {
        "named": asked["label"].value_counts().to_dict(),
        "unlabelled": records(least_certain),
        "hands": named,
    }
