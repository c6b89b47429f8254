"""The table `pages`, which is read from the records."""

from gpustroke.tables.declarations import PAGE, Table

# Each with its type in Arrow, since a column that is empty on every page would not show it.
_COLUMNS = (
    (PAGE, "string"),
    (("source", "", "The file or URL that it was read from"), "string"),
    (("status", "", "done; blank if nothing was found on it; or failed"), "string"),
    (("error", "", "Why it failed"), "string"),
    (("width", "px", "The image's width"), "int64"),
    (("height", "px", "The image's height"), "int64"),
    (("dpi", "px an inch", "The resolution, if known"), "float64"),
    (("dpi_source", "", "file if the image states it, given if the user did"), "string"),
    (("stroke_width_px", "px", "The usual width of its strokes"), "float64"),
    (("ink_share", "share", "The part of its pixels that is ink"), "float64"),
    (("simulated", "true or false", "gpustroke drew the page"), "bool"),
    (("note", "", "A caution about its results, such as that it is a negative"), "string"),
    (("method", "", "The version of the method that analyzed it; `--upgrade` redoes pages of an earlier one"), "int64"),
    (("folio", "", "The label of its IIIF canvas"), "string"),
    (("canvas", "", "The identifier of that canvas"), "string"),
    (("manifest", "", "The identifier of its IIIF manifest"), "string"),
    (("rights", "", "The library's licence or rights statement"), "string"),
    (("attribution", "", "The credit that the library asks for"), "string"),
)
PAGES = Table("pages", "A row for each page, failed ones included.", tuple(column for column, _ in _COLUMNS))
PAGE_TYPES = {column[0]: arrow_type for column, arrow_type in _COLUMNS}
