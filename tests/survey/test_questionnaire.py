"""People answer the questionnaires as written, and the codebook finds their answers again."""

import html
import itertools
import json
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest
from second_design import ITEMS, build_questionnaire, planted, ratings_by_person, write_design

from ironylab.errors import StudyError
from ironylab.files.project import ROOT
from ironylab.files.tables import read_table, write_table
from ironylab.readers.exports import read_export
from ironylab.readers.identities import pseudonym
from ironylab.study import Scale
from ironylab.survey import formats, questionnaire
from ironylab.survey.ending import read_ending
from ironylab.survey.qsf import qsf
from ironylab.survey.questionnaire import (
    WORDING,
    own_words,
    read_questionnaire,
    read_words,
    untranslated,
)
from ironylab.survey.store import Store
from ironylab.survey.write import write_surveys

STIMULI = read_table(ROOT / "data/derived/stimuli.csv")
# A line break must reach people as a gap: a story without it is not found here.
ITEM_OF = {
    row.text.replace("\n", "\n\n"): (row.story, row.condition) for row in STIMULI.itertuples()
}
STORIES = list(STIMULI["story"].unique())
RELEASED = Path(__file__).parents[1] / "released" / "survey"
DONE, LEFT = (f"https://app.prolific.com/submissions/complete?cc={cc}" for cc in ["C1A2", "N0PE"])


def write(out, language):
    return write_surveys(out, {"language": language})


@pytest.fixture(scope="module", params=["en", "zh"])
def written(request, tmp_path_factory):
    out = tmp_path_factory.mktemp("survey")
    write(out, request.param)
    return out, request.param


class Person:
    """Goes by the words on the page alone, and remembers what was answered."""

    def __init__(self, name, design, language, careful=True):
        self.name, self.careful, self.rated, self.checks = name, careful, {}, 0
        self.tasks = {text: task for task, text in design.questions(language).items()}
        self.tasks[read_words(language)["valence"]] = "valence"

    def answer(self, story, question):
        if question not in self.tasks:
            self.checks += 1
            return int(re.search(r"\d", question)[0]) if self.careful else 2
        cell = (*ITEM_OF[story], self.tasks[question])
        self.rated[cell] = planted(self.name, *cell, points=7)
        return self.rated[cell]


def parse_qualtrics(text):
    """Blocks of questions, allowing only the tags of Qualtrics' "Import & Export Surveys" page."""
    assert text.startswith("[[AdvancedFormat]]\n")
    kinds = "MC:SingleAnswer:Vertical|Matrix|TE:SingleLine|DB"
    allowed = rf"AdvancedFormat|ED:\w+(:.+)?|Block:.+|Question:({kinds})|ID:\w+|PageBreak"
    blocks = {}
    for tag, body in re.findall(r"^\[\[(.*)\]\]\n((?:(?!\[\[).*\n)*)", text, re.M):
        assert re.fullmatch(rf"{allowed}|Advanced(Choices|Answers)|(Choice|Answer):\d+", tag)
        kind, _, value = tag.partition(":")
        body = html.unescape(body.strip().replace("<br>", "\n"))
        if kind == "Block":
            block = blocks[value] = []
        elif kind == "ID":
            block.append({"id": value, "text": body, "Choice": {}, "Answer": {}})
        elif kind in ("Choice", "Answer"):
            block[-1][kind][int(value)] = body
    return blocks


def read_back(rows, name, design, folder, tmp_path):
    """With the codebook cut to the lists that were taken, since 700 columns take seconds."""
    table, book = pd.DataFrame(rows), read_table(folder / "codebook.csv")
    table.to_csv(tmp_path / name, index=False)
    write_table(book[book["column"].str[:3].isin(table.columns.str[:3])], tmp_path / "codebook.csv")
    task = "valence" if folder.name == "validation" else ""
    return read_export([tmp_path], design, STORIES, task=task)


@pytest.mark.parametrize("study, n_lists, n_items", [("", 10, 140), ("validation", 1, 50)])
def test_qualtrics_round_trip(study, n_lists, n_items, written, design, tmp_path):
    folder, language = written[0] / study, written[1]
    blocks = parse_qualtrics((folder / "qualtrics.txt").read_text(encoding="utf-8"))
    lists = [questions for name, questions in blocks.items() if name.startswith("List")]
    people, rows = [], []
    for n, questions in enumerate([lists[-1], lists[0]]):
        people.append(person := Person(n, design, language, careful=n == 0))
        as_label = language == "zh"  # Qualtrics exports either the numbers or the labels
        (consent, _), (age, gender) = blocks["Consent"], blocks["About you"]
        row = {"ResponseId": f"R_{n}x", age["id"]: 30}
        row |= {q["id"]: q["Choice"][1] if as_label else 1 for q in (consent, gender)}
        for question in questions:
            for k, text in question["Choice"].items():
                value = person.answer(question["text"], text)
                row[f"{question['id']}_{k}"] = question["Answer"][value] if as_label else value
        rows.append(row)
    assert {person.checks for person in people} == {2}
    shown = [question["text"] for questions in lists for question in questions]
    assert (len(lists), len(shown), len(set(shown))) == (n_lists, n_items, n_items)

    export = read_back(
        [*rows, {"ResponseId": "R_no", consent["id"]: 2}], "q.csv", design, folder, tmp_path
    )
    assert ratings_by_person(export) == [*(person.rated for person in people), {}]
    assert export.people["consented"].tolist() == [1] * len(people) + [0]
    assert export.people["attention_passed"].tolist()[:-1] == [1, 0]
    facts = export.people[["language", "age", "gender"]][:-1].drop_duplicates()
    assert facts.to_numpy().tolist() == [[language, 30, "female"]]
    assert not export.remarks


@pytest.mark.parametrize("tool, study", [("Wenjuanxing", ""), ("Credamo", "validation")])
def test_pasted_round_trip(tool, study, written, design, tmp_path):
    folder, language = written[0] / study, written[1]
    people = []
    for file in sorted(folder.glob("paste/*.txt"))[:2]:  # a questionnaire a list, each from no. 1
        people.append(person := Person(file.name, design, language))
        row = {"序号": 1} if tool == "Wenjuanxing" else {"作答ID": file.stem}
        paragraphs = []
        for block in file.read_text(encoding="utf-8").strip().split("\n\n")[1:]:
            first, *lines = block.split("\n")
            title, kind = re.fullmatch(r"(.*)\[(\w+)\]", first).groups()
            title = re.sub(r"^(\d+)\. ", r"\1、", title)
            if kind == "段落说明":
                paragraphs.append("\n".join([title, *lines]))
            elif kind == "分页栏":
                paragraphs = []
            elif kind == "矩阵量表题":
                assert lines[0] == "1 2 3 4 5 6 7"
                for line in lines[1:]:  # Wenjuanxing keeps the title in the first header only
                    lead = f"{title}—" if line == lines[1] else title.split("、")[0] + "、"
                    row[lead + line] = person.answer(
                        "\n\n".join(paragraphs), line.rpartition(" (")[0]
                    )
            else:
                assert " " not in "".join(lines)
                row[title] = lines[0] if lines else 30
        pd.DataFrame([row]).to_excel(tmp_path / f"{file.stem}.xlsx", index=False)
    (tmp_path / "codebook.csv").write_bytes((folder / "codebook.csv").read_bytes())
    export = read_export([tmp_path], design, STORIES, task="valence" * bool(study))
    assert (ratings_by_person(export), export.formats) == ([p.rated for p in people], [tool])
    facts = export.people[["consented", "attention_passed", "language", "gender"]]
    assert facts.drop_duplicates().to_numpy().tolist() == [[1, 1, language, "female"]]


def test_a_different_questionnaire_never_overwrites_a_codebook(tmp_path):
    write(tmp_path, "en")
    english = (tmp_path / "codebook.csv").read_bytes()
    write(tmp_path, "en")
    assert not (tmp_path / "earlier").exists()
    assert "is now in" in write(tmp_path, "zh")[0]
    assert [path.read_bytes() for path in tmp_path.glob("earlier/*/codebook.csv")] == [english]


@pytest.mark.parametrize("line", ["ends: [a, b, c]", "agree: true", "titel: Stories"])
def test_wrong_wording_names_its_key(line, tmp_path):
    (tmp_path / "words.yml").write_text(line)
    with pytest.raises(StudyError, match=f"words.yml: '{line.split(':')[0]}'"):
        own_words("en", str(tmp_path / "words.yml"))


def as_text(markup):
    return html.unescape(re.sub(r"<small>.*</small>|</?div>", "", markup).replace("<br>", "\n"))


class Qualtrics:
    """Follows a QSF's flow, and makes a row of the export for each person."""

    def __init__(self, text):
        self.elements = json.loads(text)["SurveyElements"]
        payloads = {e["Element"]: e["Payload"] for e in self.elements}
        self.root, self.blocks = payloads["FL"], {block["ID"]: block for block in payloads["BL"]}
        self.questions = {
            e["PrimaryAttribute"]: e["Payload"] for e in self.elements if e["Element"] == "SQ"
        }
        self.turns = itertools.count()

    def take(self, answer, link, agrees=True, labels=False):
        """The row, what was only read, and the address that the person was sent to."""
        row, read, picked, steps = {}, [], set(), list(self.root["Flow"])
        while (step := steps.pop(0))["Type"] != "EndSurvey":
            if step["Type"] == "EmbeddedData":
                row |= {
                    f["Field"]: f.get("Value") or link[f["Field"]] for f in step["EmbeddedData"]
                }
            elif step["Type"] == "Branch":
                test = step["BranchLogic"]["0"]["0"]
                if (test["LeftOperand"] in picked) == (test["Operator"] == "Selected"):
                    steps[:0] = step["Flow"]
            elif step["Type"] == "BlockRandomizer":
                assert (step["SubSet"], step["EvenPresentation"]) == (1, True)
                steps[:0] = step["Flow"][next(self.turns) % len(step["Flow"])]["Flow"]
            else:
                for q in self.asked(self.blocks[step["ID"]]):
                    tag, text = q["DataExportTag"], as_text(q["QuestionText"])
                    if q["QuestionType"] == "Matrix":
                        row |= self.matrix(q, answer, labels)
                    elif q["QuestionType"] == "MC":
                        k = q["ChoiceOrder"][not agrees]
                        picked.add(f"q://{q['QuestionID']}/SelectableChoice/{k}")
                        row[tag] = q["Choices"][k]["Display"] if labels else k
                    elif q["QuestionType"] == "TE":
                        row[tag] = 30
                    else:
                        read.append(text)
        return row, read, step.get("Options", {}).get("EOSRedirectURL")

    def asked(self, block):
        return [
            self.questions[e["QuestionID"]] for e in block["BlockElements"] if "QuestionID" in e
        ]

    def matrix(self, q, answer, labels):
        shown = {int(q["Answers"][k]["Display"].split()[0]): k for k in q["AnswerOrder"]}
        row = {}
        for n in q["ChoiceOrder"]:
            k = shown[answer(as_text(q["QuestionText"]), as_text(q["Choices"][n]["Display"]))]
            cell = q["Answers"][k]["Display"] if labels else q["RecodeValues"][k]
            row[f"{q['DataExportTag']}_{n}"] = cell
        return row


@pytest.mark.parametrize("study", ["", "validation"])
def test_qsf_round_trip(study, written, design, tmp_path):
    folder, language = written[0] / study, written[1]
    survey = read_questionnaire(folder)
    assert (folder / "qualtrics.qsf").read_text() == qsf(survey)
    survey["ending"] = read_ending(DONE, "", LEFT)
    tool, labels = Qualtrics(qsf(survey)), language == "zh"
    people, rows = [Person(n, design, language) for n in survey["lists"]], []
    for person in people:
        row, _, sent_to = tool.take(person.answer, {"PROLIFIC_PID": person.name}, labels=labels)
        assert sent_to == DONE
        rows.append(row)
    declined, _, sent_to = tool.take(None, {"PROLIFIC_PID": "no"}, agrees=False, labels=labels)
    assert sent_to == LEFT
    assert [row["list"] for row in rows] == list(survey["lists"])
    coded = read_table(folder / "codebook.csv")["column"]
    other_study = coded.str.startswith("L" if study else "V")
    assert set().union(*rows) == {*coded[~other_study], "PROLIFIC_PID", "list", WORDING}
    people, rows = people[-2:], rows[-2:]
    rows = [{"ResponseId": f"R_{n}x"} | row for n, row in enumerate([*rows, declined])]
    export = read_back(rows, "q.csv", design, folder, tmp_path)
    assert ratings_by_person(export) == [*(person.rated for person in people), {}]
    assert export.people["consented"].tolist() == [1] * len(people) + [0] and not export.remarks
    facts = export.people[["list", "account", "attention_passed", "age", "gender"]][:-1]
    assert facts.to_numpy().tolist() == [
        [p.name, pseudonym(f"account {p.name}"), 1, 30, "female"] for p in people
    ]


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return write_design(tmp_path_factory.mktemp("design"))


def test_the_parts_of_a_qsf_fit_together(small):
    tool = Qualtrics(qsf(build_questionnaire(small) | {"ending": read_ending("", "C1A2")}))
    flow = json.dumps(tool.root)
    steps = re.findall(r'"FlowID": "FL_(\d+)"', flow)
    assert sorted(map(int, steps)) == list(range(1, tool.root["Properties"]["Count"] + 1))
    live = [block for block in tool.blocks.values() if block["Type"] != "Trash"]
    assert sorted(re.findall(r"BL_\w{15}\b", flow)) == sorted(block["ID"] for block in live)
    asked = [q for block in live for q in tool.asked(block)]
    assert [q["QuestionID"] for q in asked] == list(tool.questions)
    forced = [q for q in asked if q["Validation"]["Settings"].get("ForceResponse") == "ON"]
    assert forced == [asked[0], *(q for q in asked if q["QuestionType"] == "Matrix")]
    stories = next(block for block in live if block["Description"] == "List 1")
    assert [e["Type"] for e in stories["BlockElements"]] == (["Question", "Page Break"] * 4)[:-1]
    assert "3 of 4" in tool.asked(stories)[2]["QuestionText"]
    # With a code and no address, those who finish read the code, and those who decline do not.
    _, read, sent_to = tool.take(lambda *_: 1, {"PROLIFIC_PID": "x"})
    assert read[-1].endswith("\nC1A2") and sent_to is None
    (farewell,) = tool.take(None, {"PROLIFIC_PID": "x"}, agrees=False)[1]
    assert "return your submission" in farewell and "C1A2" not in farewell


def test_a_qsf_keeps_text_as_text_and_a_scale_from_zero(small):
    items = ITEMS.assign(text=ITEMS["text"] + " ${e://Field/x} <b>")
    from_zero = small.model_copy(update={"scale": Scale(low=0, high=4)})
    text, stories = qsf(build_questionnaire(from_zero, items)), set()
    row = Qualtrics(text).take(lambda story, _: stories.add(story) or 0, {"PROLIFIC_PID": "x"})[0]
    assert {value for column, value in row.items() if column.startswith("L01")} == {"0"}
    assert len(stories) == 4 and stories < set(items["text"].str.replace("\n", "\n\n"))
    assert "${" not in text and "<b>" not in text


def test_the_text_formats_end_with_the_code(small):
    survey = build_questionnaire(small) | {"ending": read_ending(DONE)}
    assert parse_qualtrics(formats.qualtrics(survey))["About you"][-1]["text"].endswith("\nC1A2")
    assert formats.plain_text(survey, "1").endswith("[段落说明]\nC1A2\n")


def test_a_pasted_line_break_before_a_number_is_kept(small):
    survey = build_questionnaire(small, ITEMS.assign(text="Ana says:\n10 out of 10."))
    assert "Ana says:[段落说明]\n\n10 out of 10.[段落说明]" in formats.plain_text(survey, "1")


@pytest.mark.parametrize(
    "given, problem",
    [
        (["javascript:alert(1)"], "--completion-url must"),
        (["app.prolific.com/submissions/complete?cc=C1A2"], "--completion-url must"),
        (["https://"], "--completion-url must"),
        (["https://example.org:port/"], "--completion-url must"),
        (["https://example.org/a\nb"], "--completion-url must"),
        (["", "", "file:///left.html"], "--decline-url must"),
        (["", DONE], "goes in --completion-url"),
        ([DONE, "C9Z9"], "holds the code C1A2"),
        (["", "C1A2", DONE], "of their own"),
    ],
)
def test_a_wrong_ending_is_refused(given, problem):
    with pytest.raises(StudyError, match=problem):
        read_ending(*given)


def test_a_released_project_gets_the_newer_words_and_keeps_its_own(monkeypatch, tmp_path):
    (folder := tmp_path / "data" / "survey").mkdir(parents=True)
    shutil.copy(RELEASED / "zh.yml", folder)
    (tmp_path / "own.yml").write_text("go_on: Weiter\nagree: Ja")
    packaged = read_words("zh")
    assert packaged.keys() == read_words("en").keys() and not untranslated(packaged, "zh")
    monkeypatch.setattr(questionnaire, "ROOT", tmp_path)
    words = read_words("zh")
    assert words["go_on"] == packaged["go_on"] and words["declined"] != packaged["declined"]
    left = untranslated(read_words("de", own_words("de", str(tmp_path / "own.yml"))), "de")
    assert set(packaged) - set(left) == {"go_on", "agree"}


def test_a_released_questionnaire_keeps_its_id_and_its_codebook(small):
    """A log belongs to the questionnaire with its id, so the same stories must give the same."""
    released = read_questionnaire(RELEASED)
    again = build_questionnaire(small, ITEMS[ITEMS["story"].isin(["cake", "exam"])])
    assert again["id"] == released["id"]
    book = pd.read_csv(RELEASED / "codebook.csv", dtype=str).fillna("")
    assert questionnaire.codebook(again)[list(book)].to_numpy().tolist() == book.to_numpy().tolist()
    assert Qualtrics(qsf(released)).take(lambda *_: 1, {"PROLIFIC_PID": "x"})[0]["list"] == "1"


@pytest.fixture
def older(tmp_path):
    """A folder that 3300d02 wrote, with its own consent text, code and ends of the scale."""
    return Path(shutil.copytree(RELEASED.with_name("survey-3300d02"), tmp_path / "survey"))


def test_writing_again_keeps_the_ending_and_the_wording_until_they_are_given_again(older, tmp_path):
    def again(words="", **ending):
        write_surveys(older, {"study": str(older / "study.yml"), **ending}, words)
        return read_questionnaire(older)

    before = read_questionnaire(older)
    assert again()["ending"] == before["ending"] == {"completion_code": "C1A2"}
    assert again()["scale"] == before["scale"] and before["scale"][0]["label"] == "Not at all"
    assert again(completion_url=DONE)["ending"]["completion_url"] == DONE
    assert again(completion_url=LEFT)["ending"]["completion_code"] == "N0PE"
    (tmp_path / "words.yml").write_text("ends: [Never, Always]\nattention: Pick {n}.")
    after = again(str(tmp_path / "words.yml"), completion_url="")
    assert after["ending"] == {} and after["words"]["consent"] == before["words"]["consent"]
    assert after["scale"][0]["label"] == "Never" and "Pick" in json.dumps(after["lists"])
    assert len(Store(older / "answers.jsonl", after).sittings) == 3
    assert read_questionnaire(older / "earlier" / "en-unrecorded")["scale"] == before["scale"]


def test_wording_is_no_part_of_a_questionnaires_id_but_a_story_is(older, tmp_path):
    (tmp_path / "words.yml").write_text("ends: [Never, Always]\nattention: Pick {n}.")

    def written_id(name, words=""):
        write_surveys(tmp_path / name, {"study": str(older / "study.yml")}, words)
        return read_questionnaire(tmp_path / name)["id"]

    first = written_id("a")
    assert written_id("b", str(tmp_path / "words.yml")) == first
    (older / "stories.csv").write_text((older / "stories.csv").read_text().replace("kite", "drone"))
    assert written_id("b") != first
