"""Printed numbers set against recomputed ones, as rows of a table of claims."""

import pandas as pd

from ironylab.audit.counts import rounds_to
from ironylab.prose import number


def check_numbers(
    what: str, printed: pd.Series, low: pd.Series, high: pd.Series | None = None, digits: int = 2
) -> pd.DataFrame:
    """Check that each printed number is, after rounding, the recomputed one or in its range.

    Parameters
    ----------
    what : str
        The name of the quantity.
    printed : Series
        The printed numbers. Their index says what each is of, and finds it in `low` and `high`.
    low, high : Series
        The least and the most that the other printed numbers allow; or `low` alone, for one value.
    digits : int, default 2
        The decimals that are printed.

    Returns
    -------
    DataFrame
        ``claim``, ``printed`` and ``recomputed``, as text, and whether the claim ``holds``.

    Examples
    --------
    >>> from ironylab import audit
    >>> audit.check_numbers("d′", pd.Series({"irony": 1.42}), pd.Series({"irony": 1.4318}))
               claim printed recomputed  holds
    irony  d′: irony    1.42      1.432  False
    """
    low = low.loc[printed.index]
    recomputed = low.map(lambda value: number(value, digits + 1))
    nearest = low
    if high is not None:
        high = high.loc[printed.index]
        recomputed += " to " + high.map(lambda value: number(value, digits + 1))
        nearest = printed.clip(low, high)
    shown = printed.map(lambda value: number(value, digits))
    return _claims(what, shown, recomputed, rounds_to(nearest, printed, digits))


def check_p(what: str, printed: pd.Series, p: pd.Series) -> pd.DataFrame:
    """Check printed p values, each a number to three decimals or a bound such as "< .001".

    Parameters
    ----------
    what : str
        The name of the test.
    printed, p : Series
        The values as printed, in text, and as recomputed, matched by their index.

    Returns
    -------
    DataFrame
        As from `check_numbers`.

    Examples
    --------
    >>> from ironylab import audit
    >>> printed = pd.Series(["< .001", "0.035"])
    >>> audit.check_p("p", printed, pd.Series([0.002, 0.0354]))["holds"].tolist()
    [False, True]
    """
    p = p.loc[printed.index]
    value = printed.str.removeprefix("<").astype(float)
    holds = (p < value).where(printed.str.startswith("<"), rounds_to(p, value, 3))
    return _claims(what, printed, p.map("{:.2g}".format), holds)


def _claims(what: str, printed: pd.Series, recomputed: pd.Series, holds: pd.Series) -> pd.DataFrame:
    about = printed.index.to_frame().astype(str).agg(", ".join, axis=1)
    claim = f"{what}: " + about.str.replace("_", " ")
    return pd.DataFrame(
        {"claim": claim, "printed": printed, "recomputed": recomputed, "holds": holds}
    )
