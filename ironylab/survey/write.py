"""`ironylab survey`: build the stimuli and lists, and write the questionnaires."""

import itertools
import json
from pathlib import Path
from typing import Any

import pandas as pd

from ironylab.errors import StudyError
from ironylab.files.notebooks import read_json, write_json
from ironylab.files.project import fingerprint, moved_note, replacing, set_aside, unused
from ironylab.files.tables import write_table
from ironylab.prose import listing
from ironylab.stories import build_texts, in_language
from ironylab.stories.lists import deal
from ironylab.study import Study, keep_edition, load_study
from ironylab.survey import formats, questionnaire
from ironylab.survey.ending import Ending, read_ending
from ironylab.survey.qsf import qsf
from ironylab.survey.questionnaire import Questionnaire, identity, read_questionnaire, wording_id

WRITTEN = ["questionnaire.json", "codebook.csv", "survey.html", "paste/list_*.txt"]
WRITTEN += ["qualtrics.qsf", "qualtrics.txt"]
ENDING = ["completion_url", "completion_code", "decline_url"]
HASHES = ".written.json"  # of each file as we left it


def write_surveys(
    out: Path, options: dict[str, Any], words: str = "", consent: str = ""
) -> list[str]:
    """Write everything under `out`, and return what the researcher must still do."""
    earlier = {}
    for folder in (out, out / "validation"):
        if (folder / "questionnaire.json").exists():
            earlier[folder] = read_questionnaire(folder)
    before = earlier.get(out, {})
    language = options.get("language", "en")
    design = _design_for(out, before, options)
    ending = _ending(before, options)
    own = _own_words(before, language, words, consent)
    wording = questionnaire.read_words(language, own)
    items = build_texts(design, str(options.get("stimuli", "")), language)
    if items.empty:
        raise StudyError("The design has no stories to show; give their texts with --stimuli.")
    items = in_language(items, language)
    seed = int(options.get("seed", 2026))

    def dealt_by(design: Study) -> tuple[dict[Path, Questionnaire], list[str]]:
        lists, faults = deal(items, design, seed)
        built = {out: questionnaire.main_study(design, lists.merge(items), wording, seed, ending)}
        if items["condition"].isin(design.grades).any():
            built[out / "validation"] = questionnaire.validation_study(
                design, items, wording, seed, ending
            )
        return built, faults

    notes = []
    surveys, faults = dealt_by(design)
    earlier_id = identity(before) if before else None
    if before and not design.lists and surveys[out]["id"] != earlier_id:
        as_before, _ = dealt_by(design.model_copy(update={"lists": "once"}))
        if as_before[out]["id"] == earlier_id:
            surveys = as_before
            surveys[out]["words"] = wording
            notes.append(
                "This questionnaire keeps its lists; say so with `lists: once` in the design."
            )
    if faults and surveys[out]["id"] != earlier_id:
        raise StudyError(f"The lists cannot be balanced: {faults[0]}.")
    # One codebook serves both studies, since their codes differ.
    codebook = pd.concat(map(questionnaire.codebook, surveys.values())).drop_duplicates()
    if list(map(identity, earlier.values())) == [survey["id"] for survey in surveys.values()]:
        notes += _carry_on(out, earlier, surveys)
    elif earlier:
        aside = _move_aside(out, earlier, next(iter(earlier.values()))["id"])
        notes.append(f"The different questionnaire that was there is now in {aside}.")
    if "completion_code" in ending:
        notes.append(f"The completion code is {ending['completion_code']}.")

    edition = None if options.get("stimuli") else design.edition
    for folder, survey in surveys.items():
        files = _in_every_format(survey)
        stored = survey | {"edition": edition, "own_words": list(own)}
        files["questionnaire.json"] = json.dumps(stored, ensure_ascii=False, indent=1)
        notes += _write(folder, files, codebook)

    if questionnaire.UNFILLED in wording["consent"]:
        notes.append("The consent text is a placeholder: give yours with --consent FILE.")
    english = questionnaire.untranslated(wording, language)
    if english:
        notes.append(f"Still in English: {listing(english)}. Give your wording with --words FILE.")
    return [
        *notes,
        "In Qualtrics, create a project from qualtrics.qsf (docs/questionnaires.md).",
        "Keep codebook.csv: it maps the export back.",
    ]


def _carry_on(
    out: Path, earlier: dict[Path, Questionnaire], surveys: dict[Path, Questionnaire]
) -> list[str]:
    """Give the same questionnaires their earlier ids, and say if their wording has changed."""
    reworded = []
    for folder, survey in surveys.items():
        before = earlier[folder]
        survey["id"] = before["id"]  # its log and people's browsers know it by this
        if survey["wording"] != wording_id(before):
            reworded.append(before)
        elif "wording" not in before:  # its answers so far name none, and these are like them
            del survey["wording"]
    if not reworded:
        return []
    unrecorded = f"{reworded[0]['language']}-unrecorded"
    aside = _move_aside(out, earlier, reworded[0].get("wording", unrecorded))
    return [
        "The ends of a scale or the `about` questions have changed, so earlier answers will not "
        f"be pooled with new ones unless you ask. The earlier wording is in {aside}."
    ]


def _ending(before: Questionnaire, options: dict[str, Any]) -> Ending:
    """The ending as given, with the parts of the earlier one that are not given again."""
    ending = dict(before.get("ending", {}))
    if "cc=" in ending.get("completion_url", ""):  # the code came from there, and goes with it
        ending.pop("completion_code", None)
    return read_ending(**ending | {name: options[name] for name in ENDING if name in options})


def _own_words(before: Questionnaire, language: str, words: str, consent: str) -> dict[str, Any]:
    """The wording given, now or earlier. Each file replaces what the same option gave before."""
    own = {}
    if before.get("language") == language:
        usual = questionnaire.usual_words(language)
        changed = [key for key, text in before["words"].items() if text != usual.get(key, text)]
        own = {key: before["words"][key] for key in before.get("own_words", changed)}
    if words:
        own = {key: own[key] for key in own if key == "consent"}
    return own | questionnaire.own_words(language, words, consent)


def _design_for(out: Path, before: Questionnaire, options: dict[str, Any]) -> Study:
    """A questionnaire stays on its edition of the stories; one that names none is of the first."""
    file, edition = options.get("study", ""), options.get("edition")
    if before and not options.get("stimuli"):
        made_with, named = before.get("edition", 1), load_study(file).edition
        if made_with and named:
            edition = keep_edition(out, made_with, edition, named)
    return load_study(file, edition)


def _in_every_format(survey: Questionnaire) -> dict[str, str]:
    files = {}
    for number in survey["lists"]:
        files[f"paste/list_{int(number):02}.txt"] = formats.plain_text(survey, number)
    files["qualtrics.qsf"] = qsf(survey)
    files["qualtrics.txt"] = formats.qualtrics(survey)
    files["survey.html"] = formats.web_page(survey)
    return files


def _write(folder: Path, texts: dict[str, str], codebook: pd.DataFrame) -> list[str]:
    """Write one study's files, with a note on where any went that were not as we left them."""
    ours = read_json(folder / HASHES)
    moved = []
    for name in [*texts, "codebook.csv"]:
        file = folder / name
        with replacing(file) as partial:
            if name in texts:
                partial.write_text(texts[name], encoding="utf-8")
            else:
                write_table(codebook, partial, for_excel=True)
            if file.exists() and fingerprint(file) not in (ours.get(name), fingerprint(partial)):
                moved.append(str(set_aside(file, folder / "set-aside" / name)))
        ours[name] = fingerprint(file)
    write_json(folder / HASHES, ours)
    return [moved_note(moved)] if moved else []


def _move_aside(out: Path, earlier: dict[Path, Questionnaire], name: str) -> Path:
    """Keep a different questionnaire: if it is in the field, only its codebook reads it."""
    aside = unused(out / "earlier" / name)
    for folder, pattern in itertools.product(earlier, WRITTEN):
        for file in list(folder.glob(pattern)):
            set_aside(file, aside / file.relative_to(out))
    return aside
