"""`ironylab share`: a folder for a journal or OSF, from a run's results.

What goes out is decided by where it came from. Our own columns go, and the design. Of what came in
the user's files, only that goes which the shared analyses need.
"""

import json
import random
import shutil
import tempfile
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
import yaml

from ironylab.analysis.mixed import model_trials
from ironylab.errors import StudyError, note
from ironylab.files.notebooks import read_json, record_in
from ironylab.files.tables import write_table
from ironylab.files.text import read_yaml
from ironylab.prose import listing, plain
from ironylab.ratings import RATING_COLUMNS, overview, split_models
from ironylab.report.results import Results
from ironylab.report.word import write_word
from ironylab.run.job import Job
from ironylab.run.refit import Refit, refits
from ironylab.run.report import Notebook, current_notebooks
from ironylab.run.results import TABLES
from ironylab.run.steps import Step, assigned_in, load_steps, step_number
from ironylab.study import UNANALYSED, Study, load_study

FOLDER = Path(__file__).with_name("shared")
TEMPLATES = jinja2.Environment(loader=jinja2.FileSystemLoader(FOLDER), trim_blocks=True)
TEMPLATES.filters["r"] = lambda text: json.dumps(str(text), ensure_ascii=False)


def share(folder: Path, out: Path, own_stimuli: bool = False) -> None:
    if out.is_file() or any(out.glob("*")):
        raise StudyError(f"{out} is not an empty folder; name a new one, so nothing is lost.")
    notebooks = _own_notebooks(folder)
    results = Results(folder, map(record_in, notebooks))
    study = results.design
    on_disk = {file.stem for file in (folder / TABLES).glob("*_ratings.csv")}
    left_out = on_disk & {"human_ratings", "model_ratings"} - results.files.keys()
    if study is None or results.ratings.empty or left_out:
        raise StudyError(f"{folder} holds no whole run; write one with `ironylab run --out`.")

    texts = pd.concat([results.frame("stimuli"), results.frame("fillers").assign(source=None)])
    if results.settings.get("stimuli", {}).get("stimuli") and not own_stimuli:
        note("The texts of --stimuli may be someone else's, so they are left out (--own-stimuli).")
        texts = texts[:0]

    ratings = split_models(results.ratings, study, results.reference)
    names = _names_of_users_columns(ratings)
    fits = refits(results, ratings, study, names)
    rows = _shared_rows(results, ratings, study, fits, names)
    if texts.empty and not own_stimuli:  # a story's name may be its whole text
        rows["story"] = _numbered(rows["story"], sorted(set(rows["story"])), "story_")

    with tempfile.TemporaryDirectory() as scratch:
        draft = Path(scratch, "dataset")
        _write_data(draft, rows, study, names, fits, has_texts=not texts.empty)
        _write_materials(draft / "materials", read_json(folder / TABLES / "design.json"), texts)
        write_word(results, notebooks, draft / "documentation" / "methods.docx")
        shutil.copytree(draft, out, dirs_exist_ok=True)


def _own_notebooks(folder: Path) -> list[Notebook]:
    """The executed steps that are about the user's study, and not about the papers."""
    steps = load_steps()
    notebooks = []
    for file, notebook in current_notebooks(folder, steps).items():
        step = steps[step_number(file.name)]
        if not step.about_the_papers and "papers_design" not in step.needs:
            _refuse_if_inputs_changed(step, notebook, folder.resolve())
            notebooks.append(notebook)
    return notebooks


def _refuse_if_inputs_changed(step: Step, notebook: Notebook, folder: Path) -> None:
    """Results outlive their inputs: they still hold a person who has since been erased."""
    values = assigned_in(notebook["cells"], "injected-parameters")
    design = load_study(values.get("study", ""), values.get("edition"))
    now = Job(step, values, design, folder, folder).inputs.values()
    changed = [name for name, then in record_in(notebook)["inputs"].items() if then not in now]
    if changed:
        raise StudyError(
            f"What {step.name} read has changed or moved since it ran ({listing(changed)}), so "
            "these results may hold answers that were erased. Run the study again, and then share "
            "it from the same project."
        )


def _names_of_users_columns(ratings: pd.DataFrame) -> dict[str, str]:
    """What each factor, and each column from the user's files, is called in the shared table."""
    names = {}
    for column in ratings.columns.difference(RATING_COLUMNS, sort=False):
        names[column] = column
        if column in ("answer", "grade"):  # which a user may have, and we derive too
            while names[column] in ratings:
                names[column] = f"own_{names[column]}"
    return names


def _shared_rows(
    results: Results, ratings: pd.DataFrame, study: Study, fits: list[Refit], names: dict[str, str]
) -> pd.DataFrame:
    """The ratings to share. Simulated ones come only for want of real ones, or of real fits."""
    chosen = results.settings.get("mixed_models") or results.settings.get("sdt", {})
    how = chosen.get("threshold", 0.5), chosen.get("midpoint", "half")
    # Ours are derived from ours alone. Each repeat passes for a story, so none is averaged away.
    apart = ratings[RATING_COLUMNS].assign(story=ratings.index.astype(str))
    rows = model_trials(apart, study.model_copy(update={"factors": {}}), *how)
    rows = rows.assign(story=ratings["story"], signal=1 * rows["signal"])
    rows = rows.filter(read_yaml(FOLDER / "variables.yml"))

    asked = results.settings.get("human_ratings", {})
    kept = [plain(column) for column in asked.get("keep", [])]
    needed = {"list", "position"} - set(kept)  # the questionnaire's, unless they are the user's
    needed.update(study.factors)
    if asked.get("group_by"):
        needed.add("group")
    needed.update(column for fit in fits for column in fit.columns)
    for column, name in names.items():
        if column in needed:
            rows[name] = ratings[column]
    private = [column for column in kept if column not in needed]
    if private:
        note(f"No model uses {listing(private)}, which might identify someone, so it is left out.")

    simulated = rows["source"] == "simulated"
    if not simulated.all():
        fitted = [panel for fit in fits for panel in fit.panels]
        rows = rows[~simulated | rows["panel"].isin(fitted)]

    # Neither a person's number nor the order of the rows may tell when they took part.
    people = rows.loc[rows["kind"] == "human", "rater"]
    order = list(people.unique())
    random.SystemRandom().shuffle(order)
    rows.loc[people.index, "rater"] = _numbered(people, order, "P")
    rows = rows.sort_values(["panel", "rater", "story", "condition", "task", "repeat"])
    return rows.dropna(axis=1, how="all")


def _numbered(names: pd.Series, order: list[str], prefix: str) -> pd.Series:
    return names.map({name: f"{prefix}{number:04}" for number, name in enumerate(order, 1)})


def _write_data(
    folder: Path,
    rows: pd.DataFrame,
    study: Study,
    names: dict[str, str],
    fits: list[Refit],
    has_texts: bool,
) -> None:
    write_table(rows, folder / "data" / "study-ratings_data.csv")

    meanings = read_yaml(FOLDER / "variables.yml")
    for name, task in study.tasks.items():
        scale, question = study.scale_of(name), next(iter(task.question.values()), task.label)
        meanings["task"] += f" {name}: {question} ({scale.low} to {scale.high})."
    for name, about in study.about.items():
        meanings[names.get(name, name)] = about.question.get("en", name)
    for name, levels in study.factors.items():
        meanings[names[name]] = f"A factor: {' or '.join(levels)}."
    dictionary = pd.DataFrame({"name": rows.columns})
    dictionary["description"] = dictionary["name"].map(meanings).fillna("A covariate.")
    write_table(dictionary, folder / "documentation" / "dictionary.csv", for_excel=True)

    facts = {
        "judgement": study.labels[study.judgement],
        "stories": rows["story"].nunique(),
        "panels": overview(rows).to_dict("records"),
        "variables": dictionary.to_dict("records"),
        "texts": list(rows.select_dtypes("str")),
        "fits": fits,
        "has_texts": has_texts,
    }
    files = ["README.md", "dataset_description.json", "analysis/refit.R"]
    if not fits:
        note("There is no R script, since step 05 has no sound mixed model in these results.")
        files.pop()
    for file in map(folder.joinpath, files):
        file.parent.mkdir(exist_ok=True)
        file.write_text(TEMPLATES.get_template(file.name).render(facts) + "\n", encoding="utf-8")


def _write_materials(folder: Path, design: dict[str, Any], texts: pd.DataFrame) -> None:
    """A design that `ironylab` opens as it is, with its texts beside it."""
    folder.mkdir()
    design.pop("recorded", None)
    for condition in design["conditions"].values():
        condition.pop("recipe", None)  # the texts are finished ones
    if not texts.empty:
        extra = texts["source"].isna()
        fields = texts["condition"].map(UNANALYSED).where(extra, "stories")
        for field, own in texts.groupby(fields.to_numpy()):
            design[field] = f"{field}.csv"
            write_table(own.dropna(axis=1, how="all"), folder / design[field], for_excel=True)
    written = yaml.safe_dump(design, sort_keys=False, allow_unicode=True)
    (folder / "study.yml").write_text(written, encoding="utf-8")
