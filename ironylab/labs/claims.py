"""Verdicts on the paper's claims about models, from rows of the library's tables."""

import pandas as pd

VERDICTS = ["supported", "contradicted", "undecided", "untestable"]


def verdicts(table: pd.DataFrame, measure: str, below: float) -> pd.Series:
    """Say what each row's 95% interval makes of the claim that a measure lies below a value.

    Parameters
    ----------
    table : DataFrame
        Rows of `signal_detection` or `decoupling_test`.
    measure : str
        Such as "criterion" or "kappa".
    below : float
        The value.

    Returns
    -------
    Series
        "supported", "contradicted" or "undecided"; "untestable" unless the status is "ok".

    Examples
    --------
    >>> from ironylab import labs
    >>> rows = pd.DataFrame({"kappa_low": [0.1, 0.4], "kappa_high": [0.3, 0.6], "status": "ok"})
    >>> labs.verdicts(rows, "kappa", below=0.5).tolist()
    ['supported', 'undecided']
    """
    low, high = table[f"{measure}_low"], table[f"{measure}_high"]
    found = pd.Series("undecided", table.index)
    found = found.mask(high < below, "supported").mask(low > below, "contradicted")
    return found.mask((table["status"] != "ok") | low.isna(), "untestable")
