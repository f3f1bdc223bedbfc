"""Check the links of the finished pages, of which Sphinx sees none in raw HTML or the report."""

from pathlib import Path
from urllib.parse import unquote, urlsplit

from bs4 import BeautifulSoup


def broken_links(site: Path) -> list[str]:
    """A line for each missing file or anchor, and for each thing loaded from another site."""
    site = site.resolve()
    pages = {
        file: BeautifulSoup(file.read_bytes(), "html.parser")
        for file in sorted(site.rglob("*.html"))
        if "_static" not in file.relative_to(site).parts  # the theme's templates
    }
    anchors = {file: {tag["id"] for tag in page.select("[id]")} for file, page in pages.items()}

    faults = []
    for file, page in pages.items():
        for tag in page.select("[href], [src]"):
            link = str(tag.get("href") or tag.get("src") or "")
            address = urlsplit(link)
            target = (file.parent / unquote(address.path)).resolve() if address.path else file
            anchor = unquote(address.fragment)
            said = f"{file.relative_to(site)}: {link}"

            if address.scheme or address.netloc:
                if tag.name != "a" and address.scheme != "data":
                    faults.append(f"{said} is loaded from outside the site.")
            elif not (target.is_file() and target.is_relative_to(site)):
                faults.append(f"{said} is not in the site.")
            elif anchor and anchor not in anchors.get(target, ()):
                faults.append(f"{said} has no such anchor.")
    return faults
