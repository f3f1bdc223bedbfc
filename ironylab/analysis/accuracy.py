"""How often raters agree with the answer key, and whether panels differ in that."""

from collections.abc import Sequence
from itertools import product

import pandas as pd
from scipy.special import ndtri, stdtrit
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from ironylab.analysis.odds import Scored, odds_ratio
from ironylab.analysis.trials import Midpoint, are_people, trials
from ironylab.analysis.verdicts import comparisons
from ironylab.arguments import as_list
from ironylab.errors import StudyError, note
from ironylab.ratings import AGAINST, each_model, each_panel, pairs
from ironylab.stats.jackknife import TINY, Jackknife, Test, summarise
from ironylab.study import Study

ACCURACY = ["n", "correct", "accuracy", "ci_low", "ci_high", "wilson_low", "wilson_high", "chance"]
GEE = ["panel", "source", *AGAINST, "level", "rater", "task", "clusters"]
GEE += ["odds_ratio", "ci_low", "ci_high", "se", "z", "p", "p_fdr", "status", "caveat"]


def accuracy(
    ratings: pd.DataFrame,
    study: Study,
    *,
    by: str | Sequence[str] = (),
    by_model: bool = False,
    threshold: float = 0.5,
    midpoint: Midpoint = "half",
) -> pd.DataFrame:
    """Give the share of answers that agree with the key, by panel and task.

    Parameters
    ----------
    ratings : DataFrame
        The ratings table.
    study : Study
        The design. A task with no right answer gets no row.
    by : str or list of str, optional
        Further columns to split by, such as "condition" or a factor.
    by_model : bool, default False
        Give each model alone, as ``rater``, in place of the panels.
    threshold, midpoint
        What counts as yes, as in `trials`.

    Returns
    -------
    DataFrame
        ``panel``, ``source``, ``task``; ``n`` trials, of which so many are ``correct``;
        ``accuracy``, with a 95% interval (``ci_low``, ``ci_high``) that allows for other stories
        and people; and the interval that takes answers for independent (``wilson_low``,
        ``wilson_high``); and the accuracy of guessing, ``chance``.

    Examples
    --------
    >>> granite = il.split_models(ratings, study).query("panel == 'Granite 3.3 2B'")
    >>> il.accuracy(granite, study)["n"].tolist()
    [140, 140, 140, 140, 140]
    """
    by = as_list(by)
    taken = [name for name in by if name in ACCURACY]
    if taken:
        raise StudyError(f"The result has a column {taken[0]}; rename yours to split by it.")
    scored = trials(ratings, study, threshold, midpoint, by=by).dropna(subset="correct")
    found = []
    for about, panel in each_model(scored) if by_model else each_panel(scored):
        for cell, rows in panel.groupby(["task", *by], sort=False):
            n = len(rows)
            right = rows["correct"].sum()
            share = Jackknife(rows, are_people(rows)).mean(rows["correct"])
            # Wilson's interval for as many independent answers as would vary as much.
            effective = _effective_n(n, summarise(share))
            ends = proportion_confint(right / n * effective, effective, method="wilson")
            wilson = proportion_confint(right, n, method="wilson")
            chance = study.scale_of(cell[0]).chance
            who = [value for name, value in about.items() if name != "kind"]
            found.append([*who, *cell, n, right, right / n, *ends, *wilson, chance])
    columns = ["panel", "source", *["rater"] * by_model, "task", *by, *ACCURACY]
    return pd.DataFrame(found, columns=columns)


def _effective_n(n: int, test: Test) -> float:
    """Korn and Graubard's effective sample size, which also allows for few degrees of freedom."""
    share, se = test["estimate"], test["se"]
    independent = min(n, share * (1 - share) / se**2) if se > TINY else n
    return independent * (ndtri(0.975) / stdtrit(test["df"], 0.975)) ** 2


def accuracy_test(
    ratings: pd.DataFrame,
    study: Study,
    *,
    reference: str = "",
    threshold: float = 0.5,
    midpoint: Midpoint = "half",
) -> pd.DataFrame:
    """Compare each panel's odds of a right answer with its reference's.

    The GEEs are statsmodels', and were checked against R's geepack.

    Parameters
    ----------
    ratings : DataFrame
        The ratings table.
    study : Study
        The design.
    reference : str, optional
        The panel or group with which the others are compared; by default the people.
    threshold, midpoint
        What counts as yes, as in `trials`.

    Returns
    -------
    DataFrame
        ``panel``, ``source``, ``against``, ``against_source``, ``task``; ``level``, "pooled" for
        the panel or "model" for one ``rater``; ``clusters``, "rater" or "story" for a GEE, or
        "both" for the jackknife over both, which is the test to quote; ``odds_ratio``, ``ci_low``,
        ``ci_high``, ``se``, ``z``, ``p``; ``p_fdr``, which allows for a panel's many models;
        ``status``, ``caveat``; and the ``verdict`` on the panel, such as "more accurate", which is
        empty where there is a caveat.

    Examples
    --------
    >>> table = il.accuracy_test(ratings.query("source == 'simulated' and task == 'irony'"), study)
    >>> table.query("level == 'pooled'")["clusters"].tolist()
    ['rater', 'story', 'both']
    """
    scored = trials(ratings, study, threshold, midpoint).dropna(subset="correct")
    found = []
    for about, reference_rows, panel in pairs(scored, reference):
        for task, rows in panel.groupby("task", sort=False):
            theirs = Scored(reference_rows[reference_rows["task"] == task])
            levels = [("pooled", "all", Scored(rows))]
            levels += [("model", who["rater"], Scored(own)) for who, own in each_model(rows)]
            for (level, rater, own), clusters in product(levels, ["rater", "story", "both"]):
                described = about | {"task": task, "level": level, "rater": rater}
                found.append(described | odds_ratio(own, theirs, clusters))

    table = pd.DataFrame(found, columns=GEE)
    tested = table[table["p"].notna() & (table["level"] == "model")].groupby(["panel", "clusters"])
    table["p_fdr"] = tested["p"].transform(lambda p: multipletests(p, method="fdr_bh")[1])
    for why in table.loc[table["status"] != "ok", "status"].unique():
        note(f"Some odds ratios have no test ({why}).")
    return table.assign(verdict=comparisons(table, "more accurate", "less accurate", null=1))
