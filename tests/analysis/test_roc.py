"""The ROC and the unequal-variance d′, against R, scikit-learn and planted parameters."""

import numpy as np
import pandas as pd
import pytest
from planted import small_study
from sklearn.metrics import roc_auc_score, roc_curve

import ironylab as il
from ironylab.stats import mixed

STUDY = small_study(hidden=())
D_A = 1.5 * np.sqrt(2 / (1 + 1.4**2))


def drawn(seed, raters=30, stories=12, points=7):
    """Signal has mean 1.5 and SD 1.4, of which raters and stories hold a share."""
    rng = np.random.default_rng(seed)
    rater, story, signal = np.indices([raters, stories, 2]).reshape(3, -1)
    noise = 0.3 * rng.normal(size=(2, raters))[signal, rater]
    noise += 0.3 * rng.normal(size=(2, stories))[signal, story] + rng.normal(
        0, 0.82**0.5, len(rater)
    )
    evidence = np.where(signal, 1.5 + 1.4 * noise, noise)
    rating = np.searchsorted(np.linspace(-1, 2.5, points - 1), evidence) / (points - 1)
    condition = np.where(signal, "ironic", "sincere")
    rows = {"rater": rater, "story": story, "condition": condition, "rating": rating}
    return pd.DataFrame(rows).assign(task="irony", is_signal=signal)


def test_the_fit_is_rs_cumulative_probit_with_a_scale_term(tmp_path):
    rows = drawn(0)
    rows.to_csv(tmp_path / "d.csv")
    mixed.start_r()
    from rpy2.robjects import r

    fit = (
        "ordinal::clm(factor(rating) ~ is_signal, ~ is_signal, data = read.csv(f), link = 'probit')"
    )
    mean, log_sd = r(f"function(f) tail(coef({fit}), 2)")(str(tmp_path / "d.csv"))
    ours = il.rating_detection(rows, STUDY).iloc[0]
    assert ours["slope"] == pytest.approx(np.exp(-log_sd), rel=1e-4)
    assert ours["d_a"] == pytest.approx(mean * np.sqrt(2 / (1 + np.exp(2 * log_sd))), rel=1e-4)


def test_the_curve_and_its_area_are_scikit_learns():
    rows = drawn(1)
    curve = il.roc_curves(rows, STUDY)
    false, hits, _ = roc_curve(rows["is_signal"], rows["rating"], drop_intermediate=False)
    assert curve["false_alarm_rate"].tolist() == pytest.approx(false[1:])
    assert curve["hit_rate"].tolist() == pytest.approx(hits[1:])
    area = roc_auc_score(rows["is_signal"], rows["rating"])
    assert il.rating_detection(rows, STUDY)["auc"][0] == pytest.approx(area)


@pytest.mark.parametrize("points", [7, 101])
def test_planted_parameters_come_back_inside_their_intervals(points):
    fits = pd.concat(
        il.rating_detection(drawn(seed, points=points), STUDY) for seed in range(50, 100)
    )
    assert fits["d_a"].mean() == pytest.approx(D_A, abs=0.06)
    assert fits["slope"].mean() == pytest.approx(1 / 1.4, abs=0.04)
    assert (fits["d_a_low"].lt(D_A) & fits["d_a_high"].gt(D_A)).mean() >= 0.9


def test_what_cannot_be_fitted_says_why():
    rows = drawn(2)
    with pytest.warns(il.Note, match="fewer than three values"):
        yes_no = il.rating_detection(rows.assign(rating=rows["rating"].round()), STUDY).iloc[0]
    assert np.isnan(yes_no["d_a"]) and 0.5 < yes_no["auc"] < 1
    apart = rows.assign(rating=rows["rating"] / 3 + 0.6 * rows["is_signal"])
    assert il.rating_detection(apart, STUDY).loc[0, ["auc", "status"]].tolist() == [
        1,
        "no fit: too little overlap",
    ]
