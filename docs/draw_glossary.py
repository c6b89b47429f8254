"""Draws docs/images/glossary: python -m docs.draw_glossary"""

from contextlib import contextmanager

import cv2
import numpy as np

import gpustroke
from docs import drawing
from docs.drawing import BLUE, GREEN, GREY, ORANGE, PURPLE, RED, draw_boxes, draw_curves, show, show_numbers
from gpustroke.strokes.letters.upright import UprightPage
from gpustroke.synthetic.marks import marked_sheet
from gpustroke.synthetic.marks_print import printed_page
from gpustroke.synthetic.scribes import SCRIBES

WORDS, LINES, HEAD = (560, 1585, 900, 1660), (190, 1495, 850, 1705), (120, 95, 1400, 455)
PALE = 0.6


@contextmanager
def picture(name, width=640, height=150, count=1):
    figure, panels = drawing.panels(width, height, count)
    yield panels[0] if count == 1 else panels
    drawing.save(figure, f"glossary/{name}")


def draw_ink(page, scan):
    with picture("ink.png", height=80, count=2) as (left, right):
        show(left, scan, WORDS)
        show(right, 255 * ~page.ink, WORDS)
    with picture("contour.png") as axes:
        show(axes, scan, WORDS, PALE)
        draw_curves(axes, page.tables["contours"]["contour"], [BLUE], is_closed=True)
    formations = np.append(page.strokes.formation, -1)[page.regions]
    with picture("formation.png", height=190) as axes:
        show_numbers(axes, formations, drawing.tints(len(page.formations)), LINES)
    with picture("ligature.png", height=190) as axes:
        show_numbers(axes, formations, np.where(page.formations[["ligature"]] == 1, ORANGE, GREY), LINES)
    with picture("text-line.png") as axes:
        show(axes, scan, WORDS, 0.3)
        x = np.arange(WORDS[0], WORDS[2], 10.0)
        middle = np.full_like(x, (WORDS[1] + WORDS[3]) / 2)
        for line in UprightPage.of(page.tables, page.ink).lines.at(x, middle, np.ones_like(x))[:2]:
            axes.plot(x, line, color=BLUE)


def draw_strokes(page, scan):
    with picture("centreline.png") as axes:
        show(axes, scan, WORDS, PALE)
        draw_curves(axes, page.tables["strokes"]["centreline"], "black")
    with picture("static-stroke.png") as axes:
        show_numbers(axes, page.regions, drawing.tints(len(page.strokes)), WORDS)
    with picture("knot.png") as axes:
        show(axes, scan, WORDS, PALE)
        draw_curves(axes, page.tables["strokes"]["centreline"], "black", 0.6)
        axes.plot(page.knots.x, page.knots.y, "o", color=GREEN)
    with picture("ending.png") as axes:
        show(axes, scan, WORDS, PALE)
        draw_curves(axes, page.tables["endings"]["outline"], [RED], 1.8)


def draw_layout(page, scan):
    with picture("page.jpg", 200, 250) as axes:
        show(axes, scan)
    with picture("zone.jpg", height=180) as axes:
        show(axes, scan, HEAD, 0.25)
        drawing.draw_zones(axes, page)
    with picture("role.png", height=180) as axes:
        show_numbers(axes, page.regions, [drawing.ROLE_COLOURS[role] for role in page.strokes.role], HEAD)
        for role in sorted(set(page.strokes.role)):
            axes.plot([], "s", color=drawing.ROLE_COLOURS[role], label=role)
        axes.legend(loc="upper center", ncols=4, frameon=False)
    with picture("initial.jpg", 400, 190) as axes:
        show(axes, scan, (140, 250, 540, 440))
        draw_boxes(axes, page.initials, GREEN)


def draw_simulated(page):
    rng = np.random.default_rng(2)
    marked = marked_sheet("", printed_page(rng, 14), rng, ["plain", "bracket"]).image
    with picture("mark.png", height=300) as axes:
        show(axes, marked, (0, 0, marked.shape[1], marked.shape[1] * 280 // 640))
        draw_boxes(axes, gpustroke.analyze(marked, analyses="marks").marks, RED, "kind", margin=6)
    with picture("writing.png", height=110, count=2) as (left, right):
        show(left, 255 * ~page.ink, WORDS, 1)
        draw_curves(left, page.tables["contours"]["contour"], [BLUE], 0.8, is_closed=True)
        left.set_title("the amount of writing", fontsize=10)
        right.text(0.3, 0.35, "Nota bene", style="italic", family="serif", size=15, bbox={"fill": False, "color": RED})
        right.set_title("a mark of the kind writing (drawn)", fontsize=10)
    with picture("hand.png", height=110, count=2) as panels:
        for axes, scribe in zip(panels, SCRIBES.values(), strict=False):
            show(axes, scribe.write(0, lines=2, length=12))


def draw_kinds():
    ink = np.zeros((150, 640), np.uint8)
    lines = [(50, 30, 90, 120), (190, 25, 190, 125), (330, 25, 330, 125), (190, 75, 330, 75), (590, 75, 590, 75)]
    for x0, y0, x1, y1 in lines:
        cv2.line(ink, (x0, y0), (x1, y1), 1, 11)
    cv2.circle(ink, (470, 75), 45, 1, 11)
    page = gpustroke.analyze(ink.astype(bool))
    colours = {"open": BLUE, "half-open": GREEN, "closed": ORANGE, "dot": PURPLE}
    with picture("closed.png", height=180) as axes:
        show_numbers(axes, page.regions, [colours[kind] for kind in page.strokes.kind], None)
        for kind, colour in colours.items():
            axes.plot([], "s", color=colour, label=kind)
        axes.figure.legend(loc="outside lower center", ncols=4, frameon=False)


def draw_pens():
    ring = 0.8 * np.exp(1j * np.linspace(0, 2 * np.pi, 900))
    path = np.concatenate([ring, 1.7 + 1j * np.linspace(-0.8, 0.8, 300)])
    with picture("pen-angle.png", count=3) as panels:
        for axes, angle in zip(panels, (0, 30, 60), strict=True):
            nib = 0.2 * np.exp(1j * np.radians(angle)) * np.array([[-1], [1]])
            axes.plot((path + nib).real, (path + nib).imag, color="black", linewidth=1)
            axes.plot((2.7 + nib).real, nib.imag, color=RED, linewidth=3)
            axes.set(aspect=1, title=f"{angle}°")


def draw_row(name, cells, caption, height=85):
    """`cells` are pairs of a text and a colour."""
    with picture(name, height=height) as axes:
        for place, (text, colour) in enumerate(cells):
            axes.barh(0, 0.94, left=place, color=colour)
            axes.text(place + 0.47, 0, text, color="white", weight="bold", size=9, ha="center", va="center")
        axes.set_title(caption, fontsize=10)


def draw_diagrams():
    parts = [("ink", BLUE), ("tables", BLUE), ("your edits", GREEN)]
    draw_row("store.png", [("86r", GREY), ("91r", GREY), ("", "white"), *parts], "scans  →  analyze  →  store")
    draw_row(
        "chance.png", 8 * [("one\nhand", GREEN)] + 2 * [("two\nhands", RED)], "ten pairs, each with a chance of 0.8"
    )
    draw_row("held-out.png", [*4 * [("learnt from", BLUE)], ("held out", ORANGE)], "five books")
    found = [("missed", ORANGE), *4 * [("found", GREEN)], ("added", RED)]
    draw_row("f-measure.png", found, "five parts of true ink and five of found ink, of which four agree: 80")
    ranks = [(f"{rank}. right", GREEN) if rank in (1, 4) else (f"{rank}. wrong", GREY) for rank in range(1, 6)]
    draw_row("top-1-and-map.png", ranks, "the results of one search")
    answers = [*8 * [("quill\nright", GREEN)], ("reed\nright", GREEN), ("reed\nwrong", RED)]
    draw_row("balanced-accuracy.png", answers, "all of the quills, and half of the reeds")


def draw_letters(scan):
    folder = gpustroke.sample_folder()
    page = gpustroke.analyze(folder / "91r.webp", analyses="letters", zones=folder / "91r.xml")
    with picture("letter.png", height=170) as axes:
        show(axes, scan, (WORDS[0], WORDS[1] - 10, *WORDS[2:]), 0.3)
        middles = (page.letters.y0 + page.letters.y1) / 2
        draw_boxes(axes, page.letters[middles.between(WORDS[1] + 15, WORDS[3] - 15)], BLUE, "label")


if __name__ == "__main__":
    opening, plain = (
        gpustroke.analyze(gpustroke.sample_folder() / f"{folio}.webp", analyses="strokes,initials")
        for folio in ("86r", "91r")
    )
    draw_layout(opening, drawing.sample_scan("86r"))
    draw_ink(plain, drawing.sample_scan("91r"))
    draw_strokes(plain, drawing.sample_scan("91r"))
    draw_simulated(plain)
    draw_kinds()
    draw_pens()
    draw_diagrams()
    draw_letters(drawing.sample_scan("91r"))
