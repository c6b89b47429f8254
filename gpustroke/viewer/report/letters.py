"""The section about letters."""

from gpustroke.collection.letters import compare
from gpustroke.collection.letters.groups import StoredLetters
from gpustroke.collection.letters.plates import plate_of
from gpustroke.errors import UsageError
from gpustroke.io.names import Location
from gpustroke.viewer.report.content import Section, counted
from gpustroke.viewer.report.subject import Subject

_MOST_PLATES = 6
_COUNTS = ["strokes", "knots", "holes", "straight", "bent", "reservoirs"]


def letters(section: Section, subject: Subject, labels: Location | None) -> None:
    """A plate for each named hand, or else for each folder. The two with most letters are also compared."""
    table = subject.sample("letters", ["label", "line", *_COUNTS])
    stamp = subject.simulation_note(subject.sampled("letters"))
    means = table.groupby("label")[_COUNTS].mean().assign(boxes=table.groupby("label").size()).reset_index()
    caption = f"Mean counts in the letter boxes of {subject.scope('letters')}. {stamp}"
    section.table(
        means.sort_values("boxes", ascending=False, kind="stable"), caption, "counts", words="letters", is_folded=True
    )
    stored = StoredLetters(subject.store, labels)
    by = "hand" if stored.names["hand"] else "folder"
    groups = stored.by(by)
    largest = sorted(groups, key=lambda name: -len(groups[name]))[:_MOST_PLATES]
    unnamed = set(stored.names["page"]).difference(*(group["page"] for group in groups.values()))
    if "line" in table and (table["line"] >= 0).any():
        section.methods.append("The variant forms of each letter were found by clustering the directions of its edges.")
    section.text(
        "Each plate has a letter's mean forms with their shares, and typical and unusual instances.",
        "It leaves out the margins and the doubtful boxes, which the table above counts.",
        f"No plate shows the {counted(len(unnamed), 'page')} whose hand is not named."
        * (by == "hand" and bool(unnamed)),
        f"These are the {len(largest)} {by}s with most letters, of {len(groups):,}." * (len(groups) > len(largest)),
    )
    for number, name in enumerate(largest, 1):
        plate, pages = plate_of(subject.store, {name: groups[name]}, None), groups[name]["page"].nunique()
        caption = f"The letters of {name or 'the collection'}, from {counted(pages, 'page')}."
        section.figure(f"plate-{number}", plate.figure(), caption)
        section.table(plate.table, "Its forms.", f"forms-{number}", is_folded=True)
    if len(named := list(filter(None, largest))) > 1:
        _comparison(section, subject, named[0], named[1], labels)


def _comparison(section: Section, subject: Subject, first: str, second: str, labels: Location | None) -> None:
    try:
        plate = compare(subject.store, first, second, labels=labels)
    except UsageError as error:
        return section.text(str(error))
    caption = (
        f"{first} beside {second}, with the most different letters first. Both are cut to one scale here, so a rare "
        "form of the plates above may be counted with a commoner one."
    )
    section.figure("comparison", plate.figure(), caption)
    section.table(plate.table, "How much each letter differs.", "comparison", is_folded=True)
