"""Notebooks 01 to 02b, and what their "Try this" promises."""

import shutil

import pandas as pd
import pytest
from cells import run_cells

from ironylab.errors import Skipped
from ironylab.files.project import ROOT

pytestmark = pytest.mark.filterwarnings("ignore::ironylab.errors.Note")


@pytest.fixture
def out(tmp_path):
    (tmp_path / "data/derived").mkdir(parents=True)
    for name in ["stimuli", "model_ratings"]:
        shutil.copy(ROOT / f"data/derived/{name}.csv", tmp_path / "data/derived")
    return tmp_path


def test_a_changed_remark_is_caught(tmp_path):
    change = """items.loc[0, "text"] = items.loc[0, "text"][:-1] + ' Truly."'\n"""
    checked = run_cells("01", tmp_path, "checked", edits={"checked =": change + "checked ="})
    assert "same remark" in checked["checked"].query("~passed")["check"].tolist()


def test_all_parts_of_our_stories_have_a_back_translation(out):
    compared = run_cells("01b", out)["compared"]
    assert len(compared) == 170 and (compared["nearest"] != compared["part"]).sum() == 6


def test_a_recorded_strategy_adds_panels(out):
    ratings = run_cells("02", out, strategy=["pmp"], no_simulation=True)["ratings"]
    counts = ratings.query("strategy == 'pmp'").groupby("panel").size()
    assert sorted(counts) == [10 * 2 * 5, 10 * 5 * 5]


def test_squaring_the_ratings_changes_no_auc(out):
    plain = run_cells("02b", out)
    squared = run_cells("02b", out, edits={"who = ": 'real["rating"] **= 2\nwho = '})
    assert squared["real"]["rating"].mean() < plain["real"]["rating"].mean()
    assert squared["areas"].equals(plain["areas"])
    assert plain["areas"]["irony"].max() > 0.7


def test_the_checks_are_skipped_where_a_file_holds_only_simulated_models(out):
    file = out / "data/derived/model_ratings.csv"
    pd.read_csv(file).query("source == 'simulated'").to_csv(file, index=False)
    with pytest.raises(Skipped, match="needs real models"):
        run_cells("02b", out)
