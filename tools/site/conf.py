"""Sphinx's settings."""

project = html_title = "vectutor"
author = copyright = "the vectutor contributors"

extensions = ["myst_nb", "tools.site.maths"]
include_patterns = ["index.md", "CHANGELOG.md", "docs/**.md", "notebooks/*.ipynb", "reference/*.md"]

myst_enable_extensions = ["dollarmath", "html_image"]  # as Jupyter and GitHub read Markdown
myst_heading_anchors = 3
nb_execution_mode = "off"  # lessons.py has run the notebooks
nb_output_stderr = "remove"  # the progress of a long export

html_theme = "furo"
html_static_path = ["static"]
html_css_files = ["site.css"]
html_js_files = ["steppers.js", "first-match.js"]
html_copy_source = False
html_math_renderer = "mathml"
html_use_index = False  # the entries are for the search
