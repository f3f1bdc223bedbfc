"""Notebooks as files: what is marked in an executed one, and what belongs in a committed copy."""

import hashlib
import json
from pathlib import Path
from typing import Any

from ironylab.files.project import replacing

WIDGET = "application/vnd.jupyter.widget-view+json"


def read_json(file: Path) -> dict[str, Any]:
    """A notebook, or another of our records; empty if it is absent, or is something else."""
    try:
        found = json.loads(file.read_text(encoding="utf-8"))
    except (OSError, ValueError):
        return {}
    return found if isinstance(found, dict) else {}


def write_json(file: Path, content: dict[str, Any]) -> None:
    with replacing(file) as partial:
        partial.write_text(json.dumps(content, indent=1, ensure_ascii=False), encoding="utf-8")


def tagged(cell: Any, tag: str) -> bool:
    return tag in cell["metadata"].get("tags", [])


def sources(notebook: Any) -> list[tuple[str, list[str]]]:
    """What the cells say, with their tags, less the parameters of the last run."""
    cells = [cell for cell in notebook.get("cells", []) if not tagged(cell, "injected-parameters")]
    return [("".join(cell["source"]), cell["metadata"].get("tags", [])) for cell in cells]


def copy_unrun(source: Path, target: Path) -> None:
    """Copy a notebook without its outputs, and without the runner's record of them."""
    notebook = read_json(source)
    notebook["metadata"].pop("ironylab", None)
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cell |= {"outputs": [], "execution_count": None}
    write_json(target, notebook)


def record_in(notebook: dict[str, Any]) -> dict[str, Any]:
    """What the runner noted in a notebook that it executed."""
    return notebook.get("metadata", {}).get("ironylab", {})


def marked(notebook: Any) -> list[dict[str, Any]]:
    """The findings, notes, figures and tables that `helpers` marked, in order."""
    outputs = [output for cell in notebook["cells"] for output in cell.get("outputs", [])]
    return [
        {**output["metadata"]["ironylab"], "png": output["data"].get("image/png")}
        for output in outputs
        if "ironylab" in output.get("metadata", {})
    ]


def seal(notebook: dict[str, Any]) -> str:
    """A hash of what the cells say and show, which opening and saving them leaves the same."""
    cells = [
        ["".join(cell["source"]), ["".join(_shown(output)) for output in cell.get("outputs", [])]]
        for cell in notebook.get("cells", [])
    ]
    return hashlib.sha256(json.dumps(cells).encode()).hexdigest()


def _shown(output: dict[str, Any]) -> str | list[str]:
    return output.get("text") or output.get("data", {}).get("text/plain", "")


def is_sealed(notebook: dict[str, Any]) -> bool:
    """Whether a notebook is as the runner left it."""
    return record_in(notebook).get("seal") == seal(notebook)


def cleaned(notebook: Any) -> Any:
    """Without timings, progress bars and whatever else differs between two runs."""
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    notebook.metadata = {"kernelspec": kernel, "language_info": {"name": "python"}}
    count = 0
    for cell in notebook.cells:
        tags = cell.metadata.get("tags")
        cell.metadata = {"tags": tags} if tags else {}
        if not cell.get("execution_count"):
            continue
        count += 1
        cell.execution_count = count  # papermill's own cell of parameters leaves no gap
        cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
        for output in cell.outputs:
            if "execution_count" in output:
                output.execution_count = count
            # A widget needs its kernel; the still picture beside it does not.
            output.get("data", {}).pop(WIDGET, None)
    return notebook
