"""The analysis `hands` and its tables."""

from gpustroke.tables.declarations import BOX, GREEN, PAGE, Analysis, Table

HANDS = Table(
    "hands",
    "A row for each page analyzed `--with hands`.",
    (
        PAGE,
        ("enough_writing", "true or false", "There is enough to tell a hand by; else the traits are empty"),
        ("writing", "script sizes", "The amount of writing, as the length of its outlines; 120 is enough"),
        ("script_size_px", "px", "About the height of a small letter"),
        (
            "line_angle",
            "degrees",
            "The text lines' direction, anticlockwise from level, from -135 to 225. Traits are measured along them",
        ),
        ("slant", "degrees", "The commonest lean from upright; to the right is positive"),
        (
            "pen_angle",
            "degrees",
            "The direction of the thinnest strokes, anticlockwise from the text line; empty if `shading` is under 1.3",
        ),
        ("shading", "none", "The width of thick strokes over that of thin ones"),
        ("weight", "script sizes", "The mean stroke width"),
        ("spacing", "script sizes", "The mean distance between strokes along the line, within words"),
        ("straightness", "share", "The part of the letters' outlines that is straight"),
        ("pointed_endings", "share", "The part of the endings whose `rectangularity` is under 0.7"),
        ("joins", "share", "The knots, over the knots and endings together"),
        ("pen_angle_error", "degrees", "The standard error of the pen angle"),
        (
            "nib_width_px",
            "px",
            "The width of the strokes that run across the pen's edge; of all strokes if there is no pen angle",
        ),
        ("nib_width_error_px", "px", "Its standard error"),
    ),
    axes=("slant", "script_size_px"),
    periods={"pen_angle": 180, "line_angle": 360},
    question="hand",
)

LINE = ("line", "", "The number of the line: column by column from the left, and downwards in each")

LINES = Table(
    "lines",
    "A row for each line of the main text of a page analyzed `--with hands`.",
    (
        PAGE,
        LINE,
        *BOX,
        ("letter_height_px", "px", "The height of its small letters"),
        ("stroke_width_px", "px", "The usual width of its strokes"),
        ("writing", "letter heights", "The amount of writing, as the length of its outlines"),
        (
            "ink_depth",
            "none",
            "The logarithm of the ink's optical density against the paper: -1 is pale, and 1 is black",
        ),
        (
            "ink_brownness",
            "none",
            "How much more blue than red light the ink takes: 0 for grey ink, and 1 for yellow-brown",
        ),
        ("ink_redness", "none", "How much more green light it takes than the mean of those two"),
        ("ink_sharpness", "none", "The logarithm of the share of its depth that the ink loses within 1 px at an edge"),
    ),
    geometry="box",
    curve="course",
    colour=GREEN,
    exports=(),
    axes=("letter_height_px", "ink_brownness"),
)

TEXTURES = Table(
    "textures",
    'A row for each offset, with `hands.method = "zipf"`: measures of the grey-level co-occurrence matrix.',
    (
        PAGE,
        ("dx", "px", "From a pixel to its partner, rightwards"),
        ("dy", "px", "The same downwards"),
        ("zipf_area", "none", "The area under the curve of log10 frequency against log10 rank"),
        ("zipf_slope", "none", "The slope of the line fitted to that curve"),
        ("angular_second_moment", "none", "The sum of the pairs' squared shares"),
        ("contrast", "grey levels²", "The mean squared difference within a pair"),
        ("correlation", "none", "Between the two greys of a pair"),
        ("variance", "grey levels²", "Of the greys"),
        ("inverse_difference_moment", "none", "The mean of 1 over 1 plus the squared difference"),
        ("sum_average", "grey levels", "The mean of a pair's sum"),
        ("sum_variance", "grey levels²", "Its variance"),
        ("sum_entropy", "bits", "Its entropy"),
        ("entropy", "bits", "Of the pairs"),
        ("difference_variance", "grey levels²", "The variance of a pair's absolute difference"),
        ("difference_entropy", "bits", "Its entropy"),
        ("information_correlation_1", "none", "Haralick's first information measure of correlation"),
        ("information_correlation_2", "none", "His second"),
        ("maximal_correlation", "none", "His maximal correlation coefficient"),
    ),
)

ANALYSIS = Analysis(
    "gpustroke.pipeline.hands:run",
    (HANDS, LINES, TEXTURES),
    sections=("snake", "skeleton", "endings", "hands"),
    needs_strokes=True,
    order=2,
)
