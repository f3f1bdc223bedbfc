"""`local/<Hugging Face id or folder>` as a litellm provider."""

import gc
import os
import threading
from typing import Any

os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")  # no download at import
import litellm

from ironylab.errors import StudyError
from ironylab.llm import hub
from ironylab.llm.decoding import Writer, render
from ironylab.llm.engine import Engine

SETTINGS = {"temperature", "max_tokens", "logprobs", "top_logprobs", "response_format"}
SETTINGS |= {"reason_first", "enable_thinking", "max_retries", "stream"}
THINKING_TOKENS = 2048  # for a model that is asked to think, unless max_tokens says otherwise

_loading = threading.RLock()
_loaded: dict[tuple[str, str], tuple[Any, Engine, str]] = {}


def load(name: str, files: str = "") -> tuple[Any, Engine, str]:
    """A model's tokenizer, engine and version. One model is in memory at a time."""
    with _loading:
        if (name, files) not in _loaded:
            unload()
            tokenizer, model = hub.load(
                name, "AutoModelForCausalLM", "a causal language model", dtype="auto"
            )
            _loaded[name, files] = tokenizer, Engine(model), hub.version(name)
        return _loaded[name, files]


def unload() -> None:
    """Give back the memory of the model that was asked last."""
    with _loading:
        if _loaded:
            _loaded.clear()
            gc.collect()


class LocalProvider(litellm.CustomLLM):
    def completion(
        self,
        model: str,
        messages: list[dict[str, str]],
        optional_params: dict[str, Any],
        litellm_params: dict[str, Any],
        **_: Any,
    ) -> Any:
        unknown = set(optional_params) - SETTINGS
        if unknown:
            raise StudyError(f"Local models do not take the setting {sorted(unknown)[0]}.")
        files = (litellm_params.get("metadata") or {}).get("files", "")
        tokenizer, engine, version = load(model, files)
        choice, usage = answer(tokenizer, engine, messages, optional_params)
        return litellm.ModelResponse(model=version, choices=[choice], usage=usage)


def answer(
    tokenizer: Any, engine: Engine, messages: list[dict[str, str]], options: dict[str, Any]
) -> tuple[dict[str, Any], dict[str, int]]:
    """A reply and its usage, in OpenAI's layout."""
    thinking = bool(options.get("enable_thinking"))
    if thinking and options.get("logprobs"):
        raise StudyError(
            "A model that thinks first does not begin with Yes or No; leave out enable_thinking, "
            "or ask for JSON (-p mode json)."
        )
    with engine.conversation() as memory:
        writer = Writer(tokenizer, engine, memory, options.get("temperature", 0))
        prompt = render(tokenizer, messages, thinking)
        choice, written = _choice(writer, prompt, options, thinking)
    read = len(writer.encode(prompt))
    usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
    return choice, usage


def _choice(
    writer: Writer, prompt: str, options: dict[str, Any], thinking: bool
) -> tuple[dict[str, Any], int]:
    """A reply, and its length in tokens."""
    extra = {}
    most = options.get("max_tokens", THINKING_TOKENS if thinking else 256)
    if "response_format" in options:
        # reason_first is how many tokens of free text may come before the forced object.
        most = most if thinking else options.get("reason_first", 0)
        text, _, ended = writer.free_text(prompt, most)
        ended = ended or not thinking  # a thought that is cut off has no answer
        if ended:
            text += "\n\n" * bool(text)
            schema = options["response_format"]["json_schema"]["schema"]
            text += writer.json_object(prompt + text, schema["properties"])
        written = len(writer.encode(text))
    else:
        text, steps, ended = writer.free_text(prompt, most, options.get("top_logprobs", 0))
        written = len(steps)
        if options.get("logprobs"):
            extra = {"logprobs": {"content": steps}}
    message = {"role": "assistant", "content": text}
    return {"message": message, "finish_reason": "stop" if ended else "length", **extra}, written


def register() -> None:
    with _loading:
        if not any(entry["provider"] == "local" for entry in litellm.custom_provider_map):
            handler = {"provider": "local", "custom_handler": LocalProvider()}
            litellm.custom_provider_map.append(handler)
            litellm.utils.custom_llm_setup()
