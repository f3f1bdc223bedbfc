"""The one figure that notebooks 10 and 11 share: estimates with their intervals."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure

from ironylab.figures.theme import COLOURS


def plot_intervals(table: pd.DataFrame, measures: Mapping[str, str], title: str) -> Figure:
    """Draw estimates with their intervals, in a grid of blocks by measures.

    Parameters
    ----------
    table : DataFrame
        ``block``, ``label``, and each measure with its ``_low`` and ``_high``. A row whose ``kind``
        is "human" is green, with a dotted line through it.
    measures : dict
        The measures' columns, with their axes' labels.
    title : str
        The figure's title.

    Returns
    -------
    Figure

    Examples
    --------
    >>> from ironylab import outside
    >>> table = pd.DataFrame({"d": [1], "d_low": 0, "d_high": 2, "block": "Tweets", "label": "A"})
    >>> outside.plot_intervals(table, {"d": "Sensitivity"}, "Made up").axes[0].get_xlabel()
    'Sensitivity'
    """
    table = table.assign(kind=table.get("kind", "model"))
    blocks = table.groupby("block", sort=False)
    figure, grid = plt.subplots(
        blocks.ngroups,
        len(measures),
        figsize=(7.2, 0.9 + 0.4 * blocks.ngroups + 0.19 * len(table)),
        height_ratios=blocks.size(),
        sharex="col",
        sharey="row",
        squeeze=False,
    )
    for axes, (block, rows) in zip(grid, blocks, strict=True):
        places = range(len(rows))
        colours = rows["kind"].map(COLOURS).tolist()
        for ax, (measure, label) in zip(axes, measures.items(), strict=True):
            ax.axvline(50 if measure == "accuracy" else 0, color="0.8", zorder=0)
            ax.hlines(places, rows[f"{measure}_low"], rows[f"{measure}_high"], colors=colours)
            ax.scatter(rows[measure], places, color=colours, s=20)
            for value in rows.loc[rows["kind"] == "human", measure]:
                ax.axvline(value, color=COLOURS["human"], linestyle=":")
            ax.set(xlabel=label, yticks=places, yticklabels=rows["label"])
            ax.set_ylim(len(rows) - 0.5, -0.5)
            ax.label_outer()
        axes[0].set_title(block, loc="left")
    figure.suptitle(title)
    return figure
