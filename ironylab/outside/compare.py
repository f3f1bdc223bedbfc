"""Measures and tests of any yes/no answers, with no design behind them."""

from typing import Any

import pandas as pd
from statsmodels.stats.contingency_tables import mcnemar

from ironylab.analysis import detection
from ironylab.stats.formulas import Correction
from ironylab.stats.jackknife import TEST, Estimate, gap


def detect(answers: pd.DataFrame, correction: Correction = "half") -> dict[str, Any]:
    """Give d′ and c from the pooled counts, with 95% intervals from the jackknife.

    Parameters
    ----------
    answers : DataFrame
        ``story``, ``signal`` (the right answer is yes) and ``yes`` (1 or 0). With ``panel`` and
        ``rater``, the intervals allow for other raters as well as other stories.
    correction : {"half", "loglinear"}
        How a rate is kept off 0 and 1.

    Returns
    -------
    dict
        ``n_signal``, ``n_noise``, ``hits``, ``false_alarms``; ``d_prime`` and ``criterion``, each
        with ``_low`` and ``_high``; and ``status``, which is "ok" if they mean anything.

    Examples
    --------
    >>> from ironylab import outside
    >>> answers = pd.DataFrame({"story": range(8), "signal": [True] * 4 + [False] * 4})
    >>> print(round(outside.detect(answers.assign(yes=[1, 1, 1, 0, 1, 0, 0, 0]))["d_prime"], 2))
    1.35
    """
    found = detection.detect(answers, correction, raters="rater" in answers)
    return found | {name: found.get(name, float("nan")) for name in detection.ESTIMATES}


def detection_gap(
    first: pd.DataFrame,
    second: pd.DataFrame,
    correction: Correction = "half",
    same_rater: bool = False,
) -> pd.DataFrame:
    """Test the gaps in d′ and c between two sets of answers to the same stories.

    Parameters
    ----------
    first, second : DataFrame
        Answers, as for ``detect``. A story is left out of both together.
    correction : {"half", "loglinear"}
        How a rate is kept off 0 and 1.
    same_rater : bool
        Both are one model's, and so err on much the same stories. The error may then fall below
        that of independent coin flips, unless a rate is 0 or 1.

    Returns
    -------
    DataFrame
        Indexed by ``measure``: the ``difference`` (first less second), ``se``, ``df``, ``ci_low``,
        ``ci_high`` and ``p``. They are missing unless both have the status "ok".

    Examples
    --------
    >>> from ironylab import outside
    >>> answers = pd.DataFrame({"story": range(8), "signal": [True] * 4 + [False] * 4})
    >>> ready, wary = [1, 1, 1, 0, 1, 1, 1, 0], [1, 0, 0, 0, 1, 0, 0, 0]
    >>> gaps = outside.detection_gap(answers.assign(yes=ready), answers.assign(yes=wary))
    >>> gaps["difference"].round(2).to_dict()
    {'d_prime': 0.0, 'criterion': -1.35}
    """

    def measures(rows: pd.DataFrame) -> dict[str, Estimate]:
        found = detection.measures(rows, correction, raters="rater" in rows)
        if same_rater and rows.groupby(["signal", "yes"]).ngroups == 4:
            return {name: measure._replace(least_se=0) for name, measure in found.items()}
        return found

    names = pd.Index(["d_prime", "criterion"], name="measure")
    tests = []
    if detection.status_of(first) == detection.status_of(second) == "ok":
        a, b = measures(first), measures(second)
        tests = [gap(a[name], b[name]) for name in names]
    return pd.DataFrame(tests or None, names, ["difference", *TEST], dtype=float)


def mcnemar_test(first: pd.DataFrame, second: pd.DataFrame) -> dict[str, float]:
    """Test whether one run is right more often than another, on the items that both have.

    Parameters
    ----------
    first, second : DataFrame
        ``item``, ``gold`` and ``prediction``. A missing prediction is wrong.

    Returns
    -------
    dict
        ``n``, ``only_first_right``, ``only_second_right``, and the ``p`` of McNemar's exact test.

    Examples
    --------
    >>> from ironylab import outside
    >>> items = pd.DataFrame({"item": range(5), "gold": 1})
    >>> print(outside.mcnemar_test(items.assign(prediction=1), items.assign(prediction=0))["p"])
    0.0625
    """
    both = first.merge(second, on=["item", "gold"])
    first_right = both["prediction_x"] == both["gold"]
    second_right = both["prediction_y"] == both["gold"]
    only_first = (first_right & ~second_right).sum()
    only_second = (second_right & ~first_right).sum()
    # The items that both got right, or neither, do not enter the test.
    p = mcnemar([[0, only_first], [only_second, 0]], exact=True).pvalue
    return {
        "n": len(both),
        "only_first_right": only_first,
        "only_second_right": only_second,
        "p": p,
    }
