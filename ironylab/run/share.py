"""`ironylab share`: a folder for a journal or OSF, from what a run's notebooks saved and marked."""

import json
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
import yaml

from ironylab.analysis.formula import check_formula
from ironylab.analysis.mixed import level_orders, model_trials
from ironylab.errors import StudyError, note
from ironylab.files.notebooks import marked, record_in
from ironylab.files.tables import write_table
from ironylab.files.text import read_yaml
from ironylab.prose import count, listing
from ironylab.ratings import load_ratings, load_table, overview, split_models
from ironylab.report.page import is_number
from ironylab.run.report import current_notebooks
from ironylab.run.results import TABLES
from ironylab.run.steps import load_steps
from ironylab.stats.mixed import TESTED
from ironylab.study import UNANALYSED, Study

FOLDER = Path(__file__).with_name("shared")
STEPS = ["03", "01", "02", "05", "04", "06", "09"]  # in the order of a methods section
LONGEST_NAME = 24  # of a story; a longer one may be its text
TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(FOLDER), autoescape=jinja2.select_autoescape(), trim_blocks=True
)
TEMPLATES.filters["r"] = lambda text: json.dumps(str(text), ensure_ascii=False)


def share(results: Path, out: Path, own_stimuli: bool = False) -> None:
    if out.is_file() or any(out.glob("*")):
        raise StudyError(f"{out} is not an empty folder; name a new one, so nothing is lost.")
    steps = {file.name[:2]: book for file, book in current_notebooks(results, load_steps()).items()}
    if not (steps.keys() >= {"01", "02", "03"} and (results / TABLES / "design.json").exists()):
        raise StudyError(f"{results} holds no whole run; write one with `ironylab run --out`.")
    if not (
        pandoc := shutil.which("pandoc", path=Path(sys.prefix, "bin")) or shutil.which("pandoc")
    ):
        raise StudyError("The Word file needs pandoc; install it from pandoc.org, and try again.")
    design = read_yaml(results / TABLES / "design.json")
    study, chosen = Study.model_validate(design), dict[str, Any]()
    for number in sorted(steps.keys() & STEPS[:5]):
        chosen |= record_in(steps[number])["parameters"]
    ratings = load_ratings(results)
    if study.factors:  # as step 05 fitted them
        ratings = split_models(ratings, study, chosen.get("reference", ""))
    fits = load_table(results, "mixed_models") if "05" in steps else pd.DataFrame()
    rows, fits = _rows_and_fits(ratings, study, fits, chosen)
    fillers = load_table(results, "fillers").drop(columns="source")
    texts = pd.concat([load_table(results, "stimuli"), fillers])
    if chosen["stimuli"] and not own_stimuli:
        note("The texts of --stimuli may be someone else's, so they are left out (--own-stimuli).")
        texts = texts[:0]
    if texts.empty and rows["story"].str.len().max() > LONGEST_NAME:
        rows["story"] = _numbered(rows["story"], "story_")
    with tempfile.TemporaryDirectory() as scratch:
        draft = Path(scratch, "dataset")
        _write_data(draft, rows, study, fits, has_texts=not texts.empty)
        _write_materials(draft / "materials", design, texts)
        marks = [mark for number in STEPS if number in steps for mark in marked(steps[number])]
        _write_word(pandoc, marks, Path(scratch), draft / "documentation" / "methods.docx")
        shutil.copytree(draft, out, dirs_exist_ok=True)


def _rows_and_fits(
    ratings: pd.DataFrame, study: Study, table: pd.DataFrame, chosen: dict[str, Any]
) -> tuple[pd.DataFrame, list[dict[str, Any]]]:
    """The ratings to share, and the main fits. Simulated ones come only for want of real ones."""
    # Each repeat passes for a trial of its own, so that none is averaged away.
    apart = ratings.assign(story=ratings.index.astype(str), name=ratings["story"])
    rows = model_trials(apart, study, chosen.get("threshold", 0.5), chosen.get("midpoint", "half"))
    rows = rows.assign(story=rows["name"], signal=1 * rows["signal"])
    orders = level_orders(rows, ratings, study, chosen.get("reference", ""))
    fits = list(_main_fits(table, study, orders)) if len(table) else []
    fits = [fit for fit in fits if "simulated" not in fit["source"]] or fits
    fitted = rows["panel"].isin([panel for fit in fits for panel in fit["levels"]["panel"]])
    rows = rows[fitted | rows["source"].ne("simulated") | rows["source"].eq("simulated").all()]
    people = rows["kind"] == "human"
    rows.loc[people, "rater"] = _numbered(rows.loc[people, "rater"], "P")
    named = [name for fit in fits for name in check_formula(fit["formula"]).columns]
    shared = dict.fromkeys([*read_yaml(FOLDER / "variables.yml"), *study.factors, *named])
    if private := [name for name in chosen.get("keep", []) if name not in shared]:
        note(f"No model uses {listing(private)}, which might identify someone, so it is left out.")
    rows = rows.filter(shared).dropna(axis=1, how="all")
    return rows.sort_values(["panel", "rater"], kind="stable"), fits


def _numbered(names: pd.Series, prefix: str) -> pd.Series:
    """In sorted order, which for pseudonyms is a random one."""
    return pd.Series(pd.factorize(names, sort=True)[0] + 1, names.index).map(
        f"{prefix}{{:04}}".format
    )


def _main_fits(table: pd.DataFrame, study: Study, orders: dict[str, list]) -> Iterator[dict]:
    """What the R script must know of each fit: its rows' levels, in order, and its formula."""
    table = table[table["status"].isin(TESTED) & table["estimator"].isin(["binomial", "linear"])]
    table = table[table["analysis"].isin(["own", "factors"]) | (table["estimator"] == "binomial")]
    names = ["analysis", "estimator", "panel", "against", "source", "task", "formula"]
    for values, own in table.groupby(names, sort=False):
        fit = dict(zip(names, values, strict=True))
        panels, used = [fit["against"], *fit["panel"].split("; ")], check_formula(fit["formula"])
        levels = {"task": fit["task"].split("; "), "panel": list(filter(None, panels))}
        levels |= {
            name: list(orders[name]) for name in used.columns if name in orders.keys() - levels
        }
        if fit["analysis"] == "own":
            levels["panel"].sort(key=orders["panel"].index)
        elif not study.factors:
            levels["condition"] = [study.baseline, *filter(study.conditions.get, own["term"])]
        levels = {name: list(dict.fromkeys(filter(pd.notna, v))) for name, v in levels.items()}
        summed = [*levels.keys() & study.factors, *["panel"] * (fit["analysis"] == "factors")]
        yield fit | {"levels": levels, "summed": sorted(summed)}


def _write_data(
    folder: Path, rows: pd.DataFrame, study: Study, fits: list[dict], has_texts: bool
) -> None:
    write_table(rows, folder / "data" / "study-ratings_data.csv")
    meanings = {name: about.question.get("en", name) for name, about in study.about.items()}
    meanings |= {name: f"A factor: {' or '.join(v)}." for name, v in study.factors.items()}
    meanings |= read_yaml(FOLDER / "variables.yml")
    for name, task in study.tasks.items():
        scale, question = study.scale_of(name), next(iter(task.question.values()), task.label)
        meanings["task"] += f" {name}: {question} ({scale.low} to {scale.high})."
    dictionary = pd.DataFrame({"name": rows.columns})
    dictionary["description"] = dictionary["name"].map(meanings).fillna("A covariate.")
    write_table(dictionary, folder / "documentation" / "dictionary.csv", for_excel=True)
    panels = overview(rows).itertuples()
    who = " ".join(f"{p.panel}: {count(p.raters, 'rater')} ({p.source})." for p in panels)
    about = {"name": f"Ratings of {study.labels[study.judgement].lower()}"}
    about["description"] = f"Ratings of {rows['story'].nunique()} stories. {who}"
    variables = [{"@type": "PropertyValue", **line} for line in dictionary.to_dict("records")]
    dataset = {"@context": "https://schema.org/", "@type": "Dataset", **about}
    texts = rows.select_dtypes("str").columns
    files = {
        "dataset_description.json": json.dumps(dataset | {"variableMeasured": variables}, indent=1),
        "README.md": TEMPLATES.get_template("README.md").render(
            about, fits=fits, has_texts=has_texts
        ),
    }
    if fits:
        (folder / "analysis").mkdir()
        files["analysis/refit.R"] = TEMPLATES.get_template("refit.R").render(fits=fits, texts=texts)
    else:
        note("There is no R script, since step 05 has no sound mixed model in these results.")
    for name, text in files.items():
        (folder / name).write_text(f"{text.rstrip()}\n", encoding="utf-8")


def _write_materials(folder: Path, design: dict[str, Any], texts: pd.DataFrame) -> None:
    """A design that `ironylab` opens as it is, with its texts beside it."""
    folder.mkdir()
    extra = texts["source"].isna()
    for field, own in texts.groupby(texts["condition"].map(UNANALYSED).where(extra, "stories")):
        design[field] = f"{field}.csv"
        write_table(own.dropna(axis=1, how="all"), folder / design[field], for_excel=True)
    for condition in design["conditions"].values():
        condition.pop("recipe", None)  # the texts are finished ones
    written = yaml.safe_dump(design, sort_keys=False, allow_unicode=True)
    (folder / "study.yml").write_text(written, encoding="utf-8")


def _write_word(pandoc: str, marks: list[dict[str, Any]], scratch: Path, file: Path) -> None:
    tables = [mark for mark in marks if mark["role"] == "table" and mark["rank"] != "more"]
    for table in tables:
        table["title"] = table["caption"].removesuffix(".")
        table["align"] = [
            "right" if is_number(c) else "left" for c in zip(*table["rows"], strict=True)
        ]
    methods = [mark["text"] for mark in marks if mark["role"] == "method"]
    page = TEMPLATES.get_template("methods.html").render(methods=methods, tables=tables)
    with zipfile.ZipFile(look := scratch / "look.docx", "w") as archive:
        archive.write(FOLDER / "styles.xml", "word/styles.xml")
    command = [pandoc, "--from=html", f"--reference-doc={look}", f"--output={file}"]
    subprocess.run(command, input=page.encode(), check=True)
