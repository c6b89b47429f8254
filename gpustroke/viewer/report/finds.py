"""The sections about readers' marks and ornamental initials."""

import numpy as np
import pandas as pd

from gpustroke.collection import initials as initials_api
from gpustroke.collection import marks as marks_api
from gpustroke.records import CORNERS, Curves
from gpustroke.viewer.report import plots
from gpustroke.viewer.report.content import Section, Tile
from gpustroke.viewer.report.subject import Subject
from gpustroke.viewer.sampling import spread

_IN_A_ROW, _CLUSTERS_SHOWN, _CROP_SIDE, _FEWEST_TO_GROUP = 8, 10, 300, 4
_GESTURE = {
    "bend": "bend",
    "bow": "bow",
    "tick": "tick (degrees)",
    "bracket": "bracket (degrees)",
    "lean": "lean (degrees)",
    "waviness": "waviness",
}


def marks(section: Section, subject: Subject) -> None:
    if (table := marks_api.read_marks(subject.store, features=["length", *_GESTURE])).empty:
        return section.text("No marks were found.")
    stamp, kinds = subject.simulation_note(table["page"].unique()), table.groupby("kind")
    summary = kinds.agg(marks=("mark", "size"), pages=("page", "nunique"), length=("length", "median"))
    summary = summary.rename(columns={"length": "median length (letters)"}).reset_index()
    section.table(summary, f"Marks by kind, as corrected. {stamp}", "kinds")
    for kind, rows in kinds:
        section.gallery(_tiles(subject, rows, "mark"), f"Marks of the kind “{kind}”.")
    if len(table[table["kind"] == "vertical"].dropna(subset=list(_GESTURE))) >= _FEWEST_TO_GROUP:
        _readers(section, subject, table, stamp)


def _readers(section: Section, subject: Subject, table: pd.DataFrame, stamp: str) -> None:
    found = marks_api.cluster(subject.store)
    table = found.table[["page", "mark", "cluster"]].merge(table)
    section.add("heading", text="Readers")
    section.text("The vertical marks were grouped by the movement of the hand.", str(found).splitlines()[-1])
    figure = plots.scatter_plots(table, _GESTURE, "cluster " + table["cluster"].astype(str))
    section.figure("readers", figure, f"The shapes of {len(table):,} vertical marks.", stamp)
    if found.readers > 1:
        _clusters(section, subject, table, "mark")
    section.table(found.table, f"The cluster of each vertical mark. {stamp}", "clusters", 10)


def initials(section: Section, subject: Subject) -> None:
    if (table := subject.sample("initials", ["initial", *CORNERS])).empty:
        return section.text("No initials were found.")
    stamp = subject.simulation_note(record.page for record in subject.having("initials") if record.rows["initials"])
    if len(table) < _FEWEST_TO_GROUP:
        return section.gallery(_tiles(subject, table, "initial"), "The initials.")
    found = initials_api.cluster(subject.store)
    kept = found.table.merge(subject.rows("initials", found.table["page"].unique(), ["initial", *CORNERS]))
    section.text(
        f"The initials were grouped by style into {found.count} cluster{'s' * (found.count > 1)}.",
        "Each row runs from the most typical member to the less typical ones.",
    )
    _clusters(section, subject, kept.sort_values("distance"), "initial")
    section.table(kept, f"The cluster of each initial. {stamp}", "clusters", 10)


def _clusters(section: Section, subject: Subject, table: pd.DataFrame, noun: str) -> None:
    for number, rows in list(table.groupby("cluster"))[:_CLUSTERS_SHOWN]:
        caption = f"Cluster {number}: {len(rows):,} {noun}{'s' * (len(rows) > 1)}."
        section.gallery(_tiles(subject, rows, noun), caption)


def _tiles(subject: Subject, table: pd.DataFrame, noun: str) -> list[Tile]:
    tiles = []
    for _, row in table.iloc[spread(range(len(table)), _IN_A_ROW)].iterrows():
        box = row[CORNERS].to_numpy(float)
        surround = 0.12 * (box[2:] - box[:2]).max() * np.array([-1, -1, 1, 1])
        # Among print, a mark would not show without its frame.
        corners = (box + surround / 3)[[0, 1, 2, 1, 2, 3, 0, 3, 0, 1]].reshape(-1, 2)
        frame = Curves.from_counts(corners, np.array([len(corners)])) if noun == "mark" else None
        picture = subject.crop(row["page"], (box + surround).tolist(), _CROP_SIDE, frame)
        tiles.append(Tile(picture, f"{noun} {row[noun]}", subject.named(row["page"])))
    return tiles
