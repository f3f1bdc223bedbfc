"""What a student makes in the labs: a story, answers to the questionnaire, and a prompt."""

import pandas as pd
import pytest

from ironylab.files.project import ROOT
from ironylab.labs import data, display, prompting, questionnaire, story
from ironylab.labs.classroom import class_ratings
from ironylab.llm.prompts import read_prompts


@pytest.fixture
def shown(monkeypatch, tmp_path):
    """What is displayed, to a student in an empty folder."""
    monkeypatch.chdir(tmp_path)
    bundles = []
    for module in (display, questionnaire):
        monkeypatch.setattr(module, "display", lambda bundle, **_: bundles.append(bundle))
    return bundles


def test_variants_are_joined_as_the_study_joins_them(items):
    parts = dict(data.table("parts")["text"])
    ours = items[items["story"] == "VI-01"].set_index("condition")["text"]
    found = story.variants(parts, {"however_outcome_3": ...})
    assert found == dict(ours.drop(["quotation_marks", "transitional_word"]))


def test_a_students_words_stay_words(shown):
    story.show_variants(
        dict(data.table("parts")["text"]) | {"opening": "<script>x</script>"}, {}, {}
    )
    assert "&lt;" in shown[-1]["text/html"] and "<script" not in shown[-1]["text/html"]


def test_the_questionnaire_saves_resumes_and_can_be_handed_in(shown):
    form = questionnaire.Questionnaire(3)
    for scale in form.scales.values():
        scale.value = 7
    form.next.click()
    assert {scale.value for scale in form.scales.values()} == {None}
    form.scales["irony"].value = 2
    form.back.click()
    form.scales["irony"].value = 4

    again = questionnaire.Questionnaire(3)
    assert (again.number, again.page, again.scales["irony"].value) == (3, 1, 2)
    ratings, _ = class_ratings([data.MY_WORK], data.table("stories"))
    assert sorted(ratings["rating"]) == pytest.approx([1 / 6, 0.5, 1, 1, 1, 1])
    rated = ratings.merge(data.table("stories"), on=["story", "condition"])
    assert set(zip(rated["list"], rated["position"], strict=True)) == {(3, 1), (3, 2)}


def test_a_line_break_leaves_an_empty_line(shown):
    form = questionnaire.Questionnaire(3)
    gaps = set()
    for item in form.items:
        gaps |= {item.condition} if "<br><br>" in form.story.value else set()
        form.next.click()
    assert gaps == {"line_break"}


def test_two_tabs_add_to_one_file(shown):
    first, second = questionnaire.Questionnaire(3), questionnaire.Questionnaire(3)
    first.scales["irony"].value = 7
    second.scales["intent"].value = 1
    first.scales["belief"].value = 2
    assert sorted(questionnaire.my_ratings()["rating"]) == [1, 2, 7]
    assert len(list(data.MY_WORK.iterdir())) == 1


def test_the_instructors_list_number_counts_after_another_list_was_begun(shown, monkeypatch):
    questionnaire.Questionnaire(3).scales["irony"].value = 7
    opened, real = [], questionnaire.Questionnaire
    monkeypatch.setattr(
        questionnaire, "Questionnaire", lambda n: opened.append(real(n)) or opened[-1]
    )
    for given in [None, 8, "8", 11, "eight"]:
        questionnaire.rate(given)
    assert [form.number for form in opened] == [3, 8, 8]
    opened[1].scales["irony"].value = opened[1].scales["belief"].value = 1
    assert real(3).scales["irony"].value == 7
    ratings, _ = class_ratings([data.MY_WORK], data.table("stories"))
    assert list(ratings["rating"]) == [0, 0]  # one person, and their fullest list


def test_an_answer_that_could_not_be_saved_is_not_shown_as_given(shown, monkeypatch):
    def locked(_):
        raise PermissionError(13, "Permission denied")

    form = questionnaire.Questionnaire(3)
    form.scales["irony"].value = 7
    monkeypatch.setattr(questionnaire, "replacing", locked)
    form.scales["irony"].value = 2
    assert form.scales["irony"].value == 7 and "Not saved" in form.status.value


def test_a_ratings_file_that_was_spoilt_is_kept(shown):
    form = questionnaire.Questionnaire(3)
    form.scales["irony"].value = 7
    spoilt = form.file.read_text().replace(",", ";")
    form.file.write_text(spoilt)
    form.scales["belief"].value = 1
    assert [file.read_text() for file in data.MY_WORK.glob("earlier/*")] == [spoilt]


def test_a_students_prompt_is_what_the_command_would_send(shown, design, items):
    prompt = "\nAs JSON:\n{tasks}\n\n{story_text}\n"
    [text] = items.query("story == 'VI-04' and condition == 'explicit_lie'")["text"]
    prompting.hand_over(prompt, "VI-04", ["explicit_lie"])
    sent = read_prompts(design, ["json"], "en", str(prompting.PROMPT_FILE.resolve()))["json"]
    assert sent.replace("{story_text}", text) in shown[-1]["text/plain"]


def test_pasted_replies_are_read_and_nothing_is_filled_in(shown):
    replies = {
        "grade_3": "Here:\n```json\n{“p_irony”: 0.9, “p_speaker_believes_positive”: 40}\n```",
        "explicit_unshared": "\n",
        "explicit_lie": "It is probably a lie.",
    }
    ratings = prompting.read_replies(replies, "Test", "VI-01")
    assert ratings[["condition", "task", "rating"]].to_numpy().tolist() == [
        ["grade_3", "irony", 0.9]
    ]
    notes = " ".join(bundle["text/plain"] for bundle in shown)
    assert "No reply is pasted for `explicit_unshared`" in notes
    assert "out of range" in notes and "no JSON answer" in notes
    assert "Paste the whole reply" in notes


def test_without_replies_only_real_answers_stand_in_and_say_so(shown):
    assert set(prompting.read_replies({"grade_3": ""}, "", "VI-01")["source"]) == {"collected"}
    assert "say nothing about yours" in shown[-1]["text/plain"]

    run = pd.read_csv(ROOT / "data/derived/model_ratings.csv", low_memory=False)
    run = run.groupby("source").head(5)
    data.MY_WORK.mkdir()
    run.to_csv(prompting.RUN_FILE)
    loaded = prompting.read_replies({}, "", "VI-01")
    assert list(loaded["rating"]) == list(run.query("source == 'collected'")["rating"])
