"""The tables that the labs read: a hand-out's own files, or else the project's."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

import pandas as pd

from ironylab.errors import StudyError
from ironylab.files.project import set_aside
from ironylab.labs.assumptions import RATINGS
from ironylab.labs.display import note, say
from ironylab.prose import count, credit
from ironylab.study import Study, load_study

FOLDER = Path(__file__).resolve().parents[2] / "data"
MARK = "steps.csv"  # only a hand-out has this file
MY_WORK = Path("my_work")  # beside the notebook
CLASS_FILE = "class_ratings.csv"
STUDY_FILE = "study.json"
INDEX = {"wording": "name", "parts": "part", "conditions": "condition", "readings": "version"}


@cache
def _table(name: str) -> pd.DataFrame:
    if (FOLDER / MARK).exists():
        return pd.read_csv(FOLDER / f"{name}.csv", dtype={"name": str})
    from ironylab.labs.material import tables  # it needs the project

    return tables()[name]


def table(name: str) -> pd.DataFrame:
    """Read one of the labs' tables.

    Parameters
    ----------
    name : str
        ``stories``, ``parts``, ``conditions``, ``readings`` or ``wording``; the ratings of the
        simulated ``people``, or of ``models``; or ``table3``, ``published_means`` or
        ``published_effects``, from the paper.

    Returns
    -------
    DataFrame
        A copy of that file of the hand-out's ``data`` folder.

    Examples
    --------
    >>> from ironylab import labs
    >>> labs.table("conditions").loc["grade_3", "family"]
    'contrast'
    """
    return _table(name).set_index(INDEX[name]) if name in INDEX else _table(name).copy()


@cache
def study() -> Study:
    """The design, as the library's analyses take it."""
    if (FOLDER / MARK).exists():
        return Study.model_validate_json((FOLDER / STUDY_FILE).read_bytes())
    return load_study()


def wording(name: str) -> str:
    return table("wording").loc[name, "text"]


def read_ratings(file: Path) -> pd.DataFrame | None:
    """Ratings that a student was sent, or None, with a note, if the file is something else."""
    try:
        ratings = pd.read_csv(file, usecols=RATINGS, dtype={"rating": float, "rater": str})
        if ratings["rating"].dropna().between(0, 1).all():
            return ratings.dropna()
    except ValueError:
        pass
    note(
        f"`{file.name}` is left out: it is not a table of {', '.join(RATINGS)} with ratings from "
        "0 to 1. Ask for it again, and do not save it from a spreadsheet."
    )
    return None


def _class_file() -> Path | None:
    """The newest copy of the class's file. A browser saves a second one as ``… (1).csv``."""
    pattern = CLASS_FILE.replace(".", "*.")
    copies = [*FOLDER.glob(pattern), *Path().glob(pattern)]  # or it was put beside the notebook
    newest = max(copies, key=lambda file: file.stat().st_mtime_ns, default=None)
    if newest and copies != [FOLDER / CLASS_FILE]:
        say(f"Reading `{newest.name}`, the newest file of the class's ratings.")
    return newest


def people(tasks: list[str], conditions: Iterable[str]) -> pd.DataFrame:
    """Read the class's ratings, or else let simulated people stand in. It says whose they are.

    Parameters
    ----------
    tasks, conditions : list of str
        What the class must have rated, for its ratings to be used.

    Returns
    -------
    DataFrame
        A ratings table.

    Examples
    --------
    >>> from ironylab import labs
    >>> labs.people(["irony"], ["grade_3"])["rater"].nunique()  # doctest: +ELLIPSIS
    {...other ratings stand in...}
    300
    """
    ratings, file = table("people"), _class_file()
    if not file:
        note(f"There is no `data/{CLASS_FILE}`, so other ratings stand in for your class.")
    elif (own := read_ratings(file)) is not None:
        rated = set(zip(own["task"], own["condition"], strict=True))
        if lacking := [(t, c) for c in conditions for t in tasks if (t, c) not in rated]:
            note(
                f"Nobody in your class rated {' in '.join(lacking[0])}, which this part needs, so "
                "other ratings stand in."
            )
        else:
            ratings = own
    say(f"{credit(ratings)} {count(ratings['rater'].nunique(), 'rater')}.")
    return ratings


def recorded(number: int | None = None) -> pd.DataFrame:
    """Read the answers of the real models that the design lists as recorded in English.

    Parameters
    ----------
    number : int, optional
        Keep only this panel, counting from 1.

    Returns
    -------
    DataFrame
        A ratings table, with ``mode``. Each model and way of asking is a panel, under its name.

    Examples
    --------
    >>> from ironylab import labs
    >>> "Granite 3.3 2B" in set(labs.recorded()["panel"])
    True
    """
    real = table("models").query("source == 'collected'")
    if number is None:
        return real
    names = {str(n): name for n, name in enumerate(real["panel"].unique(), 1)}
    if str(number) not in names:
        raise StudyError(f"Set `my_number` to a number from 1 to {len(names)}, and run its cell.")
    return real[real["panel"] == names[str(number)]]


def keep_earlier(file: Path) -> str:
    """Move a student's file out of the way of a new one, and say where it went."""
    return set_aside(file, MY_WORK / "earlier" / file.name).as_posix()
