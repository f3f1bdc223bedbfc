"""Notebooks 04, 06, 08 and 09b: what they work by hand, and what their "Try this" promises."""

import nbformat
import pandas as pd
import pytest
import yaml
from cells import _run, run_cells
from planted import planted, small_study
from support import derived

import ironylab as il
from ironylab.files.project import ROOT
from ironylab.files.tables import write_table

STUDY = small_study(hidden=("unshared", "lie"))
STUDY.conditions["unshared"].lie = False

pytestmark = pytest.mark.filterwarnings("ignore::ironylab.errors.Note")


@pytest.fixture
def given(tmp_path):
    """People on five points, and a model whose irony falls for the unshared version only."""
    people = planted(STUDY, 0, raters=8, stories=5).assign(panel="People")
    people["rating"] = (people["rating"] * 4).round() / 4
    model = planted(STUDY, 1, 0, raters=1, stories=5, rise=0.5, kind="model").assign(panel="Models")
    model.loc[model.eval("task == 'irony' and condition == 'unshared'"), "rating"] = 0.05
    (tmp_path / "data/derived").mkdir(parents=True)
    for name, rows in {"human_ratings": people, "model_ratings": model}.items():
        write_table(rows.assign(source="collected"), tmp_path / f"data/derived/{name}.csv")
    design = STUDY.model_dump(mode="json", exclude_defaults=True)
    (tmp_path / "study.yml").write_text(yaml.safe_dump(design, sort_keys=False))
    return {"out": tmp_path, "study": str(tmp_path / "study.yml")}


def test_04_works_by_hand_what_it_saves_and_a_midpoint_of_no_moves_only_c(given):
    before = run_cells("04", **given)
    saved = derived(given["out"], "sdt").query("task == 'irony' and rater == 'all'")
    assert sorted(before["z"]["d_prime"]) == pytest.approx(sorted(saved["d_prime_pooled"]))
    by_rater, by_story = before["gees"].itertuples()
    assert by_rater.se == pytest.approx(by_rater.se_by_hand) and by_story.se > by_story.se_by_hand

    after = run_cells("04", **given, midpoint="no")
    moved = (
        after["sdt"].set_index("panel")["criterion"] - before["sdt"].set_index("panel")["criterion"]
    )
    assert moved["People"] > 0.2 and moved["model 0"] == 0
    assert before["whole_scale"]["d_a"].notna().any()
    pd.testing.assert_frame_equal(before["whole_scale"], after["whole_scale"])


def test_06_saves_the_results_of_the_conditions_in_view(given):
    def run(**edits):
        seen = run_cells("06", **given, edits=edits)
        saved = derived(given["out"], "decoupling").query("scale == 'probability'")
        saved = saved.set_index("panel")
        assert saved.loc["People", "kappa"] == pytest.approx(seen["by_hand"]["intent"])
        share = derived(given["out"], "yes_shares")["irony_yes_hidden"].iloc[-1]
        return saved.loc["Models", "conditions"], saved.loc["Models", "verdict"], round(share)

    lies = "conditions = [name for name in design.hidden if design.conditions[name].lie]"
    assert lies in (ROOT / "notebooks/06_decoupling.ipynb").read_text(encoding="utf-8")
    conditions, verdict, share = run()
    assert (conditions, share) == ("unshared; lie", 0) and verdict != "decoupled"
    assert run(**{"conditions = design.hidden": lies}) == ("lie", "decoupled", 1)


def test_in_08_another_threshold_adds_no_analysis_of_decoupling(given):
    def counts(thresholds):
        tally = run_cells("08", **given, until="tally", thresholds=thresholds)["tally"]
        return tally.sum(axis=1).droplevel("panel")

    gained = counts([0.5, 0.9]) - counts([0.5])
    assert gained["decoupling"] == 0 and gained[["accuracy", "criterion"]].min() > 0


def test_in_09b_more_stories_buy_more_than_more_people(tmp_path):
    def error(people, stories):
        sizes = {"n_people": [people], "n_stories": [stories], "n_models": [10]}
        seen = run_cells("09b", tmp_path, until="power", experiments=12, workers=1, **sizes)
        return seen["power"].query("quantity == 'κ'")["se"].mean()

    assert error(100, 20) < error(600, 10)


def test_in_the_reanalysis_one_effect_for_all_stories_shrinks_the_errors():
    notebook = nbformat.read(ROOT / "notebooks/reanalysis.ipynb", 4)
    seen = _run(notebook, {}, until="contrasts")
    formula = seen["formula"].replace("(1 + condition | story)", "(1 | story)")
    simpler = il.fit_model(formula, seen["two"], seen["design"])
    simpler = simpler.emmeans("condition", by="group", contrasts="pairwise")
    assert (simpler["SE"] < seen["contrasts"]["SE"]).all()
    assert (simpler["df"] > seen["contrasts"]["df"]).all()
