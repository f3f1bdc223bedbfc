"""Who is a person? A reader says what its format tells, and the codebook has the last word."""

import hmac
import re
from dataclasses import replace

import pandas as pd

from ironylab.errors import StudyError
from ironylab.files.secret import pseudonym_key
from ironylab.prose import plain
from ironylab.ratings import ITEM
from ironylab.readers import values
from ironylab.readers.codebook import Entry
from ironylab.readers.source import JATOS, Source

SUMMARY = {"total", "totals", "sum", "mean", "average", "合计", "总计", "平均", "平均值", "均值"}
TRIAL_COUNTER = r"^trial_?(n|nr|no|num|number|index|id)?$"
# Names that identify nobody; "P1 (2)" is the P1 of a second site.
SERIAL = re.compile(
    r"((p|pp|s|r|id|sub|subj|subject|participant)[-_ ]?)?\d{1,4}( \(\d+\))?|sim[-_ ]?v?\d+", re.I
)
NUMBERED = r"\D{0,12}\d{1,4}"  # names that two sites could both have given


def pseudonym(identifier: str) -> str:
    """A short serial number is a pseudonym already; anything else is hashed with a secret key."""
    if SERIAL.fullmatch(identifier):
        return identifier
    digest = hmac.new(pseudonym_key().encode(), identifier.casefold().encode(), "sha256")
    return "r-" + digest.hexdigest()[:10]


def one_name_each(rows: pd.DataFrame, ratings: pd.DataFrame, same_people: bool | None) -> pd.Series:
    """For the rows of all files, a name that is one person's and no other's."""
    names = rows["participant"]
    if rows["trials"].any():  # of the parts of one sitting in JATOS, only one may name the person
        named = names.mask(names == rows["submission"]).groupby(rows["submission"])
        named = named.transform("first")
        names = names.mask(rows["submission"].str.startswith(JATOS) & named.notna(), named)
    first: dict[str, str] = {}  # p07 is P07
    names = names.map({name: first.setdefault(name.casefold(), name) for name in names.unique()})
    if same_people or rows["file"].nunique() == 1:
        return names
    numbered = rows.assign(participant=names)[names.str.fullmatch(NUMBERED)]
    given = ratings.merge(numbered[["file", "row", "participant", "name", "folder", "path"]])
    given = given[given["participant"].isin(in_several_files(given, "participant"))]
    # A folder with a file for each sitting has two for someone who started again.
    alone = rows.groupby("file")["participant"].nunique().eq(1)
    in_one_folder = given.groupby("participant")["folder"].nunique().eq(1)
    if given["file"].map(alone).all() and in_one_folder.all():
        return names
    if same_people is None:
        own = given[given["participant"] == given["participant"].iloc[0]]
        one, other = own.drop_duplicates("file")["name"].iloc[:2]
        raise StudyError(
            f"{one} and {other} both have a participant {own['participant'].iloc[0]}, with "
            "different answers. Are these the same people? Say --same-people yes or "
            "--same-people no (in Python, same_people=True or False)."
        )
    # A site is a folder, or else a file, or else a sheet: the first that tells them all apart.
    files = given.drop_duplicates(["participant", "file"])
    for level in ["folder", "path", "file"]:
        if not files.duplicated(["participant", level]).any():
            break
    site = pd.Series(pd.factorize(rows[level])[0] + 1, rows.index).astype(str)
    return names.mask(names.str.fullmatch(NUMBERED), names + " (" + site + ")")


def in_several_files(ratings: pd.DataFrame, by: str) -> pd.Index:
    """Those of whom no one file has every answer, as the last of several downloads would."""
    if ratings["file"].nunique() < 2:
        return pd.Index([])
    given = ratings.dropna(subset="value").drop_duplicates([by, "file", *ITEM, "value"])
    most_in_one = given.groupby([by, "file"]).size().groupby(by).max()
    in_all = given.drop_duplicates([by, *ITEM, "value"]).groupby(by).size()
    return in_all.index[in_all > most_in_one]


def name_rows(source: Source, stamp: str | None = None, counter: str | None = None) -> None:
    """Every file counts from 1, so a person is a number and a time, or else a number and answers.

    `stamp` and `counter` are the columns of the time and the number. The file's name plays no
    part: a later download must find the same people in it.
    """
    cells = source.cells
    if counter:
        numbers = cells[counter].map(values.key)
    else:
        numbers = pd.Series(range(1, len(cells) + 1), cells.index, dtype=str)
    dated = stamp and cells[stamp].str.contains(r"\d").all()
    rest = cells[stamp] if dated else pd.Series(map("|".join, cells.to_numpy()), cells.index)
    source.derive("participant", "no. " + numbers + " " + rest.astype(str))


def name_by(source: Source, identifier: str | None, stamp: str | None) -> None:
    """A row a person, under the tool's identifier, unless it was emptied or masked."""
    ids = source.cells[identifier] if identifier else pd.Series("", source.cells.index)
    masked, words = ids.map(values.is_blank), ~ids.str.contains(r"\d|^R_|^$")
    if ids[words].nunique() == 1:  # REDACTED
        masked |= words & ids.duplicated(keep=False)
    if stamp:  # a sitting starts once, though two downloads pasted together may spell it twice
        masked |= source.cells[stamp].groupby(ids).transform("nunique") > 2
    if identifier and not masked.any():
        source.roles["participant"] = identifier
    else:
        name_rows(source, stamp)
        source.derive("participant", ids.mask(masked, source.cells["(participant)"]))


def name_sittings(source: Source, names: pd.Series | None = None) -> Source:
    """A row an event. An identifier may stand on a few of a sitting's rows, or on none."""
    cells = source.cells.drop(columns=["(participant)", "(submission)"], errors="ignore")
    if names is None:
        column = source.roles.get("participant") or source.roles.get("account")
        names = cells[column] if column else pd.Series("", cells.index)
    names = names.mask(names.map(values.is_blank) | names.str.contains(values.UNFILLED))
    folder = re.search(rf"{JATOS}\d+", source.path.as_posix())
    runs = pd.Series("", cells.index)
    run_id = source.find("run_id")
    if run_id:
        runs = cells[run_id]
    elif source.runs is not None and source.runs.nunique() > 1 and not folder:
        runs = source.runs
    elif names.isna().any() and not folder:
        runs = _restarts(cells)
    names = names.groupby(runs).ffill().groupby(runs).bfill()
    # A nameless sitting is known by what it holds, since many files may be called data.csv.
    rows = pd.util.hash_pandas_object(cells.sort_index(axis=1), index=False)
    nameless = "sitting " + rows.groupby(runs).transform("sum").astype(str)
    source.derive("participant", names.fillna(folder[0] if folder else nameless))
    source.derive("submission", folder[0] if folder else f"{source.path} " + runs)
    if "time_elapsed" in cells and source.roles.get("seconds", "(seconds)") == "(seconds)":
        elapsed = cells["time_elapsed"].map(values.milliseconds).astype(float)
        source.derive("seconds", elapsed.groupby(source.respondents()).transform("max"))
    return source


def _restarts(cells: pd.DataFrame) -> pd.Series:
    """Where jsPsych's files were joined end to end, each sitting counts its trials anew."""
    if "trial_index" not in cells:
        return pd.Series("", cells.index)
    trials = cells[cells.columns.intersection(["trial_index", "time_elapsed", "rt"])]
    index = pd.to_numeric(cells["trial_index"], errors="coerce")
    new = trials.ne(trials.shift()).any(axis=1)  # a trial may have a row for each of its questions
    again = index[new].dropna().duplicated().any()
    return (new & index.diff().le(0) & again).cumsum().astype(str)


def settle(source: Source, mapping: list[Entry]) -> list[Entry]:
    """Decide what a row is, given the mapping. Returns the lines still to be applied."""
    given = next((entry for entry in mapping if entry.role == "participant"), None)
    ratings = [entry for entry in mapping if entry.role == "rating"]
    by_row = any(entry.story.startswith("{") or entry.where for entry in ratings)
    rest = [entry for entry in mapping if entry is not given]
    if source.layout == "trials" and source.unclear and ratings and not by_row:
        source.layout = "wide"  # JSON records, each with the columns of whole items
        source.roles.pop("submission")
        name_rows(source)
    if source.layout == "trials":
        if given:
            name_sittings(source, given.texts(source))
            return [*rest, replace(given, role="ignore", labels={})]
        return mapping
    if source.layout == "wide" and by_row:
        _find_person_of_trials(source, given.column if given else None)
    elif ratings or given:
        source.unclear = False
    if ratings and not by_row:
        _refuse_summary(source, given.column if given else source.roles.get("participant", ""))
    return mapping


def _find_person_of_trials(source: Source, coded: str | None) -> None:
    """The codebook takes the items from the rows, so a person may have several rows."""
    roles = ["submission", "account"] if source.unclear else ["participant"]
    person = coded or next(filter(None, map(source.roles.get, roles)), None)
    if not person:
        if source.named_like(TRIAL_COUNTER):
            raise StudyError(
                f"{source.path.name} has a row a trial, but no column participant; "
                "name it so, or give it the role participant in the codebook."
            )
        return
    source.unclear = False
    if source.cells[person].duplicated().any():
        source.layout = "long"
        own = source.roles["participant"]
        if own not in (person, "(participant)") and source.tool != "plain":
            source.roles["submission"] = own  # the tool's identifier is that of a sitting
        source.roles["participant"] = person


def _refuse_summary(source: Source, person: str) -> None:
    """A row of totals under a table would pass for one more person."""
    last = source.cells.tail(3)
    for column in last.columns.intersection([last.columns[0], person]):
        for row, name in last[column].items():
            if plain(name) in SUMMARY:
                raise source.error(row, column, f"'{name}' is a summary and no person; delete it")
