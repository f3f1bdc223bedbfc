"""Run a notebook's cells in this process, so that a test can see and change what they use."""

import warnings

import matplotlib.pyplot as plt
import nbformat
import pytest

import helpers
from ironylab.files.project import ROOT


def run_cells(step, out, until="", draw=False, edits=None, **parameters):
    """The notebook's variables, after its last cell or the one that defines `until`.

    `edits` maps pieces of its code to what a reader would write in their place.
    """
    (file,) = (ROOT / "notebooks").glob(f"{step}_*.ipynb")
    cells = [cell for cell in nbformat.read(file, 4).cells if cell.cell_type == "code"]
    for old, new in (edits or {}).items():
        [cell] = [cell for cell in cells if old in cell.source]
        cell.source = cell.source.replace(old, new)
    variables = {"_marked": []}
    with pytest.MonkeyPatch.context() as patch, plt.rc_context(), warnings.catch_warnings():
        patch.setattr(helpers.marks, "mark", lambda *_, **told: variables["_marked"].append(told))
        patch.setattr(helpers.marks, "show_notes", lambda: None)
        if not draw:
            patch.setattr(helpers, "save_figure", lambda *_, **__: None)
        for cell in cells:
            exec(cell.source, variables)
            if "parameters" in cell.metadata.get("tags", []):
                variables |= {"out": str(out), **parameters}
            if until in variables:
                break
    plt.close("all")
    return variables


def findings(variables):
    return " ".join(text for told in variables["_marked"] for text in told.get("sentences", []))
