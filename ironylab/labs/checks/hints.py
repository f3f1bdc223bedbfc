"""What the checks share: reading a beginner's answer, and comparing it with ours."""

import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from ironylab.labs.display import sign
from ironylab.prose import listing

type Check = Callable[..., str]
type Formula = Callable[..., Any]
type Point = tuple[float | str, float]


class Hint(Exception):
    """The answer is wrong, and the message says how to go on."""


class Blank(Exception):
    """There is no answer yet."""


def refuse_blank(name: str, value: Any) -> None:
    parts = value if isinstance(value, dict) else {name: value}
    if dots := [f"`{part}`" for part, given in parts.items() if given is ...]:
        raise Blank(f"Put your answer in place of the three dots for {listing(dots, 4)}.")


def as_number(name: str, value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or math.isnan(value):
        raise Hint(
            f"`{name}` is `{value!r:.40}`, and should be one number, like `0.5`: with a point, and "
            "without quotation marks."
        )
    return float(value)


def as_texts(name: str, value: Any, keys: Iterable[str]) -> dict[str, str]:
    """A dictionary's texts under these keys, without stray spaces."""
    if not isinstance(value, dict):
        raise Hint(f"Keep the braces of `{name}` and the names in them; replace only the dots.")
    texts = {}
    for key in keys:
        if key not in value:
            raise Hint(f"`{name}` has lost its line for `{key}`; put it back.")
        if not isinstance(value[key], str) or not value[key].strip(" ."):
            raise Hint(f"`{key}` needs some words, between quotation marks.")
        texts[key] = value[key].strip()
    return texts


def choices(name: str, value: Any, allowed: list[str], key: Mapping[str, tuple[str, str]]) -> None:
    """`key` has the right choice for each line, and the hint for any other."""
    for line, text in as_texts(name, value, key).items():
        text = text.strip(".'‘’“”")
        if text.lower() not in allowed:
            raise Hint(f"For `{line}`, write one of these: {', '.join(allowed)}.")
        if text.lower() != key[line][0]:
            place = f"`{line}`" if line == name else f"`{line}` in `{name}`"
            raise Hint(f"Look again at {place}. {key[line][1]}")


def near(name: str, value: Any, right: float, hint: str) -> None:
    """Accept the right number, also if it was worked out from numbers with two decimals."""
    given = as_number(name, value)
    if not math.isclose(given, right, abs_tol=0.0101, rel_tol=0.004):
        raise Hint(f"`{name}` is {given:.3g}. {hint}")


def behaves(
    name: str, function: Any, cases: Sequence[tuple[float, ...]], right: Formula, hint: str
) -> None:
    """Compare a student's function with the right one, and show a case in which they differ."""
    if not callable(function):
        raise Hint(f"`{name}` should be a function: keep the line that begins with `def`.")
    for case in cases:
        call = f"{name}({', '.join(map(str, case))})"
        try:
            result = function(*case)
        except Exception as error:  # whatever a beginner's code does, it deserves a sentence
            raise Hint(f"`{call}` stops with a {type(error).__name__}: {error}.") from None
        if result is ...:
            raise Blank(f"In `{name}`, put your formula in place of the three dots after `return`.")
        if result is None:
            raise Hint(f"`{name}` gives nothing back. Its formula must follow the word `return`.")
        if not math.isclose(as_number(call, result), right(*case), abs_tol=1e-3):
            raise Hint(f"`{call}` gives {result:.4g}, not {right(*case):.4g}. {hint}")


def plotted(
    name: str, ax: Any, plot: Formula, table: pd.DataFrame, title: str, hint: str, **columns: str
) -> None:
    """Compare a plot's points with those of our own. Only then is it signed with their sources."""
    if not isinstance(ax, Axes):
        raise Hint(f"`{name}` should be what the seaborn function returns: `{name} = sns.…(…)`.")
    if ax.get_legend():
        sns.move_legend(ax, "center left", bbox_to_anchor=(1, 0.5))  # or it looks like more dots
    theirs, ours = _points(ax), _points(plot(table, **columns, ax=Figure().subplots()))
    if set().union(*theirs) != set().union(*ours):
        raise Hint(f"These are not the right points. {hint}")
    if theirs != ours:
        raise Hint(f'The points are right. Now colour them with `hue="{columns["hue"]}"`.')
    if not ax.figure.figure.get_label():
        sign(ax.figure.figure, title, table)


def _points(ax: Axes) -> set[frozenset[Point]]:
    """The points of a scatter plot or a point plot, grouped by their colours."""
    marks: list[tuple[Any, np.ndarray]] = []
    for dots in ax.collections:
        colours = itertools.cycle(dots.get_facecolor())
        marks += zip(colours, np.asarray(dots.get_offsets()), strict=False)
    for line in ax.lines:
        if line.get_marker() != "None":  # those without are error bars
            marks += [(line.get_color(), point) for point in np.asarray(line.get_xydata())]
    categories = ax.xaxis.get_major_formatter() if ax.xaxis.have_units() else None
    groups = defaultdict(set)
    for colour, (x, y) in marks:
        if math.isfinite(x + y):
            across = categories(round(x)) if categories else round(x, 6)
            groups[to_hex(colour)].add((across, round(y, 6)))
    return set(map(frozenset, groups.values()))
