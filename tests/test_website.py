"""The site's own code. `make site` builds the whole, and CI runs that too."""

import base64
import json
from itertools import pairwise

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from ironylab.errors import StudyError
from ironylab.files.notebooks import tagged
from ironylab.files.project import ROOT
from ironylab.labs.notebooks import solved
from website import chapters, links, manual, tutorials
from website.mathml import mathml
from website.renamed import relinked


@pytest.mark.parametrize(
    ("html", "fault"),
    [
        ('<a href="../other.html#d%E2%80%B2">', None),
        ('<a href="https://example.org"><img src="data:,"></a><a href="#">', None),
        ('<a href="other.html">', "is not in the site"),
        ('<img src="../../beside.png">', "is not in the site"),
        ('<a href="../other.html#c">', "has no such anchor"),
        ('<a href="#d′">', "has no such anchor"),
        ('<script src="//example.org/maths.js"></script>', "is loaded from outside"),
        ('<link rel="stylesheet" href="https://example.org/a.css">', "is loaded from outside"),
    ],
)
def test_a_broken_link_is_found(tmp_path, html, fault):
    site = tmp_path / "site"
    (site / "docs").mkdir(parents=True)
    (tmp_path / "beside.png").touch()
    (site / "other.html").write_text('<h2 id="d′">', encoding="utf-8")
    (site / "docs" / "page.html").write_text(html, encoding="utf-8")
    found = links.broken_links(site)
    assert [fault in line for line in found] == ([True] if fault else [])


def test_links_follow_the_pages_that_the_site_renames():
    written = "[a](../README.md#limits) [b](tutorials/1-x.md) [c](../data/README.md) [d](data.md)"
    in_site = "[a](../index.md#limits) [b](tutorials/1-x.ipynb) [c](../data/README.md) [d](data.md)"
    assert relinked(written, "docs/library") == in_site


def test_the_site_gets_no_solution_to_a_lab(tmp_path):
    manual.write_labs(tmp_path)
    manual.write_manual(tmp_path)
    for name, notebook in solved().items():
        published = json.loads((tmp_path / "notebooks" / "labs" / name).read_bytes())["cells"]
        for ours, theirs in zip(notebook.cells, published, strict=True):
            assert not theirs.get("outputs")
            if tagged(ours, "exercise") or tagged(ours, "answer"):
                assert ours.source not in "".join(theirs["source"])

    teaching = (tmp_path / "docs" / "teaching.md").read_text(encoding="utf-8")
    assert "| 2.1 |" in (ROOT / "docs" / "teaching.md").read_text(encoding="utf-8")
    assert "| 2.1 |" not in teaching and "## Changing a lab" in teaching
    with pytest.raises(StudyError, match="would publish"):
        manual.without_answers("# Teaching\n\n## The key\n\n| 2.1 | 0.90 |\n")


def test_a_figure_leads_to_its_cell_and_its_caption_stays_text(tmp_path):
    def figure(caption):
        mark = {"ironylab": {"role": "figure", "caption": caption}}
        png = base64.b64encode(caption.encode()).decode()
        return new_output("display_data", {"image/png": png}, metadata=mark)

    two = new_code_cell("two()", outputs=[figure("<b>A"), figure("B")])
    one = new_code_cell("one()", outputs=[figure("C")])
    notebook = new_notebook(cells=[new_markdown_cell("# Title"), two, one])
    figures = chapters.take_figures(notebook, "04_name", tmp_path)

    before = {after.source: cell.source for cell, after in pairwise(notebook.cells)}
    for found, cell in zip(figures, ["two()", "two()", "one()"], strict=True):
        assert f'id="{found["anchor"]}"' in before[cell]
        assert (tmp_path / "pictures" / found["picture"]).read_text() == found["caption"]
    assert "<figcaption>&lt;b&gt;A" in two.outputs[0].data["text/html"]


def test_a_tutorial_runs_again_only_when_its_code_or_its_inputs_change(tmp_path, monkeypatch):
    runs = []

    def run(code, project, name):
        runs.append([cell.source for cell in code[1:]])
        code[-1].outputs = [new_output("stream", text=f"It is in {project}.")]

    def make_project(design):
        def create(project):
            project.mkdir()
            (project / "study.yml").write_text(design)

        monkeypatch.setattr(tutorials, "create", create)

    monkeypatch.setattr(tutorials, "_run", run)
    make_project("first")
    text = "# Title\n```sh\nls\n```\nWords\n```yaml\na: 1\n```\n```python\n1 + 1\n```\nEnd"
    tutorials.executed(text, tmp_path / "kept")
    reworded = tutorials.executed(text.replace("Words", "Prose"), tmp_path / "kept")
    assert runs == [["%%bash\nset -eo pipefail\nls\n", "1 + 1"]]
    assert "Prose" in reworded.cells[-3].source
    assert reworded.cells[-2].outputs[0].text == "It is in my-study."

    make_project("second")
    tutorials.executed(text, tmp_path / "kept")
    tutorials.executed(text.replace("ls", "pwd"), tmp_path / "kept")
    assert len(runs) == 3


def test_a_formula_needs_no_script():
    assert "<mfrac>" in mathml(r" \frac{a}{b} ", display=False)
    assert 'display="block"' in mathml("\nd'\n", display=True)
