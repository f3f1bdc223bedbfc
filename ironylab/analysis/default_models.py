"""The study's own mixed models: which rows are fitted together, and by what formula."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import pandas as pd

from ironylab.analysis.mixed import model_trials
from ironylab.analysis.trials import Midpoint
from ironylab.arguments import as_list
from ironylab.errors import Skipped, StudyError, note
from ironylab.prose import listing
from ironylab.ratings import AGAINST, checked, each_panel, pairs
from ironylab.study import Study

TOO_FEW = "too few stories"


class Subset(NamedTuple):
    """The trials of one of the study's models."""

    about: dict[str, str]  # the columns that name the fit
    rows: pd.DataFrame  # the reference's come first
    conditions: list[str]  # all that belong in it, even those rated in too few stories
    kinds: list[str]  # of its raters, the reference's first

    @property
    def name(self) -> str:
        panels = " against ".join(filter(None, [self.about["panel"], self.about["against"]]))
        return f"{panels}: {self.about['task']}, {self.about['analysis']}"


def default_formula(ratings: pd.DataFrame, study: Study) -> str:
    """Write the formula of the study's own mixed model for these rows.

    The design's factors are crossed, with each other and with ``panel`` if there are several.
    Raters and stories each get an intercept, and a variance for each contrast that recurs in them;
    without factors, for each condition.

    Parameters
    ----------
    ratings : DataFrame
        The rows to fit, all of one task.
    study : Study
        The design. If it has no factors, ``condition`` is the one factor, and the response is
        ``yes``. With factors, it is ``answer`` unless every answer is yes or no.

    Returns
    -------
    str
        A formula for `fit_model`.

    Examples
    --------
    >>> il.default_formula(people.query("task == 'irony'"), study)
    'yes ~ condition + (1 | rater) + (1 | story) + (0 + condition || story)'
    """
    rows = model_trials(ratings, study)
    if rows["task"].nunique() > 1:
        raise StudyError(
            f"A formula is for one task; pick one of {listing(rows['task'].unique())}."
        )
    return f"{default_response(rows, study)} ~ {default_terms(rows, study)}"


def default_response(rows: pd.DataFrame, study: Study) -> str:
    scale = study.scale_of(rows["task"].iloc[0])
    if not study.factors:
        return "yes"
    if not (scale.is_yes_no and rows["rating"].isin([0, 1]).all()):
        return "answer"
    return "correct" if scale.scored else "yes"


def default_terms(rows: pd.DataFrame, study: Study) -> str:
    """The right side of the formula, from trials."""
    factors = list(study.factors) or ["condition"]
    rows = rows.dropna(subset=factors)
    several = rows["panel"].nunique() > 1
    terms = [" * ".join([*factors, "panel"] if several else factors)]

    # A panel of one model is no sample of raters.
    sampled = rows[rows.groupby("panel")["rater"].transform("nunique") > 1]
    of_raters = _recurring(sampled, ["rater"], factors)
    of_people = _recurring(sampled[sampled["kind"] == "human"], ["rater"], factors) or of_raters
    terms += _random_term(of_people, "rater")
    # People who meet a condition once cannot show an effect of their own, though models can.
    of_models = [f"llm:{':'.join(effect)}" for effect in of_raters if effect not in of_people]
    if of_models:
        terms.append(f"(0 + {' + '.join(of_models)} || rater)")

    terms += _random_term(_recurring(rows, ["story"], factors), "story")
    if rows.groupby("story")["panel"].nunique().max() > 1:  # a story may suit one panel better
        terms += _random_term(_recurring(rows, ["story", "panel"], factors), "story:panel")
    return " + ".join(terms)


def crossings(factors: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """The main effects and then the interactions."""
    for size in range(1, len(factors) + 1):
        yield from combinations(factors, size)


def _recurring(rows: pd.DataFrame, unit: list[str], factors: list[str]) -> list[tuple[str, ...]]:
    """The effects in which units can be seen to differ. The empty one is the intercept."""
    if rows.empty:
        return []
    units = rows.groupby(unit)
    levels_met = units[[*factors, "panel"]].nunique().max()
    between = list(levels_met.index[levels_met == 1])
    if units.ngroups <= rows.groupby(["task", *between]).ngroups:  # each is alone in its cell
        return []
    within = [name for name in factors if name not in between]
    effects = [(), *crossings(within)]
    return [effect for effect in effects if rows.duplicated([*unit, *effect]).any()]


def _random_term(effects: list[tuple[str, ...]], unit: str) -> list[str]:
    if len(effects) < 2:
        return [f"(1 | {unit})"] if effects else []
    if effects[-1] == ("condition",):
        # Slopes would let every condition vary but the baseline, from which they are measured.
        return [f"(1 | {unit})", f"(0 + condition || {unit})"]
    slopes = " + ".join(":".join(effect) for effect in effects[1:])
    if len(effects) == 2 ** len(effects[-1]):  # they are all the crossings of the last
        slopes = " * ".join(effects[-1])
    return [f"(1 + {slopes} || {unit})"]


def model_subsets(
    ratings: pd.DataFrame,
    study: Study,
    *,
    reference: str = "",
    threshold: float = 0.5,
    midpoint: Midpoint = "half",
    tasks: Sequence[str] = (),
) -> dict[str, pd.DataFrame]:
    """Give the ratings of each of the study's own models, so that you can fit one yourself.

    Parameters
    ----------
    ratings, study, reference, threshold, midpoint, tasks
        As in `condition_models`.

    Returns
    -------
    dict
        The rows of each model by its name, which `study_models` takes in `fits`. Models that are
        sure to be sound come first, and among them those of people.

    Raises
    ------
    Skipped
        If there is nothing to fit.

    Examples
    --------
    >>> list(il.model_subsets(people, study, tasks="irony"))
    ['Simulated humans (en): irony, mechanisms', 'Simulated humans (en): irony, cues']
    """
    response = "rating" if study.factors else "yes"
    rows = model_trials(ratings, study, threshold, midpoint)
    planned = subsets(rows, study, reference, tasks)
    varied = [subset for subset in planned if subset.rows[response].nunique() > 1]
    if not varied:
        raise Skipped(
            "There is no mixed model to fit. One needs answers that vary, in two conditions or "
            "more, with two stories in each."
        )

    def rank(subset: Subset) -> tuple[bool, bool]:
        binomial = default_response(subset.rows, study) != "answer"
        return bool(obstacle(subset.rows, response, binomial)), "human" not in subset.kinds

    ratings = checked(ratings, study)
    found = {}
    for subset in sorted(varied, key=rank):
        own = ratings.merge(subset.rows[["panel", "task", "condition"]].drop_duplicates())
        own["panel"] = pd.Categorical(own["panel"], subset.rows["panel"].unique(), ordered=True)
        found[subset.name] = own  # whose first panel is thus the baseline of any fit
    return found


def subsets(
    rows: pd.DataFrame, study: Study, reference: str, tasks: Sequence[str]
) -> Iterator[Subset]:
    """A subset for each comparison of panels, each task and each analysis."""
    usual = list(study.tasks) if study.factors else [study.judgement, study.main_component]
    tasks = known_tasks(tasks or list(filter(None, usual)), study)
    analyses = _analyses(study)
    for about, both in _comparisons(rows, study, reference):
        panels = list(both["panel"].unique())
        kinds = list(both["kind"].unique())
        for task in tasks:
            own = both[both["task"] == task]
            absent = [name for name in panels if name not in set(own["panel"])]
            if absent:
                note(f"Mixed models of {task} are skipped for {listing(absent)}: it was not asked.")
                continue
            for analysis, conditions in analyses.items():
                rated = _with_enough_stories(own, conditions, study)
                yield Subset(about | {"analysis": analysis, "task": task}, rated, conditions, kinds)


def known_tasks(tasks: Sequence[str], study: Study) -> list[str]:
    tasks = list(dict.fromkeys(as_list(tasks)))
    for task in tasks:
        if task not in study.tasks:
            raise StudyError(f"There is no task {task}; the tasks are {listing(study.tasks)}.")
    return tasks


def _analyses(study: Study) -> dict[str, list[str]]:
    """The conditions of each analysis. Grades are fitted only if there is nothing else."""
    if study.factors:
        return {"factors": list(study.levels.dropna()["condition"])}
    families = {"mechanisms": study.family("mechanism"), "cues": study.family("cue")}
    if not any(families.values()):
        families = {"grades": study.family("contrast")}
    if not any(families.values()):
        note("Mixed models of condition are skipped: the design has only its baseline.")
    return {name: [study.baseline, *others] for name, others in families.items() if others}


def _comparisons(
    ratings: pd.DataFrame, study: Study, reference: str
) -> Iterator[tuple[dict[str, str], pd.DataFrame]]:
    """Panels alone, and then each after its reference. Real and simulated ones never meet."""
    fair = [pair for pair in pairs(ratings, reference) if not pair.about["caveat"]]
    paired = {pair.about[name] for pair in fair for name in ["panel", "against"]}
    any_real = (ratings["source"] != "simulated").any()
    for about, own in each_panel(ratings):
        stands_in = about["source"] == "simulated" and any_real
        if study.factors or not (about["panel"] in paired or stands_in):
            yield about | dict.fromkeys(AGAINST, ""), own
    for about, theirs, own in fair:
        yield about, pd.concat([theirs, own])


def _with_enough_stories(rows: pd.DataFrame, conditions: list[str], study: Study) -> pd.DataFrame:
    """With one story, a condition's effect could not be told from that story's quirks."""
    stories = rows.groupby(["condition", "panel"])["story"].nunique().unstack()
    enough = stories.reindex(conditions).ge(2).all(axis=1)
    can_be_fitted = enough.all() if study.factors else enough[study.baseline] and enough.sum() > 1
    return rows[rows["condition"].isin(enough.index[enough & can_be_fitted])]


def obstacle(rows: pd.DataFrame, response: str, binomial: bool) -> str:
    """Why no finite estimate exists, if that can be seen without fitting."""
    by_kind = rows["kind"].nunique() == rows["panel"].nunique() == 2
    who = rows["kind"] + "s" if by_kind else rows["panel"]
    constant = rows[response].groupby(who).nunique() < 2
    if constant.any():
        return f"constant responses: {listing(constant.index[constant])}"
    means = rows[response].groupby([who, rows["condition"]]).mean()
    separated = means.index[means.isin([0, 1])]
    if binomial and len(separated):
        return "separation: " + listing(f"{who} in {condition}" for who, condition in separated)
    return ""
