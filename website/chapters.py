"""The executed notebooks as chapters, with the gallery of their figures and their report."""

import base64
from pathlib import Path
from typing import Any

import nbformat
from nbformat.v4 import new_markdown_cell

from ironylab.files.project import ROOT
from ironylab.report.page import render
from ironylab.run.needs import why_not
from ironylab.run.report import current_notebooks
from ironylab.run.steps import Step, load_steps
from ironylab.study import load_study
from website.templates import filled, write
from website.tutorials import Tutorial


def write_chapters(sources: Path, verbatim: Path, tutorials: list[Tutorial]) -> list[str]:
    """Write all three, and return a line for each step whose committed results are out of date."""
    steps, design = load_steps(), load_study()
    current = {file.stem: book for file, book in current_notebooks(ROOT, steps).items()}

    notebooks, skipped, stale = {}, {}, []
    for step in steps.values():
        notebooks[step.name] = nbformat.read(step.notebook, as_version=4)
        reason = why_not(step.needs, design, step.parameters)
        if reason:
            skipped[step.name] = reason
            notebooks[step.name] = _from_a_tutorial(step, reason, tutorials)
        elif step.name not in current:
            stale.append(step.name)
    for file in sorted(ROOT.glob("notebooks/*.ipynb")):  # such as the reanalysis
        if file.stem not in notebooks:
            notebooks[file.stem] = nbformat.read(file, as_version=4)

    chapters = []
    for name, notebook in notebooks.items():
        _caption_tables(notebook)
        figures = take_figures(notebook, name, verbatim)
        chapters.append({"name": name, "figures": figures, **_opening(notebook)})
        write(sources / "notebooks" / f"{name}.ipynb", nbformat.writes(notebook))
    write(sources / "chapters.md", filled("chapters.md", chapters=chapters))
    write(sources / "gallery.md", filled("gallery.md", chapters=chapters))

    # Sphinx's menu holds only its own pages, so it gets an empty one, which the report replaces.
    write(sources / "report.md", "# Report\n")
    write(verbatim / "report.html", render(ROOT, current, stale, skipped))
    return [f"notebooks/{name}.ipynb has no current results; run `make results`." for name in stale]


def _from_a_tutorial(step: Step, reason: str, tutorials: list[Tutorial]) -> Any:
    """A step that the project's own study skips is shown as a tutorial ran it, if one did."""
    file, runner = step.notebook, None
    for tutorial in tutorials:
        for executed in tutorial.results.glob(f"notebooks/{file.name}"):
            file, runner = executed, tutorial

    notebook = nbformat.read(file, as_version=4)
    notice = filled("skipped.md", reason=reason, tutorial=runner)
    notebook.cells.insert(1, new_markdown_cell(notice))
    return notebook


def _opening(notebook: Any) -> dict[str, str]:
    """A notebook begins with its title and, in bold, its question."""
    heading, question, *_ = notebook.cells[0].source.split("\n\n")
    return {"title": heading.removeprefix("# "), "question": question.strip("*")}


def take_figures(notebook: Any, name: str, verbatim: Path) -> list[dict[str, str]]:
    """Give each saved figure a file and its caption, and its cell an anchor; and list them."""
    figures: list[dict[str, str]] = []
    cells = []
    for cell in notebook.cells:
        anchor = f"figure-{len(figures) + 1}"
        drawn = _marked(cell, "figure")
        for output in drawn:
            picture = verbatim / "pictures" / f"{name}_{len(figures) + 1}.png"
            picture.parent.mkdir(exist_ok=True)
            picture.write_bytes(base64.b64decode(output.data["image/png"]))

            figure = {**output.metadata.ironylab, "picture": picture.name, "anchor": anchor}
            output.data = {"text/html": filled("figure.html", figure=figure)}
            figures.append(figure)
        if drawn:
            cells.append(new_markdown_cell(f'<div id="{anchor}" class="drawn-below"></div>'))
        cells.append(cell)
    notebook.cells = cells
    return figures


def _caption_tables(notebook: Any) -> None:
    """A main table's caption and sources are in its mark, which Jupyter does not show."""
    for cell in notebook.cells:
        for output in _marked(cell, "table"):
            output.data["text/html"] += filled("caption.html", table=output.metadata.ironylab)


def _marked(cell: Any, role: str) -> list[Any]:
    """The cell's outputs that `helpers` marked as a "figure", or as a "table"."""
    found = []
    for output in cell.get("outputs", []):
        mark = output.get("metadata", {}).get("ironylab", {})
        if mark.get("role") == role:
            found.append(output)
    return found
