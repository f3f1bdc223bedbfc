"""`ironylab lab`: the class's ratings, the folder, and that it stands alone."""

import ast
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from support import ironylab

from ironylab.cli import main
from ironylab.errors import Note, StudyError
from ironylab.files.notebooks import tagged
from ironylab.files.project import ROOT
from ironylab.labs import data, material, notebooks
from ironylab.labs.classroom import class_ratings
from ironylab.labs.exercises import CHECKS
from ironylab.labs.handout import refresh, write_handout
from ironylab.survey.questionnaire import main_study, read_words
from ironylab.survey.store import Store

LAB_1 = "lab1_common_ground.ipynb"
LISTS = [1] * 9 + [2] * 6 + [3] * 3 + [5, 5, 8, 9]

# Runs notebooks cell by cell on what a student's machine has: no other library, no file of the
# project and no network. It prints whatever they displayed.
BARE = """
import json, os, sys, warnings
project, *files = sys.argv[1:]
absent = '''torch transformers litellm rpy2 pymer4 statsmodels sklearn papermill
    nbformat pooch joblib openpyxl filelock pyarrow helpers'''.split()

class Uninstalled:
    def find_spec(self, name, *_):
        if name in absent:
            raise ModuleNotFoundError(name, name=name)

def forbid(event, details):
    file = str(details[0]) if event == "open" else ""
    ours = file.startswith(project) and not file.startswith((sys.prefix, os.getcwd()))
    if ours or event == "socket.connect":
        raise RuntimeError(f"{event}: {details}")

sys.meta_path.insert(0, Uninstalled())
sys.addaudithook(forbid)
import IPython.display, ipywidgets, matplotlib.pyplot, pandas, seaborn
warnings.simplefilter("error", UserWarning)
matplotlib.figure.Figure.savefig = lambda *_, **__: None  # laying out pictures is slow
displayed = []
IPython.display.display = lambda bundle, raw, metadata={}: displayed.append(
    {"text": bundle["text/plain"], **metadata.get("ironylab", {})}
)
for file in files:
    with open(file, encoding="utf-8") as opened:
        for cell in json.load(opened)["cells"]:
            if cell["cell_type"] == "code":
                exec("".join(cell["source"]), globals())
                matplotlib.pyplot.close("all")
print(json.dumps(displayed))
"""


def run_bare(folder, pattern):
    command = [sys.executable, "-c", BARE, ROOT, *sorted(folder.glob(pattern))]
    result = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stderr
    return pd.DataFrame(json.loads(result.stdout.splitlines()[-1]))


def answers(name, number, seed=0):
    """One student's file: invented ratings that lean towards the answer key."""
    items = data.table("stories").query("list == @number")[["story", "condition"]]
    rows = items.merge(data.study().answer_key)
    rating = 1 + 2 * rows["signal"] + np.random.default_rng(seed).integers(0, 5, len(rows))
    return rows[["story", "condition", "task"]].assign(participant=name, rating=rating)


@pytest.fixture(scope="module")
def handed_in(tmp_path_factory):
    """25 files from 22 students, and the ratings that should be kept."""
    folder = tmp_path_factory.mktemp("class")
    own = [answers(f"name{i}@school.example", n, i) for i, n in enumerate(LISTS)]
    own[0] = own[0].head(30)
    own[1]["rating"] = own[1]["rating"].mask(own[1].index % 7 == 0)
    for i, table in enumerate(own):
        table.to_csv(folder / f"name{i}.csv", index=False, sep=",;"[i % 2], float_format="%g")
    shutil.copy(folder / "name2.csv", folder / "name2 (1).csv")
    own[3].head(20).assign(rating=1).to_csv(folder / "a first try.csv", index=False)
    own[4].assign(rating=70).to_csv(folder / "typo.csv", index=False)
    return folder, pd.concat(own).dropna()


def test_25_files_with_duplicates_gaps_and_uneven_lists(handed_in, tmp_path, capsys):
    folder, expected = handed_in
    assert len(list(folder.iterdir())) == 25
    assert main(["lab", "--out", str(tmp_path), "--ratings", str(folder), "--solutions"]) == 0
    told = capsys.readouterr().out
    assert "22 people" in told and "2 with gaps" in told and "9, 6, 3, 0, 2, 0, 0, 1, 1, 0" in told
    assert "2 submissions (duplicate)" in told
    assert "Not read: typo.csv, row 2" in told

    file = tmp_path / "data" / "class_ratings.csv"
    item = ["story", "condition", "task"]
    found = pd.read_csv(file).groupby(item)["rating"].agg(["mean", "size"])
    wanted = expected.assign(rating=(expected["rating"] - 1) / 6).groupby(item)["rating"]
    pd.testing.assert_frame_equal(found, wanted.agg(["mean", "size"]))
    assert "name" not in file.read_text(encoding="utf-8")

    shown = run_bare(tmp_path, "solved_*.ipynb")
    verdicts = shown.dropna().set_index("exercise")["verdict"]
    assert dict(verdicts) == dict.fromkeys(CHECKS, "right")
    whose = shown["text"][shown["text"].str.endswith(" raters.")]
    assert set(whose) == {"Collected, real answers: Our class (en). 22 raters."}


def test_without_ratings_the_hand_out_says_who_stands_in_and_names_no_path(tmp_path):
    assert "Simulated" in " ".join(write_handout(tmp_path))
    assert len(list(tmp_path.glob("*.ipynb"))) == 3
    assert not [f for f in tmp_path.glob("data/*") if str(ROOT).encode() in f.read_bytes()]


def test_every_model_that_is_recorded_in_english_is_there_by_name(design):
    listed = [past for past in design.recorded if (past.edition, past.language) == (2, "en")]
    panels = material.tables()["models"].query("mode == 'json'")["panel"].unique()
    assert list(panels) == [past.name for past in listed if "json" in past.modes]


def test_a_new_project_needs_no_earlier_command(tmp_path):
    assert main(["init", str(tmp_path)]) == 0
    shutil.rmtree(tmp_path / "data" / "derived", ignore_errors=True)
    result = ironylab("lab", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert len(list(tmp_path.glob("runs/labs/*.ipynb"))) == 3


def test_refreshing_runs_the_cells_in_a_hand_out(tmp_path, monkeypatch):
    data.table("steps")  # of the whole labs, before they are cut short
    notebook = notebooks.solved()[LAB_1]
    ends = [n for n, cell in enumerate(notebook.cells) if tagged(cell, "exercise")]
    notebook.cells = notebook.cells[: ends[0] + 1]
    notebook.cells[-1].outputs = []
    monkeypatch.setattr(notebooks, "solved", lambda: {LAB_1: notebook})
    refresh(tmp_path)
    fresh = (tmp_path / LAB_1).read_text(encoding="utf-8")
    assert "1.1 is right" in fresh and "questionnaire appears" in fresh and "model_id" not in fresh


def test_the_folder_of_ironylab_collect(design, tmp_path):
    survey = main_study(design, data.table("stories").assign(language="en"), read_words("en"), 1)
    store = Store(tmp_path / "answers.jsonl", survey)
    for who, pages, attentive in [
        ("a", 14, True),
        ("b", 5, True),
        ("c", 14, False),
        ("d", 0, True),
        ("e", 3, True),
    ]:
        me = {"participant": who * 32, "wording": "en-new" if who == "e" else "en-old"}
        for page in survey["lists"][store.handle("start", me)["list"]][:pages]:
            values = [row.get("expected", 4) if attentive else 7 for row in page["rows"]]
            store.handle("answer", me | {"page": page["code"], "values": values})
    ratings, lines = class_ratings([tmp_path], data.table("stories"))
    assert sorted(ratings.groupby("rater").size()) == [25, 70] and set(ratings["rating"]) == {0.5}
    assert "Left out: 1 submission (failed attention check)." in lines
    assert "Left out: 1 submission (no answers)." in lines
    assert "Left out: 1 submission (another language, source or wording than most)." in lines


def test_simulated_files_stay_simulated_and_are_not_pooled_with_real_ones(tmp_path):
    for i, source in enumerate(["simulated", "simulated", "collected"]):
        answers(f"p{i}", 1, i).assign(source=source).to_csv(tmp_path / f"{i}.csv", index=False)
    ratings, lines = class_ratings([tmp_path], data.table("stories"))
    assert set(ratings["source"]) == {"simulated"} and ratings["rater"].nunique() == 2
    assert any("another language, source" in line for line in lines)


def test_the_newest_class_file_is_used_where_it_is_enough(tmp_path, monkeypatch, capsys):
    answers("p1", 4).query("task == 'irony'").to_csv(tmp_path / "one.csv", index=False)
    ratings, _ = class_ratings([tmp_path], data.table("stories"))
    ratings.assign(rating=0).to_csv(older := tmp_path / data.CLASS_FILE)
    os.utime(older, (0, 0))
    ratings.to_csv(tmp_path / "class_ratings (1).csv")
    monkeypatch.setattr(data, "FOLDER", tmp_path)
    assert data.people(["irony"], ["grade_3"])["rating"].sum() == pytest.approx(
        ratings["rating"].sum()
    )
    assert set(data.people(["intent"], ["grade_3"])["source"]) == {"simulated"}
    told = capsys.readouterr().out
    assert "Reading `class_ratings (1).csv`" in told and "Nobody in your class rated intent" in told


def test_too_old_a_python_is_told_so():
    source = (ROOT / "ironylab" / "__init__.py").read_text()
    ast.parse(source, feature_version=(3, 7))
    older = "import sys; sys.version_info = (3, 11); import ironylab"
    result = subprocess.run([sys.executable, "-c", older], capture_output=True, text=True)
    assert "needs Python 3.12 or later" in result.stderr


def test_writing_again_keeps_a_students_work_and_the_classs_ratings(tmp_path):
    answers("p1", 1).to_csv(tmp_path / "one.csv", index=False)
    out = tmp_path / "out"
    write_handout(out, [tmp_path / "one.csv"], solutions=True)
    notebook = notebooks.read(out / LAB_1)
    notebook.cells[0].source = "My own notes"
    nbformat.write(notebook, out / LAB_1)
    before = (out / "data" / "class_ratings.csv").read_bytes()
    told = " ".join(write_handout(out))
    assert f"kept: {LAB_1}" in told and "ratings stay" in told and "stand in" not in told
    assert notebooks.read(out / LAB_1).cells[0].source == "My own notes"
    assert not list(out.glob("solved_*"))
    assert (out / "data" / "class_ratings.csv").read_bytes() == before


def test_a_hand_out_of_an_earlier_release_is_left_as_it_is(tmp_path):
    out = shutil.copytree(Path(__file__).parents[1] / "released" / "labs", tmp_path / "out")
    (out / "data").mkdir()
    (out / "data" / "catch_up.csv").write_text("exercise,code\n")
    before = {file: file.read_bytes() for file in out.rglob("*.*")}
    with pytest.raises(StudyError, match="name a new or empty folder"):
        write_handout(out)
    assert {file: file.read_bytes() for file in out.rglob("*.*")} == before


def test_the_labs_of_an_earlier_project_ask_to_be_renewed(monkeypatch):
    old = notebooks.read(Path(__file__).parents[1] / "released" / "labs" / LAB_1)
    monkeypatch.setattr(notebooks, "solved", lambda: {LAB_1: old})
    with pytest.raises(StudyError, match=r"ironylab init \."):
        list(notebooks.steps())


def test_bad_options_are_refused_before_anything_is_written(tmp_path):
    (tmp_path / "README.md").write_text("Mine")
    (tmp_path / "bad.csv").write_text(
        "participant,story,condition,task,rating\na,VI-01,x,irony,1\n"
    )
    for out, options, message in [
        (tmp_path, {}, "holds other files"),
        (tmp_path / "README.md", {}, "is a file"),
        (tmp_path / "out", {"ratings": [tmp_path / "nowhere"]}, "No file"),
        (tmp_path / "out", {"ratings": [tmp_path / "bad.csv"]}, "bad.csv, row 2, column condition"),
        (tmp_path / "out", {"ratings": [tmp_path]}, "within the folder of ratings"),
        (tmp_path / "out", {"codebook": "codebook.csv"}, "--ratings"),
    ]:
        with pytest.raises(StudyError, match=message):
            write_handout(out, **options)
    assert {file.name for file in tmp_path.iterdir()} == {"README.md", "bad.csv"}


def test_a_hand_out_stays_on_its_edition_with_the_models_that_read_it(tmp_path):
    def contents():
        stories, models = (pd.read_csv(tmp_path / f"data/{n}.csv") for n in ["stories", "models"])
        real = models.query("source == 'collected'")["rater"]
        return stories["text"].str.contains("phone").any(), set(real.str[:7])

    write_handout(tmp_path, edition=1)
    wording = pd.read_csv(file := tmp_path / "data/wording.csv")
    wording.query("name != 'edition'").to_csv(file, index=False)  # as the first release wrote it
    with pytest.warns(Note, match="edition 1 of the stories, and stays on it"):
        write_handout(tmp_path)
    assert contents() == (True, {"SmolLM2"})
    with pytest.raises(StudyError, match="name another --out"):
        write_handout(tmp_path, edition=2)
    write_handout(tmp_path := tmp_path / "new")
    assert contents() == (False, {"granite", "SmolLM3"})
