"""Lays a plate out. Lengths are in pictures, each of which is 0.4 inch wide, so that the full width suits A4."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from gpustroke.collection.letters.alphabets import TYPICAL, UNUSUAL, Entry
from gpustroke.letters.forms import SIDE
from gpustroke.pictures.lettering import any_font, shortened
from gpustroke.pictures.plots import new_figure

_INCHES = 0.4
_MARGIN, _HEAD, _GUTTER, _APART = 0.5, 1.0, 0.6, 0.2
_ROW, _HEADING = 1.3, 0.95
_NAME = 3.5  # the width of a group's name, where the rows are groups
_GROUPS_ACROSS, _ONE_COLUMN = 4, 10
_GREY, _RULE, _BLUE = "#555555", "#cccccc", "#0072B2"


@dataclass(frozen=True)
class _Slots:
    """How many pictures of each kind an entry has room for."""

    forms: int
    typical: int
    unusual: int

    @property
    def starts(self) -> tuple[float, float, float]:
        return 0, self.forms + _APART, self.forms + self.typical + 2 * _APART

    @property
    def width(self) -> float:
        return self.starts[2] + self.unusual if self.unusual else self.starts[2] - _APART


def printed_label(label: str) -> str:
    """A sign that no font has gets its code. So does a private one, which each font draws as it likes."""
    return "".join(each if _is_printable(each) else f" U+{ord(each):04X}" for each in label).strip() or "?"


def _is_printable(character: str) -> bool:
    return bool(unicodedata.name(character, "") and any_font(character))


def plate_figure(
    groups: Sequence[str], entries: Sequence[Entry], differences: Mapping[str, float], is_simulated: bool
) -> Figure:
    sheet, labels = _Sheet(), list(dict.fromkeys(entry.label for entry in entries))
    forms = max(len(entry.forms) for entry in entries)
    if len(groups) == 1:
        _one_alphabet(sheet, entries, forms)
    elif len(labels) <= 3 and not differences:
        _letter_by_letter(sheet, entries, _Slots(forms, TYPICAL, UNUSUAL))
    else:
        slots = _Slots(forms, 4, 2) if len(groups) == 2 else _Slots(forms, 2, int(len(groups) == 3))
        for first in range(0, len(groups), _GROUPS_ACROSS):
            _side_by_side(sheet, groups[first : first + _GROUPS_ACROSS], entries, slots, differences)
    notes = ["Under each letter is the number of its instances, and under each mean the share of that form."]
    if differences:
        notes.append(
            "At a difference of 1, the two means are as far apart as an instance usually is from its own mean."
        )
    for note in notes + ["These pages are simulated."] * is_simulated:
        sheet.text(0, sheet.bottom + 0.3, note, 6, color=_GREY)
        sheet.bottom += 0.3
    return sheet.figure()


def _one_alphabet(sheet: "_Sheet", entries: Sequence[Entry], forms: int) -> None:
    is_long = len(entries) > _ONE_COLUMN
    slots, rows = (
        (_Slots(forms, 4, 2), -(-len(entries) // 2)) if is_long else (_Slots(forms, TYPICAL, UNUSUAL), len(entries))
    )
    for number, entry in enumerate(entries):
        column, row = divmod(number, rows)
        left, top = column * (_HEAD + slots.width + _GUTTER), _HEADING + row * _ROW
        if not row:
            sheet.heading(left + _HEAD, 0, "" if column else entry.group, slots)
        sheet.row(left, top, _HEAD + slots.width, entry.label, f"{entry.count:,}")
        sheet.entry(left + _HEAD, top, entry, slots)


def _letter_by_letter(sheet: "_Sheet", entries: Sequence[Entry], slots: _Slots) -> None:
    sheet.heading(_HEAD + _NAME, 0, "", slots)
    for row, entry in enumerate(entries):
        top = _HEADING + row * _ROW
        sheet.row(0, top, _HEAD + _NAME + slots.width, entry.label, f"{entry.count:,}")
        sheet.text(_HEAD, top + 0.65, shortened(entry.group or ".", 26), 6.5)
        sheet.entry(_HEAD + _NAME, top, entry, slots)


def _side_by_side(
    sheet: "_Sheet", groups: Sequence[str], entries: Sequence[Entry], slots: _Slots, differences: Mapping[str, float]
) -> None:
    head = _HEAD + _GUTTER / 2 + 1.4 * bool(differences)
    lefts = {group: head + place * (slots.width + _GUTTER) for place, group in enumerate(groups)}
    top = sheet.bottom + 0.5 * bool(sheet.bottom)
    for group, left in lefts.items():
        sheet.heading(left, top, group or ".", slots)
    if differences:
        sheet.text(_HEAD, top + _HEADING - 0.15, "difference", 6, color=_GREY)
    rows: dict[str, dict[str, Entry]] = {}
    for entry in (entry for entry in entries if entry.group in lefts):
        rows.setdefault(entry.label, {})[entry.group] = entry
    for row, (label, own) in enumerate(rows.items()):
        y = top + _HEADING + row * _ROW
        counts = " | ".join(f"{own[group].count:,}" if group in own else "0" for group in groups)
        sheet.row(0, y, head - _GUTTER / 2, label, counts if len(groups) == 2 else "")
        for left in lefts.values():
            sheet.rule(left, y, slots.width)
        if differences:
            sheet.bar(_HEAD, y + 0.75, 1.3 * differences[label] / max(*differences.values(), 1))
            sheet.text(_HEAD, y + 0.6, f"{differences[label]:.2f}", 7.5)
        for group, entry in own.items():
            sheet.entry(lefts[group], y, entry, slots, has_count=len(groups) != 2)


class _Sheet:
    """Collects pictures, rules and text. The pictures become one image, and the rest stays sharp in a PDF."""

    def __init__(self) -> None:
        self.right = self.bottom = 0.0
        self._pictures: list[tuple[float, float, np.ndarray]] = []
        self._texts: list[tuple[float, float, str, dict[str, Any]]] = []
        self._rules: list[tuple[float, float, float]] = []
        self._bars: list[tuple[float, float, float]] = []

    def text(self, x: float, baseline: float, text: str, size: float, **style: Any) -> None:
        self._texts.append((x, baseline, text, {"fontsize": size, **style}))

    def bar(self, left: float, y: float, length: float) -> None:
        self._bars.append((y, left, left + length))

    def heading(self, left: float, top: float, name: str, slots: _Slots) -> None:
        self.text(left, top + 0.35, shortened(name, int(5 * slots.width)), 8, weight="bold")
        titles = ("mean forms" if slots.forms > 1 else "mean", "typical", "unusual" * bool(slots.unusual))
        for start, title in zip(slots.starts, titles, strict=True):
            self.text(left + start + 0.05, top + _HEADING - 0.15, title, 6, color=_GREY)

    def rule(self, left: float, top: float, width: float) -> None:
        """The top of a row."""
        self._rules.append((top, left, left + width))
        self.right, self.bottom = max(self.right, left + width), max(self.bottom, top + _ROW)

    def row(self, left: float, top: float, width: float, label: str, count: str) -> None:
        printed = printed_label(label)
        self.rule(left, top, width)
        self.text(left + 0.4, top + 0.65, printed, 12 if len(printed) < 3 else min(5.5, 55 / len(printed)), ha="center")
        self.text(left + 0.4, top + _ROW - 0.08, count, 5, ha="center", color=_GREY)

    def entry(self, left: float, top: float, entry: Entry, slots: _Slots, has_count: bool = False) -> None:
        kinds = (
            [form.mean for form in entry.forms],
            [instance.picture for instance in entry.typical(slots.typical)],
            [instance.picture for instance in entry.unusual[: slots.unusual]],
        )
        for start, pictures in zip(slots.starts, kinds, strict=True):
            self._pictures += [(left + start + place, top + 0.05, each) for place, each in enumerate(pictures)]
        for place, form in enumerate(entry.forms if len(entry.forms) > 1 else ()):
            self.text(left + place + 0.5, top + _ROW - 0.08, f"{form.share:.0%}", 5.5, ha="center", color=_BLUE)
        if has_count:
            self.text(left + slots.starts[1], top + _ROW - 0.08, f"of {entry.count:,}", 5, color=_GREY)

    def figure(self) -> Figure:
        width, height = max(self.right, 12) + 2 * _MARGIN, self.bottom + 2 * _MARGIN
        columns, rows = round(width * SIDE), round(height * SIDE)
        image = np.full((rows, columns), 255, np.uint8)
        for x, y, picture in self._pictures:
            left, top = round((x + _MARGIN) * SIDE), round((y + _MARGIN) * SIDE)
            image[top : top + SIDE, left + 2 : left + SIDE - 2] = picture[:, 2:-2]
        figure = new_figure((columns / SIDE * _INCHES, rows / SIDE * _INCHES))
        axes = figure.add_axes((0, 0, 1, 1))
        extent = (-_MARGIN, columns / SIDE - _MARGIN, rows / SIDE - _MARGIN, -_MARGIN)
        axes.imshow(np.dstack([image] * 3), extent=extent, interpolation="none", aspect="auto")
        axes.set_autoscale_on(False)
        axes.set_axis_off()
        for lines, colour, thickness in ((self._rules, _RULE, 0.4), (self._bars, _BLUE, 3)):
            if lines:
                levels, lefts, rights = np.transpose(lines)
                axes.hlines(levels, lefts, rights, colors=colour, linewidths=thickness)
        for x, y, text, style in self._texts:
            axes.text(x, y, text, parse_math=False, **style)
        return figure
