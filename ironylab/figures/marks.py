"""Each panel's colour and marker, and the marks that several figures share."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, cycle, islice
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.colors import to_hex

from ironylab.errors import StudyError, note
from ironylab.figures.frame import Look
from ironylab.figures.theme import COLOURS
from ironylab.prose import listing

# A seaborn palette's name; a colour for each panel in turn; or colours by panel, group or kind.
type Palette = str | Sequence[Any] | Mapping[str, Any]

INTERVALS = "Lines are 95% intervals"
GUIDE: Look = {"color": "0.75", "linewidth": 0.7, "zorder": 0}
SHADES = {
    "human": [COLOURS["human"], "#0d4022", "#8fce8f"],
    "model": [COLOURS["model"], "#a45fc0", "#b0307f", "#2f2a8f", "#7f8ce0", "#34124d", "#d98fc6"],
}
REAL, SIMULATED = "osDPXph", "^v<>"  # so that the two never share a marker


def looks(ratings: pd.DataFrame, palette: Palette | None) -> dict[str, Look]:
    """A colour and marker for each panel, in order. By default people are green, models purple.

    No two panels have both in common.
    """
    panels = ratings.drop_duplicates("panel").reindex(columns=["panel", "group", "kind", "source"])
    shades = {kind: cycle(colours) for kind, colours in SHADES.items()}
    ours = [next(shades[kind]) for kind in panels["kind"]]
    colours = recoloured(ours, panels.to_numpy().tolist(), palette)

    real, simulated = cycle(REAL), cycle(SIMULATED)
    found: dict[str, Look] = {}
    for panel, source, colour in zip(panels["panel"], panels["source"], colours, strict=True):
        taken = [look["marker"] for look in found.values() if look["color"] == colour]
        shapes = islice(simulated if source == "simulated" else real, len(REAL))
        numeral = f"${len(found) + 1}$"  # once a colour has used up the shapes
        marker = next((shape for shape in shapes if shape not in taken), numeral)
        found[panel] = {"color": colour, "marker": marker}
    return found


def as_lines(looks: Mapping[str, Look], names: Iterable[str]) -> dict[str, Look]:
    """The looks of these series, for a legend of lines."""
    return {name: looks[name] | {"linestyle": "-"} for name in names}


def recoloured(
    ours: Sequence[Any], names: Sequence[Sequence[Any]], palette: Palette | None
) -> list[str]:
    """The colour of each series: the palette's for the first of its `names` there, or else ours."""
    if palette is None:
        return [to_hex(colour) for colour in ours]
    if not isinstance(palette, Mapping):
        return list(sns.color_palette(palette, len(ours)).as_hex())

    known = [name for name in dict.fromkeys(chain(*names)) if isinstance(name, str) and name]
    unknown = [name for name in palette if name not in known]
    advice = f"The names in this figure are {listing(map(repr, known), 20)}."
    if len(unknown) == len(palette):
        raise StudyError(f"The palette matches nothing: it has {listing(unknown)}. {advice}")
    misspelt = [name for name in unknown if name not in COLOURS]
    if misspelt:
        note(f"The palette's {listing(map(repr, misspelt))} went unused. {advice}")

    colours = []
    for colour, own in zip(ours, names, strict=True):
        chosen = [palette[name] for name in own if name in palette]
        colours.append(to_hex(chosen[0] if chosen else colour))
    return colours


def mapped(looks: Mapping[str, Look], by: str = "panel") -> dict[str, Any]:
    """The arguments that make seaborn draw each value of the column `by` in its look."""
    colours = {name: look["color"] for name, look in looks.items()}
    markers = {name: look["marker"] for name, look in looks.items()}
    return {"hue": by, "style": by, "palette": colours, "markers": markers, "legend": False}


@contextmanager
def labels_kept(ax: Axes) -> Iterator[None]:
    """Seaborn would name unlabelled axes after our columns."""
    x = ax.get_xlabel()
    y = ax.get_ylabel()
    yield
    ax.set(xlabel=x, ylabel=y)


def lines_with_intervals(
    ax: Axes, means: pd.DataFrame, looks: Mapping[str, Look], by: str = "panel"
) -> None:
    """A line of `mean` over `x` for each value of `by`, with bars from `ci_low` to `ci_high`."""
    order = means[by].map(list(looks).index)
    step = min(0.05, 0.4 / len(looks))  # set apart, so that no interval hides another
    means = means.assign(x=means["x"] + step * (order - (len(looks) - 1) / 2))
    with labels_kept(ax):
        how = {"dashes": False, "markeredgewidth": 0, "errorbar": None}
        sns.lineplot(means, x="x", y="mean", ax=ax, **how, **mapped(looks, by))
    colours = [looks[name]["color"] for name in means[by]]
    ax.vlines(means["x"], means["ci_low"], means["ci_high"], colours, linewidth=0.7)


def estimates(
    ax: Axes, table: pd.DataFrame, x: Sequence[str], looks: Mapping[str, Look], by: str = "panel"
) -> None:
    """Points at the column `y` with their intervals. `x` names the estimate, and its two ends."""
    point, low, high = x
    table = table.dropna(subset=point)
    if table.empty:
        return
    colours = [looks[name]["color"] for name in table[by]]
    width = 0.7 * plt.rcParams["lines.linewidth"]
    ax.hlines(table["y"], table[low], table[high], colours, linewidth=width)
    with labels_kept(ax):
        sns.scatterplot(table, x=point, y="y", ax=ax, linewidth=0, zorder=3, **mapped(looks, by))


def placed(table: pd.DataFrame, column: str, rows: Sequence[str], dodge: str = "") -> pd.DataFrame:
    """The table with `y`: the place of its `column` among `rows`, spread by the column `dodge`."""
    table = table[table[column].isin(rows)]
    y = table[column].map(list(rows).index).astype(float)
    if dodge:
        place, names = pd.factorize(table[dodge])
        y += 0.95 * ((place + 1) / (len(names) + 1) - 0.5)
    return table.assign(y=y)
