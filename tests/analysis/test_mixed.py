"""`mixed_model` against R called directly, and against planted parameters."""

import warnings
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from ironylab import fit_model, mixed_model, study_models
from ironylab.errors import Note, StudyError
from ironylab.files.project import ROOT
from ironylab.stats import mixed
from ironylab.study import load_study

STUDY = load_study(ROOT / "tests/cases/study.yml")
RANDOM = "(1 | rater) + (1 | story)"
PLANTED = {"lie": -1.5, "group[learner]": -0.6, "years": 0.05, "group[learner]:lie": 1.0}


@pytest.fixture(scope="module")
def people():
    """Five-point ratings from a cumulative logit, so that a yes follows a logit too."""
    dice = np.random.default_rng(5)
    levels = {"rater": range(60), "story": range(8), "condition": ["lie", "ironic"]}
    rows = pd.MultiIndex.from_product(levels.values(), names=levels).to_frame(index=False)
    learner, lie = rows["rater"] >= 30, rows["condition"] == "lie"
    rows["years"] = dice.integers(1, 30, 60)[rows["rater"]]
    eta = 0.05 * rows["years"] - 0.6 * learner + lie * (learner - 1.5)
    eta += dice.normal(0, 0.7, 60)[rows["rater"]] + dice.normal(0, 0.5, 8)[rows["story"]]
    eta += lie * dice.normal(0, 1.2, 60)[rows["rater"]]
    rating = np.digitize(eta + dice.logistic(size=len(rows)), [-2, -1, 0, 1.5]) / 4
    return rows.assign(group=np.where(learner, "learner", "native"), task="irony", rating=rating)


@pytest.fixture(scope="module")
def in_r(people, tmp_path_factory):
    """The estimates, errors and p of an R call on a CSV of the people, `d`."""
    file = tmp_path_factory.mktemp("r") / "d.csv"
    people.assign(yes=np.sign(people["rating"] - 0.5).clip(0)).to_csv(file)
    mixed.start_r()
    from rpy2.robjects import r

    r("function(f) d <<- transform(read.csv(f), group = relevel(factor(group), 'native'))")(
        str(file)
    )
    r("library(lme4); tight <- glmerControl('bobyqa', tolPwrss = 1e-11)")
    return lambda call: np.array(r(f"coef(summary({call}))"))[:, [0, 1, -1]]


def own_models(formulas, ratings, study):
    with patch("ironylab.analysis.study_models.subsets", return_value=[]):  # for speed
        return study_models(ratings, study, formulas, midpoint="no").coefficients


def quietly(formula, rows, **options):
    with warnings.catch_warnings(action="ignore", category=Note):
        return mixed_model(formula, rows, STUDY, **{"midpoint": "no"} | options).set_index("term")


def numbers(table):
    return table[["estimate", "se", "p"]].to_numpy()


@pytest.mark.parametrize(
    "formula, call",
    [
        (f"yes ~ group * condition + {RANDOM}", "glmer({}, d, binomial, tight)"),
        ("yes ~ scale(years) + (1 + condition | rater)", "glmer({}, d, binomial, tight)"),
        ("yes ~ log(years) + (log(years) || story)", "glmer({}, d, binomial, tight)"),
        (f"rating ~ years * condition + {RANDOM}", "lmerTest::lmer({}, d)"),
        ("ordered(rating) ~ group + years", "ordinal::clm({}, data = d)"),
        ("yes ~ 0 + group + years", "glm({}, binomial, d)"),
        ("rating ~ (group + condition + years)^2", "lm({}, d)"),
    ],
)
def test_the_numbers_are_rs_own(people, in_r, formula, call):
    ours, theirs = quietly(formula, people), in_r(call.format(formula))
    assert ours["status"].isin(["ok", "singular"]).all()
    assert numbers(ours)[:, :2] == pytest.approx(theirs[:, :2], rel=3e-3, abs=1e-4)
    if "|" in formula and "lmerTest" not in call:  # Wald's z becomes a t
        assert set(ours["df"]) == {7 if "story" in formula else 58}
        theirs[:, 2] = 2 * stats.t.sf(abs(theirs[:, 0] / theirs[:, 1]), ours["df"])
    assert ours["p"].to_numpy() == pytest.approx(theirs[:, 2], abs=2e-3)


def test_the_penalised_fit_is_blmes(people, in_r):
    formula = f"yes ~ condition + {RANDOM}"
    prior = "cov.prior = NULL, fixef.prior = normal(sd = c(3, 3))"
    theirs = in_r(f"blme::bglmer({formula}, d, binomial, tight, {prior})")
    ours = quietly(formula, people, family="penalised")
    assert numbers(ours)[:, :2] == pytest.approx(theirs[:, :2], rel=2e-3)


@pytest.mark.parametrize(
    "response, random",
    [("yes", f"{RANDOM} + (1 | rater:condition)"), ("ordered(rating)", "(1|rater)")],
)
def test_planted_effects_come_back_under_readable_names(people, response, random):
    table = quietly(f"{response} ~ group * condition + years + {random}", people)
    assert set(table["status"]) == {"ok"}
    for term, beta in PLANTED.items():
        assert table.loc[term, "estimate"] == pytest.approx(beta, abs=2.5 * table.loc[term, "se"])
    assert table.index[0] == ("intercept" if response == "yes" else "threshold 1|2")


def test_the_reference_is_the_baseline(people):
    native, learner = (quietly("yes ~ group", people, reference=r) for r in ["", "learner"])
    assert learner["estimate"]["group[native]"] == pytest.approx(-native["estimate"].iloc[1])


def test_a_covariates_units_change_only_its_own_estimate(people):
    formula = f"yes ~ years + {RANDOM}"
    years, born = quietly(formula, people), quietly(formula, people.eval("years = 2000 - years"))
    hours = quietly(formula, people.eval("years = 8766 * years"))
    assert set(hours["status"]) == {"ok"} and "separation" not in born["status"].iloc[0]
    assert numbers(hours)[1] * [8766, 8766, 1] == pytest.approx(numbers(years)[1], rel=1e-3)
    assert -numbers(born)[1, 0] == pytest.approx(numbers(years)[1, 0], rel=1e-2)
    # lme4's Hessian is by finite differences, which a covariate far from zero makes rough.
    assert numbers(born)[1, 1] == pytest.approx(numbers(years)[1, 1], rel=5e-2)


def test_repeats_are_neither_further_trials_nor_rounded(people, in_r):
    formula = f"yes ~ condition + {RANDOM}"
    thrice = quietly(formula, pd.concat([people] * 3))
    pd.testing.assert_frame_equal(thrice, quietly(formula, people))
    # Every third repeat says yes. Under another name, lme4 takes the likelihood from the family.
    shares = quietly(formula, pd.concat([people, people, people.assign(rating=1)]))
    family = "{f <- binomial(); f$family <- 'x'; f$aic <- function(y, n, mu, wt, dev) dev; f}"
    data = "transform(d, yes = (2 * yes + 1) / 3)"
    theirs = in_r(f"glmer({formula}, {data}, {family}, tight)")
    assert numbers(shares)[:, 0] == pytest.approx(theirs[:, 0], abs=2e-3)


def test_names_and_levels_stay_text(people):
    odd = people.assign(**{"a:b `": 1, "my group": people["group"].map("stop('{}'):`|".format)})
    table = quietly("yes ~ `my group` + (1 | rater)", odd)
    assert table.index[1] == "my group[stop('native'):`|]" and set(table["status"]) == {"ok"}


@pytest.mark.parametrize(
    "formula, change, said",
    [
        ("yes ~ group", lambda p: p, "no random term"),
        ("yes ~ (1 | rater)", lambda p: p, r"pools Humans, native \(en\) and Humans, learner"),
        ("yes ~ years", lambda p: p.assign(years=p["years"].where(p["rater"] > 0)), "16 of 960"),
        ("yes ~ years", lambda p: p.assign(years=p["years"].where(p["rater"] < 30)), "out Humans"),
        ("ordered(rating) ~ 1", lambda p: p.assign(rating=np.linspace(0, 1, 960)), "5 points"),
        ("yes ~ group", lambda p: p.assign(rating=p["rater"] % 2), "did not discriminate"),
        (
            "yes ~ group",
            lambda p: p.assign(source=np.where(p["rater"] < 30, "collected", "simulated")),
            "no evidence",
        ),
    ],
)
def test_what_was_assumed_or_left_out_is_noted(people, formula, change, said):
    with pytest.warns(Note) as notes:
        mixed_model(formula, change(people), STUDY)
    assert pd.Series([str(n.message) for n in notes]).str.contains(said).any()


@pytest.mark.parametrize(
    "formula, change, family, said",
    [
        ("yes ~ age", {}, None, "names age, which the ratings lack; they have .*years.*--keep"),
        ("yes ~ Years", {}, None, "did you mean years"),
        ("yes ~ years", {"years": np.nan}, None, "each lacks one of years"),
        ("yes ~ llm", {}, None, "needs llm to vary"),
        ("yes ~ log(group)", {}, None, "group holds text"),
        ("yes ~ log(years)", {"years": np.arange(960)}, None, "where the column is 0"),
        ("yes ~ 1", {"task": ["irony", "intent"] * 480}, None, "several questions"),
        ("yes ~ 1", {"source": ["collected", "simulated"] * 480}, None, "pool real and simulated"),
        ("group ~ 1", {}, None, "holds text"),
        ("rating ~ 1", {}, "binomial", "0 or 1"),
        ("years ~ 1", {}, "ordinal", "too many"),
        ("ordered(rating) ~ (1 | group)", {}, None, "three values of group"),
        ("yes ~ 1", {}, "poisson", "not one of"),
    ],
)
def test_what_cannot_be_fitted_says_why(people, formula, change, family, said):
    with pytest.raises(StudyError, match=said):
        quietly(formula, people.assign(**change), family=family)


@pytest.mark.parametrize("formula", ["yes ~ {}", "yes ~ {} + (1 | rater)", "ordered(rating) ~ {}"])
def test_separation_is_named(people, formula):
    sure = people.assign(rating=people["rating"].mask(people["condition"] == "lie", 0))
    with pytest.warns(Note) as notes:
        table = mixed_model(formula.format("condition"), sure, STUDY)
    assert table["status"].str.startswith("separation").all() and table["p"].isna().all()
    assert any("separation" in str(n.message) for n in notes)


@pytest.mark.filterwarnings("ignore::ironylab.errors.Note")
def test_a_runs_formulas_say_which_rows_they_used(people):
    models = people.drop(columns=["group", "years"]).query("rater < 4").assign(kind="model")
    real = pd.concat([people.assign(kind="human"), models]).assign(source="collected")
    ratings = pd.concat([real, models.assign(source="simulated"), real.assign(task="intent")])
    formulas = ["yes ~ years", "yes ~ llm", "rating ~ condition", "correct ~ group * task"]
    table = own_models(formulas, ratings, STUDY)
    humans = "Humans, native (en); Humans, learner (en)"
    fits = table.drop_duplicates(["formula", "panel"])
    assert fits[["formula", "estimator", "panel", "task"]].to_numpy().tolist() == [
        [formulas[0], "binomial", humans, "irony"],
        [formulas[1], "binomial", f"{humans}; Models (en)", "irony"],
        [formulas[2], "linear", humans, "irony"],
        [formulas[2], "linear", "Models (en)", "irony"],
        [formulas[2], "linear", "Simulated models (en)", "irony"],
        [formulas[3], "binomial", humans, "irony; intent"],
    ]
    assert set(table["analysis"]) == {"own"}
    assert numbers(table[:2]) == pytest.approx(numbers(quietly(formulas[0], people)))
    with pytest.raises(StudyError, match=r"cannot be fitted to .* needs llm to vary"):
        own_models(["yes ~ llm"], people, STUDY)


def test_a_missing_r_package_costs_only_the_formula_that_needs_it(people, monkeypatch):
    monkeypatch.setitem(mixed.PACKAGES, "ordinal", "noSuchPackage")
    formulas = [f"{response} ~ condition + (1 | story)" for response in ["ordered(rating)", "yes"]]
    with pytest.warns(Note, match="skipped. This model needs an R package.*noSuchPackage"):
        assert set(own_models(formulas, people, STUDY)["formula"]) == {formulas[1]}


@pytest.mark.filterwarnings("ignore::ironylab.errors.Note")
def test_fit_model_gives_the_pymer4_model(people):
    fit = fit_model("yes ~ condition + (1 | story)", people, STUDY)
    import pymer4.models

    assert isinstance(fit, pymer4.models.glmer) and fit.factors["condition"] == ["ironic", "lie"]
    with pytest.raises(StudyError, match="mixed_model fits them"):
        fit_model("ordered(rating) ~ group", people, STUDY)


@pytest.mark.filterwarnings("ignore::ironylab.errors.Note")
def test_a_covariate_that_differs_between_an_items_repeats_keeps_its_effect(people):
    first = people.assign(repeat=0, slot="first", rating=0.7 * people["rating"])
    both = pd.concat([first, first.assign(repeat=1, slot="second", rating=first["rating"] + 0.3)])
    formula = "rating ~ slot + (1 | story)"
    for table in [quietly(formula, both), own_models([formula], both, STUDY).set_index("term")]:
        assert table.loc["slot[second]", ["estimate", "n"]].tolist() == pytest.approx([0.3, 1920])


def test_a_tie_is_half_a_yes(people):
    share = np.sign(people["rating"] - 0.5).mean() / 2 + 0.5
    fit = quietly("yes ~ 1", people, midpoint="half")
    assert fit["estimate"]["intercept"] == pytest.approx(np.log(share / (1 - share)))


@pytest.mark.parametrize("copies", [1, 11])
def test_a_fit_that_fails_lme4s_checks_has_no_p_at_any_size(people, copies):
    """No fit meets a tolerance of zero, so a check that runs must object, to every optimiser."""
    settings = mixed.start_r()
    from rpy2.robjects import r

    rows = pd.concat(people.assign(rater=people["rater"] + 60 * n) for n in range(copies))
    always = settings["always"]
    strict = r("function(a) c(a, list(check.conv.grad = lme4::.makeCC('warning', tol = 0)))")
    settings["always"] = strict(always)
    try:
        table = quietly("rating ~ condition + (1 | story)", rows)
    finally:
        settings["always"] = always
    assert set(table["status"]) == {"did not converge"} and table["p"].isna().all()


@pytest.mark.filterwarnings("ignore::ironylab.errors.Note")
def test_another_optimiser_takes_over_from_one_that_stops_short(people, in_r):
    settings = mixed.start_r()
    from rpy2.robjects import r

    formula, sound = f"rating ~ condition + {RANDOM}", settings["over_variances"]
    idle = """function(step) function(fn, par, lower, upper, control)
        list(par = par, fval = fn(par), conv = 0)"""
    settings["over_variances"] = r(idle)
    try:
        table = own_models([formula], people, STUDY)
    finally:
        settings["over_variances"] = sound
    assert set(table["remedy"]) == {"nloptwrap did not converge; refitted with bobyqa"}
    assert numbers(table) == pytest.approx(in_r(f"lmerTest::lmer({formula}, d)"), abs=1e-4)
