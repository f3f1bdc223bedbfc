"""A Sphinx extension for links to the pages that have other names in the site than on GitHub."""

import re

from sphinx.application import Sphinx

from ironylab.files.project import ROOT

LINK_TO_A_PAGE = re.compile(r"(?<=\]\()[\w./-]+\.md(?=[#)])")


def relinked(text: str, page: str) -> str:
    """The README is the site's first page, and a tutorial that has run is a notebook."""

    def renamed(link: re.Match[str]) -> str:
        target = ((ROOT / page).parent / link[0]).resolve()
        if target == ROOT / "README.md":
            return link[0].replace("README.md", "index.md")
        if target.parent == ROOT / "docs" / "tutorials":
            return link[0].removesuffix(".md") + ".ipynb"
        return link[0]

    return LINK_TO_A_PAGE.sub(renamed, text)


def relink_page(app: Sphinx, page: str, source: list[str]) -> None:
    source[0] = relinked(source[0], page)


def setup(app: Sphinx) -> None:
    app.connect("source-read", relink_page)
