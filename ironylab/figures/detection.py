"""Figures of sensitivity and bias, and of ROC curves."""

from typing import Any

import pandas as pd
import seaborn as sns

from ironylab.analysis.detection import signal_detection
from ironylab.analysis.roc import roc_curves
from ironylab.analysis.trials import Midpoint, trials
from ironylab.errors import note
from ironylab.figures.frame import Frame, Size, Target
from ironylab.figures.marks import (
    GUIDE,
    INTERVALS,
    Palette,
    as_lines,
    estimates,
    looks,
    mapped,
    placed,
)
from ironylab.ratings import of_task, split_models
from ironylab.study import Study

MEASURES = {
    "d_prime": "Sensitivity d′ (0 is guessing)",
    "criterion": "Criterion c (below 0 leans to yes)",
}


def plot_detection(
    ratings: pd.DataFrame,
    study: Study,
    task: str = "",
    *,
    figsize: Size | None = None,
    palette: Palette | None = None,
    title: str | None = None,
    fig: Target | None = None,
    **options: Any,
) -> Target | None:
    """Draw each panel's d′ and c on one task, with real models by name.

    Parameters
    ----------
    ratings : DataFrame
        The ratings table.
    study : Study
        The design.
    task : str, optional
        By default the judgement.
    figsize, palette, title, fig
        The size in inches, the colours, the title, and where to draw, as in `plot_accuracy`.
    **options
        Those of `signal_detection`.

    Returns
    -------
    Figure or None
        The figure, or `fig`. None if there is nothing to draw, and a note says why.

    Examples
    --------
    >>> figure = il.plot_detection(ratings, study, palette={"human": "black"}, threshold=0.6)
    >>> figure.axes[0].get_yticklabels()[-1].get_text()
    'Simulated models (en)'
    """
    task = task or study.judgement
    rated = split_models(of_task(ratings, study, task), study)
    table = signal_detection(rated, study, **options).query("rater == 'all'")
    if table["d_prime"].isna().all():
        return None  # the analysis has said why
    table = placed(table, "panel", list(table["panel"]))
    key = looks(rated, palette)
    with Frame(figsize, title, fig) as frame:
        axes = frame.axes(
            f"{study.labels[task]}: telling cases apart, and leaning to yes",
            [table, INTERVALS],
            headings=list(MEASURES.values()),
            cell=(6, 2.3 * len(table) + 1),
            rows=list(table["panel"]),
            sharey=True,
        )
        sound = table["status"] == "ok"
        for ax, measure in zip(axes, MEASURES, strict=True):
            estimates(ax, table[sound], [measure, f"{measure}_low", f"{measure}_high"], key)
            for row in table[~sound].itertuples():
                frame.remark(ax, row.y, row.status)
            ax.axvline(0, **GUIDE)
    return frame.figure


def plot_roc(
    ratings: pd.DataFrame,
    study: Study,
    task: str = "",
    *,
    reference: str = "",
    threshold: float = 0.5,
    midpoint: Midpoint = "half",
    figsize: Size | None = None,
    palette: Palette | None = None,
    title: str | None = None,
    fig: Target | None = None,
) -> Target | None:
    """Draw each panel's ROC curve on one task, with a mark at the threshold.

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
    threshold, midpoint
        What counts as yes, as in `trials`.
    figsize, palette, title, fig
        The size in inches, the colours, the title, and where to draw, as in `plot_accuracy`.

    Returns
    -------
    Figure or None
        The figure, or `fig`. None if there is nothing to draw, and a note says why.

    Examples
    --------
    >>> il.plot_roc(people, study).axes[0].get_ylabel()
    'Hit rate'
    """
    task = task or study.judgement
    rated = split_models(of_task(ratings, study, task), study, reference)
    curves = roc_curves(rated, study)
    if curves.empty:
        note(f"The ROC curves are not drawn: {task} needs both signal and noise trials.")
        return None
    key = as_lines(looks(rated, palette), curves["panel"].unique())
    origins = curves.drop_duplicates("panel").assign(false_alarm_rate=0.0, hit_rate=0.0)
    shares = trials(rated, study, threshold, midpoint).pivot_table("yes", "panel", "signal")
    marks = shares.rename(columns={False: "false_alarm_rate", True: "hit_rate"}).loc[list(key)]
    with Frame(figsize, title, fig) as frame:
        (ax,) = frame.axes(
            f"{study.labels[task]}: the higher a curve bows, the more the ratings tell",
            [curves, f"Marks are at the threshold of {threshold:.2g}, and the diagonal is chance"],
            cell=(12, 22),
            key=key,
        )
        how = {"x": "false_alarm_rate", "y": "hit_rate", "ax": ax, **mapped(key)}
        ax.axline((0, 0), slope=1, **GUIDE)
        points = pd.concat([origins, curves], ignore_index=True)
        sns.lineplot(points, estimator=None, sort=False, **how | {"style": None})
        sns.scatterplot(marks.reset_index(), zorder=3, linewidth=0, **how)
        ax.set(xlabel="False-alarm rate", ylabel="Hit rate", xlim=(-0.03, 1.03), ylim=(-0.03, 1.03))
    return frame.figure
