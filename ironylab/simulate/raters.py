"""Draw the ratings of simulated people and simulated paper-like models."""

import numpy as np
import pandas as pd

from ironylab.ratings import scale_ends, with_panels
from ironylab.simulate.calibration import Calibration, assumptions, calibrate
from ironylab.study import Study


def draw(
    trials: pd.DataFrame, fit: Calibration, variance: dict[str, float], rng: np.random.Generator
) -> np.ndarray:
    """A rating for each trial (rater, group, story, condition), with crossed random effects.

    Each kind of effect is centred within a condition, so that these few stories are typical ones.
    """
    rows = fit.means.index.get_indexer(trials["group"])
    latent = fit.means.to_numpy()[rows, fit.means.columns.get_indexer(trials["condition"])]
    effects = pd.Series(0.0, trials.index)
    units = {"rater": "rater", "story": "story", "item": ["story", "condition"]}
    for name, columns in units.items():
        unit = trials.groupby(columns).ngroup().to_numpy()
        effects += rng.normal(0, np.sqrt(variance[name]), unit.max() + 1)[unit]
    latent = latent + effects - effects.groupby(trials["condition"]).transform("mean")
    return fit.rate(latent + rng.normal(0, np.sqrt(1 - sum(variance.values())), len(trials)))


def _rate_all_tasks(
    design: Study, kind: str, trials: pd.DataFrame, rng: np.random.Generator
) -> pd.DataFrame:
    variance = assumptions()["variance"][kind]
    tables = []
    for task in design.tasks:
        fit = calibrate(design, kind, task)
        groups = fit.means.index[trials["number"] % len(fit.means)]
        rated = trials.assign(group=groups, task=task)
        tables.append(rated.assign(rating=draw(rated, fit, variance, rng)))
    return pd.concat(tables).sort_index(kind="stable").reset_index(drop=True)


def simulate_models(design: Study, items: pd.DataFrame, seed: int, n: int = 10) -> pd.DataFrame:
    """Simulate models' ratings, each model made after one of the paper's ten in turn.

    Parameters
    ----------
    design : Study
        The tasks, conditions and answer key.
    items : DataFrame
        The ``story``, ``condition`` and ``language`` of each text to rate.
    seed : int
        The same seed gives the same ratings.
    n : int, default 10
        How many models.

    Returns
    -------
    DataFrame
        A ratings table whose ``source`` is simulated. Its further column ``imitates`` names the
        model of the paper's Table 3 at whose rates a rater was aimed.

    Examples
    --------
    >>> from ironylab import simulate
    >>> items = il.load_table(results, "stimuli").query("language == 'en'")
    >>> il.overview(simulate.simulate_models(study, items, seed=1, n=2))
                       panel     source  raters  stories  ratings
    0  Simulated models (en)  simulated       2       10     1400
    """
    numbers = pd.DataFrame({"number": range(n), "rater": range(n)})
    trials = numbers.merge(items[["language", "story", "condition"]], how="cross")
    table = _rate_all_tasks(design, "model", trials, np.random.default_rng([seed, 1]))
    copy = (table["number"] // table["group"].nunique()).map(lambda k: f" {k + 1}" if k else "")
    table["rater"] = table["group"] + copy + " (simulated)"
    table = table.assign(source="simulated", repeat=0, missing_reason="", imitates=table["group"])
    return with_panels(table, "model", "imitates")


def simulate_people(
    design: Study, lists: pd.DataFrame, n: int, rng: np.random.Generator
) -> pd.DataFrame:
    """Answers on the study's scale by raters 0 to n − 1, who are dealt the lists in turn."""
    dealt = np.resize(lists["list"].unique(), n)
    trials = pd.DataFrame({"number": range(n), "rater": range(n), "list": dealt}).merge(lists)
    table = _rate_all_tasks(design, "human", trials, rng)
    low, high = scale_ends(table, design)
    table["rating"] = np.rint(low + table["rating"] * (high - low)).astype(int)
    return table[["rater", "list", "story", "condition", "task", "rating"]]
