"""One call through litellm, fitted to what its provider takes."""

import json
import os
import re
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from copy import deepcopy
from datetime import datetime
from functools import cache, partial
from typing import Any

from ironylab.errors import StudyError
from ironylab.llm import hub
from ironylab.llm.prompts import LOCAL, WORD_TOKENS, Request
from ironylab.prose import listing

TOP_LOGPROBS = {"xai": 8}  # OpenAI, Gemini, DeepSeek and Ollama all allow our 20
# Limits on a reply, where one is needed: Claude insists on it, and so does a ceiling on the cost.
REPLY_TOKENS, THINKING_TOKENS = 2048, 16_000
LONGEST_REPLY = 1_000_000  # of a model that litellm does not list
# Files that litellm would otherwise fetch from GitHub, though it ships with a copy of each.
SHIPPED = ["MODEL_COST_MAP", "ANTHROPIC_BETA_HEADERS", "AUTOROUTER_PRESETS", "BLOG_POSTS"]
USUAL_TIERS = {None, "auto", "default", "standard", "standard_only"}

type Price = tuple[float, float]  # dollars for a million tokens in, and out


@cache
def _litellm() -> Any:
    """Imported on first use: it takes seconds, and a replay never needs it."""
    for name in SHIPPED:
        os.environ.setdefault(f"LITELLM_LOCAL_{name}", "True")
    import litellm

    litellm.suppress_debug_info = litellm.disable_hf_tokenizer_download = True
    return litellm


def provider_of(model: str) -> str:
    if model.startswith(LOCAL):
        return "local"
    try:
        return _litellm().get_llm_provider(model)[1]
    except _litellm().BadRequestError:
        raise StudyError(
            f"litellm does not know the model '{model}': check its spelling and name its "
            "provider, as in openai/gpt-4o, ollama/llama3 or local/<Hugging Face id>."
        ) from None


def endpoint(model: str, api_base: str = "") -> str:
    """The server asked for, in the argument or the environment; empty for the provider's own."""
    prefix = provider_of(model).upper()
    url = api_base or os.getenv(f"{prefix}_BASE_URL") or os.getenv(f"{prefix}_API_BASE") or ""
    if url and not re.fullmatch(r"https?://[^\s@?]+", url):
        raise StudyError(
            "The API base must be a plain http:// or https:// address, with no password or "
            "query in it, since it is logged; keys belong in the environment."
        )
    return url


def is_own_server(request: Request) -> bool:
    return "api_base" in request or provider_of(request["model"]).startswith("ollama")


def check_keys(requests: list[Request]) -> None:
    """Name every key that is missing, before any call is made."""
    missing: dict[str, list[str]] = {}
    for request in requests:
        model = request["model"]
        provider = provider_of(model)
        if provider == "local" or (provider == "openai" and "api_base" in request):
            continue
        found = _litellm().validate_environment(model)
        # Other providers also take credentials from files or roles, which litellm cannot see.
        keys = [name for name in found["missing_keys"] if name.endswith("_API_KEY")]
        if keys and not found["keys_in_environment"] and provider not in ("azure", "hosted_vllm"):
            missing.setdefault(keys[-1], []).append(model)
    if missing:
        needs = "; ".join(f"{key} for {listing(dict.fromkeys(m))}" for key, m in missing.items())
        raise StudyError(f"No call was made, because these keys are not set: {needs}.")


def _listed(model: str) -> dict[str, Any]:
    table = _litellm().model_cost
    return table.get(model) or table.get(model.removeprefix(f"{provider_of(model)}/")) or {}


def longest_reply(model: str) -> int:
    return _listed(model).get("max_output_tokens") or LONGEST_REPLY


def token_limit(request: Request) -> int | None:
    return request.get("max_tokens") or request.get("max_completion_tokens")


def list_price(model: str) -> tuple[Price | None, bool]:
    """Dollars for a million tokens in and out, if litellm lists them, and whether it reasons."""
    provider = provider_of(model)
    if provider == "local" or provider.startswith("ollama"):
        return (0, 0), False
    entry = _listed(model)
    price = tuple(1e6 * (entry.get(f"{side}_cost_per_token") or 0) for side in ["input", "output"])
    return (price[0], price[1]) if any(price) else None, bool(entry.get("supports_reasoning"))


def at_its_tier(price: Price | None, model: str, settings: Request) -> Price | None:
    """A price at the tier of service that the settings ask for; None if litellm lists no such."""
    asked = settings | settings.get("extra_body", {})
    tiers = {asked.get("service_tier"), asked.get("speed")} - USUAL_TIERS
    if not price or not any(price) or not tiers:
        return price
    entry = _listed(model)
    scaled = []
    for side, dollars in zip(["input", "output"], price, strict=True):
        usual = f"{side}_cost_per_token"
        for tier in tiers:
            if not (entry.get(usual) and entry.get(f"{usual}_{tier}")):
                return None
            dollars *= entry[f"{usual}_{tier}"] / entry[usual]
        scaled.append(dollars)
    return scaled[0], scaled[1]


def count_tokens(messages: list[dict[str, str]]) -> int:
    """By the tokenizer that litellm ships; other providers' counts differ somewhat."""
    return _litellm().token_counter(model="", messages=messages)


def fit(request: Request, room: bool = False, limited: bool = False) -> Request:
    """A planned request as it is sent. With `room`, our limits leave the model space to think.

    If `limited`, the reply's length has a limit, whether or not the provider needs one.
    Answers are filed under the planned request, so these limits can change and lose none.
    """
    provider = provider_of(request["model"])
    sent = dict(request)
    if provider == "local":
        return sent
    if provider in TOP_LOGPROBS and "top_logprobs" in sent:
        sent["top_logprobs"] = min(sent["top_logprobs"], TOP_LOGPROBS[provider])
    if room and sent.get("logprobs") and sent.get("max_tokens") == WORD_TOKENS:
        del sent["max_tokens"]
    claude = provider == "anthropic" or "claude" in request["model"]
    if (claude or limited) and not token_limit(sent):
        thinks = room or sent.keys() & {"thinking", "reasoning_effort"}
        budget = (sent.get("thinking") or {}).get("budget_tokens", 0)
        wanted = max(REPLY_TOKENS + budget, THINKING_TOKENS if thinks else 0)
        sent["max_tokens"] = min(wanted, longest_reply(request["model"]))
    return sent


def send(request: Request, timeout: float) -> dict[str, Any]:
    """The raw reply to one request, tried once."""
    provider = provider_of(request["model"])
    # A copy, because litellm adds to what it is given, and the request is an answer's identity.
    arguments: Request = deepcopy(request) | {"timeout": timeout, "max_retries": 0}
    if provider == "local":
        hub.import_transformers()
        from ironylab.llm import local  # after _litellm(), so that importing it downloads nothing

        local.register()
        return _complete(arguments)
    if provider == "openai" and "api_base" in request and not os.getenv("OPENAI_API_KEY"):
        arguments["api_key"] = "no-key"  # the client insists on one; a server of your own may not
    # Gemini and Ollama give log-probabilities, but litellm refuses to ask them.
    scoring = [name for name in ("logprobs", "top_logprobs") if name in request]
    if scoring and provider == "gemini":
        arguments.setdefault("allowed_openai_params", scoring)
    elif provider.startswith("ollama"):
        # litellm's other route would run the system message and the story together.
        arguments["model"] = re.sub("^ollama/", "ollama_chat/", request["model"])
        asked = {name: arguments.pop(name) for name in scoring}
        arguments["extra_body"] = asked | arguments.get("extra_body", {})
    return _within(timeout, partial(_complete, arguments), request["model"])


def _within(timeout: float, work: Callable[[], Any], model: str) -> Any:
    """The client's time-out bounds only the silence between bytes, and servers send fillers."""
    outcome: Future[Any] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    if not wait([outcome], timeout).done:
        raise _litellm().Timeout(f"No whole reply within {timeout:g} seconds", model, "")
    return outcome.result()


def _complete(arguments: dict[str, Any]) -> dict[str, Any]:
    """litellm's reply, with what it lost from the server's."""
    heard: dict[str, Any] = {}
    try:
        made = _litellm().completion(**arguments, litellm_logging_obj=_record(arguments, heard))
    except Exception as error:
        match heard:
            case {"choices": [{"message": {"content": str() | list()}}]} if not heard.get("error"):
                return heard  # a reply all the same: litellm refuses content in chunks
        error.as_sent = heard  # type: ignore[attr-defined]
        raise
    reply = made.model_dump(exclude_none=True, warnings=False)
    if isinstance(heard.get("logprobs"), list):  # Ollama's
        reply["choices"][0]["logprobs"] = {"content": heard["logprobs"]}
    return reply


def _record(request: Request, heard: dict[str, Any]) -> Any:
    """litellm's record of a call. It puts the server's reply into `heard`, and does nothing else.

    Pricing and logging are ours to do. They take a third of litellm's processor time, and that
    is what limits calls to a fast server.
    """

    def hear(original_response: Any = None, *_: Any, **__: Any) -> None:
        with suppress(TypeError, ValueError):
            text = isinstance(original_response, str)
            heard.update(json.loads(original_response) if text else original_response)

    about = {"model": request["model"], "messages": [], "stream": False, "call_type": "completion"}
    record = _litellm().litellm_core_utils.litellm_logging.Logging(
        **about, start_time=datetime.now(), litellm_call_id="", function_id=""
    )
    record.response_cost_calculator = record.success_handler = lambda *_, **__: None
    record.post_call = hear
    return record
