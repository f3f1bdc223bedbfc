"""Read the stories' parts, or a user's finished stimuli."""

import hashlib
from pathlib import Path

import pandas as pd
from pydantic import Field, ValidationError

from ironylab.errors import StudyError, explain
from ironylab.files.project import ROOT, locate
from ironylab.files.sheets import Sheet, read_sheet
from ironylab.files.text import read_yaml
from ironylab.prose import plain
from ironylab.study import EDITIONS, UNANALYSED, Strict, Study

OUR_STORIES = ROOT / EDITIONS[1]
CONFIRMATION = Path("data/stimuli/confirmation/stories.yml")
OUR_FILES = [ROOT / file for file in [*EDITIONS.values(), CONFIRMATION]]


class Typography(Strict):
    space: str
    however: str
    quotes: tuple[str, str]
    scare_quotes: tuple[str, str]


class Parts(dict[str, str]):
    """One story in one language. A part that is asked for and absent is named in the error."""

    def __init__(self, parts: dict[str, str], where: str) -> None:
        super().__init__({name: text.strip() for name, text in parts.items() if text.strip()})
        self.where = where

    def __missing__(self, name: str) -> str:
        raise StudyError(f"{self.where} has no part '{name}', which a recipe needs.")


class _StoryFile(Strict):
    extends: Path | None = None  # another story file, whose stories and languages come first
    languages: dict[str, Typography] = Field(default_factory=dict)
    stories: dict[str, dict[str, dict[str, str]]]


def holds_finished_texts(path: Path, design: Study) -> bool:
    """Whether a story file has whole texts by condition, rather than parts to assemble."""
    if _is_yaml(path):
        return False
    has_recipes = any(condition.recipe for condition in design.conditions.values())
    sheet = read_sheet(path, ["story"], None)
    named = design.baseline in _condition_columns(sheet, design).values()
    return "condition" in sheet.cells or named or not has_recipes


def _condition_columns(sheet: Sheet, design: Study) -> dict[str, str]:
    spellings = {plain(s): n for n, c in design.conditions.items() for s in (c.label, n)}
    return {column: name for column, name in spellings.items() if column in sheet.cells}


def _story_names(sheet: Sheet) -> pd.Series:
    """Each story under its first spelling."""
    spellings = sheet.filled("story")
    return spellings.groupby(spellings.map(plain)).transform("first")


def repeated_rows(path: str | Path, language: str = "en") -> list[int]:
    """Find the rows of a spreadsheet of stories that repeat an earlier one, and so count once.

    Parameters
    ----------
    path : str or Path
        The file of stories or of finished texts.
    language : str, optional
        That of its texts, if it has no column to say so.

    Returns
    -------
    list of int
        The rows' numbers, as a spreadsheet shows them.

    Examples
    --------
    >>> from ironylab import stories
    >>> stories.repeated_rows(study.stories)
    []
    """
    if _is_yaml(Path(path)):
        return []
    sheet = read_sheet(locate(path), ["story"], None)
    cells = sheet.cells.assign(story=_story_names(sheet), language=sheet.languages(language))
    item = cells[cells.columns.intersection(["story", "condition", "language"])].map(plain)
    return cells.index[item.duplicated()].tolist()


def _is_yaml(path: Path) -> bool:
    return path.suffix.lower() in (".yml", ".yaml")


def read_stories(
    path: Path, language: str = "en"
) -> tuple[dict[tuple[str, str], Parts], dict[str, Typography]]:
    """The parts by (story, language), and each language's typography."""
    file = _from_yaml(path) if _is_yaml(path) else _from_spreadsheet(path, language)
    stories = {}
    for story, versions in file.stories.items():
        for tongue, texts in versions.items():
            parts = Parts(texts, f"{path.name}: {story} ({tongue})")
            if tongue not in file.languages:
                raise StudyError(f"{parts.where} is in a language that `languages` lacks.")
            if parts.get("remark", "").count("*") not in (0, 2):
                raise StudyError(f"{parts.where} needs *stars* round one key word of its remark.")
            stories[story, tongue] = parts
    return stories, file.languages


def _from_yaml(path: Path, extended: bool = False) -> _StoryFile:
    try:
        file = _StoryFile.model_validate(read_yaml(path))
    except ValidationError as error:
        raise StudyError(f"{path.name} is not a valid story file: {explain(error)}.") from None
    if file.extends is None:
        return file
    if extended:
        raise StudyError(f"{path} extends another story file, so it cannot be extended itself.")
    base = _from_yaml(path.parent / file.extends, extended=True)
    repeated = base.stories.keys() & file.stories.keys()
    if repeated:
        raise StudyError(f"{path.name} and {file.extends} both have a story {min(repeated)}.")
    languages = base.languages | file.languages
    return _StoryFile(languages=languages, stories=base.stories | file.stories)


def _from_spreadsheet(path: Path, language: str) -> _StoryFile:
    """A row for each story and language, and a column for each part. Typography is our own."""
    sheet, ours = read_sheet(path, ["story"], None), _from_yaml(OUR_STORIES).languages
    cells = sheet.cells.assign(story=_story_names(sheet), language=sheet.languages(language))
    stories: dict[str, dict[str, dict[str, str]]] = {}
    for row, parts in cells.drop_duplicates().to_dict("index").items():
        story, tongue = parts.pop("story"), parts.pop("language")
        if tongue in stories.setdefault(story, {}):
            raise sheet.error(row, "story", f"{story} already has another row in '{tongue}'")
        stories[story][tongue] = parts
    styles = {tongue: ours.get(tongue, ours["en"]) for tongue in cells["language"]}
    return _StoryFile(languages=styles, stories=stories)


def read_stimuli(path: str | Path, design: Study, language: str = "en") -> pd.DataFrame:
    """Finished texts: a row a text, or a row a story and a column a condition.

    Rows that repeat exactly count once. Where a cell is empty, the story lacks that condition.
    """
    sheet = read_sheet(locate(path), ["story"], None)
    columns = {} if "condition" in sheet.cells else _condition_columns(sheet, design)
    if columns:
        for name in design.conditions:
            if name not in columns.values():
                raise StudyError(f"{sheet.path.name} has no column for the condition {name}.")
        texts = sheet.cells[list(columns)].rename(columns=columns).stack().rename("text")
        items = texts.rename_axis([None, "condition"]).reset_index("condition")
    else:
        sheet = read_sheet(locate(path), ["story", "condition", "text"], ["language"])
        conditions = sheet.names("condition", design.conditions, design.labels)
        items = pd.DataFrame({"condition": conditions, "text": sheet.cells["text"]})
    items = items.assign(story=_story_names(sheet), language=sheet.languages(language))
    written = items["text"] != ""
    for row in items.index[~items["story"].isin(items["story"][written])][:1]:
        raise sheet.error(row, "story", "the story has no text")
    items = items[written]
    items["text"] = items["text"].str.replace("\N{NO-BREAK SPACE}", " ")  # as pasted from the web
    items = items[["story", "condition", "language", "text"]].drop_duplicates()
    clash = items[items.duplicated(["story", "condition", "language"])]
    if len(clash):
        story, condition = clash.iloc[0][["story", "condition"]]
        column = condition if columns else "text"
        raise sheet.error(clash.index[0], column, f"{story} already has another {condition} text")
    return items.reset_index(drop=True)


def unanalysed_texts(study: Study, language: str = "en") -> pd.DataFrame:
    """Read the design's practice stories and fillers, which everyone gets and no analysis does.

    Parameters
    ----------
    study : Study
        The design.
    language : str, optional
        That of the texts wanted, where a file has a column to say so.

    Returns
    -------
    DataFrame
        ``story``, ``condition`` ("practice" or "filler"), ``language`` and ``text``.

    Examples
    --------
    >>> from ironylab import stories
    >>> len(stories.unanalysed_texts(study))
    0
    """
    rows = []
    for name, field in UNANALYSED.items():
        file = getattr(study, field)
        if file:
            sheet = read_sheet(file, ["story", "text"], ["language"])
            texts = pd.concat([sheet.filled("story"), sheet.filled("text")], axis=1)
            texts = texts[sheet.languages(language) == language].drop_duplicates()
            if texts.empty:
                raise StudyError(f"{file.name} has no text in '{language}'.")
            rows += [(story, name, language, text) for story, text in texts.to_numpy()]
    return pd.DataFrame(rows, columns=["story", "condition", "language", "text"], dtype=str)


def in_language(items: pd.DataFrame, language: str) -> pd.DataFrame:
    """Select the texts of one language, or say which languages there are.

    Parameters
    ----------
    items : DataFrame
        The texts, from `build_texts`.
    language : str
        Such as "en" or "zh".

    Returns
    -------
    DataFrame
        Those rows of `items`.

    Examples
    --------
    >>> from ironylab import stories
    >>> len(stories.in_language(stories.build_texts(study), "zh"))
    140
    """
    if len(items) and language not in set(items["language"]):
        there = " or ".join(items["language"].unique())
        raise StudyError(f"There are no stimuli in '{language}'; use --language {there}.")
    return items[items["language"] == language]


def fingerprint(text: str) -> str:
    """Make the hash that ties a label or a back-translation to the text it was made from.

    Examples
    --------
    >>> from ironylab import stories
    >>> stories.fingerprint("abc")
    'ba7816bf8f01'
    """
    return hashlib.sha256(text.encode()).hexdigest()[:12]
