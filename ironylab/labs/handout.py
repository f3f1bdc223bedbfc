"""`ironylab lab`: write the folder that students get, and renew the solved notebooks in one."""

import os
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import nbformat
import pandas as pd

from ironylab.errors import StudyError
from ironylab.files.notebooks import cleaned
from ironylab.files.project import PACKAGE, ROOT, TEMPLATE, replacing
from ironylab.files.tables import read_table, write_table
from ironylab.labs import data, material, notebooks
from ironylab.labs.classroom import class_ratings
from ironylab.labs.data import CLASS_FILE, MARK, MY_WORK, STUDY_FILE
from ironylab.prose import credit, listing
from ironylab.study import keep_edition

HERE = Path(__file__).parent


def write_handout(
    out: Path,
    ratings: Sequence[str | Path] = (),
    codebook: str = "",
    solutions: bool = False,
    edition: int | None = None,
) -> list[str]:
    """Write or renew the hand-out in `out`, and return what the instructor should know."""
    _refuse_other_folders(out, ratings)
    if codebook and not ratings:
        raise StudyError("--codebook describes the files of --ratings; give those too.")
    tables, solved = material.tables(_edition_for(out, edition)), notebooks.solved()
    lines = _write_class(out, ratings, tables, codebook)  # first, since bad files stop everything
    for name, table in tables.items():
        write_table(table, out / "data" / f"{name}.csv")
    with replacing(out / "data" / STUDY_FILE) as partial:
        # Paths and providers' settings are the instructor's own affair.
        design = data.study().model_dump_json(indent=1, exclude={"stories", "recorded", "models"})
        partial.write_text(design, encoding="utf-8")
    _copy_code(out)
    shutil.copyfile(HERE / "for_students.md", out / "README.md")
    shutil.copyfile(HERE / "requirements.txt", out / "requirements.txt")
    lines += _write_notebooks(solved, out, solutions)
    if (out / MY_WORK).exists():
        lines.append(f"{MY_WORK} holds someone's own answers; leave it out when you pass this on.")
    return [f"The hand-out is in {out}; its README.md tells students how to start.", *lines]


def _write_class(
    out: Path, ratings: Sequence[str | Path], tables: dict[str, pd.DataFrame], codebook: str
) -> list[str]:
    file = out / "data" / CLASS_FILE
    if ratings:
        own, lines = class_ratings(ratings, tables["stories"], codebook)
        write_table(own, file)
        return [*lines, f"Students who have the folder already need only data/{CLASS_FILE}."]
    if file.exists():
        return [f"The class's ratings stay, in data/{CLASS_FILE}; delete it for a new class."]
    return [f"No --ratings, so other people stand in. {credit(tables['people'])}"]


def _edition_for(out: Path, asked: int | None) -> int | None:
    """A hand-out stays on the stories that its class rated; one that names none has the first."""
    if not (file := out / "data" / "wording.csv").exists():
        return asked
    made_with = dict(read_table(file)[["name", "text"]].to_numpy()).get("edition", 1)
    named = data.study().edition
    return keep_edition(out, int(made_with), asked, named) if made_with and named else asked


def _refuse_other_folders(out: Path, ratings: Sequence[str | Path]) -> None:
    if out.is_file():
        raise StudyError(f"{out} is a file, and --out must be a folder.")
    if not (out / "data" / MARK).exists() and any(out.glob("[!.]*")):
        raise StudyError(
            f"{out} holds other files than a hand-out that can be renewed; name a new or empty "
            "folder."
        )
    if any(out.resolve().is_relative_to(Path(path).resolve()) for path in ratings):
        raise StudyError(f"{out} lies within the folder of ratings; name another with --out.")


def _copy_code(out: Path) -> None:
    """The package's modules, so that students need not install it."""
    for file in [*PACKAGE.rglob("*.py"), *PACKAGE.glob("*.pyi")]:
        if not file.is_relative_to(TEMPLATE):
            with replacing(out / file.relative_to(PACKAGE.parent)) as partial:
                shutil.copyfile(file, partial)


def _write_notebooks(solved: dict[str, Any], out: Path, solutions: bool) -> list[str]:
    """A notebook in which someone has written is neither replaced nor removed."""
    kept = []
    for name, notebook in solved.items():
        versions = [
            (name, notebooks.student_copy(notebook), True),
            (f"solved_{name}", notebook, solutions),
        ]
        for file, version, wanted in versions:
            if (out / file).exists() and _sources(notebooks.read(out / file)) != _sources(version):
                kept.append(file)
            elif wanted:
                _write(version, out / file)
            else:
                (out / file).unlink(missing_ok=True)
    lines = ["The solved notebooks are there too, as solved_lab…"] if solutions else []
    if kept:
        lines.append(f"Changed, and so kept: {listing(kept)}. Delete one to get it afresh.")
    return lines


def _sources(notebook: Any) -> list[str]:
    return [cell.source for cell in notebook.cells if cell.source.strip()]


def _write(notebook: Any, file: Path) -> None:
    with replacing(file) as partial:
        nbformat.write(notebook, partial)


def refresh(into: Path = ROOT / "notebooks" / "labs") -> None:
    """Run the solved labs in a fresh hand-out, and save them with their outputs."""
    from nbclient import NotebookClient

    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"  # this environment's kernel, not the user's own
    with tempfile.TemporaryDirectory() as scratch:
        write_handout(Path(scratch))
        for name, notebook in notebooks.solved().items():
            NotebookClient(
                notebook,
                record_timing=False,
                store_widget_state=False,
                resources={"metadata": {"path": scratch}},
                extra_arguments=["--IPKernelApp.log_level=CRITICAL"],
            ).execute()
            for output in (o for cell in notebook.cells for o in cell.get("outputs", [])):
                details = output.get("metadata", {}).get("ironylab", {})
                if details.get("verdict", "right") != "right":
                    raise StudyError(f"{name} fails its own check. {output.data['text/plain']}")
            _write(cleaned(notebook), into / name)
