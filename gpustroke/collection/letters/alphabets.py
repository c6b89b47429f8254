"""What a plate shows of one letter in one group: its forms, and typical and unusual instances."""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from gpustroke.collection.letters.instances import Instances, cut_instances, sampled
from gpustroke.io.store.reader import Store
from gpustroke.letters.forms import Form, describe, find_forms, registered
from gpustroke.records import CORNERS

TYPICAL, UNUSUAL = 6, 3  # on a plate
_KEPT = 18  # of each kind of instance
_FREAKS = 0.02  # the very oddest are mostly blots and wrong boxes
_SURE = 0.85  # the confidence from which an odd shape is more likely the scribe's than a wrong box


@dataclass(frozen=True)
class Instance:
    """`picture` is square, with black ink on white."""

    page: str
    letter: int
    box: tuple[float, ...]
    picture: np.ndarray


@dataclass(frozen=True)
class LetterForm:
    """`mean` is a picture, and `typical` begins with the instance that is most like it."""

    share: float
    mean: np.ndarray
    typical: list[Instance]


@dataclass(frozen=True)
class Entry:
    """Of the `count` instances of a label in a group, `measured` were looked at. The commonest form is first.

    The `unusual` are least like their forms, and the `doubtful` may be wrong boxes. Both begin with the oddest.
    """

    label: str
    group: str
    count: int
    measured: int
    forms: list[LetterForm]
    unusual: list[Instance]
    doubtful: list[Instance]

    def typical(self, count: int) -> list[Instance]:
        """Each form has one, and beyond that as many as its share."""
        ranked = [
            (place / form.share, number, place)
            for number, form in enumerate(self.forms)
            for place in range(len(form.typical))
        ]
        return [
            self.forms[number].typical[place]
            for _, number, place in sorted(sorted(ranked)[:count], key=lambda r: r[1:])
        ]


def alphabetical(label: str) -> tuple[object, ...]:
    """Small letters first, then capitals, then those with marks, then signs."""
    parts = unicodedata.normalize("NFD", label)
    has_marks = any(unicodedata.category(part)[0] == "M" for part in parts)
    return not label[:1].isalpha(), has_marks, label.isupper(), parts


def describe_groups(
    store: Store, groups: Mapping[str, pd.DataFrame], labels: Sequence[str]
) -> Iterator[tuple[list[Entry], list[np.ndarray]]]:
    """For each label, the entries of the groups that have it, and the vectors of their instances."""
    wanted = {name: letters[letters["label"].isin(labels)] for name, letters in groups.items()}
    samples = [sampled(letters).assign(group=name) for name, letters in wanted.items() if len(letters)]
    counts = {name: letters["label"].value_counts() for name, letters in wanted.items()}
    instances = cut_instances(store, pd.concat(samples))
    rows_of = instances.table.groupby("label").indices
    for label in labels:
        rows = rows_of[label]
        # All groups together, so that a difference between them is not one of position.
        pictures = registered(instances.pictures[rows])
        vectors = describe(pictures)
        entries, parts = [], []
        for name, own in instances.table.iloc[rows].groupby("group", sort=False).indices.items():
            forms = find_forms(pictures[own], vectors[own])
            entries.append(_entry(label, str(name), int(counts[name][label]), forms, instances, rows[own]))
            parts.append(vectors[own])
        order = np.argsort([list(groups).index(entry.group) for entry in entries])
        yield [entries[place] for place in order], [parts[place] for place in order]


def _entry(label: str, group: str, count: int, forms: list[Form], instances: Instances, rows: np.ndarray) -> Entry:
    table = instances.table.iloc[rows]
    pages, numbers, boxes = table["page"].to_numpy(), table["letter"].to_numpy(), table[CORNERS].to_numpy(float)

    def some(members: np.ndarray) -> list[Instance]:
        return [
            Instance(pages[each], int(numbers[each]), tuple(boxes[each].tolist()), instances.shown(rows[each]))
            for each in members[:_KEPT]
        ]

    shown = [LetterForm(len(form.members) / len(rows), 255 - form.mean, some(form.members)) for form in forms]
    others = np.concatenate([form.members[TYPICAL:] for form in forms])
    oddest = others[np.argsort(-np.concatenate([form.distances[TYPICAL:] for form in forms]), kind="stable")]
    is_doubtful = (~table["is_whole"] | (table["confidence"] < _SURE)).to_numpy()[oddest]
    is_doubtful[: int(_FREAKS * len(oddest))] = True
    return Entry(label, group, count, len(rows), shown, some(oddest[~is_doubtful]), some(oddest[is_doubtful]))
