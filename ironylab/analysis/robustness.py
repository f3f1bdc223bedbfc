"""The gaps in accuracy, criterion and κ under every defensible analysis, and without each story.

Each gap is the reference's value less the panel's, tested over stories and raters.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit

from ironylab.analysis.decoupling import Coupling, comparable, couplings, named_scales, why_no_kappa
from ironylab.analysis.detection import measures
from ironylab.analysis.trials import Midpoint, trials
from ironylab.analysis.verdicts import INCONCLUSIVE, UNTESTABLE, verdicts
from ironylab.errors import note
from ironylab.prose import listing
from ironylab.ratings import AGAINST, ITEM, checked, each_panel, pairs
from ironylab.stats.jackknife import Estimate, Jackknife, gap
from ironylab.study import Study

type Keys = Mapping[str, Sequence[str]]  # for each answer key, the judgement's signal conditions
type Measures = dict[tuple[str, str, str], Estimate]  # by result, and a choice with its value
type Row = dict[str, Any]

ABOUT = ["panel", "source", *AGAINST, "result"]
CHOICES = ["threshold", "midpoint", "key", "correction", "exclusions", "scale"]
TEST = ["difference", "ci_low", "ci_high", "p"]
SAMPLES = ["all rules", "unfinished only", "none"]  # whom each excludes, from the strictest
MIDPOINTS, CORRECTIONS = ("half", "no", "yes", "drop", "wrong"), ("half", "loglinear")


def alternative_keys(study: Study) -> dict[str, list[str]]:
    """Give the design's answer key, and those with its closest calls reversed.

    The calls are the mildest graded signal, the hidden conditions that are no lie, and both.

    Parameters
    ----------
    study : Study
        The design.

    Returns
    -------
    dict
        For each key's name, the conditions in which the right answer to the judgement is yes.

    Examples
    --------
    >>> list(il.alternative_keys(study))[:3]
    ['as inferred', 'grade 2 flipped', 'unshared flipped']
    """
    signal = {name for name, c in study.conditions.items() if study.judgement in c.signal}
    mildest = [name for name in study.grades if name in signal and name != study.baseline][:1]
    unshared = [name for name in study.hidden if not study.conditions[name].lie]
    calls = {study.labels[name].lower(): {name} for name in mildest}
    if unshared:
        calls["unshared"] = set(unshared)
    if len(calls) > 1:
        calls[listing(calls)] = {*mildest, *unshared}
    keys = {"as inferred": signal}
    for name, flipped in calls.items():
        keys[f"{name} flipped"] = signal ^ flipped
    return {name: [c for c in study.conditions if c in key] for name, key in keys.items()}


def _judged(rows: pd.DataFrame, study: Study, threshold: float, midpoint: Any) -> pd.DataFrame:
    """One panel's trials of the judgement, with the share of each that said `yes` and `no`."""
    rows = rows[rows["task"] == study.judgement]
    if rows.empty or study.judgement not in study.keyed:
        return rows[:0]
    if midpoint == "wrong":  # a tie is neither answer, and so an error whatever the key
        judged = trials(rows, study, threshold, "no")
        no = 1 - trials(rows, study, threshold, "yes")["yes"]
    else:
        judged = trials(rows, study, threshold, midpoint)
        no = 1 - judged["yes"]
    return judged[["rater", "story", "condition", "yes"]].assign(no=no).dropna()


def _measures(judged: pd.DataFrame, key: Sequence[str], corrections: Sequence[str]) -> Measures:
    """Accuracy and the criterion, under an answer key that says yes in these conditions."""
    if judged.empty:
        return {}
    signal = judged["condition"].isin(key)
    accuracy = Jackknife(judged, raters=True).mean(judged["yes"].where(signal, judged["no"]))
    found = {
        ("accuracy", "scale", "probability"): accuracy,
        ("accuracy", "scale", "logit"): accuracy._replace(replicates=logit(accuracy.replicates)),
    }
    for correction in corrections if signal.nunique() > 1 else []:
        typical = measures(judged.assign(signal=signal), correction, raters=True, typical=True)
        found["criterion", "correction", correction] = typical["criterion"]
    return found


def _gaps(reference: Measures, panel: Measures) -> Iterator[Row]:
    for name, theirs in reference.items():
        result, choice, value = name
        if name in panel:
            yield {"result": result, choice: value} | gap(theirs, panel[name])


def _kappa_gap(reference: Coupling, panel: Coupling) -> Row:
    test = panel.against(reference)
    return {"result": "decoupling"} | (test if test["status"] == "ok" else {})


def _hidden_noise(study: Study, keys: Keys) -> dict[str, list[str]]:
    """The hidden conditions that each key leaves as noise, for the keys that differ in them."""
    found: dict[str, list[str]] = {}
    for name, signal in keys.items() if not why_no_kappa(study) else []:
        noise = [condition for condition in study.hidden if condition not in signal]
        if noise and noise not in found.values():
            found[name] = noise
    return found


def _samples(
    rows: pd.DataFrame, excluded: pd.DataFrame | None, study: Study
) -> dict[str, pd.DataFrame]:
    """A panel under all the exclusion rules, with all who finished, and with everyone."""
    samples = {"all rules": rows}
    if excluded is None or excluded["rating"].isna().all():
        return samples
    spared = checked(excluded, study)
    spared = spared[spared["panel"] == rows["panel"].iloc[0]]
    finished = spared[spared["rule"] != "unfinished"]
    if len(finished):
        samples["unfinished only"] = pd.concat([rows, finished])
    if len(spared) > len(finished):
        samples["none"] = pd.concat([rows, spared])
    return samples


def _nearest(wanted: str, samples: Mapping[str, pd.DataFrame]) -> str:
    """A sample that would put nobody more back is the stricter one before it."""
    return next(name for name in SAMPLES[SAMPLES.index(wanted) :: -1] if name in samples)


def _as_categories(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.astype(dict.fromkeys(rows.select_dtypes("str"), "category"))


def _table(rows: list[Row], columns: list[str]) -> pd.DataFrame:
    table = pd.DataFrame(rows, columns=[*ABOUT, *columns, *TEST, "outcome", "caveat"])
    table[TEST] = table[TEST].astype(float).replace([np.inf, -np.inf], np.nan)
    outcome = verdicts(table["ci_low"], table["ci_high"], "reference higher", "reference lower")
    table["outcome"] = outcome.replace({INCONCLUSIVE: "unclear", UNTESTABLE: "undefined"})
    return table.rename(columns={"difference": "estimate"})


def specifications(
    ratings: pd.DataFrame,
    study: Study,
    *,
    reference: str = "",
    excluded: pd.DataFrame | None = None,
    keys: Keys | None = None,
    thresholds: Sequence[float] = (0.5,),
    midpoints: Sequence[str] = MIDPOINTS,
    corrections: Sequence[str] = CORRECTIONS,
    squeezes: Sequence[float] = (0.025,),
) -> pd.DataFrame:
    """Test the gaps in accuracy, criterion and κ under every combination of choices.

    Parameters
    ----------
    ratings : DataFrame
        The ratings table.
    study : Study
        The design.
    reference : str, optional
        The panel or group with which the others are compared; by default the people.
    excluded : DataFrame, optional
        The ratings of the people left out, with their ``rule``, to be put back.
    keys : dict, optional
        Answer keys to try, as from `alternative_keys`, which is the default.
    thresholds, midpoints, corrections, squeezes : list
        The values to try. The midpoint rule "wrong" counts a tie as an error whatever the key.

    Returns
    -------
    DataFrame
        ``panel``, ``source``, ``against``, ``against_source``; ``result``, "accuracy", "criterion"
        or "decoupling"; the choices ``threshold``, ``midpoint``, ``key``, ``correction``,
        ``exclusions`` and ``scale``; the ``estimate`` of the reference's value less the panel's,
        with ``ci_low``, ``ci_high`` and ``p``; its ``outcome`` in words; and ``caveat``.

    Examples
    --------
    >>> simulated = ratings.query("source == 'simulated'")
    >>> il.specifications(simulated, study, midpoints=["half"])["result"].value_counts().to_dict()
    {'accuracy': 8, 'criterion': 8, 'decoupling': 4}
    """
    rated = checked(ratings, study)
    keys = keys or alternative_keys(study)
    samples = {about["panel"]: _samples(rows, excluded, study) for about, rows in each_panel(rated)}
    stories = comparable(rated, study, study.hidden)["story"].unique()
    hidden = _hidden_noise(study, keys)
    scales = named_scales(squeezes)

    # Many panels share a reference, and many choices share their trials.
    @cache
    def by_key(panel: str, sample: str, threshold: float, midpoint: str) -> dict[str, Measures]:
        judged = _judged(samples[panel][sample], study, threshold, midpoint)
        tried = [] if midpoint == "wrong" else corrections  # which leaves no criterion
        return {name: _measures(judged, signal, tried) for name, signal in keys.items()}

    @cache
    def by_scale(panel: str, sample: str) -> dict[tuple[str, str], Coupling]:
        rows = trials(samples[panel][sample], study)
        rows = rows[rows["story"].isin(stories)]
        found = {}
        for scale, key in product(scales, hidden):
            each = couplings(rows, study, hidden[key], scales[scale])
            found[scale, key] = each[str(study.main_component)]
        return found

    def tests(theirs: tuple[str, str], own: tuple[str, str]) -> Iterator[Row]:
        for (scale, key), coupling in by_scale(*own).items():
            yield {"key": key, "scale": scale} | _kappa_gap(by_scale(*theirs)[scale, key], coupling)
        for threshold, midpoint, key in product(thresholds, midpoints, keys):
            chosen = {"threshold": f"{threshold:.2f}", "midpoint": midpoint, "key": key}
            sides = [by_key(*side, threshold, midpoint)[key] for side in (theirs, own)]
            yield from (chosen | row for row in _gaps(*sides))

    compared = [pair.about for pair in pairs(rated, reference)]
    if not compared:
        note("There is no second panel to compare with, so no gap can be put to the test.")
    found = []
    for about in compared:
        panels = about["against"], about["panel"]
        for sample in samples[panels[0]] | samples[panels[1]]:
            sides = [(panel, _nearest(sample, samples[panel])) for panel in panels]
            found += [about | {"exclusions": sample} | row for row in tests(*sides)]
    return _table(found, CHOICES)


def influence(
    ratings: pd.DataFrame,
    study: Study,
    *,
    reference: str = "",
    threshold: float = 0.5,
    midpoint: Midpoint = "half",
) -> pd.DataFrame:
    """Test the gaps in accuracy, criterion and κ without each story and each model.

    Parameters
    ----------
    ratings : DataFrame
        The ratings table.
    study : Study
        The design.
    reference : str, optional
        The panel or group with which the others are compared; by default the people.
    threshold, midpoint
        What counts as yes, as in `trials`.

    Returns
    -------
    DataFrame
        ``panel``, ``source``, ``against``, ``against_source``; ``result``, "accuracy", "criterion"
        or "decoupling"; ``without``, "nothing", "story" or "model", and its ``name``; the
        ``estimate`` of the reference's value less the panel's, with ``ci_low``, ``ci_high`` and
        ``p``; its ``outcome`` in words; and ``caveat``.

    Examples
    --------
    >>> table = il.influence(ratings.query("source == 'simulated'"), study)
    >>> table.groupby("without")["name"].nunique().to_dict()
    {'model': 10, 'nothing': 1, 'story': 10}
    """
    rated = checked(ratings, study)
    rated = rated[rated["task"].isin([study.judgement, study.main_component])]
    stories = comparable(rated, study, study.hidden)["story"].unique()
    key = alternative_keys(study)["as inferred"]
    hidden = _hidden_noise(study, {"": key}).values()

    # Every story means another pass over these, and names are far quicker as categories.
    averaged, judged = {}, {}
    for about, rows in each_panel(rated):
        shifted = trials(rows, study)[["rater", *ITEM, "rating", "signal"]]
        averaged[about["panel"]] = _as_categories(shifted[shifted["story"].isin(stories)])
        judged[about["panel"]] = _as_categories(_judged(rows, study, threshold, midpoint))

    @cache
    def without(panel: str, column: str, name: str) -> tuple[Measures, list[Coupling]]:
        rows, answers = averaged[panel], judged[panel]
        rows = rows[rows[column] != name]
        kappas = [couplings(rows, study, own)[str(study.main_component)] for own in hidden]
        found = _measures(answers[answers[column] != name], key, ["half"])
        found.pop(("accuracy", "scale", "logit"), None)
        return found, kappas

    found = []
    for about, _, rows in pairs(rated, reference):
        cuts = [("nothing", "")] + [("story", name) for name in rows["story"].unique()]
        if about["kind"] == "model" and rows["rater"].nunique() > 1:
            cuts += [("model", name) for name in rows["rater"].unique()]
        for unit, name in cuts:
            own = without(about["panel"], "rater" if unit == "model" else "story", name)
            theirs = without(about["against"], "story", name if unit == "story" else "")
            gaps = [*_gaps(theirs[0], own[0]), *map(_kappa_gap, theirs[1], own[1])]
            found += [about | {"without": unit, "name": name} | row for row in gaps]
    return _table(found, ["without", "name"])
