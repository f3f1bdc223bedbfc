"""Prolific's own file: who each participant is, and what became of their submission."""

import pandas as pd

from ironylab.readers.covariates import KEPT
from ironylab.readers.source import Source

STATUS = ["withdrew", "screened_out", "rejected"]


def is_prolific(source: Source) -> bool:
    return source.format.startswith("Prolific")


def demographics(files: list[pd.DataFrame]) -> pd.DataFrame:
    """A row for each Prolific ID, from what the rows of these files say of their people."""
    if not files:
        return pd.DataFrame()
    tables = []
    for about in files:
        kept = about.filter(regex=f"^{KEPT}")
        known = about.reindex(columns=["age", "gender", *STATUS, *kept])
        tables.append(known.set_index(about["participant"].str.casefold()))
    each = pd.concat(tables).groupby(level=0)
    return each.last().assign(**each[STATUS].max())  # a study may have several parts


def joined(about: pd.DataFrame, source: Source, known: pd.DataFrame) -> pd.DataFrame:
    """Join on whichever columns hold Prolific's identifiers, which nothing else resembles."""
    if known.empty:
        return about
    typed = source.cells.apply(
        lambda cells: cells.str.casefold().str.removesuffix("@email.prolific.com")
    )
    ids = typed.where(typed.isin(set(known.index))).dropna(axis=1, how="all")
    if ids.empty:
        return about
    # The link's copy may be missing where the typed one is not. A short ID could be a rating.
    account, *copies = (ids[column] for column in ids.count().sort_values(ascending=False).index)
    for copy in copies:
        account = account.fillna(copy.where(copy.str.len() > 20))
    about = about.assign(account=account.where(account.notna(), about.get("account")))
    for fact in known:
        told = account.map(known[fact]).groupby(about["participant"]).transform("first")
        about[fact] = told.where(told.notna(), about[fact]) if fact in about else told
    return about
