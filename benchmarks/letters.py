"""How well letters are found: from real and simulated transcriptions, and by example.

`--sheets DIR` also writes a contact sheet for each manuscript, since the measure of likeness can be fooled.
"""

import argparse
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from skimage.feature import hog

import gpustroke
from benchmarks.common import use_one_core
from benchmarks.letters_data import DATA, manuscripts, medieval_store, transcribed_page
from gpustroke.collection import letters
from gpustroke.letters.spelling import spell
from gpustroke.letters.transcribed import LEAST_CONFIDENCE, box_transcription, place_letters
from gpustroke.records import CORNERS, TranscribedLine, box_corners
from gpustroke.synthetic.cursive import CursiveScribe, with_errors

COMMONEST, CROP, ASKED = 15, 32, 25
GLAGOLITIC = DATA / "glagolitic"
SIZES = {"vrbnik-statute-1.png": 1, "vrbnik-statute-2.png": 2.3, "vrbnik-statute-3.png": 0.8}


def crops_of(grey, boxes):
    cut = (grey[y0 : y1 + 1, x0 : x1 + 1] for x0, y0, x1, y1 in boxes.astype(int))
    return [cv2.resize(each, (CROP, CROP), interpolation=cv2.INTER_AREA) for each in cut]


def agreement(crops, labels, sheet=None):
    """How often a crop's nearest by HOG has its label, among those of the commonest labels."""
    commonest = pd.Series(labels).value_counts().index[:COMMONEST]
    is_common = np.isin(labels, commonest)
    crops, labels = np.array(crops)[is_common], np.array(labels)[is_common]
    vectors = np.float32([hog(crop, pixels_per_cell=(8, 8), cells_per_block=(2, 2)) for crop in crops])
    likeness = vectors @ vectors.T
    np.fill_diagonal(likeness, -1)
    if sheet:
        rows = [np.hstack(np.random.default_rng(0).choice(crops[labels == label], 40)) for label in sorted(commonest)]
        cv2.imwrite(str(sheet), np.vstack(rows))
    return np.mean(labels[likeness.argmax(axis=1)] == labels)


def real_row(images, sheet):
    crops, labels, transcribed = [], [], 0
    for grey, lines in map(transcribed_page, images):
        found = box_transcription(grey, lines)[0]
        crops += crops_of(grey, box_corners(found))
        labels += found["label"].tolist()
        transcribed += sum(len(spell(line.text)) for line in lines)
    return {"letters": transcribed, "boxed": len(labels) / transcribed, "agree": agreement(crops, labels, sheet)}


def real(sheets):
    books = manuscripts(is_held_out=True) | {("pages", path.stem): [path] for path in sorted(DATA.glob("pages/*.jpg"))}
    rows = {key: real_row(images, sheets and sheets / f"{'-'.join(key)}.png") for key, images in books.items()}
    table = pd.DataFrame(rows).T
    print(table.groupby(level=0).agg({"letters": ["size", "sum"], "boxed": ["mean", "min"], "agree": ["mean", "min"]}))
    print("Short of 85% boxed or 80% agreement:", table[(table["boxed"] < 0.85) | (table["agree"] < 0.8)], sep="\n")


def centres_right(grey, lines, boxes, first_of_line, error_share, labels, random):
    """Of the rightly transcribed letters. One that gets no box counts as wrong."""
    spoiled = [with_errors(line.text, error_share, labels, random) for line in lines]
    placed = place_letters(grey, [replace(line, text=text) for line, (text, _) in zip(lines, spoiled, strict=True)])
    places = zip(placed.lines, placed.alignment.letters, strict=True)
    origins = np.array([spoiled[line][1][letter.place] for line, letter in places])
    truth = boxes[first_of_line[placed.lines] + origins]
    middles = placed.boxes.reshape(-1, 2, 2).mean(axis=1)
    is_right = ((middles >= truth[:, :2]) & (middles <= truth[:, 2:])).all(axis=1)
    return (is_right & (placed.alignment.confidences >= LEAST_CONFIDENCE))[origins >= 0].mean()


def simulated():
    """The settings were chosen with the alphabets 0 to 7."""
    random, rows = np.random.default_rng(0), []
    for alphabet in range(100, 120):
        scribe = CursiveScribe(alphabet, slant=random.uniform(-10, 35), is_right_to_left=alphabet % 4 == 0)
        page = scribe.write(0)
        firsts = np.searchsorted(page.line_numbers, np.arange(len(page.lines)))
        known = (page.grey, page.lines, page.boxes, firsts)
        rows.append({share: centres_right(*known, share, scribe.labels, random) for share in (0, 0.05, 0.15)})
    print("Simulated cursive, by the share of wrong letters:", pd.DataFrame(rows).agg(["mean", "min"]), sep="\n")


def glagolitic_alignment(truth):
    """Its lines and their text are made up from the true boxes, without spaces."""
    signs = {label: chr(0x2C30 + number) for number, label in enumerate(truth["label"].unique())}
    for name, own in list(truth.groupby("page"))[:2]:
        boxes = own[CORNERS].to_numpy(float)
        firsts = np.flatnonzero(np.diff(boxes[:, 0], prepend=np.inf) < -100)
        lines = []
        for rows in np.split(np.arange(len(own)), firsts[1:]):
            ends = np.array([boxes[rows, 0].min(), boxes[rows, 2].max()])
            baseline = np.column_stack([ends, np.polyval(np.polyfit(boxes[rows, 0], boxes[rows, 3], 1), ends)])
            lines.append(TranscribedLine("".join(own["label"].iloc[rows].map(signs)), np.empty((0, 2)), baseline))
        grey = cv2.imread(str(GLAGOLITIC / name), cv2.IMREAD_GRAYSCALE)
        right = centres_right(grey, lines, boxes, firsts, 0, "ab", np.random.default_rng(0))
        print(f"{name}: {right:.1%} of {len(boxes)} centres lie in the true box")


def template_matches(folder, page, box):
    """The plain way: normalised correlation with the box's own pixels."""
    x0, y0, x1, y1 = box.astype(int)
    template, found = cv2.imread(str(folder / page), cv2.IMREAD_GRAYSCALE)[y0 : y1 + 1, x0 : x1 + 1], []
    for name in SIZES:
        fits = cv2.matchTemplate(cv2.imread(str(folder / name), cv2.IMREAD_GRAYSCALE), template, cv2.TM_CCOEFF_NORMED)
        for y, x in np.argwhere((fits == cv2.dilate(fits, np.ones(template.shape, np.uint8))) & (fits > 0.2)):
            if name != page or abs(x - x0) + abs(y - y0) > 6:
                found.append((-fits[y, x], name, x, y, x + x1 - x0, y + y1 - y0))
    return pd.DataFrame(sorted(found)[:ASKED], columns=["distance", "page", *CORNERS])


def precision(search, truth, queries, sizes):
    """Of the first ten matches. The last six lines of the third page have no true boxes, so there are two figures."""
    boxes = truth[CORNERS].to_numpy() * truth["page"].map(sizes).to_numpy()[:, None]
    last_page = truth["page"].iloc[-1]
    last_row = boxes[truth["page"] == last_page, 3].max()
    shares = []
    for row in queries.itertuples():
        found = search(row.page, boxes[row.Index])
        middles = found[CORNERS].to_numpy().reshape(-1, 1, 2, 2).mean(axis=2)
        holds = ((middles >= boxes[:, :2]) & (middles <= boxes[:, 2:])).all(axis=2)
        holds &= found["page"].to_numpy(str)[:, None] == truth["page"].to_numpy(str)
        nearest = np.where(holds, np.abs(middles - boxes.reshape(-1, 2, 2).mean(axis=1)).sum(axis=2), np.inf).argmin(1)
        is_right = holds.any(axis=1) & (truth["label"].to_numpy(str)[nearest] == row.label)
        is_judged = (found["page"].to_numpy(str) != last_page) | (middles[:, 0, 1] < last_row)
        shares.append([is_right[is_judged][:10].sum() / 10, is_right[:10].sum() / 10])
    return "{:.1%} in the boxed lines, {:.1%} if all else is wrong".format(*np.mean(shares, axis=0))


def by_example(truth, folder, every):
    """The settings were chosen with queries from the first page."""
    queries = truth[(truth.groupby("label")["label"].transform("size") > 10) & (truth["page"] != truth["page"][0])]
    for title, sizes, step in (("as scanned", dict.fromkeys(SIZES, 1), every), ("rescaled", SIZES, 4 * every)):
        (folder / title).mkdir()
        for path in GLAGOLITIC.glob("*.png"):
            size = sizes.get(path.name, 1)
            image = cv2.resize(cv2.imread(str(path)), None, fx=size, fy=size, interpolation=cv2.INTER_CUBIC)
            cv2.imwrite(str(folder / title / path.name), image)
        store = gpustroke.analyze_collection(folder / title, folder / f"{title}.store", analyses="letters", workers=1)
        searches = {"gpustroke": partial(letters.search, store.store, top=ASKED)}
        searches["template matching"] = partial(template_matches, folder / title)
        for name, search in searches.items():
            print(
                f"{title}, {len(queries[::step])} queries, {name}: {precision(search, truth, queries[::step], sizes)}"
            )


def words_by_example(store, every):
    """The other places of a word in its manuscript are known from the alignment. Some will be written otherwise."""
    words = store.table("words")
    words["book"] = words["page"].str.split("/").str[0]
    alike = words[words["text"].str.len() >= 4].groupby(["book", "text"])
    repeated = [own for _, own in alike if 3 <= len(own) <= 11][::every]
    shares = []
    for own in repeated:
        found = letters.search(store, own["page"].iloc[0], own[CORNERS].iloc[0].tolist())
        middles, others = found[CORNERS].to_numpy().reshape(-1, 1, 2, 2).mean(axis=2), own[1:]
        holds = ((middles >= others[["x0", "y0"]].to_numpy()) & (middles <= others[["x1", "y1"]].to_numpy())).all(2)
        shares.append((holds & (found["page"].to_numpy(str)[:, None] == others["page"].to_numpy(str))).any(0).mean())
    print(f"Of the other places of {len(repeated)} words, {np.mean(shares):.1%} are among the first ten matches")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["real", "simulated", "glagolitic", "search", "words"])
    parser.add_argument("--sheets", type=Path)
    parser.add_argument("--every", type=int, default=1, help="Ask only every so many of the queries.")
    arguments = parser.parse_args()
    use_one_core()
    pd.set_option("display.precision", 3)
    truth = pd.read_csv(GLAGOLITIC / "letters.csv")
    if arguments.sheets:
        arguments.sheets.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        parts = {
            "real": lambda: real(arguments.sheets),
            "simulated": simulated,
            "glagolitic": lambda: glagolitic_alignment(truth),
            "search": lambda: by_example(truth, Path(folder), arguments.every),
            "words": lambda: words_by_example(medieval_store(Path(folder)), arguments.every),
        }
        for name in arguments.parts:
            parts[name]()


if __name__ == "__main__":
    main()
