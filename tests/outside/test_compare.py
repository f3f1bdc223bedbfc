"""Gaps in d′ and c, on made-up answers."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from ironylab.outside import detect, detection_gap


def made_up_answers(rng, shift):
    """Five votes on each of 150 unequal items, and a model whose criterion is `shift` higher."""
    signal = np.arange(150) % 2 == 0
    felt = np.where(signal, 0.6, -0.6) + rng.normal(0, 0.6, 150)
    panels = [("People", "human", 0)] * 5 + [("Model", "model", shift)]
    return pd.concat(
        pd.DataFrame(
            {"story": range(150), "signal": signal, "panel": panel, "rater": panel}
        ).assign(kind=kind, yes=1 * (felt + rng.normal(0, 0.8, 150) > line))
        for panel, kind, line in panels
    )


def gap_in_criterion(answers):
    model, people = (answers[answers["kind"] == kind] for kind in ["model", "human"])
    return detection_gap(model, people).loc["criterion"]


def test_the_gap_in_criterion_recovers_a_planted_one():
    rng = np.random.default_rng(0)
    gaps = pd.DataFrame(gap_in_criterion(made_up_answers(rng, -0.5)) for _ in range(60))
    assert gaps["difference"].mean() == pytest.approx(-0.5, abs=0.07)
    assert ((gaps["ci_low"] < -0.5) & (gaps["ci_high"] > -0.5)).mean() >= 0.9


def test_a_model_that_always_says_yes_is_not_tested():
    answers = made_up_answers(np.random.default_rng(0), -99)
    assert detect(answers.query("kind == 'model'"))["status"] == "always yes"
    assert gap_in_criterion(answers).isna().all()


def test_paired_intervals_are_those_of_a_paired_bootstrap():
    rng = np.random.default_rng(0)
    gold = np.arange(600) % 2
    felt = 1.4 * (gold - 0.5) + rng.normal(size=600)
    said = {how: felt + rng.normal(0, 0.3, 600) > c for how, c in {"a": 0, "b": -0.3}.items()}
    run = pd.DataFrame({"story": range(600), "signal": gold == 1})
    found = detection_gap(*(run.assign(yes=1.0 * yes) for yes in said.values()), same_rater=True)
    drawn = rng.integers(600, size=(1000, 600))
    z = {
        (how, side): norm.ppf(np.mean(yes[drawn], axis=1, where=gold[drawn] == side))
        for how, yes in said.items()
        for side in [0, 1]
    }
    hits, alarms = z["a", 1] - z["b", 1], z["a", 0] - z["b", 0]
    for measure, gaps in {"d_prime": hits - alarms, "criterion": -(hits + alarms) / 2}.items():
        ends = found.loc[measure, ["ci_low", "ci_high"]].tolist()
        assert ends == pytest.approx(np.percentile(gaps, [2.5, 97.5]), abs=0.03)
    assert found.loc["criterion", "p"] < 0.001 < 0.05 < found.loc["d_prime", "p"]
