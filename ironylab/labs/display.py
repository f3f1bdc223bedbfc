"""How sentences and passages appear in a lab, and how a picture names its sources."""

import html
import re

import pandas as pd
from IPython.display import display
from matplotlib.figure import Figure

from ironylab.prose import credit


def markup(text: str) -> str:
    """Text as HTML in which nothing is live but `code`."""
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(text))


def page(content: str, plain: str, **details: str) -> None:
    """Display HTML, in which a $ is only a $. `details` are for programs that read the notebook."""
    bundle = {"text/html": f'<div class="mathjax_ignore">{content}</div>', "text/plain": plain}
    display(bundle, raw=True, metadata={"ironylab": details} if details else {})


def passage(text: str) -> str:
    """HTML that shows a text as it is. A click on it selects it all."""
    return f'<pre style="white-space: pre-wrap; user-select: all">{html.escape(text)}</pre>'


def folded(title: str, text: str) -> str:
    """HTML that shows a passage once its title is clicked."""
    return f"<details><summary>{markup(title)}</summary>{passage(text)}</details>"


def say(sentence: str) -> None:
    page(f"<p>{markup(sentence)}</p>", sentence)


def box(lead: str, text: str, colour: str, more: str = "", **details: str) -> None:
    """A message that stands out. `more` is HTML to go under it."""
    style = f"border-left: 5px solid {colour}; padding: 4px 10px"
    content = f'<div style="{style}"><b>{markup(lead)}</b> {markup(text)}{more}</div>'
    page(content, f"{lead} {text}", **details)


def note(text: str) -> None:
    box("Note.", text, "grey")


def sign(figure: Figure, title: str, *sources: pd.DataFrame | str) -> None:
    """Give a figure its title, and write under it where its numbers come from.

    Parameters
    ----------
    figure : Figure
        A matplotlib figure.
    title : str
        What it shows.
    *sources : DataFrame or str
        Tables with the columns ``panel`` and ``source``, or plain words.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from ironylab import labs
    >>> labs.sign(figure := Figure(), "Irony by grade", people)
    >>> figure.texts[-1].get_text()
    'Simulated, not evidence: Simulated humans (en).'
    """
    figure.suptitle(title)
    figure.set_label(title)
    figure.text(0.005, -0.005, credit(*sources), fontsize=6.5, color="0.3", va="top", wrap=True)
