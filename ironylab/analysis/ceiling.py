"""Whether a ceiling alone passes for decoupling, in raters who are all equally coupled."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from ironylab.analysis.decoupling import Coupling, named_scales, shifts
from ironylab.analysis.experiments import Panel, repeat, with_rate
from ironylab.study import Study

SPREAD = {"rater": 0.15, "story": 0.05, "item": 0.15}
INTENT = 0.25  # at the baseline
HIDDEN = ["first", "second", "third", "fourth"]
STUDY = Study.model_validate(
    {
        "format": 1,
        "scale": {"low": 0, "high": 1},
        "baseline": "plain",
        "judgement": "irony",
        "tasks": {"irony": {}, "intent": {}},
        "conditions": {name: {} for name in ["plain", *HIDDEN]},
    }
)


def ceiling_effect(
    starts: Sequence[float],
    move: float,
    squeezes: Sequence[float],
    experiments: int,
    seed: int,
    sizes: tuple[int, int, int] = (300, 10, 10),
) -> pd.DataFrame:
    """Simulate how often models are called decoupled only because they start near the ceiling.

    Parameters
    ----------
    starts : list of float
        The models' typical judgement at the baseline. The people start at the first.
    move : float
        By how many log-odds a hidden condition raises intent and lowers the judgement, in both.
    squeezes : list of float
        The margins to try before a logit.
    experiments, seed : int
        How many studies to simulate for each start, and from which seed.
    sizes : (int, int, int)
        The numbers of people, stories and models.

    Returns
    -------
    DataFrame
        ``source``, ``start``, ``scale``; the mean ``kappa_gap``; and the share of so many
        ``experiments`` that were ``called_decoupled``, with its ``monte_carlo_se``.

    Examples
    --------
    >>> il.ceiling_effect([0.8], 2.2, [0.025], experiments=20, seed=1)["scale"].tolist()
    ['probability', 'logit, squeeze 0.025']
    """
    n_people, stories, n_models = sizes
    people = Panel(STUDY, "human", n_people, stories)
    models = Panel(STUDY, "model", n_models, stories)
    scales = named_scales(sorted(squeezes, reverse=True))

    def couplings(panel: Panel, start: float, rng: np.random.Generator) -> dict[str, Coupling]:
        moved = move * (panel.condition > 0)
        intent = expit(logit(INTENT) + moved + panel.deviations(SPREAD, rng))
        irony = expit(logit(start) - moved + panel.deviations(SPREAD, rng))
        rows = panel.trials({"intent": intent, "irony": irony})
        found = {}
        for name, squeeze in scales.items():
            shift = shifts(rows, STUDY, HIDDEN, squeeze=squeeze)
            found[name] = Coupling(shift["intent"], shift["irony"], squeeze is not None)
        return found

    def experiment(rng: np.random.Generator) -> Iterator[dict[str, Any]]:
        reference = couplings(people, starts[0], rng)
        for start in starts:
            for scale, own in couplings(models, start, rng).items():
                test = own.against(reference[scale])
                found = test["status"] == "ok" and test["ci_low"] > 0
                yield {"start": start, "scale": scale, "gap": test["difference"], "found": found}

    results = repeat(experiment, [()], experiments, seed)
    table = results.groupby(["start", "scale"], sort=False, as_index=False).agg(
        kappa_gap=("gap", "mean"), found=("found", "sum"), experiments=("found", "size")
    )
    table = with_rate(table, "called_decoupled")
    columns = ["source", "start", "scale", "kappa_gap", "called_decoupled", "monte_carlo_se"]
    return table[[*columns, "experiments"]]
