"""What the shared R script must know to repeat each of step 05's main fits."""

import re
from typing import NamedTuple

import pandas as pd

from ironylab.analysis.formula import Formula, Variable, check_formula
from ironylab.analysis.mixed import level_orders
from ironylab.report.results import Results, Row
from ironylab.report.wording import by, is_main_fit
from ironylab.stats.mixed import TESTED
from ironylab.study import Study

FIT = ["analysis", "estimator", "panel", "against", "task", "formula"]


class Refit(NamedTuple):
    saved: Row  # its first row in mixed_models.csv
    formula: str  # in the shared table's names
    columns: list[str]  # those that the formula uses, by their names in the ratings
    panels: list[str]
    levels: dict[str, list[str]]  # the values that its rows have, in their order as levels
    summed: list[str]


def refits(
    results: Results, ratings: pd.DataFrame, study: Study, names: dict[str, str]
) -> list[Refit]:
    """The sound linear and binomial fits: those of real raters, if there are any."""
    rows = []
    for row in results["mixed_models"]:
        if row["status"] in TESTED and is_main_fit(row) and row["estimator"] != "ordinal":
            rows.append(row)
    real = [row for row in rows if "simulated" not in row["source"]]
    orders = level_orders(ratings, ratings, study, results.reference)
    return [_refit(fit[0], ratings, orders, names) for fit in by(real or rows, *FIT)]


def _refit(
    saved: Row, ratings: pd.DataFrame, orders: dict[str, list], names: dict[str, str]
) -> Refit:
    formula = check_formula(saved["formula"])
    panels = [panel for panel in [saved["against"], *saved["panel"].split("; ")] if panel]
    levels = {"task": saved["task"].split("; "), "panel": panels}
    if saved["analysis"] == "own":
        panels.sort(key=orders["panel"].index)
    levels["condition"] = sorted(saved["conditions"].split("; "), key=orders["condition"].index)
    texts = ratings.select_dtypes("str")
    for column, _ in formula.predictors:
        # The script must not list people's or stories' names, which are changed for sharing.
        if column in texts and column not in (*levels, "rater", "story"):
            present = set(texts[column].dropna()) - {""}
            wanted = dict.fromkeys([*orders.get(column, []), *sorted(present)])
            levels[column] = [level for level in wanted if level in present]

    summed = re.findall(r"(\w+): sum", str(saved["coding"]))
    columns = [variable.column for variable in [*formula.predictors, *formula.units]]
    if formula.response.column != "answer":  # which, left of the ~, is always ours
        columns.append(formula.response.column)
    return Refit(
        saved,
        _rewritten(formula, names, texts.columns),
        columns,
        panels,
        {names.get(column, column): values for column, values in levels.items()},
        [names.get(column, column) for column in summed],
    )


def _rewritten(formula: Formula, names: dict[str, str], texts: pd.Index) -> str:
    def written(variable: Variable) -> str:
        name = names.get(variable.column, variable.column)
        if not re.fullmatch(r"[A-Za-z][\w.]*", name) or name in ("repeat", "next", "function"):
            name = "`" + name.replace("\\", "\\\\") + "`"
        # To R, text and what follows a bar are factors already; factor() would drop contrasts.
        if variable.column in texts or variable in set(formula.units) - set(formula.predictors):
            return name
        return str(variable._replace(column=name))

    response = formula.response
    left = str(response) if response.column == "answer" else written(response)
    right = " ".join(written(t) if isinstance(t, Variable) else t for t in formula.terms)
    return f"{left} ~ {right}".replace("( ", "(").replace(" )", ")").replace(" : ", ":")
