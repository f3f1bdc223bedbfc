"""From a raw reply to ratings, or to the reason why there are none."""

import math
import re
from itertools import accumulate
from typing import Any, NamedTuple

from ironylab.llm.objects import CUT_OFF, Fields, choose, objects

YES, NO = {"yes", "是", "是的"}, {"no", "否", "不是", "不"}
LEAST_MASS = 0.05  # with less than this on yes and no together, the model is not answering
MOST_MASS = 1.05  # probabilities add up to 1, give or take a server's rounding
REFUSAL = re.compile(
    r"\b(sorry|can(no|['’])t|unable|won['’]t|will not|decline|refuse)\b|抱歉|对不起|无法", re.I
)
EMPTY, BROKE_DOWN, NO_SCORES = "empty", "provider error", "no log-probabilities"
NEITHER = "neither yes nor no"

# Where reasoning begins and ends. The last of each is gpt-oss's, with its special tokens stripped.
_THINKING = re.compile(
    r"<think(?:ing)?>|\[THINK\]|<\|channel\|>analysis|(?-i:\A\s*analysis(?=[^\s:]))", re.I
)
_THOUGHT = re.compile(r"</think(?:ing)?>|\[/THINK\]|final<\|message\|>|assistantfinal", re.I)
_FENCE = re.compile(r"\s*(```\w*\s*)?")
_NUMERAL = re.compile(r"\s*(-?(?:\d+\.?\d*|\.\d+))\s*(%?)\s*")


class Reading(NamedTuple):
    rating: float | None
    missing_reason: str = ""


def first_choice(reply: dict[str, Any]) -> dict[str, Any]:
    return (reply.get("choices") or [{}])[0]


def _field(part: dict[str, Any], name: str) -> Any:
    """litellm moves the fields that it does not know."""
    return part.get(name) or (part.get("provider_specific_fields") or {}).get(name)


def breakdown(reply: dict[str, Any]) -> Any:
    """The provider's error, if one came inside the reply. litellm reports these as `stop`."""
    choice = first_choice(reply)
    ending = str(_field(choice, "native_finish_reason") or choice.get("finish_reason"))
    failed = re.search("error|abort|insufficient|malformed", ending, re.I)
    return _field(choice, "error") or (ending if failed else "")


def _said(choice: dict[str, Any]) -> tuple[str, str]:
    """A message's content and its separate reasoning, as text."""
    message = choice.get("message") or {}
    content = message.get("content") or ""
    if isinstance(content, list):
        chunks = [each if isinstance(each, dict) else {"text": each} for each in content]
        content = "".join(c.get("text") or "" for c in chunks if c.get("type", "text") == "text")
    return content, str(message.get("reasoning_content") or message.get("reasoning") or "").strip()


def _answer_start(text: str) -> int | None:
    """Where the reasoning ends, or None if it never does. Some servers drop its opening tag."""
    start = max((tag.end() for tag in _THOUGHT.finditer(text)), default=0)
    return None if _THINKING.search(text, start) else start


def read_prose(reply: dict[str, Any]) -> tuple[str, str]:
    """A reply's text without its private reasoning; or no text, and the reason."""
    choice = first_choice(reply)
    refusal = _field(choice.get("message") or {}, "refusal")
    if refusal or choice.get("finish_reason") == "content_filter":
        return "", "refused"
    if breakdown(reply):
        return "", BROKE_DOWN
    content, _ = _said(choice)
    start = _answer_start(content)
    text = "" if start is None else content[start:].strip()
    stopped_short = start is None or (not text and choice.get("finish_reason") == "length")
    return text, CUT_OFF if stopped_short else ""


def read_json(
    reply: dict[str, Any], keys: list[str], low: float = 0, high: float = 1
) -> list[Reading]:
    """The number under each key of the JSON object that is the reply's answer."""
    wanted = [key.lower() for key in keys]
    answer = _answer(reply, wanted)
    if isinstance(answer, str):
        return [Reading(None, answer)] * len(keys)
    readings = [_number([v for k, v in answer if k == key], low, high) for key in wanted]
    # One value far off the scale may be a slip, and two are another scale. Even beside one,
    # a probability of 1 may be 1%.
    off = len({k for k, v in answer if k in wanted and _off_scale(v, low, high)})
    for n, (rating, _) in enumerate(readings):
        if rating is not None and (off > 1 or (off and rating == high == 1)):
            readings[n] = Reading(None, "on another scale")
    return readings


def read_verdict(reply: dict[str, Any], key: str) -> Reading:
    """1 or 0, for the true or false under one key of the reply's answer."""
    answer = _answer(reply, [key.lower()])
    if isinstance(answer, str):
        return Reading(None, answer)
    meanings = dict.fromkeys([*YES, "true", "1"], 1.0) | dict.fromkeys([*NO, "false", "0"], 0.0)
    said = {meanings.get(_word(str(value))) for name, value in answer if name == key.lower()}
    if len(said) > 1:
        return Reading(None, "given twice")
    return Reading(None, NEITHER) if None in said else Reading(said.pop())


def _answer(reply: dict[str, Any], keys: list[str] | None) -> Fields | str:
    """The fields of the answer, or the reason why there is none."""
    choice = first_choice(reply)
    text, problem = read_prose(reply)
    at_limit = choice.get("finish_reason") == "length"
    if reply.get("ends_in_answer") and not at_limit:  # see ResponseLog
        text = "{" + _said(choice)[0].rpartition("{")[2]
        problem = ""
    if problem:
        return problem
    if not text:
        return _answer_in_reasoning(_said(choice)[1], keys)
    found = objects(text, keys)
    if at_limit:
        # Only an answer that came first is safe; a later one may be a draft.
        if not (len(found) == 1 and _FENCE.fullmatch(found[0].lead)):
            return CUT_OFF
    elif not found:
        return "refused" if REFUSAL.search(text) else "no JSON answer"
    return choose(found, text, keys)


def _answer_in_reasoning(text: str, keys: list[str] | None) -> Fields | str:
    """Some servers file a whole reply as reasoning. That counts if it ends in a firm answer."""
    found = objects(text, keys)
    if not found or found[-1].tentative or not _FENCE.fullmatch(text, found[-1].end):
        return EMPTY
    answer = choose(found, text, keys)
    return answer if isinstance(answer, Fields) else EMPTY


def _number(values: list[Any], low: float, high: float) -> Reading:
    values = [_as_number(value) for value in values]
    if not values or values[0] is None:
        return Reading(None, "not given")
    value = values[0]
    if any(other != value for other in values[1:]):
        return Reading(None, "given twice")
    if type(value) not in (int, float) or value != value:
        return Reading(None, "not a number")
    return Reading(float(value)) if low <= value <= high else Reading(None, "out of range")


def _as_number(value: Any) -> Any:
    numeral = _NUMERAL.fullmatch(value) if isinstance(value, str) else None
    return float(numeral[1]) if numeral and not numeral[2] else value


def _off_scale(value: Any, low: float, high: float) -> bool:
    numeral = _NUMERAL.fullmatch(str(value))
    return bool(numeral and (numeral[2] or not low - 1 < float(numeral[1]) < high + 1))


def scored_tokens(reply: dict[str, Any]) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """The tokens that came with log-probabilities: those of the reasoning, and of the answer."""
    choice = first_choice(reply)
    steps = _steps(choice.get("logprobs") or {})
    spelled = "".join(step["token"] for step in steps)
    reasoning = _said(choice)[1]
    start = _answer_start(spelled)
    if start is None:
        return steps, []
    if not start and _word(reasoning) not in YES | NO and reasoning in spelled:
        start = spelled.index(reasoning) + len(reasoning)  # the server took the tags out
    starts = accumulate((len(step["token"]) for step in steps), initial=0)
    thought = sum(place < start for place in starts)
    return steps[:thought], steps[thought:]


def _steps(scores: dict[str, Any]) -> list[dict[str, Any]]:
    """Some servers keep the layout of OpenAI's older completions, with a list for each field."""
    return scores.get("content") or [
        {"token": token, "top_logprobs": [{"token": t, "logprob": p} for t, p in top.items()]}
        for token, top in zip(
            scores.get("tokens") or [], scores.get("top_logprobs") or [], strict=False
        )
    ]


def read_yes_no(reply: dict[str, Any]) -> Reading:
    """P(yes) / (P(yes) + P(no)) at the first word after any reasoning."""
    text, problem = read_prose(reply)
    thought, steps = scored_tokens(reply)
    reasoning = _said(first_choice(reply))[1]
    if problem and (problem != CUT_OFF or reasoning or not steps):
        return Reading(None, problem)
    if not text and (not steps or (reasoning and _word(reasoning) not in YES | NO)):
        return Reading(None, EMPTY)
    if not steps and not thought:
        return Reading(None, NO_SCORES)
    step = next((s for s in steps if _word(s["token"])), steps[0] if steps else None)
    if not step or (reasoning and not _word(text or reasoning).startswith(_word(step["token"]))):
        return Reading(None, "only the reasoning was scored")
    return _share_of_yes(step)


def _share_of_yes(step: dict[str, Any]) -> Reading:
    top = step.get("top_logprobs") or []
    # Some servers leave the token that was written out of its own alternatives.
    written = [] if step["token"] in [each["token"] for each in top] else [step]
    scored = [(_word(each["token"]), _probability(each)) for each in [*top, *written]]
    total = sum(probability for _, probability in scored)
    if not total <= MOST_MASS:
        return Reading(None, "the scores are not log-probabilities")
    yes = sum(probability for word, probability in scored if word in YES)
    no = sum(probability for word, probability in scored if word in NO)
    if yes + no < LEAST_MASS:
        return Reading(None, NEITHER)
    # A word that is not listed is at most as likely as the last one listed, or as what is left.
    unlisted = min([1 - total, *map(_probability, top)])
    if min(yes, no) == 0 and unlisted > 0.01 * (yes + no):
        return Reading(None, "only one of yes and no was scored")
    return Reading(yes / (yes + no))


def _probability(token: dict[str, Any]) -> float:
    """JSON has no minus infinity, so a server writes null for a token that is impossible."""
    score = token.get("logprob")
    return 0.0 if score is None else math.exp(min(score, 1))


def _word(token: str) -> str:
    return token.strip(" \t\n*_\"'`“”.,。▁ĠĊ").lower()


def why_unfinished(reply: dict[str, Any], logprobs: bool = False, prose: bool = False) -> str:
    """Why a reply is a failure though it came as a success; empty if it is an answer.

    A refusal is an answer, and so is an unreadable one: to ask until it changed would select.
    """
    if prose:  # what a strategy's step wrote counts as far as it got
        text, reason = read_prose(reply)
        reason = reason or ("" if text else EMPTY)
    elif logprobs:
        reason = read_yes_no(reply).missing_reason
        if reason == NEITHER and first_choice(reply).get("finish_reason") == "length":
            reason = CUT_OFF
    else:
        answer = _answer(reply, None)
        reason = answer if isinstance(answer, str) else ""
    return reason if reason in (EMPTY, CUT_OFF, BROKE_DOWN, NO_SCORES) else ""
