"""One step of one run: its inputs, and whether running it again could change anything."""

import hashlib
import json
import os
import platform
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import metadata
from pathlib import Path
from typing import Any

from ironylab.files.notebooks import read_json, sources, write_json
from ironylab.files.project import PACKAGE, RECORDS, ROOT, TEMPLATE, fingerprint
from ironylab.files.redact import public_parameters
from ironylab.files.secret import pseudonym_key
from ironylab.run.options import LIVE, PRIVATE, SPEED_ONLY, named_files
from ironylab.run.results import TABLES
from ironylab.run.steps import Step
from ironylab.study import Study

ENVIRONMENT = r"IRONYLAB_DATA|R_HOME|R_LIBS\w*|.*_API_BASE|.*_BASE_URL"
LIBRARIES = ["ironylab", "numpy", "pandas", "scipy", "statsmodels", "scikit-learn", "matplotlib"]
LIBRARIES += ["seaborn", "pymer4", "rpy2", "papermill", "litellm", "transformers", "torch"]
R_PACKAGES = ["base", "Matrix", "lme4", "lmerTest", "emmeans", "blme", "ordinal"]


@dataclass
class Job:
    step: Step
    values: dict[str, Any]  # the parameters given, of those that the notebook has
    design: Study
    out: Path
    logs: Path
    why_not: str = ""  # why the step does not apply to the study, if it does not

    @property
    def target(self) -> Path:
        return self.out / "notebooks" / self.step.notebook.name

    @property
    def record_file(self) -> Path:
        return self.out / RECORDS / f"{self.step.name}.json"

    @property
    def is_live(self) -> bool:
        return any(self.values.get(name) for name in LIVE)

    @cached_property
    def inputs(self) -> dict[str, str]:
        """The hashes of the declared files as the step starts, under names that show no path."""
        files = self._declared_files()
        named = []
        for name, value in self.values.items():
            given = named_files(name, value)
            if name in PRIVATE:
                named += [(f"{name} file {n}", file) for n, file in enumerate(given, 1)]
                files += _codebooks_beside(given)
            else:
                files += sorted(given)
        named += [(self._name_of(file), file) for file in dict.fromkeys(files)]

        hashes: dict[str, str] = {}
        for name, file in named:
            unique = f"{name} ({len(hashes) + 1})" if name in hashes else name
            hashes[unique] = fingerprint(file)
        return dict(sorted(hashes.items()))

    def _declared_files(self) -> list[Path]:
        files = [self.out / TABLES / f"{table}.csv" for table in self.step.reads]
        for pattern in self.step.files:
            files += sorted(ROOT.glob(pattern))
        if not self.values.get("study"):
            files.append(ROOT / "study.yml")
        builds_texts = "stimuli" in self.step.parameters and not self.values.get("stimuli")
        if builds_texts and self.design.has_stories:
            files.append(self.design.stories)
        if "fillers" in self.step.writes:
            files += filter(None, [self.design.practice, self.design.fillers])
        return files

    def _name_of(self, file: Path) -> str:
        for folder in (self.out, ROOT):
            if file.is_relative_to(folder):
                return file.relative_to(folder).as_posix()
        return file.name

    @cached_property
    def cache_key(self) -> str:
        """A hash of all that decides the step's results, as it starts."""
        public = os.environ.get("IRONYLAB_DATA") if "public_data" in self.step.needs else None
        people = any(self.values.get(name) for name in PRIVATE)
        parts = [
            [str(ROOT), str(self.out), self.inputs, _code(), versions()],
            sources(read_json(self.step.notebook)),
            {name: value for name, value in self.values.items() if name not in SPEED_ONLY},
            {name: value for name, value in os.environ.items() if re.fullmatch(ENVIRONMENT, name)},
            _r_packages() if self.step.needs_r else [],
            people and pseudonym_key(),
            public and fingerprint(Path(public)),
        ]
        return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()

    def last_notes(self) -> list[str] | None:
        """The notes of the last run if the step is up to date, and otherwise None."""
        record = read_json(self.record_file)
        if record.get("cache_key") != self.cache_key:
            return None
        intact = all(fingerprint(self.out / name) == was for name, was in record["files"].items())
        # A log is only added to, so one that has grown gives the same answers.
        sizes = self._log_sizes()
        intact &= all(sizes.get(name, -1) >= size for name, size in record["logs"].items())
        return record["notes"] if intact else None

    def record(self, outputs: dict[str, str], notes: list[str]) -> None:
        """Note that the step has finished."""
        files = outputs | {f"notebooks/{self.target.name}": fingerprint(self.target)}
        logs = self._log_sizes()
        record = {"cache_key": self.cache_key, "files": files, "logs": logs, "notes": notes}
        write_json(self.record_file, record)

    def _log_sizes(self) -> dict[str, int]:
        logs = self.logs.rglob("*.jsonl") if self.is_live else []
        return {str(log): log.stat().st_size for log in logs}

    def described(self) -> dict[str, Any]:
        """The step's settings, inputs and software, for the report: with no secret and no path."""
        hidden = {"out", "responses", *PRIVATE}
        used = public_parameters(self.step.parameters | self.values)
        parameters = {name: _short(value) for name, value in used.items() if name not in hidden}
        return {
            "parameters": parameters,
            "inputs": self.inputs,
            "versions": versions(),
            "papers": self.design.is_papers,
            "edition": None if used.get("stimuli") else self.design.edition,
        }


def _codebooks_beside(exports: list[Path]) -> list[Path]:
    """These are read without being named."""
    found: list[Path] = []
    for folder in {file.parent for file in exports if file.is_file()}:
        found += folder.glob("*codebook*", case_sensitive=False)
    return sorted(found)


def _short(value: Any) -> Any:
    if isinstance(value, list):
        return [_short(each) for each in value]
    return Path(value).name if named_files("", value) else value


def _code() -> list[str]:
    """The hashes of the package's files, and of the project's own modules."""
    ours = [file for file in PACKAGE.rglob("*.*") if not file.is_relative_to(TEMPLATE)]
    files = [*ours, *ROOT.glob("*.py"), *ROOT.glob("notebooks/*.py")]
    return [fingerprint(file) for file in sorted(files) if "__pycache__" not in file.parts]


@cache
def versions() -> dict[str, str]:
    found = {"Python": platform.python_version()}
    for library in LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            found[library] = metadata.version(library)
    return found


@cache
def _r_packages() -> list[str]:
    """The hashes of the files in which R's packages state their versions."""
    homes = [home for home in (sys.prefix, os.environ.get("R_HOME")) if home]
    places = [*(str(Path(home, "bin")) for home in homes), os.environ.get("PATH", "")]
    rscript = shutil.which("Rscript", path=os.pathsep.join(places))
    if not rscript:
        return []
    command = [rscript, "--default-packages=NULL", "-e", "writeLines(.libPaths())"]
    folders = subprocess.run(command, capture_output=True, text=True, cwd=ROOT).stdout.splitlines()
    return [fingerprint(Path(f, name, "DESCRIPTION")) for f in folders for name in R_PACKAGES]
