"""What a run may replace in a results folder, what it repeats, and what work by hand leaves be."""

import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pandas as pd
import papermill
import pytest
import tiny
from nbclient import NotebookClient
from tiny import saving, write

from ironylab.errors import Note, StudyError
from ironylab.run import execute, job
from ironylab.run.results import ResultFiles
from ironylab.run.workspace import Workspace
from ironylab.survey.write import write_surveys

project, run, kernels = tiny.project, tiny.run, tiny.kernels
RELEASED = Path(__file__).parents[1] / "released" / "results"
FIRST, SECOND = "01_stimuli", "02_query_models"


def ran(said):
    return sorted(re.findall(r"(\d\d)_\w+: running", said))


def contents(folder):
    files = [file for file in folder.rglob("*") if file.is_file()]
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def put(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def test_the_users_own_files_are_left_alone_or_set_aside(project, run, tmp_path):
    write(project, FIRST, saving("a"))
    beside = dict.fromkeys(["figures/01_mine.png", "tables/01_mine.tex", "x.2.partial"], b"mine")
    beside["notebooks/01_notes.ipynb"] = b"{}"
    names = ["report.html", "tables/01_a.tex", "data/derived/a.csv", f"notebooks/{FIRST}.ipynb"]
    in_the_way = {name: name.encode() for name in names}
    put(out := tmp_path / "out", beside | in_the_way)
    said = run("01", "--out", out)
    assert beside.items() <= contents(out).items() and contents(out / "set-aside") == in_the_way
    assert all(f"set-aside/{name}" in said for name in names)
    assert (out / "data/derived/a.csv").read_text() == "a\n1\n"
    assert "set-aside" not in run("01", "--out", out)


def test_ours_is_replaced_and_cleared_unless_it_was_changed(project, run, tmp_path):
    write(project, FIRST, saving("a", "b", "c"))
    run("01", "--out", out := tmp_path / "out")
    report = (out / "report.html").read_bytes().replace(b"Contents", b"Inhalt")
    changed = {"tables/01_a.tex": b"a", "tables/01_b.tex": b"b", "report.html": report}
    put(out, changed | {"set-aside/tables/01_a.tex": b"earlier"})
    shutil.rmtree(out / ".steps")  # as in a clone, or a folder that came by mail
    write(project, FIRST, saving("a", value=2))
    run("01", "--out", out)
    changed |= {"tables/01_a (2).tex": b"a", "tables/01_a.tex": b"earlier"}
    assert contents(out / "set-aside") == changed
    assert set(contents(out / "tables")) == {"01_a.tex"}
    assert set(contents(out / "data/derived")) == {"a.csv", "design.json"}


def test_nothing_in_a_folder_of_the_first_release_is_lost(project, run, tmp_path):
    before = contents(shutil.copytree(RELEASED, out := tmp_path / "out"))
    write(project, FIRST, saving("first", value=2))
    run("01", "--out", out)
    results = [data for name, data in before.items() if not name.startswith(".steps")]
    assert set(results) <= set(contents(out).values())


def test_a_file_that_is_open_elsewhere_stops_the_whole_step(tmp_path, monkeypatch):
    put(
        tmp_path,
        {f"{folder}/{name}": folder.encode() for folder in ["draft", "out"] for name in "ab"},
    )
    plain = Path.open

    def as_on_windows(file, mode="r", *arguments, **options):
        if file == tmp_path / "out/b" and "+" in mode:
            raise PermissionError
        return plain(file, mode, *arguments, **options)

    monkeypatch.setattr(Path, "open", as_on_windows)
    with pytest.raises(StudyError, match="out/b: it is open in another program"):
        ResultFiles(tmp_path / "out").publish(tmp_path / "draft", ["a", "b"])
    assert contents(tmp_path / "out") == {"a": b"out", "b": b"out"}


def test_a_kernel_whose_port_was_taken_is_started_again(project, run, kernels, monkeypatch):
    failures, plain = (
        [RuntimeError("Kernel died before replying to kernel_info")],
        papermill.execute_notebook,
    )

    def flaky(*arguments, **options):
        if failures:
            raise failures.pop()
        return plain(*arguments, **options)

    monkeypatch.setattr(papermill, "execute_notebook", flaky)
    assert "01_stimuli: done" in run("01")
    failures += [RuntimeError("Kernel died before replying to kernel_info")] * execute.STARTS
    assert "its kernel did not start" in run("01", "--force", status=1)


def test_a_crash_leaves_the_results_and_a_refusal_leaves_its_reasons(project, run):
    write(project, FIRST, saving("a"))
    run("01")
    write(project, FIRST, saving("a", value=2), "1 / 0")
    assert "ZeroDivisionError" in run("01", status=1)
    assert (project / "data/derived/a.csv").read_text() == "a\n1\n"
    write(
        project,
        FIRST,
        saving("a", value=3),
        "import ironylab\nraise ironylab.StudyError('See a.csv.')",
    )
    assert f"{FIRST}.ipynb failed: See a.csv." in run("01", status=1)
    assert (project / "data/derived/a.csv").read_text() == "a\n3\n"
    write(project, FIRST, saving("a", value=4))
    assert "set-aside" not in run("01")


def test_a_dead_kernel_and_a_notebook_of_an_earlier_version_are_explained(project, run, kernels):
    write(project, FIRST, "import os\nos._exit(1)")
    assert "its kernel died" in run("01", status=1)
    write(project, FIRST, "from ironylab.run.keeping import TABLES")
    assert "`ironylab init .`" in run("01", status=1)


def test_a_notebook_saved_during_a_run_is_kept(project, run):
    save = f"""file = Path("notebooks/{FIRST}.ipynb")
file.write_text(file.read_text().replace("Not " + "much.", "Saved " + "meanwhile."))"""
    write(project, FIRST, save)
    assert "You saved the notebook meanwhile" in run("01")
    assert "Saved meanwhile." in (project / "notebooks" / f"{FIRST}.ipynb").read_text()


def test_a_step_of_ones_own_is_given_just_the_tables_that_it_declares(project, run):
    write(project, FIRST, saving("stimuli", "lists"))
    write(project, "20_mine", "print('Given:', [f.name for f in Path(out).rglob('*.csv')])")
    with (project / "notebooks/steps.yml").open("a") as steps:
        steps.write("\n20_mine: {reads: [lists]}\n")
    said = run("20")
    assert ran(said) == ["01", "20"] and "Given: ['lists.csv']" in said
    (project / "notebooks/20_mine.ipynb").unlink()
    assert "rename it in notebooks/steps.yml" in run("20", status=1)


def test_what_makes_a_step_run_again(project, run, tmp_path, monkeypatch):
    (lme4 := tmp_path / "DESCRIPTION").write_text("Version: 1")
    monkeypatch.setattr(job, "_r_packages", lambda: [lme4.read_text()])
    (project / "notebooks/steps.yml").write_text(f"{FIRST}: {{uses_r: true, files: [data/*.txt]}}")
    put(tmp_path, {"raw/people.csv": b"", "project/mine.py": b""})
    write(project, FIRST, parameters="humans = []")
    arguments = ["01", "--humans", tmp_path / "raw/people.csv", "--out", out := tmp_path / "out"]
    run(*arguments)
    written = (out / "report.html").stat().st_mtime_ns
    (tmp_path / "raw/notes.txt").touch()
    assert ran(run(*arguments)) == [] and (out / "report.html").stat().st_mtime_ns == written
    for change in [
        lambda: monkeypatch.setenv("IRONYLAB_SALT", "a secret"),
        lambda: (tmp_path / "raw/Codebook.csv").touch(),
        lambda: (project / "data/declared.txt").touch(),
        lambda: lme4.write_text("Version: 2"),
        lambda: (project / "mine.py").write_text("changed = True"),
    ]:
        change()
        assert ran(run(*arguments)) == ["01"]
    assert b"a secret" not in b"".join(contents(out).values())


def test_a_change_reruns_just_what_depends_on_it(project, run):
    write(project, FIRST, saving("stimuli"))
    write(project, SECOND, saving("b"))
    run("02")
    (project / "study.yml").touch()
    assert ran(run("02", "--out", ".")) == []
    write(project, FIRST, saving("stimuli"), "'The same table, so 02 has no cause to run.'")
    assert ran(run("02")) == ["01"]
    (project / "data/derived/b.csv").unlink()
    assert ran(run("02")) == ["02"]
    write(project, FIRST, saving("stimuli", value="seed"), parameters="seed = 1")
    run("02", "--out", "other")
    assert ran(run("02", "--out", "other", "-p", "seed", "3")) == ["01", "02"]


def test_the_files_that_hold_rs_versions_are_found():
    assert len(set(job._r_packages()) - {"absent"}) == len(job.R_PACKAGES)


def test_a_run_with_nothing_to_do_imports_nothing_heavy(project, run):
    run("01")
    code = "import sys; from ironylab import cli; cli.main(['run', '01']); print(*sys.modules)"
    said = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "up to date" in said
    assert not {"pandas", "numpy", "nbformat", "papermill", "jinja2"} & set(said.split())


def test_by_hand_nothing_in_a_results_folder_changes(project, run, kernels, tmp_path, monkeypatch):
    write(project, FIRST, saving("stimuli"))
    doubled = "helpers.save_table(helpers.load_table('stimuli') * 2, 'b');"
    write(project, SECOND, "import helpers\nhelpers.begin('02', out)", doubled)
    run("02", "--out", out := tmp_path / "out")
    before = contents(out)
    executed = nbformat.read(out / "notebooks" / f"{SECOND}.ipynb", 4)
    executed.cells[-2].source = executed.cells[-2].source.replace("* 2", "* 3")
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    NotebookClient(executed, resources={"metadata": {"path": out / "notebooks"}}).execute()
    [draft] = (project / "runs").iterdir()
    assert contents(out) == before and (draft / "data/derived/b.csv").read_text() == "stimuli\n3\n"
    assert f"writes to runs/{draft.name}" in executed.cells[3].outputs[0].text


def test_by_hand_the_newer_table_is_read(project, capsys):
    workspace = Workspace("04", "")
    assert workspace.logs == project / "data/responses"
    kept, copy = (folder / "data/derived/a.csv" for folder in (project, project / "runs/by-hand"))
    for later, file in enumerate([kept, copy, kept]):
        put(file.parent, {file.name: b"a\n%d" % later})
        os.utime(file, (0, time.time() + later))
        pd.testing.assert_frame_equal(workspace.read("a"), pd.DataFrame({"a": [later]}))
    assert capsys.readouterr().out.count("newer than the results") == 1


@pytest.mark.filterwarnings("error::ironylab.errors.Note")
def test_plain_papermill_replaces_its_own_file_and_sets_an_edited_one_aside(tmp_path):
    def save(text):
        with Workspace("04", str(tmp_path)).writing() as folder:
            put(folder, {"tables/04_a.tex": text})

    save(b"first")
    save(b"second")
    put(tmp_path, {"tables/04_a.tex": b"mine"})
    with pytest.warns(Note, match="set-aside/tables/04_a.tex"):
        save(b"third")
    assert contents(tmp_path / "tables") == {"04_a.tex": b"third"}
    assert contents(tmp_path / "set-aside") == {"tables/04_a.tex": b"mine"}


def test_survey_sets_a_codebook_of_the_users_aside_and_stays_on_its_edition(tmp_path):
    put(tmp_path, {"codebook.csv": b"mine", "consent.txt": b"You may stop."})
    assert "set-aside/codebook.csv" in write_surveys(tmp_path, {"edition": 1})[0]
    first = (tmp_path / "codebook.csv").read_bytes()
    with pytest.warns(Note, match="edition 1 of the stories, and stays on it"):
        write_surveys(tmp_path, {}, consent=str(tmp_path / "consent.txt"))
    assert contents(tmp_path / "set-aside") == {"codebook.csv": b"mine"}
    assert (tmp_path / "codebook.csv").read_bytes() == first
    assert not (tmp_path / "earlier").exists()
    with pytest.raises(StudyError, match="name another --out"):
        write_surveys(tmp_path, {"edition": 2})
