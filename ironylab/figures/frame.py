"""The frame of the library's figures: a title, a legend, axes, and the sources underneath.

Every size follows rcParams, and text is wrapped to the width that the figure really has.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from math import ceil
from typing import Any, Self

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path

from ironylab.figures.theme import chinese_font
from ironylab.prose import credit

type Size = tuple[float, float | None]  # inches; without a height, it is what the content needs
type Look = dict[str, Any]  # the properties of a Line2D
type Target = Figure | SubFigure

SMALLEST_TYPE = 5  # points
TIGHT: Look = {
    "columnspacing": 0.7,
    "handletextpad": 0.4,
    "labelspacing": 0.25,
    "handlelength": 1.2,
    "borderpad": 0,
    "borderaxespad": 0.1,
}


class _Figure(Figure):
    def savefig(self, *arguments: Any, **options: Any) -> None:
        """With TrueType fonts, since journals refuse matplotlib's default of Type 3."""
        with plt.rc_context({"pdf.fonttype": 42, "ps.fonttype": 42}):
            super().savefig(*arguments, **options)


def small_type() -> float:
    """The size of sources and remarks, in points."""
    return 0.86 * plt.rcParams["font.size"]


def inches(text: str, **font: Any) -> float:
    """The width of a text's longest line."""
    properties = FontProperties(**font)
    points = 0.0
    for line in text.split("\n"):
        width, _, _ = text_to_path.get_text_width_height_descent(line, properties, False)
        points = max(points, width)
    return 1.03 * points / 72  # hinting makes drawn text a little wider


def wrap(text: str, width: float, **font: Any) -> str:
    """The text in lines of at most `width` inches, broken at spaces and after hyphens.

    Matplotlib's own wrapping comes after the layout, which would leave no room for the lines.
    """
    lines = []
    for paragraph in text.splitlines():
        lines.append("")
        for piece in re.split(r"(?<=[ -])", paragraph):
            if lines[-1] and inches((lines[-1] + piece).strip(), **font) > width:
                lines.append("")
            lines[-1] += piece
    return "\n".join(line.strip() for line in lines)


class Frame(ExitStack):
    """Use it in a `with` block: ask for `axes`, draw on them, and return `figure`."""

    width: float
    height: float | None
    figure: Target
    body: SubFigure

    def __init__(self, figsize: Size | None, title: str | None, fig: Target | None) -> None:
        super().__init__()
        self.title = title
        self.fig = fig
        self.em = plt.rcParams["font.size"] / 72  # the height of the font, in inches
        usual_width, usual_height = plt.rcParams["figure.figsize"]
        size = (fig.bbox.width / fig.dpi, fig.bbox.height / fig.dpi) if fig else figsize
        self.width, self.height = size or (usual_width, None)
        self.least_height = 0 if figsize else usual_height

    def __enter__(self) -> Self:
        # Matplotlib's own sizes suit a screen. These follow the font, unless the user has set them.
        size = plt.rcParams["font.size"]
        for_print: dict[Any, Any] = {
            "lines.markersize": size / 2,
            "lines.linewidth": size / 7,
            "axes.titlesize": size,
            "axes.titlepad": size / 2,
            "legend.frameon": False,
        }
        ours: dict[Any, Any] = {
            "font.family": list(dict.fromkeys([*plt.rcParams["font.family"], *chinese_font()])),
            "text.parse_math": False,  # a $ in a name is only a $
        }
        for name, value in for_print.items():
            if plt.rcParams[name] == plt.rcParamsDefault[name]:
                ours[name] = value
        self.enter_context(plt.rc_context(ours))
        return self

    def axes(
        self,
        title: str,
        sources: Iterable[pd.DataFrame | str],
        headings: Sequence[str] = ("",),
        cell: tuple[float, float] = (12, 16),
        rows: Sequence[str] = (),
        key: Mapping[str, Look] = {},
        labels: tuple[str, str] = ("", ""),
        **shared: Any,
    ) -> list[Axes]:
        """An axes under each of `headings`, with room for `cell` (in heights of the font) in each.

        `rows` are names for y = 0, 1, … from the top, `key` is the legend, and `labels` are those
        of x and y that all the axes share. `shared` goes to `subplots`.
        """
        room = self.width - 1.5 * self.em
        big = {
            "size": plt.rcParams["figure.titlesize"],
            "weight": plt.rcParams["figure.titleweight"],
        }
        head = wrap(title if self.title is None else self.title, room, **big)
        foot = wrap(credit(*sources), room, size=small_type())
        key_columns = self._key_columns(list(key), room)

        # What the title, the legend, the labels and the sources leave to the axes.
        text_lines = 1.4 * len(head.splitlines()) + 1.05 * len(foot.splitlines())
        key_lines = 1.35 * ceil(len(key) / key_columns)
        outside = (text_lines + key_lines + 4) * self.em
        self.row_type = FontProperties(size=plt.rcParams["ytick.labelsize"]).get_size_in_points()
        names, names_height = self._wrapped(rows)
        margin = max(map(inches, names)) + self.em if rows else 4 * self.em
        columns = self._columns(len(headings), cell, room - margin, outside)
        self.cell_width = (room - margin) / columns - self.em

        size = plt.rcParams["axes.titlesize"]
        headings = [wrap(heading, self.cell_width, size=size) for heading in headings]
        above = 1.3 * self.em * max(len(heading.splitlines()) for heading in headings)
        down = ceil(len(headings) / columns)
        needed = outside + down * (above + max(cell[1] * self.em, names_height))
        height = self.height or max(self.least_height, needed)
        self.cell_height = (height - outside) / down - above
        # In a height that the user has fixed, smaller names are better than overlapping ones.
        while self.height and names_height > self.cell_height and self.row_type > SMALLEST_TYPE:
            self.row_type -= 0.25
            names, names_height = self._wrapped(rows)

        self._open(height)
        if head:
            self.figure.suptitle(head, x=0.01, ha="left")
        self.figure.supxlabel(foot, x=0.01, ha="left", alpha=0.75, size=small_type())
        axes = self._grid(len(headings), columns, shared)
        for ax, heading in zip(axes, headings, strict=True):
            ax.set_title(heading)
            if rows:
                _name_rows(ax, names, self.row_type)
        self._label(axes, *labels, margin)
        self._legend(key, key_columns)
        return axes

    def remark(self, ax: Axes, y: float, text: str) -> None:
        """Say why a row has no estimate."""
        size = min(small_type(), self.row_type)
        lines = wrap(text, self.cell_width, size=size)
        place: Look = {"transform": ax.get_yaxis_transform(), "ha": "right", "va": "center"}
        ax.text(0.98, y, lines, size=size, alpha=0.7, linespacing=0.9, **place)

    def _wrapped(self, rows: Sequence[str]) -> tuple[list[str], float]:
        """The rows' names in two fifths of the width, and the height that they then need."""
        names = [wrap(name, 0.4 * self.width, size=self.row_type) for name in rows]
        lines = max((len(name.splitlines()) for name in names), default=0)
        return names, len(names) * lines * 1.15 * self.row_type / 72

    def _key_columns(self, names: list[str], room: float) -> int:
        """The most columns in which the legend fits."""
        widths = [inches(name, size=plt.rcParams["legend.fontsize"]) for name in names]
        for columns in range(len(names), 1, -1):
            widest = [max(column) for column in np.array_split(widths, columns)]
            if sum(widest) + columns * 2.3 * self.em <= room:
                return columns
        return 1

    def _columns(self, n: int, cell: tuple[float, float], width: float, outside: float) -> int:
        """As many as fit; or, if the height is fixed, the number that squeezes the axes least."""
        if self.height:
            choices = np.arange(1, n + 1)
            wide = width / choices / cell[0]
            tall = (self.height - outside) / np.ceil(n / choices) / cell[1]
            columns = int(choices[np.minimum(wide, tall).argmax()])
        else:
            columns = max(1, int(width / self.em // cell[0]))
        rows = ceil(n / columns)
        return ceil(n / rows)  # four plots go two and two, not three and one

    def _grid(self, n: int, columns: int, shared: dict[str, Any]) -> list[Axes]:
        axes = list(self.body.subplots(ceil(n / columns), columns, squeeze=False, **shared).flat)
        for spare in range(n, len(axes)):
            axes[spare].remove()
            axes[spare - columns].tick_params(labelbottom=True)
        return axes[:n]

    def _open(self, height: float) -> None:
        if self.fig is None:
            self.figure = plt.figure(figsize=(self.width, height), FigureClass=_Figure)
            plt.close(self.figure)  # it is returned, so pyplot must not show it a second time
        else:
            self.figure = self.fig
        self.figure.figure.set_layout_engine("constrained", h_pad=0.03, w_pad=0.03)
        self.body = self.figure.add_subfigure(self.figure.add_gridspec()[0])

    def _label(self, axes: list[Axes], x: str, y: str, margin: float) -> None:
        font = {"size": plt.rcParams["axes.labelsize"]}
        if len(axes) == 1:
            axes[0].set(xlabel=wrap(x, self.width - margin - 2 * self.em, **font), ylabel=y)
            return
        if x:
            self.body.supxlabel(wrap(x, self.width - 2 * self.em, **font), **font)
        if y:
            self.body.supylabel(y, **font)

    def _legend(self, key: Mapping[str, Look], columns: int) -> None:
        if key:
            handles = [Line2D([], [], **{"linestyle": "none", **look}) for look in key.values()]
            self.body.legend(handles, key, loc="outside upper center", ncols=columns, **TIGHT)


def _name_rows(ax: Axes, rows: Sequence[str], size: float) -> None:
    ax.set_yticks(range(len(rows)), rows, linespacing=1, size=size)
    ax.set_ylim(len(rows) - 0.5, -0.5)
    for y in range(0, len(rows), 2):
        ax.axhspan(y - 0.5, y + 0.5, color="0.5", alpha=0.08, linewidth=0, zorder=0)
