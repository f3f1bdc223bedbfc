"""Many replications of an experiment, each with new stories and new raters."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from statsmodels.stats.proportion import proportion_confint

from ironylab.study import Study

EXPERIMENTS = 100  # of each setting, unless another number is given


class Panel:
    """Who reads what in a simulated panel.

    Each model reads every item. Each person reads every condition once, in rotating stories.
    """

    def __init__(self, study: Study, kind: str, raters: int, stories: int) -> None:
        self.study = study
        conditions = len(study.conditions)
        if kind == "model":
            layout = np.indices((raters, stories, conditions))
            self.rater, self.story, self.condition = layout.reshape(3, -1)
        else:
            self.rater, self.condition = np.indices((raters, conditions)).reshape(2, -1)
            self.story = (self.rater + self.condition) % stories
        signal = np.array([study.judgement in each.signal for each in study.conditions.values()])
        self.items = pd.DataFrame(
            {
                "rater": self.rater,
                "story": self.story,
                "condition": pd.Categorical.from_codes(self.condition, list(study.conditions)),
                "signal": signal[self.condition],
            }
        )

    def deviations(self, variance: Mapping[str, float], rng: np.random.Generator) -> np.ndarray:
        """How far each trial's latent judgement lies from its condition's mean; variance 1 in all.

        `variance` has the shares of rater, rater_by_condition, story and item. The rest is noise.
        """
        conditions = len(self.study.conditions)
        units = {
            "rater": self.rater,
            "rater_by_condition": self.rater * conditions + self.condition,
            "story": self.story,
            "item": self.story * conditions + self.condition,
        }
        total = rng.normal(0, np.sqrt(1 - sum(variance.values())), len(self.rater))
        for name, share in variance.items():
            total += rng.normal(0, np.sqrt(share), units[name].max() + 1)[units[name]]
        return total

    def trials(self, ratings: Mapping[str, np.ndarray]) -> pd.DataFrame:
        """A table with these ratings of each task. Its `signal` is the judgement's."""
        item = np.tile(np.arange(len(self.items)), len(ratings))
        rows = self.items.take(item).reset_index(drop=True)
        rows["task"] = pd.Categorical(list(ratings)).repeat(len(self.items))
        rows["rating"] = np.concatenate(list(ratings.values()))
        return rows


def repeat(
    experiment: Callable[..., Iterable[dict[str, Any]]],
    settings: Sequence[tuple],
    experiments: int = EXPERIMENTS,
    seed: int = 2026,
    workers: int = 1,
) -> pd.DataFrame:
    """The rows of experiment(*setting, rng), run so many times for every setting.

    Each setting has a seed of its own, so the number of workers cannot change a result.
    """

    def run(setting: tuple) -> list[dict[str, Any]]:
        rng = np.random.default_rng([seed, *(round(1000 * number) for number in setting)])
        return [row for _ in range(experiments) for row in experiment(*setting, rng)]

    done = Parallel(workers)(delayed(run)(setting) for setting in settings)
    return pd.DataFrame([row for rows in done for row in rows])


def with_rate(table: pd.DataFrame, name: str) -> pd.DataFrame:
    """The share of `experiments` in which something was `found`, with its Monte Carlo error."""
    found, n = table["found"].astype(float), table["experiments"].astype(float)
    low, high = proportion_confint(found, n, method="wilson")
    error = np.sqrt(found / n * (1 - found / n) / n)
    return table.assign(
        **{name: found / n}, monte_carlo_se=error, ci_low=low, ci_high=high, source="simulated"
    )
