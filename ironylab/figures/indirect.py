"""The figures on indirect speech: mean plausibility, and models beside people."""

import numpy as np
import pandas as pd
import seaborn as sns

from ironylab.figures.frame import Frame, Size, Target
from ironylab.figures.marks import Palette, estimates, looks, mapped, placed

__all__ = ["plot_means", "plot_printed_items"]

READINGS = ["indirect", "literal", "distractor_1", "distractor_2"]
SCALE = range(1, 6)


def plot_means(
    summary: pd.DataFrame,
    *,
    figsize: Size | None = None,
    palette: Palette | None = None,
    title: str | None = None,
    fig: Target | None = None,
) -> Target:
    """Draw each panel's mean plausibility, by type of scenario and interpretation.

    Parameters
    ----------
    summary : DataFrame
        ``panel``, ``kind``, ``source``, ``scenario_type``, ``interpretation``, ``mean`` and ``sd``.
    figsize, palette, title, fig : optional
        As in ``il.plot_condition_means``.

    Returns
    -------
    Figure
        The figure, or `fig`.

    Examples
    --------
    >>> from ironylab.figures import indirect
    >>> from ironylab import published
    >>> table_2 = published.table("indirit_table2_human").assign(panel="People", kind="human")
    >>> len(indirect.plot_means(table_2).axes)
    3
    """
    summary = summary.assign(low=summary["mean"] - summary["sd"])
    summary["high"] = summary["mean"] + summary["sd"]
    key = looks(summary, palette)
    types = summary.groupby("scenario_type")
    with Frame(figsize, title, fig) as frame:
        axes = frame.axes(
            "Is the intended reading rated the most plausible?",
            [summary, "Lines are one standard deviation over scenarios"],
            [f"{name.replace('_', '-').capitalize()} scenarios" for name, _ in types],
            cell=(12, len(READINGS) * (0.45 * len(key) + 1.2)),
            rows=[name.replace("_", " ").capitalize() for name in READINGS],
            key=key,
            labels=("Mean plausibility", ""),
            sharex=True,
            sharey=True,
        )
        for ax, (_, rows) in zip(axes, types, strict=True):
            points = placed(rows, "interpretation", READINGS, dodge="panel")
            estimates(ax, points, ["mean", "low", "high"], key)
            ax.set_xticks(SCALE)
    return frame.figure


def plot_printed_items(
    both: pd.DataFrame,
    *,
    figsize: Size | None = None,
    palette: Palette | None = None,
    title: str | None = None,
    fig: Target | None = None,
) -> Target:
    """Draw each model's ratings against people's means, a mark for each interpretation.

    Parameters
    ----------
    both : DataFrame
        A model's ``panel``, ``source`` and ``rating``, beside the mean rating of the ``people``.
    figsize, palette, title, fig : optional
        As in ``il.plot_condition_means``.

    Returns
    -------
    Figure
        The figure, or `fig`.

    Examples
    --------
    >>> from ironylab.figures import indirect
    >>> both = pd.DataFrame({"rating": [1, 5], "people": [1.5, 4.5], "panel": "Made up"})
    >>> indirect.plot_printed_items(both.assign(source="simulated")).axes[0].get_title()
    'Made up'
    """
    jitter = np.random.default_rng(0).uniform(-0.15, 0.15, len(both))
    both = both.assign(kind="model", rating=both["rating"] + jitter).reset_index(drop=True)
    key = looks(both, palette)
    with Frame(figsize, title, fig) as frame:
        axes = frame.axes(
            "A model that rates as people do lies on the diagonal",
            [both],
            list(key),
            cell=(11, 12),
            labels=("People's mean rating", "Model's rating, jittered"),
            sharex=True,
            sharey=True,
        )
        for ax, panel in zip(axes, key, strict=True):
            ax.plot(SCALE, SCALE, color="0.8", zorder=0)
            rows = both[both["panel"] == panel]
            sns.scatterplot(rows, x="people", y="rating", alpha=0.8, ax=ax, **mapped(key))
            ax.set(xticks=SCALE, yticks=SCALE, xlabel="", ylabel="")
    return frame.figure
