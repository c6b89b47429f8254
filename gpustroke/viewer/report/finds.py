"""The sections about readers' marks and ornamental initials."""

import numpy as np
import pandas as pd

from gpustroke.collection import initials as initials_api
from gpustroke.collection import marks as marks_api
from gpustroke.records import CORNERS, Curves
from gpustroke.tables.wording import plain
from gpustroke.viewer.report import plots
from gpustroke.viewer.report.content import Section, Tile, counted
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
    section.table(summary, f"Marks by kind, as corrected. {stamp}", "kinds", words="marks")
    for kind, rows in kinds:
        section.gallery(
            _tiles(subject, rows, "mark"), f"{plain('marks', kind).capitalize()}: {_some(len(rows), 'mark')}."
        )
    if len(table[table["kind"] == "vertical"].dropna(subset=list(_GESTURE))) >= _FEWEST_TO_GROUP:
        _readers(section, subject, table, stamp)


def _readers(section: Section, subject: Subject, table: pd.DataFrame, stamp: str) -> None:
    found = marks_api.cluster(subject.store)
    table = found.table[["page", "mark", "cluster"]].merge(table)
    section.add("heading", text="Readers")
    section.text("The upright lines were grouped by the movement of the hand.", str(found).splitlines()[-1])
    section.methods.append(
        f"The {len(table):,} upright lines were clustered by the shape of their course, and the clusters were tested "
        "against simulated single clouds of the same size and covariance."
    )
    clusters = "cluster " + table["cluster"].astype(str)
    figure = plots.scatter_plots(table, _GESTURE, clusters, plots.group_styles(clusters))
    section.figure("readers", figure, f"The shapes of {len(table):,} upright lines.", stamp)
    if found.readers > 1:
        _clusters(section, subject, table, "mark")
    section.table(found.table, f"The cluster of each upright line. {stamp}", "clusters", 10)


def initials(section: Section, subject: Subject) -> None:
    if (table := subject.sample("initials", ["initial", *CORNERS])).empty:
        return section.text("No initials were found.")
    stamp = subject.simulation_note(subject.with_rows("initials"))
    if len(table) < _FEWEST_TO_GROUP:
        return section.gallery(_tiles(subject, table, "initial"), "The initials.")
    found = initials_api.cluster(subject.store)
    kept = found.table.merge(subject.rows("initials", found.table["page"].unique(), ["initial", *CORNERS]))
    section.text(
        f"The initials were grouped by style into {counted(found.count, 'cluster')}.",
        "Each row runs from the most typical member to the less typical ones.",
    )
    section.methods.append(
        f"The initials were described by histograms of small patterns of ink, and grouped by k-medoids into "
        f"{counted(found.count, 'cluster')}."
    )
    _clusters(section, subject, kept.sort_values("distance"), "initial")
    section.table(kept, f"The cluster of each initial. {stamp}", "clusters", 10, words="initials")


def _clusters(section: Section, subject: Subject, table: pd.DataFrame, noun: str) -> None:
    for number, rows in list(table.groupby("cluster"))[:_CLUSTERS_SHOWN]:
        caption = f"Cluster {number}: {_some(len(rows), noun)}."
        section.gallery(_tiles(subject, rows, noun), caption)


def _some(count: int, noun: str) -> str:
    return f"{_IN_A_ROW} of " * (count > _IN_A_ROW) + counted(count, noun)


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
