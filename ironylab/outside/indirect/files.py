"""Scenario and rating files for indirect speech acts, in our column names or the user's own."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
from scipy.sparse.csgraph import connected_components

from ironylab.errors import StudyError
from ironylab.files.project import ROOT, locate
from ironylab.files.sheets import Sheet, read_sheet
from ironylab.prose import listing, plain
from ironylab.readers.values import identifier, numbered

LOW, HIGH = 1, 5
TYPES = ["conventionalized", "literal", "non_conventionalized"]
INTERPRETATIONS = ["indirect", "literal", "distractor_1", "distractor_2"]
SCENARIO = ["item", "scenario_type"]  # together they name a scenario
UNIT = [*SCENARIO, "interpretation"]  # what is rated

COLUMNS = [*UNIT, "scenario", "utterance", "interpretation_text", "human_mean", *INTERPRETATIONS]
COLUMNS += ["participant", "rating", "list"]
OTHER_HEADINGS = {"scenario": ["scenario_it"], "interpretation_text": ["interpretation_it"]}
# The abbreviations that Orsini & Brunato use, and British spellings.
OTHER_SPELLINGS = {
    "conventionalized": ["conventionalised", "conventional", "C", "CS", "C-ISA"],
    "non_conventionalized": ["non-conventionalised", "non-conventional", "NC", "NCS", "NC-ISA"],
    "indirect": ["I", "Ind"],
    "literal": ["L", "LS", "Lit"],
    "distractor_1": ["D1", "Dist1", "distractor1"],
    "distractor_2": ["D2", "Dist2", "distractor2"],
}


def read_materials(
    scenarios: str | Path = "",
    ratings: str | Path | None = None,
    columns: Mapping[str, Any] = {},
    labels: Mapping[str, Any] = {},
) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    """Read scenarios and people's ratings of them, in our column names or your own.

    Parameters
    ----------
    scenarios, ratings : str or Path, optional
        CSV or xlsx files, as the manual describes them. By default, our scenarios and no ratings.
    columns, labels : dict, optional
        From our names of columns, and of types and interpretations, to yours. Give a list where
        the two files differ.

    Returns
    -------
    items : DataFrame
        ``family`` (a pair of twins, or a single scenario), ``item``, ``scenario_type``,
        ``interpretation``, ``scenario``, ``interpretation_text`` and ``human_mean``.
    votes : DataFrame or None
        ``rater`` (a number), ``list``, ``item``, ``scenario_type``, ``interpretation``, ``rating``.

    Examples
    --------
    >>> from ironylab.outside import indirect
    >>> items, votes = indirect.read_materials(cases / "indirect.csv", cases / "indirect_votes.csv")
    >>> len(items), len(votes)
    (12, 15)
    """
    paths = [locate(scenarios or ROOT / "data" / "indirect" / "scenarios.csv")]
    paths += [locate(ratings)] if ratings else []
    names = _Names(
        _checked("columns", columns, COLUMNS), _checked("labels", labels, TYPES + INTERPRETATIONS)
    )
    items = _read_scenarios(paths[0], names)
    votes = _read_ratings(paths[1], items, names) if ratings else None
    for ours, theirs in names.columns.items():
        if ours not in names.found:
            files = " or ".join(path.name for path in paths)
            raise StudyError(f"columns gives '{theirs[0]}' for {ours}, but it is not in {files}.")
    return items, votes


def _checked(parameter: str, given: Mapping[str, Any], known: list[str]) -> dict[str, list[str]]:
    for name in given:
        if name not in known:
            raise StudyError(
                f"'{name}' cannot be a key of {parameter}, which leads from our names to yours; "
                f"ours are {', '.join(dict.fromkeys(known))}."
            )
    return {n: list(map(str, v if isinstance(v, list) and v else [v])) for n, v in given.items()}


@dataclass
class _Names:
    """The user's names for our columns and labels."""

    columns: dict[str, list[str]]
    labels: dict[str, list[str]]
    found: set[str] = field(default_factory=set)  # the mapped columns met so far

    def meanings(self, known: list[str]) -> dict[str, str]:
        """From each plain spelling of these labels to ours. The user's go first."""
        theirs = {name: self.labels.get(name, []) for name in known}
        return _by_spelling(theirs, {name: [name, *OTHER_SPELLINGS[name]] for name in known})

    def open(self, path: Path, required: list[str], value: str) -> Sheet:
        """A file with a row for each interpretation and its `value`, or a column for each."""
        usual = {name: [name, *OTHER_HEADINGS.get(name, [])] for name in COLUMNS}
        other_names = _by_spelling(self.columns, usual)
        for spelling, name in self.meanings(INTERPRETATIONS).items():
            other_names.setdefault(spelling, name)
        advice = """ Name yours as in -p columns '{"item": "Your heading"}'."""
        sheet = read_sheet(path, required, COLUMNS, other_names, advice)
        if not _is_long(sheet, value) and not set(INTERPRETATIONS) <= set(sheet.cells):
            raise StudyError(
                f"{path.name} needs the columns interpretation and {value}, or else "
                f"{listing(INTERPRETATIONS)}.{advice}"
            )
        for ours in sheet.cells:
            if plain(sheet.headings.get(ours, ours)) in map(plain, self.columns.get(ours, [])):
                self.found.add(ours)
        # One form for text that only looks the same, since a request is known by its hash.
        sheet.cells = sheet.cells.replace(r"\s+", " ", regex=True)
        return sheet

    def translate(self, sheet: Sheet, column: str, known: list[str]) -> pd.Series:
        meanings = self.meanings(known)
        expected = f"one of {', '.join(known)}, nor named in labels"
        return sheet.parse(column, lambda text: meanings.get(plain(text)), expected)


def _by_spelling(first: dict[str, list[str]], second: dict[str, list[str]]) -> dict[str, str]:
    names: dict[str, str] = {}
    for name, texts in [*first.items(), *second.items()]:
        for text in texts:
            names.setdefault(plain(text), name)
    return names


def _key(name: str) -> str:
    return identifier(name).casefold()


def _identifiers(sheet: Sheet, column: str) -> pd.Series:
    given = sheet.filled(column)
    return given.groupby(given.map(_key)).transform("first")


def _is_long(sheet: Sheet, value: str) -> bool:
    return {"interpretation", value} <= set(sheet.cells)


def _lengthen(
    sheet: Sheet, about: pd.DataFrame, values: dict[str, pd.Series], names: _Names, value: str
) -> pd.DataFrame:
    """One row an interpretation, still indexed by the file's row numbers."""
    if _is_long(sheet, value):
        return about.assign(
            interpretation=names.translate(sheet, "interpretation", INTERPRETATIONS), **values
        )
    parts = [about.assign(interpretation=name, **{value: values[name]}) for name in INTERPRETATIONS]
    return pd.concat(parts).sort_index(kind="stable")


def _scores(sheet: Sheet, column: str, whole: bool) -> pd.Series:
    """Points of the scale, or their means; NaN for an empty cell."""

    def score(text: str) -> float | None:
        x = numbered(text)
        if x is None or pd.isna(x):
            return x
        return x if LOW <= x <= HIGH and (x % 1 == 0 or not whole) else None

    expected = f"a {'whole number' if whole else 'number'} from {LOW} to {HIGH}"
    return sheet.parse(column, score, expected).astype(float)


def _refuse_repeats(sheet: Sheet, rows: pd.DataFrame, key: list[str], what: str) -> None:
    numbers = pd.Series(rows.index, index=rows.index)
    first = numbers.groupby([rows[column].to_numpy() for column in key]).transform("first")
    again = first[first != numbers]
    if len(again):
        raise sheet.error(again.index[0], "item", f"row {again.iloc[0]} already has {what}")


def _read_scenarios(path: Path, names: _Names) -> pd.DataFrame:
    value = "interpretation_text"
    sheet = names.open(path, [*SCENARIO, "scenario"], value)
    about = pd.DataFrame({"item": _identifiers(sheet, "item")})
    about["scenario_type"] = names.translate(sheet, "scenario_type", TYPES)
    about["scenario"] = sheet.filled("scenario")
    if "utterance" in sheet.cells:
        about["scenario"] += " «" + sheet.filled("utterance").str.strip('"“”«» ') + "»"
    long = _is_long(sheet, value)
    about["human_mean"] = float("nan")
    if "human_mean" in sheet.cells:
        if not long:
            raise StudyError(f"{path.name}: human_mean needs one row for each interpretation.")
        about["human_mean"] = _scores(sheet, "human_mean", whole=False)
    texts = {column: sheet.filled(column) for column in ([value] if long else INTERPRETATIONS)}
    items = _lengthen(sheet, about, texts, names, value)
    _refuse_repeats(sheet, items, UNIT, "this item, scenario type and interpretation")
    for (item, kind), rows in items.groupby(SCENARIO, sort=False):
        absent = [name for name in INTERPRETATIONS if name not in set(rows["interpretation"])]
        if absent:
            raise sheet.error(rows.index[0], "item", f"{item} ({kind}) lacks {listing(absent)}")
        other = rows.index[rows["scenario"] != rows["scenario"].iloc[0]]
        if len(other):
            raise sheet.error(other[0], "scenario", f"the text differs from row {rows.index[0]}'s")
    items = items.join(_families(items), on=SCENARIO).reset_index(drop=True)
    return items[["family", *UNIT, "scenario", value, "human_mean"]]


def _families(items: pd.DataFrame) -> pd.Series:
    """A name shared by the two members of a pair, and by no other scenario.

    A pair has one item name or, where every scenario has its own, the same four interpretations.
    """
    texts = items.pivot(index=SCENARIO, columns="interpretation", values="interpretation_text")
    texts = texts.reset_index()
    single = texts["scenario_type"] == TYPES[2]
    texts["family"] = texts["item"].where(~single, texts["item"] + " (single)")
    unpaired = texts[~single & ~texts["family"].duplicated(keep=False)]
    for _, rows in unpaired.groupby(INTERPRETATIONS):
        if sorted(rows["scenario_type"]) == TYPES[:2]:
            texts.loc[rows.index, "family"] = rows["item"].min()
    return texts.set_index(SCENARIO)["family"]


def _read_ratings(path: Path, items: pd.DataFrame, names: _Names) -> pd.DataFrame:
    sheet = names.open(path, ["participant", "item"], "rating")
    about = _scenarios_rated(sheet, items[SCENARIO].drop_duplicates(), names)
    # Numbered, because the file's names for people may identify them.
    about["rater"] = pd.factorize(_identifiers(sheet, "participant"))[0] + 1
    if "list" in sheet.cells:
        about["list"] = _identifiers(sheet, "list")
    held = ["rating"] if _is_long(sheet, "rating") else INTERPRETATIONS
    scores = {column: _scores(sheet, column, whole=True) for column in held}
    votes = _lengthen(sheet, about, scores, names, "rating")
    votes = votes.dropna(subset="rating")
    if votes.empty:
        raise StudyError(f"{path.name} holds no rating.")
    _refuse_repeats(sheet, votes, ["rater", *UNIT], "this person's rating of this interpretation")
    votes = votes.reset_index(drop=True)
    if "list" not in votes:
        votes["list"] = _groups(votes)
    return votes[["rater", "list", *UNIT, "rating"]]


def _scenarios_rated(sheet: Sheet, known: pd.DataFrame, names: _Names) -> pd.DataFrame:
    spelled = {_key(item): item for item in known["item"]}
    item = sheet.parse("item", lambda text: spelled.get(_key(text)), "an item of the scenario file")
    rated = item.to_frame()
    if "scenario_type" in sheet.cells:
        rated["scenario_type"] = names.translate(sheet, "scenario_type", TYPES)
        fits = pd.MultiIndex.from_frame(rated).isin(pd.MultiIndex.from_frame(known))
        column, problem = "scenario_type", "the scenario file has no scenario of this type for {}"
    else:
        sole = known.drop_duplicates("item", keep=False).set_index("item")["scenario_type"]
        rated["scenario_type"] = rated["item"].map(sole)
        fits = rated["scenario_type"].notna().to_numpy()
        column, problem = "item", "{} names more than one scenario; add a column scenario_type"
    odd = rated[~fits]
    if len(odd):
        raise sheet.error(odd.index[0], column, problem.format(odd["item"].iloc[0]))
    return rated


def _groups(votes: pd.DataFrame) -> pd.Series:
    """Lists, where the file names none: people who are linked by the scenarios that they rated."""
    seen = pd.crosstab(votes["rater"], votes.groupby(SCENARIO).ngroup())
    _, group = connected_components(seen.to_numpy() @ seen.to_numpy().T)
    return votes["rater"].map(dict(zip(seen.index, group + 1, strict=True))).astype(str)
