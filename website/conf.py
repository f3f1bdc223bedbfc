"""Sphinx's settings."""

from importlib import metadata

project = "ironylab"
release = metadata.version("ironylab")
extensions = ["myst_nb", "sphinx.ext.autosummary", "numpydoc", "website.mathml", "website.renamed"]

# Markdown is read as GitHub and Jupyter read it, with the same anchors for headings.
myst_enable_extensions = ["dollarmath", "html_image", "strikethrough"]
myst_dmath_allow_digits = False  # "$3 or $4" is about money
myst_heading_anchors = 4
highlight_language = "text"
smartquotes = False  # they would turn --out into a dash
suppress_warnings = [
    "toc.not_included",  # a page beside the data is reached by a link, and is in no menu
    "misc.highlighting_failure",  # a block of CSV is shown as plain text
]

nb_execution_mode = "off"
nb_merge_streams = True

default_role = "py:obj"  # in a docstring, `trials` links to that function
autodoc_typehints = "none"  # the docstrings give the types in words
numpydoc_show_class_members = False
add_module_names = False

html_title = "ironylab"
html_theme = "pydata_sphinx_theme"
html_theme_options = {
    "header_links_before_dropdown": 8,
    "navbar_align": "left",
    "navbar_end": [],
    "navbar_persistent": ["search-button"],
    # The chapters have none, since their code needs the width.
    "secondary_sidebar_items": {"docs/*": ["page-toc"], "gallery": ["page-toc"]},
    "footer_start": [],
}
html_context = {"default_mode": "light"}  # the figures are drawn on white
html_sidebars: dict[str, list[str]] = {"index": [], "gallery": []}
html_static_path = ["static"]
html_css_files = ["site.css"]
html_math_renderer = "mathml"
html_copy_source = False
html_show_copyright = False
html_domain_indices = False
