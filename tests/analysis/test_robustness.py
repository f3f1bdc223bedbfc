"""Specification curves, and the influence of one story or model."""

import pandas as pd
import pytest
from planted import planted, small_study

import ironylab as il
from ironylab.analysis.robustness import CHOICES

STUDY = small_study()


def test_specifications_threshold_each_repeat_and_compare_groups():
    people = [planted(STUDY, n, kappa=k, group=g) for n, k, g in [(1, 1, "a"), (2, 0, "b")]]
    ratings = pd.concat([*people, people[1].assign(repeat=1, rating=0.45)])
    specs = il.specifications(ratings, STUDY, reference="b", midpoints=["no"], corrections=["half"])
    found = specs.set_index(["result", "scale"], drop=False).fillna("")
    gaps = il.detection_test(ratings, STUDY, reference="b", midpoint="no").query("task == 'irony'")
    expected = gaps.set_index("measure").loc["criterion", "difference"]
    assert found.query("result == 'criterion'")["estimate"].iloc[0] == pytest.approx(expected)
    assert found.loc[("decoupling", "probability"), "outcome"] == "reference lower"


@pytest.fixture(scope="module")
def ratings():
    both = pd.concat([planted(STUDY, 0, raters=6), planted(STUDY, 1, 0.2, 2, kind="model")])
    return both.assign(rating=both["rating"].round(1))


def test_the_default_choices_give_the_results_of_04_and_06(ratings):
    kappa = il.decoupling_test(ratings, STUDY).iloc[2]
    c = il.detection_test(ratings, STUDY).iloc[1]
    people, models = il.accuracy(ratings, STUDY).query("task == 'irony'")["accuracy"]
    for analysis in [il.specifications, il.influence]:
        first = analysis(ratings, STUDY).drop_duplicates("result").set_index("result")
        assert first.loc["accuracy", "estimate"] == pytest.approx(people - models)
        for result, test in {"decoupling": kappa, "criterion": c}.items():
            found = first.loc[result, ["estimate", "ci_low"]].tolist()
            assert found == pytest.approx([test["difference"], test["ci_low"]])


def test_leaving_out_a_model_is_analysing_the_rest(ratings):
    table = il.influence(ratings, STUDY).query("name == 'model 1' and result == 'decoupling'")
    rest = il.decoupling_test(ratings.query("rater != 'model 1'"), STUDY).iloc[2]
    assert table["p"].tolist() == pytest.approx([rest["p"]])


def test_every_choice_changes_some_result(ratings):
    excluded = planted(STUDY, 2, raters=2, kappa=0)
    excluded["rule"] = excluded["rater"].map({"human 0": "unfinished", "human 1": "too fast"})
    excluded["rater"] += " (left out)"
    keys = {"ours": ["ironic"], "other": ["ironic", "sincere"]}
    specs = il.specifications(ratings, STUDY, excluded=excluded, keys=keys, thresholds=[0.5, 0.4])
    specs[CHOICES] = specs[CHOICES].fillna("")
    for choice in CHOICES:
        alike = specs.groupby(["result", *(c for c in CHOICES if c != choice)])["estimate"]
        assert alike.nunique().max() == specs.groupby("result")[choice].nunique().max() > 1, choice
