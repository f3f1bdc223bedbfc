"""People's answers are never analysed against texts that they did not read."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import ironylab as il
from ironylab.errors import Note, StudyError
from ironylab.run.edition import folders_edition
from ironylab.survey.questionnaire import WORDING, read_questionnaire
from ironylab.survey.store import Store
from ironylab.survey.write import write_surveys

RELEASED = Path(__file__).parents[1] / "released" / "survey-3300d02"


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    """A reworded questionnaire on the first edition, with its log and a survey tool's export."""
    folder = tmp_path_factory.mktemp("first")
    (folder / "words.yml").write_text("attention: Pick {n}.")
    write_surveys(folder / "survey", {"edition": 1}, str(folder / "words.yml"))
    store = Store(folder / "answers.jsonl", read_questionnaire(folder / "survey"))
    me = {"participant": "a" * 32}
    page = store.survey["lists"][store.handle("start", me)["list"]][0]
    store.handle("answer", me | {"page": page["code"], "values": [2] * len(page["rows"])})
    (folder / "tool").mkdir()
    (folder / "tool" / "export.csv").write_text("ResponseId,L01Q01_1\nR_1,2")
    shutil.copy(folder / "survey" / "codebook.csv", folder / "tool")
    # A codebook that does not tell, for an export that quotes the story.
    (folder / "quoted").mkdir()
    heading = "1 of 14" + page["text"].replace("\n", "") + " - Is it ironic?"
    rows = [["ResponseId", "Q1"], ["Response ID", heading], ["R_1", 2]]
    pd.DataFrame(rows).to_csv(folder / "quoted" / "export.csv", header=False, index=False)
    (folder / "quoted" / "codebook.csv").write_text(
        f"column,story,condition,task\nQ1,{page['story']},{page['condition']},irony"
    )
    return folder


@pytest.mark.parametrize("name", ["answers.jsonl", "tool", "quoted", RELEASED / "edition1.jsonl"])
def test_a_run_takes_the_edition_that_was_read_and_another_is_refused(name, first, design):
    with pytest.raises(StudyError, match=r"read edition 1 .* il.load_study\(edition=1\)"):
        il.read_people(first / name, design)
    values = {"out": str(first / "new"), "humans": [str(first / name)]}
    with pytest.warns(Note, match="Your people read edition 1"):
        assert folders_edition(design, values, first / "new" / "01.ipynb") == 1


@pytest.mark.filterwarnings("ignore::ironylab.errors.Note")
@pytest.mark.parametrize("name", ["tool", "quoted"])
def test_the_right_edition_is_read(name, first):
    assert len(il.read_people(first / name, il.load_study(edition=1))) == 1


@pytest.mark.filterwarnings("ignore::ironylab.errors.Note")
def test_an_older_codebook_tells_by_the_questionnaire_beside_it(tmp_path):
    folder = Path(shutil.copytree(RELEASED, tmp_path / "survey"))
    (export := tmp_path / "export.csv").write_text("ResponseId,L01Q01_1,L01Q02_1\nR_1,1,5")
    design, book = il.load_study(folder / "study.yml"), folder / "codebook.csv"
    assert il.read_people(export, design, codebook=book)["rating"].tolist() == [0, 1]
    design.stories.write_text(design.stories.read_text().replace("The kite", "The drone"))
    with pytest.raises(StudyError, match="read 1 text that the stories do not have"):
        il.read_people(export, design, codebook=book)


def take_part(log, survey, who):
    store = Store(log, survey)
    me = {"participant": who * 32, "wording": survey.get("wording", "")}
    for page in survey["lists"][store.handle("start", me)["list"]]:
        store.handle("answer", me | {"page": page["code"], "values": [1, 20]})
    store.handle("finish", me | {"about": {"group": "native", "years": 3}})


@pytest.mark.filterwarnings("ignore::ironylab.errors.Note")
@pytest.mark.parametrize("released", [True, False])
@pytest.mark.parametrize(
    "change", [("Very rude, Very polite", "Very polite, Very rude"), ("learner]", "other]")]
)
def test_changed_ends_or_choices_are_pooled_only_if_asked(released, change, tmp_path):
    folder = Path(shutil.copytree(RELEASED.with_name("survey-3b3882c"), tmp_path / "survey"))
    study, log = folder / "study.yml", folder / "answers.jsonl"
    study.write_text(study.read_text() + "exclusions: {min_seconds: 0}\n")
    if not released:
        log.unlink()
        (folder / "questionnaire.json").unlink()

    def write_again(who):
        notes = write_surveys(folder, {"study": study})
        take_part(log, read_questionnaire(folder), who)
        return " ".join(notes)

    assert "wording" not in write_again("a") + write_again("b")
    before = il.read_people(log, il.load_study(study))["rater"].nunique()
    study.write_text(study.read_text().replace(*change))
    assert "The earlier wording is in" in write_again("c")
    design = il.load_study(study)
    with pytest.raises(StudyError, match="had different wordings"):
        il.read_people(log, design)
    apart = il.read_people(log, design, group_by=WORDING)
    assert sorted(apart.groupby("panel")["rater"].nunique()) == [1, before]
    assert il.read_people(log, design, keep=[WORDING])["panel"].nunique() == 1


@pytest.mark.filterwarnings("ignore::ironylab.errors.Note")
def test_a_released_log_is_not_pooled_unasked_with_a_reworded_one(tmp_path):
    folder = Path(shutil.copytree(RELEASED.with_name("survey-3b3882c"), tmp_path / "survey"))
    study, logs = folder / "study.yml", [folder / "answers.jsonl", tmp_path / "answers.jsonl"]
    swapped = study.read_text().replace("Very rude, Very polite", "Very polite, Very rude")
    study.write_text(swapped + "exclusions: {min_seconds: 0}\n")
    write_surveys(tmp_path / "new", {"study": study})
    take_part(logs[1], read_questionnaire(tmp_path / "new"), "c")

    design = il.load_study(study)
    with pytest.raises(StudyError, match=r"different wordings .*en-unrecorded"):
        il.read_people(logs, design)
    assert il.read_people(logs, design, group_by=WORDING)["panel"].nunique() == 2
    assert il.read_people(logs, design, keep=[WORDING])["panel"].nunique() == 1


def test_a_survey_tools_exports_are_compared_within_a_language(first, tmp_path):
    shutil.copy(first / "survey" / "codebook.csv", tmp_path)
    design = il.load_study(edition=1)
    header = f"ResponseId,L01Q01_1,{WORDING}\n"
    (tmp_path / "export.csv").write_text(header + "R_1,2,en-1\nR_2,3,zh-2")
    with pytest.warns(Note):
        assert len(il.read_people(tmp_path, design)) == 2
    (tmp_path / "export.csv").write_text(header + "R_1,2,en-1\nR_2,3,en-2")
    with pytest.raises(StudyError, match=r"wordings \(en-1 and en-2\)"):
        il.read_people(tmp_path, design)
