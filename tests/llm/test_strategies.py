"""The calls that each strategy makes, seen from a loopback server."""

import json

import pytest
from fake_provider import VALUES, completion, error
from support import rated

from ironylab import llm
from ironylab.errors import StudyError
from ironylab.llm.prompts import load_prompts, plan_calls
from ironylab.llm.query import Patience, live_settings
from ironylab.llm.strategies import load_strategies, shipped

ASPECTS = ["implicature", "presupposition", "intent", "polarity", "pretence", "meaning"]
BRANCHES = load_strategies(["tot"])["tot"].steps[0].branches

pytestmark = pytest.mark.filterwarnings("ignore::ironylab.errors.Note")


def said(body):
    return body["messages"][-1]["content"]


def is_last(body):
    return body["messages"][0]["role"] == "system"


def sensible(body):
    """Prose names the branch that it started from, and the second branch is scored best."""
    if is_last(body):
        return completion()
    if '"score"' in said(body):
        return completion(json.dumps({"score": 5 if "PROSE-1" in said(body) else 2}))
    branch = next((n for n, start in enumerate(BRANCHES) if start in said(body)), "")
    return completion(f"<think>private</think>PROSE-{branch} {{story_text}}")


@pytest.fixture
def run(design, items, server, tmp_path):
    server.respond = sensible

    def run(strategy, n=1):
        settings = live_settings("openai/fake", server.url, {"temperature": 0.0})
        prompts = load_prompts(design, ["json"], "en")
        calls = plan_calls(design, items[:n], "openai/fake", prompts, settings)
        return rated(design, calls, tmp_path, str(strategy), patience=Patience(retries=0))

    return run


def test_each_strategy_makes_its_own_number_of_calls_and_none_twice(run, server, items):
    made = {}
    for name in shipped():
        before = len(server.requests)
        assert run(name)["rating"].tolist() == VALUES
        made[name] = len(server.requests) - before
        run(name)
    one_call = dict.fromkeys(["direct", "cot", "mp", "boc", "coc", "goc"], 1)
    assert made == one_call | {"pmp": 2, "perspective": 2, "tot": 7}
    assert len(server.requests) == sum(made.values())
    assert all(items["text"].iloc[0] in said(body) for body in server.requests)


def test_pmp_analyses_and_then_reflects_on_that_analysis(run, server):
    run("pmp")
    first, second = server.requests
    assert not is_last(first) and "JSON" not in said(first)
    assert all(aspect in said(call) for aspect in ASPECTS for call in [first, second])
    assert "PROSE- {story_text}" in said(second) and "private" not in said(second)


def test_perspective_taking_retells_before_it_judges(run, server):
    run("perspective")
    first, second = server.requests
    assert "retell" in said(first) and "What the hearer knows:\nPROSE-" in said(second)


def test_the_tree_scores_every_branch_and_follows_the_best(run, server):
    run("tot")
    *_, last = map(said, server.requests)
    for branch in range(3):
        assert sum(BRANCHES[branch] in said(body) for body in server.requests[:3]) == 1
        assert sum(f"PROSE-{branch}" in said(body) for body in server.requests[3:6]) == 1
        assert (f"PROSE-{branch}" in last) == (branch == 1)


def test_a_chain_resumes_at_the_call_that_failed(run, server, items):
    def flaky(body):
        failing = items["text"].iloc[2] in said(body) and "PROSE-1" in said(body)
        return error(500, "oops") if failing else sensible(body)

    server.respond = flaky
    assert run("tot", 3)["missing_reason"].value_counts().to_dict() == {"": 10, "call failed": 5}
    server.respond, before = sensible, len(server.requests)
    assert run("tot", 3)["rating"].tolist() == VALUES * 3
    assert len(server.requests) - before == 2  # that evaluation, and the answer


def test_an_empty_step_is_asked_again_and_one_that_ran_out_of_tokens_counts(run, server):
    server.respond = lambda body: completion("")
    assert set(run("pmp")["missing_reason"]) == {"analysis: empty"}
    server.respond = lambda body: completion() if is_last(body) else completion("It is", "length")
    for _ in range(2):
        assert run("pmp")["rating"].tolist() == VALUES
    assert len(server.requests) == 3


def test_a_refused_step_leaves_the_rating_missing(run, server):
    server.respond = lambda body: completion(None, refusal="No.")
    assert set(run("pmp")["missing_reason"]) == {"analysis: refused"}
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "text, sentence",
    [
        ("just words", "needs a label"),
        ("label: A\nanswer: {prompt: '{gist}'}", "nothing before it fills"),
        ("label: A\nsteps: [{name: gist, prompt: '{story_text}'}]", "would be wasted"),
        ("label: A\nanswers: {}", "answers: Extra inputs"),
    ],
)
def test_a_strategy_that_cannot_work_is_refused(tmp_path, text, sentence):
    (tmp_path / "mine.yml").write_text(text)
    with pytest.raises(StudyError, match=sentence):
        load_strategies([str(tmp_path / "mine.yml")])


def test_a_users_strategy_is_a_panel_of_its_own(design, items, server, tmp_path):
    steps = [{"name": "gist", "prompt": "Sum up: {story_text}"}]
    mine = {"label": "Gist", "steps": steps, "answer": {"prompt": "In short: {gist}"}}
    (tmp_path / "gist.yml").write_text(json.dumps(mine))
    server.respond = sensible
    session = llm.open_session(["openai/fake"], tmp_path, api_base=server.url)
    both = ["direct", str(tmp_path / "gist.yml")]
    table = llm.rate_stories(design, items[:1], session, strategy=both)
    panels = set(table["panel"])
    assert len(server.requests) == 3 and table["rating"].tolist() == VALUES * 2
    assert len(panels) == 2 and sum("Gist" in panel for panel in panels) == 1
