"""Decide which notebooks run, with which parameters, and where their results go."""

import hashlib
import json
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ironylab import textfiles
from ironylab.errors import DryRun, StudyError, note
from ironylab.project import HOME, LOCAL, ORIGINAL, ROOT, TEMPLATE, locked
from ironylab.run import keeping, notebook, parameters
from ironylab.run.kernels import Kernels
from ironylab.run.receipts import FOLDER, SPEED_ONLY
from ironylab.run.report import write_report
from ironylab.run.schedule import Run, Step
from ironylab.run.steps import ABOUT_THE_PAPERS, DEFAULT, NEEDS, find, source_of, with_dependencies
from ironylab.study import EDITIONS, Study, load_study, staying_on

# The steps that must take an option, lest an older copy of one pass over it in silence.
TAKEN_BY = {
    "model_ratings": ["02"],
    "group_by": ["03"],
    "edition": ["01", "02"],
    "keep": ["03"],
    "keep_rejected": ["03"],
    "reference": ["04", "05", "06", "08"],
    "formula": ["05"],
    "no_simulation": ["02", "03"],
}
INPUT_FILES = ["study", "stimuli", "prompt", "humans", "validation", "codebook", "model_ratings"]
INPUT_FILES += ["scenarios", "scenario_ratings", "scenario_prompt"]
MAY_BE_FOLDERS = ["humans", "validation"]
ENCODERS = ["encoder", "cue_encoder", "dcnet_encoder"]
LIVE = ["model", "csc_model", *ENCODERS, "record"]
LEFT_BY_A_KILL = re.compile(
    r"(\w+\.csv|\d\d_.+\.(png|pdf|tex|ipynb|json)|report\.html)\.\d+\.partial"
)


def checked(steps: list[str], options: dict[str, Any], extra: dict[str, str]) -> dict[str, Any]:
    """Options and -p parameters in their declared types, with absolute paths."""
    there = [step for step in NEEDS if step in steps or find(step, ROOT / "notebooks")]
    kinds = {step: notebook.parameters_of(source_of(step)) for step in there}
    parameters.refuse_unknown(extra, {name for step in steps for name in kinds[step]})
    if twice := options.keys() & extra.keys():
        raise StudyError(f"{twice.pop()} is given both as an option and with -p; choose one.")
    kind_of = {name: kind for declared in kinds.values() for name, kind in declared.items()}
    given = options | extra
    if given.get("model_ratings") or given.get("group_by"):
        given.setdefault("no_simulation", True)
    if given.get("edition") == 1 and "edition" not in kind_of and load_study().edition != 2:
        del given["edition"]  # the only one that such a project knows
    for name in given:
        lacking = [n for n in TAKEN_BY.get(name, []) if n in steps and name not in kinds[n]]
        if lacking or name not in kind_of:
            raise _too_old(name, lacking)
    values = {name: parameters.coerce(name, value, kind_of[name]) for name, value in given.items()}
    for name, value in values.items():
        if name in INPUT_FILES and value:
            found = [
                _existing(path, name) for path in (value if isinstance(value, list) else [value])
            ]
            values[name] = found if isinstance(value, list) else found[0]
        elif name in ("out", "responses") and value:
            values[name] = str(Path(value).expanduser().resolve())
        elif name in ("model", "csc_model"):
            values[name] = [_model(model) for model in dict.fromkeys(value)]
        elif name in ENCODERS and value and Path(value).is_dir():
            values[name] = str(Path(value).resolve())
        elif name == "strategy":
            values[name] = [_strategy(each) for each in value]
    _use_encoding(values)
    load_study(values.get("study", ""), values.get("edition"))
    if values.get("formula"):
        from ironylab.analysis.formula import check_formula

        for formula in values["formula"]:
            check_formula(formula)
    if values.get("strategy"):  # imported late: it brings pandas, and most runs need neither
        from ironylab.llm.strategies import load_strategies

        load_strategies(values["strategy"])
    return values


def _too_old(name: str, steps: list[str]) -> StudyError:
    files = ", ".join(source_of(step).name for step in steps) or "notebooks"
    return StudyError(
        f"--{name.replace('_', '-')} needs the parameter {name}, which is not in this project's "
        f"{files}. `ironylab init DIR` makes a project with the current notebooks."
    )


def _use_encoding(values: dict[str, Any]) -> None:
    if values.get("encoding"):
        textfiles.use_encoding(values["encoding"])


def _existing(path: str, name: str) -> str:
    file = Path(path).expanduser()
    if not file.exists():
        raise StudyError(f"No file {path}.")
    if file.is_dir() and name not in MAY_BE_FOLDERS:
        raise StudyError(f"{path} is a folder, and {name} must be a file.")
    return str(file.resolve())


def _model(name: str) -> str:
    folder = Path(name.removeprefix(LOCAL)).expanduser()
    return f"{LOCAL}{folder.resolve()}" if name.startswith(LOCAL) and folder.is_dir() else name


def _strategy(name: str) -> str:
    file = Path(name).expanduser()
    return str(file.resolve()) if file.is_file() else name


def with_destination(values: dict[str, Any]) -> dict[str, Any]:
    """Any option sends the results to runs/, where all runs share one folder of response logs."""
    if not values or values.get("out"):
        return values
    defining = {name: value for name, value in values.items() if name not in SPEED_ONLY}
    digest = hashlib.sha256(json.dumps(defining, sort_keys=True).encode()).hexdigest()[:8]
    runs = HOME / "runs"
    return {"responses": str(runs / "responses"), **values, "out": str(runs / f"run-{digest}")}


def run(
    steps: list[str],
    options: dict[str, Any],
    extra: dict[str, str],
    jobs: int | None = None,
    force: bool = False,
    everything: bool = False,
) -> Path:
    """Run the steps and what they need, and return the folder of the results."""
    given = options | extra
    _use_encoding(given)
    design = load_study(_existing(given["study"], "study") if given.get("study") else "")
    papers = design.is_papers
    usual = [n for n in (NEEDS if everything else DEFAULT) if papers or n not in ABOUT_THE_PAPERS]
    steps = [] if everything else steps
    numbers = with_dependencies(steps or usual)
    values = checked(numbers, options, extra)
    if ROOT == TEMPLATE and not values:
        raise StudyError(
            "This folder is no project; make one with `ironylab init DIR`, and go there."
        )
    values = with_destination(values)
    if "01" in numbers and values.get("out", str(ROOT)) != str(ROOT):
        values |= _its_edition(design, values, numbers)
    if values.get("dry_run"):
        raise DryRun(_estimates(numbers, values, papers))
    out = Path(values.get("out", ROOT))
    if out == ROOT and values.keys() - {"out", *SPEED_ONLY}:
        raise StudyError("--out is the project itself, whose results would be lost; name another.")
    with _exclusive(out):
        if out != ROOT:
            _fit_for_jupyter(out)
        this = Run(out, (out / "runs" if out == ROOT else out) / "failed", force)
        this.carry_out(_plan(numbers, {} if out == ROOT else values, papers), jobs)
        write_report(out, this.skipped, numbers)
    if len(steps) == 1 and source_of(numbers[-1]).stem in this.skipped:
        raise StudyError(f"Step {numbers[-1]} could not run; see the note above.")
    return out


def _its_edition(design: Study, values: dict[str, Any], numbers: list[str]) -> dict[str, Any]:
    """A results folder stays on its edition of the stories, so that its logs go on answering."""
    if not design.edition or values.get("stimuli"):
        return {}
    out, asked = Path(values["out"]), values.get("edition")
    first = find("01", out / "notebooks")
    read = keeping.record_in(keeping.read_json(first)).get("inputs", {}) if first else {}
    if made_with := [number for number, file in EDITIONS.items() if file.as_posix() in read]:
        edition = staying_on(out, made_with[0], asked, design.edition)
        return checked(numbers, {"edition": edition}, {}) if edition != design.edition else {}
    if values.get("humans") and not asked and design.edition != 1:
        note(
            f"The models read edition {design.edition} of the stories. If your people's "
            "questionnaire was made with edition 1, run again with --edition 1 and another --out."
        )
    return {}


def _fit_for_jupyter(out: Path) -> None:
    """Let the executed notebooks find their project and its helpers.py when run by hand."""
    (out / FOLDER / "project").write_text(str(ROOT), encoding="utf-8")
    if not (helpers := out / "notebooks" / "helpers.py").exists():
        helpers.parent.mkdir(exist_ok=True)
        shutil.copyfile(ORIGINAL / "notebooks" / "helpers.py", helpers)


def _plan(numbers: list[str], values: dict[str, Any], papers: bool) -> list[Step]:
    """Steps that call or train models take turns, since they share a budget and the memory."""
    steps, turns = [], list[str]()
    for number in numbers:
        source = source_of(number)
        declared = notebook.parameters_of(source)
        own = {name: value for name, value in values.items() if name in declared}
        live = any(own.get(name) for name in LIVE)
        steps.append(Step(source, own, NEEDS[number] + turns * live, papers))
        turns += [number] * live
    return steps


def _estimates(numbers: list[str], values: dict[str, Any], papers: bool) -> str:
    """Each step's own dry run, which reads the logs where they are and writes nothing there."""
    logs = values.get("responses") or str(Path(values["out"], "data", "responses"))
    found = []
    with Kernels() as kernels, tempfile.TemporaryDirectory() as scratch:
        steps = _plan(numbers, values | {"out": scratch, "responses": logs}, papers)
        asking = [step for step in steps if step.values.keys() & {"model", "csc_model"}]
        for step in steps:
            if step in asking or any(step.number in NEEDS[other.number] for other in asking):
                target = Path(scratch, "notebooks", step.source.name)
                try:
                    wreck = HOME / "runs" / target.name
                    notebook.execute(step.source, target, step.values, wreck, papers, kernels)
                except DryRun as estimate:
                    found.append(f"{step.source.stem}\n{estimate}")
    return "\n\n".join(found) or "Dry run: there are 0 calls to make, and nothing to pay."


@contextmanager
def _exclusive(out: Path) -> Iterator[None]:
    """One run at a time in a folder, so that its tables all belong together."""
    try:
        lock = locked(out / FOLDER / "run.lock", f"Waiting for another run in {out}…")
    except OSError as error:
        raise StudyError(f"Cannot write to {out}: {str(error.strerror).lower()}.") from None
    with lock:
        for place in ["notebooks", "figures", "tables", "data/derived", FOLDER, "."]:
            for file in (out / place).glob("*.partial"):
                if LEFT_BY_A_KILL.fullmatch(file.name):
                    file.unlink(missing_ok=True)
        for draft in (out / FOLDER).glob("*.draft"):
            shutil.rmtree(draft, ignore_errors=True)
        yield
