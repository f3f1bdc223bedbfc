"""The numbered notebooks, with the needs, inputs and outputs that notebooks/steps.yml declares."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError

from ironylab.errors import StudyError, explain
from ironylab.files.notebooks import read_json, tagged
from ironylab.files.project import ROOT
from ironylab.files.text import read_yaml
from ironylab.run.needs import Need


class Step(BaseModel, extra="forbid"):
    """One entry of steps.yml, whose comments explain the fields."""

    needs: list[Need] = []
    reads: list[str] = []
    writes: list[str] = []
    files: list[str] = []
    default: bool = False
    about_the_papers: bool = False
    uses_r: bool = False  # another way to write `needs: [r]`
    name: str = ""  # the entry's key
    after: list[str] = []  # the numbers of the steps that write what it reads

    @property
    def number(self) -> str:
        """Such as 03, or 03b for its companion."""
        return step_number(self.name)

    @property
    def needs_r(self) -> bool:
        return self.uses_r or "r" in self.needs

    @property
    def notebook(self) -> Path:
        return ROOT / "notebooks" / f"{self.name}.ipynb"

    @cached_property
    def parameters(self) -> dict[str, Any]:
        """The names in the notebook's parameters cell, with their defaults."""
        cells = read_json(self.notebook).get("cells")
        if not cells:
            raise StudyError(
                f"{self.notebook} is missing, or is no notebook. If you renamed it, rename it in "
                "notebooks/steps.yml too; `ironylab init .` puts ours back."
            )
        try:
            return assigned_in(cells, "parameters")
        except SyntaxError as error:
            raise StudyError(f"Cannot read the parameters of {self.name}: {error}.") from None


def assigned_in(cells: list[Any], tag: str) -> dict[str, Any]:
    """The names that the cells with this tag assign, and their values."""
    code = "\n".join("".join(cell["source"]) for cell in cells if tagged(cell, tag))
    values = {}
    for line in ast.parse(code).body:
        if isinstance(line, ast.Assign):
            values[ast.unparse(line.targets[0])] = _value(line.value)
        elif isinstance(line, ast.AnnAssign) and line.value:
            values[ast.unparse(line.target)] = _value(line.value)
    return values


def _value(default: ast.expr) -> Any:
    try:
        return ast.literal_eval(default)
    except ValueError:  # such as 1 / 3
        return ast.unparse(default)


def step_number(name: str) -> str:
    """The number in "03b_validation", or in what a user types for it, such as "3b"."""
    return re.sub(r"^\d(?!\d)", r"0\g<0>", name.split("_")[0])


def load_steps() -> dict[str, Step]:
    """The project's steps, by number."""
    file = ROOT / "notebooks" / "steps.yml"
    if not file.exists():
        raise StudyError(
            f"These notebooks are from an earlier ironylab; run `ironylab init .` in {ROOT}."
        )
    try:
        declared = TypeAdapter(dict[str, Step]).validate_python(read_yaml(file))
    except ValidationError as error:
        raise StudyError(f"{file.name} is not valid: {explain(error)}.") from None

    steps: dict[str, Step] = {}
    # A table may have several writers, of which one applies to a study.
    writers: dict[str, list[str]] = defaultdict(list)
    for name, step in sorted(declared.items()):
        step.name = name
        if step.number in steps:
            raise StudyError(f"In {file.name}, two steps have the number {step.number}.")
        for table in step.reads:
            if table not in writers:
                raise StudyError(f"In {file.name}, no step before {name} writes {table}.")
            step.after += writers[table]
        for table in step.writes:
            writers[table].append(step.number)
        steps[step.number] = step
    return steps


def with_companions(named: Iterable[str], steps: Mapping[str, Step]) -> list[str]:
    """The steps that these names stand for: 03 is 03 and 03b, and 03b is itself alone."""
    found = []
    for name in named:
        wanted = step_number(name)
        meant = [number for number in steps if wanted in (number, number[:2])]
        if not meant:
            raise StudyError(f"There is no step {name}; the steps are {', '.join(steps)}.")
        found += meant
    return found


def with_dependencies(numbers: Iterable[str], steps: Mapping[str, Step]) -> list[str]:
    found = set(numbers)
    for number in sorted(steps, reverse=True):  # a step reads only what earlier ones write
        if number in found:
            found.update(steps[number].after)
    return sorted(found)
