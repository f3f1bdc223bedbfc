"""Gather the site's sources under build/, and let Sphinx turn them into site/.

The sources are laid out as the repository is, so a relative link means the same in both.
"""

import shutil
import sys
from pathlib import Path

from sphinx.cmd.build import build_main

from ironylab.errors import StudyError
from ironylab.files.project import ROOT
from website import chapters, links, manual, tutorials

HERE = Path(__file__).parent
SITE = ROOT / "site"
CACHE = ROOT / "build" / "tutorials"
WORK = ROOT / "build" / "sphinx"
SOURCES = WORK / "sources"
VERBATIM = WORK / "verbatim"  # files that go into the site as they are, such as the report


def main() -> int:
    # Sphinx would keep a deleted page, and would not repeat its warnings about an unchanged one.
    shutil.rmtree(WORK, ignore_errors=True)
    VERBATIM.mkdir(parents=True)

    manual.write_manual(SOURCES)
    manual.write_labs(SOURCES)
    manual.write_reference(SOURCES)
    lessons = tutorials.write_tutorials(SOURCES, VERBATIM, CACHE)
    faults = chapters.write_chapters(SOURCES, VERBATIM, lessons)

    options = ["--quiet", "--fail-on-warning", "--conf-dir", str(HERE)]
    options += ["--doctree-dir", str(WORK / "doctrees")]
    if build_main([*options, str(SOURCES), str(WORK / "html")]):
        faults.append("Sphinx found the faults above.")

    shutil.rmtree(SITE, ignore_errors=True)
    shutil.copytree(WORK / "html", SITE)
    shutil.copytree(VERBATIM, SITE, dirs_exist_ok=True)
    faults += links.broken_links(SITE)

    if faults:
        print(*faults, sep="\n", file=sys.stderr)
        return 1
    print(f"The site is in {SITE}; start with index.html.")
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except StudyError as error:
        sys.exit(str(error))
