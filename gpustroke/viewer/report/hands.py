"""The section about scribes. Its table, plots and samples all show one grouping."""

from os import PathLike

import pandas as pd

from gpustroke.collection import hands as api
from gpustroke.geometry.angles import unrolled
from gpustroke.hands.traits import TRAITS
from gpustroke.io.read.labels import read_label_rows
from gpustroke.viewer.report import plots
from gpustroke.viewer.report.content import Section, Tile, counted, listed
from gpustroke.viewer.report.subject import Subject
from gpustroke.viewer.sampling import spread

_PAGES_A_HAND, _CROP_SIDE = 3, 700
_PLOTTED = {
    "slant": "slant (degrees)",
    "weight": "stroke width (script sizes)",
    "pen_angle": "pen angle (degrees)",
    "shading": "shading (thick / thin)",
    "spacing": "spacing (script sizes)",
    "straightness": "straightness (share)",
    "joins": "joins (share)",
    "pointed_endings": "pointed endings (share)",
}


def hands(section: Section, subject: Subject, labels: str | PathLike[str] | None, device: str) -> None:
    store, stamp = subject.store, subject.simulation_note(record.page for record in subject.having("hands"))
    table = api.identify(store, labels, device=device) if labels else api.cluster(store, device=device)
    written = table[table["nearest_label" if labels else "label"].notna()]
    styles = plots.group_styles(written["label"])
    _introduce(section, written, labels)
    section.table(table.dropna(axis=1, how="all"), f"The hand of each page. {stamp}", "pages", 25, words="hands")
    if len(written) > 2:
        figure = plots.along_pages(table["page"], written["label"].reindex(table.index), table["confidence"], styles)
        caption = "The hands of the table, along the pages. A bar is paler where less sure."
        section.figure(
            "codex", figure, caption + " A page without one was not judged." * (len(written) < len(table)), stamp
        )
    traits = subject.sample("hands", [trait.column for trait in TRAITS]).merge(written[["page", "label"]])
    if not traits.empty:
        pages = f"the {len(traits):,}" if len(traits) == len(written) else f"{len(traits):,} of the {len(written):,}"
        traits["pen_angle"] = unrolled(traits["pen_angle"].to_numpy(float))
        figure = plots.scatter_plots(traits, _PLOTTED, traits["label"], styles)
        section.figure("traits", figure, f"The traits of {pages} pages that were judged, by hand.", stamp)
    _samples(section, subject, written, list(styles))


def _introduce(section: Section, written: pd.DataFrame, labels: str | PathLike[str] | None) -> None:
    pages = counted(len(written), "page")
    if labels:
        boxes = sum(bool(row.box) for row in read_label_rows(labels, quiet=True) if row.is_known)
        given = written[written["given"]]
        known = f"{counted(len(given), 'labelled page')} of {counted(given['label'].nunique(), 'hand')}"
        has_chances = written["confidence"].notna().all()  # The Zipf method gives none.
        doubt = " unless the estimated chance of its being that hand was under one half" * bool(has_chances)
        if boxes:
            known = listed([known] * bool(len(given)) + [counted(boxes, "labelled region")])
        if len(given) == len(written):
            finding, method = "All of them are labelled.", f"We named the hands ourselves, on {known}."
        else:
            finding = f"The unlabelled ones were compared with {known}."
            method = f"Each unlabelled page was compared with {known}, and was given to the nearest hand{doubt}."
        section.methods.append(method)
    else:
        finding = f"Without labels they fall into {counted(written['label'].nunique(), 'hand')}."
        section.methods.append(
            f"The {pages} with enough handwriting were grouped by hand without labels or a given number of hands, "
            "by average linkage on the estimated evidence that two pages are by one hand."
        )
    section.text(
        f"There is enough handwriting to tell a hand by on {pages}.",
        finding,
        "The confidence is an estimate, and a change of script, pen or scanner can look like a change of scribe.",
    )


def _samples(section: Section, subject: Subject, written: pd.DataFrame, shown: list[str]) -> None:
    tiles = []
    for label in shown:
        for page in spread(written.loc[written["label"] == label, "page"].tolist(), _PAGES_A_HAND):
            if box := api.example_boxes(subject.store.columns(page, "hands")).get("stroke width"):
                tiles.append(Tile(subject.crop(page, box, _CROP_SIDE), label, subject.named(page)))
    section.gallery(tiles, "Typical writing of the commonest hands, with the script at one size.", "wide")
