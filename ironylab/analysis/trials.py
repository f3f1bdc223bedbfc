"""From the ratings table to trials: what one rater made of one item, and whether that was right."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd

from ironylab.arguments import as_list
from ironylab.errors import StudyError
from ironylab.ratings import ITEM, checked, is_signal
from ironylab.study import Study

type Midpoint = Literal["half", "no", "yes", "drop"]

TRIAL = ["panel", "rater", *ITEM]
AT_THRESHOLD = {"half": 0.5, "no": 0.0, "yes": 1.0, "drop": np.nan}


def says_yes(rating: Any, threshold: float = 0.5, midpoint: Midpoint = "half") -> np.ndarray:
    """1 above the threshold and 0 below it. `midpoint` decides a tie, and "drop" makes it NaN."""
    if midpoint not in AT_THRESHOLD:
        raise StudyError(f"The midpoint rule '{midpoint}' is not one of {', '.join(AT_THRESHOLD)}.")
    if not 0 < threshold < 1:
        raise StudyError(f"The threshold must be between 0 and 1, as ratings are, not {threshold}.")
    return np.where(np.isclose(rating, threshold), AT_THRESHOLD[midpoint], rating > threshold)


def trials(
    ratings: pd.DataFrame,
    study: Study,
    threshold: float = 0.5,
    midpoint: Midpoint = "half",
    *,
    by: str | Sequence[str] = (),
) -> pd.DataFrame:
    """Turn ratings into trials: what one rater said of one item, and whether that was right.

    Each repeat is thresholded first, so an item asked ten times is still one trial.

    Parameters
    ----------
    ratings : DataFrame
        The ratings table: ``rater``, ``story``, ``condition``, ``task`` and ``rating`` (0 to 1).
    study : Study
        The design, with its answer key.
    threshold : float, default 0.5
        A rating above this is a yes.
    midpoint : {"half", "no", "yes", "drop"}, default "half"
        What a rating exactly at the threshold counts as. Half a yes favours neither answer.
    by : str or list of str, optional
        Columns that matter to the analysis. Repeats that differ in one of them stay apart.

    Returns
    -------
    DataFrame
        The ratings' columns, with ``rating`` averaged over repeats; ``yes``, the share of the
        repeats that said yes; ``signal``, whether the key says yes; and ``correct``, which is
        missing for a task that has no right answer. Any other column is missing where a trial's
        repeats differ in it.

    Examples
    --------
    >>> answers = {"rater": "a", "story": ["x", "y", "z"], "rating": [0.9, 0.5, 0.2]}
    >>> answers = pd.DataFrame(answers).assign(condition="grade_3", task="irony")
    >>> il.trials(answers, study)["yes"].tolist()
    [1.0, 0.5, 0.0]
    """
    rows = checked(ratings, study)
    rows["yes"] = says_yes(rows["rating"], threshold, midpoint)
    by = as_list(by)
    absent = [name for name in by if name not in [*rows, "signal", "correct"]]
    if absent:
        raise StudyError(f"The ratings have no column {absent[0]}.")
    covariates = rows.columns.intersection(by).difference([*TRIAL, "rating", "yes"])
    rows = _merge_repeats(rows, [*TRIAL, *covariates])
    rows["signal"] = is_signal(rows, study)
    correct = rows["yes"].where(rows["signal"], 1 - rows["yes"])
    rows["correct"] = correct.where(rows["task"].isin(study.keyed))
    return rows


def _merge_repeats(rows: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    again = rows.duplicated(keys)
    if not again.any():
        return rows
    repeats = rows.groupby(keys, sort=False, dropna=False)
    # No one repeat's value may stand for the others'.
    differs = repeats.nunique(dropna=False).gt(1).reset_index(drop=True)
    merged = rows[~again].reset_index(drop=True)
    merged[differs.columns] = merged[differs.columns].mask(differs)
    means = repeats[["rating", "yes"]].mean().round(10)  # so that a mean of 0.5 is exactly 0.5
    merged[["rating", "yes"]] = means.to_numpy()
    return merged


def are_people(rows: pd.DataFrame) -> bool:
    """People are a sample, so an interval allows for others. Named models are not."""
    return bool(rows["kind"].iloc[0] == "human")


def never_vary(rows: pd.DataFrame, value: str) -> bool:
    """Whether each rater gave one constant answer, though some met both signal and noise."""
    rater = pd.factorize(rows["rater"])[0]
    first = np.unique(rater, return_index=True)[1][rater]  # for each row, its rater's first
    answers, signal = rows[value].to_numpy(), rows["signal"].to_numpy()
    return bool((signal != signal[first]).any() and (answers == answers[first]).all())
