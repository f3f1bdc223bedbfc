"""Mean ratings by condition, and their trend over graded conditions."""

import numpy as np
import pandas as pd

from ironylab.analysis.trials import are_people, trials
from ironylab.errors import note
from ironylab.ratings import ABOUT, each_panel
from ironylab.stats.jackknife import Estimate, Jackknife, summarise, with_interval
from ironylab.study import Study

TREND = [*ABOUT, "grade", "n", "mean", "ci_low", "ci_high", "median", "q1", "q3"]
TREND += ["spearman", "spearman_low", "spearman_high", "p"]


def _means_by(rows: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """One panel's mean ratings, with 95% intervals that allow for other stories and people."""
    cells = rows.groupby(by)
    jackknife = Jackknife(rows, are_people(rows))
    means = jackknife.means(rows["rating"], cells.ngroup(), cells.ngroups)
    tests = [summarise(Estimate(replicates, jackknife)) for replicates in means.T]
    table = pd.DataFrame(tests, cells.size().index)
    table[["ci_low", "ci_high"]] = table[["ci_low", "ci_high"]].clip(0, 1)
    return table.drop(columns=["df", "p"]).rename(columns={"estimate": "mean"}).reset_index()


def condition_means(ratings: pd.DataFrame, study: Study) -> pd.DataFrame:
    """Give each panel's mean rating by task and condition.

    Parameters
    ----------
    ratings : DataFrame
        The ratings table.
    study : Study
        The design.

    Returns
    -------
    DataFrame
        ``panel``, ``kind``, ``source``, ``task``, ``condition``; the ``mean``, with its ``se`` and
        a 95% interval (``ci_low``, ``ci_high``) over stories and people.

    Examples
    --------
    >>> il.condition_means(people, study).groupby("task")["condition"].nunique().max().item()
    14
    """
    table = pd.concat(
        _means_by(rows, ["task", "condition"]).assign(**about)
        for about, rows in each_panel(trials(ratings, study))
    )
    return table[[*ABOUT, *table.columns.drop(ABOUT)]].reset_index(drop=True)


def grade_trend(ratings: pd.DataFrame, study: Study) -> pd.DataFrame:
    """Give the mean judgement at each grade, and Spearman's ρ between grade and rating.

    Parameters
    ----------
    ratings : DataFrame
        The ratings table.
    study : Study
        The design.

    Returns
    -------
    DataFrame
        ``panel``, ``kind``, ``source``, ``grade``; the ratings' number ``n``, their ``mean`` with
        its 95% interval (``ci_low``, ``ci_high``), their ``median`` and quartiles ``q1`` and
        ``q3``; and the panel's ``spearman``, ``spearman_low``, ``spearman_high`` and ``p``, over
        stories and people.

    Examples
    --------
    >>> il.grade_trend(people, study)["grade"].tolist()
    [0, 1, 2, 3, 4]
    """
    rows = trials(ratings, study)
    rows = rows[(rows["task"] == study.judgement) & rows["condition"].isin(study.grades)]
    if rows.empty:
        note("The trend over grades is skipped: no condition with a grade was rated.")
        return pd.DataFrame(columns=TREND)
    found = []
    for about, own in each_panel(rows.assign(grade=rows["condition"].map(study.grades))):
        rho = summarise(_spearman(own))
        if np.isnan(rho["estimate"]):
            note(f"Spearman's ρ is skipped for {about['panel']}: ratings or grades do not vary.")
        table = _means_by(own, ["grade"])
        by_grade = own.groupby("grade")["rating"]
        table["n"] = by_grade.size().to_numpy()
        table[["q1", "median", "q3"]] = by_grade.quantile([0.25, 0.5, 0.75]).unstack().to_numpy()
        found.append(table.assign(**about, **with_interval("spearman", rho), p=rho["p"]))
    return pd.concat(found, ignore_index=True)[TREND]


def _spearman(rows: pd.DataFrame) -> Estimate:
    """Spearman's ρ, from the counts of each grade and rating."""
    people = are_people(rows)
    # Thousands of people on a continuous slider would otherwise make a vast table.
    rating, values = pd.factorize(rows["rating"].round(2) if people else rows["rating"], sort=True)
    grade, grades = pd.factorize(rows["grade"], sort=True)
    jackknife = Jackknife(rows, people)
    counts = jackknife.totals(1, grade * len(values) + rating, len(grades) * len(values))
    counts = counts.reshape(-1, len(grades), len(values))

    def centred_ranks(tied: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each value's rank about the middle, and the sum of the squares of all answers' ranks."""
        ranks = tied.cumsum(axis=1) - tied / 2 - tied.sum(axis=1, keepdims=True) / 2
        return ranks, (tied * ranks**2).sum(axis=1)

    x, x_squares = centred_ranks(counts.sum(axis=2))
    y, y_squares = centred_ranks(counts.sum(axis=1))
    products = np.einsum("rgv,rg,rv->r", counts, x, y)
    with np.errstate(invalid="ignore"):
        return Estimate(products / np.sqrt(x_squares * y_squares), jackknife)
