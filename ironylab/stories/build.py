"""From a design's stories to every text that raters read, and the lists that deal them out."""

import pandas as pd

from ironylab.errors import StudyError, note
from ironylab.files.project import locate
from ironylab.stories import textdiff
from ironylab.stories.lists import deal
from ironylab.stories.stimuli import (
    OUR_FILES,
    Parts,
    Typography,
    holds_finished_texts,
    in_language,
    read_stimuli,
    read_stories,
)
from ironylab.study import Study

COLUMNS = ["story", "condition", "language", "text", "source"]
OURS, THEIRS = "model-written", "supplied by the user"


def add_cues(parts: Parts, style: Typography) -> Parts:
    """Derive the parts that hold surface cues by rule, so that they differ in no other way."""
    remark = parts.get("remark", "").strip('"“”')
    if remark:
        parts["remark"] = remark.replace("*", "").join(style.quotes)
    if "*" in remark:
        before, key_word, after = remark.split("*")
        scare_quoted = before + key_word.join(style.scare_quotes) + after
        parts["scare_quoted_remark"] = scare_quoted.join(style.quotes)
    parts["new_line"] = "\n"
    for name in [name for name in parts if name.startswith("outcome")]:
        parts[f"however_{name}"] = style.however + _mid_sentence(parts[name], parts)
    return parts


def _mid_sentence(text: str, parts: Parts) -> str:
    """Lower the first letter, unless the word is a name: one capitalised inside some sentence."""
    inner = {word for part in parts.values() for word in textdiff.inner_words(part)}
    return text if textdiff.TOKEN.findall(text)[0] in inner else text[0].lower() + text[1:]


def assemble(parts: dict[str, str], recipe: list[str], space: str) -> str:
    if not recipe:
        raise StudyError("Every condition needs a recipe, unless the stories are finished texts.")
    return space.join(parts[name] for name in recipe).replace(f"{space}\n{space}", "\n")


def build_texts(study: Study, stimuli: str = "", language: str = "en") -> pd.DataFrame:
    """Put together every story, in every condition and language.

    Parameters
    ----------
    study : Study
        The design, which names the stories and has a recipe for each condition.
    stimuli : str, optional
        A file of stories or of finished texts, to read in place of the design's stories.
    language : str, optional
        That of a file's texts, if it has no column to say so.

    Returns
    -------
    DataFrame
        ``story``, ``condition``, ``language``, ``text`` and ``source``. It is empty for a design
        that has no stories.

    Examples
    --------
    >>> from ironylab import stories
    >>> stories.build_texts(study).groupby("language").size().to_dict()
    {'en': 140, 'zh': 140}
    """
    if not stimuli and not study.has_stories:
        return pd.DataFrame(columns=COLUMNS, dtype=str)
    file = locate(stimuli or study.stories)
    if holds_finished_texts(file, study):
        return read_stimuli(file, study, language).assign(source=THEIRS)
    stories, styles = read_stories(file, language)
    source = OURS if file.resolve() in OUR_FILES else THEIRS
    rows = []
    for (story, tongue), parts in stories.items():
        add_cues(parts, styles[tongue])
        for name, condition in study.conditions.items():
            text = assemble(parts, condition.recipe, styles[tongue].space)
            rows.append((story, name, tongue, text, source))
    return pd.DataFrame(rows, columns=COLUMNS)


def deal_lists(items: pd.DataFrame, study: Study, language: str, seed: int) -> pd.DataFrame:
    """Deal the texts into lists: a Latin square, or with too few stories each condition once.

    A note says why, if the lists cannot be balanced.

    Parameters
    ----------
    items : DataFrame
        The texts, from `build_texts`.
    study : Study
        The design.
    language : str
        The language of the lists.
    seed : int
        It decides which list gets which text, and in what order.

    Returns
    -------
    DataFrame
        ``list``, ``position``, ``story``, ``condition`` and ``source``.

    Examples
    --------
    >>> from ironylab import stories
    >>> lists = stories.deal_lists(stories.build_texts(study), study, "en", seed=1)
    >>> lists["list"].nunique(), len(lists)
    (10, 140)
    """
    if items.empty:
        return pd.DataFrame(columns=["list", "position", "story", "condition", "source"])
    lists, faults = deal(in_language(items, language), study, seed)
    if faults:
        note(f"The lists cannot be balanced: {faults[0]}. They hold the texts that there are.")
    return lists.assign(source=items["source"].iloc[0])
