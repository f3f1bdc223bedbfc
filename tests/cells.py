"""Run a notebook's cells in this process, so that a test can see and change what they use."""

import warnings

import matplotlib.pyplot as plt
import nbformat
import pytest
from papermill import PapermillExecutionError

import helpers
from ironylab import cli
from ironylab.files.project import ROOT
from ironylab.run import execute


def run_cells(step, out, until="", draw=False, edits=None, **parameters):
    """The notebook's variables, after its last cell or the one that defines `until`.

    `edits` maps pieces of its code to what a reader writes in their place.
    """
    (file,) = (ROOT / "notebooks").glob(f"{step}_*.ipynb")
    notebook = nbformat.read(file, 4)
    for old, new in (edits or {}).items():
        (cell,) = [c for c in notebook.cells if c.cell_type == "code" and old in c.source]
        cell.source = cell.source.replace(old, new)
    return _run(notebook, {"out": str(out), **parameters}, until, draw)


def _run(notebook, parameters, until="", draw=False):
    variables = {"_marked": []}
    with pytest.MonkeyPatch.context() as patch, plt.rc_context(), warnings.catch_warnings():
        patch.setattr(helpers.marks, "mark", lambda *_, **told: variables["_marked"].append(told))
        patch.setattr(helpers.marks, "show_notes", lambda: None)
        if not draw:
            patch.setattr(helpers, "save_figure", lambda *_, **__: None)
        for cell in [cell for cell in notebook.cells if cell.cell_type == "code"]:
            exec(cell.source, variables)
            if "parameters" in cell.metadata.get("tags", []):
                variables |= parameters
            if until in variables:
                break
    plt.close("all")
    return variables


def without_a_kernel(source, parameters):
    """What the runner gets from papermill, less the outputs and the seconds that a kernel takes."""
    notebook = nbformat.read(source, 4)
    for cell in notebook.cells:
        cell.get("outputs", []).clear()
    try:
        _run(notebook, parameters)
    except Exception as error:
        return notebook, PapermillExecutionError(0, 0, "", type(error).__name__, str(error), [])
    return notebook, None


def run_here(*arguments):
    """The exit status of `ironylab run`, in this process. Steps that use R need a kernel."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(execute, "_papermill", without_a_kernel)
        return cli.main(["run", *map(str, arguments), "--jobs", "1"])
