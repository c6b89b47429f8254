"""Training on the saved labels. The last model and its evaluation are kept below `edits/training/`."""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from gpustroke.errors import StoreError, UsageError
from gpustroke.io.edits.moves import present_name
from gpustroke.io.names import digest
from gpustroke.tables.strokes import ENDINGS
from gpustroke.viewer.app import items
from gpustroke.viewer.app.jobs import Job
from gpustroke.viewer.app.pages import StoredPage
from gpustroke.viewer.app.workspace import Workspace, plain, records, scratch_file
from gpustroke.viewer.sampling import spread

if TYPE_CHECKING:
    import pandas as pd

    from gpustroke.tools.model import Samples, ToolModel

FORMAT_VERSION = 1
_FOLDER = "edits/training"
MODEL_FILE = f"{_FOLDER}/tools.model"
_CASES, _CASES_A_PAGE, _PAGES_SEARCHED = 48, 6, 40
_CASE_COLUMNS = ["page", "ending", "x", "y", "label", "confidence", "nearest"]


def start(space: Workspace, question: str) -> None:
    learn = {"tool": _learn_tools, "hand": _learn_hands}[question]
    if not space.labels.labels(question).by_page:
        raise UsageError(f"There are no labels for the {question} yet. Select pages in the collection and name it.")

    def work(job: Job) -> None:
        head = {"format_version": FORMAT_VERSION, "made_from": _inputs(space, question)}
        head["after"] = space.store.edits.moves.last_name()
        with scratch_file("labels.csv") as labels:
            space.labels.export(question, labels)
            try:
                result = learn(space, labels, job)
            except UsageError as error:
                raise UsageError(_without_file(error, labels)) from None
            finally:
                job.notes[:] = [_without_file(note, labels) for note in job.notes]
        space.store.folder.write_json(f"{_FOLDER}/{question}.json", plain(head | result | {"notes": job.notes}))

    space.jobs.start(question, work)


def _without_file(message: object, labels: Path) -> str:
    """The user gave labels, and knows of no file."""
    return str(message).replace(str(labels), "The labelling")


def state(space: Workspace, question: str) -> dict[str, Any]:
    """The job that is going on or has failed, and the last result."""
    job = space.jobs.latest.get(question)
    # First the job: one that has ended has saved its result.
    found: dict[str, Any] = {"job": job and asdict(job), "result": None}
    if result := saved(space, question):
        result.pop("hands", None)
        renamed = _renaming(space, result)
        for name in result.keys() & {"unlabelled", "held_out"}:
            cases = [case | {"page": renamed(case["page"])} for case in result[name]]
            result[name] = [case for case in cases if _is_open(space, question, case)]
        found["result"] = result | {"stale": is_stale(space, question)}
    return found


def is_stale(space: Workspace, question: str) -> bool:
    """Whether the labels or the pages have changed since the last training."""
    result = saved(space, question)
    return result is not None and result["made_from"] != _inputs(space, question)


def predicted_hand(space: Workspace, page: str) -> dict[str, Any] | None:
    result = saved(space, "hand") or {"hands": {}}
    renamed = _renaming(space, result)
    hand = next((hand for name, hand in result["hands"].items() if renamed(name) == page), None)
    return hand and hand | {"stale": is_stale(space, "hand")}


def _renaming(space: Workspace, result: dict[str, Any]) -> Callable[[str], str]:
    """Gives the present name of a page that the result names."""
    return partial(present_name, after=result.get("after", ""), moves=space.store.edits.moves.read())


def _is_open(space: Workspace, question: str, case: dict[str, Any]) -> bool:
    """A doubtful case leaves its list once it has been named anew or rejected, or its page is gone."""
    if not space.store.find_record(case["page"]):
        return False
    if question == "hand":
        return not space.labels.labels("hand").of_page(case["page"])
    place = case["page"], np.array([case["x"]]), np.array([case["y"]])
    label, rejection = (space.store.edits.labels(name).at(*place)[0][0] for name in ("tool", ENDINGS.rejection))
    return label == case.get("truth", "") and not rejection


def saved(space: Workspace, question: str) -> dict[str, Any] | None:
    result = space.store.folder.read_json(f"{_FOLDER}/{question}.json")
    if result and result["format_version"] > FORMAT_VERSION:
        raise StoreError("The last training was done by a newer gpustroke. Upgrade to read it.")
    return result


def _inputs(space: Workspace, question: str) -> str:
    return digest(repr((space.store.attributes.get("revision"), space.labels.rows(question))))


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
        result["untested"] = _without_file(error, labels)
    job.step = "Looking for the least certain endings"
    result["unlabelled"] = _unlabelled_cases(space, model)
    space.store.folder.write(MODEL_FILE, content := path.read_bytes())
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
        samples, said = page_samples(page, model), items.verdicts(page, "endings")
        samples = samples[(said["label"] == "") & ~said["rejected"]]
        cases.append(_least_certain(ending_labels(samples.table, model.classes, *model.judge(samples))))
    return records(_least_certain(pd.concat(cases, ignore_index=True))[_CASE_COLUMNS]) if cases else []


def page_samples(page: StoredPage, model: "ToolModel") -> "Samples":
    from gpustroke.collection.tools.reading import read_batches

    return next(read_batches(page.store, [page.name], model.recipe, with_rejected=True))[1]


def _learn_hands(space: Workspace, labels: Path, job: Job) -> dict[str, Any]:
    from gpustroke.collection import hands

    job.step = "Comparing every page with the labelled ones"
    table = hands.identify(space.store, labels, device=space.device)
    result: dict[str, Any] = {"learned": table["label"][table["given"]].value_counts().to_dict()}
    job.step = "Testing whether the labelled pages find each other"
    try:
        result["figures"] = hands.evaluate(space.store, labels, device=space.device)
    except UsageError as error:
        result["untested"] = _without_file(error, labels)
    asked = table[~table["given"]].dropna(subset="nearest_page")
    least_certain = asked.loc[(asked["confidence"] - 0.5).abs().sort_values().index[:_CASES]]
    counts = asked["label"].value_counts().to_dict()
    named = {row.pop("page"): row for row in records(asked[["page", "label", "confidence"]])}
    return result | {"named": counts, "unlabelled": records(least_certain), "hands": named}
