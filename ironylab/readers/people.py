"""People's ratings: read from their files, screened, put on the 0-1 scale and grouped."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pandas as pd

from ironylab.arguments import as_list
from ironylab.errors import StudyError, note
from ironylab.files.text import use_encoding
from ironylab.prose import listing, plain
from ironylab.ratings import RATING_COLUMNS, with_levels, with_panels
from ironylab.readers import exclusions, remarks
from ironylab.readers.covariates import groups_of
from ironylab.readers.editions import refuse_mixed_wordings, refuse_other_texts
from ironylab.readers.exports import Paths, read_export
from ironylab.readers.submissions import Export
from ironylab.stories.build import build_texts
from ironylab.study import Study

MOST_GROUPS = 12
NOT_CARRIED = ["entry", "raw", "value", "low", "high", "signal"]  # of the answers' columns


def read_people(
    files: Paths,
    study: Study,
    *,
    group_by: str = "",
    keep: Sequence[str] = (),
    codebook: str | Path = "",
    language: str = "en",
    encoding: str = "",
    min_seconds: float | None = None,
    keep_rejected: bool = False,
    same_people: bool | None = None,
    rules: Mapping[str, exclusions.Rule] | None = None,
) -> pd.DataFrame:
    """Read people's ratings, and clean them by the exclusion rules.

    A note says how many submissions each rule left out, and how many of each group.

    Parameters
    ----------
    files : str, Path or list of them
        Exports from survey tools, or folders of them.
    study : Study
        The design, with its scale and the limits of the exclusion rules.
    group_by : str, optional
        A column whose values each make a panel.
    keep : list of str, optional
        Columns to carry into the ratings table.
    codebook : str or Path, optional
        Which column holds which rating, if the names do not say and none lies beside the files.
    language : str, default "en"
        The language that people read, unless their file says.
    encoding : str, optional
        That of files which are not Unicode. By default it is guessed.
    min_seconds : float, optional
        The shortest sitting allowed, in place of the design's.
    keep_rejected : bool, default False
        Keep the people whom you rejected on Prolific.
    same_people : bool, optional
        Whether a number such as P1 is one person in every file. Needed only if it is unclear.
    rules : dict, optional
        The rules to apply, in place of ``exclusion_rules(study, min_seconds, keep_rejected)``.

    Returns
    -------
    DataFrame
        A row for each answer: ``panel``, ``kind``, ``source``, ``rater`` (a pseudonym),
        ``language``, ``story``, ``condition``, ``task``, ``repeat``, ``rating`` (0 to 1),
        ``missing_reason``, ``raw`` (the cell as it was); the design's factors; ``list`` and trial
        ``position`` where the files give them; and any ``group`` and kept columns.

    Examples
    --------
    >>> design = il.load_study(cases / "study.yml")
    >>> il.overview(il.read_people(cases / "clean.csv", design))
             panel     source  raters  stories  ratings
    0  Humans (en)  collected       6        3       36
    """
    if rules is None:
        rules = exclusions.exclusion_rules(study, min_seconds, keep_rejected)
    elif min_seconds is not None or keep_rejected:
        raise StudyError("With rules, give min_seconds and keep_rejected to exclusion_rules.")
    with use_encoding(encoding) if encoding else nullcontext():
        export = read_submissions(
            files,
            study,
            build_texts(study, language=language),
            keep=[group_by, *as_list(keep)],
            codebook=codebook,
            language=language,
            same_people=same_people,
        )
    people, answers = export.people, export.answers
    people["rule"] = exclusions.first_rule(people, rules)
    ratings, _ = to_ratings(people, answers, group_by, keep)
    exclusions.count_exclusions(people, answers, study, group_by)  # for its note
    return ratings


def read_submissions(
    files: Paths,
    study: Study,
    items: pd.DataFrame,
    *,
    keep: Sequence[str] = (),
    codebook: str | Path = "",
    language: str = "en",
    task: str = "",
    same_people: bool | None = None,
) -> Export:
    """Read everyone's answers, before any exclusion rule. Notes point out what looks wrong.

    Parameters
    ----------
    files : str, Path or list of them
        Exports from survey tools, or folders of them. With none, the tables are empty.
    study : Study
        The design.
    items : DataFrame
        The ``story``, ``language`` and ``text`` of what people read. If empty, any story will do.
    keep, codebook, language, same_people
        As for `read_people`. Name a column to group by in `keep` too.
    task : str, optional
        A task outside the design that every rating is of, such as ``"valence"``.

    Returns
    -------
    Export
        ``people`` has a row for each submission: ``participant`` and ``account`` (pseudonyms),
        ``language``, ``source``, ``place`` (file and row), ``answered``, ``seconds``, ``list``,
        ``age``, ``gender``, and as 1 or 0 ``finished``, ``attention_passed``, ``consented``,
        ``preview``, ``withdrew``, ``screened_out`` and ``rejected``. What the files do not say is
        missing. ``answered_in_all`` also counts fillers and practice, ``share_same`` is the share
        of those answers that are the commonest, and ``share_right`` the share of the analysed ones
        that agree with the key. ``answers`` has ``entry`` (a row of ``people``), ``story``,
        ``condition``, ``task``, ``repeat``, ``raw``, ``value`` (from ``low`` to ``high``),
        ``rating`` (0 to 1), the design's factors and any ``position``. ``set_aside`` logs the rows
        that gave no new rating, and ``formats`` names the tools.

    Examples
    --------
    >>> from ironylab import readers, stories
    >>> design = il.load_study(cases / "study.yml")
    >>> export = readers.read_submissions(cases / "clean.csv", design, stories.build_texts(design))
    >>> export.people["answered"].tolist()
    [6, 6, 6, 6, 6, 6]
    """
    kept = [name for name in as_list(keep) if name and plain(name) != "language"]
    if not files:
        if kept:
            raise StudyError(
                f"The column {kept[0]} must come from people's files; name them with --humans."
            )
        return Export.empty()
    stories = list(items["story"].unique())
    export = read_export(files, study, stories, language, task, codebook, kept, same_people)
    refuse_other_texts(export, study, items)
    refuse_mixed_wordings(export, list(map(plain, kept)))
    export.answers = with_levels(export.answers, study)
    if not task:
        export.remarks += remarks.doubts(export, study, items)
    for remark in export.remarks:
        note(remark)
    return export


def to_ratings(
    people: pd.DataFrame, answers: pd.DataFrame, group_by: str = "", keep: Sequence[str] = ()
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Join submissions and their answers into ratings tables, with their panels named.

    Parameters
    ----------
    people : DataFrame
        From `read_submissions`, with a column ``rule``: why each is left out, or missing.
    answers : DataFrame
        From `read_submissions`.
    group_by, keep
        As for `read_people`.

    Returns
    -------
    ratings, excluded : DataFrame
        The ratings of those who stay, as `read_people` gives them, and those of the others, with
        their ``rule``. Previews are in neither; nor is anyone who withdrew, did not consent, or
        was screened out or rejected.

    Examples
    --------
    >>> from ironylab import readers, stories
    >>> design = il.load_study(cases / "study.yml")
    >>> export = readers.read_submissions(cases / "clean.csv", design, stories.build_texts(design))
    >>> judged = export.people.assign(rule=["too fast", None, None, None, None, None])
    >>> [len(table) for table in readers.to_ratings(judged, export.answers)]
    [30, 6]
    """
    if len(people) and people["rule"].notna().all():
        raise StudyError(
            f"Every participant was excluded ({exclusions.tally(people)}); see the limits in "
            "study.yml. For a quick trial, set min_seconds to 0 (-p min_seconds 0)."
        )
    people = people[~people["rule"].isin(exclusions.NOT_PARTICIPANTS)].astype({"rule": str})
    extra = list(dict.fromkeys(plain(name) for name in as_list(keep) if plain(name) != "language"))
    group_by = group_by or ("group" if "group" in extra else "")
    groups = groups_of(people, answers, group_by)
    if groups is not None:
        if plain(group_by) != "group" and "group" in extra:
            raise StudyError(
                f"The groups are those of {group_by}; rename the column group to keep it."
            )
        if groups.nunique() > MOST_GROUPS:
            raise StudyError(
                f"The column {plain(group_by)} has {groups.nunique()} values "
                f"({listing(groups.unique(), 4)}), and there may be {MOST_GROUPS} groups; for a "
                "covariate, use --keep."
            )
        people = people.assign(group=groups)
        extra = list(dict.fromkeys(["group", *extra]))
    extra += [name for name in answers if name not in [*extra, *NOT_CARRIED, *RATING_COLUMNS]]
    if people["list"].notna().any() and "list" not in extra:
        extra.append("list")
    personal = [name for name in extra if name not in answers]
    about = people[["participant", "source", "language", "rule", *personal]]
    rows = answers.join(about.rename(columns={"participant": "rater"}), "entry", "inner")
    rows["missing_reason"] = np.where(rows["rating"].isna(), "not answered", "")
    rows = with_panels(rows, "human", "raw", *extra, "rule")
    stay = rows["rule"].isna()
    return rows[stay].drop(columns="rule").reset_index(drop=True), rows[~stay]
