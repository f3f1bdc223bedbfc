"""Figures of mean ratings: by condition, and over the grades."""

import pandas as pd

from ironylab.analysis.means import condition_means, grade_trend
from ironylab.figures.frame import Frame, Size, Target
from ironylab.figures.marks import (
    INTERVALS,
    Palette,
    as_lines,
    estimates,
    lines_with_intervals,
    looks,
    placed,
)
from ironylab.ratings import of_task, split_models
from ironylab.study import Study


def plot_condition_means(
    ratings: pd.DataFrame,
    study: Study,
    task: str = "",
    *,
    reference: str = "",
    figsize: Size | None = None,
    palette: Palette | None = None,
    title: str | None = None,
    fig: Target | None = None,
) -> Target:
    """Draw the mean rating on one task, at the baseline and under each change.

    Parameters
    ----------
    ratings : DataFrame
        The ratings table.
    study : Study
        The design.
    task : str, optional
        By default the judgement.
    reference : str, optional
        A panel of models to leave whole.
    figsize, palette, title, fig
        The size in inches, the colours, the title, and where to draw, as in `plot_accuracy`.

    Returns
    -------
    Figure
        The figure, or `fig`.

    Examples
    --------
    >>> len(il.plot_condition_means(people, study, "intent").axes[0].get_yticks())
    10
    """
    task = task or study.judgement
    rated = split_models(of_task(ratings, study, task), study, reference)
    means = condition_means(rated, study)
    key = looks(rated, palette)
    changed = [*study.family("cue"), *study.family("mechanism")] or study.family("contrast")
    order = [study.baseline, *changed]
    names = [study.labels[name] for name in order]
    names[0] += " (baseline)"
    with Frame(figsize, title, fig) as frame:
        (ax,) = frame.axes(
            f"{study.labels[task]}: how each condition moves the ratings",
            [means, INTERVALS],
            cell=(12, len(order) * (0.45 * len(key) + 1.2)),
            rows=names,
            key=key,
            labels=("Mean rating, from 0 to 1", ""),
        )
        points = placed(means, "condition", order, dodge="panel")
        estimates(ax, points, ["mean", "ci_low", "ci_high"], key)
        ax.set_xlim(-0.02, 1.02)
    return frame.figure


def plot_grade_trend(
    ratings: pd.DataFrame,
    study: Study,
    *,
    reference: str = "",
    figsize: Size | None = None,
    palette: Palette | None = None,
    title: str | None = None,
    fig: Target | None = None,
) -> Target | None:
    """Draw the mean judgement at each grade.

    Parameters
    ----------
    ratings : DataFrame
        The ratings table.
    study : Study
        The design.
    reference : str, optional
        A panel of models to leave whole.
    figsize, palette, title, fig
        The size in inches, the colours, the title, and where to draw, as in `plot_accuracy`.

    Returns
    -------
    Figure or None
        The figure, or `fig`. None if there is nothing to draw, and a note says why.

    Examples
    --------
    >>> il.plot_grade_trend(people, study).axes[0].get_xticks().tolist()
    [0, 1, 2, 3, 4]
    """
    rated = split_models(of_task(ratings, study, study.judgement), study, reference)
    trend = grade_trend(rated, study)
    if trend.empty:
        return None  # the analysis has said why
    key = as_lines(looks(rated, palette), trend["panel"].unique())
    with Frame(figsize, title, fig) as frame:
        (ax,) = frame.axes(
            f"{study.labels[study.judgement]}: do the ratings rise from grade to grade?",
            [trend, INTERVALS],
            cell=(12, 18),
            key=key,
        )
        lines_with_intervals(ax, trend.assign(x=trend["grade"]), key)
        ax.set(xlabel="Grade", ylabel="Mean rating", ylim=(-0.03, 1.03))
        ax.set_xticks(list(study.grades.values()))
    return frame.figure
