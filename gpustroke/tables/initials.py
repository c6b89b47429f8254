"""The analysis `initials` and its table."""

from gpustroke.tables.declarations import BOX, GREEN, PAGE, Analysis, Table

INITIAL = ("initial", "", "The number of the initial")

INITIALS = Table(
    "initials",
    "A row for each initial, with `--with initials`.",
    (
        PAGE,
        INITIAL,
        *BOX,
        ("width_px", "px", "The box's width"),
        ("height_px", "px", "The box's height"),
        ("ink_share", "share", "The mean darkness, from 0 for paper to 1 for the initial's darkest ink"),
        ("texture_share", "share", "The texture layer's part of the variance of structure and texture"),
        (
            "zipf_slope_1",
            "none",
            "Log frequency over log rank of the commonest 3 x 3 patterns; empty under nine patterns",
        ),
        ("zipf_slope_2", "none", "The same for the middle ranks"),
        ("zipf_slope_3", "none", "The same for the rarest"),
        ("shapes", "count", "Nodes in its graph of shapes"),
        ("regions", "count", "Nodes in its region adjacency graph"),
    ),
    geometry="box",
    colour=GREEN,
    summary=("width_px", "width_mm", "height_px", "height_mm"),
    segmonto="DropCapitalZone",
    axes=("ink_share", "texture_share"),
    is_rejectable=True,
    measure="gpustroke.pipeline.drawn:initials",
    is_find=True,
)

ANALYSIS = Analysis("gpustroke.pipeline.initials:run", (INITIALS,), sections=("initials",), order=4)
