"""What a methods section needs: the steps in words, the settings, and the software that computed each result."""

import json
from collections import Counter
from importlib.metadata import version
from typing import Any

import pandas as pd

from gpustroke.config import load_settings
from gpustroke.io.export.dictionary import dictionary
from gpustroke.viewer.report.content import Section
from gpustroke.viewer.report.subject import Subject

# Each is filled in from the store's settings, by section and key.
_STEPS = {
    "strokes": (
        "Contours were refined by a gradient vector flow snake ({snake[iterations]} iterations). The ink was thinned "
        "({skeleton[thinning]}), its skeleton was restructured ({skeleton[restructuring]}) and split into static "
        "strokes, and each free end was cut off and described. These steps build on M. C. Vill, Automated Ending "
        "Analysis of Drawn Strokes (thesis, TU Wien, 2008)."
    ),
    "hands": "The hand of each page was described by the method “{hands[method]}”.",
    "marks": (
        "Readers' marks were found by the method “{marks[method]}”, sorted into five kinds and measured. The kinds "
        "and some features follow A. Burdin, Feasibility of Melville Marginalia Authorship Differentiation (thesis, "
        "Boise State University, 2017)."
    ),
    "initials": "Initials were described by their small patterns of ink, and grouped by k-medoids.",
}
_REPORTING = ("gpustroke", "numpy", "scipy", "scikit-learn", "pandas", "matplotlib")


def provenance(subject: Subject) -> dict[str, Any]:
    """The settings, and each combination of analysis, device and versions with its number of pages."""
    runs = Counter(
        json.dumps({"analysis": name, "device": run["device"], "versions": run["versions"]})
        for record in subject.records.values()
        for name, run in record.analyses.items()
    )
    return {
        "settings": subject.store.settings,
        "analyses": [json.loads(run) | {"pages": pages} for run, pages in runs.items()],
        "report_versions": {name: version(name) for name in _REPORTING},
    }


def methods(section: Section, subject: Subject, facts: dict[str, Any]) -> None:
    if facts["analyses"]:
        section.add("quote", text=_paragraph(subject, facts))
    runs = [(run["analysis"], run["pages"], run["device"], _listed(run["versions"])) for run in facts["analyses"]]
    table = pd.DataFrame(runs, columns=["analysis", "pages", "device", "software"])
    section.table(table, f"The software. This report was made with {_listed(facts['report_versions'])}.")
    defaults, rows = load_settings(), []
    for key, value in sorted(facts["settings"].items()):
        part, _, name = key.partition(".")
        default = getattr(getattr(defaults, part, None), name, value)
        rows.append((key, json.dumps(value), "" if default == value else json.dumps(default)))
    table = pd.DataFrame(rows, columns=["setting", "value", "default, where it differs"])
    section.table(table, "The settings. To use them again, give settings.toml to gpustroke analyze as --config.")
    section.table(pd.DataFrame(dictionary()), "The unit and meaning of every column.", "dictionary", 0)


def settings_toml(settings: dict[str, Any]) -> str:
    """JSON's numbers, booleans and plain strings are TOML's too."""
    return "".join(f"{key} = {json.dumps(value)}\n" for key, value in sorted(settings.items()))


def _listed(versions: dict[str, str]) -> str:
    return ", ".join(f"{name} {number}" for name, number in versions.items())


def _paragraph(subject: Subject, facts: dict[str, Any]) -> str:
    records = [record for record in subject.records.values() if record.analyses]
    versions = sorted({run["versions"]["gpustroke"] for run in facts["analyses"]})
    settings: dict[str, dict[str, Any]] = {}
    for key, value in facts["settings"].items():
        settings.setdefault(key.partition(".")[0], {})[key.partition(".")[2]] = value
    sentences = [f"{_pages(len(records))} analyzed with gpustroke {' and '.join(versions)}."]
    if resolutions := sorted(round(record.dpi) for record in records if record.dpi):
        span = " to ".join(map(str, dict.fromkeys([resolutions[0], resolutions[-1]])))
        sentences.append(f"The resolution is known for {len(resolutions):,} of them ({span} dpi).")
    if simulated := sum(record.simulated for record in records):
        sentences.append(f"{_pages(simulated)} simulated.")
    sentences.append(f"Ink was separated from its ground by the method “{settings['ink']['method']}”.")
    given = Counter(name for record in records for name, stamp in record.inputs.items() if stamp)
    sentences += [f"{_pages(count)} analyzed with the given {name}." for name, count in given.items()]
    done = {run["analysis"] for run in facts["analyses"]}
    return " ".join(sentences + [text.format_map(settings) for name, text in _STEPS.items() if name in done])


def _pages(count: int) -> str:
    return "1 page was" if count == 1 else f"{count:,} pages were"
