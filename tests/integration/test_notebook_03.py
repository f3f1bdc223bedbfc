"""The cells of notebooks 03 and 03b, run in this process, as they are and as "Try this" has it."""

import shutil

import numpy as np
import pandas as pd
import pytest
from cells import run_cells

import ironylab as il
from ironylab.files.project import ROOT

CASES = ROOT / "tests" / "cases"

pytestmark = pytest.mark.filterwarnings("ignore::ironylab.errors.Note")


@pytest.fixture
def out(tmp_path):
    """A results folder with the tables of notebook 01."""
    derived = tmp_path / "data" / "derived"
    derived.mkdir(parents=True)
    for name in ["stimuli", "lists"]:
        shutil.copy(ROOT / "data" / "derived" / f"{name}.csv", derived)
    return tmp_path


def test_a_users_groups_are_cleaned_as_the_library_does_and_counted_apart(tmp_path):
    table = pd.read_csv(CASES / "two-groups" / "answers.csv")
    learner = table.loc[table["group"] == "learner", "participant"].iloc[0]
    table.assign(finished=table["participant"] != learner).to_csv(tmp_path / "a.csv", index=False)
    study, options = CASES / "study.yml", {"group_by": "group", "keep": ["years"]}
    with pytest.warns(il.Note, match=r"Not checked.*too fast \(column seconds\)"):
        names = run_cells("03", tmp_path, study=study, humans=[tmp_path / "a.csv"], **options)
    expected = il.read_people(tmp_path / "a.csv", il.load_study(study), **options)
    pd.testing.assert_frame_equal(names["ratings"], expected)
    flow = names["flow"].set_index("submissions")
    assert flow.loc["unfinished"].to_dict() == {"learner": 1, "native": 0}
    assert flow.loc["kept"].to_dict() == expected.groupby("group")["rater"].nunique().to_dict()
    assert il.load_table(tmp_path, "exclusions")["rater"].tolist() == [learner]


def test_without_people_the_tables_are_empty(out):
    assert run_cells("03", out, no_simulation=True)["ratings"].empty


def test_a_higher_speed_limit_takes_careful_people_and_unbalances_the_texts(out):
    names = run_cells("03", out, simulated_people=60, min_seconds=900)
    assert 35 < names["flow"].set_index("submissions").loc["kept", "all"] < 55
    assert names["raters_of_text"].min() < names["raters_of_text"].max()
    assert il.load_table(out, "participants")["min_seconds"].item() == 900


def test_a_rule_added_in_the_cell_changes_what_is_saved_and_takes_careful_people(out):
    edits = {'# rules["often wrong"]': 'rules["often wrong"]'}
    run_cells("03", out, edits=edits, simulated_people=60)
    caught = il.load_table(out, "exclusion_counts").set_index("rule").loc["often wrong", "excluded"]
    assert caught > 0 and il.load_table(out, "human_ratings")["rater"].nunique() == 60 - caught
    assert il.load_table(out, "exclusions")["rule"].eq("often wrong").sum() == caught


def valence(folder, stories):
    index = [["P1", "P2", "P3", "P4"], stories, range(5)]
    raw = pd.MultiIndex.from_product(index, names=["participant", "story", "n"]).to_frame(False)
    raw["condition"] = "grade_" + raw["n"].astype(str)
    raw["finished"] = raw["participant"] != "P4"
    raw["rating"] = (6 - raw["n"] + raw["story"].eq("VI-01")).where(raw["finished"], 7)
    raw.to_csv(folder / "valence.csv", index=False)
    return folder / "valence.csv"


def test_a_real_validation_study_is_screened_and_gives_its_slope(out):
    with pytest.warns(il.Note, match="1 of 4"):
        run_cells("03b", out, validation=valence(out, ["VI-01", "VI-02", "VI-03"]))
    assert il.load_table(out, "validation_model")["estimate"].item() == pytest.approx(-1)
    assert il.load_table(out, "validation_exclusions")["rule"].tolist() == ["unfinished"]
    with pytest.raises(il.Skipped, match="three stories"):
        run_cells("03b", out, validation=valence(out, ["VI-01", "VI-02"]))


def test_clustering_doubles_the_intervals_and_they_hold_a_planted_slope(out):
    clustering = 'cov_type="cluster", cov_kwds={"groups": clusters}, use_t=True'
    naive, names = run_cells("03b", out, edits={clustering: ""}), run_cells("03b", out)
    assert (naive["margin"] < names["margin"] / 2).all()
    assert il.load_table(out, "validation_model")["source"].item() == "simulated"
    rng, held = np.random.default_rng(0), []
    who, story, grade = np.indices([20, 10, 5]).reshape(3, -1)
    for _ in range(200):  # in which stories and people differ in their slopes
        slope = -1 + rng.normal(0, 0.2, 20)[who] + rng.normal(0, 0.2, 10)[story]
        value = slope * grade + rng.normal(0, 0.3, (10, 5))[story, grade] + rng.normal(size=1000)
        data = pd.DataFrame({"participant": who, "story": story, "grade": grade, "value": value})
        fit = names["clustered_fit"]("value ~ grade", data).loc["grade"]
        held.append(fit["ci_low"] < -1 < fit["ci_high"])
    assert 0.92 <= np.mean(held) <= 0.99
