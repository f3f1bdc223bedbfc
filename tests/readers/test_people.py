"""One small study, saved in many ways. Each way must give the ratings of cases/clean.csv."""

import json
import re
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from ironylab.errors import Note, StudyError
from ironylab.files.sheets import read_sheet
from ironylab.files.text import read_text, read_yaml, use_encoding
from ironylab.readers.exports import read_export
from ironylab.readers.inspect import describe
from ironylab.readers.people import read_people
from ironylab.study import load_study

pytestmark = pytest.mark.filterwarnings("ignore::ironylab.errors.Note")

CASES = Path(__file__).parents[1] / "cases"
DESIGN, CLEAN = load_study(CASES / "study.yml"), pd.read_csv(CASES / "clean.csv")
STORIES, ITEM = list(CLEAN["story"].unique()), ["story", "condition", "task"]
PEOPLE = [own.drop(columns="participant") for _, own in CLEAN.groupby("participant")]
WIDE = CLEAN.assign(item=CLEAN[ITEM].agg("_".join, axis=1))
WIDE = WIDE.pivot(index="participant", columns="item", values="rating").reset_index(drop=True)
BOOK = "column,role,story,condition,task,labels,where\n"


def each_persons(table, person, value):
    given = table.dropna(subset=value).groupby(person)
    return sorted(sorted(own[[*ITEM, value]].to_numpy().tolist()) for _, own in given)


def read(folder, **options):
    return read_export([folder], DESIGN, STORIES, **options)


def assert_is_clean(export):
    assert len(export.people) == 6
    assert each_persons(export.answers, "entry", "value") == each_persons(
        CLEAN, "participant", "rating"
    )


@pytest.mark.parametrize(
    "case, left_out",
    [
        ("two-sheets", []),
        ("reversed-scale", []),
        ("label-none", []),
        ("prolific-returned", ["withdrew: 1", "rejected: 1"]),
        ("person-in-codebook", []),
        ("minus-two-to-two", []),
        ("missing-code", ["no answers: 1"]),
        ("blank-response-id", []),
        ("dropouts", []),
        ("old-excel", []),
        ("open-document", []),
    ],
)
def test_each_case_gives_the_clean_ratings(case, left_out, recwarn):
    ratings = read_people(CASES / case, DESIGN).assign(point=lambda t: 1 + 4 * t["rating"])
    assert len(ratings) == 36
    assert each_persons(ratings, "rater", "point") == each_persons(CLEAN, "participant", "rating")
    said = " ".join(str(note.message) for note in recwarn)
    assert all(rule in said for rule in left_out)


def test_a_dropout_and_an_empty_file_are_logged():
    assert read(CASES / "dropouts").set_aside.to_numpy().tolist()[-2:] == [
        ["P7", "collected", "no answers", "file 7, row 1"],
        ["", "collected", "empty file", "file 8"],
    ]


def trials(person, **more):
    """A sitting in jsPsych, whose Likert plugin counts from 0."""
    own = [{"trial_type": "instructions"}]
    for item, rows in PEOPLE[person].groupby(["story", "condition"]):
        response = dict(zip(rows["task"], (rows["rating"] - 1).tolist(), strict=True))
        own += [{"trial_type": "survey-likert", "story": item[0], "condition": item[1]}]
        own[-1]["response"] = response
    return [
        t | {"trial_index": i, "time_elapsed": 9e4 * i + person} | more for i, t in enumerate(own)
    ]


def jatos_lines(folder):
    (folder / "jatos_results.txt").write_text("\n".join(json.dumps(trials(n)) for n in range(6)))


def jatos_trial_by_trial(folder):
    lines = ["".join(json.dumps([trial]) for trial in trials(n)) for n in range(6)]
    (folder / "jatos_results.txt").write_text("\n".join(lines))


def jatos_archive(folder):
    with zipfile.ZipFile(folder / "results.jrzip", "w") as archive:
        archive.writestr("metadata.json", '{"apiVersion": "1.0.0", "data": [{"studyId": 1}]}')
        for n in range(6):
            place = f"study_result_{n}/comp-result_{n}"
            archive.writestr(f"{place}0/data.txt", json.dumps({"age": 20 + n, "subject": f"k{n}"}))
            archive.writestr(f"{place}1/data.txt", json.dumps(trials(n)))


def records_of_people(folder):
    records = [{"age": 20 + n, "data": trials(n)} for n in range(6)]
    (folder / "all.json").write_text(json.dumps(records))


def a_database(folder):
    (folder / "db.json").write_text(json.dumps({f"-Nx{n}": trials(n) for n in range(6)}))


def trials_in_a_cell(folder):
    cells = {"age": range(20, 26), "datastring": [json.dumps(trials(n)) for n in range(6)]}
    pd.DataFrame(cells).to_csv(folder / "all.csv", index=False)


def trials_without_the_first(folder):
    rows = [trial for n in range(6) for trial in trials(n)[1:]]
    (folder / "all.json").write_text(json.dumps(rows))


def one_trial_a_person(folder):
    own = {"trial_type": "survey", "trial_index": 2, "time_elapsed": range(9000, 9006)}
    WIDE.assign(**own).to_csv(folder / "all.csv", index=False)


def a_false_start(folder):
    rows = trials(0, subject="P0")[:1] + [t for n in range(6) for t in trials(n, subject=f"P{n}")]
    runs = [0] + [1 + n for n in range(6) for _ in range(4)]
    rows = [row | {"run_id": run} for row, run in zip(rows, runs, strict=True)]
    (folder / "all.json").write_text(json.dumps(rows))


def magpie(folder):
    table = CLEAN.rename(columns={"participant": "submission_id", "rating": "response"})
    table = table.assign(experiment_duration=540_000, experiment_start_time=1, trialNr=1)
    table.to_csv(folder / "results.csv", index=False)


def gorilla(folder):
    """A zip with a file for each node: a task, a questionnaire, and one that nobody reached."""
    own = {"Event Index": 1, "Participant Public ID": "BLINDED", "Participant Status": "complete"}
    ids = CLEAN["participant"].str.replace("P", "910000")
    task = pd.DataFrame(own | {"Participant Private ID": ids, "Response Type": "response"})
    task[["Response", "Object Name"]] = CLEAN[["rating", "task"]]
    task[["Spreadsheet: story", "Spreadsheet: condition"]] = CLEAN[["story", "condition"]]
    task = pd.concat([task.assign(**{"Response Type": "action", "Response": 3}), task])
    about = pd.DataFrame(own | {"Participant Private ID": ids.unique(), "age": range(20, 26)})
    with zipfile.ZipFile(folder / "data_exp_1-v1.zip", "w") as archive:
        for name, table in {"task-a": task, "questionnaire-b": about, "task-c": task[:0]}.items():
            archive.writestr(f"{name}.csv", table.to_csv(index=False) + "END OF FILE\n")


def sosci(folder):
    own = {"CASE": range(101, 107), "SERIAL": "", "QUESTNNR": "base", "MODE": "interview"}
    own |= {"STARTED": "2026-03-01 10:00:00", "TIME001": 4, "TIME_SUM": 540, "FINISHED": 1}
    table = pd.DataFrame(own).join(WIDE.fillna(-9).astype(int))
    texts = pd.DataFrame([dict.fromkeys(table, "Eine Frage") | {"STARTED": "Beginn"}])
    pd.concat([texts, table]).to_csv(folder / "data.csv", sep="\t", encoding="utf-16", index=False)


def qualtrics(ids, start="2026-03-01 10:00:00"):
    def write(folder):
        own = {"StartDate": start, "EndDate": start, "Progress": 100, "ResponseId": ids}
        WIDE.assign(**own).to_csv(folder / "survey.csv", index=False)

    return write


def zipped_qualtrics(folder):
    qualtrics([f"R_{n}" for n in range(6)])(folder)
    with zipfile.ZipFile(folder / "survey.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(folder / "survey.csv", "survey.csv")
        archive.writestr("__MACOSX/._survey.csv", "\0")
    (folder / "survey.csv").unlink()


def unzipped_in_place(folder):
    jatos_archive(folder)
    with zipfile.ZipFile(folder / "results.jrzip") as archive:
        archive.extractall(folder)


def pcibex_sliders(folder):
    names = ["Time", "IP", "Controller", "Item", "Element", "Label", "Group", "PennElementType"]
    names += ["PennElementName", "Parameter", "Value", "story", "condition", "Comments"]
    lines = ["# Columns below this comment are as follows:"]
    lines += [f"# {i}. {name}." for i, name in enumerate(names, 1)]
    for who, story, condition, task, rating in CLEAN.to_numpy():
        value, dragged = (rating - 1, 130) if task == "irony" else (f"<b>{rating}</b>", "NULL")
        start = f"1770000000,{who},PennController,1,0,trial,NULL,Scale"
        lines += [f"{start},{task},Choice,{value},{story},{condition},{dragged}"]
    (folder / "results.csv").write_text("\n".join(lines))


@pytest.mark.parametrize(
    "write, format, ages",
    [
        (jatos_lines, "jsPsych (JSON lines)", False),
        (jatos_trial_by_trial, "jsPsych (JSON lines)", False),
        (jatos_archive, "jsPsych (JSON)", True),
        (unzipped_in_place, "jsPsych (JSON)", True),
        (records_of_people, "jsPsych (JSON)", True),
        (a_database, "jsPsych (JSON)", False),
        (trials_in_a_cell, "jsPsych (a row a person)", True),
        (trials_without_the_first, "jsPsych (JSON)", False),
        (magpie, "magpie", False),
        (gorilla, "Gorilla", True),
        (sosci, "SoSci Survey", False),
        (qualtrics(""), "Qualtrics (1 header row)", False),
        (qualtrics("", ""), "Qualtrics (1 header row)", False),
        (qualtrics("REDACTED", "REDACTED"), "Qualtrics (1 header row)", False),
        (qualtrics(["", "", "R_1", "R_2", "", "R_3"], ""), "Qualtrics (1 header row)", False),
        (zipped_qualtrics, "Qualtrics (1 header row)", False),
        (pcibex_sliders, "PCIbex", False),
    ],
)
def test_a_tool_is_known_and_its_people_are_counted(write, format, ages, tmp_path):
    write(tmp_path)
    export = read(tmp_path)
    assert_is_clean(export)
    assert export.formats == [format]
    assert export.people["account"].isna().all()
    assert export.people["age"].dropna().tolist() == list(range(20, 26)) * ages
    assert "respondents: 6" in describe(tmp_path)[0]


def test_one_trial_a_person_counts_each(tmp_path):
    one_trial_a_person(tmp_path)
    assert_is_clean(read(tmp_path))
    assert "respondents: 6" in describe(tmp_path)[0]


def test_a_false_start_is_no_first_submission(tmp_path):
    a_false_start(tmp_path)
    assert_is_clean(read(tmp_path))


def test_sosci_and_gorilla_mark_tests_and_dropouts(tmp_path):
    (tmp_path / "a.csv").write_text(
        "CASE,QUESTNNR,MODE,FINISHED,soup_lie_irony\n1,a,pretest,T,1\n2,a,interview,F,-1\n"
    )
    (tmp_path / "b.csv").write_text(
        "Participant Private ID,Participant Status,soup_lie_irony\n91,live,2\nEND OF FILE\n"
    )
    people = read(tmp_path).people[["preview", "finished", "answered"]].fillna(0)
    assert people.to_numpy().tolist() == [[1, 1, 1], [0, 0, 0], [0, 0, 1]]


def test_an_unused_scale_among_events_is_named(tmp_path):
    pcibex_sliders(tmp_path)
    file = tmp_path / "results.csv"
    file.write_text(file.read_text().replace(",intent,", ",aim,"))
    assert "Value where Parameter=Choice; PennElementName=aim." in read(tmp_path).remarks[0]


@pytest.mark.parametrize(
    "text, seconds", [("540000", 540), ("540.000", 540), ("1,540,000", 1540), ("1.77E+12", 0)]
)
def test_a_spreadsheets_spelling_of_milliseconds_makes_nobody_too_fast(text, seconds, tmp_path):
    header = "submission_id;experiment_id;experiment_duration;story;condition;irony\n"
    (tmp_path / "a.csv").write_text(f"{header}1;1;{text};soup;lie;1")
    assert read(tmp_path).people["seconds"].fillna(0).tolist() == [seconds]


def test_where_nothing_names_the_person_no_count_is_given(tmp_path):
    case = CASES / "person-in-codebook"
    assert re.search(r"respondents: unclear.*\(18 rows\)", " ".join(describe(case)[0]))
    book = tmp_path / "book.csv"
    book.write_text(BOOK + "irony,,{picture},{version},irony\n")
    with pytest.raises(StudyError, match="a row a trial, but no column participant"):
        read(case, codebook=book)
    (tmp_path / "a.csv").write_text("picture,version,irony\nsoup,lie,1\nsoup,lie,2\n")
    assert "each row was taken for one" in " ".join(read(tmp_path / "a.csv", codebook=book).remarks)


def test_json_records_without_trials_are_people_once_their_columns_say_so(tmp_path):
    WIDE.to_json(tmp_path / "all.json", orient="records")
    assert "respondents: unclear" in describe(tmp_path)[0][1]
    assert_is_clean(read(tmp_path))


def test_the_codebook_names_the_person_in_trials_of_any_order(tmp_path):
    rows = [t for n in range(6) for t in trials(n, code=f"k{n}")]
    (tmp_path / "all.json").write_text(json.dumps(sorted(rows, key=lambda t: t["trial_index"])))
    (tmp_path / "codebook.csv").write_text(BOOK + "code,participant\n")
    export = read(tmp_path)
    assert_is_clean(export)
    assert export.people["seconds"].round().tolist() == [270] * 6


def test_every_sheet_is_read_or_named(tmp_path):
    groups = pd.DataFrame({"participant": CLEAN["participant"].unique(), "class": [*"AAABBB"]})
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        CLEAN[:18].to_excel(book, sheet_name="day 1", index=False)
        pd.DataFrame({"note": ["rain"], "by": ["Al"]}).to_excel(book, sheet_name="Diary")
        CLEAN[18:].to_excel(book, sheet_name="day 2", index=False)
        groups.to_excel(book, sheet_name="who", index=False)
    export = read(tmp_path, keep=["class"])
    assert_is_clean(export)
    assert export.people.loc[3, ["place", "class"]].tolist() == ["file 1, sheet 3, row 2", "B"]
    assert "Not read, since no column is known to hold ratings: file 1, sheet 2 (Diary)." in (
        export.remarks
    )
    with pytest.raises(StudyError, match="sheets day 1 and day 2"):
        read_sheet(tmp_path / "a.xlsx", ["story"])


@pytest.mark.parametrize(
    "row, sentence",
    [(["Total", 2], "row 3, column id: 'Total' is a summary"), (["P2", "#REF!"], "row 3.*'#REF!'")],
)
def test_a_spreadsheets_totals_and_errors_are_no_answers(row, sentence, tmp_path):
    table = pd.DataFrame([["P1", 2], row], columns=["id", "soup_lie_irony"])
    table.to_excel(tmp_path / "a.xlsx", index=False)
    with pytest.raises(StudyError, match=sentence):
        read(tmp_path)


def test_a_file_of_other_people_with_unknown_columns_is_not_passed_over(tmp_path):
    CLEAN.to_csv(tmp_path / "a.csv", index=False)
    (tmp_path / "b.csv").write_text("participant,Q1,Q2\nP9,1,2\n")
    with pytest.raises(StudyError, match=r"b\.csv .* does not say which column"):
        read(tmp_path)


@pytest.mark.parametrize("cell, fits", [("XFD3", True), ("XFD5000", False), ("XFD1048576", False)])
def test_a_stray_cell_in_a_workbook_takes_no_memory(cell, fits, tmp_path):
    book = openpyxl.Workbook()
    for row in [list(CLEAN), *CLEAN.to_numpy().tolist()]:
        book.active.append(row)
    book.active[cell] = "x"
    book.active["XFC1048575"].fill = openpyxl.styles.PatternFill("solid", "FFFF00")
    book.save(tmp_path / "a.xlsx")
    if fits:
        return assert_is_clean(read(tmp_path))
    with pytest.raises(StudyError, match=r"over the limit of 10,000,000 cells.* column 16,384"):
        read(tmp_path)


@pytest.mark.parametrize("filled", [False, True])
def test_repeated_cells_of_an_open_document_count_only_if_filled(filled, tmp_path):
    value = ' office:value-type="float" office:value="1"' * filled
    rest = '<table:table-row table:number-rows-repeated="1000000"><table:table-cell '
    rest += f'table:number-columns-repeated="16384"{value}/></table:table-row></table:table>'
    with (
        zipfile.ZipFile(CASES / "open-document" / "answers.ods") as old,
        zipfile.ZipFile(tmp_path / "a.ods", "w") as new,
    ):
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"</table:table>", rest.encode()))
    if not filled:
        return assert_is_clean(read(tmp_path))
    with pytest.raises(StudyError, match="over the limit of 10,000,000 cells"):
        read(tmp_path)


@pytest.mark.parametrize(
    "text",
    [
        "a: &a [*a]",
        "a0: &a0 [x]\n" + "\n".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]" for n in range(60)),
        "a0: &a0 {x: 1}\n"
        + "\n".join(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}" for n in range(60)),
    ],
    ids=["circle", "lists", "merges"],
)
def test_aliases_without_end_are_refused(text, tmp_path):
    (tmp_path / "a.yml").write_text(text)
    with pytest.raises(StudyError, match=r"a\.yml is over the limit of 100 MB"):
        read_yaml(tmp_path / "a.yml")


def test_a_condition_may_be_called_no(tmp_path):
    text = (CASES / "study.yml").read_text().replace("ironic:", "no:").replace("sincere", "on")
    text = text.replace("baseline: ironic", "baseline: no").replace("hidden: true", "hidden: yes")
    text += "models: {m: {model: x, reasons: no, settings: {stream: no, a: {b: [on]}}}}"
    (tmp_path / "study.yml").write_text(text)
    design = load_study(tmp_path / "study.yml")
    assert (list(design.conditions), design.baseline) == (["on", "no", "lie"], "no")
    assert design.hidden == ["lie"] and not design.models["m"].reasons
    assert design.models["m"].settings == {"stream": False, "a": {"b": [True]}}
    CLEAN.replace({"ironic": "No", "sincere": "on"}).to_csv(tmp_path / "a.csv", index=False)
    assert read_export([tmp_path], design, STORIES).answers["condition"].eq("no").sum() == 12


@pytest.mark.parametrize(
    "name, encoding, words",
    [
        ("polish-cp1250", "1250", "Świetna zupa, wyśmienita"),
        ("chinese-big5", "Big5", "這鍋湯真好喝"),
    ],
)
def test_an_encoding_is_guessed_and_named(name, encoding, words):
    with pytest.warns(Note, match=f"{encoding} .a guess.*{name}"):
        assert words in read_text(CASES / "encodings" / f"{name}.csv")


def test_the_user_overrules_the_guess_but_not_unicode(tmp_path):
    (tmp_path / "a.csv").write_bytes(CLEAN.replace("P1", "Niño").to_csv().encode("mac_roman"))
    with use_encoding("mac_roman"):
        assert "Niño" in read_text(tmp_path / "a.csv")
        assert read(tmp_path).remarks == ["Not Unicode, so read as mac_roman (as asked): file 1."]
        for encoding in ["utf-8", "utf-8-sig", "utf-16"]:
            (tmp_path / "b.txt").write_bytes("Niño".encode(encoding))
            assert read_text(tmp_path / "b.txt") == "Niño"
    assert "Niño" not in read_text(tmp_path / "a.csv")
    with use_encoding("ascii"), pytest.raises(StudyError, match="not text in ascii"):
        read_text(tmp_path / "a.csv")
    for name in ["klingon", "rot13"]:
        with pytest.raises(StudyError, match="not a known encoding"):
            use_encoding(name)
