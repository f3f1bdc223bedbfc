"""Notebooks 05, 05b and 09: what is in view is what is saved, and each "Try this" holds."""

import pandas as pd
import pytest
from cells import run_cells
from support import derived

import helpers
import ironylab as il
from benchmarks import calibration

DEFAULT = "il.default_formula(rows, design)"
pytestmark = pytest.mark.filterwarnings("ignore::ironylab.errors.Note")


@pytest.fixture
def run(monkeypatch, tmp_path):
    """Run a notebook on these people's ratings. Gives its variables, and a table that it saved."""

    def run(step, study, rows, table="mixed_models", **changes):
        people = pd.DataFrame({"panel": "Humans (en)", "source": "collected"}, rows.index).join(
            rows
        )
        monkeypatch.setattr(il, "load_study", lambda _: study)
        monkeypatch.setattr(helpers, "load_ratings", lambda: people)
        monkeypatch.setattr(helpers, "load_table", lambda *_, **__: people)
        return run_cells(step, tmp_path, **changes), derived(tmp_path, table)

    return run


def test_in_05_a_formula_without_slopes_shrinks_the_saved_error(run):
    study = calibration.design({name: {} for name in calibration.SIX[:2]})
    rows = calibration.two_conditions(0, 96, 8)
    errors = []
    for model in [DEFAULT, '"yes ~ condition + (1 | rater) + (1 | story)"']:
        seen, saved = run("05", study, rows, edits={DEFAULT: model})
        assert set(saved["formula"]) == {seen["model"]}
        in_view = seen["effects"][["estimate", "std_error", "df", "p"]].to_numpy()
        assert saved[["estimate", "se", "df", "p"]].to_numpy() == pytest.approx(in_view, abs=1e-3)
        errors.append(saved["se"].iloc[-1])
    assert errors[1] < 0.8 * errors[0]


def test_in_05b_a_formula_without_slopes_counts_answers_as_if_they_were_stories(run):
    study, rows = calibration.two_by_two(100), calibration.factorial_study(0)
    degrees = []
    for model in [DEFAULT, '"answer ~ ground * outcome + (1 | rater) + (1 | story)"']:
        seen, saved = run("05b", study, rows, edits={DEFAULT: model})
        assert set(saved["formula"]) == {seen["model"]}
        assert saved["df"].tolist() == pytest.approx(seen["effects"]["df"].tolist(), abs=1e-3)
        degrees.append(saved["df"].iloc[-1])
    assert degrees[0] < 15 and degrees[1] > 200


def test_in_09_no_effect_gives_the_rate_of_false_positives(run):
    study, rows = calibration.two_by_two(100), calibration.factorial_study(0)
    rows["rating"] = rows["rating"] / 2 + 0.4 * rows["condition"].str.startswith("a")
    question = {"formula": ["answer ~ ground + (1 | rater)"], "n_people": [8], "experiments": 12}
    some, none = (run("09", study, rows, "power_curve", effect=e, **question)[1] for e in (None, 0))
    assert some["power"][0] == 1 and none["ci_low"][0] < 0.05
    with pytest.raises(il.Skipped, match="as a pilot, or the parameters means and sds"):
        run("09", study, rows[:0], "power_curve")
