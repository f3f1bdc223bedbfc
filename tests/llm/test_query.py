"""Asking models, through litellm, against a loopback server."""

import asyncio
import json
import math
import threading
import time
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from types import SimpleNamespace

import pytest
from fake_provider import ANSWER, KEYS, VALUES, completion, error, in_turn, token_scores
from support import rated

from ironylab.errors import Note, StudyError
from ironylab.llm.diagnosis import retry_after
from ironylab.llm.log import ResponseLog
from ironylab.llm.parse import read_json
from ironylab.llm.prompts import load_prompts, messages, plan_calls, read_prompts, request_key
from ironylab.llm.query import Patience, live_settings

QUICK = {"concurrency": 4, "retries": 2, "timeout": 20, "first_wait": 0.02}
YES = token_scores({"Yes": math.log(0.6), "No": math.log(0.2)})

pytestmark = pytest.mark.filterwarnings("ignore::ironylab.errors.Note")


@pytest.fixture
def run(design, items, server, tmp_path):
    def run(
        models=("openai/fake",),
        n=6,
        mode="json",
        extra="",
        repeats=1,
        settings=None,
        path="",
        **how,
    ):
        prompts = [p._replace(text=p.text + extra) for p in load_prompts(design, [mode], "en")]
        calls = []
        for model in models:
            own = live_settings(model, server.url + path, {"temperature": 0.0} | (settings or {}))
            calls += plan_calls(design, items[:n], model, prompts, own, repeats)
        return rated(design, calls, tmp_path, patience=Patience(**QUICK | how))

    return run


def log_of(folder):
    return next(folder.glob("*.jsonl"))


def test_each_story_has_its_own_conversation_at_temperature_zero(run, server, items):
    assert run()["rating"].tolist() == VALUES * 6
    assert {r["temperature"] for r in server.requests} == {0}
    assert {tuple(m["role"] for m in r["messages"]) for r in server.requests} == {
        ("system", "user")
    }
    sent = {r["messages"][1]["content"] for r in server.requests}
    assert sent == {f"Story:\n{text}" for text in items["text"][:6]}


def test_the_log_has_request_reply_version_usage_and_time(run, server, tmp_path):
    run(n=1)
    entry = json.loads(log_of(tmp_path).read_text())
    assert (entry["format"], entry["model_version"]) == (1, "fake-2026-01")
    assert entry["request"]["messages"] == server.requests[0]["messages"]
    assert entry["usage"]["total_tokens"] == 18
    assert entry["key"] == request_key(entry["request"], 0)
    assert datetime.fromisoformat(entry["time"]).tzinfo


def test_no_key_reaches_the_log_even_when_the_server_echoes_it(run, server, tmp_path):
    server.respond = in_turn(error(400, "cannot serve test-key-for-loopback"))
    run()
    assert "cannot serve" in log_of(tmp_path).read_text()
    assert "test-key-for-loopback" not in log_of(tmp_path).read_text()


def test_a_rerun_calls_nothing(run, server):
    assert run().equals(run())
    assert len(server.requests) == 6


@pytest.mark.parametrize(
    "change", [{"extra": " "}, {"settings": {"temperature": 0.5}}, {"settings": {"max_tokens": 99}}]
)
def test_a_changed_request_is_never_served_an_old_answer(run, server, change):
    run()
    server.respond = lambda body: completion('{"p_irony": 0.25}')
    assert run(**change).query("task == 'irony'")["rating"].eq(0.25).all()


def test_repeats_are_separate_calls_and_reuse_the_first(run, server):
    run()
    assert set(run(repeats=3)["repeat"]) == {0, 1, 2}
    assert len(server.requests) == 18


@pytest.mark.parametrize("cut, again", [(1, 0), (2, 1), (200, 1)])
def test_a_torn_last_line_costs_at_most_that_call(run, server, tmp_path, cut, again):
    run()
    torn = log_of(tmp_path).read_bytes()[:-cut]
    log_of(tmp_path).write_bytes(torn)
    assert run(n=8)["rating"].notna().all()
    assert run(n=8)["rating"].notna().all()
    assert len(server.requests) == 8 + again
    assert log_of(tmp_path).read_bytes().startswith(torn)


def test_a_log_from_a_newer_format_is_refused_not_overwritten(tmp_path):
    (tmp_path / "m.jsonl").write_text('{"format": 2}\n')
    with pytest.raises(StudyError, match="upgrade"):
        ResponseLog(tmp_path, "m")


def test_two_runs_at_once_share_the_work(run, server):
    other = threading.Thread(target=run)
    other.start()
    run()
    other.join()
    assert len(server.requests) == 6


def test_two_names_with_one_file_are_both_asked_and_kept_apart(run, server, tmp_path):
    server.respond = lambda body: completion(json.dumps({"p_irony": int("_" in body["model"])}))
    for _ in range(2):
        table = run(["openai/a:b", "openai/a_b", "openai/A:b"], n=1)
        assert table.query("task == 'irony'")["rating"].tolist() == [0, 1, 0]
    assert len(server.requests) == 3


@pytest.mark.parametrize(
    "headers, seconds",
    [({"Retry-After": "0.3"}, 0.3), ({"retry-after-ms": "300", "Retry-After": "900"}, 0.3)],
)
def test_the_wait_that_a_server_asks_for_is_kept(run, server, headers, seconds):
    server.respond = in_turn(error(429, "slow down", headers))
    assert run(n=1)["rating"].notna().all()
    assert server.times[1] - server.times[0] >= seconds


def test_a_wait_may_be_given_as_a_date():
    busy, date = Exception(), format_datetime(datetime.now(UTC) + timedelta(minutes=5), usegmt=True)
    busy.response = SimpleNamespace(headers={"retry-after": date})
    assert retry_after(busy) == pytest.approx(300, abs=30)


def test_server_errors_are_retried_with_growing_waits(run, server):
    server.respond = in_turn(error(500, "oops"), error(502, "gateway"), error(503, "busy"))
    assert run(n=1, retries=3, first_wait=0.1)["rating"].notna().all()
    assert len(server.requests) == 4
    assert server.times[3] - server.times[2] >= 0.3


def test_a_time_out_is_retried(run, server):
    server.respond = lambda body: time.sleep(2 * (len(server.requests) == 1)) or completion()
    assert run(n=1, timeout=0.7)["rating"].notna().all()
    assert len(server.requests) >= 2


@pytest.mark.parametrize("failing", [0, 3])
def test_a_call_that_keeps_failing_is_tried_again_next_run(run, server, items, failing):
    text = items["text"].iloc[failing]
    server.respond = lambda b: (
        error(500, "oops") if text in b["messages"][1]["content"] else completion()
    )
    assert run()["missing_reason"].value_counts().to_dict() == {"": 25, "call failed": 5}
    assert run()["rating"].isna().sum() == 5
    server.respond, before = lambda body: completion(), len(server.requests)
    assert run()["rating"].notna().all()
    assert len(server.requests) == before + 1


@pytest.mark.parametrize(
    "reply, sentence",
    [
        (error(401, "Incorrect API key provided"), "key for openai/fake .* OPENAI_API_KEY"),
        (error(404, "The model `fake` does not exist"), "no model called openai/fake"),
        (error(400, "invalid model ID"), "no model called openai/fake"),
        (error(429, "You exceeded your quota", type="insufficient_quota"), "out of credit"),
        (error(429, "Nothing left", code="credit_balance_exhausted"), "out of credit"),
        (error(400, "Your credit balance is too low"), "out of credit"),
        (error(403, "Your team doesn't have any credits for this API key"), "out of credit"),
        (error(400, "API key not valid"), "check OPENAI_API_KEY"),
        (error(403, "Your account was flagged for violating our policies"), "may not use"),
        (error(403, "Country, region, or territory not supported"), "not from here"),
        ((200, error(402, "Pay first", code=402)[1], {}), "out of credit"),
    ],
)
def test_a_hopeless_error_stops_at_the_first_call(run, server, reply, sentence):
    server.respond = lambda body: reply
    with pytest.raises(StudyError, match=sentence) as refusal:
        run()
    assert reply[1]["error"]["message"] in str(refusal.value)
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "reply",
    [
        error(400, "The model found this prompt invalid", type="invalid_request_error"),
        error(429, "Rate limit reached for this API key; add a payment method under billing"),
        error(503, "The model is overloaded, or its replica does not exist"),
        error(200, "Upstream broke", code=502),
        error(200, "Upstream broke", code="server_error"),
    ],
)
def test_one_failed_call_is_not_taken_for_a_dead_key_or_model(run, server, reply):
    server.respond = in_turn(completion(), reply)
    with pytest.warns(Note, match=f"1 call to openai/fake .*{reply[1]['error']['message']}"):
        assert run(n=3, retries=0)["rating"].isna().sum() == 5
    assert run(n=3)["rating"].notna().all()


def test_a_typo_in_the_last_model_costs_one_call_to_the_first(run, server):
    server.respond = lambda b: error(404, "no") if b["model"] == "typo" else completion()
    with pytest.raises(StudyError, match="openai/typo"):
        run(["openai/fake", "openai/typo"])
    assert len(server.requests) == 2


def test_a_name_without_a_provider_is_explained(run, server):
    with pytest.raises(StudyError, match="does not know the model 'gtp4'"):
        run(["gtp4"])
    assert not server.requests


def test_a_server_that_is_down_is_not_asked_every_story(run, server):
    server.respond = lambda body: error(503, "maintenance")
    with pytest.raises(StudyError, match=r"answered none of its first calls.*maintenance"):
        run(n=50)
    assert len(server.requests) == 9


def test_a_refused_temperature_is_dropped_and_recorded(run, server, tmp_path):
    refusal = error(400, "Unsupported value: 'temperature' does not support 0 with this model.")
    server.respond = lambda body: refusal if "temperature" in body else completion()
    assert set(run()["temperature"]) == {"refused"}
    entry = json.loads(log_of(tmp_path).read_text().splitlines()[0])
    assert entry["dropped"] == {"temperature": 0} and "temperature" not in entry["request"]
    run()
    assert len(server.requests) == 7


def test_gpt5_whose_temperature_litellm_itself_refuses(run, server):
    table = run(["openai/gpt-5"])
    assert table["rating"].notna().all() and set(table["temperature"]) == {"refused"}
    assert not any("temperature" in request for request in server.requests)


def test_yes_probability_from_log_probabilities(run, server):
    scores = token_scores({"Yes": math.log(0.5), " yes": math.log(0.1), "No": math.log(0.2)})
    server.respond = lambda body: completion("Yes", logprobs=scores)
    assert run(n=2, mode="logprobs")["rating"].tolist() == pytest.approx([0.75] * 10)
    assert len({r["messages"][1]["content"] for r in server.requests}) == 10


@pytest.mark.parametrize("reply", [completion("Yes"), error(400, "logprobs is not supported")])
def test_no_log_probabilities_is_caught_on_the_first_call(run, server, reply):
    server.respond = lambda body: reply
    for attempt in [1, 2]:
        with pytest.raises(StudyError, match="no log-probabilities"):
            run(mode="logprobs")
        assert len(server.requests) == attempt


@pytest.mark.parametrize(
    "reply, reason",
    [
        (completion(None, refusal="No."), "refused"),
        (completion("", finish="content_filter"), "refused"),
        (completion(None), "empty"),
        (completion('{"p_irony": 0.', finish="length"), "cut off"),
        (completion('<think>{"p_irony": 0.1}</think>{"p_irony": 7}'), "out of range"),
    ],
)
def test_reasons_survive_litellm(run, server, reply, reason):
    server.respond = lambda body: reply
    table = run(n=1)
    assert table["rating"].isna().all() and table["missing_reason"][0] == reason


def broke(**fields):
    reply = completion(ANSWER[:20])
    reply["choices"][0] |= fields
    return reply


@pytest.mark.parametrize(
    "reply, reason",
    [
        (completion(""), "empty"),
        (completion() | {"choices": []}, "empty"),
        (completion(ANSWER[:20], "length"), "cut off"),
        (completion(None, "length", reasoning_content="Let me see"), "cut off"),
        (broke(finish_reason="error", error={"message": "boom"}), "provider error"),
        (broke(finish_reason="insufficient_system_resource"), "provider error"),
    ],
)
def test_a_failure_sent_as_a_success_is_asked_again_next_run(run, server, tmp_path, reply, reason):
    server.respond = in_turn(reply)
    with pytest.warns(Note, match="next run asks again"):
        assert run(n=2)["missing_reason"].tolist() == [reason] * 5 + [""] * 5
    before = log_of(tmp_path).read_bytes()
    for _ in range(2):
        assert run(n=2)["rating"].tolist() == VALUES * 2
    assert len(server.requests) == 3 and log_of(tmp_path).read_bytes().startswith(before)


@pytest.mark.parametrize(
    "reply, mode",
    [
        (completion(None, refusal="No."), "json"),
        (completion("", "content_filter"), "json"),
        (completion("Sorry, I cannot."), "json"),
        (completion('{"p_irony": 7}'), "json"),
        (completion(f"{ANSWER} I chose", "length"), "json"),
        (completion(None, refusal="No."), "logprobs"),
        (completion("Yes, it is", "length", YES), "logprobs"),
    ],
)
def test_a_refusal_or_a_bad_answer_is_an_answer(run, server, reply, mode):
    server.respond = lambda body: reply
    first, made = run(n=1, mode=mode), len(server.requests)
    assert run(n=1, mode=mode).equals(first)
    assert len(server.requests) == made == (1 if mode == "json" else 5)


@pytest.mark.filterwarnings("ignore:Pydantic serializer")
@pytest.mark.parametrize(
    "reply",
    [
        completion([{"type": "thinking", "thinking": []}, {"type": "text", "text": ANSWER}]),
        completion(None, reasoning_content=ANSWER),
    ],
)
def test_an_answer_in_an_unusual_place_survives_litellm(run, server, reply):
    server.respond = lambda body: reply
    assert run(n=1)["rating"].tolist() == run(n=1)["rating"].tolist() == VALUES
    assert len(server.requests) == 1


def test_a_model_that_turns_out_to_think_is_given_room(run, server, tmp_path):
    thought = token_scores({"<think>": 0}, {"No": -0.1, "Yes": -3}, {"</think>": 0})["content"]

    def thinks(body):
        if "max_tokens" in body:
            return completion(None, "length", reasoning_content="Hm")
        return completion("<think>No</think>Yes", logprobs={"content": thought + YES["content"]})

    server.respond = thinks
    for _ in range(2):
        assert run(n=1, mode="logprobs")["rating"].tolist() == pytest.approx([0.75] * 5)
    assert [body.get("max_tokens") for body in server.requests] == [5, *[None] * 5]
    logged = json.loads(log_of(tmp_path).read_text().splitlines()[-1])["reply"]["choices"][0]
    assert ["top_logprobs" in step for step in logged["logprobs"]["content"]] == [0, 0, 0, 1]


def test_a_servers_own_limit_on_alternatives_is_learnt(run, server):
    too_many = error(400, "top_logprobs must be less than or equal to 5, but got 20")
    server.respond = lambda b: (
        too_many if b["top_logprobs"] > 5 else completion("Yes", logprobs=YES)
    )
    assert run(n=1, mode="logprobs")["rating"].notna().all()
    assert [body["top_logprobs"] for body in server.requests] == [20, *[5] * 5]


def test_log_probabilities_in_the_older_layout(run, server):
    top = {"Yes": math.log(0.6), "No": math.log(0.2)}
    scores = {"tokens": ["Yes"], "token_logprobs": [top["Yes"]], "top_logprobs": [top]}
    server.respond = lambda body: completion("Yes", logprobs=scores)
    assert run(n=1, mode="logprobs")["rating"].tolist() == pytest.approx([0.75] * 5)


def test_the_time_out_bounds_a_reply_that_trickles_in(run, server):
    run(n=1)
    server.fillers = 100
    with pytest.warns(Note, match="No whole reply within 0.3 seconds"):
        assert run(n=2, timeout=0.3, retries=0)["missing_reason"].iloc[-1] == "call failed"


def test_secrets_in_the_path_and_the_body_are_sent_and_never_logged(run, server, tmp_path, recwarn):
    echo = "no route /v1/path-secret for body-secret"
    server.respond = in_turn(
        error(400, echo), broke(finish_reason="error", error={"message": echo})
    )
    settings = {"extra_body": {"auth": [{"who": "body-secret"}], "top_k": 3}}
    for _ in range(3):
        run(n=3, path="/path-secret", settings=settings)
    assert len(server.requests) == 5
    assert "path-secret" in server.envelopes[0][0] and "body-secret" in str(server.requests[0])
    logged, said = log_of(tmp_path).read_text(), str([str(each.message) for each in recwarn])
    assert "no route" in logged and "no route" in said and '"top_k":3' in logged
    assert "-secret" not in logged + said


def test_a_local_models_forced_answer_outranks_its_drafts_and_is_never_asked_again(tmp_path):
    request = {"model": "local/m", "response_format": {}, "reason_first": 9}
    draft = json.dumps(dict.fromkeys(KEYS, 0.5))
    log = ResponseLog(tmp_path, "local/m")
    for repeat, reply in enumerate([f'{draft} or {{"p_irony": 0.\n\n{ANSWER}', ""]):
        key = request_key(request, repeat)
        log.append(key, repeat, request, reply=completion(reply))
        assert not log.lacks(SimpleNamespace(key=key, tasks=()))
    reply = ResponseLog(tmp_path, "local/m").answers[request_key(request, 0)]["reply"]
    assert [each.rating for each in read_json(reply, KEYS)] == VALUES


def test_it_works_inside_a_running_event_loop_and_shows_progress(run, capsys):
    async def cell():
        return run()

    assert asyncio.run(cell())["rating"].notna().all()
    assert "6/6" in capsys.readouterr().err


def test_a_secret_cannot_be_a_setting_or_part_of_the_address(run):
    with pytest.raises(StudyError, match="environment"):
        run(settings={"api_key": "abc"})
    with pytest.raises(StudyError, match="no password"):
        live_settings("openai/fake", "http://me:abc@127.0.0.1/v1", {})


def test_braces_in_prompts_and_stories_are_only_text():
    sent = messages('Like {"a": 1}.\n\nRead: {story_text} {question}', "{question} \\1", "Q?")
    assert [m["content"] for m in sent] == ['Like {"a": 1}.', "Read: {question} \\1 Q?"]


@pytest.mark.parametrize(
    "text, sentence",
    [
        ("p_irony", "no {story_text}"),
        ("{story_text}", "never asks for p_irony"),
        ("{question}", "mode"),
    ],
)
def test_a_prompt_that_cannot_work_is_refused(design, tmp_path, text, sentence):
    (tmp_path / "prompt.txt").write_text(text)
    with pytest.raises(StudyError, match=sentence):
        read_prompts(design, ["json"], "en", str(tmp_path / "prompt.txt"))
