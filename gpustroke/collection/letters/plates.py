"""The alphabet of a hand as a plate, and those of two hands side by side."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from gpustroke.collection.letters.alphabets import Entry, alphabetical, describe_groups
from gpustroke.collection.letters.drawing import plate_figure
from gpustroke.collection.letters.groups import StoredLetters
from gpustroke.errors import UsageError
from gpustroke.io.export.plot_files import plot_format, write_plot
from gpustroke.io.names import Location, some_names
from gpustroke.io.store.reader import Store, StoreLike, open_store
from gpustroke.letters.forms import difference
from gpustroke.letters.spelling import bare_letter
from gpustroke.records import CORNERS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LEAST_SHOWN, _LEAST_COMPARED = 5, 5  # instances
_MOST_LABELS, _MOST_ENTRIES = 60, 900


@dataclass(frozen=True, repr=False)
class Plate:
    """What `show` and `compare` give. A notebook shows it as a picture.

    Attributes
    ----------
    table : DataFrame
        Of `show`, a row for each form of each letter in each group. Of `compare`, a row for each letter.
    groups : list of str
    entries : list of Entry
        Each letter of each group with its pictures, in the plate's order.
    differences : dict
        Of `compare`, by label. Else it is empty.
    is_simulated : bool
    """

    table: pd.DataFrame
    groups: list[str]
    entries: list[Entry]
    differences: dict[str, float]
    is_simulated: bool

    def figure(self) -> "Figure":
        """Draw the plate.

        Returns
        -------
        matplotlib.figure.Figure
        """
        return plate_figure(self.groups, self.entries, self.differences, self.is_simulated)

    def save(self, path: Location) -> None:
        """Write the plate.

        Parameters
        ----------
        path : path
            A .png, .pdf or .svg file.
        """
        write_plot(self.figure(), path)

    def __repr__(self) -> str:
        return f"<Plate of {len({entry.label for entry in self.entries})} letters in {some_names(self.groups, 4)}>"

    def _repr_png_(self) -> bytes:
        from io import BytesIO

        self.figure().savefig(content := BytesIO(), format="png", dpi=130)
        return content.getvalue()


def show(
    store: StoreLike,
    output: Location | None = None,
    *,
    label: str | Sequence[str] | None = None,
    by: str = "folder",
    labels: Location | None = None,
    pages: str | None = None,
) -> Plate:
    """Show each letter with its variant forms and their shares, and with typical and unusual instances.

    Parameters
    ----------
    store : Store, path or URL
        With letters from a transcription or from boxes.
    output : path, optional
        A .png, .pdf or .svg file for the plate.
    label : str or list of str, optional
        Only these letters. Else the 60 commonest that a group has five times, without punctuation, and without
        letters with marks that it also has bare.
    by : {"folder", "hand", "page"}
    labels : path, optional
        A labels file that names the hands. Else they are those named in the viewer.
    pages : str, optional
        Only this folder, glob or page.

    Returns
    -------
    Plate
    """
    _check_output(output)
    opened = open_store(store)
    return _written(plate_of(opened, StoredLetters(opened, labels).by(by, pages), label), output)


def plate_of(store: Store, groups: Mapping[str, pd.DataFrame], label: str | Sequence[str] | None) -> Plate:
    counts = _counts(groups)
    chosen = _asked_for(label, counts) if label else _commonest(counts.max(axis=1), _LEAST_SHOWN)
    if (size := int((counts.loc[chosen] > 0).to_numpy().sum())) > _MOST_ENTRIES:
        raise UsageError(
            f"The plate would have {size:,} entries in {len(groups):,} groups, and holds {_MOST_ENTRIES}. "
            "Choose letters with `label`, or fewer pages with `pages`."
        )
    entries = [entry for own, _ in describe_groups(store, groups, chosen) for entry in own]
    rows = [
        (
            entry.group,
            entry.label,
            entry.count,
            entry.measured,
            number,
            form.share,
            form.typical[0].page,
            *form.typical[0].box,
        )
        for entry in entries
        for number, form in enumerate(entry.forms, 1)
    ]
    table = pd.DataFrame(rows, columns=["group", "label", "instances", "measured", "form", "share", "page", *CORNERS])
    shown = [name for name in groups if any(entry.group == name for entry in entries)]
    return Plate(table, shown, entries, {}, _is_simulated(store, entries))


def compare(
    store: StoreLike,
    first: str,
    second: str,
    output: Location | None = None,
    *,
    label: str | Sequence[str] | None = None,
    labels: Location | None = None,
) -> Plate:
    """Set two alphabets side by side, with the letters that differ most at the top.

    Parameters
    ----------
    store : Store, path or URL
    first, second : str
        Each a page, a named hand, a folder or a glob.
    output, label, labels
        As in `show`. A letter is compared if each side has it five times.

    Returns
    -------
    Plate
        Its table has each letter's `difference`: the distance between its two means, in units of the usual distance
        of an instance from the mean of its own side.
    """
    _check_output(output)
    opened = open_store(store)
    letters = StoredLetters(opened, labels)
    groups = {first: letters.named(first), second: letters.named(second)}
    if len(groups) < 2 or len(groups[first].merge(groups[second], on=["page", "letter"])):
        raise UsageError(f"{first} and {second} have letters in common. Compare two different pages, folders or hands.")
    counts = _counts(groups)
    shared = counts.min(axis=1)[lambda fewer: fewer >= _LEAST_COMPARED]
    chosen = [each for each in _asked_for(label, counts) if each in shared] if label else _commonest(shared, 1)
    if not chosen:
        raise UsageError(f"{first} and {second} do not both have any of the letters {_LEAST_COMPARED} times.")
    found = [(difference(*vectors), pair) for pair, vectors in describe_groups(opened, groups, chosen)]
    found.sort(key=lambda item: -item[0])
    rows = [
        (one.label, apart, one.count, other.count, len(one.forms), len(other.forms)) for apart, (one, other) in found
    ]
    columns = ["label", "difference", "first_instances", "second_instances", "first_forms", "second_forms"]
    entries = [entry for _, pair in found for entry in pair]
    differences = {pair[0].label: apart for apart, pair in found}
    plate = Plate(
        pd.DataFrame(rows, columns=columns), list(groups), entries, differences, _is_simulated(opened, entries)
    )
    return _written(plate, output)


def _check_output(output: Location | None) -> None:
    if output is not None:
        plot_format(output)


def _written(plate: Plate, output: Location | None) -> Plate:
    if output is not None:
        plate.save(output)
    return plate


def _counts(groups: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Labels by groups."""
    return pd.DataFrame({name: letters["label"].value_counts() for name, letters in groups.items()}).fillna(0)


def _commonest(counts: pd.Series, least: int) -> list[str]:
    """Where no letter is as frequent as `least`, as with a few boxes drawn by hand, all count.

    A letter with a mark would only repeat the bare letter.
    """
    letters = counts[np.array([not _is_punctuation(label) for label in counts.index], bool)]
    counts = letters if len(letters) else counts
    frequent = counts[counts >= least]
    counts = frequent if len(frequent) else counts
    repeats = [label for label in counts.index if bare_letter(label) != label and bare_letter(label) in counts]
    return sorted(counts.drop(repeats).nlargest(_MOST_LABELS).index, key=alphabetical)


def _is_punctuation(label: str) -> bool:
    """The ampersand and the Tironian et are letters to a palaeographer, and ¬ is a transcriber's hyphen."""
    if len(label) != 1 or label in "&⁊":
        return False
    return label == "¬" or unicodedata.category(label) in ("Po", "Pd", "Ps", "Pe", "Pi", "Pf")


def _asked_for(label: str | Sequence[str], counts: pd.DataFrame) -> list[str]:
    spelled = {unicodedata.normalize("NFC", each): each for each in counts.index}
    asked = [unicodedata.normalize("NFC", each) for each in ([label] if isinstance(label, str) else label)]
    if missing := [each for each in asked if each not in spelled]:
        known = some_names(counts.sum(axis=1).sort_values(ascending=False).index.tolist(), 30)
        raise UsageError(f"No letter has the label {missing[0]!r}. The commonest are {known}.")
    return [spelled[each] for each in dict.fromkeys(asked)]


def _is_simulated(store: Store, entries: list[Entry]) -> bool:
    pages = {form.typical[0].page for entry in entries for form in entry.forms}
    return any(store.record(page).simulated for page in pages)
