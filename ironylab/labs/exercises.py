"""Check a student's answers, and bring back or lend answers to whoever has fallen behind."""

import inspect
import re
import sys
import traceback
import warnings
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns
from IPython import get_ipython
from IPython.utils.capture import capture_output

from ironylab.errors import Note, StudyError
from ironylab.figures.theme import COLOURS, set_theme
from ironylab.labs import data, journal, steps
from ironylab.labs.checks import lab1, lab2, lab3
from ironylab.labs.checks.hints import Blank, Hint, refuse_blank
from ironylab.labs.display import box, folded, markup, note, passage, say
from ironylab.labs.steps import Step
from ironylab.prose import listing
from ironylab.study import Study

CHECKS = lab1.CHECKS | lab2.CHECKS | lab3.CHECKS
WRITING = {"1.3", "1.4", "1.5", "3.6"}  # their answers are the student's own words
TRIES = 3  # that fail, before an exercise offers its solution
# Paul Tol's muted colours and black. seaborn's colour-blind ones include three oranges.
PALETTE = ["#117733", "#332288", "#cc6677", "#88ccee", "#ddcc77", "#882255", "#44aa99"]
PALETTE += ["#aa4499", "#000000", "#999933"]
VERDICTS = {
    "right": ("is right.", COLOURS["human"]),
    "wrong": ("is not right yet.", COLOURS["flagged"]),
    "blank": ("is waiting for you.", "grey"),
}
OUTCOMES = {
    "back": ("Your own work is back for", "It passes."),
    "kept": ("Going on with what you wrote for", "It does not pass yet; ours is an example."),
    "earlier": (
        "Going on without your last try at",
        "It stopped with an error, so the answer from before it is used. Mend that cell, and run "
        "it again.",
    ),
    "open": ("Still to write:", "Our answer would not fit your story, so it is only an example."),
    "lent": ("Going on with our answer to", "To use your own, finish that cell and run it again."),
}
# These say what Python needs. They do not guess what the student meant.
UNREADABLE = (
    "Python cannot read line {line}; the cause may be on the line before. Words go between "
    'straight quotation marks, like `"this"`. Numbers and signs are typed like `-0.5 * (3 / 4)`, '
    "and not pasted. In braces and square brackets, a comma follows each answer."
)
UNKNOWN = (
    'Nothing is called `{name}`. If it is a word, write `"{name}"`. If a cell above should have '
    "set it up, run the nearest catch-up cell above, and then this cell again."
)
OFFER = (
    f"After {TRIES} tries, here is our answer. If it fails too, restart the kernel (in the menu "
    "Kernel), and run the catch-up cell above. Or just go on, with the catch-up cell below."
)
OFFER_OF_WRITING = (
    "The check goes by form, and yours may be sound. You can go on with the catch-up cell below, "
    "which keeps what you wrote. Ours is only an example."
)
_plain_warning = warnings.showwarning
_running = ""  # the code of the cell that is being run


def start() -> Study:
    """Begin a lab: set the look of its pictures, shorten errors, and keep the student's answers.

    Returns
    -------
    Study
        The design, for the library's analyses.

    Examples
    --------
    >>> from ironylab import labs
    >>> labs.start().baseline
    'grade_3'
    """
    set_theme()
    sns.set_palette(PALETTE)
    if shell := get_ipython():
        plt.rcParams["figure.dpi"] = 120
        pd.set_option("display.max_colwidth", None)
        shell.set_custom_exc((Exception,), _explain)
        warnings.showwarning = _show_warning
        shell.events.register("pre_run_cell", _note_cell)
    return data.study()


def _note_cell(cell: Any) -> None:
    global _running
    _running = cell.raw_cell
    step = steps.step_of(_running)
    if step and step.kind == "own":
        journal.record(step, "", _running)


def _explain(shell: Any, kind: type, error: Exception, *_: Any, **__: Any) -> None:
    """Show an error in a few lines, in place of its traceback."""
    text, lines = "Python says:", traceback.format_exception_only(error)
    if isinstance(error, StudyError):
        text, lines = str(error), []
    elif isinstance(error, SyntaxError):
        text, lines = UNREADABLE.format(line=error.lineno), lines[1:]  # the first names a file
    elif isinstance(error, NameError):
        text = UNKNOWN.format(name=error.name)
    elif isinstance(error, KeyError | ValueError):
        for name, value in shell.user_ns.items():
            if isinstance(value, pd.DataFrame) and re.search(rf"\b{name}\b", _running):
                text = f"`{name}` has the columns {listing(value.columns, 40)}. {text}"
    more = passage("".join(lines))
    if step := steps.step_of(_running):
        more += _ways_on(step, "stopped")
    box("This cell stopped.", text, "firebrick", more, verdict="stopped")


def _ways_on(step: Step, outcome: str) -> str:
    """Record a try that failed. Returns the blank form, and in the end the solution, as HTML."""
    if _running.strip() == step.blank.strip():
        return ""
    blank = folded("To start again, copy this over the cell", step.blank)
    if step.kind == "own":
        return blank
    journal.record(step, outcome, _running)
    failed = [entry for entry in journal.entries_for(step) if entry.outcome in journal.FAILED]
    if len(failed) < TRIES:
        return blank
    offer = OFFER_OF_WRITING if step.name in WRITING else OFFER
    return f"<p>{markup(offer)}</p>{folded('Show our answer, and why', step.code)}{blank}"


def _show_warning(message: Warning | str, *details: Any, **more: Any) -> None:
    if isinstance(message, Note):
        note(str(message))
    else:
        _plain_warning(message, *details, **more)


def _notebook() -> dict[str, Any]:
    return vars(sys.modules["__main__"])


def _reads(exercise: str) -> list[str]:
    """A check's parameters name the variables it reads."""
    return list(inspect.signature(CHECKS[exercise]).parameters)


def judge(exercise: str, variables: dict[str, Any]) -> tuple[str, str]:
    """A verdict and what to tell the student."""
    try:
        for name in _reads(exercise):
            if name not in variables:
                raise Blank(f"Nothing is called `{name}` yet. Run the catch-up cell above.")
            refuse_blank(name, variables[name])
        return "right", CHECKS[exercise](*(variables[name] for name in _reads(exercise)))
    except Blank as blank:
        return "blank", str(blank)
    except Hint as hint:
        return "wrong", str(hint)


def check(exercise: str) -> None:
    """Say whether this cell's answer to an exercise is right, and give a hint if it is not.

    Parameters
    ----------
    exercise : str
        Its number, such as "2.1".

    Examples
    --------
    >>> from ironylab import labs
    >>> labs.check("2.7")  # doctest: +ELLIPSIS
    {...Exercise 2.7 is waiting for you...}
    """
    step = steps.find("exercise", exercise)
    # A name that this cell does not set still holds an older answer, or one that was lent.
    unset = steps.names(step.code) - steps.names(_running) if _running else set()
    if unset:
        verdict = "blank"
        message = f"This cell must set `{min(unset)}`: that is the name that the check looks at."
    else:
        verdict, message = judge(exercise, _notebook())
    more = ""
    if _running and verdict == "right":
        journal.record(step, verdict, _running)
    elif _running:
        more = _ways_on(step, verdict)
    words, colour = VERDICTS[verdict]
    box(f"Exercise {exercise} {words}", message, colour, more, exercise=exercise, verdict=verdict)


def catch_up(place: str) -> None:
    """Set up all that the cells need, from the top to the next exercise, even after a restart.

    An answer that is right stays. Another comes from the student's journal, or else is ours.

    Parameters
    ----------
    place : str
        The name of this catch-up cell: that of its part, or of the exercise before it.

    Examples
    --------
    >>> from ironylab import labs
    >>> labs.catch_up("Be a participant")  # doctest: +ELLIPSIS
    {...Everything is set up...}
    """
    variables, outcomes = _notebook(), {}
    with capture_output():
        for step in steps.steps_for(place):
            if step.kind == "exercise":
                outcomes[step] = _answer(step, variables)
            elif step.kind == "given":
                steps.define(step.code, variables)
            elif not steps.names(step.code) <= variables.keys():
                steps.define(step.code, variables)
                variables.update(journal.last_answer(step, variables))
        plt.close("all")
    for outcome, (lead, text) in OUTCOMES.items():
        alike = [step for step in outcomes if outcomes[step] == outcome]
        if alike:
            ours = folded("Show our answer", "\n\n".join(step.code for step in alike))
            box(f"{lead} {listing((step.name for step in alike), 99)}.", text, "grey", ours)
    say("Everything is set up: go on with the next cell.")


def _answer(step: Step, variables: dict[str, Any]) -> str:
    """See that an exercise has an answer, and say which of `OUTCOMES` that took, if any."""
    answer = steps.names(step.code)
    tries = [entry.outcome for entry in journal.entries_for(step)]
    stopped = tries[-1:] == ["stopped"]

    def passes() -> bool:
        return judge(step.name, variables)[0] == "right"

    def own_writing() -> set[str]:
        written = _reads(step.name) if step.name in WRITING else []
        return {name for name in written if steps.is_own_writing(name, variables.get(name))}

    if passes():
        return "earlier" if stopped else ""
    if not answer <= own_writing():  # what is being written is never put back to an older version
        variables.update(journal.last_answer(step, variables))
    if passes():
        return "earlier" if stopped else "back"
    if answer <= own_writing():
        return "earlier" if stopped else "kept"
    if own_writing():
        steps.define(step.blank, variables)
        return "open"
    steps.define(step.code, variables)
    if tries[-1:] != ["lent"]:
        journal.record(step, "lent")
    return "lent"
