"""What a prompting strategy changes in a model's answers to our own stories."""

import warnings

import numpy as np
import pandas as pd

from ironylab.analysis import decoupling, detection
from ironylab.analysis.detection import Measure
from ironylab.analysis.trials import trials
from ironylab.errors import Note, note
from ironylab.llm.strategies import DIRECT
from ironylab.llm.study_calls import replay
from ironylab.stats.jackknife import leave_one_out, summarise
from ironylab.study import Study

COLUMNS = ["rater", "strategy", "measure", "estimate", "ci_low", "ci_high", "change", "p"]
COLUMNS += ["source", "status"]


def recorded_ratings(design: Study, stimuli: pd.DataFrame) -> pd.DataFrame:
    """The ratings of each model that is recorded under strategies, the direct prompt among them.

    A model's ratings are cut to the conditions that all its strategies have, to compare like with
    like.
    """
    found = []
    for past in (past for past in design.recorded if past.strategies):
        ways = past.model_copy(update={"modes": ["json"], "strategies": [DIRECT, *past.strategies]})
        with warnings.catch_warnings(action="ignore", category=Note):  # of another edition's
            rows = replay(design, stimuli, [ways]).dropna(subset="rating")
        shared = rows.groupby("condition")["strategy"].transform("nunique")
        if DIRECT in set(rows["strategy"]) and shared.max() > 1:
            found.append(rows[shared == shared.max()])
    if not found:
        note("The strategies are not tried on the stories: no recording has answers to these.")
        return pd.DataFrame(columns=["rater", "strategy", "story", "condition", "task", "rating"])
    return pd.concat(found, ignore_index=True)


def probe(ratings: pd.DataFrame, design: Study, threshold: float = 0.5) -> pd.DataFrame:
    """For each model and strategy: d′, c, the two shifts, the share of yes and κ.

    `change` and `p` set a measure against the direct prompt's, leaving out a story at a time. They
    are given only where the `status` of both is "ok".
    """
    table = []
    for rater, rows in ratings.groupby("rater", sort=False):
        ways = rows.groupby("strategy", sort=False)
        found = {name: _measures(trials(own, design, threshold), design) for name, own in ways}
        for strategy, measures in found.items():
            for name, (measure, status) in measures.items():
                row = {"rater": rater, "strategy": strategy, "measure": name, "status": status}
                row |= summarise(*measure) | {"p": np.nan, "source": "collected"}
                direct, its_status = found[DIRECT].get(name, (measure, "absent"))
                if strategy != DIRECT and status == its_status == "ok":
                    test = detection.gap(measure, direct)
                    row |= {"change": test["difference"], "p": test["p"]}
                table.append(row)
    whole, ends = pd.DataFrame(table, columns=COLUMNS), ["ci_low", "ci_high"]
    shares = whole["measure"] == "said_yes"
    whole.loc[shares, ends] = whole.loc[shares, ends].clip(0, 1)
    return whole


def _measures(rows: pd.DataFrame, design: Study) -> dict[str, tuple[Measure, str]]:
    judged, found = rows[rows["task"] == design.judgement], {}
    if (status := detection.status_of(judged)) != detection.ONE_SIDED:
        found = {name: (m, status) for name, m in detection.measures(judged, "half", False).items()}
    said_yes = leave_one_out(judged, "yes", "task").means.iloc[:, 0]
    if not design.main_component or not design.hidden:
        return found | {"said_yes": (Measure(said_yes, 0), "ok")}
    coupling = decoupling.couplings(rows, design, design.hidden)[design.main_component]
    plain = {"delta_task": coupling.task, "delta_irony": coupling.judgement, "said_yes": said_yes}
    found |= {name: (Measure(replicates, 0), "ok") for name, replicates in plain.items()}
    kappa = coupling.kappa if coupling.defined else coupling.kappa * np.nan
    return found | {"kappa": (Measure(kappa, 0), coupling.status)}
