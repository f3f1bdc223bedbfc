"""From whatever a class handed in to one anonymous table.

This is gentler than notebook 03. A class is small and cannot wait, so the unfinished and the quick
are kept, and a file that cannot be read is named and passed over.
"""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from ironylab.errors import StudyError
from ironylab.files.project import locate
from ironylab.labs.assumptions import HIGH, LOW, RATINGS
from ironylab.prose import count
from ironylab.readers.detect import gather
from ironylab.readers.exports import read_export
from ironylab.study import Study, load_study


def class_ratings(
    paths: Sequence[str | Path], stories: pd.DataFrame, codebook: str = ""
) -> tuple[pd.DataFrame, list[str]]:
    """The ratings from 0 to 1, and an account of them. `stories` has each item's list."""
    people, answers, passed_over = _read(paths, load_study(), stories, codebook)
    kept, left_out = _one_submission_each(people.assign(n=answers.groupby("entry").size()))
    if kept.empty:
        raise StudyError(" ".join(["No submission is left.", *left_out]))
    ratings = answers.join(kept[["source", "language"]], on="entry", how="inner")
    # Classmates could guess a hashed name, or a place in the alphabet; this order tells nothing.
    order = ratings.groupby("entry")["value"].mean().rank(method="first")
    ratings = ratings.assign(
        panel="Our class (" + ratings["language"] + ")",
        kind="human",
        rater=ratings["entry"].map(order).map("student-{:02.0f}".format),
        rating=(ratings["value"] - LOW) / (HIGH - LOW),
    )
    ratings = ratings.sort_values(["rater", "story", "condition", "task"])[RATINGS]
    return ratings, [*_described(ratings, stories), *left_out, *passed_over]


def _read(
    paths: Sequence[str | Path], design: Study, stories: pd.DataFrame, codebook: str
) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    """File by file, so that one bad file, or two versions of one, do not stop the rest."""
    if absent := [path for path in [*paths, codebook] if path and not locate(path).exists()]:
        raise StudyError(f"No file {absent[0]}.")
    files, others = gather(paths)
    people, answers, problems, remarks = [], [], [], []
    for number, file in enumerate(files):
        try:
            export = read_export([file], design, list(stories["story"].unique()), codebook=codebook)
        except StudyError as error:
            problems.append(str(error))
            continue
        remarks += export.remarks
        entry = f"{number}:{{}}".format
        people.append(export.people.rename(index=entry))
        answers.append(export.answers.assign(entry=export.answers["entry"].map(entry)))
    if not people:
        raise StudyError(problems[0])
    problems += [f"{file.name} is not a kind of file that holds ratings." for file in others]
    given = pd.concat(answers, ignore_index=True).dropna(subset="value")
    return (
        pd.concat(people),
        given,
        [*dict.fromkeys(remarks), *(f"Not read: {problem}" for problem in problems)],
    )


def _one_submission_each(people: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Each person's fullest submission, or the first of equally full ones."""
    facts = people.reindex(columns=["preview", "consented", "attention_passed", "account"])
    person = facts["account"].astype(object).fillna(people["participant"].str.casefold())
    people = people.assign(person=person).sort_values("n", ascending=False, kind="stable")

    def other_panel(rows: pd.DataFrame) -> pd.Series:
        panel = rows["source"] + " " + rows["language"]
        return ~panel.isin(panel.mode().head(1))

    rules = {
        "made as a preview or without consent": lambda _: (
            facts["preview"].eq(1) | facts["consented"].eq(0)
        ),
        "without a rating": lambda rows: rows["n"].isna(),
        "with a failed attention check": lambda _: facts["attention_passed"].eq(0),
        "by someone who is counted already": lambda rows: rows["person"].duplicated(),
        "in another language or of another source than most": other_panel,
    }
    left_out = []
    for reason, rule in rules.items():
        if (caught := rule(people).loc[people.index]).any():
            left_out.append(f"Left out: {count(caught.sum(), 'submission')} {reason}.")
            people = people[~caught]
    return people, left_out


def _described(ratings: pd.DataFrame, stories: pd.DataFrame) -> list[str]:
    given = ratings.groupby("rater").size()
    lists = ratings.merge(stories[["story", "condition", "list"]]).groupby("rater")["list"]
    sizes = lists.first()[lists.nunique() == 1].value_counts()
    sizes = sizes.reindex(sorted(stories["list"].unique()), fill_value=0)
    lines = [
        f"The class: {count(len(given), 'person', 'people')} with {count(len(ratings), 'rating')} "
        f"({ratings['source'].iloc[0]}); {(given < given.max()).sum()} with gaps."
    ]
    if sizes.any():
        lines.append(f"People on lists 1 to {len(sizes)}: {', '.join(map(str, sizes))}.")
    return lines
