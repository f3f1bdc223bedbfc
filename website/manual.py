"""The site's pages that need no results: the README, the manual, the labs and the reference."""

import re
import shutil
from importlib import import_module
from pathlib import Path

import nbformat

from ironylab.errors import StudyError
from ironylab.files.project import ROOT
from ironylab.labs import notebooks as labs
from ironylab.run.scaffold import USERS_OWN
from website.templates import filled, write

# What a page may link to. Participants' files and live logs are not among these.
LINKABLE = [*USERS_OWN, "data/derived/*.*", "figures/*.*", "tables/*.*", "notebooks/*.yml"]
LINKABLE += ["*.cff", "*.py", "*.toml", "*.yml", "LICENSE", "Makefile"]
ABOUT_THE_PROJECT = ["CONTRIBUTING.md", "CHANGELOG.md"]
ANSWERS = "## Answers and common mistakes"  # the section of teaching.md that solves the labs


def write_manual(sources: Path) -> None:
    for pattern in LINKABLE:
        for file in ROOT.glob(pattern):
            copy = sources / file.relative_to(ROOT)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)

    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    write(sources / "index.md", filled("index.md", readme=readme))

    pages = [f"docs/{file.name}" for file in sorted(ROOT.glob("docs/*.md"))] + ABOUT_THE_PROJECT
    for name in pages:
        text = (ROOT / name).read_text(encoding="utf-8")
        if name == "docs/teaching.md":
            text = without_answers(text)
        write(sources / name, text)

    # The README's table gives the pages their order and their topics.
    rows = re.findall(r"^\| \[.+\]\((.+\.md)\) \| (.+) \|$", readme, re.MULTILINE)
    topics = {name: topic for name, topic in rows if name in pages}
    topics |= {name: "" for name in pages if name not in topics}
    write(sources / "manual.md", filled("manual.md", topics=topics))


def without_answers(teaching: str) -> str:
    section = re.compile(rf"^{ANSWERS}\n.*?(?=^## |\Z)", re.MULTILINE | re.DOTALL)
    withheld = f"{ANSWERS}\n\nThis site leaves them out. They are in `docs/teaching.md`.\n\n"
    text, found = section.subn(withheld, teaching)
    if not found:
        raise StudyError(
            f"docs/teaching.md has no section '{ANSWERS}'. If you renamed it, rename it in "
            "website/manual.py too, or the site would publish the labs' answers."
        )
    return text


def write_labs(sources: Path) -> None:
    """The students' copies stand where the repository has the solved notebooks."""
    solved = labs.solved()
    for name, notebook in solved.items():
        write(sources / "notebooks" / "labs" / name, nbformat.writes(labs.student_copy(notebook)))
    write(sources / "notebooks" / "labs.md", filled("labs.md", names=list(solved)))


def write_reference(sources: Path) -> None:
    """A page for each module whose public names the tests check; Sphinx adds one for each name."""
    modules = import_module("tests.test_package").MODULES
    for module in modules.values():
        page = filled("module.rst", name=module.__name__, public=module.__all__)
        write(sources / "reference" / f"{module.__name__}.rst", page)
    write(sources / "reference" / "helpers.rst", filled("helpers.rst"))
    write(sources / "reference" / "index.md", filled("reference.md", modules=[*modules, "helpers"]))
