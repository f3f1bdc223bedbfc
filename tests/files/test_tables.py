"""Files as people really save them."""

import csv

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from second_design import ITEMS, write_design

from ironylab import prose
from ironylab.errors import StudyError
from ironylab.files.tables import read_table, write_table
from ironylab.files.text import decode, use_encoding
from ironylab.readers.exports import read_export
from ironylab.readers.identities import pseudonym
from ironylab.stories.stimuli import read_stimuli, repeated_rows

CLEAN = """participant,story,condition,task,rating,seconds
007,VI-01,grade_3,irony,7,900
007,VI-01,grade_3,intent,,900
王芳,VI-02,explicit_lie,irony,2,640
"""


@pytest.fixture
def read(design, tmp_path):
    def read(content, name="people.csv"):
        path = tmp_path / name
        if content is not None:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_export([path], design, ["VI-01", "VI-02"])

    return read


def assert_is_the_clean_file(export):
    assert export.people[["participant", "seconds"]].to_numpy().tolist() == [
        ["007", 900],
        [pseudonym("王芳"), 640],
    ]
    assert export.answers[["story", "condition", "task", "value"]].fillna(
        0
    ).to_numpy().tolist() == [
        ["VI-01", "grade_3", "irony", 7],
        ["VI-01", "grade_3", "intent", 0],
        ["VI-02", "explicit_lie", "irony", 2],
    ]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        "sep=;\n" + CLEAN.replace(",", ";").replace(";7;", ";7,0;"),
        "My study, wave 1\n\n" + CLEAN.replace("900\n", "900\n,,,,,\n"),
        CLEAN.upper().replace(",", " , "),
        CLEAN.replace("explicit_lie", "Explicit lie").replace(",7,", ",7 - very likely,"),
        CLEAN.replace(",,", ",NA,").replace("seconds", "Duration (in seconds)"),
        CLEAN + CLEAN,
    ],
)
def test_an_ordinary_file_reads_as_the_clean_one(read, content):
    assert_is_the_clean_file(read(content))


@pytest.mark.parametrize("text", ["1200,5", "1,200.5", "1.200,5", "1 200,5", "1.2005E+03"])
def test_a_duration_may_be_written_in_many_ways(read, text):
    assert read(CLEAN.replace("640", f'"{text}"')).people["seconds"][1] == 1200.5


def test_a_workbook_reads_as_the_clean_one(read, tmp_path):
    rows = list(csv.reader(CLEAN.splitlines()))
    table = pd.DataFrame(rows[1:], columns=rows[0]).assign(rating=[7, None, 2])
    with pd.ExcelWriter(tmp_path / "people.xlsx") as book:
        pd.DataFrame({"notes": ["see next sheet"]}).to_excel(book, sheet_name="about")
        table.to_excel(book, sheet_name="data", startrow=2, index=False)
    assert_is_the_clean_file(read(None, "people.xlsx"))


def test_windows_1252_is_not_taken_for_chinese(read):
    people = read(CLEAN.replace("王芳", "Müller").encode("cp1252")).people
    assert people["participant"][1] == pseudonym("Müller")


@pytest.mark.parametrize(
    "content, sentence",
    [
        (
            CLEAN.replace(",2,", ",8,"),
            "people.csv, row 4, column rating: '8' is not a whole number from 1 to 7",
        ),
        (CLEAN.replace(",2,", ",0.5,"), "row 4, column rating"),
        (CLEAN.replace(",2,", ",3 or 4,"), "row 4, column rating"),
        (CLEAN.replace("explicit_lie", "fib"), "row 4, column condition: 'fib'"),
        (CLEAN.replace("VI-02", "VI-77"), "row 4, column story"),
        (CLEAN.replace("王芳", ""), "row 4, column participant: an empty cell"),
        (CLEAN.replace("640", '"1,200"'), "row 4, column seconds"),
        (CLEAN.replace(",task", ",what"), "has no column task"),
        (CLEAN.replace("seconds", "Rating"), "two columns for rating"),
        (CLEAN.replace(",640", ",640,5"), "row 4: more cells"),
        (CLEAN.replace(",7,", ',7,"'), "line 2: a quote is never closed"),
        (CLEAN + "007,VI-01,grade_3,irony,6,900", "row 5, column rating: the same .* row 2"),
        (CLEAN.splitlines()[0], "no rows"),
        ("", "people.csv is empty"),
        (CLEAN.replace("participant", "who"), "has no column participant"),
        (bytes(range(256)), "not text"),
    ],
)
def test_a_wrong_file_names_the_place(read, content, sentence):
    with pytest.raises(StudyError, match=sentence):
        read(content)


def test_repeated_rows_are_accounted_for(read):
    aside = read(CLEAN + (CLEAN.splitlines()[1] + "\n") * 20).set_aside
    assert aside.to_numpy().tolist() == [["007", "collected", "repeated rows", "file 1, row 5-24"]]


def test_times_of_trials_do_not_pass_for_the_time_of_a_sitting(read):
    export = read(CLEAN.replace(",7,900", ",7,3"))
    assert export.people["seconds"].isna().all() and "Durations differ" in export.remarks[0]


def test_an_id_that_numbers_the_rows_is_not_taken_for_people(read):
    with pytest.raises(StudyError, match="no column participant"):
        read(CLEAN.replace("participant", "id").replace("007", "006", 1))


def test_stimuli_keep_line_breaks_and_refuse_conflicts(design, tmp_path):
    path = tmp_path / "stimuli.csv"
    path.write_bytes(b'Story;Condition;Text\r\nA;line break;"He says:\r\n""Fine."""\r\n')
    assert read_stimuli(path, design).to_numpy().tolist() == [
        ["A", "line_break", "en", 'He says:\n"Fine."']
    ]
    path.write_text("story,condition,text\nA,grade_0,x\na,grade_0,y\n")
    with pytest.raises(StudyError, match="row 3, column text"):
        read_stimuli(path, design)


def test_stories_may_have_a_column_a_condition(tmp_path):
    design, path = write_design(tmp_path), tmp_path / "stories.csv"
    assert sorted(read_stimuli(design.stories, design).to_numpy().tolist()) == sorted(
        ITEMS.to_numpy().tolist()
    )
    rows = "Story,Praise,Jibe,Paused jibe,Fib\nA,a,b,c,d\nB,a,b,c,d\na,a,b,c,d\n"
    path.write_text(rows)
    assert (len(read_stimuli(path, design)), repeated_rows(path)) == (8, [4])
    for broken, sentence in [
        (rows + "A,a,x,c,d", "row 5, column jibe: A already has another"),
        (rows + "C,,,,", "row 5, column story: the story has no text"),
        (rows.replace("Fib", "Fibs"), "no column for the condition fib"),
        (rows.replace("Fib", "jibe"), "two columns for jibe"),
    ]:
        path.write_text(broken)
        with pytest.raises(StudyError, match=sentence):
            read_stimuli(path, design)


@given(st.lists(st.text("=+-@'\t0NA ,\"é", max_size=5), min_size=1, max_size=5))
def test_text_stays_text_in_our_tables(tmp_path_factory, names):
    path = tmp_path_factory.getbasetemp() / "table.csv"
    write_table(pd.DataFrame({"rater": names, "value": -1.5}), path)
    assert read_table(path)["rater"].tolist() == names
    with path.open(newline="") as file:
        rows = list(csv.reader(file))[1:]
    for rater, _ in rows:
        assert not rater.startswith(tuple("=+-@\t")) or float(rater) == 0  # -0 is no formula
    assert {value for _, value in rows} == {"-1.5"}


def test_a_number_gets_no_apostrophe_and_one_that_an_older_table_has_is_removed(tmp_path):
    path, cells = tmp_path / "table.csv", ["-1", "+2", "-0.5", "-1e-3", "-1+1", "-1\n=A1", "'-1"]
    write_table(pd.DataFrame({"level": cells}), path)
    assert pd.read_csv(path)["level"].tolist() == [*cells[:4], "'-1+1", "'-1\n=A1", "''-1"]
    assert read_table(path)["level"].tolist() == cells
    path.write_text("level\n'-1\n0\n")
    assert read_table(path)["level"].tolist() == ["-1", "0"]


def test_text_stays_text_in_our_sentences():
    assert not set(prose.escape("<b>$x$</b> *[a](b)*")) & set("<>$*[]")


@pytest.mark.parametrize(
    "cells, encoding",
    [
        (["序号", "所用时间", "300秒"], "gbk"),
        (["张伟", "刘洋", "陈静"], "gbk"),
        (["José", "Zoë"], "cp1252"),
        (["Il a dit à Zoé : « Quelle belle journée ! »"], "cp1252"),
    ],
)
def test_a_few_words_among_many_numbers_are_decoded(cells, encoding):
    text = "".join(f"P{n},{cell},soup,irony,3\n" for n in range(50) for cell in cells)
    assert decode(text.encode(encoding), "a.csv")[0] == text


def test_two_letters_are_too_few_to_go_by_so_the_guess_is_named_and_can_be_overruled(read):
    assert "a guess; if letters look wrong, give --encoding" in read(CLEAN.encode("gbk")).remarks[0]
    with use_encoding("gbk"):
        assert_is_the_clean_file(read(CLEAN.encode("gbk")))


def test_a_hundred_thousand_columns_are_refused(read):
    row = ",".join(f"Q{n}" for n in range(100_000))
    with pytest.raises(StudyError, match="has 100,001 columns, and the limit is 16,384"):
        read(f"participant,{row}\nP1,{row}\n")
