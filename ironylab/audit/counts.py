"""The whole numbers of answers behind a table of rounded rates."""

from typing import Any

import numpy as np
import pandas as pd

from ironylab.stats.formulas import Correction, criterion, d_prime, rate

PRINTED = ["hit_rate", "false_alarm_rate", "d_prime", "criterion"]


def rounds_to(value: Any, shown: Any, digits: int = 2) -> Any:
    """Whether `value` may be printed as `shown`. A tie may be rounded either way."""
    return abs(value - shown) <= 0.5 * 10.0**-digits + 1e-9


def recover_counts(table: pd.DataFrame, rule: Correction = "half") -> pd.DataFrame:
    """Find the counts of answers that give each row of a printed table of signal detection.

    Parameters
    ----------
    table : DataFrame
        ``n_signal`` and ``n_noise``, with ``hit_rate``, ``false_alarm_rate``, ``d_prime`` and
        ``criterion`` to two decimals.
    rule : {"half", "loglinear"}
        How a rate is kept off 0 and 1. A printed rate may be from before or after this.

    Returns
    -------
    DataFrame
        The table, with those four columns as ``printed_…``. ``hits``, ``false_alarms`` and
        ``correct`` (of ``n``) are the middle one of the ``solutions``, whose range is in ``…_low``
        and ``…_high``. ``d_prime`` and ``criterion`` are recomputed from them. Where no counts give
        the printed d′ and c, ``agrees`` is false, and the counts are those that give the rates.

    Examples
    --------
    >>> from ironylab import audit, published
    >>> audit.recover_counts(published.table3())["agrees"].value_counts().to_dict()
    {True: 51, False: 4}
    """
    found = pd.DataFrame([_recovered(row, rule) for row in table.itertuples()], table.index)
    sdt = table.rename(columns={name: f"printed_{name}" for name in PRINTED}).join(found)
    return sdt.assign(n=sdt["n_signal"] + sdt["n_noise"])


def _possible(shown: float, n: int, rule: Correction) -> np.ndarray:
    """The counts out of `n` whose rate may be printed as `shown`."""
    yes = np.arange(n + 1)
    return yes[rounds_to(yes / n, shown) | rounds_to(rate(yes, n, rule), shown)]


def _recovered(row: Any, rule: Correction) -> dict[str, Any]:
    hits = _possible(row.hit_rate, row.n_signal, rule)
    alarms = _possible(row.false_alarm_rate, row.n_noise, rule)
    hits, alarms = np.repeat(hits, len(alarms)), np.tile(alarms, len(hits))  # every pair
    rates = rate(hits, row.n_signal, rule), rate(alarms, row.n_noise, rule)
    d = d_prime(*rates)
    c = criterion(*rates)
    fits = rounds_to(d, row.d_prime) & rounds_to(c, row.criterion)
    if fits.any():
        hits, alarms, d, c = hits[fits], alarms[fits], d[fits], c[fits]

    middle = np.argmin(abs(hits - hits.mean()) + abs(alarms - alarms.mean()))
    counts = {"hits": hits, "false_alarms": alarms, "correct": hits + row.n_noise - alarms}
    found: dict[str, Any] = {"solutions": len(hits), "agrees": fits.any()}
    for name, values in counts.items():
        found[name] = values[middle]
        found[f"{name}_low"] = values.min()
        found[f"{name}_high"] = values.max()
    return found | {"d_prime": d[middle], "criterion": c[middle]}
