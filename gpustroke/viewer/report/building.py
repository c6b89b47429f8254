"""Puts the sections together, and the finished folder in its place."""

import json
import shutil
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from datetime import date
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from gpustroke.collection import tools
from gpustroke.errors import UsageError
from gpustroke.io.folder import replacing
from gpustroke.io.names import Location
from gpustroke.io.read.labels import read_labels
from gpustroke.io.store.page_record import PageRecord
from gpustroke.io.store.reader import StoreLike, open_store
from gpustroke.io.stored_labels import StoredLabels
from gpustroke.tools.model import ToolModel
from gpustroke.viewer.report import collection, finds, hands, letters, methods, strokes
from gpustroke.viewer.report.content import Section
from gpustroke.viewer.report.fonts import embedded_fonts
from gpustroke.viewer.report.subject import Subject

_RECORD = "report.json"
_OWN_NAMES = ("index.html", "settings.toml", _RECORD, "figures", "pictures", "tables")


def report(
    store: StoreLike,
    output: Location,
    *,
    title: str | None = None,
    pages: str | Iterable[str] = (),
    pictures: int = 12,
    model: ToolModel | Location | None = None,
    tool_labels: Location | None = None,
    hand_labels: Location | None = None,
    device: str = "auto",
) -> Path:
    """Write a folder that any browser opens without a server.

    Parameters
    ----------
    store : Store, path or URL
    output : path
        A folder.
    title : str, optional
        Else the store's name.
    pages : str or list of str
        The names, globs or folders of the pages to picture.
    pictures : int
        Without `pages`, so many are chosen at even steps.
    model : ToolModel or path, optional
        Names the tools.
    tool_labels, hand_labels : path, optional
        Labels files. Else the labels that were saved in the viewer are used.
    device : {"auto", "cpu", "cuda"}

    Returns
    -------
    Path
        Its `index.html`.
    """
    subject, output = Subject(open_store(store)), Path(output)
    earlier, pictured = _earlier_files(output), subject.pictured([pages] if isinstance(pages, str) else pages, pictures)
    model = model if model is None or isinstance(model, ToolModel) else tools.load_model(model, device)
    for labels, table in ((tool_labels, "endings"), (hand_labels, "hands")):
        if labels is not None:
            subject.store.pages(table)
            read_labels(labels, subject.records, quiet=True)
    with TemporaryDirectory(prefix="gpustroke-") as scratch:
        draft, facts = _Draft(subject, Path(scratch, "report"), device), methods.provenance(subject)
        sections = draft.sections(pictured, model, {"tool": tool_labels, "hand": hand_labels}, facts)
        draft.finish(title or PurePosixPath(subject.store.folder.root).name, sections, facts)
        _move(draft.folder, output, earlier)
    return output / "index.html"


@dataclass(frozen=True)
class _Draft:
    subject: Subject
    folder: Path
    device: str

    def sections(
        self, pictured: list[PageRecord], model: ToolModel | None, given: dict[str, Location | None], facts: Any
    ) -> list[Section]:
        subject, names = (
            self.subject,
            ["Overview", "Pages", "Strokes", "Tools", "Hands", "Letters", "Marks", "Initials"],
        )
        parts = {name: Section(self.folder, name.lower(), name) for name in (*names, "Methods", "Credits")}
        if labels := given["tool"] or self._saved_labels("tool"):
            self._attempt(given["tool"], strokes.tool_evaluation, parts["Tools"], labels, self.device)
        if model:
            strokes.tool_predictions(parts["Tools"], subject, model, [record.page for record in pictured])
        if subject.having("hands"):
            labels = given["hand"] or self._saved_labels("hand")
            self._attempt(given["hand"], hands.hands, parts["Hands"], labels, self.device)
        for name, write in (("Strokes", strokes.strokes), ("Marks", finds.marks), ("Initials", finds.initials)):
            if subject.having(name.lower()):
                self._attempt(None, write, parts[name])
        if subject.totals["letters"]:
            self._attempt(None, letters.letters, parts["Letters"], given["hand"])
        if pictured:
            collection.pictures(parts["Pages"], subject, pictured)
        collection.overview(parts["Overview"], subject)  # now, since it names the damage that the others met
        methods.methods(parts["Methods"], subject, facts, [step for part in parts.values() for step in part.methods])
        collection.credits(parts["Credits"], subject)
        return [section for section in parts.values() if section.blocks]

    def _attempt(self, asked_for: object, write: Callable[..., None], section: Section, *arguments: Any) -> None:
        """A question that the store cannot answer ends the report only if the user asked it."""
        try:
            write(section, self.subject, *arguments)
        except UsageError as error:
            if asked_for:
                raise
            section.text("Not available.", str(error).replace(f"{self.folder.parent}/", ""))

    def _saved_labels(self, question: str) -> Path | None:
        saved, path = StoredLabels(self.subject.store), self.folder.with_name(f"{question}-labels.csv")
        return path if saved.labels(question).by_page and saved.export(question, path) else None

    def finish(self, title: str, sections: list[Section], facts: dict[str, Any]) -> None:
        loader = PackageLoader(__package__, ".")
        template = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
        render = partial(
            template.get_template("template.html").render, title=title, sections=sections, day=date.today()
        )
        page = render(fonts=embedded_fonts(render(fonts=[])))
        (self.folder / "index.html").write_text(page, "utf-8", "replace")
        (self.folder / "settings.toml").write_text(methods.settings_toml(facts["settings"]), "utf-8")
        record = facts | {"files": sorted([*_files(self.folder), _RECORD])}
        (self.folder / _RECORD).write_text(json.dumps(record, indent=1), "utf-8")


def _files(folder: Path) -> set[str]:
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def _earlier_files(output: Path) -> set[str]:
    """Those of an earlier report in this folder, which alone may be replaced."""
    if output.is_file():
        raise UsageError(f"{output} is a file; a report is written into a folder.")
    with suppress(FileNotFoundError, ValueError, KeyError, TypeError):
        if "report_versions" in (record := json.loads((output / _RECORD).read_bytes())):
            return set(record["files"]) & _files(output)
    if taken := [name for name in _OWN_NAMES if (output / name).exists()]:
        raise UsageError(f"{output} has a {taken[0]} that is not from a report. Choose another `output`.")
    return set()


def _move(draft: Path, output: Path, earlier: set[str]) -> None:
    files = _files(draft)
    if taken := sorted(name for name in files - earlier if (output / name).exists()):
        raise UsageError(f"{output / taken[0]} is not from the earlier report. Move it, or choose another folder.")
    # All is copied before anything is replaced, so that a full disk leaves the earlier report whole.
    with ExitStack() as renames:
        # The record is renamed first, so that a folder that is only half written can still be replaced.
        for name in sorted(files, key=lambda name: name == _RECORD):
            shutil.copyfile(draft / name, renames.enter_context(replacing(output / name)))
        for name in earlier - files:
            (output / name).unlink()
