"""What a failed call means: the provider's own words, and what to do about them."""

import json
import re
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from typing import Any

from ironylab.errors import StudyError
from ironylab.files.redact import scrubber
from ironylab.llm.prompts import LOCAL, Request

# "Quota" alone tells nothing: Gemini words a passing limit as OpenAI words an empty account.
NO_CREDIT = r"insufficient.(quota|balance|credit)|credit.balance|spend(ing)?.limit|usage.limit"
NO_CREDIT += r"|(any|available|prepayment) credits"
BAD_KEY = r"(invalid|incorrect|missing|no).{0,12}api.?key|api.?key.{0,24}(valid|expired|blocked)"
BAD_KEY += r"|missing credentials"
NO_MODEL = r"model.not.(found|exist)|(invalid|unknown|unsupported) model\b|supported api model"
NO_MODEL += r"|model\W+(\S+ )?(does not exist|(was |is )?not found|is no longer|has been (ret|dec))"
# In the words of Anthropic and Azure, DeepSeek, xAI, OpenAI and OpenRouter, and Alibaba.
FILTERED = r"content.?(filter|policy|management policy|exists risk|violates)"
FILTERED += r"|(input|prompt|content) was flagged|moderation|data.?inspection.?failed"
TOO_MANY = r"logprobs.*(between|range|at most|less than|greater than|maximum|exceed|<)"


class Failure(Enum):
    PASSING = auto()  # 429, 5xx, time-out, broken connection: worth another try
    TEMPERATURE = auto()  # this model refuses our temperature
    REJECTED = auto()  # the provider will not take this request
    TOP_LOGPROBS = auto()  # this server lists fewer alternatives than we asked for
    MAX_TOKENS = auto()  # this model calls that setting max_completion_tokens
    FILTERED = auto()  # a content filter refused this story


class Unavailable(StudyError):
    """This model cannot be asked so. Others may."""


def diagnose(error: Exception, request: Request) -> Failure:
    """Classify a failed call, or raise if no call to this model can succeed."""
    for cause in _causes(error):
        if isinstance(cause, StudyError):
            raise cause from None
    model = request["model"]
    words = describe(error, request)
    if model.startswith(LOCAL):
        raise StudyError(f"The local model {model} failed: {words}.")
    status = _status(error)
    message, codes = _words(error)
    said = f"{message} {codes}".lower()
    quoted = f'The provider said: "{words}".'
    if status in (400, 403, 422, 451) and re.search(FILTERED, said):
        return Failure.FILTERED
    if status == 402 or (status < 500 and re.search(NO_CREDIT, said)):
        raise StudyError(
            f"The account for {model} is out of credit or over its limit; put that right and run "
            f"again. {quoted}"
        )
    if status == 401 or (status in (400, 403, 500) and re.search(BAD_KEY, said)):
        provider = model.partition("/")[0] if "/" in model else getattr(error, "llm_provider", "")
        variable = f"{provider.removesuffix('_chat').upper()}_API_KEY"
        raise StudyError(
            f"The key for {model} is missing or was refused; check {variable}. {quoted}"
        )
    if status in (408, 409, 429) or status >= 500:
        return Failure.PASSING
    if status == 403:
        raise Unavailable(f"This key may not use {model}, or not from here. {quoted}")
    if status in (404, 410) or re.search(NO_MODEL, said):
        raise Unavailable(
            f"The provider has no model called {model}; check the name and address. {quoted}"
        )
    if "max_completion_tokens" in said and "max_tokens" in request:
        return Failure.MAX_TOKENS
    if "temperature" in said and "temperature" in request:
        return Failure.TEMPERATURE
    if "logprob" in said and request.get("logprobs"):
        if most_logprobs(error, request):
            return Failure.TOP_LOGPROBS
        raise Unavailable(f"{no_logprobs(model)} {quoted}")
    return Failure.REJECTED


def no_logprobs(model: str) -> StudyError:
    return Unavailable(f"{model} returns no log-probabilities; ask it for JSON (-p mode json).")


def most_logprobs(error: Exception, request: Request) -> int:
    """The limit on `top_logprobs` that an error names, if yes and no both fit into it; else 0."""
    complaint = re.search(TOO_MANY + ".*", _words(error)[0], re.I)
    numbers = map(int, re.findall(r"\b\d{1,2}\b", complaint[0] if complaint else ""))
    return max((n for n in numbers if 2 <= n < request.get("top_logprobs", 0)), default=0)


def may_be_charged(error: BaseException) -> bool:
    """Whether the model may have done the work though no reply came: a time-out, or a filter."""
    filtered = re.search(FILTERED, " ".join(_words(error)), re.I)
    return _status(error) in (408, 504, 524) or bool(filtered)


def describe(error: BaseException, request: Request | None = None) -> str:
    """An error in one line, in the provider's words, with every secret removed."""
    message, codes = map(scrubber(request or {}), _words(error))
    line = " ".join(message.split())[:300].rstrip(". ")
    return f"{line} ({codes})" if codes else line


def retry_after(error: Exception) -> float:
    """Seconds that the server asked us to wait, in a header or, as Gemini does, in the body."""
    for cause in _causes(error):
        response = getattr(cause, "response", None)
        for holder, name in [(cause, "litellm_response_headers"), (response, "headers")]:
            headers = getattr(holder, name, None) or {}
            precise = _seconds(headers.get("retry-after-ms", "")) / 1000
            asked = precise or _seconds(headers.get("retry-after", ""))
            if asked:
                return asked
    delay = re.search(r'"retryDelay": "([\d.]+)s"', json.dumps(_body(error)))
    return _seconds(delay[1]) if delay else 0.0


def _seconds(value: str) -> float:
    if re.fullmatch(r"\d+(\.\d*)?", value.strip()):
        return float(value)
    try:
        return max(0.0, (parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds())
    except (TypeError, ValueError):
        return 0.0


def _status(error: BaseException) -> int:
    """The HTTP status; for an error that came as a success, the one in its body."""
    responses: list[Any] = [getattr(cause, "response", None) for cause in reversed(_causes(error))]
    sent = [response.status_code for response in responses if _text(response)]
    stated = [*sent, _body(error).get("code"), getattr(error, "status_code", None)]
    return next((code for code in stated if isinstance(code, int) and 400 <= code < 600), 500)


def _words(error: BaseException) -> tuple[str, str]:
    """The provider's message and its codes. litellm's own text drops the codes, and adds words."""
    body = _body(error)
    codes = [body.get(name) for name in ("type", "code", "status")]
    codes = list(dict.fromkeys(c for c in codes if isinstance(c, str) and c not in ("", "error")))
    message = str(body.get("message") or body.get("detail") or "")
    if not message:
        message = re.sub(r"^(litellm\.\w+: )+", "", str(error).split("Traceback")[0])
        root = _causes(error)[-1]
        if isinstance(root, OSError) and str(root) not in message:
            message += f" {root}"
    return message, ", ".join(map(str, codes))


def _body(error: BaseException) -> dict[str, Any]:
    """The error object that the server sent, under whichever status."""
    body: Any = getattr(error, "as_sent", None)
    for cause in _causes(error):
        with suppress(ValueError):
            body = body or json.loads(_text(getattr(cause, "response", None)))
    body = body[0] if isinstance(body, list) and body else body
    if not isinstance(body, dict):
        return {}
    inner = body.get("error") or body
    return inner if isinstance(inner, dict) else body | {"message": inner}


def _text(response: Any) -> str:
    with suppress(AttributeError, RuntimeError):  # litellm makes up responses, with no body
        return response.text
    return ""


def _causes(error: BaseException | None) -> list[BaseException]:
    chain: list[BaseException] = []
    while error is not None and error not in chain:
        chain.append(error)
        error = error.__cause__ or error.__context__
    return chain
