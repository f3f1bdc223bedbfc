"""How often raters agree with the answer key, and whether panels differ in that."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import logit, ndtri, stdtrit

from ironylab.analysis.detection import Measure, gap
from ironylab.analysis.trials import TRIAL, Midpoint, are_people, trials
from ironylab.errors import note
from ironylab.ratings import AGAINST, each_model, each_panel, pairs
from ironylab.stats import gee
from ironylab.stats.formulas import rate
from ironylab.stats.jackknife import leave_one_out, summarise
from ironylab.study import Study

GEE = ["panel", "source", *AGAINST, "level", "rater", "task", "clusters", *gee.COLUMNS[1:-1]]
GEE += ["p_fdr", "status", "caveat"]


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
    from statsmodels.stats.proportion import proportion_confint

    by = [by] if isinstance(by, str) else list(by)
    scored, found = trials(ratings, study, threshold, midpoint, by=by).dropna(subset="correct"), []
    for about, rows in each_model(scored) if by_model else each_panel(scored):
        for cell, own in rows.groupby(["task", *by], sort=False):
            shares = leave_one_out(own, "correct", "task", are_people(own)).means[cell[0]]
            n, right = len(own), own["correct"].sum()
            # Wilson's interval for as many independent answers as would vary as much.
            effective = _effective_n(n, summarise(shares))
            ends = proportion_confint(right / n * effective, effective, method="wilson")
            wilson = proportion_confint(right, n, method="wilson")
            chance = study.scale_of(cell[0]).chance
            who = [value for name, value in about.items() if name != "kind"]
            found.append([*who, *cell, n, right, right / n, *ends, *wilson, chance])
    columns = ["panel", "source", *["rater"] * by_model, "task", *by, "n", "correct", "accuracy"]
    ends = ["ci_low", "ci_high", "wilson_low", "wilson_high"]
    return pd.DataFrame(found, columns=[*columns, *ends, "chance"])


def _effective_n(n: int, jackknife: dict[str, float]) -> float:
    """Korn and Graubard's effective sample size, which also allows for few degrees of freedom."""
    share, se = jackknife["estimate"], jackknife["se"]
    independent = min(n, share * (1 - share) / se**2) if se > 1e-10 else n
    return independent * (ndtri(0.975) / stdtrit(jackknife["df"], 0.975)) ** 2


def accuracy_test(
    ratings: pd.DataFrame,
    study: Study,
    *,
    reference: str = "",
    threshold: float = 0.5,
    midpoint: Midpoint = "half",
) -> pd.DataFrame:
    """Compare each panel's odds of a right answer with its reference's.

    The GEEs were checked against statsmodels and R's geepack.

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
        ``status`` and ``caveat``.

    Examples
    --------
    >>> table = il.accuracy_test(ratings.query("source == 'simulated' and task == 'irony'"), study)
    >>> table.query("level == 'pooled'")["clusters"].tolist()
    ['rater', 'story', 'both']
    """
    from statsmodels.stats.multitest import multipletests

    scored = trials(ratings, study, threshold, midpoint).dropna(subset="correct")
    found = []
    for about, *sides in pairs(scored, reference):
        both = pd.concat(side[[*TRIAL, "correct"]] for side in sides).reset_index(drop=True)
        levels = ["pooled", "model"] if about["kind"] == "model" else ["pooled"]
        for task, rows in both.groupby("task", sort=False):
            own, raters = rows["panel"] == about["panel"], rows["panel"] + rows["rater"]
            for level in levels if own.any() else []:
                who = (rows["rater"] if level == "model" else own.map({True: "all"})).where(own, "")
                by_story = gee.odds_ratios(rows["correct"], who, "", rows["story"], few=True)
                tests = {"rater": gee.odds_ratios(rows["correct"], who, "", raters)}
                tests |= {"story": by_story, "both": _over_both(rows, who, by_story)}
                for clusters, odds in tests.items():
                    described = about | {"task": task, "level": level, "clusters": clusters}
                    found += [described | row for row in odds.to_dict("records")]
    if not found:
        return pd.DataFrame(columns=GEE)
    table = pd.DataFrame(found).rename(columns={"contrast": "rater"})
    tested = table[table["p"].notna() & (table["level"] == "model")].groupby(["panel", "clusters"])
    table["p_fdr"] = tested["p"].transform(lambda p: multipletests(p, method="fdr_bh")[1])
    for why in table.loc[table["status"] != "ok", "status"].unique():
        note(f"Some odds ratios have no test ({why}).")
    return table[GEE]


def _over_both(rows: pd.DataFrame, who: pd.Series, by_story: pd.DataFrame) -> pd.DataFrame:
    """The same odds ratios, tested by the jackknife over stories and raters."""

    def log_odds(name: str) -> Measure:
        right, n = leave_one_out(rows[who == name], "correct", "task", raters=True)
        share, size = rate(right.to_numpy(), n.to_numpy())[:, 0], n.iloc[0, 0]
        return Measure(pd.Series(logit(share), n.index), (size * share[0] * (1 - share[0])) ** -0.5)

    table = by_story.assign(ci_low=np.nan, ci_high=np.nan, se=np.nan, z=np.nan, p=np.nan)
    if len(tested := table[table["odds_ratio"].notna()]):
        reference = log_odds("")
        tests = pd.DataFrame(
            [gap(log_odds(n), reference) for n in tested["contrast"]], tested.index
        )
        table.update(np.exp(tests[["ci_low", "ci_high"]]))
        table.update(tests[["se", "p"]].assign(z=tests["difference"] / tests["se"]))
        table.loc[tests.index, "status"] = np.where(tests["p"].notna(), "ok", "too few stories")
    return table
