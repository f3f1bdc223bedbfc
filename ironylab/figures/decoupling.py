"""The vector field of shifts, and the coupling κ."""

from collections.abc import Sequence
from itertools import cycle, product
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.markers import CARETLEFTBASE, CARETRIGHTBASE

from ironylab.analysis.decoupling import decoupling_test, vectors
from ironylab.arguments import as_list
from ironylab.errors import StudyError, note
from ironylab.figures import arrows
from ironylab.figures.frame import Frame, Look, Size, Target
from ironylab.figures.marks import GUIDE, INTERVALS, Palette, estimates, looks, placed
from ironylab.figures.theme import COLOURS
from ironylab.prose import listing
from ironylab.ratings import MOST_ALONE, checked, pairs, real_first, split_models
from ironylab.study import Study

# What stands in place of a κ that gives no finding, by the end of its status.
REMARKS = {
    "clearly shift": "no clear shift",
    "wrong way": "wrong way",
    "slightly": "slight shift",
    "discriminate": "constant",
}
REACH = 2  # how far beyond the outermost κ the axis follows an interval


def plot_vector_field(
    ratings: pd.DataFrame,
    study: Study,
    *,
    reference: str = "",
    tasks: Sequence[str] = (),
    panels: Sequence[str] = (),
    conditions: Sequence[str] | None = None,
    by_model: bool = False,
    figsize: Size | None = None,
    palette: Palette | None = None,
    title: str | None = None,
    fig: Target | None = None,
) -> Target | None:
    """Draw an arrow for each condition: its shift in a task, against that in the judgement.

    Each panel gets a plot, beside its reference unless one is real and the other simulated. The
    design's last lie, or else its last hidden condition, is the bold arrow with a label. An arrow
    along the diagonal is coupled, and a flat one is decoupled.

    Parameters
    ----------
    ratings : DataFrame
        The ratings table.
    study : Study
        The design.
    reference : str, optional
        The panel or group with which the others are compared; by default the people.
    tasks : str or list of str, optional
        The components to put on the x axis; by default the main one.
    panels : str or list of str, optional
        Panels or real models, by name. By default all; or, for several tasks, the real ones.
    conditions : str or list of str, optional
        By default the design's mechanisms.
    by_model : bool, default False
        Take simulated models one by one too, as real ones always are.
    figsize, palette, title, fig
        The size in inches, the colours, the title, and where to draw, as in `plot_accuracy`.

    Returns
    -------
    Figure or None
        The figure, or `fig`. None if there is nothing to draw, and a note says why.

    Examples
    --------
    >>> figure = il.plot_vector_field(ratings, study, tasks="listener", panels="SmolLM3 3B")
    >>> figure.axes[0].get_xlabel()
    "Shift in listener's reaction"
    """
    rated = _one_by_one(ratings, study, reference, by_model)
    shifts = vectors(rated, study, conditions=conditions)
    if shifts.empty:
        lack = "ratings at the baseline and under a mechanism" if study.components else "two tasks"
        note(f"The vector field is skipped: it needs {lack}.")
        return None
    tasks = _listed(tasks, study.components) or [str(study.main_component)]
    plots = _plots(rated[rated["panel"].isin(shifts["panel"])], reference, panels, len(tasks))
    shown = {panel for together in plots.values() for panel in together}
    shifts = shifts[shifts["panel"].isin(shown) & shifts["task"].isin(tasks)]

    drawn = [name for name in study.conditions if name in set(shifts["condition"])]
    lie = _lie(drawn, study)
    tips = _tips([name for name in drawn if name != lie])
    is_strong = shifts["condition"].isin([lie] if lie else drawn)
    colours = {panel: look["color"] for panel, look in looks(rated, palette).items()}
    shifts["colour"] = shifts["panel"].map(colours)
    key: dict[str, Look] = {}
    for together in plots.values():
        # A panel that has a plot to itself, among others, is named by its heading.
        for panel in together if len(together) > 1 or len(plots) == 1 else []:
            key[panel] = {"color": colours[panel], "linestyle": "-", "linewidth": 2}
    key |= {study.labels[name]: tip for name, tip in tips.items()}

    judged = study.labels[study.judgement].lower()
    component = study.labels[tasks[0]].lower() if len(tasks) == 1 else "each component"
    cells = list(product(plots, tasks))
    headings = []
    for panel, task in cells:
        names = [panel] * (len(plots) > 1) + [study.labels[task]] * (len(tasks) > 1)
        headings.append("\n".join(names))
    with Frame(figsize, title, fig) as frame:
        if len(cells) == 1:
            cell = (19, 24)
        elif len(tasks) == 1 and frame.width > 45 * frame.em:
            cell = (19, 17)
        else:
            cell = (12, 11)  # four across a page, and two across a column
        axes = frame.axes(
            f"Does {judged} fall as {component} rises?",
            [
                shifts,
                f"Shifts are from “{study.labels[study.baseline]}”; crosses are 95% intervals",
            ],
            headings,
            cell=cell,
            key=key,
            labels=(f"Shift in {component}", f"Shift in {judged}"),
            sharex=True,
            sharey=True,
        )
        for ax, (panel, task) in zip(axes, cells, strict=True):
            here = shifts["panel"].isin(plots[panel]) & (shifts["task"] == task)
            arrows.frame_field(ax, shifts, shifts[is_strong])
            arrows.draw_pale(ax, shifts[here & ~is_strong])
            arrows.draw_strong(ax, shifts[here & is_strong])
            arrows.draw_tips(ax, shifts[here & shifts["condition"].isin(tips)], tips)
            if lie:
                arrows.label_tips(ax, shifts[here & is_strong], study.labels[lie], frame)
        main = tasks.index(study.main_component) if study.main_component in tasks else 0
        arrows.name_directions(axes[main])
    return frame.figure


def plot_each_model(
    ratings: pd.DataFrame,
    study: Study,
    *,
    figsize: Size | None = None,
    palette: Palette | None = None,
    title: str | None = None,
    fig: Target | None = None,
    **options: Any,
) -> Target | None:
    """Draw the vector field of each of the first twelve real models, or else of simulated ones.

    Parameters
    ----------
    ratings : DataFrame
        The ratings table.
    study : Study
        The design.
    figsize, palette, title, fig
        The size in inches, the colours, the title, and where to draw, as in `plot_accuracy`.
    **options
        Those of `plot_vector_field`.

    Returns
    -------
    Figure or None
        The figure, or `fig`. None if there is nothing to draw, and a note says why.

    Examples
    --------
    >>> il.plot_each_model(ratings, study, conditions="explicit_lie").axes[0].get_title()[:7]
    'Granite'
    """
    rated = real_first(checked(ratings, study))
    models = rated[rated["kind"] == "model"]
    if models.empty:
        note("The vector field of each model is skipped: there are no models.")
        return None
    models = models[models["source"] == models["source"].iloc[0]]
    models = models[models.groupby(["panel", "rater"], sort=False).ngroup() < MOST_ALONE]
    palette = {"model": COLOURS["model"]} if palette is None else palette
    options |= {"by_model": True, "reference": ""}  # each model stands alone
    return plot_vector_field(
        models, study, figsize=figsize, palette=palette, title=title, fig=fig, **options
    )


def plot_coupling(
    ratings: pd.DataFrame,
    study: Study,
    *,
    reference: str = "",
    by_model: bool = False,
    figsize: Size | None = None,
    palette: Palette | None = None,
    title: str | None = None,
    fig: Target | None = None,
    **options: Any,
) -> Target | None:
    """Draw κ for the main component, on the probability scale and on logits.

    Parameters
    ----------
    ratings : DataFrame
        The ratings table.
    study : Study
        The design.
    reference : str, optional
        The panel or group with which the others are compared; by default the people.
    by_model : bool, default False
        Take simulated models one by one too, as real ones always are.
    figsize, palette, title, fig
        The size in inches, the colours, the title, and where to draw, as in `plot_accuracy`.
    **options
        Those of `decoupling_test`.

    Returns
    -------
    Figure or None
        The figure, or `fig`. None if there is nothing to draw, and a note says why.

    Examples
    --------
    >>> il.plot_coupling(people, study, squeeze=0.1).axes[1].get_title()
    'On logits'
    """
    rated = _one_by_one(ratings, study, reference, by_model)
    rated = rated[rated["task"].isin([study.judgement, study.main_component])]
    table = decoupling_test(rated, study, reference=reference, **options)
    if table.empty:
        return None  # the analysis has said why
    table = table[table["task"] == study.main_component]
    if table["kappa"].isna().all():
        note(f"κ is not drawn, since no panel has one ({listing(table['status'].unique())}).")
        return None

    judged = study.labels[study.judgement].lower()
    component = study.labels[str(study.main_component)].lower()
    key = looks(rated, palette)
    table = placed(table, "panel", list(key))
    with Frame(figsize, title, fig) as frame:
        axes = frame.axes(
            f"How far {judged} falls for each unit that {component} rises",
            [table, INTERVALS],
            headings=["On the 0–1 scale", "On logits"],
            cell=(6, 2.3 * len(key) + 1),
            rows=list(key),
            labels=("Coupling κ (0 is decoupled, 1 coupled)", ""),
            sharex=True,
            sharey=True,
        )
        is_sound = table["status"].eq("ok") | table["status"].str.contains("reference")
        least = table.loc[is_sound, "kappa"].min() - REACH
        most = table.loc[is_sound, "kappa"].max() + REACH
        for ax, scale in zip(axes, ["probability", "logit"], strict=True):
            on_scale = table["scale"] == scale
            _draw_kappas(ax, table[on_scale & is_sound], key, least, most)
            for row in table[on_scale & ~is_sound].itertuples():
                why = [words for end, words in REMARKS.items() if row.status.endswith(end)]
                frame.remark(ax, row.y, why[0] if why else "undefined")
            ax.axvline(0, **GUIDE)
            ax.axvline(1, linestyle="--", **GUIDE)  # as the diagonal of the vector field
            ax.locator_params("x", steps=[1, 2, 5, 10])
    return frame.figure


def _draw_kappas(
    ax: Axes, table: pd.DataFrame, key: dict[str, Look], least: float, most: float
) -> None:
    """A ratio's interval may be vast. It is then cut short, and ends in an arrowhead."""
    low, high = table["kappa_low"].clip(lower=least), table["kappa_high"].clip(upper=most)
    estimates(ax, table.assign(low=low, high=high), ["kappa", "low", "high"], key)
    for row in table.itertuples():
        colour = key[str(row.panel)]["color"]
        if row.kappa_low < least:
            ax.plot(least, row.y, marker=CARETLEFTBASE, color=colour)
        if row.kappa_high > most:
            ax.plot(most, row.y, marker=CARETRIGHTBASE, color=colour)


def _one_by_one(
    ratings: pd.DataFrame, study: Study, reference: str, by_model: bool
) -> pd.DataFrame:
    """Real models as panels of their own and, with `by_model`, all other models too."""
    rated = checked(ratings, study)
    rated = split_models(rated.assign(whole_panel=rated["panel"]), study, reference)
    if by_model:
        whole = (rated["kind"] == "model") & (rated["panel"] == rated["whole_panel"])
        whole &= rated["panel"].str.casefold() != reference.casefold()
        # A simulated model is no likeness of the product whose printed numbers it was aimed at.
        made_up = whole & (rated["source"] == "simulated")
        numbers = rated[made_up].groupby("rater", sort=False).ngroup() + 1
        rated["panel"] = rated["panel"].mask(whole, rated["rater"])
        rated.loc[made_up, "panel"] = "Simulated model " + numbers.astype(str)
    return rated


def _listed(names: Sequence[str], known: list[str]) -> list[str]:
    names = as_list(names or [])
    for name in names:
        if name not in known:
            raise StudyError(f"There is no plot for '{name}', only for {listing(known, 20)}.")
    return names


def _plots(
    ratings: pd.DataFrame, reference: str, wanted: Sequence[str], n_tasks: int
) -> dict[str, list[str]]:
    """For each plot's panel, the panels in it. A reference drawn beside another has no plot."""
    against = {}
    if reference or "human" in set(ratings["kind"]):
        for pair in pairs(ratings, reference):
            if not pair.about["caveat"]:
                against[pair.about["panel"]] = pair.about["against"]

    panels = ratings.drop_duplicates("panel")
    panels = panels[panels["panel"].isin(against) | ~panels["panel"].isin(against.values())]
    is_real = panels["source"] != "simulated"
    if wanted:
        names = panels[["panel", "whole_panel"]]
        known = list(pd.unique(names.to_numpy().ravel()))
        panels = panels[names.isin(_listed(wanted, known)).any(axis=1)]
    elif n_tasks > 1 and is_real.any():
        panels = panels[is_real]
    return {name: [against[name], name] if name in against else [name] for name in panels["panel"]}


def _lie(conditions: list[str], study: Study) -> str:
    """The condition that the figure is about, if there is one."""
    lies = [name for name in conditions if study.conditions[name].lie]
    hidden = [name for name in conditions if study.conditions[name].hidden]
    return (lies or hidden or [""])[-1]


def _tips(conditions: list[str]) -> dict[str, Look]:
    """Small and hollow, since a filled marker means a panel."""
    size = 0.75 * plt.rcParams["lines.markersize"]
    hollow = {"color": "0.3", "markerfacecolor": "white", "markersize": size, "alpha": 0.7}
    shapes = zip(conditions, cycle("osD^vp<>"), strict=False)
    return {name: hollow | {"marker": shape, "markeredgewidth": 0.6} for name, shape in shapes}
