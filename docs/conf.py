"""Builds the manual as a site: sphinx-build -W -c docs . build/site"""

from gpustroke import __version__

project, release = "gpustroke", __version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "sphinx_click"]
html_theme = "furo"
html_show_copyright = False

# The site's root is the repository's, so that the same links work in both.
root_doc = "docs/index"
include_patterns = ["README.md", "CHANGELOG.md", "docs/**", "gpustroke/sample/CREDIT.md"]
exclude_patterns = [".*", "build"]
myst_heading_anchors = 3
# Pygments has no lexer for CSV.
suppress_warnings = ["misc.highlighting_failure"]

default_role = "code"
autodoc_typehints = "none"  # the docstrings give the types, in plainer words
autodoc_member_order = "groupwise"
# scikit-learn adds these methods to each estimator.
autodoc_default_options = {"members": True, "exclude-members": "set_fit_request, set_score_request"}
napoleon_use_ivar = True
