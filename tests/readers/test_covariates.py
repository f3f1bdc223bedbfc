"""Studies that are not the paper's: further columns, one task, sliders, and no stories file."""

from pathlib import Path

import pandas as pd
import pytest

from ironylab.errors import StudyError
from ironylab.readers.exports import read_export
from ironylab.study import Scale, load_study

CASES = Path(__file__).parents[1] / "cases"
DESIGN, YES_NO = load_study(CASES / "study.yml"), load_study(CASES / "yes-no" / "study.yml")
GROUPS = CASES / "two-groups" / "answers.csv"


@pytest.fixture
def read(tmp_path):
    def read(text, design=DESIGN, **options):
        (tmp_path / "a.csv").write_text(text)
        return read_export([tmp_path], design, [], **options)

    return read


def test_a_column_that_splits_people_is_named_until_it_is_kept():
    assert read_export([GROUPS], DESIGN, []).splits == ["group"]
    export = read_export([GROUPS], DESIGN, [], keep=["Group ", "YEARS"])
    truth = pd.read_csv(GROUPS).groupby("participant")[["group", "years"]].first()
    assert export.people.set_index("participant")[list(truth)].to_dict() == truth.to_dict()
    assert export.splits == []


def test_a_column_that_varies_within_a_person_joins_the_answers(read):
    text = "participant,story,condition,irony,intent,Reading time,Training,Sex\n"
    text += (
        "P1,a,lie,1,2,1.5,None,F\nP1,b,lie,3,4,NA,,F\nP2,a,lie,5,1,7,Some,M\nP2,b,lie,5,1,8,,M\n"
    )
    export = read(text, keep=["reading_time", "training", "sex", "gender"])
    assert export.answers["reading_time"].fillna(0).tolist() == [1.5, 1.5, 0, 0, 7, 7, 8, 8]
    assert export.people["training"].tolist() == ["None", "Some"]
    assert export.people["sex"].tolist() == export.people["gender"].tolist() == ["female", "male"]


def test_a_row_a_person_keeps_columns_and_needs_no_stories(read):
    rows = [f"P{n},{'AB'[n % 2]},{'XY'[n // 2]},2{n},L{n % 2},{n + 1}\n" for n in range(4)]
    text = "participant,Class,browser,age,list,VI-01_lie_irony\n" + "".join(rows)
    assert read(text).splits == ["Class"]
    export = read(text, keep=["class", "age", "list"])
    assert export.people.loc[1, ["class", "age", "list"]].tolist() == ["B", 21, "L1"]
    assert set(export.answers["story"]) == {"VI-01"}


@pytest.mark.parametrize(
    "name, sentence",
    [
        ("grop", "no column 'grop'; its other columns are group and years"),
        ("participant", "the readers add such a column"),
        ("story", "every rating has such a column"),
    ],
)
def test_a_column_that_cannot_be_kept_says_why(name, sentence):
    with pytest.raises(StudyError, match=sentence):
        read_export([GROUPS], DESIGN, [], keep=[name])


@pytest.mark.parametrize(
    "answers",
    ["Yes no", "TRUE FALSE", "y N", "是 否", "right wrong", "Correct incorrect", "1.0 0"],
)
def test_one_question_answered_yes_or_no_needs_no_task_and_no_codebook(read, answers):
    text = "participant,story,condition,response\nP1,a,lie,{}\nP1,b,lie,{}".format(*answers.split())
    given = read(text, YES_NO).answers
    assert given[["task", "value"]].to_numpy().tolist() == [["irony", 1], ["irony", 0]]


@pytest.mark.parametrize("high, cell, value", [(1, ".25", 0.25), (100, '"37,5"', 37.5)])
def test_a_slider_reads_as_it_is(read, high, cell, value):
    design = YES_NO.model_copy(update={"scale": Scale(low=0, high=high)})
    text = "participant,story,condition,rating\nP1,a,lie,"
    assert read(text + cell, design).answers["value"].tolist() == [value]
    with pytest.raises(StudyError, match=f"'101' is not a number from 0 to {high}"):
        read(text + "101", design)


def test_without_a_stories_file_two_spellings_of_a_story_are_pointed_out(read):
    export = read("participant,story,condition,irony\nP1,soup,lie,1\nP2,Soup.,lie,2")
    assert export.remarks[0].endswith("kept apart: 'soup' and 'Soup.'.")


def test_prolific_tells_who_withdrew_and_who_was_rejected():
    people = read_export([CASES / "prolific-returned"], DESIGN, [], keep=["sex"]).people
    assert people["withdrew"].fillna(0).tolist() == [0] * 6 + [1, 0]
    assert people["rejected"].fillna(0).tolist() == [0] * 7 + [1]
    assert people["consented"].eq(0).tolist() == people["withdrew"].eq(1).tolist()
    assert people["sex"].count() == 7


def test_whole_sentences_name_the_stories_of_a_public_study(public_data, tmp_path):
    file = public_data / "trott2025" / "JokeFunniness_data_153Subs.csv"
    design = YES_NO.model_copy(deep=True)
    design.conditions["ironic"].label, design.conditions["sincere"].label = "1", "0"
    book = tmp_path / "codebook.csv"
    book.write_text("column,story,condition\nResponseJoke,{Sentence},{Is_Joke}\n")
    export, raw = read_export([file], design, [], codebook=str(book)), pd.read_csv(file)
    assert (len(export.people), export.answers["story"].nunique()) == (153, 400)
    assert export.answers["value"].tolist() == raw["ResponseJoke"].tolist()
