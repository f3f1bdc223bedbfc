"""Each provider's wire format, the presets and the spending limit, on loopback."""

import json
import math
import os
import re
import shutil
import socket
import subprocess
import sys
import threading
import time
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from fake_provider import (
    ANSWER,
    DRAFT,
    VALUES,
    completion,
    error,
    from_anthropic,
    from_gemini,
    in_its_protocol,
    in_turn,
    token_scores,
)

from ironylab.errors import DryRun, Note, OverBudget, StudyError
from ironylab.llm import presets, provider
from ironylab.llm.chains import follow
from ironylab.llm.presets import resolve
from ironylab.llm.prompts import Prompt, load_prompts, plan_calls
from ironylab.llm.ratings import read_ratings
from ironylab.llm.session import open_session
from ironylab.llm.strategies import load_strategies

KEYS = [f"{name}_API_KEY" for name in ["OPENAI", "ANTHROPIC", "GEMINI", "DEEPSEEK", "XAI"]]
SCORES = {"Yes": math.log(0.6), "No": math.log(0.2)}
RELEASED = Path(__file__).parents[1] / "released"

pytestmark = pytest.mark.filterwarnings("ignore::ironylab.errors.Note", "ignore:.*ReadOnly")


@pytest.fixture
def run(design, items, server, tmp_path, monkeypatch):
    """Ask as notebook 02 does, with a key for each provider and no way out but our server."""
    for key in KEYS:
        monkeypatch.setenv(key, f"{key}-for-loopback")
    monkeypatch.delenv("GOOGLE_API_KEY", raising=False)
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    look_up = socket.getaddrinfo
    host, connect, strays = server.url.removesuffix("/v1"), socket.socket.connect, []
    monkeypatch.setenv("OLLAMA_API_BASE", host)

    def only_our_server(self, address):
        if address[:2] != server.server_address:
            strays.append(address)
            raise ConnectionRefusedError
        connect(self, address)

    def only_our_name(name, *rest, **options):
        if name != "127.0.0.1":
            strays.append(name)
            raise socket.gaierror
        return look_up(name, *rest, **options)

    monkeypatch.setattr(socket.socket, "connect", only_our_server)
    monkeypatch.setattr(socket, "getaddrinfo", only_our_name)

    def run(*models, n=1, path="/v1", strategy="direct", mode="json", **given):
        session = open_session(models, tmp_path, **{"api_base": host + path} | given)
        session.patience = replace(session.patience, first_wait=0)
        prompts = load_prompts(design, [mode], "en")
        plans = [
            (call, load_strategies([strategy])[strategy])
            for rater, spec in session.models.items()
            for call in plan_calls(design, items[:n], spec.model, prompts, spec.settings, 1, rater)
        ]
        return read_ratings(design, follow(session, plans), session)

    yield run
    assert not strays


def sent(server, ending):
    """The body and headers of the one request to a path that ends so."""
    [found] = [
        (body, headers)
        for body, (path, headers) in zip(server.requests, server.envelopes, strict=True)
        if path.endswith(ending)
    ]
    return found


@pytest.mark.parametrize(
    "preset, name, key",
    [
        ("GPT-4o", "gpt-4o", "OPENAI"),
        ("Grok-3", "grok-3", "XAI"),
        ("Grok-4", "grok-4-0709", "XAI"),
        ("DeepSeek-V3.1", "deepseek-chat", "DEEPSEEK"),
        ("DeepSeek-V3.1-reason", "deepseek-reasoner", "DEEPSEEK"),
    ],
)
def test_openais_protocol(run, server, preset, name, key):
    server.respond = lambda body: completion(reasoning_content=DRAFT)
    assert run(preset)["rating"].tolist() == VALUES
    body, headers = sent(server, "/v1/chat/completions")
    assert headers["Authorization"] == f"Bearer {key}_API_KEY-for-loopback"
    assert (body["model"], body["temperature"]) == (name, 0)
    assert [message["role"] for message in body["messages"]] == ["system", "user"]
    assert body.keys() <= {"model", "messages", "temperature", "stream"}


@pytest.mark.parametrize("preset", ["Claude-Sonnet-4", "Claude-Sonnet-3.7"])
def test_anthropics_protocol(run, server, preset):
    server.respond = lambda body: from_anthropic()
    table = run(preset, path="")
    assert table["rating"].tolist() == VALUES and set(table["model_version"]) == {"claude-x"}
    body, headers = sent(server, "/v1/messages")
    assert headers["x-api-key"] == "ANTHROPIC_API_KEY-for-loopback" and headers["anthropic-version"]
    assert body["temperature"] == 0 and body["max_tokens"] == 2048 and body["system"]
    assert [message["role"] for message in body["messages"]] == ["user"]


@pytest.mark.parametrize("preset", ["Gemini-2.5-Pro", "Gemini-2.0-Flash"])
def test_geminis_protocol(run, server, preset, tmp_path):
    server.respond = lambda body: from_gemini()
    assert run(preset, path="/v1beta")["rating"].tolist() == VALUES
    body, headers = sent(server, f"/v1beta/models/{preset.lower()}:generateContent")
    assert headers["x-goog-api-key"] == "GEMINI_API_KEY-for-loopback"
    assert body["generationConfig"]["temperature"] == 0
    # For a model that it no longer lists, litellm puts the instructions in the user's turn.
    assert "p_irony" in body.get("system_instruction", body["contents"][0])["parts"][0]["text"]
    assert [turn["role"] for turn in body["contents"]] == ["user"]
    assert "for-loopback" not in next(tmp_path.rglob("*.jsonl")).read_text()


@pytest.mark.parametrize("route", ["ollama_chat", "ollama"])
@pytest.mark.parametrize("where", ["argument", "environment"])
def test_ollamas_protocol(run, server, monkeypatch, route, where):
    if where == "argument":
        monkeypatch.delenv("OLLAMA_API_BASE")
    message = {"role": "assistant", "content": ANSWER, "thinking": DRAFT}
    counts = {"prompt_eval_count": 11, "eval_count": 7}
    server.respond = lambda body: {"model": "llama3", "message": message, "done": True} | counts
    address = {"path": ""} if where == "argument" else {"api_base": ""}
    assert run(f"{route}/llama3", **address)["rating"].tolist() == VALUES
    body, _ = sent(server, "/api/chat")
    assert (body["model"], body["stream"], body["options"]) == ("llama3", False, {"temperature": 0})
    assert [message["role"] for message in body["messages"]] == ["system", "user"]


@pytest.mark.parametrize(
    "preset, reply, reason",
    [
        ("Claude-Sonnet-4", from_anthropic("max_tokens", '{"p_irony": 0.'), "cut off"),
        ("Claude-Sonnet-4", from_anthropic("refusal", ""), "refused"),
        ("Gemini-2.5-Pro", from_gemini("MAX_TOKENS", ""), "cut off"),
        ("Gemini-2.5-Pro", from_gemini("SAFETY", ""), "refused"),
    ],
)
def test_other_protocols_reasons_are_kept(run, server, preset, reply, reason):
    server.respond = lambda body: reply
    assert set(run(preset, path="")["missing_reason"]) == {reason}


@pytest.mark.parametrize("preset", ["Claude-Sonnet-4", "Gemini-2.5-Pro", "Grok-3", "DeepSeek-V3.1"])
def test_a_refused_key_is_named(run, server, preset):
    server.respond = lambda body: error(401, "authentication failed")
    with pytest.raises(StudyError, match=r"refused; check (ANTHROPIC|GEMINI|XAI|DEEPSEEK)_API_KEY"):
        run(preset, n=5)
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "preset, settings, first, limits",
    [
        ("Claude-Sonnet-4", {}, "max_tokens", [2048, 16_000]),
        ("Claude-Sonnet-4", {"max_tokens": 50}, "max_tokens", [50]),
        ("Claude-Sonnet-5.5", {}, "end_turn", [16_000]),
    ],
)
def test_claude_is_asked_for_what_the_answer_needs(run, server, preset, settings, first, limits):
    server.respond = in_turn(
        from_anthropic(first, ANSWER[: None if first == "end_turn" else 9]), from_anthropic()
    )
    assert run(preset, path="", settings=settings)["rating"].notna().all() == (not settings)
    assert [body["max_tokens"] for body in server.requests] == limits


def test_xai_is_asked_for_eight_alternatives_and_a_reasoning_model_has_room(run, server):
    server.respond = lambda body: completion("Yes", logprobs=token_scores(SCORES))
    assert run("Grok-3", "Grok-4", mode="logprobs")["rating"].tolist() == pytest.approx([0.75] * 10)
    asked = {(b["model"], b["top_logprobs"], b.get("max_tokens")) for b in server.requests}
    assert asked == {("grok-3", 8, 5), ("grok-4-0709", 8, None)}


def test_geminis_log_probabilities(run, server):
    top = [{"token": token, "logProbability": score} for token, score in SCORES.items()]
    scores = {"chosenCandidates": top[:1], "topCandidates": [{"candidates": top}]}
    server.respond = lambda body: from_gemini(text="Yes", logprobsResult=scores)
    table = run("gemini/gemini-2.5-flash-lite", mode="logprobs")
    assert table["rating"].tolist() == pytest.approx([0.75] * 5)
    asked = {"temperature": 0, "responseLogprobs": True, "logprobs": 20}
    assert server.requests[0]["generationConfig"] == asked


@pytest.mark.parametrize("route", ["ollama_chat", "ollama"])
def test_ollamas_log_probabilities(run, server, route):
    reply = {"model": "m", "message": {"role": "assistant", "content": "Yes"}}
    server.respond = lambda body: reply | {"logprobs": token_scores(SCORES)["content"]}
    table = run(f"{route}/llama3", path="", mode="logprobs")
    assert table["rating"].tolist() == pytest.approx([0.75] * 5)
    assert (server.requests[-1]["logprobs"], server.requests[-1]["top_logprobs"]) == (True, 20)


def test_geminis_passing_quota_is_waited_out(run, server):
    details = [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "0.4s"}]
    words = "You exceeded your current quota, please check your plan and billing details."
    busy = error(429, words, code=429, details=details)
    busy[1]["error"]["status"] = "RESOURCE_EXHAUSTED"
    server.respond = in_turn(busy, from_gemini())
    assert run("Gemini-2.5-Pro")["rating"].tolist() == VALUES
    assert server.times[1] - server.times[0] >= 0.4


@pytest.mark.parametrize("model", ["GPT-4o", "Claude-Sonnet-4", "Gemini-2.5-Pro", "ollama_chat/m"])
def test_an_error_sent_as_a_success_is_shown_in_the_providers_words(run, server, model):
    server.respond = lambda body: error(200, "Upstream broke")
    with pytest.raises(StudyError, match=r"first calls: Upstream broke\.$"):
        run(model, retries=0)


def test_a_set_goes_on_without_the_names_that_are_gone(run, server):
    def respond(body):
        gone = body.get("model", "").startswith(("claude", "deepseek", "gpt-5"))
        return error(404, "It is gone") if gone else in_its_protocol(body)

    server.respond = respond
    with pytest.warns(Note) as notes:
        table = run("paper", n=2)
    answered = table.dropna(subset="rating").groupby("rater").size().to_dict()
    alive = ["GPT-4o", "Gemini-2.5-Pro", "Gemini-2.0-Flash", "Grok-3", "Grok-4"]
    assert answered == dict.fromkeys(alive, 10) and len(server.requests) == 2 * 5 + 5
    assert set(table["missing_reason"]) == {"", "call failed"}
    said = [str(each.message) for each in notes]
    assert sum("It is gone" in text for text in said) == 5
    assert any("Retired" in text and "Grok-3 (2026-05-15)" in text for text in said)


def test_a_set_of_which_none_answers_is_an_error(run, server):
    server.respond = lambda body: error(404, "It is gone")
    with pytest.raises(StudyError, match=r"grok-3.*It is gone.*deepseek-chat"):
        run("Grok-3", "DeepSeek-V3.1")


def test_every_current_model_can_be_asked(run, server):
    server.respond = in_its_protocol
    assert run("current", max_cost=5)["rating"].tolist() == VALUES * 10
    assert not presets.retirement_note(resolve(["current"]))


def test_a_project_copied_by_the_first_release_gains_the_set_and_the_dates(tmp_path, monkeypatch):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "models.yml").write_text("Grok-3: {model: xai/grok-3, price: [1, 2]}")
    monkeypatch.setattr(presets, "ROOT", tmp_path)
    [(name, grok)] = resolve(["paper"]).items()
    assert (name, grok.price, str(grok.retired)) == ("Grok-3", (1, 2), "2026-05-15")
    assert len(resolve(["current"])) == 10


@pytest.mark.parametrize("release", ["813fa23", "3300d02"])
@pytest.mark.parametrize(
    "model, mode, settings, expected, again",
    [
        ("GPT-5", "json", {}, VALUES * 2, 0),
        ("Claude-Sonnet-4", "json", {}, VALUES * 2, 0),
        ("Grok-4", "logprobs", {}, [0.75] * 10, 0),
        ("openai/fake", "json", {"extra_body": {"tenant": "made-up-secret"}}, VALUES * 2, 0),
        ("openai/flaky", "json", {}, VALUES * 2, 1),  # its second reply was empty
    ],
)
def test_logs_of_earlier_releases_still_answer(
    design, tmp_path, monkeypatch, release, model, mode, settings, expected, again
):
    asked, logs = [], shutil.copytree(RELEASED / "responses" / release, tmp_path / "logs")
    monkeypatch.setattr(provider, "send", lambda request, _: asked.append(request) or completion())
    address = "http://127.0.0.1:34695/made-up-path/v1"  # where the server was; nothing is sent
    session = open_session(
        [model], logs, api_base=address, settings=settings, max_cost=99, price=[1, 1]
    )
    [spec] = session.models.values()
    items = pd.DataFrame({"story": ["a", "b"], "text": ["First story.", "Second story."]})
    items = items.assign(condition="x", language="en")
    prompts = [Prompt("mine", mode, "Rate it.\n\n{story_text}")]
    calls = plan_calls(design, items, spec.model, prompts, spec.settings, 1, model)
    direct = load_strategies(["direct"])["direct"]
    table = read_ratings(design, follow(session, [(call, direct) for call in calls]), session)
    assert table["rating"].tolist() == pytest.approx(expected) and len(asked) == again


def test_a_replay_loads_neither_litellm_nor_torch():
    code = """
import sys
from ironylab import llm, load_study, stories
study = load_study()
session = llm.open_session()
ratings = llm.rate_stories(study, stories.build_texts(study), session)["rating"]
assert len(ratings) >= 3500 and ratings.notna().all()
assert not {"litellm", "torch"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("model", ["GPT-6-Luna", "openai/gpt-6-luna"])
@pytest.mark.parametrize(
    "settings, times",
    [
        ({"service_tier": "priority"}, 2),
        ({"extra_body": {"service_tier": "priority"}}, 2),
        ({"service_tier": "default"}, 1),
    ],
)
def test_a_tier_of_service_counts_at_its_own_price(run, model, settings, times):
    session = open_session([model], settings=settings, max_cost=1)
    [tariff] = session.budget.tariffs.values()
    assert tariff.cost(1e6, 1e6) == pytest.approx(times * (0.1 + 0.5))


def test_a_tier_without_a_listed_price_needs_one_given(run):
    with pytest.raises(StudyError, match="No price is known"):
        run("GPT-4o", settings={"service_tier": "scale"}, max_cost=1)
    assert len(run("GPT-4o", settings={"service_tier": "scale"}, max_cost=1, price=[1, 1])) == 5


def test_the_manual_names_the_presets_that_get_no_temperature(run, server):
    server.respond = in_its_protocol
    table = run("current")
    refused = set(table.query("temperature == 'refused'")["rater"])
    manual = (RELEASED.parents[1] / "docs/models.md").read_text(encoding="utf-8")
    [paragraph] = [line for line in manual.splitlines() if "takes no temperature" in line]
    assert refused == {name for name in table["rater"] if name in paragraph}
    assert len(refused) == 6


def test_every_missing_key_is_named_before_any_call(run, server, monkeypatch):
    for key in KEYS[1:]:
        monkeypatch.delenv(key)
    with pytest.raises(StudyError) as refusal:
        run("paper")
    assert set(re.findall(r"\w+_API_KEY", str(refusal.value))) == set(KEYS[1:])
    assert len(resolve(["paper"])) == 10 and not server.requests


def test_a_dry_run_counts_what_the_log_lacks_and_calls_nothing(run, server):
    run("GPT-4o", n=2)
    with pytest.raises(DryRun, match=r"In all: 3 calls to make") as estimate:
        run("GPT-4o", n=5, dry_run=True, price=[1000, 2000])
    read, written, dollars = re.search(
        r"about ([\d,]+) tokens in and (\d+) out, estimated cost \$([\d.]+\d)", str(estimate.value)
    ).groups()
    expected = (1000 * int(read.replace(",", "")) + 2000 * int(written)) / 1e6
    assert float(dollars) == pytest.approx(expected, abs=0.005)
    with pytest.raises(DryRun, match=r"In all: 35 calls to make"):
        run("GPT-4o", n=5, dry_run=True, strategy="tot")
    assert len(server.requests) == 2


def writing(server, lengths):
    """Have the server write so many tokens for each call, if it may. Returns the dollars billed."""
    bills, lengths = [], iter(lengths)

    def respond(body):
        wanted = next(lengths)
        written = min(wanted, body.get("max_tokens", wanted))
        bills.append((300 * 2.5 + written * 10) / 1e6)  # at GPT-4o's prices
        usage = {"prompt_tokens": 300, "completion_tokens": written, "total_tokens": 300 + written}
        reply = completion() if written == wanted else completion("Well,", "length")
        return reply | {"usage": usage}

    server.respond = respond
    return bills


@pytest.mark.parametrize(("later", "ceiling"), [(1500, 0.05), (4000, 0.05), (4000, 0.4)])
def test_the_ceiling_holds_when_later_replies_are_longer(run, server, later, ceiling):
    bills = writing(server, [10] + [later] * 99)
    with pytest.raises(OverBudget, match="may cost up to"):
        run("GPT-4o", n=20, max_cost=ceiling)
    assert len(bills) > 1 and sum(bills) <= ceiling


def test_a_run_that_was_stopped_goes_on_with_or_without_a_ceiling(run, server):
    writing(server, [1000] * 20)
    with pytest.raises(OverBudget, match=r"Stopped at \$0\.0537"):
        run("GPT-4o", n=20, max_cost=0.075)
    assert len(server.requests) == 5
    assert run("GPT-4o", n=20)["rating"].notna().all()
    assert len(server.requests) == 20 and "max_tokens" not in server.requests[-1]


def test_reasoning_that_no_limit_bounds_counts_in_full_and_cheaper_models_go_on(run, server):
    with pytest.raises(OverBudget, match=r"Grok-4.7 may cost up to \$3\.0"):
        run("Grok-4.7", "GPT-4o", n=3, max_cost=1)
    assert [body["model"] for body in server.requests] == ["gpt-4o"] * 3


def test_a_server_that_ignores_the_limit_on_a_reply_is_not_asked_again(run, server):
    server.respond = lambda body: completion() | {"usage": {"completion_tokens": 9000}}
    with pytest.raises(OverBudget, match="ignores limits"):
        run("GPT-4o", n=9, max_cost=1)
    assert len(server.requests) == 1


def test_a_call_that_timed_out_counts_as_its_worst_case(run, server):
    run("GPT-4o")
    server.fillers = 100
    with pytest.raises(OverBudget, match=r"Stopped at \$0\.04"):
        run("GPT-4o", n=2, max_cost=0.06, timeout=0.3)
    assert len(server.requests) == 3


GEMINI_FILTER = {
    "promptFeedback": {"blockReason": "PROHIBITED_CONTENT"},
    "usageMetadata": {"promptTokenCount": 11, "totalTokenCount": 11},
}
XAI_FILTER = {
    "code": "The caller does not have permission to execute the specified operation",
    "error": "Content violates usage guidelines. Team: a, API key ID: b, Model: grok-4.3, Failed "
    "check: SAFETY_CHECK_TYPE_BIO",
}


@pytest.mark.parametrize("story", [0, 1])
@pytest.mark.parametrize(
    "preset, refusal",
    [
        ("Grok-4.3", (403, XAI_FILTER, {})),
        ("DeepSeek-Flash", error(400, "Content Exists Risk", type="invalid_request_error")),
        ("Claude-Sonnet-5.5", error(400, "Output blocked by content filtering policy")),
        ("GPT-4o", error(400, "Invalid prompt: your prompt was flagged", code="invalid_prompt")),
        ("GPT-4o", error(400, "The response was filtered", code="content_filter")),
        ("GPT-4o", error(403, "This model requires moderation. Your input was flagged")),
        ("Gemini-2.5-Pro", GEMINI_FILTER),
    ],
)
def test_a_content_filter_is_that_storys_refusal(run, server, items, preset, refusal, story):
    text = json.dumps(items["text"].iloc[story])[1:-1]
    server.respond = lambda body: refusal if text in json.dumps(body) else in_its_protocol(body)
    expected = ["refused" if row // 5 == story else "" for row in range(15)]
    for _ in range(2):
        assert run(preset, n=3)["missing_reason"].tolist() == expected
    assert len(server.requests) == 3


def test_waiting_at_a_server_that_answers_one_call_at_a_time_is_no_time_out(run, server):
    turn, reply = threading.Lock(), {"message": {"role": "assistant", "content": ANSWER}}
    server.respond = lambda body: reply
    run("ollama/m", api_base="")  # so that no import counts toward the time-out

    def one_at_a_time(body):
        with turn:
            time.sleep(0.25 if "messages" in body else 0)
            return reply

    server.respond = one_at_a_time
    assert run("ollama/m", api_base="", n=10, timeout=1, retries=0)["rating"].notna().all()


@pytest.mark.parametrize("given", [{"mode": "logprobs"}, {"settings": {"max_tokens": 5}}])
def test_a_model_that_wants_max_completion_tokens_gets_it(run, server, given):
    words = "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."
    good = completion("Yes", logprobs=token_scores(SCORES)) if "mode" in given else completion()
    server.respond = lambda body: error(400, words) if "max_tokens" in body else good
    assert run("openai/unlisted", n=2, **given)["rating"].notna().all()
    assert {body["max_completion_tokens"] for body in server.requests[1:]} == {5}


def test_a_limit_without_a_price_is_refused(run, server):
    with pytest.raises(StudyError, match="No price is known"):
        run("openai/unlisted", max_cost=1)
    assert not server.requests
