"""How often the mixed models find an effect that is not there, where variances are unequal.

`python -m benchmarks.calibration [STUDIES [CASE …]]`; the tests run a few of the same studies.
"""

import sys
import warnings
from collections.abc import Callable

import numpy as np
import pandas as pd

import ironylab as il

SIX = ["plain", "varied", "b", "c", "d", "e"]
CELLS = ["ac", "ad", "bc", "bd"]
OWN = "yes ~ condition + (1 + condition | rater) + (1 + condition | story)"


def design(conditions: dict[str, dict], high: int = 1, **more: object) -> il.Study:
    fields = {"format": 1, "scale": {"low": 0, "high": high}, "judgement": "irony"}
    fields |= {"tasks": {"irony": {}}, "conditions": conditions, "baseline": next(iter(conditions))}
    return il.Study.model_validate(fields | more)


def two_by_two(high: int, first: str = "ground", second: str = "outcome") -> il.Study:
    cells = {name: {"levels": {first: name[0], second: name[1]}} for name in CELLS}
    return design(cells, high, factors={first: ["a", "b"], second: ["c", "d"]})


def latin_square(people: int, stories: int, conditions: list[str]) -> pd.DataFrame:
    rater, story = np.indices((people, stories)).reshape(2, -1)
    condition = np.array(conditions)[(rater + story) % len(conditions)]
    return pd.DataFrame({"rater": rater, "story": story, "condition": condition, "task": "irony"})


def varying(dice: np.random.Generator, unit: pd.Series, sd: float) -> np.ndarray:
    """An effect of each unit's own, with a mean of zero."""
    return dice.normal(0, sd, unit.max() + 1)[unit]


def factorial_study(seed: int, people: int = 24, stories: int = 12) -> pd.DataFrame:
    """Out of 100, slopes vary by an SD of 2, the stories' interaction by 6, and answers by 12."""
    dice = np.random.default_rng(seed)
    rows = latin_square(people, stories, CELLS)
    ground = np.where(rows["condition"].str[0] == "a", 1, -1)
    outcome = np.where(rows["condition"].str[1] == "c", 1, -1)
    answer = dice.normal(50, 12, len(rows))
    for unit, interaction_sd in [(rows["rater"], 2), (rows["story"], 6)]:
        answer += varying(dice, unit, 4)
        answer += varying(dice, unit, 2) * ground + varying(dice, unit, 2) * outcome
        answer += varying(dice, unit, interaction_sd) * ground * outcome
    return rows.assign(rating=np.clip(answer / 100, 0, 1))


def factorial_linear(seed: int) -> pd.DataFrame:
    return il.condition_models(factorial_study(seed), two_by_two(100))


def factorial_binomial(seed: int) -> pd.DataFrame:
    rows = factorial_study(seed)
    return il.condition_models(rows.assign(rating=1.0 * (rows["rating"] > 0.5)), two_by_two(1))


def six_conditions_study(
    seed: int, uneven: str, people: int = 48, stories: int = 12
) -> pd.DataFrame:
    """One condition varies between stories by 0.9 probits, and the others by 0.1."""
    dice = np.random.default_rng(seed)
    rows = latin_square(people, stories, SIX)
    latent = dice.normal(size=len(rows))
    latent += varying(dice, rows["rater"], 0.4) + varying(dice, rows["story"], 0.4)
    for name in SIX:
        sd = 0.9 if name == uneven else 0.1
        latent += varying(dice, rows["story"], sd) * (rows["condition"] == name).to_numpy()
    return rows.assign(rating=1.0 * (latent > 0))


def six_conditions(seed: int, uneven: str = "varied") -> pd.DataFrame:
    tables = il.study_models(six_conditions_study(seed, uneven), design({n: {} for n in SIX}))
    tests = pd.concat([tables.coefficients, tables.anova])
    return tests.replace({"term": dict.fromkeys(SIX[2:], "the others")})


def uneven_baseline(seed: int) -> pd.DataFrame:
    return six_conditions(seed, uneven="plain").replace({"term": {"varied": "the others"}})


def two_conditions(seed: int, people: int, stories: int) -> pd.DataFrame:
    """People vary in level and in effect by 0.5 probits, and stories by twice that variance."""
    dice = np.random.default_rng(seed)
    rows = latin_square(people, stories, SIX[:2])
    side = (rows["condition"] == "varied").to_numpy() - 0.5
    latent = dice.normal(size=len(rows))
    for unit in [rows["rater"], rows["story"], rows["story"]]:
        latent += varying(dice, unit, 0.5) + varying(dice, unit, 0.5) * side
    return rows.assign(rating=1.0 * (latent > 0))


def own_formula(seed: int) -> pd.DataFrame:
    return il.mixed_model(OWN, two_conditions(seed, 32, 8), design({n: {} for n in SIX[:2]}))


CASES = [factorial_linear, factorial_binomial, six_conditions, uneven_baseline, own_formula]


def null_tests(case: Callable[[int], pd.DataFrame], studies: int) -> pd.DataFrame:
    """Each test of an effect, in so many studies that have none."""
    with warnings.catch_warnings(action="ignore", category=il.Note):
        tests = pd.concat(case(seed) for seed in range(studies))
    return tests[tests["term"] != "intercept"]


if __name__ == "__main__":
    for case in CASES:
        if sys.argv[2:] and case.__name__ not in sys.argv[2:]:
            continue
        tests = null_tests(case, int(sys.argv[1]) if sys.argv[1:] else 400)
        p = tests.groupby("term")["p"]
        rates = p.agg(tests="size", with_p="count", significant=lambda p: (p < 0.05).mean())
        print(case.__name__, rates.round(3), tests["status"].value_counts(), sep="\n", flush=True)
