"""Every function that takes ratings, and every command that takes a file, at ten times the input.

`python -m benchmarks.scaling` prints them all; the benchmark's table has the worst of each kind.
"""

import inspect
import json
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pandas as pd

import ironylab as il
from benchmarks.runs import COMMAND
from benchmarks.timing import Result, timed
from ironylab import simulate, stories
from ironylab.survey.questionnaire import read_questionnaire
from ironylab.survey.store import Store

DESIGN = il.load_study()
SEED = 7
TARGET = 12  # times as long, for ten times the input
# Their time is lme4's, which benchmarks/mixed.py sets against a plain R script.
IN_R = ["condition_models", "study_models", "plot_coefficients", "plot_interaction"]


class Size(NamedTuple):
    people: int = 150
    models: int = 5
    stories: int = 10


LARGER = {"raters": Size(people=1500, models=50), "stories": Size(stories=100)}


def write_study(size: Size, folder: Path) -> il.Study:
    """A design on copies of our English stories, with simulated people's and models' files."""
    ours = stories.in_language(stories.build_texts(DESIGN), "en")
    copies = [ours.assign(story=ours["story"] + f"-{n}") for n in range(size.stories // 10)]
    texts = pd.concat(copies, ignore_index=True)
    lists = stories.deal_lists(texts, DESIGN, "en", SEED)

    folder.mkdir()
    texts.to_csv(folder / "texts.csv", index=False)
    people = simulate.simulate_export(DESIGN, lists, SEED, size.people)
    people.to_csv(folder / "people.csv", index=False)
    models = simulate.simulate_models(DESIGN, texts, SEED, size.models)
    models.to_csv(folder / "models.csv", index=False)
    return DESIGN.model_copy(update={"stories": folder / "texts.csv"})


def seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    with warnings.catch_warnings(action="ignore", category=il.Note):
        work()
    return time.process_time() - started


def library_times(study: il.Study, folder: Path) -> dict[str, float]:
    work = {
        "read_people": partial(il.read_people, folder / "people.csv", study),
        "read_models": partial(il.read_models, folder / "models.csv", study),
    }
    with warnings.catch_warnings(action="ignore", category=il.Note):
        ratings = pd.concat([read() for read in work.values()], ignore_index=True)
    work["overview"] = partial(il.overview, ratings)
    for name, function in inspect.getmembers(il, inspect.isfunction):
        takes = list(inspect.signature(function).parameters)
        if takes[:2] == ["ratings", "study"] and name not in IN_R:
            work[name] = partial(function, ratings, study)
    one_task = ratings.query("task == 'irony'")  # which is all that a formula is for
    work["default_formula"] = partial(il.default_formula, one_task, study)
    return {f"il.{name}": seconds(each) for name, each in work.items()}


def collect(survey: Path, log: Path, people: int) -> None:
    """What the server does when so many people take part, without the network."""
    store = Store(log, read_questionnaire(survey))
    for number in range(people):
        person = {"participant": f"{number:032x}", "account": f"person-{number}"}
        for page in store.survey["lists"][store.handle("start", person)["list"]]:
            answers = {"page": page["code"], "values": [2] * len(page["rows"])}
            store.handle("answer", person | answers)
        store.handle("finish", person)


def write_journals(folder: Path, students: int) -> None:
    folder.mkdir()
    tries = [{"step": f"1.{n}", "outcome": "right", "code": ""} for n in range(1, 9)]
    for number in range(students):
        (folder / f"student-{number}.log").write_text("\n".join(map(json.dumps, tries)))


def command_times(size: Size, folder: Path) -> dict[str, float]:
    """`run` is timed in benchmarks/runs.py. Here its reading of files only prepares for `share`."""

    def ironylab(line: str) -> float:
        return timed(COMMAND, *line.split(), cwd=folder).seconds

    write_journals(folder / "journals", size.people)
    ironylab("run 02 03 --stimuli texts.csv --humans people.csv --model-ratings models.csv --out r")
    times = {
        "inspect": ironylab("inspect people.csv --codebook codebook-draft.csv"),
        "share": ironylab("share r --out shared"),
        "survey": ironylab("survey --stimuli texts.csv --out survey"),
        "collect": seconds(partial(collect, folder / "survey", folder / "log.jsonl", size.people)),
        "erase": ironylab("erase log.jsonl person-1"),
        "lab --progress": ironylab("lab --progress journals"),
    }
    return {f"ironylab {name}": value for name, value in times.items()}


def all_times(scratch: Path) -> pd.DataFrame:
    """Seconds, with a row for each function or command and a column for each size."""
    times = {}
    for name, size in {"warm-up": Size(), "small": Size(), **LARGER}.items():
        folder = scratch / name
        times[name] = library_times(write_study(size, folder), folder) | command_times(size, folder)
    return pd.DataFrame(times).drop(columns="warm-up")


def measure(scratch: Path) -> Iterator[Result]:
    times = all_times(scratch)
    for name in LARGER:
        worst = (times[name] / times["small"]).idxmax()
        work = f"Ten times the {name}, at worst: `{worst}`"
        yield Result(work, times[name][worst], "a small study", times["small"][worst], TARGET)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print(all_times(Path(scratch)).round(2).to_string())
