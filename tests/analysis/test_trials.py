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


@pytest.mark.filterwarnings("ignore::ironylab.errors.Note")
def test_a_users_columns_change_no_analysis():
    ratings = pd.concat(
        [
            planted(STUDY, 0, raters=3, stories=3),
            planted(STUDY, 1, raters=2, stories=3, kind="model"),
        ]
    )
    names = ["answer", "contrast", "term", "repeated", "mean", "weight", "grade", "n", "no"]
    theirs = ratings.assign(**dict.fromkeys(names, "mine"))
    analyses = [il.accuracy, il.accuracy_test, il.signal_detection, il.detection_test]
    analyses += [il.rating_detection, il.condition_means, il.decoupling_test, il.vectors]
    analyses += [il.yes_shares, il.paired_test, il.agreement, il.influence]
    for analysis in analyses:
        pd.testing.assert_frame_equal(analysis(theirs, STUDY), analysis(ratings, STUDY))
    assert il.trials(theirs, STUDY)[names].eq("mine").all(axis=None)
    assert set(il.accuracy(theirs, STUDY, by="mean")["mean"]) == {"mine"}
    with pytest.raises(il.StudyError, match="has a column n; rename yours"):
        il.accuracy(theirs, STUDY, by="n")
