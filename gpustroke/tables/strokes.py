"""The analysis `strokes` and its tables."""

from gpustroke.tables.declarations import BLUE, BOX, GREEN, GREY, ORANGE, PAGE, PURPLE, RED, VERMILION, Analysis, Table

FORMATION = ("formation", "", "The number of the formation, a connected piece of ink")
STROKE = ("stroke", "", "The number of the static stroke")
ROLE = ("role", "", "What its ink belongs to: main, margin, initial, picture, stamp or other")
TIP = (
    ("ending", "", "The number of the ending"),
    ("x", "px", "The tip's place from the left"),
    ("y", "px", "The tip's place from the top"),
)
COUNTS = (
    ("strokes", "count", "Static strokes, dots included"),
    ("knots", "count", "Places where strokes meet or cross"),
    ("holes", "count", "Patches of paper that its ink encloses, such as the bowl of a b"),
)
PALAEOGRAPHIC = (
    ("discontinuous", "1 or 0", "A letter has several pieces of ink; a formation has an accent, or is one"),
    ("disjunctive", "1 or 0", "More than a pen's width of paper lies to its left and to its right"),
    ("close_ranked", "1 or 0", "On both sides, other ink comes within a pen's width"),
    (
        "ligature",
        "1 or 0",
        "A letter's ink goes on beside its box; a formation is over twice as wide as its line is tall",
    ),
    ("straight", "count", "Straight strokes, without dots"),
    ("bent", "count", "The other strokes, without dots"),
    ("short", "1 or 0", "Under 0.7 of the height of its text line, from headline to baseline"),
    ("long", "1 or 0", "Over 1.4 of that height"),
    ("descendent", "1 or 0", "Reaches more than 0.3 of that height below the baseline"),
    ("high", "1 or 0", "Reaches more than 0.3 of that height above the headline"),
    ("low", "1 or 0", "Stays more than 0.3 of that height below the headline"),
    ("vertical", "count", "Straight strokes within 22.5° of upright"),
    ("horizontal", "count", "Straight strokes within 22.5° of level"),
    ("acute_angled", "count", "Angles under 80°, between strokes at a knot or within a stroke"),
    ("convex", "count", "Bent strokes that bulge to the right, as ) does"),
    ("concave", "count", "Bent strokes that bulge to the left, as ( does"),
    ("reservoirs", "count", "Pools that water would leave when poured from each of the four sides"),
    ("horizontal_symmetry", "1 or 0", "Symmetric about the horizontal axis"),
    ("vertical_symmetry", "1 or 0", "Symmetric about the vertical axis"),
    ("parallel", "count", "Straight strokes that have a parallel one beside them"),
    ("up_concentrated", "1 or 0", "The ink's centroid lies in the upper 45% of the height"),
    ("down_concentrated", "1 or 0", "The centroid lies in the lower 45%"),
    ("centered", "1 or 0", "The centroid lies in the middle 10%"),
    ("left_leaning", "1 or 0", "The upright parts lean left by more than 8°"),
    ("right_leaning", "1 or 0", "The upright parts lean right by more than 8°"),
)

FORMATIONS = Table(
    "formations",
    "A row for each connected piece of ink. Features that need a text line are empty where there is none.",
    (PAGE, FORMATION, *BOX, ("area_px", "px²", "The area of its ink"), *COUNTS, ROLE, *PALAEOGRAPHIC),
    geometry="box",
    colour=BLUE,
    summary=("strokes", "knots", "holes"),
    exports=(),
    axes=("area_px", "strokes"),
    is_dense=True,
)

CONTOURS = Table(
    "contours",
    "A row for each outer border and each hole. The SVG export has their points.",
    (PAGE, FORMATION),
    curve="contour",
    is_closed=True,
    grid=1 / 16,
    tolerance=1 / 8,
    colour=BLUE,
    exports=("overlay",),
    is_dense=True,
)

STROKES = Table(
    "strokes",
    "A row for each static stroke, which runs from a knot or a tip to the next.",
    (
        PAGE,
        FORMATION,
        STROKE,
        ("kind", "", "open (two free ends), half-open (one), closed (none: a ring, or a stroke between knots), or dot"),
        ("length_px", "px", "Its length along its centreline"),
        ("width_px", "px", "Its median width; for a dot, its greatest width"),
        ("area_px", "px²", "The area of the ink that belongs to it"),
        ("start_knot", "", "The knot at its start, or -1 for none"),
        ("end_knot", "", "The knot at its end, or -1 for none"),
        ROLE,
    ),
    geometry="curve",
    curve="centreline",
    grid=1 / 16,
    summary=("kind", "length_px", "length_mm", "width_px", "width_mm"),
    axes=("length_px", "width_px"),
    is_dense=True,
)

KNOTS = Table(
    "knots",
    "A row for each place where strokes meet or cross.",
    (
        PAGE,
        FORMATION,
        ("knot", "", "The number of the knot"),
        ("x", "px", "Its place from the left"),
        ("y", "px", "Its place from the top"),
        ("degree", "count", "The branches that leave it: 3 for a T, and 4 for a cross"),
    ),
    geometry="point",
    grid=1 / 64,
    colour=GREEN,
    summary=("x", "y", "degree"),
    exports=("overlay", "svg"),
    is_dense=True,
)

ENDINGS = Table(
    "endings",
    "A row for each free end of a stroke, but not of a dot. An ending reaches from the tip to a cut across the "
    "stroke, where its body begins. Its shape is measured on 65 points along its outline, called landmarks. Texture, "
    "border and profile are measured behind the tip, and are empty if the stroke is under two widths long.",
    (
        PAGE,
        FORMATION,
        STROKE,
        *TIP,
        ("width_px", "px", "The width of the stroke's body behind the ending"),
        ("length_px", "px", "The distance from the tip to the cut"),
        ("at_edge", "true or false", "The image's border cuts it"),
        ("centroid_min", "widths", "The least distance of a landmark from their centroid"),
        ("centroid_mean", "widths", "The mean of those distances"),
        ("centroid_max", "widths", "The greatest"),
        ("centroid_std", "widths", "Their standard deviation"),
        ("centroid_skewness", "none", "Their skewness"),
        ("centroid_kurtosis", "none", "Their kurtosis, which is 3 for a normal distribution"),
        ("moment_1", "none", "Hu's first invariant of the outline, normalised by its length"),
        ("moment_2", "none", "The second"),
        ("moment_3", "none", "The third"),
        ("moment_4", "none", "The fourth"),
        ("moment_5", "none", "The fifth"),
        ("moment_6", "none", "The sixth"),
        ("moment_7", "none", "The seventh, which changes sign in a mirror"),
        ("bending", "radians²", "The mean squared turn from landmark to landmark, at the fine scale"),
        ("bending_smooth", "radians²", "The same at the coarse scale"),
        ("curvature_spread", "none", "The curvature's standard deviation, fine scale over coarse"),
        ("curvature_development", "none", "From -1 if only the flanks curve to 1 if only the tip does"),
        ("curvature_peak", "none", "The greatest curvature, coarse scale over fine"),
        ("area_perimeter", "widths", "The ending's area over its perimeter"),
        ("rectangularity", "share", "How much of its bounding rectangle it fills: 1 for a square end"),
        (
            "distance_relation",
            "none",
            "The distance between the landmarks a quarter from each side, over the cut's length",
        ),
        ("temperature", "none", "How far the perimeter exceeds that of the convex hull, on a logarithmic scale"),
        ("triangularity", "none", "The area of the triangle of the cut and the middle landmark, over the ending's"),
        ("hull_excess", "share", "How much of its convex hull it leaves empty, as a split end does"),
        ROLE,
        ("texture_along", "contrast", "The mean difference between cells 1/8 width apart along the stroke"),
        ("texture_across", "contrast", "The same across it"),
        ("texture_coarse", "contrast", "The same, 3/8 width apart along it"),
        ("texture_spread", "contrast", "The standard deviation of the darkness across the stroke"),
        (
            "texture_streaks",
            "none",
            "The correlation of the pattern across the stroke with itself 3/8 width further on",
        ),
        ("texture_direction", "none", "From -1 for ripples across the stroke to 1 for streaks along it"),
        ("texture_skewness", "none", "The skewness of the darkness across the stroke"),
        ("texture_rim", "contrast", "How much darker it is just inside the border than in the middle"),
        ("border_fine", "widths", "The border's mean distance from its chords of 1/4 width"),
        ("border_coarse", "widths", "The same for chords of 3/4 width"),
        ("border_softness", "contrast", "1 less the fall in darkness over 1/4 width across the border"),
        ("border_unevenness", "contrast", "How that fall changes along the border"),
        ("border_halo", "contrast", "The darkness 3/16 width outside the border"),
        ("profile_width_1", "widths", "The width 1/4 width from the tip"),
        ("profile_width_2", "widths", "The width 1/2 width from the tip"),
        ("profile_width_3", "widths", "The width 1 width from the tip"),
        ("profile_width_4", "widths", "The width 11/8 widths from the tip"),
        ("profile_width_peak", "widths", "The body's greatest width"),
        ("profile_width_slope", "widths", "How much the width grows along the measured stretch, away from the tip"),
        ("profile_width_spread", "widths", "The width's standard deviation"),
        ("profile_dark_tip", "contrast", "The darkness near the tip"),
        ("profile_dark_slope", "contrast", "How much the darkness grows along that stretch"),
        ("profile_dark_spread", "contrast", "The darkness's standard deviation along that stretch"),
    ),
    geometry="point",
    curve="outline",
    grid=1 / 64,
    tolerance=1 / 32,
    has_exact_ends=True,  # they turn the landmarks, and may lie very close together
    colour=RED,
    summary=("stroke", "x", "y", "width_px", "width_mm"),
    axes=("width_px", "rectangularity"),
    question="tool",
    is_rejectable=True,
    is_dense=True,
)

LETTERS = Table(
    "letters",
    "A row for each box given with `--boxes` and, `--with letters`, for each letter of the transcription that was "
    "found. The columns from role to confidence need `--with letters`.",
    (
        PAGE,
        ("letter", "", "The number of the letter: first the given boxes, then the transcription's, each in order"),
        ("label", "", "As given, or the transcribed letter with its combining marks"),
        *BOX,
        ROLE,
        ("line", "", "The number of its line among all TextLine elements of the zones file; -1 for a given box"),
        ("word", "", "The number of its word in the table words; -1 for a given box"),
        ("word_in_line", "", "The number of that word in the text of its line; -1 for a given box"),
        ("confidence", "0 to 1", "The estimated chance that the box holds this letter, from 0.2; 1 for a given box"),
        *COUNTS,
        *PALAEOGRAPHIC,
    ),
    geometry="box",
    colour=PURPLE,
    summary=("label", "strokes", "knots", "holes"),
    is_rejectable=True,
    segmonto="CustomZone:letter",
)

ZONES = Table(
    "zones",
    "A row for each part of the page's layout, or for each zone given with `--zones`. The SVG and PAGE exports have "
    "its outline.",
    (
        PAGE,
        ("zone", "", "The number of the zone"),
        ROLE,
        (
            "kind",
            "",
            "text, note, label (a running title, page number or quire mark), initial, picture, stamp or ground",
        ),
        *BOX,
        ("confidence", "0 to 1", "How sure the network is of it; 1 for a given zone"),
    ),
    geometry="box",
    curve="outline",
    is_closed=True,
    colour=GREY,
    kinds={"main": BLUE, "margin": ORANGE, "initial": GREEN, "picture": PURPLE, "stamp": VERMILION, "other": GREY},
    kind_column="role",
    summary=("role", "kind", "confidence"),
    exports=("overlay", "svg", "page-xml"),
    segmonto={
        "main": "MainZone",
        "margin": "MarginTextZone",
        "initial": "DropCapitalZone",
        "picture": "GraphicZone",
        "stamp": "StampZone",
        "other": "CustomZone",
    },
)

ANALYSIS = Analysis(
    "gpustroke.pipeline.strokes:run",
    (ZONES, FORMATIONS, CONTOURS, STROKES, KNOTS, ENDINGS, LETTERS),
    sections=("snake", "skeleton", "endings", "tools"),
    needs_strokes=True,
    order=1,
)
