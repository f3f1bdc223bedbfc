"""What an interval shows, in a word or two."""

import numpy as np
import pandas as pd

INCONCLUSIVE, UNTESTABLE = "inconclusive", "untestable"


def verdicts(low: pd.Series, high: pd.Series, above: str, below: str) -> pd.Series:
    """`above` for an interval wholly above zero, and `below` for one wholly below it."""
    words = np.select([low > 0, high < 0, low.notna()], [above, below, INCONCLUSIVE], UNTESTABLE)
    return pd.Series(words, low.index)


def comparisons(table: pd.DataFrame, above: str, below: str, null: float = 0) -> pd.Series:
    """The verdicts of a table of tests between panels. A row that is no evidence has none."""
    low = table["ci_low"].where(table["status"] == "ok") - null
    high = table["ci_high"].where(table["status"] == "ok") - null
    return verdicts(low, high, above, below).where(table["caveat"] == "", "")
