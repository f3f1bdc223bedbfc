"""The project's stories, design and recordings, cut down to the plain tables that the labs read."""

from functools import cache

import numpy as np
import pandas as pd

from ironylab import published
from ironylab.errors import StudyError
from ironylab.files.project import ROOT
from ironylab.labs import notebooks
from ironylab.labs.assumptions import BASELINE, HIGH, LOW, RATINGS
from ironylab.llm import read_prompts, study_calls
from ironylab.ratings import split_models, with_panels
from ironylab.simulate.raters import simulate_models, simulate_people
from ironylab.stories import build_texts, deal_lists, in_language
from ironylab.stories.stimuli import read_stories
from ironylab.study import EDITIONS, Study, load_study
from ironylab.survey.questionnaire import read_words

LANGUAGE = "en"
SEED = 2026  # that of notebook 01 and of the questionnaire, so that the lists are theirs
STAND_INS = 300  # as many people as the paper had
NAMED = ["irony", "belief", "intent", "grade_0", BASELINE, "explicit_unshared", "explicit_lie"]
READINGS = {"A": "explicit_lie", "B": "grade_0", "C": BASELINE}  # a cell would give these away


@cache
def tables(edition: int | None = None) -> dict[str, pd.DataFrame]:
    design = load_study(edition=edition)
    _refuse_other_designs(design)
    stimuli = in_language(build_texts(design), LANGUAGE)
    lists = deal_lists(stimuli, design, LANGUAGE, SEED)
    second = stimuli[stimuli["story"] == stimuli["story"].unique()[:2][-1]].set_index("condition")
    parts = next(iter(read_stories(ROOT / EDITIONS[design.edition or 1])[0].values()))
    words = read_words(LANGUAGE)
    wording = {
        "instructions": words["instructions"],
        "low": words["ends"][0],
        "high": words["ends"][1],
        "prompt": read_prompts(design, ["json"], LANGUAGE)["json"],
        "edition": design.edition or "",
    }
    recipes = [(name, c.family, " + ".join(c.recipe)) for name, c in design.conditions.items()]
    readings = [(letter, second["text"][condition]) for letter, condition in READINGS.items()]
    return {
        "steps": pd.DataFrame(notebooks.steps(), columns=["lab", "kind", "name", "code", "blank"]),
        "conditions": pd.DataFrame(recipes, columns=["condition", "family", "recipe"]),
        "wording": pd.DataFrame(wording.items(), columns=["name", "text"]),
        "stories": lists.merge(stimuli[["story", "condition", "text"]]),
        "readings": pd.DataFrame(readings, columns=["version", "text"]),
        "parts": pd.DataFrame(
            [(name, text.replace("*", "")) for name, text in parts.items()],
            columns=["part", "text"],
        ),
        "people": _people(design, lists)[RATINGS],
        "models": _models(design, stimuli)[[*RATINGS, "mode"]],
        "table3": published.table3().drop(columns="where"),
        "published_means": published.means(design).assign(source="published"),
        "published_effects": published.coefficients(),
    }


def _refuse_other_designs(design: Study) -> None:
    lacking = [name for name in NAMED if name not in design.labels]
    if (design.scale.low, design.scale.high) != (LOW, HIGH):
        lacking.append(f"the scale from {LOW} to {HIGH}")
    if lacking:
        raise StudyError(
            f"The labs teach the paper's design, and study.yml lacks {', '.join(lacking)}; write "
            "them from a fresh copy (`ironylab init DIR`)."
        )


def _people(design: Study, lists: pd.DataFrame) -> pd.DataFrame:
    answers = simulate_people(design, lists, STAND_INS, np.random.default_rng(SEED))
    answers["rater"] = (answers["rater"] + 1).map("sim-{:03}".format)
    answers["rating"] = (answers["rating"] - LOW) / (HIGH - LOW)
    about = {"source": "simulated", "language": LANGUAGE, "repeat": 0, "missing_reason": ""}
    return with_panels(answers.assign(**about), "human")


def _models(design: Study, stimuli: pd.DataFrame) -> pd.DataFrame:
    """The recorded answers to these very texts, each model under its name, and simulated ones."""
    real = study_calls.replay(design, stimuli, study_calls.recordings(design))
    if real["rating"].isna().all():
        raise StudyError(
            "The labs need a recorded model's answers to the English stories, and study.yml lists "
            "none for these; write them from a fresh copy (`ironylab init DIR`)."
        )
    return split_models(pd.concat([real, simulate_models(design, stimuli, SEED)]), design)
