"""The package's shape: which way imports point, and what the manual and the notebooks promise."""

import ast
import doctest
import inspect
import json
import re
from importlib import import_module
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd
import pytest

import ironylab as il
from ironylab.files.project import PACKAGE, ROOT

LAYERS = ["errors arguments prose files", "stats", "names study ratings", "stories published"]
LAYERS += ["survey readers llm simulate", "analysis", "figures", "report"]
LAYERS += ["audit outside labs", "run cli"]
LEVEL = {place: n for n, layer in enumerate(LAYERS) for place in layer.split()}
DOCUMENTED = ["", ".prose", ".published", ".stories", ".llm", ".readers", ".simulate", ".audit"]
DOCUMENTED += [".outside", ".outside.indirect", ".figures.indirect", ".labs"]
MODULES = {
    module.__name__: module for module in map(import_module, (f"ironylab{n}" for n in DOCUMENTED))
}
PUBLIC = [f"{module}.{name}" for module in MODULES for name in MODULES[module].__all__]
MANUAL = "".join(page.read_text(encoding="utf-8") for page in (ROOT / "docs").glob("*.md"))


def imports(code):
    """Each name that some code imports from the package, anywhere in it, with its local name."""
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                name = f"{node.module}.{alias.name}" if hasattr(node, "module") else alias.name
                if name.split(".")[0] == "ironylab":
                    yield name, alias.asname or alias.name


def test_imports_point_one_way_over_the_whole_tree():
    upwards = [
        (file.name, name)
        for file in PACKAGE.rglob("*.py")
        if (place := file.relative_to(PACKAGE).parts[0].removesuffix(".py")) != "__init__"
        for name, _ in imports(file.read_text(encoding="utf-8"))
        if "." in name and LEVEL[name.split(".")[1]] > LEVEL[place]
    ]
    assert upwards == []


@pytest.mark.parametrize(
    "file", sorted(ROOT.glob("notebooks/**/[0-9lr]*.ipynb")), ids=lambda f: f.stem
)
def test_a_notebook_uses_only_documented_names(file):
    cells = json.loads(file.read_bytes())["cells"]
    code = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    used = set()
    for name, local in imports(code):
        parts = re.findall(rf"(?<![\w./]){local}\.(\w+)", code) if name in MODULES else []
        used |= {f"{name}.{part}" for part in parts} if name in MODULES else {name}
    assert used and used - set(PUBLIC) == set() and "globals()" not in code


@pytest.mark.filterwarnings("ignore::ironylab.errors.Note")
@pytest.mark.parametrize("name", PUBLIC)
def test_a_public_name_is_in_the_manual_and_its_example_runs(name, design, monkeypatch):
    module, _, short = name.rpartition(".")
    assert re.search(rf"`([\w.]+\.)?{short}\b", MANUAL)
    if not inspect.isfunction(function := getattr(MODULES[module], short)):
        return
    text, ratings = inspect.getdoc(function), il.load_ratings(ROOT)
    assert [
        p for p in inspect.signature(function).parameters if not re.search(rf"\b{p}\b", text)
    ] == []
    given = {"il": il, "pd": pd, "study": design, "ratings": ratings, "results": ROOT}
    given |= {
        "people": ratings.query("kind == 'human'"),
        "cases": Path(__file__).with_name("cases"),
    }
    monkeypatch.chdir(ROOT)
    example = doctest.DocTestParser().get_doctest(text, given, name, None, 0)
    with plt.rc_context():
        outcome = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(example)
    assert outcome.attempted and not outcome.failed
