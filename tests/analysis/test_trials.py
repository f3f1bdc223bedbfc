"""From ratings to trials: repeats, and columns of the user's own."""

import numpy as np
import pandas as pd
import pytest
from planted import planted, small_study

import ironylab as il

STUDY = small_study()


@pytest.fixture
def twice():
    """Each item is answered rightly in the first slot, and wrongly in the second."""
    once = planted(STUDY, 0, raters=1, stories=4, kind="model").query("task == 'irony'")
    right = 1.0 * (once["condition"] == "ironic")
    first = once.assign(slot="first", seconds=2, late=False, rating=right)
    second = once.assign(slot="second", seconds=3, late=True, rating=1 - right)
    return pd.concat([second, first]).assign(room=7, blank=np.nan).sample(frac=1, random_state=0)


def test_repeats_that_differ_in_a_named_column_stay_apart(twice):
    table = il.accuracy(twice, STUDY, by="slot").set_index("slot")
    assert table["accuracy"].to_dict() == {"first": 1, "second": 0}
    apart = il.trials(twice, STUDY, by=["seconds", "blank", "condition", "yes", "correct"])
    assert apart.groupby("slot")["correct"].mean().to_dict() == {"first": 1, "second": 0}
    with pytest.raises(il.StudyError, match="no column place"):
        il.accuracy(twice, STUDY, by="place")


def test_no_repeats_value_stands_for_the_others(twice):
    merged = il.trials(twice, STUDY)
    assert merged["correct"].tolist() == [0.5] * 12
    assert merged[["slot", "seconds", "late"]].isna().all(axis=None)
    assert merged["room"].tolist() == [7] * 12
