"""`ironylab init`: a project folder with the notebooks and their inputs, and no results yet."""

import shutil
from pathlib import Path

import nbformat

from ironylab.errors import StudyError
from ironylab.project import ORIGINAL

# A wheel carries the same files: see pyproject.toml.
CONTENTS = ["study.yml", "helpers.py", "docs/*.md", "data/*.*"]
CONTENTS += ["notebooks/**/*.ipynb", "notebooks/helpers.py"]
CONTENTS += [f"data/{name}/**/*.*" for name in ["stimuli", "prompts", "published", "survey"]]
CONTENTS += ["data/indirect/*.*", "data/responses/recorded/**/*.*"]
IGNORED = ["/runs/", "/.steps/", "/data/raw/", "/data/responses/*.*", "*.lock", "*.partial"]
IGNORED += ["/report.html", "__pycache__/", ".ipynb_checkpoints/"]
README = """# An ironylab study

Run `ironylab run` in this folder, and then open `report.html`.

The design is in `study.yml`, the stories in the file that it names, and the analysis in
`notebooks`; all are yours to change. Keep participants' files in `data/raw`, which git ignores. The
manual starts at [docs/getting-started.md](docs/getting-started.md).
"""


def create(folder: Path) -> None:
    if folder.is_file() or any(folder.glob("[!.]*")):
        raise StudyError(f"{folder} is not an empty folder; name a new one, so nothing is lost.")
    for file in [file for pattern in CONTENTS for file in ORIGINAL.glob(pattern)]:
        name = file.relative_to(ORIGINAL)
        if file.suffix not in (".lock", ".partial") and "/." not in f"/{name.as_posix()}":
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            copy = _copy_unrun if name.match("notebooks/*.ipynb") else shutil.copyfile
            copy(file, folder / name)
    (folder / "README.md").write_text(README, encoding="utf-8")
    with (folder / ".gitignore").open("a", encoding="utf-8") as ignored:
        print("", *IGNORED, sep="\n", file=ignored)


def _copy_unrun(source: Path, target: Path) -> None:
    notebook = nbformat.read(source, as_version=4)
    notebook.metadata.pop("ironylab", None)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    nbformat.write(notebook, target)
