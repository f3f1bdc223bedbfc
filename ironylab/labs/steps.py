"""A lab's cells as steps that can be run again."""

import ast
import re
import symtable
from functools import cache
from typing import Any, NamedTuple

import matplotlib.pyplot as plt
from IPython.core.inputtransformer2 import TransformerManager

from ironylab.errors import StudyError
from ironylab.labs import data

CHECK_LINE = re.compile(r"labs\.check\(\W*(\d+\.\d+)")


class Step(NamedTuple):
    """A code cell. Its `kind` is exercise, own (the student edits it), catch-up, show or given."""

    lab: str
    kind: str
    name: str  # an exercise's number, a catch-up's place, or the first name that an own cell sets
    code: str
    blank: str  # the code as students get it


@cache
def steps() -> list[Step]:
    return [Step(*row) for row in data.table("steps").fillna("").itertuples(index=False)]


def find(kind: str, name: str) -> Step:
    for step in steps():
        if (step.kind, step.name) == (kind, name):
            return step
    raise StudyError(f"There is no {kind} called {name!r}. Undo your change with Ctrl+Z.")


def steps_for(place: str) -> list[Step]:
    """What a catch-up cell runs: all that is above it, and what the next exercise will need."""
    catch_up = find("catch-up", place)
    lab = [step for step in steps() if step.lab == catch_up.lab]
    end = lab.index(catch_up) + 1
    while end < len(lab) and lab[end].kind not in ("exercise", "catch-up"):
        end += 1
    return [step for step in lab[:end] if step.kind not in ("catch-up", "show")]


def step_of(code: str) -> Step | None:
    """The exercise or own cell that a student's code is a version of. It need not be Python."""
    checked = CHECK_LINE.findall(code)
    for step in steps():
        if step.kind == "exercise" and step.name in checked:
            return step
        if step.kind == "own" and re.search(rf"^{step.name} *=", code, re.M) and not checked:
            return step
    return None


@cache
def _python(code: str) -> str:
    """A cell as plain Python, with any %magic written as a call."""
    return TransformerManager().transform_cell(code)


def names(code: str) -> set[str]:
    """What a cell sets."""
    symbols = symtable.symtable(_python(code), "<cell>", "exec").get_symbols()
    return {symbol.get_name() for symbol in symbols if symbol.is_assigned()}


def define(code: str, variables: dict[str, Any]) -> None:
    """Run a cell, less the statements that only show or check something."""
    plt.close("all")  # as between cells, or one try's plot would be drawn over another's
    statements = [node for node in ast.parse(_python(code)).body if not isinstance(node, ast.Expr)]
    exec(compile(ast.Module(statements, []), "<catch-up>", "exec"), variables)


def is_own_writing(name: str, value: Any) -> bool:
    """Whether a prompt, or some parts of a story, hold words that are not those of our answer."""
    ours: dict[str, Any] = {}
    define(next(s.code for s in steps() if s.kind == "exercise" and name in names(s.code)), ours)
    parts = value.values() if isinstance(value, dict) else [value]
    begun = any(isinstance(part, str) and part.strip(" .\n") for part in parts)
    return begun and value != ours[name]
