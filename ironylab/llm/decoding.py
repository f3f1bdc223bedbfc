"""What a local model writes: free text, or a JSON object whose keys are forced."""

import json
import re
from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import Any

import torch
from jinja2 import TemplateError

from ironylab.errors import StudyError
from ironylab.llm.engine import Engine, Memory, common_length

# Some chat templates tell the model the date, which would change its answers from day to day.
TODAY = datetime(2026, 1, 1)
CLOCK = re.compile(r"""strftime_now\(\s*(["'])(.*?)\1\s*\)""")


def render(tokenizer: Any, messages: list[dict[str, str]], thinking: bool = False) -> str:
    """The conversation as the model was trained to see it, up to where it answers."""
    if not tokenizer.chat_template:
        return "".join(message["content"] + "\n\n" for message in messages)
    dated = CLOCK.sub(lambda call: repr(TODAY.strftime(call[2])), tokenizer.get_chat_template())
    template = partial(
        tokenizer.apply_chat_template,
        tokenize=False,
        add_generation_prompt=True,
        chat_template=dated,
        enable_thinking=thinking,
        thinking=thinking,  # Granite's name for it
    )
    if messages[0]["role"] == "system" and not _has_system_role(template):
        system, user, *rest = messages
        messages = [user | {"content": f"{system['content']}\n\n{user['content']}"}, *rest]
    text = template(messages)
    if text.rstrip().endswith("<think>") and not thinking:  # a template with no switch
        return text + "\n</think>\n\n"
    return text


def _has_system_role(template: Callable[[list[dict[str, str]]], str]) -> bool:
    """A template without one either refuses the message or leaves it out."""
    probe = [{"role": "system", "content": "<probe>"}, {"role": "user", "content": "Hello"}]
    try:
        return "<probe>" in template(probe)
    except TemplateError:
        return False


class Writer:
    """One reply in the making."""

    def __init__(self, tokenizer: Any, engine: Engine, memory: Memory, temperature: float) -> None:
        self.tokenizer = tokenizer
        self.engine = engine
        self.memory = memory
        self.temperature = temperature
        # A chat model may end its turn with another token than the tokenizer's end of text.
        own = engine.model.generation_config.eos_token_id
        self.stops = {tokenizer.eos_token_id, *(own if isinstance(own, list) else [own])}

    def encode(self, text: str) -> list[int]:
        return self.tokenizer.encode(text, add_special_tokens=not self.tokenizer.chat_template)

    def free_text(self, prompt: str, most: int, top: int = 0) -> tuple[str, list[dict], bool]:
        """Text, each token's scores in OpenAI's layout, and whether the model itself stopped."""
        context = self.encode(prompt)
        tokens: list[int] = []
        steps = []
        while len(tokens) < most:
            scores = self._scores(context + tokens)[-1]
            token = self._choose(scores)
            best = [self._scored(t, scores) for t in scores.topk(top).indices.tolist()]
            steps.append(self._scored(token, scores) | {"top_logprobs": best})
            if token in self.stops:
                break
            tokens.append(token)
        return self.tokenizer.decode(tokens), steps, len(tokens) < most

    def json_object(self, prompt: str, properties: dict[str, dict[str, Any]]) -> str:
        """An object with a schema's keys, and the values that the model chooses."""
        text = "{"
        for index, (key, kind) in enumerate(properties.items()):
            text += (", " if index else "") + json.dumps(key) + ":"
            if kind["type"] == "boolean":
                text += self._option(prompt + text, [" true", " false"])
            elif kind["type"] == "integer":
                points = range(kind["minimum"], kind["maximum"] + 1)
                text += self._option(prompt + text, [f" {point}" for point in points])
            else:
                text += self._probability(prompt + text)
        return text + "}"

    def _option(self, text: str, options: list[str]) -> str:
        spelled = [self.encode(text + option) for option in options]
        fork = min(common_length(spelled[0], other) for other in spelled[1:])
        firsts = [tokens[fork] for tokens in spelled]
        if len(set(firsts)) < len(options):
            raise StudyError("A local model can only be held to a scale within 0 to 9.")
        return options[self._choose(self._scores(spelled[0][:fork])[-1][firsts])]

    def _probability(self, text: str) -> str:
        """A number from 0 to 1 with two decimals."""
        zero, one = self.encode(text + " 0."), self.encode(text + " 1.")
        fork = common_length(zero, one)
        # One pass scores both the units digit and, supposing it is 0, the first decimal.
        scores = self._scores(zero, last=len(zero) - fork + 1)
        if self._choose(scores[0, [zero[fork], one[fork]]]) == 1:
            return " 1.00"
        decimals = self._digits(scores[-1], 2)
        if len(decimals) == 1:
            scores = self._scores(self.encode(f"{text} 0.{decimals}"))
            decimals += self._digits(scores[-1], 1, may_end=True)
        return f" 0.{decimals}"

    def _digits(self, scores: torch.Tensor, most: int, may_end: bool = False) -> str:
        """The model's pick among tokens of up to `most` digits, or none if the number may end."""
        pieces = [f"{n:0{width}}" for width in range(1, most + 1) for n in range(10**width)]
        pieces += [",", "}"] if may_end else []
        ids = dict(zip(pieces, self.tokenizer.convert_tokens_to_ids(pieces), strict=True))
        unknown = (None, self.tokenizer.unk_token_id)
        known = [piece for piece in pieces if ids[piece] not in unknown]
        pick = known[self._choose(scores[[ids[piece] for piece in known]])]
        return pick if pick.isdigit() else ""

    def _scores(self, tokens: list[int], last: int = 1) -> torch.Tensor:
        limit = getattr(self.engine.model.config, "max_position_embeddings", None)
        if limit and len(tokens) > limit:
            raise StudyError(f"The prompt has {len(tokens)} tokens; the model reads {limit}.")
        return self.engine.log_probabilities(self.memory, tokens, last)

    def _scored(self, token: int, scores: torch.Tensor) -> dict[str, Any]:
        return {"token": self.tokenizer.decode([token]), "logprob": round(float(scores[token]), 5)}

    def _choose(self, scores: torch.Tensor) -> int:
        if self.temperature == 0:
            return int(scores.argmax())
        return int(torch.multinomial((scores / self.temperature).softmax(-1), 1))
