"""Run each page of docs/tutorials in a fresh project, and show what its code printed and drew.

A tutorial is plain Markdown. Its `sh` and `python` blocks are run in order, and any error stops
the build. The site also gets the report of a run with `--out results`.
"""

import hashlib
import os
import re
import shutil
import sys
import tempfile
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from ironylab.errors import StudyError
from ironylab.files.project import PACKAGE, ROOT, fingerprint
from ironylab.run.scaffold import create
from website.templates import filled, write

BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```\n", re.MULTILINE | re.DOTALL)
PROJECT = "my-study"
# A note is shown as Python shows it, less the path of the file that raised it.
PRELUDE = """\
import warnings
warnings.showwarning = lambda message, kind, *place: print(f"{kind.__name__}: {message}")
"""


class Tutorial(NamedTuple):
    name: str
    title: str
    results: Path  # what it wrote with `--out results`, if anything


def write_tutorials(sources: Path, verbatim: Path, cache: Path) -> list[Tutorial]:
    tutorials = []
    for page in sorted(ROOT.glob("docs/tutorials/*.md")):
        text = page.read_text(encoding="utf-8")
        kept = cache / page.stem
        notebook = executed(text, kept)

        report = kept / "results" / "report.html"
        if report.exists():
            copy = f"{page.stem}-report.html"
            write(verbatim / "docs" / "tutorials" / copy, report.read_text(encoding="utf-8"))
            notebook.cells.append(new_markdown_cell(filled("its-report.html", file=copy)))

        write(sources / "docs" / "tutorials" / f"{page.stem}.ipynb", nbformat.writes(notebook))
        title = text.splitlines()[0].removeprefix("# ")
        tutorials.append(Tutorial(page.stem, title, kept / "results"))
    write(sources / "tutorials.md", filled("tutorials.md", tutorials=tutorials))
    return tutorials


def as_notebook(text: str) -> Any:
    """A tutorial's cells. A shell block is shown as it was written, and run by a hidden cell."""
    cells = [new_code_cell(PRELUDE, metadata={"tags": ["remove-cell"]})]
    start = 0
    for block in BLOCK.finditer(text):
        language, code = block.groups()
        if language == "sh":
            cells.append(new_markdown_cell(text[start : block.end()]))
            hidden = {"tags": ["remove-input"]}
            cells.append(new_code_cell(f"%%bash\nset -eo pipefail\n{code}", metadata=hidden))
        else:
            cells.append(new_markdown_cell(text[start : block.start()]))
            cells.append(new_code_cell(code.rstrip()))
        start = block.end()
    cells.append(new_markdown_cell(text[start:]))
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    return new_notebook(cells=cells, metadata={"kernelspec": kernel})


def executed(text: str, kept: Path) -> Any:
    """The tutorial with its outputs, which are taken from `kept` if nothing behind them changed."""
    notebook = as_notebook(text)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch).resolve() / PROJECT
        create(project)
        saved = kept / f"{_cache_key(code, project)}.ipynb"
        if not saved.exists():
            print(f"Running the tutorial {kept.name}…", flush=True)
            shutil.rmtree(kept, ignore_errors=True)
            _run(code, project, kept.name)
            if (project / "results").exists():
                shutil.copytree(project / "results", kept / "results")
            outputs = nbformat.writes(new_notebook(cells=code))
            write(saved, outputs.replace(str(project), PROJECT))

    for cell, ran in zip(code, nbformat.read(saved, as_version=4).cells, strict=True):
        # Progress bars go to stderr.
        cell.outputs = [output for output in ran.outputs if output.get("name") != "stderr"]
    return notebook


def _cache_key(code: list[Any], project: Path) -> str:
    """A hash of the code, the project's files, the package and the libraries' versions."""
    files = [file for file in project.rglob("*.*") if not file.is_relative_to(project / "docs")]
    files += [file for file in PACKAGE.rglob("*.*") if "__pycache__" not in file.parts]
    parts = [cell.source for cell in code]
    parts += sorted(fingerprint(file) for file in files if file.is_file())
    parts += sorted({f"{each.name} {each.version}" for each in metadata.distributions()})
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:16]


def _run(code: list[Any], project: Path, name: str) -> None:
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"  # this environment's kernel, not the user's own
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    client = NotebookClient(
        new_notebook(cells=code),
        kernel_name="python3",
        resources={"metadata": {"path": str(project)}},
        startup_timeout=300,
        coalesce_streams=True,  # or a path could be cut in two
        extra_arguments=["--IPKernelApp.log_level=CRITICAL"],
    )
    try:
        client.execute(env=os.environ | {"PATH": path})
    except CellExecutionError as error:
        raise StudyError(f"The tutorial {name} fails. {error}") from None
