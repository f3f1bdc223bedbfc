"""Lab 1's questionnaire. Every click is saved, in a file that `ironylab lab --ratings` reads."""

import html
import os
import secrets
from functools import partial
from pathlib import Path
from typing import Any

import ipywidgets
import pandas as pd
from IPython.display import display

from ironylab.files.project import replacing
from ironylab.labs import data
from ironylab.labs.assumptions import HIGH, LOW
from ironylab.labs.display import markup, note, say

COLUMNS = ["participant", "list", "story", "condition", "task", "rating"]
AFTER_RESTART = (
    "After a restart the buttons below are gone, or bear red broken links and save nothing. Run "
    "this cell again then: you go on where you were."
)


def _saved() -> dict[Path, pd.DataFrame]:
    """A file for each list that was begun, with the latest first."""
    found = {}
    files = data.MY_WORK.glob("ratings-*.csv")
    for file in sorted(files, key=os.path.getmtime, reverse=True):
        try:
            rows = pd.read_csv(file, usecols=COLUMNS).dropna().astype({"list": int, "rating": int})
        except ValueError:
            note(f"`{file.name}` can no longer be read. It is kept as `{data.keep_earlier(file)}`.")
            continue
        if len(rows := rows[rows["rating"].between(LOW, HIGH)]):
            found[file] = rows
    return found


def my_ratings() -> pd.DataFrame:
    """Read what this student has answered so far, on the latest list.

    Returns
    -------
    DataFrame
        ``participant``, ``list``, ``story``, ``condition``, ``task`` and ``rating`` (1 to 7).

    Examples
    --------
    >>> from ironylab import labs
    >>> list(labs.my_ratings().columns[-2:])
    ['task', 'rating']
    """
    return next(iter(_saved().values()), pd.DataFrame(columns=COLUMNS))


class Questionnaire:
    """One list, a story to a page. It resumes from the student's file for that list."""

    def __init__(self, number: int) -> None:
        self.number = number
        self._load()
        stories = data.table("stories")
        self.items = list(stories[stories["list"] == self.number].itertuples())
        self.story, self.status = ipywidgets.HTML(), ipywidgets.HTML()
        self.scales, rows = {}, []
        for task, question in data.study().questions("en").items():
            scale = self.scales[task] = ipywidgets.ToggleButtons(
                options=range(LOW, HIGH + 1), value=None, style={"button_width": "3em"}
            )
            scale.observe(partial(self._answer, task), "value")
            ends = [ipywidgets.Label(data.wording(end)) for end in ["low", "high"]]
            rows += [ipywidgets.HTML(f"<b>{html.escape(question)}</b>")]
            rows += [ipywidgets.HBox([ends[0], scale, ends[1]])]
        self.back, self.next = (ipywidgets.Button(description=d) for d in ["Back", "Next"])
        self.back.on_click(lambda _: self._turn_to(self.page - 1))
        self.next.on_click(lambda _: self._turn_to(self.page + 1))
        buttons = ipywidgets.HBox([self.back, self.next])
        self.view = ipywidgets.VBox([self.story, *rows, buttons, self.status])
        self._turn_to(next(iter(self._unfinished()), 0))

    def _load(self) -> None:
        """Read the file again, since another tab may have added to it."""
        saved = _saved()
        codes = [rows["participant"].iloc[0] for rows in saved.values()]
        self.participant = codes[0] if codes else f"ratings-{secrets.token_hex(4)}"
        own = [file for file, rows in saved.items() if rows["list"].iloc[0] == self.number]
        self.file = own[0] if own else data.MY_WORK / f"{self.participant}-list{self.number}.csv"
        rows = saved[own[0]].itertuples() if own else []
        self.answers = {(r.story, r.condition, r.task): r.rating for r in rows}

    def _key(self, page: int, task: str) -> tuple[str, str, str]:
        return self.items[page].story, self.items[page].condition, task

    def _unfinished(self) -> list[int]:
        pages = range(len(self.items))
        return [p for p in pages if any(self._key(p, t) not in self.answers for t in self.scales)]

    def _turn_to(self, page: int) -> None:
        self.page = page = min(max(page, 0), len(self.items) - 1)  # a double click at either end
        # An empty line, since a plain break may fall just where the text would wrap anyway.
        text = html.escape(self.items[page].text).replace("\n", "<br><br>")
        self.story.value = (
            f"<p>List {self.number}, story {page + 1} of {len(self.items)}</p>"
            f'<p style="font-size: 1.2em; line-height: 1.5; max-width: 45em; min-height: 7.5em">'
            f"{text}</p>"
        )
        for task, scale in self.scales.items():
            scale.value = self.answers.get(self._key(page, task))
        self.back.disabled, self.next.disabled = page == 0, page == len(self.items) - 1
        self._report()

    def _answer(self, task: str, change: Any) -> None:
        if change.new in (None, self.answers.get(self._key(self.page, task))):
            return  # only a page being turned
        try:
            self._load()
            answers = self.answers | {self._key(self.page, task): change.new}
            rows = [(self.participant, self.number, *item, r) for item, r in answers.items()]
            with replacing(self.file) as partial_file:
                pd.DataFrame(rows, columns=COLUMNS).to_csv(partial_file, index=False)
        except OSError as error:
            self._turn_to(self.page)  # so that the buttons show only what is saved
            self.status.value = markup(f"Not saved ({error.strerror}). Is the file open elsewhere?")
        else:
            self.answers = answers
            self._report()

    def _report(self) -> None:
        left, total = self._unfinished(), len(self.items)
        message = f"{total - len(left)} of {total} stories done."
        if skipped := [str(page + 1) for page in left if page < self.page]:
            message += f" Still open: {', '.join(skipped)}."
        if self.answers:
            message += f" Your answers are saved in `{self.file.as_posix()}`, the file to hand in."
        self.status.value = markup(message)


def rate(my_list: Any = None) -> None:
    """Show the questionnaire, which saves every click in ``my_work``.

    Parameters
    ----------
    my_list : int, optional
        The list to rate. By default it is the one that was begun, or else a random one.

    Examples
    --------
    >>> from ironylab import labs
    >>> labs.rate(my_list=3)  # doctest: +ELLIPSIS
    {...The questionnaire appears here...}
    """
    lists = {str(number): int(number) for number in sorted(set(data.table("stories")["list"]))}
    if my_list is not None and str(my_list).strip() not in lists:
        note(f"The lists are numbered from 1 to {len(lists)}. Write one of those, or `None`.")
        return
    begun = next(iter(my_ratings()["list"]), None)
    number = lists[str(my_list or begun or secrets.choice(list(lists))).strip()]
    if begun not in (None, number):
        note(f"This is list {number}. Your answers to list {begun} stay in a file of their own.")
    say(AFTER_RESTART)
    say(data.wording("instructions"))
    view = Questionnaire(number).view
    without_kernel = {"text/plain": "The questionnaire appears here when the cell is run."}
    display(view._repr_mimebundle_() | without_kernel, raw=True)
