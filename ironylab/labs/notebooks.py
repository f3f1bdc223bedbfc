"""The solved notebooks, and the students' copies that are made from them.

docs/teaching.md says what the tags of their cells mean.
"""

import ast
import copy
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import nbformat

from ironylab.errors import StudyError
from ironylab.files.notebooks import tagged
from ironylab.files.project import ROOT

KINDS = ["exercise", "own", "catch-up", "show"]
PLACE = re.compile(r'^labs\.(?:check|catch_up)\("([^"]+)"\)\Z', re.M)
WHY = re.compile(r"^# Why: .*\n", re.M)  # shown only with the solution
FIRST_NAME = re.compile(r"^(\w+) =", re.M)
ROOM_FOR_NOTES = "*Your notes: double-click to write here.*"


def solved() -> dict[str, Any]:
    """Each solved notebook, by its file name."""
    folder = ROOT / "notebooks" / "labs"
    if not (files := sorted(folder.glob("lab*.ipynb"))):
        raise StudyError(f"{folder} holds no lab notebooks.")
    return {file.name: read(file) for file in files}


def read(file: Path) -> Any:
    return nbformat.read(file, as_version=4)


def steps() -> Iterator[tuple[str, str, str, str, str]]:
    """Each code cell's lab, kind, name and code, and its code in the students' copy."""
    for lab, notebook in solved().items():
        for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
            kind = next((kind for kind in KINDS if tagged(cell, kind)), "given")
            place = (FIRST_NAME if kind == "own" else PLACE).search(cell.source)
            if kind in ("exercise", "catch-up") and not place:
                raise StudyError(
                    f'{lab}, cell {cell.id}: it must end in labs.check("…") or labs.catch_up("…"). '
                    "If an earlier ironylab made this project, run `ironylab init .` first."
                )
            blank = _as_set(cell.source) if kind == "exercise" else cell.source
            yield lab, kind, place[1] if place else "", cell.source, blank


def blanked(code: str) -> str:
    """The code with three dots for every solution, and with its comments as they were."""
    values: list[ast.expr] = []
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Assign | ast.Return) and node.value:
            values += node.value.values if isinstance(node.value, ast.Dict) else [node.value]
    lines = code.encode().split(b"\n")  # the parser counts columns in bytes
    for value in sorted(values, key=lambda v: (v.lineno, v.col_offset), reverse=True):
        first, last = value.lineno - 1, (value.end_lineno or value.lineno) - 1
        before, after = lines[first][: value.col_offset], lines[last][value.end_col_offset :]
        lines[first : last + 1] = [before + b"..." + after]
    return b"\n".join(lines).decode()


def _as_set(exercise: str) -> str:
    """After a restart no code of ours is there to give a hint, but a traceback shows this line."""
    blank = blanked(WHY.sub("", exercise))
    return f"{blank}  # A NameError? Run the catch-up cell above, then this one again."


def student_copy(notebook: Any) -> Any:
    blank = copy.deepcopy(notebook)
    for cell in blank.cells:
        if tagged(cell, "exercise"):
            cell.source = _as_set(cell.source)
        elif tagged(cell, "answer"):
            cell.source = ROOM_FOR_NOTES
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    return blank
