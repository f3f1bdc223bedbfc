"""The 2×2 example: from its design, through people's answers, to a report and a shared folder."""

import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from factorial import DESIGN, FOLDER, MEANS, sit
from support import derived, ironylab

import ironylab as il
from ironylab.readers.exports import read_export
from ironylab.stories import build_texts
from ironylab.survey.questionnaire import read_questionnaire
from ironylab.survey.store import Store
from ironylab.survey.write import write_surveys

pytestmark = pytest.mark.filterwarnings("ignore::ironylab.errors.Note")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    shutil.copytree(FOLDER, folder := tmp_path_factory.mktemp("factorial"), dirs_exist_ok=True)
    write_surveys(folder / "survey", {"study": folder / "study.yml"})
    return folder


@pytest.fixture(scope="module")
def survey(folder):
    return read_questionnaire(folder / "survey")


def test_the_manual_shows_this_design():
    manual = (FOLDER.parents[2] / "docs" / "own-study.md").read_text(encoding="utf-8")
    assert (FOLDER / "study.yml").read_text() in manual


@pytest.fixture(scope="module")
def results(folder, survey):
    store, rng = Store(folder / "answers.jsonl", survey), np.random.default_rng(1)
    for number in range(40):
        sit(store, number, rng)
    command = "run 05 --study study.yml --humans answers.jsonl --keep age --out results"
    result = ironylab(*command.split(), cwd=folder)
    assert result.returncode == 0, result.stderr
    return folder / "results"


def test_planted_effects_are_recovered_and_no_others(results):
    tests = derived(results, "anova").set_index(["task", "term"])["p"]
    assert (tests["irony"] < 0.01).all() and (tests["believed"] < 0.01).all()
    assert (tests["polite"] < 0.05).to_dict() == {
        "ground": False,
        "outcome": True,
        "ground:outcome": False,
    }
    cells = derived(results, "marginal_means").merge(DESIGN.levels)
    for row in cells.itertuples():
        assert abs(row.mean - MEANS[row.task][row.condition]) < 3 * row.se
    simple = derived(results, "contrasts").query("task == 'irony' and factor == 'ground'")
    assert len(cells) == 12 and simple["estimate"].tolist() == pytest.approx([0, 1.4], abs=0.2)


def test_the_report_is_about_what_the_study_has(results, folder):
    page = (results / "report.html").read_text()
    first = page[: page.index("<nav>")]
    assert "The effect of ground depended on outcome" in first and "by ground and outcome" in first
    assert "<tbody></tbody>" not in page
    assert not (results / "data/derived/model_ratings.csv").exists()
    assert len(read_export([folder / "answers.jsonl"], DESIGN, []).set_aside) == 0


@pytest.fixture(scope="module")
def shared(results):
    result = ironylab("share", results, "--out", results.with_name("osf"))
    assert result.returncode == 0, result.stderr
    return results.with_name("osf")


def test_the_shared_folder_is_described_and_holds_nothing_private(shared, results):
    data = pd.read_csv(shared / "data/study-ratings_data.csv")
    described = json.loads((shared / "dataset_description.json").read_text())["variableMeasured"]
    assert [variable["name"] for variable in described] == list(data) and "age" not in data
    assert len(data) == 40 * 8 * 3 and data["answer"].max() > 80
    word = zipfile.ZipFile(shared / "documentation/methods.docx").read("word/document.xml").decode()
    assert "We analysed the answers of 40 people" in word and word.count("<w:tbl>") >= 3
    texts = "".join(file.read_text(errors="ignore") for file in shared.rglob("*.*")) + word
    private = ["prolific0", str(results.parent), derived(results, "human_ratings")["rater"][0]]
    assert [text for text in private if text in texts] == []
    again = il.load_study(shared / "materials/study.yml")
    assert build_texts(again).equals(build_texts(DESIGN)) and again.tasks == DESIGN.tasks
    assert "not an empty folder" in ironylab("share", results, "--out", shared).stderr


def test_the_r_script_gives_the_same_estimates(shared, results, tmp_path):
    shutil.copytree(shared, tmp_path, dirs_exist_ok=True)
    rscript = Path(sys.executable).with_name("Rscript")
    subprocess.run([rscript, "analysis/refit.R"], cwd=tmp_path, check=True, capture_output=True)
    theirs, ours = pd.read_csv(tmp_path / "results/refitted.csv"), derived(results, "mixed_models")
    for column in ["estimate", "se"]:
        assert theirs[column].tolist() == pytest.approx(ours[column].tolist(), abs=0.003)
