"""Carry out a strategy's calls, each of which may quote the replies to those before it."""

from collections.abc import Generator
from dataclasses import dataclass, field, replace
from typing import Any

from ironylab.files.jsonl import Entry
from ironylab.llm.parse import read_json, read_prose
from ironylab.llm.prompts import LOCAL, Call, Request, forced_json
from ironylab.llm.session import Session
from ironylab.llm.strategies import Step, Strategy, fill

SCORES = (1, 5)
STAND_IN = "word " * 250  # in a dry run, for a reply that does not exist yet

type _Rounds = Generator[list[Call], None, str]


@dataclass
class Chain:
    """All that is asked about one item. `answer` is the plain call until the last one is known."""

    answer: Call
    strategy: Strategy
    steps: list[Call] = field(default_factory=list)
    broken: str = ""  # why the last call could not be put

    def entry(self, session: Session) -> Entry | None:
        return None if self.broken else session.entry(self.answer)

    def why_missing(self, session: Session) -> str:
        return self.broken or session.why_missing(self.answer)

    def tokens(self, session: Session) -> tuple[int, int]:
        """Tokens read and written over all the calls, as the provider counted them."""
        made = self.steps if self.broken else [*self.steps, self.answer]
        usage = [(session.entry(call) or {}).get("usage") or {} for call in made]
        read = sum(each.get("prompt_tokens", 0) for each in usage)
        return read, sum(each.get("completion_tokens", 0) for each in usage)


class _Broken(Exception):
    """A step gave nothing to go on with."""


def follow(session: Session, plans: list[tuple[Call, Strategy]]) -> list[Chain]:
    """Put each plain call by its strategy. All chains advance together, a step at a time."""
    chains = [Chain(*plan) for plan in plans]
    running = [_rounds(chain, session) for chain in chains]
    guessed: list[Call] = []  # a dry run's calls, which are priced together at the end
    while due := [call for rounds in running for call in next(rounds, [])]:
        if session.dry_run:
            guessed += due
        else:
            session.ask(due)
    if session.dry_run:
        session.ask(guessed)
    return chains


def _rounds(chain: Chain, session: Session) -> _Rounds:
    plain = chain.answer
    strategy = chain.strategy
    values = {"story_text": plain.text}
    try:
        for step in strategy.steps:
            values[step.name] = yield from _step(chain, step, values, session)
    except _Broken as why:
        chain.broken = str(why)
        return ""
    if strategy.answer.prompt:
        *earlier, last = plain.request["messages"]
        content = f"{last['content']}\n\n{fill(strategy.answer.prompt, values)}"
        request: Request = plain.request | {"messages": [*earlier, last | {"content": content}]}
        most = strategy.answer.local_tokens
        if most and request["model"].startswith(LOCAL):
            request["reason_first"] = most
        chain.answer = replace(plain, request=request, step=strategy.name, prose=bool(most))
    yield [chain.answer]
    return ""


def _step(chain: Chain, step: Step, values: dict[str, str], session: Session) -> _Rounds:
    """Yield the step's calls, and return the text that later prompts quote."""
    plain = chain.answer
    local = plain.request["model"].startswith(LOCAL)
    settings = {name: value for name, value in plain.request.items() if name != "response_format"}

    def call(prompt: str, name: str, prose: bool, **slots: str) -> Call:
        own = {"max_tokens": step.local_tokens} if prose else forced_json(["score"], *SCORES)
        said = [{"role": "user", "content": fill(prompt, values | slots)}]
        request = (own if local else {}) | settings | {"messages": said}
        place = f"{chain.strategy.name}: {name}"
        tasks = () if prose else plain.tasks
        chain.steps.append(replace(plain, request=request, step=place, prose=prose, tasks=tasks))
        return chain.steps[-1]

    drafts = [call(step.prompt, step.name, True, branch=each) for each in step.branches or [""]]
    yield drafts
    texts = _texts(drafts, step.name, session)
    if not step.evaluate:
        return "\n\n".join(texts)
    judges = [call(step.evaluate, "evaluation", False, **{step.name: text}) for text in texts]
    yield judges
    if _awaited(judges, session):
        return texts[0]
    replies = [_reply(judge, "evaluation", session) for judge in judges]
    scores = [read_json(reply, ["score"], *SCORES)[0] for reply in replies]
    if all(score.rating is None for score in scores):
        raise _Broken(f"evaluation: {scores[0].missing_reason}")
    points = [score.rating or 0 for score in scores]
    return texts[points.index(max(points))]


def _texts(drafts: list[Call], name: str, session: Session) -> list[str]:
    """The usable replies. One that ran out of tokens counts, as far as it got."""
    if _awaited(drafts, session):
        return [f"{number} {STAND_IN}{draft.text}" for number, draft in enumerate(drafts)]
    read = [read_prose(_reply(draft, name, session)) for draft in drafts]
    if not any(text for text, _ in read):
        raise _Broken(f"{name}: {read[0][1] or 'empty'}")
    return [text for text, _ in read if text]


def _awaited(calls: list[Call], session: Session) -> bool:
    """Whether a dry run must guess at these calls' replies."""
    return session.dry_run and any(map(session.lacks, calls))


def _reply(call: Call, name: str, session: Session) -> dict[str, Any]:
    """A failed call halts its chain, so that the next run ends where an unbroken one would."""
    reply = session.reply(call)
    if reply is None:
        raise _Broken(session.why_missing(call))
    why = session.log(call).why_unfinished(call)
    if why:
        raise _Broken(f"{name}: {why}")
    return reply
