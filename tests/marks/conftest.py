import numpy as np
import pytest

from gpustroke.collection.synth import write_sheets
from gpustroke.run.batch import analyze_collection
from gpustroke.synthetic.marks import marked_sheet
from gpustroke.synthetic.marks_print import printed_page


@pytest.fixture(scope="session")
def page():
    return printed_page(np.random.default_rng(1), 16)


@pytest.fixture(scope="session")
def books(tmp_path_factory, page, scheduler):
    """Images and their stores: `known` by the plain reader, and `mixed`, in other type, by two readers."""
    folder, rng = tmp_path_factory.mktemp("books"), np.random.default_rng(2)
    for book, printed, readers in (("known", page, ["plain"]), ("mixed", printed_page(rng, 13), ["plain", "bracket"])):
        sheets = [marked_sheet(f"part{n % 2}/{n}.png", printed, rng, readers) for n in range(7)]
        write_sheets(sheets, folder / book)
        analyze_collection(folder / book / "images", folder / f"{book}.store", analyses="marks", scheduler=scheduler)
    return folder
