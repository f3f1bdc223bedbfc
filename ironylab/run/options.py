"""Every option of a run, in one table: its type, its flag if it has one, and what it names.

A notebook's parameters cell gives the default. A parameter that is not here is typed by that.
"""

import difflib
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, get_origin

import yaml
from annotated_types import Ge, Gt, Interval, MaxLen

from ironylab.errors import StudyError, explain
from ironylab.files.project import LOCAL

Proportion = Annotated[float, Interval(gt=0, lt=1)]
Margin = Annotated[float, Interval(gt=0, lt=0.5)]
Amount = Annotated[float, Interval(ge=0, lt=float("inf"))]
Natural = Annotated[int, Ge(0)]
Count = Annotated[int, Ge(1)]
Several = Annotated[int, Ge(3)]


def _place(path: str) -> str:
    return str(Path(path).expanduser().resolve())


def _existing(path: str) -> str:
    if not Path(path).expanduser().exists():
        raise StudyError(f"No file {path}.")
    return _place(path)


def _file(path: str) -> str:
    if Path(path).expanduser().is_dir():
        raise StudyError(f"{path} is a folder, where a file is needed.")
    return _existing(path)


def _name_or_path(name: str) -> str:
    """A model, encoder or strategy goes by its name, unless there is such a folder or file."""
    prefix = LOCAL if name.startswith(LOCAL) else ""
    path = name.removeprefix(prefix)
    return prefix + _place(path) if Path(path).expanduser().exists() else name


def _model(name: str) -> str:
    return _name_or_path(name) if name.startswith(LOCAL) else name


class Option(NamedTuple):
    kind: Any
    flag: str = ""  # the help of its --flag; without one, it is given with -p
    metavar: str = ""
    resolve: Callable[[str], str] | None = None  # makes a path absolute, for the notebook's kernel
    speed_only: bool = False  # it cannot change a result
    live: bool = False  # it makes a step call or train a model
    private: bool = False  # the names of its files may identify someone
    several: bool = False  # its flag takes several values, so that *.csv works
    commas: bool = True  # with -p, commas separate its values


OPTIONS = {
    "out": Option(str, "folder for notebooks, figures, tables and response logs", "DIR", _place),
    "study": Option(str, "a design, in place of study.yml", "FILE", _file),
    "stimuli": Option(str, "a table of story, condition, language, text", "FILE", _file),
    "edition": Option(Annotated[int, Interval(ge=1, le=2)], "of our stories", "1|2"),
    "language": Option(str, "the language of the stories (default: en)", "en|zh"),
    "encoding": Option(str, "of your text files, where the guess is wrong", "NAME"),
    # Models
    "model": Option(
        list[str],
        "a litellm name, a preset, paper, current, or local/<id or folder>",
        "NAME",
        _model,
        live=True,
    ),
    "prompt": Option(
        list[str],
        "a prompt with {story_text} in it; each makes a panel",
        "FILE",
        _file,
        commas=False,
    ),
    "strategy": Option(list[str], "such as direct or pmp, or a file", "NAME", _name_or_path),
    "api_base": Option(str, "the server to ask, if not the provider's own", "URL"),
    "concurrency": Option(Count, "calls in flight at once (default: 8)", "N", speed_only=True),
    "dry_run": Option(bool, "estimate calls, tokens and cost; call nothing"),
    "max_cost": Option(
        Amount, "stop, resumably, before this run spends more", "DOLLARS", speed_only=True
    ),
    "model_ratings": Option(
        list[str],
        "models' answers got elsewhere: rater, story, condition, task, rating (0-1)",
        "FILE",
        _file,
        several=True,
    ),
    "mode": Option(Literal["json", "logprobs", "both"]),
    "repeats": Option(Count),
    "temperature": Option(Amount),
    "retries": Option(Natural, speed_only=True),
    "timeout": Option(Annotated[Amount, Gt(0)], speed_only=True),
    "price": Option(list[Amount], speed_only=True),
    "responses": Option(str, resolve=_place),
    "record": Option(bool, live=True),
    # People
    "humans": Option(
        list[str], "exports, or folders of them", "FILE", _existing, private=True, several=True
    ),
    "validation": Option(
        str, "the export of the valence validation study", "FILE", _existing, private=True
    ),
    "codebook": Option(str, "which column holds which rating", "FILE", _file),
    "keep_rejected": Option(bool, "keep the people whom you rejected on Prolific"),
    "same_people": Option(bool | None, "whether P1 is one person in every file", "yes|no"),
    "group_by": Option(str, "make a panel of each group of people", "COLUMN"),
    "keep": Option(list[str], "carry a covariate into the ratings", "COLUMN"),
    "min_seconds": Option(Amount),
    # Analysis
    "reference": Option(str, "the panel or group to compare the others with", "NAME"),
    "formula": Option(list[str], "a further mixed model, as for lme4", "TEXT", commas=False),
    "threshold": Option(Proportion),
    "pair": Option(Annotated[list[str], MaxLen(2)]),
    "thresholds": Option(list[Proportion]),
    "midpoint": Option(Literal["half", "no", "yes", "drop"]),
    "correction": Option(Literal["half", "loglinear"]),
    "squeeze": Option(Margin),
    "squeezes": Option(list[Margin]),
    # Simulation
    "no_simulation": Option(bool, "simulate no rater; --model-ratings and --group-by imply it"),
    "seed": Option(Natural),
    "simulated_people": Option(Count),
    "simulated_models": Option(Count),
    "experiments": Option(Count),
    "workers": Option(Count, speed_only=True),
    "target": Option(Proportion),
    "effect": Option(float),
    "means": Option(dict),
    "sds": Option(dict),
    "kappa_gap": Option(Amount),
    "criterion_gap": Option(Amount),
    "cue_gap": Option(Amount),
    "n_people": Option(list[Several]),
    "n_stories": Option(list[Several]),
    "n_models": Option(list[Count]),
    # Other people's data and methods
    "csc_model": Option(list[str], resolve=_model, live=True),
    "csc_items": Option(Several),
    "datasets": Option(list[Literal["semeval", "mustard"]]),
    "tweets": Option(Literal["input", "gold"]),
    "sample": Option(Natural),
    "epochs": Option(Count),
    "learning_rate": Option(Amount),
    "encoder": Option(str, resolve=_name_or_path, live=True),
    "cue_encoder": Option(str, resolve=_name_or_path, live=True),
    "dcnet_encoder": Option(str, resolve=_name_or_path, live=True),
    "scenarios": Option(str, resolve=_file),
    "scenario_ratings": Option(str, resolve=_file, private=True),
    "scenario_prompt": Option(str, resolve=_file),
    "order_seed": Option(Natural),
    "level": Option(Literal["interval", "ordinal", "nominal"]),
}
SPEED_ONLY = {name for name, option in OPTIONS.items() if option.speed_only}
LIVE = {name for name, option in OPTIONS.items() if option.live}
PRIVATE = {name for name, option in OPTIONS.items() if option.private}


def checked(given: Mapping[str, Any], defaults: Mapping[str, Any]) -> dict[str, Any]:
    """The values in their types, with absolute paths. `defaults` are the notebooks' own."""
    values = {}
    for name, value in given.items():
        kind = Any if defaults.get(name) is None else type(defaults[name])
        option = OPTIONS.get(name, Option(list[str] if kind is list else kind))
        values[name] = value = _coerce(name, value, option)
        if option.resolve and isinstance(value, list):
            values[name] = [option.resolve(each) for each in dict.fromkeys(value)]
        elif option.resolve and value:
            values[name] = option.resolve(value)
    return values


def _coerce(name: str, value: Any, option: Option) -> Any:
    """A list may be written a,b, and a list or a mapping as JSON or YAML."""
    from pydantic import TypeAdapter, ValidationError  # late, so that --help is instant

    given, kind = value, option.kind
    try:
        if isinstance(value, str) and kind is not str:
            if kind in (dict, Any) or value.startswith("["):
                value = yaml.safe_load(value)
            elif get_origin(kind) is list:
                pieces = value.split(",") if option.commas else [value]
                value = [piece.strip() for piece in pieces if piece.strip()]
        return TypeAdapter(kind).validate_python(value)
    except ValidationError as error:
        raise StudyError(f"Parameter {name} cannot be {given!r}: {explain(error)}.") from None
    except yaml.YAMLError:
        raise StudyError(f"Parameter {name} cannot be {given!r}: it is not valid JSON.") from None


def refuse_unknown(names: Iterable[str], known: Iterable[str]) -> None:
    known = sorted(known)
    for name in names:
        if name not in known:
            near = difflib.get_close_matches(name, known, n=1)
            hint = f"did you mean {near[0]}?" if near else f"they are {', '.join(known)}."
            raise StudyError(f"'{name}' is not a parameter of the steps being run; {hint}")


def named_files(name: str, value: Any) -> list[Path]:
    """The files or folders that a checked value names as input."""
    if name in ("out", "responses"):
        return []
    texts = value if isinstance(value, list) else [value]
    paths = [Path(text.removeprefix(LOCAL)) for text in texts if isinstance(text, str)]
    return [path for path in paths if path.is_absolute()]
