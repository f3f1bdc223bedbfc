"""How often the jackknife's tests find a gap that is not there, and its intervals miss the truth.

`python -m benchmarks.jackknife [STUDIES]`; the tests run a few of the same studies.
"""

import sys
from typing import NamedTuple

import numpy as np
import pandas as pd

import ironylab as il
from ironylab.analysis.decoupling import Coupling, shifts
from ironylab.analysis.detection import measures
from ironylab.stats.jackknife import gap, summarise

CONDITIONS = ["ironic", "sincere", "lie"]
MEANS = {"irony": np.array([0.8, -0.8, -0.4]), "intent": np.array([-0.7, 0.7, 0.7])}
STUDY = il.Study.model_validate(
    {
        "format": 1,
        "scale": {"low": 0, "high": 1},
        "baseline": "ironic",
        "judgement": "irony",
        "tasks": {"irony": {}, "intent": {}},
        "conditions": {"ironic": {"signal": ["irony"]}, "sincere": {}, "lie": {"hidden": True}},
    }
)


class Case(NamedTuple):
    """Two groups in a Latin square. The SDs are in units of a single answer's noise."""

    people: int = 24  # in each group
    stories: int = 12
    level: float = 0.3  # of people, and of stories, whatever the condition
    people_effect: float = 0.1  # of a person's response to each condition
    story_effect: float = 0.1  # likewise of a story's, in both groups
    group_effect: float = 0.0  # and of a story's in one group


CASES = {
    "nothing but noise": Case(level=0, people_effect=0, story_effect=0),
    "they differ in level": Case(level=0.6),
    "people differ in the effect": Case(people_effect=0.7),
    "stories differ in the effect": Case(story_effect=0.5, group_effect=0.5),
    "both differ in the effect": Case(people_effect=0.5, story_effect=0.5, group_effect=0.3),
    "90 people and 9 stories": Case(90, 9, level=0.4, story_effect=0.3),
}


def like_groups(case: Case, rng: np.random.Generator) -> list[pd.DataFrame]:
    """The trials of two groups of people from one population."""
    rater, story = np.indices((case.people, case.stories)).reshape(2, -1)
    condition = (rater + story) % 3
    items = {"rater": rater, "story": story, "condition": np.array(CONDITIONS)[condition]}

    def effects(unit: np.ndarray, level: float, effect: float) -> np.ndarray:
        n = unit.max() + 1
        return rng.normal(0, level, n)[unit] + rng.normal(0, effect, (n, 3))[unit, condition]

    groups: list[list[pd.DataFrame]] = [[], []]
    for task, means in MEANS.items():
        shared = means[condition] + effects(story, case.level, case.story_effect)
        for group in groups:
            latent = shared + effects(story, 0, case.group_effect) + rng.normal(size=len(rater))
            latent += effects(rater, case.level, case.people_effect)
            answers = {"rating": (0.5 + latent / 12).clip(0, 1), "yes": 1.0 * (latent > 0)}
            group.append(pd.DataFrame(items | answers | {"task": task, "signal": condition == 0}))
    return [pd.concat(group, ignore_index=True) for group in groups]


def coupling(rows: pd.DataFrame) -> Coupling:
    moved = shifts(rows, STUDY, ["lie"])
    return Coupling(moved["intent"], moved["irony"])


def p_values(first: pd.DataFrame, second: pd.DataFrame) -> dict[str, float]:
    """Of the tests that `detection_test` and `decoupling_test` make."""
    a, b = (measures(r[r["task"] == "irony"], "half", True, True) for r in (first, second))
    found = {name: gap(a[name], b[name])["p"] for name in a}
    return found | {"kappa": coupling(second).against(coupling(first))["p"]}


def false_positives(case: Case, studies: int) -> pd.Series:
    rng = np.random.default_rng(7)
    p = pd.DataFrame(p_values(*like_groups(case, rng)) for _ in range(studies))
    return p.lt(0.05).sum() / p.count()


def one_model(kappa: float, rng: np.random.Generator, rise: float = 0.145) -> pd.DataFrame:
    """Ten stories, whose two shifts have an SD of 0.19. By default the rise is barely clear."""
    story, lie, task = np.indices((10, 2, 2)).reshape(3, -1)
    moved = rng.normal([-kappa * rise, rise], 0.19, (10, 2))
    rows = {"rater": 0, "story": story, "rating": 0.5 + (lie - 0.5) * moved[story, task]}
    names = {"condition": np.where(lie, "lie", "ironic"), "task": np.array(list(MEANS))[task]}
    return pd.DataFrame(rows | names)


def kappa_coverage(studies: int) -> pd.Series:
    """Where one model's κ of 1 is reported, how often its interval holds 1, and where it misses."""
    rng = np.random.default_rng(7)
    found = pd.DataFrame(summarise(coupling(one_model(1, rng)).kappa) for _ in range(studies))
    found = found.dropna(subset="estimate")
    low, high = found["ci_high"].lt(1).mean(), found["ci_low"].gt(1).mean()
    return pd.Series({"reported": len(found), "held": 1 - low - high, "low": low, "high": high})


if __name__ == "__main__":
    n = int(sys.argv[1]) if sys.argv[1:] else 1000
    print(pd.DataFrame({name: false_positives(case, n) for name, case in CASES.items()}).T.round(3))
    print(kappa_coverage(2 * n).round(3))
