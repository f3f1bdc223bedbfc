"""Save a notebook's tables and figures, and mark them for the report."""

from pathlib import Path
from typing import Literal

import pandas as pd
from matplotlib.figure import Figure

from ironylab import errors, prose, ratings
from ironylab.files import tables, text
from ironylab.report import latex, marks, pictures
from ironylab.run.results import TABLES
from ironylab.run.workspace import Workspace

# Where the report puts a figure or table: on its first screen, in its main part, or folded away.
# "first" is on the first screen too, and puts its step before all others.
type Rank = Literal["first", "lead", "main", "more"]
type Source = pd.DataFrame | str  # a table with the columns panel and source, or plain words

_workspace: Workspace


def begin(step: str, out: str, encoding: str = "") -> None:
    """Send this step's results to `out`, and show the library's notes in the notebook."""
    global _workspace
    _workspace = Workspace(step, out)
    text.use_encoding(encoding)
    marks.show_notes()


def logs(responses: str = "") -> Path:
    """The folder of the response logs: the one named, or else that of the results."""
    return Path(responses).expanduser() if responses else _workspace.logs


def load_table(name: str, optional: bool = False) -> pd.DataFrame:
    """An earlier step's table. An `optional` one is empty if its step was skipped."""
    return _workspace.read(name, optional)


def load_ratings() -> pd.DataFrame:
    """People's and models' ratings, less the missing ones."""
    people = load_table("human_ratings", optional=True)
    models = load_table("model_ratings", optional=True)
    if people.empty and models.empty:
        raise errors.StudyError(
            "There are no ratings. Give --humans, --model or --model-ratings; or, if you are "
            "running this notebook by hand, run notebooks 01 to 03 first."
        )
    return ratings.stacked(people, models)


def save_table(table: pd.DataFrame, name: str, decimals: int = 8) -> None:
    """Save a table as CSV, without the last digits, in which processors differ."""
    with _workspace.writing() as folder:
        tables.write_table(tables.rounded(table, decimals), folder / TABLES / f"{name}.csv")


def saved(name: str) -> Path:
    """The file of a table that this step has saved."""
    return _workspace.folder / TABLES / f"{name}.csv"


def save_figure(
    figure: Figure | None, name: str, caption: str, *sources: Source, rank: Rank = "more"
) -> None:
    """Save a figure as PNG and PDF, and show it. The library's name their own sources."""
    if figure is None:  # there was nothing to draw, and a note has said why
        return
    credit = prose.credit(*sources) if sources else figure.get_supxlabel()
    if sources:
        pictures.sign(figure, credit)
    file = f"figures/{_workspace.step}_{name}.png"
    with _workspace.writing() as folder:
        preview = marks.picture(pictures.save(figure, folder / file), caption)
    marks.mark(preview, "figure", caption=caption, sources=credit, rank=rank, file=file)


def main_table(
    table: pd.DataFrame, name: str, caption: str, *sources: Source, rank: Rank = "more"
) -> None:
    """Display a table, put it in the report, and save it as LaTeX."""
    if table.empty:
        return
    cells, credit = prose.formatted(table), prose.credit(*sources)
    with _workspace.writing() as folder:
        (folder / "tables").mkdir()
        file = folder / "tables" / f"{_workspace.step}_{name}.tex"
        written = latex.table(cells, f"{caption} {credit}", name)
        file.write_text(written, encoding="utf-8", newline="\n")
    content = {"head": list(cells), "rows": cells.to_numpy().tolist()}
    marks.mark(marks.table(cells), "table", caption=caption, sources=credit, rank=rank, **content)


def show(table: pd.DataFrame, digits: int = 2) -> None:
    """Display a table, rounded, with its index if that has names."""
    if not table.empty:
        marks.mark(marks.table(prose.formatted(table, digits)))


def headline(*sentences: str) -> None:
    """Say the result of a step of your own, here and on the report's first screen."""
    if sentences:
        marks.mark(marks.sentences(*sentences), "headline", sentences=sentences)


def note(words: str) -> None:
    """Display a warning, or why something is skipped. The runner repeats it in the terminal."""
    errors.note(words)
