"""From whatever a class handed in to one anonymous table.

This is gentler than notebook 03. A class is small and cannot wait, so the unfinished and the quick
are kept, and a file that cannot be read is named and passed over.
"""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import pandas as pd

from ironylab.errors import StudyError
from ironylab.files.project import locate
from ironylab.labs.assumptions import RATINGS
from ironylab.prose import count
from ironylab.readers.detect import gather
from ironylab.readers.exclusions import exclusion_rules
from ironylab.readers.exports import read_export
from ironylab.study import Study, load_study
from ironylab.survey.questionnaire import WORDING

RULES = ["preview", "no consent", "no answers", "failed attention check", "duplicate"]
UNLIKE = "another language, source or wording than most"


def class_ratings(
    paths: Sequence[str | Path], stories: pd.DataFrame, codebook: str = ""
) -> tuple[pd.DataFrame, list[str]]:
    """The ratings from 0 to 1, and an account of them. `stories` has each item's list."""
    design = load_study()
    people, answers, remarks = _read(paths, design, stories, codebook)
    # Of one person's submissions the first stays, so that is to be the fullest, finished or not.
    people = people.sort_values("answered", ascending=False, kind="stable").assign(finished=1)
    usual = exclusion_rules(design)
    rules = {name: usual[name] for name in RULES} | {UNLIKE: _unlike_most}
    left_out = []
    for name, rule in rules.items():
        caught = rule(people)
        if caught.any():
            left_out.append(f"Left out: {count(caught.sum(), 'submission')} ({name}).")
        people = people[~caught]
    if people.empty:
        raise StudyError(" ".join(["No submission is left.", *left_out]))
    ratings = answers.join(people[["source", "language"]], on=["file", "entry"], how="inner")
    # Classmates could guess a hashed name, or a place in the alphabet; this order tells nothing.
    order = ratings.groupby(["file", "entry"])["rating"].mean().rank(method="first")
    names = order.map("student-{:02.0f}".format).rename("rater")
    ratings = ratings.join(names, on=["file", "entry"])
    ratings = ratings.assign(panel="Our class (" + ratings["language"] + ")", kind="human")
    ratings = ratings.sort_values(["rater", "story", "condition", "task"])[RATINGS]
    return ratings, [*_described(ratings, stories), *left_out, *remarks]


def _read(
    paths: Sequence[str | Path], design: Study, stories: pd.DataFrame, codebook: str
) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    """File by file, so that one bad file, or two versions of one, do not stop the rest."""
    if absent := [path for path in [*paths, codebook] if path and not locate(path).exists()]:
        raise StudyError(f"No file {absent[0]}.")
    files, others = gather(paths)
    names = list(stories["story"].unique())
    read = partial(read_export, design=design, stories=names, codebook=codebook)
    people, answers, remarks = {}, [], []
    for number, file in enumerate(files):
        try:
            export = read([file])
        except StudyError as error:
            remarks.append(f"Not read: {error}")
            continue
        if export.wordings:  # the column can be kept only from a file that has it
            export = read([file], keep=[WORDING])
        remarks += export.remarks
        people[number] = export.people
        answers.append(export.answers.dropna(subset="rating").assign(file=number))
    if not people:
        raise StudyError(remarks[0])
    remarks += [f"Not read: {file.name} is no kind of file that holds ratings." for file in others]
    return pd.concat(people), pd.concat(answers), list(dict.fromkeys(remarks))


def _unlike_most(people: pd.DataFrame) -> pd.Series:
    """Whose answers cannot be pooled with the others'. A missing value is no difference."""
    unlike = pd.Series(False, people.index)
    for _, values in people.filter(["source", "language", WORDING]).items():
        unlike |= values.notna() & ~values.isin(values[~unlike].mode().head(1))
    return unlike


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
