"""Signal detection on yes/no answers: the sensitivity d′ and the criterion c, with intervals."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from ironylab.analysis.trials import Midpoint, are_people, never_vary, trials
from ironylab.analysis.verdicts import comparisons, verdicts
from ironylab.errors import note
from ironylab.prose import listing
from ironylab.ratings import ABOUT, AGAINST, each_model, each_panel, pairs
from ironylab.stats.formulas import (
    Correction,
    criterion,
    d_prime,
    is_extreme,
    probit_variance,
    rate,
)
from ironylab.stats.jackknife import (
    FEWEST_STORIES,
    TEST,
    Estimate,
    Jackknife,
    gap,
    summarise,
    with_interval,
)
from ironylab.stats.typical import typical_rates
from ironylab.study import Study

COUNTS = ["n_signal", "n_noise", "hits", "false_alarms"]
ESTIMATES = ["d_prime", "d_prime_low", "d_prime_high"]
ESTIMATES += ["criterion", "criterion_low", "criterion_high"]
ONE_SIDED, INDISCRIMINATE = "one-sided key", "did not discriminate"

type Measured = tuple[str, dict[str, Estimate]]


def measures(
    rows: pd.DataFrame, correction: str, raters: bool, typical: bool = False
) -> dict[str, Estimate]:
    """The d′ and c of trials with `story`, `signal` and `yes`, from their summed counts.

    Answers pooled over different criteria look less sensitive than any one rater is, so they may
    be the `typical` rater's instead.
    """
    jackknife = Jackknife(rows, raters)
    side = rows["signal"].to_numpy(int)
    yes, n = jackknife.totals(rows["yes"], side, 2), jackknife.totals(1, side, 2)
    rates = rate(yes, n, correction)

    coin_flips = np.sqrt(probit_variance(rates[0], n[0]).sum())
    least_se = coin_flips if is_extreme(yes[0], n[0]) else 0

    if typical and jackknife.n_raters > 1:
        rates = typical_rates(rows, jackknife, correction)
    false_alarms, hits = rates.T
    return {
        "d_prime": Estimate(d_prime(hits, false_alarms), jackknife, least_se),
        "criterion": Estimate(criterion(hits, false_alarms), jackknife, least_se / 2),
    }


def status_of(rows: pd.DataFrame) -> str:
    """Whether these trials' d′ and c mean anything: "ok", or why not."""
    if rows["signal"].nunique() < 2:
        return ONE_SIDED
    if rows["yes"].min() == 1 or rows["yes"].max() == 0:
        return "always yes" if rows["yes"].iloc[0] else "always no"
    return INDISCRIMINATE if "rater" in rows and never_vary(rows, "yes") else "ok"


def detect(
    rows: pd.DataFrame, correction: str = "half", raters: bool = False, typical: bool = False
) -> dict[str, Any]:
    """The counts of one task's trials, and their d′ and c with intervals."""
    signal, noise = rows["yes"][rows["signal"]], rows["yes"][~rows["signal"]]
    row: dict[str, Any] = {
        "n_signal": len(signal),
        "n_noise": len(noise),
        "hits": signal.sum(),
        "false_alarms": noise.sum(),
        "status": status_of(rows),
    }
    if row["status"] != ONE_SIDED:
        for name, estimate in measures(rows, correction, raters, typical).items():
            row |= with_interval(name, summarise(estimate))
    return row


def each_cell(rows: pd.DataFrame) -> Iterator[tuple[dict[str, str], pd.DataFrame]]:
    """Each task of each panel as a whole (`rater` is "all"), and of each of its models."""
    needed = [*ABOUT, "rater", "story", "condition", "task", "signal", "yes", "rating", "weight"]
    for about, panel in each_panel(rows.filter(needed)):  # every column is copied for each cell
        models = [] if are_people(panel) else list(panel.groupby("rater", sort=False))
        for rater, own in [("all", panel), *models]:
            for task, cell in own.groupby("task", sort=False):
                yield about | {"rater": rater, "task": task}, cell


def signal_detection(
    ratings: pd.DataFrame,
    study: Study,
    *,
    threshold: float = 0.5,
    midpoint: Midpoint = "half",
    correction: Correction = "half",
) -> pd.DataFrame:
    """Give the sensitivity d′ and the criterion c, by task, for each panel and each model.

    d′ = z(hit rate) − z(false-alarm rate), and c = −(z(hit rate) + z(false-alarm rate)) / 2. The
    formulas were checked against Table 3 of Guo et al., and a panel's values against planted ones.

    Parameters
    ----------
    ratings : DataFrame
        The ratings table.
    study : Study
        The design.
    threshold, midpoint
        What counts as yes, as in `trials`.
    correction : {"half", "loglinear"}, default "half"
        How a rate of 0 or 1 is kept finite.

    Returns
    -------
    DataFrame
        ``panel``, ``kind``, ``source``, ``task``; ``rater``, "all" for a panel; the counts
        ``n_signal``, ``n_noise``, ``hits`` and ``false_alarms``; ``d_prime`` and ``criterion``,
        which for a panel are its typical rater's, each with a 95% interval (``_low``, ``_high``)
        over stories and people; ``d_prime_pooled`` and ``criterion_pooled``, from the summed
        counts; and ``status``. Unless that is "ok", the numbers say nothing about sensitivity.
        ``sensitivity`` ("above chance" or "below chance") and ``bias`` ("towards yes" or "towards
        no") say what the intervals show, which may be "inconclusive" or "untestable".

    Examples
    --------
    >>> granite = il.split_models(ratings, study).query("panel == 'Granite 3.3 2B'")
    >>> irony = il.signal_detection(granite, study, midpoint="no").query("task == 'irony'")
    >>> irony[["d_prime", "criterion"]].iloc[0].round(2).tolist()
    [1.46, -1.51]
    """
    answered = trials(ratings, study, threshold, midpoint).dropna(subset="correct")
    found = []
    for about, rows in each_cell(answered):
        found.append(about | detect(rows, correction, are_people(rows), typical=True))
    columns = [*ABOUT, "rater", "task", *COUNTS, *ESTIMATES, "d_prime_pooled", "criterion_pooled"]
    table = pd.DataFrame(found, columns=[*columns, "status"])
    table = table.astype(dict.fromkeys(COUNTS[2:] + ESTIMATES, float))

    hits = rate(table["hits"], table["n_signal"].astype(int), correction)
    false_alarms = rate(table["false_alarms"], table["n_noise"].astype(int), correction)
    table["d_prime_pooled"] = d_prime(hits, false_alarms)
    table["criterion_pooled"] = criterion(hits, false_alarms)

    sound = table[ESTIMATES].where(table["status"] == "ok")
    table["sensitivity"] = verdicts(
        sound["d_prime_low"], sound["d_prime_high"], "above chance", "below chance"
    )
    table["bias"] = verdicts(
        sound["criterion_low"], sound["criterion_high"], "towards no", "towards yes"
    )

    for side, right in [("signal", "yes"), ("noise", "no")]:
        tasks = table.loc[table[f"n_{side}"] == 0, "task"].unique()
        if len(tasks):
            note(
                f"d′ and c are skipped for {listing(tasks)} where there are no {side} trials, "
                f"whose right answer is {right}."
            )
    if (table["d_prime"].notna() & table["d_prime_low"].isna()).any():
        note(
            f"Some d′ and c have no interval. One needs {FEWEST_STORIES} stories, and signal and "
            "noise trials that do not all come from one story or one person."
        )
    return table


def detection_test(
    ratings: pd.DataFrame,
    study: Study,
    *,
    reference: str = "",
    by_model: bool = False,
    threshold: float = 0.5,
    midpoint: Midpoint = "half",
    correction: Correction = "half",
) -> pd.DataFrame:
    """Test whether each panel's typical d′ and c differ from its reference's.

    The test is a jackknife over stories, people and models.

    Parameters
    ----------
    ratings : DataFrame
        The ratings table.
    study : Study
        The design.
    reference : str, optional
        The panel or group with which the others are compared; by default the people.
    by_model : bool, default False
        Take each model alone, and name it in a column ``rater``.
    threshold, midpoint
        What counts as yes, as in `trials`.
    correction : {"half", "loglinear"}, default "half"
        How a rate of 0 or 1 is kept finite.

    Returns
    -------
    DataFrame
        ``panel``, ``source``, ``against``, ``against_source``, ``task``; ``measure``, "d_prime" or
        "criterion"; ``difference``, the reference's value less the panel's, so that above zero in c
        the panel is the readier to say yes; ``se``, ``df``, ``ci_low``, ``ci_high``, ``p``;
        ``status``, ``caveat``; and the ``verdict`` on the panel, such as "less sensitive" or
        "readier to say yes", which is empty where there is a caveat.

    Examples
    --------
    >>> table = il.detection_test(ratings.query("source == 'simulated' and task == 'irony'"), study)
    >>> bool(table.set_index("measure").loc["criterion", "ci_low"] > 0)
    True
    """
    answered = trials(ratings, study, threshold, midpoint).dropna(subset="yes")

    @cache
    def measured(panel: str, task: str) -> Measured:  # many panels share one reference
        rows = answered[(answered["panel"] == panel) & (answered["task"] == task)]
        return _measured(rows, correction)

    found = []
    for about, _, panel in pairs(answered, reference):
        for who, own in each_model(panel) if by_model else [({}, panel)]:
            for task, rows in own.groupby("task", sort=False):
                tests = _gaps(measured(about["against"], task), _measured(rows, correction))
                found += [about | who | {"task": task} | test for test in tests]

    columns = ["panel", "source", *["rater"] * by_model, *AGAINST, "task", "measure"]
    table = pd.DataFrame(found, columns=[*columns, "difference", *TEST, "status", "caveat"])
    sensitivity = comparisons(table, "less sensitive", "more sensitive")
    bias = comparisons(table, "readier to say yes", "less ready to say yes")
    return table.assign(verdict=sensitivity.where(table["measure"] == "d_prime", bias))


def _measured(rows: pd.DataFrame, correction: str) -> Measured:
    """The status of some trials, and the measures that may be compared with another panel's."""
    status = status_of(rows)
    if status not in ("ok", INDISCRIMINATE):
        return status, {}
    return status, measures(rows, correction, raters=True, typical=True)


def _gaps(reference: Measured, panel: Measured) -> Iterator[dict[str, Any]]:
    (their_status, theirs), (own_status, own) = reference, panel
    status = "ok" if their_status == own_status == "ok" else INDISCRIMINATE
    for name in own if theirs else []:
        yield {"measure": name, "status": status} | gap(theirs[name], own[name])
