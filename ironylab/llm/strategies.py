"""Prompting strategies, read from their files (the format is in docs/models.md)."""

from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from ironylab.errors import StudyError, explain
from ironylab.files.project import ROOT, locate
from ironylab.files.text import read_yaml
from ironylab.llm.prompts import SLOT, fill_slots
from ironylab.prose import listing

FOLDER = ROOT / "data" / "prompts" / "strategies"
DIRECT = "direct"


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Step(_Part):
    """A call that writes prose, or one for each branch. Later prompts quote it as {name}."""

    name: str = Field(pattern=r"^[a-z_][a-z0-9_]*$")
    prompt: str
    branches: list[str] = []
    evaluate: str = ""  # asks for a branch's score from 1 to 5; only the best branch goes on
    local_tokens: int = Field(default=128, ge=1)


class Answer(_Part):
    """What is added to the task's own prompt in the last call."""

    prompt: str = ""
    local_tokens: int = Field(default=0, ge=0)  # of prose before the JSON; 0 if none is asked for


class Strategy(_Part):
    name: str  # that of its file
    label: str = Field(min_length=1)
    steps: list[Step] = []
    answer: Answer = Answer()

    @model_validator(mode="after")
    def _slots_can_be_filled(self) -> Self:
        known = {"story_text"}
        quoted: set[str] = set()

        def check(prompt: str, place: str, *also: str) -> None:
            slots = set(SLOT.findall(prompt))
            unknown = slots - known - set(also)
            if unknown:
                raise ValueError(f"{place} has {{{min(unknown)}}}, which nothing before it fills")
            quoted.update(slots - set(also))

        for step in self.steps:
            if step.name in known | {"branch"}:
                raise ValueError(f"the name {step.name} is already taken")
            if step.branches and "{branch}" not in step.prompt:
                raise ValueError(f"step {step.name} has branches, but no {{branch}} in its prompt")
            if step.evaluate and not (step.branches and f"{{{step.name}}}" in step.evaluate):
                raise ValueError(f"evaluate needs branches, and {{{step.name}}} in its text")
            check(step.prompt, f"step {step.name}", *(["branch"] if step.branches else []))
            check(step.evaluate, f"step {step.name}", step.name)
            known.add(step.name)
        check(self.answer.prompt, "the answer")
        unused = [step.name for step in self.steps if step.name not in quoted]
        if unused:
            raise ValueError(f"no later prompt has {{{unused[0]}}}, so that step would be wasted")
        return self


def shipped() -> dict[str, Path]:
    """The strategy files in the project's folder, the direct prompt first."""
    files = sorted(FOLDER.glob("*.yml"), key=lambda file: (file.stem != DIRECT, file.stem))
    return {file.stem: file for file in files}


def load_strategies(names: list[str]) -> dict[str, Strategy]:
    """Strategies under the names given: those of the project's folder, or paths to files."""
    found: dict[str, Strategy] = {}
    for name in dict.fromkeys(names):
        file = FOLDER / f"{name}.yml"
        file = file if file.is_file() else locate(name)
        if not file.is_file():
            raise StudyError(
                f"There is no strategy '{name}'; give a file, or one of {listing(shipped(), 99)}."
            )
        strategy = _read(file)
        for other in found.values():
            if strategy.name == other.name or strategy.label == other.label:
                raise StudyError(f"{file.name} has the name or label of another strategy.")
        found[name] = strategy
    return found


def _read(file: Path) -> Strategy:
    fields = read_yaml(file)
    if not isinstance(fields, dict):
        raise StudyError(
            f"{file.name} is not a strategy: it needs a label, and steps or an answer."
        )
    try:
        return Strategy.model_validate(fields | {"name": file.stem})
    except ValidationError as error:
        raise StudyError(f"{file.name} is not a valid strategy: {explain(error)}.") from None


def fill(prompt: str, values: dict[str, str]) -> str:
    """A strategy's prompt as it is sent, without the white space that YAML leaves around it."""
    return fill_slots(prompt.strip(), values)
