"""Notebooks 11 to 11c: runs of one's own, and the public logs against their known scores."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from cells import run_cells
from fake_provider import completion
from scipy.stats import binomtest
from sklearn.metrics import f1_score

import ironylab as il
from ironylab.stories import build_texts

pytestmark = pytest.mark.filterwarnings("ignore::ironylab.errors.Note")


@pytest.fixture(scope="module")
def notebook(public_data, tmp_path_factory):
    def notebook(step, **options):
        return run_cells(step, tmp_path_factory.mktemp(step), **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("IRONYLAB_DATA", str(public_data))
        yield notebook


@pytest.fixture(scope="module")
def run(notebook):
    return notebook("11b")


@pytest.fixture(scope="module")
def own(notebook):
    return notebook("11", strategy=["direct", "pmp"])


def test_the_authors_logs_give_the_known_counts(run):
    found = run["rescored"].query("strategy == 'pmp'").sort_values(["dataset", "model"])
    assert (found["accuracy"] * found["n"] / 100).round().tolist() == [548, 454, 669, 642]
    assert found["accuracy_agrees"].tolist() == [True, True, False, True]
    assert run["rule"]["rule"].item() == pytest.approx(84.7, abs=0.05)
    assert run["rule"]["p"].item() == pytest.approx(binomtest(66, 66 + 71).pvalue)


def test_claudes_logs_give_every_printed_row_but_the_two_that_repeat_llamas(run):
    claude = run["rescored"].query("model == 'Claude 3.5 Sonnet'")
    expected = dict.fromkeys(["io", "cot", "coc"], "agrees")
    expected |= dict.fromkeys(["goc", "boc"], "another model's row")
    assert claude["verdict"].tolist() == [*expected.values()] * 2
    assert claude["strategy"].tolist() == [*expected] * 2


def test_the_papers_main_claim_holds_and_prompts_mostly_move_the_criterion(run):
    assert run["leads"]["best"].tolist() == ["GPT-4o, PMP"] * 2
    assert run["leads"]["its_accuracy"].tolist() == pytest.approx([82.27, 74.78], abs=0.01)
    assert run["clear"].sum().to_dict() == {"accuracy": 9, "criterion": 11, "d_prime": 1}


def test_try_this_two_tags_score_less(notebook):
    rule = notebook("11b", until="rule", edits={"|not": ""})["rule"].iloc[0]
    assert round(rule["rule"]) == 82


def test_the_bootstraps_macro_f1_is_scikit_learns(own):
    for _, rows in own["runs"]:
        expected = 100 * f1_score(rows["gold"], rows["prediction"], average="macro")
        assert own["score"](rows)["macro_f1"] == pytest.approx(expected)


def test_an_unreadable_reply_is_wrong_but_is_neither_hit_nor_miss(own):
    rows = pd.DataFrame({"gold": [1, 1, 1, 0, 0], "prediction": [1, 0, np.nan, 1, 0]})
    rows = rows.assign(item=rows.index, calls=1, tokens_in=1, tokens_out=1)
    found = own["score"](rows)
    assert (found["unreadable"], found["accuracy"], found["d_prime"]) == (1, 40, 0)
    assert own["score"](rows.assign(prediction=1.0))["status"] == "always yes"


def test_a_model_whose_replies_cannot_be_read(notebook, server):
    server.respond = lambda body: completion("Who can say?")
    asked = {"model": ["openai/gpt-4o"], "api_base": server.url, "strategy": ["direct"]}
    scored = notebook("11", datasets=["mustard"], sample=2, **asked)["scored"]
    assert scored[["n", "unreadable", "accuracy"]].to_numpy().tolist() == [[2, 2, 0]]


def test_a_sample_that_nobody_answered_is_refused(notebook):
    with pytest.raises(il.StudyError, match="no answers to score"):
        notebook("11", datasets=["mustard"], sample=1, seed=1)


def test_try_this_the_hashtags_give_the_answer_away(notebook, server):
    def by_the_tags(body):
        tagged = re.search(r"(?i)#(irony|sarcasm|not)\b", body["messages"][-1]["content"])
        return completion(json.dumps({"ironic": bool(tagged)}))

    server.respond = by_the_tags
    asked = {"model": ["openai/gpt-4o"], "api_base": server.url, "strategy": ["direct"]}
    found = {}
    for tweets in ["input", "gold"]:
        answers = notebook("11", until="answers", datasets=["semeval"], tweets=tweets, **asked)
        found[tweets] = answers["answers"].query("strategy == 'direct' and gold == 1")["prediction"]
    assert found["input"].mean() < 0.1 and found["gold"].mean() == 1


def test_try_this_a_threshold_moves_the_share_of_yes_but_not_kappa(tmp_path):
    (tmp_path / "data/derived").mkdir(parents=True)
    build_texts(il.load_study()).to_csv(tmp_path / "data/derived/stimuli.csv", index=False)
    usual = run_cells("11c", tmp_path)["probed"]
    strict = run_cells("11c", tmp_path, edits={"threshold=0.5": "threshold=0.85"})["probed"]
    assert set(usual.query("rater == 'Granite 3.3 8B'")["conditions"]) == {"explicit_lie"}
    change = (strict["estimate"] - usual["estimate"]).groupby(usual["measure"])
    assert change.max()["said_yes"] < 0
    for measure in ["delta_task", "delta_irony", "kappa"]:
        assert change.get_group(measure).abs().max() == 0
