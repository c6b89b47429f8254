"""The table `pages`, which is read from the records."""

from gpustroke.tables.declarations import PAGE, Table

PAGES = Table(
    "pages",
    "A row for each page, failed ones included.",
    (
        PAGE,
        ("source", "", "The file or URL that it was read from"),
        ("status", "", "done, blank or failed"),
        ("error", "", "Why it failed"),
        ("width", "px", "Of the upright image"),
        ("height", "px", "Of the upright image"),
        ("dpi", "px an inch", "The resolution, if known"),
        ("dpi_source", "", "file if the image states it, given if the user did"),
        ("stroke_width_px", "px", "The usual width of its strokes"),
        ("ink_share", "share", "Of its pixels that are ink"),
        ("simulated", "true or false", "gpustroke drew the page"),
        ("note", "", "What the reader of its results should know"),
        ("method", "", "The version of the method that analyzed it; `--upgrade` redoes pages of an earlier one"),
        ("folio", "", "The label of its IIIF canvas"),
        ("canvas", "", "The identifier of that canvas"),
        ("manifest", "", "The identifier of its IIIF manifest"),
        ("rights", "", "The library's licence or rights statement"),
        ("attribution", "", "The credit that the library asks for"),
    ),
)
