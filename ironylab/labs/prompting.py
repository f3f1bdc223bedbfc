"""A student's prompt on its way to a model, and the replies on their way back.

Nothing here calls a model, or makes up what one would have said.
"""

import pandas as pd

from ironylab.files.project import replacing
from ironylab.labs import data, steps
from ironylab.labs.assumptions import RATINGS
from ironylab.labs.display import folded, note, page, say
from ironylab.llm.parse import read_json
from ironylab.llm.prompts import STORY, TASKS

PROMPT_FILE = data.MY_WORK / "my_prompt.txt"
RUN_FILE = data.MY_WORK / "model_ratings.csv"
NEXT_STEP = (
    "Paste the whole reply, with its braces. If you did, ask again in a new conversation, and let "
    "your prompt ask for one JSON object with these five keys, each a number from 0 to 1. Do not "
    "correct a reply yourself."
)


def hand_over(prompt: str, story: str, conditions: list[str]) -> None:
    """Save a prompt in ``my_work``, and show it with each version of a story, ready to be copied.

    Parameters
    ----------
    prompt : str
        With ``{story_text}`` where the story goes, and ``{tasks}`` where the questions do.
    story : str
        The story's name.
    conditions : list of str
        Its versions.

    Examples
    --------
    >>> from ironylab import labs
    >>> labs.hand_over("Is it ironic?", "VI-01", ["grade_3"])  # doctest: +ELLIPSIS
    {...so no model would see a story...}
    """
    if not isinstance(prompt, str) or STORY not in prompt:
        note(f"The prompt has no `{STORY}` yet, so no model would see a story. Finish it above.")
        return
    _save(prompt)
    if not _known(story, conditions):
        return
    questions = [f"- {task.key}: {task.question['en']}" for task in data.study().tasks.values()]
    texts = data.table("stories").set_index(["story", "condition"])["text"]
    for condition in conditions:
        title, text = f"Message for `{condition}`", texts[story, condition]
        message = prompt.strip().replace(TASKS, "\n".join(questions)).replace(STORY, text)
        page(folded(title, message), f"{title}\n{message}")


def _save(prompt: str) -> None:
    """An earlier prompt is kept, and ours never takes the place of the student's."""
    content = f"{prompt.strip()}\n".encode()
    if PROMPT_FILE.exists() and PROMPT_FILE.read_bytes() != content:
        if not steps.is_own_writing("prompt", prompt):
            note(f"Below is our prompt. Yours is still in `{PROMPT_FILE.as_posix()}`.")
            return
        say(f"Your earlier prompt is kept as `{data.keep_earlier(PROMPT_FILE)}`.")
    with replacing(PROMPT_FILE) as partial:
        partial.write_bytes(content)
    say(f"The prompt is saved in `{PROMPT_FILE.as_posix()}`.")


def _known(story: str, conditions: list[str]) -> bool:
    stories = sorted(set(data.table("stories")["story"]))
    for kind, given, known in [
        ("story", [story], stories),
        ("condition", conditions, list(data.study().conditions)),
    ]:
        if unknown := [name for name in given if name not in known]:
            note(f"No {kind} is called `{unknown[0]}`. Write one of these: {', '.join(known)}.")
            return False
    return True


def _pasted(replies: dict[str, str], model: str, story: str) -> pd.DataFrame:
    """The ratings in pasted replies. What cannot be read is named, and stays out."""
    tasks, rows = data.study().tasks, []
    keys, given = [task.key for task in tasks.values()], any(map(str.strip, replies.values()))
    name = f"{model.strip() or 'A chat model'}, your prompt, pasted"
    for condition, reply in replies.items():
        if given and not reply.strip():
            note(f"No reply is pasted for `{condition}`.")
        if not reply.strip() or not _known(story, [condition]):
            continue
        straight = reply.replace("“", '"').replace("”", '"')  # editors curl quotation marks
        readings = read_json({"choices": [{"message": {"content": straight}}]}, keys)
        if reasons := sorted({reading.missing_reason for reading in readings} - {""}):
            note(f"The reply to `{condition}` lacks ratings: {', '.join(reasons)}. {NEXT_STEP}")
        rows += [
            (name, "model", "collected", name, story, condition, task, reading.rating)
            for task, reading in zip(tasks, readings, strict=True)
            if reading.rating is not None
        ]
    return pd.DataFrame(rows, columns=RATINGS)


def _from_run() -> pd.DataFrame:
    """The real answers in the file that `ironylab run 02 --prompt` wrote, if it is there."""
    ratings = data.read_ratings(RUN_FILE) if RUN_FILE.exists() else None
    if ratings is None:
        return pd.DataFrame(columns=RATINGS)
    real = ratings[ratings["source"] == "collected"]
    if real.empty:
        note(f"`{RUN_FILE.name}` holds no real model's ratings. Was it run with `--model`?")
    return real.assign(panel=real["rater"] + ", from " + RUN_FILE.name)


def read_replies(replies: dict[str, str], model: str, story: str) -> pd.DataFrame:
    """Read pasted replies, and ``my_work/model_ratings.csv``. A note names whatever is left out.

    Parameters
    ----------
    replies : dict
        Each condition's whole reply.
    model, story : str
        Who replied, and to which story.

    Returns
    -------
    DataFrame
        A ratings table. With no answer to the student's prompt, it holds the recorded answers to
        ours, and a note says so.

    Examples
    --------
    >>> from ironylab import labs
    >>> answers = labs.read_replies({"grade_3": ""}, "", "VI-01")  # doctest: +ELLIPSIS
    {...No model has answered your prompt...}
    """
    own = [table for table in [_pasted(replies, model, story), _from_run()] if len(table)]
    if own:
        return pd.concat(own, ignore_index=True)
    unread = any(reply.strip() for reply in replies.values())
    note(
        f"{'No reply could be read' if unread else 'No model has answered your prompt'}. Below are "
        "real models' recorded answers to our prompt; they say nothing about yours."
    )
    return data.recorded().query("mode == 'json'")
