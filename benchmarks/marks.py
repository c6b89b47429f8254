"""How well readers' marks are found, sorted and attributed: python -m benchmarks.marks [--thesis] [--variants]"""

import sys

import cv2
import numpy as np
import pandas as pd
from PIL import Image
from sklearn.metrics import adjusted_rand_score, roc_auc_score

import gpustroke
from benchmarks.common import SHARED, use_one_core
from gpustroke.marks.clusters import partition, standardized
from gpustroke.marks.feature_sets import FEATURE_SETS, evened
from gpustroke.marks.fit import fit_to_reference
from gpustroke.records import CORNERS
from gpustroke.synthetic.marks import MEDIA, marked_sheet
from gpustroke.synthetic.marks_print import printed_page
from tests.marks.drawing import same_marks

DATA = SHARED / "data"
VARIANTS = {"0.7 x": (0.7, "RGB"), "1.6 x": (1.6, "RGB"), "grey": (1, "L")}


def find(image, config="default", scale=1, mode="RGB"):
    """The marks of a file or an array, with their boxes at the original size."""
    pixels = image if isinstance(image, np.ndarray) else np.asarray(Image.open(image).convert(mode))
    pixels = cv2.resize(
        pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    )
    marks = gpustroke.analyze(pixels, analyses="marks", config=config, device="cpu").marks
    return marks.assign(**{corner: marks[corner] / scale for corner in CORNERS})


def matched(found, truth):
    """`found` with the `true_kind` and the `reader` of each mark that is a true one."""
    rows, partners = same_marks(found[CORNERS].to_numpy(float), truth[CORNERS].to_numpy(float))
    return found.join(truth.iloc[partners].set_axis(rows)[["kind", "reader"]].rename(columns={"kind": "true_kind"}))


def report(name, found, truth):
    hits, is_line = found.dropna(subset="true_kind"), truth["kind"] == "horizontal"
    lines = (hits["true_kind"] == "horizontal").sum()
    print(
        f"{name}: margin marks {len(hits) - lines}/{(~is_line).sum()}, underlines {lines}/{is_line.sum()}, "
        f"precision {len(hits)}/{len(found)}, kinds {(hits['kind'] == hits['true_kind']).sum()}/{len(hits)}"
    )


def samples(name, config="default", *variant):
    truth = pd.read_csv(DATA / "marks/simulated/marks.csv")
    found = pd.concat(
        matched(find(DATA / "marks/simulated/images" / page, config, *variant), rows).assign(book=page.split("_")[0])
        for page, rows in truth.groupby("page")
    )
    report(name, found, truth)
    counts = [len(find(path, config, *variant)) for path in sorted(DATA.glob("marks/unmarked/*.jpg"))]
    print(f"  {sum(counts)} false marks on {len(counts)} unmarked pages")
    return found


def readers(found, features):
    marks, names = found.query("kind == 'vertical'").dropna(subset="reader"), list(FEATURE_SETS[features])
    (values, spreads), reader = evened(marks[names].to_numpy(float), names), marks["reader"].to_numpy()
    labels = partition(standardized(values, spreads)).labels
    print(f"  {features}: {labels.max() + 1} clusters, adjusted Rand index {adjusted_rand_score(reader, labels):.3f}")
    for known in np.unique(reader):
        is_theirs, fits = reader == known, np.zeros(len(marks))
        for book in marks["book"].unique():
            here = (marks["book"] == book).to_numpy()
            fits[here] = fit_to_reference(values[here], values[is_theirs & ~here], spreads).fits
        alone = partition(standardized(values[is_theirs], spreads)).labels.max() + 1
        print(
            f"    reader {known}: alone {alone} cluster(s); "
            f"against other books AUC {roc_auc_score(is_theirs, fits):.3f}, "
            f"fit under 0.05 for {(fits[is_theirs] < 0.05).sum()}/{is_theirs.sum()} own and "
            f"{(fits[~is_theirs] < 0.05).sum()}/{(~is_theirs).sum()} other marks"
        )


def simulated_pages():
    """Pages that share nothing with the samples, in each medium."""
    for number, medium in enumerate(MEDIA):
        rng, found, truths = np.random.default_rng(100 + number), [], []
        for letter in np.linspace(13, 30, 6):
            sheet = marked_sheet("", printed_page(rng, letter), rng, ["plain", "bracket"], medium)
            truths.append(pd.DataFrame(sheet.truth["marks"]))
            found.append(matched(find(sheet.image), truths[-1]))
        report(f"simulated pages, {medium}", pd.concat(found), pd.concat(truths))


def real_pages():
    for path in sorted(DATA.glob("marks/real/*.jpg")):
        print(path.name, find(path)[["kind", *CORNERS]].round().to_numpy().tolist())
    counts = [len(find(path)) for path in sorted(DATA.glob("initials/pages/*.jpg"))]
    print(f"{sum(counts)} marks on {len(counts)} title and opening pages with ornaments")


def main():
    use_one_core()
    if "--thesis" in sys.argv:
        samples("thesis", "thesis")
    elif "--variants" in sys.argv:
        for name, variant in VARIANTS.items():
            readers(samples(name, "default", *variant), "shape")
    else:
        found = samples("default")
        readers(found, "shape")
        readers(found, "thesis")
        simulated_pages()
        real_pages()


if __name__ == "__main__":
    main()
