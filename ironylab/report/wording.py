"""Fill the templates that hold every generated sentence. They select rows, and compute nothing."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import jinja2
import pandas as pd
from markupsafe import Markup

from ironylab import prose
from ironylab.errors import note
from ironylab.ratings import LANGUAGES
from ironylab.report.results import Results, Row


class Wording:
    """The sentences about some results, as HTML."""

    def __init__(self, results: Results) -> None:
        self.templates = jinja2.Environment(
            loader=jinja2.PackageLoader("ironylab.report"),
            undefined=jinja2.StrictUndefined,
            autoescape=True,
            trim_blocks=True,
        )
        self.templates.filters.update(
            where=where, by=by, distinct=distinct, number=prose.number, counted=prose.count
        )
        self.templates.tests.update(
            known=is_known, numbers=prose.are_numbers, has_part=has_part, main_fit=is_main_fit
        )
        self.templates.globals.update(
            tables=results,
            settings=results.settings,
            design=results.design,
            raters=results.raters,
            ratings=results.ratings,
            edition=results.edition,
            languages=LANGUAGES,
        )

    def render(self, template: str, **values: Any) -> str:
        return self.templates.get_template(template).render(values)

    def passage(self, name: str) -> Markup:
        """The paragraphs of a template: "answer", "methods" or "tables"."""
        return _tidy(partial(self.render, f"{name}.html"), f"the {name}")

    def findings(self, tables: Iterable[str]) -> Markup:
        """What these tables show. findings.html has a macro for each table that it speaks of."""
        macros = vars(self.templates.get_template("findings.html").module)
        passages = [_tidy(macros[name], f"{name}.csv") for name in tables if name in macros]
        return Markup().join(passages)


def _tidy(write: Callable[[], str], what: str) -> Markup:
    try:
        text = write()
    except jinja2.UndefinedError as error:  # an edited notebook may save other columns
        note(f"The report cannot put {what} into words, since a column is missing ({error}).")
        return Markup()
    # Templates break their lines freely, even before a comma or a full stop.
    text = " ".join(text.split())
    return Markup(re.sub(r" (?=[,.;][ <])", "", text))


def where(rows: Iterable[Row], **wanted: Any) -> list[Row]:
    """The rows that have these values."""
    return [row for row in rows if all(row.get(name) == wanted[name] for name in wanted)]


def by(rows: Iterable[Row], *columns: str) -> list[list[Row]]:
    """The rows in groups that agree in these columns. Unlike Jinja's groupby, it does not sort."""
    groups: dict[tuple[str, ...], list[Row]] = {}
    for row in rows:
        key = tuple(str(row.get(name)) for name in columns)
        groups.setdefault(key, []).append(row)
    return list(groups.values())


def distinct(rows: Iterable[Row], column: str) -> list[Any]:
    """A column's values, each once and in order, less the empty ones."""
    values = dict.fromkeys(row.get(column) for row in rows)
    return list(filter(is_known, values))


def is_known(value: Any) -> bool:
    return pd.notna(value) and value != ""


def has_part(term: str, name: str) -> bool:
    """Whether a model's term, such as "ground:panel", involves this variable."""
    return name in term.split(":")


def is_main_fit(row: Row) -> bool:
    """Step 05 also makes fits that only stand beside its main ones, or beside the paper's."""
    beside = row["estimator"] in ("fractional", "penalised")
    return not beside and not str(row["formula"]).startswith("log_odds ~")
