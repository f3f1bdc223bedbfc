"""What a prompting strategy changes in a model's answers to our own stories."""

import warnings

import numpy as np
import pandas as pd

from ironylab.analysis.paired import Measures, one_models_measures
from ironylab.analysis.trials import trials
from ironylab.errors import Note, Skipped
from ironylab.llm.strategies import DIRECT, load_strategies
from ironylab.llm.study_calls import replay
from ironylab.stats.jackknife import gap, summarise
from ironylab.study import Study

COLUMNS = ["rater", "strategy", "measure", "estimate", "ci_low", "ci_high", "change", "p"]
COLUMNS += ["source", "status"]


def recorded_ratings(design: Study, stimuli: pd.DataFrame) -> pd.DataFrame:
    """Replay each model that is recorded under strategies, the direct prompt among them.

    Parameters
    ----------
    design : Study
        The design, whose ``recorded`` lists the models.
    stimuli : DataFrame
        The texts, as in ``stimuli.csv``.

    Returns
    -------
    DataFrame
        A ratings table with ``strategy``, cut to the conditions that all a model's strategies have.
        If no recording has one, `Skipped` is raised.

    Examples
    --------
    >>> from ironylab import outside
    >>> outside.recorded_ratings(study, il.load_table(results, "stimuli"))["strategy"].nunique()
    3
    """
    found = []
    for recording in design.recorded:
        if not recording.strategies:
            continue
        ways = {"modes": ["json"], "strategies": [DIRECT, *recording.strategies]}
        with warnings.catch_warnings(action="ignore", category=Note):  # of another edition's
            rows = replay(design, stimuli, [recording.model_copy(update=ways)])
        rows = rows.dropna(subset="rating")
        shared = rows.groupby("condition")["strategy"].transform("nunique")
        if DIRECT in set(rows["strategy"]) and shared.max() > 1:
            found.append(rows[shared == shared.max()])
    if not found:
        raise Skipped("No recording has answers to these stories under several strategies.")
    return pd.concat(found, ignore_index=True)


def probe(ratings: pd.DataFrame, design: Study, threshold: float = 0.5) -> pd.DataFrame:
    """Measure what each strategy changes in a model's answers, leaving out a story at a time.

    Parameters
    ----------
    ratings : DataFrame
        A ratings table with ``strategy``, in which each model has "direct".
    design : Study
        The design.
    threshold : float
        A rating above it is a yes.

    Returns
    -------
    DataFrame
        For each ``rater``, ``strategy`` (with its ``label``) and ``measure`` (d_prime, criterion,
        delta_task, delta_irony, said_yes, kappa): ``estimate``, ``ci_low``, ``ci_high``, ``status``
        and, where both have the status "ok", the ``change`` from the direct prompt with its ``p``.

    Examples
    --------
    >>> from ironylab import outside
    >>> answers = outside.recorded_ratings(study, il.load_table(results, "stimuli"))
    >>> outside.probe(answers, study)["measure"].nunique()
    6
    """
    table = []
    for rater, rows in ratings.groupby("rater", sort=False):
        ways = rows.groupby("strategy", sort=False)
        found = {name: _measures(trials(own, design, threshold), design) for name, own in ways}
        for strategy, measures in found.items():
            for name, (measure, status) in measures.items():
                row = {"rater": rater, "strategy": strategy, "measure": name, "status": status}
                row |= summarise(measure) | {"p": np.nan, "source": "collected"}
                direct, its_status = found[DIRECT].get(name, (measure, "absent"))
                if strategy != DIRECT and status == its_status == "ok":
                    test = gap(measure, direct)
                    row |= {"change": test["difference"], "p": test["p"]}
                table.append(row)
    whole = pd.DataFrame(table, columns=COLUMNS)
    ends = ["ci_low", "ci_high"]
    shares = whole["measure"] == "said_yes"
    whole.loc[shares, ends] = whole.loc[shares, ends].clip(0, 1)
    strategies = load_strategies(list(whole["strategy"]))
    return whole.assign(label=[strategies[name].label for name in whole["strategy"]])


def _measures(rows: pd.DataFrame, design: Study) -> Measures:
    found = one_models_measures(rows, design)
    wanted = ["d_prime", "criterion", "delta_task", "delta_irony", "said_yes", "kappa"]
    return {name: found[name] for name in wanted if name in found}
