"""The other columns of an export: those that the user keeps, and those that split people."""

import re
from collections.abc import Collection, Sequence

import pandas as pd

from ironylab.errors import StudyError
from ironylab.files.text import APOSTROPHE
from ironylab.names import why_not_kept
from ironylab.prose import listing, plain
from ironylab.ratings import group_name
from ironylab.readers import values
from ironylab.readers.source import Source
from ironylab.study import Study

DESCRIBED = ["age", "gender"]  # these are kept as they were cleaned
BOOKKEEPING = re.compile(
    r"browser|platform|device|system|monitor|screen|viewport|resolution|version|status|progress"
    r"|date|time|session|consent|attention|order|counterbalanc|checkpoint|comment|feedback"
    r"|(^|_)(os|ip|id|list|agent|code|seed|do)(_|$)"
)
LIKELY_GROUPS = 6  # at most, in a column that nobody asked for
KEPT = "kept "  # sets the user's columns apart from ours
THOUSANDS_OR_DECIMALS = r"[-+]?[1-9]\d{0,2}[.,]\d{3}"


def plain_names(keep: Sequence[str], design: Study) -> list[str]:
    """The names under which these columns are kept."""
    names = list(map(plain, keep))
    for name in names:
        reason = "the design has such a factor" if name in design.factors else why_not_kept(name)
        if reason:
            raise StudyError(
                f"The name '{name}' has a meaning of its own ({reason}); to keep that column, "
                "rename it in your files."
            )
    return names


def locate_kept(names: list[str], source: Source) -> dict[str, str]:
    """The source's column for each of these names that it has."""
    columns = {}
    for name in names:
        column = source.find(name) or source.roles.get(name)
        if column in source.identifiers():
            raise StudyError(f"The column {column} identifies people, so it cannot be kept.")
        if column:
            columns[name] = column
    return columns


def refuse_absent(keep: Sequence[str], found: list[tuple[Source, dict[str, str]]]) -> None:
    for asked in keep:
        if not any(plain(asked) in columns for _, columns in found):
            offered = dict.fromkeys(column for source, _ in found for column in _offered(source))
            raise StudyError(
                f"{found[0][0].path.name} has no column '{asked}'; "
                f"its other columns are {listing(offered, 30)}."
            )


def _offered(source: Source) -> list[str]:
    closed = source.machinery | source.identifiers()
    closed |= {column for column in source.cells if why_not_kept(plain(column)) or column[0] == "("}
    return [column for column in source.cells if column not in closed]


def kept_cells(source: Source, columns: dict[str, str], about: pd.DataFrame) -> pd.DataFrame:
    """The kept columns as text. `about` holds the facts about each row's person."""
    kept = {name: source.cells[column] for name, column in columns.items()}
    for name, column in columns.items():
        for fact in about.columns.intersection([*DESCRIBED, name]):  # the rules read these too
            # Ages given as bands, such as 18-24, were no numbers, and stay as they are.
            if source.roles.get(fact) == column and about[fact].notna().any():
                kept[name] = about[fact].map(str, na_action="ignore").fillna("")
    cells = pd.DataFrame(kept, source.cells.index, dtype=str).add_prefix(KEPT)
    cells = cells.replace(APOSTROPHE, "", regex=True)
    return cells.mask(cells.isin(["", *map(str, source.skip_codes)]))


def typed(texts: pd.Series, choices: Collection[str] = ()) -> pd.Series:
    """Numbers if all are numbers, and else text. A code such as 010 is text.

    One of a question's `choices` is an answer, whatever it looks like; so is None, among words.
    """
    texts = texts.fillna("")
    numbers = {}
    for text in texts.unique():
        spaced = re.fullmatch(r"-?\d{1,3}([\s'’]\d{3})+([.,]\d+)?", text)  # as in 1 200
        number = values.number(re.sub(r"[\s'’]", "", text) if spaced else text)
        is_code = re.match(r"0\d", text) or (text in choices and text != group_name(number))
        numbers[text] = None if is_code else number
    if None not in numbers.values():
        return texts.map(numbers).astype(float)
    first = {choice.casefold(): choice for choice in choices}  # Native and native are one group
    words = {}
    for text in numbers:
        if text in choices:
            words[text] = text
        elif not values.is_blank(text) or plain(text) == "none":
            words[text] = first.setdefault(text.casefold(), text)
    return texts.map(words).astype(str)


def refuse_unclear_numbers(rows: pd.DataFrame, column: str) -> None:
    """Stop where 1,200 could be 1200 or 1.2, and no other cell of the column shows which."""
    texts = rows[column].dropna().drop_duplicates()
    has_hundreds = texts.str.fullmatch(r"[-+]?\d{3}").any()
    for mark in ",." if has_hundreds else ",":  # without such a neighbour, 1.200 is taken as meant
        marked = texts[texts.str.contains(mark, regex=False)]
        if len(marked) and marked.str.fullmatch(THOUSANDS_OR_DECIMALS).all():
            row, text = rows.loc[marked.index[0]], marked.iloc[0]
            raise StudyError(
                f"{row['name']}, row {row['line']}, column {column.removeprefix(KEPT)}: '{text}' "
                f"could mean {text.replace(mark, '')} or {values.number(text):g}; save the column "
                "without separators of thousands, and with other than three decimals."
            )


def groups_of(people: pd.DataFrame, answers: pd.DataFrame, group_by: str) -> pd.Series | None:
    """Each submission's group. Languages need none, since they make panels as it is."""
    column = plain(group_by)
    if column in ("", "language"):
        return None
    if column in answers:
        raise StudyError(
            f"The column {column} differs between one person's rows, so it cannot group "
            "people; carry it along with --keep, and use it in a formula."
        )
    return people[column].map(group_name, na_action="ignore").fillna("not given").astype(str)


def spare_cells(source: Source, used: set[str], scales: list[str]) -> pd.DataFrame:
    """The unused columns that might hold groups of people. `scales` look like ratings."""
    # An unused question divides people too, but rarely into as few as two or three groups.
    questions = source.cells.filter(scales).nunique()
    used = used | set(questions.index[questions > 3])
    spare = [c for c in _offered(source) if c not in used and not BOOKKEEPING.search(plain(c))]
    cells = source.cells[spare]
    return cells.loc[:, cells.nunique() <= 3 * LIKELY_GROUPS]  # room for blanks and spellings


def splitting(spare: pd.DataFrame, person: pd.Series) -> list[str]:
    """The columns with one value a person, by which most people fall into a few groups."""
    found = []
    for column in spare:
        own = typed(spare[column]).groupby(person)
        sizes = own.first().value_counts()
        few = 2 <= len(sizes) <= LIKELY_GROUPS and sizes.iloc[1] >= 2
        if few and own.nunique().max() == 1 and sizes.sum() >= 0.8 * person.nunique():
            found.append(str(column))
    return found
