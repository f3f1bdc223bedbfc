"""A project of made-up notebooks, a few lines each, for testing the runner."""

import shutil
import sys

import nbformat
import pytest
from cells import without_a_kernel
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from ironylab import cli
from ironylab.files.project import ROOT
from ironylab.run import execute, runner
from ironylab.run.steps import load_steps

STEPS = load_steps()
NAMES = [step.name for step in STEPS.values()]
OWN_STUDY = """format: 1
scale: {low: 0, high: 1}
baseline: ironic
judgement: irony
tasks: {irony: {}}
conditions: {ironic: {signal: [irony]}, literal: {signal: []}}
"""


def saving(*names, value=1):
    """A cell that saves a table under each name, in two files. Without pandas, it is quick."""
    return f"""for name in {names}:
    for file in [Path(out, f"data/derived/{{name}}.csv"), Path(out, f"tables/01_{{name}}.tex")]:
        file.parent.mkdir(exist_ok=True)
        file.write_text(f"{{name}}\\n{{{value}}}\\n")"""


def write(project, name, *cells, parameters=""):
    """A cell is its code, or a pair of its tag and its code."""
    tagged = [("parameters", f'out = ""\nstudy = ""\n{parameters}'), "from pathlib import Path"]
    tagged += cells
    pairs = [cell if isinstance(cell, tuple) else ("", cell) for cell in tagged]
    code = [new_code_cell(text, metadata={"tags": [tag]} if tag else {}) for tag, text in pairs]
    opening, closing = new_markdown_cell(f"# {name}\n\nWhy?"), new_markdown_cell("Not much.")
    notebook = new_notebook(cells=[opening, *code, closing])
    notebook.metadata.kernelspec = {"name": "python3", "language": "python", "display_name": "P"}
    nbformat.write(notebook, project / "notebooks" / f"{name}.ipynb")


def make(project):
    for folder in ["notebooks", "data/prompts"]:
        (project / folder).mkdir(parents=True)
    for file in ["study.yml", "helpers.py", "notebooks/steps.yml"]:
        shutil.copy(ROOT / file, project / file)
    for name in NAMES:
        write(project, name)
    return project


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A tiny project that this process takes for its own."""
    folder = make(tmp_path / "project")
    for name, module in list(sys.modules.items()):
        for constant in ["ROOT", "HOME"]:
            if name.startswith(f"{runner.__package__}.") and hasattr(module, constant):
                monkeypatch.setattr(module, constant, folder)
    monkeypatch.setattr("ironylab.study.ROOT", folder)
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def run(project, capsys, monkeypatch, request):
    """`ironylab run` in that project; gives what it printed. A test may ask for real `kernels`."""
    if "kernels" not in request.fixturenames:
        monkeypatch.setattr(execute, "_papermill", without_a_kernel)

    def run(*arguments, status=0):
        found = cli.main(["run", *map(str, arguments), "--jobs", "1"])
        said = "".join(capsys.readouterr())
        assert found == status, said
        return said

    return run


@pytest.fixture
def kernels():
    """With this fixture, `run` goes through papermill."""
