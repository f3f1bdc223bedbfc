"""Whether the texts differ only as the design declares, and mean what was intended."""

from collections.abc import Iterator, Mapping

import pandas as pd

from ironylab.errors import note
from ironylab.prose import count, listing
from ironylab.stories import textdiff
from ironylab.stories.build import OURS
from ironylab.stories.stimuli import OUR_FILES, fingerprint
from ironylab.study import Study

CHECKS = ["language", "story", "condition", "check", "passed"]


def changes_as_declared(kind: str, baseline: str, text: str) -> bool:
    """A new outcome keeps the first and last sentences, a new hearer all but the last sentence,
    and an addition takes nothing away."""
    old, new = textdiff.sentences(baseline), textdiff.sentences(text)
    if kind == "outcome":
        return old != new and (old[0], old[-1]) == (new[0], new[-1])
    if kind == "hearer":
        return old[:-1] == new[: len(old) - 1] and old[-1] != new[-1]
    return textdiff.only_adds(baseline, text)


def check_variant(name: str, texts: Mapping[str, str], study: Study) -> Iterator[tuple[str, bool]]:
    """The checks of one condition's text, given one story's texts by condition."""
    condition, text, baseline = study.conditions[name], texts[name], texts.get(study.baseline)
    if baseline and name != study.baseline:
        yield "same remark", textdiff.remark(text) == textdiff.remark(baseline)
    if baseline and condition.changes:
        yield "differs only as declared", changes_as_declared(condition.changes, baseline, text)
    if condition.extends and condition.extends in texts:
        yield "only adds to its implicit twin", textdiff.only_adds(texts[condition.extends], text)


def blind_labels(items: pd.DataFrame, study: Study) -> pd.DataFrame:
    """Look up the model-labelled valence and motive of our texts. An edited text has none.

    Parameters
    ----------
    items : DataFrame
        The texts, from `build_texts`.
    study : Study
        The design.

    Returns
    -------
    DataFrame
        The columns of `items`, with ``fingerprint`` (of the text), ``grade``, ``question`` and
        ``label``: 1 to 7 for "valence", and 0 or 1 for "motive".

    Examples
    --------
    >>> from ironylab import stories
    >>> sorted(set(stories.blind_labels(stories.build_texts(study), study)["question"]))
    ['motive', 'valence']
    """
    files = [file.with_name("blind_labels.csv") for file in OUR_FILES]
    labels = pd.concat(pd.read_csv(file, dtype=str) for file in files)
    labels = labels[["fingerprint", "question", "label"]]
    labelled = items.assign(fingerprint=items["text"].map(fingerprint).astype(str)).merge(labels)
    grade = labelled["condition"].map(study.grades).astype(float)
    return labelled.assign(label=labelled["label"].astype(int), grade=grade)


def check_texts(items: pd.DataFrame, study: Study) -> pd.DataFrame:
    """Check that each text differs from its baseline only as declared. A note names failures.

    Parameters
    ----------
    items : DataFrame
        The texts, from `build_texts`.
    study : Study
        The design, whose conditions say what they change.

    Returns
    -------
    DataFrame
        ``language``, ``story``, ``condition``, ``check``, ``passed`` and ``source``.

    Examples
    --------
    >>> from ironylab import stories
    >>> bool(stories.check_texts(stories.build_texts(study), study)["passed"].all())
    True
    """
    checks: list[tuple] = []
    for (tongue, story), variants in items.groupby(["language", "story"]):
        texts = dict(zip(variants["condition"], variants["text"], strict=True))
        for name in texts:
            for check, passed in check_variant(name, texts, study):
                checks.append((tongue, story, name, check, passed))
    checks += _of_meaning(items, study)
    table = pd.DataFrame(checks, columns=CHECKS).astype({"passed": bool})
    for check, failed in table[~table["passed"]].groupby("check"):
        where = failed["story"] + " " + failed["condition"] + " (" + failed["language"] + ")"
        note(f"The check '{check}' fails for {listing(where)}.")
    return table.assign(source=listing(items["source"].unique()))


def _of_meaning(items: pd.DataFrame, study: Study) -> Iterator[tuple]:
    labelled = blind_labels(items, study)
    valence = labelled[labelled["question"] == "valence"].dropna(subset="grade")
    for (tongue, story), graded in valence.sort_values("grade").groupby(["language", "story"]):
        for name, step in zip(graded["condition"][1:], graded["label"].diff()[1:], strict=True):
            yield tongue, story, name, "worse than the grade before", step < 0
    for row in labelled[labelled["question"] == "motive"].itertuples():
        right = bool(row.label) == study.conditions[row.condition].lie
        yield row.language, row.story, row.condition, "motive in the lies only", right
    lies = [name for name, condition in study.conditions.items() if condition.lie]
    meant = items[items["condition"].isin([*study.grades, *lies]) & (items["source"] == OURS)]
    unlabelled = (~meant["text"].isin(labelled["text"])).sum()
    if unlabelled:
        note(f"Valence and motive are not checked for {count(unlabelled, 'new or edited text')}.")
