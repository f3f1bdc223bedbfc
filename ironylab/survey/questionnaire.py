"""A questionnaire as plain data, from which every format and its codebook are written."""

import copy
import hashlib
import itertools
import json
import math
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ironylab.errors import StudyError
from ironylab.files.notebooks import read_json
from ironylab.files.project import ORIGINAL, ROOT, locate
from ironylab.files.text import read_text, read_yaml
from ironylab.stories.stimuli import fingerprint, unanalysed_texts
from ironylab.study import MOST_POINTS, PAPERS_TASKS, Scale, Study, worded
from ironylab.survey.ending import Ending

UNFILLED = "[FILL IN"
TEXT_ID = "text_fingerprint"  # the column or field that says which text was read
WORDING = "questionnaire_wording"  # the column that says which ends and choices were shown
RIGHT_TO_LEFT = {"ar", "ckb", "dv", "fa", "he", "ps", "sd", "ug", "ur", "yi"}
FIRST_CHOICE = 101  # a survey tool's code for it, which no choice such as "2" is mistaken for

# id, wording, name, language, words, scale, scales, about, lists of pages, and any ending.
# A page has code, story, condition, text and rows, and `extra` if it is for practice or a filler.
# A row has code, text, and task or expected. `scales` shows each task's scale, and "" the checks'.
type Questionnaire = dict[str, Any]
type Page = dict[str, Any]
type Shown = dict[str, Any]  # points, each a value and a label; and for a slider, its step


def read_questionnaire(folder: Path) -> Questionnaire:
    survey = read_json(folder / "questionnaire.json")
    if not survey:
        raise StudyError(f"{folder} holds no questionnaire; write one with `ironylab survey`.")
    return survey


def text_id(text: str) -> str:
    return f"text-{fingerprint(text)}"  # which no spreadsheet takes for a number


def texts_by_code(survey: Questionnaire) -> dict[str, str]:
    """For each page and each of its questions, the id of the story's text."""
    pages = [page for pages in survey["lists"].values() for page in pages if "extra" not in page]
    return {part["code"]: text_id(page["text"]) for page in pages for part in [page, *page["rows"]]}


def is_practice(page: Page) -> bool:
    return page.get("extra") == "practice"


def scale_of(survey: Questionnaire, row: dict[str, Any]) -> Shown:
    return survey.get("scales", {}).get(row.get("task", ""), {"points": survey["scale"]})


def coded_choices(about: dict[str, Any]) -> dict[int, str]:
    """The words of a question's choices, by the numbers that a survey tool exports for them."""
    return {n: text for n, (_, text) in enumerate(about["choices"], FIRST_CHOICE)}


def read_words(language: str, own: dict[str, Any] | None = None) -> dict[str, Any]:
    """The questionnaire's wording, of which `own` may replace any."""
    if not (own or {}).keys() - {"consent"} and not _words_file(language).exists():
        raise StudyError(
            f"There is no wording in '{language}'; translate {_words_file('en')} and give it with "
            "--words."
        )
    return usual_words(language) | (own or {})


def usual_words(language: str) -> dict[str, Any]:
    file = _words_file(language)
    return _packaged(language) | (read_yaml(file) if file.exists() else {})


def own_words(language: str, words: str = "", consent: str = "") -> dict[str, Any]:
    """The entries in a file of `words`, checked, and the text in a file of `consent`."""
    usual, example = usual_words(language), _words_file("en")
    own = read_yaml(locate(words)) if words else {}
    if not isinstance(own, dict):
        raise StudyError(f"{Path(words).name} must be laid out like {example}.")
    for key, value in own.items():
        if key not in usual or _shape(value) != _shape(usual[key]):
            raise StudyError(
                f"{Path(words).name}: '{key}' is not a key of {example}, or is not laid out as it "
                "is there (yes, no and numbers need quotes)."
            )
    if consent:
        own["consent"] = read_text(locate(consent)).strip()
        if not own["consent"]:
            raise StudyError(f"{Path(consent).name} is empty; write your consent text in it.")
    return own


def _words_file(language: str) -> Path:
    return ROOT / "data" / "survey" / f"{language}.yml"


def _packaged(language: str) -> dict[str, Any]:
    """The package's own wording, which has the entries that an older project's copy lacks."""
    file = ORIGINAL / "data" / "survey" / f"{language}.yml"
    return read_yaml(file if file.exists() else file.with_name("en.yml"))


def all_words(survey: Questionnaire) -> dict[str, Any]:
    """A questionnaire's words, with any that did not exist yet when it was written."""
    return _packaged(survey["language"]) | survey["words"]


def untranslated(words: dict[str, Any], language: str) -> list[str]:
    """The entries that people would see in English, although the study is in another language."""
    english = {} if language == "en" else _packaged("en")
    return [key for key, value in english.items() if words[key] == value]


def _shape(value: Any) -> Any:
    if isinstance(value, dict):
        return set(map(type, [*value, *value.values()]))
    return list(map(type, value)) if isinstance(value, list) else type(value)


def main_study(
    design: Study,
    lists: pd.DataFrame,
    words: dict[str, Any],
    seed: int,
    ending: Ending | None = None,
) -> Questionnaire:
    """`lists` has list, story, condition, language and text, in the order of presentation."""
    language = lists["language"].iloc[0]
    for task in design.tasks:
        if design.scale_of(task).scored:
            raise StudyError(f"Nobody can be asked {task}: its scale is scored, so holds marks.")
    extras = unanalysed_texts(design, language)
    extras["extra"] = extras["condition"]
    practice = extras[extras["extra"] == "practice"]
    fillers = extras[extras["extra"] == "filler"]

    rng = np.random.default_rng([seed, 1])
    mixed = []
    for number, items in lists.groupby("list"):
        both = pd.concat([items, fillers.sample(frac=1, random_state=rng)])
        places = rng.permutation(len(both))
        places[: len(items)].sort()  # the list keeps its own order
        mixed.append(pd.concat([practice, both.iloc[places.argsort()]]).assign(list=number))

    papers_questions = set(design.tasks) == set(PAPERS_TASKS)  # which our instructions explain
    if not papers_questions and words["instructions"] == _packaged(language)["instructions"]:
        words = words | {"instructions": words["general_instructions"]}
        if len(practice):
            words["instructions"] += "\n\n" + words["practice_first"]
    questions = design.questions(language)
    survey = _build("main", design, pd.concat(mixed), questions, words["ends"], words, seed)
    return survey | {"ending": ending or {}}


def validation_study(
    design: Study,
    items: pd.DataFrame,
    words: dict[str, Any],
    seed: int,
    ending: Ending | None = None,
) -> Questionnaire:
    """Every graded story in one list, in rounds that each show every story once."""
    graded = items[items["condition"].isin(design.grades)].sample(frac=1, random_state=seed)
    order = {"round": graded.groupby("story").cumcount(), "turn": pd.factorize(graded["story"])[0]}
    graded = graded.assign(**order, list=1).sort_values(["round", "turn"])
    words = words | {"instructions": words["validation_instructions"]}
    questions = {"valence": words["valence"]}
    plain = design.model_copy(update={"scale": Scale(low=design.scale.low, high=design.scale.high)})
    survey = _build("validation", plain, graded, questions, words["valence_ends"], words, seed)
    return survey | {"ending": ending or {}}


def _build(
    name: str,
    design: Study,
    lists: pd.DataFrame,
    questions: dict[str, str],
    ends: list[str],
    words: dict[str, Any],
    seed: int,
) -> Questionnaire:
    language, scale = lists["language"].iloc[0], design.scale
    # One check after another wants the other answer, so that no one answer passes two.
    wanted = [scale.low + 1, scale.high - 1]
    if scale.high - scale.low == 2:  # where both would be the middle point
        wanted[1] = scale.low

    rng = np.random.default_rng(seed)
    built = {}
    for number, items in lists.groupby("list"):
        prefix = f"{'L' if name == 'main' else 'V'}{number:02}"
        pages = _pages(items, prefix, questions)
        stories = [page for page in pages if not is_practice(page)]
        if design.attention_checks > max(2, len(stories)):
            raise StudyError(f"A list has {len(stories)} pages, too few for the checks.")
        checked = rng.permutation(len(stories))[: design.attention_checks]
        for index, expected in sorted(zip(checked, itertools.cycle(wanted))):
            rows = stories[index]["rows"]
            text = words["attention"].replace("{n}", str(expected))
            rows.insert(rng.integers(1, len(rows) + 1), {"expected": expected, "text": text})
        for page in pages:
            for k, row in enumerate(page["rows"], 1):
                row["code"] = f"{page['code']}_{k}"
        built[str(number)] = pages

    scales = {}
    for task in questions:
        own = design.scale_of(task)
        usual = words["no_yes"] if own.is_yes_no and name == "main" else ends
        scales[task] = _shown(own, _labels(own, language, usual))
    scales[""] = _shown(scale, _labels(scale, language, ends))
    if scale.is_slider:  # a check is a matter of reading, and not of a steady finger
        values = sorted({scale.low, *wanted, scale.high})
        scales[""] = {"points": [{"value": value, "label": ""} for value in values]}
    survey = {"name": name, "language": language, "words": words, "lists": built, "scales": scales}
    survey |= {"scale": _points(scale, scale.labels or ends), "about": _about(design, language)}
    return {"id": identity(survey), "wording": wording_id(survey)} | survey


def _pages(items: pd.DataFrame, prefix: str, questions: dict[str, str]) -> list[Page]:
    """One list's pages, as yet without the attention checks and the codes of their rows."""
    pages = []
    texts = items.filter(["story", "condition", "text", "extra"]).to_dict("records")
    for number, text in enumerate(texts, 1):
        given = {key: value for key, value in text.items() if pd.notna(value)}
        rows = [{"task": task, "text": question} for task, question in questions.items()]
        pages.append({"code": f"{prefix}Q{number:02}", **given, "rows": rows})
    return pages


def _labels(scale: Scale, language: str, usual: list[str]) -> list[str]:
    own = worded(scale.ends, language, "words for a scale's ends") if scale.ends else usual
    return scale.labels or list(own)


def _points(scale: Scale, labels: list[str]) -> list[dict[str, Any]]:
    """`labels` are those of every point, or of the two ends."""
    points = range(scale.low, scale.high + 1)
    labelled = points if len(labels) == len(points) else [scale.low, scale.high]
    named = dict(zip(labelled, labels, strict=True))
    return [{"value": point, "label": named.get(point, "")} for point in points]


def _shown(scale: Scale, labels: list[str]) -> Shown:
    points = _points(scale, labels)
    if not scale.continuous and len(points) <= MOST_POINTS:
        return {"points": points}
    fine = 10 ** math.floor(math.log10((scale.high - scale.low) / 20))
    return {"points": [points[0], points[-1]], "step": min(1, fine) if scale.continuous else 1}


def _about(design: Study, language: str) -> list[dict[str, Any]]:
    """Each question about the person: its name, its text, and its choices' values and words."""
    asked = []
    for name, about in design.about.items():
        own = about.choices if isinstance(about.choices, dict) else {}
        choices = [
            [value, worded(own.get(value, {language: value}), language, f"words for {value}")]
            for value in about.choices
        ]
        text = worded(about.question, language, f"question about {name}")
        asked.append({"name": name, "text": text, "choices": choices})
    return asked


def identity(survey: Questionnaire) -> str:
    """A hash of the stories, questions and lists, taken as if the wording were the package's."""
    usual, valence = _packaged(survey["language"]), survey["name"] == "validation"
    lists = copy.deepcopy(survey["lists"])
    for row in (row for pages in lists.values() for page in pages for row in page["rows"]):
        if "expected" in row:
            row["text"] = usual["attention"].replace("{n}", str(row["expected"]))
        elif valence:
            row["text"] = usual["valence"]
    ends = "valence_ends" if valence else "ends"
    labels = dict(zip(survey["words"][ends], usual[ends], strict=True))
    scale = [p | {"label": labels.get(p["label"], p["label"])} for p in survey["scale"]]
    parts = [lists, scale, survey["language"]]
    for task, shown in survey.get("scales", {}).items():
        if _ends(shown["points"]) != _ends(scale):
            parts.append([task, *_ends(shown["points"])])
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:12]


def wording_id(survey: Questionnaire) -> str:
    """A name for the words that give answers their meaning: the scales' labels, and `about`."""
    labels = {}
    for row in next(iter(survey["lists"].values()))[0]["rows"]:
        if "task" in row:
            labels[row["task"]] = scale_of(survey, row)["points"]
    content = json.dumps([labels, survey.get("about", [])], sort_keys=True)
    return f"{survey['language']}-{hashlib.sha256(content.encode()).hexdigest()[:8]}"


def _ends(points: list[dict[str, Any]]) -> tuple[int, int]:
    return points[0]["value"], points[-1]["value"]


def codebook(survey: Questionnaire) -> pd.DataFrame:
    words = survey["words"]
    genders = "|".join(f"{i}={name}" for i, name in enumerate(words["genders"], 1))
    genders += "".join(f"|{text}={name}" for name, text in words["genders"].items())
    consent = f"{words['agree']}=1|{words['decline']}=2"
    lines = [
        {"column": "C1_consent", "role": "consent", "expected": "1", "labels": consent},
        {"column": "D1_age", "role": "age"},
        {"column": "D2_gender", "role": "gender", "labels": genders},
    ]
    for about in survey.get("about", []):
        coded = enumerate(about["choices"], FIRST_CHOICE)
        labels = "|".join(f"{n}={value}|{text}={value}" for n, (value, text) in coded)
        line = {"role": "about", "task": about["name"], "labels": labels}
        lines.append({"column": f"A1_{about['name']}", **line})
    for number, pages in survey["lists"].items():
        for position, page in enumerate(pages, 1 - sum(map(is_practice, pages))):
            item = {"role": "ignore", "story": page["story"], "condition": page["condition"]}
            if "extra" not in page:
                item |= {"role": "rating", "language": survey["language"], "list": number}
                item |= {"position": str(position), TEXT_ID: text_id(page["text"])}
            for row in page["rows"]:
                check = {"role": "attention", "expected": str(row.get("expected"))}
                line = item | {"task": row["task"]} if "task" in row else check
                lines.append({"column": row["code"], **line})
    columns = ["column", "role", "story", "condition", "task", "expected", "labels", "language"]
    return pd.DataFrame(lines, columns=[*columns, "list", "position", TEXT_ID]).fillna("")
