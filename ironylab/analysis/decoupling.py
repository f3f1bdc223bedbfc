"""Shifts from the baseline, and the coupling κ: how far the judgement falls as a task rises."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ironylab.analysis.trials import Midpoint, are_people, never_vary, trials
from ironylab.analysis.verdicts import INCONCLUSIVE, UNTESTABLE, comparisons
from ironylab.arguments import as_list
from ironylab.errors import StudyError, note
from ironylab.ratings import ABOUT, comparison, each_model, each_panel, references
from ironylab.stats.formulas import squeezed_logit
from ironylab.stats.jackknife import (
    FEWEST_STORIES,
    TEST,
    Estimate,
    Jackknife,
    Ratio,
    gap,
    is_clear,
    summarise,
    with_interval,
)
from ironylab.study import Study

SLIGHT = {"probability": 0.05, "logit": 0.2}  # too small a rise to decouple
HALFWAY = 0.5  # between a judgement that stays put and one that falls as far as the task rises
TOO_FEW = f"undefined: needs {FEWEST_STORIES} stories rated both ways"
ONE_RATER = "undefined: one story or one rater gave all the ratings of a condition"
UNCLEAR = "undefined: the task does not clearly shift"
WRONG_WAY, ONLY_SLIGHTLY = "the task shifts the wrong way", "the task shifts only slightly"
FLAT = "the raters did not discriminate"
SHIFTS = ["delta_task", "delta_irony", "task_low", "irony_low", "task_high", "irony_high"]
COUPLING = ["delta_task", "delta_task_low", "delta_task_high", "delta_irony"]
COUPLING += ["kappa", "kappa_low", "kappa_high", "delta_irony_low", "delta_irony_high"]


@dataclass
class Coupling:
    """One panel's shifts in a task and in the judgement, and what follows from them."""

    task: Estimate
    judgement: Estimate
    on_logits: bool = False
    flat: bool = False  # every rater gave the judgement one rating throughout
    starts_at_yes: bool = True  # the judgement's mean at the baseline is above the midpoint

    def __post_init__(self) -> None:
        self.scale = "logit" if self.on_logits else "probability"
        fall = self.judgement._replace(replicates=-self.judgement.replicates)
        self.kappa = Ratio(fall, self.task)
        self.rise = summarise(self.task)
        self.status = self._status()
        self.defined = not self.status.startswith("undefined")

    def _status(self) -> str:
        """Whether κ counts: "ok", or why not.

        A ratio means nothing if its denominator might be zero. After a clear shift that is
        downward or slight, κ has a value, but decoupling is not at issue.
        """
        gaps = np.isnan(self.task.replicates + self.judgement.replicates)
        if gaps[0] or len(self.task.jackknife.stories) < FEWEST_STORIES:
            return TOO_FEW
        if gaps.any():
            return ONE_RATER
        if not is_clear(self.rise):
            return UNCLEAR
        if self.task.value < SLIGHT[self.scale]:
            return WRONG_WAY if self.task.value < 0 else ONLY_SLIGHTLY
        return FLAT if self.flat else "ok"

    def _verdict(self, low: float, high: float) -> str:
        if self.status in (UNCLEAR, WRONG_WAY, ONLY_SLIGHTLY):
            return "no shift"
        if self.status != "ok":
            return UNTESTABLE
        if high < HALFWAY:  # but a rater who said no to begin with had nothing to take back
            return "decoupled" if self.starts_at_yes else UNTESTABLE
        return "coupled" if low > HALFWAY else INCONCLUSIVE

    def row(self) -> dict[str, Any]:
        """The columns of `decoupling_test` that concern this panel alone."""
        kappa = summarise(self.kappa)
        return {
            **with_interval("delta_task", self.rise),
            **with_interval("delta_irony", summarise(self.judgement)),
            **with_interval("kappa", kappa),
            "status": self.status,
            "verdict": self._verdict(kappa["ci_low"], kappa["ci_high"]),
        }

    def against(self, reference: "Coupling") -> dict[str, Any]:
        """The test of κ(reference) − κ, with a status that speaks for both."""
        status = self.status
        if status == "ok" and not reference.defined:
            status = "no test: the reference's κ is undefined"
        elif status == "ok" and reference.status != "ok":
            status = f"in the reference, {reference.status}"
        if not (self.defined and reference.defined):
            return dict.fromkeys(["difference", *TEST], np.nan) | {"status": status}
        return gap(reference.kappa, self.kappa) | {"status": status}


def comparable(rows: pd.DataFrame, study: Study, conditions: Sequence[str]) -> pd.DataFrame:
    """The rows of the stories within which a shift is taken: those that were rated both ways.

    In a design that gives every story one condition only, that is all of them.
    """
    at_baseline = set(rows["story"][rows["condition"] == study.baseline].unique())
    changed = set(rows["story"][rows["condition"].isin(conditions)].unique())
    both = at_baseline & changed
    return rows[rows["story"].isin(both)] if both else rows


def shifts(
    rows: pd.DataFrame,
    study: Study,
    conditions: Sequence[str],
    raters: bool = True,
    squeeze: float | None = None,
) -> dict[str, Estimate]:
    """One panel's shift in each task: the mean of the conditions' means, less the baseline's.

    With a `squeeze`, the means are of logits. A condition that the panel never read is skipped.
    """
    names, tasks = list(dict.fromkeys([study.baseline, *conditions])), list(study.tasks)
    condition = _places(rows["condition"], names)
    cell = _places(rows["task"], tasks) * len(names) + condition
    needed = condition >= 0
    ratings = rows["rating"].to_numpy()[needed]
    values = ratings if squeeze is None else squeezed_logit(ratings, squeeze)

    jackknife = Jackknife(rows[needed], raters)
    means = jackknife.means(values, cell[needed], len(tasks) * len(names))
    means = means.reshape(-1, len(tasks), len(names))
    baseline, changed = means[..., 0], means[..., 1:]
    with np.errstate(invalid="ignore"):
        moved = np.nansum(changed, axis=-1) / np.isfinite(changed).sum(axis=-1) - baseline
    return {task: Estimate(moved[:, n], jackknife) for n, task in enumerate(tasks)}


def _places(column: pd.Series, names: list[str]) -> np.ndarray:
    """Each value's place among the names, or −1. Simulations call this many thousand times."""
    codes, values = pd.factorize(column.array)
    return np.array([names.index(v) if v in names else -1 for v in values], int)[codes]


def couplings(
    rows: pd.DataFrame, study: Study, conditions: Sequence[str], squeeze: float | None = None
) -> dict[str, Coupling]:
    """One panel's coupling of each component with the judgement; with a `squeeze`, on logits."""
    moved = shifts(rows, study, conditions, squeeze=squeeze)
    # Beside the conditions themselves, a constant judgement is what decoupling looks like.
    elsewhere = (rows["task"] == study.judgement) & ~rows["condition"].isin(conditions)
    judged = rows.loc[elsewhere, ["rater", "condition", "rating", "signal"]]
    flat = never_vary(judged, "rating")
    starts_at_yes = judged["rating"][judged["condition"] == study.baseline].mean() > 0.5
    return {
        task: Coupling(
            moved[task], moved[study.judgement], squeeze is not None, flat, starts_at_yes
        )
        for task in study.components
    }


def named_scales(squeezes: Sequence[float]) -> dict[str, float | None]:
    """The `squeeze` that gives each scale, by the scale's name in a table."""
    return {"probability": None, **{f"logit, squeeze {size:g}": size for size in squeezes}}


def why_no_kappa(study: Study, conditions: Sequence[str] | None = None) -> str:
    """What a design lacks for κ, or nothing."""
    if not study.components:
        return f"the design has no task besides {study.judgement}"
    return "" if conditions or study.hidden else "no condition of the design is marked hidden"


def decoupling_test(
    ratings: pd.DataFrame,
    study: Study,
    *,
    reference: str = "",
    conditions: Sequence[str] | None = None,
    squeeze: float = 0.025,
    by_model: bool = False,
) -> pd.DataFrame:
    """Give the coupling κ = −Δjudgement / Δtask, and test it against the reference's.

    Δ is the mean rating under `conditions` less that at the baseline. The errors are a jackknife's,
    over stories and raters. κ and its differences have Fieller's intervals, which are asymmetric.

    Parameters
    ----------
    ratings : DataFrame
        The ratings table.
    study : Study
        The design.
    reference : str, optional
        The panel or group with which the others are compared; by default the people.
    conditions : str or list of str, optional
        By default the design's hidden ones.
    squeeze : float, default 0.025
        Before a logit, ratings are squeezed into [squeeze, 1 − squeeze].
    by_model : bool, default False
        Take each model alone, and name it in a column ``rater``.

    Returns
    -------
    DataFrame
        ``panel``, ``kind``, ``source``, the component ``task``, and ``scale``, "probability" or
        "logit"; ``delta_task``, ``delta_irony`` and ``kappa``, each with a 95% interval (``_low``,
        ``_high``); ``against``, ``against_source``; ``difference``, the reference's κ less the
        panel's, with ``se``, ``df``, ``ci_low``, ``ci_high`` and ``p``; ``status`` and ``caveat``.
        A test is a finding only if its status is "ok" and it has no caveat. ``conditions`` are
        those that the row rests on. ``verdict`` is "decoupled" where κ's interval lies below 0.5
        and "coupled" where above, or else "inconclusive", "no shift" or "untestable".
        ``comparison`` says likewise whether it is "less coupled" or "more coupled" than the
        reference, and is empty without one, or where there is a caveat.

    Examples
    --------
    >>> table = il.decoupling_test(people, study).query("task == 'intent'")
    >>> table["scale"].tolist(), bool((table["kappa_low"] > 0).all())
    (['probability', 'logit'], True)
    """
    columns = [*ABOUT, *["rater"] * by_model, "task", "scale", *COUPLING, "against", "difference"]
    columns += [*TEST, "status", "against_source", "caveat", "conditions", "verdict", "comparison"]
    rated = trials(ratings, study)
    lack = why_no_kappa(study, conditions)
    if lack:
        note(f"The decoupling test is skipped: {lack}.")
        return pd.DataFrame(columns=columns)
    conditions = known_conditions(conditions or study.hidden, study)
    against = references(rated, reference)
    shared = comparable(rated, study, conditions)["story"].unique()

    def on_each_scale(rows: pd.DataFrame) -> list[dict[str, Coupling]]:
        rows = rows[rows["story"].isin(shared)]
        return [couplings(rows, study, conditions), couplings(rows, study, conditions, squeeze)]

    compared_with = {}
    for about, rows in each_panel(rated[rated["panel"].isin(against.values())]):
        compared_with[about["panel"]] = about, on_each_scale(rows)

    found = []
    for about, rows in each_model(rated) if by_model else each_panel(rated):
        read = set(rows["condition"].unique())
        about["conditions"] = "; ".join(name for name in conditions if name in read)
        other, theirs = compared_with.get(against.get(about["panel"], ""), ({}, []))
        for n, by_task in enumerate(on_each_scale(rows)):
            for task, coupling in by_task.items():
                row = about | {"task": task, "scale": coupling.scale} | coupling.row()
                if other:
                    row |= comparison(about, other) | coupling.against(theirs[n][task])
                found.append({"against": "", "against_source": "", "caveat": ""} | row)

    table = pd.DataFrame(found, columns=columns)
    compared = comparisons(table, "less coupled", "more coupled")
    return table.assign(comparison=compared.where(table["against"] != "", ""))


def known_conditions(names: Sequence[str], study: Study) -> list[str]:
    names = as_list(names)
    for name in names:
        if name not in study.conditions:
            raise StudyError(f"The condition '{name}' is none of {', '.join(study.conditions)}.")
    return names


def vectors(
    ratings: pd.DataFrame,
    study: Study,
    *,
    conditions: Sequence[str] | None = None,
    by_model: bool = False,
) -> pd.DataFrame:
    """Give the shifts from the baseline, in each component task and in the judgement.

    Parameters
    ----------
    ratings : DataFrame
        The ratings table.
    study : Study
        The design.
    conditions : str or list of str, optional
        By default the design's mechanisms.
    by_model : bool, default False
        Take each model alone, and name it in a column ``rater``.

    Returns
    -------
    DataFrame
        ``panel``, ``kind``, ``source``, ``condition``, ``task``; the shifts ``delta_task`` and
        ``delta_irony``; and their 95% intervals over stories and people: ``task_low``,
        ``task_high``, ``irony_low`` and ``irony_high``.

    Examples
    --------
    >>> il.vectors(people, study, conditions="explicit_lie")["task"].tolist()
    ['belief', 'intent', 'listener', 'expectation']
    """
    rated = trials(ratings, study)
    conditions = known_conditions(conditions or study.family("mechanism"), study)
    stories = {name: comparable(rated, study, [name])["story"].unique() for name in conditions}
    found = []
    for about, panel in each_model(rated) if by_model else each_panel(rated):
        for condition in conditions:
            rows = panel[panel["story"].isin(stories[condition])]
            moved = shifts(rows, study, [condition], are_people(panel))
            y = summarise(moved[study.judgement])
            for task in study.components:
                x = summarise(moved[task])
                ends = [delta[end] for end in ["estimate", "ci_low", "ci_high"] for delta in (x, y)]
                found.append([*about.values(), condition, task, *ends])
    columns = [*ABOUT, *["rater"] * by_model, "condition", "task", *SHIFTS]
    table = pd.DataFrame(found, columns=columns)
    return table.dropna(subset=["delta_task", "delta_irony"], ignore_index=True)


def yes_shares(
    ratings: pd.DataFrame,
    study: Study,
    *,
    conditions: Sequence[str] | None = None,
    threshold: float = 0.5,
    midpoint: Midpoint = "half",
) -> pd.DataFrame:
    """Give the share of yes at the baseline, and where the hearer cannot know the truth.

    Parameters
    ----------
    ratings : DataFrame
        The ratings table.
    study : Study
        The design.
    conditions : str or list of str, optional
        By default the design's hidden ones.
    threshold, midpoint
        What counts as yes, as in `trials`.

    Returns
    -------
    DataFrame
        ``panel``, ``kind``, ``source``; ``rater``, "all" for a panel; and, for the judgement and
        its main component, ``TASK_yes_baseline`` and ``TASK_yes_hidden``.

    Examples
    --------
    >>> granite = il.split_models(ratings, study).query("panel == 'Granite 3.3 2B'")
    >>> il.yes_shares(granite, study)["irony_yes_hidden"].tolist()
    [1.0, 1.0]
    """
    rated = trials(ratings, study, threshold, midpoint)
    conditions = known_conditions(conditions or study.hidden, study)
    said_yes = {}
    for task in filter(None, [study.judgement, study.main_component]):
        yes = rated["yes"].where(rated["task"] == task)
        said_yes[f"{task}_yes_baseline"] = yes.where(rated["condition"] == study.baseline)
        said_yes[f"{task}_yes_hidden"] = yes.where(rated["condition"].isin(conditions))
    rated = rated[[*ABOUT, "rater"]].assign(**said_yes)

    found = []
    for about, rows in [*each_panel(rated), *each_model(rated)] if conditions else []:
        found.append({"rater": "all"} | about | rows[list(said_yes)].mean().to_dict())
    return pd.DataFrame(found, columns=[*ABOUT, "rater", *said_yes])
