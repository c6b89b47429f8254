"""The section about scribes."""

from os import PathLike

import pandas as pd

from gpustroke.collection import hands as api
from gpustroke.hands.traits import TRAITS
from gpustroke.pictures.hands import codex_figure
from gpustroke.viewer.report import plots
from gpustroke.viewer.report.content import Section, Tile
from gpustroke.viewer.report.subject import Subject
from gpustroke.viewer.sampling import spread

_HANDS_SHOWN, _PAGES_A_HAND, _CROP_SIDE = 6, 3, 700
_PLOTTED = {
    "slant": "slant (degrees)",
    "weight": "stroke width (script sizes)",
    "shading": "shading (thick / thin)",
    "straightness": "straightness (share)",
    "joins": "joins (share)",
    "pointed_endings": "pointed endings (share)",
}


def hands(section: Section, subject: Subject, labels: str | PathLike[str] | None, device: str) -> None:
    store, stamp = subject.store, subject.simulation_note(record.page for record in subject.having("hands"))
    table = api.identify(store, labels, device=device) if labels else api.cluster(store, device=device)
    written = table[table["note"].isna()]
    section.text(
        f"Pages with enough writing to tell a hand by: {len(written):,}.",
        "Each was compared with the labelled pages." if labels else f"Hands found: {written['label'].nunique():,}.",
        "The confidence is an estimate, and a change of script, pen or scanner can look like a change of scribe.",
    )
    section.table(table.dropna(axis=1, how="all"), f"The hand of each page. {stamp}", "pages", 25)
    traits = subject.sample("hands", [trait.column for trait in TRAITS]).merge(written[["page", "label"]])
    if not traits.empty:
        caption = f"The traits of {len(traits):,} pages, by hand."
        section.figure("traits", plots.scatter_plots(traits, _PLOTTED, traits["label"]), caption, stamp)
    _samples(section, subject, written)
    if len(written) > 2:
        caption = "The hands through the pages in the order of their names, found without labels."
        section.figure("codex", codex_figure(api.segment(store, device=device)), caption, stamp)


def _samples(section: Section, subject: Subject, written: pd.DataFrame) -> None:
    tiles = []
    for label in written["label"].value_counts().index[:_HANDS_SHOWN]:
        for page in spread(written.loc[written["label"] == label, "page"].tolist(), _PAGES_A_HAND):
            if box := api.example_boxes(subject.store.columns(page, "hands")).get("stroke width"):
                tiles.append(Tile(subject.crop(page, box, _CROP_SIDE), label, subject.named(page)))
    section.gallery(tiles, "Typical writing of the commonest hands, with the script at one size.", "wide")
