"""From a prompt file and the stimuli to the requests that a model is sent."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from ironylab.arguments import as_list
from ironylab.errors import StudyError
from ironylab.files.project import LOCAL as LOCAL
from ironylab.files.project import ROOT, locate
from ironylab.files.text import read_text
from ironylab.ratings import STANDARD
from ironylab.study import Mode, Study

STORY, QUESTION, TASK, TASKS = "{story_text}", "{question}", "{task}", "{tasks}"
SLOT = re.compile(r"\{([a-z_][a-z0-9_]*)\}")
WORD_TOKENS = 5  # a hosted model may open with a space or markup before its yes or no

type Request = dict[str, Any]


def request_key(request: Request, repeat: int) -> str:
    """The hash by which an answer is found: of the whole request and its repeat number."""
    canonical = json.dumps([request, repeat], sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(canonical.encode()).hexdigest()


@dataclass(frozen=True)
class Call:
    """One conversation: a request, and the item and tasks that its reply will rate."""

    request: Request
    repeat: int
    rater: str
    mode: Mode
    language: str
    story: str
    condition: str
    tasks: tuple[str, ...]  # none for a strategy's step that only writes prose
    text: str = ""  # the item itself
    step: str = ""  # the call's place in a strategy, if it has one
    prose: bool = False  # whether reasoning is asked for
    prompt: str = STANDARD  # the name of its prompt

    @cached_property
    def key(self) -> str:
        return request_key(self.request, self.repeat)


class Prompt(NamedTuple):
    name: str  # that of its file, or "standard" for ours
    mode: Mode
    text: str


def read_prompts(design: Study, modes: list[Mode], language: str, own: str = "") -> dict[Mode, str]:
    """Read the prompt for each way of asking.

    Parameters
    ----------
    design : Study
        The design, whose tasks the prompt must ask about.
    modes : list of str
        "json", "logprobs" or both.
    language : str
        The language of the prompts.
    own : str, optional
        A prompt file in place of ours: for log-probabilities if it has ``{question}``, and
        otherwise for JSON.

    Returns
    -------
    dict
        Each mode's prompt, with ``{story_text}`` where the story goes.

    Examples
    --------
    >>> from ironylab import llm
    >>> "{story_text}" in llm.read_prompts(study, ["json"], "en")["json"]
    True
    """
    prompts = load_prompts(design, modes, language, own)
    return {prompt.mode: prompt.text for prompt in prompts}


def mode_of(file: str | Path) -> Mode:
    return "logprobs" if QUESTION in read_text(locate(file)) else "json"


def load_prompts(
    design: Study, modes: Sequence[Mode], language: str, own: str | Sequence[str] = ()
) -> list[Prompt]:
    """Read several prompts: the user's, and ours for any mode that has none of theirs.

    Parameters
    ----------
    design, modes, language
        As for `read_prompts`.
    own : str or list of str, optional
        Prompt files. One with ``{question}`` is for log-probabilities, and any other for JSON.

    Returns
    -------
    list
        Each prompt's ``name``, ``mode`` and ``text``. Ours is called "standard".

    Examples
    --------
    >>> from ironylab import llm
    >>> own = "data/stimuli/confirmation/separate.txt"
    >>> [prompt.name for prompt in llm.load_prompts(study, ["json", "logprobs"], "en", own)]
    ['separate', 'standard']
    """
    own = as_list(own)
    for name in own:
        if mode_of(name) not in modes:
            raise StudyError(
                f"{Path(name).name} is a prompt for mode {mode_of(name)}, which was not asked for: "
                f"a prompt for log-probabilities has {QUESTION} in it, and one for JSON has not."
            )
    prompts = []
    for mode in modes:
        ours = _ours(design, mode, language)
        files = [locate(name).resolve() for name in own if mode_of(name) == mode] or [ours]
        names = [STANDARD if file == ours else file.stem for file in files]
        for name, file in zip(names, files, strict=True):
            if names.count(name) > 1:
                raise StudyError(f"Two prompts are called {name}, and each names a panel.")
            prompts.append(Prompt(name, mode, _checked(file, mode, design, language)))
    return prompts


def _ours(design: Study, mode: Mode, language: str) -> Path:
    """Our prompt; for other tasks than the paper's, the one that lists the design's questions.

    In a language that we lack, the instructions are in English and the questions in that language.
    """
    folder = ROOT / "data" / "prompts"
    file = folder / f"{mode}_{language}.txt"
    keys = {task.key for task in design.tasks.values()}
    if mode == "json" and not (
        file.exists() and set(re.findall(r"p_\w+", read_text(file), re.A)) == keys
    ):
        file = folder / f"any_tasks_{language}.txt"
    return file if file.exists() else file.with_name(file.name.replace(f"_{language}.", "_en."))


def _checked(file: Path, mode: Mode, design: Study, language: str) -> str:
    prompt = read_text(file).strip()
    if STORY not in prompt:
        raise StudyError(f"{file.name} has no {STORY}; put that where the story should go.")
    if mode == "logprobs" or TASK in prompt or TASKS in prompt:
        return prompt.replace(TASKS, "\n".join(_task_lines(design, language).values()))
    for name, task in design.tasks.items():
        if _place(task.key, prompt) is None:
            raise StudyError(f"{file.name} never asks for {task.key}, the key of task {name}.")
    return prompt


def _task_lines(design: Study, language: str) -> dict[str, str]:
    """Each task's key and question, as a line of a prompt."""
    lines = {}
    for name, question in design.questions(language).items():
        ends = design.scale_of(name).ends.get(language)
        meaning = f" (0 = {ends[0]}, 1 = {ends[1]})" if ends else ""
        lines[name] = f"- {design.tasks[name].key}: {question}{meaning}"
    return lines


def _place(key: str, prompt: str) -> int | None:
    """Where a prompt first names a key. One key may be the beginning of another."""
    mention = re.search(rf"(?<!\w){re.escape(key)}(?!\w)", prompt, re.ASCII)
    return mention.start() if mention else None


def fill_slots(prompt: str, values: Mapping[str, str]) -> str:
    """One pass, and no str.format: prompts show JSON, and stories and replies may hold braces."""
    return SLOT.sub(lambda slot: values.get(slot[1], slot[0]), prompt)


def messages(
    prompt: str, story_text: str, question: str = "", task: str = ""
) -> list[dict[str, str]]:
    """Paragraphs before the story or the question are the system message; the rest, the user's."""
    first = min(prompt.index(slot) for slot in (STORY, QUESTION) if slot in prompt)
    system, _, lead = prompt[:first].rpartition("\n\n")
    values = {"story_text": story_text, "question": question, "task": task}
    conversation = [
        {"role": "system", "content": fill_slots(system, values)},
        {"role": "user", "content": fill_slots(lead + prompt[first:], values)},
    ]
    return conversation if system else conversation[1:]


def plan_calls(
    design: Study,
    items: pd.DataFrame,
    model: str,
    prompts: Sequence[Prompt],
    settings: Mapping[str, Any],
    repeats: int = 1,
    rater: str = "",
) -> list[Call]:
    """Every call to one model."""
    for task in design.tasks:
        if design.scale_of(task).scored:
            raise StudyError(
                f"No model can be asked {task}: its scale is scored, so holds marks. Mark the "
                "model's answers yourself, and give them to --model-ratings."
            )
    calls = []
    for prompt, item in product(prompts, items.itertuples()):
        if getattr(item, "prompt", prompt.name) != prompt.name:
            continue
        lines = _task_lines(design, item.language) if TASK in prompt.text else {}
        for tasks in _tasks_of_calls(design, prompt):
            question = design.tasks[tasks[0]].question.get(item.language, "")
            request = {"model": model, **_mode_settings(design, model, prompt, tasks), **settings}
            request["messages"] = messages(
                prompt.text, item.text, question, lines.get(tasks[0], "")
            )
            about = (rater or model, prompt.mode, item.language, item.story, item.condition, tasks)
            for repeat in range(repeats):
                calls.append(Call(request, repeat, *about, item.text, prompt=prompt.name))
    return calls


def _tasks_of_calls(design: Study, prompt: Prompt) -> list[tuple[str, ...]]:
    """The tasks that each of a text's calls asks about."""
    if prompt.mode == "logprobs":
        # A matter of degree, with no right answer, cannot be put as a yes/no question.
        return [(t,) for t in design.tasks if t in design.keyed or not design.scale_of(t).ends]
    if TASK in prompt.text:
        return [(task,) for task in design.tasks]
    return [tuple(design.tasks)]


def _mode_settings(design: Study, model: str, prompt: Prompt, tasks: tuple[str, ...]) -> Request:
    local = model.startswith(LOCAL)
    if prompt.mode == "logprobs":
        return {"logprobs": True, "top_logprobs": 20, "max_tokens": 1 if local else WORD_TOKENS}
    if not local:
        return {}  # as in the paper, the prompt alone asks for JSON
    keys = [design.tasks[task].key for task in tasks]
    settings = forced_json(keys)
    # The model answers in the order of `properties`, which is no part of a request's hash.
    in_order = sorted(keys, key=lambda key: _place(key, prompt.text) or 0)
    schema = settings["response_format"]["json_schema"]["schema"]
    schema["properties"] = {key: schema["properties"][key] for key in in_order}
    return settings


def forced_json(keys: list[str], low: int = 0, high: int = 1, kind: str = "") -> Request:
    """Settings that make a local model fill these keys with probabilities or a scale's points."""
    kind = kind or ("number" if (low, high) == (0, 1) else "integer")
    value = {"type": kind} | ({} if kind == "boolean" else {"minimum": low, "maximum": high})
    schema = {"type": "object", "properties": dict.fromkeys(keys, value), "required": keys}
    named = {"name": "ratings", "schema": schema}
    return {"response_format": {"type": "json_schema", "json_schema": named}}
