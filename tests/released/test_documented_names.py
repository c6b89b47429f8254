"""Every name that the released docs and notebooks show can be imported from where they show it."""

from importlib import import_module
from operator import attrgetter

import pytest

NAMES = {
    "gpustroke": """analyze analyze_collection demo distance_transform doctor export graph_edit_distance gvf
        load_settings open_store report status synthesize thin view write_table DagSvm GpustrokeError Recogniser
        ScaledKnn Page.landmarks Page.overlay Page.grey Store.batches Store.columns Store.image Store.page
        Store.pages Store.records Store.table StoredLabels""",
    "gpustroke.collection.hands": "cluster compare evaluate example_boxes identify search segment",
    "gpustroke.collection.initials": "cluster compare evaluate search",
    "gpustroke.collection.marks": "attribute cluster compare correct crop overlay read_marks",
    "gpustroke.collection.synth": "write_sheets",
    "gpustroke.collection.tools": "confusion_plot evaluate load_model predict tool_map train",
    "gpustroke.hands.texture": "cooccurrence haralick zipf_curve",
    "gpustroke.imaging.quality": """boundary_displacement_error drd f_measure faulty_ending_rate formation_counts
        global_consistency_error match_points psnr rand_index""",
    "gpustroke.io.names": "page_folder",
    "gpustroke.io.stored_labels": "StoredLabels.export",
    "gpustroke.learning.knn": "ScaledKnn",
    "gpustroke.learning.recogniser": "Recogniser",
    "gpustroke.learning.svm": "DagSvm",
    "gpustroke.pictures.hands": "codex_figure draw_examples",
    "gpustroke.strokes.features": "curvegram",
    "gpustroke.strokes.letters": "describe_letters",
    "gpustroke.synthetic.initials": "STYLES initial_page initial_sheets",
    "gpustroke.synthetic.marks": "marked_sheet",
    "gpustroke.synthetic.marks_print": "printed_page",
    "gpustroke.synthetic.scribes": "scribe_sheets",
    "gpustroke.synthetic.tool_sheets": "DRAWING",
    "gpustroke.viewer.app": "view",
    "gpustroke.viewer.report": "report",
}
PATHS = [(module, name) for module, names in NAMES.items() for name in names.split()]


@pytest.mark.parametrize(("module", "name"), PATHS)
def test_the_name_is_at_home_in_its_module_or_package(module, name):
    found = attrgetter(name)(import_module(module))
    assert getattr(found, "__module__", module).startswith(module)
