"""How close two panels' ratings of the same items are, which needs no answer key."""

import numpy as np
import pandas as pd

from ironylab.analysis.trials import trials
from ironylab.ratings import AGAINST, pairs
from ironylab.stats.jackknife import TINY
from ironylab.study import Study

COLUMNS = ["panel", "source", *AGAINST, "task", "items", "r", "slope", "bias", "rmse", "caveat"]


def agreement(ratings: pd.DataFrame, study: Study, *, reference: str = "") -> pd.DataFrame:
    """Say how close each panel's mean rating of every item is to its reference's.

    Parameters
    ----------
    ratings : DataFrame
        The ratings table.
    study : Study
        The design.
    reference : str, optional
        The panel or group with which the others are compared; by default the people.

    Returns
    -------
    DataFrame
        ``panel``, ``source``, ``against``, ``against_source``, ``task``; the number of ``items``;
        the correlation ``r``, the ``slope`` on the reference's means, the ``bias`` (the panel's
        mean less the reference's) and the ``rmse``; and ``caveat``.

    Examples
    --------
    >>> il.agreement(ratings.query("source == 'simulated'"), study)["items"].tolist()
    [140, 140, 140, 140, 140]
    """
    found = []
    for about, *sides in pairs(trials(ratings, study), reference):
        each = [rows.groupby(["task", "story", "condition"])["rating"].mean() for rows in sides]
        means = pd.concat(each, axis=1, keys=["reference", "panel"]).dropna()
        for task, rows in means.groupby("task", sort=False):
            x, y = rows["reference"], rows["panel"]
            row = about | {"task": task, "items": len(rows)}
            row["bias"] = (y - x).mean()
            row["rmse"] = np.sqrt((y - x).pow(2).mean())
            if x.std() > TINY and y.std() > TINY:
                row["r"] = x.corr(y)
                row["slope"] = x.cov(y) / x.var()
            found.append(row)
    return pd.DataFrame(found, columns=COLUMNS)
