"""The power of a mixed model's test, from many simulated studies of the user's own design."""

from collections.abc import Mapping, Sequence
from itertools import cycle, product

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from tqdm import tqdm

from ironylab.analysis.default_models import default_formula, default_terms
from ironylab.analysis.experiments import with_rate
from ironylab.analysis.formula import Formula, check_formula
from ironylab.analysis.mixed import (
    SHARES,
    Fit,
    fit_formula,
    fitted,
    formula_trials,
    level_orders,
    model_trials,
    sum_coded,
)
from ironylab.analysis.model_frame import ModelFrame, model_frame
from ironylab.errors import StudyError
from ironylab.prose import listing
from ironylab.stats import mixed
from ironylab.stories import build_texts
from ironylab.stories.lists import deal
from ironylab.study import Study


def power(
    formula: str,
    pilot: pd.DataFrame | None,
    study: Study,
    *,
    term: str = "",
    raters: int | Sequence[int] = (24, 48, 96),
    stories: int | Sequence[int] = (),
    simulations: int = 200,
    effect: float | None = None,
    means: Mapping[str, float] = {},
    sds: Mapping[str, float] = {},
    seed: int = 2026,
) -> pd.DataFrame:
    """Simulate how often a term of a mixed model has p < .05, with new raters and new stories.

    Each simulated study is dealt into the design's lists, and fitted and tested as `study_models`
    would. The result was checked against the noncentral t of a balanced linear design.

    Parameters
    ----------
    formula : str
        As in `fit_model`, linear or binomial. An empty one stands for `default_formula`; with
        stated `sds`, that is linear if they include a residual, and otherwise binomial.
    pilot : DataFrame or None
        Ratings of one task, whose fit gives the effects and variances. Or give `means` and `sds`.
    study : Study
        The design.
    term : str, optional
        A term such as "ground:outcome", or one coefficient. By default it is the last term.
    raters, stories : int or list of int
        The sizes to try, in every combination. By default the stories are as many as now.
    simulations : int, default 200
        Studies for each size.
    effect : float, optional
        The term's coefficient, in place of the pilot's, in the units of `mixed_model`.
    means : dict, optional
        Each condition's mean response; for a binomial model, its share of yes.
    sds : dict, optional
        Standard deviations, by "rater", "story", terms such as "rater:ground", and "residual". A
        binomial model's are in log-odds, and it has no residual.
    seed : int, optional
        The same seed gives the same studies.

    Returns
    -------
    DataFrame
        For each number of ``raters`` and ``stories``: the ``term`` and ``formula``; of so many
        ``experiments``, how many ``found`` it and how many ``failed`` to fit; ``power``, with its
        ``monte_carlo_se``, ``ci_low`` and ``ci_high``; and ``source``.

    Examples
    --------
    >>> design = il.load_study(cases / "study.yml")
    >>> stated = {"means": {"sincere": 2, "ironic": 4, "lie": 2}, "sds": {"residual": 1}}
    >>> sizes = {"raters": 12, "stories": 6, "simulations": 3}
    >>> il.power("answer ~ condition + (1 | rater)", None, design, **stated, **sizes)["power"][0]
    np.float64(1.0)
    """
    if (pilot is None) != bool(means) or (pilot is None and effect is not None):
        raise StudyError("Give either a pilot, with any effect, or each condition's means and sds.")
    items = _items(study, pilot)
    if pilot is not None:
        parsed = check_formula(formula or default_formula(pilot, study))
        rows = formula_trials(parsed, pilot, study)
        orders = level_orders(rows, pilot, study, "")
        known = fit_formula(parsed, rows, study, None, orders, nAGQ=1 if formula else 0)
        planted = _planted(known, term, effect)

    rng = np.random.default_rng(seed)
    counts = np.ravel(stories).tolist() or [items["story"].nunique()]
    sizes = list(product(np.ravel(raters).tolist(), counts))
    found = []
    with tqdm(total=len(sizes) * simulations, desc="Simulated studies", mininterval=2) as bar:
        for n_raters, n_stories in sizes:
            layout = _layout(items, study, n_raters, n_stories, seed)
            if pilot is None:
                frame, family, drawn = _from_means(
                    formula, layout, study, means, sds, simulations, rng
                )
            else:
                family = known.family
                frame = _like_pilot(known, parsed, layout, rows, orders, study)
                start = int(rng.integers(1 << 30))
                drawn = mixed.responses(known.model, frame.data, simulations, start, planted)
            frame.data.iloc[:, 0] = drawn[:, 0]
            right_side = frame.formula.partition("~")[2]
            frame.formula = f"{frame.data.columns[0]} ~{right_side}"  # any log() is in the draws
            first = fitted(frame, family, nAGQ=0)
            name = _tested(first, term)[0]

            p = np.empty(simulations)
            for k, response in enumerate(drawn.T):
                p[k] = mixed.p_value(first.model, response, name)
                bar.update()
            about = [n_raters, n_stories, frame.in_words(name), frame.text]
            found.append([*about, simulations, np.sum(p < 0.05), np.isnan(p).sum()])
    columns = ["raters", "stories", "term", "formula", "experiments", "found", "failed"]
    return with_rate(pd.DataFrame(found, columns=columns), "power")


def _items(study: Study, pilot: pd.DataFrame | None) -> pd.DataFrame:
    """Which story comes in which condition: in the design, in the pilot, or else each in all."""
    items = build_texts(study)
    if items.empty and pilot is not None:
        items = pilot
    elif items.empty:
        items = pd.DataFrame(product("ab", study.conditions), columns=["story", "condition"])
    return items[["story", "condition"]].astype(str).drop_duplicates()


def _tested(fit: Fit, term: str) -> tuple[str, list[str]]:
    """R's name of the term or coefficient that the user means, and of its coefficients."""
    if fit.model is None or fit.family in mixed.PACKAGES or "|" not in fit.frame.formula:
        raise StudyError(f"Power needs a linear or binomial mixed model that fits ({fit.status}).")
    names = mixed.terms_of(fit.model)
    words = names.map(fit.frame.in_words)
    wanted = {part.strip() for part in (term or words["term"].iloc[-1]).split(":")}
    for kind in ["term", "coefficient"]:
        chosen = names[[set(name.split(":")) == wanted for name in words[kind]]]
        if len(chosen):
            return chosen[kind].iloc[0], list(chosen["coefficient"])
    terms = listing(words["term"].unique())
    raise StudyError(f"The formula has no term {term}; its terms are {terms}.")


def _planted(known: Fit, term: str, effect: float | None) -> dict[str, float]:
    """The coefficients that replace the pilot's, by R's names and in its units."""
    coefficients = _tested(known, term)[1]
    if effect and len(coefficients) > 1:
        several = listing(map(known.frame.in_words, coefficients))
        raise StudyError(f"An effect is one coefficient; give one of {several} as the term.")
    if effect is None:
        return {}
    return {name: effect * known.frame.size_of(name) for name in coefficients}


def _layout(
    items: pd.DataFrame, study: Study, raters: int, stories: int, seed: int
) -> pd.DataFrame:
    """The trials of people who are dealt the lists in turn. Each story is `like` a real one."""
    # Stories that come in different conditions take turns, so that any number has each kind.
    kinds = items.groupby("story", sort=False)["condition"].agg(frozenset)
    in_turn = kinds.groupby(kinds, sort=False).cumcount().sort_values(kind="stable").index
    new = pd.DataFrame({"story": map(str, range(stories)), "_like": np.resize(in_turn, stories)})
    new = new.merge(items.rename(columns={"story": "_like"}))
    lists, faults = deal(new, study, seed)
    if faults:
        raise StudyError(f"The lists of {stories} stories cannot be balanced: {faults[0]}.")
    dealt = pd.DataFrame(
        {"rater": range(raters), "list": np.resize(lists["list"].unique(), raters)}
    )
    rows = dealt.merge(lists).merge(new)
    return model_trials(rows.assign(task=study.judgement, rating=0.0), study)


def _like_pilot(
    known: Fit,
    formula: Formula,
    layout: pd.DataFrame,
    pilot: pd.DataFrame,
    orders: dict[str, list],
    study: Study,
) -> ModelFrame:
    """New raters and stories, who take their covariates from the pilot's, in turn."""
    layout = layout[layout["condition"].isin(pilot["condition"])].reset_index(drop=True)
    people = dict(zip(layout["rater"].unique(), cycle(pilot["rater"].unique())))
    likes = {"condition": layout["condition"], "rater": layout["rater"].map(people)}
    likes["story"] = layout["_like"]
    for name in set(formula.covariates) - {"rater", "story", "list", "position"}:
        for unit, like in likes.items():
            values = pilot.groupby(unit)[name]
            if values.nunique().max() == 1:
                layout[name] = like.map(values.first())
                break
        else:
            raise StudyError(f"{name} must have one value for each condition, rater or story.")
    frame = model_frame(formula, layout, layout["yes"], orders, sum_coded(study))
    for name, size in known.frame.sizes.items():  # numbers stay in the units of the pilot's fit
        frame.data[name] /= size
    return frame


def _from_means(
    text: str,
    layout: pd.DataFrame,
    study: Study,
    means: Mapping[str, float],
    sds: Mapping[str, float],
    n: int,
    rng: np.random.Generator,
) -> tuple[ModelFrame, mixed.Family, np.ndarray]:
    """A model of new raters and stories, with `n` columns of their responses."""
    response = "answer" if "residual" in sds else "yes"
    formula = check_formula(text or f"{response} ~ {default_terms(layout, study)}")
    binomial = formula.response.column in SHARES
    if binomial == ("residual" in sds):
        raise StudyError("Give a residual SD for a linear model, and none for a binomial one.")
    layout = formula_trials(formula, layout, study)
    centre = layout["condition"].map(means).to_numpy(float)
    if np.isnan(centre).any() or (binomial and not ((centre > 0) & (centre < 1)).all()):
        conditions = listing(layout["condition"].unique(), 99)
        raise StudyError(
            f"Give a mean for each of {conditions}. With no residual SD, each is a share of yes, "
            "between 0 and 1."
        )
    total = np.tile(logit(centre) if binomial else centre, (n, 1)).T
    columns = layout.assign(residual=range(len(layout)))
    for name, sd in sds.items():
        if not set(name.split(":")) <= set(columns) or sd < 0:
            raise StudyError(
                f"{name} must be rater, story, rater:FACTOR or the like, and 0 or more."
            )
        unit = columns.groupby(name.split(":")).ngroup().to_numpy()
        total += rng.normal(0, sd, (unit.max() + 1, n))[unit]

    orders = level_orders(layout, layout, study, "")
    frame = model_frame(formula, layout, layout["yes"], orders, sum_coded(study))
    if binomial:
        return frame, "binomial", 1.0 * (rng.random(total.shape) < expit(total))
    return frame, "linear", total
