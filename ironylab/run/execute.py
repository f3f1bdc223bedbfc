"""Execute one step with papermill, in a draft folder, and move its results into place.

nbformat and papermill are imported late: a run with nothing to do needs neither.
"""

import logging
import os
import shutil
import sys
import tempfile
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

from ironylab.errors import DryRun, OverBudget, Skipped, StudyError
from ironylab.files.notebooks import (
    cleaned,
    copy_unrun,
    is_sealed,
    marked,
    read_json,
    seal,
    tagged,
)
from ironylab.files.project import ROOT, fingerprint, replacing, unused
from ironylab.files.redact import public_parameters
from ironylab.run.job import Job
from ironylab.run.results import ASIDE, RESULTS, TABLES, ResultFiles, drafting, files_in

STARTS = 3  # a kernel dies as it starts if another program has just taken one of its ports
# Steps end one at a time, so that none clears a file which another has just taken over.
ENDING = Lock()


class Outcome(NamedTuple):
    notes: list[str]
    spent: float


def execute(job: Job, failed_notebooks: Path, max_cost: float | None = None) -> Outcome:
    """Run a step, with `max_cost` dollars left to spend. A crash is kept in `failed_notebooks`."""
    source = job.step.notebook
    as_read, _ = fingerprint(source), job.cache_key  # both must be taken before the step starts
    with drafting(job.out) as draft:
        _copy_inputs(job, draft)
        given = files_in(draft)
        ours = {"out": str(draft), "responses": str(job.logs), "max_cost": max_cost}
        values = job.values | {name: ours[name] for name in ours.keys() & job.step.parameters}
        notebook, failure = _papermill(source, values)
        _show_parameters(notebook, job.values)

        with ENDING:
            results = ResultFiles(job.out)
            if failure and failure.ename != "StudyError":
                raise _crashed(failure, notebook, failed_notebooks / source.name, results)
            # A step that refuses its input may have saved what explains why.
            job.record_file.unlink(missing_ok=True)
            saved = [name for name in files_in(draft) - given if name.startswith(RESULTS)]
            made = results.publish(draft, saved)
            if failure:
                cause = failure.evalue.replace(str(draft), str(job.out)).split()
                raise StudyError(" ".join([f"{source.name} failed:", *cause, *results.notes]))
            return _finish(job, notebook, results, made, edited=fingerprint(source) != as_read)


def withdraw(job: Job) -> list[str]:
    """Remove what an earlier run made of a step that no longer applies, and give any notes."""
    results = ResultFiles(job.out)
    results.clear_earlier(job.step.name)
    job.record_file.unlink(missing_ok=True)
    if job.target != job.step.notebook:
        results.clear(job.target)
    elif is_sealed(read_json(job.target)):  # run in place, it is the only copy
        copy_unrun(job.target, job.target)
    return results.notes


def _copy_inputs(job: Job, draft: Path) -> None:
    (draft / TABLES).mkdir(parents=True)
    for table in job.step.reads:
        file = job.out / TABLES / f"{table}.csv"
        if file.exists():
            shutil.copyfile(file, draft / TABLES / file.name)


def _finish(
    job: Job, notebook: Any, results: ResultFiles, made: dict[str, str], edited: bool
) -> Outcome:
    """Clear the step's earlier results, and keep the executed notebook and its record."""
    marks = [mark for mark in marked(notebook) if mark["role"] == "note"]
    notes = [mark["text"] for mark in marks]
    finished = not any(mark.get("unfinished") for mark in marks)
    results.clear_earlier(job.step.name, made)

    target = job.target
    if target != job.step.notebook:
        results.make_way(target)
    elif edited:
        target = unused(job.out / ASIDE / "notebooks" / target.name)
        notes.append(f"You saved the notebook meanwhile, so its executed copy is {target}.")
    record = job.described() | {"outputs": made}
    _write(cleaned(notebook), record, target)
    if finished and not edited:
        job.record(made, [mark["text"] for mark in marks if "spent" not in mark])
    spent = max((mark.get("spent", 0) for mark in marks), default=0)
    return Outcome(notes + results.notes, spent)


def _papermill(source: Path, values: dict[str, Any], starts: int = STARTS) -> tuple[Any, Any]:
    """The executed notebook, and the error that stopped it, if one did."""
    import nbformat
    import papermill
    from nbclient.exceptions import DeadKernelError

    name = source.name
    notebook = nbformat.read(source, as_version=4)
    notebook.cells = [cell for cell in notebook.cells if not tagged(cell, "injected-parameters")]
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"  # this environment's kernel, not the user's own
    logging.getLogger("papermill").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as scratch:
        try:
            return papermill.execute_notebook(
                notebook,
                Path(scratch, name),
                parameters=values,
                kernel_name="python3",
                language="python",
                resources={"metadata": {"path": str(ROOT)}},  # papermill's `cwd` moves every thread
                start_timeout=300,
                progress_bar=False,
                request_save_on_cell_execute=False,
                stderr_file=sys.stderr,  # progress bars reach the terminal
                extra_arguments=[
                    "--IPKernelApp.log_level=CRITICAL",
                    "--HistoryManager.enabled=False",
                ],
            ), None
        except papermill.PapermillExecutionError as error:
            return nbformat.read(Path(scratch, name), as_version=4), error
        except DeadKernelError:
            cause = "its kernel died, most likely for lack of memory."
            raise StudyError(f"{name} failed: {cause}") from None
        except RuntimeError as error:
            if "kernel_info" not in str(error):
                raise
            if starts == 1:
                raise StudyError(f"{name} failed: its kernel did not start ({error}).") from None
    return _papermill(source, values, starts - 1)


def _show_parameters(notebook: Any, values: dict[str, Any]) -> None:
    """Keep only the user's own parameters, less secrets. Without `out`, a run by hand is safe."""
    from papermill.translators import translate_parameters

    notebook.metadata.pop("papermill", None)
    shown = public_parameters({name: value for name, value in values.items() if name != "out"})
    for cell in [cell for cell in notebook.cells if tagged(cell, "injected-parameters")]:
        cell.id = "injected-parameters"
        cell.source = translate_parameters("python3", "python", shown)
        if not shown:
            notebook.cells.remove(cell)


def _crashed(error: Any, notebook: Any, copy: Path, results: ResultFiles) -> StudyError:
    for planned in (DryRun, OverBudget, Skipped):
        if error.ename == planned.__name__:
            return planned(error.evalue)
    results.make_way(copy)
    _write(notebook, {}, copy)
    cause = " ".join(error.evalue.split())
    said = [f"{copy.name} failed: {error.ename}: {cause} (the traceback is in {copy})."]
    if "'ironylab" in cause:  # as Python names a module that lacks what a notebook asks for
        said.append("If you have upgraded ironylab, renew the notebooks with `ironylab init .`.")
    return StudyError(" ".join(said + results.notes))


def _write(notebook: Any, record: dict[str, Any], path: Path) -> None:
    import nbformat

    notebook.metadata["ironylab"] = record | {"seal": seal(notebook)}
    with replacing(path) as partial:
        nbformat.write(notebook, partial)
