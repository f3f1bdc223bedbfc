"""Sensitivity to context, agreement, and the correlations of models with people."""

from collections.abc import Callable
from typing import Any, Literal

import krippendorff
import numpy as np
import pandas as pd
from scipy.stats import pearsonr

from ironylab.errors import note
from ironylab.outside.indirect.files import HIGH, INTERPRETATIONS, LOW, TYPES, UNIT
from ironylab.outside.indirect.people import described
from ironylab.ratings import ABOUT, each_panel
from ironylab.stats.jackknife import refit, summarise

type Level = Literal["interval", "ordinal", "nominal"]

SCALE = list(range(LOW, HIGH + 1))
ENDS = ["estimate", "ci_low", "ci_high"]
ON_TOP, SHIFT = "target on top (%)", "shift (points)"
FEWEST_FAMILIES = 5  # fewer can agree by luck


def _over_families(rows: pd.DataFrame, statistic: Callable[..., float]) -> dict[str, Any]:
    """A statistic with its 95% interval, from leaving out one family of scenarios at a time."""
    if rows["family"].nunique() < FEWEST_FAMILIES:
        return dict.fromkeys([*ENDS, "p"], np.nan) | {"estimate": statistic(rows)}
    return summarise(refit(rows.rename(columns={"family": "story"}), statistic))


def follows_context(means: pd.DataFrame) -> pd.DataFrame:
    """Say how often each panel rates the target highest, and how far the context shifts a pair.

    Ties for the top share the credit. The shift is the indirect reading's lead over the literal
    one in a conventionalized scenario, less its lead in the literal twin.

    Parameters
    ----------
    means : DataFrame
        A rating for each panel and interpretation, as from ``means`` or ``rate_scenarios``.

    Returns
    -------
    DataFrame
        For each ``panel`` and ``measure``: ``n``, ``estimate``, ``ci_low`` and ``ci_high``.

    Examples
    --------
    >>> from ironylab.outside import indirect
    >>> items, votes = indirect.read_materials(cases / "indirect.csv", cases / "indirect_votes.csv")
    >>> indirect.follows_context(indirect.means(items, votes))["estimate"].round().tolist()
    [83.0, 5.0]
    """
    table = []
    for about, rows in each_panel(means):
        wide = rows.pivot_table("rating", ["family", "scenario_type"], "interpretation")
        wide = wide.reindex(columns=INTERPRETATIONS).dropna()

        is_top = wide.eq(wide.max(axis=1), axis=0)
        is_literal = wide.index.get_level_values("scenario_type") == "literal"
        target_is_top = is_top["literal"].where(is_literal, is_top["indirect"])
        on_top = 100 * target_is_top.astype(float) / is_top.sum(axis=1)

        lead = (wide["indirect"] - wide["literal"]).unstack().reindex(columns=TYPES)
        shift = (lead["conventionalized"] - lead["literal"]).dropna()

        for measure, values in [(ON_TOP, on_top), (SHIFT, shift)]:
            found = _over_families(values.reset_index(name="value"), lambda r: r["value"].mean())
            table.append(about | {"measure": measure, "n": len(values)} | found)
    context = pd.DataFrame(table, columns=[*ABOUT, "measure", "n", *ENDS])
    percent = context["measure"] == ON_TOP
    context.loc[percent, ENDS] = context.loc[percent, ENDS].clip(0, 100)
    return context


def agreement(
    votes: pd.DataFrame | None, items: pd.DataFrame, level: Level = "interval"
) -> pd.DataFrame:
    """Give Krippendorff's α overall, by type of scenario, by list, and without the distractors.

    Parameters
    ----------
    votes, items : DataFrame
        From ``read_materials``. Without votes the table is empty.
    level : {"interval", "ordinal", "nominal"}
        How a disagreement is measured.

    Returns
    -------
    DataFrame
        For each ``subset``: its ``raters`` and ``ratings``, ``alpha``, ``ci_low`` and ``ci_high``.

    Examples
    --------
    >>> from ironylab.outside import indirect
    >>> items, votes = indirect.read_materials(cases / "indirect.csv", cases / "indirect_votes.csv")
    >>> indirect.agreement(votes, items)["alpha"].round(2).tolist()[0]
    0.77
    """

    def alpha(rows: pd.DataFrame) -> float:
        counts = rows[SCALE].to_numpy()
        counts = counts[counts.sum(axis=1) > 1]  # a lone rating agrees with nothing
        if np.count_nonzero(counts.sum(axis=0)) < 2:
            return np.nan
        return krippendorff.alpha(
            value_counts=counts, value_domain=SCALE, level_of_measurement=level
        )

    columns = [*ABOUT, "subset", "raters", "ratings", "alpha", "ci_low", "ci_high"]
    if votes is None:
        note("Krippendorff's α is skipped: it needs each person's ratings (scenario_ratings).")
        return pd.DataFrame(columns=columns)
    votes = described(votes, items)
    subsets = [
        ("all", votes),
        *votes.groupby("scenario_type"),
        *votes.groupby("list " + votes["list"].astype(str)),
        ("without_distractors", votes.query("interpretation in ['indirect', 'literal']")),
    ]
    table = []
    for name, rows in subsets:
        if rows.empty:
            continue
        counts = rows.groupby(["family", *UNIT])["rating"].value_counts().unstack(fill_value=0)
        found = _over_families(counts.reindex(columns=SCALE, fill_value=0).reset_index(), alpha)
        sizes = {"subset": name, "raters": rows["rater"].nunique(), "ratings": len(rows)}
        table.append(rows[ABOUT].iloc[0].to_dict() | sizes | found | {"alpha": found["estimate"]})
    return pd.DataFrame(table, columns=columns)


def correlations(models: pd.DataFrame, people: pd.DataFrame) -> pd.DataFrame:
    """Correlate each model's ratings with people's means, as in the paper's Table 5.

    Parameters
    ----------
    models, people : DataFrame
        From ``rate_scenarios`` and from ``means``.

    Returns
    -------
    DataFrame
        For each ``panel``, ``scenario_type`` and ``interpretation`` (with "average"): ``n``,
        ``r``, ``ci_low``, ``ci_high`` and ``p``. The row with both "all" is pooled. An r needs
        three rows that vary. Against simulated people, ``source`` is "simulated".

    Examples
    --------
    >>> from ironylab.outside import indirect
    >>> files = cases / "indirect.csv", cases / "indirect_votes.csv"
    >>> human = indirect.means(*indirect.read_materials(*files))
    >>> contrary = human.assign(panel="Made up", rating=6 - human["rating"])
    >>> indirect.correlations(contrary, human)["r"].round(2).tolist()[-1]
    -1.0
    """
    both = models.dropna(subset="rating").merge(people[UNIT].assign(people=people["rating"]))
    table = []
    for panel, rows in both.groupby("panel", sort=False):
        against, source = people[["panel", "source"]].iloc[0]
        about = {"panel": panel, "against": against, "against_source": source}
        about["source"] = "simulated" if source == "simulated" else "collected"
        for kind, own in rows.groupby("scenario_type"):
            cells = {name: _pearson(own[own["interpretation"] == name]) for name in INTERPRETATIONS}
            cells["average"] = {"r": np.mean([cell["r"] for cell in cells.values()])}
            for name, cell in cells.items():
                table.append(about | {"scenario_type": kind, "interpretation": name} | cell)
        table.append(about | {"scenario_type": "all", "interpretation": "all"} | _pooled(rows))
    columns = ["panel", "source", *UNIT[1:], "n", "r", "ci_low", "ci_high", "p"]
    return pd.DataFrame(table, columns=[*columns, "against", "against_source"])


def _pearson(rows: pd.DataFrame) -> dict[str, Any]:
    if len(rows) < 3 or rows[["rating", "people"]].nunique().min() < 2:
        return {"n": len(rows), "r": np.nan}
    test = pearsonr(rows["rating"], rows["people"])
    low, high = test.confidence_interval()
    return {"n": len(rows), "r": test.statistic, "ci_low": low, "ci_high": high, "p": test.pvalue}


def _pooled(rows: pd.DataFrame) -> dict[str, Any]:
    def fisher_z(kept: pd.DataFrame) -> float:
        return np.arctanh(np.clip(_pearson(kept)["r"], -1 + 1e-12, 1 - 1e-12))

    z = _over_families(rows, fisher_z)
    r, low, high = np.tanh([z["estimate"], z["ci_low"], z["ci_high"]])
    return {"n": len(rows), "r": r, "ci_low": low, "ci_high": high, "p": z["p"]}
