"""The mixed models' effects: of each condition, and how panels differ in it."""

from typing import Any

import pandas as pd

from ironylab.analysis.study_models import condition_models
from ironylab.arguments import as_list
from ironylab.errors import note
from ironylab.figures.frame import Frame, Size, Target
from ironylab.figures.marks import GUIDE, INTERVALS, Palette, estimates, looks, placed
from ironylab.prose import listing
from ironylab.ratings import checked, main_models, split_models
from ironylab.stats.mixed import TESTED
from ironylab.study import Study

UNTESTED = "Penalised or not converged"
GREY_STAR = {"color": "0.6", "marker": "*"}


def plot_coefficients(
    ratings: pd.DataFrame,
    study: Study,
    task: str = "",
    *,
    fits: pd.DataFrame | None = None,
    figsize: Size | None = None,
    palette: Palette | None = None,
    title: str | None = None,
    fig: Target | None = None,
    **options: Any,
) -> Target | None:
    """Draw how each condition moves the odds of a yes, and how much more it moves other panels.

    Parameters
    ----------
    ratings : DataFrame
        The ratings table.
    study : Study
        The design.
    task : str, optional
        By default the judgement.
    fits : DataFrame, optional
        The table of `condition_models`, which saves fitting again. Only the fits of panels in
        `ratings` are drawn.
    figsize, palette, title, fig
        The size in inches, the colours, the title, and where to draw, as in `plot_accuracy`.
    **options
        Those of `condition_models`.

    Returns
    -------
    Figure or None
        The figure, or `fig`. None if there is nothing to draw, and a note says why.

    Examples
    --------
    >>> fits = il.load_table(results, "mixed_models")
    >>> simulated = ratings.query("source == 'simulated'")
    >>> len(il.plot_coefficients(simulated, study, "intent", fits=fits).axes)
    2
    """
    asked = options.pop("tasks", None) or [study.judgement]
    task = task or as_list(asked)[0]
    if fits is None:
        fits = condition_models(ratings, study, tasks=task, **options)
    # A fit may be of one real model by its name, or of a whole panel.
    # The main ones come first, so that they look as in the other figures.
    named = split_models(ratings, study)
    panels = pd.concat([main_models(named, study), named, checked(ratings, study)])
    fits = fits[(fits["task"] == task) & fits["panel"].isin(panels["panel"])]
    rows = _effects(fits, study)
    if rows.empty:
        note(f"The figure of effects on {task} is skipped: no fit without a caveat has estimates.")
        return None
    order = [name for name in study.conditions if name in set(rows["condition"])]
    series = looks(panels, palette) | {UNTESTED: GREY_STAR}
    rows["series"] = rows["whom"].where(rows["is_tested"], UNTESTED)
    parts = rows.groupby("heading", sort=False)
    fitted = fits.loc[fits["analysis"] != "own", "panel"].unique()
    absent = [panel for panel in fitted if panel not in {*rows["panel"], *rows["whom"]}]
    left_out = [f"No sound estimate for {listing(absent)}"] if absent else []
    with Frame(figsize, title, fig) as frame:
        axes = frame.axes(
            f"{study.labels[task]}: how each condition moves the odds of a yes",
            [rows.assign(panel=rows["whom"]), INTERVALS, *left_out],
            headings=[heading for heading, _ in parts],
            cell=(8, 1.6 * len(order) + 2),
            rows=[study.labels[name] for name in order],
            key={} if rows["is_tested"].all() else {UNTESTED: GREY_STAR},
            labels=(f"Change in log-odds from “{study.labels[study.baseline]}”", ""),
            sharex=True,
            sharey=True,
        )
        for ax, (_, part) in zip(axes, parts, strict=True):
            part = placed(part, "condition", order)
            estimates(ax, part, ["estimate", "ci_low", "ci_high"], series, by="series")
            for name in set(order) - set(part["condition"]):
                frame.remark(ax, order.index(name), "no estimate")
            ax.axvline(0, **GUIDE)
    return frame.figure


def _effects(fits: pd.DataFrame, study: Study) -> pd.DataFrame:
    """The main fits' estimates for conditions, each with `whom` it is about and a `heading`."""
    rows = fits.query("estimator in ['binomial', 'penalised'] and analysis != 'own'")
    rows = rows.query("caveat == ''").dropna(subset="estimate")
    rows = rows.astype(dict.fromkeys(["term", "status", "panel", "against"], str))
    rows = rows[~rows["status"].str.startswith("separation")]
    rows["condition"] = rows["term"].str.replace(":.*", "", regex=True)
    rows = rows[rows["condition"].isin(study.conditions)]

    # In a fit of two panels, a condition's own term is its effect on the reference.
    rows["is_gap"] = rows["term"].str.contains(":")
    rows["whom"] = rows["panel"].where(rows["is_gap"] | rows["against"].eq(""), rows["against"])
    rows["heading"] = rows["is_gap"].map({False: "Effect on ", True: "How much more on "})
    rows["heading"] += rows["whom"]

    # A reference is in several fits, and is shown from the first that is sound.
    rows["is_tested"] = rows["status"].isin(TESTED)
    rows = rows.sort_values(["is_gap", "is_tested"], ascending=[True, False], kind="stable")
    return rows.drop_duplicates(["heading", "condition"])
