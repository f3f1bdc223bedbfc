"""From a checked formula and the trials to what R is given, and from R's terms back to words.

The formula is written anew from its parts, with plain names, so R never runs a user's text.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ironylab.analysis.formula import Formula, Variable
from ironylab.errors import StudyError
from ironylab.ratings import group_name

MOST_LEVELS = 100  # of a fixed factor; more is an identifier, or a number that was read as text
FUNCTIONS = {"log": np.log, "sqrt": np.sqrt}
# R's reserved words, and the columns that pymer4 and emmeans add to their tables.
TAKEN = """if else repeat while function for next break in TRUE FALSE NULL Inf NaN NA fitted resid
    hat cooksd fixed mu offset level weights rownames contrast estimate emmean prob response null
    mean se SE df p p_value statistic ci_low ci_high"""


@dataclass
class ModelFrame:
    """`formula`, `data` and `contrasts` are for R. The rest turns its answer back."""

    text: str  # the formula as the user wrote it
    formula: str = ""
    data: pd.DataFrame = field(default_factory=pd.DataFrame)
    contrasts: dict[str, str] = field(default_factory=dict)  # of each factor
    labels: dict[str, str] = field(default_factory=dict)  # by R's name of a column or level
    sizes: dict[str, float] = field(default_factory=dict)  # by what each number was divided

    def in_words(self, text: str) -> str:
        """R's name of a term, or its remark on one, in the user's names."""
        labels = self.labels | {"(Intercept)": "intercept"}
        names = "|".join(map(re.escape, sorted(labels, key=len, reverse=True)))
        return re.sub(rf"(?<!\w)({names})(?!\w)", lambda name: labels[name[0]], text)

    def restore(self, table: pd.DataFrame) -> pd.DataFrame:
        """Coefficients in the user's names and units."""
        numbers = ["estimate", "se", "ci_low", "ci_high"]
        table[numbers] = table[numbers].div(table["term"].map(self.size_of), axis=0)
        table[["term", "detail"]] = table[["term", "detail"]].map(self.in_words)
        return table

    def size_of(self, term: str) -> float:
        return float(np.prod([self.sizes.get(name, 1.0) for name in term.split(":")]))


def model_frame(
    formula: Formula,
    rows: pd.DataFrame,
    response: pd.Series,
    orders: dict[str, list],
    summed: Collection[str] = (),
    rescale: bool = False,
) -> ModelFrame:
    """`orders` gives the first levels of some factors; the others are sorted, as in R.

    With `rescale`, each number is divided by the power of ten that brings it below 10, since one in
    the thousands would fail lme4's checks through its units alone.
    """
    frame = ModelFrame(formula.text)
    left = _plain_name(formula.response.column, ())
    columns = {left: response}
    names: dict[Variable, str] = {}
    for variable in dict.fromkeys(formula.predictors + formula.units):
        values = transformed(variable, rows)
        if values.nunique() < 2:
            only = group_name(rows[variable.column].iloc[0])
            raise StudyError(
                f"The formula needs {variable.column} to vary, but here it is always '{only}'."
            )
        is_number = pd.api.types.is_float_dtype(values)
        as_predictor = names.get(Variable(variable.column))
        if not is_number and as_predictor in frame.contrasts:  # a factor that is a unit too
            names[variable] = as_predictor
            continue

        label = str(variable) if is_number else variable.column
        name = names[variable] = _plain_name(label, columns)
        frame.labels[name] = label
        if is_number:
            frame.sizes[name] = 10 ** np.floor(np.log10(values.abs().max())) if rescale else 1
            columns[name] = values / frame.sizes[name]
        elif variable in formula.predictors:
            columns[name] = _factor(values, label, orders.get(label, []))
            frame.contrasts[name] = "contr.sum" if label in summed else "contr.treatment"
            for k, level in enumerate(columns[name].cat.categories, 1):
                coefficient = f"{name}{k if label in summed else level}"
                frame.labels[coefficient] = level if label == "condition" else f"{label}[{level}]"
        else:
            columns[name] = values.astype(object).map(group_name).astype(str)

    if formula.response.transform in FUNCTIONS:  # R applies it, so that emmeans can undo it
        left = f"{formula.response.transform}({left})"
    right = " ".join(names[t] if isinstance(t, Variable) else t for t in formula.terms)
    frame.formula = f"{left} ~ {right}"
    frame.data = pd.DataFrame(columns).reset_index(drop=True)
    return frame


def _plain_name(label: str, used: Collection[str]) -> str:
    """A name that R reads as nothing but a name: log(my age) becomes log_my_age."""
    name = re.sub(r"[^A-Za-z0-9]+", "_", label).strip("_")
    name = name if name[:1].isalpha() else f"x{name}"
    while name in used or name in TAKEN.split():
        name += "_"
    return name


def transformed(variable: Variable, rows: pd.DataFrame) -> pd.Series:
    """A variable's values: floats if it is a number, and else a factor's levels."""
    values = rows[variable.column]
    is_number = pd.api.types.is_numeric_dtype(values)
    if variable.transform in ("factor", "ordered") or not (is_number or variable.transform):
        return values if isinstance(values.dtype, pd.CategoricalDtype) else values.astype(object)
    if not is_number:
        raise StudyError(f"{variable} needs numbers, and {variable.column} holds text.")
    values = values.astype(float)
    with np.errstate(all="ignore"):
        if variable.transform == "scale":
            values = (values - values.mean()) / (values.std() or 1)
        elif variable.transform:
            values = FUNCTIONS[variable.transform](values)
    bad = rows.loc[~np.isfinite(values), variable.column]
    if len(bad):
        raise StudyError(f"{variable} is no finite number where the column is {bad.iloc[0]:g}.")
    return values


def _factor(values: pd.Series, column: str, first: list) -> pd.Series:
    present = set(values.unique())
    if len(present) > MOST_LEVELS:
        raise StudyError(
            f"{column} has {len(present):,} values, too many for a fixed factor; "
            f"make it a number, or a random term: (1 | {column})."
        )
    if isinstance(values.dtype, pd.CategoricalDtype):
        first = [*first, *values.cat.categories]
    rest = sorted(present, key=lambda v: (0, v) if isinstance(v, int | float) else (1, str(v)))
    levels = dict.fromkeys(group_name(level) for level in [*first, *rest] if level in present)
    return values.astype(object).map(group_name).astype(pd.CategoricalDtype(list(levels)))
