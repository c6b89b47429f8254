"""The methods in the words of a paper: what was done to these pages, with these settings, and nothing else."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from gpustroke.config import load_settings
from gpustroke.io.store.page_record import PageRecord
from gpustroke.viewer.report.content import counted, listed
from gpustroke.viewer.report.subject import Subject

# By the words with which the paragraph cites them.
SOURCES = {
    "Abd Al-Aziz and Gheith": "Abd Al-Aziz, A., and M. Gheith. Applying Power Law on Texture Structure to Identify "
    "the Writing Style in Ancient Manuscripts.",
    "Burdin (2017)": "Burdin, A. (2017). Feasibility of Melville Marginalia Authorship Differentiation. Thesis, Boise "
    "State University.",
    "Vill (2008)": "Vill, M. C. (2008). Automated Ending Analysis of Drawn Strokes. Thesis, TU Wien.",
}
_THINNING = {"guo-hall": "Guo and Hall", "zhang-suen": "Zhang and Suen"}
_JUNCTIONS = {
    "continuity": "Spurs were pruned, and crossings were resolved by the continuity of their arms",
    "kegl": "Spurs and crossings were resolved by Kégl's thresholds",
}


def paragraph(subject: Subject, later_steps: Sequence[str]) -> str:
    """`later_steps` are the sentences of the sections that compared or classified what was found."""
    records = [record for record in subject.records.values() if record.analyses]
    settings, sentences = subject.store.settings, [*_material(subject, records)]
    sentences += _ink_and_layout(records, settings)
    steps = {"strokes": _strokes, "words": _letters, "hands": _hands, "marks": _marks, "initials": _initials}
    for name, describe in steps.items():
        if (having := subject.having(name)) and (name != "words" or subject.totals[name]):
            sentences.append(describe(subject, settings) + _extent(having, records))
    return " ".join([*sentences, *_corrections(subject), *later_steps, _departures(settings)])


def _material(subject: Subject, records: Sequence[PageRecord]) -> Iterator[str]:
    versions = sorted({run["versions"]["gpustroke"] for record in records for run in record.analyses.values()})
    images = counted(len(records), "image")
    if simulated := sum(record.simulated for record in records):
        images = (
            counted(simulated, "simulated image")
            if simulated == len(records)
            else f"{images}, {simulated:,} of them simulated,"
        )
    sizes = _span([(record.width or 0) * (record.height or 0) / 1e6 for record in records], ".3g")
    yield f"We analyzed {images} with gpustroke {listed(versions)}."
    if not (resolutions := [record.dpi for record in records if record.dpi]):
        yield f"The image size was {sizes} megapixels. As the resolution was unknown, sizes are given in pixels."
    else:
        known = "" if len(resolutions) == len(records) else f" for the {len(resolutions):,} where it was known"
        yield f"The image size was {sizes} megapixels, and the resolution {_span(resolutions, '.0f')} dpi{known}."
    if failed := sum(record.status == "failed" for record in subject.records.values()):
        yield f"We left out {counted(failed, 'further image')} that could not be read or analyzed."


def _ink_and_layout(records: Sequence[PageRecord], settings: Mapping[str, Any]) -> Iterator[str]:
    def having(option: str) -> list[PageRecord]:
        return [record for record in records if record.inputs.get(option)]

    is_by_rules = all(record.is_outdated for record in records)
    adaptive = "a threshold that follows the local paper" if is_by_rules else "a convolutional network"
    ink = "Otsu's global threshold" if settings["ink.method"] == "otsu" else adaptive
    if bands := having("band"):
        yield f"A single spectral band was used{_extent(bands, records)}"
    if masks := having("masks"):
        yield f"The ink was taken from masks that we supplied{_extent(masks, records)}"
    if len(masks) < len(records):
        yield f"{'Elsewhere it' if masks else 'Ink'} was separated from its ground by {ink}."
    if zones := having("zones"):
        yield f"The layout was taken from ALTO or PAGE files{_extent(zones, records)}"
    if any("zones" in record.rows and not record.inputs.get("zones") for record in records):
        lead = "Elsewhere a" if zones else "A"
        yield f"{lead} segmentation network told main text from margins, initials, pictures and stamps."


def _strokes(subject: Subject, settings: Mapping[str, Any]) -> str:
    snake = "its contours were refined by a gradient vector flow snake, and " * bool(settings["snake.iterations"])
    found = listed([counted(subject.totals[name], name[:-1]) for name in ("strokes", "endings")])
    return (
        f"The ink was then traced, building on Vill (2008): {snake}it was thinned to centrelines by the algorithm of "
        f"{_THINNING[settings['skeleton.thinning']]}. {_JUNCTIONS[settings['skeleton.restructuring']]}. A stroke is "
        "here a stretch of centreline between two junctions or free ends, and so need not be one movement of the pen. "
        f"Each free end was cut off where it reaches {1 - settings['endings.tolerance']:.0%} of its stroke's width, "
        f"and its shape was measured on 65 landmarks. This gave {found}"
    )


def _letters(subject: Subject, settings: Mapping[str, Any]) -> str:
    return (
        "Letters were located by aligning each page's transcription with its lines, using a hidden Markov model that "
        f"learned their shapes from that page. This gave {counted(subject.totals['letters'], 'letter')}"
    )


def _hands(subject: Subject, settings: Mapping[str, Any]) -> str:
    if settings["hands.method"] == "zipf":
        return (
            "The writing of each page was described by the directions, widths and endings of its strokes, and by the "
            "Zipf curve of its grey-level co-occurrences, after Abd Al-Aziz and Gheith"
        )
    return (
        "The writing of each page was described by the directions, widths and endings of its strokes and by local "
        "descriptors of their contours, all relative to the size of the script"
    )


def _marks(subject: Subject, settings: Mapping[str, Any]) -> str:
    if settings["marks.method"] == "thesis":
        means = "by painting the print over and thresholding what was left"
    else:
        means = "by their tone and place" if subject.having("marks")[0].is_outdated else "by convolutional networks"
    return (
        f"Readers' marks were found {means}, and were sorted into five kinds after Burdin (2017), which gave "
        f"{counted(subject.totals['marks'], 'mark')}"
    )


def _initials(subject: Subject, settings: Mapping[str, Any]) -> str:
    if all(record.inputs.get("zones") for record in subject.having("initials")):
        which = "The initials were those of the layout files"
    elif settings["initials.whole_image"]:
        which = "Each image was taken for one initial"
    else:
        which = f"Initials of at least {settings['initials.min_lines']:g} lines in height were located"
    return f"{which}, which gave {counted(subject.totals['initials'], 'initial')}"


def _corrections(subject: Subject) -> Iterator[str]:
    for counts, words in (
        (subject.rejected, "On inspection we rejected {}, which these numbers leave out."),
        (subject.drawn, "We drew in {} that had been missed, which these numbers include."),
        (subject.rekinded, "We corrected the kind of {}."),
    ):
        if counts:
            yield words.format(listed([counted(count, table[:-1]) for table, count in counts.items()]))


def changed_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The defaults of those that differ from theirs."""
    defaults, changed = load_settings(), {}
    for key, value in sorted(settings.items()):
        part, _, name = key.partition(".")
        if (default := getattr(getattr(defaults, part, None), name, value)) != value:
            changed[key] = default
    return changed


def _departures(settings: Mapping[str, Any]) -> str:
    changed = [f"{key} = {settings[key]}" for key in changed_settings(settings)]
    return f"All settings had their default values{', except for ' * bool(changed)}{listed(changed)}."


def _extent(some: Sequence[PageRecord], records: Sequence[PageRecord]) -> str:
    """Ends a sentence."""
    return "." if len(some) == len(records) else f" (on {len(some):,} of the images)."


def _span(values: Sequence[float], digits: str) -> str:
    return " to ".join(dict.fromkeys(f"{float(format(value, digits)):g}" for value in (min(values), max(values))))
