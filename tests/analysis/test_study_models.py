"""The study's own mixed models: planted coefficients come back, and failures are named."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from benchmarks import calibration
from ironylab import (
    condition_models,
    default_formula,
    mixed_model,
    model_subsets,
    plot_coefficients,
    study_models,
)
from ironylab.errors import Note, Skipped, StudyError
from ironylab.files.project import ROOT
from ironylab.stats import mixed
from ironylab.study import load_study

ONE_TASK = load_study(ROOT / "tests/cases/yes-no/study.yml")
TWO_TASKS = load_study(ROOT / "tests/cases/study.yml")
LEVELS = ["ironic", "lie"]
pytestmark = pytest.mark.filterwarnings("ignore::ironylab.errors.Note")


def simulated(raters=60, stories=10):
    """A lie moves people by 2.2 in log-odds, and the last third, who are models, by 1 less."""
    dice = np.random.default_rng(3)
    levels = {"rater": range(raters), "story": range(stories), "condition": LEVELS}
    rows = pd.MultiIndex.from_product(levels.values(), names=levels).to_frame(index=False)
    side = (rows["rater"] >= 2 * raters / 3).astype(int)
    eta = -1.1 + (rows["condition"] == "lie") * (2.2 - side)
    eta += dice.normal(0, 0.6, raters)[rows["rater"]] + dice.normal(0, 0.4, stories)[rows["story"]]
    return rows.astype({"rater": str, "story": str}).assign(
        side=side,
        kind=np.where(side, "model", "human"),
        task="irony",
        yes=(dice.logistic(size=len(rows)) < eta).astype(float),
        rating=dice.binomial(6, expit(eta)) / 6,
    )


@pytest.fixture
def answers():
    """A small ratings table of yes and no."""
    rows = simulated(24, 8)
    return rows.assign(rating=rows["yes"])[
        ["rater", "story", "condition", "kind", "task", "rating"]
    ]


def test_planted_effects_come_back_in_every_table():
    rows = simulated().drop(columns="side")
    tables = study_models(rows.assign(rating=rows["yes"]), ONE_TASK)
    fit = tables.coefficients.set_index("term")
    for term, beta in {"lie": 2.2, "lie:llm": -1.0}.items():
        assert fit.loc[term, "ci_low"] < beta < fit.loc[term, "ci_high"]
        assert fit.loc[term, "se"] < 0.35 and fit.loc[term, "df"] == 9
    # With two levels of each factor, the interaction's F is its t squared, and the contrasts within
    # the panels are the effect, and the effect plus the interaction.
    omnibus = tables.anova.set_index("term").loc["condition:panel"]
    gap = fit.loc["lie:llm"]
    assert [omnibus["f"], omnibus["p"]] == pytest.approx(
        [gap["statistic"] ** 2, gap["p"]], rel=2e-3
    )
    within = tables.contrasts.set_index("within")["estimate"]
    effects = fit["estimate"][["lie", "lie:llm"]].cumsum().tolist()
    assert within[["Humans (en)", "Models (en)"]].tolist() == pytest.approx(effects)
    sds = tables.variances.query("term == 'intercept'").set_index("group")["sd"]
    assert sds[["rater", "story"]].tolist() == pytest.approx([0.6, 0.4], abs=0.25)


@pytest.mark.parametrize("family, lie", [("mechanism", 2.2), ("cue", 1.7)])
def test_the_fits_of_the_ratings_recover_them_too(family, lie):
    """The linear fit codes the panels ±0.5, so its main effect is the mean of theirs."""
    study = ONE_TASK.model_copy(deep=True)
    study.conditions["lie"].family = family
    table = condition_models(simulated(30).drop(columns=["side", "yes"]), study, squeeze=0.06)
    fit = table.query("estimator != 'binomial'").dropna(subset="p").set_index("term")
    misses = fit["estimate"][["lie", "lie:llm"]] - [lie, -1]
    assert (misses.abs() < 2.5 * fit["se"][misses.index]).all() and fit["se"].max() < 0.4


def test_an_interaction_that_varies_between_stories_gets_a_variance_of_its_own():
    tests = calibration.null_tests(calibration.factorial_linear, 5)
    assert tests["p"].notna().all()
    # By the design: √(6²/12 + 2²/24 + 12²/288) = 1.91, and with 2 in place of 6, 1.00.
    errors = tests.groupby("term", sort=False)["se"].mean().tolist()
    assert errors == pytest.approx([1.0, 1.0, 1.91], rel=0.2)


@pytest.mark.parametrize("uneven", ["varied", "plain"])
def test_a_condition_that_varies_between_stories_gets_a_variance_of_its_own(uneven):
    rows = calibration.six_conditions_study(0, uneven, stories=24)
    tables = study_models(rows, calibration.design({name: {} for name in calibration.SIX}))
    sds = tables.variances.query("group == 'story'").set_index("term")["sd"].drop("intercept")
    assert sds[uneven] > 0.8 and sds.drop(uneven).mean() < 0.4  # 0.9 and 0.1 probits were planted


def test_the_formula_has_each_effect_that_recurs_and_no_other(answers):
    def random(rows, study=ONE_TASK):
        return default_formula(rows, study).split(" + ", 1)[1]

    stories = "(1 | story) + (0 + condition || story)"
    assert random(answers.query("kind == 'human'")) == (
        f"(1 | rater) + (0 + condition || rater) + {stories}"
    )
    assert random(answers.query("rater == '23'")) == "(1 | story)"
    once = (answers["rater"].astype(int) + (answers["condition"] == "lie")) % 8
    listed = answers[(answers["kind"] == "model") | (once == answers["story"].astype(int))]
    assert random(listed) == (
        f"(1 | rater) + (0 + llm:condition || rater) + {stories} + "
        "(1 | story:panel) + (0 + condition || story:panel)"
    )

    crossed, rows = calibration.two_by_two(100), calibration.factorial_study(0)
    full = "(1 + ground * outcome || story)"
    assert default_formula(rows, crossed) == (
        f"answer ~ ground * outcome + (1 + ground * outcome || rater) + {full}"
    )
    assert random(rows.query("story < 4"), crossed) == f"(1 + ground + outcome || rater) + {full}"
    between = rows.assign(rater=rows["rater"].astype(str) + rows["condition"].str[0])
    assert random(between, crossed) == f"(1 + outcome || rater) + {full}"
    with pytest.raises(StudyError, match="one task; pick one of irony and intent"):
        default_formula(answers.assign(task=["irony", "intent"] * 192), TWO_TASKS)


@pytest.fixture(scope="module")
def plainly_named():
    rows = calibration.factorial_study(0, 8, 4)
    return rows, study_models(rows, calibration.two_by_two(100))


@pytest.mark.parametrize("names", ["contrast answer", "term mean", "repeated se", "estimate df"])
def test_factors_and_kept_columns_may_have_the_names_of_our_columns(plainly_named, names):
    (rows, plain), (first, second) = plainly_named, names.split()
    study = calibration.two_by_two(100, first, second)
    kept = rows.assign(**dict.fromkeys(["answer", "contrast", "term", "repeated", "mean"], 7))
    tables = study_models(kept, study)
    for ours, theirs in zip(tables, plain, strict=True):
        numbers = theirs.select_dtypes("number")
        pd.testing.assert_frame_equal(ours[numbers.columns], numbers)
    assert tables.anova["term"].tolist() == [first, second, f"{first}:{second}"]
    assert tables.contrasts[["factor", "contrast", "within"]].iloc[-1].tolist() == [
        second,
        "c - d",
        "b",
    ]
    cells = tables.means.dropna(subset="condition")
    levels = cells.iloc[:, 8] + cells.iloc[:, 9]
    assert levels.tolist() == cells["condition"].tolist() and set(cells["term"]) == {
        f"{first}:{second}"
    }


def test_a_users_own_answer_is_theirs_as_a_predictor(plainly_named):
    rows = plainly_named[0].assign(answer=lambda rows: 20 * rows["rating"] + rows["story"] / 1e3)
    table = mixed_model("answer ~ answer", rows, calibration.two_by_two(100))
    assert table.set_index("term")["estimate"]["answer"] == pytest.approx(5, abs=0.01)


def test_a_singular_fit_keeps_its_p_and_names_the_term(answers):
    answers["rating"] = (answers["rater"].astype(int) + answers["story"].astype(int)) % 2
    fit = condition_models(answers, ONE_TASK).set_index("term").loc["lie"]
    assert fit["status"] == "singular" and "(1 | rater)" in fit["detail"] and fit["p"] > 0.9


def test_separation_is_named_and_the_penalised_fit_stands_beside_it(answers):
    answers.loc[(answers["kind"] == "model") & (answers["condition"] == "lie"), "rating"] = 1
    table = condition_models(answers, ONE_TASK).set_index(["estimator", "term"])
    assert set(table.loc["binomial", "status"]) == {"separation: models in lie"}
    assert table.loc["binomial", ["estimate", "p"]].isna().all(axis=None)
    assert 2 < table.loc[("penalised", "lie:llm"), "estimate"] < 8
    assert table.loc[("penalised", "sincere"), "status"] == "too few stories"


def test_constant_responses_are_not_fitted(answers):
    answers.loc[answers["kind"] == "model", "rating"] = 0
    assert set(condition_models(answers, ONE_TASK)["status"]) == {"constant responses: models"}
    with pytest.raises(Skipped, match="no mixed model to fit"):
        model_subsets(answers.assign(rating=0), ONE_TASK)


def test_raters_who_each_give_one_answer_did_not_discriminate(answers):
    assert set(condition_models(answers, ONE_TASK)["caveat"]) == {""}
    answers.loc[answers["kind"] == "model", "rating"] = answers["rater"].astype(int) % 2
    assert set(condition_models(answers, ONE_TASK)["caveat"]) == {"did not discriminate"}


def test_any_panel_can_be_the_reference(answers):
    as_models = condition_models(answers, ONE_TASK).set_index("term")["estimate"]
    groups = answers.assign(group=answers["kind"].map({"human": "a", "model": "b"}), kind="human")
    table = condition_models(groups, ONE_TASK, reference="b").set_index("term")
    assert (*table[["panel", "against"]].iloc[0],) == ("Humans, a (en)", "Humans, b (en)")
    assert table["estimate"][["lie", "lie:panel"]].tolist() == pytest.approx(
        [as_models["lie"] + as_models["lie:llm"], -as_models["lie:llm"]], abs=1e-3
    )


def test_real_people_beside_simulated_models_are_fitted_alone(answers):
    answers["source"] = answers["kind"].map({"human": "collected", "model": "simulated"})
    table = condition_models(answers, ONE_TASK)
    assert table["term"].tolist() == ["intercept", "lie", "sincere"]
    assert set(table["panel"]) == {"Humans (en)"} and set(table["against"]) == {""}


def test_a_penalised_cell_has_firths_estimate():
    yes = [1] * 9 + [1] * 2 + [0] * 7
    rows = pd.DataFrame({"story": range(18), "condition": np.repeat(LEVELS, 9), "rating": yes})
    table = condition_models(rows.assign(rater="m", kind="model", task="irony"), ONE_TASK)
    estimates = table.query("estimator == 'penalised'")["estimate"].dropna().cumsum()
    assert estimates.tolist() == pytest.approx(np.log([9.5 / 0.5, 2.5 / 7.5]))


def test_one_model_that_read_each_story_once_gets_a_logistic_regression():
    yes = [1] * 150 + [0] * 50 + [1] * 40 + [0] * 160
    rows = pd.DataFrame({"story": range(400), "condition": np.repeat(LEVELS, 200), "rating": yes})
    with pytest.warns(Note, match="every answer is yes or no"):
        table = condition_models(rows.assign(rater="m", kind="model", task="irony"), ONE_TASK)
    lie = table.set_index("term").loc["lie"]
    assert lie["estimate"] == pytest.approx(np.log(40 / 160 / (150 / 50)))
    assert lie["se"] == pytest.approx(np.sqrt(1 / 150 + 1 / 50 + 1 / 40 + 1 / 160), rel=1e-4)


@pytest.mark.parametrize("name, term", [("side", "side:llm"), ("llm", "llm:panel")])
def test_a_condition_may_have_the_name_of_a_term(answers, name, term):
    conditions = {"ironic": ONE_TASK.conditions["ironic"], name: ONE_TASK.conditions["lie"]}
    study = ONE_TASK.model_copy(update={"conditions": conditions})
    table = condition_models(answers.replace({"condition": {"lie": name}}), study)
    assert table["term"].is_unique and table.set_index("term")["se"][term] > 0


def test_a_task_that_was_not_asked_or_does_not_exist_is_named(answers):
    with pytest.raises(StudyError, match="no task intent"):
        condition_models(answers, ONE_TASK, tasks=["intent"])
    with pytest.warns(Note, match="intent are skipped .* not asked"):
        table = condition_models(answers, TWO_TASKS)
    assert set(table["task"]) == {"irony"}


def test_the_figure_rests_only_on_fits_without_a_caveat(answers):
    fits = condition_models(answers, ONE_TASK)
    figure = plot_coefficients(answers, ONE_TASK, fits=fits)
    drawn = [ax.collections[-1].get_offsets()[0, 0] for ax in figure.axes]
    assert drawn == pytest.approx(fits.set_index("term")["estimate"][["lie", "lie:llm"]].tolist())
    with pytest.warns(Note, match="figure of effects on irony is skipped"):
        assert plot_coefficients(answers, ONE_TASK, fits=fits.assign(caveat="constant")) is None


def test_a_small_separated_cell_is_found_in_a_large_fit():
    rows = simulated(200)
    rows["rare"] = (rows["yes"].eq(1) & rows["yes"].cumsum().le(4)).astype(float)
    model = mixed.fit("yes ~ rare + (1 | story)", rows[["yes", "rare", "story"]], "binomial", {})
    assert mixed.coefficients(model)["status"].str.startswith("separation").all()
