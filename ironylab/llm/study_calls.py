"""A whole study's questions to models: which calls it takes, and what became of them."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

import pandas as pd

from ironylab.arguments import as_list
from ironylab.errors import StudyError, note
from ironylab.llm.chains import follow
from ironylab.llm.presets import resolve
from ironylab.llm.prompts import Call, load_prompts, mode_of, plan_calls
from ironylab.llm.ratings import read_ratings
from ironylab.llm.session import FAILED, NOT_ASKED, Session, open_session, with_settings
from ironylab.llm.strategies import DIRECT, Strategy, load_strategies
from ironylab.names import HOW_ASKED
from ironylab.prose import count, listing
from ironylab.ratings import check_factors_suit_models, with_panels
from ironylab.study import Recording, Study


def rate_stories(
    study: Study,
    items: pd.DataFrame,
    session: Session,
    *,
    language: str = "en",
    mode: str = "json",
    strategy: Sequence[str] = (),
    prompt: str | Sequence[str] = (),
    repeats: int = 1,
) -> pd.DataFrame:
    """Have the session's models rate the texts. Only calls that the logs cannot answer are made.

    Recorded models are replayed in the languages and modes that the design lists for them.

    Parameters
    ----------
    study : Study
        The design.
    items : DataFrame
        The texts: ``story``, ``condition``, ``language`` and ``text``. With a column ``prompt``,
        each row is asked only with the prompt of that name.
    session : Session
        From `open_session`.
    language : str, optional
        That of the texts to ask about.
    mode : {"json", "logprobs", "both"}, optional
        Ask for probabilities as JSON, or read them from a yes/no answer's log-probabilities.
    strategy : list of str, optional
        Names or files of prompting strategies. Each makes a panel.
    prompt : str or list of str, optional
        Prompt files in place of ours. Each makes a panel.
    repeats : int, optional
        How often each question is asked.

    Returns
    -------
    DataFrame
        A ratings table, with ``mode``, ``strategy``, ``prompt``, ``temperature`` and
        ``model_version``. An unusable answer has no ``rating``, and has a ``missing_reason``.

    Examples
    --------
    >>> from ironylab import llm, stories
    >>> session = llm.open_session(recorded=["local/HuggingFaceTB/SmolLM3-3B"])
    >>> answers = llm.rate_stories(study, stories.build_texts(study), session)
    >>> answers.groupby("mode")["rating"].count().to_dict()
    {'json': 700, 'logprobs': 700}
    """
    if session.replay_settings is not None:
        listed = resolve([past.model for past in study.recorded], study.models)
        session = replace(session, models=with_settings(listed, session.replay_settings))
    if session.named:
        if strategy and mode == "logprobs":
            raise StudyError(
                "A strategy ends in a JSON answer; leave out mode logprobs, or use both."
            )
        modes = ["json", "logprobs"] if mode == "both" else [mode]
        how = {"language": language, "modes": modes, "strategies": strategy or [DIRECT]}
        names = dict.fromkeys(spec.model for spec in session.models.values())
        asked = [Recording.model_validate(how | {"model": name}) for name in names]
    else:
        asked = recordings(study, strategy) if session.models else []
    return _ask(study, session, _plan(study, items, session, asked, as_list(prompt), repeats))


def recordings(study: Study, strategy: Sequence[str] = ()) -> list[Recording]:
    """What was recorded on the design's stories: directly, and under those of `strategy` kept."""
    found = [
        past.model_copy(update={"strategies": [DIRECT, *filter(past.strategies.count, strategy)]})
        for past in study.recorded
        if study.edition in (None, past.edition)
    ]
    for name in sorted(set(strategy) - {name for past in found for name in past.strategies}):
        note(f"Nothing is recorded for the strategy {Path(name).stem}; name a model with --model.")
    return found


def replay(study: Study, items: pd.DataFrame, recorded: Sequence[Recording]) -> pd.DataFrame:
    """The ratings that these recordings hold for the items."""
    session = open_session(presets=study.models, recorded=[past.model for past in recorded])
    return _ask(study, session, _plan(study, items, session, recorded, [], 1))


def _ask(study: Study, session: Session, plans: list[tuple[Call, Strategy]]) -> pd.DataFrame:
    chains = follow(session, plans)
    answers = read_ratings(study, chains, session).assign(source="collected")
    answers = with_panels(answers, "model", *HOW_ASKED)
    # Pooled with the others, a model that read fewer conditions would distort their differences.
    read = answers.groupby(["panel", "rater"])["condition"].transform("nunique")
    fewer = read < read.groupby(answers["panel"]).transform("max")
    answers.loc[fewer, "panel"] += ", " + read[fewer].astype(str) + " conditions"
    unrecorded = answers["missing_reason"] == NOT_ASKED
    if not session.live and unrecorded.any():
        note(
            f"{unrecorded.sum():,} of {len(answers):,} ratings have no recorded answer for these "
            "stories, prompts and settings; name a model with --model to ask afresh."
        )
        has_nothing = unrecorded.groupby([answers["panel"], answers["rater"]]).transform("all")
        answers = answers[~has_nothing]
    _report_troubles(answers, session)
    return answers


def _plan(
    study: Study,
    items: pd.DataFrame,
    session: Session,
    asked: Sequence[Recording],
    prompts: Sequence[str],
    repeats: int,
) -> list[tuple[Call, Strategy]]:
    """Each last call, with the strategy that leads up to it."""
    if asked:
        check_factors_suit_models(study)
    if asked and session.live and items.empty:
        raise StudyError("A model needs texts to read, and the design names no `stories`.")
    planned = []
    for (rater, spec), each in product(session.models.items(), asked):
        texts = items[items["language"] == each.language]
        texts = texts[texts["condition"].isin(each.conditions or study.conditions)]
        if each.model != spec.model or texts.empty:
            continue
        own = [file for file in prompts if session.named or mode_of(file) in each.modes]
        loaded = load_prompts(study, each.modes, each.language, own)
        for call in plan_calls(study, texts, spec.model, loaded, spec.settings, repeats, rater):
            chosen = call.condition in (each.strategy_conditions or study.conditions)
            for strategy in each.strategies if call.mode == "json" and chosen else [DIRECT]:
                planned.append((call, strategy))
    strategies = load_strategies([DIRECT, *(name for _, name in planned)])
    return [(call, strategies[name]) for call, name in planned]


def _report_troubles(answers: pd.DataFrame, session: Session) -> None:
    """The session has said which calls failed; here is what went wrong with the others."""
    reasons = answers.loc[answers["rating"].isna(), "missing_reason"]
    unread = (~reasons.isin([FAILED, NOT_ASKED])).sum()
    if unread:
        note(f"{count(unread, 'rating')} could not be read from the replies; see missing_reason.")
    given = answers.groupby(["rater", "panel", "task"], sort=False)["rating"]
    spread = given.agg(distinct="nunique", ratings="count").reset_index()
    constant = spread.query("distinct == 1 and ratings > 1")
    for (rater, panel), rows in constant.groupby(["rater", "panel"]):
        tasks = listing(rows["task"])
        note(f"{rater} is constant in {panel}: it gives every story the same {tasks} rating.")
    for rater in answers.loc[answers["temperature"] == "refused", "rater"].unique():
        note(f"{rater} refused the temperature and was run without it, so its answers may vary.")
    if session.live and 0 < len(answers) == len(reasons):
        raise StudyError(
            f"No reply holds a usable rating ({listing(reasons.unique())}); the replies are in "
            f"{session.folder}."
        )
