"""Two models side by side, on the items that both answered."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from ironylab.analysis import detection
from ironylab.analysis.decoupling import comparable, couplings, known_conditions, shifts
from ironylab.analysis.trials import Midpoint, trials
from ironylab.errors import StudyError, note
from ironylab.prose import listing
from ironylab.ratings import ITEM, NO_EVIDENCE
from ironylab.stats.jackknife import Estimate, Jackknife, Ratio, gap, summarise
from ironylab.study import Study

type Sides = tuple[pd.DataFrame, pd.DataFrame]
type Measures = dict[str, tuple[Estimate | Ratio, str]]  # by name, each with its status

COLUMNS = ["panel", "source", "first_model", "second_model", "measure", "first", "second"]
COLUMNS += ["difference", "ci_low", "ci_high", "p", "status", "caveat"]


def paired_test(
    ratings: pd.DataFrame,
    study: Study,
    first: str = "",
    second: str = "",
    *,
    conditions: Sequence[str] | None = None,
    threshold: float = 0.5,
    midpoint: Midpoint = "half",
) -> pd.DataFrame:
    """Compare two models over stories, on the items that both answered.

    A model that was asked under a strategy is also set against itself asked directly.

    Parameters
    ----------
    ratings : DataFrame
        The ratings table.
    study : Study
        The design.
    first, second : str, optional
        The two raters. By default a model with its reasoning on and off, or a panel's first two.
    conditions : str or list of str, optional
        Those of the shifts and of κ; by default the design's hidden ones.
    threshold, midpoint
        What counts as yes, as in `trials`.

    Returns
    -------
    DataFrame
        ``panel``, ``source``, ``first_model``, ``second_model``; ``measure``, the mean judgement, a
        shift, κ, d′ or c; its value for the ``first`` and the ``second``; their ``difference``,
        with ``ci_low``, ``ci_high`` and ``p``; ``status`` and ``caveat``.

    Examples
    --------
    >>> table = il.paired_test(ratings, study, "granite-3.3-2b-instruct", "SmolLM3-3B")
    >>> table["measure"].tolist()[-3:]
    ['κ', 'd′', 'c']
    """
    rated = trials(ratings, study, threshold, midpoint)
    models = rated[rated["kind"] == "model"]
    chosen = [_named(models, first, second)] if first or second else _usual(models)
    conditions = known_conditions(conditions or [], study)
    table: list[dict[str, Any]] = []
    for two in [*chosen, *_strategies(models)]:
        table += _compare(two, study, conditions)
    if not table:
        note("The paired test is skipped: no panel has two models that answered the same items.")
    return pd.DataFrame(table, columns=COLUMNS)


def _named(models: pd.DataFrame, *wanted: str) -> Sides:
    known = list(models["rater"].unique())
    names = [name if name in known else name.split("/")[-1] for name in wanted]
    if len(set(names) & set(known)) != 2:
        raise StudyError(f"A pair must name two models, among {listing(known, 30)}.")
    first, second = (models[models["rater"] == name] for name in names)
    # A model may be in several panels. One that has both is taken, or else each model's first.
    shared = first["panel"][first["panel"].isin(second["panel"])]

    def in_one_panel(rows: pd.DataFrame) -> pd.DataFrame:
        panels = shared if len(shared) else rows["panel"]
        return rows[rows["panel"] == panels.iloc[0]]

    return in_one_panel(first), in_one_panel(second)


def _usual(models: pd.DataFrame) -> list[Sides]:
    for _, rows in models.groupby("panel", sort=False):
        names = list(rows["rater"].unique())
        twins = [[name, name.replace("-reason", "")] for name in names if "-reason" in name]
        for pair in [*twins, names[:2]]:
            if len(set(pair) & set(names)) == 2:
                return [_named(rows, *pair)]
    return []


def _strategies(models: pd.DataFrame) -> Iterator[Sides]:
    """Each model under each strategy, beside itself asked directly and otherwise alike."""
    if "strategy" not in models or "mode" not in models:
        return
    alike = models.columns.intersection(["rater", "language", "prompt", "temperature"])
    for _, own in models[models["mode"] == "json"].groupby(list(alike), dropna=False):
        own = own.assign(rater=own["rater"] + ", " + own["strategy"])
        is_direct = own["strategy"] == "direct"
        for _, rows in own[~is_direct].groupby("strategy", sort=False):
            yield rows, own[is_direct]


def _compare(two: Sides, study: Study, conditions: list[str]) -> Iterator[dict[str, Any]]:
    shared = two[0][ITEM].merge(two[1][ITEM])
    if not shared["task"].eq(study.judgement).any():
        return
    a, b = (rows.iloc[0] for rows in two)
    about = {
        "panel": a["panel"],
        "source": a["source"],
        "first_model": a["rater"],
        "second_model": b["rater"],
        "caveat": "" if a["source"] == b["source"] else NO_EVIDENCE,
    }
    labels = {
        "mean": f"mean {study.judgement} rating",
        "delta_irony": f"shift in {study.judgement}",
        "delta_task": f"shift in {study.main_component}",
        "kappa": "κ",
        "d_prime": "d′",
        "criterion": "c",
    }
    first, second = (one_models_measures(rows.merge(shared), study, conditions) for rows in two)
    for name, label in labels.items():
        if name not in first or name not in second:
            continue
        row = about | {"measure": label}
        flags = []
        for who, (quantity, status) in {"first": first[name], "second": second[name]}.items():
            row[who] = summarise(quantity)["estimate"]
            if status != "ok":
                flags.append(f"{who}: {status}")
        test = {} if flags else gap(first[name][0], second[name][0])
        yield row | test | {"status": "; ".join(flags) or "ok"}


def one_models_measures(
    rows: pd.DataFrame, study: Study, conditions: Sequence[str] = ()
) -> Measures:
    """All that the design and one model's trials allow to be measured of its judgement."""
    judged = rows[rows["task"] == study.judgement]
    answered = judged.dropna(subset="yes")
    found: Measures = {}
    status = detection.status_of(answered)
    if status != detection.ONE_SIDED:
        for name, estimate in detection.measures(answered, "half", raters=False).items():
            found[name] = estimate, status
    found["mean"] = Jackknife(judged).mean(judged["rating"]), "ok"
    found["said_yes"] = Jackknife(answered).mean(answered["yes"]), "ok"
    conditions = conditions or study.hidden
    if conditions:
        rows = comparable(rows, study, conditions)
        found["delta_irony"] = shifts(rows, study, conditions)[study.judgement], "ok"
    if conditions and study.main_component:
        coupling = couplings(rows, study, conditions)[study.main_component]
        found["delta_task"] = coupling.task, "ok"
        found["kappa"] = coupling.kappa, coupling.status
    return found
