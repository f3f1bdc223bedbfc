"""Prompts as panels, and what must not be asked or read."""

import json
from pathlib import Path

import pandas as pd
import pytest
from fake_provider import KEYS, VALUES, completion

import ironylab as il
from ironylab import llm
from ironylab.llm.parse import read_yes_no
from ironylab.llm.prompts import forced_json, plan_calls, request_key

OWN = "data/stimuli/confirmation/{}.txt".format
pytestmark = pytest.mark.filterwarnings("ignore::ironylab.errors.Note")


@pytest.fixture
def rate(design, items, server, tmp_path):
    def rate(study=design, temperature=0, **how):
        session = llm.open_session(
            ["openai/fake"], tmp_path, api_base=server.url, temperature=temperature
        )
        return llm.rate_stories(study, items[:2], session, **how)

    return rate


def test_each_prompt_makes_a_panel(rate, design):
    table = rate(prompt=["data/prompts/json_en.txt", OWN("reworded"), OWN("irony_last")])
    assert table.groupby(["prompt", "panel"], sort=False).size().to_dict() == {
        ("standard", "Models by JSON (en)"): 10,
        ("reworded", "Models by JSON, reworded (en)"): 10,
        ("irony_last", "Models by JSON, irony_last (en)"): 10,
    }
    split = il.split_models(table, design)
    names = ["openai/fake", "openai/fake (reworded)", "openai/fake (irony_last)"]
    assert split["panel"].unique().tolist() == names
    assert il.split_models(split, design).equals(split)
    assert set(il.main_models(table[::-1], design)["panel"]) == {names[0]}
    assert set(il.main_models(table[10:], design)["panel"]) == {names[1]}


def test_a_prompt_with_task_makes_a_call_for_each(rate, server):
    table = rate(prompt=OWN("separate"))
    assert table["rating"].tolist() == VALUES * 2
    sent = [json.dumps(body["messages"]) for body in server.requests]
    assert sorted(key for text in sent for key in KEYS if key in text) == sorted(KEYS * 2)
    assert len(sent) == 10


def test_two_prompts_cannot_share_a_name(rate, tmp_path):
    (tmp_path / "reworded.txt").write_text("{tasks} {story_text}")
    with pytest.raises(il.StudyError, match="Two prompts are called reworded"):
        rate(prompt=[OWN("reworded"), str(tmp_path / "reworded.txt")])


def test_runs_at_two_temperatures_are_not_pooled(rate):
    both = pd.concat([rate(), rate(temperature=0.7)])
    for table in (both, both.drop(columns="panel")):
        endings = [name.split(", ")[-1] for name in il.overview(table)["panel"]]
        assert endings == ["temperature 0", "temperature 0.7"]


def test_the_order_of_the_keys_loses_no_stored_answer(design, items):
    prompts = llm.load_prompts(design, ["json"], "en", OWN("irony_last"))
    [call] = plan_calls(design, items[:1], "local/a/b", prompts, {})
    as_released = call.request | forced_json(KEYS)
    assert request_key(call.request, 0) == request_key(as_released, 0)


def test_a_scored_task_is_not_put_to_a_model(rate, design, server):
    marks = design.model_copy(deep=True)
    marks.scale.scored = True
    with pytest.raises(il.StudyError, match="scored"):
        rate(marks)
    assert not server.requests


@pytest.mark.parametrize(
    "case, rating, reason",
    [
        ("chosen-token-not-listed", pytest.approx(0.902 / 0.992), ""),
        ("null-logprob", 1, ""),
        ("positive-logprobs", None, "the scores are not log-probabilities"),
    ],
)
def test_log_probabilities_as_odd_servers_send_them(rate, server, case, rating, reason):
    file = Path(__file__).parents[1] / "cases" / "logprobs" / f"{case}.json"
    reply = completion("Yes", logprobs=json.loads(file.read_bytes()))
    assert read_yes_no(reply) == (rating, reason)
    server.respond = lambda body: reply
    if not reason:
        assert rate(mode="logprobs")["rating"].tolist() == [rating] * 10
