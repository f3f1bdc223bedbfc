"""Which texts did people read, and in which wording? A log, a codebook or an export may say."""

from collections import defaultdict
from collections.abc import Sequence

import pandas as pd

from ironylab.errors import StudyError
from ironylab.files.project import ROOT
from ironylab.prose import count, listing
from ironylab.readers.exports import read_export
from ironylab.readers.source import squeezed
from ironylab.readers.submissions import Export
from ironylab.stories.build import build_texts
from ironylab.study import EDITIONS, Study
from ironylab.survey.questionnaire import WORDING, text_id

# Older logs name only their questionnaire. These are the ids of ours, by edition and language:
# the main study's and the validation study's.
QUESTIONNAIRES = {
    (1, "en"): {"cb013f93a2db", "833b3df0ac9e"},
    (1, "zh"): {"432e776fa44d", "9442797ef2be"},
    (2, "en"): {"ece502436489", "bed852174a99"},
    (2, "zh"): {"33b5b443dfc9", "54e7ec3ae6b3"},
}


def _edition(study: Study, number: int) -> pd.DataFrame:
    return build_texts(study.model_copy(update={"stories": ROOT / EDITIONS[number]}))


def _ids(items: pd.DataFrame) -> set[str]:
    return set(map(text_id, items["text"]))


def _texts_read(export: Export, study: Study) -> set[str]:
    texts = {name for name in export.texts if name.startswith("text-")}
    if texts or not study.edition:
        return texts
    ours = pd.concat(_edition(study, number).assign(edition=number) for number in EDITIONS)
    named = [key for key, ids in QUESTIONNAIRES.items() if ids & export.texts]
    # A tool drops the line breaks of a story that it quotes, so only the letters are compared.
    letters, headings = ours["text"].map(squeezed), squeezed(export.headings)
    telling = ours["edition"].groupby(letters.to_numpy()).transform("nunique") == 1
    quoted = telling & letters.map(lambda text: text in headings)
    return _ids(ours[quoted | ours.set_index(["edition", "language"]).index.isin(named)])


def _edition_with(texts: set[str], study: Study) -> int | None:
    """The edition of our stories that has all these texts; the design's own, if it does."""
    numbers = [study.edition, *EDITIONS] if texts and study.edition else []
    return next((number for number in numbers if texts <= _ids(_edition(study, number))), None)


def edition_read(files: Sequence[str], study: Study, codebook: str = "") -> int | None:
    """The edition of our stories that the people in these files read, if the files tell."""
    export = read_export(files, study, [], codebook=codebook, same_people=False)
    return _edition_with(_texts_read(export, study), study)


def refuse_other_texts(export: Export, study: Study, items: pd.DataFrame) -> None:
    """Stop if people read other texts than `items`, which the models read."""
    texts = _texts_read(export, study)
    if items.empty or not (others := texts - _ids(items)):
        return
    if number := _edition_with(texts, study):
        raise StudyError(
            f"These people read edition {number} of the stories, and this analysis has other "
            f"texts. Give --edition {number} and another --out (in Python, "
            f"il.load_study(edition={number}))."
        )
    raise StudyError(
        f"These people read {count(len(others), 'text')} that the stories do not have. Give the "
        "stories as they were when the questionnaire was written, with --stimuli or in the "
        "design. People who read different versions need a run each."
    )


def refuse_mixed_wordings(export: Export, kept: Sequence[str]) -> None:
    """Stop if one language had several wordings, unless the column that names them is kept."""
    if WORDING in kept:
        return
    by_language = defaultdict(set)
    for name in "+".join(export.wordings).split("+"):
        by_language[name.rpartition("-")[0]].add(name)
    for names in by_language.values():
        if len(names) > 1:
            raise StudyError(
                f"These people may have had different wordings ({listing(sorted(names))}). If the "
                "ends of a scale or the `about` questions changed, the same answer means different "
                f"things. Give --group-by {WORDING} to keep them apart, or --keep {WORDING} to "
                "pool them (in Python, group_by= or keep=). A questionnaire's folder has any old "
                "wording in earlier/."
            )
