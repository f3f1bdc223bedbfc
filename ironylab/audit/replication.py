"""The paper's main conclusions, put to collected answers of models and people."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from ironylab.analysis import detection
from ironylab.analysis.accuracy import accuracy_test
from ironylab.analysis.decoupling import decoupling_test
from ironylab.analysis.trials import Midpoint, trials
from ironylab.prose import verdict
from ironylab.stats.formulas import Correction
from ironylab.stats.jackknife import gap
from ironylab.study import Study

COLUMNS = ["panel", "source", "against", "against_source", "claim", "measure"]
COLUMNS += ["estimate", "ci_low", "ci_high", "verdict"]

type Row = dict[str, Any]


def replicate(
    ratings: pd.DataFrame,
    study: Study,
    *,
    threshold: float = 0.5,
    midpoint: Midpoint = "half",
    correction: Correction = "half",
    squeeze: float = 0.025,
) -> pd.DataFrame:
    """Put Guo et al.'s conclusions to each collected panel of models against each one of people.

    As in the paper, d′ and c come from a panel's pooled counts. Unlike the paper's, the intervals
    count the stories as a sample.

    Parameters
    ----------
    ratings : DataFrame
        The ratings table. Simulated panels are left out.
    study : Study
        The design.
    threshold, midpoint, correction, squeeze
        As in ``signal_detection`` and ``decoupling_test``.

    Returns
    -------
    DataFrame
        For each ``panel``, ``against`` and ``claim``: the ``measure``; its ``estimate``, ``ci_low``
        and ``ci_high``, signed so that the paper predicts a value above zero; and a ``verdict``.

    Examples
    --------
    >>> from ironylab import audit
    >>> audit.replicate(people, study).empty
    True
    """
    real = ratings[ratings["source"] == "collected"]
    models = real[real["kind"] == "model"].groupby("panel", sort=False)
    people = real[real["kind"] == "human"].groupby("panel", sort=False)
    table = []
    for (panel, own), (against, theirs) in product(models, people):
        both = pd.concat([theirs, own])
        answered = trials(both, study, threshold, midpoint).dropna(subset="yes")
        gee = accuracy_test(both, study, threshold=threshold, midpoint=midpoint)
        found = list(_accuracy(gee, answered, study))

        judged = answered[answered["task"] == study.judgement]
        if judged["kind"].nunique() == 2 and detection.ONE_SIDED not in _statuses(judged):
            found += _detection(judged, correction)
            if study.main_component:
                kappas = decoupling_test(both, study, squeeze=squeeze)
                found += _decoupling(kappas, judged, study, correction)
        table += [row | {"panel": panel, "against": against} for row in found]
    return pd.DataFrame(table, columns=COLUMNS).assign(
        source="collected", against_source="collected"
    )


def _row(claim: str, measure: str, test: Any, testable: bool) -> Row:
    """`test` has a `difference`, which the paper predicts to be above zero, and its interval."""
    low, high = (test["ci_low"], test["ci_high"]) if testable else (np.nan, np.nan)
    words = verdict(low, high, "replicates", "goes the other way", "inconclusive")
    return {
        "claim": claim,
        "measure": measure,
        "estimate": test["difference"],
        "ci_low": low,
        "ci_high": high,
        "verdict": "cannot be tested" if np.isnan(low) else words,
    }


def _statuses(rows: pd.DataFrame) -> set[str]:
    return {detection.status_of(own) for _, own in rows.groupby("kind")}


def _accuracy(gee: pd.DataFrame, answered: pd.DataFrame, study: Study) -> Iterator[Row]:
    for row in gee.query("level == 'pooled' and clusters == 'story'").itertuples():
        sign, who = (-1, "People") if row.task == study.judgement else (1, "Models")
        low, high = np.sort(sign * np.log([row.ci_low, row.ci_high]))
        test = {"difference": sign * np.log(row.odds_ratio), "ci_low": low, "ci_high": high}
        testable = detection.INDISCRIMINATE not in _statuses(answered[answered["task"] == row.task])
        yield _row(f"{who} are more accurate, {row.task}", "log odds ratio", test, testable)


def _detection(judged: pd.DataFrame, correction: Correction) -> Iterator[Row]:
    people = detection.measures(judged[judged["kind"] == "human"], correction, raters=True)
    models = detection.measures(judged[judged["kind"] == "model"], correction, raters=True)
    testable = _statuses(judged) == {"ok"}
    test = gap(models["d_prime"], people["d_prime"])
    yield _row("Models are the more sensitive", "d′, models − people", test, testable)
    test = gap(people["criterion"], models["criterion"])
    yield _row("Models have the more liberal criterion", "c, people − models", test, testable)


def _decoupling(
    kappas: pd.DataFrame, judged: pd.DataFrame, study: Study, correction: Correction
) -> Iterator[Row]:
    # A rater who finds no irony to begin with has a flat arrow too, which is no decoupling.
    found = detection.detect(judged[judged["kind"] == "model"], correction)
    sees_irony = found["hits"] > found["n_signal"] / 2 and found["d_prime_low"] > 0
    testable = sees_irony and _statuses(judged) == {"ok"}
    wanted = (kappas["task"] == study.main_component) & (kappas["kind"] == "model")
    for _, test in kappas[wanted].iterrows():
        claim = f"Models are decoupled, {test['scale']} scale"
        yield _row(claim, "κ, people − models", test, testable and test["status"] == "ok")
