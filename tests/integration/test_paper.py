"""Notebooks 07, 07b and 07c, against values worked out by hand from the paper."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from cells import run_cells
from scipy.special import logit
from support import derived

from ironylab import published
from ironylab.files.project import ROOT

pytestmark = pytest.mark.filterwarnings("ignore::ironylab.errors.Note")

READ = ["human_ratings", "model_ratings", "contrast", "condition_means", "vectors", "mixed_models"]


def results(out, keep):
    """A folder with those rows of the committed tables that the notebooks read."""
    (out / "data/derived").mkdir(parents=True)
    for name in READ:
        derived(ROOT, name).query(keep).to_csv(out / f"data/derived/{name}.csv", index=False)
    return out


@pytest.fixture(scope="module")
def real_only(tmp_path_factory):
    return results(tmp_path_factory.mktemp("07"), "panel == 'Models by JSON (en)'")


@pytest.fixture(scope="module")
def run(real_only):
    return run_cells("07", real_only, draw=True)


def test_without_simulated_raters_the_figures_are_drawn_and_say_whose_models_they_pool(
    run, real_only
):
    assert len(list(real_only.glob("figures/07_figure_[3-6].png"))) == 4
    captions = [told.get("caption", "") for told in run["_marked"]]
    for number in [3, 5, 6]:
        (caption,) = [text for text in captions if text.startswith(f"The paper's Figure {number}")]
        assert "the paper's ten large models" in caption
    assert derived(real_only, "calibration").empty


def test_the_lie_stands_beside_the_printed_one(run, real_only):
    lie = derived(real_only, "explicit_lie").set_index("panel")
    assert lie["kappa"].iloc[:2].tolist() == pytest.approx([2.21 / 2.18, 0.83 / 4.07])
    assert list(lie.index[2:]) == ["Granite 3.3 8B", "Granite 3.3 2B", "SmolLM3 3B"]

    rows = derived(real_only, "model_ratings").query("rater == 'granite-3.3-8b-instruct'")
    means = rows.assign(y=logit(0.025 + 0.95 * rows["rating"])).pivot_table(
        "y", "condition", "task"
    )
    shift = means.loc["explicit_lie"] - means.loc["grade_3"]
    assert lie.loc["Granite 3.3 8B", "kappa"] == pytest.approx(-shift["irony"] / shift["intent"])


def test_a_higher_threshold_raises_c_and_leaves_the_lie(run, real_only, tmp_path):
    out = shutil.copytree(real_only / "data", tmp_path / "data").parent
    firmer = run_cells("07", out, until="beside", threshold=0.8)
    before, after = (each["beside"].query("measure == 'criterion'") for each in (run, firmer))
    assert len(before) == 3 and (after["estimate"] > before["estimate"]).all()
    assert set(before["papers_people"]) == {-0.41}
    pd.testing.assert_frame_equal(firmer["lie"], run["lie"])


def test_simulated_raters_fill_the_layout_and_get_no_verdict(tmp_path):
    run = run_cells("07", results(tmp_path, "source == 'simulated'"))
    assert len(run["trend"]) == 2 * 5 and len(run["heights"]) == 2 * 10
    assert set(run["lie"]["source"]) == {"published"}
    assert run["beside"].empty and run["replicated"].empty
    gaps = derived(tmp_path, "calibration").set_index("kind")["gap"].abs()
    assert len(gaps) == 2 * 55 + 10 and gaps["human"].max() < 0.05 and gaps.mean() < 0.03


def test_real_people_and_models_get_verdicts(real_only, tmp_path):
    out = shutil.copytree(real_only / "data", tmp_path / "data").parent
    models = derived(out, "model_ratings").query("rater == 'granite-3.3-8b-instruct'")
    models.to_csv(out / "data/derived/model_ratings.csv", index=False)
    made_up = derived(ROOT, "human_ratings").head(2800).assign(source="collected", panel="Made up")
    made_up.to_csv(out / "data/derived/human_ratings.csv", index=False)
    run = run_cells("07", out, until="replicated")
    assert run["lie"]["panel"].tolist()[2:] == ["Made up", "Granite 3.3 8B"]
    verdicts = run["replicated"].set_index("claim")["verdict"]
    assert verdicts["Models are more accurate, intent"] == "goes the other way"


@pytest.fixture(scope="module")
def audited(tmp_path_factory):
    return run_cells("07b", tmp_path_factory.mktemp("07b"))


@pytest.fixture(scope="module")
def claims(audited):
    return derived(Path(audited["out"]), "claims")


def test_the_main_conclusions_hold(audited):
    assert audited["main"]["holds"].tolist() == [True] * 5
    by_hand = [74.6 - 68.9, 82.3 - 76.2, 2.21 - 0.83]
    assert audited["main"]["printed"][[0, 1, 4]].tolist() == pytest.approx(by_hand)


@pytest.mark.parametrize(
    "failing, rows, column, value",
    [
        (0, "quantity == 'accuracy_percent' and task == 'irony' and group == 'llm'", "value", 75),
        (1, "quantity == 'accuracy_percent' and task == 'intent' and group == 'llm'", "value", 73),
        (2, "task == 'intent' and group != 'Human'", "d_prime", 1.0),
        (3, "task == 'irony' and group == 'GPT-5'", "criterion", 0.0),
        (4, "quantity == 'glmm_total_effect' and task == 'irony'", "value", -2.5),
        (4, "quantity == 'glmm_total_effect' and task == 'intent'", "value", 0.1),
    ],
)
def test_each_conclusion_fails_on_numbers_that_contradict_it(
    failing, rows, column, value, tmp_path, monkeypatch
):
    folder = shutil.copytree(published.FOLDER, tmp_path / "published")
    file = folder / ("guo_text_values.csv" if column == "value" else "guo_table3_sdt.csv")
    table = pd.read_csv(file)
    table.loc[table.eval(rows), column] = value
    table.to_csv(file, index=False)
    monkeypatch.setattr(published, "FOLDER", folder)
    main = run_cells("07b", tmp_path, until="main")["main"]
    assert main["holds"].tolist() == [n != failing for n in range(5)]


def test_two_odds_ratios_differ_by_one_answer(audited):
    odd = audited["odds"].query("not agrees")
    assert odd.index.tolist() == [("belief", "GPT-4o"), ("listener", "GPT-4o")]
    assert (odd["correct"] - odd["correct_by_table_2"]).eq(1).all()
    assert odd["recomputed"].iloc[0] == pytest.approx((136 / 4) / (0.9 / 0.1))


def test_whatever_does_not_follow_has_one_of_three_causes(claims):
    assert claims.query("verdict == 'not reproduced'")["cause"].value_counts().to_dict() == {
        "two counts of right answers": 5 + 2,  # people on each task, and each GPT-4o answer once
        "no false alarm": 4 * 2,  # d′ and c
        "two senses of aggressive": 1,
    }
    assert claims["where"].str.startswith("Table").sum() == 55 * 2 + 50 * 3
    assert claims["claim"].is_unique


def test_every_number_in_the_text_has_a_claim(claims):
    in_text = claims.loc[~claims["where"].str.startswith("Table"), "printed"].astype(str)
    shown = in_text.str.replace("−", "-").str.findall(r"-?\d+\.?\d*").explode()
    numbers = published.text_values()["value"].dropna()
    assert [v for v in numbers if not np.isclose(shown.astype(float), v).any()] == []


def test_the_prose_is_true_of_the_printed_numbers(audited):
    sdt, gaps, tried = audited["sdt"], audited["gaps"], audited["tried"]
    assert sdt.query("false_alarms == 0")["agrees"].value_counts().to_dict() == {False: 4, True: 3}
    duller = audited["models"][["printed_d_prime", "d_prime"]].sub(
        audited["people"]["d_prime"], axis=0, level="task"
    )
    assert (duller < 0).sum().tolist() == [5, 1]
    assert (gaps["correct"] - gaps["elsewhere"]).between(1, gaps["correct_rejections"]).all()
    misses = tried.sub(audited["in_full"], axis=0).abs().max()
    assert misses.index[misses <= 0.0005].tolist() == [55]
    assert (audited["in_text"]["model"] - audited["in_text"]["human"]).idxmax() == "intent"


def test_the_items_variance_is_that_of_resampled_items(audited):
    rng = np.random.default_rng(0)  # the first row has 79 of 80 and 17 of 60 right
    drawn = {
        "items_vary": rng.binomial(140, 96 / 140, 20_000),
        "items_vary_within_key": rng.binomial([80, 60], [79 / 80, 17 / 60], (20_000, 2)).sum(1),
    }
    for items, right in drawn.items():
        expected = np.log(right / (140 - right)).var()
        assert audited["added"][items].iloc[0] == pytest.approx(expected, rel=0.06)
    assert audited["significant"].loc["all"].tolist() == [50, 33, 20]


def test_with_table_3s_people_irony_gains_and_the_other_tasks_lose(audited, tmp_path):
    edits = {'rdiv(np.log(odds["odds_ratio"': 'rdiv(np.log(odds["with_table_3_humans"'}
    changed = run_cells("07b", tmp_path, edits=edits)
    gain = (changed["significant"] - audited["significant"]).sum(axis=1)
    assert gain["irony"] > 0 and (gain.drop("irony") < 0).all()


def test_fits_of_the_ratings_meet_the_printed_lie_and_those_of_yes_and_no_overshoot(tmp_path):
    out = results(tmp_path, "source == source")
    lie = "task == 'irony' and term == 'explicit_lie'"
    assert run_cells("07c", out)["beside"].query(lie)["estimate"].item() == pytest.approx(
        -2.21, abs=0.2
    )
    binomial = run_cells("07c", out, edits={'["fractional", "linear"]': '["binomial"]'})
    assert binomial["beside"].query(lie)["estimate"].item() < -2.8


def test_models_fitted_alone_are_not_set_beside_the_papers_coefficients(real_only):
    assert run_cells("07c", real_only)["beside"].empty
