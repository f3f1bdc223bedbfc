"""The interaction plot of a design with factors."""

from itertools import cycle
from typing import Any

import pandas as pd
import seaborn as sns

from ironylab.analysis.study_models import study_models
from ironylab.errors import note
from ironylab.figures.frame import Frame, Look, Size, Target, wrap
from ironylab.figures.marks import REAL, Palette, lines_with_intervals, recoloured
from ironylab.prose import listing
from ironylab.study import Study

# Neither green nor purple, which mean people and models. Colour-blind readers can tell them apart.
LEVELS = ["#0173b2", "#d55e00", "#262626", "#de8f05", "#56b4e9", "#949494"]


def plot_interaction(
    ratings: pd.DataFrame,
    study: Study,
    task: str = "",
    *,
    means: pd.DataFrame | None = None,
    figsize: Size | None = None,
    palette: Palette | None = None,
    title: str | None = None,
    fig: Target | None = None,
    **options: Any,
) -> Target | None:
    """Draw the marginal mean of each cell of a design with factors, in a plot for each panel.

    The last factor runs along the x axis, and the others make the lines. Parallel lines mean that
    the factors simply add.

    Parameters
    ----------
    ratings : DataFrame
        The ratings table.
    study : Study
        The design.
    task : str, optional
        By default the judgement.
    means : DataFrame, optional
        The table ``marginal_means``, or ``means`` of `study_models`, which saves fitting again.
    figsize, palette, title, fig
        As in `plot_accuracy`, except that the palette's names are the levels that make the lines.
    **options
        Those of `study_models`.

    Returns
    -------
    Figure or None
        The figure, or `fig`. None if there is nothing to draw, and a note says why.

    Examples
    --------
    >>> il.plot_interaction(people, study) is None  # the paper's design has no factors
    True
    """
    task = task or study.judgement
    if not study.factors:
        note("The interaction plot is skipped: the design has no factors.")
        return None
    if means is None:
        means = study_models(ratings, study, tasks=[task], **options).means
    # A mean that averages over some factor is of no one condition.
    cells = means[(means["task"] == task) & means["condition"].isin(study.conditions)]
    if cells.empty:
        note(f"The interaction plot of {task} is skipped: no fit has marginal means.")
        return None

    *others, across = study.factors
    levels = study.factors[across]
    points = cells[["panel", "mean", "ci_low", "ci_high"]]
    of_cell = [study.conditions[name].levels for name in cells["condition"]]
    points["x"] = [levels.index(level[across]) for level in of_cell]
    points["line"] = [", ".join(level[factor] for factor in others) for level in of_cell]
    lines = _looks(list(points["line"].unique()), palette)
    key = {f"{listing(others).capitalize()}: {name}": look for name, look in lines.items() if name}

    scale = study.scale_of(task)
    measure = "Share of yes" if scale.is_yes_no else f"Mean, from {scale.low} to {scale.high}"
    panels = points.groupby("panel", sort=False)
    with Frame(figsize, title, fig) as frame:
        axes = frame.axes(
            f"{study.labels[task]}, by {listing(study.factors)}",
            [cells, "Marginal means with 95% intervals"],
            headings=[panel for panel, _ in panels],
            cell=(max(12, 4 * len(levels)), 14),
            key=key,
            labels=(across.capitalize(), measure),
            sharex=True,
            sharey=True,
        )
        names = [wrap(level, frame.cell_width / len(levels)) for level in levels]
        for ax, (_, own) in zip(axes, panels, strict=True):
            lines_with_intervals(ax, own, lines, by="line")
            ax.set_xticks(range(len(levels)), names)
            ax.set_xlim(-0.5, len(levels) - 0.5)
    return frame.figure


def _looks(lines: list[str], palette: Palette | None) -> dict[str, Look]:
    names = [[line, *line.split(", ")] for line in lines]
    colours = recoloured(sns.color_palette(LEVELS, len(lines)), names, palette)
    found = {}
    for line, colour, marker in zip(lines, colours, cycle(REAL), strict=False):
        found[line] = {"color": colour, "marker": marker, "linestyle": "-"}
    return found
