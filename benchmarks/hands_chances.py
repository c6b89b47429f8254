"""Whether the chances of one hand are true, on hands that the model was not fitted on.

python -m training.hands ../shared/data --hold-out --output build/held-out.npz
python -m benchmarks.hands_chances build/held-out.npz [reliability|fragments|prints]...
"""

import argparse
import tempfile
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from PIL import Image

import gpustroke
from benchmarks.common import SHARED, use_one_core
from gpustroke.collection import hands
from gpustroke.errors import UsageError
from gpustroke.hands.atlas import build_atlas
from gpustroke.hands.certainty import chance
from gpustroke.hands.grouping import LINKS, cluster_pages, identify_pages, segment_pages
from gpustroke.hands.model import load_model
from gpustroke.hands.profiles import PRINTED
from gpustroke.hands.turns import turned_row
from gpustroke.learning.retrieval import nearest
from training.hands.images import PRINT, sources, strip
from training.hands.samples import FRAGMENTS, WHOLE, held_out, read_samples
from training.hands.stores import draw_labels, draw_store, share_at_home

DATA = SHARED / "data"
STORES = {6: 40, 12: 40, 36: 30, 100: 6, 400: 2}  # so many of each size
BANDS, TOP = np.linspace(0, 1, 6), 5


def reliability(samples, model):
    random, answers, outside = np.random.default_rng(0), [], []
    for size, count in STORES.items():
        for _ in range(count):
            drawn = draw_store(samples, size, random, recut=False)
            atlas = build_atlas(len(drawn.stored), samples.rows[drawn.stored].__getitem__, model=model)
            for question, chances, truths in (
                *searches(atlas, samples, drawn, outside),
                *groups(atlas, samples, drawn, random),
            ):
                answers.append(pd.DataFrame({"size": size, "question": question, "chance": chances, "right": truths}))
    table = pd.concat(answers).astype({"right": float})
    table["band"] = pd.cut(table["chance"], BANDS.round(1))
    print("in each band: the mean chance, the share that is right, and the count")
    show(table, ["question"])
    table["pages"] = pd.cut(table["size"], [0, 12, 36, 400], labels=["6 to 12", "36", "100 to 400"])
    show(table[table["question"].isin(["stored, five best", "outside, five best"])], ["question", "pages"])
    found = pd.DataFrame(outside, columns=["family", "whole", "stored", "found first", "any over a half"])
    print(found.groupby(["family", "whole", "stored"]).agg(["sum", "count"]).to_string())


def searches(atlas, samples, drawn, outside):
    """Also adds a row for each outside image to that list."""
    own, stored = np.arange(len(drawn.stored)), samples.hands[drawn.stored]
    asked = [("stored", stored, atlas.profiles, nearest(atlas.vectors, atlas.vectors, TOP, own=own)[0])]
    for number in drawn.outside:
        row = samples.rows[number]
        vector, profile = atlas.place(turned_row(row, atlas.turn_of(row)))
        asked.append(("outside", samples.hands[[number]], profile, nearest(vector, atlas.vectors, TOP)[0]))
    for (kind, writers, profiles, near), number in zip(asked, [None, *drawn.outside], strict=True):
        asking = np.repeat(np.arange(len(near)), near.shape[1])
        chances = atlas.judge.chances(profiles, asking, atlas.profiles, near.ravel()).reshape(near.shape)
        truths = writers[:, None] == stored[near]
        if number is not None and samples.views[number] in (*WHOLE, *FRAGMENTS):
            kinds = samples.families[number], samples.views[number] in WHOLE, writers[0] in stored
            outside.append((*kinds, truths[0, 0] and chances[0, 0] > 0.5, chances.max() > 0.5))
        yield f"{kind}, best match", chances[:, 0], truths[:, 0]
        yield f"{kind}, five best", chances.ravel(), truths.ravel()


def groups(atlas, samples, drawn, random):
    judge, writers = atlas.judge, samples.hands[drawn.stored]
    along, changes = segment_pages(atlas.profiles, atlas.near, judge, 0)
    yield "segment, change", chance(judge.odds("change", *changes)), writers[1:] != writers[:-1]
    for verb, found in (("segment", along), ("cluster", cluster_pages(atlas.profiles, atlas.near, judge, 0))):
        yield verb, chance(judge.odds("belongs", *found.signs)), share_at_home(writers, found.groups)
    known = draw_labels(writers, random)
    near = nearest(atlas.vectors, atlas.vectors[known], LINKS)[0]
    best, signs = identify_pages(atlas.profiles, known, np.unique(writers[known], return_inverse=True)[1], near, judge)
    yield (
        "identify",
        *(np.delete(a, known) for a in (chance(judge.odds("named", *signs)), writers[known[best]] == writers)),
    )


def show(table, keys):
    cells = table.groupby([*keys, "band"], observed=True).apply(
        lambda rows: f"{rows['chance'].mean():.2f}, {rows['right'].mean():.2f} ({len(rows)})"
    )
    print(cells.unstack().to_string())


def fragments(samples, model):
    """Through the store and `search`. Each half of the books is stored in turn, without the page that is cut up."""
    pages = [source for source in sources(DATA) if source.alto and source.hand in samples.hands]
    books, answers = sorted({source.hand for source in pages}), []
    cut_up = {source.hand: source for source in pages}.values()
    strips = [
        (source.hand, np.asarray(strip(Image.open(source.path).convert("RGB"), source.alto, lines, source.random(k))))
        for source in cut_up
        for k, lines in enumerate((2, 3), 100)
    ]
    for half in (books[::2], books[1::2]):
        with tempfile.TemporaryDirectory() as folder:
            for number, source in enumerate(pages):
                if source.hand in half and source not in cut_up:
                    (Path(folder) / source.hand).mkdir(exist_ok=True)
                    (Path(folder) / source.hand / f"{number}{source.path.suffix}").symlink_to(source.path)
            store = gpustroke.analyze_collection(folder, f"{folder}/store", analyses="hands", workers=1).store
            for (book, image), quarters in ((each, quarters) for each in strips for quarters in range(4)):
                try:
                    found = hands.search(store, query=np.rot90(image, quarters))
                except UsageError:
                    answers.append((book in half, 90 * quarters, False, False, True))
                    continue
                is_found = found["match_page"][0].startswith(f"{book}/") and found["same_hand"][0] > 0.5
                answers.append((book in half, 90 * quarters, is_found, found["same_hand"].max() > 0.5, False))
    table = pd.DataFrame(answers, columns=["stored", "degrees", "found first", "any over a half", "too little"])
    print(f"{len(strips)} strips of 2 or 3 lines from {len(books)} manuscripts")
    print(table.groupby(["stored", "degrees"]).sum().to_string())


def prints(samples, model):
    is_print = np.array([model.embedding.describe([row])[1][0, PRINTED] > 0.5 for row in samples.rows])
    kinds = np.where(samples.families == PRINT, "print", np.char.add("written: ", samples.families))
    table = pd.DataFrame({"kind": kinds, "whole": np.isin(samples.views, WHOLE), "taken for print": is_print})
    print(table.groupby(["kind", "whole"]).agg(["sum", "count"]).to_string())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("parts", nargs="*", default=["reliability", "fragments", "prints"])
    parser.add_argument("--cache", type=Path, default=Path("build/hands.pickle"))
    options = parser.parse_args()
    use_one_core()
    every, fitted = read_samples(DATA, options.cache), load_model(options.model)
    with (
        patch("gpustroke.collection.hands.index.load_model", lambda: fitted),
        patch("gpustroke.hands.atlas.load_model", lambda: fitted),
    ):
        for part in (reliability, fragments, prints):
            if part.__name__ in options.parts:
                part(every[held_out(every, DATA)], fitted)
