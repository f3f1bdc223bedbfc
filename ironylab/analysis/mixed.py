"""A mixed model from a formula over the ratings table."""

from collections.abc import Sequence
from typing import Any, NamedTuple, get_args

import numpy as np
import pandas as pd

from ironylab.analysis.formula import ANSWER, ORDERED, Formula, check_formula
from ironylab.analysis.model_frame import FUNCTIONS, ModelFrame, model_frame, transformed
from ironylab.analysis.trials import Midpoint, trials
from ironylab.errors import StudyError, note
from ironylab.prose import count, listing, plain
from ironylab.ratings import group_name, references, scale_ends
from ironylab.stats import mixed
from ironylab.stats.mixed import Family
from ironylab.study import Study

SHARES = ["yes", "correct"]  # of a trial's repeats, in which a tie may count as half
MOST_POINTS = 21  # of an ordinal response


class Fit(NamedTuple):
    frame: ModelFrame
    family: Family
    table: pd.DataFrame
    model: Any = None  # pymer4's, or R's own; None if there was nothing to fit

    @property
    def status(self) -> str:
        return self.table["status"].iloc[0]


def fit_model(
    formula: str,
    ratings: pd.DataFrame,
    study: Study,
    *,
    family: Family | None = None,
    reference: str = "",
    threshold: float = 0.5,
    midpoint: Midpoint = "half",
    nAGQ: int = 1,
) -> Any:
    """Fit a formula with lme4, and return the pymer4 model itself.

    Parameters
    ----------
    formula : str
        In lme4's notation. Beside the ratings' columns it may name ``yes`` (the thresholded
        rating), ``answer`` (the rating on its task's own scale), ``correct``, ``signal``,
        ``grade``, ``llm`` (1 for a model) and the design's factors, which are sum-coded.
    ratings : DataFrame
        The rows to fit, as a rule those of one task.
    study : Study
        The design, whose baseline is the first level of ``condition``.
    family : {"binomial", "linear"}, optional
        By default a response of yes or no is binomial, and any other is linear.
    reference : str, optional
        The first level of ``group`` and ``panel``.
    threshold, midpoint
        What counts as yes, as in `trials`.
    nAGQ : {1, 0}, default 1
        As in ``glmer``: Laplace's approximation, or the far quicker one of `study_models`.

    Returns
    -------
    pymer4.models.glmer, lmer, glm or lm
        Fitted, with its factors set. Its tables are polars data frames. A note says so if the fit
        is separated or has not converged. A binomial model's tests are by t, with degrees of
        freedom from the stories or the raters, whichever are fewer.

    See Also
    --------
    mixed_model : The same fit as one pandas table, and ordinal and penalised fits.

    Examples
    --------
    >>> two = people.query("task == 'irony' and condition in ['grade_3', 'turn_to_lie']")
    >>> fit = il.fit_model("rating ~ condition + (1 | rater) + (1 | story:condition)", two, study)
    >>> fit.ranef_var["group"].to_list()
    ['rater', 'story:condition', 'Residual']
    >>> fit.emmeans("condition", contrasts="pairwise")["contrast"].to_list()
    ['grade_3 - turn_to_lie']
    """
    checked = check_formula(formula)
    if family in mixed.PACKAGES or checked.response.transform in (ORDERED, "factor"):
        raise StudyError("pymer4 has no ordinal or penalised models; mixed_model fits them.")
    rows = formula_trials(checked, ratings, study, threshold, midpoint)
    orders = level_orders(rows, ratings, study, reference)
    fit = fit_formula(checked, rows, study, family, orders, nAGQ, whole=True)
    if fit.model is None:
        raise StudyError(f"The model cannot be fitted ({fit.status}).")
    _note_doubts(fit, checked, rows)
    if fit.status not in mixed.TESTED:
        detail = fit.table["detail"].iloc[0]
        note(f"Do not trust the fit's tests: its status is “{fit.status}”. {detail}".strip())
    fit.model.frame = fit.frame  # with which `study_models` puts it in its tables
    return fit.model


def mixed_model(
    formula: str,
    ratings: pd.DataFrame,
    study: Study,
    *,
    family: Family | None = None,
    reference: str = "",
    threshold: float = 0.5,
    midpoint: Midpoint = "half",
    nAGQ: int = 1,
) -> pd.DataFrame:
    """Fit a formula as `fit_model` does, and return its fixed effects as a table.

    Parameters
    ----------
    formula, ratings, study, reference, threshold, midpoint, nAGQ
        As in `fit_model`. A response written ``ordered(rating)`` is ordinal.
    family : {"binomial", "linear", "ordinal", "penalised"}, optional
        By default the response decides. A penalised fit has a normal(0, 3) prior on each β.

    Returns
    -------
    DataFrame
        A row for each ``term``, with its ``estimate``, ``se``, 95% interval (``ci_low``,
        ``ci_high``), ``statistic`` (t), ``df`` and ``p``, and the number of trials ``n``. Unless
        ``status`` is "ok" or "singular", p is withheld. ``detail`` names the term at fault.

    Examples
    --------
    >>> two = people.query("task == 'irony' and condition in ['grade_3', 'turn_to_lie']")
    >>> table = il.mixed_model("yes ~ condition + (1 | rater) + (1 | story:condition)", two, study)
    >>> table[["term", "n"]]
              term    n
    0    intercept  600
    1  turn_to_lie  600
    """
    checked = check_formula(formula)
    rows = formula_trials(checked, ratings, study, threshold, midpoint)
    orders = level_orders(rows, ratings, study, reference)
    fit = fit_formula(checked, rows, study, family, orders, nAGQ)
    _note_doubts(fit, checked, rows)
    return fit.table


def compare_models(*fits: Any) -> pd.DataFrame:
    """Compare nested models by their likelihood ratio, as R's ``anova(m0, m1)`` does.

    Parameters
    ----------
    *fits
        Models of the same trials from `fit_model`, in any order. One at least must be mixed. A
        linear one is refitted by maximum likelihood.

    Returns
    -------
    DataFrame
        A row for each ``formula``, the smallest first: its ``parameters``, ``aic``, ``bic`` and
        ``log_likelihood``, and its test against the row above: ``chi2``, ``df`` and ``p``.

    Examples
    --------
    >>> two = people.query("task == 'irony' and condition in ['grade_3', 'turn_to_lie']")
    >>> fits = [il.fit_model(f"rating ~ {x} + (1 | story)", two, study) for x in ["condition", 1]]
    >>> il.compare_models(*fits)["parameters"].tolist()
    [3.0, 4.0]
    """
    formulas = [fit.frame.text for fit in fits]
    if len(fits) < 2 or "|" not in "".join(formulas):
        raise StudyError("Give two models or more, of which one at least has a random term.")
    for fit in fits:
        if fit.family != fits[0].family or not fit.data[:, 0].equals(fits[0].data[:, 0]):
            raise StudyError(
                f"'{fit.frame.text}' and '{formulas[0]}' were not fitted to the same responses. "
                "Give both the same rows, with no value missing that either needs."
            )
    return mixed.compare(fits, formulas)


def _note_doubts(fit: Fit, formula: Formula, rows: pd.DataFrame) -> None:
    if fit.status.startswith("separation"):
        cure = ' mixed_model(…, family="penalised") gives finite ones.' if formula.units else ""
        note(f"Some cell's answers are all alike (separation), so estimates are arbitrary.{cure}")
    if indiscriminate(rows, formula):
        note("A panel did not discriminate: each of its raters always gave the same answer.")


def indiscriminate(rows: pd.DataFrame, formula: Formula) -> bool:
    """Whether in some panel each rater gave one constant answer, whatever the condition."""
    response = "yes" if formula.response.column in SHARES else formula.measured
    kinds = rows.groupby(["panel", "rater"])[[response, "condition"]].nunique()
    varies = kinds.gt(1).groupby("panel").any()
    return bool((varies["condition"] & ~varies[response]).any())


def model_trials(
    ratings: pd.DataFrame,
    study: Study,
    threshold: float = 0.5,
    midpoint: Midpoint = "half",
    by: Sequence[str] = (),
) -> pd.DataFrame:
    """The trials, with the further columns that a formula may name, unless the user has them."""
    rows = trials(ratings, study, threshold, midpoint, by=[name for name in by if name in ratings])
    rows["llm"] = (rows["kind"] == "model").astype(float)
    if "grade" not in rows:
        rows["grade"] = rows["condition"].map(study.grades).astype(float)
    if ANSWER not in rows:
        rows[ANSWER] = _on_own_scale(rows, study)
    # A model and a person may share a name.
    shared = rows.groupby("rater")["kind"].transform("nunique") > 1
    return rows.assign(rater=rows["rater"].mask(shared, rows["kind"] + " " + rows["rater"]))


def _on_own_scale(rows: pd.DataFrame, study: Study) -> pd.Series:
    low, high = scale_ends(rows, study)
    return (low + (high - low) * rows["rating"]).round(6)


def formula_trials(
    formula: Formula,
    ratings: pd.DataFrame,
    study: Study,
    threshold: float = 0.5,
    midpoint: Midpoint = "half",
) -> pd.DataFrame:
    """The trials that have all of the formula's columns, with a note of those that do not."""
    rows = model_trials(ratings, study, threshold, midpoint, formula.covariates)
    _check_columns(formula, rows)

    needed = rows[[*formula.covariates, formula.measured]]
    missing = needed.isna() | needed.astype(object).eq("")
    kept = rows[~missing.any(axis=1)]
    lacking = listing(missing.columns[missing.any()].unique())
    if kept.empty:
        raise StudyError(f"No trial can be used for the formula: each lacks one of {lacking}.")
    within = rows["panel"].isin(kept["panel"].unique())
    if not within.all():
        panels = listing(rows.loc[~within, "panel"].unique())
        note(f"For want of {lacking}, the formula leaves out {panels}.")
    lost = within.sum() - len(kept)
    if lost:
        lacking = listing(missing.columns[missing[within].any()].unique())
        note(f"For want of {lacking}, the formula leaves out {lost:,} of {within.sum():,} trials.")
    return kept


def _check_columns(formula: Formula, rows: pd.DataFrame) -> None:
    for name in formula.columns:
        if name in rows:
            continue
        lacked = f"The formula names {name}, which the ratings lack"
        for column in rows:
            if plain(str(column)) == plain(name):
                raise StudyError(f"{lacked}; did you mean {column}?")
        columns = rows.columns.difference(["repeat", "missing_reason", "raw"], sort=False)
        raise StudyError(
            f"{lacked}; they have {listing(columns, 30)}. "
            "--keep carries a further column over from the people's files."
        )


def level_orders(
    rows: pd.DataFrame, given: pd.DataFrame, study: Study, reference: str
) -> dict[str, list]:
    """The order of each of the table's own factors; the first level present is the baseline."""
    panels = rows.drop_duplicates("panel").reindex(columns=["panel", "kind", "group", "language"])
    panels = panels.sort_values("kind", kind="stable")  # people first
    orders = {name: list(panels[name]) for name in panels}
    orders["condition"] = [study.baseline, *study.conditions]
    orders |= {"task": [study.judgement, *study.tasks], **study.factors}
    for name in orders.keys() & set(given.select_dtypes("category")):
        if given[name].cat.ordered:  # a mere saving of memory is no choice of baseline
            orders[name] = [group_name(level) for level in given[name].cat.categories]
    if reference:
        against = set(references(rows, reference).values())
        for name in ["panel", "kind", "group", "language"]:
            orders[name] = [*panels.loc[panels["panel"].isin(against), name], *orders[name]]
    return orders


def fit_formula(
    formula: Formula,
    rows: pd.DataFrame,
    study: Study,
    family: Family | None,
    orders: dict[str, list],
    nAGQ: int = 1,
    whole: bool = False,
) -> Fit:
    """A user's formula on complete trials, refused if it would mislead.

    A model that is wanted `whole` goes to the user, and so stays in their units.
    """
    families = get_args(Family.__value__)
    family = family or _family(formula, rows, study)
    if family not in families:
        raise StudyError(f"The family '{family}' is not one of {', '.join(families)}.")
    if nAGQ not in (0, 1):
        raise StudyError(f"nAGQ is 1 or 0, not {nAGQ}.")
    if family == "ordinal":
        response, thresholds = _ordinal_response(formula, rows, study)
    else:
        response = response_of(formula, rows, study)
        thresholds = {}
        if family != "linear" and not _is_binary(formula, response):
            raise StudyError(
                f"A {family} response is 0 or 1, and {formula.response} is not; use yes."
            )
    frame = model_frame(formula, rows, response, orders, sum_coded(study), rescale=not whole)
    frame.labels |= thresholds
    _check_pooling(formula, rows)
    _check_random_terms(formula, rows, family)
    fit = fitted(frame, family, 1 if family == "penalised" else nAGQ, whole)
    if fit.table.empty:
        raise StudyError("The formula has no fixed effect to report, not even an intercept.")
    return fit


def sum_coded(study: Study) -> list[str]:
    """In a design with factors, each effect is an average over the others, and over panels."""
    return [*study.factors, "panel"] if study.factors else []


def fitted(frame: ModelFrame, family: Family, nAGQ: int, whole: bool = False) -> Fit:
    """Every mixed model goes through here. One that cannot be fitted says why in its table."""
    if frame.data.iloc[:, 0].nunique() < 2:
        return Fit(frame, family, mixed.failed("constant responses"))
    try:
        model = mixed.fit(frame.formula, frame.data, family, frame.contrasts, nAGQ, whole)
        return Fit(frame, family, frame.restore(mixed.coefficients(model)), model)
    except mixed.FitError as error:
        return Fit(frame, family, mixed.failed(str(error)))


def _family(formula: Formula, rows: pd.DataFrame, study: Study) -> Family:
    if formula.response.transform in (ORDERED, "factor"):
        return "ordinal"
    return "binomial" if _is_binary(formula, _values(formula, rows, study)) else "linear"


def _is_binary(formula: Formula, values: pd.Series) -> bool:
    column, transform = formula.response
    return not transform and (column in SHARES or values.isin([0, 1]).all())


def _values(formula: Formula, rows: pd.DataFrame, study: Study) -> pd.Series:
    name = formula.response.column
    return _on_own_scale(rows, study) if name == ANSWER else rows[name]


def response_of(formula: Formula, rows: pd.DataFrame, study: Study) -> pd.Series:
    """A linear or binomial model's response, before any log() or sqrt(), which R applies."""
    name, transform = formula.response
    values = _values(formula, rows, study)
    if not pd.api.types.is_numeric_dtype(values):
        raise StudyError(f"The response {name} holds text; it must be numbers.")
    changed = transformed(formula.response, values.to_frame(name))  # which refuses log(0)
    return (values if transform in FUNCTIONS else changed).astype(float)


def _ordinal_response(
    formula: Formula, rows: pd.DataFrame, study: Study
) -> tuple[pd.Series, dict[str, str]]:
    """The response as a factor, and the names of the thresholds between its levels."""
    name = formula.response.column
    values = rows[formula.measured]
    in_order = isinstance(values.dtype, pd.CategoricalDtype) and values.cat.ordered
    if not (in_order or pd.api.types.is_numeric_dtype(values)):
        raise StudyError(f"The response {name} holds text; it must be numbers.")
    if formula.measured == "rating":
        scale = study.scale_of(rows["task"].iloc[0])
        n_points = scale.high - scale.low + 1
        values = _on_own_scale(rows, study).round(4)
        if values.nunique() > n_points and n_points <= MOST_POINTS:
            note(f"For the ordinal model, ratings are rounded to the scale's {n_points} points.")
            values = np.floor(values + 0.5)
    points = pd.Categorical(values).remove_unused_categories()
    names = [group_name(point) for point in points.categories]
    if len(names) > MOST_POINTS:
        raise StudyError(
            f"The response {name} has {count(len(names), 'value')}, too many for an "
            f"ordinal model; '{name} ~ …' fits a linear one."
        )
    thresholds = {}
    for k in range(len(names) - 1):
        thresholds[f"{k:02d}|{k + 1:02d}"] = f"threshold {names[k]}|{names[k + 1]}"
    codes = pd.Series(points.codes, rows.index).map("{:02d}".format)
    return codes.astype("category"), thresholds


def _check_random_terms(formula: Formula, rows: pd.DataFrame, family: Family) -> None:
    for unit in formula.units:
        if family == "ordinal" and rows[unit.column].nunique() < 3:
            raise StudyError(
                f"An ordinal model's random term needs three values of {unit.column} or more."
            )
    if formula.units:
        return
    if family == "penalised":
        raise StudyError("A penalised fit needs a random term, such as (1 | rater).")
    if rows["rater"].duplicated().any() or rows["story"].duplicated().any():
        note(
            "The formula has no random term, so it takes all trials for independent, and its "
            "standard errors are likely too small. Add terms for rater and story."
        )


def _check_pooling(formula: Formula, rows: pd.DataFrame) -> None:
    """Refuse, or point out, a fit that mixes what the formula cannot tell apart."""
    if rows["task"].nunique() > 1 and "task" not in formula.columns:
        raise StudyError(
            f"The ratings answer several questions ({listing(rows['task'].unique())}). Pick one, "
            f"as in ratings[ratings.task == '{rows['task'].iloc[0]}'], or put task in the formula."
        )
    traits = {"panel", "kind", "llm", "source", "language", "group"} & set(formula.columns)
    panels = rows.drop_duplicates("panel")
    panels = panels.assign(real=panels["source"] != "simulated", one=1)
    for _, alike in panels.groupby(["one", *sorted(traits)]):
        names = listing(alike["panel"])
        if alike["real"].nunique() > 1:
            raise StudyError(f"The formula would pool real and simulated raters: {names}.")
        if len(alike) > 1:
            note(f"The formula pools {names}; name panel or group in it to tell them apart.")
    if panels["real"].nunique() > 1:
        note("The fit sets real raters against simulated ones, so it is no evidence about either.")
