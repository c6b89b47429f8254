"""What a methods section needs: the steps in words, the settings, and the software that computed each result."""

import json
from collections import Counter
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

import pandas as pd

from gpustroke.io.export.dictionary import dictionary
from gpustroke.viewer.report.content import Section
from gpustroke.viewer.report.paragraph import SOURCES, changed_settings, paragraph
from gpustroke.viewer.report.subject import Subject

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


def methods(section: Section, subject: Subject, facts: dict[str, Any], later_steps: Sequence[str]) -> None:
    if facts["analyses"]:
        text = paragraph(subject, later_steps)
        section.text("This paragraph says what was done to these pages, and is written to be copied into a paper.")
        section.add("quote", text=text, sources=[source for cited, source in SOURCES.items() if cited in text])
    runs = [(run["analysis"], run["pages"], run["device"], _listed(run["versions"])) for run in facts["analyses"]]
    table = pd.DataFrame(runs, columns=["analysis", "pages", "device", "software"])
    section.table(table, f"The software. This report was made with {_listed(facts['report_versions'])}.")
    defaults = {key: json.dumps(value) for key, value in changed_settings(facts["settings"]).items()}
    rows = [(key, json.dumps(value), defaults.get(key, "")) for key, value in sorted(facts["settings"].items())]
    table = pd.DataFrame(rows, columns=["setting", "value", "default, where it differs"])
    section.table(
        table, "The settings. To use them again, give settings.toml to gpustroke analyze as --config.", is_folded=True
    )
    section.table(pd.DataFrame(dictionary()), "The unit and meaning of every column.", "dictionary", 0)


def settings_toml(settings: dict[str, Any]) -> str:
    """JSON's numbers, booleans and plain strings are TOML's too."""
    return "".join(f"{key} = {json.dumps(value)}\n" for key, value in sorted(settings.items()))


def _listed(versions: dict[str, str]) -> str:
    return ", ".join(f"{name} {number}" for name, number in versions.items())
