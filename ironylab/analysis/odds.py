"""One set of trials' odds of a right answer against another's, under three kinds of error."""

import warnings
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit
from statsmodels.genmod.families import Poisson
from statsmodels.genmod.generalized_estimating_equations import GEE
from statsmodels.genmod.generalized_linear_model import GLM

from ironylab.stats.formulas import is_extreme, rate
from ironylab.stats.jackknife import FEWEST_STORIES, Estimate, Jackknife, Test, gap, t_test


class Scored:
    """One side's trials, summed up once, since many models are set against one reference."""

    def __init__(self, rows: pd.DataFrame) -> None:
        self.rows = rows
        self.counts = {
            clusters: rows.groupby(clusters)["correct"].agg(right="sum", n="size")
            for clusters in ["rater", "story"]
        }

    def problem(self, clusters: str) -> str:
        by_story = self.counts["story"]
        if by_story.empty:
            return "no ratings"
        if clusters != "rater" and len(by_story) < FEWEST_STORIES:
            return "too few stories"
        if by_story["right"].sum() in (0, len(self.rows)):
            return "separation: all right or all wrong"
        return ""

    @cached_property
    def log_odds(self) -> Estimate:
        jackknife = Jackknife(self.rows, raters=True)
        side = self.rows["signal"].to_numpy(int)
        right = jackknife.totals(self.rows["correct"], side, 2)
        n = jackknife.totals(1, side, 2)
        extreme = is_extreme(right[0], n[0])
        right, n = right.sum(axis=1), n.sum(axis=1)
        shares = rate(right, n)
        shares[0] = right[0] / n[0]  # only a replicate can be all right or all wrong
        coin_flips = (right[0] * (1 - shares[0])) ** -0.5
        return Estimate(logit(shares), jackknife, coin_flips if extreme else 0)


def odds_ratio(panel: Scored, reference: Scored, clusters: str) -> dict[str, Any]:
    """A row of `accuracy_test`. `clusters` is "rater" or "story" for a GEE, or "both"."""
    for side, whose in [(reference, " (reference group)"), (panel, "")]:
        problem = side.problem(clusters)
        if problem:
            return {"clusters": clusters, "status": problem + whose}

    if clusters == "both":
        test = gap(panel.log_odds, reference.log_odds)
        estimate = test["difference"]
    else:
        test = _gee(panel, reference, clusters)
        estimate = test["estimate"]
    row = {"clusters": clusters, "odds_ratio": np.exp(estimate)}
    if not test["se"] > 1e-6:
        return row | {"status": "no variation between clusters"}
    return row | {
        "ci_low": np.exp(test["ci_low"]),
        "ci_high": np.exp(test["ci_high"]),
        "se": test["se"],
        "z": estimate / test["se"],
        "p": test["p"],
        "status": "ok",
    }


def _gee(panel: Scored, reference: Scored, clusters: str) -> Test:
    """The test of the log odds ratio.

    The logistic model is fitted in its log-linear form, to each cluster's counts of right and wrong
    answers. The results are the same, and the time does not grow with the cube of a cluster's size.
    """
    both = pd.concat([reference.counts[clusters], panel.counts[clusters]])
    right, n = both["right"], both["n"]
    counts = np.concatenate([right, n - right])
    exposure = np.tile(n, 2)
    is_right = np.repeat([1, 0], len(n))
    in_panel = np.tile(np.arange(len(n)) >= len(reference.counts[clusters]), 2)
    terms = np.column_stack([np.ones(len(counts)), in_panel, is_right, in_panel * is_right])

    # statsmodels warns of a perfect fit where no cluster differs, which the status reports.
    with warnings.catch_warnings(action="ignore"):
        if clusters == "story":
            # Stories are few, so the errors are Mancl and DeRouen's and the test is a t test.
            story, stories = pd.factorize(n.index)
            model = GEE(counts, terms, np.tile(story, 2), family=Poisson(), exposure=exposure)
            fit = model.fit(cov_type="bias_reduced")
            df = len(stories) - 1.0
        else:
            # Under independence a GEE is this GLM, which is far quicker for many clusters.
            raters = {"groups": np.tile(np.arange(len(n)), 2), "use_correction": False}
            model = GLM(counts, terms, family=Poisson(), exposure=exposure)
            fit = model.fit(cov_type="cluster", cov_kwds=raters)
            df = np.inf
        return t_test(fit.params[-1], fit.bse[-1], df)
