"""All the mixed models of a study, as the tables of step 05."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from tqdm import tqdm

from ironylab.analysis.default_models import (
    TOO_FEW,
    Subset,
    crossings,
    default_response,
    default_terms,
    known_tasks,
    obstacle,
    subsets,
)
from ironylab.analysis.detection import INDISCRIMINATE
from ironylab.analysis.formula import ANSWER, Formula, check_formula
from ironylab.analysis.mixed import (
    Fit,
    fit_formula,
    fitted,
    formula_trials,
    indiscriminate,
    level_orders,
    model_trials,
    response_of,
    sum_coded,
)
from ironylab.analysis.model_frame import ModelFrame, model_frame
from ironylab.analysis.trials import Midpoint
from ironylab.arguments import as_list
from ironylab.errors import Skipped, StudyError, note
from ironylab.prose import listing
from ironylab.ratings import AGAINST, checked
from ironylab.stats import mixed
from ironylab.stats.formulas import squeezed_logit
from ironylab.study import Study

FRONT = ["analysis", "estimator", "panel", "source", *AGAINST, "task"]
BACK = ["caveat", "formula"]
HOW = ["conditions", "coding", "method", "optimiser", "remedy"]
COLUMNS = {
    "coefficients": [*FRONT, *mixed.COLUMNS, *BACK, *HOW],
    "anova": [*FRONT, "term", "f", "df1", "df2", "p", *BACK],
    "variances": [*FRONT, "group", "term", "sd", "variance", "correlation", *BACK],
    "contrasts": [*FRONT, "factor", "contrast", "within", *mixed.COLUMNS[1:8], "adjustment", *BACK],
    "means": [*FRONT, "term", "condition", "mean", "se", "ci_low", "ci_high", *BACK],
}


class StudyModels(NamedTuple):
    coefficients: pd.DataFrame
    anova: pd.DataFrame
    variances: pd.DataFrame
    contrasts: pd.DataFrame
    means: pd.DataFrame


class LabelledFit(NamedTuple):
    fit: Fit
    about: dict[str, str]  # the columns that name it
    is_main: bool = True  # only main fits get omnibus tests and contrasts


def study_models(
    ratings: pd.DataFrame,
    study: Study,
    formulas: Sequence[str] = (),
    *,
    fits: Mapping[str, Any] = {},
    reference: str = "",
    threshold: float = 0.5,
    midpoint: Midpoint = "half",
    tasks: Sequence[str] = (),
    squeeze: float = 0.025,
) -> StudyModels:
    """Fit the study's own mixed models and any formulas of yours, and tabulate them in full.

    Parameters
    ----------
    ratings : DataFrame
        The ratings table.
    study : Study
        The design.
    formulas : str or list of str, optional
        Each is fitted to the judgement, or to each of `tasks`, on the panels that have its
        columns. People meet models in a fit only if it names ``llm``, ``kind`` or ``panel``.
    fits : dict, optional
        Models from `fit_model`, each by the name of its rows in `model_subsets`. They take the
        place of the study's own fits of those rows.
    reference, threshold, midpoint, tasks, squeeze
        As in `condition_models`.

    Returns
    -------
    StudyModels
        Five tables, whose first columns say which fit a row is from, as in `condition_models`:

        - ``coefficients``: the table of `condition_models`.
        - ``anova``: an omnibus test of each ``term``: ``f``, ``df1``, ``df2``, ``p``.
        - ``variances``: each random ``group`` and ``term``: ``sd``, ``variance``, ``correlation``.
        - ``contrasts``: differences between a ``factor``'s levels, ``within`` each level of the
          others, with ``estimate``, ``se``, ``ci_low``, ``ci_high``, ``statistic``, ``df`` and
          ``p``. Intervals and p are adjusted by Šidák's method.
        - ``means``: for a design with factors, each ``term``'s marginal means, with a column for
          each factor and a cell's ``condition``: ``mean``, ``se``, ``ci_low`` and ``ci_high``.

    Examples
    --------
    >>> two = people.query("condition in ['grade_3', 'turn_to_lie']")
    >>> il.study_models(two, study, tasks="irony").anova[["term", "df1", "df2"]]
            term  df1  df2
    0  condition  1.0  9.0
    """
    own = []  # these come first, so that a slip in one is found at once
    for text in dict.fromkeys(as_list(formulas)):
        own += _own_fits(check_formula(text), ratings, study, reference, threshold, midpoint, tasks)
    rows = model_trials(ratings, study, threshold, midpoint)
    planned = list(subsets(rows, study, reference, tasks))
    for name in fits.keys() - {subset.name for subset in planned}:
        raise StudyError(f"'{name}' is none of the names that model_subsets gives.")

    found: dict[str, list[pd.DataFrame]] = {name: [] for name in COLUMNS}
    for labelled in [*_study_fits(planned, study, squeeze, fits), *own]:
        for name, table in _tables(labelled, study):
            found[name].append(table.assign(**labelled.about))
    place = COLUMNS["means"].index("condition")
    columns = COLUMNS | {"means": COLUMNS["means"].copy()}
    columns["means"][place:place] = map(_heading, study.factors)
    return StudyModels(*(_stacked(found[name], columns[name]) for name in columns))


def condition_models(
    ratings: pd.DataFrame,
    study: Study,
    *,
    reference: str = "",
    threshold: float = 0.5,
    midpoint: Midpoint = "half",
    tasks: Sequence[str] = (),
    squeeze: float = 0.025,
) -> pd.DataFrame:
    """Estimate each condition's effect in log-odds, for every panel beside its reference.

    People and stories may vary in the effect. Real and simulated raters never meet in a fit. In a
    design with factors, those are crossed instead, for each panel alone and with its reference.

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
    tasks : str or list of str, optional
        By default the judgement and its main component; with factors, all.
    squeeze : float, default 0.025
        Before a logit, ratings are squeezed into [squeeze, 1 − squeeze].

    Returns
    -------
    DataFrame
        The columns of `mixed_model`, after those that name the fit: ``analysis``, ``estimator``,
        ``panel``, ``source``, ``against``, ``against_source`` and ``task``; then ``caveat``,
        ``formula``, ``conditions``, ``coding``, ``method``, ``optimiser`` and ``remedy``. A
        condition's term is its effect on the reference. Its interaction, with ``llm`` or
        ``panel``, is how much more it moves the panel.

    Examples
    --------
    >>> two = ratings.query("source == 'simulated' and condition in ['grade_3', 'turn_to_lie']")
    >>> table = il.condition_models(two, study, tasks="intent")
    >>> table.query("estimator == 'fractional'").dropna(subset="p")["term"].tolist()
    ['intercept', 'turn_to_lie', 'llm', 'turn_to_lie:llm']
    """
    rows = model_trials(ratings, study, threshold, midpoint)
    planned = list(subsets(rows, study, reference, tasks))
    tables = []
    for fit, about, _ in _study_fits(planned, study, squeeze, {}):
        tables.append(_coefficients(fit).assign(**about))
    return _stacked(tables, COLUMNS["coefficients"])


def _stacked(tables: list[pd.DataFrame], columns: list[str]) -> pd.DataFrame:
    if not tables:
        return pd.DataFrame(columns=columns)
    return pd.concat(tables, ignore_index=True).reindex(columns=columns)


# The study's own fits


def _study_fits(
    planned: list[Subset], study: Study, squeeze: float, given: Mapping[str, Any]
) -> Iterator[LabelledFit]:
    """Each subset's main fit, and those that stand beside it."""
    if not 0 < squeeze < 0.5:
        raise StudyError(f"The squeeze must be between 0 and 0.5, not {squeeze}.")
    for subset in tqdm(planned, "Mixed models", delay=mixed.PATIENCE, mininterval=5, leave=False):
        if subset.rows.empty:
            fit = Fit(ModelFrame(""), "binomial", mixed.failed(TOO_FEW))
            yield _labelled(fit, subset, study)
            continue
        terms = default_terms(subset.rows, study)
        if subset.name in given:
            model = given[subset.name]
            frame = replace(model.frame, labels=model.frame.labels | _panel_labels(subset, study))
            table = frame.restore(mixed.coefficients(model))
            main = Fit(frame, model.family or "linear", table, model)
            if main.status.startswith("separation"):  # its estimates are arbitrary
                main = Fit(frame, main.family, mixed.failed("separation"))
        else:
            main = _default_fit(default_response(subset.rows, study), terms, subset, study)
        yield _labelled(main, subset, study)

        if not study.factors:
            yield from _beside(main, terms, subset, study, squeeze)
        elif main.family == "binomial" and main.status not in mixed.TESTED:
            linear = _default_fit(ANSWER, terms, subset, study)  # as where all say yes in some cell
            yield _labelled(linear, subset, study)


def _beside(
    main: Fit, terms: str, subset: Subset, study: Study, squeeze: float
) -> Iterator[LabelledFit]:
    """For conditions: a fit of the ratings' size, and a penalised one if the main is separated."""
    rows = subset.rows.assign(log_odds=squeezed_logit(subset.rows["rating"], squeeze))
    subset = subset._replace(rows=rows)
    if rows["rating"].isin([0, 1]).all() and rows["rating"].nunique() > 1:
        note("Mixed models of the ratings' size are skipped where every answer is yes or no.")
    elif subset.about["analysis"] == "cues":
        fit = _default_fit("log_odds", terms, subset, study)
        yield _labelled(fit, subset, study, beside="linear")
    else:
        fit = _default_fit("rating", terms, subset, study)
        yield _labelled(fit, subset, study, beside="fractional")

    if main.status.startswith("separation"):
        # Firth's penalty: each cell gets half a yes and half a no, spread over its trials.
        n = rows.groupby(["condition", "panel"])["yes"].transform("count")
        shrunk = rows.assign(yes=(n * rows["yes"] + 0.5) / (n + 1))
        fit = _default_fit("yes", terms, subset._replace(rows=shrunk), study)
        if fit.status in mixed.TESTED:
            fit = fit._replace(table=fit.table.assign(status=mixed.PENALISED, p=np.nan))
        yield _labelled(fit, subset, study, beside="penalised")


def _default_fit(response: str, terms: str, subset: Subset, study: Study) -> Fit:
    family: mixed.Family = "linear" if response in (ANSWER, "log_odds") else "binomial"
    formula = check_formula(f"{response} ~ {terms}")
    problem = obstacle(subset.rows, formula.measured, family == "binomial")
    if problem:
        return Fit(ModelFrame(formula.text), family, mixed.failed(problem))

    rows = subset.rows.dropna(subset=formula.measured)
    orders = {
        "condition": subset.conditions,
        "panel": list(rows["panel"].unique()),
        **study.factors,
    }
    labels = _panel_labels(subset, study)
    if response == "log_odds":
        # The paper's fit of the cues codes its two groups ±0.5, so its main effects are their mean.
        rows = rows.assign(panel=(rows["panel"] == subset.about["panel"]) - 0.5)
        labels = {"panel": _panel_term(subset, study)}
    frame = model_frame(formula, rows, response_of(formula, rows, study), orders, sum_coded(study))
    frame.labels |= labels
    return fitted(frame, family, nAGQ=0)


def _panel_term(subset: Subset, study: Study) -> str:
    """Beside a condition, the second panel is called `llm` if it is models against people."""
    llm = subset.kinds == ["human", "model"] and "llm" not in study.conditions
    return "llm" if llm else "panel"


def _panel_labels(subset: Subset, study: Study) -> dict[str, str]:
    return {} if study.factors else {f"panel{subset.about['panel']}": _panel_term(subset, study)}


def _labelled(fit: Fit, subset: Subset, study: Study, beside: str = "") -> LabelledFit:
    """A fit with its name, and with a row for each condition that it has no estimate for.

    `beside` names the estimator of a fit that only stands beside the main one.
    """
    present = set(subset.rows["condition"])
    rated = [name for name in subset.conditions if name in present]
    if not study.factors:
        lacking = [name for name in subset.conditions[1:] if fit.model is None or name not in rated]
        if subset.about["against"]:
            term = _panel_term(subset, study)
            interactions = [f"{name}:{term}" for name in lacking]
            lacking += [term, *interactions] if fit.model is None else interactions
        absent = mixed.failed(fit.status if fit.model is None else TOO_FEW, lacking)
        fit = fit._replace(table=pd.concat([fit.table, absent]) if lacking else fit.table)
    constant = bool(rated) and indiscriminate(subset.rows, check_formula(fit.frame.text))
    about = {
        "estimator": beside or fit.family,
        "formula": fit.frame.text,
        "conditions": "; ".join(rated),
        "caveat": INDISCRIMINATE if constant else "",
    }
    return LabelledFit(fit, subset.about | about, is_main=not beside)


# A user's formulas


def _own_fits(
    formula: Formula,
    ratings: pd.DataFrame,
    study: Study,
    reference: str,
    threshold: float,
    midpoint: Midpoint,
    tasks: Sequence[str],
) -> list[LabelledFit]:
    """A user's formula on each task and set of panels that it suits."""
    if "task" in formula.columns:
        task_sets = [known_tasks(tasks or list(study.tasks), study)]
    else:
        task_sets = [[task] for task in known_tasks(tasks or [study.judgement], study)]
    orders = level_orders(checked(ratings, study), ratings, study, reference)
    fits, refusals = [], []
    for names in task_sets:
        asked = ratings[ratings["task"].isin(names)]
        usable = formula_trials(formula, asked, study, threshold, midpoint)
        for rows in _sets_of_panels(usable, formula):
            try:
                fits += _with_penalised(formula, rows, study, orders)
            except Skipped as why:  # R lacks a package, which the other formulas may not need
                note(f"'{formula.text}' is skipped. {why}")
                return []
            except StudyError as why:
                refusals.append(f"{listing(rows['panel'].unique())}: {why}")
    if not fits:
        raise StudyError(f"'{formula.text}' cannot be fitted to {refusals[0]}")
    for refusal in refusals:
        note(f"'{formula.text}' is skipped for {refusal}")
    return fits


def _with_penalised(
    formula: Formula, rows: pd.DataFrame, study: Study, orders: dict[str, list]
) -> list[LabelledFit]:
    """A fit, and a penalised one beside it if it is separated, with what they were fitted to."""
    fit = fit_formula(formula, rows, study, None, orders)
    fits = [fit]
    if fit.status.startswith("separation"):
        fit.table[["estimate", "se", "ci_low", "ci_high", "statistic"]] = np.nan
        if fit.family == "binomial" and formula.units:
            fits.append(fit_formula(formula, rows, study, "penalised", orders))
    about = {name: "; ".join(rows[name].unique()) for name in ["panel", "source", "task"]}
    about |= {"analysis": "own", "against": "", "against_source": "", "formula": formula.text}
    about["conditions"] = "; ".join(rows["condition"].unique())
    about["caveat"] = INDISCRIMINATE if indiscriminate(rows, formula) else ""
    return [LabelledFit(fit, about | {"estimator": fit.family}) for fit in fits]


def _sets_of_panels(rows: pd.DataFrame, formula: Formula) -> Iterator[pd.DataFrame]:
    named = set(formula.columns)
    for _, world in rows.groupby(rows["source"] == "simulated"):
        people = world[world["kind"] == "human"]
        models = [own for _, own in world[world["kind"] == "model"].groupby("panel", sort=False)]
        if "panel" in named or not models:
            yield world
        elif named & {"llm", "kind"} and len(people):
            yield from (pd.concat([people, own]) for own in models)
        elif named & {"llm", "kind"}:
            yield world  # which cannot be fitted, and says so once
        else:
            yield from [people] if len(people) else []
            yield from [pd.concat(models)] if named & {"group", "language"} else models


# What is read from a fit


def _coefficients(fit: Fit) -> pd.DataFrame:
    """A fit's fixed effects, and how it was made."""
    if fit.model is None:
        return fit.table
    codings = []
    for name, contrast in fit.frame.contrasts.items():
        codings.append(f"{fit.frame.labels[name]}: {contrast.removeprefix('contr.')}")
    return fit.table.assign(coding="; ".join(codings), **mixed.how_fitted(fit.model))


def _tables(labelled: LabelledFit, study: Study) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each table that a fit has rows for. Only one that is sound has more than coefficients."""
    fit, about, is_main = labelled
    model, frame = fit.model, fit.frame
    yield "coefficients", _coefficients(fit)
    if fit.family in mixed.PACKAGES or fit.status not in mixed.TESTED:
        return
    if "|" in frame.formula:
        spread = mixed.variances(model)
        spread["sd"] /= spread["term"].map(frame.size_of)
        spread[["group", "term"]] = spread[["group", "term"]].map(frame.in_words)
        yield "variances", spread.assign(variance=spread["sd"] ** 2)
    if not is_main or fit.table["term"].eq("intercept").all():
        return

    tests = mixed.omnibus(model)
    yield "anova", tests.assign(term=tests["term"].map(frame.in_words))
    fixed = set(tests["term"].str.split(":").explode())
    factors = [name for name in frame.contrasts if name in fixed]
    if about["analysis"] != "factors":
        factors.sort(key=lambda name: name != "condition")
        for factor in factors[:1]:
            yield "contrasts", _contrasts(fit, factor, factors, "trt.vs.ctrl")
    elif not about["against"]:
        for effect in crossings(factors):
            yield "means", _means(fit, list(effect), study)
        for factor in factors:
            yield "contrasts", _contrasts(fit, factor, factors, "pairwise")


def _contrasts(fit: Fit, factor: str, factors: list[str], method: str) -> pd.DataFrame:
    """Differences between a factor's levels, on the model's own scale, within the others'."""
    by = [name for name in factors if name != factor]
    table = mixed.marginal(fit.model, [factor], by=by or None, contrasts=method, p_adjust="sidak")
    table["contrast"] = table.iloc[:, 0]  # emmeans renames it if a factor's name begins alike
    within = ["; ".join(levels) for levels in table[by].to_numpy()]
    return table.assign(factor=fit.frame.labels[factor], within=within, adjustment="Šidák")


def _means(fit: Fit, factors: list[str], study: Study) -> pd.DataFrame:
    """The mean of each combination of these factors' levels, on the response's scale."""
    table = mixed.marginal(fit.model, factors, type="response")
    levels = table[factors].rename(columns=fit.frame.labels)
    means = table[["mean", "se", "ci_low", "ci_high"]].assign(term=":".join(levels))
    if set(levels) == set(study.factors):
        means["condition"] = levels.merge(study.levels, "left")["condition"]
    return means.join(levels.rename(columns=_heading))


def _heading(factor: str) -> str:
    """A factor's column among the marginal means, where it must not replace one of ours."""
    return f"factor_{factor}" if factor in COLUMNS["means"] else factor
