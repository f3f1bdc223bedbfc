"""Notebooks 10 to 10c, against other studies' known counts and printed statistics."""

import numpy as np
import pandas as pd
import pytest
from cells import run_cells, run_here
from scipy.stats import norm
from support import derived

pytestmark = pytest.mark.usefixtures("at_hand")


@pytest.fixture(scope="module")
def at_hand(public_data):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("IRONYLAB_DATA", str(public_data))
        yield


@pytest.fixture(scope="module")
def run(at_hand, tmp_path_factory):
    return run_cells("10", tmp_path_factory.mktemp("10"))


@pytest.fixture(scope="module")
def corpus(at_hand, tmp_path_factory):
    return run_cells("10c", tmp_path_factory.mktemp("10c"))


def test_without_the_data_each_step_is_skipped_with_a_sentence(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("IRONYLAB_DATA", str(tmp_path))
    assert run_here("10", "--out", tmp_path / "out") == 1
    assert capsys.readouterr().out.count("unset the variable to download it") == 3
    assert not [*tmp_path.rglob("*.csv")]


def test_the_weathers_printed_statistics_reproduce_under_one_coding_only(tmp_path):
    checks = run_cells("10b", tmp_path, until="checks")["checks"]
    assert checks["ours"].tolist() == pytest.approx([-11.12, 34.16, 0.91], abs=0.005)
    tried = run_cells("10b", tmp_path, "checks", edits={"5: 1, 6: 1": "5: 0, 6: 0"})["checks"]
    assert (tried["ours"] - tried["published"]).abs().min() > 0.01


def test_contrast_makes_a_remark_on_the_weather_ironic(public_data, default_run):
    slope = derived(default_run, "kao_mixed_model").set_index("term").loc["contrast"]
    # From lme4's glmer, called directly on the authors' file.
    assert [slope["estimate"], slope["se"]] == pytest.approx([4.103, 0.688], abs=0.01)


@pytest.mark.parametrize(
    ("dataset", "rater", "counts"),
    [
        ("isarcasmeval", "People", [769, 1000, 1172, 6000]),
        ("isarcasmeval", "Llama-3.3-70B", [196, 200, 733, 1200]),
        ("isarcasmeval", "Kimi-K2", [194, 200, 574, 1200]),
        ("strachan2024", "People", [276, 300, 11, 300]),
        ("strachan2024", "GPT-4", [88, 90, 0, 90]),
        ("strachan2024", "GPT-3.5", [52, 90, 0, 90]),
        ("strachan2024", "LLaMA2-70B", [60, 90, 42, 90]),
        ("trott2025", "People", [4647, 6120, 1944, 12240]),
    ],
)
def test_the_known_counts_and_their_measures_by_plain_arithmetic(run, dataset, rater, counts):
    table = pd.concat([run["sdt"], run["on_jokes"].assign(dataset="trott2025")])
    row = table.set_index(["dataset", "rater"]).loc[dataset, rater]
    assert row[["hits", "n_signal", "false_alarms", "n_noise"]].tolist() == counts
    hit, alarm = norm.ppf([counts[0] / counts[1], max(counts[2], 0.5) / counts[3]])
    assert [row["d_prime"], row["criterion"]] == pytest.approx([hit - alarm, -(hit + alarm) / 2])


def test_the_tweets_bear_out_the_papers_claim_and_the_stories_do_not(run):
    readier = run["sdt"].query("c_minus_people_high < 0")
    assert readier["dataset"].tolist() == ["isarcasmeval"] * 2
    jokes = run["on_jokes"]  # the title of their figure
    assert (jokes["c_minus_people_high"] < 0).sum() == (jokes["c_minus_people_low"] > 0).sum() == 2
    # Stories are numbers, so no text can be shown.
    assert all(run[name]["story"].dtype == int for name in ["tweets", "stories", "jokes"])


def test_try_this_a_majority_is_more_sensitive_but_no_readier(run, tmp_path):
    tried = run_cells("10", tmp_path, "on_tweets", edits={"[1, 2, 3, 4, 5]": "[3]"})
    crowd, person = tried["on_tweets"].iloc[0], run["on_tweets"].iloc[0]
    assert [round(each["d_prime"], 1) for each in (crowd, person)] == [2.0, 1.6]
    assert crowd["criterion"] == pytest.approx(person["criterion"], abs=0.1)


def test_people_agree_little_about_sarcasm(corpus):
    assert corpus["alpha"] == pytest.approx(0.361, abs=0.0005)


def test_try_this_thirty_replies_cannot_tell_a_person_from_the_model(corpus, tmp_path):
    assert corpus["agreement"]["ci_low"].iloc[-1] > 0
    gap = run_cells("10c", tmp_path, csc_items=30)["agreement"].iloc[-1]
    assert gap["ci_low"] < 0 < gap["r"]


def test_a_model_that_gives_the_items_mean_agrees_better_than_a_person(corpus):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"item": np.arange(800) // 4, "rating": rng.normal(size=200).repeat(4)})
    rows = rows.assign(vote=rows["rating"] + rng.normal(size=800), situation=rows["item"] % 5)
    rows["others"] = (rows.groupby("item")["vote"].transform("sum") - rows["vote"]) / 3
    # With unit variances, the mean of three others has variance 4/3 and covariance 1 with either.
    expected = [(3 / 8) ** 0.5, (3 / 4) ** 0.5]
    assert corpus["jackknife"](rows)["r"].tolist()[:2] == pytest.approx(expected, abs=0.05)
