"""Show text, tables and figures in a notebook, marked for the runner and the report."""

import base64
from typing import Any

import pandas as pd
from IPython.display import display

from ironylab.errors import Note, show_notes_with
from ironylab.prose import escape


def mark(content: dict[str, Any], role: str = "", **details: Any) -> None:
    display(content, raw=True, metadata={"ironylab": {"role": role, **details}} if role else {})


def sentences(*texts: str, lead: str = "") -> dict[str, str]:
    """Text as it is, whatever Markdown it seems to hold; several sentences make a list."""
    lead = "- " if len(texts) > 1 else lead
    markdown = "\n".join(lead + escape(text) for text in texts)
    return {"text/markdown": markdown, "text/plain": "\n".join(texts)}


def table(cells: pd.DataFrame) -> dict[str, str]:
    html = cells.to_html(index=False, border=0, classes="mathjax_ignore")
    return {"text/html": html, "text/plain": cells.to_string(index=False)}


def picture(png: bytes, description: str) -> dict[str, str]:
    return {"image/png": base64.b64encode(png).decode(), "text/plain": description}


def show_notes() -> None:
    """From now on, show each of the library's notes once, as the notebook's own."""

    def show(note: Note) -> None:
        mark(sentences(str(note), lead="> **Note.** "), "note", text=str(note), **note.facts)

    show_notes_with(show)
