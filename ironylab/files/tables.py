"""Our own tables: written so that spreadsheets can safely open them, and read back unchanged."""

import re
from pathlib import Path
from typing import Any

import pandas as pd

from ironylab.files.project import replacing
from ironylab.files.text import APOSTROPHE, FORMULA

# These hold names, even where every name is a number.
TEXT_COLUMNS = ["panel", "rater", "story", "condition", "task", "group", "against", "item", "text"]
TEXT_COLUMNS += ["raw", "detail", "missing_reason", "status", "caveat", "wording"]
TEXT_COLUMNS += ["within", "contrast", "term"]
# A number as we write one. Anything else, such as 010 or +1, is somebody's name for something.
OUR_NUMBER = re.compile(r"-?(inf|(0|[1-9][0-9]*)(\.[0-9]+)?(e[-+][0-9]+)?)")
ANY_NUMBER = r"[-+]([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?\Z"
TRUTHS = {"True": True, "False": False}


def write_table(table: pd.DataFrame, path: Path, for_excel: bool = False) -> None:
    """UTF-8 CSV; `for_excel` adds the byte-order mark without which Excel garbles Chinese."""
    encoding = "utf-8-sig" if for_excel else "utf-8"
    safe = table.copy()
    for column in safe.select_dtypes(include=["str", "object"]):
        safe[column] = _substituted(safe[column], f"^(?={FORMULA})(?!{ANY_NUMBER})", "'")
    with replacing(path) as partial:
        safe.to_csv(
            partial, index=False, encoding=encoding, float_format="%.10g", lineterminator="\n"
        )


def rounded(table: pd.DataFrame, decimals: int) -> pd.DataFrame:
    """Without the last digits, in which processors differ. A p keeps as many significant digits."""
    table = table.copy()
    for name in table.select_dtypes("float"):
        if name in ("p", "p_fdr"):
            table[name] = table[name].map(lambda p: float(f"{p:.{decimals}g}"))
        else:
            table[name] = table[name].round(decimals) + 0.0  # which also turns −0 into 0
    return table


def read_table(path: Path) -> pd.DataFrame:
    """Read back what `write_table` wrote. Names such as 007 or NA stay text."""
    options: dict[str, Any] = {"keep_default_na": False, "na_values": [""], "low_memory": False}
    table = pd.read_csv(path, dtype="category", **options)
    if table.empty:  # nothing shows which columns hold numbers
        return table.astype({name: str if name in TEXT_COLUMNS else object for name in table})
    for name, cells in table.items():
        meanings = _as_written(pd.Series(cells.cat.categories), name in TEXT_COLUMNS)
        column = meanings.reindex(cells.cat.codes).set_axis(table.index)  # an empty cell is -1
        table[name] = column.fillna("") if column.dtype == "str" else column
    return table


def _as_written(texts: pd.Series, is_text: bool) -> pd.Series:
    """What the distinct cells of one column stand for."""
    if not is_text and all(map(OUR_NUMBER.fullmatch, texts)):
        return pd.to_numeric(texts)
    if not is_text and texts.isin(TRUTHS).all():
        return texts.map(TRUTHS)
    return _substituted(texts.astype(str), APOSTROPHE, "")


def _substituted(cells: pd.Series, pattern: str, new: str) -> pd.Series:
    """Most columns are a few names many times over, none of which needs it."""
    seen = [cell for cell in cells.drop_duplicates() if isinstance(cell, str)]
    changed = {cell: re.sub(pattern, new, cell) for cell in seen if re.search(pattern, cell)}
    return cells.mask(cells.isin(changed), cells.map(changed)) if changed else cells
