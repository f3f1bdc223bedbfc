"""The ratings table and its panels: raters of one kind, source, language, group and way of asking.

Panels are compared, and never pooled.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from ironylab.errors import StudyError, note
from ironylab.files.project import HOME
from ironylab.files.tables import read_table
from ironylab.names import CHOSEN, HOW_ASKED
from ironylab.prose import count, listing
from ironylab.study import Study

WAYS = {"json": "JSON", "logprobs": "log-probability"}
STANDARD = "standard"  # the name of our own prompt
# How a model is asked unless one says otherwise.
USUAL = {"strategy": "direct", "prompt": STANDARD, "mode": "json", "language": "en"}
RATING_COLUMNS = ["panel", "kind", "source", "rater", "language", "story", "condition", "task"]
RATING_COLUMNS += ["repeat", "rating", "missing_reason"]
LANGUAGES = {"en": "English", "zh": "Chinese"}
UNLESS_GIVEN = {"kind": "human", "source": "collected", "language": "en"}
ITEM = ["story", "condition", "task"]
ABOUT = ["panel", "kind", "source"]
AGAINST = ["against", "against_source"]
MOST_ALONE = 12  # a panel of more models than this is shown pooled
NO_EVIDENCE = "real against simulated: no evidence"


class Pair(NamedTuple):
    """A panel's rows and its reference's, with the columns that describe their comparison."""

    about: dict[str, str]  # panel, kind, source, against, against_source, caveat
    reference: pd.DataFrame
    panel: pd.DataFrame


def panel_name(kind: str, source: str, language: str, way: str = "", group: str = "") -> str:
    """`way` is a mode, or the label of a strategy."""
    who = f"Simulated {kind}s" if source == "simulated" else f"{kind.capitalize()}s"
    if way and kind == "model" and source != "simulated":
        who += f" by {WAYS.get(way, way)}"
    return f"{who}, {group} ({language})" if group else f"{who} ({language})"


def with_panels(ratings: pd.DataFrame, kind: str, *extra: str) -> pd.DataFrame:
    """Ratings with their panel named, in the standard columns and any `extra` ones."""
    traits = ratings.reindex(columns=["source", "language", "way"], fill_value="")
    traits["group"] = ratings["group"] if "group" in extra else ""
    names = traits.drop_duplicates()
    names["panel"] = [panel_name(kind, *trait) for trait in names.itertuples(index=False)]
    panel = traits.merge(names, "left")["panel"].astype(str).set_axis(ratings.index)
    return ratings.assign(kind=kind, panel=panel)[[*RATING_COLUMNS, *extra]]


def stacked(*tables: pd.DataFrame) -> pd.DataFrame:
    """Several ratings tables as one, less the missing ratings. Any of them may be empty."""
    given = [table for table in tables if len(table)] or tables[:1]
    return pd.concat(given).dropna(subset="rating").reset_index(drop=True)


def checked(ratings: pd.DataFrame, study: Study) -> pd.DataFrame:
    """A data frame as a ratings table, less the missing ratings.

    It needs rater, story, condition, task and rating. Without more, the raters are real people.
    """
    rows = _completed(ratings).dropna(subset="rating").reset_index(drop=True)
    if rows.empty:
        raise StudyError("There are no ratings to analyse: the table is empty, or all are missing.")
    if not pd.api.types.is_numeric_dtype(rows["rating"]) or not rows["rating"].between(0, 1).all():
        raise StudyError("Ratings must be numbers from 0 to 1; `read_people` rescales a file's.")
    names = [name for name in [*ABOUT, "language", "rater", *ITEM] if name in rows]
    rows = rows.astype(dict.fromkeys(names, str) | {"rating": float})
    if empty := [name for name in names if rows[name].hasnans]:
        raise StudyError(f"The ratings have empty cells in the column {listing(empty)}.")
    known: dict[str, Any] = {"condition": study.conditions, "task": study.tasks}
    for column, allowed in (known | {"kind": ["human", "model"]}).items():
        if unknown := [name for name in rows[column].unique() if name not in allowed]:
            raise StudyError(f"The {column} '{unknown[0]}' is not one of {', '.join(allowed)}.")
    if len(_real_models(rows)):
        check_factors_suit_models(study)
    return _with_unmixed_panels(with_levels(rows, study))


def check_factors_suit_models(study: Study) -> None:
    for name in HOW_ASKED:
        if name in study.factors:
            raise StudyError(
                f"In models' ratings, the column '{name}' says how a model was asked; to use "
                "models with this design, give that factor another name."
            )


def with_levels(rows: pd.DataFrame, study: Study) -> pd.DataFrame:
    """Rows with a column for each of the design's factors."""
    levels = study.levels.set_index("condition")
    return rows.assign(**{name: rows["condition"].map(levels[name]) for name in levels})


def scale_ends(rows: pd.DataFrame, study: Study) -> tuple[pd.Series, pd.Series]:
    """The lowest and the highest point of each row's scale."""
    scales = {task: study.scale_of(task) for task in rows["task"].unique()}
    low = rows["task"].map({task: scale.low for task, scale in scales.items()})
    high = rows["task"].map({task: scale.high for task, scale in scales.items()})
    return low.astype(float), high.astype(float)


def _completed(ratings: pd.DataFrame) -> pd.DataFrame:
    if absent := [name for name in ["rater", *ITEM, "rating"] if name not in ratings]:
        raise StudyError(f"The ratings have no column {listing(absent)}.")
    return ratings.assign(**{name: v for name, v in UNLESS_GIVEN.items() if name not in ratings})


def _with_unmixed_panels(rows: pd.DataFrame) -> pd.DataFrame:
    """Name the panels if they have no names, and split one whose raters differ in group, say."""
    traits = ["kind", "source", "language"]
    if "group" in rows:
        names = {name: group_name(name) for name in rows["group"].dropna().unique()}
        rows["group"] = rows["group"].astype(object).map(names).fillna("").astype(str)
        traits.append("group")
    given = rows.filter(["panel", *traits, *CHOSEN])
    panels = given.drop_duplicates().reset_index(drop=True)
    if "panel" not in rows:
        whole = pd.Series([panel_name(**row) for row in panels[traits].to_dict("records")])
    elif panels["panel"].is_unique:
        return rows
    else:
        whole = panels["panel"]
    differences = panels[traits].replace("", "no group").join(_ways_of_asking(panels))
    name = whole.copy()
    for _, values in differences.items():
        mixed = values.notna() & (values.groupby(whole).transform("nunique") > 1)
        name[mixed] += ", " + values[mixed].astype(str)
    return rows.assign(panel=given.merge(panels.assign(name=name), "left")["name"])


def _ways_of_asking(rows: pd.DataFrame) -> pd.DataFrame:
    """How models were asked, in words, where that is known."""
    ways = rows.reindex(columns=CHOSEN).astype(object)
    temperature = pd.to_numeric(ways["temperature"], errors="coerce")
    ways["temperature"] = temperature.map("temperature {:g}".format, na_action="ignore")
    return ways.loc[_real_models(rows).index].replace("", None)


def of_task(ratings: pd.DataFrame, study: Study, task: str) -> pd.DataFrame:
    rows = checked(ratings, study)
    if task not in (rated := rows["task"].unique()):
        raise StudyError(f"There are no ratings of the task '{task}', only of {listing(rated)}.")
    return rows[rows["task"] == task]


def group_name(value: Any) -> str:
    """A group's value as text: a code of 1 is not called 1.0."""
    return f"{value:.10g}" if isinstance(value, float) else str(value)


def is_signal(rows: pd.DataFrame, study: Study) -> pd.Series:
    """Whether the answer key says yes."""
    key = rows[["condition", "task"]].astype(str).merge(study.answer_key, "left")
    return key["signal"].eq(True).set_axis(rows.index)


def as_yes(rows: pd.DataFrame, study: Study) -> pd.Series:
    """A file's ratings as degrees of yes. Among marks, a right answer to noise was a no."""
    marks = rows["task"].isin([task for task in study.tasks if study.scale_of(task).scored])
    return rows["rating"].mask(marks & ~is_signal(rows, study), 1 - rows["rating"])


def load_table(folder: str | Path, name: str) -> pd.DataFrame:
    """Read one table of a results folder.

    Parameters
    ----------
    folder : str or Path
        A folder that ``ironylab run`` wrote.
    name : str
        The table's name in ``data/derived``, such as ``"sdt"``.

    Returns
    -------
    DataFrame
        The table as it was saved. Names such as 007 or NA stay text.

    Examples
    --------
    >>> il.load_table(results, "stimuli")["story"].nunique()
    10
    """
    derived = Path(folder).expanduser() / "data" / "derived"
    if not (file := derived / f"{name.removesuffix('.csv')}.csv").exists():
        raise StudyError(f"There is no {file}; `ironylab run --out {folder}` writes the tables.")
    return read_table(file)


def load_ratings(folder: str | Path = "") -> pd.DataFrame:
    """Read the ratings of a results folder: people's and models', less the missing ones.

    Parameters
    ----------
    folder : str or Path, optional
        A folder that ``ironylab run`` wrote. By default it is the current folder if that holds
        results, and otherwise the project.

    Returns
    -------
    DataFrame
        A row for each answer: ``panel``, ``kind``, ``source``, ``rater``, ``language``, ``story``,
        ``condition``, ``task``, ``repeat`` and ``rating`` (0 to 1), and any covariates.

    Examples
    --------
    >>> sorted(il.load_ratings(results)["kind"].unique())
    ['human', 'model']
    """
    folder = folder or ("." if Path("data", "derived").is_dir() else HOME)
    names = ["human_ratings", "model_ratings"]
    there = [n for n in names if Path(folder, "data", "derived", f"{n}.csv").expanduser().exists()]
    return stacked(*(load_table(folder, name) for name in there or names))


def overview(ratings: pd.DataFrame) -> pd.DataFrame:
    """Count each panel's raters, stories and ratings.

    Parameters
    ----------
    ratings : DataFrame
        The ratings table. Its five required columns are enough.

    Returns
    -------
    DataFrame
        ``panel``, ``source``, and the numbers of ``raters``, ``stories`` and ``ratings``.

    Examples
    --------
    >>> il.overview(people)
                       panel     source  raters  stories  ratings
    0  Simulated humans (en)  simulated     300       10    21000
    """
    rows = _with_unmixed_panels(_completed(ratings.reset_index(drop=True)))
    return rows.groupby(["panel", "source"], sort=False, as_index=False).agg(
        raters=("rater", "nunique"), stories=("story", "nunique"), ratings=("rating", "count")
    )


def split_models(ratings: pd.DataFrame, study: Study, reference: str = "") -> pd.DataFrame:
    """Make each real model a panel of its own, so that no analysis averages two of them.

    Parameters
    ----------
    ratings : DataFrame
        The ratings table.
    study : Study
        The design, which may give its recorded models plainer names.
    reference : str, optional
        A panel or group to leave whole, since the others are compared with it.

    Returns
    -------
    DataFrame
        The ratings, real panels first. A real model's ``panel`` is its name, followed by whatever
        is unusual in how it was asked. A panel of more than twelve models stays whole.

    Examples
    --------
    >>> "Granite 3.3 2B (Chinese)" in set(il.split_models(ratings, study)["panel"])
    True
    """
    rows = real_first(checked(ratings, study)).reset_index(drop=True)
    real = _real_models(rows)
    models = real.drop_duplicates(["panel", "rater"])
    models = models.reindex(columns=["panel", "rater", "group", *USUAL]).fillna("")
    models = models[models.groupby("panel")["rater"].transform("size") <= MOST_ALONE]
    if reference:
        models = models[~_is_named(models, reference)]
    if models.empty:
        return rows
    plainer = {past.model.split("/")[-1]: past.name for past in study.recorded if past.name}
    conditions_read = real.groupby(["panel", "rater"])["condition"].nunique()
    names = []
    for model in models.itertuples():
        unusual = [WAYS["logprobs"]] if model.mode == "logprobs" else []
        if model.strategy not in ("", USUAL["strategy"]):
            unusual.append(model.strategy)
        if model.prompt not in ("", STANDARD):
            unusual.append(model.prompt)
        if model.language != rows["language"].iloc[0]:
            unusual.append(LANGUAGES.get(model.language, model.language))
        if conditions_read[model.panel, model.rater] < conditions_read.max():
            unusual.append(count(conditions_read[model.panel, model.rater], "condition"))
        name = plainer.get(model.rater, model.rater)
        if re.match(rf"{re.escape(name)}($|,| \()", model.panel):
            names.append(model.panel)  # these ratings have been split before
        else:
            names.append(f"{name} ({', '.join(unusual)})" if unusual else name)
    named = models[["panel", "rater"]].assign(name=names)
    taken = named["name"].isin(rows["panel"].unique()) & (named["name"] != named["panel"])
    alike = named["name"].duplicated(keep=False) | taken
    named.loc[alike, "name"] += ", " + named.loc[alike, "panel"]
    order = pd.factorize(named["rater"])[0]  # a model's ways of being asked stand together
    found = rows[["panel", "rater"]].merge(named.assign(order=order), "left")
    rows["panel"] = found["name"].fillna(rows["panel"])
    place = found["order"].fillna(-1).mask(rows["source"] == "simulated", len(named))
    return rows.iloc[place.argsort(kind="stable")].reset_index(drop=True)


def main_models(ratings: pd.DataFrame, study: Study, reference: str = "") -> pd.DataFrame:
    """Keep each real model once, as a panel of its own, beside the people and simulated raters.

    That is as asked directly, in English, for JSON, with the standard prompt; or else in the way
    that comes nearest.

    Parameters
    ----------
    ratings : DataFrame
        The ratings table.
    study : Study
        The design.
    reference : str, optional
        A panel or group to keep whole, since the others are compared with it.

    Returns
    -------
    DataFrame
        The rows of `split_models`, less each real model's other ways of being asked.

    Examples
    --------
    >>> shown = il.main_models(ratings, study).query("source == 'collected'")
    >>> shown["panel"].unique().tolist()
    ['Granite 3.3 8B', 'Granite 3.3 2B', 'SmolLM3 3B']
    """
    rows = split_models(ratings, study, reference)
    ways = _real_models(rows).drop_duplicates(["panel", "rater"])
    ways = ways.reindex(columns=["panel", "rater", "group", *USUAL]).fillna("")
    unusual = ways[list(USUAL)].ne(pd.Series(USUAL)).sort_values(list(USUAL), kind="stable")
    ways = ways.loc[unusual.index]
    others = ways[ways.duplicated(["rater", "group"])]
    if reference:
        others = others[~_is_named(others, reference)]
    left_out = pd.MultiIndex.from_frame(others[["panel", "rater"]])
    kept = ~pd.MultiIndex.from_frame(rows[["panel", "rater"]]).isin(left_out)
    return rows[kept].reset_index(drop=True)


def _real_models(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[(rows["kind"] == "model") & (rows["source"] != "simulated")]


def _is_named(panels: pd.DataFrame, reference: str) -> pd.Series:
    """Whether `reference` is each row's panel or group, in any case."""
    names = panels[["panel", "group"]].map(lambda name: str(name).casefold())
    return names.eq(str(reference).strip().casefold()).any(axis=1)


def each_panel(ratings: pd.DataFrame) -> Iterator[tuple[dict[str, str], pd.DataFrame]]:
    """Each panel's name, kind and source, with its ratings."""
    for values, rows in ratings.groupby(ABOUT, sort=False):
        yield dict(zip(ABOUT, values, strict=True)), rows


def each_model(ratings: pd.DataFrame) -> Iterator[tuple[dict[str, str], pd.DataFrame]]:
    """As `each_panel`, for every model alone."""
    for about, rows in each_panel(ratings[ratings["kind"] == "model"]):
        for rater, own in rows.groupby("rater", sort=False):
            yield about | {"rater": rater}, own


def real_first(table: pd.DataFrame) -> pd.DataFrame:
    return table.sort_values("source", key=lambda source: source == "simulated", kind="stable")


def references(ratings: pd.DataFrame, reference: str = "") -> dict[str, str]:
    """For each panel that has one, the name of the panel with which it is compared.

    `reference` is a panel's name or a group's value; without it, the people are the reference.
    Where several panels qualify, each panel gets the first of its own language, or else the first.
    """
    panels = ratings.drop_duplicates("panel").reindex(columns=[*ABOUT, "language", "group"])
    if reference:
        chosen = panels[_is_named(panels, reference)]
        if chosen.empty:
            known = listing((f"'{name}'" for name in panels["panel"]), 20)
            raise StudyError(f"The reference '{reference}' is no panel or group; they are {known}.")
    else:
        chosen = real_first(panels[panels["kind"] == "human"])
        if chosen.empty:
            if len(panels) > 1:
                note("There are no people, so panels are compared only if a reference is named.")
            return {}
        if chosen["language"].duplicated().any():
            note(f"{chosen['panel'].iloc[0]} is the reference, as the first panel of people.")
    first = chosen.drop_duplicates("language").set_index("language")["panel"]
    against = panels["language"].map(first).fillna(first.iloc[0])
    return {panel: to for panel, to in zip(panels["panel"], against, strict=True) if panel != to}


def comparison(about: dict[str, str], against: dict[str, str]) -> dict[str, str]:
    """The columns that say what a panel was compared with, and whether that can be evidence."""
    mixed = (about["source"] == "simulated") != (against["source"] == "simulated")
    named = {"against": against["panel"], "against_source": against["source"]}
    return about | named | {"caveat": NO_EVIDENCE if mixed else ""}


def with_references(table: pd.DataFrame) -> pd.DataFrame:
    """The panels and sources that a table of comparisons rests on, both sides."""
    theirs = table[AGAINST].set_axis(["panel", "source"], axis=1)
    return pd.concat([theirs, table[["panel", "source"]]]).drop_duplicates()


def pairs(ratings: pd.DataFrame, reference: str = "") -> Iterator[Pair]:
    """Each panel beside its reference. A pair with a `caveat` gives no star and no finding."""
    panels = {about["panel"]: (about, rows) for about, rows in each_panel(ratings)}
    for name, against in references(ratings, reference).items():
        (about, rows), (other, its_rows) = panels[name], panels[against]
        if not rows["story"].isin(its_rows["story"].unique()).any():
            note(f"{name} and {against} have no story in common; are they spelled alike?")
        yield Pair(comparison(about, other), its_rows, rows)
