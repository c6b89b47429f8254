"""The analysis `letters` and its tables. `strokes` makes the table `letters` too, but only from `--boxes`."""

from gpustroke.tables.declarations import BOX, ORANGE, PAGE, Analysis, Table
from gpustroke.tables.strokes import LETTERS

WORDS = Table(
    "words",
    "A row for each word of the transcription that was found, `--with letters`.",
    (
        PAGE,
        ("word", "", "The number of the word on its page"),
        ("text", "", "As transcribed"),
        *BOX,
        ("line", "", "The number of its line among all TextLine elements of the zones file"),
        ("word_in_line", "", "Its number in the text of that line"),
        ("confidence", "0 to 1", "The mean confidence of its letters, the doubtful ones too; at least 0.2"),
    ),
    geometry="box",
    colour=ORANGE,
    summary=("text", "confidence"),
    exports=(),
    is_rejectable=True,
    made_of="letters",
)

SEARCH_MAPS = Table(
    "search_maps",
    "A row for each page analyzed `--with letters`. It holds the reduced page in which `letters search` looks.",
    (
        PAGE,
        ("band_px", "px", "The height of its small letters, but at least 3.5 pen widths; empty without ink"),
        ("transcribed", "count", "Letters in the page's transcription, found or not"),
    ),
)

ANALYSIS = Analysis(
    "gpustroke.pipeline.letters:run",
    (LETTERS, WORDS, SEARCH_MAPS),
    sections=("snake", "skeleton", "endings"),
    needs_strokes=True,
    order=5,
)
