"""Decide which notebooks run, with which parameters, and where their results go."""

import hashlib
import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ironylab.errors import DryRun, StudyError
from ironylab.files.project import HOME, ORIGINAL, RECORDS, ROOT, TEMPLATE, locked
from ironylab.files.text import use_encoding
from ironylab.run import options
from ironylab.run.edition import folders_edition
from ironylab.run.execute import execute
from ironylab.run.job import Job
from ironylab.run.needs import why_not
from ironylab.run.options import SPEED_ONLY
from ironylab.run.report import write_report
from ironylab.run.results import TABLES, publishing
from ironylab.run.scaffold import renew
from ironylab.run.schedule import Run
from ironylab.run.steps import Step, load_steps, with_companions, with_dependencies
from ironylab.study import Study, load_study

LEFT_BY_A_KILL = re.compile(
    r"(\w+\.csv|\d\d[a-z]?_.+\.(png|pdf|tex|ipynb|json)|report\.html)\.\d+\.partial"
)


def run(
    named: list[str],
    flags: dict[str, Any],
    parameters: dict[str, str],
    at_once: int | None = None,
    force: bool = False,
    everything: bool = False,
) -> Path:
    """Run the steps and what they need, and return the folder of the results."""
    steps = load_steps()
    values = checked(steps, flags, parameters)
    design = load_study(values.get("study", ""), values.get("edition"))
    if design.factors and values.keys() & {"humans", "model"}:
        values.setdefault("no_simulation", True)  # simulated raters imitate the paper's study

    named = [] if everything else with_companions(named, steps)
    numbers = with_dependencies(named or _usual(steps, design, everything), steps)
    chosen = [steps[number] for number in numbers]
    options.refuse_unknown(parameters, {name for step in chosen for name in step.parameters})

    if ROOT == TEMPLATE and not values:
        raise StudyError(
            "This folder is no project; make one with `ironylab init DIR`, and go there."
        )
    values = with_destination(values)
    out = Path(values.get("out") or ROOT)
    if out == ROOT and values.keys() - {"out", *SPEED_ONLY}:
        raise StudyError("--out is the project itself, whose results would be lost; name another.")
    if out != ROOT and "01" in numbers and design.edition and not values.get("stimuli"):
        edition = folders_edition(design, values, out / "notebooks" / steps["01"].notebook.name)
        if edition != design.edition:
            values["edition"] = edition
            design = load_study(values.get("study", ""), edition)

    if values.get("dry_run"):
        raise DryRun(_estimates(chosen, values, design, out))
    with _exclusive(out):
        if out != ROOT:
            _fit_for_jupyter(out)
        jobs = _jobs(chosen, {} if out == ROOT else values, design, out, out)
        this = Run(jobs, (out / "runs" if out == ROOT else out) / "failed", force)
        try:
            this.carry_out(at_once or min(4, os.cpu_count() or 1))
        finally:
            if "01" in this.done:  # run or skipped
                _save_design(design, out)
        write_report(out, steps, this.skipped, jobs)

    applying = {jobs[number].step.name for number in named if not jobs[number].why_not}
    if applying and applying <= this.skipped.keys():
        raise StudyError(f"{min(applying)} could not run; see above.")
    return out


def _usual(steps: Mapping[str, Step], design: Study, everything: bool) -> list[str]:
    """The steps to run when none is named."""
    suited = [step for step in steps.values() if design.is_papers or not step.about_the_papers]
    return [step.number for step in suited if everything or step.default]


def _save_design(design: Study, out: Path) -> None:
    """Keep the design with the results, less its files' places and its models' settings."""
    design = design.model_copy(deep=True)
    for recording in design.recorded:
        recording.model = recording.model.split("/")[-1]  # it may be a folder
    places = {"stories", "fillers", "practice", "models"}
    fields = design.model_dump_json(indent=1, exclude=places, exclude_defaults=True)
    with publishing(out) as draft:
        (draft / TABLES).mkdir(parents=True)
        (draft / TABLES / "design.json").write_text(fields, encoding="utf-8", newline="\n")


def checked(
    steps: Mapping[str, Step], flags: dict[str, Any], parameters: dict[str, str]
) -> dict[str, Any]:
    """Flags and -p parameters in their types, refused now if a step would refuse them later."""
    twice = flags.keys() & parameters.keys()
    if twice:
        raise StudyError(f"{twice.pop()} is given both as an option and with -p; choose one.")
    defaults: dict[str, Any] = {}
    for step in steps.values():
        if step.notebook.exists():  # a missing one matters only if it is to run
            defaults |= step.parameters
    values = options.checked(flags | parameters, defaults)
    options.refuse_unknown(flags, defaults)
    if values.get("model_ratings") or values.get("group_by"):
        values.setdefault("no_simulation", True)
    use_encoding(values.get("encoding", ""))
    if values.get("formula"):  # imported late: they bring pandas, and most runs need neither
        from ironylab.analysis.formula import check_formula

        for formula in values["formula"]:
            check_formula(formula)
    if values.get("strategy"):
        from ironylab.llm.strategies import load_strategies

        load_strategies(values["strategy"])
    return values


def with_destination(values: dict[str, Any]) -> dict[str, Any]:
    """Any option sends the results to runs/, where all runs share one folder of response logs."""
    if not values or values.get("out"):
        return values
    defining = {name: value for name, value in values.items() if name not in SPEED_ONLY}
    digest = hashlib.sha256(json.dumps(defining, sort_keys=True).encode()).hexdigest()[:8]
    runs = HOME / "runs"
    return {"responses": str(runs / "responses"), **values, "out": str(runs / f"run-{digest}")}


def _jobs(
    steps: list[Step], values: dict[str, Any], design: Study, out: Path, results: Path
) -> dict[str, Job]:
    logs = Path(values.get("responses") or results / "data" / "responses")
    jobs = {}
    defaults: dict[str, Any] = {}  # a user may have written their files into a parameters cell
    for step in steps:
        defaults |= step.parameters
        own = {name: value for name, value in values.items() if name in step.parameters}
        reason = why_not(step.needs, design, defaults | values)
        if reason and "people" in step.needs and (own.get("group_by") or own.get("keep")):
            raise StudyError("--group-by and --keep name columns of people's files; give --humans.")
        jobs[step.number] = Job(step, own, design, out, logs, reason)
    return jobs


def _fit_for_jupyter(out: Path) -> None:
    """Let the executed notebooks find their project and its helpers.py when run by hand."""
    (out / RECORDS / "project").write_text(str(ROOT), encoding="utf-8")
    renew(out, [ORIGINAL / "notebooks" / "helpers.py"])


def _estimates(steps: list[Step], values: dict[str, Any], design: Study, out: Path) -> str:
    """Each step's own dry run, which reads the logs where they are and writes nothing there."""
    found = []
    with tempfile.TemporaryDirectory() as scratch:
        jobs = _jobs(steps, values, design, Path(scratch), out)
        asking = [n for n, job in jobs.items() if job.values.keys() & {"model", "csc_model"}]
        for number in with_dependencies(asking, {step.number: step for step in steps}):
            job = jobs[number]
            if not job.why_not:
                try:
                    execute(job, HOME / "runs", job.values.get("max_cost"))
                except DryRun as estimate:
                    found.append(f"{job.step.name}\n{estimate}")
    return "\n\n".join(found) or "Dry run: there are 0 calls to make, and nothing to pay."


@contextmanager
def _exclusive(out: Path) -> Iterator[None]:
    """One run at a time in a folder, so that its tables all belong together."""
    try:
        lock = locked(out / RECORDS / "run.lock", f"Waiting for another run in {out}…")
    except OSError as error:
        raise StudyError(f"Cannot write to {out}: {str(error.strerror).lower()}.") from None
    with lock:
        for place in ["notebooks", "figures", "tables", TABLES, RECORDS, "."]:
            for file in (out / place).glob("*.partial"):
                if LEFT_BY_A_KILL.fullmatch(file.name):
                    file.unlink(missing_ok=True)
        for draft in (out / RECORDS).glob("*.draft"):
            shutil.rmtree(draft, ignore_errors=True)
        yield
