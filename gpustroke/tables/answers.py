"""The tables that the commands answer with, each named as its command."""

from gpustroke.tables.declarations import BOX, PAGE, Table
from gpustroke.tables.hands import LINE
from gpustroke.tables.initials import INITIAL
from gpustroke.tables.marks import KIND, MARK
from gpustroke.tables.strokes import FORMATION, STROKE, TIP

VERDICT = (
    ("label", "", "The tool, or unknown"),
    (
        "confidence",
        "share",
        "The chance of the label if the tool is one of the model's; for a vote, the mean; empty for unknown",
    ),
    ("nearest", "", "The likeliest of the model's tools, also where the label is unknown"),
    ("novelty", "none", "About 0 for an ending that is typical of that tool; above 1 it is unknown"),
    ("simulated_training", "true or false", "The model learned from simulated sheets"),
)
HAND = (
    ("label", "", "The hand"),
    ("confidence", "share", "The estimated chance that the page is by that hand"),
    ("note", "", "Why the page has no hand: too little writing, not analyzed or print"),
)
HAND_OF_PART = (("label", "", "The hand"), ("confidence", "share", "The estimated chance of that hand"))
NAMED_PART = (
    ("nearest_label", "", "The likeliest labelled hand, to which the confidence belongs where the label is unknown"),
    ("given", "true or false", "The label comes from the labels file"),
)
MATCH = (
    ("query_page", "", "The page asked about"),
    ("match_page", "", "The page found"),
    ("rank", "", "1 for the nearest match"),
    ("distance", "none", "Smaller is more alike; comparable within one store and method only"),
)

ANSWERS = (
    Table(
        "tools predict",
        "Each choice of `--per` has those of these columns that apply.",
        (
            PAGE,
            *TIP,
            FORMATION,
            STROKE,
            *BOX,
            *VERDICT,
            ("endings", "count", "Endings judged in the stroke, formation or page"),
            ("votes", "count", "Those of them that have the row's label"),
            ("unknown", "count", "Those of them that are unknown"),
        ),
    ),
    Table(
        "tools evaluate",
        "A row for each held-out ending, the least certain first.",
        (
            PAGE,
            *TIP,
            FORMATION,
            STROKE,
            *VERDICT,
            ("truth", "", "Its label in the labels file"),
            ("group", "", "What was held out with it"),
            ("fold", "", "The number of the fold that held it out"),
        ),
    ),
    Table(
        "hands search",
        "A row for each match.",
        (
            *MATCH,
            ("same_hand", "share", "The chance that one scribe wrote both, from 0.01 to 0.99"),
            (
                "note",
                "",
                "Says print if a page is printed, or not in this collection if no near page has a chance of a half",
            ),
        ),
    ),
    Table(
        "hands identify",
        "A row for each page.",
        (
            PAGE,
            *HAND,
            ("given", "true or false", "The label comes from the labels file"),
            ("nearest_label", "", "The likeliest labelled hand, also where the label is unknown"),
            ("nearest_page", "", "The labelled page that is most like it"),
        ),
    ),
    Table("hands cluster", "A row for each page.", (PAGE, *HAND)),
    Table(
        "hands segment",
        "A row for each page, in the store's order.",
        (
            PAGE,
            *HAND,
            ("change", "true or false", "Another hand begins here"),
            ("change_chance", "share", "The estimated chance of that"),
        ),
    ),
    Table(
        "hands segment --per line",
        "A row for each line of the main text.",
        (PAGE, LINE, *BOX, *HAND_OF_PART, ("change", "true or false", "Another hand begins with this line")),
    ),
    Table(
        "hands identify --per line",
        "A row for each line of the main text.",
        (PAGE, LINE, *BOX, *HAND_OF_PART, *NAMED_PART),
    ),
    Table(
        "hands identify --regions",
        "A row for each region, in the file's order and with the corners that it gives.",
        (
            PAGE,
            *BOX,
            *HAND_OF_PART,
            *NAMED_PART,
            ("note", "", "Why the region has no hand: too little writing, not analyzed, print or no such page"),
        ),
    ),
    Table(
        "hands search --box",
        "A row for each match: the lines of a page that one hand wrote.",
        (
            *MATCH,
            *BOX,
            ("same_hand", "share", "The estimated chance that one scribe wrote both"),
            (
                "note",
                "",
                "Says print if the box is printed, or not in this collection if no match has a chance of a half",
            ),
        ),
    ),
    Table(
        "marks cluster",
        "A row for each mark of the chosen kind.",
        (
            PAGE,
            MARK,
            KIND,
            *BOX,
            ("label", "", "From the labels file, if one is given"),
            ("cluster", "", "0 is the largest; all are 0 where one reader is found"),
        ),
    ),
    Table(
        "marks compare",
        "`ranges.csv` has a row for each feature in each set. `marks.csv` has `set`, `store` and columns of `marks`.",
        (
            ("feature", "", "A column of `marks`"),
            ("set", "", "The book, section or label"),
            ("store", "", "The store that holds the mark"),
            ("marks", "count", "Marks that have the feature"),
            ("minimum", "the feature's", "The least value"),
            ("median", "the feature's", "The middle value"),
            ("percentile_90", "the feature's", "The value that a tenth exceed"),
            ("maximum", "the feature's", "The greatest value"),
            ("outside_90", "share", "The part of the marks that lies outside the range of the reference's inner 90%"),
            ("outside_100", "share", "The part that lies outside the reference's whole range"),
        ),
    ),
    Table(
        "marks attribute",
        "A row for each mark of the chosen kind.",
        (
            PAGE,
            MARK,
            KIND,
            *BOX,
            (
                "fit",
                "share",
                "The part of the known reader's marks that is less typical; under 0.05 speaks against that reader",
            ),
            (
                "distance",
                "none",
                "The mean distance from the three nearest reference marks, in their standard deviations",
            ),
            ("nearest_page_1", "", "The page of the nearest reference mark"),
            ("nearest_mark_1", "", "Its number"),
            ("nearest_page_2", "", "The page of the second nearest"),
            ("nearest_mark_2", "", "Its number"),
            ("nearest_page_3", "", "The page of the third nearest"),
            ("nearest_mark_3", "", "Its number"),
            ("cluster", "", "Its cluster among the store's marks alone"),
            ("joint_cluster", "", "Its cluster among these and the reference's together"),
        ),
    ),
    Table(
        "initials search",
        "A row for each match.",
        (
            *MATCH[:-1],
            (
                "distance",
                "none",
                "By style, comparable within one store only; by block, 1 less the correlation",
            ),
            ("query_initial", "", "The number of the initial asked about"),
            ("match_initial", "", "The number of the one found"),
            ("same_block", "true or false", "By block: the alignment verifies the match"),
            ("turn_deg", "degrees", "By block, if verified: how far the match is turned, anticlockwise"),
        ),
    ),
    Table(
        "initials cluster",
        "A row for each initial.",
        (
            PAGE,
            INITIAL,
            ("cluster", "", "0 is the largest"),
            ("distance", "none", "Its distance from the cluster's medoid"),
            ("medoid", "true or false", "It is the most typical of its cluster"),
        ),
    ),
    Table(
        "initials compare",
        "A row for each patch of ink that only one impression has, placed in the first image.",
        (("only_in", "", "first or second"), *BOX, ("area_px", "px²", "The patch's area")),
    ),
    Table(
        "initials evaluate",
        "A row for each measure. The scores of retrieval need labels.",
        (
            ("measure", "", "How initials were compared"),
            ("dunn", "none", "Dunn's index of its clusters; larger is better"),
            ("goodman_kruskal", "none", "Goodman and Kruskal's index, from -1 to 1; larger is better"),
            ("queries", "count", "Labelled initials that were looked for"),
            ("top1", "share", "The part of the queries whose nearest match has their label"),
            ("top5", "share", "The same within five matches"),
            ("top10", "share", "The same within ten"),
            ("map", "share", "Mean average precision"),
            ("adjusted_rand", "none", "The agreement of clusters and labels; 0 is chance and 1 is perfect"),
        ),
    ),
    Table(
        "letters search",
        "A row for each match.",
        (PAGE, *BOX, MATCH[2], ("distance", "none", "From 0 for the same shape; under about 0.2 the two are alike")),
    ),
    Table(
        "letters show",
        "A row for each form of each letter in each group. The page and the box are of its most typical instance.",
        (
            ("group", "", "The folder, hand or page"),
            ("label", "", "The letter"),
            ("instances", "count", "Of the letter in the group"),
            ("measured", "count", "Those of them that were looked at"),
            ("form", "", "1 for the letter's commonest form"),
            ("share", "share", "Of the measured instances that have this form"),
            PAGE,
            *BOX,
        ),
    ),
    Table(
        "letters compare",
        "A row for each letter that both sides have at least five times, the most different first.",
        (
            ("label", "", "The letter"),
            (
                "difference",
                "none",
                "The distance between the two means, over an instance's usual distance from its own",
            ),
            ("first_instances", "count", "Of the letter on the first side"),
            ("second_instances", "count", "On the second"),
            ("first_forms", "count", "Variant forms on the first side"),
            ("second_forms", "count", "On the second"),
        ),
    ),
)
