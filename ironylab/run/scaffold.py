"""`ironylab init`: make a project folder, or renew the notebooks of an older one."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from ironylab.errors import StudyError
from ironylab.files.notebooks import copy_unrun, read_json, sources
from ironylab.files.project import ORIGINAL, is_project, replacing
from ironylab.run.results import ResultFiles

# A wheel carries the same files: see pyproject.toml.
RENEWED = ["helpers.py", "docs/**/*.md", "notebooks/**/*.ipynb"]
RENEWED += ["notebooks/*.py", "notebooks/*.yml"]
USERS_OWN = ["study.yml", "data/*.*", "data/indirect/*.*", "data/responses/recorded/**/*.*"]
USERS_OWN += [f"data/{n}/**/*.*" for n in ["stimuli", "prompts", "published", "survey", "examples"]]
IGNORED = ["/runs/", "/.steps/", "/data/raw/", "/data/responses/*.*", "*.lock", "*.partial"]
IGNORED += ["/report.html", "/set-aside/", "__pycache__/", ".ipynb_checkpoints/"]
ATTRIBUTES = "# Results are known by their hashes, so git must keep their line ends.\n* -text\n"
README = """# An ironylab study

Run `ironylab run` in this folder, and then open `report.html`.

The design is in `study.yml`, the stories in the file that it names, and the analysis in
`notebooks`; all are yours to change. Keep participants' files in `data/raw`, which git ignores. The
manual starts at [docs/getting-started.md](docs/getting-started.md).
"""


def create(folder: Path) -> bool:
    """Make or renew the project in `folder`, and say whether it is new."""
    new = not is_project(folder)
    if new and (folder.is_file() or any(folder.glob("[!.]*"))):
        raise StudyError(f"{folder} is not an empty folder; name a new one, so nothing is lost.")
    renew(folder, _ours(RENEWED))
    for file in _ours(USERS_OWN):
        copy = folder / file.relative_to(ORIGINAL)
        if not copy.exists():
            _copy(file, copy)
    if not (folder / ".gitattributes").exists():
        (folder / ".gitattributes").write_text(ATTRIBUTES, encoding="utf-8")
    if new:
        (folder / "README.md").write_text(README, encoding="utf-8")
        with (folder / ".gitignore").open("a", encoding="utf-8") as ignored:
            print("", *IGNORED, sep="\n", file=ignored)
    return new


def renew(folder: Path, files: Iterable[Path]) -> None:
    """Copy these files of ours into `folder`, and set aside whatever they replace."""
    results = ResultFiles(folder)
    for file in files:
        copy = folder / file.relative_to(ORIGINAL)
        if copy.exists():
            if says_the_same(copy, file):
                continue
            # The results that an executed notebook lists stay ours when it goes.
            results.claim(results.listed)
            results.set_aside(copy)
        _copy(file, copy)
    results.tell_user()


def says_the_same(one: Path, other: Path) -> bool:
    """Whether two files agree, whatever their line ends and, in notebooks, their outputs."""
    if one.suffix == ".ipynb":
        return sources(read_json(one)) == sources(read_json(other))
    return one.read_bytes().splitlines() == other.read_bytes().splitlines()


def _ours(patterns: list[str]) -> list[Path]:
    files = [file for pattern in patterns for file in sorted(ORIGINAL.glob(pattern))]
    shown = [file for file in files if "/." not in f"/{file.relative_to(ORIGINAL).as_posix()}"]
    return [file for file in shown if file.suffix not in (".lock", ".partial")]


def _copy(source: Path, target: Path) -> None:
    """A step's notebook is copied without its outputs, since the project has no results yet."""
    if source.match("notebooks/*.ipynb"):
        copy_unrun(source, target)
    else:
        with replacing(target) as partial:
            shutil.copyfile(source, partial)
