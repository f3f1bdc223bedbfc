"""The jackknife and Fieller's interval, against closed forms and on null studies."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import ironylab as il
from benchmarks import jackknife as studies
from ironylab.stats.jackknife import Estimate, Jackknife, Ratio, gap, refit, summarise


def over_stories(*columns):
    jackknife = Jackknife(pd.DataFrame({"story": range(len(columns[0]))}))
    return [jackknife.mean(values) for values in columns]


def test_the_jackknife_of_a_mean_is_the_t_test():
    a, b = np.random.default_rng(1).normal(size=(2, 10))
    first = over_stories(a)[0]
    # Stories are matched by name, in whatever order they come.
    second = refit(pd.DataFrame({"story": range(10), "y": b})[::-1], lambda rows: rows["y"].mean())
    assert summarise(first)["p"] == pytest.approx(stats.ttest_1samp(a, 0).pvalue)
    paired, ours = stats.ttest_rel(a, b), gap(first, second)
    assert ours["p"] == pytest.approx(paired.pvalue)
    assert (ours["ci_low"], ours["ci_high"]) == pytest.approx(paired.confidence_interval())
    assert np.isnan(summarise(over_stories(a[:2])[0])["se"])


def test_the_variance_of_a_full_tables_mean_is_that_of_the_analysis_of_variance():
    rng = np.random.default_rng(0)
    table = rng.normal(size=(6, 1)) + rng.normal(size=9) + rng.normal(size=(6, 9))
    story, rater = np.indices(table.shape).reshape(2, -1)
    rows = pd.DataFrame({"story": story, "rater": rater})
    residuals = table - table.mean(axis=0) - table.mean(axis=1, keepdims=True) + table.mean()
    between = 9 * table.mean(axis=1).var(ddof=1) + 6 * table.mean(axis=0).var(ddof=1)
    expected = (between - (residuals**2).sum() / (5 * 8)) / table.size
    assert summarise(Jackknife(rows, True).mean(table.ravel()))["se"] ** 2 == pytest.approx(
        expected
    )


def test_a_total_over_raters_is_that_of_the_rows_that_remain():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.integers(0, 4, (30, 3)), columns=["story", "rater", "y"])
    found = Jackknife(rows, True).total_over_raters(np.square, [rows["y"]], 0, 1)
    remaining = [rows]
    for unit in ["story", "rater", ["story", "rater"]]:
        remaining += [rows.drop(own.index) for _, own in rows.groupby(unit, sort=False)]
    expected = [left.groupby("rater")["y"].sum().pow(2).sum() for left in remaining]
    assert found[:, 0].tolist() == expected


def test_one_models_ratio_has_the_interval_of_fiellers_quadratic():
    fall, rise = np.random.default_rng(3).normal(0.2, 0.19, (2, 10))
    means = np.array([fall.mean(), rise.mean()])
    terms = np.outer(means, means) - stats.t.ppf(0.975, 9) ** 2 * np.cov(fall, rise) / 10
    roots = sorted(np.roots([terms[1, 1], -2 * terms[0, 1], terms[0, 0]]))
    ratio = Ratio(*over_stories(fall, rise))
    ours = summarise(ratio)
    assert [ours["ci_low"], ours["ci_high"]] == pytest.approx(roots)
    assert np.isnan(summarise(Ratio(*over_stories(fall, rise - rise.mean() + 0.01)))["estimate"])

    # Against a ratio that is known exactly, the test agrees with that interval.
    for end in roots:
        known = Ratio(*over_stories(np.full(10, end), np.ones(10)))
        assert gap(known, ratio)["p"] == pytest.approx(0.05)
        test = gap(ratio, known)
        assert [test["ci_low"] + end, test["ci_high"] + end] == pytest.approx(roots, abs=1e-6)


def test_ratios_that_never_vary_have_no_test():
    half, one = (Ratio(*over_stories(np.full(5, top), np.full(5, 0.2))) for top in (0.1, 0.2))
    test = gap(one, half)
    assert [test["ci_low"], test["ci_high"]] == pytest.approx([0.5, 0.5], abs=1e-6)
    assert np.isnan(test["p"])


def test_an_infinite_replicate_gives_no_interval():
    jackknife = over_stories(np.ones(3))[0].jackknife
    assert np.isnan(summarise(Estimate(np.array([1, 1, 2, np.inf]), jackknife))["ci_low"])


def test_the_interval_of_one_models_kappa_holds_the_truth():
    assert studies.kappa_coverage(300)["held"] >= 0.92


@pytest.mark.parametrize("case", ["nothing but noise", "both differ in the effect"])
def test_like_groups_of_people_are_told_apart_once_in_twenty(case):
    assert 0.03 <= studies.false_positives(studies.CASES[case], 150).mean() <= 0.07


def test_the_benchmarks_tests_are_the_librarys():
    first, second = studies.like_groups(studies.Case(), np.random.default_rng(0))
    ratings = pd.concat([first.assign(group="a"), second.assign(group="b")])
    found = il.detection_test(ratings, studies.STUDY, reference="a")["p"].tolist()
    found.append(il.decoupling_test(ratings, studies.STUDY, reference="a")["p"][2])
    assert found == pytest.approx(list(studies.p_values(first, second).values()))
