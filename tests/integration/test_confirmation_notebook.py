"""Notebook 13, on the recordings and on a made-up model whose behaviour is known."""

import json

import numpy as np
import pytest
from cells import run_cells
from fake_provider import KEYS, FakeProvider, completion
from scipy import stats

from ironylab import stories
from ironylab.errors import DryRun
from ironylab.files.project import ROOT
from ironylab.stories.stimuli import CONFIRMATION

pytestmark = pytest.mark.filterwarnings("ignore::ironylab.errors.Note")
FAKE = "openai/fake"


@pytest.fixture(scope="module")
def run(design, tmp_path_factory):
    """A model that always sees the lie, and hears less irony in it only when asked separately."""
    texts = stories.build_texts(design, str(CONFIRMATION))
    conditions = dict(zip(texts["text"], texts["condition"], strict=True))

    def respond(body):
        system, story = (message["content"] for message in body["messages"])
        condition = design.conditions[conditions[story.removeprefix("Story:\n")]]
        sincere = condition.grade in (0, 1)
        coupled = condition.lie and "one probability" in system
        irony, intent = 0.2 if sincere or coupled else 0.8, 0.8 if condition.lie else 0.2
        noise = np.random.default_rng(int(stories.fingerprint(system + story), 16))
        values = np.array([irony, 0.1, intent, 0.5, 0.5]) + noise.uniform(-0.05, 0.05, 5)
        return completion(json.dumps(dict(zip(KEYS, values.tolist(), strict=True))))

    with FakeProvider() as server:
        server.respond = respond
        found = run_cells("13", tmp_path_factory.mktemp("13"), model=[FAKE], api_base=server.url)
    assert len(server.requests) == 790
    return found


def test_the_planted_behaviour_is_found(run):
    fake = run["tested"].query("model == @FAKE")
    assert len(fake) == 8
    for row in fake.itertuples():
        separate = row.prompt == "separate"
        assert row.status == ("irony falls" if separate else "decoupled")
        assert row.kappa == pytest.approx(float(separate), abs=0.15)
    clear = run["differences"].loc[FAKE].query("p_holm < 0.001").index
    assert set(clear) == {(name, "irony", "separate") for name in ["first", "new"]}


def test_the_planted_account_wins(run):
    assert all(account == winner for account, winner in run["winners"].items())
    assert len(run["winners"]) == 5
    fake = run["explained"].query("panel.str.startswith(@FAKE) and account == 'conflict'")
    assert len(fake) == 2 and (fake["r2"] > 0.9).all()


def test_composing_repairs_the_planted_model(run):
    repair = run["repair"].query("model == @FAKE and stories == 'new' and prompt == 'standard'")
    accuracy = repair.set_index("judgement")["accuracy"]
    assert accuracy["own rating"] == 0.5 and accuracy["composed"] == 1


def test_granites_first_stories_agree_with_scipy(run):
    key = ("Granite 3.3 8B", "first", "standard")
    row, shifts = run["tested"].set_index(run["SET"]).loc[key], run["shifts"].loc[key]
    interval = stats.ttest_1samp(shifts["intent"], 0).confidence_interval()
    assert [row["delta_task_low"], row["delta_task_high"]] == pytest.approx(list(interval))
    below = stats.ttest_1samp(shifts["irony"], 0.1, alternative="less").pvalue
    above = stats.ttest_1samp(shifts["irony"], -0.1, alternative="greater").pvalue
    assert row["p_equivalence"] == pytest.approx(max(below, above))


def test_what_the_readme_and_the_notebook_say_of_granite_is_in_its_answers(run):
    ours = "model == 'Granite 3.3 8B' and stories == 'new'"
    tested = run["tested"].query(ours).set_index("prompt")
    assert tested["status"].to_dict() == {
        "standard": "decoupled",
        "separate": "intent does not clearly rise",
        "irony_last": "inconclusive",
        "reworded": "inconclusive",
    }
    assert round(tested.loc["reworded", "delta_task"] / tested.loc["standard", "delta_task"]) == 3

    readme = (ROOT / "README.md").read_text()
    means = run["rated"].query(ours).groupby(["prompt", "condition"]).mean()
    intent = means.loc["standard", "intent"]
    assert f"from {intent['grade_3']:.2f} to {intent['explicit_lie']:.2f}" in readme
    assert (means.xs("explicit_lie", level="condition")["irony"] > 0.8).all()

    repair = run["repair"].query(ours).set_index(["prompt", "judgement"])
    assert set(repair.query("gain_low > 0").index.unique("prompt")) == {"irony_last", "reworded"}
    right = repair["accuracy"].map("{:.0%}".format)
    composed, own = right["standard", "composed"], right["standard", "own rating"]
    assert f"{composed} of the time, against {own}" in readme
    assert f"reached {right['reworded', 'composed']}" in readme
    assert set(run["explained"].query("panel == 'Granite 3.3 8B (new stories)'")["winner"]) == {
        "conflict"
    }


def test_a_tighter_bound_leaves_decoupling_inconclusive(run, monkeypatch):
    monkeypatch.setitem(run, "bound", 0.001)
    again = run["summarise"](run["by_story"], run["ratings"])
    assert again.loc[f"{FAKE}, new, standard", "status"] == "inconclusive"


def test_a_dry_run_states_the_whole_cost(server, tmp_path):
    with pytest.raises(DryRun, match=r"In all: 790 calls to make.*estimated cost \$0\.\d\d"):
        run_cells("13", tmp_path, model=["GPT-6-Luna"], api_base=server.url, dry_run=True)
    assert not server.requests
