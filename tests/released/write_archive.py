"""Writes simulated scans, their store with edits of every kind, a model, and the answers to `questions`.

Run it at a release, under a new name: python -m tests.released.write_archive FOLDER tests/released/COMMIT.zip
FOLDER must be new, and goes into the store as the place of the scans. An archive is never written again.
"""

import shutil
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

import gpustroke
from gpustroke.collection import marks, tools
from gpustroke.collection.synth import write_sheets
from gpustroke.synthetic.implements import IMPLEMENTS
from gpustroke.synthetic.initials import STYLES, initial_page
from gpustroke.synthetic.marks import marked_sheet
from gpustroke.synthetic.marks_print import printed_page
from gpustroke.synthetic.scribes import SCRIBES
from gpustroke.synthetic.tool_sheets import tool_sheet
from gpustroke.viewer.app import create_app
from tests.released.questions import QUESTIONS

MARKED, SHEET = "print/marked.png", "tools/charcoal-0.png"


def draw_scans(folder):
    rng = np.random.default_rng(0)
    sheets = [initial_page(f"print/{style}.png", rng, style) for style in list(STYLES)[:2]]
    sheets += [marked_sheet(MARKED, printed_page(rng, 20), rng, ["plain", "bracket"])]
    pixels = {
        f"codex/{n + 1}.png": SCRIBES[name].write(n)[:260] for n, name in enumerate(["anna", "anna", "bede", "bede"])
    }
    for tool in ("charcoal", "metal-nib"):
        for number in range(2):
            pixels[f"tools/{tool}-{number}.png"] = tool_sheet([IMPLEMENTS[tool].specimen(rng)] * 4, rng, columns=2)[0]
    pixels["blank.png"] = np.full((60, 40), 230, np.uint8)
    sheets += [replace(sheets[0], name=name, image=image) for name, image in pixels.items()]
    # Grain would make the archive several times as large.
    write_sheets([replace(sheet, image=_few_greys(sheet.image), truth={}) for sheet in sheets], folder / "drawn")
    (folder / "drawn/images").rename(folder / "scans")
    shutil.rmtree(folder / "drawn")
    (folder / "scans/broken.png").write_text("no image")


def _few_greys(image):
    grey = np.asarray(Image.fromarray(image).convert("L"))
    paper = np.median(grey)
    return (paper - np.trunc((paper - grey) / 16) * 16).astype(np.uint8)


def edit(store):
    app = create_app(store, "cpu")
    client = app.test_client()
    client.get("/", query_string={"key": app.config["KEY"]})

    def post(path, **body):
        response = client.post(f"/api/{path}", json=body, headers={"Origin": "http://localhost"})
        assert response.status_code == 200, response.text

    def items(page, table, *numbers):
        return [{"page": page, "table": table, "number": number} for number in numbers]

    for page in store.pages():
        if page.startswith("tools/"):
            post("labels", question="tool", label=page[6:-6], group=page[6:-4], targets=[{"page": page}])
    post("labels", question="tool", label="", group="", targets=items(SHEET, "endings", 0))
    post("labels", question="hand", label="Anna", group="", targets=[{"page": "codex/1.png"}])
    post("labels", question="hand", label="Bède", group="", targets=[{"page": "codex/4.png"}])
    post("labels", question="reader", label="first", group="", targets=[{"page": MARKED}])
    post("labels", question="reader", label="second", group="", targets=items(MARKED, "marks", 0, 5))
    post("reject", table="endings", rejected=True, targets=items(SHEET, "endings", 1, 2))
    post("reject", table="endings", rejected=False, targets=items(SHEET, "endings", 2))
    post("reject", table="endings", rejected=True, targets=[{"page": "codex/1.png", "box": [0, 0, 200, 200]}])
    post("reject", table="initials", rejected=True, targets=items(f"print/{next(iter(STYLES))}.png", "initials", 0))
    corrections = {0: ["symbol"], 1: ["rejected"], 2: ["writing", "rejected"], 3: ["rejected", "symbol"]}
    for mark, kinds in (corrections | {4: ["symbol", "rejected", None]}).items():
        for kind in kinds:
            marks.correct(store, MARKED, mark, kind)
    post("training/tool")
    while client.get("/api/training/tool").json["job"]["is_running"]:
        time.sleep(0.2)


def main(folder, archive):
    draw_scans(folder)
    (folder / "boxes.csv").write_text("page,x0,y0,x1,y1,label\ncodex/1.png,60,60,120,110,a\n")
    store, options = folder / "store", {"overrides": {"hands.method": "zipf"}, "workers": 1}
    gpustroke.analyze_collection(folder / "scans/[t]*", store, **options)
    gpustroke.analyze_collection(folder / "scans/[p]*", store, analyses="marks,initials", **options)
    options |= {"analyses": "strokes,hands,marks,initials", "boxes": folder / "boxes.csv"}
    store = gpustroke.analyze_collection(folder / "scans/[bc]*", store, **options).store
    edit(store)
    (folder / "labels.csv").write_text("page,label\ntools/charcoal*,charcoal\ntools/metal*,metal-nib\n")
    tools.train(store, folder / "labels.csv", folder / "tools.model", "cpu")
    (folder / "answers").mkdir()
    for name, ask in QUESTIONS.items():
        ask(folder).to_parquet(folder / "answers" / f"{name}.parquet")
    shutil.rmtree(folder / "store/index/hands")  # 5 MB, and rebuilt on demand
    shutil.make_archive(archive.removesuffix(".zip"), "zip", folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
