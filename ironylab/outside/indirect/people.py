"""People's mean ratings of the scenarios."""

import pandas as pd

from ironylab import published
from ironylab.errors import note
from ironylab.outside.indirect.files import UNIT
from ironylab.prose import count
from ironylab.ratings import ABOUT

PEOPLE = {"panel": "People", "kind": "human", "source": "collected"}


def described(votes: pd.DataFrame, items: pd.DataFrame) -> pd.DataFrame:
    """Single ratings with their family and their panel, which is PEOPLE unless they name one."""
    votes = votes.merge(items[["family", *UNIT]])
    return votes if "panel" in votes else votes.assign(**PEOPLE)


def means(items: pd.DataFrame, votes: pd.DataFrame | None) -> pd.DataFrame:
    """Give people's mean rating of each interpretation.

    Parameters
    ----------
    items, votes : DataFrame
        From ``read_materials``. Without votes, the means are the items' ``human_mean``.

    Returns
    -------
    DataFrame
        ``family``, ``item``, ``scenario_type``, ``interpretation``, ``rating``, ``panel``,
        ``kind`` and ``source``.

    Examples
    --------
    >>> from ironylab.outside import indirect
    >>> items, votes = indirect.read_materials(cases / "indirect.csv", cases / "indirect_votes.csv")
    >>> len(indirect.means(items, votes))
    12
    """
    columns = ["family", *UNIT, "rating", *ABOUT]
    if votes is None:
        given = items.dropna(subset="human_mean")
        tables = map(published.table, ["indirit_table3_human_pairs", "indirit_table4_human_nc"])
        in_paper = given.merge(pd.concat(tables), on=[*UNIT, "human_mean"])
        source = "published" if len(in_paper) == len(given) else "collected"
        return given.assign(**PEOPLE).assign(rating=given["human_mean"], source=source)[columns]
    votes = described(votes, items)
    types_seen = votes.groupby(["rater", "family"])["scenario_type"].nunique()
    saw_both = types_seen.gt(1).groupby("rater").any().sum()
    if saw_both:
        note(
            f"{count(saw_both, 'person', 'people')} rated both twins of a pair, unlike the paper's."
        )
    return votes.groupby([*ABOUT, "family", *UNIT], as_index=False)["rating"].mean()[columns]
