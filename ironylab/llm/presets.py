"""From the names after --model to litellm names, settings and prices."""

from collections.abc import Mapping
from datetime import date
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from ironylab.errors import StudyError, explain
from ironylab.files.project import ORIGINAL, ROOT
from ironylab.files.text import read_yaml
from ironylab.llm.prompts import LOCAL
from ironylab.prose import listing
from ironylab.study import Model


class Preset(Model):
    """A model in data/models.yml. Its name is no typo, so a run goes on if it does not answer."""

    set: str = "paper"
    retired: date | None = None


def _read(project: Path) -> dict[str, Preset]:
    try:
        listed = read_yaml(project / "data" / "models.yml")
        return TypeAdapter(dict[str, Preset]).validate_python(listed)
    except ValidationError as error:
        raise StudyError(f"models.yml is not valid: {explain(error)}.") from None


def _presets() -> dict[str, Preset]:
    """The project's, with the sets and dates that the package has gained since it was copied."""
    own, shipped = _read(ROOT), _read(ORIGINAL)
    sets = {p.set for p in own.values()}
    dates = {p.model: p.retired for p in shipped.values()}
    for preset in own.values():
        preset.retired = preset.retired or dates.get(preset.model)
    return own | {name: p for name, p in shipped.items() if p.set not in sets and name not in own}


def resolve(names: list[str], own: Mapping[str, Model] = {}) -> dict[str, Model]:
    """Each model under its name as a rater. A set, such as `paper`, stands for its members."""
    presets = _presets()
    wanted: list[str] = []
    for name in names:
        members = [member for member, preset in presets.items() if preset.set == name]
        # Someone's own `current` may be older than ours.
        wanted += members if members and (name == "paper" or name not in own) else [name]
    wanted = list(dict.fromkeys(wanted))
    known = {**presets, **own}
    # A local model goes by the last part of its path, unless two would then share a name.
    short = [Path(name).name if name.startswith(LOCAL) else name for name in wanted]
    models = {}
    for name, brief in zip(wanted, short, strict=True):
        rater = brief if short.count(brief) == 1 else name
        models[rater] = known.get(name, Model(model=name))
    return models


def retirement_note(models: Mapping[str, Model]) -> str:
    """A warning about those of these models that their providers have retired, if there are any."""
    dates = {rater: getattr(spec, "retired", None) for rater, spec in models.items()}
    gone = [f"{rater} ({day})" for rater, day in dates.items() if day and day <= date.today()]
    if not gone:
        return ""
    return (
        f"Retired by the provider: {listing(gone, 99)}. Such a name is refused, or is answered by "
        "a newer model at that model's price; see model_version, or use --model current."
    )
