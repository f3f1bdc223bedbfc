"""Putting other people's items to a model, or replaying what one answered.

Where a response log would quote the items, the project ships a table of answers by item.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ironylab.errors import StudyError, note
from ironylab.files.project import RECORDED, ROOT, locate
from ironylab.files.tables import read_table
from ironylab.files.text import read_text
from ironylab.llm.chains import Chain, follow
from ironylab.llm.parse import Reading, read_json, read_verdict
from ironylab.llm.prompts import (
    LOCAL,
    QUESTION,
    STORY,
    Call,
    forced_json,
    load_prompts,
    messages,
    plan_calls,
)
from ironylab.llm.ratings import read_ratings
from ironylab.llm.session import NOT_ASKED, Session
from ironylab.llm.strategies import DIRECT, Strategy, load_strategies, shipped
from ironylab.outside.indirect.files import HIGH, LOW, SCENARIO, UNIT
from ironylab.prose import count, listing
from ironylab.stats.jackknife import FEWEST_STORIES
from ironylab.study import Model, Task, load_study

PROMPTS = ROOT / "data" / "prompts"


def recorded(name: str) -> pd.DataFrame:
    """Read a table of answers that ships without its log.

    Parameters
    ----------
    name : str
        A file of ``data/responses/recorded``, without ``.csv``.

    Returns
    -------
    DataFrame
        The table, as the function that asked for those answers gave it.

    Examples
    --------
    >>> from ironylab import outside
    >>> len(outside.recorded("csc_predictions"))
    100
    """
    return read_table(RECORDED / f"{name}.csv")


def rate_replies(session: Session, replies: pd.DataFrame, question: str) -> pd.DataFrame:
    """Get each model's probability of yes to a question about a reply in its situation.

    Parameters
    ----------
    session : Session
        From ``llm.open_session``. With no models, the recorded ratings are replayed.
    replies : DataFrame
        ``item``, ``situation`` and ``reply``.
    question : str
        To be answered with yes or no.

    Returns
    -------
    DataFrame
        ``rater``, ``model_version``, ``story`` (the item), ``rating`` and ``missing_reason``.

    Examples
    --------
    >>> from ironylab import llm, outside
    >>> replies = outside.recorded("csc_predictions").rename(columns={"story": "item"}).head(5)
    >>> len(outside.rate_replies(llm.open_session(), replies, "Is the reply sarcastic?"))
    5
    """
    if session.models:
        task = Task(key="p_sarcasm", question={"en": question})
        design = load_study().model_copy(update={"tasks": {"sarcasm": task}})
        text = "Situation: " + replies["situation"] + "\nReply: " + replies["reply"]
        items = replies.assign(story=replies["item"], condition="", language="en", text=text)
        prompts = load_prompts(design, ["logprobs"], "en", [str(PROMPTS / "sarcasm_en.txt")])
        direct = load_strategies([DIRECT])[DIRECT]
        plans = []
        for rater, spec in session.models.items():
            calls = plan_calls(design, items, spec.model, prompts, spec.settings, rater=rater)
            plans += [(call, direct) for call in calls]
        found = read_ratings(design, follow(session, plans), session)
    else:
        found = recorded("csc_predictions")
    found = found[found["story"].isin(replies["item"])]
    rated = found.dropna(subset="rating")["story"].nunique()
    if rated < FEWEST_STORIES:
        raise StudyError(
            f"Fewer than {FEWEST_STORIES} of the sampled replies have a model's rating; name a "
            "model with -p csc_model, or raise csc_items."
        )
    if rated < len(replies):
        note(f"Only {rated} of the {len(replies)} sampled replies have a model's rating.")
    columns = ["rater", "model_version", "story", "rating", "missing_reason"]
    return found[columns].assign(source="collected")


def judge_items(
    session: Session, items: pd.DataFrame, strategy: Sequence[str] = (), tweets: str = "input"
) -> pd.DataFrame:
    """Ask each model, under each strategy, whether each item of a benchmark is ironic.

    Parameters
    ----------
    session : Session
        From ``llm.open_session``. With no models, the recorded predictions are replayed, if they
        were made with the present wording.
    items : DataFrame
        ``dataset``, ``item`` and ``text``.
    strategy : list of str, optional
        Names in ``data/prompts/strategies``, or files. By default, all of those names.
    tweets : {"input", "gold"}
        Which text of SemEval the items have. It counts as part of the wording.

    Returns
    -------
    DataFrame
        ``dataset``, ``item``, ``rater``, ``strategy`` with its ``label`` and the hash of its
        ``wording``, ``prediction`` (1, 0 or missing), ``missing_reason``, and the ``calls``,
        ``tokens_in`` and ``tokens_out`` that it took.

    Examples
    --------
    >>> from ironylab import llm, outside
    >>> items = outside.recorded("benchmark_predictions").head(1)
    >>> outside.judge_items(llm.open_session(), items, ["direct", "pmp"])["calls"].tolist()
    [1, 2]
    """
    prompt = read_text(PROMPTS / "benchmark_en.txt").strip()
    strategies = load_strategies(list(strategy or shipped())).values()
    wordings = {each.name: _wording(prompt, each, tweets) for each in strategies}
    if session.models:
        forced = forced_json(["ironic"], kind="boolean")
        plans = []
        for each, rater, row in product(strategies, session.models, items.itertuples()):
            request = _request(session.models[rater], forced, messages(prompt, row.text))
            call = Call(
                request, 0, rater, "json", "en", row.item, row.dataset, ("ironic",), row.text
            )
            plans.append((call, each))
        rows = [_verdict(chain, session, wordings) for chain in follow(session, plans)]
        found = pd.DataFrame(rows)
    else:
        session.ask([])  # a dry run ends here, with nothing to pay
        found = recorded("benchmark_predictions").merge(items[["dataset", "item"]])
        found = found[found["wording"].isin(wordings.values())]
        lacking = len(items) * len(strategies) - len(found)
        if lacking > 0:
            note(f"The recording lacks {count(lacking, 'prediction')}; name a model with --model.")
    return found.assign(label=found["strategy"].map({s.name: s.label for s in strategies}))


def _request(spec: Model, forced: dict[str, Any], turns: list[dict[str, str]]) -> dict[str, Any]:
    """Only a local model has its answer's form `forced`; others are asked for it in the prompt."""
    form = forced if spec.model.startswith(LOCAL) else {}
    return {"model": spec.model, **form, **spec.settings, "messages": turns}


def _wording(prompt: str, strategy: Strategy, tweets: str) -> str:
    parts = prompt, strategy.model_dump_json(exclude={"label"}), tweets
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


def _verdict(chain: Chain, session: Session, wordings: dict[str, str]) -> dict[str, Any]:
    call = chain.answer
    reply = (chain.entry(session) or {}).get("reply", {})
    found = read_verdict(reply, "ironic") if reply else Reading(None, chain.why_missing(session))
    tokens_in, tokens_out = chain.tokens(session)
    return {
        "dataset": call.condition,
        "item": call.story,
        "rater": call.rater,
        "model_version": reply.get("model", ""),
        "strategy": chain.strategy.name,
        "wording": wordings[chain.strategy.name],
        "prediction": found.rating,
        "missing_reason": found.missing_reason,
        "calls": len(chain.steps) + 1,
        "tokens_in": tokens_in,
        "tokens_out": tokens_out,
        "source": "collected",
    }


def rate_scenarios(session: Session, items: pd.DataFrame, prompt: str | Path = "") -> pd.DataFrame:
    """Have each model rate each scenario's four interpretations, in a conversation of its own.

    Parameters
    ----------
    session : Session
        From ``llm.open_session``. Its `recorded` models are replayed from our recording.
    items : DataFrame
        From ``indirect.arrange``.
    prompt : str or Path, optional
        A file with ``{story_text}`` and ``{question}``, in place of ours.

    Returns
    -------
    DataFrame
        A row for each model (``panel``) and interpretation, with its ``letter`` and ``rating``. A
        reply that is refused, unreadable or off the scale has a ``missing_reason`` instead.

    Examples
    --------
    >>> from ironylab import llm, outside
    >>> from ironylab.outside import indirect
    >>> items = indirect.arrange(indirect.read_materials()[0], seed=2026)
    >>> session = llm.open_session(recorded=["local/HuggingFaceTB/SmolLM2-360M-Instruct"])
    >>> len(outside.rate_scenarios(session, items).dropna(subset="rating"))
    84
    """
    file = locate(prompt or PROMPTS / "indirect_it.txt")
    text = read_text(file).strip()
    for slot, what in [(STORY, "scenario"), (QUESTION, "four interpretations")]:
        if slot not in text:
            raise StudyError(f"{file.name} has no {slot}; put that where the {what} should go.")
    session = session if session.named else replace(session, folder=RECORDED / "indirect")
    forced = forced_json(list("abcd"), LOW, HIGH)
    asked = []
    for rater, spec in session.models.items():
        for (item, kind), rows in items.groupby(SCENARIO, sort=False):
            options = "\n".join(sorted(rows["letter"] + ") " + rows["interpretation_text"]))
            request = _request(spec, forced, messages(text, rows["scenario"].iloc[0], options))
            asked.append((Call(request, 0, rater, "json", "it", item, kind, tuple("abcd")), rows))
    session.ask([call for call, _ in asked])
    refusing = {call.rater for call, _ in asked if (session.entry(call) or {}).get("dropped")}
    for rater in sorted(refusing):
        note(f"{rater} refused the temperature, and was run without it.")

    answers = pd.concat([_mapped_back(*each, session) for each in asked], ignore_index=True)
    if not session.named:
        answers = _replayed(answers)
    elif answers["rating"].isna().all():
        reasons = listing(answers["missing_reason"].unique())
        raise StudyError(f"No reply holds a usable rating ({reasons}); see {session.folder}.")
    missing = answers[answers["rating"].isna()].groupby(["panel", "missing_reason"]).size()
    for (panel, reason), n in missing.items():
        note(f"{panel} has {count(n, 'rating')} missing ({reason}).")
    return answers


def _mapped_back(call: Call, rows: pd.DataFrame, session: Session) -> pd.DataFrame:
    readings = [Reading(None, session.why_missing(call))] * len(rows)
    version = ""
    entry = session.entry(call)
    if entry:
        readings = read_json(entry["reply"], list(rows["letter"]), LOW, HIGH)
        version = entry["model_version"]
    return rows[["family", *UNIT, "letter"]].assign(
        panel=call.rater,
        kind="model",
        source="collected",
        rating=np.array([reading.rating for reading in readings], float),
        missing_reason=[reading.missing_reason for reading in readings],
        model_version=version,
        request=call.key,
    )


def _replayed(answers: pd.DataFrame) -> pd.DataFrame:
    """With the ratings that ship without a log, and less the requests that nobody recorded."""
    key, taken = ["request", "letter"], ["rating", "missing_reason", "model_version"]
    filled = answers.set_index(key)
    filled.update(recorded("indirect/printed_items").set_index(key)[taken])
    answers = filled.reset_index()[list(answers)]
    unrecorded = answers["missing_reason"] == NOT_ASKED
    if unrecorded.any():
        note(
            f"{unrecorded.sum():,} of {len(answers):,} ratings have no recorded answer for these "
            "scenarios, prompt and settings; name a model with --model to ask afresh."
        )
    return answers[~unrecorded]
