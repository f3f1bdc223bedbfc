"""Models' answers that were got elsewhere, as a ratings table."""

from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pandas as pd

from ironylab.errors import note
from ironylab.files.text import use_encoding
from ironylab.ratings import group_name, with_levels, with_panels
from ironylab.readers.exports import Paths, read_export
from ironylab.stories.build import build_texts
from ironylab.study import Study


def read_models(
    files: Paths,
    study: Study,
    *,
    codebook: str | Path = "",
    language: str = "en",
    encoding: str = "",
    stories: Sequence[str] | None = None,
) -> pd.DataFrame:
    """Read models' answers that were got elsewhere.

    Parameters
    ----------
    files : str, Path or list of them
        Tables of rater, story, condition, task and rating, and if need be repeat, panel and
        language. A file's ratings run from 0 to 1, or lie on the design's scale. With one task,
        that column may be left out. The log-probabilities yes_lp and no_lp may stand for rating.
    study : Study
        The design.
    codebook : str or Path, optional
        For files in another layout: which column holds which rating, as for `read_people`. By
        default it is one that lies beside them.
    language : str, default "en"
        The language that the models read, unless their file says.
    encoding : str, optional
        That of files which are not Unicode. By default it is guessed.
    stories : list of str, optional
        The names allowed: by default the design's, and any if it has none.

    Returns
    -------
    DataFrame
        A row for each answer: ``panel``, ``kind``, ``source``, ``rater``, ``language``, ``story``,
        ``condition``, ``task``, ``repeat``, ``rating`` and ``missing_reason``.

    Examples
    --------
    >>> design = il.load_study(cases / "study.yml")
    >>> models = il.read_models(cases / "two-groups" / "models.csv", design)
    >>> len(models), set(models["kind"])
    (72, {'model'})
    """
    with use_encoding(encoding) if encoding else nullcontext():
        if stories is None:
            stories = list(build_texts(study, language=language)["story"].unique())
        export = read_export(
            files, study, list(stories), language, "", codebook, same_people=True, of_models=True
        )
    for remark in export.remarks:
        note(remark)
    if (export.set_aside["rule"] == "repeated rows").any():
        note("Counted once: rows of the models' ratings that repeat another.")
    models = export.people.rename(columns={"participant": "rater"})
    rows = export.answers.join(models[["rater", "source", "language", "panel"]], on="entry")
    rows["missing_reason"] = np.where(rows["rating"].isna(), "not given", "")
    ratings = with_panels(rows, "model")
    named = rows["panel"].map(group_name, na_action="ignore").astype(str)
    return with_levels(ratings.assign(panel=named.fillna(ratings["panel"])), study)
