"""A simulated raw export, with the careless people and untidy cells of a real one."""

import numpy as np
import pandas as pd

from ironylab import published
from ironylab.ratings import scale_ends
from ironylab.simulate.calibration import assumptions
from ironylab.simulate.raters import simulate_people
from ironylab.study import Study


def simulate_export(design: Study, lists: pd.DataFrame, seed: int, n: int = 300) -> pd.DataFrame:
    """Simulate a survey tool's export, with careless people in the paper's proportion.

    Parameters
    ----------
    design : Study
        The tasks, conditions and scale.
    lists : DataFrame
        The ``list``, ``story`` and ``condition`` of each text, as notebook 01 deals them.
    seed : int
        The same seed gives the same export.
    n : int, default 300
        How many careful people. Nothing marks the careless ones, who are added.

    Returns
    -------
    DataFrame
        A row for each answer, with untidy cells: ``Source``, ``Participant``, ``Account``,
        ``Finished``, ``Seconds``, ``Attention_Passed``, ``Age``, ``Gender``, ``List``, ``Story``,
        ``Condition``, ``Task`` and ``Rating``.

    Examples
    --------
    >>> from ironylab import simulate
    >>> export = simulate.simulate_export(study, il.load_table(results, "lists"), seed=1, n=60)
    >>> export["Participant"].nunique()
    68
    """
    rng = np.random.default_rng([seed, 2])
    facts = published.text_values().set_index("quantity")["value"]
    shares = {f: round(k * n / facts["n_valid"]) for f, k in assumptions()["careless"].items()}
    faults = np.repeat(["none", *shares], [n, *shares.values()])
    people = _people(faults, facts, rng)
    answers = simulate_people(design, lists, len(people), rng)
    table = people.merge(_careless(answers, faults, design, rng), on="rater")
    table = table.sort_values("participant", kind="stable").drop(columns="rater")
    return _untidy(table, design)


def _people(faults: np.ndarray, facts: pd.Series, rng: np.random.Generator) -> pd.DataFrame:
    n = len(faults)
    again = faults == "duplicate"
    account = np.arange(n)
    account[again] = rng.choice(np.flatnonzero(faults == "none"), again.sum(), replace=False)
    arrival = rng.random(n)
    arrival[again] = rng.uniform(arrival[account[again]], 1)
    seconds = np.where(faults == "too_fast", rng.uniform(70, 240, n), rng.lognormal(6.95, 0.2, n))
    spread, adult_years = facts["age_sd"] ** 2, facts["age_mean"] - 18
    age = 18 + rng.gamma(adult_years**2 / spread, spread / adult_years, n)
    female = rng.random(n) < facts["n_female"] / facts["n_valid"]
    return pd.DataFrame(
        {
            "rater": range(n),
            "source": "simulated",
            "participant": [f"sim-{k + 1:04}" for k in arrival.argsort().argsort()],
            "account": [f"a{k:04}" for k in rng.permutation(n)[account]],
            "finished": faults != "unfinished",
            "seconds": seconds.round().astype(int),
            "attention_passed": np.where(faults == "inattentive", "no", "yes"),
            "age": age.round().astype(int)[account],
            "gender": np.where(female, "female", "male")[account],
        }
    )


def _careless(
    answers: pd.DataFrame, faults: np.ndarray, design: Study, rng: np.random.Generator
) -> pd.DataFrame:
    rater = answers["rater"].to_numpy()
    scale = (design.scale.low, design.scale.high + 1)
    fault = faults[rater]
    guessing = np.isin(fault, ["too_fast", "inattentive"])
    rating = np.where(guessing, rng.integers(*scale, len(answers)), answers["rating"])
    rating = np.where(fault == "straight_lining", rng.integers(*scale, len(faults))[rater], rating)
    rating = np.clip(rating, *scale_ends(answers, design)).astype(int)
    by_rater = answers.groupby("rater")
    progress = by_rater.cumcount() / by_rater["rating"].transform("size")
    gone = (fault == "unfinished") & (progress > rng.uniform(0.1, 0.8, len(faults))[rater])
    return answers.assign(rating=rating)[~gone]


def _untidy(table: pd.DataFrame, design: Study) -> pd.DataFrame:
    """Labels at the ends of the scale, labels for names, and stray spaces."""
    low, high = design.scale.low, design.scale.high
    ends = {str(low): f"{low} - very unlikely", str(high): f"{high} - very likely"}
    table = table.assign(
        rating=table["rating"].astype(str).replace(ends),
        condition=table["condition"].map(design.labels),
        task=table["task"] + " ",
    )
    return table.rename(columns=str.title)
