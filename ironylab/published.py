"""The numbers that the papers print, from data/published. All but `table` are Guo et al.'s."""

import pandas as pd

from ironylab.errors import StudyError
from ironylab.files.project import ROOT
from ironylab.prose import listing
from ironylab.study import Study

__all__ = ["coefficients", "lie_effects", "means", "table", "table3", "text_values"]

FOLDER = ROOT / "data" / "published"
KINDS = {"human": "human", "llm": "model"}


def table(name: str) -> pd.DataFrame:
    """Read one of the papers' tables.

    Parameters
    ----------
    name : str
        A file of ``data/published``, without ``.csv``.

    Returns
    -------
    DataFrame
        The file's columns, with ``where`` (the table or section) and ``source`` ("published").

    Examples
    --------
    >>> from ironylab import published
    >>> len(published.table("guo_table2_gee"))
    50
    """
    if not (file := FOLDER / f"{name}.csv").is_file():
        known = listing(sorted(each.stem for each in FOLDER.glob("*.csv")), 20)
        raise StudyError(f"There is no published table '{name}'; they are {known}.")
    return pd.read_csv(file).rename(columns={"source": "where"}).assign(source="published")


def table3() -> pd.DataFrame:
    """Read Table 3, of signal detection.

    Returns
    -------
    DataFrame
        A row for each ``task`` and ``group`` (Human, or a model), with ``kind``, ``n_signal``,
        ``n_noise``, ``hit_rate``, ``false_alarm_rate``, ``d_prime`` and ``criterion``.

    Examples
    --------
    >>> from ironylab import published
    >>> published.table3().query("task == 'irony' and kind == 'human'")["d_prime"].item()
    1.42
    """
    rows = table("guo_table3_sdt")
    return rows.assign(kind=rows["group"].map(lambda g: "human" if g == "Human" else "model"))


def text_values(*quantities: str) -> pd.DataFrame:
    """Read the numbers in the running text.

    Parameters
    ----------
    *quantities : str
        Those wanted, such as ``"accuracy_percent"``. By default, all.

    Returns
    -------
    DataFrame
        ``quantity``, ``task``, ``group``, ``kind``, ``condition`` and ``value``; for a coefficient
        also ``se``, ``z`` and ``p`` as printed.

    Examples
    --------
    >>> from ironylab import published
    >>> published.text_values("n_valid")["value"].item()
    300.0
    """
    rows = table("guo_text_values")
    rows["kind"] = rows["group"].map(KINDS)
    return rows[rows["quantity"].isin(quantities)] if quantities else rows


def means(design: Study) -> pd.DataFrame:
    """Give the few mean ratings that are printed. A printed range counts as its midpoint.

    Parameters
    ----------
    design : Study
        Only its tasks and conditions are kept.

    Returns
    -------
    DataFrame
        ``task``, ``kind``, ``condition`` and ``value`` (0 to 1).

    Examples
    --------
    >>> from ironylab import published
    >>> published.means(study).query("condition == 'explicit_lie'")["value"].tolist()
    [0.75, 0.91]
    """
    rows = text_values("mean_rating", "mean_rating_min", "mean_rating_max")
    spans = {"baseline": [design.baseline], "grades_2_to_4": [f"grade_{g}" for g in range(2, 5)]}
    rows = rows.assign(condition=rows["condition"].map(lambda c: spans.get(c, [c])))
    rows = rows.explode("condition")
    rows = rows[rows["condition"].isin(design.conditions) & rows["task"].isin(design.tasks)]
    return rows.groupby(["task", "kind", "condition"], as_index=False)["value"].mean()


def coefficients() -> pd.DataFrame:
    """Give the mixed models' printed coefficients.

    Returns
    -------
    DataFrame
        ``task``, ``condition``, ``term`` (``condition:llm`` for an interaction), ``estimate`` in
        log-odds, ``se`` where it is printed, and ``source``.

    Examples
    --------
    >>> from ironylab import published
    >>> published.coefficients().query("term == 'explicit_lie'")["estimate"].tolist()
    [2.18, -2.21]
    """
    rows = text_values("glmm_main", "glmm_interaction").dropna(subset="value")
    term = rows["condition"].where(rows["quantity"] == "glmm_main", rows["condition"] + ":llm")
    return rows.assign(term=term, estimate=rows["value"])[
        ["task", "condition", "term", "estimate", "se", "source"]
    ]


def lie_effects() -> pd.DataFrame:
    """Give the explicit lie's effects, the only ones that are printed for both groups and tasks.

    Returns
    -------
    DataFrame
        A row for each ``kind``, human and model, with the change in ``intent`` and in ``irony``
        from the baseline, in log-odds.

    Examples
    --------
    >>> from ironylab import published
    >>> published.lie_effects()["irony"].to_dict()
    {'human': -2.21, 'model': -0.83}
    """
    rows = text_values("glmm_main", "glmm_total_effect").query("condition == 'explicit_lie'")
    return rows.pivot_table("value", "kind", "task")
