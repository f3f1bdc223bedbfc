"""Models' files take the same road as people's, and may hold probabilities."""

import shutil

import pandas as pd
import pytest

import ironylab as il
from ironylab.files.project import ROOT

FILES = ROOT / "tests/cases/files"
STUDY = il.load_study(FILES / "study.yml")
ON_THE_SCALE = FILES / "models-on-the-scale" / "models.csv"

pytestmark = pytest.mark.filterwarnings("ignore::ironylab.errors.Note")


@pytest.fixture
def read(tmp_path):
    def read(*rows, header="model,story,condition,rating"):
        (tmp_path / "m.csv").write_text("\n".join([header, *rows]))
        return il.read_models(tmp_path / "m.csv", STUDY)

    return read


def test_points_of_the_scale_and_unnumbered_repeats():
    with pytest.warns(il.Note, match="each rating counts as a repeat"):
        ratings = il.read_models(ON_THE_SCALE, STUDY)
    means = ratings.groupby("condition")["rating"].mean()
    assert means.to_dict() == pytest.approx({"sincere": 1 / 12, "ironic": 10 / 12})
    assert ratings["repeat"].tolist() == [0, 1, 2] * 4 and set(ratings["rater"]) == {"model-a"}


def test_each_file_of_a_folder_has_its_own_kind_of_answer(tmp_path):
    shutil.copy(ON_THE_SCALE, tmp_path)
    other = {"Model": ["model-b"], "Item": "bus", "Condition": "Ironic", "Rating": 0.25}
    pd.DataFrame(other).to_excel(tmp_path / "other.xlsx", index=False, startrow=2)
    ratings = il.read_models(tmp_path, STUDY)
    assert ratings.groupby("rater")["rating"].max().tolist() == [1, 0.25]


@pytest.mark.parametrize(
    "cells, ratings",
    [
        (["0", "1"], [0, 1]),
        (["1", "0.5"], [1, 0.5]),
        (["1", "2"], [0, 0.25]),
        (["yes", "100%"], [1, 1]),
        (["Strongly disagree", "5 - surely"], [0, 1]),
    ],
)
def test_a_files_ratings_are_probabilities_or_points(read, cells, ratings):
    rows = [f"m,{story},ironic,{cell}" for story, cell in zip("ab", cells, strict=True)]
    assert read(*rows)["rating"].tolist() == ratings


@pytest.mark.parametrize(
    "cells, sentence",
    [
        ("1 1 1", "Every rating in m.csv is 0 or 1, which could be a probability or a point"),
        ("0.1 0.4 2", "row 4, column rating: '2' is not a number from 0 to 1"),
        ("2 4 0.5", "row 4, column rating: '0.5' is not a whole number from 1 to 5"),
    ],
)
def test_a_file_that_is_not_clearly_one_or_the_other_is_refused(read, cells, sentence):
    with pytest.raises(il.StudyError, match=sentence):
        read(
            *(f"m,{story},ironic,{cell}" for story, cell in zip("abc", cells.split(), strict=True))
        )


def test_one_model_in_two_languages_or_panels_is_not_repeating_itself(read):
    rows = ["m,a,ironic,0.1,en,", "m,a,ironic,0.2,zh,", "m,a,ironic,0.3,en,01"]
    ratings = read(*rows, header="model,story,condition,rating,language,panel")
    assert ratings["panel"].tolist() == ["Models (en)", "Models (zh)", "01"]
    assert ratings["repeat"].tolist() == [0, 0, 0]


@pytest.mark.parametrize("files", ["", []])
def test_naming_no_file_is_a_clear_error(files, design):
    with pytest.raises(il.StudyError, match="No file is named"):
        il.read_models(files, design)
