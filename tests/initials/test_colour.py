import numpy as np
from PIL import Image

from gpustroke.collection import initials
from gpustroke.synthetic.initials import cut_block
from tests.drawing import save


def test_a_contact_sheet_shows_each_initial_in_its_own_paint(run, tmp_path):
    for number, paint in enumerate([(200, 30, 30), (30, 30, 200), (30, 30, 200)]):
        ink = cut_block(np.random.default_rng(number), "vines")[..., None]
        save(tmp_path / f"in/{number}.png", (240 + ink * (np.array(paint) - 240)).astype(np.uint8))
    store = run(tmp_path / "in", analyses="initials", config="crops").store
    initials.cluster(store, 2).write_sheets(tmp_path / "sheets")
    sheets = [np.asarray(Image.open(file).convert("RGB")) for file in (tmp_path / "sheets").iterdir()]
    red, _, blue = np.concatenate([sheet.reshape(-1, 3) for sheet in sheets]).astype(int).T
    reds, blues = (red > blue + 60).sum(), (blue > red + 60).sum()
    assert 1000 < reds < blues
