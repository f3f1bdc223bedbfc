"""κ and its test, on data whose κ is known."""

import numpy as np
import pandas as pd
import pytest
from planted import planted, small_study

import ironylab as il

STUDY = small_study()


def on_probabilities(ratings, **options):
    return il.decoupling_test(ratings, STUDY, **options).query("scale == 'probability'")


def test_it_recovers_a_planted_difference():
    people = planted(STUDY, 0, 0.9, raters=60, stories=30)
    models = planted(STUDY, 1, 0.2, raters=20, stories=30, kind="model")
    table = on_probabilities(pd.concat([people, models]))
    assert table["kappa"].tolist() == pytest.approx([0.9, 0.2], abs=0.07)
    assert table["difference"].iloc[1] == pytest.approx(0.7, abs=0.1)
    assert table["verdict"].tolist() == ["coupled", "decoupled"]
    assert table["comparison"].tolist() == ["", "less coupled"]


def test_people_count_in_their_own_interval_and_in_the_test():
    people = planted(STUDY, 0, raters=8, spread=0.1)
    models = planted(STUDY, 1, 0.2, 1, kind="model")
    table = on_probabilities(pd.concat([people, models]))
    one = people.groupby(["story", "condition", "task"], as_index=False)["rating"].mean()
    as_one = on_probabilities(pd.concat([one.assign(rater="all", kind="human"), models]))
    assert table.iloc[0]["kappa_low"] < as_one.iloc[0]["kappa_low"] - 0.1
    assert table.iloc[1]["se"] > 1.1 * as_one.iloc[1]["se"]


@pytest.mark.parametrize(
    "how, change, verdict",
    [
        ({"kappa": 0.5}, 0, "inconclusive"),
        ({"kappa": 0, "rise": 0.0}, 0, "no shift"),
        ({"kappa": 0}, 0, "decoupled"),
        ({"kappa": 0}, 0.5, "untestable"),  # it finds no irony to begin with
        ({"kappa": 0, "stories": 2}, 0, "untestable"),
    ],
)
def test_decoupling_needs_a_rise_and_a_yes_to_take_back(how, change, verdict):
    model = planted(STUDY, 0, raters=1, kind="model", spread=0, **how)
    irony = model["task"] == "irony"
    model["rating"] *= 1 - change * irony
    assert on_probabilities(model)["verdict"].tolist() == [verdict]


def test_each_row_names_the_conditions_that_it_rests_on():
    study = small_study(hidden=("fib", "lie"))
    models = planted(study, 0, raters=2, kind="model")
    models = models.query("rater == 'model 0' or condition != 'fib'")
    table = il.decoupling_test(models, study, by_model=True)
    assert table["conditions"].tolist() == ["fib; lie", "fib; lie", "lie", "lie"]


@pytest.mark.parametrize(
    "rise, status, has_value",
    [
        (0, "undefined: the task does not clearly shift", False),
        (-0.2, "the task shifts the wrong way", True),
        (0.035, "the task shifts only slightly", True),
    ],
)
def test_one_rule_decides_whether_kappa_counts(rise, status, has_value):
    good = planted(STUDY, 0, kind="model", raters=1, stories=400)
    odd = planted(STUDY, 1, kind="model", raters=1, stories=400, rise=rise, spread=0)
    models = pd.concat([good, odd.assign(rater="odd")])
    row = on_probabilities(models, by_model=True).iloc[1]
    assert (row["status"], pd.notna(row["kappa"])) == (status, has_value)
    paired = il.paired_test(models, STUDY).set_index("measure").loc["κ"]
    assert paired["status"] == f"second: {status}" and np.isnan(paired["p"])
    against = on_probabilities(pd.concat([odd.assign(kind="human"), good])).iloc[1]
    assert "reference" in against["status"]


def test_too_few_stories_or_raters_are_named_as_the_reason():
    assert on_probabilities(planted(STUDY, 0, stories=2))["status"].iloc[0].endswith("both ways")
    people = planted(STUDY, 0).query("condition != 'ironic' or rater == 'human 0'")
    assert "one rater gave all" in on_probabilities(people)["status"].iloc[0]


def test_a_design_with_each_story_in_one_condition_has_a_kappa():
    people = planted(STUDY, 0)
    apart = on_probabilities(people.assign(story=people["story"] + people["condition"]))
    assert apart["kappa"].iloc[0] == pytest.approx(on_probabilities(people)["kappa"].iloc[0])


def test_no_sentence_rests_on_real_raters_against_simulated_ones():
    people = planted(STUDY, 0).assign(source="simulated")
    models = planted(STUDY, 1, kind="model", raters=5, kappa=0).assign(source="collected")
    ratings = pd.concat([people, models])
    table = on_probabilities(ratings).assign(rater="all")
    assert table["p"].iloc[1] < 0.001 and "no evidence" in table["caveat"].iloc[1]
    assert set(table["comparison"]) == {""}
    for test in [il.detection_test, il.accuracy_test]:
        found = test(ratings, STUDY)
        assert found["caveat"].str.contains("no evidence").all() and set(found["verdict"]) == {""}
