"""One plot of the vector field: the shifts as arrows, between the two directions that matter.

The `shifts` are rows of `vectors`, each with its `colour`.
"""

from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke

from ironylab.figures.frame import Frame, Look, inches, small_type
from ironylab.figures.marks import GUIDE

PALE = 0.45  # the opacity of the arrows that are only context


def frame_field(ax: Axes, shifts: pd.DataFrame, strong: pd.DataFrame) -> None:
    """Make room for all the tips and the intervals of the `strong`, and draw the two directions."""
    x = pd.concat([shifts["delta_task"], strong["task_low"], strong["task_high"]])
    y = pd.concat([shifts["delta_irony"], strong["irony_low"], strong["irony_high"]])
    # Never closer than this, so that slight shifts look slight.
    ax.set_xlim(min(x.min(), -0.05) - 0.03, max(x.max(), 0.4) + 0.03)
    ax.set_ylim(min(y.min(), -0.25) - 0.08, max(y.max(), 0.1) + 0.03)
    ax.axvline(0, **GUIDE)
    ax.axhline(0, **GUIDE)
    ax.plot([0, 1], [0, -1], linestyle="--", **GUIDE)


def name_directions(ax: Axes) -> None:
    """Write along the flat and the diagonal direction what an arrow there means."""
    right, bottom = ax.get_xlim()[1], ax.get_ylim()[0]
    font: Look = {"size": small_type(), "color": "0.4", "style": "italic", "in_layout": False}
    ax.text(right, 0.01, "decoupled", ha="right", va="bottom", **font)
    along = 0.6 * min(right, -bottom)
    slanted: Look = {"rotation": -45, "rotation_mode": "anchor", "transform_rotates_text": True}
    ax.text(along, -along - 0.025, "coupled", ha="center", va="top", **font, **slanted)


def draw_pale(ax: Axes, shifts: pd.DataFrame) -> None:
    for row in shifts.itertuples():
        x, y = [0, row.delta_task], [0, row.delta_irony]
        ax.plot(x, y, color=row.colour, linewidth=0.6, alpha=PALE, zorder=1)


def draw_strong(ax: Axes, shifts: pd.DataFrame) -> None:
    """Bold arrows, each with the intervals of its tip as a cross."""
    x, y = shifts["delta_task"], shifts["delta_irony"]
    colour = shifts["colour"].tolist()
    ax.hlines(y, shifts["task_low"], shifts["task_high"], colour, linewidth=0.7, zorder=3)
    ax.vlines(x, shifts["irony_low"], shifts["irony_high"], colour, linewidth=0.7, zorder=3)
    origin = np.zeros(len(shifts))
    to_scale: dict[str, Any] = {"angles": "xy", "scale_units": "xy", "scale": 1}
    shaft: dict[str, Any] = {"units": "inches", "width": plt.rcParams["font.size"] / 280}
    ax.quiver(origin, origin, x, y, color=colour, zorder=4, **to_scale, **shaft)


def draw_tips(ax: Axes, shifts: pd.DataFrame, tips: Mapping[str, Look]) -> None:
    """The mark that tells each arrow's condition."""
    for row in shifts.itertuples():
        look: Look = tips[str(row.condition)] | {"color": row.colour}
        ax.plot(row.delta_task, row.delta_irony, zorder=2, **look)


def label_tips(ax: Axes, shifts: pd.DataFrame, label: str, frame: Frame) -> None:
    """Write `label` by each arrow's tip."""
    left, right = ax.get_xlim()
    bottom, top = ax.get_ylim()
    font: dict[str, Any] = {"size": small_type(), "weight": "bold"}
    length = (inches(label, **font) + 0.1) / frame.cell_width * (right - left)
    line = 1.3 * frame.em / frame.cell_height * (top - bottom)
    written: list[float] = []
    for row in shifts.itertuples():
        x, y = row.delta_task, row.delta_irony
        # Inside the wedge between the two directions, where their names are not.
        is_steep = y < -0.5 * abs(x) and y < -2 * line
        side = 1 if is_steep and x + length < right else -1
        if any(abs(y + side * line - other) < line for other in written):
            continue  # one label serves two arrows that end together
        written.append(y + side * line)
        start = min(x, right - length)
        ax.annotate(
            label,
            (start, y),
            (3, 4 * side),
            textcoords="offset points",
            va="bottom" if side > 0 else "top",
            color=row.colour,
            in_layout=False,
            path_effects=[withStroke(linewidth=2, foreground="white")],
            zorder=5,
            **font,
        )
