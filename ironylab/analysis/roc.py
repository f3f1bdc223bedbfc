"""Signal detection on the whole rating scale: every threshold at once."""

from typing import Any

import numpy as np
import pandas as pd

from ironylab.analysis.detection import INDISCRIMINATE, ONE_SIDED, each_cell
from ironylab.analysis.trials import TRIAL, are_people, never_vary
from ironylab.errors import note
from ironylab.ratings import ABOUT, checked, each_panel, is_signal
from ironylab.stats import binormal
from ironylab.stats.jackknife import Estimate, Jackknife, summarise, with_interval
from ironylab.study import Study

MOST_CATEGORIES = 11  # finer ratings are cut at their quantiles for the fit
TWO_VALUED, NO_FIT = "no fit: fewer than three ratings used", "no fit: too little overlap"
ESTIMATES = ["auc", "auc_low", "auc_high", "d_a", "d_a_low", "d_a_high", "slope"]


def _weighted(ratings: pd.DataFrame, study: Study) -> pd.DataFrame:
    """Every answer, with the repeats of an item sharing the weight of one."""
    rows = checked(ratings, study)
    rows = rows[rows["task"].isin(study.keyed)]
    repeats = rows.groupby(TRIAL, sort=False)["rating"].transform("size")
    return rows.assign(signal=is_signal(rows, study), weight=1 / repeats)


def _counts(rows: pd.DataFrame) -> pd.DataFrame:
    """The weight of noise and of signal at each rating, from the lowest up."""
    counts = rows.groupby(["rating", "signal"])["weight"].sum().unstack(fill_value=0)
    return counts.reindex(columns=[False, True], fill_value=0)


def roc_curves(ratings: pd.DataFrame, study: Study) -> pd.DataFrame:
    """Give the points of each panel's ROC curve on each task.

    Parameters
    ----------
    ratings : DataFrame
        The ratings table.
    study : Study
        The design.

    Returns
    -------
    DataFrame
        ``panel``, ``kind``, ``source``, ``task``; and the ``false_alarm_rate`` and ``hit_rate`` if
        a rating of ``at_least`` counted as yes.

    Examples
    --------
    >>> len(il.roc_curves(people.query("task == 'irony'"), study))
    7
    """
    curves = []
    for about, panel in each_panel(_weighted(ratings, study)):
        for task, rows in panel.groupby("task", sort=False):
            counts = _counts(rows)[::-1]
            rates = counts.cumsum() / counts.sum()
            if counts.sum().all():
                curves += [(*about.values(), task, *point) for point in rates.itertuples()]
    columns = [*ABOUT, "task", "at_least", "false_alarm_rate", "hit_rate"]
    return pd.DataFrame(curves, columns=columns)


def rating_detection(ratings: pd.DataFrame, study: Study) -> pd.DataFrame:
    """Give sensitivity with no threshold, by task, for each panel and each model.

    It was checked against scikit-learn and R's ordinal.

    Parameters
    ----------
    ratings : DataFrame
        The ratings table.
    study : Study
        The design.

    Returns
    -------
    DataFrame
        ``panel``, ``kind``, ``source``, ``task``; ``rater``, "all" for a panel's pooled ratings;
        ``auc``, the area under the ROC, and ``d_a``, the unequal-variance d′, each with a 95%
        interval (``_low``, ``_high``) over stories and people; ``slope``, the noise's SD over the
        signal's, which d′ takes to be 1; and ``status``.

    Examples
    --------
    >>> il.rating_detection(people.query("task == 'irony'"), study)["status"].tolist()
    ['ok']
    """
    found = [about | _sensitivity(rows) for about, rows in each_cell(_weighted(ratings, study))]
    table = pd.DataFrame(found, columns=[*ABOUT, "rater", "task", *ESTIMATES, "status"])
    if table.loc[table["rater"] == "all", "status"].eq(TWO_VALUED).any():
        note("The unequal-variance d′ is skipped where the answers take fewer than three values.")
    return table


def _sensitivity(rows: pd.DataFrame) -> dict[str, Any]:
    if rows["signal"].nunique() < 2:
        return {"status": ONE_SIDED}
    jackknife = Jackknife(rows, are_people(rows))
    counts = _counts(rows)
    side = rows["signal"].to_numpy(int)
    rank = counts.index.get_indexer(rows["rating"])
    weight = rows["weight"].to_numpy()

    # The area is the share of the noise that a signal trial outranks, and also the share of the
    # signal that outranks a noise trial. Leaving trials out moves it as it moves both (DeLong).
    below = _below(counts.to_numpy())[rank]
    placements = np.where(side, below[:, 0], 1 - below[:, 1])
    means = jackknife.means(placements, side, 2, weight)
    area = summarise(Estimate(means.sum(axis=1) - means[0, 0], jackknife))
    row = {name: np.clip(value, 0, 1) for name, value in with_interval("auc", area).items()}
    if never_vary(rows, "rating"):
        return row | {"status": INDISCRIMINATE}
    if len(counts) < 3:
        return row | {"status": TWO_VALUED}

    category = np.arange(len(counts))
    if len(counts) > MOST_CATEGORIES:
        quantile = MOST_CATEGORIES * _below(counts.to_numpy().sum(axis=1))
        category = pd.factorize(np.floor(quantile))[0]
    k = int(category.max()) + 1
    totals = jackknife.totals(weight, side * k + category[rank], 2 * k)
    fitted = binormal.fit(totals.reshape(-1, 2, k))
    if fitted is None:
        return row | {"status": NO_FIT}
    mean, sd = fitted
    # A replicate that has lost all the signal or all the noise has no value.
    d_a = np.where(np.isnan(means).any(axis=1), np.nan, mean * np.sqrt(2 / (1 + sd**2)))
    row |= with_interval("d_a", summarise(Estimate(d_a, jackknife)))
    return row | {"slope": 1 / sd[0], "status": "ok"}


def _below(counts: np.ndarray) -> np.ndarray:
    """The share of each column that lies below each row, with ties counting half."""
    return (counts.cumsum(axis=0) - counts / 2) / counts.sum(axis=0)
