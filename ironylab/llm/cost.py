"""What calls will cost, and a limit on what they may."""

import json
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from ironylab.errors import OverBudget, StudyError
from ironylab.llm import provider
from ironylab.llm.diagnosis import may_be_charged
from ironylab.llm.log import ResponseLog
from ironylab.llm.prompts import Call, Request
from ironylab.prose import formatted, listing
from ironylab.study import Model

# Guesses at the length of a reply, in tokens. Thinking varies far more than the others.
REPLY = {"json": 80, "logprobs": 5}
PROSE = 300
THINKING = 1000


class Tariff:
    """The price of one model's calls: its own if given, or else the one that litellm lists."""

    def __init__(self, model: Model) -> None:
        listed, reasons = provider.list_price(model.model)
        self.price = model.price or provider.at_its_tier(listed, model.model, model.settings)
        self.reasons = model.reasons or reasons

    def reply_tokens(self, call: Call) -> int:
        """The length of a call's reply, by estimate."""
        most = provider.token_limit(provider.fit(call.request, self.reasons))
        out = REPLY[call.mode] + (PROSE if call.prose else 0) + (THINKING if self.reasons else 0)
        return min(out, most or out)

    def worst_case(self, request: Request) -> float:
        """The most that a request can cost, as sent. No token is shorter than a byte."""
        read = len(json.dumps(request["messages"], ensure_ascii=False).encode())
        written = provider.token_limit(request)
        if not written or "grok" in request["model"]:  # xAI's limit leaves out the reasoning
            written = provider.longest_reply(request["model"])
        return self.cost(read, written)

    def cost(self, tokens_in: int, tokens_out: int) -> float:
        if not self.price:
            return float("nan")
        return (tokens_in * self.price[0] + tokens_out * self.price[1]) / 1e6


def estimate(calls: list[Call], models: Mapping[str, Model], folder: Path) -> pd.DataFrame:
    """For each model: its calls, those that the log cannot answer, and their tokens and cost."""
    rows = []
    for rater, model in models.items():
        tariff = Tariff(model)
        log = ResponseLog(folder, model.model)
        own = {call.key: call for call in calls if call.rater == rater}
        to_make = [call for call in own.values() if log.lacks(call)]
        read = sum(provider.count_tokens(call.request["messages"]) for call in to_make)
        written = sum(map(tariff.reply_tokens, to_make))
        rows.append((rater, len(own), len(to_make), read, written, tariff.cost(read, written)))
    return pd.DataFrame(
        rows, columns=["model", "calls", "to_make", "tokens_in", "tokens_out", "dollars"]
    )


def describe(table: pd.DataFrame) -> str:
    """An estimate as lines for the terminal."""
    if table.empty:
        return "Dry run: no model is named, so there are 0 calls to make and nothing to pay."
    total = table.drop(columns="model").sum()
    unknown = table.loc[table["dollars"].isna(), "model"]
    without = f", without {listing(unknown)}, whose price is not known (-p price IN,OUT)"
    lines = [
        "Dry run: nothing was called.",
        formatted(table, 4).to_string(index=False),
        f"In all: {total['to_make']:,.0f} calls to make, about {total['tokens_in']:,.0f} tokens in "
        f"and {total['tokens_out']:,.0f} out, estimated cost ${total['dollars']:.2f}"
        f"{without if len(unknown) else ''}.",
        f"Models that reason are assumed to think for {THINKING:,} tokens a call, and a "
        f"strategy's reasoning to take {PROSE}.",
    ]
    return "\n".join(lines)


class Budget:
    """A ceiling on one run's spending. A call starts only if its worst case fits under it."""

    def __init__(self, dollars: float, models: Mapping[str, Model]) -> None:
        self.limit = dollars
        self.spent = 0.0
        self.held: list[float] = []
        self.tariffs = {rater: Tariff(model) for rater, model in models.items()}
        self.unbounded: set[str] = set()  # raters whose server has ignored a limit on the reply
        self._turn = threading.Condition()
        unknown = [rater for rater, tariff in self.tariffs.items() if not tariff.price]
        if unknown:
            raise StudyError(
                f"No price is known for {unknown[0]} with these settings, so --max-cost cannot be "
                "kept; give dollars for a million tokens in and out, as in -p price 2.5,10."
            )

    def charges(self, rater: str) -> bool:
        return self.tariffs[rater].cost(1, 1) > 0

    @contextmanager
    def paying_for(self, rater: str, request: Request) -> Iterator[dict[str, Any]]:
        """Hold a call's worst case while it is in flight. Put its usage into what is yielded."""
        tariff = self.tariffs[rater]
        usage: dict[str, Any] = {}
        worst = tariff.worst_case(request)
        self._hold(rater, worst)
        paid = 0.0
        try:
            yield usage
            read = usage.get("prompt_tokens", 0)
            written = max(usage.get("completion_tokens", 0), usage.get("total_tokens", 0) - read)
            paid = tariff.cost(read, written) or worst  # a reply that reports no usage is not free
        except Exception as error:
            paid = worst if may_be_charged(error) else 0.0
            raise
        finally:
            with self._turn:
                self.held.remove(worst)
                self.spent += paid
                if paid > worst:
                    self.unbounded.add(rater)
                self._turn.notify_all()

    def _hold(self, rater: str, worst: float) -> None:
        def fits() -> bool:
            return self.spent + sum(self.held) + worst <= self.limit

        with self._turn:
            self._turn.wait_for(lambda: fits() or not self.held)
            if rater in self.unbounded:
                raise OverBudget(f"the server of {rater} ignores limits on a reply")
            if worst and not fits():
                raise OverBudget(f"a call to {rater} may cost up to ${worst:.4f}")
            self.held.append(worst)

    def stopped(self, reasons: list[str]) -> OverBudget:
        return OverBudget(
            f"Stopped at ${self.spent:.4f}, to keep within --max-cost {self.limit:g}: "
            f"{listing(reasons, 3)}. Every answer is logged; run again to go on, with a higher "
            "limit if need be."
        )
