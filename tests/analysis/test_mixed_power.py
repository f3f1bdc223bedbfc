"""Power, against the closed form of a balanced linear design."""

import numpy as np
import pandas as pd
import pytest
from factorial import DESIGN

import ironylab as il
from benchmarks import calibration
from benchmarks.power import PAIRED, PAIRED_SDS, exact_power, means
from ironylab.stats import mixed

pytestmark = pytest.mark.filterwarnings("ignore::ironylab.errors.Note")


def within_error(row, expected):
    return abs(row["power"] - expected) < 3 * np.sqrt(
        expected * (1 - expected) / row["experiments"]
    )


def test_stated_means_give_the_power_of_a_paired_t_test():
    table = il.power(
        PAIRED, None, DESIGN, means=means(0.4), sds=PAIRED_SDS, raters=12, simulations=40
    )
    assert table[["raters", "stories", "term", "failed"]].iloc[0].tolist() == [12, 8, "ground", 0]
    assert within_error(table.iloc[0], exact_power(0.4, 12))


def test_a_pilot_gives_its_variances_and_effect_replaces_its_estimate():
    rng = np.random.default_rng(1)
    pilot = pd.DataFrame({"rater": np.repeat(range(200), 8), "story": np.tile(range(8), 200)})
    pilot["condition"] = np.array([*DESIGN.conditions])[(pilot["rater"] + pilot["story"]) % 4]
    own = 2 * pilot["rater"] + pilot["condition"].str.startswith("shared")
    answer = pilot["condition"].map(means(1)) + rng.normal(0, 0.4, 400)[own]
    answer += rng.normal(0, 0.3, 200)[pilot["rater"]] + rng.normal(0, 0.5, 1600)
    pilot = pilot.assign(task="irony", rating=0.5, score=answer)
    formula, size = PAIRED.replace("answer", "score"), {"raters": 12, "simulations": 40}
    null, some = (il.power(formula, pilot, DESIGN, effect=e, **size).iloc[0] for e in (0, 0.2))
    assert within_error(null, 0.05)
    assert within_error(some, exact_power(0.4, 12))
    with pytest.raises(il.StudyError, match="no term outcome; its terms are intercept and ground"):
        il.power(formula, pilot[:80], DESIGN, term="outcome")


def test_a_binomial_interaction_is_found_with_the_studys_own_model():
    shares = dict(zip(DESIGN.conditions, [0.8, 0.2, 0.2, 0.8], strict=True))
    row = il.power(
        "",
        None,
        DESIGN.model_copy(update={"judgement": "believed"}),
        means=shares,
        sds={"rater": 0.5},
        raters=24,
        simulations=3,
    )
    assert row[["term", "power"]].iloc[0].tolist() == ["ground:outcome", 1]
    assert row["formula"][0].startswith("yes ~ ground * outcome + (1 + ground * outcome || rater)")


@pytest.mark.parametrize("response", ["answer", "yes"])
def test_a_simulated_study_gets_the_p_of_the_studys_own_tables(response):
    """The factor is treatment-coded, so that its omnibus test is not that of its coefficients."""
    study = calibration.design({name: {} for name in calibration.CELLS}, 100)
    first, second = (calibration.factorial_study(seed, 12, 8) for seed in (0, 1))
    formula = f"{response} ~ condition * factor(side) + (1 | rater) + (1 | story)"
    first["side"] = second["side"] = first["rater"] // 4 % 2
    model, wanted = (il.fit_model(formula, rows, study, nAGQ=0) for rows in (first, second))
    wanted.anova()
    answers = wanted.data[response].to_numpy()
    assert mixed.p_value(model.r_model, answers, "condition") == pytest.approx(
        wanted.result_anova["p_value"][0], rel=1e-4
    )


def test_new_stories_vary_as_the_pilots_did_even_if_they_outnumber_the_raters():
    study = calibration.two_by_two(100)
    pilot = calibration.factorial_study(0, 48, 12)
    formula = "answer ~ ground * outcome + (1 | rater) + (1 + ground * outcome || story)"
    fit = il.fit_model(formula, pilot, study)
    layout = il.trials(calibration.factorial_study(0, 4, 200), study)
    layout = layout.astype({name: pd.CategoricalDtype(v) for name, v in study.factors.items()})
    drawn = mixed.responses(fit, layout[["ground", "outcome", "rater", "story"]], 5, 1, {})
    sign = np.where(layout["condition"].isin(["ac", "bd"]), 1, -1)
    interactions = pd.DataFrame(drawn * sign[:, None]).groupby(layout["story"]).mean()
    sds = dict(fit.ranef_var.select("term", "estimate").iter_rows())
    expected = sds["sd__ground1:outcome1"] ** 2 + sds["sd__Observation"] ** 2 / 4
    assert interactions.var().mean() == pytest.approx(expected, rel=0.2)


@pytest.mark.parametrize(
    "stated, why",
    [
        ({}, "either a pilot"),
        ({"means": {"shared_good": 1}, "sds": PAIRED_SDS}, "Give a mean for each of"),
        ({"means": means(1)}, "Give a residual SD"),
        ({"means": means(1), "sds": PAIRED_SDS | {"person": 1}}, "person must be rater"),
    ],
)
def test_what_is_missing_is_named(stated, why):
    with pytest.raises(il.StudyError, match=why):
        il.power(PAIRED, None, DESIGN, **stated)
