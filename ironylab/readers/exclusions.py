"""Who is left out, and why."""

from collections.abc import Callable, Mapping

import pandas as pd

from ironylab.errors import note
from ironylab.prose import listing
from ironylab.readers.covariates import groups_of
from ironylab.readers.submissions import LOG
from ironylab.study import Study

type Rule = Callable[[pd.DataFrame], pd.Series]

# The ratings of people left out under these rules are in no table, not even the excluded ones'.
NOT_PARTICIPANTS = ["preview", "withdrew", "no consent", "screened out", "rejected"]
# Rules that a researcher counts on, and the column without which each leaves nobody out.
NEEDS = {
    "unfinished": "finished",
    "too fast": "seconds",
    "failed attention check": "attention_passed",
}


def exclusion_rules(
    study: Study, min_seconds: float | None = None, keep_rejected: bool = False
) -> dict[str, Rule]:
    """Give the rules by which submissions are left out, by name and in order.

    Parameters
    ----------
    study : Study
        The design, whose ``exclusions`` set the limits.
    min_seconds : float, optional
        The shortest sitting allowed, in place of the design's.
    keep_rejected : bool, default False
        Keep the people whom you rejected on Prolific.

    Returns
    -------
    dict
        Each rule is a function of the table ``people`` of `readers.read_submissions`, and is true
        for the rows that it leaves out. A fact that the files do not give leaves nobody out.

    Examples
    --------
    >>> design = il.load_study(cases / "study.yml")
    >>> rules = il.exclusion_rules(design)
    >>> rules["the pilot"] = lambda people: people["participant"] == "P1"
    >>> il.read_people(cases / "clean.csv", design, rules=rules)["rater"].nunique()
    5
    """
    limits = study.limits(min_seconds)
    rules: dict[str, Rule] = {
        "preview": lambda people: people["preview"] == 1,
        "withdrew": lambda people: people["withdrew"] == 1,
        "no consent": lambda people: people["consented"] == 0,
        "screened out": lambda people: people["screened_out"] == 1,
        "rejected": lambda people: people["rejected"] == 1,
        "unfinished": lambda people: people["finished"] == 0,
        "too fast": lambda people: people["seconds"] < limits.min_seconds,
        "straight-lining": lambda people: (
            (people["share_same"] > limits.max_same_answer)
            & (people["share_right"] <= limits.max_same_answer)  # nobody goes for being right
            & (people["answered_in_all"] >= limits.min_answers)
        ),
        "failed attention check": lambda people: people["attention_passed"] == 0,
        "duplicate": lambda people: sat_before(people),
        "no answers": lambda people: people["answered"] == 0,
    }
    if keep_rejected:
        del rules["rejected"]
    return rules


def sat_before(people: pd.DataFrame) -> pd.Series:
    """Whether each submission is by someone who had finished one, and so knew the stories."""
    done = people[(people["finished"] != 0) & (people["preview"] != 1)]
    person = done["account"].fillna(done["participant"])
    again = person.duplicated() | done["participant"].duplicated()
    return again.reindex(people.index, fill_value=False)


def first_rule(people: pd.DataFrame, rules: Mapping[str, Rule]) -> pd.Series:
    """Name the first rule that leaves each submission out.

    Parameters
    ----------
    people : DataFrame
        From `read_submissions`.
    rules : dict
        From `il.exclusion_rules`, with any changes of yours.

    Returns
    -------
    Series
        Categorical, with the rules in order. It is missing for those who stay.

    Examples
    --------
    >>> from ironylab import readers
    >>> times = pd.DataFrame({"seconds": [20, 400]})
    >>> readers.first_rule(times, {"hasty": lambda people: people["seconds"] < 60}).tolist()
    ['hasty', nan]
    """
    first = pd.Series(pd.Categorical([None] * len(people), list(rules)), people.index)
    for name, rule in rules.items():
        caught = pd.Series(rule(people), people.index).eq(True)
        first[caught & first.isna()] = name
    return first


def count_exclusions(
    people: pd.DataFrame, answers: pd.DataFrame, study: Study, group_by: str = ""
) -> pd.DataFrame:
    """Count whom each rule left out in each group. For real people, a note gives the totals.

    A rule that takes many from one group and few from another can make a difference, or hide one.

    Parameters
    ----------
    people, answers : DataFrame
        From `read_submissions`. ``people`` needs the column ``rule`` of `first_rule`.
    study : Study
        The design. People who met different levels of a ``between`` factor are different groups.
    group_by : str, optional
        A kept column that also tells groups apart, as language does.

    Returns
    -------
    DataFrame
        ``source``, ``group``, ``rule``, the number ``excluded`` by it, the number that the group
        ``submitted``, and whether the files let the rule be ``checked``.

    Examples
    --------
    >>> from ironylab import readers, stories
    >>> design = il.load_study(cases / "study.yml")
    >>> export = readers.read_submissions(cases / "clean.csv", design, stories.build_texts(design))
    >>> export.people["rule"] = readers.first_rule(export.people, il.exclusion_rules(design))
    >>> readers.count_exclusions(export.people, export.answers, design)["excluded"].sum().item()
    0
    """
    groups = [people["source"], _groups(people, answers, study, group_by)]
    caught = pd.get_dummies(people["rule"]).groupby(groups)
    counts = caught.sum().rename_axis(columns="rule").stack().reset_index(name="excluded")
    counts = counts.join(caught.size().rename("submitted"), on=["source", "group"])
    unchecked = [rule for rule, column in NEEDS.items() if people[column].isna().all()]
    counts["checked"] = ~counts["rule"].isin(unchecked)
    if counts["excluded"].any() and people["source"].ne("simulated").any():
        note(_left_out(people, groups[1]))
    return counts


def _groups(people: pd.DataFrame, answers: pd.DataFrame, study: Study, group_by: str) -> pd.Series:
    if "group" in people:  # which makes panels once it is kept
        group_by = group_by or "group"
    traits = answers.groupby("entry")[study.between].first().reindex(people.index)
    traits = traits.assign(group=groups_of(people, answers, group_by), language=people["language"])
    traits = traits.loc[:, traits.nunique() > 1].fillna("not given")
    names = [", ".join(values) or "all" for values in traits.to_numpy()]
    return pd.Series(names, people.index, name="group")


def tally(people: pd.DataFrame) -> str:
    caught = people["rule"].value_counts(sort=False)
    return listing((f"{rule}: {n}" for rule, n in caught.items() if n), 12)


def _left_out(people: pd.DataFrame, groups: pd.Series) -> str:
    said = f"Left out {people['rule'].count()} of {len(people)} submissions ({tally(people)})."
    if groups.nunique() == 1:
        return said
    each = [f"{name}: {own.count()} of {len(own)}" for name, own in people["rule"].groupby(groups)]
    return f"{said} By group, {'; '.join(each)}."


def note_unchecked(counts: pd.DataFrame) -> None:
    """Say which rules could leave nobody out, since the files lack their column.

    Parameters
    ----------
    counts : DataFrame
        From `count_exclusions`.

    Examples
    --------
    >>> from ironylab import readers
    >>> readers.note_unchecked(pd.DataFrame({"rule": ["too fast"], "checked": [False]}))
    """
    unchecked = counts.loc[~counts["checked"], "rule"].unique()
    if len(unchecked):
        lacking = listing(f"{rule} (column {NEEDS[rule]})" for rule in unchecked)
        note(f"Not checked, since the files lack the column: {lacking}.")


def exclusion_log(people: pd.DataFrame) -> pd.DataFrame:
    """List everyone who is left out, with the evidence and its place in the files.

    Parameters
    ----------
    people : DataFrame
        From `read_submissions`, with a column ``rule``.

    Returns
    -------
    DataFrame
        ``rater``, ``source``, ``rule`` and ``detail``, in the order of the rules.

    Examples
    --------
    >>> from ironylab import readers, stories
    >>> design = il.load_study(cases / "study.yml")
    >>> export = readers.read_submissions(cases / "clean.csv", design, stories.build_texts(design))
    >>> readers.exclusion_log(export.people.assign(rule="the pilot"))["detail"][0]
    'file 1, row 2: 6 answers'
    """
    gone = people.dropna(subset="rule").sort_values("rule", kind="stable")
    took = gone["seconds"].map(" in {:g} s".format, na_action="ignore").astype(str).fillna("")
    detail = gone["place"] + ": " + gone["answered"].astype(str) + " answers" + took
    return gone.assign(rater=gone["participant"], rule=gone["rule"].astype(str), detail=detail)[LOG]
