"""Power and false positives of the tests of people against models, by simulating whole studies."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import brentq

from ironylab.analysis.decoupling import couplings, shifts, why_no_kappa
from ironylab.analysis.detection import measures
from ironylab.analysis.experiments import Panel, repeat, with_rate
from ironylab.analysis.odds import Scored, odds_ratio
from ironylab.analysis.trials import says_yes
from ironylab.errors import StudyError, note
from ironylab.simulate.calibration import assumptions, calibrate, expected
from ironylab.stats import jackknife
from ironylab.stats.formulas import criterion
from ironylab.study import Study

type Sizes = Mapping[str, Sequence[int]]  # of people, stories and models; the first are held fixed

FACTORS = ["people", "stories", "models"]
QUANTITIES = ["κ", "c", "cue effect"]
FARTHEST = 4  # SDs by which a latent judgement may be moved


class Population:
    """Simulated people and models of a design, whose expected ratings are equal."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self.cues = study.family("cue")[:1]
        self.names = pd.Index(list(study.conditions))
        self.signal = np.array([study.judgement in c.signal for c in study.conditions.values()])
        tasks = filter(None, [study.judgement, study.main_component])
        self.fits = {task: calibrate(study, "human", task) for task in tasks}
        self.means = {task: fit.means.to_numpy()[0] for task, fit in self.fits.items()}
        assumed = assumptions()
        self.variance = {"human": assumed["variance"]["human"], "model": assumed["varied_models"]}

    def lack(self, quantity: str) -> str:
        """Why the design has no such quantity, or nothing."""
        if quantity not in QUANTITIES:
            raise StudyError(f"The quantity '{quantity}' is none of {', '.join(QUANTITIES)}.")
        if quantity == "κ":
            return why_no_kappa(self.study)
        if quantity == "c":
            return "the design needs both signal and noise" if len(set(self.signal)) < 2 else ""
        return "" if self.cues else "the design has no cue"

    def true_value(self, quantity: str, kind: str, effect: np.ndarray | float = 0) -> float:
        """A quantity's value in the population, with `effect` added to the latent judgement."""
        study = self.study
        fit = self.fits[study.judgement]
        means = self.means[study.judgement] + effect
        if quantity == "c":
            # The typical rater's answers vary by all but what lies between raters.
            sd = np.sqrt(1 - self.variance[kind]["rater"])
            yes = expected(means / sd, fit.slope * sd, fit.points)[1].clip(1e-4, 1 - 1e-4)
            return criterion(yes[self.signal].mean(), yes[~self.signal].mean())

        def shift(task: str, latent: np.ndarray, conditions: list[str]) -> float:
            ratings = expected(latent, self.fits[task].slope, self.fits[task].points)[0]
            at_baseline = ratings[self.names == study.baseline][0]
            return ratings[self.names.isin(conditions)].mean() - at_baseline

        if quantity == "cue effect":
            return shift(study.judgement, means, self.cues)
        component = str(study.main_component)
        rise = shift(component, self.means[component], study.hidden)
        return -shift(study.judgement, means, study.hidden) / rise

    def effect_for(self, quantity: str, gap: float) -> np.ndarray:
        """What to add to the models' judgement in each condition, to be `gap` below the people."""
        direction = {
            "κ": 1.0 * self.names.isin(self.study.hidden),
            "c": np.ones(len(self.names)),
            "cue effect": -1.0 * self.names.isin(self.cues),
        }[quantity]
        wanted = self.true_value(quantity, "human") - gap

        def excess(size: float) -> float:
            return self.true_value(quantity, "model", size * direction) - wanted

        if excess(-FARTHEST) * excess(FARTHEST) > 0:
            raise StudyError(f"A difference of {gap:g} in {quantity} does not fit on the scale.")
        return direction * brentq(excess, -FARTHEST, FARTHEST)

    def latent(self, panel: Panel, kind: str, rng: np.random.Generator) -> dict[str, np.ndarray]:
        """A new draw of each task's latent judgements, for new raters and new stories."""
        return {
            task: means[panel.condition] + panel.deviations(self.variance[kind], rng)
            for task, means in self.means.items()
        }

    def measure(self, quantity: str, panel: Panel, latent: Mapping[str, np.ndarray]) -> Any:
        """A panel's quantity, as notebooks 04 and 06 measure it."""
        study = self.study
        ratings = {task: self.fits[task].rate(values) for task, values in latent.items()}
        if quantity == "c":
            rows = panel.items.assign(yes=says_yes(ratings[study.judgement]))
            return measures(rows, "half", raters=True, typical=True)["criterion"]
        if quantity == "κ":
            return couplings(panel.trials(ratings), study, study.hidden)[str(study.main_component)]
        return shifts(panel.trials(ratings), study, self.cues)[study.judgement]


def simulate_power(
    study: Study, gaps: Mapping[str, float], sizes: Sizes, **simulation: int
) -> pd.DataFrame:
    """Simulate whole studies with a known gap between people and models, and count the finds.

    Each gets the test that real ratings get. The variances are the assumptions
    in ``data/simulation.yml``.

    Parameters
    ----------
    study : Study
        The design.
    gaps : dict
        The gap to plant in "κ", "c" and "cue effect". Half of it and none are tried too.
    sizes : dict
        Numbers of "people", "stories" and "models". Each varies with the others at their first.
    **simulation
        ``experiments`` for each size (100), ``seed``, and ``workers``, which changes no result.

    Returns
    -------
    DataFrame
        ``people``, ``stories``, ``models``, ``quantity``, ``gap``; of so many ``experiments``, how
        many ``found`` it, and their mean ``se``; ``power``, with its ``monte_carlo_se``, ``ci_low``
        and ``ci_high``; and ``source``.

    Examples
    --------
    >>> sizes = {"people": [50], "stories": [10], "models": [5]}
    >>> il.simulate_power(study, {"c": 0.4}, sizes, experiments=20)["gap"].tolist()
    [0.0, 0.2, 0.4]
    """
    if not all(sizes[factor] for factor in FACTORS):
        raise StudyError("n_people, n_stories and n_models each need at least one size.")
    population = Population(study)
    effects = {}
    for quantity, whole in gaps.items():
        lack = population.lack(quantity)
        if lack:
            note(f"Power for {quantity} is skipped: {lack}.")
        else:
            tried = [0.0, whole / 2, whole]
            effects[quantity] = {gap: population.effect_for(quantity, gap) for gap in tried}

    def experiment(
        people: int, stories: int, models: int, rng: np.random.Generator
    ) -> Iterator[dict[str, Any]]:
        size = {"people": people, "stories": stories, "models": models}
        humans = Panel(study, "human", people, stories)
        machines = Panel(study, "model", models, stories)
        theirs = population.latent(humans, "human", rng)
        unmoved = population.latent(machines, "model", rng)
        for quantity, by_gap in effects.items():
            reference = population.measure(quantity, humans, theirs)
            for gap, effect in by_gap.items():
                moved = {study.judgement: unmoved[study.judgement] + effect[machines.condition]}
                own = population.measure(quantity, machines, unmoved | moved)
                test = own.against(reference) if quantity == "κ" else jackknife.gap(reference, own)
                # A planted gap is found only on its own side; with none, either side is an error.
                clear = test["p"] < 0.05 and test["difference"] * gap >= 0
                found = clear and test.get("status", "ok") == "ok"
                yield size | {"quantity": quantity, "gap": gap, "found": found, "se": test["se"]}

    held = {factor: sizes[factor][0] for factor in FACTORS}
    settings = set()
    for factor in FACTORS:
        settings |= {tuple((held | {factor: n}).values()) for n in sizes[factor]}
    results = repeat(experiment, sorted(settings), **simulation)
    point = [*FACTORS, "quantity", "gap"]
    results = results.reindex(columns=[*point, "found", "se"])
    table = results.groupby(point, sort=False, as_index=False).agg(
        experiments=("found", "size"), found=("found", "sum"), se=("se", "mean")
    )
    return with_rate(table, "power")


def gee_false_positives(
    study: Study, sizes: Sizes, story_shares: Sequence[float], **simulation: int
) -> pd.DataFrame:
    """Simulate how often a GEE finds a gap in accuracy that is not there, by its kind of cluster.

    Parameters
    ----------
    study, sizes, **simulation
        As in `simulate_power`; only the first of each size is used.
    story_shares : list of float
        Shares of the variance that lie in stories and their versions.

    Returns
    -------
    DataFrame
        ``story_variance``; ``level``, one model or the pooled models; ``method``, "as published"
        (by rater) or "by story"; and ``false_positive_rate``, with the columns that go with
        ``power`` in `simulate_power`.

    Examples
    --------
    >>> sizes = {"people": [50], "stories": [10], "models": [5]}
    >>> il.gee_false_positives(study, sizes, [0.2], experiments=20)["method"].tolist()[:2]
    ['as published', 'by story']
    """
    population = Population(study)
    fit, means = population.fits[study.judgement], population.means[study.judgement]
    humans = Panel(study, "human", sizes["people"][0], sizes["stories"][0])
    machines = Panel(study, "model", sizes["models"][0], sizes["stories"][0])

    def answers(panel: Panel, variance: dict[str, float], rng: np.random.Generator) -> pd.DataFrame:
        yes = says_yes(fit.rate(means[panel.condition] + panel.deviations(variance, rng)))
        return panel.items.assign(correct=np.where(panel.items["signal"], yes, 1 - yes))

    def experiment(share: float, rng: np.random.Generator) -> Iterator[dict[str, Any]]:
        stories = {"story": share / 4, "item": 3 * share / 4}
        of_people = stories | {"rater": population.variance["human"]["rater"]}
        people = Scored(answers(humans, of_people, rng))
        models = answers(machines, stories, rng)
        first_model = models[models["rater"] == 0]
        levels = {"one model": Scored(first_model), "pooled models": Scored(models)}
        for level, own in levels.items():
            for method, clusters in {"as published": "rater", "by story": "story"}.items():
                found = odds_ratio(own, people, clusters).get("p", 1) < 0.05
                yield {"story_variance": share, "level": level, "method": method, "found": found}

    results = repeat(experiment, [(share,) for share in story_shares], **simulation)
    table = results.groupby(["story_variance", "level", "method"], as_index=False).agg(
        experiments=("found", "size"), found=("found", "sum")
    )
    return with_rate(table, "false_positive_rate")
