"""Numbers and names as they should read in a sentence or a table."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import pandas as pd

__all__ = ["count", "estimate", "listing", "number", "p_value", "verdict"]


@lru_cache(maxsize=1 << 14)
def plain(name: str) -> str:
    """A name without its case, spacing and punctuation: 'Grade 3 ' and 'grade_3' are one."""
    return re.sub(r"[\W_]+", "_", unicodedata.normalize("NFKC", name).casefold()).strip("_")


def escape(text: str) -> str:
    """Text that Markdown will show as it is."""
    return re.sub(r"[\\`*_\[\]<>$#|~&]", lambda m: f"&#{ord(m[0])};", " ".join(text.split()))


def listing(items: Iterable[Any], most: int = 8) -> str:
    """Join `items` with commas and "and". Beyond `most` of them, the rest are counted.

    Examples
    --------
    >>> from ironylab import prose
    >>> prose.listing("abcde", most=3)
    'a, b and 3 more'
    """
    names = [str(item) for item in items]
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]])) or "none"


def count(n: int, singular: str, plural: str = "") -> str:
    """Write `n` with its noun: the `singular`, or the `plural`, which by default adds an s.

    Examples
    --------
    >>> from ironylab import prose
    >>> prose.count(1200, "story", "stories")
    '1,200 stories'
    """
    return f"{n:,} {singular if n == 1 else plural or singular + 's'}"


def number(value: float, digits: int = 2) -> str:
    """Write a `value` to so many `digits`, with a true minus sign; a missing one is a dash.

    Examples
    --------
    >>> from ironylab import prose
    >>> prose.number(-0.504)
    '−0.50'
    """
    return "–" if pd.isna(value) else f"{value:z.{digits}f}".replace("-", "−")


def interval(low: float, high: float) -> str:
    return "no interval" if pd.isna(low) else f"95% CI {number(low)} to {number(high)}"


def estimate(value: float, low: float, high: float) -> str:
    """Write a `value` with its 95% interval, from `low` to `high`.

    Examples
    --------
    >>> from ironylab import prose
    >>> prose.estimate(1.46, 0.5, 2.42)
    '1.46 (95% CI 0.50 to 2.42)'
    """
    return f"{number(value)} ({interval(low, high)})"


def verdict(low: float, high: float, above: str, below: str, unclear: str) -> str:
    """Choose words by where an interval from `low` to `high` lies: `above` zero, `below` it, or
    across it, which is `unclear`.

    Examples
    --------
    >>> from ironylab import prose
    >>> prose.verdict(-0.1, 0.4, "higher", "lower", "inconclusive")
    'inconclusive'
    """
    return above if low > 0 else below if high < 0 else unclear


def p_value(p: float) -> str:
    """Write `p` as journals do.

    Examples
    --------
    >>> from ironylab import prose
    >>> prose.p_value(0.0312)
    'p = .031'
    """
    if pd.isna(p):
        return "no test"
    return "p < .001" if p < 0.001 else f"p = {p:.3f}".replace("0.", ".")


def formatted(table: pd.DataFrame, digits: int = 2) -> pd.DataFrame:
    """Every cell as rounded text, with a named index as columns and plain headings."""
    table = table.reset_index() if any(table.index.names) else table

    def cell(value: Any, column: str) -> str:
        if pd.isna(value):
            return "–"
        if column in ("p", "p_fdr"):
            return p_value(value).removeprefix("p ").removeprefix("= ")
        return number(value, digits) if isinstance(value, float) else str(value)

    cells = {str(c): [cell(value, str(c)) for value in table[c]] for c in table}
    return pd.DataFrame(cells).rename(columns=_heading)


def _heading(name: str) -> str:
    symbols = {"d prime": "d′", "kappa": "κ", "delta": "Δ", "ci": "CI", "se": "SE", "auc": "AUC"}
    symbols["f"] = "F"
    words = name.replace("_", " ")
    return re.sub(rf"\b({'|'.join(symbols)})\b", lambda word: symbols[word[0]], words)


def credit(*sources: pd.DataFrame | str) -> str:
    """Where data come from, in a line: from tables with panel and source, or as plain text."""
    lines = [source for source in sources if isinstance(source, str)]
    if tables := [source for source in sources if isinstance(source, pd.DataFrame)]:
        panels = pd.concat(table[["source", "panel"]] for table in tables).drop_duplicates()
        heads = {"simulated": "Simulated, not evidence", "collected": "Collected, real answers"}
        for source, rows in panels.groupby("source"):
            names = "; ".join(rows["panel"]) if len(rows) <= 3 else count(len(rows), "panel")
            lines.insert(0, f"{heads.get(source, source.title())}: {names}")
    return ". ".join(lines) + "."


def are_numbers(cells: Iterable[Any]) -> bool:
    """Whether a column of formatted cells holds numbers, and so lines up on the right."""
    return all(re.fullmatch(r"[−–<\d.,% ]*", str(cell)) for cell in cells)
