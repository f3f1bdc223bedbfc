"""Who is one person, what is one answer, and what gives a person away."""

import hmac
import shutil
import stat
from pathlib import Path

import pandas as pd
import pytest

import ironylab as il
from ironylab.errors import StudyError
from ironylab.files import secret
from ironylab.readers.identities import pseudonym
from ironylab.run.job import Job
from ironylab.run.steps import load_steps

pytestmark = pytest.mark.filterwarnings("ignore::ironylab.errors.Note")

CASES = Path(__file__).parents[1] / "cases"
FILES = CASES / "files"
DESIGN = il.load_study(FILES / "study.yml")
NORTH, SOUTH = (pd.read_csv(FILES / "two-sites" / f"{site}.csv") for site in ["north", "south"])


def summary(ratings, high=5):
    """People, ratings, and the mean points of sincere and ironic remarks."""
    means = 1 + (high - 1) * ratings.groupby("condition")["rating"].mean()
    return ratings["rater"].nunique(), len(ratings), *means[["sincere", "ironic"]].round(3)


@pytest.mark.parametrize(
    "case, people, ratings",
    [
        ("anonymous-email", 3, 6),
        ("ids-restart-in-each-list", 6, 12),
        ("unfinished-by-empty-date", 3, 6),
        ("blank-is-a-conflict", 3, 6),
        ("two-header-rows", 3, 6),
        ("a-column-a-rater", 3, 6),
        ("rated-twice-by-design", 3, 12),
    ],
)
def test_each_case_gives_its_people_and_means(case, people, ratings):
    assert summary(il.read_people(FILES / case, DESIGN)) == (people, ratings, 1.333, 4.333)


def test_a_short_slider():
    design = il.load_study(FILES / "short-slider" / "study.yml")
    assert summary(il.read_people(FILES / "short-slider", design), high=9) == (3, 6, 2, 8)


def changed(case, tmp_path, file, old, new):
    folder = Path(shutil.copytree(FILES / case, tmp_path / case))
    text = (folder / file).read_text()
    assert old in text
    (folder / file).write_text(text.replace(old, new))
    return folder


@pytest.mark.parametrize(
    "case, file, old, new",
    [
        ("unfinished-by-empty-date", "codebook.csv", "submitdate,finished,,,", ""),
        ("unfinished-by-empty-date", "answers.csv", "2026-03-01", "1 Mar 2026"),
        ("same-question-name", "codebook.csv", "Q7,rating,bus", "Q7#2,rating,bus"),
        ("anonymous-email", "answers.csv", "anonymous", "névtelen"),
    ],
)
def test_a_case_written_another_way(case, file, old, new, tmp_path):
    folder = changed(case, tmp_path, file, old, new)
    assert summary(il.read_people(folder, DESIGN)) == (3, 6, 1.333, 4.333)


def test_one_name_for_two_questions_is_ambiguous():
    with pytest.raises(StudyError, match=r"Q7 is ambiguous.* call the second Q7#2"):
        il.read_people(FILES / "same-question-name", DESIGN)


def test_planned_repeats_need_no_column_but_a_slip_or_a_pasted_copy_is_none(tmp_path):
    file, twice = tmp_path / "a.csv", pd.read_csv(FILES / "rated-twice-by-design" / "answers.csv")
    twice.drop(columns="repeat").to_csv(file, index=False)
    ratings = il.read_people(file, DESIGN)
    assert summary(ratings) == (3, 12, 1.333, 4.333)
    assert ratings["repeat"].tolist() == (twice["repeat"] - 1).tolist()
    pd.concat([NORTH, NORTH]).to_csv(file, index=False)
    assert len(il.read_people(file, DESIGN)) == 6
    pd.concat([NORTH, NORTH.replace({"rating": {5: 3}})]).to_csv(file, index=False)
    with pytest.raises(StudyError, match="rated this item differently"):
        il.read_people(file, DESIGN)


def test_two_sites_with_the_same_numbers_stop_until_the_user_says():
    with pytest.raises(StudyError, match=r"north.csv and south.csv both have a participant P1"):
        il.read_people(FILES / "two-sites", DESIGN)
    for same, people in [(True, 3), (False, 6)]:
        ratings = il.read_people(FILES / "two-sites", DESIGN, same_people=same)
        assert summary(ratings) == (people, 12, 1.333, 4.333)


def test_sites_may_be_folders_with_a_file_a_person_and_one_about_them(tmp_path):
    for site, table, age in [("north", NORTH, 20), ("south", SOUTH, 30)]:
        (tmp_path / site).mkdir()
        for name, own in table.assign(expName="tone").groupby("participant"):
            own.to_csv(tmp_path / site / f"{name}.csv", index=False)
        about = table[["participant"]].drop_duplicates().assign(age=age)
        about.to_csv(tmp_path / site / "who.csv", index=False)
    with pytest.raises(StudyError, match="Are these the same people"):
        il.read_people(tmp_path, DESIGN)
    ratings = il.read_people(tmp_path, DESIGN, same_people=False, keep="age")
    assert ratings.groupby("rater")["age"].first().to_dict() == {
        f"P{n} ({site})": 10 + 10 * site for n in (1, 2, 3) for site in (1, 2)
    }


@pytest.mark.parametrize("early", ["a.csv", "z.csv"])
@pytest.mark.parametrize("answered", [1, 2])
def test_a_later_download_overrules_one_made_during_the_sitting(early, answered, tmp_path):
    NORTH[:answered].assign(finished=False, seconds=9).to_csv(tmp_path / early, index=False)
    NORTH.assign(finished=True, seconds=400).to_csv(tmp_path / "m.csv", index=False)
    assert summary(il.read_people(tmp_path, DESIGN, min_seconds=300)) == (3, 6, 1.333, 4.333)


def test_an_unfinished_second_part_is_not_an_earlier_download(tmp_path):
    NORTH.assign(finished=True).to_csv(tmp_path / "a.csv", index=False)
    SOUTH.assign(finished=SOUTH["participant"] != "P1").to_csv(tmp_path / "b.csv", index=False)
    assert set(il.read_people(tmp_path, DESIGN, same_people=True)["rater"]) == {"P2", "P3"}


def test_keeping_a_column_does_not_change_the_rules(tmp_path):
    done = NORTH["participant"].ne("P1").map({True: "yes", False: "no"})
    NORTH.assign(finished=done, seconds=range(6), right="a").to_csv(tmp_path / "a.csv", index=False)
    ratings = il.read_people(tmp_path, DESIGN, keep=["finished", "seconds", "right"], min_seconds=9)
    assert ratings["seconds"].tolist() == [2, 3, 4, 5] and set(ratings["rater"]) == {"P2", "P3"}


def test_item_numbers_that_restart_in_each_condition_are_pointed_out(tmp_path, recwarn):
    il.read_people(FILES / "blank-is-a-conflict", DESIGN)
    assert not recwarn
    NORTH.assign(story=1).to_csv(tmp_path / "a.csv", index=False)
    il.read_people(tmp_path, DESIGN)
    assert "the same story in several conditions" in str(recwarn.pop().message)


@pytest.mark.parametrize(
    "name, groups",
    [
        ("korean-cp949", {"학습자", "원어민"}),
        ("russian-cp1251", {"ученик", "носитель"}),
        ("turkish-cp1254", {"öğrenci", "Türkçe"}),
    ],
)
def test_groups_keep_their_names_in_any_encoding(name, groups):
    file, design = CASES / "encodings" / f"groups-{name}.csv", il.load_study(CASES / "study.yml")
    with pytest.warns(il.Note, match=f"a guess.* One word reads '({'|'.join(groups)})'"):
        assert set(il.read_people(file, design, group_by="group")["group"]) == groups


def test_a_wrong_encoding_shows_in_its_note():
    file, design = CASES / "encodings/groups-russian-cp1251.csv", il.load_study(CASES / "study.yml")
    with pytest.warns(il.Note, match="One word reads '(ó÷åíèê|íîñèòåëü)'"):
        il.read_people(file, design, encoding="cp1252")


def test_pseudonyms_rest_on_a_secret_that_is_made_once(monkeypatch, tmp_path):
    def on(machine):
        monkeypatch.setattr(secret, "user_folder", lambda: tmp_path / machine)
        secret._stored.cache_clear()
        return pseudonym("Kim@example.org")

    monkeypatch.delenv("IRONYLAB_SALT", raising=False)
    assert on("hers") == on("hers") == pseudonym("kim@example.org") != on("his")
    assert stat.S_IMODE((tmp_path / "hers" / "pseudonym-key").stat().st_mode) == 0o600
    monkeypatch.setenv("IRONYLAB_SALT", "our secret")
    digest = hmac.new(b"our secret", b"kim@example.org", "sha256").hexdigest()
    assert on("hers") == on("his") == f"r-{digest[:10]}"


def test_a_step_that_reads_people_runs_again_when_the_secret_changes(monkeypatch, tmp_path):
    def key_on(machine, **values):
        monkeypatch.setattr(secret, "user_folder", lambda: tmp_path / machine)
        return Job(load_steps()["03"], values, DESIGN, tmp_path, tmp_path).cache_key

    monkeypatch.delenv("IRONYLAB_SALT", raising=False)
    assert key_on("hers") == key_on("his") and not list(tmp_path.iterdir())
    people = {"humans": [str(FILES / "two-sites")]}
    assert key_on("hers", **people) == key_on("hers", **people) != key_on("his", **people)


def test_a_codebook_names_the_column_that_tells_a_retest_apart():
    ratings = il.read_people(FILES / "retest", DESIGN)
    assert ratings["rater"].nunique() == 6
    assert ratings.groupby("repeat")["rating"].size().tolist() == [12, 4]


def test_surveymonkeys_two_header_rows_both_name_columns(tmp_path):
    question = "Which is your first language?"
    ratings = il.read_people(FILES / "surveymonkey", DESIGN, group_by=question)
    assert ratings.groupby("group")["rater"].nunique().to_dict() == {"English": 3, "Other": 3}
    assert set(ratings["rater"]) == {pseudonym(f"900000{n}") for n in range(1, 7)}
    # As it comes from the tool: with its own columns, and the same rows under each question.
    (tmp_path / "a.csv").write_text(
        "Respondent ID,Collector ID,Start Date,End Date,IP Address,Bus,,Soup,\n"
        ",,,,,On time,Late,On time,Late\n"
        "11,5,2026-03-01 10:00:00,2026-03-01 10:09:00,192.0.2.1,1,4,2,5\n"
    )
    (tmp_path / "codebook.csv").write_text(
        "column,story,condition\nLate,bus,ironic\nSoup - On time,soup,sincere\nLate#2,soup,ironic"
    )
    ratings = il.read_people(tmp_path, DESIGN, min_seconds=540)
    assert ratings["raw"].tolist() == ["4", "2", "5"]


@pytest.mark.parametrize("first", ["1", "1 - no"])
def test_the_header_is_the_row_with_the_codebooks_names(first, tmp_path):
    folder = changed(
        "repeated-headings", tmp_path, "answers.csv", ",1,odd,5", f",{first},odd,5 yes"
    )
    assert summary(il.read_people(folder, DESIGN)) == (3, 12, 1.333, 4.333)


def test_a_heading_that_is_merged_with_the_cell_above_it_is_found(tmp_path):
    old, new = ",Kite 1,Kite 1,", "Code,Kite 1,Kite 1,"
    folder = changed("repeated-headings", tmp_path, "answers.csv", old, new)
    file = folder / "answers.csv"
    file.write_text(file.read_text().replace("Prolific ID", ""))
    assert il.read_people(folder, DESIGN, keep="code")["code"].nunique() == 3
