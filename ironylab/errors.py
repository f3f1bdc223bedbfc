"""The exceptions and notes that users are meant to see."""

import warnings
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pydantic import ValidationError


class Note(UserWarning):
    """Something skipped, guessed or left out. A notebook shows it, and the runner repeats it.

    The runner also reads two `facts`: the dollars that a step has `spent` so far, and that it is
    `unfinished`, so that another run may get further.
    """

    def __init__(self, text: str, **facts: float) -> None:
        super().__init__(text)
        self.facts = facts


def note(text: str, **facts: float) -> None:
    warnings.warn(Note(text, **facts), skip_file_prefixes=(str(Path(__file__).parent),))


def show_notes_with(show: Callable[[Note], None]) -> None:
    """From now on, hand each different note to `show`, once. Other warnings appear as usual."""
    shown = set()
    usual = warnings.showwarning

    def route(message: Warning | str, *details: Any) -> None:
        if not isinstance(message, Note):
            usual(message, *details)
        elif str(message) not in shown:
            shown.add(str(message))
            show(message)

    warnings.simplefilter("always", Note)
    warnings.showwarning = route  # type: ignore[assignment]


class StudyError(Exception):
    """A problem that the user can put right. Its message names the cause and what to do."""

    def _render_traceback_(self) -> list[str]:
        """In a notebook, show the sentence instead of a traceback."""
        return [str(self)]


class DryRun(StudyError):
    """A dry run has made its estimate, and goes no further."""


class Skipped(StudyError):
    """A step lacks optional software. No other step needs it, so the run goes on."""


class OverBudget(StudyError):
    """The next call could pass the spending limit."""


def explain(error: "ValidationError") -> str:
    """Pydantic's complaints in one line, each with the place it concerns."""
    problems = []
    for problem in error.errors()[:3]:
        place = " > ".join(str(step) for step in problem["loc"])
        message = problem["msg"].removeprefix("Value error, ")
        problems.append(f"{place}: {message}" if place else message)
    return "; ".join(problems)
