"""Make the calls that the log cannot answer yet: concurrently, with retries, resumably.

Calls run in threads, so it makes no difference whether an event loop (Jupyter's) is running.
"""

import hashlib
import random
import re
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ironylab.errors import OverBudget, StudyError
from ironylab.files.project import locked
from ironylab.files.redact import public_reply
from ironylab.llm import provider
from ironylab.llm.cost import Budget
from ironylab.llm.diagnosis import (
    Failure,
    Unavailable,
    describe,
    diagnose,
    most_logprobs,
    no_logprobs,
    retry_after,
)
from ironylab.llm.log import ResponseLog, log_path
from ironylab.llm.objects import CUT_OFF
from ironylab.llm.parse import NO_SCORES, read_yes_no, scored_tokens
from ironylab.llm.prompts import LOCAL, Call, Request

LONGEST_WAIT = 600  # seconds; a longer Retry-After leaves the call to the next run


@dataclass(frozen=True)
class Patience:
    concurrency: int = 8
    retries: int = 5
    timeout: float = 120
    first_wait: float = 1  # doubles with every retry


def live_settings(model: str, api_base: str, settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings, with whatever else decides who answers: the server, or a folder's files."""
    for name in settings:
        if re.search("^(model|messages|stream|n)$|key|secret|header|token$", name):
            raise StudyError(f"'{name}' cannot be a setting; keys belong in the environment.")
    if not model.startswith(LOCAL):
        url = provider.endpoint(model, api_base)
        return {**settings, "api_base": url} if url else dict(settings)
    folder = Path(model.removeprefix(LOCAL))
    if not folder.is_dir():
        return dict(settings)
    stats = [(f.name, f.stat().st_size, f.stat().st_mtime) for f in sorted(folder.iterdir())]
    return {**settings, "metadata": {"files": hashlib.sha256(repr(stats).encode()).hexdigest()}}


def ask(
    calls: list[Call],
    folder: Path,
    patience: Patience,
    budget: Budget | None = None,
    reasoning: Collection[str] = (),
    optional: Collection[str] = (),
) -> tuple[dict[str, ResponseLog], dict[str, str]]:
    """Bring each model's log up to date. A call that keeps failing is left to the next run.

    The raters in `reasoning` think before they answer. If one in `optional` cannot be asked, the
    others carry on. Returns the logs, and why each such rater was left out.
    """
    groups = defaultdict(list)
    for call in calls:
        groups[call.request["model"], call.rater, call.mode, call.step].append(call)
    with _exclusive(folder, {model for model, *_ in groups}) as logs:
        batches = [
            _Batch(group, logs[model], patience, budget, rater in reasoning)
            for (model, rater, *_), group in groups.items()
        ]
        provider.check_keys([batch.waiting[0].request for batch in batches if batch.waiting])
        stopped: dict[str, StudyError] = {}
        # One call to every hosted model first, so that a typo in the last costs nothing.
        for work, batch in product([_Batch.probe, _Batch.finish], batches):
            try:
                work(batch)
            except (Unavailable, OverBudget) as why:  # a cheaper model's calls may still fit
                if isinstance(why, Unavailable) and batch.rater not in optional:
                    raise
                batch.waiting.clear()
                stopped.setdefault(batch.rater, why)
    over = [str(why) for why in stopped.values() if isinstance(why, OverBudget)]
    if budget and over:
        raise budget.stopped(over)
    gone = {rater: str(why) for rater, why in stopped.items()}
    if gone and not any(batch.answered for batch in batches):
        raise StudyError(" ".join(dict.fromkeys(gone.values())))
    return logs, gone


@contextmanager
def _exclusive(folder: Path, models: set[str]) -> Iterator[dict[str, ResponseLog]]:
    """These models' logs, once no other run is adding to them."""
    folder.mkdir(parents=True, exist_ok=True)
    # Each file is locked once, and all runs take them in one order. Some disks ignore case.
    files = {log_path(folder, model).stem.lower(): model for model in models}
    with ExitStack() as held:
        for name, model in sorted(files.items()):
            waiting = f"Waiting for another run that is asking {model}…"
            held.enter_context(locked(folder / f"{name}.lock", waiting))
        yield {model: ResponseLog(folder, model) for model in models}


class _Batch:
    """The calls to one model in one mode, and what they have shown of how it must be asked."""

    def __init__(
        self,
        calls: list[Call],
        log: ResponseLog,
        patience: Patience,
        budget: Budget | None,
        reasons: bool,
    ) -> None:
        self.log = log
        self.patience = patience
        self.budget = budget
        self.model = calls[0].request["model"]
        self.mode = calls[0].mode
        self.rater = calls[0].rater
        self.local = self.model.startswith(LOCAL)
        self.calls = {call.key: call for call in calls}  # two items may be one request
        self.waiting = list(filter(log.lacks, self.calls.values()))
        self.answered = len(self.waiting) < len(self.calls)
        self.needs_room = reasons or (bool(self.waiting) and provider.list_price(self.model)[1])
        self.refused: set[Failure] = set()  # the settings that this model does not take as planned
        self.top_logprobs = 0  # the most that it lists, once it has refused ours
        self.in_flight = 1
        self.failures_in_a_row = 0
        self.resume_at = 0.0
        self.stop = threading.Event()

    def probe(self) -> None:
        """Call a hosted model one call at a time, until it has shown that it answers."""
        while self.waiting and not self.local:
            call = self.waiting.pop(0)
            self._call(call)
            if self.answered:
                return
            if self.failures_in_a_row == 3 or not self.waiting:
                reason = self.log.failures[call.key]["error"]
                raise Unavailable(f"{self.model} answered none of its first calls: {reason}.")

    def finish(self) -> None:
        if not self.waiting:
            return
        step = self.waiting[0].step or self.mode
        if self.local:  # alone, so that a model that cannot be loaded is tried once
            self._call(self.waiting.pop(0))
        self.in_flight = min(self.patience.concurrency, len(self.waiting))
        bar = tqdm(
            desc=f"{self.rater} ({step})",
            total=len(self.calls),
            initial=len(self.calls) - len(self.waiting),
            mininterval=0.2 if sys.stderr.isatty() else 2,
        )
        with bar, ThreadPoolExecutor(self.patience.concurrency) as pool:
            try:
                for future in as_completed(pool.submit(self._call, call) for call in self.waiting):
                    future.result()
                    bar.update()
            finally:
                self.stop.set()  # calls in flight still finish and are logged

    def _call(self, call: Call) -> None:
        try:
            self._try_until_answered(call)
        except StudyError:
            self.stop.set()
            raise

    def _try_until_answered(self, call: Call) -> None:
        attempt = 0
        wait = 0.0
        room = self.needs_room
        while not self.stop.wait(max(wait, self.resume_at - time.monotonic())):
            request = self._fitted(call, room)
            try:
                reply = self._send(request)
            except Exception as error:
                failure = diagnose(error, request)
                if self._learn(failure, error, request):
                    continue
                if failure is Failure.FILTERED:  # this story's refusal, as other providers send it
                    refusal = {"finish_reason": "content_filter", "error": describe(error, request)}
                    self._keep(call, request, {"choices": [refusal]})
                    return
                asked = retry_after(error)
                hopeless = failure is Failure.REJECTED or asked > LONGEST_WAIT
                if hopeless or attempt == self.patience.retries:
                    self.log.append(call.key, call.repeat, request, error=describe(error, request))
                    self._count_failure(failure)
                    return
                # Retry-After holds back every thread, since the limit is the account's.
                self.resume_at = max(self.resume_at, time.monotonic() + asked)
                wait = min(60, self.patience.first_wait * 2**attempt) * random.uniform(0.75, 1)
                attempt += 1
            else:
                self._keep(call, request, reply)
                if self.log.why_unfinished(call) != CUT_OFF:
                    self.needs_room |= room
                    return
                if self._fitted(call, True) == self._fitted(call, room):
                    return
                room, wait = True, 0  # the limit was ours, and the model may think first

    def _fitted(self, call: Call, room: bool) -> Request:
        """A call's request, changed to suit the provider and what this model has refused."""
        limited = bool(self.budget and self.budget.charges(self.rater))
        request = provider.fit(call.request, room, limited)
        if Failure.TEMPERATURE in self.refused:
            del request["temperature"]
        if Failure.TOP_LOGPROBS in self.refused:
            request["top_logprobs"] = self.top_logprobs
        if Failure.MAX_TOKENS in self.refused and "max_tokens" in request:
            request["max_completion_tokens"] = request.pop("max_tokens")
        return request

    def _learn(self, failure: Failure, error: Exception, request: Request) -> bool:
        """Whether the request can be changed, so that it does not fail in this way again."""
        if failure is Failure.TOP_LOGPROBS:
            self.top_logprobs = most_logprobs(error, request)
        elif failure not in (Failure.TEMPERATURE, Failure.MAX_TOKENS):
            return False
        self.refused.add(failure)
        return True

    def _send(self, request: Request) -> dict[str, Any]:
        # A server of one's own may answer one call at a time, and the others then wait their turn.
        turns = self.in_flight if provider.is_own_server(request) else 1
        budget = self.budget
        paying: Any = budget.paying_for(self.rater, request) if budget else nullcontext({})
        with paying as usage:
            reply = provider.send(request, self.patience.timeout * turns)
            usage.update(reply.get("usage") or {})
        return reply

    def _count_failure(self, failure: Failure) -> None:
        self.failures_in_a_row += failure is Failure.PASSING or not self.answered
        if self.failures_in_a_row >= max(20, 3 * self.patience.concurrency):
            self.stop.set()  # the provider is down

    def _keep(self, call: Call, request: Request, reply: dict[str, Any]) -> None:
        reply = public_reply(reply, request)
        dropped = {}
        if "temperature" in call.request and "temperature" not in request:
            dropped["temperature"] = call.request["temperature"]
        for token in scored_tokens(reply)[0]:
            token.pop("top_logprobs", None)  # twenty for each token of reasoning: megabytes a call
        unscored = self.mode == "logprobs" and read_yes_no(reply).missing_reason == NO_SCORES
        earlier = (self.log.answers[k]["reply"] for k in self.calls if k in self.log.answers)
        if unscored and not any(scored_tokens(each)[1] for each in earlier):
            self.log.append(call.key, call.repeat, request, error=NO_SCORES, unusable=reply)
            raise no_logprobs(self.model)
        self.log.append(
            call.key,
            call.repeat,
            request,
            dropped=dropped,
            model_version=reply.get("model"),
            usage=reply.get("usage"),
            reply=reply,
        )
        self.answered = True
        self.failures_in_a_row = 0
