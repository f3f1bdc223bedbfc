"""The Word file: the method, the results, their tables and the main figure, in APA style."""

import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ironylab.errors import StudyError
from ironylab.files.notebooks import marked
from ironylab.report.page import lead_figure
from ironylab.report.results import Results
from ironylab.report.wording import Wording

STYLES = Path(__file__).with_name("templates") / "styles.xml"
RESULTS = ["validation_model", "anova", "sdt", "decoupling", "power_curve"]  # in their order there


def write_word(results: Results, notebooks: Iterable[Any], file: Path) -> None:
    pandoc = shutil.which("pandoc", path=Path(sys.prefix, "bin")) or shutil.which("pandoc")
    if not pandoc:
        raise StudyError("The Word file needs pandoc; install it from pandoc.org, and try again.")
    wording = Wording(results)
    marks = [mark for notebook in notebooks for mark in marked(notebook)]
    page = wording.render(
        "manuscript.html",
        methods=wording.passage("methods"),
        findings=wording.findings(name for name in RESULTS if name in results.files),
        numbered_tables=wording.passage("tables"),
        figure=lead_figure(marks),
    )
    with tempfile.TemporaryDirectory() as scratch:
        look = Path(scratch, "look.docx")
        with zipfile.ZipFile(look, "w") as archive:
            archive.write(STYLES, "word/styles.xml")
        command = [pandoc, "--from=html", f"--reference-doc={look}", f"--output={file}"]
        subprocess.run(command, input=page.encode(), check=True, cwd=results.folder)
