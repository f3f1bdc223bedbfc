"""`ironylab lab --progress`: how a class got on, from their journals. No code in them is run."""

from pathlib import Path

import pandas as pd

from ironylab.errors import StudyError
from ironylab.labs import journal, notebooks
from ironylab.labs.data import MY_WORK

HARDEST = 5
KEY = "pass 2: passed at the second try. fail 3: three tries, and no pass. lent: went on with ours."


def progress(folder: Path) -> pd.DataFrame:
    """A row for each student and each exercise that they tried or were lent."""
    exercises = [name for _, kind, name, *_ in notebooks.steps() if kind == "exercise"]
    rows = []
    for file in sorted(folder.rglob("*.log")):
        entries = journal.read(file)
        for exercise in exercises:
            outcomes = [entry.outcome for entry in entries if entry.step == exercise]
            passed = "right" in outcomes
            before = outcomes[: outcomes.index("right")] if passed else outcomes
            tries = sum(outcome in journal.FAILED for outcome in before) + passed
            if tries or "lent" in before:
                rows.append((_student(file, folder), exercise, passed, tries, "lent" in before))
    return pd.DataFrame(rows, columns=["student", "exercise", "passed", "tries", "lent"])


def _student(file: Path, folder: Path) -> str:
    """A journal's path, less the parts that everyone's has."""
    parts = file.relative_to(folder).parts
    own = [part for part in parts if part not in (MY_WORK.name, journal.JOURNAL.name)]
    return "/".join(own or parts).removesuffix(".log")


def _cell(row: pd.Series) -> str:
    words = [f"{'pass' if row['passed'] else 'fail'} {row['tries']}"] if row["tries"] else []
    if row["lent"]:
        words.append("lent")
    return ", ".join(words)


def describe_progress(folder: Path) -> list[str]:
    """A table of students by exercises for each lab, the hardest exercises, and what is unread."""
    table = progress(folder)
    if table.empty:
        raise StudyError(
            f"{folder} holds no journal with a try in it. Give a folder of the students' "
            f"{journal.JOURNAL.as_posix()} files, each under its student's name, and unzipped."
        )
    students = table["student"].unique()
    lines = [KEY]
    table["cell"] = table.apply(_cell, axis=1)
    for lab, rows in table.groupby(table["exercise"].str.partition(".")[0]):
        grid = rows.pivot_table("cell", "student", "exercise", aggfunc="first").reindex(students)
        lines += ["", f"Lab {lab}", grid.rename_axis(index=None).to_string(na_rep="-")]
    tried = table[table["tries"] > 0].groupby("exercise")
    hardest = tried.agg(tried=("tries", "size"), passed=("passed", "sum"), tries=("tries", "mean"))
    hardest["share passed"] = hardest["passed"] / hardest["tried"]
    hardest = hardest.sort_values(["share passed", "tries"], ascending=[True, False]).head(HARDEST)
    hardest = hardest.rename(columns={"tries": "mean tries"}).round(2).reset_index()
    lines += ["", "The hardest exercises, among those who tried", hardest.to_string(index=False)]
    unread = {_student(file, folder) for file in folder.rglob("*.log")} - set(students)
    unread |= {file.name for file in folder.glob("*.zip")}
    if unread:
        lines += ["", f"Not counted (zipped, or with no try recorded): {', '.join(sorted(unread))}"]
    return lines
