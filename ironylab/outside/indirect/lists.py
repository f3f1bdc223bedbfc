"""Who reads which scenario, and in what order its interpretations come."""

import zlib

import numpy as np
import pandas as pd

from ironylab.outside.indirect.files import INTERPRETATIONS


def arrange(items: pd.DataFrame, seed: int, lists: int = 3) -> pd.DataFrame:
    """Deal the scenarios to lists, and put each one's interpretations in a random order.

    Families are dealt in turn, and a literal twin goes one list further on. An order depends only
    on the seed and the family's name, so twins share it, and a new scenario reorders no other.

    Parameters
    ----------
    items : DataFrame
        From ``read_materials``.
    seed : int
        For the lists and the orders.
    lists : int
        How many lists there are.

    Returns
    -------
    DataFrame
        The items with their ``list`` (from 1) and ``letter`` (a to d).

    Examples
    --------
    >>> from ironylab.outside import indirect
    >>> indirect.arrange(indirect.read_materials()[0], seed=1)["list"].value_counts().tolist()
    [28, 28, 28]
    """
    rng = np.random.default_rng(seed)
    alone = items["scenario_type"] == "non_conventionalized"
    pairs = rng.permutation(sorted(set(items["family"][~alone])))
    singles = rng.permutation(sorted(set(items["family"][alone])))
    place = {family: number for number, family in enumerate([*pairs, *singles])}
    dealt = items["family"].map(place) + (items["scenario_type"] == "literal")
    letters = [_letter(row.family, row.interpretation, seed) for row in items.itertuples()]
    return items.assign(list=dealt % lists + 1, letter=letters)


def _letter(family: str, interpretation: str, seed: int) -> str:
    rng = np.random.default_rng([seed, zlib.crc32(family.encode())])
    return rng.permutation(list("abcd")).tolist()[INTERPRETATIONS.index(interpretation)]
