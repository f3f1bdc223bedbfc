"""Which steps a study runs, and what a skipped one leaves behind."""

import shutil
from pathlib import Path
from typing import get_args

import nbformat
import pytest
import tiny
from tiny import OWN_STUDY, saving, write

from ironylab.errors import StudyError
from ironylab.run.needs import Need, why_not
from ironylab.run.scaffold import renew
from ironylab.run.steps import load_steps, with_companions
from ironylab.run.workspace import Workspace
from ironylab.study import load_study

project, run = tiny.project, tiny.run
STEPS = """
01_texts: {default: true, writes: [texts]}
02_plain: {default: true, needs: [no_factors], reads: [texts], writes: [fit]}
02b_crossed: {default: true, needs: [factors], reads: [texts], writes: [fit]}
03_later: {reads: [fit]}
"""
CROSSED = """format: 1
scale: {low: 0, high: 1}
baseline: a
judgement: irony
tasks: {irony: {}}
factors: {ground: [shared, hidden]}
conditions: {a: {levels: {ground: shared}}, b: {levels: {ground: hidden}}}
"""
SHOW = "print('Given:', [file.read_text() for file in Path(out).rglob('fit.csv')])"


@pytest.fixture
def companions(project):
    (project / "notebooks/steps.yml").write_text(STEPS)
    (project / "crossed.yml").write_text(CROSSED)
    write(project, "01_texts", saving("texts"))
    write(project, "02_plain", saving("fit", "extra", value=1))
    write(project, "02b_crossed", saving("fit", value=2))
    write(project, "03_later", SHOW)


def test_a_number_stands_for_its_companions(companions):
    steps = load_steps()
    assert with_companions(["2"], steps) == ["02", "02b"]
    assert with_companions(["02b_crossed", "1"], steps) == ["02b", "01"]
    with pytest.raises(StudyError, match="no step 01b"):
        with_companions(["01b"], steps)


@pytest.mark.parametrize("out", ["elsewhere", "."])
def test_a_step_that_stops_applying_leaves_nothing_to_read(companions, project, run, out):
    said = run("03", "--out", out)
    assert "[3/4] 02b_crossed: skipped, since the design has no factors\n" in said
    assert r"Given: ['fit\n1\n']" in said
    (project / out / "tables/01_extra.tex").write_text("mine")

    (project / "crossed.yml").replace(project / "study.yml")
    said = run("03", "--out", out)
    assert "02_plain: skipped" in said and r"Given: ['fit\n2\n']" in said
    assert not (project / out / "data/derived/extra.csv").exists()
    assert (project / out / "set-aside/tables/01_extra.tex").read_text() == "mine"
    assert "02_plain" not in (project / out / "report.html").read_text()
    assert "ground" in (project / out / "data/derived/design.json").read_text()
    assert (project / "notebooks/02_plain.ipynb").exists()
    assert not (project / "elsewhere/notebooks/02_plain.ipynb").exists()
    assert "running" not in run("03", "--out", out)


def test_a_file_that_a_companion_has_taken_over_is_not_cleared(companions, project, run):
    run("02", "--out", "out")
    for arguments in ["02b", "02"]:
        run(arguments, "--study", "crossed.yml", "--out", "out")
    assert "02b_crossed: up to date" in run("02", "--study", "crossed.yml", "--out", "out")
    assert (project / "out/data/derived/fit.csv").read_text() == "fit\n2\n"


def test_what_the_machine_lacks_costs_no_results_and_they_are_not_read(companions, project, run):
    run("03")
    write(project, "02_plain", "import ironylab\nraise ironylab.Skipped('There is no R.')")
    said = run()
    assert "02_plain: skipped. There is no R.\n" in said
    assert (project / "data/derived/fit.csv").exists()
    assert "03_later: skipped. It reads the results of step 02." in run("03", status=1)


@pytest.mark.parametrize(
    "text, settings, lacking",
    [
        (None, {}, "factors"),
        (None, {"no_simulation": True}, "people validation factors"),
        (None, {"humans": ["a.csv"]}, "validation factors"),
        (None, {"group_by": "l1", "validation": "v.csv"}, "people factors"),
        (
            OWN_STUDY,
            {},
            "texts our_stories models real_models people validation factors papers_design",
        ),
        (
            OWN_STUDY,
            {"stimuli": "s.csv"},
            "our_stories real_models validation factors papers_design",
        ),
        (
            CROSSED,
            {"model_ratings": ["m.csv"], "humans": ["a.csv"]},
            "texts our_stories validation answer_key no_factors papers_design",
        ),
    ],
)
def test_what_a_study_lacks(tmp_path, text, settings, lacking):
    (tmp_path / "own.yml").write_text(text or "")
    design = load_study(tmp_path / "own.yml" if text else "")
    needs = get_args(Need.__value__)
    assert {need for need in needs if why_not([need], design, settings)} == set(lacking.split())


def test_the_table_of_a_skipped_step_is_empty_only_when_that_is_asked_for(tmp_path):
    workspace = Workspace("03b", str(tmp_path))
    assert workspace.read("stimuli", optional=True)["text"].empty
    with pytest.raises(StudyError, match="is not there"):
        workspace.read("stimuli")


def test_a_released_list_of_steps_loads(project):
    released = Path(__file__).parents[1] / "released" / "steps-3b3882c.yml"
    shutil.copy(released, project / "notebooks/steps.yml")
    steps = load_steps()
    assert [number for number, step in steps.items() if step.needs_r] == ["05", "09", "10"]


def test_an_unknown_need_is_refused(project):
    (project / "notebooks/steps.yml").write_text("01_a: {needs: [stories]}")
    with pytest.raises(StudyError, match="01_a > needs > 0: Input should be 'texts'"):
        load_steps()


def test_init_sets_aside_a_notebook_whose_only_edits_are_tags_or_outputs(tmp_path, monkeypatch):
    ours, theirs = tiny.make(tmp_path / "ours"), tiny.make(tmp_path / "theirs")
    monkeypatch.setattr("ironylab.run.scaffold.ORIGINAL", ours)
    tagged, outdated, current = (f"notebooks/{name}.ipynb" for name in tiny.NAMES[:3])
    for name in [tagged, outdated, current]:
        notebook = nbformat.read(theirs / name, 4)
        notebook.cells[2].outputs = [nbformat.v4.new_output("stream", text="an hour's work")]
        notebook.cells[2].metadata.tags = ["mine"] if name == tagged else []
        nbformat.write(notebook, theirs / name)
    write(ours, tiny.NAMES[1], "print('new')")
    with pytest.warns(UserWarning, match="set-aside"):
        renew(theirs, [ours / name for name in [tagged, outdated, current]])
    for name in [f"set-aside/{tagged}", f"set-aside/{outdated}", current]:
        assert "an hour's work" in (theirs / name).read_text()
    assert "print('new')" in (theirs / outdated).read_text()
