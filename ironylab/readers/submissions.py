"""From the rows of all files to one table of submissions and one of answers.

Nothing that identifies a person leaves this module: only ratings, a few facts about the sitting,
and a pseudonym. Files go by number, since tools put identifiers into their names.
"""

from dataclasses import dataclass, field
from typing import Self

import pandas as pd

from ironylab.errors import StudyError
from ironylab.files.sheets import each
from ironylab.prose import count
from ironylab.ratings import ITEM, as_yes, is_signal
from ironylab.readers import covariates, prolific, values
from ironylab.readers.facts import FLAGS
from ironylab.readers.identities import in_several_files, one_name_each, pseudonym
from ironylab.study import Study

FACT_TYPES: dict[str, type] = dict.fromkeys([*FLAGS, "seconds", "age"], float)
FACT_TYPES |= dict.fromkeys(["account", "list", "gender"], object)
HABITS = {"answered": int, "answered_in_all": int, "share_same": float, "share_right": float}
LOG = ["rater", "source", "rule", "detail"]
ROW = ["file", "row"]
ANSWER = ["entry", *ITEM]
ON_SCALE = ["value", "low", "high"]
REPEATED_BY_PEOPLE = "Most people rated some items more than once, and each rating counts."
REPEATED_BY_MODELS = (
    "A model rated some items more than once, and each rating counts as a repeat. If it was asked "
    "in different ways, name them in a column panel."
)


@dataclass
class Export:
    """`people` has a row for each submission, and `answers` refers to it by `entry`."""

    people: pd.DataFrame
    answers: pd.DataFrame
    set_aside: pd.DataFrame  # rows that gave no new rating: rater, source, rule, detail
    remarks: list[str] = field(default_factory=list)
    formats: list[str] = field(default_factory=list)
    splits: list[str] = field(default_factory=list)  # unused columns that put people into groups
    texts: set[str] = field(default_factory=set)  # ids of what was read, where the files say
    wordings: set[str] = field(default_factory=set)  # likewise, of the questionnaire
    headings: str = ""  # of the rating columns, which may quote the stories

    @classmethod
    def empty(cls) -> Self:
        types = FACT_TYPES | HABITS
        about = ["participant", "language", "source", "place", *types]
        people = pd.DataFrame(columns=about, dtype=str).astype(types)
        answers = pd.DataFrame(columns=[*ANSWER, "repeat", "raw"], dtype=str)
        answers = answers.assign(value=0.0, low=0.0, high=0.0, rating=0.0)
        return cls(people, answers.astype({"entry": int, "repeat": int}), pd.DataFrame(columns=LOG))


def assemble(
    rows: pd.DataFrame,
    ratings: pd.DataFrame,
    fillers: list[pd.DataFrame],
    design: Study,
    same_people: bool | None,
    of_models: bool,
) -> Export:
    """`rows` says whose each row of each file is; `ratings` and `fillers`, what was said in it."""
    names = one_name_each(rows, ratings, same_people)
    rows = rows.assign(participant=names if of_models else each(names, pseudonym))
    rows["rated"] = _among(rows, ratings)
    rows, idle = _without_idle_sittings(rows)
    rows["entry"] = rows.groupby(["participant", "submission"], sort=False).ngroup()
    whose = rows[[*ROW, "line", "name", "entry", "participant", "source", "repeat"]]
    ratings = ratings.merge(whose, on=ROW)
    if ratings["value"].isna().all():
        raise StudyError(f"{rows['name'].iloc[0]} has no ratings: its rating columns are empty.")
    extras = pd.concat([ratings[:0], *fillers])[[*ROW, "task", *ON_SCALE]].merge(whose, on=ROW)

    remarks = []
    ratings["showing"] = _planned_repeats(ratings, of_models)
    if ratings["showing"].any():
        remarks.append(REPEATED_BY_MODELS if of_models else REPEATED_BY_PEOPLE)
    key = [*ANSWER, "repeat", "showing"]
    blank = ratings["value"].isna() & ratings.groupby(key)["value"].transform("count").gt(0)
    again = ratings.duplicated([*key, "value"]) & ~blank
    new = ratings[~again & ~blank].reset_index(drop=True)
    _refuse_conflicts(new, key)

    in_parts = in_several_files(ratings, "entry")
    if len(in_parts) and not of_models:
        several = count(len(in_parts), "name")
        remarks.append(f"{several} in several files, each taken as one person.")
    if "finished" in rows:
        _overrule_early_downloads(rows, in_parts)
    if "seconds" in rows and rows.groupby("entry")["seconds"].nunique().gt(1).any():
        rows = rows.drop(columns="seconds")
        remarks.append("Durations differ between one person's rows, so they were not used.")

    answers = new[[*ANSWER, "repeat", "raw", *ON_SCALE]]
    answers["repeat"] = new.groupby(ANSWER).cumcount()
    answers["rating"] = as_yes(answers.assign(rating=values.rescaled(answers)), design)
    if new["position"].notna().any():
        answers["position"] = new["position"]
    people = _people(rows, ratings)
    people = people.join(_habits(answers, extras, design, people.index))
    for column in rows.columns[rows.columns.str.startswith(covariates.KEPT)]:
        name = column.removeprefix(covariates.KEPT)
        choices = design.about[name].choices if name in design.about else ()
        told = covariates.typed(rows[column], choices)
        if told.dtype == float:
            covariates.refuse_unclear_numbers(rows, column)
        by_entry = told.groupby(rows["entry"])
        if by_entry.nunique().le(1).all():
            people[name] = by_entry.first()
        else:
            answers[name] = new[ROW].merge(rows[ROW].assign(told=told), "left")["told"]

    unused = rows[~rows["rated"] & ~_among(rows, extras) & rows["entry"].isin(ratings["entry"])]
    known = idle["participant"].isin(rows["participant"].unique())
    aside = _logged("repeated rows", ratings[again])
    aside += _logged("rows without a rating", pd.concat([unused, idle[known], ratings[blank]]))
    aside += _logged("no answers", idle[~known])
    return Export(people, answers, pd.DataFrame(aside, columns=LOG), remarks)


def _overrule_early_downloads(rows: pd.DataFrame, in_parts: pd.Index) -> None:
    """A later download of a sitting overrules one that was made while it went on."""
    finished = rows.groupby(["entry", "file"])["finished"].transform("min")
    overruled = finished < finished.groupby(rows["entry"]).transform("max")
    overruled &= ~rows["entry"].isin(in_parts)
    rows.loc[overruled, rows.columns.intersection(["finished", "seconds"])] = None


def _among(rows: pd.DataFrame, others: pd.DataFrame) -> pd.Series:
    found = rows[ROW].merge(others[ROW].drop_duplicates(), "left", indicator=True)
    return found["_merge"].eq("both").set_axis(rows.index)


def _planned_repeats(ratings: pd.DataFrame, of_models: bool) -> pd.Series:
    """Which showing of its item each rating is, from 0, if the study showed items again.

    It did if most of an item's raters rated it again, and several people answered differently:
    rows pasted twice agree, and a slip is one person's. A model makes no slips.
    """
    given = ratings.dropna(subset="value")
    showings = given.groupby([*ITEM, "entry", "file", "repeat"])["value"]
    shown = showings.agg(["size", "nunique"])
    planned = (shown["size"] > 1).groupby(ITEM).transform("mean") > (0 if of_models else 0.5)
    varied = shown[planned & (shown["nunique"] > 1)].index.unique("entry")
    if len(varied) < (1 if of_models else 2):
        return pd.Series(0, ratings.index)
    showing = showings.cumcount()[planned.to_numpy()[showings.ngroup()]]
    return showing.reindex(ratings.index, fill_value=0)


def _habits(
    answers: pd.DataFrame, extras: pd.DataFrame, design: Study, entries: pd.Index
) -> pd.DataFrame:
    """How many answers each submission has, how alike they are, and how often they are right."""
    given = answers.dropna(subset="rating")
    right = (given["rating"] > 0.5).where(is_signal(given, design), given["rating"] < 0.5)
    right &= given["task"].isin(design.keyed)
    # Someone who says yes to every story, and no to some fillers, has been reading.
    by_file = extras.assign(rating=values.rescaled(extras)).groupby(["entry", "rating", "file"])
    of_extras = by_file.size().groupby(["entry", "rating"]).max()  # a second download adds none
    times = given.groupby(["entry", "rating"]).size().add(of_extras, fill_value=0).groupby("entry")
    habits = {
        "answered": given.groupby("entry").size(),
        "answered_in_all": times.sum(),
        "share_same": times.max() / times.sum(),
        "share_right": right.groupby(given["entry"]).mean(),
    }
    table = pd.DataFrame(habits, entries).fillna({"answered": 0, "answered_in_all": 0})
    return table.astype(HABITS)


def _without_idle_sittings(rows: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Take out the files without ratings, and the false starts of people who did rate.

    What they say of a person is kept: consent and age often have a file of their own.
    """
    if not (rows["trials"] | rows["unrated"]).any():
        return rows, rows[:0]
    sat = rows.groupby(["participant", "submission"])["rated"].transform("any")
    ever = rows.groupby("participant")["rated"].transform("any")
    apart = rows["unrated"] | (rows["trials"] & ~sat & ever)
    rows, others = rows[~apart].copy(), rows[apart]
    personal = (covariates.KEPT, "account", "list", "age", "gender", *prolific.STATUS)
    for fact in others.dropna(axis=1, how="all"):
        said = others.groupby("participant")[fact]
        if fact in ("consented", "attention_passed"):
            elsewhere = rows["participant"].map(said.min())
            rows[fact] = pd.concat([rows[fact], elsewhere], axis=1).min(axis=1)
        elif fact.startswith(personal):
            rows[fact] = rows[fact].where(rows[fact].notna(), rows["participant"].map(said.first()))
    return rows, others


def _people(rows: pd.DataFrame, ratings: pd.DataFrame) -> pd.DataFrame:
    by_entry = rows.groupby("entry")
    first = by_entry[["participant", "language", "source", "file", "line"]].first()
    people = first[["participant", "language", "source"]]
    people["place"] = first["file"] + ", row " + first["line"].astype(str)
    stated = ratings[ratings["language"] != ""].groupby("entry")["language"].first()
    people.loc[stated.index, "language"] = stated
    for fact in rows.columns.intersection(list(FACT_TYPES)):
        people[fact] = by_entry[fact].min() if fact in FLAGS else by_entry[fact].first()
    columns = people.columns.union(list(FACT_TYPES), sort=False)
    people = people.reindex(columns=columns).astype(FACT_TYPES)
    people.loc[people["withdrew"] == 1, "consented"] = 0.0
    real = people["account"].notna() & (people["source"] != "simulated")
    people.loc[real, "account"] = [pseudonym(f"account {name}") for name in people["account"][real]]
    listed = ratings[ratings["list"] != ""].groupby("entry")["list"].first()
    people["list"] = people["list"].fillna(listed)
    people["list"] = people["list"].where(people["list"].astype(str).str.len() <= 12)
    return people


def _logged(rule: str, rows: pd.DataFrame) -> list[tuple[str, str, str, str]]:
    by_file = rows.groupby(["participant", "source", "file"], sort=False)["line"]
    return [
        (name, source, rule, f"{file}, row {_spans(lines)}")
        for (name, source, file), lines in by_file
    ]


def _spans(lines: pd.Series) -> str:
    """Every number, in short: 2-4, 9."""
    numbers = set(lines)
    firsts = sorted(n for n in numbers if n - 1 not in numbers)
    lasts = sorted(n for n in numbers if n + 1 not in numbers)
    return ", ".join(str(a) if a == b else f"{a}-{b}" for a, b in zip(firsts, lasts, strict=True))


def _refuse_conflicts(rows: pd.DataFrame, key: list[str]) -> None:
    later = rows[rows.duplicated(key)]
    if len(later):
        second = later.iloc[0]
        first = rows[(rows[key] == second[key]).all(axis=1)].iloc[0]
        raise StudyError(
            f"{second['name']}, row {second['line']}, column {second['column']}: the same "
            f"rater rated this item differently in {first['name']}, row {first['line']}; "
            "correct one of them, or tell them apart with a column named repeat or submission."
        )
