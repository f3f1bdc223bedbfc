"""A page with several scales, and questions about the person, through each survey tool."""

import json
import re

import pandas as pd
import pytest
from factorial import DESIGN, FOLDER

import ironylab as il
from ironylab.survey.qsf import qsf
from ironylab.survey.questionnaire import read_questionnaire
from ironylab.survey.store import Rejected, Store
from ironylab.survey.write import write_surveys

pytestmark = pytest.mark.filterwarnings("ignore::ironylab.errors.Note")
ANSWERS = {"ironic": "4", "polite": "30", "went well": "1", "choose 2": "2", "choose 4": "4"}
ANSWERS |= {"agree": "1", "first language": "102"}


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    write_surveys(out := tmp_path_factory.mktemp("survey"), {"study": FOLDER / "study.yml"})
    return out


def from_qsf(out):
    for element in json.loads((out / "qualtrics.qsf").read_text())["SurveyElements"]:
        if element["Element"] == "SQ" and (q := element["Payload"])["QuestionType"] != "DB":
            if slider := q["QuestionType"] == "Slider":
                assert [q["Configuration"][end] for end in ["CSSliderMin", "CSSliderMax"]] == [
                    0,
                    100,
                ]
            yield q["DataExportTag"] + "_1" * slider, q["QuestionText"]


def from_txt(out):
    text = (out / "qualtrics.txt").read_text()
    return re.findall(r"\[\[Question:[MT].*\n\[\[ID:(\w+)\]\]\n(.*)", text)


def from_paste(out):
    titles = re.findall(r"^\d+\. (.*)\[", (out / "paste/list_02.txt").read_text(), re.M)
    return zip(titles, titles, strict=True)


@pytest.mark.parametrize("questions", [from_qsf, from_txt, from_paste])
def test_an_export_comes_back_on_each_questions_scale(questions, out, tmp_path):
    row = {
        column: next((answer for words, answer in ANSWERS.items() if words in text), "")
        for column, text in questions(out)
        if not re.search("L0[134]", column)
    }
    (question,) = (column for column in row if "A1_group" in column)
    rows = [row, row | {question: "", "group": "native"}]  # the second's link had the group
    pd.DataFrame(rows).assign(ResponseId=["R_1x", "R_2x"]).to_csv(tmp_path / "q.csv", index=False)
    given = {"codebook": out / "codebook.csv", "group_by": "group"}
    ratings = il.read_people(tmp_path / "q.csv", DESIGN, **given)
    assert ratings["group"].value_counts().to_dict() == {"learner": 24, "native": 24}
    assert ratings.groupby("task")["rating"].agg(set).to_dict() == {
        "irony": {0.75},
        "polite": {0.3},
        "believed": {1},
    }
    pages = read_questionnaire(out)["lists"]["2"]
    assert set(ratings["list"]) == {"2"} and pages[0]["extra"] == "practice"
    assert [pages[int(k)]["story"] for k in ratings["position"]] == ratings["story"].tolist()


def test_qualtrics_repeats_the_instructions_and_turns_arabic_round(out):
    text = qsf(read_questionnaire(out) | {"language": "ar"})
    assert '"SurveyLanguage":"AR"' in text and r"<div dir=\"rtl\">" in text
    assert "<summary>Instructions</summary>You will read" in text


def test_from_the_right_qualtrics_keeps_a_minus_before_its_number(out, tmp_path):
    survey = read_questionnaire(out) | {"language": "ar"}
    survey["scales"]["irony"] = {"points": [{"value": n, "label": "لا"} for n in range(-2, 3)]}
    elements = json.loads(qsf(survey))["SurveyElements"]
    questions = [element["Payload"] for element in elements if element["Element"] == "SQ"]
    (question,) = [each for each in questions if each["DataExportTag"] == "L01Q01_1"]
    lowest = question["Choices"]["1"]["Display"]
    assert lowest == "\N{LEFT-TO-RIGHT MARK}-2 - لا"

    export = tmp_path / "export.csv"
    export.write_text(f"participant,story,condition,rating\nP1,bus,plain,{lowest}", "utf-8")
    fields = {"scale": {"low": -2, "high": 2}, "baseline": "plain", "judgement": "irony"}
    design = il.Study(format=1, tasks={"irony": {}}, conditions={"plain": {}}, **fields)
    assert il.read_people(export, design)["rating"].tolist() == [0]


@pytest.mark.parametrize("values", [[6, 50, 1], [4, 101, 1], [4, 50.5, 1], [4, 50, 2]])
def test_the_server_holds_each_answer_to_its_own_scale(values, out, tmp_path):
    store, who = Store(tmp_path / "log", read_questionnaire(out)), {"participant": "a" * 32}
    store.handle("start", who)
    with pytest.raises(Rejected, match="must be a whole number"):
        store.handle("answer", who | {"page": "L01Q01", "values": values})
    assert store.handle("answer", who | {"page": "L01Q01", "values": [4, 50, 1]})["done"]
