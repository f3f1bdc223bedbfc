"""Each row of the manual's "Coming from R", on both sides."""

import os
import subprocess
import sys

import numpy as np
import pytest

import ironylab as il
from ironylab.files.project import ROOT
from ironylab.stats import mixed

FOLDER = ROOT / "tests/cases/as-in-r"
STUDY = il.load_study(FOLDER / "study.yml")
FULL = "answer ~ gap * length + (1 | rater) + (1 | story)"
YES = "yes ~ gap * length + (1 | rater) + (1 | story)"
pytestmark = pytest.mark.filterwarnings("ignore::ironylab.errors.Note")


@pytest.fixture(scope="module")
def people():
    return il.read_people(FOLDER / "people.csv", STUDY, keep=["rt"])


@pytest.fixture(scope="module")
def in_r():
    """The numbers of some R code, in which `d` is the file as R reads it and `m` the full model."""
    mixed.start_r()
    from rpy2.robjects import r

    scope = r(f"""function(file) {{
        library(lmerTest); library(emmeans)
        d <- transform(read.csv(file), rater = participant, answer = rating, yes = 1 * (rating > 4))
        cell <- as.integer(substring(d$condition, 2))
        d$gap <- C(factor(cell %/% 3, labels = c("subj", "obj")), contr.sum)
        d$length <- C(factor(cell %% 3, labels = c("short", "medium", "long")), contr.sum)
        m <- lmer({FULL}, d)
        environment()
    }}""")(str(FOLDER / "people.csv"))
    run = r("function(code, scope) data.matrix(as.data.frame(eval(parse(text = code), scope)))")
    return lambda code: pytest.approx(np.array(run(code, scope)), rel=2e-3, abs=2e-4, nan_ok=True)


@pytest.fixture(scope="module")
def fit(people):
    return il.fit_model(FULL, people, STUDY)


def columns(table, names):
    return table.select(names.split()).to_numpy()


def test_summary_and_random_effects(fit, in_r):
    effects = columns(fit.result_fit, "estimate std_error df t_stat p_value")
    assert effects == in_r("coef(summary(m))") and "gap1" in fit.summary().as_raw_html()
    assert columns(fit.ranef_var, "estimate") == in_r("as.data.frame(VarCorr(m))['sdcor']")
    assert fit.ranef["story"][:, 1:].to_numpy() == in_r("ranef(m)$story")


def test_anova_is_lmertests_here_and_in_the_studys_tables(people, in_r):
    slopes = "answer ~ gap * length + (1 | rater) + (1 + length || story)"
    fit = il.fit_model(slopes, people, STUDY)
    fit.anova()
    theirs = in_r(f"anova(lmer({slopes}, d))[3:6]")
    assert columns(fit.result_anova, "df1 df2 F_ratio p_value") == theirs
    tables = il.study_models(
        people, STUDY, fits=dict.fromkeys(il.model_subsets(people, STUDY), fit)
    )
    assert tables.anova[["df1", "df2", "f", "p"]].to_numpy() == theirs


def test_emmeans_adjusts_only_what_r_adjusts(fit, in_r):
    means = columns(fit.emmeans("length", by="gap"), "emmean SE df lower_CL upper_CL")
    assert means == in_r("summary(emmeans(m, ~ length | gap))[3:7]")
    assert means[0, 3:] == pytest.approx([4.37, 5.29], abs=0.005)
    for method in ["pairwise", "trt.vs.ctrl"]:
        pairs = columns(fit.emmeans("length", by="gap", contrasts=method), "estimate p_value")
        assert pairs == in_r(f"summary(emmeans(m, {method} ~ length | gap)$contrasts)[c(3, 7)]")


def test_a_logged_response_can_be_turned_back(people, in_r):
    fit = il.fit_model("log(rt) ~ gap + (1 | rater)", people, STUDY)
    theirs = "summary(emmeans(lmer(log(rt) ~ gap + (1 | rater), d), ~ gap, type = '{}'))[2]"
    assert columns(fit.emmeans("gap"), "emmean") == in_r(theirs.format("link"))
    means = columns(fit.emmeans("gap", type="response"), "response")
    assert means == in_r(theirs.format("response"))
    assert means[:, 0] == pytest.approx([700, 1020], abs=1)


@pytest.mark.parametrize(
    "smaller, call",
    [
        ("answer ~ gap + length + (1 | rater) + (1 | story)", "lmer"),
        ("answer ~ gap + (1 | rater)", "lmer"),
        ("answer ~ gap * length", "lm"),
    ],
)
def test_models_are_compared_by_maximum_likelihood(people, fit, in_r, smaller, call):
    table = il.compare_models(fit, il.fit_model(smaller, people, STUDY))
    assert table["formula"].tolist() == [smaller, FULL]
    assert table.drop(columns="formula").to_numpy() == in_r(f"anova(m, {call}({smaller}, d))[-5]")
    assert table["aic"][1] == pytest.approx(790.07, abs=0.005)


def test_pymer4s_own_comparison_is_right_too_and_other_rows_are_refused(people, fit):
    from pymer4.models import compare

    smaller = il.fit_model("answer ~ gap + length + (1 | rater) + (1 | story)", people, STUDY)
    aic = compare(smaller, fit, as_dataframe=True)["AIC"].to_list()
    assert aic == pytest.approx([794.47, 790.07], abs=0.005)
    with pytest.raises(il.StudyError, match="not fitted to the same responses"):
        il.compare_models(fit, il.fit_model("answer ~ gap", people[1:], STUDY))


def test_the_double_bar_takes_a_factors_contrasts_apart(people, in_r):
    fit = il.fit_model("answer ~ gap + (1 + gap || rater)", people, STUDY)
    numeric = "transform(d, g = model.matrix(~ gap, d)[, 2])"
    theirs = f"coef(summary(lmer(answer ~ g + (1 | rater) + (0 + g | rater), {numeric})))[, -3:-4]"
    assert columns(fit.result_fit, "estimate std_error p_value") == in_r(theirs)
    assert not fit.ranef_var["term"].str.starts_with("cor").any()
    assert "gap1" in fit.summary().as_raw_html()


@pytest.mark.parametrize("random", ["(1 | story)", "(1 + gap || story)"])
def test_an_ordinal_model_is_clmms(people, in_r, random):
    table = il.mixed_model(f"ordered(rating) ~ gap + {random}", people, STUDY)
    slope = "+ (0 + g | story)" * ("||" in random)
    numeric = "transform(d, g = model.matrix(~ gap, d)[, 2])"
    theirs = f"ordinal::clmm(ordered(rating) ~ g + (1 | story) {slope}, data = {numeric})"
    assert table[["estimate", "se"]].to_numpy() == in_r(f"coef(summary({theirs}))[, 1:2]")


def test_setting_one_factors_contrasts_leaves_the_others(people, in_r):
    fit = il.fit_model(FULL, people, STUDY)
    fit.set_contrasts({"length": "contr.helmert"})
    fit.fit()
    theirs = f"fixef(lmer({FULL}, transform(d, length = C(length, contr.helmert))))"
    assert columns(fit.result_fit, "estimate") == in_r(theirs)


def test_a_binomial_model_is_glmers_with_t_in_place_of_z(people, in_r):
    fit = il.fit_model(YES, people, STUDY, midpoint="no")
    df = people["story"].nunique() - 1
    theirs = in_r(f"""g <- glmer({YES}, d, binomial, glmerControl("bobyqa", tolPwrss = 1e-11))
        table <- coef(summary(g)); cbind(table[, 1:3], 2 * pt(-abs(table[, 3]), {df}))""")
    assert columns(fit.result_fit, "estimate std_error z_stat p_value") == theirs
    means = columns(fit.emmeans("gap"), "emmean lower_CL upper_CL")
    assert means == in_r(f"summary(emmeans(g, ~ gap, df = {df}))[c(2, 5, 6)]")

    assert "gap1" in fit.summary().as_raw_html()
    quick = il.fit_model(YES, people, STUDY, midpoint="no", nAGQ=0)
    quick.fit(exponentiate=True)
    assert columns(quick.result_fit, "estimate") == in_r("exp(fixef(update(g, nAGQ = 0)))")

    fit.set_contrasts({"gap": "contr.treatment"})  # which a type III test must not depend on
    fit.fit()
    fit.anova()
    tests = columns(fit.result_anova, "df1 F_ratio")
    assert tests == in_r("joint_tests(g)[c('df1', 'F.ratio')]")
    assert fit.result_anova["df2"].to_list() == [df, 2 * df, 2 * df]


def test_r_is_found_after_pymer4_has_looked_for_it_in_vain():
    """As in an environment that was never activated. To save time, it stops once R has answered."""
    code = """
try:
    import pymer4.models
except Exception:
    from ironylab.stats import mixed
    mixed.OLDEST_LME4 = "99.0"
    mixed.start_r()
"""
    bare = {name: value for name, value in os.environ.items() if name not in ("PATH", "R_HOME")}
    run = subprocess.run(
        [sys.executable, "-c", code],
        env=bare | {"PATH": "/usr/bin:/bin"},
        capture_output=True,
        text=True,
    )
    if run.returncode == 0:
        pytest.skip("this system has an R of its own")
    assert "need lme4 99.0 or later. Upgrade" in run.stderr
