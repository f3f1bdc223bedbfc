"""Signal detection and the GEE, against the paper, closed forms and R."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from planted import planted, small_study
from scipy import stats

import ironylab as il
from ironylab import published
from ironylab.analysis.detection import detect
from ironylab.analysis.odds import Scored, odds_ratio
from ironylab.stats import mixed
from ironylab.stats.formulas import criterion, d_prime, rate


def test_51_of_table_3s_55_rows_follow_from_whole_counts():
    def reproduces(row):
        sides = []
        for shown, n in [(row.hit_rate, row.n_signal), (row.false_alarm_rate, row.n_noise)]:
            k = np.arange(n + 1)
            corrected = rate(k, n, "half")
            sides.append(
                corrected[(abs(k / n - shown) < 0.0051) | (abs(corrected - shown) < 0.0051)]
            )
        hit, false = np.meshgrid(*sides)
        close = abs(d_prime(hit, false) - row.d_prime) < 0.0051
        return (close & (abs(criterion(hit, false) - row.criterion) < 0.0051)).any()

    odd = [row.group for row in published.table3().itertuples() if not reproduces(row)]
    assert len(odd) == 4 and all(name.startswith("Gemini") for name in odd)


def test_edge_corrections():
    assert [rate(k, 80, "half") for k in (0, 40, 80)] == [1 / 160, 0.5, 159 / 160]
    assert rate(0, 9, "loglinear") == 0.05
    with pytest.raises(il.StudyError, match="'log-linear' is not one of half, loglinear"):
        rate(0, 9, "log-linear")


def test_each_repeat_is_thresholded_and_is_no_further_trial():
    study, once = small_study(), planted(small_study(), 0, raters=1, kind="model")
    signal = once["condition"] == "ironic"
    # Three of four answers are right, but every mean is on the right side of the threshold.
    answers = [0.9, 0.9, 0.9, 0.4]
    ratings = pd.concat(
        once.assign(repeat=n, rating=np.where(signal, r, 1 - r)) for n, r in enumerate(answers)
    )
    row = il.signal_detection(ratings, study).query("task == 'irony'").iloc[0]
    assert row["d_prime"] == pytest.approx(2 * stats.norm.ppf(0.75))
    assert row[["n_signal", "n_noise", "hits"]].tolist() == [10, 20, 7.5]
    assert il.accuracy(ratings, study).iloc[0][["n", "accuracy"]].tolist() == [30, 0.75]
    copies = pd.concat(once.assign(repeat=n) for n in range(5))
    for analysis in [il.signal_detection, il.decoupling_test, il.rating_detection]:
        pd.testing.assert_frame_equal(analysis(copies, study), analysis(once, study))


def test_a_panel_of_constant_raters_is_no_finding():
    study = small_study()
    models = planted(study, 0, raters=3, kind="model")
    models["rating"] = models["rater"].map({"model 0": 0.9, "model 1": 0.8, "model 2": 0.1})
    ratings = pd.concat([planted(study, 1), models]).query("task == 'irony'")
    sdt = il.signal_detection(ratings, study)
    assert sdt["status"].tolist()[:2] == ["ok", "did not discriminate"]
    assert set(il.detection_test(ratings, study)["status"]) == {"did not discriminate"}


def test_a_few_models_count_by_the_mean_of_their_own_values():
    rng, study = np.random.default_rng(0), small_study()
    models = planted(study, 0, raters=2, stories=400, kind="model").query("task == 'irony'")
    lean = models["rater"].map({"model 0": -2, "model 1": 0.2})
    evidence = rng.normal(size=len(models)) + 2 * (models["condition"] == "ironic") + lean
    panel, *each = il.signal_detection(
        models.assign(rating=1.0 * (evidence > 0)), study
    ).itertuples()
    assert panel.d_prime == pytest.approx(np.mean([own.d_prime for own in each]))
    assert panel.d_prime == pytest.approx(2, abs=0.25) and panel.d_prime_pooled < 1.4


def observers(seed, spread, people=150, stories=7, criterion=0.0, story_sd=0.0, points=2):
    """Everyone has a d′ of 1.5, on a signal and a noise trial of each story."""
    rng = np.random.default_rng(seed)
    rater, story, signal = np.indices((people, stories, 2)).reshape(3, -1)
    evidence = (1.5 + rng.normal(0, story_sd, stories)[story]) * (signal - 0.5) - criterion
    evidence += rng.normal(0, spread, people)[rater] + rng.normal(size=len(rater))
    rows = {"rater": rater, "story": story, "condition": np.where(signal, "ironic", "sincere")}
    rating = np.rint(stats.norm.cdf(evidence) * (points - 1)) / (points - 1)
    return pd.DataFrame(rows).assign(task="irony", rating=rating)


@pytest.mark.parametrize("spread", [0.1, 1.0])
def test_the_typical_rater_is_recovered_from_fourteen_trials_a_person(spread):
    studies = [observers(seed, spread, criterion=0.3) for seed in range(30)]
    found = pd.concat(il.signal_detection(rows, small_study()) for rows in studies)
    assert found[["d_prime", "criterion"]].mean().tolist() == pytest.approx([1.5, 0.3], abs=0.04)
    assert (found["d_prime_low"].lt(1.5) & found["d_prime_high"].gt(1.5)).mean() >= 0.9
    assert found["d_prime_pooled"].mean() == pytest.approx(1.5 / np.hypot(1, spread), abs=0.04)


def test_groups_that_differ_only_in_the_spread_of_their_criteria_are_not_told_apart():
    def test(seed, **other):
        a, b = observers(seed, 0.1), observers(100 + seed, 1.0, **other)
        both = pd.concat([a.assign(group="a"), b.assign(group="b", rater=b["rater"] + 1000)])
        return il.detection_test(both, small_study(), reference="a").set_index("measure")

    assert sum(test(seed).loc["d_prime", "p"] < 0.05 for seed in range(20)) <= 2
    # Like every difference, it is the reference's value less the panel's.
    assert test(0, criterion=-1).loc["criterion", "difference"] == pytest.approx(1, abs=0.25)


@pytest.mark.parametrize("points", [5, 7])
def test_a_midpoint_gives_unbiased_people_no_bias(points):
    people = observers(0, 0, people=1500, points=points)
    half, no = (il.signal_detection(people, small_study(), midpoint=m) for m in ["half", "no"])
    assert abs(half["criterion"][0]) < 0.025 and no["criterion"][0] > 0.15
    pd.testing.assert_frame_equal(half, il.signal_detection(people, small_study()))


def test_accuracy_and_its_test_allow_for_stories_that_differ():
    truth, held, found = stats.norm.cdf(0.75 / np.sqrt(1 + 0.25 + 0.25)), [], []
    for seed in range(40):
        a, b = (observers(seed + n, 0.5, 30, 10, story_sd=1.0) for n in (0, 1000))
        row = il.accuracy(a, small_study()).iloc[0]
        held.append([row[f"{how}_low"] < truth < row[f"{how}_high"] for how in ["ci", "wilson"]])
        scored = [Scored(il.trials(rows, small_study())) for rows in (a, b)]
        found.append({by: odds_ratio(*scored, by)["p"] for by in ["rater", "both"]})
    ours, wilson = np.mean(held, axis=0)
    significant = pd.DataFrame(found).lt(0.05).mean()
    assert ours >= 0.9 and wilson < 0.7 and significant["both"] <= 0.1 < significant["rater"]


def test_spearmans_rho_is_scipys_with_an_error_over_stories_and_people():
    grades = {f"g{n}": {"signal": [], "family": "contrast", "grade": n} for n in range(3)}
    study, rng = small_study(conditions=grades, baseline="g0"), np.random.default_rng(0)
    rater, story, grade = np.indices((6, 5, 3)).reshape(3, -1)
    rating = np.clip(rng.integers(0, 5, 90) + grade * (rater % 3), 0, 6) / 6
    rows = {"rater": rater, "story": story, "condition": [f"g{n}" for n in grade], "rating": rating}
    row = il.grade_trend(pd.DataFrame(rows).assign(task="irony"), study).iloc[0]

    # As if one model had given all these answers, only the stories are left out.
    alone = il.grade_trend(pd.DataFrame(rows).assign(task="irony", kind="model"), study).iloc[0]
    without = [stats.spearmanr(grade[story != n], rating[story != n])[0] for n in range(5)]
    margin = stats.t.ppf(0.975, 4) * np.sqrt(4 * np.var(without))
    assert row["spearman"] == pytest.approx(stats.spearmanr(grade, rating)[0])
    assert alone["spearman_high"] - alone["spearman"] == pytest.approx(margin)
    assert row["spearman_high"] > alone["spearman_high"]


def test_people_who_each_saw_one_condition_may_still_discriminate():
    people = planted(small_study(), 0)
    people = people.assign(rater=people["rater"] + people["condition"] + people["story"])
    assert il.signal_detection(people, small_study())["status"].eq("ok").all()


def test_intervals_cover_a_planted_d_prime_and_criterion():
    rng, covered = np.random.default_rng(0), []
    grid = pd.MultiIndex.from_product(
        [range(20), range(10), [True, False]], names=["rater", "story", "signal"]
    )
    rows = grid.to_frame(index=False).assign(panel="p", kind="human")
    for _ in range(200):
        lean = rng.normal(0, 0.4, 20)[rows["rater"]] + rng.normal(0, 0.3, 10)[rows["story"]]
        evidence = lean + rng.normal(0, np.sqrt(0.75), len(rows)) + 1.5 * (rows["signal"] - 0.5)
        r = detect(rows.assign(yes=evidence > -0.4), raters=True)
        covered.append(
            [
                r["d_prime_low"] < 1.5 < r["d_prime_high"],
                r["criterion_low"] < -0.4 < r["criterion_high"],
            ]
        )
    assert (np.mean(covered, axis=0) >= 0.92).all()


def test_each_model_is_tested_alone_and_the_verdicts_speak_of_it():
    study = small_study()
    eager, dull = observers(1, 0, 1, 80, criterion=-1), observers(2, 0, 1, 80)
    dull["rating"] = dull["rating"].sample(frac=1, random_state=0).to_numpy()
    models = pd.concat([eager.assign(rater="eager"), dull.assign(rater="dull")])
    ratings = pd.concat(
        [observers(0, 0.2, 20, 80).assign(kind="human"), models.assign(kind="model")]
    )
    each = il.detection_test(ratings, study, by_model=True).set_index(["rater", "measure"])
    assert each["verdict"].to_dict() == {
        ("eager", "d_prime"): "inconclusive",
        ("eager", "criterion"): "readier to say yes",
        ("dull", "d_prime"): "less sensitive",
        ("dull", "criterion"): "inconclusive",
    }
    alone = il.detection_test(ratings.query("rater != 'dull'"), study)
    assert each.loc["eager", "p"].tolist() == pytest.approx(alone["p"].tolist())
    own = il.signal_detection(ratings, study).set_index("rater")[["sensitivity", "bias"]]
    assert own.loc["eager"].tolist() == ["above chance", "towards yes"]
    assert own.loc["dull"].tolist() == ["inconclusive", "inconclusive"]
    odds = il.accuracy_test(ratings, study).query("rater == 'dull'")
    assert set(odds["verdict"]) == {"less accurate"}


def test_a_perfect_score_still_has_an_interval():
    model = observers(0, 0, 1, 10).assign(rating=lambda d: 1.0 * (d["condition"] == "ironic"))
    row = il.signal_detection(model, small_study()).iloc[0]
    assert row["d_prime_high"] - row["d_prime_low"] > 2


@pytest.fixture(scope="module")
def answers():
    rng = np.random.default_rng(2)
    data = pd.MultiIndex.from_product(
        [range(32), range(10), range(2)], names=["rater", "story", "k"]
    )
    data = data.to_frame(index=False)
    data["group"] = data["rater"].map({30: "m1", 31: "m2"}).fillna("human")
    ease = 1 + rng.normal(0, 0.5, 32)[data["rater"]] + rng.normal(0, 0.5, 10)[data["story"]]
    return data.assign(correct=rng.logistic(size=len(data)) < ease)


def against_people(answers, clusters):
    groups = dict(list(answers.groupby("group")))
    people = Scored(groups["human"])
    return pd.DataFrame(odds_ratio(Scored(groups[m]), people, clusters) for m in ["m1", "m2"])


def test_gee_matches_geepack_and_has_the_papers_equal_errors(answers, tmp_path):
    ours = against_people(answers, "rater")
    answers.astype({"correct": int}).to_csv(tmp_path / "d.csv")
    mixed.start_r()
    from rpy2.robjects import r

    fit = "geepack::geeglm(correct ~ group, binomial, read.csv(f), id = rater)"
    theirs = np.array(
        r(f"function(f) unlist(coef(summary({fit}))[-1, 1:2])")(str(tmp_path / "d.csv"))
    )
    assert [*np.log(ours["odds_ratio"]), *ours["se"]] == pytest.approx(theirs, abs=1e-4)
    assert ours["se"][0] == pytest.approx(ours["se"][1])


def test_gee_by_story_is_mancl_and_derouens_with_t(answers):
    ours = against_people(answers, "story")
    # In a balanced design the correction scales every story's residual by 10/9.
    by_story = answers.pivot_table("correct", "story", "group")
    influence = (by_story - by_story.mean()) / (by_story.mean() * (1 - by_story.mean())) / 9
    se = np.sqrt(((influence["m1"] - influence["human"]) ** 2).sum())
    assert ours["se"][0] == pytest.approx(se)
    assert ours["p"][0] == pytest.approx(2 * stats.t.sf(abs(np.log(ours["odds_ratio"][0])) / se, 9))


def test_a_model_that_is_always_right_gets_no_p_value(answers):
    correct = answers["correct"] | (answers["group"] == "m1")
    table = against_people(answers.assign(correct=correct), "rater")
    assert table["status"][0].startswith("separation") and table["status"][1] == "ok"
    assert table["p"].isna().tolist() == [True, False]


def test_the_gee_on_counts_is_the_logistic_gee_on_single_answers():
    rng = np.random.default_rng(5)
    group = rng.choice(["human", "m1", "m2"], 400, p=[0.6, 0.3, 0.1])
    story = rng.integers(0, 7, 400)
    rows = pd.DataFrame({"group": group, "rater": group, "story": story})
    rows["correct"] = 1.0 * (rng.random(400) < 0.4 + story / 20)
    model = sm.GEE.from_formula("correct ~ group", "story", rows, family=sm.families.Binomial())
    expected, found = model.fit(cov_type="bias_reduced"), against_people(rows, "story")
    assert found["se"].tolist() == pytest.approx(list(expected.bse)[1:], rel=1e-5)
    assert np.log(found["odds_ratio"]).tolist() == pytest.approx(
        list(expected.params)[1:], rel=1e-5
    )
