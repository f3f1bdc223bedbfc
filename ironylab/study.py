"""The design in study.yml, validated."""

from collections.abc import Collection
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    ValidationError,
    model_validator,
)

from ironylab.errors import StudyError, explain, note
from ironylab.files.project import ROOT, locate
from ironylab.files.text import read_yaml
from ironylab.names import why_no_factor, why_no_question

if TYPE_CHECKING:
    import pandas as pd

# Names reach R as factor levels and file names, so they are kept plain.
Name = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]*$")]
Mode = Literal["json", "logprobs"]

EDITIONS = {1: Path("data/stimuli/stories.yml"), 2: Path("data/stimuli/edition2/stories.yml")}
MOST_POINTS = 11  # of a scale with steps
PAPERS_TASKS = ["irony", "belief", "intent", "listener", "expectation"]
PAPERS_CONDITIONS = """grade_0 grade_1 grade_2 grade_3 grade_4 quotation_marks line_break
    transitional_word echo_addition turn_shared_to_unshared explicit_shared explicit_unshared
    turn_to_lie explicit_lie"""
# A page that everyone gets and no analysis does has one of these in place of a condition.
UNANALYSED = {"practice": "practice", "filler": "fillers"}  # and the field that names its file
# What these fields hold is the user's own names and words, even if it looks like 010, 3:1 or null.
TEXT_FIELDS = "factors levels between choices labels label code ends question baseline judgement"
TEXT_FIELDS += " signal"


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class Scale(Strict):
    low: int
    high: int
    labels: list[str] = []  # one for each point
    scored: bool = False  # the answers are marks: high for a right one, low for a wrong one
    chance: float = Field(default=0.5, gt=0, lt=1)  # of a right guess; 0.25 among four choices
    continuous: bool = False  # a slider
    ends: dict[str, tuple[str, str]] = {}  # by language

    @property
    def is_yes_no(self) -> bool:
        return (self.low, self.high) == (0, 1) and not self.continuous

    @property
    def is_slider(self) -> bool:
        """Whether an answer may lie between two points. On 0 to 1 or 0 to 100, it always may."""
        long = self.high - self.low >= MOST_POINTS
        return self.continuous or long or (self.low, self.high) == (0, 1)

    @model_validator(mode="after")
    def _ascends(self) -> Self:
        if self.low >= self.high:
            raise ValueError("low must be below high")
        if self.labels and len(self.labels) != self.high - self.low + 1:
            raise ValueError("labels needs one label for each point")
        return self


class Task(Strict):
    label: str = ""
    key: str = ""
    question: dict[str, str] = {}
    scale: Scale | None = None


class About(Strict):
    question: dict[str, str]
    # Values, or each value with its words by language. With none, the answer is a number.
    choices: list[str] | dict[str, dict[str, str]] = []


class Condition(Strict):
    label: str = ""
    code: str = ""  # what a file of ratings calls it, if not by its name or label
    family: Literal["contrast", "cue", "mechanism"] = "mechanism"
    signal: list[Name] = []
    levels: dict[Name, str] = {}
    grade: int | None = None
    recipe: list[str] = []
    changes: Literal["outcome", "hearer", "addition"] | None = None
    extends: Name | None = None
    hidden: bool = False
    lie: bool = False

    @model_validator(mode="after")
    def _graded(self) -> Self:
        if (self.family == "contrast") != (self.grade is not None):
            raise ValueError("contrast conditions need a grade, and only they have one")
        return self


class Exclusions(Strict):
    min_seconds: float = Field(0, ge=0)
    max_same_answer: float = Field(0.95, gt=0, le=1)
    min_answers: int = Field(15, ge=2)


class Recording(Strict):
    model: str
    name: str = ""  # what figures and sentences call it, if not the last part of `model`
    language: str
    modes: list[Mode]
    strategies: list[str] = []
    conditions: list[Name] = []  # those asked, if not all
    strategy_conditions: list[Name] = []  # likewise, under the strategies
    edition: int = 1  # of our stories


class Model(Strict):
    model: str
    settings: dict[str, Any] = {}
    price: tuple[NonNegativeFloat, NonNegativeFloat] | None = None
    reasons: bool = False


class Study(Strict):
    """A design: its tasks, its conditions with their answer key, and its scale.

    `load_study` reads one from a file.

    Attributes
    ----------
    scale : Scale
        What people answer on, unless a task has its own: ``scale_of(task)`` gives either.
    tasks, conditions : dict
        Each by its name. A condition's ``signal`` lists the tasks whose right answer is yes.
    is_papers : bool
        Whether it is Guo et al.'s design, which a file says by ``paper: true``. It may have more.
    baseline : str
        The condition with which the others are compared.
    judgement, main_component : str
        The task in question, and the other task that the headline results concern.
    factors : dict
        Each factor's levels. ``levels`` is a table of them, with a row for each ``condition``.
    exclusions : Exclusions
        The rules' limits: ``min_seconds``, ``max_same_answer`` and ``min_answers``.
    labels : dict
        The plain-language name of each task and condition.
    answer_key : DataFrame
        ``condition``, ``task`` and ``signal``, for the tasks that have a right answer (``keyed``).
    grades : dict
        The grade of each graded condition.
    hidden : list of str
        The conditions in which the hearer cannot know the truth.

    Examples
    --------
    >>> study.judgement, study.scale.high, study.labels["grade_3"]
    ('irony', 7, 'Grade 3')
    >>> study.answer_key.query("condition == 'grade_3' and signal")["task"].tolist()
    ['irony']
    """

    format: Literal[1]
    paper: bool | None = None  # unsaid, it is the paper's if it has all that the paper's has
    stories: Path = EDITIONS[1]
    scale: Scale
    baseline: Name
    judgement: Name
    main_component: Name | None = None  # the first other task, if there is one
    tasks: dict[Name, Task]
    conditions: dict[Name, Condition]
    factors: dict[Name, Annotated[list[str], Field(min_length=2)]] = {}
    between: list[Name] = []
    lists: Literal["latin", "once"] | None = None
    fillers: Path | None = None
    practice: Path | None = None
    about: dict[Name, About] = {}
    attention_checks: int = Field(2, ge=0)
    exclusions: Exclusions = Exclusions.model_validate({})
    recorded: list[Recording] = []
    models: dict[str, Model] = {}
    _names_stories: bool = True

    @model_validator(mode="after")
    def _named_by_default(self) -> Self:
        self._names_stories = "stories" in self.model_fields_set
        for name, task in self.tasks.items():
            task.label, task.key = task.label or _label(name), task.key or f"p_{name}"
        for name, condition in self.conditions.items():
            condition.label = condition.label or _label(name)
        self.main_component = self.main_component or next(iter(self.components), None)
        return self

    @model_validator(mode="after")
    def _references_resolve(self) -> Self:
        conditions = [self.baseline, *(c.extends for c in self.conditions.values() if c.extends)]
        tasks = [task for task in (self.judgement, self.main_component) if task]
        tasks += [task for condition in self.conditions.values() for task in condition.signal]
        if self.judgement == self.main_component:
            raise ValueError("main_component must be another task than judgement")
        for kind, used, known in [
            ("conditions", conditions, list(self.conditions)),
            ("tasks", tasks, list(self.tasks)),
            ("factors", self.between, list(self.factors)),
        ]:
            for name in used:
                if name not in known:
                    raise ValueError(f"'{name}' is used but is not among the {kind}")
        for field, values in [
            ("key", [task.key for task in self.tasks.values()]),
            ("code", [c.code for c in self.conditions.values() if c.code]),
            ("name", [*self.factors, *self.about]),
            ("label", [task.label for task in self.tasks.values()]),
            ("label", [condition.label for condition in self.conditions.values()]),
        ]:
            for value in values:
                if values.count(value) > 1:
                    raise ValueError(f"the {field} '{value}' is used twice")
        return self

    @model_validator(mode="after")
    def _names_are_free(self) -> Self:
        reasons = {name: why_no_factor(name) for name in self.factors}
        reasons |= {name: why_no_question(name) for name in self.about}
        for name, field in UNANALYSED.items():
            if getattr(self, field) and name in self.conditions:
                reasons[name] = f"it stands for the texts of `{field}`"
        for name, reason in reasons.items():
            if reason:
                raise ValueError(
                    f"the name '{name}' has a meaning of its own ({reason}); choose another"
                )
        return self

    @model_validator(mode="after")
    def _factors_cross(self) -> Self:
        cells = []
        if self.factors:
            for levels in product(*self.factors.values()):
                cells.append(dict(zip(self.factors, levels, strict=True)))
        for name, condition in self.conditions.items():
            if condition.levels and condition.levels not in cells:
                raise ValueError(f"{name} needs one level of each of the factors {self.factors}")
        for cell in cells:
            n = sum(condition.levels == cell for condition in self.conditions.values())
            if n != 1:
                raise ValueError(f"one condition must have the levels {cell}, and {n} have")
        return self

    @model_validator(mode="after")
    def _is_what_it_claims(self) -> Self:
        if self.paper and self._lacks_of_paper():
            raise ValueError(
                f"it says `paper: true`, but lacks the paper's {self._lacks_of_paper()}; "
                "restore that, or remove `paper: true` to make the design your own"
            )
        return self

    def _lacks_of_paper(self) -> str:
        """What the comparisons with Guo et al. need, and this design has not."""
        tasks = [name for name in PAPERS_TASKS if name not in self.tasks]
        if tasks:
            return f"tasks ({', '.join(tasks)})"
        conditions = [name for name in PAPERS_CONDITIONS.split() if name not in self.conditions]
        if conditions:
            return f"conditions ({', '.join(conditions)})"
        if self.baseline != "grade_3":
            return "baseline (grade_3)"
        if self.judgement != "irony":
            return "judgement (irony)"
        return ""

    def questions(self, language: str) -> dict[str, str]:
        asked = self.tasks.items()
        return {n: worded(task.question, language, f"question for task {n}") for n, task in asked}

    def scale_of(self, task: str) -> Scale:
        return (self.tasks[task].scale if task in self.tasks else None) or self.scale

    def limits(self, min_seconds: float | None = None) -> Exclusions:
        """The limits of the exclusion rules, with another shortest sitting if one is given."""
        changed = {} if min_seconds is None else {"min_seconds": min_seconds}
        return self.exclusions.model_copy(update=changed)

    def with_signal(self, conditions: Collection[str]) -> Self:
        """The design under another answer key: the judgement is yes in these conditions alone."""
        changed = self.model_copy(deep=True)
        for name, condition in changed.conditions.items():
            others = [task for task in condition.signal if task != self.judgement]
            condition.signal = [*others, self.judgement] if name in conditions else others
        return changed

    def family(self, name: str) -> list[str]:
        """The conditions of one family, without the baseline."""
        return [n for n, c in self.conditions.items() if c.family == name and n != self.baseline]

    @property
    def is_papers(self) -> bool:
        """Whether this is Guo et al.'s design, so that their numbers may stand beside its own."""
        return self.paper is not False and not self._lacks_of_paper()

    @property
    def edition(self) -> int | None:
        """Which edition of our stories the design uses, if any."""
        found = (number for number, file in EDITIONS.items() if self.stories == ROOT / file)
        return next(found, None) if self.has_stories else None

    @property
    def has_stories(self) -> bool:
        """A study of ratings alone names no stories, and has no recipes to build ours with."""
        return self._names_stories or any(c.recipe for c in self.conditions.values())

    @property
    def grades(self) -> dict[str, int]:
        graded = {n: c.grade for n, c in self.conditions.items() if c.grade is not None}
        return dict(sorted(graded.items(), key=lambda pair: pair[1]))

    @property
    def hidden(self) -> list[str]:
        """The conditions in which the hearer cannot know the truth."""
        return [name for name, condition in self.conditions.items() if condition.hidden]

    @property
    def unanalysed(self) -> list[str]:
        """What a file may have in place of a condition: filler and practice."""
        return [name for name in UNANALYSED if name not in self.conditions]

    @property
    def components(self) -> list[str]:
        return [task for task in self.tasks if task != self.judgement]

    @property
    def labels(self) -> dict[str, str]:
        """Plain-language names of the tasks and conditions."""
        tasks = {name: task.label for name, task in self.tasks.items()}
        return tasks | {name: condition.label for name, condition in self.conditions.items()}

    @property
    def codes(self) -> dict[str, str]:
        return {c.code: name for name, c in self.conditions.items() if c.code}

    @property
    def keyed(self) -> list[str]:
        """The tasks that have a right answer."""
        named = {task for condition in self.conditions.values() for task in condition.signal}
        return [task for task in self.tasks if task in named or self.scale_of(task).scored]

    @property
    def answer_key(self) -> "pd.DataFrame":
        """One row a condition and task; `signal` is True where the right answer is yes."""
        import pandas as pd  # a run with nothing to do reads the design, and needs no pandas

        rows = [(n, t, t in c.signal) for n, c in self.conditions.items() for t in self.keyed]
        key = pd.DataFrame(rows, columns=["condition", "task", "signal"], dtype=object)
        return key.astype({"condition": str, "task": str, "signal": bool})

    @property
    def levels(self) -> "pd.DataFrame":
        import pandas as pd

        rows = [{"condition": name, **c.levels} for name, c in self.conditions.items()]
        return pd.DataFrame(rows, columns=["condition", *self.factors])


def worded[T](versions: dict[str, T], language: str, what: str) -> T:
    if language not in versions:
        raise StudyError(f"The design has no {what} in '{language}'.")
    return versions[language]


def _label(name: str) -> str:
    return name.replace("_", " ").capitalize()


def load_study(path: str | Path = "", edition: int | None = None) -> Study:
    """Read and validate a design.

    Parameters
    ----------
    path : str or Path, optional
        A YAML file. By default it is the project's own ``study.yml``.
    edition : {1, 2}, optional
        For a design that uses our stories, their edition, in place of the one that it names.

    Returns
    -------
    Study
        The design. A file that is no valid design raises `StudyError`, which names the field.

    Examples
    --------
    >>> list(il.load_study(cases / "study.yml").conditions)
    ['sincere', 'ironic', 'lie']
    >>> il.load_study(edition=1).edition
    1
    """
    file = locate(path) if path else ROOT / "study.yml"
    try:
        study = Study.model_validate(read_yaml(file, TEXT_FIELDS.split()))
    except ValidationError as error:
        raise StudyError(f"{file.name} is not a valid design: {explain(error)}.") from None
    if edition not in (None, *EDITIONS):
        raise StudyError(
            f"There is no edition {edition}; choose {' or '.join(map(str, EDITIONS))}."
        )
    beside, in_project = file.parent / study.stories, ROOT / study.stories
    study.stories = in_project if in_project.exists() and not beside.exists() else beside.resolve()
    for field in UNANALYSED.values():
        if getattr(study, field):
            setattr(study, field, (file.parent / getattr(study, field)).resolve())
    if edition and study.edition:
        study.stories = ROOT / EDITIONS[edition]
    return study


def keep_edition(folder: Path, made_with: int, asked: int | None, named: int | None) -> int:
    """The edition for a folder that was made with one: what is in it must go on fitting.

    `asked` is the user's choice, if any, and `named` the design's.
    """
    stays = f"{folder} was made with edition {made_with} of the stories, and stays on it"
    if asked not in (None, made_with):
        raise StudyError(f"{stays}; name another --out for edition {asked}.")
    if named not in (None, made_with):
        note(f"{stays}.")
    return made_with
