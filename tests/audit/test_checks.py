"""Printed numbers against recomputed ones."""

import pandas as pd

from ironylab.audit import check_numbers, check_p


def test_a_number_holds_within_the_rounding_of_a_range():
    printed = pd.Series({"below": 1.00, "just_below": 1.01, "inside": 1.05, "above": 1.11})
    low, high = (pd.Series(end, printed.index[::-1]) for end in [1.014, 1.104])
    table = check_numbers("x", printed, low, high)
    assert table["holds"].tolist() == [False, True, True, False]
    assert table.loc["just_below"].tolist()[:3] == ["x: just below", "1.01", "1.014 to 1.104"]


def test_a_p_value_holds_under_its_bound_or_within_its_rounding():
    printed = pd.Series(["< .001", "< .001", "0.031", "0.031"])
    table = check_p("p", printed, pd.Series([0.0009, 0.0011, 0.0314, 0.0302]))
    assert table["holds"].tolist() == [True, False, True, False]
