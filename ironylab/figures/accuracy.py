"""Figures of accuracy, and of the odds of a right answer."""

from typing import Any

import pandas as pd

from ironylab.analysis.accuracy import accuracy, accuracy_test
from ironylab.errors import note
from ironylab.figures.frame import Frame, Size, Target
from ironylab.figures.marks import GUIDE, INTERVALS, Palette, estimates, looks, placed
from ironylab.ratings import of_task, split_models, with_references
from ironylab.study import Study

CLUSTERS = {"rater": "Raters may vary", "story": "Stories may vary", "both": "Both may vary"}


def plot_accuracy(
    ratings: pd.DataFrame,
    study: Study,
    *,
    figsize: Size | None = None,
    palette: Palette | None = None,
    title: str | None = None,
    fig: Target | None = None,
    **options: Any,
) -> Target | None:
    """Draw each panel's accuracy on each task, with real models by name.

    Parameters
    ----------
    ratings : DataFrame
        The ratings table.
    study : Study
        The design.
    figsize : (float, float or None), optional
        In inches. Without a height, the figure gets what its content needs.
    palette : str, list or dict, optional
        A seaborn palette, or colours by panel, group or kind.
    title : str, optional
        In place of ours; "" for none.
    fig : Figure or SubFigure, optional
        Where to draw.
    **options
        Those of `accuracy`.

    Returns
    -------
    Figure or None
        The figure, or `fig`. None if there is nothing to draw, and a note says why.

    Examples
    --------
    >>> il.plot_accuracy(people, study, figsize=(3.4, 3)).get_size_inches().tolist()
    [3.4, 3.0]
    """
    rated = split_models(ratings, study)
    table = accuracy(rated, study, **options)
    key = looks(rated, palette)
    tasks = [task for task in study.tasks if task in set(table["task"])]
    if not tasks:
        note("The figure of accuracy is skipped: no task that was rated has a right answer.")
        return None
    with Frame(figsize, title, fig) as frame:
        (ax,) = frame.axes(
            "How often each agrees with the answer key",
            [table, INTERVALS],
            cell=(12, len(tasks) * (0.65 * len(key) + 1.5)),
            rows=[study.labels[task] for task in tasks],
            key=key,
            labels=("Share of right answers; the grey line is guessing", ""),
        )
        points = placed(table, "task", tasks, dodge="panel")
        estimates(ax, points, ["accuracy", "ci_low", "ci_high"], key)
        for y, task in enumerate(tasks):
            ax.vlines(study.scale_of(task).chance, y - 0.5, y + 0.5, "0.6", linewidth=0.7, zorder=0)
        ax.set_xlim(0, 1.02)
    return frame.figure


def plot_odds_ratios(
    ratings: pd.DataFrame,
    study: Study,
    task: str = "",
    *,
    reference: str = "",
    figsize: Size | None = None,
    palette: Palette | None = None,
    title: str | None = None,
    fig: Target | None = None,
    **options: Any,
) -> Target | None:
    """Draw the odds of a right answer against the reference's, under each kind of error.

    Parameters
    ----------
    ratings : DataFrame
        The ratings table.
    study : Study
        The design.
    task : str, optional
        By default the judgement.
    reference : str, optional
        The panel or group with which the others are compared; by default the people.
    figsize, palette, title, fig
        The size in inches, the colours, the title, and where to draw, as in `plot_accuracy`.
    **options
        Those of `accuracy_test`.

    Returns
    -------
    Figure or None
        The figure, or `fig`. None if there is nothing to draw, and a note says why.

    Examples
    --------
    >>> il.plot_odds_ratios(ratings, study, "intent", title="Intent").get_suptitle()
    'Intent'
    """
    task = task or study.judgement
    rated = split_models(of_task(ratings, study, task), study, reference)
    table = accuracy_test(rated, study, reference=reference, **options)
    table = table.query("caveat == '' and level == 'pooled'").dropna(subset="odds_ratio")
    if table.empty:
        note("The odds ratios are not drawn: no two panels can be compared in accuracy.")
        return None
    panels = list(table["panel"].unique())
    colours = looks(rated, palette)
    markers = dict(zip(CLUSTERS, "o*d", strict=True))
    with Frame(figsize, title, fig) as frame:
        (ax,) = frame.axes(
            f"{study.labels[task]}: is the gap in accuracy more than chance?",
            [with_references(table), INTERVALS],
            cell=(12, 3.2 * len(panels) + 3),
            rows=panels,
            key={CLUSTERS[name]: {"color": "0.3", "marker": markers[name]} for name in CLUSTERS},
            labels=("Odds of a right answer, over the reference's", ""),
        )
        ax.set_xscale("log", base=2)
        for panel, rows in placed(table, "panel", panels, "clusters").groupby("panel"):
            own = {name: colours[panel] | {"marker": markers[name]} for name in CLUSTERS}
            estimates(ax, rows, ["odds_ratio", "ci_low", "ci_high"], own, by="clusters")
        ax.axvline(1, **GUIDE)
        ax.set_xlim(min(ax.get_xlim()[0], 0.45), max(ax.get_xlim()[1], 2.2))
        ax.xaxis.set_major_formatter("{x:.2g}")
        ax.locator_params("x", numticks=5)
    return frame.figure
